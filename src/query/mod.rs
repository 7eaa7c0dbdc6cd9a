//! The larger questions that people ask of a graph, answered once for the panes and the commands.
//!
//! Each takes a [`Graph`](crate::graph::Graph) and most take a [`Filter`]. They read no files, do not
//! recurse, and give the same answer in the same order on every run. [`Tree::children`] costs as much as
//! the rows that it yields; the others may visit the whole graph.

mod children;
mod cycles;
mod degrees;
mod filter;
mod impact;
mod lookup;
mod outline;
mod overview;
mod paths;
mod reach;
mod unused;

pub use children::{Child, Children, Link, Node, Tree};
pub use cycles::{Cycle, Recursion, cycles};
pub use degrees::Degrees;
pub use filter::{Filter, Hidden, Noise};
pub use impact::{Affected, Impact, impact};
pub use lookup::{Lookup, lookup, select, split_file_and_line};
pub use outline::{Depth, Fold, Row};
pub use overview::{LanguageSize, Overview, overview};
pub use paths::{Chain, Step, paths, paths_from_entries};
pub use reach::{Distances, leading_to, reach, reach_count};
pub use unused::{Exports, Unused, unused};
