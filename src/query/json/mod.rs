//! Each answer as JSON, with the fields that `docs/commands.md` lists.
//!
//! A [`Json`] borrows from the answer and the graph, and makes the items of a list only as they are
//! written. So serialising an answer of any size takes little memory.

mod pieces;
mod value;

pub use value::Json;

use super::{
    Affected, BlindSpot, Cycle, Fold, Hit, Hits, ImpactSince, LanguageSize, Link, Outline,
    Overview, Paths, Placed, Relative, Role, Row, Unused, Use, Uses,
};
use crate::formats::trace::Stack;
use crate::graph::{Direction, FunctionId, Graph};
use crate::search::Matches;
use pieces::{chain, function, functions, site};
use value::{Object, list, object};

pub fn matches<'a>(graph: &'a Graph, matches: &'a Matches) -> Json<'a> {
    let document = object().with("functions", functions(graph, &matches.best));
    document.with("total", matches.total).with("hidden", matches.hidden).into()
}

/// For a name that is not that of one function.
pub fn failed_lookup<'a>(graph: &'a Graph, error: &'a str, offered: &'a [FunctionId]) -> Json<'a> {
    object().with("error", error).with("candidates", functions(graph, offered)).into()
}

/// Only a tree of callers has `blind_spots`.
pub fn outline<'a>(outline: &'a Outline<'_>, blind_spots: Option<&'a [BlindSpot]>) -> Json<'a> {
    let direction = match outline.tree.direction {
        Direction::Callees => "callees",
        Direction::Callers => "callers",
    };
    object()
        .with_some("blind_spots", blind_spots.map(sentences))
        .with("direction", direction)
        .with("function", function(outline.tree.analysis.graph(), outline.root))
        .with("hidden", outline.hidden)
        .with("rows", list(outline.rows().map(|row| outline_row(outline, row))))
        .into()
}

fn outline_row<'a>(outline: &'a Outline<'_>, row: Row) -> Object<'a> {
    let (tree, graph) = (outline.tree, outline.tree.analysis.graph());
    let (kind, confidence) = match row.child.link {
        Link::Edge { kind, confidence } => (kind.name(), confidence.name()),
        Link::Candidate => ("candidate", "unresolved"),
        Link::Related(relation) => (relation.name(), "exact"),
        Link::Removed { .. } => ("removed", "unresolved"),
        Link::PossibleCallers { .. } => ("possible-callers", "unresolved"),
    };
    let fold = row.fold.map(|fold| match fold {
        Fold::Recursion => "recursion",
        Fold::Repeat => "repeat",
        Fold::Closed => "closed",
    });
    let cost = tree.analysis.costs().map(|_| tree.cost(row.parent, row.child.node));
    function(graph, row.child.node.function())
        .with("depth", row.depth)
        .with("kind", kind)
        .with("confidence", confidence)
        .with("fold", fold)
        .with_some("cost", cost)
        .with("sites", list(row.child.sites.into_iter().map(|it| site(graph, &it))))
}

pub fn paths<'a>(graph: &'a Graph, paths: &'a Paths) -> Json<'a> {
    object()
        .with("from", paths.from.map(|from| function(graph, from)))
        .with("to", function(graph, paths.to))
        .with("paths", list(paths.chains.iter().map(|it| chain(graph, it))))
        .with("truncated", paths.is_truncated)
        .into()
}

pub fn hits<'a>(graph: &'a Graph, hits: &'a Hits) -> Json<'a> {
    let hit = |hit: &'a Hit| {
        object()
            .with("function", hit.function.map(|it| function(graph, it)))
            .with("file", graph.path(hit.location.file))
            .with("line", hit.location.line)
            .with("text", hit.text.as_str())
    };
    object()
        .with("matches", list(hits.lines.iter().map(hit)))
        .with("hidden", hits.hidden)
        .with("blind_spots", sentences(&hits.blind_spots))
        .into()
}

pub fn uses<'a>(graph: &'a Graph, uses: &'a Uses) -> Json<'a> {
    let row = |it: &Use| {
        object()
            .with("role", Role::of(&it.site).name())
            .with("function", function(graph, it.user))
            .with("file", graph.path(it.site.location.file))
            .with("line", it.site.location.line)
            .with("confidence", it.site.confidence.name())
            .with("why", it.site.reason.spell(graph.text(it.site.note)))
    };
    object()
        .with("symbol", with_kind(graph, uses.symbol))
        .with("uses", list(uses.shown.iter().map(row)))
        .with("hidden", uses.hidden)
        .with("blind_spots", sentences(&uses.blind_spots))
        .into()
}

pub fn types<'a>(
    graph: &'a Graph,
    ty: FunctionId,
    [supertypes, subtypes]: [&'a [Relative]; 2],
    members: &'a [FunctionId],
) -> Json<'a> {
    let relatives = |all: &'a [Relative]| {
        list(all.iter().map(|it| function(graph, it.symbol).with("depth", it.depth)))
    };
    object()
        .with("type", function(graph, ty))
        .with("supertypes", relatives(supertypes))
        .with("subtypes", relatives(subtypes))
        .with("members", list(members.iter().map(|&it| with_kind(graph, it))))
        .into()
}

/// Where other symbols may stand, a function has a kind too.
fn with_kind(graph: &Graph, id: FunctionId) -> Object<'_> {
    function(graph, id)
        .with_some("kind", (!id.is_symbol()).then(|| graph.function(id).kind().name()))
}

/// The frames of all stacks are in one list, each with the number of its stack.
pub fn trace<'a>(
    graph: &'a Graph,
    stacks: &'a [Stack],
    places: &'a [Vec<Option<Placed>>],
) -> Json<'a> {
    let frames = stacks.iter().zip(places).enumerate().flat_map(move |(index, (stack, places))| {
        stack.frames.iter().zip(places).map(move |(frame, placed)| {
            let printed_line = Some(frame.line).filter(|&it| it > 0);
            object()
                .with("text", frame.text.as_str())
                .with("function", placed.map(|it| function(graph, it.function)))
                .with("line", placed.map(|it| it.location.line).or(printed_line))
                .with("printed_line", printed_line)
                .with("stack", index)
        })
    });
    let titles = list(stacks.iter().map(|it| it.title.as_str()));
    object().with("frames", list(frames)).with("stacks", titles).into()
}

pub fn cycles<'a>(graph: &'a Graph, cycles: &'a [Cycle]) -> Json<'a> {
    let cycle = |cycle: &'a Cycle| {
        let members = functions(graph, &cycle.functions);
        object().with("functions", members).with("loop", chain(graph, &cycle.example))
    };
    object().with("cycles", list(cycles.iter().map(cycle))).into()
}

pub fn unused<'a>(
    graph: &'a Graph,
    unused: &'a [Unused],
    blind_spots: &'a [BlindSpot],
) -> Json<'a> {
    let row = |it: &Unused| function(graph, it.function).with("has_callers", it.has_callers);
    object()
        .with("functions", list(unused.iter().map(row)))
        .with("blind_spots", sentences(blind_spots))
        .into()
}

/// Lists the callers and tests that are within `depth` steps of a change.
pub fn impact<'a>(graph: &'a Graph, answer: &'a ImpactSince<'_>, depth: u32) -> Json<'a> {
    let ImpactSince { since, changes, impact, blind_spots } = answer;
    let row = move |affected: &Affected| {
        function(graph, affected.function)
            .with("distance", affected.distance)
            .with("indirect", affected.is_indirect)
            .with("doubtful", affected.is_doubtful)
            .with("via", affected.step.map(|step| graph.function(step.callee).qualified()))
            .with("site", affected.step.map(|step| site(graph, &step.site)))
    };
    let rows = |all| list(Affected::within(all, depth).iter().map(row));
    object()
        .with("blind_spots", sentences(blind_spots))
        .with("since", *since)
        .with("changed", functions(graph, &impact.changed))
        .with("changed_symbols", functions(graph, &changes.symbols))
        .with("callers", rows(&impact.callers))
        .with("tests", rows(&impact.tests))
        .with("total_callers", impact.callers.len())
        .with("total_tests", impact.tests.len())
        .with("possible_calls", impact.possible_calls)
        .into()
}

fn sentences(blind_spots: &[BlindSpot]) -> Json<'_> {
    list(blind_spots.iter().map(BlindSpot::to_string))
}

pub fn overview<'a>(graph: &'a Graph, overview: &'a Overview, matched: Option<f64>) -> Json<'a> {
    let size = |size: &LanguageSize| {
        object()
            .with("files", size.files)
            .with("lines", size.lines)
            .with("functions", size.functions)
    };
    let languages =
        overview.languages.iter().map(move |it| size(it).with("language", &*it.language));
    let ranking = |ranking: &'a [(FunctionId, u32)], key| {
        list(ranking.iter().map(move |&(id, count)| function(graph, id).with(key, count)))
    };
    let calls = object()
        .with("total", overview.calls())
        .with("exact", overview.exact_calls)
        .with("likely", overview.likely_calls)
        .with("unresolved", overview.unresolved_calls)
        .with("bound_share", overview.bound_share());
    let report = graph.report();
    let skipped = (report.skipped.iter())
        .map(|file| object().with("path", &*file.path).with("cause", &*file.cause));
    let unsupported = (report.unsupported.iter())
        .map(|(language, files)| object().with("language", &**language).with("files", *files));
    let build_files = (report.build_files.iter())
        .map(|file| object().with("path", &*file.path).with("effect", &*file.effect));
    let cut_flows = (report.cut_flows.iter())
        .map(|flow| object().with("path", &*flow.path).with("line", flow.line));
    size(&overview.total())
        .with("root", graph.root().to_string_lossy().into_owned())
        .with("external_functions", overview.external_functions)
        .with("languages", list(languages))
        .with("calls", calls)
        .with("dispatches", overview.dispatches)
        .with("references", overview.references)
        .with("most_called", ranking(&overview.most_called, "callers"))
        .with("widest", ranking(&overview.widest, "callees"))
        .with("build_files", list(build_files))
        .with("skipped", list(skipped))
        .with("cut_flows", list(cut_flows))
        .with("unsupported", list(unsupported))
        .with(
            "dependencies",
            list(report.dependencies.iter().map(|it| {
                let dependency = object().with("name", &*it.name).with("version", &*it.version);
                dependency
                    .with("found", it.install.is_none())
                    .with_some("install", it.install.as_deref())
            })),
        )
        .with("files_with_syntax_errors", report.files_with_syntax_errors)
        .with("matched_share", matched)
        .into()
}
