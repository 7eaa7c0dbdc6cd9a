//! What a string says, as far as that can be worked out without running anything.

use super::Reader;
use super::matching::Match;
use super::values::{Calls, Found, Value};
use crate::facts::{Expr, ExprId};
use crate::graph::channels::url::{self, ANY_METHOD, HOLE};
use crate::lang::frameworks::{Key, Kind};
use crate::lang::{Place, Role, conventions_of};

/// A string that may be any of more texts than this is taken for the first of them. A list of
/// methods or of a class's fields stays under it.
const MAX_ALTERNATIVES: usize = 64;

const METHODS: [&str; 10] =
    ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "TRACE", "CONNECT", "WEBSOCKET"];

impl Reader<'_, '_> {
    /// The texts under `key`, after the rule's replacements.
    pub fn main_texts(&mut self, matched: &Match<'_>, key: Key) -> Vec<String> {
        self.selected_texts(matched, key).iter().map(|it| matched.rule.rewritten(it)).collect()
    }

    pub fn selected_texts(&mut self, matched: &Match<'_>, key: Key) -> Vec<String> {
        self.select(matched, key).iter().flat_map(|it| self.texts(it)).collect()
    }

    /// Each text that it may be, or that it holds as a list. A [`HOLE`] stands for what is not known.
    pub fn texts(&mut self, found: &Found) -> Vec<String> {
        match found {
            Found::Text(text) => vec![text.clone()],
            Found::Declared(symbol) => vec![self.program.decl(*symbol).name.to_string()],
            Found::Value(value) => self.texts_of(value),
            Found::Type(_) | Found::Unknown => vec![HOLE.into()],
        }
    }

    fn texts_of(&mut self, value: &Value) -> Vec<String> {
        let items = self.items(value, Calls::Enter);
        let mut texts =
            Vec::from_iter(items.iter().take(MAX_ALTERNATIVES).flat_map(|it| self.spelled(it)));
        texts.dedup();
        if texts.is_empty() { vec![HOLE.into()] } else { texts }
    }

    fn spelled(&mut self, origin: &Value) -> Vec<String> {
        let facts = self.facts(origin);
        let parts: &[ExprId] = match facts.expr(origin.expr) {
            Expr::Instance(ty) => match facts.expr(ty) {
                Expr::Text { text, .. } => return vec![text.to_string()],
                Expr::Concatenation { parts, .. } => facts.list(parts),
                _ => return vec![HOLE.into()],
            },
            Expr::Operation { code, operands }
                if self.program.rules(origin.source).concatenates(code) =>
            {
                facts.list(operands)
            }
            Expr::Parameter { .. } => {
                self.has_met_parameter = true;
                return vec![HOLE.into()];
            }
            Expr::Call { .. } => return self.returned_texts(origin),
            _ => return vec![HOLE.into()],
        };
        product(&Vec::from_iter(parts.iter().map(|&it| self.texts_of(&origin.to(it)))))
    }

    fn returned_texts(&mut self, call: &Value) -> Vec<String> {
        let name = self.facts(call).last_name(self.callee(call).expr);
        if conventions_of(self.program, call.source).has(Place::Call, Role::Formats, name.as_str())
        {
            return self.formatted(call);
        }
        let rule = self.may_match(call.call()).then(|| self.first_match(call, &[Kind::Text]));
        let texts = rule.flatten().map(|it| self.main_texts(&it, Key::Text));
        texts.filter(|it| !it.is_empty()).unwrap_or_else(|| vec![HOLE.into()])
    }

    /// `Sprintf("%s/%d", base, id)` and `"/items/{}".format(id)`.
    fn formatted(&mut self, call: &Value) -> Vec<String> {
        let own = self
            .receiver(call)
            .map(|it| self.texts_of(&it).swap_remove(0))
            .filter(|it| !is_unknown(it));
        let arguments = self.arguments(call);
        let mut arguments = arguments.iter().map(|it| self.texts_of(it).swap_remove(0));
        let format = own.or_else(|| arguments.next()).unwrap_or_else(|| HOLE.into());
        let (mut pieces, mut rest) = (Vec::new(), format.as_str());
        while let Some((before, after)) = url::split_placeholder(rest) {
            pieces.extend([
                vec![before.to_owned()],
                vec![arguments.next().unwrap_or_else(|| HOLE.into())],
            ]);
            rest = after;
        }
        pieces.push(vec![rest.to_owned()]);
        product(&pieces)
    }

    /// The HTTP methods that the rule finds, in text or in names such as `MethodGet` and `GetMapping`.
    pub fn methods(&mut self, matched: &Match<'_>) -> Vec<&'static str> {
        let mut words = Vec::new();
        for found in self.select(matched, Key::Method) {
            let Found::Value(value) = &found else {
                words.extend(self.texts(&found));
                continue;
            };
            for item in self.items(value, Calls::Enter) {
                words.extend(match self.expr(&item) {
                    Expr::Name { name, .. } | Expr::Member { name, .. } => vec![name.to_string()],
                    _ => self.spelled(&item),
                });
            }
        }
        let mut methods = Vec::from_iter(words.iter().map(|it| method_in(it)));
        methods.dedup();
        if methods.is_empty() { vec![ANY_METHOD] } else { methods }
    }
}

/// Whether nothing at all is known of it.
pub(super) fn is_unknown(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|it| it == HOLE)
}

/// Every way to take one text from each of `pieces`, joined.
pub(super) fn product(pieces: &[Vec<String>]) -> Vec<String> {
    /// Longer than any path or title. Constants that each repeat the one before grow without end.
    const MAX_BYTES: usize = 2000;
    pieces.iter().fold(vec![String::new()], |starts, ends| {
        let joined =
            starts.iter().flat_map(|start| ends.iter().map(move |end| [&**start, end].concat()));
        joined
            .take(MAX_ALTERNATIVES)
            .map(|it| if it.len() > MAX_BYTES { HOLE.into() } else { it })
            .collect()
    })
}

/// The last word of `name` that is an HTTP method.
pub(super) fn method_in(name: &str) -> &'static str {
    let mut spaced = String::new();
    for letter in name.chars() {
        let starts_word = letter.is_uppercase() && spaced.ends_with(char::is_lowercase);
        spaced.extend(starts_word.then_some(' ').into_iter().chain([letter]));
    }
    let mut words = spaced.rsplit(|it: char| !it.is_alphabetic());
    let method = |word: &str| {
        let word = if word == "del" { "delete" } else { word };
        METHODS.iter().copied().find(|it| it.eq_ignore_ascii_case(word))
    };
    words.find_map(method).unwrap_or(ANY_METHOD)
}
