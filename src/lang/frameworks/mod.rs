//! What frameworks do with a program's functions, as rules that are data.
//!
//! The built-in rules are in `assets/conventions/frameworks/`, and a project adds its own in the same
//! format. This module reads and indexes them. `link::frameworks` applies them.

mod parse;
mod pattern;
mod rule;
mod template;

use std::sync::{Arc, OnceLock};

pub use parse::{Libraries, parse};
pub use pattern::{NamePattern, parts};
pub use rule::{Key, Kind, Rule, Subject};
use rustc_hash::FxHashMap;
pub use template::{Piece, Selector, Step, Template};

use super::FAMILIES;
use crate::facts::Name;

/// Each file, with the name of one language of the family that it is for.
const BUILT_IN: [(&str, &str); 7] = [
    ("go", include_str!("../../../assets/conventions/frameworks/go.toml")),
    ("rust", include_str!("../../../assets/conventions/frameworks/rust.toml")),
    ("c", include_str!("../../../assets/conventions/frameworks/c.toml")),
    ("java", include_str!("../../../assets/conventions/frameworks/jvm.toml")),
    ("csharp", include_str!("../../../assets/conventions/frameworks/csharp.toml")),
    ("python", include_str!("../../../assets/conventions/frameworks/python.toml")),
    ("javascript", include_str!("../../../assets/conventions/frameworks/javascript.toml")),
];

/// The rules for every family of languages. A family's are read when first asked for.
pub struct Frameworks {
    project_rules: Vec<Arc<Rule>>,
    by_family: Vec<OnceLock<RuleSet>>,
}

impl Frameworks {
    /// `project_rules` hold in every language, and come before the built-in ones.
    pub fn with(project_rules: &[Arc<Rule>]) -> Frameworks {
        let by_family = FAMILIES.iter().map(|_| OnceLock::new()).collect();
        Frameworks { project_rules: project_rules.to_vec(), by_family }
    }

    pub fn of_family(&self, family: usize) -> &RuleSet {
        self.by_family[family]
            .get_or_init(|| RuleSet::new([&self.project_rules, built_in(family)].concat()))
    }
}

fn built_in(family: usize) -> &'static [Arc<Rule>] {
    static PARSED: [OnceLock<Vec<Arc<Rule>>>; BUILT_IN.len()] = [const { OnceLock::new() }; _];
    let Some(file) = BUILT_IN.iter().position(|it| super::family_of(it.0) == Some(family)) else {
        return &[];
    };
    PARSED[file].get_or_init(|| {
        let libraries = toml::from_str(BUILT_IN[file].1).expect("a test reads each file");
        parse(libraries).expect("a test parses each file")
    })
}

pub struct RuleSet {
    rules: Vec<Arc<Rule>>,
    /// The places of the rules with a pattern that ends in this name.
    by_last_name: FxHashMap<(Subject, Name), Vec<usize>>,
    /// The patterns whose last name has a `*`, each with the place of its rule.
    open_ended: FxHashMap<Subject, Vec<(usize, NamePattern)>>,
}

impl RuleSet {
    fn new(rules: Vec<Arc<Rule>>) -> RuleSet {
        let (by_last_name, open_ended) = Default::default();
        let mut set = RuleSet { rules: Vec::new(), by_last_name, open_ended };
        for (place, rule) in rules.iter().enumerate() {
            for pattern in &rule.patterns {
                match pattern.last_name() {
                    Some(name) => {
                        let places =
                            set.by_last_name.entry((rule.subject, Name::new(name))).or_default();
                        places.extend((places.last() != Some(&place)).then_some(place));
                    }
                    None => set
                        .open_ended
                        .entry(rule.subject)
                        .or_default()
                        .push((place, pattern.clone())),
                }
            }
        }
        RuleSet { rules, ..set }
    }

    pub fn all(&self) -> impl Iterator<Item = &Rule> {
        self.rules.iter().map(|rule| &**rule)
    }

    /// The rules that name something called `name`, whoever owns it. Most names have none.
    pub fn naming(&self, subject: Subject, name: Name) -> impl Iterator<Item = &Rule> {
        let places = self.by_last_name.get(&(subject, name));
        places.into_iter().flatten().map(|&place| &*self.rules[place])
    }

    pub fn open_ended(&self, subject: Subject) -> impl Iterator<Item = &NamePattern> {
        self.open_ended.get(&subject).into_iter().flatten().map(|it| &it.1)
    }

    /// The rules that match any of `names`, in order, each with the name that it matches.
    pub fn matching<'n, N: AsRef<str>>(
        &self,
        subject: Subject,
        names: &'n [N],
    ) -> Vec<(&Rule, &'n N)> {
        let mut found = Vec::new();
        for name in names {
            let parts = parts(name.as_ref());
            let last = Name::new(parts.last().unwrap_or(&""));
            let closed = self.by_last_name.get(&(subject, last)).into_iter().flatten().copied();
            let closed =
                closed.filter(|&it| self.rules[it].patterns.iter().any(|it| it.matches(&parts)));
            let open = self.open_ended.get(&subject).into_iter().flatten();
            let open = open.filter(|it| it.1.matches(&parts)).map(|it| it.0);
            found.extend(closed.chain(open).map(|place| (place, name)));
        }
        found.sort_by_key(|it| it.0);
        found.dedup_by_key(|it| it.0);
        found.into_iter().map(|(place, name)| (&*self.rules[place], name)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_built_in_file_has_rules() {
        let frameworks = Frameworks::with(&[]);
        for family in BUILT_IN.map(|it| crate::lang::family_of(it.0).unwrap()) {
            assert!(frameworks.of_family(family).all().next().is_some());
        }
    }
}
