//! The tools. Each is a struct of its arguments, whose doc comments are what the agent reads.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use rmcp::handler::server::common::schema_for_type;
use rmcp::model::{self, JsonObject, ToolAnnotations};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::question::{Function, Levels, Limit, MAX_ROWS, Question, compact, within};
use crate::cancel::CancelToken;
use crate::formats::trace;
use crate::graph::{Direction, Tags};
use crate::query::{self, Role, Route, Start};
use crate::report::{self, Guesses, Sought};
use crate::serve::index::Index;

pub static TOOLS: [Entry; 7] = [
    Entry::of::<Search>("search"),
    Entry::of::<Callers>("callers"),
    Entry::of::<Callees>("callees"),
    Entry::of::<Paths>("paths"),
    Entry::of::<Uses>("uses"),
    Entry::of::<Impact>("impact"),
    Entry::of::<Trace>("trace"),
];

const MAX_CHAINS: usize = 10;
/// A search for text counts the lines that it does not show, up to this many.
const MAX_LINES_COUNTED: usize = 10_000;

trait Tool: DeserializeOwned + JsonSchema + 'static {
    fn answer(self, question: Question<'_>) -> Result<String>;
}

/// Find functions, types, fields and constants from a few letters of their names, best first. It also
/// finds the handler of a URL, and with `text:`, the function that holds some text or printed a line
/// of a log.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Search {
    /// Fuzzy terms as in fzf, such as `srv serve`, `'exact`, `^prefix` or `!not`. Narrow them with
    /// `file:net/http`, `lang:go`, `kind:type`, or `tag:` and `route`, `entry`, `test` or `exported`.
    /// Or a URL's path, or FILE:LINE, or `text:` followed by a regular expression or a line of a log.
    query: String,
    #[serde(default)]
    limit: Limit,
}

impl Tool for Search {
    fn answer(self, question: Question<'_>) -> Result<String> {
        let Question { analysis, cancel, .. } = &question;
        let (start, limit) = (Start::parse(&self.query)?, self.limit.rows()?);
        let matches = match &start {
            Start::Names(query) => query::find_with_symbols(analysis, query, limit, cancel)?,
            Start::Place(..) => start.functions(analysis, limit, cancel)?,
            Start::Text(..) => {
                let hits = start.lines(analysis, MAX_LINES_COUNTED, cancel)?;
                return question.write(limit, |page| report::hits(page, &hits));
            }
        };
        question.write(limit, |page| report::matches(page, &start.terms(), &matches))
    }
}

/// List who calls a function, each with its line of source. It includes the interface methods,
/// function pointers, requests and messages that lead to the function.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Callers {
    function: Function,
    #[serde(default)]
    depth: Levels,
    /// Leave out tests.
    #[serde(default)]
    hide_tests: bool,
    /// Also list the unresolved calls that have this function's name, and so may mean it.
    #[serde(default)]
    possible: bool,
    #[serde(default)]
    limit: Limit,
}

impl Tool for Callers {
    fn answer(self, question: Question<'_>) -> Result<String> {
        let question = question.hiding_tests(self.hide_tests);
        let root = question.function(&self.function)?;
        let guesses = if self.possible { Guesses::All } else { Guesses::Few };
        question.tree(root, Direction::Callers, self.depth, guesses, self.limit)
    }
}

/// List what a function calls, in the order of its source, each with the line that calls it. For an
/// interface's method or a function pointer, it lists the implementations. For a function of an
/// installed dependency, it reads that dependency's source.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Callees {
    function: Function,
    #[serde(default)]
    depth: Levels,
    #[serde(default)]
    limit: Limit,
}

impl Tool for Callees {
    fn answer(self, mut question: Question<'_>) -> Result<String> {
        let mut root = question.function(&self.function)?;
        if question.analysis.function(root).is(Tags::EXTERNAL) {
            let Question { index, analysis, cancel } = question;
            (question.analysis, root) =
                index.open_dependencies(analysis, root, self.depth.count()?, cancel)?;
        }
        question.tree(root, Direction::Callees, self.depth, Guesses::Few, self.limit)
    }
}

/// Show the most believable chains of calls from one function to another, with the line of source
/// of each step. Without `from`, show how the program's entry points get to the function.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Paths {
    from: Option<Function>,
    to: Function,
    /// Functions to pass through, in this order.
    #[serde(default)]
    via: Vec<Function>,
    /// Pass through nothing that matches one of these names, regular expressions or `file:` terms.
    #[serde(default)]
    avoid: Vec<String>,
    /// The most chains to show. The default is 3.
    #[schemars(range(min = 1, max = MAX_CHAINS))]
    limit: Option<usize>,
}

impl Tool for Paths {
    fn answer(self, question: Question<'_>) -> Result<String> {
        let Question { analysis, cancel, .. } = &question;
        let from = self.from.map(|it| question.function(&it)).transpose()?;
        let mut route = Route::new(from, question.function(&self.to)?);
        route.via = self.via.iter().map(|it| question.function(it)).collect::<Result<_>>()?;
        for pattern in &self.avoid {
            let is_found = route.avoid(analysis.graph(), pattern, cancel)?;
            ensure!(is_found, "nothing to avoid: no function matches `{pattern}`");
        }
        let limit = within("limit", self.limit.unwrap_or(3), MAX_CHAINS)?;
        let paths = query::paths_along(analysis, &route, limit, cancel)?;
        if paths.chains.is_empty() && !paths.is_truncated {
            return Ok(report::no_path(analysis, &route, compact(MAX_ROWS), cancel)?.0);
        }
        question.write(MAX_ROWS, |page| report::paths(page, &paths))
    }
}

/// List who writes and who reads a field, a global or a constant, or who constructs and mentions a
/// type, each with its line of source. Namesakes in other types are not mixed in.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Uses {
    /// A tail of its qualified name, such as `Server.timeout`, or the FILE:LINE of its declaration.
    symbol: String,
    /// List only the assignments to it.
    #[serde(default)]
    writes: bool,
    /// Leave out tests.
    #[serde(default)]
    hide_tests: bool,
    #[serde(default)]
    limit: Limit,
}

impl Tool for Uses {
    fn answer(self, question: Question<'_>) -> Result<String> {
        let question = question.hiding_tests(self.hide_tests);
        let symbol = question.look_up(&self.symbol, Sought::Symbol)?;
        let role = self.writes.then_some(Role::Write);
        let uses = query::uses(&question.analysis, symbol, role, question.cancel)?;
        question.write(self.limit.rows()?, |page| report::uses(page, &uses))
    }
}

/// List the functions that changed since a git revision, what calls them, the tests that reach them,
/// and shell commands that run just those tests. Uncommitted edits count. It runs no test.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Impact {
    /// A commit, a branch, a tag, or a range such as `main...HEAD`. The default is `HEAD`.
    since: Option<String>,
    #[serde(default)]
    limit: Limit,
}

impl Tool for Impact {
    fn answer(self, question: Question<'_>) -> Result<String> {
        let Question { analysis, cancel, .. } = &question;
        let since = self.since.as_deref().unwrap_or("HEAD");
        let mut answer = query::impact_since(analysis, since, cancel)?;
        let tests = query::test_commands(analysis, &answer.changes, cancel)?;
        answer.blind_spots.extend(tests.blind_spots);
        question.write(self.limit.rows()?, |page| {
            report::impact(page, &answer, Some(u32::MAX), &tests.commands)
        })
    }
}

/// Place each frame of a stack trace in this tree, with its line of source, even if the files have
/// been edited since. It reads the traces of Go, Python, Java, .NET, Node, Rust, gdb, the sanitizers
/// and the Linux kernel.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Trace {
    /// The trace itself, as it was printed. Other lines of a log may stand around it.
    text: String,
    #[serde(default)]
    limit: Limit,
}

impl Tool for Trace {
    fn answer(self, question: Question<'_>) -> Result<String> {
        let stacks = trace::read(&self.text).context("cannot read `text`")?;
        let places = query::trace(&question.analysis, &stacks, question.cancel)?;
        question.write(self.limit.rows()?, |page| report::trace(page, &stacks, &places))
    }
}

/// A [`Tool`] without its type, so that all fit in one table.
pub struct Entry {
    pub name: &'static str,
    pub call: fn(JsonObject, &Index, &CancelToken) -> Result<String>,
    schema: fn() -> Arc<JsonObject>,
}

impl Entry {
    const fn of<T: Tool>(name: &'static str) -> Entry {
        Entry {
            name,
            call: |arguments, index, cancel| {
                let tool: T = serde_json::from_value(arguments.into()).context("bad arguments")?;
                tool.answer(Question {
                    index,
                    analysis: index.current(Vec::new(), cancel)?,
                    cancel,
                })
            },
            schema: schema_for_type::<T>,
        }
    }

    pub fn describe(&self) -> model::Tool {
        let mut schema = JsonObject::clone(&(self.schema)());
        schema.remove("title");
        let description = schema.remove("description").unwrap_or_default();
        let description = description.as_str().unwrap_or_default().replace('\n', " ");
        model::Tool::new(self.name, description, schema)
            .with_annotations(ToolAnnotations::new().read_only(true).open_world(false))
    }
}
