//! Which declarations a file may mean, by what it includes and what includes it.

use super::{CRules, is_assembly, is_in_class, prefer};
use crate::facts::{DeclId, DeclKind, Flags, Name, Namespace};
use crate::lang::c::vocabulary::Attribute;
use crate::name;
use crate::semantics::{
    Evaluator, Head, MAX_WEIGHED, Member, ModuleId, NameRef, Program, SourceId, Symbol, Type,
};
use crate::text::path::shared_folders;

impl CRules {
    pub(super) fn sees(&self, program: &Program<'_>, source: SourceId, symbol: Symbol) -> bool {
        program.is_external(symbol) || self.includes.reaches(program, source, symbol.source)
    }

    /// Whether a declaration can be meant although no include is known to lead to it. Generated
    /// headers are missing and the compiler's flags add others, so many can.
    pub(super) fn is_within_reach(
        &self,
        program: &Program<'_>,
        name_ref: NameRef,
        symbol: Symbol,
    ) -> bool {
        if symbol.source == name_ref.source || is_in_class(program, symbol) {
            return true;
        }
        let (decl, asking, declaring) =
            (program.decl(symbol), program.source(name_ref.source), program.source(symbol.source));
        let architecture = |source| self.includes.architecture(source);
        if architecture(name_ref.source).excludes(architecture(symbol.source)) {
            return false;
        }
        if decl.has(Attribute::Unexported) {
            let sources = [name_ref.source, symbol.source];
            return self.includes.share_module(program, sources)
                && self.sees(program, name_ref.source, symbol);
        }
        let is_function_or_type = matches!(decl.kind, DeclKind::Function | DeclKind::Type);
        let needs_include = match decl.kind {
            // A label inside a routine is no function for C to call.
            DeclKind::Import if is_assembly(program, symbol.source) => {
                return is_assembly(program, name_ref.source);
            }
            // Assembly sees only what the linker does, and tests are not linked into the program.
            _ if is_assembly(program, name_ref.source) => {
                return decl.kind == DeclKind::Function
                    && !decl.is(Flags::MACRO | Flags::STATIC)
                    && (program.source(name_ref.source).is_test()
                        || !program.source(symbol.source).is_test());
            }
            // A macro may take a field's name, which must not be mistaken for a function's.
            DeclKind::Function | DeclKind::Import if name_ref.namespace == Namespace::Value => {
                !self.includes.is_header(name_ref.source)
            }
            // The `assert` of `<assert.h>` is not that of some header which is never included.
            DeclKind::Function | DeclKind::Import
                if self.includes.leaves_rest_to_system(program, name_ref.source)
                    && !program.is_external(symbol)
                    && !self.may_replace_system_function(program, symbol) =>
            {
                true
            }
            _ if asking.language == "cpp"
                && is_function_or_type
                && !self.includes.is_header(symbol.source) =>
            {
                true
            }
            _ if asking.language == "c" && declaring.language == "cpp" => declaring.is_library(),
            _ => {
                let is_foreign = declaring.flags.contains(Flags::VENDORED)
                    != asking.flags.contains(Flags::VENDORED)
                    || program.condition(symbol.source) == name!("_WIN32");
                decl.is(Flags::MACRO | Flags::STATIC) && is_foreign
            }
        };
        !needs_include || self.includes.reaches_with_hosts(program, name_ref.source, symbol.source)
    }

    /// Whether the linker may take `function` for one that a system header declares, as it does a
    /// program's own `malloc`. The `printf` of code that has no C library is in another program.
    fn may_replace_system_function(&self, program: &Program<'_>, function: Symbol) -> bool {
        let decl = program.decl(function);
        decl.kind == DeclKind::Function
            && !decl.is(Flags::MACRO | Flags::STATIC | Flags::FORWARD)
            && self.includes.is_hosted(program, function.source)
    }

    /// Whether `source` is seen to include none of `namesakes`, although one is a macro or a static
    /// function, which the linker cannot supply.
    pub(super) fn are_in_unseen_headers(
        &self,
        program: &Program<'_>,
        source: SourceId,
        namesakes: &[Symbol],
    ) -> bool {
        let needs_include = |&it: &Symbol| {
            let decl = program.decl(it);
            (decl.kind == DeclKind::Import || decl.is(Flags::MACRO | Flags::STATIC))
                && self.includes.is_header(it.source)
                && !is_in_class(program, it)
        };
        let is_seen = |&it: &Symbol| {
            program.is_external(it) || self.includes.reaches_with_hosts(program, source, it.source)
        };
        namesakes.iter().any(needs_include) && !namesakes.iter().any(is_seen)
    }

    /// The same for all that is called `name` outside any namespace.
    pub(super) fn is_name_unseen(
        &self,
        program: &Program<'_>,
        source: SourceId,
        name: Name,
    ) -> bool {
        program.children_named(source.symbol(DeclId::FILE), name).next().is_none()
            && self.are_in_unseen_headers(
                program,
                source,
                program.module_members(self.global, name),
            )
    }

    /// An inner namespace hides an outer one of its name only from the files that see it opened.
    pub(super) fn seen_namespace(
        &self,
        program: &Program<'_>,
        source: SourceId,
        nearest: ModuleId,
    ) -> ModuleId {
        let around = program.modules.outwards(nearest).skip(2);
        let name = program.modules.name(nearest);
        let mut outer = around.filter_map(|it| program.child_module(it, name)).peekable();
        let is_seen = |&module: &ModuleId| {
            self.includes.visible(program, source, program.scopes(module)).next().is_some()
        };
        if outer.peek().is_none() || is_seen(&nearest) {
            return nearest;
        }
        outer.find(is_seen).unwrap_or(nearest)
    }

    /// The class that a header only announces, as in `class Tables;`, if one of the files that
    /// include the header defines it.
    pub(super) fn completed_later(
        &self,
        evaluator: &mut Evaluator<'_>,
        name_ref: NameRef,
    ) -> Option<Type> {
        let program = evaluator.program;
        self.includes.is_header(name_ref.source).then_some(())?;
        let completes = |it: &Symbol| {
            program.decl(*it).kind == DeclKind::Type
                && self.includes.reaches(program, it.source, name_ref.source)
        };
        let around = program.modules.outwards(program.module_around(name_ref.place()));
        let namesakes = around.flat_map(|it| program.module_members(it, name_ref.name));
        let mut classes = namesakes.copied().take(MAX_WEIGHED).filter(completes);
        let only = classes.next().filter(|_| classes.next().is_none())?;
        evaluator.meaning_of(only.into(), name_ref.namespace)
    }

    /// Of namesakes, keeps those that `source` can see, or else the nearest.
    pub(super) fn keep_meant(
        &self,
        program: &Program<'_>,
        source: SourceId,
        found: &mut Vec<Member>,
    ) {
        let decl = |member: &Member| program.decl(member.symbol);
        let is_apart = |it: &Member| {
            program
                .extended(program.parent(it.symbol))
                .is_some_and(|head| matches!(head, Head::Declared(_)))
        };
        prefer(found, |it| {
            decl(it).kind != DeclKind::Type || !decl(it).has(Attribute::Specialization)
        });
        prefer(found, |it| !program.is_external(it.symbol));
        prefer(found, |it| {
            !is_apart(it)
                || decl(it).has(Attribute::Specialization) && decl(it).kind == DeclKind::Function
        });
        if found.iter().all(|it| it.symbol.source == found[0].symbol.source) {
            return;
        }
        if found.iter().all(|it| decl(it).kind != DeclKind::Function) {
            prefer(found, |it| it.symbol.source == source);
        }
        let hosts = self.includes.hosts(program, source);
        let is_seen = prefer(found, |it| self.includes.reaches(program, source, it.symbol.source))
            || prefer(found, |it| {
                hosts.iter().any(|&host| self.includes.reaches(program, host, it.symbol.source))
            });
        if !is_seen {
            keep_nearest(program, source, found, |it| it.symbol);
        }
    }
}

/// Keeps those of `items` whose files share the most folders with `source`.
pub(super) fn keep_nearest<T>(
    program: &Program<'_>,
    source: SourceId,
    items: &mut Vec<T>,
    symbol: impl Fn(&T) -> Symbol,
) {
    let nearness = |it: &T| {
        shared_folders(&program.source(source).path, &program.source(symbol(it).source).path)
    };
    let nearest = items.iter().map(nearness).max();
    items.retain(|it| Some(nearness(it)) == nearest);
}
