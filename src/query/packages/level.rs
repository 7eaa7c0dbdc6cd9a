//! The parts of one group or package, in layers, with the arrows into and out of each.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use super::links::{Link, Weight};
use super::{NodeId, NodeKind, PackageTree};
use crate::cancel::{CancelToken, Cancellable};
use crate::graph::{Direction, layering};

pub struct Level {
    /// What these are the parts of.
    pub node: NodeId,
    /// From the first layer to the last.
    pub parts: Vec<Part>,
    /// The packages in it that most others call, however deep they lie.
    pub most_depended_on: Vec<NodeId>,
}

pub struct Part {
    pub node: NodeId,
    pub layer: usize,
    /// Its place, from 0, when the parts are ordered by the calls that cross their borders.
    pub rank: usize,
    /// How many packages call into it, or for a file, how many files. Tests do not count.
    pub dependents: usize,
    /// How many of its packages are in a cycle.
    pub cyclic_packages: usize,
    /// Whether another part calls it.
    pub is_called_in_level: bool,
    callers: Vec<LevelArrow>,
    callees: Vec<LevelArrow>,
}

/// All the calls between a part and something else.
#[derive(Clone, Copy, Debug)]
pub struct LevelArrow {
    /// Another part, a package outside the level, or the tests.
    pub far_end: NodeId,
    pub weight: Weight,
    /// It leads to a part in an earlier layer. Groups may call each other though no packages do, so
    /// this need not be a cycle.
    pub is_upward: bool,
    /// It holds calls that keep a cycle of packages together.
    pub is_cyclic: bool,
}

impl Part {
    /// The heaviest first, and the tests last.
    pub fn arrows(&self, direction: Direction) -> &[LevelArrow] {
        match direction {
            Direction::Callers => &self.callers,
            Direction::Callees => &self.callees,
        }
    }

    fn new(tree: &PackageTree, node: NodeId) -> Part {
        let packages = packages_in(tree, node).map(|package| &tree.packages.list[package]);
        let cyclic_packages = packages.filter(|package| package.cycle.is_some()).count();
        let (layer, rank, dependents, is_called_in_level, callers, callees) = Default::default();
        Part {
            node,
            layer,
            rank,
            dependents,
            cyclic_packages,
            is_called_in_level,
            callers,
            callees,
        }
    }

    fn traffic(&self) -> usize {
        let arrows = self.callers.iter().chain(&self.callees);
        arrows.filter(|it| it.far_end != NodeId::TESTS).map(|it| it.weight.sites()).sum()
    }
}

/// The links between two ends, added up.
#[derive(Default)]
struct Sum {
    weight: Weight,
    is_cyclic: bool,
}

impl Level {
    pub fn new(tree: &PackageTree, node: NodeId, cancel: &CancelToken) -> Cancellable<Level> {
        let mut parts = Vec::from_iter(tree.parts(node).into_iter().map(|it| Part::new(tree, it)));
        let sums = add_up_links(tree, node, &mut parts, cancel)?;
        let nodes = Vec::from_iter(parts.iter().map(|part| part.node));
        let index = |node: NodeId| nodes.binary_search(&node).ok();

        let edges = sums
            .iter()
            .filter_map(|(&(from, to), it)| Some(it.weight.edge(index(from)?, index(to)?)));
        let layers = layering::layers(parts.len(), &Vec::from_iter(edges), cancel)?;
        for ((from, to), Sum { weight, is_cyclic }) in sums {
            let (caller, callee) = (index(from), index(to));
            let is_upward = caller.zip(callee).is_some_and(|(from, to)| layers[to] < layers[from]);
            let arrow = |far_end| LevelArrow { far_end, weight, is_upward, is_cyclic };
            if let Some(part) = caller {
                parts[part].callees.push(arrow(to));
            }
            if let Some(part) = callee {
                parts[part].callers.push(arrow(from));
                parts[part].is_called_in_level |= caller.is_some();
            }
        }
        for (part, layer) in parts.iter_mut().zip(layers) {
            part.layer = layer;
            for arrows in [&mut part.callers, &mut part.callees] {
                arrows.sort_unstable_by_key(|it| {
                    (it.far_end == NodeId::TESTS, Reverse(it.weight.sites()), it.far_end)
                });
            }
        }
        parts.sort_by_cached_key(|part| Reverse(part.traffic()));
        parts.iter_mut().enumerate().for_each(|(rank, part)| part.rank = rank);
        parts.sort_by_key(|part| (part.layer, Reverse(part.dependents)));

        let ranked = tree.packages.most_depended_on(packages_in(tree, node));
        let most_depended_on = ranked.into_iter().map(|it| tree.node_of_package(it)).collect();
        Ok(Level { node, parts, most_depended_on })
    }
}

/// The sum for each pair of ends of which one at least is among `parts`, which are in order of
/// node. It also counts their dependents.
fn add_up_links(
    tree: &PackageTree,
    level: NodeId,
    parts: &mut [Part],
    cancel: &CancelToken,
) -> Cancellable<FxHashMap<(NodeId, NodeId), Sum>> {
    let links = match tree.kind(level) {
        NodeKind::Package => &tree.file_links,
        _ => &tree.package_links,
    };
    let (mut sums, mut dependents) = (FxHashMap::<_, Sum>::default(), FxHashSet::default());
    let is_inside = |node| tree.contains(level, node);
    for link in links.iter().filter(|link| is_inside(link.from) || is_inside(link.to)) {
        cancel.check()?;
        let part_around =
            |node| is_inside(node).then(|| parts.partition_point(|part| part.node <= node) - 1);
        let end = |node| match part_around(node) {
            Some(part) => parts[part].node,
            None => tree.package_index(node).map_or(node, |it| tree.node_of_package(it)),
        };
        let (from, to, callee) = (end(link.from), end(link.to), part_around(link.to));
        if from == to {
            continue;
        }
        let sum = sums.entry((from, to)).or_default();
        sum.weight += link.weight;
        sum.is_cyclic |= is_cyclic(tree, link);
        if let Some(part) = callee.filter(|_| from != NodeId::TESTS) {
            parts[part].dependents += usize::from(dependents.insert((link.from, part)));
        }
    }
    Ok(sums)
}

fn is_cyclic(tree: &PackageTree, link: &Link<NodeId>) -> bool {
    let ends = tree.package(link.from).zip(tree.package(link.to));
    !link.weight.is_doubtful()
        && ends.is_some_and(|(from, to)| from.is_in_cycle_with(to) && !std::ptr::eq(from, to))
}

fn packages_in(tree: &PackageTree, node: NodeId) -> impl Iterator<Item = usize> {
    let nodes = tree.within(node).filter(|&node| tree.kind(node) == NodeKind::Package);
    nodes.filter_map(|node| tree.package_index(node))
}
