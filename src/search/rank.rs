//! The order of matches.

use std::cmp::Reverse;

use fuzzy_matcher::skim::SkimMatcherV2;

use super::Request;
use super::term::{self, Term};
use crate::graph::{Function, FunctionId, Tags};

/// For the last of several words. It is small, or `read file` would bury `ReadFile`.
const WHOLE_LAST_WORD: i64 = 4;
/// For a whole name that is also in the case typed. Less than any of the [`PENALTIES`].
const SAME_CASE: i64 = 2;
/// Each is worth a few badly placed letters, so that these rank below like names in the tree's own
/// code, but above names that merely hold the letters.
const PENALTIES: [(Tags, i64); 4] = [
    (Tags::UNRESOLVED, 40),
    (Tags::EXTERNAL, 28),
    (Tags::TEST.union(Tags::TOP_LEVEL), 24),
    (Tags::GENERATED.union(Tags::VENDORED), 6),
];

/// The greater is the better.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rank {
    /// False for what only a dependency calls.
    concerns_tree: bool,
    is_whole_name: bool,
    weight: i64,
    score: i64,
    name_length: Reverse<usize>,
    prominence: u32,
    pub(super) function: Reverse<FunctionId>,
}

pub(super) struct Ranker<'a> {
    request: &'a Request<'a>,
    terms: Vec<&'a Term>,
    matcher: SkimMatcherV2,
}

impl<'a> Ranker<'a> {
    pub(super) fn new(request: &'a Request<'a>) -> Ranker<'a> {
        Ranker { request, terms: request.query.name_terms().collect(), matcher: term::matcher() }
    }

    /// The rank of a function that matches, unless it is no better than `to_beat`.
    pub(super) fn rank_above(
        &self,
        function: Function<'_>,
        prominence: u32,
        to_beat: Option<Rank>,
    ) -> Option<Rank> {
        let (name, qualified) = (function.name(), function.qualified());
        let ends_in_name = self.terms.last().is_some_and(|term| term.is_whole_name(function));
        let is_whole_name = match self.terms.len() {
            0 | 1 => ends_in_name,
            _ => term::spell_alias(&self.terms, function),
        };
        let rank_with = |score| {
            let rank = Rank {
                concerns_tree: !function.is_internal_to_dependency(),
                is_whole_name,
                weight: self.request.weight.map_or(0, |weight| weight(function.id)),
                score,
                name_length: Reverse(if self.terms.is_empty() { 0 } else { name.len() }),
                prominence,
                function: Reverse(function.id),
            };
            Some(rank).filter(|&rank| Some(rank) > to_beat)
        };
        let penalty = PENALTIES.iter().find(|(tags, _)| function.is(*tags)).map_or(0, |it| it.1);
        let Some(last_term) = self.terms.last() else {
            // With nothing typed, the places to start are the entry points, then the most called.
            let is_start = penalty == 0 && function.is(Tags::ENTRY);
            return rank_with(i64::from(is_start) - penalty);
        };

        let bonus = match (ends_in_name, self.terms.len()) {
            (true, 1) if qualified.ends_with(last_term.text()) => SAME_CASE,
            (true, 2..) => WHOLE_LAST_WORD,
            _ => 0,
        };
        let rest = term::favoured_before_last(function, ends_in_name);
        let rank_by = |score: &dyn Fn(&Term, &str) -> i64| {
            let earlier = self.terms[..self.terms.len() - 1].iter().map(|term| score(term, rest));
            let sum = earlier.sum::<i64>() + score(last_term, name);
            rank_with(sum + bonus - penalty)
        };
        if to_beat.is_some() {
            rank_by(&|term, favoured| term.rough_ceiling(favoured))?;
            rank_by(&|term, favoured| term.best(function, favoured, |it| term.ceiling(it)))?;
        }
        rank_by(&|term, favoured| term.best(function, favoured, |it| term.score(&self.matcher, it)))
    }
}
