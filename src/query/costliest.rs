//! The graph's functions in order of their measured cost.

use super::Analysis;
use crate::graph::FunctionId;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CostKind {
    Flat,
    Cumulative,
}

/// All that have a cost and that the filter shows, each with its share of the profile.
pub fn costliest(analysis: &Analysis, kind: CostKind) -> Vec<(FunctionId, f64)> {
    let Some(costs) = analysis.costs() else { return Vec::new() };
    let share = |id| match kind {
        CostKind::Flat => (id, costs.share(costs.function(id).flat)),
        CostKind::Cumulative => (id, costs.share(costs.function(id).cumulative)),
    };
    let shares = analysis.graph().functions().map(|it| share(it.id));
    let mut shares = Vec::from_iter(shares.filter(|it| it.1 > 0.0 && analysis.shows(it.0)));
    shares.sort_by(|a, b| b.1.total_cmp(&a.1));
    shares
}
