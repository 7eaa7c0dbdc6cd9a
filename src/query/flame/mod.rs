//! A profile as a flame graph.
