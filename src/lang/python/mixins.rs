//! In `class C(Mixin, Base)`, a method of `Mixin` overrides one of `Base`, which it never names.

use crate::facts::{DeclKind, Flags, Name};
use crate::graph::{Confidence, Reason};
use crate::semantics::{Evaluator, Link, SourceId, Symbol, Target, Type};

/// Adds the dispatch that the classes of `source` bring about between their bases.
pub fn link(evaluator: &mut Evaluator<'_>, source: SourceId, links: &mut Vec<Link>) {
    let facts = evaluator.program.facts(source);
    for (id, decl) in facts.decls() {
        if decl.kind != DeclKind::Type || facts.list(decl.bases).len() < 2 {
            continue;
        }
        let order = evaluator.ancestors(&Type::This(source.symbol(id)));
        for (place, ancestor) in order.iter().enumerate().skip(1) {
            if let Some(mixin) = ancestor.symbol().filter(|&it| !evaluator.program.is_external(it))
            {
                link_mixin(evaluator, mixin, &order[place + 1..], links);
            }
        }
    }
}

fn link_mixin(evaluator: &mut Evaluator<'_>, mixin: Symbol, later: &[Type], links: &mut Vec<Link>) {
    let (program, own) = (evaluator.program, evaluator.ancestors(&Type::This(mixin)));
    let is_stranger = |ty: &&Type| own.iter().all(|it| program.head(it) != program.head(ty));
    let strangers: Vec<&Type> = later.iter().filter(is_stranger).collect();
    let is_method = |symbol: &Symbol| {
        let decl = program.decl(*symbol);
        decl.kind == DeclKind::Function
            && !decl.is(Flags::CONSTRUCTOR | Flags::FORWARD | Flags::PRIVATE)
    };
    for method in program.children(mixin).filter(is_method) {
        let name = program.decl(method).name;
        let classes = strangers.iter().filter_map(|it| it.symbol());
        let overridden = classes.flat_map(|it| program.children_named(it, name)).find(is_method);
        let link =
            evaluator.program.dispatch(overridden.unwrap_or(method), method, Reason::Implements);
        let outside = strangers.iter().find_map(|ty| match ty {
            Type::External(class, _) => {
                Some(Target::External(Name::new(&format!("{class}.{name}"))))
            }
            _ => None,
        });
        match (overridden, outside) {
            (Some(_), _) => links.push(link),
            (_, Some(caller)) => {
                links.push(Link { caller, confidence: Confidence::Likely, ..link })
            }
            _ => {}
        }
    }
}
