//! Picks from very many declarations of one name the few that a use could mean.
//!
//! A generated visitor has an overload for each of a thousand classes, and a call for each. Weighing
//! every overload at every call would take quadratic time, so such a list is indexed once.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Call, CycleRank, Evaluator, Head, Memo, Subject, Symbol, Type};
use crate::facts::{DeclKind, Expr, Flags, Name, Passing};

/// A list up to this long is searched in full. Code that people write seldom has more.
pub const MAX_UNINDEXED: usize = 64;

/// A call that could mean more functions than this is left unresolved. The most overloaded
/// functions of vector libraries have a few hundred.
pub const MAX_WEIGHED: usize = 1000;

/// What the declarations are wanted for.
#[derive(Clone, Copy)]
pub enum Purpose {
    /// For a call, at a site with this condition.
    Call(Call, Name),
    /// To find those with the same parameters as this function.
    Signature(Symbol),
}

/// The declarations of one name in one place, in order.
pub trait Namesakes: ExactSizeIterator<Item = Symbol> + Clone {}

impl<T: ExactSizeIterator<Item = Symbol> + Clone> Namesakes for T {}

pub type Shortlist = SmallVec<[Symbol; 4]>;

#[derive(Default)]
struct Index {
    /// All but those that only repeat earlier ones.
    distinct: Vec<Symbol>,
    /// The functions that take one of the tree's types, by that type.
    by_type: FxHashMap<Head, Vec<Symbol>>,
    of_any_type: Vec<Symbol>,
    by_condition: FxHashMap<Name, Vec<Symbol>>,
}

impl Evaluator<'_> {
    /// Those of `namesakes` that are worth weighing.
    pub fn shortlist(&mut self, namesakes: impl Namesakes) -> Shortlist {
        if namesakes.len() <= MAX_UNINDEXED {
            return namesakes.collect();
        }
        self.suited(namesakes.clone()).unwrap_or_else(|| match self.index(namesakes.clone()) {
            Some(index) => self.within_limit(&index.distinct),
            None => namesakes.collect(),
        })
    }

    /// Those of very many `namesakes` that the purpose in hand points to, if it points to any.
    pub fn suited(&mut self, namesakes: impl Namesakes) -> Option<Shortlist> {
        let purpose = self.step.purpose?;
        self.step.used_purpose = true;
        let index = self.index(namesakes)?;
        let mut suited = self.with_same_condition(&index, purpose).or_else(|| {
            let found = self.taking_types_of(&index, purpose);
            (!found.is_empty()).then(|| [&found[..], &index.of_any_type].concat())
        })?;
        suited.sort_unstable();
        suited.dedup();
        Some(self.within_limit(&suited))
    }

    /// `candidates`, unless they are too many for a call. That call then selects nothing.
    pub fn within_limit(&mut self, candidates: &[Symbol]) -> Shortlist {
        if candidates.len() > MAX_WEIGHED && matches!(self.step.purpose, Some(Purpose::Call(..))) {
            (self.step.used_purpose, self.step.is_past_limit) = (true, true);
            return candidates[..1].into();
        }
        candidates.into()
    }

    fn index(&mut self, namesakes: impl Namesakes) -> Option<Arc<Index>> {
        static INDEX: Memo<Arc<Index>> = Memo::new(CycleRank::Aggregate);
        let list = Subject::List { first: namesakes.clone().next()?, length: namesakes.len() };
        self.memoized(&INDEX, list, |this| Arc::new(Index::new(this, namesakes)))
    }

    /// A call under a condition means the variant beside it under that condition, if there is one.
    fn with_same_condition(&self, index: &Index, purpose: Purpose) -> Option<Vec<Symbol>> {
        let (source, condition) = match purpose {
            Purpose::Call(call, condition) => (call.source, condition),
            Purpose::Signature(function) => {
                (function.source, self.program.decl(function).condition)
            }
        };
        let text = condition.as_str();
        let outer = text.rmatch_indices(" && ").map(|(end, _)| Name::new(&text[..end]));
        let mut conditions = std::iter::once(condition).chain(outer).filter(|it| !it.is_empty());
        let same = conditions.find_map(|it| index.by_condition.get(&it))?;
        let is_telling = same.len() <= MAX_UNINDEXED && same.iter().any(|it| it.source == source);
        let always = index.by_condition.get(&Name::EMPTY).map_or(&[][..], Vec::as_slice);
        (is_telling && always.len() <= MAX_UNINDEXED).then(|| [same, always].concat())
    }

    fn taking_types_of(&mut self, index: &Index, purpose: Purpose) -> Vec<Symbol> {
        /// An overload for a nearer ancestor beats one for a farther, so the farthest can be left out.
        const NEAREST_ANCESTORS: usize = 8;
        if index.by_type.is_empty() {
            return Vec::new();
        }
        let types: Vec<Type> = match purpose {
            Purpose::Signature(it) => self.parameters(it).iter().map(|it| it.ty.clone()).collect(),
            Purpose::Call(call, _) => {
                let receiver = match self.program.facts(call.source).expr(self.call_parts(call).0) {
                    Expr::Member { base, .. } => Some(self.value(call.source, base)),
                    _ => None,
                };
                self.arguments(call).into_iter().map(|it| it.ty).chain(receiver).collect()
            }
        };
        let mut found = Vec::new();
        for ty in types.iter().flat_map(Type::alternatives) {
            let ancestors = self.ancestors(innermost(ty));
            let takers =
                ancestors.iter().filter_map(|it| index.by_type.get(&self.program.head(it)?));
            found.extend(takers.take(NEAREST_ANCESTORS).flatten());
        }
        found
    }
}

impl Index {
    fn new(evaluator: &mut Evaluator<'_>, namesakes: impl Namesakes) -> Index {
        /// Overloads are told apart by one of their first few parameters.
        const POSITIONS: usize = 4;
        let program = evaluator.program;
        let mut index =
            Index { distinct: without_repeats(evaluator, namesakes), ..Index::default() };
        for &symbol in &index.distinct {
            index.by_condition.entry(program.decl(symbol).condition).or_default().push(symbol);
        }
        let by_position = (0..POSITIONS).rev().map(|position| {
            let mut by_type: FxHashMap<Option<Head>, Vec<Symbol>> = FxHashMap::default();
            for &symbol in &index.distinct {
                by_type.entry(type_taken(evaluator, symbol, position)).or_default().push(symbol);
            }
            by_type
        });
        for (head, symbols) in by_position.max_by_key(FxHashMap::len).unwrap_or_default() {
            match head {
                Some(head) => _ = index.by_type.insert(head, symbols),
                None => index.of_any_type = symbols,
            }
        }
        index
    }
}

/// The tree's type that `function` requires at `position`, if it requires one.
fn type_taken(evaluator: &mut Evaluator<'_>, function: Symbol, position: usize) -> Option<Head> {
    let program = evaluator.program;
    (program.decl(function).kind == DeclKind::Function).then_some(())?;
    let parameter = evaluator.parameters(function).get(position)?.clone();
    matches!(parameter.passing, Passing::Required | Passing::Receiver).then_some(())?;
    let head = program.head(innermost(&parameter.ty));
    head.filter(|head| matches!(head, Head::Declared(ty) if !program.is_external(*ty)))
}

fn innermost(ty: &Type) -> &Type {
    match ty.bare() {
        Type::Pointer(inner) | Type::Array(inner) => innermost(inner),
        bare => bare,
    }
}

/// Leaves out the assignments that give a variable no new type, and the overload signatures that
/// take the same types as earlier ones.
fn without_repeats(evaluator: &mut Evaluator<'_>, namesakes: impl Namesakes) -> Vec<Symbol> {
    /// A second one keeps the choice between them in doubt.
    const KEPT_OF_EACH: usize = 2;
    let (program, mut counts) = (evaluator.program, FxHashMap::default());
    let mut assignments = 0;
    let is_new = |&symbol: &Symbol| {
        let decl = program.decl(symbol);
        let types: Vec<(Type, Passing)> = match decl.kind {
            DeclKind::Variable => vec![(evaluator.declared_type(symbol), Passing::Required)],
            DeclKind::Function if decl.is(Flags::FORWARD) => {
                evaluator.parameters(symbol).iter().map(|it| (it.ty.clone(), it.passing)).collect()
            }
            _ => return true,
        };
        let key = (program.parent(symbol), decl.kind, decl.flags, decl.condition, types);
        let is_new = *counts.entry(key).and_modify(|it| *it += 1).or_insert(1) <= KEPT_OF_EACH;
        // A union keeps fewer alternatives than these give.
        assignments += usize::from(is_new && decl.is(Flags::ASSIGNED));
        is_new && (!decl.is(Flags::ASSIGNED) || assignments <= KEPT_OF_EACH * MAX_UNINDEXED)
    };
    namesakes.filter(is_new).collect()
}
