//! The actions that change what is hidden, and in which order the rest is shown.

use super::Index;
use crate::config::Action;
use crate::graph::Function;
use crate::query::{self, Filter, Noise};
use crate::tui::jobs::Jobs;

impl Index {
    /// Does an action of [`Group::Noise`](crate::config::Group::Noise). Returns what to tell the user.
    pub fn change_filter(
        &mut self,
        action: Action,
        selected: Option<Function<'_>>,
    ) -> Option<String> {
        let (filter, mut message) = (&mut self.filter, None);
        match action {
            Action::HideTests => filter.toggle(Noise::Tests),
            Action::HideExternals => filter.toggle(Noise::Externals),
            Action::HideGenerated => filter.toggle(Noise::Generated),
            Action::HideReferences => filter.toggle(Noise::References),
            Action::HideDoubtful => filter.toggle(Noise::Doubtful),
            Action::HideImplicit => filter.toggle(Noise::Implicit),
            Action::ShowEverything => *filter = Filter::default(),
            Action::MuteFunction => {
                message = Some(toggle_muted(&mut filter.muted_functions, selected?.qualified()));
            }
            Action::MutePackage => match selected.map_or("", Function::package) {
                "" => return Some("it is in no package".to_owned()),
                package => message = Some(toggle_muted(&mut filter.muted_packages, package)),
            },
            _ => return None,
        }
        self.reanalyse();
        message
    }

    /// Starts to look for muted names that match nothing.
    pub fn check_mutes(&mut self, jobs: &Jobs) {
        if let Some(analysis) = self.current().cloned() {
            self.checking_mutes
                .start(jobs, move |cancel| query::unmatched_mutes(&analysis, cancel));
        }
    }

    /// What to tell the user, if the check has just found some.
    pub fn poll_mutes(&mut self) -> Option<String> {
        self.checking_mutes.take_answer()?
    }

    pub fn sorts_by_cost(&self) -> bool {
        self.sorts_by_cost
    }

    /// Returns what to tell the user.
    pub fn sort_by_cost(&mut self, sorts_by_cost: bool) -> &'static str {
        if self.input.profile().is_none() {
            return "there is no profile; start with --profile FILE";
        }
        if std::mem::replace(&mut self.sorts_by_cost, sorts_by_cost) != sorts_by_cost {
            self.reanalyse();
        }
        if sorts_by_cost { "sorted by cost" } else { "in source order" }
    }
}

fn toggle_muted(muted: &mut Vec<String>, name: &str) -> String {
    if muted.iter().any(|other| other == name) {
        muted.retain(|other| other != name);
        format!("unmuted {name}")
    } else {
        muted.push(name.to_owned());
        format!("muted {name}")
    }
}
