//! Starts the HTTP server on a loopback port and runs it until a signal stops it. While it runs, it also receives
//! messages from hooks and proxies.

use std::io::{self, Write};
use std::net::Ipv4Addr;
use std::sync::Arc;

use anyhow::{Result, anyhow};
use tokio::net::TcpListener;
use tokio::task::spawn_blocking;

use super::guard::{AccessGuard, parse_origin};
use super::state::Host;
use super::{accept, routes};
use crate::render::text::one_line;

/// The flags that `serve` and `demo` share.
#[derive(Debug, clap::Args)]
pub struct ServeOptions {
    /// The port on 127.0.0.1; 0 picks a free one [default: 7433 for serve, 0 for demo]
    #[arg(long, value_name = "N")]
    port: Option<u16>,

    /// Also accept requests from pages of this origin, such as http://localhost:5173; can be repeated
    #[arg(long, value_name = "ORIGIN", value_parser = parse_origin)]
    allow_origin: Vec<String>,

    /// Stop when standard input closes, as it does when the parent process ends
    #[arg(long)]
    exit_with_stdin: bool,
}

/// Serves until the future that `signal` creates completes. `background` starts after the address is printed. If it
/// fails the server stops, and if it succeeds the server continues.
pub fn serve<Signal: Future<Output = ()>>(
    host: Arc<Host>,
    options: ServeOptions,
    default_port: u16,
    signal: fn() -> io::Result<Signal>,
    background: impl Future<Output = Result<()>>,
) -> Result<()> {
    let runtime = tokio::runtime::Runtime::new()?;
    let outcome = runtime.block_on(async {
        let signal = signal()?;
        let listener = bind(options.port.unwrap_or(default_port)).await?;
        if let Err(error) = host.monitor.listen() {
            eprintln!("offshoot: hooks and proxies will not be heard: {}", one_line(&error.to_string()));
        }
        let guard = AccessGuard::new(options.allow_origin);
        writeln!(io::stdout(), "http://{}/?token={}", listener.local_addr()?, guard.token)?;
        let server = accept::serve(listener, routes::all(host.clone(), guard), host.capacity.connections);
        let server = async { Ok(server.await) };
        let work = async { tokio::try_join!(server, background) };
        tokio::select! {
            outcome = work => outcome.map(drop),
            () = signal => Ok(()),
            () = end_of_stdin(), if options.exit_with_stdin => Ok(()),
        }
    });
    // Do not wait for running tasks: event streams never end, and the results of pending reads are not needed.
    runtime.shutdown_background();
    host.monitor.stop_listening();
    outcome
}

async fn bind(port: u16) -> Result<TcpListener> {
    TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await.map_err(|error| match error.kind() {
        io::ErrorKind::AddrInUse => {
            anyhow!("port {port} is in use; choose another with --port N, or any with --port 0")
        }
        _ => anyhow!("cannot listen on port {port}: {error}"),
    })
}

async fn end_of_stdin() {
    drop(spawn_blocking(|| io::copy(&mut io::stdin(), &mut io::sink())).await);
}
