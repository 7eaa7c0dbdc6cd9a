//! Choosing among overloads by the number and the types of the arguments.

use super::call::{pair_up, without_receiver};
use super::{Argument, Call, Evaluator, Member, Parameter, Selection, Type};
use crate::facts::{Expr, Label, Passing};

/// How well an argument suits a parameter, from the best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    /// It suits, after conversions that cost so much. The same type and a subtype cost nothing, and
    /// the more specific parameter then wins.
    Costs(u8),
    /// A type that would decide is not known.
    Unsure,
    No,
}

impl Fit {
    pub const YES: Fit = Fit::Costs(0);

    pub fn when(suits: bool) -> Fit {
        if suits { Fit::YES } else { Fit::No }
    }
}

/// An overload that the arguments do not rule out.
struct Candidate<'m> {
    member: &'m Member,
    /// The type that it asks of each argument, the receiver first if it names one.
    asked: Vec<Type>,
    fits: Vec<Fit>,
    packs_arguments: bool,
    defaults_used: usize,
}

impl Candidate<'_> {
    fn is_sure(&self) -> bool {
        !self.fits.contains(&Fit::Unsure)
    }

    fn costs(&self) -> impl Iterator<Item = u8> {
        self.fits.iter().map(|fit| if let Fit::Costs(cost) = fit { *cost } else { 0 })
    }

    /// Lower is better.
    fn rank(&self) -> (bool, u8, u32) {
        let costs = || self.costs();
        (self.packs_arguments, costs().max().unwrap_or(0), costs().map(u32::from).sum())
    }
}

impl Evaluator<'_> {
    /// The best overload with its variants. In a language without overloads, all are variants.
    pub fn select_overload(&mut self, call: Call, found: &[Member]) -> Selection {
        let program = self.program;
        if found.len() == 1 || !program.rules(call.source).options().has_overloads {
            return Selection { functions: found.to_vec(), ..Selection::default() };
        }
        let arguments = self.arguments(call);
        self.best_overload(&arguments, found).unwrap_or_else(|| {
            // Some type was misjudged, or the code is half written. The count still says something.
            let untyped = arguments.iter().map(|it| Argument { ty: Type::Unknown, ..it.clone() });
            let by_count = self.best_overload(&untyped.collect::<Vec<_>>(), found);
            Selection { is_doubtful: true, ..by_count.unwrap_or_default() }
        })
    }

    /// The overload that suits `arguments` best, unless they rule all out.
    pub fn best_overload(&mut self, arguments: &[Argument], found: &[Member]) -> Option<Selection> {
        let candidates: Vec<Candidate<'_>> =
            found.iter().filter_map(|member| self.candidate(member, arguments)).collect();
        let mut best = candidates.first()?;
        for candidate in &candidates[1..] {
            if self.beats(candidate, best) {
                best = candidate;
            }
        }
        let program = self.program;
        let mut selection = Selection { is_overloaded: true, ..Selection::default() };
        for candidate in &candidates {
            let (this, that) = (candidate.member.symbol, best.member.symbol);
            let is_twin = this == that || self.has_same_parameters(candidate.member, best.member);
            if !is_twin {
                let is_close = candidate.rank().0 <= best.rank().0;
                selection.is_doubtful |= !best.is_sure() || (is_close && !candidate.is_sure());
            } else if this == that || program.are_variants(this, that) {
                selection.functions.push(candidate.member.clone());
            }
        }
        Some(selection)
    }

    fn candidate<'m>(
        &mut self,
        member: &'m Member,
        arguments: &[Argument],
    ) -> Option<Candidate<'m>> {
        let declared = self.parameters(member.symbol);
        let parameters = without_receiver(&declared, member.is_bound);
        let pairs: Vec<&Parameter> =
            pair_up(&declared, member.is_bound, arguments).into_iter().collect::<Option<_>>()?;
        let is_spread = arguments.iter().any(|argument| argument.label == Some(Label::Spread));
        let left =
            parameters.iter().filter(|&it| !pairs.iter().any(|&used| std::ptr::eq(used, it)));
        let mut candidate = Candidate {
            member,
            asked: vec![],
            fits: vec![],
            packs_arguments: false,
            defaults_used: 0,
        };
        for parameter in left {
            match parameter.passing {
                Passing::Optional => candidate.defaults_used += 1,
                Passing::Variadic => candidate.packs_arguments = true,
                _ if is_spread => {}
                _ => return None,
            }
        }
        if parameters.len() < declared.len() {
            candidate.asked.push(declared[0].ty.clone());
        }
        for (argument, parameter) in arguments.iter().zip(pairs) {
            let mut asked = self.asked_type(&parameter.ty, member);
            if parameter.passing == Passing::Variadic {
                let is_packed_already = argument.label == Some(Label::Spread)
                    || arguments.len() == parameters.len()
                        && matches!(argument.ty.bare(), Type::Array(_))
                        && self.fit(argument, &Type::Array(asked.clone().into())) == Fit::YES;
                if is_packed_already {
                    asked = Type::Array(asked.into());
                } else {
                    candidate.packs_arguments = true;
                }
            }
            let fit = self.fit(argument, &asked);
            if fit == Fit::No {
                return None;
            }
            candidate.fits.push(fit);
            candidate.asked.push(asked);
        }
        Some(candidate)
    }

    /// A parameter's type with what is known of the receiver's type arguments put in.
    fn asked_type(&mut self, declared: &Type, member: &Member) -> Type {
        self.substitute(declared, &member.bindings).known().unwrap_or_else(|| declared.clone())
    }

    fn beats(&mut self, challenger: &Candidate<'_>, best: &Candidate<'_>) -> bool {
        if challenger.rank() != best.rank() {
            // What is unknown costs nothing, which must not lift it over what is known to suit.
            let is_proven = |a: &Candidate<'_>, b: &Candidate<'_>| {
                a.is_sure() && !b.is_sure() && a.packs_arguments == b.packs_arguments
            };
            return is_proven(challenger, best)
                || !is_proven(best, challenger) && challenger.rank() < best.rank();
        }
        if challenger.is_sure() != best.is_sure() {
            return challenger.is_sure();
        }
        match (self.is_as_specific(challenger, best), self.is_as_specific(best, challenger)) {
            // With nothing known, the overload that takes more is the safer guess.
            (narrower, wider) if narrower != wider => narrower == best.is_sure(),
            _ => {
                let generics = |it: &Candidate<'_>| self.program.generics(it.member.symbol).count();
                (challenger.defaults_used, generics(challenger) > 0)
                    < (best.defaults_used, generics(best) > 0)
            }
        }
    }

    /// Whether `wide` would take whatever `narrow` takes.
    fn is_as_specific(&mut self, narrow: &Candidate<'_>, wide: &Candidate<'_>) -> bool {
        let source = narrow.member.symbol.source;
        narrow.asked.iter().rev().zip(wide.asked.iter().rev()).all(|(ty, to)| {
            let (expr, label) = Default::default();
            ty == to
                || self.fit(&Argument { source, expr, label, ty: ty.clone() }, to) < Fit::Unsure
        })
    }

    /// How well `argument` suits a parameter of the type `to`.
    pub fn fit(&mut self, argument: &Argument, to: &Type) -> Fit {
        let rules = self.program.rules(argument.source);
        let fit = self.deeper(|this| {
            Some(rules.fit(this, argument, to).unwrap_or_else(|| this.plain_fit(argument, to)))
        });
        fit.unwrap_or(Fit::Unsure)
    }

    /// [`Self::fit`] by subtyping alone.
    pub fn plain_fit(&mut self, argument: &Argument, to: &Type) -> Fit {
        let program = self.program;
        let with = |ty: &Type| Argument { ty: ty.clone(), ..argument.clone() };
        let root_type = program.rules(argument.source).options().root_type;
        match (argument.ty.bare(), to.bare()) {
            (from, to) if from == to && from.is_known() => Fit::YES,
            (_, Type::Named(symbol, _)) if program.decl(*symbol).name.as_str() == root_type => {
                Fit::YES
            }
            (_, Type::Parameter(parameter)) => {
                let bounds = self.bases(*parameter);
                bounds.iter().map(|bound| self.fit(argument, bound)).max().unwrap_or(Fit::YES)
            }
            (Type::Unknown, _) | (_, Type::Unknown | Type::Projection(..)) => Fit::Unsure,
            (Type::Union(parts), _) => {
                parts.iter().map(|part| self.fit(&with(part), to)).max().unwrap_or(Fit::No)
            }
            (_, Type::Union(parts)) => {
                parts.iter().map(|part| self.fit(argument, part)).min().unwrap_or(Fit::No)
            }
            (Type::Closure(source, closure), _) => {
                let Some(asked) = self.call_signature(to) else {
                    return self.fit_without_signature(to);
                };
                let facts = program.facts(*source);
                let Expr::Closure { signature, .. } = facts.expr(*closure) else { return Fit::No };
                let Expr::Signature { parameters, .. } = facts.expr(signature) else {
                    return Fit::No;
                };
                Fit::when(facts.list(parameters).len() == asked.parameters.len())
            }
            (Type::Functions(_) | Type::Function(_), _) => match self.call_signature(to) {
                Some(_) => Fit::YES,
                None => self.fit_without_signature(to),
            },
            (Type::Pointer(from) | Type::Array(from), Type::Pointer(to))
            | (Type::Array(from), Type::Array(to))
            | (Type::Meta(from), Type::Meta(to)) => match self.fit(&with(from), to) {
                Fit::Costs(1..) => Fit::No,
                fit => fit,
            },
            (Type::Tuple(from), Type::Tuple(to)) => Fit::when(from.len() == to.len()),
            (from, to) => self.fit_by_ancestry(from, to),
        }
    }

    /// An outside type may stand for a function without our knowing.
    fn fit_without_signature(&self, to: &Type) -> Fit {
        if matches!(to.bare(), Type::External(..)) { Fit::Unsure } else { Fit::No }
    }

    fn fit_by_ancestry(&mut self, from: &Type, to: &Type) -> Fit {
        let ancestors = self.ancestors(from);
        let target = match to {
            Type::This(symbol) => Some(super::Head::Declared(self.program.canonical(*symbol))),
            _ => self.program.head(to),
        };
        if target.is_some() && ancestors.iter().any(|it| self.program.head(it) == target) {
            return Fit::YES;
        }
        // An outside type's ancestors are not known, but none of them is in the tree.
        let is_outside = |ty: &Type| matches!(ty, Type::External(..));
        let may_be_ancestor =
            is_outside(to) || to.symbol().is_some_and(|it| self.program.is_external(it));
        let is_open = matches!(from, Type::Projection(..));
        if is_open || may_be_ancestor && ancestors.iter().any(is_outside) {
            Fit::Unsure
        } else {
            Fit::No
        }
    }

    /// Whether two functions take the same types, type arguments aside.
    pub fn has_same_parameters(&mut self, a: &Member, b: &Member) -> bool {
        let (these, those) = (self.parameters(a.symbol), self.parameters(b.symbol));
        these.len() == those.len()
            && these.iter().zip(those.iter()).all(|(this, that)| {
                let (ours, theirs) = (self.asked_type(&this.ty, a), self.asked_type(&that.ty, b));
                (this.passing == Passing::Variadic) == (that.passing == Passing::Variadic)
                    && (self.erasures_match(&ours, &theirs)
                        || self.erasures_match(&this.ty, &that.ty))
            })
    }

    fn erasures_match(&self, a: &Type, b: &Type) -> bool {
        match (a, b) {
            (Type::Pointer(a), Type::Pointer(b)) | (Type::Array(a), Type::Array(b)) => {
                self.erasures_match(a, b)
            }
            (Type::Labelled(this, a), Type::Labelled(that, b)) => {
                this == that && self.erasures_match(a, b)
            }
            (Type::Labelled(..), _) | (_, Type::Labelled(..)) => false,
            (Type::Function(a), Type::Function(b)) => a.parameters.len() == b.parameters.len(),
            (Type::Union(these), Type::Union(those)) => {
                these.iter().any(|a| those.iter().any(|b| self.erasures_match(a, b)))
            }
            _ => self.program.head(a) == self.program.head(b),
        }
    }
}
