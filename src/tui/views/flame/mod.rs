//! The flame view.

use std::sync::Arc;

use super::{Overlay, Request, View};
use crate::query::Analysis;
use crate::tui::context::Context;
use crate::tui::layout::Layout;
use crate::tui::widgets::canvas::Canvas;

pub struct FlameView;

impl FlameView {
    pub fn new(_: Arc<Analysis>, _: &[crate::query::StableName], _: &Context) -> FlameView {
        FlameView
    }
}

impl Overlay for FlameView {}

impl View for FlameView {
    fn draw(&self, _: &mut Canvas<'_>, _: &Layout, _: &Context) {}

    fn step(&mut self, _: isize, _: &Context) -> Vec<Request> {
        Vec::new()
    }

    fn page_height(&self, _: &Context) -> usize {
        0
    }
}
