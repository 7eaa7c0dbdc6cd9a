//! What the whole program declares under one name.
//!
//! A name is seen through dozens of namespaces, each spread over many projects. So a lookup starts
//! from the few declarations that bear the name, and asks which of those are in view.

use std::sync::Arc;

use crate::facts::{DeclKind, Flags, Name};
use crate::lang::csharp::vocabulary::Attribute;
use crate::semantics::{CycleRank, Evaluator, Memo, SourceId, Subject, Symbol};

#[derive(Default)]
pub struct Namesakes {
    /// The types that lie directly in a namespace, and the global aliases.
    pub types: Vec<InNamespace>,
    pub extension_methods: Vec<InNamespace>,
    pub has_nested_type: bool,
    /// A method that no extension is, in the tree or the library.
    pub has_instance_method: bool,
    /// A function that is no accessor.
    pub has_function: bool,
    /// One of those is in the tree.
    pub has_own_function: bool,
    pub has_accessor: bool,
}

#[derive(Clone, Copy)]
pub struct InNamespace {
    pub namespace: Name,
    pub symbol: Symbol,
    /// How many type parameters it has.
    pub arity: usize,
}

pub fn namesakes(evaluator: &mut Evaluator<'_>, source: SourceId, name: Name) -> Arc<Namesakes> {
    static NAMESAKES: Memo<Arc<Namesakes>> = Memo::new(CycleRank::Aggregate);
    let (program, family) = (evaluator.program, evaluator.program.source(source).family);
    let gather = |_: &mut Evaluator<'_>| {
        let mut all = Namesakes::default();
        for symbol in program.declarations_named(family, name) {
            let (decl, parent) = (program.decl(symbol), program.parent(symbol));
            let placed = || {
                // Whoever finds it here depends on it, as if it had been looked up in its module.
                let item =
                    symbol.source.symbol(program.facts(symbol.source).item_around(symbol.decl));
                let module = program.module_around(item);
                program.module_members(module, program.decl(item).name);
                let (namespace, arity) =
                    (program.modules.qualified(module), program.generics(symbol).count());
                InNamespace { namespace, symbol, arity }
            };
            match decl.kind {
                DeclKind::Type if !program.decl(parent).kind.opens_module() => {
                    all.has_nested_type = true
                }
                DeclKind::Type => all.types.push(placed()),
                DeclKind::Alias if !decl.is(Flags::FILE_LOCAL) => all.types.push(placed()),
                DeclKind::Function if decl.is(Flags::GETTER) => all.has_accessor = true,
                DeclKind::Function => {
                    all.has_function = true;
                    all.has_own_function |= !program.is_library(symbol);
                    match decl.has(Attribute::Extension) {
                        true => all.extension_methods.push(placed()),
                        false => {
                            all.has_instance_method |= !decl.is(Flags::STATIC | Flags::PRIVATE)
                        }
                    }
                }
                _ => {}
            }
        }
        Arc::new(all)
    };
    evaluator.memoized(&NAMESAKES, Subject::Name { family, name }, gather).unwrap_or_default()
}
