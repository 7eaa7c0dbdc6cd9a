//! The map's three columns: how much of each package is shown, and what is selected.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::graph::{Direction, FunctionId, Tags, Timing};
use crate::query::{Analysis, Child, Node, Order, Tree};
use crate::text::grouped;
use crate::tui::widgets::cursor::Cursor;
use crate::tui::widgets::labels;

/// However many packages there are, each starts with this many names.
const MIN_MEMBERS_SHOWN: usize = 2;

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
    /// That of its longest name.
    pub width: usize,
}

pub struct Package {
    pub name: String,
    pub members: Vec<Child>,
    /// How many of the first members have a line.
    pub shown: usize,
}

/// One line of a side. The numbers are the indexes of a package and of one of its members.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MapLine {
    Heading(usize),
    Member(usize, usize),
}

impl Map {
    /// A side that would be taller than `height` starts with the first few of each package.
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
            let shown = |it: &Package| if it.is_whole() { usize::MAX } else { it.shown };
            let was_shown =
                FxHashMap::from_iter(old.packages.iter().map(|it| (&it.name, shown(it))));
            for package in &mut side.packages {
                let shown = was_shown.get(&package.name).unwrap_or(&package.shown);
                package.shown = package.members.len().min(*shown);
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
            let name = labels::home(analysis.function(row.node.function()));
            let number = *numbers.entry(name).or_insert(packages.len());
            if number == packages.len() {
                packages.push(Package { name: name.into(), members: Vec::new(), shown: 0 });
            }
            packages[number].members.push(row);
        }
        let home = labels::home(analysis.function(centre));
        packages.sort_by_key(|package| {
            let first = analysis.function(package.members[0].node.function());
            (
                first.is(Tags::EXTERNAL | Tags::UNRESOLVED),
                first.is(Tags::TEST),
                package.name != home,
            )
        });
        let lines = |most: usize| packages.iter().map(|it| 1 + it.members.len().min(most)).sum();
        let most = (MIN_MEMBERS_SHOWN..height).take_while(|&most| height >= lines(most)).last();
        let most = if packages.len() == 1 { usize::MAX } else { most.unwrap_or(MIN_MEMBERS_SHOWN) };
        packages.iter_mut().for_each(|it| it.shown = it.members.len().min(most));

        let heading = |it: &Package| it.name.len() + it.rest().len();
        let name = |row: &Child| {
            let timing = Timing::label(&row.sites).map_or(0, |it| it.len() + 1);
            labels::name_width(analysis.function(row.node.function()))
                + timing
                + if analysis.is_added_call(row) { "added ".len() } else { 0 }
        };
        let widths =
            packages.iter().flat_map(|it| it.members.iter().map(name).chain([heading(it)]));
        let (width, hidden) = (widths.max().unwrap_or(0), children.hidden);
        let mut side =
            Side { packages, lines: Vec::new(), cursor: Cursor::default(), hidden, width };
        side.lay_out();
        side.cursor.selected = side.lines.len().min(1);
        side
    }

    /// Moves by lines, and on past the headings that hide nothing.
    pub fn step(&mut self, rows: isize) {
        self.cursor.step_to_stop(rows, &self.lines, |line| match *line {
            MapLine::Heading(package) => !self.packages[package].is_whole(),
            MapLine::Member(..) => true,
        });
    }

    /// Shows all of the selected package, or if all is shown, none of it.
    pub fn toggle(&mut self) {
        let (package, lines_above) = match self.lines.get(self.cursor.selected) {
            Some(&MapLine::Heading(package)) => (&mut self.packages[package], 0),
            Some(&MapLine::Member(package, member)) => (&mut self.packages[package], member + 1),
            None => return,
        };
        package.shown = if package.is_whole() { 0 } else { package.members.len() };
        self.cursor.selected -= if package.is_whole() { 0 } else { lines_above };
        self.lay_out();
    }

    /// The blank lines above a side that is shorter than `height`.
    pub fn padding(&self, height: usize) -> usize {
        height.saturating_sub(self.lines.len()) / 2
    }

    fn lay_out(&mut self) {
        self.lines.clear();
        for (number, package) in self.packages.iter().enumerate() {
            self.lines.push(MapLine::Heading(number));
            self.lines.extend((0..package.shown).map(|it| MapLine::Member(number, it)));
        }
        self.step(0);
    }
}

impl Package {
    /// What its heading says of the members that have no line.
    pub fn rest(&self) -> String {
        match self.members.len() - self.shown {
            0 => String::new(),
            count => format!(" ▸ {} more", grouped(count)),
        }
    }
    pub fn is_whole(&self) -> bool {
        self.shown == self.members.len()
    }
}
