//! The inside of callscope, for its own binary, tests and benchmarks. It promises no API.
//!
//! Its modules are layers, and none uses one above it. `tests/layers.rs` lists and checks them.

pub mod cancel;
pub mod cli;
pub mod config;
pub mod facts;
pub mod formats;
pub mod graph;
pub mod lang;
pub mod link;
pub mod platform;
pub mod query;
pub mod report;
pub mod search;
pub mod semantics;
pub mod serve;
pub mod source;
pub mod text;
pub mod tui;
pub mod workspace;
