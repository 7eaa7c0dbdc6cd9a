//! The packages view, driven by keys.
