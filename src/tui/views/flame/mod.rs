//! The flame view: a profile's stacks as rows of frames, from the outermost callers down, or
//! bottom-up from the functions that were running.

mod captions;
mod draw;
mod search;
mod viewport;

use std::sync::Arc;

use ratatui::layout::{Position, Rect};

use super::tree::Question;
use super::{Hint, Overlay, Request, Selection, View};
use crate::config::{Action, Group};
use crate::graph::Direction;
use crate::query::flame::{Flame, FrameId, Name};
use crate::query::{Analysis, StableName};
use crate::tui::context::Context;
use crate::tui::jobs::Job;
use crate::tui::layout::{Layout, Placement};
use crate::tui::widgets::canvas::Canvas;
use crate::tui::widgets::line_input::Edit;
use search::Search;
use viewport::Viewport;

pub struct FlameView {
    analysis: Arc<Analysis>,
    /// `None` until the first flame is laid out.
    shown: Option<Viewport>,
    /// The flame of the other direction, once it has been shown.
    flipped: Option<Viewport>,
    search: Option<Search>,
    loading: Job<(Viewport, Target)>,
}

/// What to select in a flame that is about to be shown.
enum Target {
    Frame(FrameId),
    Function(Name),
    /// The first frame, zoomed so that the names under it can be read.
    Costliest,
    /// The tree's selection has this name, and no frame. This is the nearest caller that has one.
    Unsampled(String, Option<FrameId>),
}

impl FlameView {
    /// Opens on the frame for `path`, which starts at the outermost caller.
    pub fn new(analysis: Arc<Analysis>, path: &[StableName], cx: &Context) -> FlameView {
        let (shown, flipped, search, loading) = Default::default();
        let mut view = FlameView { analysis: analysis.clone(), shown, flipped, search, loading };
        let path = path.to_vec();
        view.load(Direction::Callees, cx, move |flame| target_of_path(flame, &path, &analysis));
        view
    }

    fn load(
        &mut self,
        direction: Direction,
        cx: &Context,
        target: impl FnOnce(&Flame) -> Target + Send + 'static,
    ) {
        let Some(profile) = cx.index.input.shared_profile().cloned() else { return };
        self.loading.start(&cx.jobs, move |cancel| {
            let flame = Flame::new(profile, direction, cancel)?;
            let target = target(&flame);
            Ok((Viewport::new(Arc::new(flame)), target))
        });
    }

    fn turn_to(&mut self, direction: Direction, target: Target, cx: &Context) -> Vec<Request> {
        if self.direction() == direction {
            return self.go_to(target, cx);
        }
        match self.flipped.take() {
            Some(viewport) => return self.show(viewport, target, cx),
            None => self.load(direction, cx, move |_| target),
        }
        Vec::new()
    }

    fn show(&mut self, viewport: Viewport, target: Target, cx: &Context) -> Vec<Request> {
        self.flipped = self.shown.replace(viewport);
        if let Some(search) = &mut self.search {
            (search.hits, search.origin) = (None, None);
        }
        self.run_search(cx);
        self.go_to(target, cx)
    }

    fn go_to(&mut self, target: Target, cx: &Context) -> Vec<Request> {
        let (height, is_typing) = (self.page_height(cx), self.is_typing());
        let Some(shown) = &mut self.shown else { return Vec::new() };
        let (frame, remark) = match target {
            Target::Frame(frame) => (Some(frame), None),
            // Flipping twice leads back to the very frame.
            Target::Function(name) if shown.flame[shown.selected].name == name => (None, None),
            Target::Function(name) => {
                shown.reset_zoom();
                (shown.flame.counterpart(name), None)
            }
            Target::Costliest => {
                *shown = Viewport::new(shown.flame.clone());
                shown.zoom_in();
                (None, None)
            }
            Target::Unsampled(name, frame) => {
                (frame, Some(format!("{name} is not in the profile")))
            }
        };
        if let Some(frame) = frame.filter(|&frame| frame != FrameId::ROOT) {
            shown.jump_to(frame, height);
            // While a search is typed, all its hits are to stay in sight.
            if !is_typing {
                shown.zoom_to_read();
            }
        }
        remark.map(Request::say).unwrap_or_default()
    }

    /// Typing can start before there is a flame, so that no key is lost.
    fn start_search(&mut self, cx: &Context) {
        let offered = self.search.as_ref().map_or("", Search::text);
        self.search = Some(Search::new(self.shown.clone(), offered));
        self.run_search(cx);
    }

    fn run_search(&mut self, cx: &Context) {
        if let (Some(search), Some(shown)) = (&mut self.search, &self.shown) {
            search.run(&shown.flame, &self.analysis, cx);
        }
    }

    fn keep_search(&mut self) {
        self.search.take_if(|search| search.text().is_empty());
        if let Some(search) = &mut self.search {
            (search.is_typing, search.origin) = (false, None);
        }
    }

    fn visit_hit(&mut self, step: isize, cx: &Context) -> Vec<Request> {
        match self.search.as_mut().and_then(|search| search.visit(step)) {
            Some(frame) => self.go_to(Target::Frame(frame), cx),
            None => Vec::new(),
        }
    }

    /// Undoes one thing: the search, or else the zoom.
    fn cancel(&mut self) {
        match self.search.take() {
            Some(search) => self.shown = search.origin.or(self.shown.take()),
            None => self.shown.iter_mut().for_each(Viewport::reset_zoom),
        }
    }

    fn go_to_tree(&self) -> Vec<Request> {
        let place = self.shown.as_ref().and_then(|it| it.flame.place(it.selected, &self.analysis));
        let (Some(place), snapshot) = (place, &self.analysis.snapshot) else {
            return Request::say("this frame has no function in the graph");
        };
        vec![Request::GoTo(match self.direction() {
            Direction::Callees => Question::about(snapshot, place.function),
            Direction::Callers => Question::towards(snapshot, place.function, Direction::Callers),
        })]
    }

    fn direction(&self) -> Direction {
        self.shown.as_ref().map_or(Direction::Callees, |shown| shown.flame.direction)
    }

    fn is_zoomed(&self) -> bool {
        self.shown.as_ref().is_some_and(Viewport::is_zoomed)
    }

    fn frames_area(&self, cx: &Context) -> Rect {
        draw::Areas::new(self, cx.layout().chart).frames
    }
}

impl Overlay for FlameView {
    fn placement(&self) -> Placement {
        Placement::AboveSource
    }

    fn toggled_by(&self) -> Option<Action> {
        Some(Action::Flame)
    }

    fn takes(&self, action: Action) -> bool {
        match action {
            Action::Search => true,
            Action::Cancel => !self.is_asking() && (self.search.is_some() || self.is_zoomed()),
            _ => false,
        }
    }

    fn is_asking(&self) -> bool {
        self.loading.is_running()
    }

    /// For a frame that only the base has, it is the nearest frame over it.
    fn selection(&self) -> Option<Selection> {
        let Viewport { flame, selected, .. } = self.shown.as_ref()?;
        let upward = std::iter::successors(Some(*selected), |&frame| Some(flame[frame].parent));
        let mut upward = upward.take_while(|&frame| frame != FrameId::ROOT);
        let place = upward.find_map(|frame| flame.place(frame, &self.analysis))?;
        Some(Selection {
            analysis: self.analysis.clone(),
            id: place.function,
            line: place.location.map(|location| location.line),
            link: None,
            site: None,
            site_index: 0,
            site_count: 0,
        })
    }

    fn hints(&self) -> Vec<Hint> {
        use Action::*;
        if self.is_typing() {
            return vec![(MoveDown, "next"), (Accept, "keep"), (Cancel, "give up")];
        }
        let is_on_zoom = self.shown.as_ref().is_some_and(|it| it.selected == it.zoom);
        let (first, flip) = match self.direction() {
            _ if self.search.is_some() => ((FindNext, "next hit"), (FindPrevious, "previous")),
            Direction::Callees => ((HottestPath, "costliest"), (Flip, "bottom-up")),
            Direction::Callers if is_on_zoom => ((Open, "next"), (Flip, "top-down")),
            Direction::Callers => ((HottestPath, "costliest"), (Flip, "top-down")),
        };
        let zoom = if is_on_zoom { (MoveDown, "down") } else { (Toggle, "zoom") };
        let cancel = match self.search {
            Some(_) => "clear",
            None if self.is_zoomed() => "zoom out",
            None => "close",
        };
        let rest = [(Search, "find"), (Accept, "tree"), (Cancel, cancel), (Help, "help")];
        [first, flip, zoom].into_iter().chain(rest).collect()
    }
}

impl View for FlameView {
    fn draw(&self, canvas: &mut Canvas<'_>, layout: &Layout, cx: &Context) {
        draw::draw(self, canvas, layout.chart, cx);
    }

    fn step(&mut self, rows: isize, cx: &Context) -> Vec<Request> {
        if self.is_typing() {
            return self.visit_hit(rows.signum(), cx);
        }
        self.shown.iter_mut().for_each(|shown| shown.move_down(rows));
        Vec::new()
    }

    fn page_height(&self, cx: &Context) -> usize {
        self.frames_area(cx).height.into()
    }

    fn act(&mut self, action: Action, cx: &Context) -> Vec<Request> {
        use Action::*;
        let is_typing = self.is_typing();
        if matches!(action, Search | FindRow) {
            self.start_search(cx);
            return Vec::new();
        }
        let Some(shown) = &mut self.shown else { return Vec::new() };
        match action {
            Close => shown.move_right(-1),
            Open => shown.move_right(1),
            Toggle if shown.selected == shown.zoom => shown.reset_zoom(),
            Toggle | ReRoot => shown.zoom_in(),
            Back => shown.zoom_out(),
            FoldAll => shown.reset_zoom(),
            Flip => {
                let (flame, selected) = (shown.flame.clone(), shown.selected);
                let target = Target::Function(flame[selected].name);
                return self.turn_to(flame.direction.flipped(), target, cx);
            }
            HottestPath => return self.turn_to(Direction::Callers, Target::Costliest, cx),

            FindNext | NextSite => return self.visit_hit(1, cx),
            FindPrevious | PreviousSite => return self.visit_hit(-1, cx),
            Accept if is_typing => self.keep_search(),
            Accept => return self.go_to_tree(),
            Cancel => self.cancel(),

            // These are about the selected function, or change how much room the flame has.
            Paths | Data | Mark | Bookmark | CopyRow | Zoom | Reload => {
                return vec![Request::Act(action)];
            }
            _ => match action.group() {
                Group::Tree => {}
                Group::Source => return vec![Request::Act(action)],
                Group::Noise => return Request::say("the flame hides nothing, so that it adds up"),
                _ => return vec![Request::CloseOverlay, Request::Act(action)],
            },
        }
        Vec::new()
    }

    /// A click selects a frame, and a second one zooms in or out.
    fn click(&mut self, position: Position, cx: &Context) -> Vec<Request> {
        let area = self.frames_area(cx);
        let Some(shown) = self.shown.as_mut().filter(|_| area.contains(position)) else {
            return Vec::new();
        };
        let cells = shown.cells((position.y - area.y).into(), area.width.into());
        match cells[usize::from(position.x - area.x)] {
            Some(frame) if frame == shown.selected => return self.act(Action::Toggle, cx),
            Some(frame) => shown.select(frame),
            None => {}
        }
        Vec::new()
    }

    fn is_typing(&self) -> bool {
        self.search.as_ref().is_some_and(|search| search.is_typing)
    }

    fn edit(&mut self, edit: Edit<'_>, cx: &Context) -> Vec<Request> {
        self.search.iter_mut().for_each(|search| search.input.apply(edit));
        self.run_search(cx);
        Vec::new()
    }

    fn poll(&mut self, cx: &Context) -> Vec<Request> {
        if let Some((viewport, target)) = self.loading.take_answer() {
            return self.show(viewport, target, cx);
        }
        let has_new_hits = self.search.as_mut().is_some_and(Search::poll);
        if has_new_hits && self.is_typing() { self.visit_hit(1, cx) } else { Vec::new() }
    }

    fn before_frame(&mut self, cx: &Context) {
        // The flame holds no function's id, so there is nothing to find again in a newer graph.
        if let Some(analysis) = cx.index.newer_than(&self.analysis) {
            self.analysis = analysis;
        }
        let height = self.page_height(cx);
        self.shown.iter_mut().for_each(|shown| shown.scroll_to_selection(height));
    }

    fn is_loading(&self) -> bool {
        self.loading.is_running() || self.search.as_ref().is_some_and(Search::is_running)
    }
}

fn target_of_path(flame: &Flame, path: &[StableName], analysis: &Analysis) -> Target {
    let chain = Vec::from_iter(path.iter().filter_map(|name| analysis.snapshot.find(name)));
    let frame = flame.find_chain(&chain, analysis);
    match chain.last().zip(analysis.costs()) {
        Some((&last, costs)) if costs.function(last).cumulative == 0.0 => {
            Target::Unsampled(analysis.function(last).label().to_owned(), frame)
        }
        _ => Target::Frame(frame.unwrap_or(FrameId::ROOT)),
    }
}
