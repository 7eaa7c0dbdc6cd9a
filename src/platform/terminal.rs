//! The terminal: taking it over, and giving it back as it was.
//!
//! Exit, error, panic, signal, suspend and editor all give it back through [`restore`].

use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::process::{Command, ExitStatus};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use crossterm::clipboard::CopyToClipboard;
use crossterm::cursor::Show;
use crossterm::event::{
    DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste, EnableMouseCapture,
};
use crossterm::execute;
use crossterm::style::{Attribute, SetAttribute};
use crossterm::terminal::{self, EnterAlternateScreen, LeaveAlternateScreen};

/// The device while it is taken over. Frames are written under this lock, so none can follow the
/// restoring of the terminal from another thread.
static TAKEN: Mutex<Option<File>> = Mutex::new(None);

/// Holds the terminal until it is dropped.
pub struct Terminal {
    /// The terminal itself rather than stdout, which may be collecting a picked line.
    device: File,
    wants_mouse: bool,
}

impl Terminal {
    /// `before_ending` is called from another thread when a signal or a hang-up ends the process.
    pub fn take_over(
        wants_mouse: bool,
        before_ending: impl Fn() + Clone + Send + 'static,
    ) -> io::Result<Terminal> {
        let terminal = Terminal { device: system::open_device()?, wants_mouse };
        let report_panic = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            restore();
            report_panic(panic);
            // The other threads would wait for ever on the one that is gone.
            std::process::exit(101);
        }));
        system::watch_for_the_end(&terminal.device, before_ending)?;
        terminal.enter()?;
        Ok(terminal)
    }

    /// Runs `command` with the terminal as the shell left it. Read no input meanwhile.
    pub fn lend_to(&self, command: &mut Command) -> io::Result<ExitStatus> {
        if !io::stdin().is_terminal() {
            command.stdin(self.device.try_clone()?);
        }
        if !io::stdout().is_terminal() {
            command.stdout(self.device.try_clone()?);
        }
        restore();
        let status = command.status();
        self.enter()?;
        status
    }

    /// Stops the process until the shell brings it back.
    pub fn suspend(&self) -> io::Result<()> {
        restore();
        let stopped = system::stop();
        self.enter()?;
        stopped
    }

    /// Asks the terminal itself to copy, which also works over SSH.
    pub fn copy(&self, text: &str) -> io::Result<()> {
        execute!(&self.device, CopyToClipboard::to_clipboard_from(text))
    }

    fn enter(&self) -> io::Result<()> {
        let mut taken = taken();
        let device = taken.insert(self.device.try_clone()?);
        system::start_utf8();
        terminal::enable_raw_mode()?;
        execute!(device, EnterAlternateScreen)?;
        // An old console has no bracketed paste, and types the text instead.
        let _ = execute!(device, EnableBracketedPaste);
        if self.wants_mouse { execute!(device, EnableMouseCapture) } else { Ok(()) }
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        restore();
    }
}

/// Gathers a frame and shows it in one write, unless the terminal has been given back.
#[derive(Default)]
pub struct FrameWriter {
    frame: Vec<u8>,
}

impl Write for FrameWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.frame.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        let frame = std::mem::take(&mut self.frame);
        taken().as_mut().map_or(Ok(()), |device| device.write_all(&frame))
    }
}

fn taken() -> MutexGuard<'static, Option<File>> {
    TAKEN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Each step is tried whatever became of the last: the terminal may be gone.
fn restore() {
    let mut taken = taken();
    let Some(mut device) = taken.take() else { return };
    let _ = execute!(device, DisableMouseCapture);
    let _ = execute!(device, DisableBracketedPaste);
    let _ = execute!(device, SetAttribute(Attribute::Reset), LeaveAlternateScreen, Show);
    let _ = terminal::disable_raw_mode();
    system::end_utf8();
}

/// The words of a command line, quoted as for a POSIX shell. Where a backslash separates folders, it
/// escapes nothing.
pub fn split_command(line: &str) -> Result<Vec<String>, shell_words::ParseError> {
    if cfg!(windows) { split_keeping_backslashes(line) } else { shell_words::split(line) }
}

fn split_keeping_backslashes(line: &str) -> Result<Vec<String>, shell_words::ParseError> {
    // No argument can hold a NUL, so it is free to stand in.
    let words = shell_words::split(&line.replace('\\', "\0"))?;
    Ok(words.iter().map(|word| word.replace('\0', "\\")).collect())
}

pub use system::{FALLBACK_EDITOR, WAIT_FOR_INPUT, interrupt_wait_for_input, program};

#[cfg(unix)]
mod system {
    use std::os::fd::AsFd;

    use rustix::event::{PollFd, PollFlags, poll};
    use rustix::io::retry_on_intr;
    use rustix::process::{Signal, kill_current_process_group};
    use rustix::termios::tcgetattr;
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGWINCH};
    use signal_hook::iterator::Signals;
    use signal_hook::low_level::{emulate_default_handler, raise};

    use super::*;

    pub const FALLBACK_EDITOR: &str = "vi";
    /// As good as for ever, since the wait can be interrupted.
    pub const WAIT_FOR_INPUT: Duration = Duration::from_secs(24 * 60 * 60);

    /// Wakes a thread that waits in crossterm, which takes this for a change of size.
    pub fn interrupt_wait_for_input() {
        let _ = raise(SIGWINCH);
    }

    /// A command that runs the program called `name`.
    pub fn program(name: &str) -> Command {
        Command::new(name)
    }

    pub(super) fn open_device() -> io::Result<File> {
        if io::stdout().is_terminal() {
            return Ok(io::stdout().as_fd().try_clone_to_owned()?.into());
        }
        File::options().read(true).write(true).open("/dev/tty")
    }

    /// The encoding is the terminal's own setting here.
    pub(super) fn start_utf8() {}

    pub(super) fn end_utf8() {}

    pub(super) fn stop() -> io::Result<()> {
        Ok(kill_current_process_group(Signal::TSTP)?)
    }

    pub(super) fn watch_for_the_end(
        device: &File,
        before_ending: impl Fn() + Clone + Send + 'static,
    ) -> io::Result<()> {
        let end_by = move |signal| {
            before_ending();
            restore();
            let _ = emulate_default_handler(signal);
        };
        let hang_up = end_by.clone();
        let mut signals = Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM])?;
        std::thread::spawn(move || {
            for signal in &mut signals {
                let is_for_the_editor = matches!(signal, SIGINT | SIGQUIT) && taken().is_none();
                if !is_for_the_editor {
                    end_by(signal);
                }
            }
        });

        // SIGHUP does not always come, and crossterm spins on a terminal that has closed:
        // https://github.com/crossterm-rs/crossterm/issues/793
        let device = device.try_clone()?;
        std::thread::spawn(move || {
            if wait_for_hang_up(&device) {
                hang_up(SIGHUP);
            }
        });
        Ok(())
    }

    /// Returns false if it cannot tell.
    fn wait_for_hang_up(device: &File) -> bool {
        // macOS's `poll` does not support devices, and `select` cannot tell a hang-up from a key.
        if cfg!(target_os = "macos") {
            while retry_on_intr(|| tcgetattr(device)).is_ok() {
                std::thread::sleep(Duration::from_secs(1));
            }
            return true;
        }
        let mut watched = [PollFd::new(device, PollFlags::empty())];
        let polled = retry_on_intr(|| poll(&mut watched, None));
        polled.is_ok() && watched[0].revents().contains(PollFlags::HUP)
    }
}

#[cfg(windows)]
mod system {
    use std::sync::atomic::{AtomicU32, Ordering};

    use super::*;

    #[link(name = "kernel32")]
    unsafe extern "system" {
        safe fn GetConsoleOutputCP() -> u32;
        safe fn SetConsoleOutputCP(code_page: u32) -> i32;
    }

    const UTF8_CODE_PAGE: u32 = 65001;
    static SHELLS_CODE_PAGE: AtomicU32 = AtomicU32::new(UTF8_CODE_PAGE);

    pub const FALLBACK_EDITOR: &str = "notepad";
    /// Nothing interrupts the wait here, so it is short.
    pub const WAIT_FOR_INPUT: Duration = Duration::from_millis(500);

    pub fn interrupt_wait_for_input() {}

    /// A command that runs the program called `name`. Many editors start from a batch file, which
    /// is found only by its full name.
    pub fn program(name: &str) -> Command {
        let files = ["exe", "bat", "cmd"].map(|extension| format!("{name}.{extension}"));
        let folders = std::env::var_os("PATH").unwrap_or_default();
        let found = std::env::split_paths(&folders)
            .find_map(|folder| files.iter().find(|file| folder.join(file).is_file()));
        Command::new(found.map_or(name, String::as_str))
    }

    /// A console reads the bytes written to it in its code page, which is seldom UTF-8.
    pub(super) fn start_utf8() {
        SHELLS_CODE_PAGE.store(GetConsoleOutputCP(), Ordering::Relaxed);
        SetConsoleOutputCP(UTF8_CODE_PAGE);
    }

    pub(super) fn end_utf8() {
        SetConsoleOutputCP(SHELLS_CODE_PAGE.load(Ordering::Relaxed));
    }

    pub(super) fn open_device() -> io::Result<File> {
        File::options().read(true).write(true).open("CONOUT$")
    }

    pub(super) fn stop() -> io::Result<()> {
        Err(io::Error::other("Windows cannot suspend a program"))
    }

    /// A console that closes ends its programs.
    pub(super) fn watch_for_the_end(_device: &File, _before_ending: impl Fn()) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_windows_command_keeps_its_backslashes() {
        let words = split_keeping_backslashes(r#"C:\bin\vim.exe -u "\\host\my files\" {file}"#);
        assert_eq!(words.unwrap(), [r"C:\bin\vim.exe", "-u", r"\\host\my files\", "{file}"]);
    }
}
