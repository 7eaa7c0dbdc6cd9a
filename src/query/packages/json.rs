//! The packages as JSON, with the fields that `docs/packages.md` lists.

use serde::Serialize;
use serde_json::{Value, json};

use super::{Arrow, Package, Packages};

impl Packages {
    pub fn json(&self) -> impl Serialize {
        let name = |package: usize| self.list[package].name.as_str();
        let arrow = |from: &Package, arrow: &Arrow| {
            json!({
                "to": name(arrow.to),
                "sites": arrow.sites(),
                "likely_sites": arrow.weight.likely,
                "test_sites": arrow.test_sites,
                "closes_cycle": self.closes_cycle(from, arrow),
            })
        };
        let package = |package: &Package| {
            json!({
                "name": package.name,
                "layer": package.layer.map(|layer| layer + 1),
                "dependents": package.dependents,
                "calls": Value::from_iter(package.calls.iter().map(|it| arrow(package, it))),
            })
        };
        let cycle = |members: &Vec<usize>| Value::from_iter(members.iter().map(|&it| name(it)));
        json!({
            "packages": Value::from_iter(self.in_layers().into_iter().map(package)),
            "cycles": Value::from_iter(self.cycles.iter().map(cycle)),
            "hidden": self.hidden,
        })
    }
}
