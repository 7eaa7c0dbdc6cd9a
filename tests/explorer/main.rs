//! The explorer, driven by real key events: without a terminal, and then in a pseudo-terminal.

mod blind_spots;
mod chains;
mod first_screen;
mod fixture;
mod flame;
mod live;
mod manual;
mod packages;
mod persistence;
mod questions;
mod random;
mod released;
mod review;
mod rows;
mod starts;
mod symbols;
#[cfg(unix)]
mod terminal;
mod walking;
