//! The test code that a change may affect. A list of callers can stop where it is unsure, but a
//! choice of tests has to go on.

use rustc_hash::{FxHashMap, FxHashSet};

use super::classes::Class;
use super::suite::Suite;
use crate::cancel::{CancelToken, Cancellable};
use crate::graph::{Direction, Edge, EdgeKind, Function, FunctionId, Graph, Tags};
use crate::lang;
use crate::query::impact::{is_test_case, reached_with};
use crate::query::{Analysis, Filter, Noise};

pub fn affected_test_code<'g>(
    analysis: &Analysis,
    suite: &Suite<'g>,
    changed: &[FunctionId],
    cancel: &CancelToken,
) -> Cancellable<Vec<Function<'g>>> {
    let is_exact = analysis.filter.hides(Noise::Doubtful);
    let filter = Filter::new(is_exact.then_some(Noise::Doubtful), []);
    let analysis = &Analysis { filter, ..analysis.clone() };
    let graph = suite.graph;
    let mut guesses = Guesses::new(analysis, suite, changed);
    let reached = reached_with(analysis, changed, cancel, |function| {
        let function = graph.function(function);
        let mut more = Vec::from_iter(declaring_helper(graph, function));
        more.extend(suite.function_around(function).map(|it| it.id));
        if !is_exact {
            guesses.add(function, &mut more);
        }
        more
    })?;

    let is_reached: FxHashSet<_> = reached.iter().copied().collect();
    // A top level also names the tests and fixtures that it decorates, which is no use of them.
    let is_use = |edge: Edge<'_>| {
        let callee = graph.function(edge.callee);
        let declares = edge.kind() == EdgeKind::Reference
            && callee.is(Tags::TEST)
            && callee.is(Tags::ENTRY | Tags::HOOK);
        is_reached.contains(&edge.callee) && !declares
    };
    let is_affected = |function: &Function<'_>| {
        !function.is(Tags::TOP_LEVEL)
            || changed.binary_search(&function.id).is_ok()
            || graph.edges(function.id, Direction::Callees).any(is_use)
    };
    let functions = reached.iter().map(|&id| graph.function(id));
    // What a macro's cases are given is written at the top level: `parses!(empty, sample());`.
    let is_test_code = |it: &Function<'_>| {
        it.is(Tags::TEST)
            || it.is(Tags::TOP_LEVEL) && it.file().is_some_and(|it| suite.gets_cases_from_macro(it))
    };
    Ok(functions.filter(is_test_code).filter(is_affected).collect())
}

/// A test case that a helper declares runs in each file that calls the helper.
fn declaring_helper(graph: &Graph, function: Function<'_>) -> Option<FunctionId> {
    let parent = is_test_case(function).then(|| function.parent())??;
    (!graph.function(parent).is(Tags::TOP_LEVEL)).then_some(parent)
}

/// The ways to a function that are no edges of the graph.
struct Guesses<'a, 'g> {
    analysis: &'a Analysis,
    suite: &'a Suite<'g>,
    changed: &'a [FunctionId],
    /// The top levels whose files have been added.
    loaded: FxHashSet<FunctionId>,
    /// By class, until they are added.
    methods: FxHashMap<&'g str, Vec<FunctionId>>,
    /// The functions that may request any route, until one is affected.
    unknown_requests: Vec<FunctionId>,
}

impl<'a, 'g> Guesses<'a, 'g> {
    fn new(analysis: &'a Analysis, suite: &'a Suite<'g>, changed: &'a [FunctionId]) -> Self {
        let mut methods: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for function in suite.graph.functions().filter(|it| !it.is(Tags::TEST)) {
            if let Some(owner) = owner(function) {
                methods.entry(owner).or_default().push(function.id);
            }
        }
        let unknown_requests = suite
            .graph
            .functions()
            .filter(|it| it.is(Tags::UNKNOWN_REQUEST))
            .map(|it| it.id)
            .collect();
        Guesses {
            analysis,
            suite,
            changed,
            loaded: FxHashSet::default(),
            methods,
            unknown_requests,
        }
    }

    /// Adds the functions whose callers may be affected because `function` is.
    fn add(&mut self, function: Function<'g>, more: &mut Vec<FunctionId>) {
        let graph = self.suite.graph;
        let family = |it: Function<'_>| lang::family_of(it.language());
        // Most unresolved calls are of methods. To take `x.update()` for any caller that is called
        // `update` would soon select every test.
        let is_changed = self.changed.binary_search(&function.id).is_ok();
        let may_be_meant = is_changed || owner(function).is_some();
        let placeholders =
            self.analysis.snapshot.placeholders(function.id).filter(|_| may_be_meant);
        more.extend(placeholders.filter(|&it| family(graph.function(it)) == family(function)));

        // Whoever has an object may make the runtime or a library call its `__eq__` or `String`.
        // A hook with an ordinary name that the tree calls is taken to have no other callers, unless
        // its class has an outside base.
        let is_called_unseen = || {
            let mut edges = graph.edges(function.id, Direction::Callers);
            let has_outside_base = Class::of(function)
                .is_some_and(|class| !self.suite.classes.outside_bases(class).is_empty());
            has_outside_base
                || function.name().starts_with("__")
                || edges.all(|edge| graph.function(edge.caller).is(Tags::EXTERNAL))
        };
        if function.is(Tags::HOOK) && !function.is(Tags::TEST) && is_called_unseen() {
            more.extend(owner(function).and_then(|it| self.methods.remove(it)).unwrap_or_default());
        }

        if function.is(Tags::ROUTE) {
            more.append(&mut self.unknown_requests);
        }

        // What a file computes as it is loaded is there for its functions to use.
        let edges = graph.edges(function.id, Direction::Callers);
        let callers = edges.filter(|edge| edge.kind() == EdgeKind::Call).map(|edge| edge.caller);
        let itself = is_changed.then_some(function.id);
        for top_level in callers.chain(itself).map(|it| graph.function(it)) {
            if let Some(location) = top_level.location()
                && top_level.is(Tags::TOP_LEVEL)
                && self.loaded.insert(top_level.id)
            {
                more.extend(self.suite.functions_in(location.file).map(|it| it.id));
            }
        }
    }
}

fn owner(function: Function<'_>) -> Option<&str> {
    Class::of(function).map(|class| class.qualified)
}
