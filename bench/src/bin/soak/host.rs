//! Starts, measures and stops an `offshoot serve` process that uses the soak test's temporary home directory.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use crate::Result;
use crate::reader::HostAddress;

pub struct HostProcess {
    pub address: HostAddress,
    process: Child,
}

impl HostProcess {
    pub fn start(binary: &str, home: &Path) -> Result<Self> {
        let mut command = Command::new(binary);
        command.args(["serve", "--port", "0", "--exit-with-stdin"]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = command.env_clear().env("HOME", home).env("USERPROFILE", home).spawn()?;
        let url = BufReader::new(process.stdout.take().ok_or("no output")?).lines().next().ok_or("no address")??;
        Ok(Self { address: HostAddress::parse(&url).ok_or("not an address")?, process })
    }

    pub fn list_sessions(&self) -> Result<()> {
        self.address.json("/api/sessions?limit=20").map(drop)
    }

    pub fn resident_megabytes(&self) -> Result<f64> {
        let output = Command::new("ps").args(["-o", "rss=", "-p", &self.process.id().to_string()]).output()?;
        Ok(String::from_utf8(output.stdout)?.trim().parse::<f64>()? * 1024.0 / 1e6)
    }

    pub fn stop(mut self) -> Result<()> {
        drop(self.process.stdin.take());
        Ok(self.process.wait().map(drop)?)
    }
}
