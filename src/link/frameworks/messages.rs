//! Senders and listeners, which meet by a key, a type or both.

use xxhash_rust::xxh3::xxh3_64;

use super::matching::Match;
use super::texts::is_unknown;
use super::values::{Calls, Found};
use super::{Applier, Reader};
use crate::facts::{Expr, Flags, hash};
use crate::graph::Tags;
use crate::graph::channels::Fact;
use crate::graph::channels::url::HOLE;
use crate::lang::frameworks::Key;
use crate::semantics::Type;

/// What stands for a key in every file, and the words to show for it.
type MessageKey = (u64, String);

impl Reader<'_, '_> {
    /// One for each way to fill all of the rule's keys.
    fn keys(&mut self, matched: &Match<'_>) -> Vec<MessageKey> {
        let mut keys = vec![(xxh3_64(matched.rule.channel.as_bytes()), String::new())];
        for template in matched.rule.templates(Key::Key) {
            let found = self.fill(matched, template);
            let parts = Vec::from_iter(found.iter().flat_map(|it| self.key_parts(matched, it)));
            let extend = |key: &MessageKey| {
                parts.iter().map(|part| (hash((key.0, part.0)), part.1.clone())).collect::<Vec<_>>()
            };
            keys = keys.iter().flat_map(extend).collect();
        }
        keys
    }

    /// Text stands for itself, a type for its name, and an object for the place that makes it.
    fn key_parts(&mut self, matched: &Match<'_>, found: &Found) -> Vec<MessageKey> {
        let of_text =
            |text: &str| (xxh3_64(matched.rule.rewritten(text).as_bytes()), text.to_owned());
        let value = match found {
            Found::Value(value) => value,
            Found::Type(_) => {
                return Vec::from_iter(self.message_type(found).and_then(|it| self.type_key(&it)));
            }
            _ => {
                return self
                    .texts(found)
                    .iter()
                    .filter(|it| !it.contains(HOLE))
                    .map(|it| of_text(it))
                    .collect();
            }
        };
        let texts = self.texts(found);
        if !texts.iter().all(|it| is_unknown(it)) {
            return texts.iter().filter(|it| !it.contains(HOLE)).map(|it| of_text(it)).collect();
        }
        let (ty, label) =
            (self.type_of(value), self.facts(value).last_name(value.expr).to_string());
        // The objects of a class count as one, with those of its subclasses.
        if let Some(class) = self.class_of(&ty) {
            let ancestors = self.evaluator.ancestors(&Type::This(class));
            let is_own_class = |it: &&Type| {
                self.class_of(it).is_some_and(|it| !self.program.decl(it).is(Flags::INTERFACE))
            };
            let eldest = ancestors.iter().rfind(is_own_class).cloned();
            return Vec::from_iter(self.type_key(&eldest.unwrap_or(ty)));
        }
        let mut keys = Vec::new();
        for origin in self.items(value, Calls::Enter) {
            match (self.expr(&origin), self.variable(&origin)) {
                (_, Some(variable)) => keys.push((hash(self.declared_id(variable)), label.clone())),
                (Expr::Call { .. }, _) => keys.extend(
                    self.result_objects(&origin).iter().map(|it| (hash(it), label.clone())),
                ),
                (Expr::Name { .. } | Expr::Member { .. }, _) => {
                    keys.extend(
                        self.object_names(&origin).first().map(|it| (of_text(it).0, label.clone())),
                    );
                }
                _ => {}
            }
        }
        keys
    }

    fn type_key(&mut self, ty: &Type) -> Option<MessageKey> {
        let name = self.type_names(ty).into_iter().next()?;
        Some((xxh3_64(name.as_bytes()), name.rsplit(['.', ':']).next().unwrap_or(&name).to_owned()))
    }
}

impl<'p> Applier<'_, 'p> {
    pub(super) fn apply_listen(&mut self, matched: &Match<'p>) {
        let reader = &mut self.reader;
        let (keys, written) = (reader.keys(matched), reader.select(matched, Key::Type));
        let types = written
            .iter()
            .filter_map(|it| reader.message_type(it).and_then(|it| reader.type_key(&it)));
        let mut types = Vec::from_iter(types.map(|it| Some(it.0)));
        types.extend(written.is_empty().then_some(None));
        if keys.is_empty() || types.is_empty() {
            return;
        }
        let (listeners, titles) =
            (self.functions(matched), self.reader.selected_texts(matched, Key::Title));
        if !self.is_for_this_site(matched) {
            return;
        }
        for listener in listeners {
            for &(key, _) in &keys {
                types.iter().for_each(|&ty| self.add(Some(listener), Fact::Listen { key, ty }));
            }
            self.mark(listener, Tags::HOOK, titles.first().map_or("", |it| it));
        }
    }

    pub(super) fn apply_send(&mut self, matched: &Match<'_>) {
        let reader = &mut self.reader;
        let (keys, written) = (reader.keys(matched), reader.select(matched, Key::Type));
        let mut types = Vec::new();
        for ty in Vec::from_iter(written.iter().filter_map(|it| reader.message_type(it))) {
            types.extend(
                reader.evaluator.ancestors(&ty).iter().filter_map(|it| reader.type_key(it)),
            );
        }
        let has_types = !written.is_empty() || !matched.rule.has(Key::Key);
        if has_types && types.is_empty() && !matched.rule.has(Key::Key)
            || !self.is_for_this_site(matched)
        {
            return;
        }
        for sender in if keys.is_empty() { Vec::new() } else { self.senders(matched) } {
            for (key, label) in &keys {
                let label =
                    types.first().filter(|_| label.is_empty()).map_or(label, |it| &it.1).clone();
                let types = has_types.then(|| types.iter().map(|it| it.0).collect());
                self.add(Some(sender), Fact::Send { key: *key, types, label });
            }
        }
    }
}
