//! A graph in figures: its size, how much of it is bound, and its busiest functions.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::{Analysis, Filter};
use crate::cancel::{CancelToken, Cancellable};
use crate::graph::{Confidence, Direction, EdgeKind, Function, FunctionId, Graph, Tags};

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

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LanguageSize {
    pub language: String,
    pub files: usize,
    pub lines: usize,
    pub functions: usize,
}

/// How much of a whole graph a filter hides.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Hidden {
    pub functions: usize,
    /// The sites of a hidden kind, and those whose caller or callee is hidden.
    pub sites: usize,
}

impl Overview {
    /// The size of all languages together.
    pub fn total(&self) -> LanguageSize {
        let languages = &self.languages;
        LanguageSize {
            language: "total".to_owned(),
            files: languages.iter().map(|size| size.files).sum(),
            lines: languages.iter().map(|size| size.lines).sum(),
            functions: languages.iter().map(|size| size.functions).sum(),
        }
    }

    pub fn calls(&self) -> usize {
        self.exact_calls + self.likely_calls + self.unresolved_calls
    }

    /// The share of calls that are exact or likely, from 0 to 1. With no calls it is 1.
    pub fn bound_share(&self) -> f64 {
        1.0 - self.unresolved_calls as f64 / self.calls().max(1) as f64
    }
}

/// The counts are of the whole graph. The filter applies to the two lists, of `limit` rows each.
pub fn overview(analysis: &Analysis, limit: usize, cancel: &CancelToken) -> Cancellable<Overview> {
    let (graph, filter) = (analysis.graph(), &analysis.filter);
    let degrees = Degrees::count(graph, filter, cancel)?;
    let mut overview = Overview {
        languages: language_sizes(graph),
        external_functions: graph
            .functions()
            .filter(|it| it.is(Tags::EXTERNAL) && !it.is_internal_to_dependency())
            .count(),
        most_called: highest(graph, filter, limit, &degrees.callers),
        widest: highest(graph, filter, limit, &degrees.callees),
        ..Overview::default()
    };
    for site in graph.all_edges().flat_map(|edge| edge.sites()) {
        cancel.check()?;
        *match (site.kind, site.confidence) {
            (EdgeKind::Call, Confidence::Exact) => &mut overview.exact_calls,
            (EdgeKind::Call, Confidence::Likely) => &mut overview.likely_calls,
            (EdgeKind::Call, Confidence::Unresolved) => &mut overview.unresolved_calls,
            (EdgeKind::Dispatch, _) => &mut overview.dispatches,
            (EdgeKind::Reference, _) => &mut overview.references,
        } += 1;
    }
    Ok(overview)
}

pub fn hidden(analysis: &Analysis, cancel: &CancelToken) -> Cancellable<Hidden> {
    let (graph, filter) = (analysis.graph(), &analysis.filter);
    if filter.is_empty() {
        return Ok(Hidden::default());
    }
    let shown = filter.shown(graph);
    let mut sites = 0;
    for edge in graph.all_edges() {
        cancel.check()?;
        let ends_are_shown = shown[edge.caller.index()] && shown[edge.callee.index()];
        sites += edge.sites().filter(|it| !(ends_are_shown && filter.shows_site(it))).count();
    }
    Ok(Hidden { functions: shown.iter().filter(|&&is_shown| !is_shown).count(), sites })
}

/// The tree's own functions with the most callers that are no tests.
pub fn most_called(analysis: &Analysis, limit: usize) -> Vec<FunctionId> {
    let graph = analysis.graph();
    let degree = |it: Function<'_>| match it.is(Tags::TEST | Tags::MACRO | Tags::VENDORED) {
        true => 0,
        false => graph.in_degree(it.id),
    };
    let degrees = Vec::from_iter(graph.functions().map(degree));
    // To count the callers of all functions would take a second on Linux.
    let mut best = highest(graph, &analysis.filter, 10 * limit, &degrees);
    for (function, count) in &mut best {
        let callers =
            graph.edges(*function, Direction::Callers).map(|it| graph.function(it.caller));
        *count = callers.filter(|it| !it.is(Tags::TEST)).count() as u32;
    }
    best.sort_by_key(|it| Reverse(it.1));
    best.into_iter().filter(|it| it.1 > 0).take(limit).map(|it| it.0).collect()
}

/// The folders at the top with their lines, the largest first. One that holds nearly everything,
/// such as `src`, gives way to its own.
pub fn largest_folders(graph: &Graph) -> Vec<(&str, usize)> {
    let mut files =
        Vec::from_iter(graph.files().map(|it| (graph.path(it), graph.line_count(it) as usize)));
    loop {
        let mut sizes: BTreeMap<&str, usize> = BTreeMap::new();
        for &(path, lines) in &files {
            *sizes.entry(path.split('/').next().unwrap_or(path)).or_default() += lines;
        }
        let mut sizes = Vec::from_iter(sizes);
        sizes.sort_by_key(|it| Reverse(it.1));
        let total: usize = sizes.iter().map(|it| it.1).sum();
        let names = FxHashSet::from_iter(files.iter().map(|it| it.0));
        sizes.retain(|it| !names.contains(it.0));
        let Some(&(largest, _)) = sizes.first().filter(|it| it.1 * 4 > total * 3) else {
            return sizes;
        };
        files.retain_mut(|(path, _)| {
            let inside = path.strip_prefix(largest).and_then(|it| it.strip_prefix('/'));
            inside.map(|it| *path = it).is_some()
        });
        if !files.iter().any(|it| it.0.contains('/')) {
            return sizes;
        }
    }
}

/// The one with most lines first.
pub fn language_sizes(graph: &Graph) -> Vec<LanguageSize> {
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
    degrees: &[u32],
) -> Vec<(FunctionId, u32)> {
    let degree = |function: FunctionId| degrees[function.index()];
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

/// How many functions call or name each function, and how many it calls or names. Dispatch is left
/// out, and the callers of all variants are counted for the preferred one.
struct Degrees {
    callers: Vec<u32>,
    callees: Vec<u32>,
}

impl Degrees {
    fn count(graph: &Graph, filter: &Filter, cancel: &CancelToken) -> Cancellable<Degrees> {
        let count = graph.function_count();
        let shown = filter.shown(graph);
        let preferred: Vec<_> =
            graph.functions().map(|it| graph.preferred_variant(it.id)).collect();
        let mut degrees = Degrees { callers: vec![0; count], callees: vec![0; count] };
        // Edges come by caller, so remembering each callee's last caller is enough to count once.
        let mut last_callers = vec![None; count];
        for edge in graph.all_edges() {
            cancel.check()?;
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
        Ok(degrees)
    }
}
