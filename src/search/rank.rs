//! The order of matches.

use std::cmp::Reverse;

use fuzzy_matcher::skim::SkimMatcherV2;

use super::Request;
use super::term::{self, Term};
use crate::graph::{Function, FunctionId, Tags};

/// More than any difference in fuzzy scores.
const WHOLE_NAME: i64 = 1 << 20;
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
    score: i64,
    name_length: Reverse<u32>,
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
        let rank_with = |score, name_length| {
            let (name_length, function) = (Reverse(name_length), Reverse(function.id));
            Some(Rank { score, name_length, prominence, function }).filter(|&it| Some(it) > to_beat)
        };
        if let Some(weight) = self.request.weight {
            return rank_with(weight(function.id), 0);
        }
        let penalty = PENALTIES.iter().find(|(tags, _)| function.is(*tags)).map_or(0, |it| it.1);
        let Some(last_term) = self.terms.last() else {
            // With nothing typed, the places to start are the entry points, then the most called.
            let is_start = penalty == 0 && function.is(Tags::ENTRY);
            return rank_with(i64::from(is_start) - penalty, 0);
        };

        let mut base = -penalty;
        if last_term.is_whole_name(function) {
            let is_same_case = function.qualified().ends_with(last_term.text());
            base += WHOLE_NAME + if is_same_case { SAME_CASE } else { 0 };
        }
        let rank_by = |score: &dyn Fn(&Term) -> i64| {
            let sum: i64 = self.terms.iter().map(|term| score(term)).sum();
            rank_with(base + sum, function.name().len() as u32)
        };
        if to_beat.is_some() {
            rank_by(&|term| term.rough_ceiling(function))?;
            rank_by(&|term| term.best(function, |text| term.ceiling(text)))?;
        }
        rank_by(&|term| term.best(function, |text| term.score(&self.matcher, text)))
    }
}
