//! Which package calls which.
