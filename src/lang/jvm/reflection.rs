//! The methods that the tree looks for by name at run time, which no call site shows.

use std::collections::BTreeSet;

use super::vocabulary::Note;
use crate::facts::{Name, Recorder};
use crate::lang::conventions::{JVM, Place, Role};
use crate::semantics::{Description, Layout, Read};

/// Notes what a call of `function` with the string `literal` looks for. `is_on_method_name` says
/// that it is called on the name of a `java.lang.reflect.Method`.
pub fn note(out: &mut Recorder, function: &str, literal: &str, is_on_method_name: bool) {
    let key = match function {
        _ if JVM.has(Place::Method, Role::Reflective, function) => Note::ReflectedName,
        "equals" if is_on_method_name => Note::ReflectedName,
        "startsWith" if is_on_method_name => Note::ReflectedPrefix,
        _ => return,
    };
    out.note(key, literal.trim_matches('"'));
}

pub struct Reflected {
    names: BTreeSet<&'static str>,
    prefixes: BTreeSet<&'static str>,
}

impl Reflected {
    pub fn new(layout: &Layout<'_, '_>) -> Reflected {
        let noted = |key| {
            layout
                .sources()
                .flat_map(move |(_, source)| source.outline.noted(key))
                .map(Name::as_str)
        };
        let prefixes = noted(Note::ReflectedPrefix).filter(|prefix| !prefix.is_empty());
        Reflected { names: noted(Note::ReflectedName).collect(), prefixes: prefixes.collect() }
    }

    pub fn describe(&self, out: &mut Description<'_>) {
        out.add(Read::Project, (&self.names, &self.prefixes));
    }

    pub fn includes(&self, method: Name) -> bool {
        let text = method.as_str();
        self.names.contains(text) || self.prefixes.iter().any(|prefix| text.starts_with(prefix))
    }
}
