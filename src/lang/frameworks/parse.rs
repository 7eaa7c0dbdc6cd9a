//! Reads rules from TOML, or says where one is mistaken.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use toml::{Spanned, Value};
use xxhash_rust::xxh3::xxh3_64;

use super::rule::LazyRegex;
use super::{Key, Kind, NamePattern, Rule, Subject, Template};
use crate::graph::Timing;
use crate::text::mistake::{Mistake, choose};

/// By library, then by kind, as in `[[express.route]]`.
pub type Libraries = BTreeMap<String, BTreeMap<Spanned<String>, Vec<Spanned<Table>>>>;

type Table = BTreeMap<Spanned<String>, Value>;

/// Each kind's name, the keys that it must have, and those that it may have.
const KINDS: [(&str, Kind, &[Key], &[Key]); 18] = {
    use self::Key::*;
    [
        ("route", Kind::Route, &[Path], &[Method, Handler, Middleware, Name, Router, IgnoreCase]),
        ("router", Kind::Router, &[], &[Prefix, Router]),
        ("mount", Kind::Mount, &[Router], &[Prefix, ReplacesPrefix]),
        ("prefix", Kind::Prefix, &[Prefix], &[]),
        ("view", Kind::View, &[], &[Method, Path, Name, SuppliedBy]),
        ("request", Kind::Request, &[Path], &[Method, App]),
        ("client", Kind::Client, &[], &[Prefix, App]),
        ("text", Kind::Text, &[Text], &[]),
        ("listen", Kind::Listen, &[], &[Key, Type, Handler, Members, Title, IgnoreCase]),
        ("send", Kind::Send, &[], &[Key, Type, IgnoreCase, Timing]),
        ("runs", Kind::Runs, &[Handler], &[Members, Timing]),
        ("schedule", Kind::Schedule, &[Handler, Timing], &[UnlessPassed]),
        ("hook", Kind::Hook, &[], &[]),
        ("command", Kind::Command, &[], &[Handler, Title]),
        ("test", Kind::Test, &[Title, Handler], &[]),
        ("suite", Kind::Suite, &[Title, Handler], &[]),
        ("alias", Kind::Alias, &[Title], &[Handler]),
        ("export", Kind::Export, &[Name], &[Handler, Qualified]),
    ]
};

/// Every kind may have the first [`COMMON_KEYS`] of them.
const KEYS: [(&str, Key); 28] = [
    ("call", Key::Call),
    ("annotation", Key::Annotation),
    ("declaration", Key::Declaration),
    ("channel", Key::Channel),
    ("file", Key::File),
    ("replace", Key::Replace),
    ("within", Key::Within),
    ("not-within", Key::NotWithin),
    ("each-member", Key::EachMember),
    ("app", Key::App),
    ("handler", Key::Handler),
    ("key", Key::Key),
    ("members", Key::Members),
    ("method", Key::Method),
    ("middleware", Key::Middleware),
    ("name", Key::Name),
    ("path", Key::Path),
    ("prefix", Key::Prefix),
    ("router", Key::Router),
    ("text", Key::Text),
    ("title", Key::Title),
    ("type", Key::Type),
    ("ignore-case", Key::IgnoreCase),
    ("qualified", Key::Qualified),
    ("replaces-prefix", Key::ReplacesPrefix),
    ("supplied-by", Key::SuppliedBy),
    ("timing", Key::Timing),
    ("unless-passed", Key::UnlessPassed),
];
const COMMON_KEYS: usize = 9;

/// In the order in which they are written, since the first of a kind that matches may be the only
/// one to count.
pub fn parse(libraries: Libraries) -> Result<Vec<Arc<Rule>>, Mistake> {
    let mut rules = Vec::new();
    for (library, kinds) in &libraries {
        for (kind, tables) in kinds {
            for table in tables {
                rules.push((table.span().start, Arc::new(rule(library, kind, table)?)));
            }
        }
    }
    rules.sort_by_key(|it| it.0);
    Ok(rules.into_iter().map(|it| it.1).collect())
}

fn rule(
    library: &str,
    kind_name: &Spanned<String>,
    table: &Spanned<Table>,
) -> Result<Rule, Mistake> {
    let (_, kind, required, optional) = choose("kind of rule", kind_name, &KINDS, |it| it.0)?;
    let own = KEYS.iter().filter(|it| required.contains(&it.1) || optional.contains(&it.1));
    let allowed = Vec::from_iter(KEYS[..COMMON_KEYS].iter().chain(own).copied());
    let written = table.get_ref().iter().map(|(key, value)| format!("{key}={value:?}"));
    let mut rule = Rule {
        kind,
        channel: library.to_owned(),
        subject: Subject::Call,
        patterns: Vec::new(),
        templates: Vec::new(),
        other_patterns: Vec::new(),
        flags: Vec::new(),
        members: Vec::new(),
        timing: Timing::Now,
        file: None,
        replacements: Vec::new(),
        fingerprint: xxh3_64(
            format!("{library} {kind_name} {}", String::from_iter(written)).as_bytes(),
        ),
    };
    for (name, value) in table.get_ref() {
        let (_, key) = choose(&format!("{kind_name} key"), name, &allowed, |it| it.0)?;
        set(&mut rule, key, &Entry { name, value })?;
    }
    let missing = allowed.iter().find(|it| required.contains(&it.1) && !rule.has(it.1));
    let missing = match missing {
        _ if rule.patterns.is_empty() => "`call`, `annotation` or `declaration`".to_owned(),
        Some((name, _)) => format!("`{name}`"),
        None => return Ok(rule),
    };
    Err(Mistake::at(table, format!("a `{kind_name}` rule needs {missing}")))
}

fn set(rule: &mut Rule, key: Key, entry: &Entry<'_>) -> Result<(), Mistake> {
    match key {
        Key::Call | Key::Annotation | Key::Declaration => {
            if !rule.patterns.is_empty() {
                return Err(entry
                    .mistake("a rule has one of `call`, `annotation` and `declaration`".into()));
            }
            rule.patterns = entry.patterns()?;
            rule.subject = match key {
                Key::Call => Subject::Call,
                Key::Annotation => Subject::Annotation,
                _ => Subject::Declaration,
            };
        }
        Key::Within | Key::NotWithin | Key::SuppliedBy | Key::UnlessPassed => {
            rule.other_patterns.extend(entry.patterns()?.into_iter().map(|it| (key, it)));
        }
        Key::EachMember | Key::IgnoreCase | Key::Qualified | Key::ReplacesPrefix => {
            rule.flags.extend(entry.get::<bool>("true or false")?.then_some(key));
        }
        Key::Channel => rule.channel = entry.get("a name in quotes")?,
        Key::Members => rule.members = entry.strings()?,
        Key::Timing => {
            let written = Spanned::new(entry.name.span(), entry.get("a timing in quotes")?);
            let timings = [Timing::Deferred, Timing::Concurrent];
            rule.timing = choose("timing", &written, &timings, Timing::name)?;
            rule.flags.push(key);
        }
        Key::File => rule.file = Some(entry.regex(&entry.get::<String>("a regex in quotes")?)?),
        Key::Replace => {
            for (from, to) in entry.get::<Vec<(String, String)>>("a list of [regex, text] pairs")? {
                rule.replacements.push((entry.regex(&from)?, to));
            }
        }
        _ => {
            for text in entry.strings()? {
                rule.templates
                    .push((key, Template::parse(&Spanned::new(entry.name.span(), text))?));
            }
        }
    }
    Ok(())
}

/// One key of a rule, with its value.
struct Entry<'a> {
    name: &'a Spanned<String>,
    value: &'a Value,
}

impl Entry<'_> {
    fn get<T: DeserializeOwned>(&self, expected: &str) -> Result<T, Mistake> {
        self.value
            .clone()
            .try_into()
            .map_err(|_| self.mistake(format!("`{}` takes {expected}", self.name)))
    }

    fn strings(&self) -> Result<Vec<String>, Mistake> {
        match self.value.as_str() {
            Some(only) => Ok(vec![only.to_owned()]),
            None => self.get("text in quotes, or a list of such"),
        }
    }

    fn patterns(&self) -> Result<Vec<NamePattern>, Mistake> {
        let all: Result<Vec<_>, _> =
            self.strings()?.iter().map(|it| NamePattern::parse(it)).collect();
        Ok(all.map_err(|message| self.mistake(message))?.concat())
    }

    fn regex(&self, pattern: &str) -> Result<LazyRegex, Mistake> {
        LazyRegex::new(pattern).map_err(|message| self.mistake(message))
    }

    fn mistake(&self, message: String) -> Mistake {
        Mistake::at(self.name, message)
    }
}
