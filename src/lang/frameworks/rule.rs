//! One rule: which calls or declarations it is about, and what it says of them.
//! `docs/frameworks.md` lists the kinds and their keys.

use std::borrow::Cow;
use std::hash::{Hash, Hasher};
use std::sync::OnceLock;

use regex::Regex;

use super::{NamePattern, Template};
use crate::graph::Timing;

#[derive(Debug)]
pub struct Rule {
    pub kind: Kind,
    /// Rules meet only within one channel. It is their library's name, unless they name another.
    pub channel: String,
    pub subject: Subject,
    pub patterns: Vec<NamePattern>,
    pub(super) templates: Vec<(Key, Template)>,
    pub(super) other_patterns: Vec<(Key, NamePattern)>,
    pub(super) flags: Vec<Key>,
    /// The members that a handler stands for, if it is a class or a module.
    pub members: Vec<String>,
    /// When the handler runs.
    pub timing: Timing,
    pub(super) file: Option<LazyRegex>,
    pub(super) replacements: Vec<(LazyRegex, String)>,
    /// Stands for all that was written.
    pub(super) fingerprint: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Subject {
    Call,
    /// An annotation, decorator or attribute.
    Annotation,
    /// A function or field. A member also goes by the names of its type's ancestors.
    Declaration,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// It registers a handler for a method and a path.
    Route,
    /// It makes a router, or gives one a prefix.
    Router,
    /// It serves one router's routes from another.
    Mount,
    /// It sets what stands before all routes or exports nearby.
    Prefix,
    /// Which method of a class serves which requests, where the class is a route's handler.
    View,
    Request,
    /// It makes a client, for an application or with a base URL.
    Client,
    /// Its result is text, made from its arguments.
    Text,
    Listen,
    Send,
    /// It leads straight to a function, which it may name in a string.
    Runs,
    /// It runs what it is handed later, or in another thread or task. It adds no edge.
    Schedule,
    /// The framework calls this method.
    Hook,
    /// A user starts the handler.
    Command,
    Test,
    /// Its title stands before those of the tests inside.
    Suite,
    /// It gives a function another name to be found by.
    Alias,
    /// Code in another language calls the handler by a name.
    Export,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    Call,
    Annotation,
    Declaration,
    Channel,
    File,
    Replace,
    Within,
    NotWithin,
    EachMember,

    App,
    Handler,
    Key,
    Members,
    Method,
    Middleware,
    Name,
    Path,
    Prefix,
    Router,
    Text,
    Title,
    Type,

    IgnoreCase,
    Qualified,
    ReplacesPrefix,
    SuppliedBy,
    Timing,
    UnlessPassed,
}

impl Rule {
    pub fn templates(&self, key: Key) -> impl Iterator<Item = &Template> {
        self.templates.iter().filter(move |it| it.0 == key).map(|it| &it.1)
    }

    pub fn has(&self, key: Key) -> bool {
        self.flags.contains(&key)
            || self.templates(key).next().is_some()
            || self.other_patterns.iter().any(|it| it.0 == key)
    }

    /// Whether one of the patterns under `key` matches one of `names`.
    pub fn lists(&self, key: Key, names: &[impl AsRef<str>]) -> bool {
        let patterns = self.other_patterns.iter().filter(|it| it.0 == key);
        let matches = |name| patterns.clone().any(|it| it.1.matches(&super::parts(name)));
        names.iter().map(AsRef::as_ref).any(matches)
    }

    pub fn applies_in(&self, path: &str) -> bool {
        self.file.as_ref().is_none_or(|file| file.get().is_match(path))
    }

    /// Its path, key or name after its replacements.
    pub fn rewritten(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for (from, to) in &self.replacements {
            if let Cow::Owned(replaced) = from.get().replace_all(&text, to) {
                text = replaced;
            }
        }
        // A route keeps its spelling, which people see.
        if self.has(Key::IgnoreCase) && self.kind != Kind::Route {
            text.to_lowercase()
        } else {
            text
        }
    }
}

impl Hash for Rule {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.fingerprint.hash(hasher);
    }
}

/// Compiled on first use, since most rules never match. Its syntax is checked when it is read.
#[derive(Debug)]
pub(super) struct LazyRegex(String, OnceLock<Regex>);

impl LazyRegex {
    pub fn new(pattern: &str) -> Result<LazyRegex, String> {
        match regex_syntax::parse(pattern) {
            Ok(_) => Ok(LazyRegex(pattern.to_owned(), OnceLock::new())),
            Err(error) => {
                let cause = error.to_string();
                let cause = cause.lines().last().unwrap_or_default().trim_start_matches("error: ");
                Err(format!("bad regex `{pattern}`: {cause}"))
            }
        }
    }

    fn get(&self) -> &Regex {
        // One that is too large to compile matches nothing.
        self.1
            .get_or_init(|| Regex::new(&self.0).or_else(|_| Regex::new("$a")).expect("it is valid"))
    }
}
