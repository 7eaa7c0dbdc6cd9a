//! Matches a prototype with its definitions, and a method with those that it overrides.

use super::lookup::keep_nearest;
use super::{CRules, is_cpp, is_in_class, namesakes, prefer, types};
use crate::facts::{DeclId, DeclKind, Flags};
use crate::lang::c::vocabulary::Attribute;
use crate::semantics::{Evaluator, Head, Member, Purpose, SourceId, Symbol, Type};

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
        if found.len() > 1 {
            let architecture = |source| self.includes.architecture(source);
            let is_alone =
                |it: &Symbol| it.source == from && program.decl(*it).condition.is_empty();
            prefer(&mut found, is_alone);
            prefer(&mut found, |it| {
                !architecture(from).is_empty() && architecture(it.source) == architecture(from)
            });
            // One that does not include the prototype belongs to another program.
            if !prefer(&mut found, |it| self.includes.reaches(program, it.source, forward.source)) {
                evaluator.keep_compiled(from, Default::default(), &mut found, |it| *it);
                keep_nearest(program, from, &mut found, |it| *it);
            }
        }
        found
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
