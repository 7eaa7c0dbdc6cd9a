//! What runs when an object is made, besides a constructor: the initialisers of its fields.
//!
//! Where no constructor can own their calls, the class gets a function called `<fields>` for them.

use std::ops::Range;

use super::dynamic;
use crate::facts::{DeclId, DeclKind, Expr, Flags, Label, Name, Recorder, SiteKind};
use crate::graph::{EdgeKind, Reason};
use crate::name;
use crate::semantics::{Call, Evaluator, Link, SourceId, Target, Type};

fn initialiser_name() -> Name {
    name!("<fields>")
}

/// Declares the function that initialises the fields of the current class.
pub fn declare_initialiser(out: &mut Recorder, extent: Range<usize>) -> DeclId {
    let function = out.declare(DeclKind::Function, initialiser_name(), extent);
    // It cannot be removed by itself, so it is never reported as unused.
    out.decl(function).flags = Flags::HOOK | Flags::PRIVATE | Flags::CONSTRUCTOR;
    function
}

/// Links each construction in `source`, and each call of a base's `constructor`, to the initialisers
/// of the class and its bases, as far as the first that has a written constructor. If none has, the
/// method `finisher` runs too, as a data class's `__post_init__` does.
pub fn link(
    evaluator: &mut Evaluator<'_>,
    source: SourceId,
    constructor: Name,
    finisher: Option<Name>,
    links: &mut Vec<Link>,
) {
    let (program, facts) = (evaluator.program, evaluator.program.facts(source));
    for site in facts.sites().iter().filter(|site| site.kind == SiteKind::Call) {
        let Some(ancestors) = constructed(evaluator, Call { source, expr: site.expr }, constructor)
        else {
            continue;
        };
        let (mut run, mut is_written) = (Vec::new(), false);
        for class in ancestors.iter().filter_map(Type::symbol) {
            run.extend(program.children_named(class, initialiser_name()));
            let mut constructors = program.children_named(class, constructor);
            is_written = constructors.any(|it| !program.decl(it).is(Flags::UNWRITTEN));
            if is_written {
                break;
            }
        }
        if let Some((finisher, class)) = finisher.zip(ancestors.first()).filter(|_| !is_written)
            && let Some(Type::Functions(found)) =
                dynamic::method(evaluator, source, class, finisher)
        {
            run.extend(found.iter().map(|it| it.symbol));
        }
        let definitions = run.into_iter().flat_map(|it| evaluator.definitions(it, source));
        links.extend(definitions.map(|function| {
            let (callee, kind) = (Target::Declared(function), EdgeKind::Reference);
            Link { callee, kind, reason: Reason::Implicit, ..Link::at(source, site) }
        }));
    }
}

/// The class that `call` constructs, then its bases. For `super()`, only the bases.
fn constructed(evaluator: &mut Evaluator<'_>, call: Call, constructor: Name) -> Option<Vec<Type>> {
    let callee = evaluator.call_parts(call).0;
    if let Expr::Member { base, name, .. } = evaluator.program.facts(call.source).expr(callee)
        && name == constructor
        && let Type::Labelled(Label::Super, own) = evaluator.value(call.source, base)
    {
        return Some(evaluator.ancestors(&own).get(1..)?.to_vec());
    }
    let resolved = evaluator.resolve(call);
    let Type::Meta(class) = &resolved.callees.first()?.written else { return None };
    Some(evaluator.ancestors(class).to_vec())
}
