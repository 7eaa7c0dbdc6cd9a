//! Questions in, answers out. The commands, the explorer and the servers all ask here, and none
//! works out an answer itself.
//!
//! An [`Input`] yields a [`Snapshot`] of the graph, and an [`Analysis`] adds the user's [`Filter`].
//! Each question is a function of an analysis. Its answer is plain data, the same on every run, and
//! [`json`] serialises it. A question that may visit the whole graph takes a
//! [`CancelToken`](crate::cancel::CancelToken). None recurses.

pub mod blind_spots;
pub mod flame;
pub mod json;
pub mod packages;

mod changes;
mod costliest;
mod counts;
mod cycles;
mod dependencies;
mod filter;
mod find;
mod follow;
mod grep;
mod hierarchy;
mod impact;
mod implementations;
mod input;
mod lookup;
mod minor_calls;
mod name_index;
mod narrowing;
mod outline;
mod overview;
mod part;
mod paths;
mod places;
mod reach;
mod recent;
mod review;
mod select;
mod snapshot;
mod stable_name;
mod start;
mod suggestions;
mod symbol_lookup;
mod test_commands;
mod top;
mod trace;
mod tree;
mod types;
mod unused;
mod uses;
mod ways_in;

use std::fmt;

pub use blind_spots::BlindSpot;
pub use changes::{Changes, ImpactSince, changed_since, impact_since};
pub use costliest::{CostKind, costliest};
pub use counts::{first_neighbours, neighbour_count, reach_count, target_count};
pub use cycles::{Cycle, Recursion, cycles};
pub use dependencies::{open_dependencies, unopened};
pub use filter::{Filter, Noise, unmatched_mutes};
pub use find::{find, find_with_symbols};
pub use follow::{Cursor, follow, function_at, type_at};
pub use grep::{Hit, Hits, MAX_HITS, TextSearch, grep};
pub use impact::{Affected, Impact, impact, is_route};
pub use implementations::{field_of, implementations};
pub use input::{Input, ProfileOptions};
pub use lookup::{Lookup, lookup, why_missing};
pub use narrowing::Narrowing;
pub use outline::{Depth, Fold, Outline, Row};
pub use overview::{
    Hidden, LanguageSize, Overview, hidden, language_sizes, largest_folders, most_called, overview,
};
pub use part::{part_around, part_shown};
pub use paths::{Chain, NoPath, Paths, Route, Step, paths, paths_along, why_no_path};
pub use reach::{Distances, leading_to};
pub use recent::{RecentChange, recent_changes};
pub use review::{Review, review};
pub use select::select;
pub use snapshot::{Analysis, Snapshot};
pub use stable_name::StableName;
pub use start::Start;
pub use symbol_lookup::{lookup_symbol, lookup_type};
pub use test_commands::{TestCommands, test_commands};
pub use top::{TopFunctions, top};
pub use trace::{Placed, trace};
pub use tree::{Child, Children, Link, Node, Order, Relation, Tree};
pub use types::{Relative, Towards, hierarchy, members};
pub use unused::{Exports, Unused, unused};
pub use uses::{Role, Use, Uses, data_of, uses, uses_in};

pub use ways_in::{WayIn, WayKind, program_name};

pub use crate::workspace::changes::{DiffRow, FileDiff};

use crate::graph::{Graph, Location};

/// The question was valid, but nothing matches it.
#[derive(Debug)]
pub struct NoAnswer(pub String);

impl fmt::Display for NoAnswer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for NoAnswer {}

/// `net/http/server.go:3311`, as [`lookup`] reads it. A file that has no lines is given alone.
pub fn file_and_line(graph: &Graph, location: Location) -> String {
    match location.line {
        0 => graph.path(location.file).to_owned(),
        line => format!("{}:{line}", graph.path(location.file)),
    }
}
