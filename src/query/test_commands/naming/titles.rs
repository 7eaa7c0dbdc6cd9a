//! Jest, Vitest and Mocha: files, and a regular expression of full titles.

use std::sync::LazyLock;

use regex::Regex;

use super::Arguments;
use crate::graph::Tags;
use crate::query::test_commands::files::argument;
use crate::query::test_commands::selection::{Scope, Selection};
use crate::query::test_commands::suite::Suite;
use crate::text;

pub fn arguments(suite: &Suite<'_>, selection: &Selection<'_>) -> Option<Arguments> {
    let (graph, project) = (suite.graph, &selection.project.folder);
    let file = Some(argument(project, &graph.absolute_path(selection.location.file)));
    let (kind, path, names) = match &selection.scope {
        Scope::Case(case, _) => {
            let case = graph.function(*case);
            // A helper's cases also get the titles of the blocks that it is called in.
            let is_whole = case.parent().is_none_or(|it| graph.function(it).is(Tags::TOP_LEVEL));
            (is_whole && !case.alias().is_empty()).then_some(())?;
            ("cases", file, vec![pattern(case.alias())])
        }
        Scope::File(_) => ("files", file, Vec::new()),
        Scope::Folder(folder) if folder == project => ("project", None, Vec::new()),
        Scope::Class(_) | Scope::Folder(_) => return None,
    };
    let settings = vec![("kind", kind.to_owned())];
    Some(Arguments { settings, path, names, ..Arguments::whole(selection) })
}

/// Matches the title, whatever stands for its unknown parts and for the placeholders of `.each`.
fn pattern(title: &str) -> String {
    static UNKNOWN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"…|%[sdifjoOpc#$%]|\$#|\$\w+(\.\w+)*").expect("it is valid"));
    let escape = |character: char| match character {
        '\\' | '^' | '$' | '.' | '|' | '?' | '*' | '+' | '(' | ')' | '[' | ']' | '{' | '}' => {
            format!("\\{character}")
        }
        _ if text::visible(character) != character => format!("\\u{:04x}", character as u32),
        _ => character.to_string(),
    };
    let parts = UNKNOWN.split(title).map(|part| String::from_iter(part.chars().map(escape)));
    // Unlike `.`, this matches a line break too.
    Vec::from_iter(parts).join("[^]*")
}
