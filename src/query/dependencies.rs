//! Which files of dependencies a tree of callees goes on into.

use std::collections::BTreeSet;

use super::Outline;
use crate::graph::{Function, Graph};

/// The file that holds `function`'s definition, if the graph does not have its calls yet.
pub fn unopened<'g>(graph: &'g Graph, function: Function<'g>) -> Option<&'g str> {
    function.definition().map(|it| it.path).filter(|path| !graph.is_opened(path))
}

/// Those that the root and the rows above `depth` are defined in.
pub fn unopened_in(outline: &Outline<'_>, depth: usize) -> Vec<String> {
    let graph = outline.tree.analysis.graph();
    let rows = outline.rows().filter(|row| row.depth < depth).map(|row| row.child.node.function());
    let paths = rows.chain([outline.root]).filter_map(|it| unopened(graph, graph.function(it)));
    BTreeSet::from_iter(paths).into_iter().map(String::from).collect()
}
