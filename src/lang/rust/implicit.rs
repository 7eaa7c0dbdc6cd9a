//! Calls that nobody wrote: `Deref`, `From`, `Display`, `Debug`, `Drop` and operators.

use std::sync::LazyLock;

use regex::Regex;

use super::vocabulary::Operation;
use super::{Extractor, methods};
use crate::facts::{DeclKind, Expr, ExprId, Label, Name, Namespace, SiteKind};
use crate::graph::Reason;
use crate::lang::shared::syntax::Node;
use crate::name;
use crate::semantics::{
    Argument, Call, Evaluator, Head, Link, Member, NameRef, SourceId, Symbol, Target, Type,
};

impl Extractor<'_> {
    pub(super) fn implicit(&mut self, operation: Operation, operands: &[ExprId], at: usize) {
        if operands.iter().all(|it| it.is_known()) {
            let functions = self.out.operation(operation, operands);
            self.out.site(SiteKind::Implicit, functions, at);
        }
    }

    pub(super) fn operator(&mut self, operator: Node<'_>, [left, right]: [ExprId; 2]) {
        if left.is_known() && overloaded_by(operator.kind()).is_some() {
            let left = self.out.labelled(Label::Name(operator.name()), left);
            let functions = self.out.operation(Operation::Operator, &[left, right]);
            self.out.site(SiteKind::Implicit, functions, operator.start());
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

/// The trait and the method that give a binary operator its meaning.
fn overloaded_by(operator: &str) -> Option<(&'static str, &'static str)> {
    Some(match operator {
        "==" | "!=" => ("PartialEq", "eq"),
        "<" | "<=" | ">" | ">=" => ("PartialOrd", "partial_cmp"),
        "+" => ("Add", "add"),
        "+=" => ("AddAssign", "add_assign"),
        "-" => ("Sub", "sub"),
        "-=" => ("SubAssign", "sub_assign"),
        "*" => ("Mul", "mul"),
        "*=" => ("MulAssign", "mul_assign"),
        "/" => ("Div", "div"),
        "/=" => ("DivAssign", "div_assign"),
        "%" => ("Rem", "rem"),
        "%=" => ("RemAssign", "rem_assign"),
        "&" => ("BitAnd", "bitand"),
        "&=" => ("BitAndAssign", "bitand_assign"),
        "|" => ("BitOr", "bitor"),
        "|=" => ("BitOrAssign", "bitor_assign"),
        "^" => ("BitXor", "bitxor"),
        "^=" => ("BitXorAssign", "bitxor_assign"),
        "<<" => ("Shl", "shl"),
        "<<=" => ("ShlAssign", "shl_assign"),
        ">>" => ("Shr", "shr"),
        ">>=" => ("ShrAssign", "shr_assign"),
        _ => return None,
    })
}

/// The function that an [`Operation::Operator`] runs, unless the right operand leaves that in doubt.
pub fn operator(evaluator: &mut Evaluator<'_>, source: SourceId, operands: &[ExprId]) -> Type {
    let Expr::Labelled { label: Label::Name(operator), value } =
        evaluator.program.facts(source).expr(operands[0])
    else {
        return Type::Unknown;
    };
    let (implemented, method) = overloaded_by(operator.as_str()).unwrap_or_default();
    let left = evaluator.value(source, value);
    let mut found = implementations(evaluator, &left, implemented, Name::new(method));
    if found.is_empty() {
        return Type::Unknown;
    }
    found.iter_mut().for_each(|it| (it.bindings.this, it.is_bound) = (left.clone(), true));
    let (expr, ty) = (operands[1], evaluator.value(source, operands[1]));
    // An outside type has `impl`s of its own, which serve unless the tree's type is on the right.
    let is_ours = |ty: &Type| ty.symbol().is_some_and(|it| !evaluator.program.is_external(it));
    // Beside an `impl PartialEq<Other>` there may be a derived one, which we do not see.
    let is_for_other =
        |it: &Member| evaluator.program.decl(it.symbol).label.as_str().ends_with('>');
    let may_be_derived =
        matches!(method, "eq" | "partial_cmp") && !ty.is_known() && found.iter().any(is_for_other);
    if may_be_derived || !is_ours(&left) && !is_ours(&ty) {
        return Type::Unknown;
    }
    let best = evaluator.best_overload(&[Argument { source, expr, label: None, ty }], &found);
    as_functions(best.filter(|it| !it.is_doubtful).unwrap_or_default().functions)
}

/// The `From::from` that makes a `to` of a `from`.
pub fn conversion(evaluator: &mut Evaluator<'_>, from: &Type, to: &Type) -> Type {
    let program = evaluator.program;
    let is_converted = from != to && !matches!(from, Type::Parameter(_));
    let Some(given) = program.head(from).filter(|_| is_converted) else { return Type::Unknown };
    let mut found = implementations(evaluator, to, "From", name!("from"));
    found.retain(|it| {
        let parameters = evaluator.parameters(it.symbol);
        let mut taken = parameters.iter().take(1).flat_map(|it| it.ty.alternatives());
        taken.any(|ty| program.head(ty) == Some(given))
    });
    as_functions(found)
}

fn as_functions(found: Vec<Member>) -> Type {
    if found.is_empty() { Type::Unknown } else { Type::Functions(found.into()) }
}

/// A built-in pointer such as `Box` leaves formatting to what it points at.
fn formatter(evaluator: &mut Evaluator<'_>, ty: &Type, style: &str) -> Vec<Member> {
    let own = |evaluator: &mut Evaluator<'_>, ty: &Type| {
        let is_built_in = ty.symbol().is_some_and(|it| evaluator.program.is_external(it));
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
    found.retain(|it| !program.is_external(it.symbol) && is_for_trait(it.symbol));
    found
}

/// Adds what the members that `source` uses run on the way: `deref`, and `from` behind `into`.
pub fn link(evaluator: &mut Evaluator<'_>, source: SourceId, links: &mut Vec<Link>) {
    let facts = evaluator.program.facts(source);
    for site in facts.sites() {
        let (mut used, expected) = match (site.kind, facts.expr(site.expr)) {
            (SiteKind::Call, Expr::Call { callee, expected, .. }) => (callee, expected),
            (SiteKind::Reference | SiteKind::Implicit, Expr::Member { .. }) => {
                (site.expr, ExprId::UNKNOWN)
            }
            _ => continue,
        };
        let mut run = coercions(evaluator, Call { source, expr: site.expr });
        if let Expr::Apply { base, .. } = facts.expr(used) {
            used = base;
        }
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
    let mut wrappers = Vec::new();
    derefs_until(evaluator, receiver, |evaluator, ty| {
        let found = methods::member_of_exactly(evaluator, ty, &wrappers, name_ref);
        wrappers.extend(ty.symbol());
        // The members of an outside type are not all listed.
        found.is_some()
            || methods::dereferenced(evaluator, ty).is_none()
                && matches!(
                    methods::member(evaluator, receiver, name_ref),
                    Some(Type::External(..))
                )
    })
}

/// Those that turn the arguments of `call` into the types of the parameters.
fn coercions(evaluator: &mut Evaluator<'_>, call: Call) -> Vec<Member> {
    let mut run = Vec::new();
    for (index, argument) in evaluator.arguments(call).into_iter().enumerate() {
        run.extend(derefs_until(evaluator, &argument.ty, |evaluator, ty| {
            let [function] = &evaluator.selected(call)[..] else { return false };
            let parameters = evaluator.parameters(function.symbol);
            let Some(asked) = parameters.get(index + usize::from(function.is_bound)) else {
                return false;
            };
            let head = evaluator.program.head(&asked.ty);
            head.is_some_and(|it| it != Head::Any) && head == evaluator.program.head(ty)
        }));
    }
    run
}

/// The tree's `deref` functions on the way from `ty` to the first type that `is_wanted`, if any is.
fn derefs_until(
    evaluator: &mut Evaluator<'_>,
    ty: &Type,
    mut is_wanted: impl FnMut(&mut Evaluator<'_>, &Type) -> bool,
) -> Vec<Member> {
    let mut passed = Vec::new();
    let own = |evaluator: &mut Evaluator<'_>, ty: &Type| {
        implementations(evaluator, ty, "Deref", name!("deref")).pop()
    };
    if methods::autoderef(evaluator, ty, own).is_none() {
        return passed;
    }
    let found = methods::autoderef(evaluator, ty, |evaluator, ty| {
        is_wanted(evaluator, ty).then_some(()).or_else(|| {
            passed.extend(own(evaluator, ty));
            None
        })
    });
    if found.is_some() { passed } else { Vec::new() }
}
