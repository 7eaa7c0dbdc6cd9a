//! Dispatch edges from an `expect` declaration to the `actual` one of each platform.

use crate::facts::DeclKind;
use crate::graph::Reason;
use crate::lang::jvm::vocabulary::Attribute;
use crate::semantics::{Evaluator, Link, Program, SourceId, Symbol};

pub fn link_actuals(evaluator: &mut Evaluator<'_>, source: SourceId, links: &mut Vec<Link>) {
    let program = evaluator.program;
    let decls = program.facts(source).decls();
    let actuals =
        decls.filter(|(_, it)| it.kind == DeclKind::Function && it.has(Attribute::Actual));
    for actual in actuals.map(|(id, _)| source.symbol(id)) {
        for expected in expected_namesakes(program, actual) {
            if evaluator.has_same_parameters(&expected.into(), &actual.into()) {
                links.push(program.dispatch(expected, actual, Reason::Implements));
            }
        }
    }
}

/// What is declared with `expect` under the same name, in the same package and classes.
fn expected_namesakes(program: &Program<'_>, actual: Symbol) -> Vec<Symbol> {
    let (decl, parent) = (program.decl(actual), program.parent(actual));
    let mut namesakes: Vec<Symbol> = match program.decl(parent).kind {
        DeclKind::File => program.module_members(program.module_around(parent), decl.name).into(),
        _ => {
            let owners = expected_namesakes(program, parent).into_iter();
            owners.flat_map(|owner| program.children_named(owner, decl.name)).collect()
        }
    };
    namesakes.retain(|&it| {
        program.decl(it).has(Attribute::Expect) && program.decl(it).kind == decl.kind
    });
    namesakes
}
