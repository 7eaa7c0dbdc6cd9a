//! A query: terms that must all hold, in the syntax of fzf, with a few that ask about more than
//! the name.

use anyhow::anyhow;
use regex::{Regex, RegexBuilder};

use super::term::{self, MatchKind, Term};
use crate::graph::names::SEPARATORS;
use crate::graph::{Function, FunctionId, Graph, SymbolKind, Tags};

#[derive(Clone, Debug, Default)]
pub struct Query {
    conditions: Vec<Condition>,
}

#[derive(Clone, Debug)]
struct Condition {
    test: Test,
    is_negated: bool,
}

#[derive(Clone, Debug)]
enum Test {
    Name(Term),
    File(Term),
    Language(String),
    Tag(String),
    /// The start of the name of a [`SymbolKind`].
    Kind(String),
    Dependency(String),
    Regex(Regex),
}

impl Query {
    /// Plain words match fuzzily. Only a bad `re:` or `kind:` term fails.
    pub fn parse(text: &str) -> anyhow::Result<Query> {
        Self::parse_with(text, MatchKind::Fuzzy)
    }

    /// Plain words must stand in the name as written. For choosing a set of functions, where no
    /// ranking pushes loose matches out of sight.
    pub fn parse_literal(text: &str) -> anyhow::Result<Query> {
        Self::parse_with(text, MatchKind::Substring)
    }

    fn parse_with(text: &str, plain: MatchKind) -> anyhow::Result<Query> {
        let mut conditions = Vec::new();
        for word in words(text) {
            let (word, is_negated) = word.strip_prefix('!').map_or((&*word, false), |w| (w, true));
            let test = match word.split_once(':') {
                Some(("file" | "lang" | "tag" | "kind" | "dep" | "re", "")) => None,
                Some((_, rest)) if rest.starts_with(':') => {
                    Term::parse(word, plain).map(Test::Name)
                }
                Some(("file", path)) => Term::parse(path, MatchKind::Substring).map(Test::File),
                Some(("lang", language)) => Some(Test::Language(language.to_lowercase())),
                Some(("tag", tag)) => Some(Test::Tag(tag.to_owned())),
                Some(("kind", start)) => Some(Test::Kind(kind(start)?)),
                Some(("dep", name)) => Some(Test::Dependency(name.to_owned())),
                Some(("re", pattern)) => Some(Test::Regex(regex(pattern)?)),
                _ if is_negated => Term::parse(word, MatchKind::Substring).map(Test::Name),
                _ => Term::parse(word, plain).map(Test::Name),
            };
            conditions.extend(test.map(|test| Condition { test, is_negated }));
        }
        Ok(Query { conditions })
    }

    pub fn is_empty(&self) -> bool {
        self.conditions.is_empty()
    }

    /// The same with `::` for each `.` and `->` in its names, if they have any.
    pub fn with_double_colons(&self) -> Option<Query> {
        let (mut query, mut has_changed) = (self.clone(), false);
        for condition in &mut query.conditions {
            if let Test::Name(term) = &mut condition.test {
                has_changed |= term.use_double_colons();
            }
        }
        has_changed.then_some(query)
    }

    pub fn matches(&self, graph: &Graph, function: FunctionId) -> bool {
        let function = graph.function(function);
        let holds = |condition: &Condition| condition.test.holds(graph, function);
        self.conditions.iter().all(|condition| holds(condition) != condition.is_negated)
    }

    /// Whether a word of the query is the function's whole name, or a tail of its qualified one.
    pub fn names(&self, function: Function<'_>) -> bool {
        self.name_terms().any(|term| term.is_whole_name(function))
    }

    /// The byte offsets of the letters to mark in `function`'s qualified name, in order.
    pub fn marks(&self, function: Function<'_>) -> Vec<usize> {
        let last = self.name_terms().last();
        let ends_in_name = last.is_some_and(|term| term.is_whole_name(function));
        let mut marks = Vec::new();
        for condition in self.conditions.iter().filter(|condition| !condition.is_negated) {
            match &condition.test {
                Test::Name(term) => {
                    let favoured = match Some(term) == last {
                        true => function.name(),
                        false => term::favoured_before_last(function, ends_in_name),
                    };
                    marks.extend(term.marks(function, favoured));
                }
                Test::Regex(regex) => {
                    marks.extend(regex.find(function.qualified()).iter().flat_map(|it| it.range()));
                }
                _ => {}
            }
        }
        marks.sort_unstable();
        marks.dedup();
        marks
    }

    pub fn asks_for_kind(&self) -> bool {
        self.conditions.iter().any(|it| matches!(it.test, Test::Kind(_)))
    }

    /// The bare name that it would name in full: `inl` for `ir Func.inl`.
    pub fn last_name(&self) -> Option<&str> {
        self.name_terms().last()?.text().rsplit(SEPARATORS).next()
    }

    /// Whether it has only plain words: no negation, and no term such as `file:`.
    pub fn is_about_names_only(&self) -> bool {
        self.name_terms().count() == self.conditions.len()
    }

    /// The first variant of `function` that matches. Variants differ in their files and tags.
    pub(super) fn matching_variant(
        &self,
        graph: &Graph,
        function: FunctionId,
    ) -> Option<FunctionId> {
        graph.variants(function).find(|&variant| self.matches(graph, variant))
    }

    /// The terms that a name must match, which are those that rank it.
    pub(super) fn name_terms(&self) -> impl Iterator<Item = &Term> {
        self.conditions.iter().filter_map(|condition| match &condition.test {
            Test::Name(term) if !condition.is_negated => Some(term),
            _ => None,
        })
    }

    /// The [`Term::letters`] that every match has.
    pub(super) fn letters(&self) -> u64 {
        self.name_terms().fold(0, |all, term| all | term.letters())
    }

    /// Whether all that matches this is sure to match `wider`.
    pub(super) fn narrows(&self, wider: &Query) -> bool {
        let implies = |(new, old): (&Condition, &Condition)| {
            new.is_negated == old.is_negated
                && match (&new.test, &old.test) {
                    (Test::Name(new), Test::Name(term)) | (Test::File(new), Test::File(term)) => {
                        new == term || (!old.is_negated && new.narrows(term))
                    }
                    (Test::Language(new), Test::Language(old))
                    | (Test::Dependency(new), Test::Dependency(old))
                    | (Test::Kind(new), Test::Kind(old))
                    | (Test::Tag(new), Test::Tag(old)) => new == old,
                    (Test::Regex(new), Test::Regex(old)) => new.as_str() == old.as_str(),
                    _ => false,
                }
        };
        self.conditions.len() >= wider.conditions.len()
            && self.conditions.iter().zip(&wider.conditions).all(implies)
    }
}

impl Test {
    fn holds(&self, graph: &Graph, function: Function<'_>) -> bool {
        let alias = || Some(function.alias()).filter(|alias| !alias.is_empty());
        match self {
            Test::Name(term) => term.matches_function(function),
            Test::File(term) => function.file().is_some_and(|file| term.matches(graph.path(file))),
            Test::Language(language) => function.language() == language,
            Test::Tag(tag) => function.tag_names().any(|name| name.eq_ignore_ascii_case(tag)),
            Test::Kind(start) => function.kind().name().starts_with(start),
            Test::Dependency(name) => is_used_from(function, name),
            Test::Regex(regex) => {
                regex.is_match(function.qualified()) || alias().is_some_and(|it| regex.is_match(it))
            }
        }
    }
}

/// Whether the tree calls or implements `function`, and has it from the package or module `name`.
fn is_used_from(function: Function<'_>, name: &str) -> bool {
    let starts_with_it = |whole: &str| {
        whole
            .strip_prefix(name)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', ':', '/']))
    };
    let is_package = function.definition().is_some_and(|it| it.package.eq_ignore_ascii_case(name));
    function.is(Tags::EXTERNAL)
        && !function.is_internal_to_dependency()
        && (is_package || function.whole_names().any(starts_with_it))
}

/// Splits at white space, except where a backslash comes before a space.
fn words(text: &str) -> Vec<String> {
    const KEPT_SPACE: &str = "\0";
    let text = text.replace("\\ ", KEPT_SPACE);
    text.split_whitespace().map(|word| word.replace(KEPT_SPACE, " ")).collect()
}

fn kind(start: &str) -> anyhow::Result<String> {
    let (start, names) = (start.to_lowercase(), SymbolKind::ALL.map(SymbolKind::name));
    let is_known = names.iter().any(|it| it.starts_with(&start));
    anyhow::ensure!(is_known, "`{start}` is no kind; the kinds are {}", names.join(", "));
    Ok(start)
}

fn regex(pattern: &str) -> anyhow::Result<Regex> {
    let has_capital = pattern.contains(char::is_uppercase);
    let regex = RegexBuilder::new(pattern).case_insensitive(!has_capital).build();
    regex.map_err(|error| anyhow!("bad regex `{pattern}`: {}", regex_error_cause(&error)))
}

/// Why a regular expression is invalid, in one line.
pub fn regex_error_cause(error: &regex::Error) -> String {
    // The message draws the pattern over several lines, and ends with the cause.
    error.to_string().lines().last().unwrap_or_default().trim_start_matches("error: ").to_owned()
}
