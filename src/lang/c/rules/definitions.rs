//! Matches a prototype with its definitions, and a method with those that it overrides.

use rustc_hash::FxHashMap;

use super::visibility::keep_nearest;
use super::{CRules, is_assembly, is_cpp, is_in_class, namesakes, prefer, types};
use crate::facts::{DeclId, DeclKind, Flags, Name, Namespace};
use crate::graph::Standing;
use crate::lang::c::vocabulary::Attribute;
use crate::semantics::{
    Evaluator, Head, Member, NameRef, Program, Purpose, SourceId, Symbol, Type,
};
use crate::text::path::shared_folders;

impl CRules {
    pub(super) fn definitions_of(
        &self,
        evaluator: &mut Evaluator<'_>,
        forward: Symbol,
        from: SourceId,
    ) -> Vec<Symbol> {
        let program = evaluator.program;
        let mut found = self.namesakes_with_bodies(evaluator, forward, from);
        if is_cpp(program, forward.source) && program.decl(forward).kind == DeclKind::Function {
            keep_same_signature(evaluator, forward, &mut found);
        }
        if !is_in_class(program, forward) {
            let module = program.module_around(program.parent(forward));
            let name_ref = NameRef::at(
                from.symbol(DeclId::FILE),
                program.decl(forward).name,
                Namespace::Callable,
            );
            found.extend(self.expanded(evaluator, module, name_ref, found.is_empty()));
        }
        let is_weak = |it: &mut Symbol| program.decl(*it).has(Attribute::Weak);
        let mut weak = Vec::from_iter(found.extract_if(.., is_weak));
        if !weak.is_empty() {
            // A test's stand-in replaces nothing in the program itself.
            found.retain(|it| {
                program.source(from).is_test() || !program.source(it.source).is_test()
            });
        }
        self.keep_linked(evaluator, forward, from, &mut found);
        let is_sure =
            |&it: &Symbol| evaluator.standing_for(from, Name::EMPTY, it) == Standing::Compiled;
        if !weak.is_empty() && !found.iter().any(is_sure) {
            self.keep_linked(evaluator, forward, from, &mut weak);
            found.append(&mut weak);
        }
        found
    }

    /// Of several definitions of `forward`, keeps those that are in one program with `from`.
    fn keep_linked(
        &self,
        evaluator: &mut Evaluator<'_>,
        forward: Symbol,
        from: SourceId,
        found: &mut Vec<Symbol>,
    ) {
        if found.len() < 2 {
            return;
        }
        let (program, own) = (evaluator.program, self.includes.architecture(from));
        let architecture = |it: &Symbol| self.includes.architecture(it.source);
        prefer(found, |it| it.source == from && program.decl(*it).condition.is_empty());
        let is_listed = |it: &Symbol| self.builds.place_of(it.source).is_some();
        if found.iter().any(is_listed) {
            found.retain(|it| is_listed(it) || self.includes.is_header(it.source));
        }
        if !own.is_any() && !prefer(found, |it| architecture(it).name == own.name) {
            prefer(found, |it| !own.excludes(architecture(it)));
        }
        self.drop_distant_routines(program, forward, found);
        // A definition whose file does not include the prototype belongs to another program.
        // Assembly cannot include it.
        let is_declared = |it: &Symbol| {
            is_assembly(program, it.source)
                || self.includes.reaches(program, it.source, forward.source)
        };
        // Including the prototype does not make another platform's file win over the target's own.
        let mut is_foreign = |it: &Symbol| {
            evaluator.standing_for(from, Name::EMPTY, it.source.symbol(DeclId::FILE))
                == Standing::Excluded
        };
        let has_own =
            found.iter().any(|it| !program.condition(it.source).is_empty() && !is_foreign(it));
        let mut is_replaced =
            |it: &Symbol| own.is_any() && architecture(it).is_replaced || has_own && is_foreign(it);
        if found.iter().any(|it| is_declared(it) && !is_replaced(it)) {
            found.retain(is_declared);
        } else {
            evaluator.keep_compiled(from, Name::EMPTY, found, |it| *it);
            keep_nearest(program, from, found, |it| *it);
        }
    }

    /// No include ties a routine in assembly to its prototype. So it gives way to a definition for
    /// the same architecture that lies nearer to the prototype.
    fn drop_distant_routines(
        &self,
        program: &Program<'_>,
        forward: Symbol,
        found: &mut Vec<Symbol>,
    ) {
        if !found.iter().any(|it| is_assembly(program, it.source)) {
            return;
        }
        let architecture = |it: &Symbol| self.includes.architecture(it.source).name;
        let nearness = |it: &Symbol| {
            shared_folders(&program.source(forward.source).path, &program.source(it.source).path)
        };
        let mut nearest = FxHashMap::default();
        for it in found.iter().filter(|it| !self.includes.is_header(it.source)) {
            let best = nearest.entry(architecture(it)).or_default();
            *best = nearness(it).max(*best);
        }
        found.retain(|it| {
            !is_assembly(program, it.source)
                || architecture(it).is_empty()
                || nearest.get(&architecture(it)) == Some(&nearness(it))
        });
    }

    /// Puts the definitions that the linker would take in the place of the weak ones among `found`.
    pub(super) fn replace_weak(
        &self,
        evaluator: &mut Evaluator<'_>,
        from: SourceId,
        found: &mut Vec<Member>,
    ) {
        let program = evaluator.program;
        let is_weak = |it: &mut Member| {
            let decl = program.decl(it.symbol);
            decl.has(Attribute::Weak) && decl.kind == DeclKind::Function && !decl.is(Flags::FORWARD)
        };
        for weak in Vec::from_iter(found.extract_if(.., is_weak)) {
            let mut definitions = self.definitions_of(evaluator, weak.symbol, from);
            definitions.extend(definitions.is_empty().then_some(weak.symbol));
            definitions.retain(|&it| !found.contains(&it.into()));
            found.extend(definitions.into_iter().map(Member::from));
        }
    }

    fn namesakes_with_bodies(
        &self,
        evaluator: &mut Evaluator<'_>,
        forward: Symbol,
        from: SourceId,
    ) -> Vec<Symbol> {
        let program = evaluator.program;
        let (decl, parent) = (program.decl(forward), program.parent(forward));
        let has_body = |it: &Symbol| {
            let other = program.decl(*it);
            other.kind == decl.kind
                && !other.is(Flags::FORWARD | Flags::MACRO)
                && !other.has(Attribute::Unnameable)
                && (!other.has(Attribute::Headed) || self.keeps_name(program, *it))
        };
        if is_in_class(program, forward) {
            let apart =
                program.extension_members(Head::Declared(program.canonical(parent)), decl.name);
            let is_of_class =
                |it: &Symbol| self.includes.reaches(program, it.source, forward.source);
            let mut found = namesakes::definitions(evaluator, apart, (forward, from), has_body);
            prefer(&mut found, is_of_class);
            return found;
        }
        let module = program.module_around(parent);
        let own = evaluator.for_purpose(Purpose::Signature(forward), |evaluator| {
            self.file_locals(evaluator, forward.source, module, decl.name)
        });
        let mut found: Vec<Symbol> = own.into_iter().filter(has_body).collect();
        if found.is_empty() && decl.is(Flags::STATIC) {
            let hosts = self.includes.hosts(program, forward.source).iter().chain([&from]);
            found.extend(
                hosts
                    .flat_map(|it| program.children_named(it.symbol(DeclId::FILE), decl.name))
                    .filter(has_body)
                    .take(1),
            );
        }
        if found.is_empty() || is_cpp(program, forward.source) {
            let is_linked = |it: &Symbol| {
                !program.decl(*it).is(Flags::STATIC)
                    || self.includes.reaches(program, from, it.source)
            };
            let apart = program.extension_members(Head::Module(module), decl.name);
            for all in [program.module_members(module, decl.name), apart] {
                let is_possible = |it: &Symbol| has_body(it) && is_linked(it);
                found.extend(namesakes::definitions(evaluator, all, (forward, from), is_possible));
            }
        }
        if decl.is(Flags::STATIC) {
            prefer(&mut found, |it| it.source == forward.source);
        }
        found
    }
}

/// The two may spell one type differently, and we may know neither spelling.
fn keep_same_signature(evaluator: &mut Evaluator<'_>, forward: Symbol, found: &mut Vec<Symbol>) {
    let program = evaluator.program;
    let decl = program.decl(forward);
    let generics = |function| program.generics(function).count();
    let count = evaluator.parameters(forward).len();
    found.retain(|&it| {
        let other = program.decl(it);
        !is_cpp(program, it.source)
            || other.has(Attribute::Const) == decl.has(Attribute::Const)
                && (generics(it) == generics(forward)
                    || other.has(Attribute::Specialization) && other.label == decl.label)
                && evaluator.parameters(it).len() == count
    });
    prefer(found, |&it| {
        program.decl(it).has(Attribute::Specialization) == decl.has(Attribute::Specialization)
    });
    if !prefer(found, |&it| program.decl(it).label == decl.label) {
        found.retain(|&it| {
            !is_cpp(program, it.source) || takes_the_same(evaluator, &forward.into(), &it.into())
        });
    }
}

/// Whether nothing shows that two functions' parameters differ.
fn takes_the_same(evaluator: &mut Evaluator<'_>, a: &Member, b: &Member) -> bool {
    let (these, those) = (evaluator.parameters(a.symbol), evaluator.parameters(b.symbol));
    these.len() == those.len()
        && these.iter().zip(those.iter()).all(|(this, that)| {
            let this = evaluator.substitute(&this.ty, &a.bindings);
            let that = evaluator.substitute(&that.ty, &b.bindings);
            types::may_be_one_parameter(evaluator, &this, &that)
        })
}

pub fn overrides(evaluator: &mut Evaluator<'_>, method: Symbol, base: &Member) -> bool {
    let program = evaluator.program;
    let (own, inherited) = (program.decl(method), program.decl(base.symbol));
    let class = evaluator.own_type(program.parent(base.symbol));
    // A method is virtual if one that it overrides is.
    let ancestors = evaluator.ancestors(&class);
    let mut namesakes = ancestors
        .iter()
        .filter_map(Type::symbol)
        .flat_map(|it| program.children_named(it, own.name));
    let is_virtual = namesakes.any(|it| {
        program.decl(it).is(Flags::VIRTUAL)
            && (it == base.symbol || program.parent(it) != program.parent(base.symbol))
    });
    is_virtual
        && own.has(Attribute::Const) == inherited.has(Attribute::Const)
        && (own.label == inherited.label || takes_the_same(evaluator, &method.into(), base))
}

/// What the prototypes of `function` say that its definition does not repeat.
pub fn flags_of_prototypes(evaluator: &mut Evaluator<'_>, function: Symbol) -> Flags {
    let program = evaluator.program;
    let (decl, parent) = (program.decl(function), program.parent(function));
    let module = match program.extended(parent) {
        Some(Head::Declared(class)) => {
            let prototypes = evaluator.for_purpose(Purpose::Signature(function), |evaluator| {
                evaluator.shortlist(program.children_named(class, decl.name))
            });
            return prototypes
                .into_iter()
                .map(|it| namesakes::prototype_flags(program, it))
                .collect();
        }
        Some(Head::Module(module)) => module,
        _ if is_in_class(program, function) || decl.is(Flags::STATIC | Flags::FILE_LOCAL) => {
            return Flags::empty();
        }
        _ => program.module_around(parent),
    };
    namesakes::flags_of_prototypes(evaluator, module, decl.name)
}
