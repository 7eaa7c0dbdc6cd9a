//! Settings from the defaults, the user and the project.
