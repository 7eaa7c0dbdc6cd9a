//! One row of the list.

use super::Listing;
use crate::config::Action;
use crate::graph::{FunctionId, Graph, Location};
use crate::text::path::file_name;

#[derive(Clone, Default)]
pub struct Item {
    /// `None` for a heading, a shortcut, and a frame outside the tree.
    pub function: Option<FunctionId>,
    /// Shown in place of its name: a route, or a program's name.
    pub label: Option<String>,
    /// Shown in place of the package.
    pub note: Option<String>,
    /// The line of the function that put it in the list.
    pub line: Option<u32>,
    /// What follows the name, such as the text of that line.
    pub text: String,
    /// How much it reaches, as a share of what the best way in does.
    pub reach: Option<f64>,
    /// Its share of the profile, if that is not to be the cumulative one.
    pub cost: Option<f64>,
    pub is_heading: bool,
    pub shortcut: Option<Shortcut>,
    /// Whether its tree is that of its callers.
    pub shows_callers: bool,
    /// The length of the chain of calls that put it in the list, which is shown in place of its tree.
    pub chain_length: usize,
}

/// Where a row leads that is no function.
#[derive(Clone)]
pub enum Shortcut {
    Act(Action),
    Show(Listing),
    /// To the changes since a revision.
    Review(String),
}

impl From<FunctionId> for Item {
    fn from(function: FunctionId) -> Item {
        Item { function: Some(function), ..Item::default() }
    }
}

impl Item {
    pub fn heading(title: &str) -> Item {
        Item { label: Some(title.to_owned()), is_heading: true, ..Item::default() }
    }

    pub fn at(graph: &Graph, function: FunctionId, Location { file, line }: Location) -> Item {
        let note = Some(format!("{}:{line}", file_name(graph.path(file))));
        Item { note, line: Some(line), shows_callers: true, ..function.into() }
    }

    /// Whether the selection may rest on it.
    pub fn is_selectable(&self) -> bool {
        !self.is_heading || self.shortcut.is_some()
    }
}
