//! The explorer, driven by real key events: without a terminal, and then in a pseudo-terminal.

mod fixture;
mod keeping;
mod live;
mod manual;
mod questions;
mod random;
#[cfg(unix)]
mod terminal;
mod walking;
