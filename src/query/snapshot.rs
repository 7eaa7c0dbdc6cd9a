//! One version of the graph, and how the user has chosen to see it.
//!
//! An id means nothing in the next version. So whatever holds ids also holds their [`Analysis`], and
//! whatever is kept for longer holds a [`StableName`](super::StableName).

use std::sync::{Arc, Mutex, OnceLock};

use super::hierarchy::Hierarchy;
use super::name_index::{Key, NameIndex};
use super::uses::KnownUses;
use super::{Filter, Review, WayIn};
use crate::cancel::{CancelToken, Cancellable};
use crate::formats::profile::Profile;
use crate::graph::cost::Costs;
use crate::graph::{Direction, FileId, Function, FunctionId, Graph, TextId};
use crate::search::Searcher;
use crate::workspace::{Options, Shared};

/// What a question is asked of. It never changes: a new graph or filter makes a new analysis.
#[derive(Clone)]
pub struct Analysis {
    pub snapshot: Arc<Snapshot>,
    pub filter: Filter,
    /// Whether trees and searches put the costliest first, if there is a profile.
    pub sorts_by_cost: bool,
    /// The change that trees and source are to mark.
    pub review: Option<Arc<Review>>,
}

/// A graph with its measured costs. Making one takes no time, since each of its tables is built
/// when a question first needs it.
pub struct Snapshot {
    pub graph: Arc<Graph>,
    pub costs: Option<Costs>,
    /// False while files are still being read, when there are no calls yet.
    pub is_complete: bool,
    /// How the graph was read from disk, if it was.
    pub(super) options: Option<Options>,
    pub(super) workspace: Option<Shared>,
    pub(super) known_uses: KnownUses,
    pub(super) ways_in: OnceLock<Vec<WayIn>>,

    pub(super) symbol_searcher: OnceLock<Mutex<Searcher>>,
    pub(super) searcher: OnceLock<Mutex<Searcher>>,
    by_qualified_name: OnceLock<NameIndex>,
    candidates_by_name: OnceLock<NameIndex>,
    placeholders_by_name: OnceLock<NameIndex>,
    hierarchy: OnceLock<Hierarchy>,
}

impl Analysis {
    pub fn new(snapshot: Snapshot, filter: Filter) -> Analysis {
        Analysis { snapshot: Arc::new(snapshot), filter, sorts_by_cost: false, review: None }
    }

    pub fn graph(&self) -> &Graph {
        &self.snapshot.graph
    }

    pub fn costs(&self) -> Option<&Costs> {
        self.snapshot.costs.as_ref()
    }

    /// The costs, if answers are to be sorted by them.
    pub fn sorting_costs(&self) -> Option<&Costs> {
        self.costs().filter(|_| self.sorts_by_cost)
    }

    pub fn function(&self, function: FunctionId) -> Function<'_> {
        self.graph().function(function)
    }

    /// Whether the filter lets `function` through.
    pub fn shows(&self, function: FunctionId) -> bool {
        self.filter.shows(self.function(function))
    }
}

impl Snapshot {
    pub fn new(graph: Arc<Graph>) -> Snapshot {
        Snapshot {
            graph,
            costs: None,
            is_complete: true,
            options: None,
            workspace: None,
            known_uses: KnownUses::default(),
            ways_in: OnceLock::new(),

            symbol_searcher: OnceLock::new(),
            searcher: OnceLock::new(),
            by_qualified_name: OnceLock::new(),
            candidates_by_name: OnceLock::new(),
            placeholders_by_name: OnceLock::new(),
            hierarchy: OnceLock::new(),
        }
    }

    /// Of the functions in the files that have been read so far.
    pub fn partial(graph: Arc<Graph>) -> Snapshot {
        let mut snapshot = Snapshot::new(graph);
        snapshot.is_complete = false;
        snapshot
    }

    /// Of the functions and calls that a profile saw, with no source.
    pub fn of_profile(profile: &Profile) -> Snapshot {
        Snapshot::measured(profile.to_graph())
    }

    pub(super) fn measured((graph, costs): (Graph, Costs)) -> Snapshot {
        let mut snapshot = Snapshot::new(Arc::new(graph));
        snapshot.costs = Some(costs);
        snapshot
    }

    /// Builds every table that trees and names need, so that no later question waits for one.
    pub fn prepare(&self, cancel: &CancelToken) -> Cancellable<()> {
        if let Some(function) = self.graph.functions().next() {
            // The graph builds its table of callers on first use.
            self.graph.edges(function.id, Direction::Callers).next();
        }
        for table in [Self::placeholders_by_name, Self::candidates_by_name, Self::by_qualified_name]
        {
            cancel.check()?;
            table(self);
        }
        self.hierarchy();
        Ok(())
    }

    /// Whether a call on `receiver` may run an override that `class` has. Either may be empty.
    pub(super) fn admits(&self, receiver: TextId, class: TextId) -> bool {
        let graph = &self.graph;
        receiver.is_empty()
            || class.is_empty()
            || self.hierarchy().admits(graph, graph.text(receiver), graph.text(class))
    }

    /// Whether an editor holds the text of `file`, so that what is on disk does not count.
    pub(super) fn is_unsaved(&self, file: FileId) -> bool {
        self.options.as_ref().is_some_and(|it| it.unsaved.has(&self.graph.absolute_path(file)))
    }

    fn hierarchy(&self) -> &Hierarchy {
        self.hierarchy.get_or_init(|| Hierarchy::new(&self.graph))
    }

    /// The functions that the calls to `placeholder` may mean. Empty for any other function.
    pub fn candidates(&self, placeholder: FunctionId) -> impl Iterator<Item = FunctionId> {
        let name = Key::Placeholder.name(self.graph.function(placeholder));
        name.into_iter().flat_map(|name| self.candidates_by_name().get(&self.graph, name))
    }

    /// The functions of the tree that have this bare name.
    pub(super) fn functions_called(&self, name: &str) -> impl Iterator<Item = FunctionId> {
        self.candidates_by_name().get(&self.graph, name)
    }

    /// The placeholders whose callers may be calling `function`.
    pub fn placeholders(&self, function: FunctionId) -> impl Iterator<Item = FunctionId> {
        let name = Key::Candidate.name(self.graph.function(function));
        name.into_iter().flat_map(|name| self.placeholders_by_name().get(&self.graph, name))
    }

    pub(super) fn by_qualified_name(&self) -> &NameIndex {
        self.by_qualified_name.get_or_init(|| NameIndex::new(&self.graph, Key::Qualified))
    }

    fn candidates_by_name(&self) -> &NameIndex {
        self.candidates_by_name.get_or_init(|| NameIndex::new(&self.graph, Key::Candidate))
    }

    fn placeholders_by_name(&self) -> &NameIndex {
        self.placeholders_by_name.get_or_init(|| NameIndex::new(&self.graph, Key::Placeholder))
    }
}

/// Freeing a large graph takes longer than a frame, and the last to let go of a snapshot is often
/// the thread that draws. So the graph is freed on another.
impl Drop for Snapshot {
    fn drop(&mut self) {
        let large_parts =
            (std::mem::take(&mut self.graph), self.searcher.take(), self.hierarchy.take());
        let symbols = self.symbol_searcher.take();
        rayon::spawn(move || drop((large_parts, symbols)));
    }
}
