//! Opens the files of dependencies that a tree of callees goes on into.

use std::collections::BTreeSet;

use anyhow::{Context, Result};

use super::{Analysis, Depth, Outline, Tree};
use crate::cancel::CancelToken;
use crate::graph::{Direction, Function, FunctionId, Graph};

/// The file that holds `function`'s definition, if the graph does not have its calls yet.
pub fn unopened<'g>(graph: &'g Graph, function: Function<'g>) -> Option<&'g str> {
    function.definition().map(|it| it.path).filter(|path| !graph.is_opened(path))
}

/// An analysis that has the callees of `root` down to `depth`, inside dependencies too, and the id of
/// `root` in it. `open` makes an analysis that has the calls of some more files.
pub fn open_dependencies(
    mut analysis: Analysis,
    mut root: FunctionId,
    depth: usize,
    mut open: impl FnMut(&[String]) -> Result<Analysis>,
    cancel: &CancelToken,
) -> Result<(Analysis, FunctionId)> {
    // Each file that is opened may lead to more, one level further down.
    loop {
        let tree = Tree::new(&analysis, Direction::Callees);
        let paths = unopened_in(&Outline::new(tree, root, Depth::AtMost(depth), cancel)?, depth);
        if paths.is_empty() {
            return Ok((analysis, root));
        }
        let name = analysis.snapshot.name(root);
        analysis = open(&paths)?;
        root = analysis.snapshot.find(&name).context("the function was removed meanwhile")?;
    }
}

/// Those that the root and the rows above `depth` are defined in.
fn unopened_in(outline: &Outline<'_>, depth: usize) -> Vec<String> {
    let graph = outline.tree.analysis.graph();
    let rows = outline.rows().filter(|row| row.depth < depth).map(|row| row.child.node.function());
    let paths = rows.chain([outline.root]).filter_map(|it| unopened(graph, graph.function(it)));
    BTreeSet::from_iter(paths).into_iter().map(String::from).collect()
}
