//! What it takes to tell the functions that a macro defines, when the macro is in one file and its
//! use in another. The extractor writes both as notes, and the rules put them together.
//!
//! ```c
//! #define GETTER(field) int get_##field(void) { return load_##field(); }
//! GETTER(size)
//! ```
//!
//! A *pattern* is a name with a hole for each of the macro's parameters: `get_{0}`.

use std::fmt::{self, Display};

/// A function that each use of a macro defines.
#[derive(Clone, PartialEq, Hash)]
pub struct Template<'t> {
    pub maker: &'t str,
    /// How often its file has undefined that macro before this definition of it.
    pub generation: usize,
    /// The macro that holds the function's body, and the function's name as it is written there.
    /// With none, the macro is only a head, and a body follows each use.
    pub body: Option<(&'t str, &'t str)>,
    pub is_static: bool,
    /// The pattern of its name.
    pub name: String,
    /// The patterns of the functions that it calls, where the arguments decide them.
    pub calls: Vec<String>,
}

/// A macro that is used outside any function.
#[derive(Clone, Copy, Hash)]
pub struct MacroUse<'t> {
    /// The name of the namespace or class around it, or "".
    pub scope: &'t str,
    pub is_in_class: bool,
    /// The name that was given to the function which it heads, or "".
    pub headed: &'t str,
    /// `GETTER(size,)`. An argument that is more than one word is left empty.
    pub spelling: &'t str,
    /// How often its file has undefined the macro before it.
    pub generation: usize,
}

impl<'t> Template<'t> {
    pub fn parse(note: &'t str) -> Option<Template<'t>> {
        let mut words = note.split(' ');
        let (maker, holder, written) = (words.next()?, words.next()?, words.next()?);
        Some(Template {
            maker,
            generation: words.next()?.parse().ok()?,
            body: (!holder.is_empty()).then_some((holder, written)),
            is_static: words.next()? == "static",
            name: words.next()?.to_owned(),
            calls: words.map(str::to_owned).collect(),
        })
    }

    /// With `arguments` in the holes, unless its name needs one that is missing.
    pub fn applied(&self, arguments: &[&str]) -> Option<Template<'t>> {
        let calls = self.calls.iter().filter_map(|it| fill(it, arguments)).collect();
        Some(Template { name: fill(&self.name, arguments)?, calls, ..*self })
    }
}

impl Display for Template<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (holder, written) = self.body.unwrap_or_default();
        let linkage = if self.is_static { "static" } else { "extern" };
        write!(
            out,
            "{} {holder} {written} {} {linkage} {}",
            self.maker, self.generation, self.name
        )?;
        self.calls.iter().try_for_each(|call| write!(out, " {call}"))
    }
}

impl<'t> MacroUse<'t> {
    pub fn parse(note: &'t str) -> Option<MacroUse<'t>> {
        let (spelling, rest) = note.split_once(' ')?;
        let (generation, rest) = rest.split_once(' ')?;
        let generation = generation.parse().ok()?;
        let (scope, headed) = rest.split_once([' ', '.'])?;
        Some(MacroUse { scope, is_in_class: rest.contains('.'), headed, spelling, generation })
    }

    pub fn maker(self) -> &'t str {
        self.spelling.split('(').next().unwrap_or_default()
    }

    pub fn arguments(self) -> Vec<&'t str> {
        self.spelling[self.maker().len()..].trim_matches(['(', ')']).split(',').collect()
    }
}

impl Display for MacroUse<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let separator = if self.is_in_class { '.' } else { ' ' };
        write!(
            out,
            "{} {} {}{separator}{}",
            self.spelling, self.generation, self.scope, self.headed
        )
    }
}

/// The pattern of `word`, which may be pasted, in a macro with `parameters`.
pub fn pattern(word: &str, parameters: &[&str]) -> String {
    let hole = |part: &str| parameters.iter().position(|it| *it == part);
    let parts = word.split("##").map(|it| it.trim_matches([' ', '\t', '\\', '\r', '\n']));
    parts.map(|part| hole(part).map_or(part.to_owned(), |index| format!("{{{index}}}"))).collect()
}

fn fill(pattern: &str, arguments: &[&str]) -> Option<String> {
    let mut parts = pattern.split('{');
    let start = parts.next()?.to_owned();
    parts.try_fold(start, |filled, part| {
        let (index, rest) = part.split_once('}')?;
        let argument = arguments.get(index.parse::<usize>().ok()?).filter(|it| !it.is_empty())?;
        Some(filled + argument + rest)
    })
}
