//! The state of the detail pane: what it is about, how far it is scrolled, and its slow counts.

use std::path::PathBuf;
use std::sync::{Arc, Weak};
use std::time::Duration;

use ratatui::layout::Rect;
use rustc_hash::FxHashSet;

use super::{App, Effect, Overlay};
use crate::graph::{CallSite, Direction, Function, FunctionId, Location};
use crate::query::{self, Link};
use crate::tui::snapshot::{Lens, Name};
use crate::tui::view;
use crate::tui::workers::{IsCancelled, Lane};

#[derive(Default)]
pub struct Details {
    pub prefers_definition: bool,
    /// Lines from where the pane would be on its own.
    pub scroll: isize,
    pub counts: Option<Counts>,
    /// What the scrolling belongs to: a function's name, and which of its sites is shown.
    scrolled: (String, Option<usize>),
    counted: Option<(Weak<Lens>, FunctionId)>,
}

/// Each pair is of callers, then callees.
#[derive(Clone, Copy)]
pub struct Counts {
    pub direct: [usize; 2],
    /// All that reach it, and all that it reaches, once a worker has counted them.
    pub reach: Option<[usize; 2]>,
}

/// The selected function, and how the selection came to it.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub lens: &'a Arc<Lens>,
    pub id: FunctionId,
    pub link: Option<Link>,
    pub sites: &'a [CallSite],
    pub site_index: usize,
    pub shows_definition: bool,
}

impl<'a> Subject<'a> {
    pub fn function(self) -> Function<'a> {
        self.lens.function(self.id)
    }

    pub fn name(self) -> Name {
        self.lens.snapshot.name(self.id)
    }

    pub fn site(self) -> Option<&'a CallSite> {
        self.sites.get(self.site_index)
    }

    /// The line to show.
    pub fn location(self) -> Option<Location> {
        match self.site() {
            Some(site) if !self.shows_definition => Some(site.location),
            _ => self.function().location(),
        }
    }

    /// The text that stands in for source, where the graph came from a file that has no lines.
    pub fn stand_in(self) -> Option<&'a str> {
        let has_source =
            self.location().is_some_and(|it| self.lens.graph().line_count(it.file) > 0);
        Some(self.function().details()).filter(|details| !has_source && !details.is_empty())
    }
}

impl Counts {
    /// Within a frame, direct counts stop after about this many edges.
    const QUICK_LIMIT: usize = 2000;
    /// Walking a graph of more functions than this would take a core from the search, so it starts
    /// only once the selection has rested.
    const LARGE_GRAPH: usize = 200_000;
    const REST: Duration = Duration::from_millis(120);
    const DIRECTIONS: [Direction; 2] = [Direction::Callers, Direction::Callees];

    /// `None` if there are more than `limit` edges.
    fn direct(lens: &Lens, function: FunctionId, limit: usize) -> Option<[usize; 2]> {
        let graph = lens.graph();
        let [callers, callees] = Self::DIRECTIONS.map(|direction| {
            let variant_count = if direction == Direction::Callers { usize::MAX } else { 1 };
            let variants = graph.variants(function).take(variant_count);
            let mut edges = variants.flat_map(|variant| graph.edges(variant, direction));
            let ends = edges.by_ref().take(limit).filter(|&edge| lens.filter.follows(edge));
            let ends = ends.map(|edge| graph.preferred_variant(edge.far_end(direction)));
            let ends: FxHashSet<_> =
                ends.filter(|&it| lens.filter.shows(lens.function(it))).collect();
            edges.next().is_none().then_some(ends.len())
        });
        Some([callers?, callees?])
    }

    /// `None` if cancelled.
    fn whole(lens: &Lens, function: FunctionId, is_cancelled: IsCancelled<'_>) -> Option<Counts> {
        if lens.graph().function_count() > Self::LARGE_GRAPH {
            std::thread::sleep(Self::REST);
        }
        let [above, below] = Self::DIRECTIONS.map(|direction| {
            let count = || query::reach_count(lens.graph(), &lens.filter, function, direction);
            (!is_cancelled()).then(count)
        });
        let reach = Some([above?, below?]);
        Some(Counts { direct: Counts::direct(lens, function, usize::MAX)?, reach })
    }
}

impl App {
    pub fn subject(&self) -> Option<Subject<'_>> {
        let (lens, id, link, sites, site_index) = match (&self.overlay, &self.tree) {
            (Some(Overlay::Map(map)), _) => match map.selected() {
                Some(it) => (&map.lens, it.node.function(), Some(it.link), &it.sites[..], 0),
                None => (&map.lens, map.centre, None, &[][..], 0),
            },
            (_, Some(tree)) => {
                let row = tree.selected();
                (&tree.lens, row.function().id, row.link(), row.sites(), tree.site_index)
            }
            (_, None) => return None,
        };
        let is_defined = lens.function(id).location().is_some();
        let shows_definition = sites.is_empty() || (self.details.prefers_definition && is_defined);
        Some(Subject { lens, id, link, sites, site_index, shows_definition })
    }

    pub(super) fn source_area(&self) -> Rect {
        view::source_area(self, self.layout().details)
    }

    pub(super) fn scroll_source(&mut self, lines: isize) {
        // The selection may have moved since the last frame, which resets the scrolling.
        self.catch_up_details();
        let range = view::scroll_range(self, self.source_area());
        self.details.scroll =
            self.details.scroll.saturating_add(lines).clamp(range.start, range.end);
    }

    pub(super) fn edit_source(&mut self) {
        if let Some((file, line)) = self.file_and_line() {
            self.ask_for(Effect::Edit { file, line });
        }
    }

    /// The line that is shown. If there is none, the user is told.
    pub(super) fn file_and_line(&mut self) -> Option<(PathBuf, u32)> {
        let subject = self.subject()?;
        let place =
            subject.location().map(|it| (subject.lens.graph().absolute_path(it.file), it.line));
        if place.is_none() {
            self.say("its source is not in this tree");
        }
        place
    }

    pub(super) fn catch_up_details(&mut self) {
        let Some(subject) = self.subject() else { return };
        let (lens, function) = (subject.lens.clone(), subject.id);
        let graph = lens.graph();
        let site = (!subject.shows_definition).then_some(subject.site_index);
        let scrolled = (subject.function().qualified().to_owned(), site);
        let files = [subject.location(), subject.function().location()].into_iter().flatten();
        let files =
            files.filter(|_| subject.stand_in().is_none()).map(|Location { file, .. }| {
                (graph.absolute_path(file), graph.file_language(file).to_owned())
            });
        self.sources.want(files.collect(), &mut self.workers);

        if self.details.scrolled != scrolled {
            (self.details.scrolled, self.details.scroll) = (scrolled, 0);
        }
        let counted = (Arc::downgrade(&lens), function);
        if self
            .details
            .counted
            .as_ref()
            .is_some_and(|it| it.0.ptr_eq(&counted.0) && it.1 == function)
        {
            return;
        }
        self.details.counted = Some(counted);
        let direct = Counts::direct(&lens, function, Counts::QUICK_LIMIT);
        self.details.counts = direct.map(|direct| Counts { direct, reach: None });
        let count =
            move |is_cancelled: IsCancelled<'_>| Counts::whole(&lens, function, is_cancelled);
        self.workers
            .run_cancellable(Lane::Counts, count, |app, counts| app.details.counts = counts);
    }
}
