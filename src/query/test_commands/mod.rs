//! Shell commands that run the tests which a change affects. In doubt, they run more.
//!
//! [`reach`] finds the affected test code, [`selection`] what must run for it, [`naming`] what a
//! runner calls that, and [`shell`] the line to print. Nothing is run.

mod classes;
mod files;
mod macros;
mod naming;
mod reach;
mod runners;
mod selection;
mod shell;
mod suite;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use super::{Analysis, BlindSpot, Changes, file_and_line};
use crate::cancel::{CancelToken, Cancellable};
use crate::graph::Location;
use crate::text;
use naming::Arguments;
use selection::Selection;
use suite::Suite;

/// Within what every shell takes: Windows allows a line of 8,191 characters.
const MAX_LINE_BYTES: usize = 8000;

#[derive(Debug, Default)]
pub struct TestCommands {
    /// Each is one line, to be run from the graph's root.
    pub commands: Vec<String>,
    /// The affected tests that they may not run.
    pub blind_spots: Vec<BlindSpot>,
}

/// Of the analysis's filter, only the hiding of doubtful calls counts: a muted function can break a
/// test as well as any other.
pub fn test_commands(
    analysis: &Analysis,
    changes: &Changes,
    cancel: &CancelToken,
) -> Cancellable<TestCommands> {
    let graph = analysis.graph();
    let suite = Suite::new(graph);
    let affected = reach::affected_test_code(analysis, &suite, &changes.functions, cancel)?;
    let (selections, mut unfit) = selection::select(&suite, &affected, changes);
    let commands = commands(&suite, selections, &mut unfit);

    // Neither Rust's `cfg(test)` nor a version of Go needs a flag.
    let needs_flag = |it: &str| !["", "test"].contains(&it) && !it.starts_with("go1.");
    let conditional = affected.iter().filter(|it| needs_flag(it.condition()));
    let conditions: BTreeSet<_> = conditional.map(|it| it.condition().to_owned()).collect();
    let blind_spots = [
        BlindSpot::counting(
            "affected test",
            ["fits no known runner", "fit no known runner"],
            unfit.into_iter().map(|it| file_and_line(graph, it)),
        ),
        BlindSpot::counting(
            "build condition",
            ["may keep affected tests from running"; 2],
            conditions,
        ),
    ];
    Ok(TestCommands { commands, blind_spots: blind_spots.into_iter().flatten().collect() })
}

/// What the selections of one command share: the folder, the runner's name and the settings.
type Invocation<'a> = (PathBuf, &'a str, Vec<(&'static str, String)>);

/// Widens the selections of any line that is too long, until none is.
fn commands<'g>(
    suite: &Suite<'g>,
    mut selections: Vec<Selection<'g>>,
    unfit: &mut BTreeSet<Location>,
) -> Vec<String> {
    loop {
        let mut invocations: BTreeMap<Invocation<'_>, Vec<_>> = BTreeMap::new();
        for selection in selection::without_covered(selections) {
            let location = selection.location;
            let Some((selection, arguments)) = spelled(suite, selection) else {
                unfit.insert(location);
                continue;
            };
            let runner = selection.project.runner.name.as_str();
            let key = (arguments.folder.clone(), runner, arguments.settings.clone());
            invocations.entry(key).or_default().push((selection, arguments));
        }
        let (mut lines, mut is_widened) = (Vec::new(), false);
        selections = Vec::new();
        for members in invocations.into_values() {
            let line = line(suite, &members);
            let narrowest = members.iter().map(|(it, _)| it.breadth()).min();
            for (selection, _) in members {
                let widens = line.len() > MAX_LINE_BYTES && Some(selection.breadth()) == narrowest;
                let wider = widens.then(|| selection.wider()).flatten();
                is_widened |= wider.is_some();
                selections.push(wider.unwrap_or(selection));
            }
            lines.push(line);
        }
        if !is_widened {
            return lines;
        }
    }
}

/// The selection with its arguments, widened if the runner cannot name it or a line cannot hold it.
fn spelled<'g>(suite: &Suite<'g>, selection: Selection<'g>) -> Option<(Selection<'g>, Arguments)> {
    std::iter::successors(Some(selection), Selection::wider).find_map(|selection| {
        let arguments = naming::arguments(suite, &selection)?;
        let folder = files::relative(suite.files.root, &arguments.folder);
        let mut words = arguments.values().map(|(_, value)| value).chain([folder.as_str()]);
        let is_printable = words.all(|word| text::clean(word) == word);
        drop(words);
        is_printable.then_some((selection, arguments))
    })
}

fn line(suite: &Suite<'_>, members: &[(Selection<'_>, Arguments)]) -> String {
    let mut values = shell::Values::new();
    for (key, value) in members.iter().flat_map(|(_, arguments)| arguments.values()) {
        values.entry(key).or_default().insert(value);
    }
    // To name none is to run all.
    if members.iter().any(|(_, arguments)| arguments.names.is_empty()) {
        values.remove("name");
    }
    let (runner, folder) = (members[0].0.project.runner, &members[0].1.folder);
    let program = runner.program(&suite.files, folder);
    let folder = files::argument(suite.files.root, folder);
    shell::command_line(&folder, &program, &runner.command, &values)
}
