//! The real explorer with no terminal, for tests and benchmarks.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use crossterm::event;
use ratatui::backend::TestBackend;
use ratatui::buffer::Buffer;
use unicode_width::UnicodeWidthStr;

use super::app::App;
use super::events::{Event, Inbox};
use super::{Effect, Options};
use crate::config::Key;
use crate::query::Input;
use crate::workspace::{Observer, Scope, Update};

pub struct Headless {
    app: App,
    inbox: Inbox,
    screen: ratatui::Terminal<TestBackend>,
}

impl Headless {
    /// An explorer of 80 by 24 cells. It indexes nothing until it is told to, or is given a graph.
    pub fn new(options: Options, data_folder: Option<&Path>) -> Result<Headless> {
        let inbox = Inbox::default();
        let app = App::new(options, data_folder, inbox.sender())?;
        let screen = ratatui::Terminal::new(TestBackend::new(0, 0))?;
        let mut headless = Headless { app, inbox, screen };
        headless.send(event::Event::Resize(80, 24));
        Ok(headless)
    }

    /// Hands over news from an index, and waits for all that follows from it.
    pub fn update(&mut self, update: Update) {
        self.frame_after(Event::Index(update));
        self.settle();
    }

    /// Indexes the tree that its options name, or what has changed there, and hands that over.
    pub fn index(&mut self) -> Result<()> {
        let Input::Tree { workspace, .. } = &*self.app.context.index.input else { return Ok(()) };
        let graph =
            workspace.lock().refresh(&Scope::Everything, &Observer::of_progress(&|_| {}))?;
        graph.into_iter().for_each(|it| self.update(Update::Ready(it.into())));
        Ok(())
    }

    /// As [`Headless::update`], but only waits for the first frame that shows `text`. Returns the
    /// time until that frame, or `None` if none shows it.
    pub fn update_until_shown(&mut self, update: Update, text: &str) -> Option<Duration> {
        let start = Instant::now();
        self.frame_after(Event::Index(update));
        while !self.text().contains(text) {
            if self.app.context.jobs.are_idle() {
                return None;
            }
            self.frame_after(self.inbox.wait());
        }
        Some(start.elapsed())
    }

    /// Presses each of `keys`, such as `serve<enter>j<ctrl-d>`, and waits for all that follows.
    pub fn press(&mut self, keys: &str) -> Result<()> {
        for key in Headless::keys(keys)? {
            self.send(key);
            self.settle();
        }
        Ok(())
    }

    /// The events for `keys`, where a name in angle brackets is one key.
    pub fn keys(mut keys: &str) -> Result<Vec<event::Event>> {
        let mut events = Vec::new();
        while let Some(first) = keys.chars().next() {
            let named = keys.strip_prefix('<').and_then(|rest| rest.split_once('>'));
            let (name, rest) = named.unwrap_or(keys.split_at(first.len_utf8()));
            let key: Key = name.parse().map_err(|message: String| anyhow!(message))?;
            events.push(event::Event::Key(key.into()));
            keys = rest;
        }
        Ok(events)
    }

    /// Does what the loop does for one event, and returns the time from the event to its frame.
    /// Jobs may still be running afterwards.
    pub fn send(&mut self, event: event::Event) -> Duration {
        let start = Instant::now();
        if let event::Event::Resize(width, height) = event {
            self.screen.backend_mut().resize(width, height);
        }
        self.frame_after(Event::Terminal(event));
        start.elapsed()
    }

    /// Handles `events` as the loop does those that it reads at once, with no frame and no job's
    /// answer between them.
    pub fn send_together(&mut self, events: Vec<event::Event>) {
        events.into_iter().for_each(|event| self.app.handle(Event::Terminal(event)));
        self.frame_after(Event::InputWaits);
    }

    /// Waits until no job is running, and returns the time taken by the slowest frame meanwhile.
    pub fn settle(&mut self) -> Duration {
        let mut slowest = Duration::ZERO;
        while !self.app.context.jobs.are_idle() {
            let event = self.inbox.wait();
            let start = Instant::now();
            self.frame_after(event);
            slowest = slowest.max(start.elapsed());
        }
        slowest
    }

    /// What the explorer has asked for since the last call, or the error that would end it.
    pub fn effects(&mut self) -> Result<Vec<Effect>> {
        std::iter::from_fn(|| self.app.take_effect().transpose()).collect()
    }

    /// Ends it as leaving the real one does.
    pub fn close(self) {
        self.app.save_position();
    }

    pub fn buffer(&self) -> &Buffer {
        self.screen.backend().buffer()
    }

    /// The screen as lines of text.
    pub fn text(&self) -> String {
        let mut text = String::new();
        for row in self.buffer().content.chunks(usize::from(self.buffer().area.width.max(1))) {
            let mut column = 0;
            while let Some(cell) = row.get(column) {
                text.push_str(cell.symbol());
                column += cell.symbol().width().max(1);
            }
            text.truncate(text.trim_end_matches(' ').len());
            text.push('\n');
        }
        text
    }

    fn frame_after(&mut self, event: Event) {
        self.app.handle(event);
        while let Some(event) = self.app.prepare_frame(&self.inbox) {
            self.app.handle(event);
        }
        let Ok(_) = self.screen.draw(|frame| self.app.draw(frame));
    }
}
