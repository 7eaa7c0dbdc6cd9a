//! Calls that nobody wrote: `Deref`, `From`, `Display`, `Debug` and `Drop`.

use std::sync::LazyLock;

use regex::Regex;

use super::vocabulary::Operation;
use super::{Extractor, methods};
use crate::facts::{DeclKind, Expr, ExprId, Name, Namespace, SiteKind};
use crate::graph::Reason;
use crate::lang::shared::syntax::Node;
use crate::name;
use crate::semantics::{Evaluator, Link, Member, NameRef, SourceId, Symbol, Target, Type};

impl Extractor<'_> {
    pub(super) fn implicit(&mut self, operation: Operation, operands: &[ExprId], at: usize) {
        if operands.iter().all(|it| it.is_known()) {
            let functions = self.out.operation(operation, operands);
            self.out.site(SiteKind::Implicit, functions, at);
        }
    }

    /// Reads the placeholders of a format string in `bracket`, whose items have `values`.
    pub(super) fn formatted(&mut self, bracket: Node<'_>, values: &[ExprId]) {
        static PLACEHOLDER: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"\{\{|\{(\w*)(:[^{}]*)?\}").expect("it is valid"));
        let Some(format) = bracket.child("string_literal") else { return };
        let before = bracket.parts().take_while(|it| it.start() < format.start());
        let arguments =
            values.get(before.filter(|it| it.kind() == ",").count() + 1..).unwrap_or_default();
        let mut next = arguments.iter().copied();
        for found in PLACEHOLDER.captures_iter(format.text()) {
            let Some(name) = found.get(1) else { continue };
            let value = match name.as_str().parse::<usize>() {
                Ok(position) => arguments.get(position).copied(),
                _ if name.is_empty() => next.next(),
                _ => self.out.local(Name::new(name.as_str())),
            };
            let is_debug = found.get(2).is_some_and(|it| it.as_str().ends_with('?'));
            let operation = if is_debug { Operation::Debug } else { Operation::Display };
            self.implicit(operation, &[value.unwrap_or_default()], format.start() + name.start());
        }
    }

    /// Notes that the local of `pattern` owns `value`, if that is surely no reference.
    pub(super) fn note_owner(&mut self, pattern: Node<'_>, value: Node<'_>) {
        if let Some(local) = self.out.local(pattern.name()).filter(|_| is_new(value)) {
            self.owners.insert(local.index(), (local, pattern.start()));
        }
    }

    /// Drops the locals of a function that have not been moved.
    pub(super) fn drop_owners(&mut self) {
        for (local, at) in std::mem::take(&mut self.owners).into_values() {
            self.implicit(Operation::Drop, &[local], at);
        }
    }
}

/// `Guard`, `Guard { … }` or `Guard::new(…)?`. Types do not tell a reference from its target.
fn is_new(value: Node<'_>) -> bool {
    match value.kind() {
        "struct_expression" => true,
        "identifier" => {
            value.text().starts_with(char::is_uppercase)
                && value.text().contains(char::is_lowercase)
        }
        "try_expression" => value.first().is_some_and(is_new),
        "call_expression" => value.field("function").is_some_and(|callee| match callee.kind() {
            "field_expression" => {
                callee.field("field").is_some_and(|it| matches!(it.text(), "unwrap" | "expect"))
                    && callee.first().is_some_and(is_new)
            }
            _ => callee.text().split("::").any(|it| it.starts_with(char::is_uppercase)),
        }),
        _ => false,
    }
}

/// The functions that one of the operations above runs on `value`.
pub fn functions(evaluator: &mut Evaluator<'_>, operation: Operation, value: &Type) -> Type {
    let found = match operation {
        Operation::Drop => implementations(evaluator, value, "Drop", name!("drop")),
        Operation::Debug => formatter(evaluator, value, "Debug"),
        _ => formatter(evaluator, value, "Display"),
    };
    as_functions(found)
}

/// The `From::from` that makes a `to` of a `from`.
pub fn conversion(evaluator: &mut Evaluator<'_>, from: &Type, to: &Type) -> Type {
    let program = evaluator.program;
    let mut found = implementations(evaluator, to, "From", name!("from"));
    found.retain(|it| {
        let taken = evaluator.parameters(it.symbol).first().and_then(|it| program.head(&it.ty));
        from != to
            && taken.is_some()
            && taken == program.head(from)
            && !matches!(from, Type::Parameter(_))
    });
    as_functions(found)
}

fn as_functions(found: Vec<Member>) -> Type {
    if found.is_empty() { Type::Unknown } else { Type::Functions(found.into()) }
}

/// A built-in pointer such as `Box` leaves formatting to what it points at.
fn formatter(evaluator: &mut Evaluator<'_>, ty: &Type, style: &str) -> Vec<Member> {
    let own = |evaluator: &mut Evaluator<'_>, ty: &Type| {
        let is_built_in = ty.symbol().is_some_and(|it| evaluator.program.is_library(it));
        (!is_built_in).then(|| implementations(evaluator, ty, style, name!("fmt")))
    };
    methods::autoderef(evaluator, ty, own).unwrap_or_default()
}

/// The tree's functions called `method` in the `impl`s of the trait `implemented` for `ty`.
fn implementations(
    evaluator: &mut Evaluator<'_>,
    ty: &Type,
    implemented: &str,
    method: Name,
) -> Vec<Member> {
    let program = evaluator.program;
    let is_for_trait = |function: Symbol| {
        let (facts, owner) =
            (program.facts(function.source), program.decl(program.parent(function)));
        let written = facts.list(owner.bases).first().map(|&it| facts.last_name(it));
        owner.kind == DeclKind::Extension && written.is_some_and(|it| it.as_str() == implemented)
    };
    let mut found = evaluator.own_members(ty.bare(), method);
    found.retain(|it| !program.is_library(it.symbol) && is_for_trait(it.symbol));
    found
}

/// Adds what the members that `source` uses run on the way: `deref`, and `from` behind `into`.
pub fn link(evaluator: &mut Evaluator<'_>, source: SourceId, links: &mut Vec<Link>) {
    let facts = evaluator.program.facts(source);
    for site in facts.sites() {
        let (mut used, expected) = match (site.kind, facts.expr(site.expr)) {
            (SiteKind::Call, Expr::Call { callee, expected, .. }) => (callee, expected),
            (SiteKind::Reference, _) => (site.expr, ExprId::UNKNOWN),
            _ => continue,
        };
        let mut run = Vec::new();
        while let Expr::Member { scope, base, name, namespace } = facts.expr(used) {
            let receiver = evaluator.value(source, base);
            run.extend(derefs(evaluator, &receiver, NameRef { source, scope, name, namespace }));
            let behind = match name.as_str() {
                "into" => {
                    let to = evaluator.written_type(source, expected);
                    conversion(evaluator, &receiver, &to)
                }
                "to_string" => functions(evaluator, Operation::Display, &receiver),
                _ => Type::Unknown,
            };
            if let (Type::Functions(found), Namespace::Callable) = (behind, namespace) {
                run.extend(found.iter().cloned());
            }
            used = base;
        }
        links.extend(run.into_iter().map(|it| Link {
            callee: Target::Declared(it.symbol),
            reason: Reason::Implicit,
            ..Link::at(source, site)
        }));
    }
}

/// The tree's `deref` functions that run before the member `name_ref` of `receiver` is found.
fn derefs(evaluator: &mut Evaluator<'_>, receiver: &Type, name_ref: NameRef) -> Vec<Member> {
    let (mut passed, mut wrappers) = (Vec::new(), Vec::new());
    let mut has_own = |evaluator: &mut Evaluator<'_>, ty: &Type| {
        implementations(evaluator, ty, "Deref", name!("deref")).pop()
    };
    if methods::autoderef(evaluator, receiver, &mut has_own).is_none() {
        return passed;
    }
    let found = methods::autoderef(evaluator, receiver, |evaluator, ty| {
        let found = methods::member_of_exactly(evaluator, ty, &wrappers, name_ref);
        wrappers.extend(ty.symbol());
        found.or_else(|| {
            passed.extend(has_own(evaluator, ty));
            None
        })
    });
    if found.is_some() { passed } else { Vec::new() }
}
