//! Attributes, and `cfg` predicates as conditions.

use super::Extractor;
use crate::facts::{DeclId, ExprId, Flags, Label, Name, Namespace};
use crate::lang::conventions::{Place, RUST, Role};
use crate::lang::shared::syntax::Node;
use crate::name;
use crate::semantics::Platform;

/// The attributes before one item, field or statement.
#[derive(Default)]
pub struct Attributes<'t>(Vec<Node<'t>>);

/// The built-in attributes that leave a function to be called in the usual way.
const INERT: &[&str] = &[
    "allow",
    "cfg",
    "cfg_attr",
    "cold",
    "deny",
    "deprecated",
    "doc",
    "expect",
    "forbid",
    "ignore",
    "inline",
    "must_use",
    "should_panic",
    "target_feature",
    "track_caller",
    "warn",
];

impl<'t> Attributes<'t> {
    pub fn push(&mut self, item: Node<'t>) {
        self.0.extend(item.first());
    }

    fn named(&self, name: &'static str) -> impl Iterator<Item = Node<'t>> {
        self.0.iter().copied().filter(move |&attribute| name_of(attribute) == name)
    }

    pub fn has(&self, name: &'static str) -> bool {
        self.named(name).next().is_some()
    }

    pub fn has_role(&self, role: Role) -> bool {
        self.0.iter().any(|&attribute| RUST.has(Place::Annotation, role, name_of(attribute)))
    }

    pub fn conditions(&self) -> impl Iterator<Item = String> {
        self.named("cfg").filter_map(|it| it.field("arguments")).map(|it| predicates(it).concat())
    }

    /// The paths that a module may have, each with its condition. The usual path is empty.
    pub fn paths(&self) -> Vec<(Name, &'t str)> {
        let (mut paths, mut otherwise) = (Vec::new(), Name::EMPTY);
        for bracket in self.named("cfg_attr").filter_map(|it| it.field("arguments")) {
            let path = bracket.parts().skip_while(|it| it.text() != "path").nth(2);
            if let Some((condition, path)) = predicates(bracket).first().zip(path) {
                paths.push((otherwise.and(condition), path.text().trim_matches('"')));
                otherwise = otherwise.and(&format!("!{condition}"));
            }
        }
        let path = self.named("path").find_map(|it| it.field("value"));
        paths.push((otherwise, path.map_or("", |it| it.text().trim_matches('"'))));
        paths
    }

    /// The names in `#[project = Name]` and `#[pin_project(project = Name)]`.
    pub fn projection_names(&self) -> impl Iterator<Item = Node<'t>> {
        let tokens =
            self.0.iter().flat_map(|it| it.descendants()).filter(|it| it.kind() == "identifier");
        let tokens = Vec::from_iter(tokens);
        let pairs = tokens.clone().into_iter().zip(tokens.into_iter().skip(1));
        pairs.filter(|(key, _)| matches!(key.text(), "project" | "project_ref")).map(|it| it.1)
    }

    pub fn derives(&self) -> impl Iterator<Item = Node<'t>> {
        self.named("derive").flat_map(|it| it.inside("arguments"))
    }

    pub fn function_flags(&self) -> Flags {
        let flags = self.0.iter().map(|&attribute| match name_of(attribute) {
            "test" | "bench" => Flags::TEST | Flags::ENTRY,
            name if RUST.has(Place::Annotation, Role::TestCase, name) => Flags::TEST | Flags::ENTRY,
            name if INERT.contains(&name) || RUST.has(Place::Annotation, Role::Inert, name) => {
                Flags::empty()
            }
            // Any other may be a macro that hands the function to a framework.
            _ => Flags::HOOK,
        });
        flags.collect()
    }
}

/// The last part of its path: `test` for `#[tokio::test]`.
fn name_of(attribute: Node<'_>) -> &str {
    attribute.first().map_or("", |path| path.field("name").unwrap_or(path).text())
}

/// The conditions that the predicates in a bracket stand for.
pub fn predicates(bracket: Node<'_>) -> Vec<String> {
    let tokens: Vec<Node<'_>> = bracket.parts().collect();
    let inside = tokens.get(1..tokens.len().saturating_sub(1)).unwrap_or_default();
    let written = inside.split(|token| token.kind() == ",").filter(|tokens| !tokens.is_empty());
    written.map(predicate).collect()
}

fn predicate(tokens: &[Node<'_>]) -> String {
    let joined = |operator: &str, if_none: &str| match &predicates(tokens[1])[..] {
        [] => if_none.to_owned(),
        [only] => only.clone(),
        several => format!("({})", several.join(operator)),
    };
    match (tokens[0].text(), tokens.len()) {
        ("all", 2) => joined(" && ", "1"),
        ("any", 2) => joined(" || ", "0"),
        ("not", 2) => format!("!{}", joined(" && ", "1")),
        _ => tokens.iter().map(|token| token.text().trim_matches('"')).collect(),
    }
}

/// Whether code under `condition` is compiled for tests only.
pub fn is_for_tests(condition: &str) -> bool {
    !condition.contains("||")
        && condition.split("&&").any(|it| it.trim_matches([' ', '(', ')']) == "test")
}

impl Extractor<'_> {
    /// Records those of `attributes` that are not built in as annotations of `id`. Their arguments
    /// are the strings in them: `#[get("/")]`, `#[serde(default = "zero")]`.
    pub(super) fn annotate(&mut self, id: DeclId, attributes: &Attributes<'_>) {
        let is_built_in =
            |name| INERT.contains(&name) || matches!(name, "derive" | "repr" | "test");
        for &attribute in attributes.0.iter().filter(|&&it| !is_built_in(name_of(it))) {
            let Some(path) = attribute.first() else { continue };
            let mut parts = path.text().split("::").map(|it| Name::new(it.trim()));
            let first = self.out.name(parts.next().unwrap_or_default(), Namespace::Type);
            let callee = parts.fold(first, |base, it| self.out.member(base, it, Namespace::Type));
            let tokens =
                Vec::from_iter(attribute.field("arguments").into_iter().flat_map(Node::parts));
            let mut arguments = Vec::new();
            for (index, &token) in
                tokens.iter().enumerate().filter(|it| it.1.kind() == "string_literal")
            {
                let value = self.string(token);
                arguments.push(match tokens[..index] {
                    [.., key, sign] if sign.text() == "=" => {
                        self.out.labelled(Label::Name(key.name()), value)
                    }
                    _ => value,
                });
            }
            let call = self.out.result_of(callee, &arguments);
            self.out.annotate(id, call);
        }
    }

    pub(super) fn string(&mut self, literal: Node<'_>) -> ExprId {
        let ty = self.out.builtin(name!("str"), &[]);
        let inside = literal.text().split_once('"').and_then(|it| it.1.rsplit_once('"'));
        self.out.text(ty, inside.unwrap_or_default().0)
    }

    /// Applies each `#![cfg(…)]` in `body` to the file or module `scope`.
    pub(super) fn inner_attributes(&mut self, body: Node<'_>, scope: DeclId) {
        let mut attributes = Attributes::default();
        body.children()
            .filter(|it| it.kind() == "inner_attribute_item")
            .for_each(|it| attributes.push(it));
        for condition in attributes.conditions() {
            self.out.decl(scope).condition = self.out.decl(scope).condition.and(&condition);
            if scope != DeclId::FILE {
                self.out.require(&condition);
            }
        }
    }
}

pub fn holds(atom: &str, platform: Platform<'_>) -> Option<bool> {
    Some(match atom.split_once('=').unwrap_or(("target_family", atom)) {
        ("target_family", "unix") => platform.is_unix(),
        ("target_family", "windows") => platform.os == "windows",
        ("target_family", "wasm") => platform.arch == "wasm",
        ("target_os", os) => Platform::usual_name(os) == platform.os,
        ("target_arch", arch) => Platform::usual_name(arch) == platform.arch,
        ("target_vendor", "apple") => matches!(platform.os, "darwin" | "ios"),
        ("target_pointer_width", bits) => bits.parse() == Ok(platform.pointer_bits()),
        ("target_endian", order) => (order == "big") == platform.is_big_endian(),
        _ => return None,
    })
}

/// A crate is usually read with its features on.
pub fn presumes(atom: &str) -> bool {
    atom.starts_with("feature=")
        || atom.starts_with("target_has_atomic")
        || atom == "debug_assertions"
}
