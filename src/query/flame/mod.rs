//! A profile as a flame graph: its stacks merged by function, in rows of frames as wide as their cost.
//!
//! A flame goes by the profile's own names, so its figures are those of `top`, and it outlasts any
//! graph. [`Flame::place`] finds a frame's function in the graph of the moment.

mod matching;
mod search;

use std::ops::{Index, Range};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::cancel::{CancelToken, Cancellable};
use crate::formats::profile::{Profile, ROOT, Tally, Trie};
use crate::graph::Direction;
use crate::graph::cost::Cost;

pub use search::Hits;

pub struct Flame {
    pub profile: Arc<Profile>,
    /// What lies under a frame: its callees in a top-down flame, its callers in a bottom-up one.
    pub direction: Direction,
    /// Row by row, each from the left. So the frame at a position is found by bisection, and drawing
    /// takes no longer for a larger profile.
    frames: Vec<Frame>,
    /// The frames of each depth.
    rows: Vec<Range<usize>>,
    costs_by_name: Vec<Cost>,
    /// See [`Flame::counterpart`].
    main_frames: FxHashMap<Name, FrameId>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct FrameId(u32);

/// A function, as the profile names it. It is the same in both flames of a profile.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Name(u32);

/// A function at the end of one chain of calls.
#[derive(Default)]
pub struct Frame {
    pub name: Name,
    pub tally: Tally,
    pub parent: FrameId,
    /// The costliest of the frames under it, which is the leftmost.
    pub first_child: Option<FrameId>,
    pub depth: u32,
    /// Where it lies in its row, in the profile's unit. Empty if only the base has it.
    pub extent: Range<f64>,
}

impl FrameId {
    /// The whole profile, at depth 0. It is no function.
    pub const ROOT: FrameId = FrameId(0);

    fn index(self) -> usize {
        self.0 as usize
    }
}

impl Flame {
    pub fn new(
        profile: Arc<Profile>,
        direction: Direction,
        cancel: &CancelToken,
    ) -> Cancellable<Flame> {
        let frames = lay_out(&profile.call_tree(direction, cancel)?, cancel)?;
        let mut rows: Vec<Range<usize>> = Vec::new();
        for row in frames.chunk_by(|a, b| a.depth == b.depth) {
            let start = rows.last().map_or(0, |above| above.end);
            rows.push(start..start + row.len());
        }
        let (costs_by_name, main_frames) = (profile.costs_by_name(), FxHashMap::default());
        let mut flame = Flame { profile, direction, frames, rows, costs_by_name, main_frames };
        flame.main_frames = flame.find_main_frames();
        Ok(flame)
    }

    /// The depth of the deepest frame.
    pub fn depth(&self) -> usize {
        self.rows.len() - 1
    }

    pub fn name(&self, frame: FrameId) -> &str {
        self.profile.text(self[frame].name.0)
    }

    /// The frame's cost with all below it.
    pub fn amount(&self, frame: FrameId) -> f64 {
        self[frame].tally.cost.cumulative
    }

    /// `amount` as a share of the whole profile.
    pub fn share(&self, amount: f64) -> f64 {
        let total = self.amount(FrameId::ROOT);
        if total == 0.0 { 0.0 } else { amount / total }
    }

    /// What the frame's function cost in all stacks.
    pub fn function_cost(&self, frame: FrameId) -> Cost {
        self.costs_by_name[self[frame].name.0 as usize]
    }

    /// By how much the frame has grown, if there is a base.
    pub fn change(&self, frame: FrameId) -> Option<f64> {
        self.profile.base().map(|_| self.amount(frame) - self[frame].tally.base)
    }

    pub fn frame_at(&self, depth: usize, position: f64) -> Option<FrameId> {
        let row = self.rows.get(depth)?;
        let started = self.frames[row.clone()].partition_point(|it| it.extent.start <= position);
        let frame = FrameId((row.start + started.checked_sub(1)?) as u32);
        self[frame].extent.contains(&position).then_some(frame)
    }

    /// The frame `offset` places to the right in the same row.
    pub fn neighbour(&self, frame: FrameId, offset: isize) -> Option<FrameId> {
        let index = frame.index().checked_add_signed(offset)?;
        self.row_of(frame).contains(&index).then_some(FrameId(index as u32))
    }

    /// Its place in its row, from 1, and how many frames the row has.
    pub fn rank(&self, frame: FrameId) -> (usize, usize) {
        let row = self.row_of(frame);
        (frame.index() - row.start + 1, row.len())
    }

    /// The frame at `depth` that lies over `frame`, or `frame` itself if it is no deeper.
    pub fn ancestor(&self, mut frame: FrameId, depth: u32) -> FrameId {
        while self[frame].depth > depth {
            frame = self[frame].parent;
        }
        frame
    }

    /// Whether `inner` is `outer` or lies under it.
    pub fn contains(&self, outer: FrameId, inner: FrameId) -> bool {
        self.ancestor(inner, self[outer].depth) == outer
    }

    /// The frame that best stands for a function here: its costliest or, in a bottom-up flame, the
    /// one in the first row, which has all its callers under it.
    pub fn counterpart(&self, name: Name) -> Option<FrameId> {
        self.main_frames.get(&name).copied()
    }

    /// All but the root. Each comes after its parent.
    pub fn frames(&self) -> impl Iterator<Item = FrameId> + use<> {
        (1..self.frames.len() as u32).map(FrameId)
    }

    fn row_of(&self, frame: FrameId) -> &Range<usize> {
        &self.rows[self[frame].depth as usize]
    }

    fn find_main_frames(&self) -> FxHashMap<Name, FrameId> {
        let mut main_frames = FxHashMap::default();
        for frame in self.frames() {
            let main = main_frames.entry(self[frame].name).or_insert(frame);
            let is_settled = self.direction == Direction::Callers && self[*main].depth == 1;
            if !is_settled && self.amount(frame) > self.amount(*main) {
                *main = frame;
            }
        }
        main_frames
    }
}

/// Freeing a million frames takes longer than a key may, so it is done on another thread.
impl Drop for Flame {
    fn drop(&mut self) {
        let frames = std::mem::take(&mut self.frames);
        rayon::spawn(move || drop(frames));
    }
}

impl Index<FrameId> for Flame {
    type Output = Frame;

    fn index(&self, frame: FrameId) -> &Frame {
        &self.frames[frame.index()]
    }
}

/// The nodes of `tree` in breadth-first order, with the costliest of each node's children first.
fn lay_out(tree: &Trie<Tally>, cancel: &CancelToken) -> Cancellable<Vec<Frame>> {
    let amount = |node| tree[node].cost.cumulative;
    let mut children = vec![Vec::new(); tree.nodes().len()];
    for node in tree.nodes().skip(1) {
        children[tree.parent(node) as usize].push(node);
    }
    let root = Frame { tally: tree[ROOT], extent: 0.0..amount(ROOT).max(0.0), ..Frame::default() };
    let (mut frames, mut nodes) = (vec![root], vec![ROOT]);
    for parent in tree.nodes().map(FrameId) {
        cancel.check()?;
        let mut children = std::mem::take(&mut children[nodes[parent.index()] as usize]);
        children.sort_by(|&a, &b| amount(b).total_cmp(&amount(a)));
        let first_child = (!children.is_empty()).then_some(FrameId(frames.len() as u32));
        let frame = &mut frames[parent.index()];
        frame.first_child = first_child;
        let (depth, mut room) = (frame.depth + 1, frame.extent.clone());
        for node in children {
            // pprof allows negative costs, which take no room and may leave too little.
            let extent = room.start..room.end.min(room.start + amount(node).max(0.0));
            room.start = extent.end;
            let (name, tally) = (Name(tree.key(node)), tree[node]);
            frames.push(Frame { name, tally, parent, first_child: None, depth, extent });
            nodes.push(node);
        }
    }
    Ok(frames)
}
