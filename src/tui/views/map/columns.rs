//! The map's three columns: which packages are folded, and what is selected.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::graph::{Direction, FunctionId};
use crate::query::{Analysis, Child, Node, Order, Tree};
use crate::tui::widgets::cursor::Cursor;

pub struct Map {
    pub analysis: Arc<Analysis>,
    pub centre: FunctionId,
    /// The side that has the selection, or `None` for the centre.
    pub column: Option<Direction>,
    /// False until the callers and callees have been found.
    pub has_sides: bool,
    callers: Side,
    callees: Side,
}

#[derive(Default)]
pub struct Side {
    pub packages: Vec<Package>,
    pub lines: Vec<MapLine>,
    pub cursor: Cursor,
    pub hidden: usize,
}

pub struct Package {
    pub name: String,
    pub members: Vec<Child>,
    is_open: bool,
}

/// One line of a side. The numbers are the indexes of a package and of one of its members.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MapLine {
    Folded(usize),
    BoxTop(usize),
    Member(usize, usize),
    BoxBottom,
}

impl Map {
    /// A side that would be taller than `height` starts with its packages folded.
    pub fn new(analysis: Arc<Analysis>, centre: FunctionId, height: usize) -> Map {
        let callers = Side::new(&analysis, centre, Direction::Callers, height);
        let callees = Side::new(&analysis, centre, Direction::Callees, height);
        Map { analysis, centre, column: None, has_sides: true, callers, callees }
    }

    pub fn without_sides(analysis: Arc<Analysis>, centre: FunctionId) -> Map {
        let (callers, callees) = Default::default();
        Map { analysis, centre, column: None, has_sides: false, callers, callees }
    }

    pub fn side(&self, direction: Direction) -> &Side {
        match direction {
            Direction::Callers => &self.callers,
            Direction::Callees => &self.callees,
        }
    }

    pub fn side_mut(&mut self, direction: Direction) -> &mut Side {
        match direction {
            Direction::Callers => &mut self.callers,
            Direction::Callees => &mut self.callees,
        }
    }

    /// The caller or callee that is selected, if one is.
    pub fn selected(&self) -> Option<&Child> {
        let side = self.side(self.column?);
        match *side.lines.get(side.cursor.selected)? {
            MapLine::Member(package, member) => Some(&side.packages[package].members[member]),
            _ => None,
        }
    }

    /// Moves one column toward a side. Past the side, it yields the function to centre on.
    pub fn move_toward(&mut self, direction: Direction) -> Option<FunctionId> {
        match self.column {
            None => {
                self.column = Some(direction).filter(|_| !self.side(direction).lines.is_empty())
            }
            Some(column) if column != direction => self.column = None,
            Some(_) => match self.selected() {
                Some(child) => return Some(child.node.function()),
                None => self.side_mut(direction).toggle(),
            },
        }
        None
    }

    /// Keeps the folds and the selection of the same map on an older graph.
    pub fn arrange_as(&mut self, old: &Map) {
        for direction in [Direction::Callers, Direction::Callees] {
            let (side, old) = (self.side_mut(direction), old.side(direction));
            let was_open: FxHashMap<_, _> =
                old.packages.iter().map(|package| (&package.name, package.is_open)).collect();
            for package in &mut side.packages {
                package.is_open = was_open.get(&package.name).copied().unwrap_or(package.is_open);
            }
            side.cursor = old.cursor;
            side.lay_out();
        }
        self.column = old.column.filter(|&column| !self.side(column).lines.is_empty());
    }
}

impl Side {
    fn new(analysis: &Analysis, centre: FunctionId, direction: Direction, height: usize) -> Side {
        let tree = Tree { order: Order::NearestImplementation, ..Tree::new(analysis, direction) };
        let mut children = tree.children(Node::Function(centre));
        children.rows.retain(|row| matches!(row.node, Node::Function(_)));
        let (mut packages, mut numbers) = (Vec::new(), FxHashMap::default());
        for row in children.rows {
            let name = analysis.function(row.node.function()).package();
            let number = *numbers.entry(name).or_insert(packages.len());
            if number == packages.len() {
                packages.push(Package { name: name.into(), members: Vec::new(), is_open: true });
            }
            packages[number].members.push(row);
        }
        let lines_when_open: usize = packages.iter().map(|it| it.members.len() + 2).sum();
        if lines_when_open > height && packages.len() > 1 {
            packages.sort_by_key(|package| std::cmp::Reverse(package.members.len()));
            packages.iter_mut().for_each(|package| package.is_open = false);
        }
        let (cursor, hidden) = (Cursor::default(), children.hidden);
        let mut side = Side { packages, lines: Vec::new(), cursor, hidden };
        side.lay_out();
        side
    }

    /// Moves by lines, and on past the edges of boxes.
    pub fn step(&mut self, rows: isize) {
        self.cursor.step(rows, self.lines.len());
        let is_stop = |&line: &usize| {
            matches!(self.lines.get(line), Some(MapLine::Folded(_) | MapLine::Member(..)))
        };
        let below = (self.cursor.selected..self.lines.len()).find(is_stop);
        let above = (0..=self.cursor.selected).rfind(is_stop);
        self.cursor.selected =
            if rows < 0 { above.or(below) } else { below.or(above) }.unwrap_or(0);
    }

    /// Folds or unfolds the selected package.
    pub fn toggle(&mut self) {
        let (package, lines_above) = match self.lines.get(self.cursor.selected) {
            Some(&MapLine::Folded(package)) => (package, 0),
            Some(&MapLine::Member(package, member)) => (package, member + 1),
            _ => return,
        };
        self.packages[package].is_open ^= true;
        self.cursor.selected -= lines_above;
        self.lay_out();
    }

    /// The blank lines above a side that is shorter than `height`.
    pub fn padding(&self, height: usize) -> usize {
        height.saturating_sub(self.lines.len()) / 2
    }

    fn lay_out(&mut self) {
        self.lines.clear();
        for (number, package) in self.packages.iter().enumerate() {
            if package.is_open {
                self.lines.push(MapLine::BoxTop(number));
                self.lines.extend((0..package.members.len()).map(|it| MapLine::Member(number, it)));
                self.lines.push(MapLine::BoxBottom);
            } else {
                self.lines.push(MapLine::Folded(number));
            }
        }
        self.step(0);
    }
}
