//! Futures that complete when the process gets a signal to stop, such as Ctrl-C.

use std::io;

/// Waits for SIGINT or SIGTERM. The handlers are installed by this call, before the future is first polled.
#[cfg(unix)]
pub fn stop() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

/// Like [`stop`], but also completes on SIGHUP, which is sent when the terminal closes. Handling SIGHUP overrides
/// `nohup`, so use this only in commands that must clean up before they exit.
#[cfg(unix)]
pub fn stop_or_hangup() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let stop = stop()?;
    let mut hangup = signal(SignalKind::hangup())?;
    Ok(async move {
        tokio::select! {
            () = stop => {}
            _ = hangup.recv() => {}
        }
    })
}

#[cfg(windows)]
pub use self::stop as stop_or_hangup;

#[cfg(windows)]
pub fn stop() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { _ = interrupt.recv().await })
}
