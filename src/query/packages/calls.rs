//! The calls behind an arrow.

use std::cmp::Reverse;
use std::ops::Range;

use rayon::prelude::*;

use super::links::dependencies;
use super::{NodeId, PackageTree};
use crate::cancel::{CancelToken, Cancellable};
use crate::graph::{CallSite, FunctionId};

pub struct Calls {
    pub from: NodeId,
    pub to: NodeId,
    /// By callee, the most called first.
    pub list: Vec<Call>,
    /// As many as the arrow weighs.
    pub sites: Vec<CallSite>,
}

/// All the sites at which one function calls another.
pub struct Call {
    pub caller: FunctionId,
    pub callee: FunctionId,
    /// In [`Calls::sites`]. Never empty.
    pub sites: Range<usize>,
}

impl Calls {
    pub fn new(
        tree: &PackageTree,
        (from, to): (NodeId, NodeId),
        cancel: &CancelToken,
    ) -> Cancellable<Calls> {
        let (analysis, membership) = (&tree.analysis, &tree.membership);
        let is_in = |node: NodeId, unit: usize| tree.contains(node, tree.unit_nodes[unit]);
        let callers = (0..analysis.graph().function_count())
            .into_par_iter()
            .map(|index| analysis.graph().function_at(index).id)
            .filter(|&caller| membership.unit_of(caller).is_some_and(|unit| is_in(from, unit)))
            .filter(|_| !cancel.is_cancelled());
        let mut found: Vec<_> = callers
            .flat_map_iter(|caller| {
                let all = dependencies(analysis, membership, caller).into_iter();
                all.filter(|it| is_in(to, it.callee_unit))
                    .map(move |it| (it.callee, caller, it.site))
            })
            .collect();
        cancel.check()?;
        found.par_sort_by_key(|&(callee, ..)| callee);
        let mut by_callee = Vec::from_iter(found.chunk_by(|a, b| a.0 == b.0));
        by_callee.sort_by_key(|sites| Reverse(sites.len()));

        let (mut list, mut sites) = (Vec::new(), Vec::with_capacity(found.len()));
        for run in by_callee.into_iter().flat_map(|sites| sites.chunk_by(|a, b| a.1 == b.1)) {
            let (callee, caller, _) = run[0];
            list.push(Call { caller, callee, sites: sites.len()..sites.len() + run.len() });
            sites.extend(run.iter().map(|&(.., site)| site));
        }
        Ok(Calls { from, to, list, sites })
    }
}
