//! Where a tree's code is started from outside, ranked by how much of it each way reaches.

use std::cmp::Reverse;

use rayon::prelude::*;

use super::Snapshot;
use crate::cancel::{CancelToken, Cancellable};
use crate::graph::visit::Subgraph;
use crate::graph::{Direction, Edge, EdgeKind, Function, FunctionId, Graph, Tags};
use crate::lang::{self, Place, Role};
use crate::text::path::file_name;

/// Of each kind, only those with the most callees are measured. That bounds the time on any tree.
const MAX_MEASURED: usize = 4096;
/// Through an interface with more implementations than this, everything would reach everything.
const MAX_IMPLEMENTATIONS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum WayKind {
    Program,
    /// Also system calls, pages and the entry points that the config names.
    Command,
    Route,
    /// An exported function that the tree's own functions do not call.
    Api,
    /// A script, an example, a code generator or a test.
    Auxiliary,
}

#[derive(Clone, Copy, Debug)]
pub struct WayIn {
    pub function: FunctionId,
    pub kind: WayKind,
    /// The functions of the tree that it leads to, with itself. 0 if it was not measured.
    pub reach: u32,
}

impl Snapshot {
    /// By kind, and in each kind by reach.
    pub fn ways_in(&self, cancel: &CancelToken) -> Cancellable<&[WayIn]> {
        if let Some(known) = self.ways_in.get() {
            return Ok(known);
        }
        let found = ways_in(&self.graph, cancel)?;
        Ok(self.ways_in.get_or_init(|| found))
    }
}

/// What a program is known by, where its function is only called `main` or the like.
pub fn program_name(function: Function<'_>) -> Option<&str> {
    let path = function.path()?;
    if function.is(Tags::TOP_LEVEL) {
        return Some(path);
    }
    let name = Some(function.name()).filter(|it| is_main(function, it))?;
    let owner = function.short().strip_suffix(name)?;
    [owner.trim_end_matches(['.', ':']), function.package(), path]
        .into_iter()
        .find(|it| !it.is_empty())
}

fn ways_in(graph: &Graph, cancel: &CancelToken) -> Cancellable<Vec<WayIn>> {
    let way = |index| {
        let function = graph.function_at(index);
        Some(WayIn { function: function.id, kind: kind_of(graph, function)?, reach: 0 })
    };
    let mut ways = Vec::from_par_iter((0..graph.function_count()).into_par_iter().filter_map(way));
    let is_test = |way: &WayIn| graph.function(way.function).is(Tags::TEST);
    ways.sort_by_cached_key(|way| {
        (way.kind, is_test(way), Reverse(graph.edges(way.function, Direction::Callees).count()))
    });

    let kinds = ways.chunk_by_mut(|a, b| a.kind == b.kind);
    let measured = kinds.flat_map(|ways| ways.iter_mut().take(MAX_MEASURED));
    let measured = Vec::from_iter(measured.filter(|way| !is_test(way)));
    let keeps = |edge: Edge<'_>| {
        !graph.function(edge.callee).is(Tags::EXTERNAL | Tags::UNRESOLVED | Tags::TEST)
            && (edge.kind() != EdgeKind::Dispatch
                || graph.dispatch_count(edge.caller) <= MAX_IMPLEMENTATIONS)
    };
    let roots = Vec::from_iter(measured.iter().map(|way| way.function));
    let sizes =
        Subgraph { graph, direction: Direction::Callees, keeps, cancel }.reach_sizes(&roots)?;
    measured.into_iter().zip(sizes).for_each(|(way, size)| way.reach = size);
    ways.sort_by_cached_key(|way| {
        let function = graph.function(way.function);
        // Most of what a top level runs is in its imports, which are no edges. So the outermost is first.
        let top_level = Some(function).filter(|it| it.is(Tags::TOP_LEVEL));
        let depth = top_level.map_or(0, |it| it.package().matches('/').count());
        // Each platform's own start reaches a little more than the one that they all go on to.
        let is_conditional = way.kind != WayKind::Auxiliary && !function.condition().is_empty();
        (way.kind, is_test(way), depth, is_conditional, Reverse(way.reach))
    });
    Ok(ways)
}

fn kind_of(graph: &Graph, function: Function<'_>) -> Option<WayKind> {
    if !function.is(Tags::ENTRY | Tags::EXPORTED | Tags::TOP_LEVEL) {
        return None;
    }
    let path = function.path()?;
    let starts_program = || {
        let stem = file_name(path).split('.').next().unwrap_or_default();
        is_main(function, function.name()) || is_main(function, stem)
    };
    let kind = match function {
        _ if graph.preferred_variant(function.id) != function.id => return None,
        it if it.is(Tags::ROUTE) => WayKind::Route,
        it if it.is(Tags::ENTRY) && it.alias().is_empty() && starts_program() => WayKind::Program,
        it if it.is(Tags::ENTRY) => WayKind::Command,
        it if it.is(Tags::TOP_LEVEL) => lang::is_program(path).then_some(WayKind::Program)?,
        it => is_api(graph, it, path).then_some(WayKind::Api)?,
    };
    let is_auxiliary = function.is(Tags::TEST | Tags::VENDORED)
        || lang::has_convention(
            function.language(),
            Place::Build,
            Role::Auxiliary,
            function.condition(),
        )
        || lang::is_auxiliary(path, function.package());
    match kind {
        WayKind::Api if is_auxiliary => None,
        _ => Some(if is_auxiliary { WayKind::Auxiliary } else { kind }),
    }
}

/// Whether programs in the language of `function` start at `name`.
fn is_main(function: Function<'_>, name: &str) -> bool {
    lang::has_convention(function.language(), Place::Function, Role::Main, name)
}

fn is_api(graph: &Graph, function: Function<'_>, path: &str) -> bool {
    let is_outer = |edge: Edge<'_>| {
        graph.function(edge.caller).is(Tags::TEST | Tags::TOP_LEVEL)
            && edge.kind() == EdgeKind::Call
    };
    !function.is(Tags::HOOK | Tags::ABSTRACT | Tags::MACRO | Tags::CLOSURE | Tags::GENERATED)
        && graph.edges(function.id, Direction::Callers).all(is_outer)
        && !lang::is_internal(path)
}
