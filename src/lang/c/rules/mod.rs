//! How C and C++ look names up. All their files share one global namespace, and what a file
//! includes decides among namesakes.

mod architectures;
mod conversions;
mod definitions;
mod expansions;
mod implicit;
mod include_search;
mod includes;
mod links;
mod lookup;
mod namesakes;
mod operators;
mod overloads;
mod system_headers;
mod targets;
mod types;
mod visibility;

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use smallvec::SmallVec;

use self::expansions::Expansions;
use self::includes::Includes;
use super::builds::{self, Builds};
use super::{assembly, platforms};
use crate::facts::{Code, DeclKind, ExprId, Flags, Name, Namespace, Site};
use crate::lang::c::vocabulary::{Attribute, INITIALIZERS};
use crate::lang::conventions::{C, Place, Role};
use crate::semantics::{
    Argument, Call, CallSignature, Description, Evaluator, Fit, Generated, LanguageOptions, Layout,
    Link, Member, ModuleId, NameRef, Platform, Program, Read, Rules, Selection, SourceId, Symbol,
    Target, Type,
};

pub fn make(layout: &mut Layout<'_, '_>) -> Box<dyn Rules> {
    let global = layout.modules.add_root("c");
    let builds = Builds::new(layout);
    let includes = Includes::new(layout, &builds);
    let mut openings = FxHashMap::default();
    for (id, source) in layout.sources() {
        layout.place(id, global);
        if let Some(path) = source.path.strip_prefix(layout.root) {
            layout.require(id, platforms::condition_of_path(path, includes.architecture(id).name));
        }
        for &(module, decl) in &source.outline.modules {
            openings.entry((id, decl.name)).or_insert_with(Vec::new).push(id.symbol(module));
        }
    }
    let (expansions, is_target_given) = (Expansions::new(layout), layout.settings.is_target_given);
    Box::new(CRules { global, includes, builds, expansions, openings, is_target_given })
}

struct CRules {
    global: ModuleId,
    includes: Includes,
    builds: Builds,
    expansions: Expansions,
    /// Where each file opens namespaces of each name.
    openings: FxHashMap<(SourceId, Name), Vec<Symbol>>,
    is_target_given: bool,
}

impl Rules for CRules {
    fn options(&self) -> &LanguageOptions {
        &LanguageOptions {
            separator: "::",
            any_type: "void",
            members_in_scope: true,
            has_overloads: true,
            has_symbols_by_file: true,
            ..LanguageOptions::PLAIN
        }
    }

    fn describe(&self, program: &Program<'_>, out: &mut Description<'_>) {
        self.includes.describe(program, out);
        self.expansions.describe(program, self.global, out);
        out.add(Read::Project, self.builds.describe(program));
    }

    fn installed_parts(&self, _: &Program<'_>, _: ModuleId) -> SmallVec<[Name; 3]> {
        SmallVec::new()
    }

    fn prefetch(&self, evaluator: &mut Evaluator<'_>, source: SourceId) {
        self.includes.system_headers.reached(evaluator, source);
    }

    fn declaration_of(
        &self,
        evaluator: &mut Evaluator<'_>,
        source: SourceId,
        qualified: Name,
    ) -> Option<Symbol> {
        evaluator.program.has_installation().then_some(())?;
        self.includes.system_headers.declaration(evaluator, source, qualified)
    }

    fn import(&self, _: &mut Evaluator<'_>, _: SourceId, _: Name) -> Type {
        Type::Module(self.global)
    }

    fn builtin(&self, _: &mut Evaluator<'_>, name_ref: NameRef) -> Option<Type> {
        Some(Type::external(name_ref.name).meta())
    }

    fn lookup(&self, evaluator: &mut Evaluator<'_>, name_ref: NameRef) -> Option<Type> {
        let (program, outside) = (evaluator.program, || Type::external(name_ref.name));
        match self.in_scope(evaluator, name_ref) {
            Some(Type::Module(nearest)) => {
                Some(Type::Module(self.seen_namespace(program, name_ref.source, nearest)))
            }
            None => match (name_ref.namespace, is_cpp(program, name_ref.source)) {
                (Namespace::Type, true) => {
                    self.completed_later(evaluator, name_ref).or_else(|| Some(outside().meta()))
                }
                (Namespace::Callable, false) => Some(outside()),
                _ => None,
            },
            found => found,
        }
    }

    fn member(
        &self,
        evaluator: &mut Evaluator<'_>,
        receiver: &Type,
        name_ref: NameRef,
    ) -> Option<Type> {
        self.member_of(evaluator, receiver, name_ref)
    }

    fn accepts(&self, program: &Program<'_>, name_ref: NameRef, symbol: Symbol) -> bool {
        let decl = program.decl(symbol);
        if decl.has(Attribute::Template) {
            return true;
        }
        if decl.has(Attribute::Headed) && !self.keeps_name(program, symbol) {
            return decl.name != name_ref.name
                || name_ref.namespace != Namespace::Type
                    && self.is_headed_as(program, name_ref, symbol);
        }
        let is_of_kind = match (decl.kind, name_ref.namespace) {
            (DeclKind::Import | DeclKind::Glob, _) => true,
            (DeclKind::Function, _)
                if decl.is(Flags::CONSTRUCTOR)
                    || decl.has(Attribute::Friend)
                    || decl.has(Attribute::Unnameable) =>
            {
                false
            }
            (DeclKind::Function, Namespace::Value) => !decl.is(Flags::MACRO),
            (DeclKind::Variable, namespace) if decl.is(Flags::CONSTANT) => {
                namespace == Namespace::Value
            }
            (DeclKind::Function | DeclKind::Variable, namespace) => namespace != Namespace::Type,
            (DeclKind::Type | DeclKind::Alias, Namespace::Callable) => {
                is_cpp(program, name_ref.source)
            }
            (_, namespace) => namespace == Namespace::Type,
        };
        is_of_kind && self.is_within_reach(program, name_ref, symbol)
    }

    fn narrow(&self, evaluator: &mut Evaluator<'_>, source: SourceId, found: &mut Vec<Member>) {
        self.keep_meant(evaluator.program, source, found);
        self.replace_weak(evaluator, source, found);
    }

    fn operation(
        &self,
        evaluator: &mut Evaluator<'_>,
        source: SourceId,
        code: Code,
        operands: &[ExprId],
    ) -> Type {
        code.decode()
            .map_or(Type::Unknown, |it| operators::evaluate(evaluator, source, it, operands))
    }

    fn apply(
        &self,
        evaluator: &mut Evaluator<'_>,
        source: SourceId,
        base: Type,
        arguments: &[ExprId],
    ) -> Type {
        let applied = evaluator.apply_type_arguments(source, base, arguments);
        types::specialized(evaluator, applied)
    }

    fn element(&self, evaluator: &mut Evaluator<'_>, ty: &Type) -> Option<Type> {
        operators::pointee(evaluator, ty)
    }

    fn is_slot(&self, evaluator: &mut Evaluator<'_>, _: Symbol, ty: &Type) -> bool {
        evaluator.holds_functions(ty) || types::wrapped_function(evaluator.program, ty).is_some()
    }

    fn callable(&self, evaluator: &mut Evaluator<'_>, callee: &Type, call: Call) -> Option<Type> {
        match callee {
            _ if !is_cpp(evaluator.program, call.source) => None,
            Type::Meta(class) => overloads::constructors(evaluator, class, call),
            Type::Unknown => {
                let found = self.by_arguments(evaluator, call);
                (!found.is_empty()).then(|| Type::Functions(found.into()))
            }
            object => operators::call_operator(evaluator, object, call),
        }
    }

    fn call_signature(
        &self,
        evaluator: &mut Evaluator<'_>,
        ty: &Type,
    ) -> Option<Arc<CallSignature>> {
        let function = types::wrapped_function(evaluator.program, ty)?;
        evaluator.call_signature(&function)
    }

    fn select(&self, evaluator: &mut Evaluator<'_>, call: Call, found: &[Member]) -> Selection {
        let program = evaluator.program;
        // A macro is expanded before any overload is looked for.
        let has_macro = found.iter().map(|it| program.decl(it.symbol)).any(|decl| {
            decl.is(Flags::MACRO) || decl.has(Attribute::Template) || decl.has(Attribute::Headed)
        });
        let are_initializers = program.decl(found[0].symbol).name.as_str() == INITIALIZERS;
        if has_macro || are_initializers || !is_cpp(program, call.source) {
            return Selection { functions: found.to_vec(), ..Selection::default() };
        }
        let mut found = found.to_vec();
        if !is_in_class(program, found[0].symbol) {
            let more = self.by_arguments(evaluator, call);
            let known: FxHashSet<Member> = found.iter().cloned().collect();
            found.extend(more.into_iter().filter(|it| !known.contains(it)));
        }
        overloads::select(evaluator, call, found)
    }

    fn fit(&self, evaluator: &mut Evaluator<'_>, argument: &Argument, to: &Type) -> Option<Fit> {
        Some(conversions::fit(evaluator, argument, to))
    }

    fn definitions(
        &self,
        evaluator: &mut Evaluator<'_>,
        forward: Symbol,
        from: SourceId,
    ) -> Vec<Symbol> {
        self.definitions_of(evaluator, forward, from)
    }

    fn overrides(&self, evaluator: &mut Evaluator<'_>, method: Symbol, base: &Member) -> bool {
        definitions::overrides(evaluator, method, base)
    }

    fn linked_flags(&self, evaluator: &mut Evaluator<'_>, function: Symbol, flags: Flags) -> Flags {
        flags | definitions::flags_of_prototypes(evaluator, function)
    }

    fn targets(
        &self,
        evaluator: &mut Evaluator<'_>,
        source: SourceId,
        site: &Site,
        function: Symbol,
    ) -> SmallVec<[Target; 2]> {
        let facts = evaluator.program.facts(source);
        self.targets_of(evaluator, (source, site.condition), function, || facts.name_at(site))
    }

    fn lacks_include(
        &self,
        program: &Program<'_>,
        source: SourceId,
        name: Name,
        functions: &[Symbol],
    ) -> bool {
        match functions.iter().any(|&it| program.decl(it).name == name) {
            true => self.are_in_unseen_headers(program, source, functions),
            // The name may be that of an alias, as in `#define fputs write_console`.
            false => self.is_name_unseen(program, source, name),
        }
    }

    /// A macro may stand for `static`. Without a prototype, the function is as good as that.
    fn is_file_local(&self, program: &Program<'_>, function: Symbol) -> bool {
        let namesakes = || program.module_members(self.global, program.decl(function).name);
        !self.includes.is_header(function.source)
            && (program.decl(function).is(Flags::FILE_LOCAL) || namesakes() == [function])
    }

    fn generated(&self, program: &Program<'_>, source: SourceId) -> Vec<Generated> {
        self.generated_in(program, source)
    }

    fn more_links(&self, evaluator: &mut Evaluator<'_>, source: SourceId, links: &mut Vec<Link>) {
        if !evaluator.program.source(source).is_library() {
            self.link_declarations(evaluator, source, links);
            self.link_generated(evaluator, source, links);
            if is_cpp(evaluator.program, source) {
                implicit::link(evaluator, source, links);
            }
        }
    }

    fn build_of(&self, source: SourceId) -> Option<usize> {
        self.builds.place_of(source)
    }

    fn architecture(&self) -> Option<&'static str> {
        self.builds.architecture
    }

    fn holds_in_build(&self, build: usize, atom: &str, platform: Platform<'_>) -> Option<bool> {
        let is_overruled = self.is_target_given && platforms::holds(atom, platform).is_some();
        self.builds.holds(build, atom).filter(|_| !is_overruled)
    }

    fn expansion(&self, atom: &str) -> Option<Name> {
        let (test, option) = atom.strip_suffix(')')?.split_once('(')?;
        C.has(Place::Macro, Role::ConditionOrModule, test).then(|| {
            match self.builds.has_kernel_config() {
                true => Name::new(&builds::built_in_or_module(option)),
                false => Name::new(option),
            }
        })
    }

    fn holds(&self, atom: &str, platform: Platform<'_>) -> Option<bool> {
        platforms::holds(atom, platform)
    }

    fn presumes(&self, atom: &str) -> bool {
        atom == "__cplusplus" || C.has(Place::Macro, Role::Presumed, atom)
    }
}

fn is_cpp(program: &Program<'_>, source: SourceId) -> bool {
    program.source(source).language == "cpp"
}

fn is_assembly(program: &Program<'_>, source: SourceId) -> bool {
    program.source(source).language == assembly::LANGUAGE
}

/// Whether it is declared inside a class, or defined for one from outside.
fn is_in_class(program: &Program<'_>, symbol: Symbol) -> bool {
    matches!(program.decl(program.parent(symbol)).kind, DeclKind::Type | DeclKind::Extension)
}

/// Those of `symbols`, which are in order, that lie in `source`.
fn in_source(symbols: &[Symbol], source: SourceId) -> impl Iterator<Item = Symbol> {
    let rest = &symbols[symbols.partition_point(|it| it.source < source)..];
    rest.iter().copied().take_while(move |it| it.source == source)
}

/// Keeps those of `items` that are preferred, unless none is.
fn prefer<T>(items: &mut Vec<T>, mut is_preferred: impl FnMut(&T) -> bool) -> bool {
    let Some(first) = items.iter().position(&mut is_preferred) else { return false };
    let mut positions = 0..;
    items.retain(|item| {
        positions.next().is_some_and(|it| it == first || it > first && is_preferred(item))
    });
    true
}
