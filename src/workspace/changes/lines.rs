//! Which functions the edited lines of one file belong to.

use std::cmp::Reverse;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag};

use crate::graph::{Direction, FileId, Function, FunctionId, Graph, SymbolKind, Tags};
use crate::lang::Appearance;
use crate::source::Source;

/// After this long on one file the diff turns coarse, and may mark more functions than changed.
pub const DIFF_TIME_LIMIT: Duration = Duration::from_secs(2);

/// Where the edits of one file fall.
#[derive(Default)]
pub struct Edits {
    pub functions: Vec<FunctionId>,
    pub symbols: Vec<FunctionId>,
    /// The first line of new code outside any function or other symbol.
    pub added_outside: Option<u32>,
    /// Lines of code that are gone and may have been outside any function: each one's old number,
    /// and the line that is in its place now.
    pub removed: Vec<(u32, u32)>,
}

/// Compares `old` with `new`, for a file that has `functions`. Line endings and blank lines do not
/// count. `source` is the file as the graph has it, and the default for `new`.
pub fn edits(
    graph: &Graph,
    (file, functions): (FileId, &[Function<'_>]),
    old: &str,
    new: Option<&str>,
    source: &Source,
    appearance: Option<&Appearance>,
) -> Edits {
    let old: Vec<&str> = old.lines().collect();
    let current: Vec<&str> = (1..=source.line_count()).map(|number| source.line(number)).collect();
    let new = new.map_or_else(|| current.clone(), |new| new.lines().collect());
    let deadline = Some(Instant::now() + DIFF_TIME_LIMIT);
    let places = places(&new, &current, deadline);
    let owners = owners_of_lines(graph, functions, source);
    let declared = symbols_of_lines(graph, file, &owners, source);
    let place = |index: usize| *places.get(index)?;
    let symbols_at = |index| place(index).into_iter().flat_map(|place| &declared[place]);
    let is_outside =
        |index| place(index).is_none_or(|it| owners[it].is_empty() && declared[it].is_empty());
    let mut symbols = Vec::new();
    let owners = |index| place(index).into_iter().flat_map(|place| &owners[place]);
    let is_written = |line: &str| !line.trim().is_empty();
    let line_now = |index| place(index).map_or(current.len(), |place| place + 1) as u32;
    let (mut touched, mut added_outside, mut lost) = (Vec::new(), None, Vec::new());
    for edit in similar::capture_diff_slices_deadline(Algorithm::Patience, &old, &new, deadline) {
        let (tag, removed, added) = edit.as_tag_tuple();
        if tag == DiffTag::Equal {
            continue;
        }
        let written = added.clone().filter(|&index| is_written(new[index]));
        touched.extend(written.flat_map(owners).map(|function| function.id));

        let mut code = added.clone().filter(|&index| is_code(new[index], appearance));
        symbols.extend(code.clone().flat_map(symbols_at).map(|it| it.id));
        let outside = code.find(|&index| place(index).is_some() && is_outside(index));
        added_outside = added_outside.or(outside.map(line_now));
        // Lines that were only rewritten are judged by what they have become, and those that are
        // taken out of a table change the table.
        let around = [added.start.wrapping_sub(1), added.end]
            .map(|it| Vec::from_iter(symbols_at(it).map(|it| it.id)));
        let shortened = around[0]
            .iter()
            .filter(|it| around[1].contains(it) && graph.function(**it).kind() != SymbolKind::Type);
        if shortened.clone().next().is_some() {
            symbols.extend(
                shortened.filter(|_| old[removed.clone()].iter().any(|it| is_code(it, appearance))),
            );
        } else if removed.len() > added.len() || added.clone().all(is_outside) {
            let code = removed.clone().filter(|&index| is_code(old[index], appearance));
            let code = code.filter(|&index| !source.is_attribute(old[index]));
            lost.extend(code.map(|index| (index as u32 + 1, line_now(added.start))));
        }

        let removed = &old[removed];
        if !removed.is_empty() && removed.iter().all(|line| source.is_attribute(line)) {
            touched.extend(owners(added.end).map(|function| function.id));
            continue;
        }
        // Other removed lines belonged to the function above them if it goes on below, or if they
        // were indented under it, as in a language where nothing closes a body.
        let Some(removed) = removed.iter().find(|line| is_written(line)) else { continue };
        let Some(above) = (0..added.start).rfind(|&index| is_written(new[index])) else { continue };
        let lost_lines = owners(above).filter(|function| {
            let (first, last) = line_indexes(**function);
            !function.is(Tags::TOP_LEVEL)
                && (place(added.start).is_some_and(|below| last >= below)
                    || indentation(removed) > indentation(current[first]))
        });
        touched.extend(lost_lines.map(|function| function.id));
    }
    Edits { functions: touched, symbols, added_outside, removed: lost }
}

/// Whether the line has more than brackets or a comment.
fn is_code(line: &str, appearance: Option<&Appearance>) -> bool {
    let comments = appearance.map_or(&[][..], |it| it.line_comments);
    let blocks: &[&str] = if comments.contains(&"//") { &["/*", "* "] } else { &[] };
    line.contains(char::is_alphanumeric)
        && !comments.iter().chain(blocks).any(|start| line.trim_start().starts_with(start))
}

/// For each of `lines`, the index of the line that stands for it in `current`, unless it is gone.
fn places(lines: &[&str], current: &[&str], deadline: Option<Instant>) -> Vec<Option<usize>> {
    let edits =
        similar::capture_diff_slices_deadline(Algorithm::Patience, lines, current, deadline);
    let places = edits.iter().flat_map(|edit| {
        let (_, before, after) = edit.as_tag_tuple();
        (0..before.len()).map(move |offset| after.clone().nth(offset).or(after.clone().next_back()))
    });
    places.collect()
}

/// For each line, the innermost functions around it: several if they share their lines. The top
/// level owns only the lines of its own calls, so that a new comment or import is no change to it.
/// Nor is a new test case, such as `it("adds", () => {`.
fn owners_of_lines<'g>(
    graph: &Graph,
    functions: &[Function<'g>],
    source: &Source,
) -> Vec<Vec<Function<'g>>> {
    let mut owners = vec![Vec::new(); source.line_count() as usize];
    let (top_levels, mut functions): (Vec<Function<'g>>, Vec<_>) =
        functions.iter().partition(|function| function.is(Tags::TOP_LEVEL));
    functions.sort_by_key(|&function| line_indexes(function).0);
    for function in functions {
        let (first, last) = line_indexes(function);
        let head = source.start_of_head(function.name(), first as u32 + 1) as usize - 1;
        for (index, owners) in owners.iter_mut().enumerate().take(last + 1).skip(head) {
            owners.retain(|&outer| [line_indexes(outer).0, line_indexes(outer).1].contains(&index));
            owners.push(function);
        }
    }
    for top_level in top_levels {
        for site in graph.edges(top_level.id, Direction::Callees).flat_map(|edge| edge.sites()) {
            if let Some(owners) = owners.get_mut((site.location.line as usize).wrapping_sub(1))
                && !owners
                    .iter()
                    .any(|it| it.tags().contains(Tags::TEST | Tags::ENTRY | Tags::CLOSURE))
            {
                owners.push(top_level);
            }
        }
    }
    owners
}

/// For each line, the innermost other symbols whose declarations hold it. What a function declares is
/// part of that function, but a class's first line may be its constructor's too.
fn symbols_of_lines<'g>(
    graph: &'g Graph,
    file: FileId,
    functions: &[Vec<Function<'_>>],
    source: &Source,
) -> Vec<Vec<Function<'g>>> {
    let mut owners = vec![Vec::new(); functions.len()];

    let mut symbols = Vec::from_iter(graph.symbols_in(file).filter(|it| !it.is(Tags::TOP_LEVEL)));
    symbols.sort_by_key(|&it| (line_indexes(it).0, Reverse(line_indexes(it).1)));
    for symbol in symbols {
        let ((first, last), is_type) = (line_indexes(symbol), symbol.kind() == SymbolKind::Type);
        let head = source.start_of_head(symbol.name(), first as u32 + 1) as usize - 1;
        for (index, owners) in owners.iter_mut().enumerate().take(last + 1).skip(head) {
            owners.retain(|&outer| line_indexes(outer).0 == index);
            let is_constructor = |it: &Function<'_>| {
                index == first && [symbol.name(), "<init>"].contains(&it.name())
            };
            let is_own = functions[index].iter().all(|it| match is_type {
                true => it.is(Tags::TOP_LEVEL) || is_constructor(it),
                // A field that holds functions is an abstract function too.
                false => it.is(Tags::TOP_LEVEL | Tags::ABSTRACT),
            });
            owners.extend(is_own.then_some(symbol));
        }
    }
    owners
}

/// Of the line of its name and its last line, counted from 0.
fn line_indexes(function: Function<'_>) -> (usize, usize) {
    let first = function.location().map_or(1, |location| location.line).max(1);
    (first as usize - 1, function.end_line().max(first) as usize - 1)
}

fn indentation(line: &str) -> usize {
    line.len() - line.trim_start().len()
}
