//! Threads for work that may exceed a frame. Each has one kind of work, and its newest request wins.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, Sender};

use rustc_hash::FxHashMap;

use super::app::{App, Event};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Lane {
    Snapshot,
    Search,
    Listing,
    Changes,
    /// A tree that answers a question.
    Question,
    /// The same tree on a newer graph or filter.
    Refresh,
    /// The children of rows that have very many.
    Branches,
    FindRow,
    Overlay,
    Source,
    Highlight,
    Counts,
}

/// Says whether a newer request has made the work pointless.
pub type IsCancelled<'a> = &'a (dyn Fn() -> bool + Sync);

pub struct Workers {
    events: Sender<Event>,
    lanes: FxHashMap<Lane, Worker>,
    /// Parallel work sent to the global pool would queue behind the whole of indexing.
    pool: Arc<rayon::ThreadPool>,
}

struct Worker {
    jobs: Sender<Box<dyn FnOnce() + Send>>,
    /// The number of the one request whose answer is wanted.
    newest: Arc<AtomicU64>,
    is_busy: bool,
}

/// Finished work, on its way back to the explorer.
pub struct Reply {
    lane: Lane,
    request: u64,
    apply: Box<dyn FnOnce(&mut App) + Send>,
}

impl Workers {
    pub fn new(events: Sender<Event>) -> anyhow::Result<Workers> {
        let pool = Arc::new(rayon::ThreadPoolBuilder::new().build()?);
        Ok(Workers { events, lanes: FxHashMap::default(), pool })
    }

    /// Does `work` on the lane's thread, then `apply` on the explorer's, unless it is cancelled.
    pub fn run<Answer: Send + 'static>(
        &mut self,
        lane: Lane,
        work: impl FnOnce() -> Answer + Send + 'static,
        apply: impl FnOnce(&mut App, Answer) + Send + 'static,
    ) {
        self.run_cancellable(lane, move |_| work(), apply);
    }

    /// As [`Workers::run`], for work that can stop early.
    pub fn run_cancellable<Answer: Send + 'static>(
        &mut self,
        lane: Lane,
        work: impl FnOnce(IsCancelled<'_>) -> Answer + Send + 'static,
        apply: impl FnOnce(&mut App, Answer) + Send + 'static,
    ) {
        let worker = self.lanes.entry(lane).or_insert_with(Worker::spawn);
        let request = worker.newest.fetch_add(1, Ordering::Relaxed) + 1;
        let (newest, events, pool) =
            (worker.newest.clone(), self.events.clone(), self.pool.clone());
        let job = move || {
            let is_cancelled = || newest.load(Ordering::Relaxed) != request;
            if is_cancelled() {
                return;
            }
            let answer = match lane {
                Lane::Snapshot | Lane::Search => pool.install(|| work(&is_cancelled)),
                _ => work(&is_cancelled),
            };
            let apply = Box::new(|app: &mut App| apply(app, answer));
            // The explorer may have ended meanwhile.
            let _ = events.send(Event::Reply(Reply { lane, request, apply }));
        };
        worker.is_busy = worker.jobs.send(Box::new(job)).is_ok();
    }

    pub fn cancel(&mut self, lane: Lane) {
        if let Some(worker) = self.lanes.get_mut(&lane) {
            worker.newest.fetch_add(1, Ordering::Relaxed);
            worker.is_busy = false;
        }
    }

    /// What to do with `reply`, if it is still wanted.
    pub fn accept(&mut self, reply: Reply) -> Option<impl FnOnce(&mut App) + use<>> {
        let worker = self.lanes.get_mut(&reply.lane)?;
        (worker.newest.load(Ordering::Relaxed) == reply.request).then(|| {
            worker.is_busy = false;
            reply.apply
        })
    }

    pub fn is_busy(&self, lane: Lane) -> bool {
        self.lanes.get(&lane).is_some_and(|worker| worker.is_busy)
    }

    pub fn are_idle(&self) -> bool {
        !self.lanes.values().any(|worker| worker.is_busy)
    }
}

impl Worker {
    fn spawn() -> Worker {
        let (jobs, queue) = mpsc::channel::<Box<dyn FnOnce() + Send>>();
        std::thread::spawn(move || queue.into_iter().for_each(|job| job()));
        Worker { jobs, newest: Arc::default(), is_busy: false }
    }
}
