//! The call graph.
//!
//! A [`Builder`] takes functions and call sites from any source and yields an immutable [`Graph`].
//! A tree's graph is assembled from one [`Fragment`] for each file.
//! Nothing here knows a language or a file format, and petgraph's types stay inside this module.

mod assemble;
mod builder;
mod components;
mod edge;
mod entry_points;
mod fragment;
mod fragment_builder;
mod function;
mod latent;
mod model;
mod namesakes;
mod reach_sizes;
mod report;
mod site;
mod symbols;
mod texts;

pub mod channels;
pub mod cost;
pub mod layering;
mod name_hashes;
pub mod names;
pub mod receiver;
pub mod visit;

pub use builder::{Builder, NewFunction};
pub use edge::Edge;
pub use entry_points::mark_entry_points;
pub use fragment::Fragment;
pub use fragment_builder::{FragmentBuilder, Identity};
pub use function::{Definition, Function, FunctionId, Tags};
pub use model::{Direction, FileId, Graph, Location};
pub use name_hashes::{NameHashes, hash_name, letters};
pub use namesakes::Standing;
pub use report::{BuildFile, CutFlow, Dependency, Report, Skipped};
pub use site::{CallSite, Confidence, EdgeKind, Reason, Timing};
pub use symbols::{Inheritance, NewSymbol, SymbolKey, SymbolKind};
pub use texts::TextId;
