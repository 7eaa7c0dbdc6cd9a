//! The functions that uses of macros define, by the names that expansion would give them.
//!
//! A function that a macro only heads is declared where its body is written. A whole function is
//! generated at each use, and leads to the one body in the macro.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::{CRules, in_source};
use crate::facts::{DeclId, DeclKind, Name, Namespace};
use crate::graph::{Confidence, EdgeKind, Reason, Timing};
use crate::lang::c::expansion::{MacroUse, Template};
use crate::lang::c::is_header;
use crate::lang::c::vocabulary::{Attribute, Note};
use crate::semantics::{
    Description, Evaluator, Generated, Layout, Link, MAX_WEIGHED, ModuleId, NameRef, Program, Read,
    SourceId, Symbol, Target,
};

/// A use is tried with this many of the templates that headers have under its macro's name.
const MAX_TEMPLATES: usize = 200;

/// A template, with the arguments of one use.
struct Expansion {
    name: Name,
    used_in: SourceId,
    macro_use: MacroUse<'static>,
    defined_in: SourceId,
    template: Template<'static>,
}

impl Expansion {
    fn is_of_head(&self) -> bool {
        self.template.body.is_none()
    }
}

pub struct Expansions {
    /// In order of source, then of spelling.
    all: Vec<Expansion>,
    /// Places among them, in order.
    by_name: FxHashMap<Name, SmallVec<[usize; 1]>>,
}

impl Expansions {
    pub fn new(layout: &Layout<'_, '_>) -> Expansions {
        // Each is listed under its own file, and under `None` too if other files can include it.
        let mut templates: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (id, source) in layout.sources() {
            let noted = source.outline.noted(Note::Template);
            for template in noted.filter_map(|it| Template::parse(it.as_str())) {
                for owner in [Some(id)].into_iter().chain(is_header(source.path).then_some(None)) {
                    templates
                        .entry((owner, template.maker))
                        .or_default()
                        .push((id, template.clone()));
                }
            }
        }
        let mut all = Vec::new();
        for (used_in, source) in layout.sources().take_while(|_| !templates.is_empty()) {
            let noted = source.outline.noted(Note::MacroUse);
            for macro_use in noted.filter_map(|it| MacroUse::parse(it.as_str())) {
                let in_owner = |owner| templates.get(&(owner, macro_use.maker()));
                let Some(found) = in_owner(Some(used_in)).or_else(|| in_owner(None)) else {
                    continue;
                };
                let arguments = macro_use.arguments();
                let is_current = |(defined_in, template): &&(SourceId, Template<'_>)| {
                    *defined_in != used_in || template.generation == macro_use.generation
                };
                all.extend(found.iter().take(MAX_TEMPLATES).filter(is_current).filter_map(
                    |&(defined_in, ref template)| {
                        let template = template.applied(&arguments)?;
                        let name = Name::new(&template.name);
                        Some(Expansion { name, used_in, macro_use, defined_in, template })
                    },
                ));
            }
        }
        all.sort_by_key(|it| (it.used_in, it.macro_use.spelling));
        let mut by_name: FxHashMap<_, SmallVec<_>> = FxHashMap::default();
        all.iter()
            .enumerate()
            .for_each(|(place, it)| by_name.entry(it.name).or_default().push(place));
        Expansions { all, by_name }
    }

    pub fn describe(&self, program: &Program<'_>, global: ModuleId, out: &mut Description<'_>) {
        for it in &self.all {
            let paths = [it.used_in, it.defined_in].map(|source| &program.source(source).path);
            let value = (paths, it.macro_use, &it.template);
            out.add(Read::Member(global, it.name), value);
            out.add(Read::File(it.used_in), value);
        }
    }

    /// Those in `source` from the first whose spelling is not before `spelling`.
    fn starting_at(&self, source: SourceId, spelling: &str) -> impl Iterator<Item = &Expansion> {
        let start =
            self.all.partition_point(|it| (it.used_in, it.macro_use.spelling) < (source, spelling));
        self.all[start..].iter().take_while(move |it| it.used_in == source)
    }
}

impl CRules {
    /// Whether the file with the use includes the macro, and not just some macro of that name.
    fn happens(&self, program: &Program<'_>, expansion: &Expansion) -> bool {
        self.includes.reaches_with_hosts(program, expansion.used_in, expansion.defined_in)
    }

    /// The expansions of the use that `symbol` stands for.
    fn expansions_at(
        &self,
        program: &Program<'_>,
        symbol: Symbol,
    ) -> impl Iterator<Item = &Expansion> {
        program.depend_on(Read::File(symbol.source));
        let spelling = program.decl(symbol).label.as_str();
        let found = self.expansions.starting_at(symbol.source, spelling);
        found
            .take_while(move |it| it.macro_use.spelling == spelling)
            .filter(|it| self.happens(program, it))
    }

    /// The expansions that `name` may mean in `source`. A function that the file cannot see counts
    /// if `may_be_unseen`, or if a macro declares it there.
    fn expansions_named(
        &self,
        program: &Program<'_>,
        (source, name): (SourceId, Name),
        may_be_unseen: bool,
    ) -> Vec<&Expansion> {
        let Some(places) = self.expansions.by_name.get(&name) else { return Vec::new() };
        let all = &self.expansions.all;
        // A thousand files may each make a static of one name, so the file's own come first.
        let (before, rest) =
            places.split_at(places.partition_point(|&it| all[it].used_in < source));
        let found = rest.iter().chain(before).take(MAX_WEIGHED).map(|&it| &all[it]);
        let is_seen =
            |it: &Expansion| self.includes.reaches_with_hosts(program, source, it.used_in);
        let is_prototype = |it: &&Expansion| it.is_of_head() && it.macro_use.headed.is_empty();
        let (mut seen, mut unseen): (Vec<_>, Vec<_>) = found.partition(|it| is_seen(it));
        seen.retain(|it| self.happens(program, it));
        let is_declared = !seen.is_empty();
        seen.retain(|it| !is_prototype(it));
        if !seen.is_empty() || !may_be_unseen && !is_declared {
            return seen;
        }
        unseen
            .retain(|it| !is_prototype(it) && !it.template.is_static && self.happens(program, it));
        unseen
    }

    /// The functions that macros define in `module` under the name of `name_ref`.
    pub(super) fn expanded(
        &self,
        evaluator: &mut Evaluator<'_>,
        module: ModuleId,
        name_ref: NameRef,
        may_be_unseen: bool,
    ) -> Vec<Symbol> {
        let program = evaluator.program;
        let mut found = Vec::new();
        if name_ref.namespace == Namespace::Type {
            return found;
        }
        program.depend_on(Read::Member(self.global, name_ref.name));
        for it in self.expansions_named(program, (name_ref.source, name_ref.name), may_be_unseen) {
            let namespace =
                if module == self.global { Name::EMPTY } else { program.modules.name(module) };
            if it.macro_use.is_in_class || namespace.as_str() != it.macro_use.scope {
                continue;
            }
            let is_headed = |symbol: &Symbol| {
                symbol.source == it.used_in
                    && program.decl(*symbol).label.as_str() == it.macro_use.spelling
            };
            if it.is_of_head() {
                let given = Name::new(it.macro_use.headed);
                let declared = self.declared_in(evaluator, it.used_in, module, given);
                found.extend(declared.into_iter().filter(is_headed));
            }
            found.extend(self.bodies(program, it));
        }
        found.sort_unstable();
        found.dedup();
        found
    }

    /// The methods that macros define in `class` under `name`. Each is the one body in its macro.
    pub(super) fn expanded_methods(
        &self,
        program: &Program<'_>,
        class: Symbol,
        name: Name,
    ) -> Vec<Symbol> {
        program.depend_on(Read::Member(self.global, name));
        let (Some(places), all) = (self.expansions.by_name.get(&name), &self.expansions.all) else {
            return Vec::new();
        };
        let from_source = &places[places.partition_point(|&it| all[it].used_in < class.source)..];
        let in_source =
            from_source.iter().map(|&it| &all[it]).take_while(|it| it.used_in == class.source);
        let is_of_class = |it: &&Expansion| {
            it.macro_use.is_in_class
                && it.macro_use.scope == program.decl(class).name.as_str()
                && self.happens(program, it)
        };
        in_source
            .take(MAX_WEIGHED)
            .filter(is_of_class)
            .flat_map(|it| self.bodies(program, it))
            .collect()
    }

    /// The function in the macro, once for each variant of that.
    fn bodies(&self, program: &Program<'_>, expansion: &Expansion) -> Vec<Symbol> {
        let Some((holder, written)) = expansion.template.body else { return Vec::new() };
        let (holder, source) = (Name::new(holder), expansion.defined_in);
        let shared = in_source(program.module_members(self.global, holder), source);
        let macros = program.children_named(source.symbol(DeclId::FILE), holder).chain(shared);
        macros.flat_map(|it| program.children_named(it, Name::new(written))).collect()
    }

    /// Whether a call may spell the name that `function` was given for want of its macro.
    pub(super) fn keeps_name(&self, program: &Program<'_>, function: Symbol) -> bool {
        !program.decl(function).has(Attribute::Unnameable)
            && !self.expansions_at(program, function).any(Expansion::is_of_head)
    }

    /// Whether the macro that heads `function` gives it the name of `name_ref`.
    pub(super) fn is_headed_as(
        &self,
        program: &Program<'_>,
        name_ref: NameRef,
        function: Symbol,
    ) -> bool {
        let found = self.expansions_named(
            program,
            (name_ref.source, name_ref.name),
            name_ref.namespace != Namespace::Value,
        );
        found.iter().any(|it| {
            it.used_in == function.source
                && program.decl(function).label.as_str() == it.macro_use.spelling
        })
    }

    /// What a use of `name` in `source` leads to, when its lookup has found `template`.
    pub(super) fn instances(
        &self,
        program: &Program<'_>,
        (source, name): (SourceId, Name),
        template: Symbol,
    ) -> SmallVec<[Target; 2]> {
        let found = self.expansions_named(program, (source, name), true).into_iter();
        let of_template = found
            .filter(|it| !it.macro_use.is_in_class && self.bodies(program, it).contains(&template));
        let mut targets: SmallVec<_> =
            of_template.map(|it| Target::Generated(it.used_in, name)).collect();
        // It is a method, or a macro or a local has given it another name.
        targets.extend(targets.is_empty().then_some(Target::Declared(template)));
        targets
    }

    /// The uses of macros in `source`, each with one of its expansions.
    fn uses_in(&self, program: &Program<'_>, source: SourceId) -> Vec<(Symbol, &Expansion)> {
        let has_any = self.expansions.starting_at(source, "").next().is_some();
        let decls = program.facts(source).decls().take_while(|_| has_any);
        let uses = decls.filter(|(_, it)| it.kind == DeclKind::Block || it.has(Attribute::Headed));
        // The branches of an `#if` may spell one use twice.
        let mut spellings = FxHashSet::default();
        let uses = uses.filter(|(_, it)| it.kind != DeclKind::Block || spellings.insert(it.label));
        let symbols = uses.map(|(id, _)| source.symbol(id));
        symbols
            .flat_map(|symbol| self.expansions_at(program, symbol).map(move |it| (symbol, it)))
            .collect()
    }

    pub(super) fn generated_in(&self, program: &Program<'_>, source: SourceId) -> Vec<Generated> {
        let uses = self.uses_in(program, source).into_iter();
        let defining =
            uses.filter(|(at, it)| !it.is_of_head() || program.decl(*at).has(Attribute::Headed));
        defining
            .map(|(at, it)| Generated { at, name: it.name, is_declared: it.is_of_head() })
            .collect()
    }

    /// Links each function that `source` generates to its body, and to what its arguments name.
    pub(super) fn link_generated(
        &self,
        evaluator: &mut Evaluator<'_>,
        source: SourceId,
        out: &mut Vec<Link>,
    ) {
        let program = evaluator.program;
        let mut linked = FxHashSet::default();
        for (at, expansion) in self.uses_in(program, source) {
            let caller = Target::Generated(source, expansion.name);
            let mut bodies = self.bodies(program, expansion);
            evaluator.keep_compiled(source, program.decl(at).condition, &mut bodies, |it| *it);
            let to_bodies = bodies
                .iter()
                .map(|&it| Link { caller, ..program.dispatch(it, it, Reason::Linked) });
            out.extend(to_bodies.filter(|it| linked.insert((caller, it.callee))));
            for name in expansion.template.calls.iter().map(|it| Name::new(it)) {
                let name_ref = NameRef::at(program.parent(at), name, Namespace::Callable);
                let callees = self.targets_named(evaluator, name_ref, program.decl(at).condition);
                let is_guess = callees.len() > 1 || self.is_name_unseen(program, source, name);
                let confidence = if is_guess { Confidence::Likely } else { Confidence::Exact };
                let (kind, reason, line) = (EdgeKind::Call, Reason::InScope, program.decl(at).line);
                let calls = callees.into_iter().filter(|&it| linked.insert((caller, it)));
                out.extend(calls.map(|callee| Link {
                    caller,
                    callee,
                    line,
                    byte_column: 0,
                    kind,
                    confidence,
                    timing: Timing::Now,
                    reason,
                    note: Name::EMPTY,
                    receiver: Name::EMPTY,
                }));
            }
        }
    }
}
