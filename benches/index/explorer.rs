//! The built explorer in a pseudo-terminal. Its CPU time is read from Linux's `/proc`.

use std::io::{Read, Write};
use std::path::Path;
use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use portable_pty::{Child, CommandBuilder, MasterPty, PtySize};

pub struct Explorer {
    child: Box<dyn Child + Send + Sync>,
    keyboard: Mutex<Box<dyn Write + Send>>,
    screen: Arc<(Mutex<vt100::Parser>, Condvar)>,
    _terminal: Box<dyn MasterPty + Send>,
}

const SIZE: PtySize = PtySize { rows: 60, cols: 160, pixel_width: 0, pixel_height: 0 };
const PATIENCE: Duration = Duration::from_secs(120);
const CLOCK_TICK: Duration = Duration::from_millis(10);

impl Explorer {
    pub fn start(tree: &Path, cache: &Path, arguments: &[&str]) -> Result<Explorer> {
        let terminal = portable_pty::native_pty_system().openpty(SIZE)?;
        let mut command = CommandBuilder::new(env!("CARGO_BIN_EXE_callscope"));
        command.arg(tree);
        command.args(arguments);
        for variable in ["CALLSCOPE_CACHE_DIR", "XDG_DATA_HOME", "XDG_STATE_HOME"] {
            command.env(variable, cache);
        }
        let parser = vt100::Parser::new(SIZE.rows.try_into()?, SIZE.cols.try_into()?, 0);
        let screen = Arc::new((Mutex::new(parser), Condvar::new()));
        let (shared, mut output) = (screen.clone(), terminal.master.try_clone_reader()?);
        std::thread::spawn(move || {
            let mut bytes = [0; 1 << 16];
            while let Ok(count @ 1..) = output.read(&mut bytes) {
                shared.0.lock().expect("no reader panics").process(&bytes[..count]);
                shared.1.notify_all();
            }
        });
        Ok(Explorer {
            child: terminal.slave.spawn_command(command)?,
            keyboard: Mutex::new(terminal.master.take_writer()?),
            screen,
            _terminal: terminal.master,
        })
    }

    pub fn press(&self, keys: &str) -> Result<()> {
        Ok(self.keyboard.lock().expect("no writer panics").write_all(keys.as_bytes())?)
    }

    pub fn wait_for(&self, text: &regex::Regex) -> Result<()> {
        let (screen, changed) = &*self.screen;
        let lacks_it = |it: &mut vt100::Parser| !text.is_match(&it.screen().contents());
        let screen = screen.lock().expect("no reader panics");
        let (screen, wait) =
            changed.wait_timeout_while(screen, PATIENCE, lacks_it).expect("nor here");
        ensure!(!wait.timed_out(), "`{text}` never showed:\n{}", screen.screen().contents());
        Ok(())
    }

    /// Until it has taken no CPU time for a second.
    pub fn wait_until_idle(&self) -> Result<()> {
        let second = Duration::from_secs(1);
        let mut seconds = 0..PATIENCE.as_secs();
        seconds
            .find(|_| self.cpu_time_in(second).is_none_or(|it| it.is_zero()))
            .context("it stays busy")?;
        Ok(())
    }

    /// `None` if the system does not say.
    pub fn cpu_time_in(&self, span: Duration) -> Option<Duration> {
        let ticks = || {
            let fields =
                std::fs::read_to_string(format!("/proc/{}/stat", self.child.process_id()?)).ok()?;
            fields.split(' ').skip(13).take(2).map(|it| it.parse::<u32>().ok()).sum::<Option<u32>>()
        };
        let before = ticks();
        std::thread::sleep(span);
        Some(CLOCK_TICK * (ticks()? - before?))
    }

    pub fn quit(mut self) -> Result<()> {
        self.press("q")?;
        Ok(self.child.wait().map(drop)?)
    }
}

/// One that outlived a failed run would go on indexing.
impl Drop for Explorer {
    fn drop(&mut self) {
        _ = self.child.kill();
    }
}
