//! A profile's costliest functions, under the names that the profile gives them.

use serde::Serialize;

use crate::formats::profile::{Profile, Top, TopOrder};
use crate::graph::Graph;

#[derive(Serialize)]
pub struct TopFunctions {
    #[serde(flatten)]
    pub top: Top,
    pub sample_type: String,
    /// The share of the samples that fell in functions of the tree, if a tree was given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub matched_share: Option<f64>,
    /// How many functions came after the limit.
    #[serde(skip)]
    pub left_out: usize,
}

pub fn top(profile: &Profile, tree: Option<&Graph>, order: TopOrder, limit: usize) -> TopFunctions {
    let mut top = profile.top(order);
    let left_out = top.functions.len().saturating_sub(limit);
    top.functions.truncate(limit);
    let matched_share = tree.map(|graph| profile.lay_over(graph).1.matched_share());
    TopFunctions { top, sample_type: profile.sample_type().to_owned(), matched_share, left_out }
}
