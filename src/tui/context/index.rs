//! The graph being explored, as new versions of it arrive.
//!
//! A new version is first `upcoming`. Jobs can use it at once, so the rows on the screen follow an
//! edit without delay. It becomes `current` when its tables are built, since only then can a key be
//! answered from it within a frame.

use std::sync::Arc;

use crate::graph::Graph;
use crate::query::{self, Analysis, Filter, Input, Review, Snapshot};
use crate::tui::events::Event;
use crate::tui::jobs::{Job, Jobs};
use crate::workspace::{Live, Partials, Progress};

pub struct Index {
    pub input: Arc<Input>,
    /// How far the first run is, until its graph is current.
    pub progress: Option<Progress>,
    pub(super) filter: Filter,
    pub(super) sorts_by_cost: bool,
    current: Option<Arc<Analysis>>,
    upcoming: Option<Arc<Analysis>>,
    live: Option<Live>,
    loading: Job<(Snapshot, Option<Review>)>,
    preparing: Job<()>,
    pub(super) checking_mutes: Job<Option<String>>,
}

impl Index {
    pub fn new(input: Input, filter: Filter) -> Index {
        Index {
            sorts_by_cost: input.profile().is_some(),
            input: Arc::new(input),
            progress: Some(Progress::Walking { files_found: 0 }),
            filter,
            current: None,
            upcoming: None,
            live: None,
            loading: Job::default(),
            preparing: Job::default(),
            checking_mutes: Job::default(),
        }
    }

    pub fn current(&self) -> Option<&Arc<Analysis>> {
        self.current.as_ref()
    }

    /// The newest version, unless `shown` is that one. It is for a job to use.
    pub fn newer_than(&self, shown: &Arc<Analysis>) -> Option<Arc<Analysis>> {
        self.upcoming.as_ref().or(self.current()).filter(|it| !Arc::ptr_eq(it, shown)).cloned()
    }

    pub fn has_upcoming(&self) -> bool {
        self.upcoming.is_some()
    }

    pub fn is_upcoming(&self, analysis: &Analysis) -> bool {
        self.upcoming.as_ref().is_some_and(|it| Arc::ptr_eq(&it.snapshot, &analysis.snapshot))
    }

    pub fn is_loading(&self) -> bool {
        self.loading.is_running()
    }

    /// Starts to index and to watch for changes. The results come as [`Event::Index`].
    pub fn start(&mut self, jobs: &Jobs) {
        let events = jobs.events.clone();
        match &*self.input {
            Input::Tree { workspace, .. } => {
                let on_update = move |update| drop(events.send(Event::Index(update)));
                self.live = Some(Live::start(workspace.clone(), Partials::Sent, on_update));
            }
            Input::Profile(profile) => {
                let profile = profile.clone();
                self.loading.start(jobs, move |_| Ok((Snapshot::of_profile(&profile), None)));
            }
        }
    }

    /// Looks for changed files now.
    pub fn reload(&self) {
        self.live.iter().for_each(Live::reload);
    }

    /// Asks for a graph with the calls inside the dependency's file at `path`.
    pub fn open(&self, path: &str) {
        self.live.iter().for_each(|live| live.open(path.to_owned()));
    }

    pub fn receive(&mut self, graph: Arc<Graph>, jobs: &Jobs) {
        let input = self.input.clone();
        // A review that is on the screen comes along, so that its marks do not blink at each save.
        let shown = self.current().and_then(|it| it.review.as_ref());
        let revision = shown.map(|it| it.revision.clone());
        self.loading.start(jobs, move |cancel| {
            let snapshot = input.snapshot(graph);
            let review = revision.and_then(|it| query::review(&snapshot, &it, cancel).ok());
            Ok((snapshot, review))
        });
    }

    /// Takes the functions of the files that the first run has read so far.
    pub fn receive_partial(&mut self, graph: Arc<Graph>, jobs: &Jobs) {
        self.loading.start(jobs, move |_| Ok((Snapshot::partial(graph), None)));
    }

    /// Takes the answers of its jobs. Returns the snapshot that has become current, if one has.
    pub fn poll(&mut self) -> Option<Arc<Snapshot>> {
        let prepared = self.preparing.take_answer().and_then(|()| self.upcoming.take());
        if let Some((snapshot, review)) = self.loading.take_answer() {
            let (snapshot, review) = (Arc::new(snapshot), review.map(Arc::new));
            let (filter, sorts_by_cost) = (self.filter.clone(), self.sorts_by_cost);
            self.upcoming = Some(Arc::new(Analysis { snapshot, filter, sorts_by_cost, review }));
            self.preparing.cancel();
        }
        Some(self.current.insert(prepared?).snapshot.clone())
    }

    /// Starts to build the tables of the upcoming version, if there is one.
    pub fn prepare_upcoming(&mut self, jobs: &Jobs) {
        if let Some(upcoming) = self.upcoming.clone().filter(|_| !self.preparing.is_running()) {
            self.preparing.start(jobs, move |cancel| upcoming.snapshot.prepare(cancel));
        }
    }

    /// Has the views mark a change, unless `snapshot` is no longer current.
    pub(super) fn set_review(&mut self, snapshot: &Arc<Snapshot>, review: Review) {
        if let Some(current) =
            self.current.as_mut().filter(|it| Arc::ptr_eq(&it.snapshot, snapshot))
        {
            *current = Arc::new(Analysis { review: Some(Arc::new(review)), ..(**current).clone() });
        }
    }

    pub(super) fn end_review(&mut self) {
        if let Some(current) = self.current.as_mut().filter(|it| it.review.is_some()) {
            *current = Arc::new(Analysis { review: None, ..(**current).clone() });
        }
    }

    /// Applies a changed filter or order. Views see that what they show is out of date.
    pub(super) fn reanalyse(&mut self) {
        for analysis in self.current.iter_mut().chain(&mut self.upcoming) {
            let (filter, sorts_by_cost) = (self.filter.clone(), self.sorts_by_cost);
            *analysis = Arc::new(Analysis { filter, sorts_by_cost, ..(**analysis).clone() });
        }
    }
}
