//! The modules of a package that have no Python source, because they are compiled or generated.

use crate::facts::{Name, Namespace};
use crate::lang::shared::dynamic;
use crate::semantics::{Evaluator, ModuleId, NameRef, Type};

/// What `module` has under a name that it does not declare.
pub fn member(evaluator: &mut Evaluator<'_>, module: ModuleId, name_ref: NameRef) -> Option<Type> {
    through_glob(evaluator, module, name_ref).or_else(|| {
        let program = evaluator.program;
        let is_package = program
            .scopes(module)
            .iter()
            .any(|it| program.source(it.source).path.ends_with("/__init__.py"));
        let is_open = [Name::EMPTY, Name::new("__getattr__")]
            .iter()
            .any(|&it| !program.module_members(module, it).is_empty());
        let is_module = is_package
            && !is_open
            && name_ref.namespace != Namespace::Callable
            && !name_ref.name.as_str().starts_with("__");
        let whole =
            || Name::new(&format!("{}.{}", program.modules.qualified(module), name_ref.name));
        is_module.then(|| Type::external(whole()).meta())
    })
}

/// After `from pkg._fast import *`, and no other such import, an unknown name is one of `_fast`'s.
pub fn through_glob(
    evaluator: &mut Evaluator<'_>,
    module: ModuleId,
    name_ref: NameRef,
) -> Option<Type> {
    let &[glob] = evaluator.program.module_members(module, Name::EMPTY) else { return None };
    let source = evaluator.import_source(glob);
    let Type::External(name, _) = source.clone().instance() else { return None };
    // By custom, a compiled module's name starts with an underscore.
    name.last_part().starts_with('_').then_some(())?;
    dynamic::undeclared_member(evaluator, &source, name_ref)
}
