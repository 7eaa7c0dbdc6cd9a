//! Tells the views of each new graph, and decides where the explorer starts on the first.

use super::App;
use crate::config::Action;
use crate::query::{self, Lookup, Snapshot};
use crate::tui::layout::Pane;
use crate::tui::persistence::Storage;
use crate::tui::views::Request;
use crate::tui::views::list::Listing;
use crate::tui::views::tree::Question;
use crate::workspace::Update;

impl App {
    pub fn start_indexing(&mut self) {
        self.context.index.start(&self.context.jobs);
    }

    /// Looks for changed files now.
    pub fn reload(&mut self) {
        self.source.reread_files();
        self.context.index.reload();
    }

    pub(super) fn on_index_update(&mut self, update: Update) {
        let (index, jobs) = (&mut self.context.index, &self.context.jobs);
        let is_first_run = index.progress.is_some();
        match update {
            Update::Progress(progress) => index.progress = is_first_run.then_some(progress),
            Update::Partial(graph) => index.receive_partial(graph, jobs),
            Update::Ready(graph) => {
                index.receive(graph, jobs);
                self.source.reread_files();
            }
            Update::Failed(error) if is_first_run => self.effects.push_back(Err(error)),
            Update::Failed(error) => self.complain(&error),
            Update::CannotWatch(cause) => {
                let key = self.context.key_name(Action::Reload).unwrap_or("The palette".to_owned());
                self.say(format!("Changes go unnoticed: {cause}. {key} reloads."));
            }
        }
    }

    /// The tree and the map notice a newer graph by themselves, before each frame.
    pub(super) fn poll_index(&mut self) {
        let cx = &mut self.context;
        if let Some(snapshot) = cx.index.poll() {
            if snapshot.is_complete {
                cx.changes.refresh(&mut cx.index, &cx.jobs);
            }
            self.list.refresh(cx);
            if snapshot.is_complete && cx.index.progress.take().is_some() {
                cx.index.check_mutes(&cx.jobs);
                self.begin(&snapshot);
            }
        }
        if let Some(warning) = self.context.index.poll_mutes() {
            self.say(warning);
        }
        let lists_changes = *self.list.listing() == Listing::Impact;
        match self.context.changes.poll(&mut self.context.index) {
            Some(Ok(())) => self.list.refresh(&self.context),
            Some(Err(error)) => {
                self.complain(&error);
                if lists_changes {
                    self.list.leave_answer(&self.context);
                }
            }
            None => {}
        }
    }

    fn begin(&mut self, snapshot: &Snapshot) {
        if let (Some(costs), Some(profile)) = (&snapshot.costs, self.context.index.input.profile())
        {
            let (total, matched) = (costs.format(costs.total()), 100.0 * costs.matched_share());
            let summary = format!("{total} of {}, {matched:.1}% matched", profile.sample_type());
            self.say(profile.warning().unwrap_or(summary));
        }
        if let Some(warning) = self.context.index.input.warning(&snapshot.graph) {
            self.say(warning);
        }
        let requests = match self.start_at.take() {
            Some(name) => self.begin_at(snapshot, &name),
            None if self.list.has_query() || self.list.shows_answer() => return,
            None if !self.tree.is_untouched() => return,
            None if self.context.changes.revision.is_some() => {
                self.list.show(Listing::Impact, &self.context)
            }
            None if snapshot.costs.is_none() => return self.restore_position(),
            None => return,
        };
        self.route(requests);
    }

    fn begin_at(&mut self, snapshot: &Snapshot, name: &str) -> Vec<Request> {
        let (candidates, message) = match query::lookup(&snapshot.graph, name) {
            Lookup::Found(function) => {
                return vec![Request::GoTo(Question::about(snapshot, function))];
            }
            Lookup::Ambiguous(all) => (all, format!("several functions match `{name}`")),
            Lookup::Missing { nearest } => {
                let why = query::why_missing(&snapshot.graph, name).map(|why| format!("; {why}"));
                (nearest, format!("no function matches `{name}`{}", why.unwrap_or_default()))
            }
        };
        self.say(message);
        if candidates.is_empty() {
            return vec![Request::Focus(Pane::List)];
        }
        let names = candidates.iter().map(|&function| snapshot.name(function)).collect();
        self.list.show(Listing::Candidates(names), &self.context)
    }

    /// A position that can no longer be shown is dropped silently.
    fn restore_position(&mut self) {
        let Some(saved) = self.storage.as_ref().and_then(Storage::position) else { return };
        let complaints = self.tree.go_to(saved, &self.context);
        if complaints.is_empty() && self.context.message.is_none() {
            let key = self.context.key_while_typing(Action::Cancel);
            let advice = key.map(|key| format!("; {key} goes to it")).unwrap_or_default();
            self.say(format!("the tree is as you left it{advice}"));
        }
    }
}
