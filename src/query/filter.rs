//! What to leave out of an answer. A filter holds names and no ids, so it outlives any one graph.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::Analysis;
use crate::cancel::{CancelToken, Cancellable};
use crate::graph::names::{ends_with_name, is_member_of};
use crate::graph::{CallSite, Confidence, Edge, EdgeKind, Function, Graph, Reason, Tags};
use crate::lang::{self, Packaging};

/// The default hides nothing. A hidden function is neither listed nor walked through, though a
/// question may start or end at one.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Filter {
    pub hidden: Vec<Noise>,
    /// Names of functions and classes, or tails of their qualified names.
    pub muted_functions: Vec<String>,
    /// Whole names of packages.
    pub muted_packages: Vec<String>,
}

/// A kind of function or call site that can be hidden.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Noise {
    Tests,
    Externals,
    Generated,
    Vendored,
    References,
    /// Likely and unresolved calls, which leaves the exact ones.
    Doubtful,
    /// Calls that nobody wrote, such as a destructor's.
    Implicit,
}

impl Filter {
    /// `muted` names functions, classes and packages alike.
    pub fn new(
        hidden: impl IntoIterator<Item = Noise>,
        muted: impl IntoIterator<Item = String>,
    ) -> Filter {
        let hidden: Vec<Noise> = hidden.into_iter().collect();
        let muted: Vec<String> = muted.into_iter().collect();
        Filter {
            hidden: Noise::ALL.into_iter().filter(|noise| hidden.contains(noise)).collect(),
            muted_functions: muted.clone(),
            muted_packages: muted,
        }
    }

    pub fn is_empty(&self) -> bool {
        *self == Filter::default()
    }

    pub fn hides(&self, noise: Noise) -> bool {
        self.hidden.contains(&noise)
    }

    pub fn toggle(&mut self, noise: Noise) {
        if self.hides(noise) {
            self.hidden.retain(|&other| other != noise);
        } else {
            self.hidden.push(noise);
        }
    }

    pub fn shows(&self, function: Function<'_>) -> bool {
        !self.hidden.iter().any(|noise| function.is(noise.tags()))
            && !self.muted_packages.iter().any(|name| is_in_package(function, name))
            && !self.muted_functions.iter().any(|name| mutes(name, function))
    }

    /// Whether `function` is shown and is the preferred variant, which a list has for them all.
    pub(super) fn lists(&self, graph: &Graph, function: Function<'_>) -> bool {
        graph.preferred_variant(function.id) == function.id && self.shows(function)
    }

    pub fn shows_site(&self, site: &CallSite) -> bool {
        self.shows_link(site.kind, site.confidence)
            && !(site.reason == Reason::Implicit && self.hides(Noise::Implicit))
    }

    fn shows_link(&self, kind: EdgeKind, confidence: Confidence) -> bool {
        self.hidden.iter().all(|noise| match noise {
            Noise::References => kind != EdgeKind::Reference,
            Noise::Doubtful => confidence == Confidence::Exact,
            _ => true,
        })
    }

    /// Whether any site of `edge` is shown. Its two ends are not looked at.
    pub fn follows(&self, edge: Edge<'_>) -> bool {
        // An edge knows its kind and confidence, but only its sites have reasons.
        self.shows_link(edge.kind(), edge.confidence())
            && (!self.hides(Noise::Implicit) || edge.sites().any(|site| self.shows_site(&site)))
    }

    /// The first of the surest sites of `edge` that are shown.
    pub(super) fn best_site(&self, edge: Edge<'_>) -> Option<CallSite> {
        let shown = edge.sites().filter(|site| self.shows_site(site));
        shown.min_by_key(|site| site.confidence)
    }

    /// [`Filter::shows`] for every function, by index.
    pub(super) fn shown(&self, graph: &Graph) -> Vec<bool> {
        if self.is_empty() {
            return vec![true; graph.function_count()];
        }
        let indexes = (0..graph.function_count()).into_par_iter();
        indexes.map(|index| self.shows(graph.function_at(index))).collect()
    }
}

/// In some languages, a folder is a package too.
fn is_in_package(function: Function<'_>, name: &str) -> bool {
    let folder = function.path().map(|path| path.rsplit_once('/').map_or(".", |it| it.0));
    function.package() == name
        || folder == Some(name) && lang::packaging(function.language()) == Some(Packaging::Folders)
}

/// Whether `name` names `function`, or a class that has it.
fn mutes(name: &str, function: Function<'_>) -> bool {
    function.whole_names().any(|it| ends_with_name(it, name)) || is_member_of(function, name)
}

/// What to tell the user if some muted names match nothing. `None` too while files are being read.
pub fn unmatched_mutes(analysis: &Analysis, cancel: &CancelToken) -> Cancellable<Option<String>> {
    let (filter, graph) = (&analysis.filter, analysis.graph());
    if !analysis.snapshot.is_complete {
        return Ok(None);
    }
    let mut names = Vec::from_iter(filter.muted_functions.iter().chain(&filter.muted_packages));
    names.sort_unstable();
    names.dedup();
    names.retain(|name| {
        let ends_search =
            |it: Function<'_>| is_in_package(it, name) || mutes(name, it) || cancel.is_cancelled();
        let functions = (0..graph.function_count()).into_par_iter().map(|it| graph.function_at(it));
        // A class may have fields and no methods.
        !functions.any(ends_search) && !graph.symbols().any(ends_search)
    });
    cancel.check()?;
    let quoted = Vec::from_iter(names.iter().map(|name| format!("`{name}`"))).join(" or ");
    Ok((!names.is_empty())
        .then(|| format!("nothing to mute: no function, class or package matches {quoted}")))
}

impl Noise {
    pub const ALL: [Noise; 7] = [
        Self::Tests,
        Self::Externals,
        Self::Generated,
        Self::Vendored,
        Self::References,
        Self::Doubtful,
        Self::Implicit,
    ];

    pub fn name(self) -> &'static str {
        ["tests", "externals", "generated", "vendored", "references", "doubtful", "implicit"]
            [self as usize]
    }

    fn tags(self) -> Tags {
        match self {
            Noise::Tests => Tags::TEST,
            Noise::Externals => Tags::EXTERNAL,
            Noise::Generated => Tags::GENERATED,
            Noise::Vendored => Tags::VENDORED,
            Noise::References | Noise::Implicit => Tags::empty(),
            Noise::Doubtful => Tags::UNRESOLVED,
        }
    }
}
