//! The signals that ask a command to stop.

use std::io;

/// The handlers stand from this call on, and not only once the future is awaited.
#[cfg(unix)]
pub fn stop() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

/// As [`stop`], and also when the terminal closes. This overrides `nohup`, so it is for commands that must tidy up.
#[cfg(unix)]
pub fn stop_or_hangup() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (stop, mut hangup) = (stop()?, signal(SignalKind::hangup())?);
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
