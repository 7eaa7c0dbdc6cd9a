//! One word of a query: whether a name matches it, how well, and how well at most.

use fuzzy_matcher::FuzzyMatcher;
use fuzzy_matcher::skim::{SkimMatcherV2, SkimScoreConfig};

use crate::graph::channels::url::{self, Url};
use crate::graph::{Function, Tags};

const LETTER: i64 = 16;
/// For a letter that starts a word or follows the last one matched. With one bonus for both, many
/// names tie at the best score, and the rest need not be scored.
const BONUS: i64 = 8;
/// The least that a gap costs.
const GAP: i64 = 4;
/// For a match within the favoured part of a name, and again if that starts with the term.
const FAVOURED: i64 = 10;
/// Past this many cells of its table, fuzzy-matcher takes a quicker and rougher way.
const MAX_TABLE_CELLS: usize = 1 << 16;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Term {
    text: String,
    kind: MatchKind,
    /// As in fzf, a capital letter makes case matter.
    is_case_sensitive: bool,
    /// A word such as `/items/42` also matches the route `GET /items/:id`.
    url: Option<Url>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum MatchKind {
    Fuzzy,
    Substring,
    Prefix,
    Suffix,
    Whole,
}

impl Term {
    /// `None` if there is nothing to match yet, as in a lone `^`.
    pub(super) fn parse(word: &str, plain: MatchKind) -> Option<Term> {
        let (text, kind) = match (word.strip_prefix('^'), word.strip_prefix('\'')) {
            (Some(rest), _) => (rest, MatchKind::Prefix),
            (_, Some(rest)) => (rest, MatchKind::Substring),
            _ => (word, plain),
        };
        let (text, kind) = match (text.strip_suffix('$'), kind) {
            (Some(rest), MatchKind::Prefix) => (rest, MatchKind::Whole),
            (Some(rest), _) => (rest, MatchKind::Suffix),
            (None, _) => (text, kind),
        };
        let is_case_sensitive = text.bytes().any(|byte| byte.is_ascii_uppercase());
        (!text.is_empty()).then(|| Term {
            text: text.to_owned(),
            kind,
            is_case_sensitive,
            url: Url::typed(text),
        })
    }

    pub(super) fn text(&self) -> &str {
        &self.text
    }

    /// Returns whether that changed it.
    pub(super) fn use_double_colons(&mut self) -> bool {
        let text = self.text.replace('.', "::").replace("->", "::");
        std::mem::replace(&mut self.text, text) != self.text
    }

    /// The [letters](crate::graph::letters) that every match has.
    pub(super) fn letters(&self) -> u64 {
        if self.url.is_some() { 0 } else { crate::graph::letters(&self.text) }
    }

    fn is_served_by(&self, function: Function<'_>) -> bool {
        let serves = |url| {
            function.aliases().any(|alias| url::serves(alias, function.is(Tags::IGNORES_CASE), url))
        };
        self.url.as_ref().is_some_and(|url| function.is(Tags::ROUTE) && serves(url))
    }

    pub(super) fn narrows(&self, wider: &Term) -> bool {
        self.kind == wider.kind
            && self.url.is_none()
            && matches!(self.kind, MatchKind::Fuzzy | MatchKind::Substring | MatchKind::Prefix)
            && self.text.starts_with(&wider.text)
    }

    pub(super) fn matches(&self, text: &str) -> bool {
        match self.kind {
            MatchKind::Fuzzy if self.text.is_ascii() => {
                let mut rest = text.bytes();
                self.text.bytes().all(|wanted| rest.any(|byte| self.folded(byte) == wanted))
            }
            MatchKind::Fuzzy => {
                let fold =
                    |c: char| if self.is_case_sensitive { c } else { c.to_ascii_lowercase() };
                let mut rest = text.chars().map(fold);
                self.text.chars().all(|wanted| rest.any(|character| character == wanted))
            }
            _ => self.start_in(text).is_some(),
        }
    }

    /// `^` anchors at the start of the qualified name, the name within the package or the bare
    /// name, since any of them may be the one that a person has in mind.
    pub(super) fn matches_function(&self, function: Function<'_>) -> bool {
        let is_anchored = matches!(self.kind, MatchKind::Prefix | MatchKind::Whole);
        self.matches(function.qualified())
            || self.matches(function.alias())
            || self.is_served_by(function)
            || (is_anchored && (self.matches(function.short()) || self.matches(function.name())))
    }

    /// Whether the term is the whole of the name, of the alias, or of a tail of the qualified name.
    pub(super) fn is_whole_name(&self, function: Function<'_>) -> bool {
        let qualified = function.qualified().as_bytes();
        let is_tail = qualified.len().checked_sub(self.text.len()).is_some_and(|start| {
            self.equals(&qualified[start..])
                && (start == 0 || matches!(qualified[start - 1], b'.' | b':' | b'/'))
        });
        is_tail
            || self.equals(function.name().as_bytes())
            || function.aliases().any(|alias| self.equals(alias.as_bytes()))
            || self.is_served_by(function)
    }

    /// The best that `score_of` gives for any of the function's names, or with a bonus, for the
    /// `favoured` part of one.
    pub(super) fn best(
        &self,
        function: Function<'_>,
        favoured: &str,
        score_of: impl Fn(&str) -> i64,
    ) -> i64 {
        let score = |text| self.matches(text).then(|| score_of(text));
        let with_bonus = score(favoured).map(|score| score + self.bonus_in(favoured));
        with_bonus.max(score(function.qualified())).max(score(function.alias())).unwrap_or(0)
    }

    /// No less than [`Term::best`] with [`Term::score`], and nearly free.
    pub(super) fn rough_ceiling(&self, favoured: &str) -> i64 {
        self.perfect_score() + if self.matches(favoured) { self.bonus_in(favoured) } else { 0 }
    }

    /// No less than [`Term::score`], and much quicker: a letter earns its bonus only if it starts
    /// a word or follows the letter before it somewhere in `text`.
    pub(super) fn ceiling(&self, text: &str) -> i64 {
        let (term, text) = (self.text.as_bytes(), text.as_bytes());
        if !term.is_ascii() || (term.len() + 1) * (text.len() + 1) > MAX_TABLE_CELLS {
            return self.perfect_score();
        }
        let loss_at = |position: usize| {
            let gap = if position == 0 { 0 } else { GAP };
            let mut least = gap + BONUS;
            for at in (0..text.len()).filter(|&at| self.folded(text[at]) == term[position]) {
                let before = if at == 0 { b' ' } else { text[at - 1] };
                if position > 0 && self.folded(before) == term[position - 1] {
                    return 0;
                }
                let is_hump = text[at].is_ascii_uppercase() && !before.is_ascii_uppercase();
                if is_hump || !before.is_ascii_alphanumeric() {
                    least = gap;
                }
            }
            least
        };
        self.perfect_score() - (0..term.len()).map(loss_at).sum::<i64>()
    }

    pub(super) fn score(&self, matcher: &SkimMatcherV2, text: &str) -> i64 {
        // fuzzy-matcher charges every match one point for the gap before it.
        let score = matcher.fuzzy_match(text, &self.text).map_or(0, |score| score + 1);
        score.min(self.perfect_score())
    }

    /// The byte offsets in the qualified name of the letters that [`Term::best`] matched.
    pub(super) fn marks(&self, function: Function<'_>, favoured: &str) -> Vec<usize> {
        let (qualified, matcher) = (function.qualified(), matcher());
        let marks_in = |part: &str| {
            let offset = qualified.rfind(part)?;
            let (score, marks) = if self.kind == MatchKind::Fuzzy {
                let (score, indices) = matcher.fuzzy_indices(part, &self.text)?;
                let offsets: Vec<usize> = part.char_indices().map(|(at, _)| offset + at).collect();
                (score, indices.iter().map(|&index| offsets[index]).collect())
            } else {
                let start = offset + self.start_in(part)?;
                (0, (start..start + self.text.len()).collect())
            };
            Some((score + if part == favoured { self.bonus_in(part) } else { 0 }, marks))
        };
        let parts = [qualified, function.short(), function.name(), favoured];
        let best = parts.into_iter().filter_map(marks_in).max_by_key(|(score, _)| *score);
        best.map(|(_, marks)| marks).unwrap_or_default()
    }

    fn perfect_score(&self) -> i64 {
        self.text.len() as i64 * (LETTER + BONUS)
    }

    fn bonus_in(&self, favoured: &str) -> i64 {
        let start = favoured.as_bytes().get(..self.text.len());
        if start.is_some_and(|start| self.equals(start)) { 2 * FAVOURED } else { FAVOURED }
    }

    /// Where a term that is not fuzzy stands in `text`.
    fn start_in(&self, text: &str) -> Option<usize> {
        let last = text.len().checked_sub(self.text.len())?;
        let mut starts = match self.kind {
            MatchKind::Fuzzy | MatchKind::Substring => 0..=last,
            MatchKind::Prefix => 0..=0,
            MatchKind::Suffix => last..=last,
            MatchKind::Whole => last..=0,
        };
        starts.rfind(|&start| self.equals(&text.as_bytes()[start..start + self.text.len()]))
    }

    fn equals(&self, text: &[u8]) -> bool {
        text.len() == self.text.len()
            && text.iter().zip(self.text.bytes()).all(|(&byte, wanted)| self.folded(byte) == wanted)
    }

    fn folded(&self, byte: u8) -> u8 {
        if self.is_case_sensitive { byte } else { byte.to_ascii_lowercase() }
    }
}

/// The part of a name in which the terms before the last are favoured. In `srv serve` the last
/// uses up the bare name, so the first is about what comes before it.
pub(super) fn favoured_before_last(function: Function<'_>, last_is_whole_name: bool) -> &str {
    let before_name = function.qualified().strip_suffix(function.name());
    before_name.filter(|_| last_is_whole_name).unwrap_or(function.name())
}

pub(super) fn matcher() -> SkimMatcherV2 {
    let scores = SkimScoreConfig {
        score_match: LETTER as i32,
        gap_start: 1 - GAP as i32,
        gap_extension: -1,
        bonus_first_char_multiplier: 1,
        bonus_head: BONUS as i32,
        bonus_break: BONUS as i32,
        bonus_camel: BONUS as i32,
        bonus_consecutive: BONUS as i32,
        penalty_case_mismatch: 0,
    };
    SkimMatcherV2::default().smart_case().score_config(scores).element_limit(MAX_TABLE_CELLS)
}

/// Whether `terms` are, word for word, one of the function's aliases: `GET /items`.
pub(super) fn spell_alias(terms: &[&Term], function: Function<'_>) -> bool {
    function.aliases().any(|alias| {
        let mut words = alias.split(' ');
        terms.iter().all(|term| words.next().is_some_and(|word| term.equals(word.as_bytes())))
            && words.next().is_none()
    })
}
