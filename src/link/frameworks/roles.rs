//! The rules that give one function a role: a test, a command, a hook, an export, or something that
//! a call runs.

use std::ops::Range;

use super::Applier;
use super::handlers::Handler;
use super::matching::Match;
use super::values::Found;
use crate::facts::{Name, Position};
use crate::graph::channels::Fact;
use crate::graph::channels::url::HOLE;
use crate::graph::{Confidence, Tags};
use crate::lang::frameworks::{Key, Kind};
use crate::semantics::{Symbol, Target, Type};

/// A test case, or with no function, a suite of them.
pub(super) struct Titled {
    function: Option<Target>,
    title: String,
    extent: Range<Position>,
}

impl<'p> Applier<'_, 'p> {
    /// A command, a hook or an alias.
    pub(super) fn apply_mark(&mut self, matched: &Match<'p>, tags: Tags) {
        let mut titles = self.reader.main_texts(matched, Key::Title);
        titles.retain(|it| !it.contains(HOLE));
        titles.extend(titles.is_empty().then(String::new));
        for function in self.functions(matched) {
            titles.iter().for_each(|title| self.mark(function, tags, title));
        }
    }

    pub(super) fn apply_export(&mut self, matched: &Match<'p>) {
        let (channel, needs_prefix) = (&matched.rule.channel, !matched.rule.has(Key::Qualified));
        for name in
            self.reader.main_texts(matched, Key::Name).into_iter().filter(|it| !it.contains(HOLE))
        {
            for function in self.functions(matched) {
                self.add(
                    Some(function),
                    Fact::Export { channel: channel.clone(), name: name.clone(), needs_prefix },
                );
                self.mark(function, Tags::HOOK, "");
            }
        }
    }

    /// Only a body that is written inside the call counts. One that several tests share is none of them.
    pub(super) fn apply_test(&mut self, matched: &Match<'p>) {
        let handlers = self.written_handlers(matched);
        let handlers = Vec::from_iter(handlers.iter().flat_map(|it| self.reader.handlers(it)));
        let (facts, home) = (self.reader.program.facts(self.source), self.source);
        let extent = |handler: Handler| match handler {
            Handler::Closure(source, place) if source == home => {
                Some(&facts.closures()[place as usize])
            }
            Handler::Function(it) if it.source == home => {
                facts.closures().iter().find(|c| c.declared == Some(it.decl))
            }
            _ => None,
        };
        let body = handlers
            .into_iter()
            .find_map(|it| Some((it, extent(it).filter(|it| it.start >= self.position)?)));
        let Some((handler, closure)) = body else { return };
        let titles = self.reader.main_texts(matched, Key::Title);
        let title = if let [only] = &titles[..] { only.clone() } else { HOLE.into() };
        let function = handler.target().filter(|_| matched.rule.kind == Kind::Test);
        self.titled.push(Titled { function, title, extent: closure.start..closure.end });
    }

    /// Gives each test case its title, after those of the suites around it.
    pub(super) fn title_tests(&mut self) {
        let mut all = std::mem::take(&mut self.titled);
        all.sort_by_key(|it| it.extent.start);
        let mut around: Vec<&Titled> = Vec::new();
        for titled in &all {
            around.retain(|it| it.extent.contains(&titled.extent.start));
            around.push(titled);
            if let Some(case) = titled.function {
                self.position = titled.extent.start;
                let title = Vec::from_iter(around.iter().map(|it| &*it.title)).join(" ");
                self.mark(case, Tags::TEST | Tags::ENTRY, &title);
            }
        }
    }

    pub(super) fn apply_runs(&mut self, matched: &Match<'p>) {
        let place = matched.declaration.unwrap_or(self.source.symbol(self.owner));
        let mut callees = self.functions(matched);
        for found in self.reader.select(matched, Key::Handler) {
            let is_text = matches!(found, Found::Value(_) | Found::Text(_));
            for text in self.reader.texts(&found).iter().filter(|it| is_text && !it.contains(HOLE))
            {
                callees.extend(self.spelled(matched, &matched.rule.rewritten(text), place));
            }
        }
        for callee in callees {
            let is_open = matches!(callee, Target::Unresolved(_));
            self.refer(
                callee,
                if is_open { Confidence::Unresolved } else { Confidence::Exact },
                &matched.name,
            );
        }
    }

    /// The functions that a string names: a member of the class at `place`, or else a name in scope.
    /// Failing both, it may mean any function of that name.
    fn spelled(&mut self, matched: &Match<'_>, text: &str, place: Symbol) -> Vec<Target> {
        let reader = &mut self.reader;
        let class = reader.class_around(place).map(Type::This);
        let mut found = class.map(|it| reader.members_named(&it, place, text)).unwrap_or_default();
        if found.is_empty() {
            let Some(named) = reader.named_by(text, place).filter(Type::is_known) else {
                return vec![Target::Unresolved(Name::new(text))];
            };
            found = match reader.class_of(&named) {
                Some(class) => reader.class_members(class, &matched.rule.members),
                None => matched
                    .rule
                    .members
                    .iter()
                    .flat_map(|it| reader.members_named(&named, place, it))
                    .collect(),
            };
            let handlers = reader.handlers_of_type(place.source, &named).into_iter();
            found.extend(
                handlers
                    .filter_map(|it| if let Handler::Function(it) = it { Some(it) } else { None }),
            );
        }
        found.into_iter().map(Target::Declared).collect()
    }
}
