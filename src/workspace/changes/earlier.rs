//! A source file as it was at the revision.

use std::ops::RangeInclusive;

use crate::facts::{DeclKind, Flags};
use crate::lang::{self, File};

/// The functions that the file had.
pub struct Earlier {
    /// Its place among the families of languages.
    pub family: Option<usize>,
    functions: Vec<(&'static str, RangeInclusive<u32>)>,
}

impl Earlier {
    /// `None` if no language reads it.
    pub fn parse(path: &str, text: &str) -> Option<Earlier> {
        let language = lang::language_of(path)?;
        let facts = language.facts(File::new(path, text)).ok()?;
        let functions = facts
            .decls()
            .filter(|(_, decl)| decl.kind == DeclKind::Function && !decl.is(Flags::UNWRITTEN))
            .map(|(_, decl)| (decl.name.as_str(), decl.line..=decl.end_line));
        Some(Earlier { family: lang::family_of(language.name), functions: functions.collect() })
    }

    pub fn function_names(&self) -> impl Iterator<Item = &'static str> {
        self.functions.iter().map(|(name, _)| *name)
    }

    pub fn is_in_function(&self, line: u32) -> bool {
        self.functions.iter().any(|(_, lines)| lines.contains(&line))
    }
}
