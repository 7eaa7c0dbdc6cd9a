//! How widely each function calls and is called.

use super::Filter;
use crate::graph::{EdgeKind, FunctionId, Graph};

/// How many functions call or name each function, and how many it calls or names. Dispatch is left
/// out, and the callers of all variants are counted for the preferred one.
#[derive(Clone, Debug)]
pub struct Degrees {
    callers: Vec<u32>,
    callees: Vec<u32>,
}

impl Degrees {
    pub fn count(graph: &Graph, filter: &Filter) -> Degrees {
        let count = graph.function_count();
        let shown = filter.shown(graph);
        let preferred: Vec<_> =
            graph.functions().map(|it| graph.preferred_variant(it.id)).collect();
        let mut degrees = Degrees { callers: vec![0; count], callees: vec![0; count] };
        // Edges come by caller, so remembering each callee's last caller is enough to count once.
        let mut last_callers = vec![None; count];
        for edge in graph.all_edges() {
            let (caller, callee) = (edge.caller.index(), preferred[edge.callee.index()].index());
            if shown[caller]
                && shown[callee]
                && edge.kind() != EdgeKind::Dispatch
                && filter.follows(edge)
                && last_callers[callee].replace(edge.caller) != Some(edge.caller)
            {
                degrees.callers[callee] += 1;
                degrees.callees[caller] += 1;
            }
        }
        degrees
    }

    pub fn callers(&self, function: FunctionId) -> u32 {
        self.callers[function.index()]
    }

    pub fn callees(&self, function: FunctionId) -> u32 {
        self.callees[function.index()]
    }
}
