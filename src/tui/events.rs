//! The one channel that the explorer waits on.

use std::cell::Cell;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use crate::workspace::Update;

/// A frame waits this long for quick work, which would otherwise flash by as an empty pane.
const FRAME_DELAY: Duration = Duration::from_millis(4);

pub enum Event {
    /// The terminal has events to read.
    InputWaits,
    Terminal(crossterm::event::Event),
    Index(Update),
    /// Some [`Job`](super::jobs::Job) has an answer.
    JobFinished,
    /// A signal or a hang-up ends the process as soon as this is dropped.
    Ending(Sender<()>),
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
    pub fn next_for_this_frame(&self, is_worth_waiting: bool) -> Option<Event> {
        let deadline = self.deadline.get().unwrap_or_else(|| Instant::now() + FRAME_DELAY);
        let event = deadline.checked_duration_since(Instant::now()).and_then(|time_left| {
            let timeout = if is_worth_waiting { time_left } else { Duration::ZERO };
            self.receiver.recv_timeout(timeout).ok()
        });
        self.deadline.set(event.is_some().then_some(deadline));
        event
    }
}
