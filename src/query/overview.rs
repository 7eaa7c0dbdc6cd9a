//! A graph in figures: its size, how much of it is bound, and its busiest functions.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

use super::{Degrees, Filter};
use crate::graph::{Confidence, EdgeKind, FunctionId, Graph, Tags};

/// What was skipped is in [`Graph::report`].
#[derive(Clone, Debug, Default)]
pub struct Overview {
    /// The one with most lines first.
    pub languages: Vec<LanguageSize>,
    pub external_functions: usize,
    pub exact_calls: usize,
    pub likely_calls: usize,
    pub unresolved_calls: usize,
    pub dispatches: usize,
    pub references: usize,
    /// Functions of the tree, each with its number of callers.
    pub most_called: Vec<(FunctionId, u32)>,
    /// Functions, each with its number of callees.
    pub widest: Vec<(FunctionId, u32)>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct LanguageSize {
    pub language: String,
    pub files: usize,
    pub lines: usize,
    pub functions: usize,
}

impl Overview {
    pub fn calls(&self) -> usize {
        self.exact_calls + self.likely_calls + self.unresolved_calls
    }

    /// The share of calls that are exact or likely, from 0 to 1. With no calls it is 1.
    pub fn bound_share(&self) -> f64 {
        1.0 - self.unresolved_calls as f64 / self.calls().max(1) as f64
    }
}

/// The counts are of the whole graph. The filter applies to the two lists, of `limit` rows each.
pub fn overview(graph: &Graph, filter: &Filter, limit: usize) -> Overview {
    let degrees = Degrees::count(graph, filter);
    let mut overview = Overview {
        languages: language_sizes(graph),
        external_functions: graph.functions().filter(|it| it.is(Tags::EXTERNAL)).count(),
        most_called: highest(graph, filter, limit, |function| degrees.callers(function)),
        widest: highest(graph, filter, limit, |function| degrees.callees(function)),
        ..Overview::default()
    };
    for site in graph.all_edges().flat_map(|edge| edge.sites) {
        *match (site.kind, site.confidence) {
            (EdgeKind::Call, Confidence::Exact) => &mut overview.exact_calls,
            (EdgeKind::Call, Confidence::Likely) => &mut overview.likely_calls,
            (EdgeKind::Call, Confidence::Unresolved) => &mut overview.unresolved_calls,
            (EdgeKind::Dispatch, _) => &mut overview.dispatches,
            (EdgeKind::Reference, _) => &mut overview.references,
        } += 1;
    }
    overview
}

fn language_sizes(graph: &Graph) -> Vec<LanguageSize> {
    let mut sizes: BTreeMap<&str, LanguageSize> = BTreeMap::new();
    for file in graph.files() {
        let size = sizes.entry(graph.file_language(file)).or_default();
        size.files += 1;
        size.lines += graph.line_count(file) as usize;
    }
    for function in graph.functions().filter(|it| !it.is(Tags::EXTERNAL | Tags::UNRESOLVED)) {
        sizes.entry(function.language()).or_default().functions += 1;
    }
    let named =
        |(language, size): (&str, _)| LanguageSize { language: language.to_owned(), ..size };
    let mut sizes: Vec<_> = sizes.into_iter().map(named).collect();
    sizes.sort_by_key(|size| Reverse(size.lines));
    sizes
}

fn highest(
    graph: &Graph,
    filter: &Filter,
    limit: usize,
    degree: impl Fn(FunctionId) -> u32,
) -> Vec<(FunctionId, u32)> {
    let mut ranked: Vec<_> = graph
        .functions()
        .filter(|function| !function.is(Tags::EXTERNAL | Tags::UNRESOLVED))
        .filter(|&function| degree(function.id) > 0 && filter.lists(graph, function))
        .map(|function| (Reverse(degree(function.id)), function.id))
        .collect();
    if ranked.len() > limit {
        ranked.select_nth_unstable(limit);
        ranked.truncate(limit);
    }
    ranked.sort_unstable();
    ranked.into_iter().map(|(Reverse(degree), function)| (function, degree)).collect()
}
