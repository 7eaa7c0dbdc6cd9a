//! `callees` and `callers`: a tree in which each function's subtree appears once.

use std::iter;

use anyhow::{Result, bail};

use crate::cli::arguments::{self, DEFAULT_DEPTH, Format, Shared};
use crate::cli::page::{Line, OutputStyle, Role, none_of, percent, print_json};
use crate::cli::session::Session;
use crate::graph::{CallSite, Direction, FunctionId, Tags};
use crate::query::{
    self, Analysis, BlindSpot, Child, Depth, Fold, Link, NoAnswer, Node, Outline, Row, Tree,
    blind_spots, json,
};
use crate::text::{counted, grouped};

/// Enough to show what kind of function an unresolved call may mean. `--possible` lists them all.
const CANDIDATES_SHOWN: usize = 3;

/// Deeper rows give their depth as a number, or a long chain would print mostly spaces.
const MAX_INDENTS: usize = 32;

pub fn callers(arguments: &arguments::Tree, shared: &Shared) -> Result<()> {
    let session = Session::open(&arguments.question, shared)?;
    print(&session, session.function(&arguments.function)?, arguments, Direction::Callers)
}

pub fn callees(callees: &arguments::Callees, shared: &Shared) -> Result<()> {
    let (arguments, direction) = (&callees.tree, Direction::Callees);
    let mut session = Session::open(&arguments.question, shared)?;
    let mut root = session.function(&arguments.function)?;
    // Each file that is opened may lead to more, one level further down.
    let depth = arguments.depth.unwrap_or(DEFAULT_DEPTH);
    while callees.into_dependencies
        && let tree = Tree::new(&session.analysis, direction)
        && let outline = Outline::new(tree, root, Depth::AtMost(depth), &session.cancel)?
        && let paths @ [_, ..] = &query::unopened_in(&outline, depth)[..]
    {
        let name = session.analysis.snapshot.name(root);
        session.open_dependencies(paths)?;
        root = session.analysis.snapshot.find(&name).expect("opening removes no function");
    }
    print(&session, root, arguments, direction)
}

fn print(
    session: &Session,
    root: FunctionId,
    arguments: &arguments::Tree,
    direction: Direction,
) -> Result<()> {
    let analysis = &Analysis { sorts_by_cost: true, ..session.analysis.clone() };
    let leading_to = |pattern| query::leading_to(analysis, pattern, direction, &session.cancel);
    let leading = arguments.reaching.as_deref().map(leading_to).transpose()?;
    let tree = Tree { leading: leading.as_ref(), ..Tree::new(analysis, direction) };
    let depth = arguments.depth.map_or(Depth::ThenShortest(DEFAULT_DEPTH), Depth::AtMost);
    let outline = &Outline::new(tree, root, depth, &session.cancel)?;
    let unseen = || blind_spots::of_callers(analysis, root, &session.cancel);
    let spots = (direction == Direction::Callers).then(unseen).transpose()?;

    if session.wants_json() {
        print_json(&json::outline(outline, spots.as_deref()))?;
    } else {
        let spots = &spots.unwrap_or_default();
        let printer =
            Printer { outline, spots, style: session.style, lists_guesses: arguments.possible };
        let mut page = session.page().with_context(arguments.context.context);
        page.paragraph(|| printer.lines())?;
        if outline.hidden > 0 {
            page.note(Role::Faint, &format!("{} hidden", counted(outline.hidden, "row")))?;
        }
        page.blind_spots(spots)?;
        page.finish()?;
    }
    if let Some(pattern) = &arguments.reaching
        && tree.steps_left(Node::Function(root)).is_none()
    {
        let name = analysis.function(root).qualified();
        bail!(NoAnswer(format!("no branch of `{name}` leads to `{pattern}`")));
    }
    Ok(())
}

struct Printer<'a> {
    outline: &'a Outline<'a>,
    spots: &'a [BlindSpot],
    style: OutputStyle,
    lists_guesses: bool,
}

impl Printer<'_> {
    fn lines(&self) -> impl Iterator<Item = Line> {
        // For each ancestor of a row, whether it was the last of its siblings.
        let mut ancestry: Vec<bool> = Vec::new();
        let rows = self.outline.rows().flat_map(move |row| {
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
        self.cost_column(cost).name_as(Role::Heading, root).at(root.location())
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
                "it is in a dependency; add --into-dependencies to see its callees".to_owned()
            }
            // Its code may be compiled, or lie apart from its declaration.
            true => "no callees found".to_owned(),
            false => none_of(words, self.spots),
        };
        (hidden == 0 && tree.leading.is_none() && !tree.has_children(Node::Function(root)))
            .then(|| Line::indented().with(Role::Faint, &text))
    }

    /// None for a guess that is left out, and in a quickfix list, one for each call site.
    fn lines_of_row(&self, row: &Row, ancestry: &[bool]) -> Vec<Line> {
        let shown_count = match (row.parent, row.child.link) {
            _ if self.lists_guesses => row.sibling_count,
            (Node::PossibleCallers(_), _) => 0,
            (_, Link::Candidate) if row.sibling_count > CANDIDATES_SHOWN + 1 => CANDIDATES_SHOWN,
            _ => row.sibling_count,
        };
        if row.position < shown_count {
            let start = self.cost_column(self.outline.tree.cost(row.parent, row.child.node));
            let is_last = row.position + 1 == row.sibling_count;
            let (start, child) = (self.indent(start, ancestry, is_last), &row.child);
            match &row.child.sites[..] {
                sites @ [_, ..] if self.style.format == Format::Vimgrep => {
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
        if let Node::Function(function) = row.child.node
            && let count @ 2.. = self.outline.tree.analysis.graph().variants(function).count()
        {
            line = line.mark(Role::Faint, &format!("{} variants", grouped(count)));
        }
        match row.fold {
            Some(Fold::Recursion) => line.mark(Role::Indirect, "recursive"),
            Some(Fold::Repeat) => line.mark(Role::Faint, "shown elsewhere"),
            Some(Fold::Closed) => line.with(Role::Faint, &format!(" {}", glyphs.more)),
            None => line,
        }
    }
}
