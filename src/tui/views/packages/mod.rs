//! The packages view.

use std::sync::Arc;

use super::{Overlay, Request, View};
use crate::query::Analysis;
use crate::tui::context::Context;
use crate::tui::layout::Layout;
use crate::tui::widgets::canvas::Canvas;

pub struct PackagesView;

impl PackagesView {
    pub fn new(_: Arc<Analysis>, _: Option<super::Selection>, _: &Context) -> PackagesView {
        PackagesView
    }
}

impl Overlay for PackagesView {}

impl View for PackagesView {
    fn draw(&self, _: &mut Canvas<'_>, _: &Layout, _: &Context) {}

    fn step(&mut self, _: isize, _: &Context) -> Vec<Request> {
        Vec::new()
    }

    fn page_height(&self, _: &Context) -> usize {
        0
    }
}
