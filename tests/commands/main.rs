//! The graph's questions on sketched graphs, and the built binary on small trees.

mod arguments;
mod blind_spots;
mod changes;
mod checkout;
mod dependencies;
mod flows;
mod frames;
mod frameworks;
mod grep;
mod ignoring;
mod lookup;
mod markdown;
mod muting;
mod packages;
mod printing;
mod properties;
mod questions;
mod receivers;
mod routes;
mod sketch;
mod streaming;
mod templates;
mod test_commands;
mod traces;
mod trees;
mod uses;
