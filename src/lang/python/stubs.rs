//! `.pyi` files. One that stands alone is a module like any other. One beside an implementation only
//! adds names and result types to it, and its functions stand for those of the implementation.

use super::packages::Packages;
use crate::facts::{DeclId, DeclKind, Expr, ExprId, Flags, Name};
use crate::semantics::{Evaluator, ModuleId, Program, Read, SourceId, Symbol, Type};

pub fn is_stub_file(path: &str) -> bool {
    path.ends_with(".pyi")
}

/// The stub of an implementation, or the implementation of a stub.
pub fn twin(program: &Program<'_>, packages: &Packages, module: ModuleId) -> Option<ModuleId> {
    program.depend_on(Read::Module(module));
    packages.twins.get(&module).copied()
}

/// The functions that have the place and name of `function` in the twin of its module.
pub fn counterparts(program: &Program<'_>, packages: &Packages, function: Symbol) -> Vec<Symbol> {
    let Some(twin) = twin(program, packages, program.module_around(function)) else {
        return Vec::new();
    };
    let scopes = program.outwards(function).take_while(|&it| it != it.source.symbol(DeclId::FILE));
    let mut names: Vec<Name> = scopes.map(|it| program.decl(it).name).collect();
    let mut found = program.module_members(twin, names.pop().unwrap_or_default()).to_vec();
    for &name in names.iter().rev() {
        found = found.into_iter().flat_map(|it| program.children_named(it, name)).collect();
    }
    let is_setter = |it| program.decl(it).is(Flags::SETTER);
    found.retain(|&it| {
        program.decl(it).kind == DeclKind::Function && is_setter(it) == is_setter(function)
    });
    found
}

/// The result that a stub gives the function which `declared` names.
pub fn described_result(
    evaluator: &mut Evaluator<'_>,
    packages: &Packages,
    source: SourceId,
    declared: ExprId,
) -> Option<Type> {
    let program = evaluator.program;
    let Expr::Declared(function) = program.facts(source).expr(declared) else { return None };
    if is_stub_file(&program.source(source).path) {
        return None;
    }
    let stubs = counterparts(program, packages, source.symbol(function));
    Type::union(stubs.into_iter().map(|stub| evaluator.declared_result(stub))).known()
}
