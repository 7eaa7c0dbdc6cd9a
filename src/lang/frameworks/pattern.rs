//! The patterns by which a rule names a library's functions: `express.**.{get,post}`.

use smallvec::SmallVec;

use crate::lang::matches_name;

/// Bounds the work of matching, which tries each way to share a name among them.
const MAX_GAPS: usize = 3;
/// No real rule spells a tenth of this many names.
const MAX_ALTERNATIVES: usize = 10_000;
const GAP: &str = "**";

/// The parts of a whole name. One may hold a `*`, and `**` stands for any number of parts.
#[derive(Clone, Debug, Hash)]
pub struct NamePattern(Vec<String>);

/// `.`, `::` and `/` all separate the parts of a name.
pub fn parts(name: &str) -> SmallVec<[&str; 8]> {
    name.split(['.', ':', '/']).filter(|part| !part.is_empty()).collect()
}

impl NamePattern {
    /// One pattern for each way to choose among the alternatives in braces.
    pub fn parse(written: &str) -> Result<Vec<NamePattern>, String> {
        let (mut open, mut patterns) =
            (vec![written.split_whitespace().collect::<String>()], Vec::new());
        while let Some(text) = open.pop() {
            let braces = text
                .split_once('}')
                .and_then(|(head, after)| Some((head.rsplit_once('{')?, after)));
            if let Some(((before, choices), after)) = braces {
                open.extend(choices.rsplit(',').map(|choice| [before, choice, after].concat()));
            } else {
                patterns.push(
                    NamePattern::plain(&text).map_err(|cause| format!("`{written}` {cause}"))?,
                );
            }
            if open.len() + patterns.len() > MAX_ALTERNATIVES {
                return Err(format!("`{written}` stands for over {MAX_ALTERNATIVES} names"));
            }
        }
        Ok(patterns)
    }

    fn plain(text: &str) -> Result<NamePattern, String> {
        let parts = parts(text);
        let cause = match () {
            () if text.contains(['{', '}']) => "has a brace that is not paired".into(),
            () if parts.last().is_none_or(|it| *it == GAP) => "must end in a name".into(),
            () if parts.iter().filter(|it| **it == GAP).count() > MAX_GAPS => {
                format!("has more than {MAX_GAPS} of `{GAP}`")
            }
            () if parts.iter().any(|it| *it != GAP && it.matches('*').count() > 1) => {
                "has a part with more than one `*`".into()
            }
            () => return Ok(NamePattern(parts.into_iter().map(String::from).collect())),
        };
        Err(cause)
    }

    /// The name that it ends in, unless that has a `*`.
    pub fn last_name(&self) -> Option<&str> {
        self.0.last().map(String::as_str).filter(|it| !it.contains('*'))
    }

    pub fn matches(&self, name: &[&str]) -> bool {
        matches(&self.0, name)
    }

    /// Whether it matches some member of the type or object that is called `owner`.
    pub fn matches_owner(&self, owner: &[&str]) -> bool {
        matches(&self.0[..self.0.len() - 1], owner)
    }

    /// Like [`Self::matches_owner`], by the last part of `owner` alone. It is quick.
    pub fn may_match_owner(&self, owner: &str) -> bool {
        let last = owner.rsplit(['.', ':', '/']).next().unwrap_or(owner);
        self.0.iter().nth_back(1).is_some_and(|it| it == GAP || matches_name(it, last))
    }

    /// Whether it matches something that is called `name`, in some owner.
    pub fn matches_last(&self, name: &str) -> bool {
        self.0.last().is_some_and(|last| matches_name(last, name))
    }

    /// Whether only the last name counts, wherever that is declared.
    pub fn has_any_owner(&self) -> bool {
        self.0[..self.0.len() - 1].iter().all(|it| it == GAP)
    }
}

fn matches(pattern: &[String], name: &[&str]) -> bool {
    match (pattern.split_first(), name.split_first()) {
        (Some((first, rest)), _) if first == GAP => {
            (0..=name.len()).any(|it| matches(rest, &name[it..]))
        }
        (Some((first, rest)), Some((part, others))) => {
            matches_name(first, part) && matches(rest, others)
        }
        (pattern, name) => pattern.is_none() && name.is_none(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_match(pattern: &str, name: &str) -> bool {
        NamePattern::parse(pattern).unwrap().iter().any(|it| it.matches(&parts(name)))
    }

    #[test]
    fn a_name_matches_part_by_part() {
        let pattern = "{express,@koa/router}.**.{get,post}";
        for name in ["express.get", "express.Router.use.post", "@koa/router.default.get"] {
            assert!(is_match(pattern, name), "{name}");
        }
        for name in ["express-session.get", "my.express.get", "express.getAll", "express.get.name"]
        {
            assert!(!is_match(pattern, name), "{name}");
        }
        assert!(is_match("axum.Router.nest", "axum::Router::nest"));
        assert!(
            is_match("**.*Stub.*", "shop.StockStub.Reserve") && !is_match("**.*Stub.*", "Stub")
        );
    }

    #[test]
    fn a_broken_or_huge_pattern_is_refused() {
        for pattern in
            ["", "a.{b", "a}", "a.**", "a*b*c", "**.a.**.b.**.c.**.d", &"{a,b}".repeat(30)]
        {
            assert!(NamePattern::parse(pattern).is_err(), "{pattern}");
        }
    }
}
