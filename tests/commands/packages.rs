//! The `packages` command.
