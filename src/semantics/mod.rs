//! What names and expressions mean: scopes, types, members, overloads and build conditions.
//!
//! One [`Evaluator`] serves every language, and asks a language's [`Rules`] wherever they differ.
//! It reads the [`Database`] through a [`Program`], which notes the names that are looked up. This
//! module knows no language and does no I/O.

mod call;
mod changes;
mod condition;
mod database;
mod declarations;
mod dependencies;
mod edges;
mod evaluate;
mod evaluator;
mod extensions;
mod generics;
mod globs;
mod layout;
mod lookup;
mod members;
mod memo;
mod modules;
mod name_index;
mod overload;
mod program;
mod rules;
mod scope_table;
mod shortlist;
mod source;
mod standard_library;
mod types;

pub use call::{Argument, Call, Callee, Resolved, Selection};
pub use changes::{Changes, Description, NameHash, Read};
pub use condition::{Platform, Settings};
pub use database::{Database, Input};
pub use declarations::Parameter;
pub use dependencies::{Found, Importer, Installation, LoadedUnit, Unit, UnitId};
pub use edges::{Generated, Link, Target};
pub use evaluator::Evaluator;
pub use globs::GlobOwner;
pub use layout::{Layout, Manifest, Remarks, SourceOutline};
pub use lookup::NameRef;
pub use memo::{CycleRank, Memo, Subject};
pub use modules::{ModuleId, Modules};
pub use overload::Fit;
pub use program::Program;
pub use rules::{LanguageOptions, MakeRules, Order, Rules};
pub use shortlist::{MAX_UNINDEXED, MAX_WEIGHED, Purpose, Shortlist};
pub use source::{LazyFacts, Origin, Source, SourceId, Symbol};
pub use types::{Bindings, CallSignature, Head, Member, Type, Types};
