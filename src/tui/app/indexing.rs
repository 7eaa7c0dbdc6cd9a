//! Graphs as they arrive from the index, and what the explorer does with the first one.

use std::sync::Arc;
use std::sync::mpsc::Sender;

use super::{App, Event};
use crate::config::Action;
use crate::formats::profile::Profile;
use crate::graph::{FunctionId, Graph};
use crate::query::{self, Lookup};
use crate::tui::Options;
use crate::tui::finder::Listing;
use crate::tui::layout::Pane;
use crate::tui::snapshot::{Lens, Snapshot};
use crate::tui::tree::Question;
use crate::tui::workers::Lane;
use crate::workspace::{self, Live, Progress, Update};

pub struct Indexing {
    /// How far the first run is, until it has ended.
    pub progress: Option<Progress>,
    /// The git revision to mark changes since.
    pub since: Option<String>,
    /// The functions that changed since then, in order, with the snapshot that they belong to.
    changes: Option<(Arc<Snapshot>, Vec<FunctionId>)>,
    /// The function to start on, until the first run has ended.
    pub(super) at: Option<String>,
    origin: Origin,
    events: Sender<Event>,
}

enum Origin {
    Index {
        options: Box<workspace::Options>,
        live: Option<Live>,
        profile: Option<Arc<Profile>>,
    },
    /// The path is a profile, and there is no source.
    Profile(Arc<Profile>),
}

impl Indexing {
    pub(super) fn new(options: &Options, events: Sender<Event>) -> anyhow::Result<Indexing> {
        let sample_type = options.sample_type.as_deref();
        let overlay = options.profile.as_ref().map(|file| Profile::read(file, sample_type));
        let origin = match (overlay.transpose()?, Profile::open(&options.index.path, sample_type)?)
        {
            (None, Some(profile)) => Origin::Profile(Arc::new(profile)),
            (overlay, _) => {
                let profile = overlay.map(Arc::new);
                Origin::Index { options: Box::new(options.index.clone()), live: None, profile }
            }
        };
        let progress = Some(Progress::Walking { files_found: 0 });
        let (since, at) = (options.since.clone(), options.at.clone());
        Ok(Indexing { progress, since, changes: None, at, origin, events })
    }

    pub(super) fn has_profile(&self) -> bool {
        self.profile().is_some()
    }

    /// The functions of `lens` that changed since the revision, if they are known yet.
    pub fn changed(&self, lens: &Lens) -> Option<&[FunctionId]> {
        let (snapshot, changed) = self.changes.as_ref()?;
        Arc::ptr_eq(snapshot, &lens.snapshot).then_some(changed)
    }

    fn profile(&self) -> Option<&Arc<Profile>> {
        match &self.origin {
            Origin::Index { profile, .. } => profile.as_ref(),
            Origin::Profile(profile) => Some(profile),
        }
    }
}

impl App {
    pub fn start_indexing(&mut self) {
        match &mut self.indexing.origin {
            Origin::Index { options, live, .. } => {
                let events = self.indexing.events.clone();
                let on_update = move |update| drop(events.send(Event::Index(update)));
                *live = Some(Live::start((**options).clone(), on_update));
            }
            Origin::Profile(profile) => {
                let profile = profile.clone();
                let prepare = move || {
                    let (graph, costs) = profile.to_graph();
                    Snapshot::new(Arc::new(graph), Some(costs), true)
                };
                self.workers.run(Lane::Snapshot, prepare, App::adopt);
            }
        }
    }

    /// Looks for changed files now.
    pub fn reload(&mut self) {
        self.sources.expire();
        if let Origin::Index { live: Some(live), .. } = &self.indexing.origin {
            live.reload();
        }
    }

    pub(super) fn on_index_update(&mut self, update: Update) {
        let is_first_run = self.indexing.progress.is_some();
        match update {
            Update::Progress(progress) => self.indexing.progress = is_first_run.then_some(progress),
            Update::Partial(graph) => self.prepare(graph, false),
            Update::Ready(graph) => self.prepare(graph, true),
            Update::Failed(error) if is_first_run => self.effects.push_back(Err(error)),
            Update::Failed(error) => self.complain(&error),
            Update::CannotWatch(cause) => {
                let key = self.config.keymap.keys(Action::Reload).next();
                let key = key.map_or("The palette".to_owned(), |key| key.to_string());
                self.say(format!("Changes go unnoticed: {cause}. {key} reloads."));
            }
        }
    }

    /// Makes the newest graph, filter and order those of everything on the screen.
    pub(super) fn refocus(&mut self, snapshot: Arc<Snapshot>) {
        let (filter, sorts_by_cost) = (self.filter.clone(), self.sorts_by_cost);
        self.lens = Some(Arc::new(Lens { snapshot, filter, sorts_by_cost }));
        self.refresh_list();
    }

    /// Finds what changed since the revision, and lists it if the list is waiting for that.
    pub(super) fn look_for_changes(&mut self) {
        self.indexing.changes = None;
        let (Some(lens), Some(revision)) = (&self.lens, self.indexing.since.clone()) else {
            return;
        };
        let (snapshot, graph) = (lens.snapshot.clone(), lens.snapshot.graph.clone());
        let work = move || workspace::changes::changed_functions(&graph, &revision);
        self.workers.run(Lane::Changes, work, |app, changed| {
            let is_listed = app.finder.listing == Listing::Impact;
            match changed {
                Ok(changed) => app.indexing.changes = Some((snapshot, changed)),
                Err(error) => {
                    app.indexing.since = None;
                    app.complain(&error);
                }
            }
            match app.indexing.since {
                Some(_) if is_listed => app.refresh_list(),
                None if is_listed => app.leave_listing(),
                _ => {}
            }
        });
    }

    fn prepare(&mut self, graph: Arc<Graph>, is_complete: bool) {
        let profile = self.indexing.profile().filter(|_| is_complete).cloned();
        let prepare = move || match profile.map(|profile| profile.lay_over(&graph)) {
            Some((graph, costs)) => Snapshot::new(Arc::new(graph), Some(costs), is_complete),
            None => Snapshot::new(graph, None, is_complete),
        };
        self.workers.run(Lane::Snapshot, prepare, App::adopt);
    }

    fn adopt(&mut self, snapshot: Snapshot) {
        let snapshot = Arc::new(snapshot);
        self.refocus(snapshot.clone());
        if !snapshot.is_complete {
            return;
        }
        self.sources.expire();
        self.look_for_changes();
        if self.indexing.progress.take().is_some() {
            self.begin(&snapshot);
        }
    }

    fn begin(&mut self, snapshot: &Arc<Snapshot>) {
        if let (Some(costs), Some(profile)) = (&snapshot.costs, self.indexing.profile()) {
            let (total, matched) = (costs.format(costs.total()), 100.0 * costs.matched_share());
            let summary = format!("{total} of {}, {matched:.1}% matched", profile.sample_type());
            self.say(profile.warning().unwrap_or(summary));
        }
        let is_untouched = self.finder.input.text().is_empty() && self.history.is_untouched();
        match self.indexing.at.take() {
            Some(at) => self.begin_at(snapshot, &at),
            None if is_untouched && self.indexing.since.is_some() => self.list(Listing::Impact),
            None if is_untouched && snapshot.costs.is_none() => self.recall_position(),
            None => {}
        }
    }

    fn begin_at(&mut self, snapshot: &Arc<Snapshot>, at: &str) {
        let (candidates, message) = match query::lookup(&snapshot.graph, at) {
            Lookup::Found(function) => {
                return self.go_to(Question::about(snapshot, function).into());
            }
            Lookup::Ambiguous(functions) => (functions, format!("several functions match `{at}`")),
            Lookup::Missing { nearest } => (nearest, format!("no function matches `{at}`")),
        };
        self.focus = Pane::List;
        if !candidates.is_empty() {
            self.list(Listing::Candidates(
                candidates.iter().map(|&it| snapshot.name(it)).collect(),
            ));
        }
        self.say(message);
    }
}
