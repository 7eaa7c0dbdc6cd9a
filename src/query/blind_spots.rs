//! Why an answer of `callers`, `uses`, `impact` or `unused` may be short.

use std::collections::BTreeSet;
use std::fmt;

use rustc_hash::FxHashSet;

use super::unused::possible_hook_count;
use super::{Analysis, Changes, Exports, Impact, Unused, Use, file_and_line};
use crate::cancel::{CancelToken, Cancellable};
use crate::graph::{Direction, Function, FunctionId, Graph, Reason, Tags};
use crate::lang;
use crate::text::{counted, grouped};

/// Enough to know where to look, in a sentence of a line or two.
const EXAMPLES_SHOWN: usize = 3;

/// It is displayed as one sentence. The user's own text is all in `examples`, so that a format can
/// escape it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BlindSpot {
    claim: String,
    examples: Vec<String>,
    more_examples: usize,
}

impl BlindSpot {
    pub(super) fn new(claim: String) -> BlindSpot {
        BlindSpot { claim, examples: Vec::new(), more_examples: 0 }
    }

    /// `2 files are lost: a, b.` from the noun `file` and the ends `is lost` and `are lost`. `None`
    /// if there are no examples. Those that read alike, as two calls on a line do, are listed once.
    pub fn counting(
        noun: &str,
        [of_one, of_many]: [&str; 2],
        examples: impl IntoIterator<Item = String>,
    ) -> Option<BlindSpot> {
        let (mut shown, mut more_examples, mut count) = (Vec::new(), 0, 0);
        for example in examples {
            count += 1;
            match shown.contains(&example) {
                true => {}
                false if shown.len() < EXAMPLES_SHOWN => shown.push(example),
                false => more_examples += 1,
            }
        }
        let claim =
            format!("{} {}", counted(count, noun), if count == 1 { of_one } else { of_many });
        (count > 0).then_some(BlindSpot { claim, examples: shown, more_examples })
    }

    /// The sentence, with each example as `quote` gives it.
    pub fn spell(&self, quote: impl Fn(&str) -> String) -> String {
        let examples = Vec::from_iter(self.examples.iter().map(|it| quote(it))).join(", ");
        match (examples.as_str(), self.more_examples) {
            ("", _) => format!("{}.", self.claim),
            (_, 0) => format!("{}: {examples}.", self.claim),
            (_, more) => format!("{}: {examples} and {} more.", self.claim, grouped(more)),
        }
    }
}

impl fmt::Display for BlindSpot {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.spell(str::to_owned))
    }
}

/// What may call `function` unseen. Its callers' own blind spots are not included.
pub fn of_callers(
    analysis: &Analysis,
    function: FunctionId,
    cancel: &CancelToken,
) -> Cancellable<Vec<BlindSpot>> {
    let mut spots = unread_files(analysis, &[function], "its name", cancel)?;
    if function.is_symbol() {
        spots.extend(unbound_uses(
            analysis.graph(),
            &analysis.snapshot.uses(function, cancel)?,
            "it",
        ));
    }
    spots.extend(unresolved_calls(analysis, [function], "it"));
    spots.extend(unknown_requests(analysis.graph(), [analysis.function(function)]));
    if is_hook(analysis.function(function)) {
        spots.push(BlindSpot::new("A framework or the runtime may call it".to_owned()));
    }
    Ok(spots)
}

/// The uses that are no writes, but through which the value may change.
pub fn of_writes(graph: &Graph, uses: &[Use]) -> Option<BlindSpot> {
    BlindSpot::counting(
        "other use",
        ["takes its address or writes a part of it", "take its address or write a part of it"],
        uses.iter()
            .filter(|it| it.is_bound() && it.may_change())
            .map(|it| file_and_line(graph, it.site.location)),
    )
}

fn unbound_uses(graph: &Graph, uses: &[Use], what: &str) -> Option<BlindSpot> {
    let unbound = uses.iter().filter(|it| !it.is_bound()).map(|it| {
        format!(
            "{} in {}",
            graph.function(it.symbol).name(),
            file_and_line(graph, it.site.location)
        )
    });
    let claim = format!("on a receiver of unknown type may mean {what}");
    BlindSpot::counting("use", [&claim, &claim], unbound)
}

pub fn of_impact(
    analysis: &Analysis,
    changes: &Changes,
    impact: &Impact,
    cancel: &CancelToken,
) -> Cancellable<Vec<BlindSpot>> {
    let graph = analysis.graph();
    let outside = changes.outside_functions.iter().map(|&it| file_and_line(graph, it));
    let edited = changes.functions.iter().filter_map(|&it| graph.function(it).location());
    let scripts = edited.map(|it| graph.path(it.file)).filter(|it| lang::is_build_script(it));
    let scripts = BTreeSet::from_iter(scripts.map(str::to_owned));
    let mut spots = Vec::from_iter(
        [
            BlindSpot::counting(
                "changed file",
                ["is not read as source", "are not read as source"],
                changes.unread_files.iter().cloned(),
            ),
            BlindSpot::counting("changed build script", ["may affect any code"; 2], scripts),
            BlindSpot::counting(
                "file",
                ["has changes outside any function", "have changes outside any function"],
                outside,
            ),
            BlindSpot::counting(
                "source file",
                ["is deleted, and may still be imported", "are deleted, and may still be imported"],
                changes.deleted_files.iter().cloned(),
            ),
        ]
        .into_iter()
        .flatten(),
    );
    spots.extend(unbound_uses(graph, &changes.uses, "a changed field"));
    spots.extend(unread_files(analysis, &impact.changed, "a changed function's name", cancel)?);
    spots.extend(unresolved_calls(analysis, impact.changed.iter().copied(), "a changed function"));
    let callers = || impact.callers.iter().map(|it| it.function);
    spots.extend(unresolved_calls(analysis, callers(), "one of the callers"));

    let affected = || impact.changed.iter().copied().chain(callers()).map(|it| graph.function(it));
    spots.extend(unknown_requests(graph, affected()));
    spots.extend(BlindSpot::counting(
        "affected function",
        ["may be called by a framework or the runtime"; 2],
        affected().filter(|&it| is_hook(it)).map(name),
    ));
    if graph.functions().any(|it| it.is(Tags::TEST)) {
        spots.extend(BlindSpot::counting(
            "affected entry point",
            ["may be started by tests from outside, as a process or by a URL"; 2],
            affected().filter(|&it| is_started_unseen(graph, it)).map(name),
        ));
    }
    Ok(spots)
}

/// Why a listed function may be in use after all, and why an unused one may be missing.
pub fn of_unused(
    analysis: &Analysis,
    exports: Exports,
    unused: &[Unused],
    cancel: &CancelToken,
) -> Cancellable<Vec<BlindSpot>> {
    let listed = Vec::from_iter(unused.iter().map(|it| it.function));
    let mut spots = unread_files(analysis, &listed, "a listed name", cancel)?;
    spots.extend(unresolved_calls(analysis, listed, "a listed function"));
    let kept = possible_hook_count(analysis, exports, cancel)?;
    if kept > 0 {
        let (methods, whose) = (counted(kept, "method"), if kept == 1 { "its" } else { "their" });
        spots.push(BlindSpot::new(format!(
            "The list leaves out {methods} only because {whose} class has an outside base that \
             callscope has no table for"
        )));
    }
    Ok(spots)
}

fn name(function: Function<'_>) -> String {
    function.label().to_owned()
}

/// Who may request one of `functions` unseen, if any of those is a route.
fn unknown_requests<'g>(
    graph: &Graph,
    functions: impl IntoIterator<Item = Function<'g>>,
) -> Option<BlindSpot> {
    functions.into_iter().find(|it| it.is(Tags::ROUTE))?;
    let senders = graph.functions().filter(|it| it.is(Tags::UNKNOWN_REQUEST)).map(name);
    BlindSpot::counting(
        "function",
        [
            "requests a URL that could not be worked out",
            "request URLs that could not be worked out",
        ],
        senders,
    )
}

fn is_hook(function: Function<'_>) -> bool {
    function.is(Tags::HOOK) && !function.is(Tags::TEST | Tags::ENTRY)
}

/// Whether it is an entry point that no code is seen to call or send a request to.
fn is_started_unseen(graph: &Graph, function: Function<'_>) -> bool {
    let is_registration = |caller, reason| {
        reason == Reason::Encloses
            || reason == Reason::NamedAsValue
            || graph.function(caller).is(Tags::TOP_LEVEL) && !graph.function(caller).is(Tags::TEST)
    };
    let mut edges = graph.edges(function.id, Direction::Callers);
    function.is(Tags::ENTRY)
        && !function.is(Tags::TEST | Tags::TOP_LEVEL)
        && edges.all(|edge| edge.sites().all(|site| is_registration(edge.caller, site.reason)))
}

/// They count even if the filter hides them, since that makes the answer no surer.
fn unresolved_calls(
    analysis: &Analysis,
    functions: impl IntoIterator<Item = FunctionId>,
    what: &str,
) -> Option<BlindSpot> {
    let graph = analysis.graph();
    let placeholders: FxHashSet<_> =
        functions.into_iter().flat_map(|it| analysis.snapshot.placeholders(it)).collect();
    let edges = placeholders.into_iter().flat_map(|it| graph.edges(it, Direction::Callers));
    let mut calls: Vec<_> =
        edges.flat_map(|edge| edge.sites().map(move |it| (it.location, edge.callee))).collect();
    calls.sort_unstable();
    let examples = calls.into_iter().map(|(location, callee)| {
        format!("{} in {}", graph.function(callee).name(), file_and_line(graph, location))
    });
    BlindSpot::counting(
        "unresolved call",
        [&format!("may mean {what}"); 2].map(|it| &**it),
        examples,
    )
}

fn unread_files(
    analysis: &Analysis,
    functions: &[FunctionId],
    what: &str,
    cancel: &CancelToken,
) -> Cancellable<Vec<BlindSpot>> {
    let (graph, snapshot) = (analysis.graph(), &analysis.snapshot);
    let on_disk = snapshot.options.as_ref().zip(snapshot.workspace.as_ref());
    let Some((options, workspace)) = on_disk.filter(|_| !functions.is_empty()) else {
        return Ok(Vec::new());
    };
    if !options.path.is_dir() {
        let is_source = lang::language_of(&options.path.to_string_lossy()).is_some();
        let claim = "Only one file is read; give its folder to see calls from others";
        return Ok(Vec::from_iter(is_source.then(|| BlindSpot::new(claim.to_owned()))));
    }
    let names = functions.iter().filter_map(|&it| written_name(graph.function(it))).collect();
    let files = workspace.unread_files(graph, options, cancel)?;
    let mut mentions = files.mentions(&names, cancel)?;
    mentions.dedup_by_key(|mention| mention.path);
    let holding = BlindSpot::counting(
        "unread file",
        [&format!("holds {what}"), &format!("hold {what}")],
        mentions.iter().map(|it| format!("{} in {}:{}", it.name, it.path, it.line)),
    );
    let unsearched = BlindSpot::counting(
        "unread file",
        [
            "is over the limits of the search for names",
            "are over the limits of the search for names",
        ],
        files.unsearched.iter().cloned(),
    );
    Ok(holding.into_iter().chain(unsearched).collect())
}

/// The word by which another file would call for `function`. A constructor goes by its class.
fn written_name(function: Function<'_>) -> Option<&str> {
    match function.name() {
        _ if function.is(Tags::TOP_LEVEL | Tags::CLOSURE) => None,
        // A tuple's field has only a number.
        name if name.bytes().all(|it| it.is_ascii_digit()) => None,
        "__init__" | "constructor" => function.short().rsplit('.').nth(1),
        name => Some(name.trim_matches('$')).filter(|it| !it.is_empty()),
    }
}
