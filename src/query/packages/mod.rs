//! Which package calls which.
//!
//! [`packages`] gives the real packages, with their layers and cycles. A [`PackageTree`] groups them
//! by name, and shows one [`Level`] of the groups at a time.

mod calls;
mod json;
mod level;
mod links;
mod membership;
mod naming;
mod tree;

use std::cmp::Reverse;
use std::collections::BTreeMap;

pub use calls::{Call, Calls};
pub use level::{Level, LevelArrow, Part};
pub use links::Weight;
pub use tree::{NodeId, NodeKind, NodeName, PackageTree};

use super::Analysis;
use crate::cancel::{CancelToken, Cancellable};
use crate::graph::layering::{self, WeightedEdge};
use links::Link;
use membership::Membership;

pub struct Packages {
    /// In order of name. A package is known by its index here.
    pub list: Vec<Package>,
    /// The groups of packages that can all reach each other, the largest first.
    pub cycles: Vec<Vec<usize>>,
    /// How many of the tree's functions the filter left out.
    pub hidden: usize,
}

pub struct Package {
    pub name: String,
    /// What joins the parts of the name.
    separator: &'static str,
    /// From 0. A package that holds only test code has none.
    pub layer: Option<usize>,
    /// Its index in [`Packages::cycles`].
    pub cycle: Option<usize>,
    /// How many packages call it, other than from tests.
    pub dependents: usize,
    /// The heaviest first.
    pub calls: Vec<Arrow>,
}

/// All the calls from one package to another.
#[derive(Clone, Copy, Debug, Default)]
pub struct Arrow {
    pub to: usize,
    /// The sites that have test code at neither end. Only they decide layers and cycles.
    pub weight: Weight,
    pub test_sites: usize,
}

pub fn packages(analysis: &Analysis, cancel: &CancelToken) -> Cancellable<Packages> {
    let membership = Membership::new(analysis, cancel)?;
    Packages::new(&membership, &links::between_units(analysis, &membership, cancel)?, cancel)
}

impl Packages {
    fn new(membership: &Membership, links: &[Link], cancel: &CancelToken) -> Cancellable<Packages> {
        let count = membership.packages.len();
        let arrows = arrows(membership, links);
        let edges = arrows.iter().enumerate().flat_map(|(from, arrows)| {
            let outside_tests = arrows.iter().filter(|arrow| !arrow.is_only_in_tests());
            outside_tests.map(move |arrow| arrow.weight.edge(from, arrow.to))
        });
        let edges = Vec::from_iter(edges);
        let layers = layering::layers(count, &edges, cancel)?;
        let cycles = layering::cycles(count, &edges);

        let mut list = Vec::from_iter(membership.packages.iter().zip(arrows).map(|(it, calls)| {
            let (name, separator) = (it.name.clone(), it.separator);
            Package { name, separator, layer: None, cycle: None, dependents: 0, calls }
        }));
        for unit in membership.units.iter().filter(|unit| !unit.is_test) {
            list[unit.package].layer = Some(layers[unit.package]);
        }
        for &WeightedEdge { to, .. } in &edges {
            list[to].dependents += 1;
        }
        for (cycle, members) in cycles.iter().enumerate() {
            members.iter().for_each(|&member| list[member].cycle = Some(cycle));
        }
        Ok(Packages { list, cycles, hidden: membership.hidden })
    }

    /// From the first layer to the last, then those that hold only test code.
    pub fn in_layers(&self) -> Vec<&Package> {
        let mut packages = Vec::from_iter(&self.list);
        packages.sort_by_key(|package| package.layer.unwrap_or(usize::MAX));
        packages
    }

    /// Those of `among` that most packages call, the first first.
    pub fn most_depended_on(&self, among: impl Iterator<Item = usize>) -> Vec<usize> {
        /// As many as a line has room for.
        const COUNT: usize = 3;
        let mut ranked = Vec::from_iter(among.filter(|&it| self.list[it].dependents > 0));
        ranked.sort_by_key(|&it| (Reverse(self.list[it].dependents), Reverse(self.list[it].layer)));
        ranked.truncate(COUNT);
        ranked
    }

    /// Whether `arrow` is among the lightest of a cycle, without which there would be none.
    pub fn closes_cycle(&self, from: &Package, arrow: &Arrow) -> bool {
        let to = &self.list[arrow.to];
        from.is_in_cycle_with(to) && !arrow.weight.is_doubtful() && to.layer < from.layer
    }
}

impl Package {
    fn is_in_cycle_with(&self, other: &Package) -> bool {
        self.cycle.is_some() && self.cycle == other.cycle
    }
}

impl Arrow {
    pub fn sites(&self) -> usize {
        self.weight.sites() + self.test_sites
    }

    pub fn is_only_in_tests(&self) -> bool {
        self.weight.sites() == 0
    }
}

/// The arrows out of each package.
fn arrows(membership: &Membership, links: &[Link]) -> Vec<Vec<Arrow>> {
    let mut by_target = vec![BTreeMap::<usize, Arrow>::new(); membership.packages.len()];
    for link in links {
        let (from, to) = (membership.units[link.from], membership.units[link.to]);
        if from.package != to.package {
            let empty = Arrow { to: to.package, ..Arrow::default() };
            let arrow = by_target[from.package].entry(to.package).or_insert(empty);
            match from.is_test || to.is_test {
                true => arrow.test_sites += link.weight.sites(),
                false => arrow.weight += link.weight,
            }
        }
    }
    let heaviest_first = |arrows: BTreeMap<usize, Arrow>| {
        let mut arrows = Vec::from_iter(arrows.into_values());
        arrows.sort_by_key(|arrow| Reverse((arrow.weight.sites(), arrow.test_sites)));
        arrows
    };
    by_target.into_iter().map(heaviest_first).collect()
}
