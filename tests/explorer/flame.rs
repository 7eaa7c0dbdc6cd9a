//! The flame view, driven by keys.
