//! What one file says, as written.
