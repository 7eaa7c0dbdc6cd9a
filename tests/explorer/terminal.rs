//! The built binary in a pseudo-terminal: whatever ends or interrupts it, the shell is as it was.

use std::io::{Read, Write};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};
use tempfile::TempDir;

const PATIENCE: Duration = Duration::from_secs(30);
const GRAPH: &str = "func.func @outer() {\n  call @inner() : () -> ()\n  return\n}\n\
                     func.func @inner() {\n  return\n}\n";
/// Runs the explorer, then says how it ended and whether the terminal's modes are as before.
const CHECKED: &str = r#"before=$(stty -g); sh -c 'echo $$ > pid; exec "$CALLSCOPE" a.mlir'
    status=$?; [ "$before" = "$(stty -g)" ] && echo "restored after $status""#;

struct Shell {
    folder: TempDir,
    child: Box<dyn Child + Send + Sync>,
    master: Box<dyn MasterPty + Send>,
    keyboard: Box<dyn Write + Send>,
    output: Receiver<Vec<u8>>,
    parser: vt100::Parser,
}

impl Shell {
    fn run(script: &str) -> Shell {
        let (folder, command) = shell_command(&format!("{script}\nread end"));
        let pty = native_pty_system().openpty(PtySize::default()).unwrap();
        let child = pty.slave.spawn_command(command).unwrap();
        let mut reader = pty.master.try_clone_reader().unwrap();
        let (sender, output) = mpsc::channel();
        std::thread::spawn(move || {
            let mut bytes = [0; 4096];
            while let Ok(count @ 1..) = reader.read(&mut bytes) {
                if sender.send(bytes[..count].to_vec()).is_err() {
                    break;
                }
            }
        });
        let keyboard = pty.master.take_writer().unwrap();
        Shell {
            folder,
            child,
            master: pty.master,
            keyboard,
            output,
            parser: vt100::Parser::default(),
        }
    }

    fn press(&mut self, keys: &str) -> &mut Shell {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        self
    }

    #[track_caller]
    fn wait_for(&mut self, text: &str) -> &mut Shell {
        let deadline = Instant::now() + PATIENCE;
        while !self.parser.screen().contents().contains(text) {
            match self.output.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
                Ok(bytes) => self.parser.process(&bytes),
                Err(_) => panic!("no `{text}` in\n{}", self.parser.screen().contents()),
            }
        }
        self
    }

    #[track_caller]
    fn is_given_back(&mut self) -> &mut Shell {
        let screen = self.parser.screen();
        assert!(!screen.alternate_screen() && !screen.hide_cursor() && !screen.bracketed_paste());
        assert_eq!(screen.mouse_protocol_mode(), vt100::MouseProtocolMode::None);
        self
    }

    fn explorer_id(&self) -> rustix::process::Pid {
        let id = std::fs::read_to_string(self.folder.path().join("pid")).unwrap();
        rustix::process::Pid::from_raw(id.trim().parse().unwrap()).unwrap()
    }
}

#[test]
fn a_dependency_is_shown_walked_into_and_edited() {
    let script = r#"mkdir -p app node_modules/ink
        echo 'import { paint } from "ink"; export function draw() { paint(); }' > app/a.js
        printf '/** Paints it blue. */\nexport function paint() {\n  dip();\n}\nfunction dip() {}\n' \
            > node_modules/ink/index.js
        EDITOR='sh -c "echo editing $0 $1; read line"' "$CALLSCOPE" app --at draw"#;
    let mut shell = Shell::run(script);
    shell.wait_for("▸ ink.paint").press("j").wait_for("Paints it blue.");
    shell.press("l").wait_for("dip").press("j").wait_for("index.js:3");
    shell.press("e").wait_for("editing +3 ").wait_for("ink/index.js");
}

/// A shell that runs `script` in a home of its own, which holds `a.mlir`.
fn shell_command(script: &str) -> (TempDir, CommandBuilder) {
    let folder = TempDir::new().unwrap();
    std::fs::write(folder.path().join("a.mlir"), GRAPH).unwrap();
    let mut command = CommandBuilder::new("sh");
    command.args(["-c", script]);
    command.cwd(folder.path());
    command.env_clear();
    command.env("PATH", std::env::var_os("PATH").unwrap());
    command.env("HOME", folder.path());
    command.env("CALLSCOPE", env!("CARGO_BIN_EXE_callscope"));
    command.env("EDITOR", r#"sh -c 'echo "editing $0"; read name; echo "$name" >> "$1"'"#);
    (folder, command)
}

impl Drop for Shell {
    fn drop(&mut self) {
        let _ = self.child.kill();
    }
}

#[test]
fn quitting_gives_the_terminal_back() {
    let mut shell = Shell::run(CHECKED);
    shell.wait_for("Overview").press("inner\rcq").wait_for("restored after 0").is_given_back();
}

#[test]
fn a_signal_gives_the_terminal_back() {
    let mut shell = Shell::run(CHECKED);
    let explorer = shell.wait_for("Callees of").explorer_id();
    rustix::process::kill_process(explorer, rustix::process::Signal::TERM).unwrap();
    shell.wait_for("restored after 143").is_given_back();
}

#[test]
fn a_hang_up_saves_the_position() {
    let mut shell = Shell::run(&format!("{CHECKED}; read again; {CHECKED}"));
    let explorer =
        shell.wait_for("Overview").press("inner\rc").wait_for("Callers of").explorer_id();
    rustix::process::kill_process(explorer, rustix::process::Signal::HUP).unwrap();
    shell.wait_for("restored after 129").press("\r").wait_for("as you left it");
}

#[test]
fn a_long_burst_of_input_is_read_to_its_end() {
    let mut shell = Shell::run(CHECKED);
    let wheel = "\x1b[<65;10;5M".repeat(300);
    shell.wait_for("Overview").press("inner\r").wait_for("Callees of inner");
    shell.press(&format!("{wheel}q")).wait_for("restored after 0");
}

/// The shell ignores the hang-up and passes nothing on: <https://github.com/crossterm-rs/crossterm/issues/793>.
#[test]
fn it_ends_when_its_terminal_closes() {
    let (_folder, command) = shell_command(r#"trap '' HUP; "$CALLSCOPE" a.mlir; true"#);
    let pty = native_pty_system().openpty(PtySize::default()).unwrap();
    let mut child = pty.slave.spawn_command(command).unwrap();
    let (sender, ended) = mpsc::channel();
    std::thread::spawn(move || {
        let (mut reader, mut screen) = (pty.master.try_clone_reader().unwrap(), Vec::new());
        while !screen.ends_with(b"reaches") {
            let mut byte = [0];
            reader.read_exact(&mut byte).unwrap();
            screen.extend(byte);
        }
        drop((reader, pty));
        sender.send(child.wait().unwrap())
    });
    assert!(ended.recv_timeout(PATIENCE).unwrap().success());
}

#[test]
fn the_editor_gets_the_keys_and_its_edit_shows() {
    let mut shell = Shell::run(CHECKED);
    shell.wait_for("Overview").press("inner\re").wait_for("editing +5").is_given_back();
    shell.press("// typed in the editor\r").wait_for("8   // typed in the editor");
    shell.press("q").wait_for("restored after 0");
}

#[test]
fn it_suspends_and_comes_back() {
    let mut shell = Shell::run(r#"set -m; "$CALLSCOPE" a.mlir; echo paused; read go; fg"#);
    shell.wait_for("Callees of").press("\x1a").wait_for("paused").is_given_back();
    shell.press("\r").wait_for("Callees of").press("inner\rc").wait_for("Callers of");
}

#[test]
fn it_follows_a_resize() {
    let mut shell = Shell::run(CHECKED);
    let [rows, columns] = [30, 140].map(|size: u16| size.try_into().unwrap());
    shell.wait_for("Callees of").parser.screen_mut().set_size(rows, columns);
    shell.master.resize(PtySize { rows: 30, cols: 140, ..PtySize::default() }).unwrap();
    shell.wait_for("││ 5   func.func @inner");
}

#[test]
fn pick_prints_the_line_or_says_that_it_was_cancelled() {
    let pick = r#"line=$("$CALLSCOPE" a.mlir --pick); echo "got [$line] $?"; read again"#;
    let mut shell = Shell::run(&format!("{pick}; {pick}"));
    shell.wait_for("Overview").press("outer\rj\r").wait_for("got [a.mlir:2] 0").is_given_back();
    shell.press("\r").wait_for("Overview").press("\x03").wait_for("got [] 130");
}

#[test]
fn without_a_terminal_it_says_what_to_try() {
    Shell::run(r#""$CALLSCOPE" a.mlir | cat"#).wait_for("the explorer needs a terminal");
}
