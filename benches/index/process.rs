//! What a program costs from its start to its end. Memory and CPU are read from Linux's `/proc`.

use std::io::Read;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use portable_pty::{CommandBuilder, PtySize};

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

/// The CPU time that the explorer takes in five seconds, once it has fallen quiet.
pub fn idle_cpu(tree: &Path, cache: &Path) -> Result<String> {
    let terminal = portable_pty::native_pty_system().openpty(PtySize::default())?;
    let mut command = CommandBuilder::new(env!("CARGO_BIN_EXE_callscope"));
    command.arg(tree);
    for variable in ["CALLSCOPE_CACHE_DIR", "XDG_DATA_HOME", "XDG_STATE_HOME"] {
        command.env(variable, cache);
    }
    let mut child = terminal.slave.spawn_command(command)?;
    let mut screen = terminal.master.try_clone_reader()?;
    std::thread::spawn(move || while screen.read(&mut [0; 4096]).is_ok_and(|count| count > 0) {});
    let statistics = format!("/proc/{}/stat", child.process_id().context("it has no id")?);
    let ticks_in = |seconds| -> Option<u64> {
        let ticks = || {
            let fields = std::fs::read_to_string(&statistics).ok()?;
            fields
                .split(' ')
                .skip(13)
                .take(2)
                .map(|field| field.parse::<u64>().ok())
                .sum::<Option<u64>>()
        };
        let before = ticks()?;
        std::thread::sleep(Duration::from_secs(seconds));
        Some(ticks()? - before)
    };
    // Opening the graph takes a few seconds at most.
    (0..30).find(|_| ticks_in(1).is_none_or(|ticks| ticks == 0));
    let idle = ticks_in(5)
        .map_or("not known here".to_owned(), |ticks| format!("{} ms in 5 s", ticks * 10));
    child.kill()?;
    Ok(idle)
}
