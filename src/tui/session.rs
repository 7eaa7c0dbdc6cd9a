//! The explorer on a real terminal: the loop, the reading of keys, and the effects.

use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, Sender};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use crossterm::event;
use ratatui::backend::CrosstermBackend;

use super::app::App;
use super::events::{Event, Inbox};
use super::{Effect, Options, Outcome, editor};
use crate::config;
use crate::platform::terminal::{self, FrameWriter, Terminal};

const NO_TERMINAL: &str =
    "the explorer needs a terminal; to print, try `callscope find`, `callees` or `callers`";

/// crossterm's `use-dev-tty` reader does not look at all if it is given no time. Its default reader
/// is not used, since it leaves input past 1,024 bytes unread until more comes.
const NO_WAIT: Duration = Duration::from_micros(50);

/// Takes over the terminal until the user leaves.
pub fn run(options: Options) -> Result<Outcome> {
    let path = &options.index.path;
    path.metadata().with_context(|| format!("cannot open {}", path.display()))?;
    ensure!(options.pick || io::stdout().is_terminal(), NO_TERMINAL);

    let wants_mouse = options.config.mouse;
    let inbox = Inbox::default();
    let mut app = App::new(options, config::data_folder().as_deref(), inbox.sender())?;
    let terminal =
        Terminal::take_over(wants_mouse, wait_for_saving(inbox.sender())).context(NO_TERMINAL)?;
    let screen = ratatui::Terminal::new(CrosstermBackend::new(FrameWriter::default()))?;
    app.start_indexing();
    let mut session = Session { terminal, screen, inbox, has_input: false };
    let outcome = session.run(&mut app);
    app.save_position();
    // Freeing a large graph takes longer than ending the process does.
    std::mem::forget(app);
    outcome
}

struct Session {
    screen: ratatui::Terminal<CrosstermBackend<FrameWriter>>,
    terminal: Terminal,
    inbox: Inbox,
    /// The thread that watches for input has found some, and is waiting to be resumed.
    has_input: bool,
}

impl Session {
    fn run(&mut self, app: &mut App) -> Result<Outcome> {
        let resume_watching = watch_input(self.inbox.sender());
        self.repaint(app)?;
        loop {
            self.screen.draw(|frame| app.draw(frame))?;
            let mut next = Some(self.inbox.wait());
            while let Some(event) = next {
                self.handle(app, event);
                // Keys are read here, one at a time, so that none is taken from an editor.
                loop {
                    if let Some(outcome) = self.perform_effects(app)? {
                        return Ok(outcome);
                    }
                    if !(self.has_input && event::poll(NO_WAIT)?) {
                        break;
                    }
                    app.handle(Event::Terminal(event::read()?));
                }
                next = app.prepare_frame(&self.inbox);
            }
            if std::mem::take(&mut self.has_input) {
                resume_watching.send(())?;
            }
        }
    }

    fn handle(&mut self, app: &mut App, event: Event) {
        self.has_input |= matches!(event, Event::InputWaits);
        app.handle(event);
    }

    /// A key that was typed ahead can open the editor while the watcher is still at the terminal.
    fn stop_watching_input(&mut self, app: &mut App) {
        while !self.has_input {
            terminal::interrupt_wait_for_input();
            self.handle(app, self.inbox.wait());
        }
    }

    fn perform_effects(&mut self, app: &mut App) -> Result<Option<Outcome>> {
        while let Some(effect) = app.take_effect()? {
            let done = match effect {
                Effect::Quit(outcome) => return Ok(Some(outcome)),
                Effect::Copy(text) => self.terminal.copy(&text).context("cannot copy"),
                Effect::Repaint => self.repaint(app),
                Effect::Suspend => {
                    app.save_position();
                    let suspended = self.terminal.suspend().context("cannot suspend");
                    self.repaint(app).and(suspended)
                }
                Effect::Edit { file, line } => {
                    app.save_position();
                    self.stop_watching_input(app);
                    let editor = app.context.config.editor.as_deref();
                    let file = app.context.index.input.plain_file(file);
                    let command = file.and_then(|file| editor::command(editor, &file, line));
                    let edited = command.and_then(|command| self.edit(command));
                    app.reload();
                    self.repaint(app).and(edited)
                }
            };
            if let Err(error) = done {
                app.complain(&error);
            }
        }
        Ok(None)
    }

    fn edit(&self, mut command: std::process::Command) -> Result<()> {
        let program = command.get_program().display().to_string();
        let status = self.terminal.lend_to(&mut command);
        let status = status.with_context(|| format!("set $EDITOR; cannot run `{program}`"))?;
        ensure!(status.success(), "`{program}` ended with {status}");
        Ok(())
    }

    /// Forgets what is on the screen. `Terminal::clear` would wait for a report of the cursor.
    fn repaint(&mut self, app: &mut App) -> Result<()> {
        let size = self.screen.size()?;
        app.handle(Event::Terminal(event::Event::Resize(size.width, size.height)));
        Ok(self.screen.resize(size.into())?)
    }
}

/// Lets the loop save the position before a signal ends the process.
fn wait_for_saving(events: Sender<Event>) -> impl Fn() + Clone + Send {
    /// The loop may be stuck on a terminal that takes no more output.
    const PATIENCE: Duration = Duration::from_secs(1);
    move || {
        let (until_saved, saved) = mpsc::channel();
        if events.send(Event::Ending(until_saved)).is_ok() {
            let _ = saved.recv_timeout(PATIENCE);
        }
    }
}

/// Sends [`Event::InputWaits`] when there is input, then leaves the terminal alone until resumed.
fn watch_input(events: Sender<Event>) -> Sender<()> {
    let (resume, resumed) = mpsc::channel();
    std::thread::spawn(move || {
        loop {
            // An error is met again, and reported, by the thread that reads.
            let _ = event::poll(terminal::WAIT_FOR_INPUT);
            if events.send(Event::InputWaits).is_err() || resumed.recv().is_err() {
                break;
            }
        }
    });
    resume
}
