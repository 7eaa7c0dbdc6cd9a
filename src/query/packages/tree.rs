//! The packages outside tests, grouped by the parts of their names, with their files as leaves.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::Arc;

use super::links::{self, Link, Weight};
use super::membership::Membership;
use super::{Package, Packages};
use crate::cancel::{CancelToken, Cancellable};
use crate::graph::names::ends_with_name;
use crate::graph::{FileId, FunctionId};
use crate::query::Analysis;

/// Groups are opened while a level has no more parts than this, which 24 lines have room for.
const FEW_PARTS: usize = 16;

pub struct PackageTree {
    pub analysis: Arc<Analysis>,
    pub packages: Packages,
    pub(super) membership: Membership,
    /// Each is followed by all that is inside it.
    nodes: Vec<Node>,
    /// By package. One that holds only test code has [`NodeId::TESTS`].
    package_nodes: Vec<NodeId>,
    /// By unit: its file, or [`NodeId::TESTS`].
    pub(super) unit_nodes: Vec<NodeId>,
    pub(super) package_links: Vec<Link<NodeId>>,
    pub(super) file_links: Vec<Link<NodeId>>,
}

/// A node's place in one tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(u32);

impl NodeId {
    /// All test code. It lies beside the root, and only calls.
    pub const TESTS: NodeId = NodeId(0);
    pub const ROOT: NodeId = NodeId(1);

    pub(super) fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NodeKind {
    /// Several packages whose names start alike.
    Group,
    Package,
    File,
    Tests,
}

/// Finds a node again in the tree of another graph.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NodeName {
    kind: NodeKind,
    name: String,
    package: String,
}

struct Node {
    content: Content,
    parent: Option<NodeId>,
    /// The first node that is not inside it.
    end: u32,
    package_count: usize,
}

enum Content {
    Group { name: String, separator: &'static str },
    Package(usize),
    File { package: usize, file: Option<FileId> },
    Tests,
}

impl PackageTree {
    pub fn new(analysis: Arc<Analysis>, cancel: &CancelToken) -> Cancellable<PackageTree> {
        let membership = Membership::new(&analysis, cancel)?;
        let links = links::between_units(&analysis, &membership, cancel)?;
        let packages = Packages::new(&membership, &links, cancel)?;
        let mut tree = PackageTree {
            nodes: Vec::new(),
            package_nodes: vec![NodeId::TESTS; packages.list.len()],
            unit_nodes: vec![NodeId::TESTS; membership.units.len()],
            package_links: Vec::new(),
            file_links: Vec::new(),
            analysis,
            packages,
            membership,
        };
        tree.add_nodes();
        cancel.check()?;
        tree.add_links(&links);
        Ok(tree)
    }

    fn add_nodes(&mut self) {
        let mut units = vec![Vec::new(); self.packages.list.len()];
        for (index, unit) in self.membership.units.iter().enumerate().filter(|it| !it.1.is_test) {
            units[unit.package].push(index);
        }
        let listed = self.packages.list.iter().enumerate().filter(|(_, it)| it.layer.is_some());
        let mut names = Vec::from_iter(
            listed.map(|(index, it)| (Vec::from_iter(it.name.split(it.separator)), index)),
        );
        names.sort_unstable();

        let nodes = &mut self.nodes;
        let mut add = |content, parent| {
            let package_count = usize::from(matches!(content, Content::Package(_)));
            nodes.push(Node { content, parent, end: nodes.len() as u32 + 1, package_count });
            NodeId(nodes.len() as u32 - 1)
        };
        add(Content::Tests, None);
        let mut stack = vec![(&names[..], None)];
        while let Some((names, parent)) = stack.pop() {
            match names {
                [] => drop(add(Content::Group { name: String::new(), separator: "" }, parent)),
                &[(_, package)] => {
                    let node = add(Content::Package(package), parent);
                    self.package_nodes[package] = node;
                    for &unit in &units[package] {
                        let file = self.membership.units[unit].file;
                        self.unit_nodes[unit] = add(Content::File { package, file }, Some(node));
                    }
                }
                [(first, _), .., (last, _)] => {
                    let shared = first.iter().zip(last).take_while(|(a, b)| a == b).count();
                    let packages = names.iter().map(|&(_, package)| &self.packages.list[package]);
                    let separator = usual_separator(packages);
                    let name = first[..shared].join(separator);
                    let group = add(Content::Group { name, separator }, parent);
                    let parts = names.chunk_by(|(a, _), (b, _)| {
                        a.get(shared).is_some() && a.get(shared) == b.get(shared)
                    });
                    stack.extend(parts.rev().map(|names| (names, Some(group))));
                }
            }
        }
        for index in (0..nodes.len()).rev() {
            if let Node { parent: Some(parent), end, package_count, .. } = nodes[index] {
                let parent = &mut nodes[parent.index()];
                parent.end = parent.end.max(end);
                parent.package_count += package_count;
            }
        }
    }

    fn add_links(&mut self, unit_links: &[Link]) {
        let between_files = unit_links.iter().map(|&Link { from, to, weight }| Link {
            from: self.unit_nodes[from],
            to: self.unit_nodes[to],
            weight,
        });
        self.file_links = between_files.filter(|link| link.to != NodeId::TESTS).collect();

        for (package, &from) in self.packages.list.iter().zip(&self.package_nodes) {
            for arrow in package.calls.iter().filter(|arrow| !arrow.is_only_in_tests()) {
                let (to, weight) = (self.package_nodes[arrow.to], arrow.weight);
                self.package_links.push(Link { from, to, weight });
            }
        }
        let mut from_tests = vec![Weight::default(); self.packages.list.len()];
        for link in self.file_links.iter().filter(|link| link.from == NodeId::TESTS) {
            if let Some(package) = self.package_index(link.to) {
                from_tests[package] += link.weight;
            }
        }
        let tested = from_tests.into_iter().zip(&self.package_nodes).filter(|it| it.0.sites() > 0);
        let link = |(weight, &to)| Link { from: NodeId::TESTS, to, weight };
        self.package_links.extend(tested.map(link));
    }

    pub fn kind(&self, node: NodeId) -> NodeKind {
        match self.node(node).content {
            Content::Group { .. } => NodeKind::Group,
            Content::Package(_) => NodeKind::Package,
            Content::File { .. } => NodeKind::File,
            Content::Tests => NodeKind::Tests,
        }
    }

    /// A package's name, what the names in a group start with, or a file's path.
    pub fn name(&self, node: NodeId) -> &str {
        match &self.node(node).content {
            Content::Group { name, .. } => name,
            Content::Package(package) => &self.packages.list[*package].name,
            Content::File { file: Some(file), .. } => self.analysis.graph().path(*file),
            Content::File { file: None, .. } => "(no file)",
            Content::Tests => "(tests)",
        }
    }

    /// What joins the parts of its name.
    pub fn separator(&self, node: NodeId) -> &'static str {
        match self.node(node).content {
            Content::Group { separator, .. } => separator,
            Content::Package(package) => self.packages.list[package].separator,
            Content::File { .. } | Content::Tests => "/",
        }
    }

    /// The package that `node` is, or that it is a file of.
    pub fn package(&self, node: NodeId) -> Option<&Package> {
        self.package_index(node).map(|package| &self.packages.list[package])
    }

    pub fn package_count(&self, node: NodeId) -> usize {
        self.node(node).package_count
    }

    /// How many files a package has outside tests.
    pub fn file_count(&self, package: NodeId) -> usize {
        self.range(package).len() - 1
    }

    /// Whether it is made of several things.
    pub fn has_parts(&self, node: NodeId) -> bool {
        self.children(node).nth(1).is_some()
    }

    pub fn contains(&self, outer: NodeId, inner: NodeId) -> bool {
        self.range(outer).contains(&inner.index())
    }

    /// The package that `function` counts for, unless it is test code.
    pub fn package_of(&self, function: FunctionId) -> Option<NodeId> {
        self.node(self.unit_nodes[self.membership.unit_of(function)?]).parent
    }

    /// The groups and packages whose names hold `text`, in any case. Those that end with it as a
    /// whole part come first, then the most depended on.
    pub fn search(&self, text: &str) -> Vec<NodeId> {
        let text = text.to_lowercase();
        let below_root = self.within(NodeId::ROOT).skip(1);
        let named =
            below_root.filter(|&node| !text.is_empty() && self.kind(node) != NodeKind::File);
        let mut found = Vec::from_iter(named.filter_map(|node| {
            let name = self.name(node).to_lowercase();
            let is_whole = ends_with_name(&name, &text);
            let dependents = self.package(node).map_or(0, |package| package.dependents);
            name.contains(&text).then_some((!is_whole, Reverse(dependents), node))
        }));
        found.sort_unstable();
        found.into_iter().map(|(.., node)| node).collect()
    }

    pub fn stable_name(&self, node: NodeId) -> NodeName {
        let package = self.package(node).map(|it| it.name.clone()).unwrap_or_default();
        NodeName { kind: self.kind(node), name: self.name(node).to_owned(), package }
    }

    pub fn find(&self, name: &NodeName) -> Option<NodeId> {
        let mut nodes = self.within(NodeId::ROOT).chain([NodeId::TESTS]);
        nodes.find(|&node| self.name(node) == name.name && self.stable_name(node) == *name)
    }

    /// What a level shows of `node`: its children, with some groups replaced by theirs. A group is
    /// replaced if it is nearly everything, as `org.gradle` is, or if there is room to spare.
    pub(super) fn parts(&self, node: NodeId) -> Vec<NodeId> {
        let mut parts = Vec::from_iter(self.children(node));
        while let Some(index) = (0..parts.len()).max_by_key(|&it| self.package_count(parts[it])) {
            let largest = parts[index];
            let dominates = self.dominates(largest, node);
            let fits = parts.len() - 1 + self.children(largest).count() <= FEW_PARTS;
            if self.kind(largest) != NodeKind::Group || !(dominates || fits) {
                break;
            }
            parts.splice(index..=index, self.children(largest));
        }
        parts
    }

    /// The innermost group that is nearly all of `node`, if there is one.
    pub fn dominant_group(&self, node: NodeId) -> Option<NodeId> {
        let inner = |&outer: &NodeId| self.children(outer).find(|&it| self.dominates(it, node));
        std::iter::successors(inner(&node), inner).last()
    }

    fn dominates(&self, inner: NodeId, outer: NodeId) -> bool {
        3 * self.package_count(inner) > 2 * self.package_count(outer)
    }

    /// The node whose level shows `node`, or the parts that `node` was replaced by.
    pub fn level_around(&self, node: NodeId) -> NodeId {
        let inner = |&level: &NodeId| {
            let mut parts = self.parts(level).into_iter();
            parts.find(|&part| part != node && self.contains(part, node))
        };
        std::iter::successors(Some(NodeId::ROOT), inner).last().unwrap_or(NodeId::ROOT)
    }

    pub(super) fn node_of_package(&self, package: usize) -> NodeId {
        self.package_nodes[package]
    }

    pub(super) fn package_index(&self, node: NodeId) -> Option<usize> {
        match self.node(node).content {
            Content::Package(package) | Content::File { package, .. } => Some(package),
            Content::Group { .. } | Content::Tests => None,
        }
    }

    /// `node`, and all that is inside it.
    pub(super) fn within(&self, node: NodeId) -> impl Iterator<Item = NodeId> + use<> {
        (node.0..self.node(node).end).map(NodeId)
    }

    fn range(&self, node: NodeId) -> Range<usize> {
        node.index()..self.node(node).end as usize
    }

    fn children(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        let inside = move |index: u32| (index < self.node(node).end).then_some(NodeId(index));
        std::iter::successors(inside(node.0 + 1), move |&child| inside(self.node(child).end))
    }

    fn node(&self, node: NodeId) -> &Node {
        &self.nodes[node.index()]
    }
}

/// A group may mix languages, as when a Rust crate has the name of a folder of C.
fn usual_separator<'p>(packages: impl Iterator<Item = &'p Package>) -> &'static str {
    let mut separators = Vec::from_iter(packages.map(|package| package.separator));
    separators.sort_unstable();
    separators.chunk_by(|a, b| a == b).max_by_key(|run| run.len()).map_or("", |run| run[0])
}
