//! Facts to calls.
