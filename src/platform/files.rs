//! What each system knows of a file.
