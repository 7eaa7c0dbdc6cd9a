//! Work that may take longer than a frame. Whoever wants the answer owns the [`Job`].

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};

use super::events::Event;
use crate::cancel::{CancelToken, Cancellable};

/// A thread for one kind of work, on which only the newest request counts. Starting another, or
/// dropping the job, cancels the one that is running.
pub struct Job<Answer> {
    /// The thread is started on first use, and ends when this is dropped.
    thread: Option<Sender<Task>>,
    running: Option<Running<Answer>>,
}

/// What all jobs share: the channel that wakes the event loop, and a count of those running.
pub struct Jobs {
    pub events: Sender<Event>,
    /// Each running job holds a clone.
    running: Arc<()>,
}

type Task = Box<dyn FnOnce() + Send>;

struct Running<Answer> {
    cancel: CancelToken,
    answer: Receiver<Answer>,
    _counted: Arc<()>,
}

impl<Answer: Send + 'static> Job<Answer> {
    /// Sends [`Event::JobFinished`] once [`Job::take_answer`] has something to give.
    pub fn start(
        &mut self,
        jobs: &Jobs,
        work: impl FnOnce(&CancelToken) -> Cancellable<Answer> + Send + 'static,
    ) {
        let (sender, answer) = mpsc::channel();
        let (cancel, events) = (CancelToken::default(), jobs.events.clone());
        self.running =
            Some(Running { cancel: cancel.clone(), answer, _counted: jobs.running.clone() });
        let task = move || {
            if let Ok(answer) = cancel.check().and_then(|()| work(&cancel))
                && sender.send(answer).is_ok()
            {
                // The explorer may have ended meanwhile.
                let _ = events.send(Event::JobFinished);
            }
        };
        if self.thread.get_or_insert_with(spawn_thread).send(Box::new(task)).is_err() {
            // An earlier task panicked, so no answer will come.
            self.cancel();
        }
    }

    pub fn take_answer(&mut self) -> Option<Answer> {
        let answer = self.running.as_ref()?.answer.try_recv().ok()?;
        self.running = None;
        Some(answer)
    }

    pub fn cancel(&mut self) {
        self.running = None;
    }

    /// True until its answer has been taken.
    pub fn is_running(&self) -> bool {
        self.running.is_some()
    }
}

impl<Answer> Default for Job<Answer> {
    fn default() -> Self {
        Job { thread: None, running: None }
    }
}

impl<Answer> Drop for Running<Answer> {
    fn drop(&mut self) {
        self.cancel.cancel();
    }
}

impl Jobs {
    pub fn new(events: Sender<Event>) -> Jobs {
        Jobs { events, running: Arc::new(()) }
    }

    pub fn are_idle(&self) -> bool {
        Arc::strong_count(&self.running) == 1
    }
}

fn spawn_thread() -> Sender<Task> {
    let (sender, tasks) = mpsc::channel::<Task>();
    std::thread::spawn(move || tasks.into_iter().for_each(|task| task()));
    sender
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn work_stops_when_its_job_is_cancelled_restarted_or_dropped() {
        let jobs = Jobs::new(mpsc::channel().0);
        let ways_to_stop: [fn(&mut Job<()>, &Jobs); 3] = [
            |job, _| job.cancel(),
            |job, jobs| job.start(jobs, |_| Ok(())),
            |job, _| *job = Job::default(),
        ];
        for stop in ways_to_stop {
            let (mut job, (hand_over, token)) = (Job::default(), mpsc::channel());
            job.start(&jobs, move |cancel| {
                hand_over.send(cancel.clone()).unwrap();
                Ok(())
            });
            let token = token.recv().unwrap();
            assert!(!token.is_cancelled());
            stop(&mut job, &jobs);
            assert!(token.is_cancelled());
        }
        assert!(jobs.are_idle());
    }
}
