//! Methods that are picked by the start of their names, as in `getattr(self, "visit_" + kind)`.
//!
//! The class gets an abstract method `visit_*`, which dispatches to the methods with that prefix in
//! it and in its subclasses.

use std::sync::Arc;

use super::syntax::Node;
use crate::facts::{DeclId, DeclKind, ExprId, Flags, Name, Namespace, Recorder};
use crate::graph::Reason;
use crate::semantics::{CycleRank, Evaluator, Link, Memo, SourceId, Symbol, Type};

/// The member of `this`, an object of `class`, whose name starts with `prefix`.
pub fn member(
    out: &mut Recorder,
    (class, this): (DeclId, ExprId),
    prefix: &str,
    at: Node<'_>,
) -> ExprId {
    let (name, outside) = (Name::new(&format!("{prefix}*")), out.enter(class));
    let is_declared =
        out.declared_since(class.index()).any(|(_, it)| (it.parent, it.name) == (class, name));
    if !is_declared {
        let method = out.declare(DeclKind::Function, name, at.start()..at.end());
        out.decl(method).flags = Flags::ABSTRACT;
    }
    out.leave(outside);
    out.member(this, name, Namespace::Value)
}

/// Adds the dispatch to the methods of the classes of `source`.
pub fn link(evaluator: &mut Evaluator<'_>, source: SourceId, links: &mut Vec<Link>) {
    let program = evaluator.program;
    for (id, _) in program.facts(source).decls().filter(|(_, it)| it.kind == DeclKind::Type) {
        let class = evaluator.own_type(source.symbol(id));
        for ancestor in evaluator.ancestors(&class).iter().filter_map(Type::symbol) {
            for &picker in pickers(evaluator, ancestor).iter() {
                let prefix = program.decl(picker).name.as_str().trim_end_matches('*');
                let methods = program.children(source.symbol(id)).filter(|&it| {
                    let (decl, name) = (program.decl(it), program.decl(it).name.as_str());
                    decl.kind == DeclKind::Function
                        && name.starts_with(prefix)
                        && !name.ends_with('*')
                });
                links.extend(methods.map(|it| program.dispatch(picker, it, Reason::Implements)));
            }
        }
    }
}

fn pickers(evaluator: &mut Evaluator<'_>, class: Symbol) -> Arc<[Symbol]> {
    static PICKERS: Memo<Arc<[Symbol]>> = Memo::new(CycleRank::Aggregate);
    let program = evaluator.program;
    let is_picker = |&it: &Symbol| {
        program.decl(it).is(Flags::ABSTRACT) && program.decl(it).name.as_str().ends_with('*')
    };
    evaluator
        .memoized(&PICKERS, class, |_| program.children(class).filter(is_picker).collect())
        .unwrap_or_default()
}
