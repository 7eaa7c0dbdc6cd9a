//! What several languages have in common.

pub(super) mod bodies;
pub(super) mod construction;
pub(super) mod dynamic;
pub(super) mod error_recovery;
pub(super) mod narrowing;
pub(super) mod origin;
pub(super) mod prefixes;
pub(super) mod respelling;
pub mod rewritten;
pub(super) mod skipped_lines;
pub(super) mod structural;
pub mod syntax;
