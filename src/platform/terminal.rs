//! Signals, job control and hang-ups.
