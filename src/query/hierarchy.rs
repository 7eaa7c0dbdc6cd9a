//! Which overrides a call can dispatch to, judged by its receiver and the graph's supertypes.

use std::sync::{Mutex, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::graph::receiver::{ANY_TYPE, LIBRARY, OUTSIDE, Receiver, split_type};
use crate::graph::{Graph, TextId};

#[derive(Default)]
pub(super) struct Hierarchy {
    /// By the name of a type.
    supertypes: FxHashMap<String, Vec<TextId>>,
    /// By the name of a type: each subtype, and the type with the arguments that this one gives it.
    subtypes: FxHashMap<String, Vec<[TextId; 2]>>,
    /// For each receiver that was asked about, the classes whose methods may run on it.
    classes: Mutex<FxHashMap<String, FxHashSet<String>>>,
}

impl Hierarchy {
    pub fn new(graph: &Graph) -> Hierarchy {
        let mut this = Hierarchy::default();
        for [ty, supertype] in graph.supertypes() {
            this.supertypes.entry(graph.text(ty).to_owned()).or_default().push(supertype);
            let name = split_type(graph.text(supertype)).0;
            this.subtypes.entry(name.to_owned()).or_default().push([ty, supertype]);
        }
        this
    }

    /// Whether a call on `receiver` may run an override that `class` has.
    pub fn admits(&self, graph: &Graph, receiver: &str, class: &str) -> bool {
        let mut known = self.classes.lock().unwrap_or_else(PoisonError::into_inner);
        if !known.contains_key(receiver) {
            let classes = self.classes_for(graph, Receiver::parse(receiver));
            known.insert(receiver.to_owned(), classes.into_iter().map(str::to_owned).collect());
        }
        let classes = &known[receiver];
        classes.contains(class)
            || classes.contains(ANY_TYPE)
            || class == ANY_TYPE && !classes.is_empty()
    }

    /// The object is of some subtype, which may inherit the method from any of its own supertypes.
    fn classes_for<'a>(&'a self, graph: &'a Graph, receiver: Receiver<'a>) -> FxHashSet<&'a str> {
        let (Receiver::Typed(ty) | Receiver::Super(ty)) = receiver else {
            return FxHashSet::default();
        };
        let (name, arguments) = split_type(ty);
        let fits = |given: TextId| {
            let mut pairs = arguments.clone().zip(split_type(graph.text(given)).1);
            pairs.all(|(a, b)| self.may_extend(graph, a, b) || self.may_extend(graph, b, a))
        };
        let subtypes = self.subtypes.get(name).into_iter().flatten();
        let subtypes = subtypes.filter(|it| fits(it[1])).map(|it| graph.text(it[0]));
        let lineages = subtypes.clone().chain([name]).flat_map(|it| self.lineage(graph, it));
        let mut classes: FxHashSet<&str> = lineages.collect();
        if let Receiver::Super(_) = receiver {
            for own in subtypes.chain(self.lineage(graph, name)) {
                classes.remove(own);
            }
        }
        classes
    }

    /// The graph does not know variance, so a type argument fits its subtypes and supertypes.
    fn may_extend(&self, graph: &Graph, ty: &str, base: &str) -> bool {
        let is_outside = |it: &str| it.starts_with(OUTSIDE) || it.starts_with(LIBRARY);
        let are_known = |it: &str| it.starts_with(LIBRARY) && base.starts_with(LIBRARY);
        let may_be_base =
            |it: &str| it == base || is_outside(it) && is_outside(base) && !are_known(it);
        base == ANY_TYPE || self.lineage(graph, ty).any(may_be_base)
    }

    /// `name`, then the names of its supertypes.
    fn lineage<'a>(&'a self, graph: &'a Graph, name: &'a str) -> impl Iterator<Item = &'a str> {
        let supertypes = self.supertypes.get(name).into_iter().flatten();
        std::iter::once(name).chain(supertypes.map(|&it| split_type(graph.text(it)).0))
    }
}
