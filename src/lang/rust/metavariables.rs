//! The types that a `macro_rules!` is given by the uses that stand beside it.
//!
//! ```text
//! macro_rules! shapes { ($($t:ty),*) => { $(impl Shape for $t { … })* } }
//! shapes!(Circle, Square);
//! ```
//!
//! The body is still read once, so that `impl` is one for both types. Elsewhere `$t` is known only if
//! it has a single type, since one use's types must not turn up in another's results.

use rustc_hash::FxHashMap;

use super::Extractor;
use super::items::identifier;
use crate::facts::{Expr, ExprId, Name};
use crate::lang::shared::syntax::Node;

/// The types that each metavariable stands for.
pub type PassedTypes = FxHashMap<Name, Vec<ExprId>>;

/// A metavariable's pattern, and the tokens that it takes.
type Capture<'t> = (Node<'t>, Vec<Node<'t>>);

/// A union holds no more types than this.
const MAX_TYPES: usize = 32;

impl Extractor<'_> {
    /// For each rule of `definition`, the types that it is given by the uses in `parent`.
    pub(super) fn passed_types(
        &mut self,
        definition: Node<'_>,
        parent: Node<'_>,
    ) -> Vec<PassedTypes> {
        let patterns = Vec::from_iter(definition.children().filter_map(|rule| rule.field("left")));
        let mut passed = vec![PassedTypes::default(); patterns.len()];
        // Code outside items is read anew for each use.
        if !definition.descendants().any(|it| matches!(it.kind(), "impl" | "struct" | "enum")) {
            return passed;
        }
        let name = definition.field("name").map(Node::text);
        let uses = parent.children().filter_map(|item| {
            let item = if item.kind() == "expression_statement" { item.first()? } else { item };
            (item.start() > definition.start() && item.field("macro").map(Node::text) == name)
                .then(|| item.child("token_tree"))?
        });
        for bracket in uses.take(MAX_TYPES) {
            let matched = patterns.iter().zip(&mut passed).find_map(|(&pattern, passed)| {
                let mut captures = Vec::new();
                match_group(pattern, bracket, &mut captures).map(|()| (captures, passed))
            });
            let Some((captures, passed)) = matched else { continue };
            for (binding, tokens) in captures {
                let name = binding.field("name").map(Node::name).unwrap_or_default();
                let types = passed.entry(name).or_default();
                if types.len() < MAX_TYPES && matches!(fragment(binding), "ty" | "ident" | "path") {
                    let ty = self.type_in(&tokens);
                    types.extend((!types.contains(&ty)).then_some(ty));
                }
            }
        }
        passed
    }

    fn type_in(&mut self, tokens: &[Node<'_>]) -> ExprId {
        let Some((first, last)) = tokens.first().zip(tokens.last()) else { return ExprId::UNKNOWN };
        let range = first.start()..last.end();
        let text = self.file.text.get(range.clone()).unwrap_or_default();
        let syntax = self.reparse(&range, "type T=", text, ";");
        let alias = syntax.as_ref().and_then(|it| it.root().first());
        alias.map_or(ExprId::UNKNOWN, |alias| self.field_type(alias, "type"))
    }

    /// The written type `node`, as any of the types that the metavariable in it stands for.
    pub(super) fn any_passed_type(&mut self, node: Node<'_>) -> ExprId {
        let has_several = |name: &Name| self.passed.get(name).is_some_and(|it| it.len() > 1);
        let words = std::iter::once(node).chain(node.descendants());
        let Some(name) = words.filter(|it| is_metavariable(*it)).map(identifier).find(has_several)
        else {
            return self.ty(node);
        };
        let types = self.passed[&name].clone();
        let each = Vec::from_iter(types.iter().map(|&ty| {
            self.passed.insert(name, vec![ty]);
            self.ty(node)
        }));
        self.passed.insert(name, types);
        self.out.gather(Expr::Union, &each)
    }

    /// The one type that the metavariable `name` stands for.
    pub(super) fn passed_type(&self, name: Name) -> Option<ExprId> {
        self.passed.get(&name).filter(|types| types.len() == 1).map(|types| types[0])
    }
}

/// Whether `node` is `$name`, which the parser may have been shown as an identifier.
pub fn is_metavariable(node: Node<'_>) -> bool {
    node.text().starts_with('$') && node.first().is_none()
}

fn fragment(binding: Node<'_>) -> &str {
    binding.child("fragment_specifier").map_or("", Node::text)
}

/// What is between a group's brackets.
fn contents(group: Node<'_>) -> Vec<Node<'_>> {
    let mut parts = Vec::from_iter(group.parts().skip_while(|it| it.kind() == "$").skip(1));
    let close = parts.iter().rposition(|it| matches!(it.kind(), ")" | "]" | "}"));
    parts.truncate(close.unwrap_or(0));
    parts
}

fn match_group<'t>(pattern: Node<'t>, group: Node<'t>, found: &mut Vec<Capture<'t>>) -> Option<()> {
    match_start(pattern, &contents(group), found)?.is_empty().then_some(())
}

/// Matches the contents of `pattern` with the first of `tokens`, and gives the rest. Like the
/// compiler, it never goes back to try a shorter match.
fn match_start<'t, 'r>(
    pattern: Node<'t>,
    mut tokens: &'r [Node<'t>],
    found: &mut Vec<Capture<'t>>,
) -> Option<&'r [Node<'t>]> {
    for part in contents(pattern) {
        let length = match part.kind() {
            "token_repetition_pattern" => {
                let after = part.text().rsplit(')').next().unwrap_or_default();
                let separator = after.trim_end_matches(['*', '+', '?']).trim();
                let mut once = Vec::new();
                while let Some(rest) = match_start(part, tokens, &mut once)
                    && rest.len() < tokens.len()
                {
                    found.append(&mut once);
                    tokens = rest;
                    match rest.first() {
                        _ if separator.is_empty() => {}
                        Some(next) if next.text() == separator => tokens = &rest[1..],
                        _ => break,
                    }
                }
                0
            }
            "token_binding_pattern" => {
                let length = fragment_length(fragment(part), tokens)?;
                found.push((part, tokens[..length].to_vec()));
                length
            }
            "token_tree_pattern" => {
                let group = tokens.first().filter(|it| it.kind() == "token_tree")?;
                match_group(part, *group, found).map(|()| 1)?
            }
            _ => (tokens.first()?.text() == part.text()).then_some(1)?,
        };
        tokens = &tokens[length..];
    }
    Some(tokens)
}

/// How many of `tokens` a fragment such as `ty` takes. It ends at what the language lets follow it.
fn fragment_length(fragment: &str, tokens: &[Node<'_>]) -> Option<usize> {
    let starts =
        |index: usize, text| tokens.get(index).is_some_and(|it| it.text().starts_with(text));
    let is_type = matches!(fragment, "ty" | "path");
    let length = match fragment {
        "vis" if tokens.first()?.text() == "pub" => 1 + usize::from(starts(1, "(")),
        "vis" => return Some(0),
        "ident" => usize::from(matches!(tokens.first()?.kind(), "identifier" | "primitive_type")),
        "lifetime" => 2,
        "literal" => 1 + usize::from(starts(0, "-")),
        "tt" | "block" => 1,
        _ => {
            let mut open_angles = 0;
            let is_inside = |token: &&Node<'_>| {
                match token.text() {
                    "," | ";" | "=>" if open_angles == 0 => return false,
                    _ if !is_type => {}
                    "<" => open_angles += 1,
                    ">" | ">>" => open_angles -= token.text().len() as i32,
                    "=" | ":" | "|" | "as" | "where" => return open_angles > 0,
                    text => return open_angles > 0 || !text.starts_with('{'),
                }
                open_angles >= 0
            };
            tokens.iter().take_while(is_inside).count()
        }
    };
    (1..=tokens.len()).contains(&length).then_some(length)
}
