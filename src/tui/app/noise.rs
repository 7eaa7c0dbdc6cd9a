//! What is hidden, and in which order the rest is shown.

use super::App;
use crate::query::{Filter, Noise};

impl App {
    pub(super) fn toggle_noise(&mut self, noise: Noise) {
        self.change_filter(|filter| filter.toggle(noise));
    }

    pub(super) fn mute_function(&mut self) {
        let Some(subject) = self.subject() else { return };
        let name = subject.function().qualified().to_owned();
        self.toggle_muted(name, |filter| &mut filter.muted_functions);
    }

    pub(super) fn mute_package(&mut self) {
        match self.subject().map(|subject| subject.function().package().to_owned()) {
            Some(name) if !name.is_empty() => self.toggle_muted(name, |it| &mut it.muted_packages),
            _ => self.say("it is in no package"),
        }
    }

    pub(super) fn change_filter(&mut self, change: impl FnOnce(&mut Filter)) {
        change(&mut self.filter);
        self.look_again();
    }

    pub(super) fn sort_by_cost(&mut self, sorts_by_cost: bool) {
        if !self.indexing.has_profile() {
            return self.say("there is no profile; start with --profile FILE");
        }
        self.say(if sorts_by_cost { "sorted by cost" } else { "in source order" });
        if std::mem::replace(&mut self.sorts_by_cost, sorts_by_cost) != sorts_by_cost {
            self.look_again();
        }
    }

    fn toggle_muted(&mut self, name: String, names_in: fn(&mut Filter) -> &mut Vec<String>) {
        let was_muted = names_in(&mut self.filter).contains(&name);
        self.say(format!("{} {name}", if was_muted { "unmuted" } else { "muted" }));
        self.change_filter(|filter| match was_muted {
            true => names_in(filter).retain(|other| *other != name),
            false => names_in(filter).push(name),
        });
    }

    fn look_again(&mut self) {
        if let Some(snapshot) = self.lens.as_ref().map(|lens| lens.snapshot.clone()) {
            self.refocus(snapshot);
        }
    }
}
