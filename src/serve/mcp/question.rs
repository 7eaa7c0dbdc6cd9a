//! What the tools share: the arguments that several take, and the way from a graph to compact text.

use anyhow::{Result, ensure};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::cancel::CancelToken;
use crate::graph::{Direction, FunctionId};
use crate::query::{Analysis, Depth, Noise, Outline, Tree, blind_spots};
use crate::report::{self, Guesses, Layout, OutputStyle, Page, Sought};
use crate::serve::index::Index;

/// No answer has room for more rows than this.
pub const MAX_ROWS: usize = 1000;
/// A deeper tree would be nearly all cut.
const MAX_DEPTH: usize = 5;

/// A tail of a qualified name such as `Server.Serve`, or `name(int, String)` for one overload, or
/// FILE:LINE for the function around that line, or a request such as `GET /items/42`.
#[derive(Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct Function(String);

/// The most rows to show of each list. The default is 30.
#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct Limit(#[schemars(range(min = 1, max = MAX_ROWS))] Option<usize>);

impl Limit {
    pub fn rows(self) -> Result<usize> {
        within("limit", self.0.unwrap_or(30), MAX_ROWS)
    }
}

/// How many calls deep to go. The default is 1.
#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct Levels(#[schemars(range(min = 1, max = MAX_DEPTH))] Option<usize>);

impl Levels {
    pub fn count(self) -> Result<usize> {
        within("depth", self.0.unwrap_or(1), MAX_DEPTH)
    }
}

pub fn within(name: &str, value: usize, max: usize) -> Result<usize> {
    ensure!((1..=max).contains(&value), "`{name}` must be from 1 to {max}");
    Ok(value)
}

/// What a tool answers from.
pub struct Question<'a> {
    pub index: &'a Index,
    pub analysis: Analysis,
    pub cancel: &'a CancelToken,
}

impl Question<'_> {
    pub fn hiding_tests(mut self, hides: bool) -> Self {
        if hides && !self.analysis.filter.hides(Noise::Tests) {
            self.analysis.filter.toggle(Noise::Tests);
        }
        self
    }

    pub fn function(&self, Function(name): &Function) -> Result<FunctionId> {
        self.look_up(name, Sought::Function)
    }

    pub fn look_up(&self, name: &str, sought: Sought) -> Result<FunctionId> {
        Ok(report::look_up(self.analysis.graph(), name, sought, compact(MAX_ROWS))?)
    }

    pub fn tree(
        &self,
        root: FunctionId,
        direction: Direction,
        depth: Levels,
        guesses: Guesses,
        limit: Limit,
    ) -> Result<String> {
        let Question { analysis, cancel, .. } = self;
        let depth = Depth::AtMost(depth.count()?);
        let outline = Outline::new(Tree::new(analysis, direction), root, depth, cancel)?;
        let spots = match direction {
            Direction::Callers => blind_spots::of_callers(analysis, root, cancel)?,
            Direction::Callees => Vec::new(),
        };
        self.write(limit.rows()?, |page| report::outline(page, &outline, &spots, guesses, cancel))
    }

    pub fn write(
        &self,
        rows: usize,
        write: impl FnOnce(&mut Page<'_, &mut Vec<u8>>) -> std::io::Result<()>,
    ) -> Result<String> {
        let mut text = Vec::new();
        let mut page =
            Page::new(self.analysis.graph(), compact(rows), &mut text).with_context(true);
        write(&mut page)?;
        page.finish()?;
        Ok(if text.is_empty() { "nothing matches".to_owned() } else { String::from_utf8(text)? })
    }
}

pub fn compact(rows: usize) -> OutputStyle {
    OutputStyle { layout: Layout::Compact { rows }, ..OutputStyle::PLAIN }
}
