//! What several languages have in common.

pub(super) mod error_recovery;
pub(super) mod narrowing;
pub mod rewritten;
pub(super) mod skipped_lines;
pub mod syntax;
