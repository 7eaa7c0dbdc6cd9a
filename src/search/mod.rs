//! Names to ranked matches.
