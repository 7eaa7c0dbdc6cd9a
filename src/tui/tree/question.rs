//! What a tree is a tree of, and how each kind is grown.

use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
use serde::{Deserialize, Serialize};

use super::Tree;
use crate::graph::{Direction, FunctionId, Tags};
use crate::query::{self, Chain, Child, Depth, Link, Node};
use crate::tui::snapshot::{Lens, Name, Snapshot};

/// As many chains as can be compared on a screen or two.
const MAX_CHAINS: usize = 10;
/// A narrowed tree opens whole levels up to this many rows, and only shortest ways beyond.
const ROWS_OPENED_IN_FULL: usize = 60;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Question {
    Calls {
        root: Name,
        direction: Direction,
    },
    /// The branches that lead to whatever `pattern` selects.
    Reaching {
        root: Name,
        direction: Direction,
        pattern: String,
    },
    /// Between two functions, whichever way they run, or else from the entry points.
    Paths {
        from: Option<Name>,
        to: Name,
    },
    /// One chain of calls: a loop, or how a change reaches a test.
    Chain {
        start: Name,
        through: Vec<Name>,
    },
}

impl Question {
    /// The tree to show first: the callees, unless they cannot be known.
    pub fn about(snapshot: &Snapshot, function: FunctionId) -> Question {
        let is_external = snapshot.graph.function(function).is(Tags::EXTERNAL);
        let direction = if is_external { Direction::Callers } else { Direction::Callees };
        Question::Calls { root: snapshot.name(function), direction }
    }

    pub fn direction(&self) -> Direction {
        match self {
            Question::Calls { direction, .. } | Question::Reaching { direction, .. } => *direction,
            Question::Paths { .. } | Question::Chain { .. } => Direction::Callees,
        }
    }

    /// Whether answering may visit the whole graph.
    pub fn is_slow(&self) -> bool {
        matches!(self, Question::Reaching { .. } | Question::Paths { .. })
    }

    /// Whether the answer is all that there is to open.
    pub(super) fn has_fixed_rows(&self) -> bool {
        matches!(self, Question::Paths { .. } | Question::Chain { .. })
    }

    pub(super) fn answer(&self, lens: Arc<Lens>) -> Result<Tree> {
        let find = |name: &Name| {
            lens.snapshot.find(name).with_context(|| format!("{} is gone", name.qualified))
        };
        let tree_of = |root| Tree::new(lens.clone(), self.clone(), root);
        match self {
            Question::Calls { root, .. } => {
                let root = find(root)?;
                let mut tree = tree_of(root);
                let branch = tree.graft_root(root);
                tree.branches[branch].is_open = true;
                Ok(tree)
            }
            Question::Reaching { root, pattern, .. } => {
                let root = find(root)?;
                narrowed(tree_of(root), root, pattern)
            }
            Question::Paths { from, to } => {
                let chains = chains(&lens, from.as_ref().map(find).transpose()?, find(to)?)?;
                let mut tree = tree_of(chains[0].start);
                for chain in chains {
                    let root = tree.graft_root(chain.start);
                    chain.steps.iter().fold(root, |branch, step| {
                        let link =
                            Link::Edge { kind: step.site.kind, confidence: step.site.confidence };
                        let node = Node::Function(step.callee);
                        tree.graft(branch, Child { node, link, sites: [step.site].into() })
                    });
                }
                Ok(tree)
            }
            Question::Chain { start, through } => {
                let mut caller = find(start)?;
                let mut tree = tree_of(caller);
                let mut branch = tree.graft_root(caller);
                for callee in through.iter().map_while(|name| lens.snapshot.find(name)) {
                    let Some(child) = call_to(&lens, caller, callee) else { break };
                    (branch, caller) = (tree.graft(branch, child), callee);
                }
                Ok(tree)
            }
        }
    }
}

/// Never empty.
fn chains(lens: &Lens, from: Option<FunctionId>, to: FunctionId) -> Result<Vec<Chain>> {
    let (graph, filter) = (lens.graph(), &lens.filter);
    let some = |chains: Vec<Chain>| Some(chains).filter(|chains| !chains.is_empty());
    let name = |function| lens.function(function).short();
    match from {
        Some(from) => some(query::paths(graph, filter, from, to, MAX_CHAINS))
            .or_else(|| some(query::paths(graph, filter, to, from, MAX_CHAINS)))
            .ok_or_else(|| anyhow!("no path between {} and {}", name(from), name(to))),
        None => some(query::paths_from_entries(graph, filter, to, MAX_CHAINS))
            .ok_or_else(|| anyhow!("no entry point reaches {}", name(to))),
    }
}

fn narrowed(mut tree: Tree, root: FunctionId, pattern: &str) -> Result<Tree> {
    let (lens, direction) = (tree.lens.clone(), tree.direction());
    let targets = query::select(lens.graph(), pattern)?;
    ensure!(!targets.is_empty(), "no function matches `{pattern}`");
    let leading = query::leading_to(lens.graph(), &lens.filter, &targets, direction);

    let whole = lens.tree(direction, Some(&leading));
    let nearest_first =
        |_, rows: &mut [Child]| rows.sort_by_key(|it| leading.get(it.node.function()));
    let outline = |depth| whole.outline(root, Depth::ThenShortest(depth), nearest_first).0;
    let mut rows = outline(1);
    let branch = if direction == Direction::Callees { "callee" } else { "caller" };
    ensure!(
        !rows.is_empty(),
        "no {branch} of {} leads to `{pattern}`",
        lens.function(root).short()
    );
    for depth in 2..ROWS_OPENED_IN_FULL {
        let is_room = |rows: &[_]| rows.len() <= ROWS_OPENED_IN_FULL;
        match is_room(&rows).then(|| outline(depth)) {
            Some(deeper) if is_room(&deeper) => rows = deeper,
            _ => break,
        }
    }

    let mut way = vec![tree.graft_root(root)];
    for row in rows {
        way.truncate(row.depth);
        way.push(tree.graft(way[row.depth - 1], row.child));
    }
    tree.leading = Some(Arc::new(leading));
    Ok(tree)
}

/// The row for `callee` under any variant of `caller`.
fn call_to(lens: &Lens, caller: FunctionId, callee: FunctionId) -> Option<Child> {
    let graph = lens.graph();
    let callees = |variant| lens.tree(Direction::Callees, None).children(Node::Function(variant));
    let mut rows = graph.variants(caller).flat_map(|variant| callees(variant).rows);
    rows.find(|row| graph.variants(callee).any(|variant| variant == row.node.function()))
}
