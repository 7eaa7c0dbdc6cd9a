//! The one channel that the explorer waits on.

use std::cell::Cell;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use super::App;
use crate::tui::workers::{Lane, Reply};
use crate::workspace::Update;

/// A frame waits this long for quick work, which would otherwise flash by as an empty pane.
const PATIENCE: Duration = Duration::from_millis(5);
const QUICK_LANES: [Lane; 4] = [Lane::Search, Lane::Source, Lane::Refresh, Lane::Overlay];

pub enum Event {
    /// The terminal has events to read.
    InputWaits,
    Terminal(crossterm::event::Event),
    Index(Update),
    Reply(Reply),
}

pub struct Inbox {
    sender: Sender<Event>,
    receiver: Receiver<Event>,
    /// When to draw at the latest, once a frame is under way.
    deadline: Cell<Option<Instant>>,
}

impl Default for Inbox {
    fn default() -> Inbox {
        let (sender, receiver) = mpsc::channel();
        Inbox { sender, receiver, deadline: Cell::new(None) }
    }
}

impl Inbox {
    pub fn sender(&self) -> Sender<Event> {
        self.sender.clone()
    }

    pub fn wait(&self) -> Event {
        self.receiver.recv().expect("the inbox holds a sender of its own")
    }

    /// The next event to apply before drawing, or `None` when it is time to draw.
    pub fn next_for_this_frame(&self, app: &mut App) -> Option<Event> {
        app.catch_up();
        let deadline = self.deadline.get().unwrap_or_else(|| Instant::now() + PATIENCE);
        let event = deadline.checked_duration_since(Instant::now()).and_then(|time_left| {
            let is_worth_waiting = QUICK_LANES.iter().any(|&lane| app.workers.is_busy(lane));
            self.receiver
                .recv_timeout(if is_worth_waiting { time_left } else { Duration::ZERO })
                .ok()
        });
        self.deadline.set(event.is_some().then_some(deadline));
        event
    }
}
