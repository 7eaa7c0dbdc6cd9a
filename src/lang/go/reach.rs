//! Which of Go's functions can be reached from code that is not in the graph.

use crate::facts::{DeclId, DeclKind, Expr, Flags};
use crate::lang::conventions::{GO, Place, Role};
use crate::name;
use crate::semantics::{CycleRank, Evaluator, Memo, Program, Subject, Symbol};

/// Whether another module can import the package of `function`.
pub fn is_importable(program: &Program<'_>, function: Symbol) -> bool {
    let path = program.modules.qualified(program.module_around(function)).as_str();
    program.facts(function.source).decl(DeclId::FILE).name != name!("main")
        && path.split('/').all(|part| part != "internal")
}

pub fn is_hook(evaluator: &mut Evaluator<'_>, function: Symbol) -> bool {
    let (program, decl) = (evaluator.program, evaluator.program.decl(function));
    if program.decl(program.parent(function)).kind != DeclKind::Extension {
        // The compiler turns operators and statements into calls of the runtime's functions.
        let package = program.modules.qualified(program.module_around(function));
        return package == name!("runtime") && program.source(function.source).language == "go";
    }
    let name = decl.name.as_str();
    decl.is(Flags::EXPORTED)
        && (GO.has(Place::Method, Role::Hook, name) || package_reflects(evaluator, function))
}

fn package_reflects(evaluator: &mut Evaluator<'_>, function: Symbol) -> bool {
    let program = evaluator.program;
    let package = program.module_around(function);
    let is_reflective = |path| GO.has(Place::Import, Role::Reflective, path);
    let reflects = |file: &Symbol| {
        let imports = program.children(*file).map(|it| program.decl(it));
        imports.take_while(|it| matches!(it.kind, DeclKind::Import | DeclKind::Glob)).any(
            |import| {
                let path = program.facts(file.source).expr(import.ty);
                matches!(path, Expr::Import(path) if is_reflective(path.as_str()))
            },
        )
    };
    static REFLECTS: Memo<bool> = Memo::new(CycleRank::Aggregate);
    let any_reflects = |_: &mut Evaluator<'_>| program.scopes(package).iter().any(reflects);
    evaluator.memoized(&REFLECTS, Subject::Module(package), any_reflects) == Some(true)
}
