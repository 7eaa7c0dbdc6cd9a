//! What several languages have in common.

pub(super) mod error_recovery;
pub(super) mod narrowing;
pub(super) mod skipped_lines;
pub mod syntax;
