//! The namespaces around a place, each with what its usings bring in.

use std::sync::Arc;

use super::namesakes::namesakes;
use super::{CSharpRules, joined};
use crate::facts::{DeclId, Flags, Name, Namespace};
use crate::lang::csharp::msbuild::Using;
use crate::semantics::{CycleRank, Evaluator, Memo, NameRef, Symbol, Type};

/// One namespace around a place. `namespace A.B` opens two, of which the inner has the usings.
#[derive(Default)]
pub struct Level {
    pub namespace: Name,
    /// The file or the declaration that has its aliases.
    pub scope: Option<Symbol>,
    pub imported: Vec<Name>,
    /// The types of its `using static`s.
    pub statics: Vec<Type>,
    /// Those that a project file gives.
    pub aliases: Vec<(Name, Type)>,
}

impl CSharpRules {
    /// From the innermost.
    pub(super) fn levels(&self, evaluator: &mut Evaluator<'_>, place: Symbol) -> Arc<[Level]> {
        static LEVELS: Memo<Arc<[Level]>> = Memo::new(CycleRank::Glob);
        let program = evaluator.program;
        let scopes = || program.outwards(place).filter(|&it| program.decl(it).kind.opens_module());
        let gather = |evaluator: &mut Evaluator<'_>| {
            let mut levels: Vec<Level> = Vec::new();
            for scope in Vec::from_iter(scopes()).into_iter().rev() {
                let (known, module) = (levels.len(), program.module_around(scope));
                let around = Vec::from_iter(program.modules.outwards(module));
                let new = around.iter().rev().skip(known);
                levels.extend(new.map(|&it| Level {
                    namespace: program.modules.qualified(it),
                    ..Level::default()
                }));
                self.add_usings(evaluator, scope, &mut levels);
            }
            levels.into_iter().rev().collect()
        };
        let innermost = scopes().next().unwrap_or(place);
        evaluator.memoized(&LEVELS, innermost, gather).unwrap_or_default()
    }

    /// Gives the last of `levels` the usings of `scope`.
    fn add_usings(&self, evaluator: &mut Evaluator<'_>, scope: Symbol, levels: &mut [Level]) {
        let program = evaluator.program;
        let written = program.children_named(scope, Name::EMPTY).map(|it| program.decl(it));
        let written = written.map(|it| {
            if it.is(Flags::STATIC) { Using::Static(it.label) } else { Using::Namespace(it.label) }
        });
        let global = if scope.decl == DeclId::FILE {
            &self.projects.of(scope.source).usings[..]
        } else {
            &[]
        };
        let around = Vec::from_iter(levels.iter().rev().map(|it| it.namespace));
        let Some(level) = levels.last_mut() else { return };
        level.scope = Some(scope);
        for using in written.chain(global.iter().copied()) {
            let (Using::Namespace(path) | Using::Static(path) | Using::Alias { target: path, .. }) =
                using;
            let mut paths = around.iter().map(|&outer| joined(outer, path));
            let namespace =
                paths.clone().find_map(|it| self.projects.namespace(program, scope.source, it));
            let mut ty = || paths.find_map(|it| self.type_at(evaluator, scope, it));
            match using {
                Using::Namespace(_) => {
                    level.imported.extend(namespace.map(|it| program.modules.qualified(it)))
                }
                Using::Static(_) => level.statics.push(ty().unwrap_or(Type::external(path).meta())),
                Using::Alias { alias, .. } => {
                    level
                        .aliases
                        .extend(namespace.map(Type::Module).or_else(ty).map(|it| (alias, it)));
                }
            }
        }
    }

    /// The type whose whole name is `path`. A generic one will do, since a using has no arguments here.
    fn type_at(&self, evaluator: &mut Evaluator<'_>, from: Symbol, path: Name) -> Option<Type> {
        let (outer, name) = path.as_str().rsplit_once('.').unwrap_or(("", path.as_str()));
        let (outer, name_ref) =
            (Name::new(outer), NameRef::at(from, Name::new(name), Namespace::Type));
        let all = namesakes(evaluator, from.source, name_ref.name);
        let arity = all.types.iter().filter(|it| it.namespace == outer).map(|it| it.arity).min();
        arity
            .and_then(|arity| {
                self.type_in(evaluator, name_ref, arity, &all, |it| it.namespace == outer)
            })
            .or_else(|| {
                let owner = (all.has_nested_type && !outer.is_empty())
                    .then(|| self.type_at(evaluator, from, outer))??;
                super::members::nested_type(evaluator, &owner.instance(), name_ref, 0)
            })
    }
}
