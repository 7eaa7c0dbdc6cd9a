//! What an MLIR file declares and names, before any symbol is looked up.

use std::borrow::Cow;

use smallvec::SmallVec;

use super::lexer::{Lexer, Token};
use crate::formats::unit::{UnitFunction, abridged};

#[derive(Default)]
pub(super) struct Outline<'a> {
    /// A table comes after the one around it.
    pub(super) tables: Vec<SymbolTable<'a>>,
    pub(super) functions: Vec<Definition>,
    pub(super) uses: Vec<SymbolUse<'a>>,
}

/// A module, or the implicit one around each part of a file.
pub(super) struct SymbolTable<'a> {
    pub(super) parent: Option<usize>,
    pub(super) name: Option<Cow<'a, str>>,
    pub(super) line: u32,
}

pub(super) struct Definition {
    pub(super) table: usize,
    pub(super) is_named: bool,
    pub(super) has_body: bool,
    pub(super) function: UnitFunction,
}

/// `@inner::@f`. Empty for a call through a function value.
pub(super) type SymbolPath<'a> = SmallVec<[Cow<'a, str>; 1]>;

pub(super) struct SymbolUse<'a> {
    /// An index of [`Outline::functions`].
    pub(super) caller: usize,
    pub(super) path: SymbolPath<'a>,
    pub(super) op: &'a str,
    pub(super) attribute: &'a str,
    /// Its syntax says that it names a function, even if there is none of that name.
    pub(super) expects_function: bool,
    pub(super) line: u32,
    pub(super) byte_column: usize,
}

impl Definition {
    pub(super) fn set_name(&mut self, name: &Token<'_>) {
        self.is_named = true;
        self.function.name = name.name().into_owned();
        self.function.line = name.line;
    }

    /// Takes one attribute as written: `tf._noinline = true`.
    pub(super) fn add_attribute(&mut self, key: &str, written: &str) {
        let value = attribute_value(written);
        let is_set = value.is_none_or(|value| value.text != "false");
        let function = &mut self.function;
        match (key.rsplit('.').next().unwrap_or(key), value) {
            ("sym_name", Some(name)) => {
                self.is_named = true;
                function.name = name.name().into_owned();
                return;
            }
            ("sym_visibility", Some(visibility)) => return self.set_visibility(&visibility.name()),
            ("_noinline" | "noinline" | "no_inline", _) if is_set => function.tag("noinline"),
            ("is_stateful", _) if is_set => function.tag("stateful"),
            ("entry_function" | "exported_names", _) => function.tag("entry"),
            _ => {}
        }
        function.details.extend([&abridged(written), "\n"]);
    }

    /// Takes a keyword that comes before the name.
    pub(super) fn set_visibility(&mut self, keyword: &str) {
        match keyword {
            "private" | "internal" => self.function.tag("private"),
            "nested" => self.function.tag("nested"),
            _ => {}
        }
    }
}

/// The first token after `key =`.
pub(super) fn attribute_value(written: &str) -> Option<Token<'_>> {
    let mut lexer = Lexer::new(written);
    let (_key, equals) = (lexer.next().ok()?, lexer.next().ok()?);
    lexer.next().ok().filter(|_| equals.text == "=")
}
