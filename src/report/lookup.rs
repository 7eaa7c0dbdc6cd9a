//! Finds what a name in a question means, or says why it means no one thing.

use anyhow::anyhow;

use super::{Line, OutputStyle, Page, more};
use crate::graph::{FunctionId, Graph};
use crate::query::{self, Lookup, NoAnswer};
use crate::text::counted;

/// A longer list of functions of one name is of no help in choosing, and a search lists them all.
const MAX_CANDIDATES: usize = 50;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sought {
    Function,
    /// A function, type, field, variable or constant.
    Symbol,
    Type,
}

pub struct FailedLookup {
    /// `ambiguous` or `no-match`.
    pub code: &'static str,
    /// Those that match equally well, or else the nearest.
    pub candidates: Vec<FunctionId>,
    /// It lists the candidates.
    pub error: anyhow::Error,
}

impl From<FailedLookup> for anyhow::Error {
    fn from(failure: FailedLookup) -> anyhow::Error {
        failure.error
    }
}

/// `style` is that of the answer that was to follow.
pub fn look_up(
    graph: &Graph,
    name: &str,
    sought: Sought,
    style: OutputStyle,
) -> Result<FunctionId, FailedLookup> {
    let (noun, found) = match sought {
        Sought::Function => ("function", query::lookup(graph, name)),
        Sought::Symbol => ("symbol", query::lookup_symbol(graph, name)),
        Sought::Type => ("type", query::lookup_type(graph, name)),
    };
    match found {
        Lookup::Found(function) => Ok(function),
        Lookup::Ambiguous(candidates) => {
            let (count, list) = (counted(candidates.len(), noun), list(graph, &candidates));
            let error = anyhow!(
                "`{name}` is ambiguous: it matches {count}. \
                 Give more of the name, or FILE:LINE:\n{list}"
            );
            Err(FailedLookup { code: "ambiguous", candidates, error })
        }
        Lookup::Missing { nearest } => {
            let list = list(graph, &nearest);
            let advice = match (query::why_missing(graph, name), list.as_str()) {
                (None, "") if style.is_for_agent() => "; try `search`".to_owned(),
                (None, "") if sought == Sought::Function => "; try `callscope find`".to_owned(),
                (None, "") => {
                    "; try `callscope find` with a `kind:` term, or `callscope grep`".to_owned()
                }
                (Some(why), "") => format!("; {why}"),
                (None, _) => format!(". The nearest:\n{list}"),
                (Some(why), _) => format!("; {why}. The nearest:\n{list}"),
            };
            let error = NoAnswer(format!("no {noun} matches `{name}`{advice}")).into();
            Err(FailedLookup { code: "no-match", candidates: nearest, error })
        }
    }
}

fn list(graph: &Graph, functions: &[FunctionId]) -> String {
    let (shown, rest) = functions.split_at(functions.len().min(MAX_CANDIDATES));
    let mut list = Vec::new();
    let written = Page::new(graph, OutputStyle::PLAIN, &mut list).paragraph(|| {
        let lines = shown.iter().map(|&id| Line::indented().definition(graph.function(id)));
        lines.chain(more(OutputStyle::PLAIN, rest.len(), ""))
    });
    written.expect("a vector takes every write");
    String::from_utf8_lossy(&list).into_owned()
}
