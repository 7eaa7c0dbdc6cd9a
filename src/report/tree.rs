//! A tree of callees or callers, in which each function's subtree appears once.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::iter;

use super::{Layout, Line, OutputStyle, Page, Role, none_of, percent};
use crate::cancel::CancelToken;
use crate::graph::{CallSite, Direction, FunctionId, Tags};
use crate::query::{self, BlindSpot, Child, Fold, Link, Node, Outline, Row};
use crate::text::{counted, grouped};

/// Enough to show what kind of function an unresolved call may mean.
const CANDIDATES_SHOWN: usize = 3;

/// Deeper rows give their depth as a number, or a long chain would print mostly spaces.
const MAX_INDENTS: usize = 32;

/// How many to list of the candidates of an unresolved call, and of a function's possible callers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Guesses {
    /// The first candidates, and only a count of the possible callers.
    Few,
    All,
}

pub fn outline(
    page: &mut Page<'_, impl Write>,
    outline: &Outline<'_>,
    spots: &[BlindSpot],
    guesses: Guesses,
    cancel: &CancelToken,
) -> io::Result<()> {
    let printer = Printer { outline, spots, style: page.style, guesses };
    match page.style.layout {
        Layout::Compact { rows } => {
            let (nearest, left_out) = printer.nearest_rows(rows, cancel);
            page.compact_paragraph(&Vec::from_iter(printer.lines(nearest.into_iter())), left_out)?;
        }
        _ => page.paragraph(|| printer.lines(outline.rows()))?,
    }
    page.hidden(outline.hidden, "row")?;
    page.blind_spots(spots)
}

struct Printer<'a> {
    outline: &'a Outline<'a>,
    spots: &'a [BlindSpot],
    style: OutputStyle,
    guesses: Guesses,
}

impl Printer<'_> {
    /// The `limit` rows that are nearest to the root, in the order of reading, and how many are left
    /// out. A deep tree has millions, so it stops early if it is cancelled.
    fn nearest_rows(&self, limit: usize, cancel: &CancelToken) -> (Vec<Row>, usize) {
        let rows = self.outline.rows().take_while(|_| !cancel.is_cancelled());
        let (mut levels, mut count) = (BTreeMap::<usize, Vec<_>>::new(), 0);
        for row in rows
            .filter(|it| it.position <= self.listed_siblings(it) && self.listed_siblings(it) > 0)
        {
            let level = levels.entry(row.depth).or_default();
            level.extend((level.len() < limit).then_some((count, row)));
            count += 1;
        }
        let mut kept = Vec::from_iter(levels.into_values().flatten().take(limit));
        kept.sort_by_key(|&(place, _)| place);
        let (left_out, mut next_depth) = (count - kept.len(), 0);
        for (_, row) in kept.iter_mut().rev() {
            let tree = self.outline.tree.under(&row.child.narrowing);
            if next_depth <= row.depth
                && matches!(row.child.node, it @ Node::Function(_) if tree.has_children(it))
            {
                row.fold.get_or_insert(Fold::Closed);
            }
            next_depth = row.depth;
        }
        (kept.into_iter().map(|(_, row)| row).collect(), left_out)
    }

    fn lines(&self, rows: impl Iterator<Item = Row>) -> impl Iterator<Item = Line> {
        // For each ancestor of a row, whether it was the last of its siblings.
        let mut ancestry: Vec<bool> = Vec::new();
        let rows = rows.flat_map(move |row| {
            ancestry.truncate(row.depth - 1);
            let lines = self.lines_of_row(&row, &ancestry);
            ancestry.push(row.position + 1 == row.sibling_count);
            lines
        });
        iter::once(self.root_line()).chain(rows).chain(self.line_if_childless())
    }

    fn root_line(&self) -> Line {
        let analysis = self.outline.tree.analysis;
        let root = analysis.function(self.outline.root);
        let cost = analysis.costs().map_or(0.0, |costs| costs.function(root.id).cumulative);
        let line = self.cost_column(cost).name_as(Role::Heading, root).at(root.location());
        self.mark_variants(line, root.id)
    }

    fn line_if_childless(&self) -> Option<Line> {
        let Outline { tree, root, hidden, .. } = *self.outline;
        let words = match tree.direction {
            Direction::Callees => "callees",
            Direction::Callers => "callers",
        };
        let (graph, function) = (tree.analysis.graph(), tree.analysis.function(root));
        let text = match tree.direction == Direction::Callees && function.is(Tags::EXTERNAL) {
            true if query::unopened(graph, function).is_some() => {
                let option = self.style.option("into-dependencies");
                format!("it is in a dependency; add {option} to see its callees")
            }
            // Its code may be compiled, or lie apart from its declaration.
            true => "no callees found".to_owned(),
            false => none_of(words, self.spots),
        };
        (hidden == 0 && tree.leading.is_none() && !tree.has_children(Node::Function(root)))
            .then(|| Line::indented().with(Role::Faint, &text))
    }

    /// How many of `row` and its siblings are listed. A row after those counts the rest.
    fn listed_siblings(&self, row: &Row) -> usize {
        match (row.parent, row.child.link) {
            _ if self.guesses == Guesses::All => row.sibling_count,
            (Node::PossibleCallers(_), _) => 0,
            (_, Link::Candidate) if row.sibling_count > CANDIDATES_SHOWN + 1 => CANDIDATES_SHOWN,
            _ => row.sibling_count,
        }
    }

    /// None for a guess that is left out, and in a quickfix list, one for each call site.
    fn lines_of_row(&self, row: &Row, ancestry: &[bool]) -> Vec<Line> {
        let shown_count = self.listed_siblings(row);
        if row.position < shown_count {
            let start = self.cost_column(self.outline.tree.cost(row.parent, row.child.node));
            let is_last = row.position + 1 == row.sibling_count;
            let (start, child) = (self.indent(start, ancestry, is_last), &row.child);
            match &row.child.sites[..] {
                sites @ [_, ..] if self.style.layout == Layout::Quickfix => {
                    sites.chunks(1).map(|site| self.describe(start.clone(), child, site)).collect()
                }
                sites => vec![self.add_remarks(self.describe(start, child, sites), row)],
            }
        } else if row.position == shown_count && shown_count > 0 {
            let rest = counted(row.sibling_count - shown_count, "more candidate");
            let line = self.indent(self.cost_column(0.0), ancestry, true);
            vec![line.with(Role::Faint, &format!("{} {rest}", self.style.glyphs.more))]
        } else {
            Vec::new()
        }
    }

    /// Starts a line, with `amount` and its share if there is a profile.
    fn cost_column(&self, amount: f64) -> Line {
        let Some(costs) = self.outline.tree.analysis.costs() else { return Line::default() };
        let [amount, share] = match amount {
            0.0 => Default::default(),
            _ => [costs.format(amount), percent(costs.share(amount))],
        };
        Line::of(Role::Plain, &format!("{amount:>8}")).with(Role::Faint, &format!("{share:>7}  "))
    }

    fn indent(&self, line: Line, ancestry: &[bool], is_last: bool) -> Line {
        let glyphs = self.style.glyphs;
        let branch = |is_last| if is_last { glyphs.last_branch } else { glyphs.branch };
        let drawn = ancestry.iter().take(MAX_INDENTS);
        let mut guides: String = drawn.map(|&was_last| branch(was_last)[1]).collect();
        guides += branch(is_last)[0];
        if ancestry.len() > MAX_INDENTS {
            guides += &format!("({}) ", ancestry.len() + 1);
        }
        line.with(Role::Guide, &guides)
    }

    /// Adds the name, how `sites` tie it to its parent, and its position.
    fn describe(&self, line: Line, Child { node, link, .. }: &Child, sites: &[CallSite]) -> Line {
        let tree = self.outline.tree;
        let (graph, function) = (tree.analysis.graph(), tree.analysis.function(node.function()));
        match *link {
            Link::PossibleCallers { count } => {
                line.with(Role::Doubt, &counted(count, "possible caller"))
            }
            Link::Related(_) | Link::Removed { .. } => line.definition(function),
            Link::Candidate => {
                line.name(function).mark(Role::Doubt, "candidate").at(function.location())
            }
            Link::Edge { kind, confidence } => {
                let role =
                    if tree.steps_left(*node) == Some(0) { Role::Match } else { Role::Plain };
                let line = line.name_as(role, function);
                let line = line.row_marks(graph, kind, confidence, sites).at_site(&sites[0]);
                line.quoting(sites.iter().map(|it| it.location))
            }
        }
    }

    /// Adds the numbers of call sites and variants, and why the row is folded.
    fn add_remarks(&self, mut line: Line, row: &Row) -> Line {
        let (glyphs, site_count) = (self.style.glyphs, row.child.sites.len());
        if site_count > 1 {
            line = line.with(Role::Faint, &format!(" {}{site_count}", glyphs.times));
        }
        if let Node::Function(function) = row.child.node {
            line = self.mark_variants(line, function);
        }
        match row.fold {
            Some(Fold::Recursion) => line.mark(Role::Indirect, "recursive"),
            Some(Fold::Repeat) => line.mark(Role::Faint, "shown elsewhere"),
            Some(Fold::Closed) => line.with(Role::Faint, &format!(" {}", glyphs.more)),
            None => line,
        }
    }

    fn mark_variants(&self, line: Line, function: FunctionId) -> Line {
        match self.outline.tree.analysis.graph().variants(function).count() {
            count @ 2.. => line.mark(Role::Faint, &format!("{} variants", grouped(count))),
            _ => line,
        }
    }
}
