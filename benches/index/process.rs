//! What a program costs from its start to its end. Its memory is read from Linux's `/proc`.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::Result;

#[derive(Clone, Copy)]
pub struct Cost {
    pub time: Duration,
    /// 0 if the system does not say.
    pub peak_bytes: u64,
}

impl Cost {
    pub fn memory(&self) -> String {
        format!("{} MB", self.peak_bytes / 1_000_000)
    }
}

pub fn run(command: &mut Command) -> Result<Cost> {
    let start = Instant::now();
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    let status = format!("/proc/{}/status", child.id());
    let watcher = std::thread::spawn(move || {
        let read = || {
            std::thread::sleep(Duration::from_millis(10));
            let status = std::fs::read_to_string(&status).ok()?;
            status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse::<u64>().ok()
        };
        std::iter::from_fn(read).max().unwrap_or(0) * 1024
    });
    let status = child.wait()?;
    let time = start.elapsed();
    anyhow::ensure!(matches!(status.code(), Some(0 | 1)), "{command:?} ended with {status}");
    Ok(Cost { time, peak_bytes: watcher.join().unwrap_or(0) })
}
