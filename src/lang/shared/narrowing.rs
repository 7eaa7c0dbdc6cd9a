//! What a condition says of the types of locals, for the code that it guards.

use rustc_hash::FxHashMap;

use super::dynamic::SharedOperation;
use crate::facts::{Expr, ExprId, Name, Recorder};

/// The value of a condition, and what it says about types.
#[derive(Default)]
pub struct Guard {
    pub value: ExprId,
    /// The locals' values where it fails, and where it holds.
    narrowed: [Vec<(Name, ExprId)>; 2],
}

impl Guard {
    /// `isinstance(subject, class)` or a call of a type guard, where `subject` is the local `name`.
    pub fn of_type(out: &mut Recorder, name: Name, subject: ExprId, class: ExprId) -> Guard {
        let narrowed = [SharedOperation::Exclude, SharedOperation::Narrow]
            .map(|operation| vec![(name, out.operation(operation, &[subject, class]))]);
        Guard { value: ExprId::UNKNOWN, narrowed }
    }

    pub fn with_value(self, value: ExprId) -> Guard {
        Guard { value, ..self }
    }

    pub fn negated(mut self) -> Guard {
        self.narrowed.reverse();
        Guard { value: ExprId::UNKNOWN, ..self }
    }

    /// Narrows the locals until the current block ends.
    pub fn assume(&self, out: &mut Recorder, holds: bool) {
        for &(name, value) in &self.narrowed[usize::from(holds)] {
            out.bind(name, value);
        }
    }

    /// `self and right`, or `self or right`. `right` was read assuming that it is not short-circuited.
    pub fn join(mut self, out: &mut Recorder, is_and: bool, mut right: Guard) -> Guard {
        let (both, either) = (usize::from(is_and), usize::from(!is_and));
        self.narrowed[both].append(&mut right.narrowed[both]);
        self.narrowed[either].retain_mut(|(name, value)| {
            let other = right.narrowed[either].iter().find(|(other, _)| other == name);
            other.map(|other| *value = out.gather(Expr::Union, &[*value, other.1])).is_some()
        });
        self.value = if is_and { right.value } else { any_of(out, &[self.value, right.value]) };
        self
    }
}

/// The members such as `self.node` that a condition has narrowed. Each is bound like a local, with
/// its whole text for a name.
#[derive(Default)]
pub struct NarrowedPaths(FxHashMap<&'static str, Name>);

impl NarrowedPaths {
    pub fn insert(&mut self, path: Name) {
        self.0.insert(path.as_str(), path);
    }

    pub fn remove(&mut self, path: &str) {
        self.0.remove(path);
    }

    /// The narrowed value of `path`, if the condition still holds.
    pub fn value(&self, out: &Recorder, path: &str) -> Option<ExprId> {
        out.local(*self.0.get(path)?)
    }
}

/// A value that is one of `values`.
pub fn any_of(out: &mut Recorder, values: &[ExprId]) -> ExprId {
    let mut known: Vec<ExprId> = values.iter().copied().filter(|it| it.is_known()).collect();
    known.dedup();
    if known.len() > 1 { out.gather(Expr::Union, &known) } else { known.pop().unwrap_or_default() }
}

/// An element of the collection that is written with these. Past the first few, none says anything
/// new of its type.
pub fn any_element(out: &mut Recorder, elements: &[ExprId]) -> ExprId {
    any_of(out, &elements[..elements.len().min(8)])
}
