//! The questions whose answer is a tree, and how each tree is built.

use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::Tree;
use crate::cancel::{CancelToken, Cancellable};
use crate::graph::{Direction, FunctionId, SymbolKind, Tags};
use crate::query::{
    self, Analysis, Child, Depth, Link, NoPath, Node, Order, Outline, Paths, Route, Snapshot,
    StableName,
};

/// As many chains as can be compared on a screen or two.
const MAX_CHAINS: usize = 10;
/// A narrowed tree opens whole levels up to this many rows, and only shortest ways beyond.
const ROWS_OPENED_IN_FULL: usize = 60;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Question {
    /// The callers of a symbol that is no function are those who use it.
    Calls { root: StableName, direction: Direction },
    /// The branches that lead to whatever `pattern` selects.
    Reaching { root: StableName, direction: Direction, pattern: String },
    /// Between two functions, whichever way they run, or else from the entry points.
    Paths {
        from: Option<StableName>,
        to: StableName,
        /// The steps not to take, each a caller and its callee.
        #[serde(default)]
        avoided: Vec<(StableName, StableName)>,
    },
    /// One chain of calls: a loop, or how a change reaches a test.
    Chain { start: StableName, through: Vec<StableName> },
    /// Its supertypes, subtypes and members.
    Type { root: StableName },
    /// What a function reads, writes and constructs.
    Data { root: StableName },
}

impl Question {
    /// The tree to show first: the callees, unless they cannot be known.
    pub fn about(snapshot: &Snapshot, function: FunctionId) -> Question {
        let is_external = snapshot.graph.function(function).is(Tags::EXTERNAL);
        let direction = if is_external { Direction::Callers } else { Direction::Callees };
        Question::towards(snapshot, function, direction)
    }

    /// A type has its hierarchy in place of callees, and a field has only its uses.
    pub fn towards(snapshot: &Snapshot, symbol: FunctionId, direction: Direction) -> Question {
        let root = snapshot.name(symbol);
        match (snapshot.graph.function(symbol).kind(), direction) {
            (SymbolKind::Function, _) if symbol.is_symbol() => Question::Data { root },
            (SymbolKind::Function, _) => Question::Calls { root, direction },
            (SymbolKind::Type, Direction::Callees) => Question::Type { root },
            _ => Question::Calls { root, direction: Direction::Callers },
        }
    }

    pub fn direction(&self) -> Direction {
        match self {
            Question::Calls { direction, .. } | Question::Reaching { direction, .. } => *direction,
            _ => Direction::Callees,
        }
    }

    /// What the tree is narrowed by. Empty if it is not narrowed.
    pub fn pattern(&self) -> &str {
        match self {
            Question::Reaching { pattern, .. } => pattern,
            _ => "",
        }
    }

    /// Whether answering may visit the whole graph.
    pub fn is_slow(&self) -> bool {
        !matches!(self, Question::Calls { .. } | Question::Chain { .. })
    }

    /// Whether the tree has the rows of the answer only, so that no row opens to show more.
    pub(super) fn has_fixed_rows(&self) -> bool {
        !matches!(self, Question::Calls { .. } | Question::Reaching { .. })
    }

    pub(super) fn answer(&self, analysis: Arc<Analysis>, cancel: &CancelToken) -> Result<Tree> {
        let find = |name: &StableName| {
            analysis.snapshot.find(name).with_context(|| format!("{} is gone", name.qualified))
        };
        let tree_of = |root| Tree::new(analysis.clone(), self.clone(), root);
        match self {
            Question::Calls { root, .. } => {
                let root = find(root)?;
                let mut tree = tree_of(root);
                let branch = tree.graft_root(root);
                tree.branches[branch].is_open = true;
                Ok(tree)
            }
            Question::Type { root } => {
                let root = find(root)?;
                let mut tree = tree_of(root);
                tree.graft_type(root);
                Ok(tree)
            }
            Question::Data { root } => {
                let root = find(root)?;
                let mut tree = tree_of(root);
                tree.graft_data(root, cancel)?;
                Ok(tree)
            }
            Question::Reaching { root, pattern, .. } => {
                let root = find(root)?;
                narrowed(tree_of(root), root, pattern, cancel)
            }
            Question::Paths { from, to, avoided } => {
                let from = from.as_ref().map(find).transpose()?;
                let mut route = Route::new(from, find(to)?);
                let steps = avoided.iter().map(|step| find(&step.0).ok().zip(find(&step.1).ok()));
                route.avoided_steps.extend(steps.flatten());
                let Paths { chains, is_truncated, .. } = paths(&analysis, &route, cancel)?;
                let mut tree = tree_of(chains[0].start);
                tree.warning = is_truncated.then_some(Paths::TRUNCATED);
                for chain in chains {
                    let root = tree.graft_root(chain.start);
                    chain.steps.iter().fold(root, |branch, step| {
                        let link =
                            Link::Edge { kind: step.site.kind, confidence: step.site.confidence };
                        let node = Node::Function(step.callee);
                        tree.graft(branch, Child::new(node, link, [step.site]))
                    });
                }
                Ok(tree)
            }
            Question::Chain { start, through } => {
                let mut caller = find(start)?;
                let mut tree = tree_of(caller);
                let mut branch = tree.graft_root(caller);
                for callee in through.iter().map_while(|name| analysis.snapshot.find(name)) {
                    let Some(child) = tree.source().row_between(caller, callee) else { break };
                    (branch, caller) = (tree.graft(branch, child), callee);
                }
                Ok(tree)
            }
        }
    }
}

/// Along `route` or, if there are none, the other way. There is at least one chain.
fn paths(analysis: &Analysis, route: &Route, cancel: &CancelToken) -> Result<Paths> {
    let name = |function| analysis.function(function).label();
    let paths = query::paths_along(analysis, route, MAX_CHAINS, cancel)?;
    if !paths.chains.is_empty() {
        return Ok(paths);
    }
    ensure!(route.avoided_steps.is_empty(), "no path is left without that step");
    let &Route { from, to, .. } = route;
    let Some(from) = from else { bail!("no entry point reaches {}", name(to)) };
    let hint = match query::why_no_path(analysis, route, cancel)? {
        Some(NoPath::Reversed) => {
            return Ok(query::paths(analysis, Some(to), from, MAX_CHAINS, cancel)?);
        }
        Some(NoPath::Hidden) => NoPath::HIDDEN,
        _ => "",
    };
    bail!("no path between {} and {}{hint}", name(from), name(to))
}

fn narrowed(mut tree: Tree, root: FunctionId, pattern: &str, cancel: &CancelToken) -> Result<Tree> {
    let (analysis, direction) = (&tree.analysis.clone(), tree.direction());
    let leading = query::leading_to(analysis, pattern, direction, cancel)?;
    let source = query::Tree {
        leading: Some(&leading),
        order: Order::NearestTarget,
        ..query::Tree::new(analysis, direction)
    };
    let first_rows = |depth, limit| -> Cancellable<Vec<_>> {
        let outline = Outline::new(source, root, Depth::ThenShortest(depth), cancel)?;
        outline.rows().take(limit).map(|row| cancel.check().map(|()| row)).collect()
    };

    let mut rows = first_rows(1, usize::MAX)?;
    let branch = if direction == Direction::Callees { "callee" } else { "caller" };
    let root_name = analysis.function(root).label();
    ensure!(!rows.is_empty(), "no {branch} of {root_name} leads to `{pattern}`");
    if rows.len() <= ROWS_OPENED_IN_FULL {
        for depth in 2..ROWS_OPENED_IN_FULL {
            match first_rows(depth, ROWS_OPENED_IN_FULL + 1)? {
                deeper if deeper.len() <= ROWS_OPENED_IN_FULL => rows = deeper,
                _ => break,
            }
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
