//! `callees` and `callers`: a tree in which each function's subtree appears once.

use anyhow::Result;
use serde_json::{Value, json};

use crate::cli::arguments::{self, DEFAULT_DEPTH, Format, Shared};
use crate::cli::page::{Line, Page, Role, percent};
use crate::cli::session::Session;
use crate::cli::{NoAnswer, json};
use crate::graph::{Direction, FunctionId, Graph};
use crate::query::{self, Child, Depth, Fold, Link, Node, Row, Tree};
use crate::text::{counted, grouped};

/// Enough to show what kind of function an unresolved call may mean. `--possible` lists them all.
const CANDIDATES_SHOWN: usize = 3;

/// Deeper rows give their depth as a number, or a long chain would print mostly spaces.
const MAX_INDENTS: usize = 32;

pub fn run(arguments: &arguments::Tree, direction: Direction, shared: &Shared) -> Result<()> {
    let session = Session::open(&arguments.question, shared)?;
    let Session { graph, ref filter, .. } = session;
    let root = session.function(&arguments.function)?;
    let targets =
        arguments.reaching.as_deref().map(|pattern| targets(graph, pattern)).transpose()?;
    let leading = targets.map(|targets| query::leading_to(graph, filter, &targets, direction));
    let tree = Tree { graph, filter, direction, leading: leading.as_ref() };
    let depth = arguments.depth.map_or(Depth::ThenShortest(DEFAULT_DEPTH), Depth::AtMost);
    let printer = Printer { session: &session, tree, root, lists_guesses: arguments.possible };
    let (rows, hidden) = tree.outline(root, depth, |parent, children| {
        if session.costs.is_some() {
            children.sort_by(|a, b| printer.cost(parent, b).total_cmp(&printer.cost(parent, a)));
        }
    });

    if session.wants_json() {
        json::print(&printer.json(&rows, hidden))?;
    } else {
        printer.page(&rows, hidden).print()?;
    }
    match &arguments.reaching {
        Some(pattern) if leading.as_ref().is_some_and(|leading| !leading.contains(root)) => {
            let name = graph.function(root).qualified();
            Err(NoAnswer(format!("no branch of `{name}` leads to `{pattern}`")).into())
        }
        _ => Ok(()),
    }
}

fn targets(graph: &Graph, pattern: &str) -> Result<Vec<FunctionId>> {
    let targets = query::select(graph, pattern)?;
    anyhow::ensure!(!targets.is_empty(), NoAnswer(format!("no function matches `{pattern}`")));
    Ok(targets)
}

struct Printer<'a> {
    session: &'a Session,
    tree: Tree<'a>,
    root: FunctionId,
    lists_guesses: bool,
}

impl Printer<'_> {
    fn page(&self, rows: &[Row], hidden: usize) -> Page<'static> {
        let Session { graph, look, ref costs, .. } = *self.session;
        let mut page = self.session.page();
        let root = graph.function(self.root);
        let cost = costs.as_ref().map(|costs| costs.function(self.root).cumulative);
        let line = self.cost_column(cost.unwrap_or(0.0)).name_as(Role::Heading, root);
        page.push(line.at(root.location()));

        // For each ancestor of a row, whether it was the last of its siblings.
        let mut ancestry: Vec<bool> = Vec::new();
        for run in rows.chunk_by(|a, b| a.parent == b.parent) {
            let shown = match (run[0].parent, run[0].child.link) {
                _ if self.lists_guesses => run.len(),
                (Node::PossibleCallers(_), _) => 0,
                (_, Link::Candidate) if run.len() > CANDIDATES_SHOWN + 1 => CANDIDATES_SHOWN,
                _ => run.len(),
            };
            for row in &run[..shown] {
                ancestry.truncate(row.depth - 1);
                let start = self.cost_column(self.cost(row.parent, &row.child));
                self.push_row(&mut page, self.indent(start, &ancestry, row.is_last), row);
                ancestry.push(row.is_last);
            }
            if (1..run.len()).contains(&shown) {
                let line = self.indent(self.cost_column(0.0), &ancestry[..run[0].depth - 1], true);
                let rest = counted(run.len() - shown, "more candidate");
                page.push(line.with(Role::Faint, &format!("{} {rest}", look.glyphs.more)));
            }
        }

        if hidden > 0 {
            page.paragraph(Line::of(Role::Faint, &format!("{} hidden", counted(hidden, "row"))));
        } else if self.tree.leading.is_none() && !self.tree.has_children(Node::Function(self.root))
        {
            let words = match self.tree.direction {
                Direction::Callees => "no callees",
                Direction::Callers => "no callers",
            };
            page.push(Line::indented().with(Role::Faint, words));
        }
        page
    }

    fn indent(&self, line: Line, ancestry: &[bool], is_last: bool) -> Line {
        let glyphs = self.session.look.glyphs;
        let branch = |is_last| if is_last { glyphs.last_branch } else { glyphs.branch };
        let drawn = ancestry.iter().take(MAX_INDENTS);
        let mut guides: String = drawn.map(|&was_last| branch(was_last)[1]).collect();
        guides += branch(is_last)[0];
        if ancestry.len() > MAX_INDENTS {
            guides += &format!("({}) ", ancestry.len() + 1);
        }
        line.with(Role::Guide, &guides)
    }

    fn push_row(&self, page: &mut Page<'_>, start: Line, row: &Row) {
        let Session { graph, look, .. } = *self.session;
        let Child { node, link, ref sites } = row.child;
        let function = graph.function(node.function());
        let steps_left = self.tree.leading.and_then(|leading| leading.get(function.id));
        let role = if steps_left == Some(0) { Role::Match } else { Role::Plain };
        let mut line = match link {
            Link::PossibleCallers { count } => {
                start.with(Role::Doubt, &counted(count, "possible caller"))
            }
            Link::Candidate => {
                start.name(function).mark(Role::Doubt, "candidate").at(function.location())
            }
            Link::Edge { kind, confidence } => {
                let line = start.name_as(role, function);
                line.edge_marks(graph, kind, confidence, &sites[0]).at_site(&sites[0])
            }
        };
        if look.format == Format::Vimgrep && !sites.is_empty() {
            return sites.iter().for_each(|site| page.push(line.clone().at_site(site)));
        }
        if sites.len() > 1 {
            line = line.with(Role::Faint, &format!(" {}{}", look.glyphs.times, sites.len()));
        }
        let variants = graph.variants(function.id).count();
        if variants > 1 && node == Node::Function(function.id) {
            line = line.mark(Role::Faint, &format!("{} variants", grouped(variants)));
        }
        page.push(match row.fold {
            Some(Fold::Recursion) => line.mark(Role::Indirect, "recursive"),
            Some(Fold::Repeat) => line.mark(Role::Faint, "shown elsewhere"),
            Some(Fold::Closed) => line.with(Role::Faint, &format!(" {}", look.glyphs.more)),
            None => line,
        });
    }

    /// What was measured on the edge between a row and its parent.
    fn cost(&self, parent: Node, child: &Child) -> f64 {
        let (Some(costs), Link::Edge { .. }) = (&self.session.costs, child.link) else {
            return 0.0;
        };
        let (parent, child) = (parent.function(), child.node.function());
        match self.tree.direction {
            Direction::Callees => costs.edge(parent, child),
            Direction::Callers => costs.edge(child, parent),
        }
    }

    /// Starts a line, with `amount` and its share if there is a profile.
    fn cost_column(&self, amount: f64) -> Line {
        let Some(costs) = &self.session.costs else { return Line::default() };
        let [amount, share] = match amount {
            0.0 => Default::default(),
            _ => [costs.format(amount), percent(costs.share(amount))],
        };
        Line::of(Role::Plain, &format!("{amount:>8}")).with(Role::Faint, &format!("{share:>7}  "))
    }

    fn json(&self, rows: &[Row], hidden: usize) -> Value {
        let graph = self.tree.graph;
        let row = |row: &Row| {
            let sites: Value = row.child.sites.iter().map(|site| json::site(graph, site)).collect();
            let (link, confidence) = match row.child.link {
                Link::Edge { kind, confidence } => (kind.name(), confidence.name()),
                Link::Candidate => ("candidate", "unresolved"),
                Link::PossibleCallers { .. } => ("possible-callers", "unresolved"),
            };
            let fold = row.fold.map(|fold| match fold {
                Fold::Recursion => "recursion",
                Fold::Repeat => "repeat",
                Fold::Closed => "closed",
            });
            let mut fields = json!({
                "depth": row.depth, "kind": link, "confidence": confidence, "sites": sites, "fold": fold,
            });
            if self.session.costs.is_some() {
                fields["cost"] = self.cost(row.parent, &row.child).into();
            }
            json::function_with(graph, row.child.node.function(), fields)
        };
        json!({
            "direction": self.tree.direction,
            "function": json::function(graph, self.root),
            "rows": rows.iter().map(row).collect::<Value>(),
            "hidden": hidden,
        })
    }
}
