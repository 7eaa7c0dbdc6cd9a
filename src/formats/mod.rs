//! Graph files and profiles, in and out.
