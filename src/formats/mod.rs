//! Graph files and profiles, in and out.

pub mod export;
pub mod profile;

mod input;
mod json;
mod symbol;
mod wire;
