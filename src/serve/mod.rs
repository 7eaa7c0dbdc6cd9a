//! The servers: [`mcp`] for coding agents, and [`lsp`] for editors.
//!
//! Each turns a request into a question for `query`, and the answer into its protocol's terms. Both
//! speak JSON-RPC on standard input and output, so nothing else may be written there.

mod index;
mod json_rpc;
pub mod lsp;
pub mod mcp;

use crate::query::{Filter, ProfileOptions};
use crate::workspace;

/// What to answer about.
pub struct Options {
    pub index: workspace::Options,
    pub profile: ProfileOptions,
    pub filter: Filter,
}
