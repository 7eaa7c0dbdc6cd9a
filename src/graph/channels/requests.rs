//! Leads each request to the route that would serve it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::routers::WholeRoute;
use super::url::{ANY_METHOD, BY_NAME, Fit, HOLE, Pattern, Url};
use super::{Fact, Holder, Joined, Placed, Request, RouterId, best_by};
use crate::graph::{CallSite, Confidence, FunctionId, Graph, Reason, Tags};
use crate::text::path::nearness;

/// A request that suits more applications than this equally well says nothing of any.
const MAX_APPLICATIONS: usize = 3;

type Table<'a> = Vec<(&'a WholeRoute<'a>, Pattern)>;

/// The edges, and the functions with a request that may be for some route, though none is known to fit.
pub(super) fn join(
    graph: &Graph,
    records: &[Placed<'_>],
    routes: &[WholeRoute<'_>],
) -> (Vec<Joined>, Vec<FunctionId>) {
    let requests = records.iter().filter_map(|record| match &record.fact {
        Fact::Request(request) => Some((record, record.function?, request)),
        _ => None,
    });
    let pattern = |it: &WholeRoute<'_>, start| match it.route.ignores_case {
        true => Pattern::ignoring_case(&it.path_from(start)),
        false => Pattern::parse(&it.path_from(start)),
    };
    let all = Table::from_iter(routes.iter().map(|it| (it, pattern(it, 0))));
    let apps = FxHashSet::from_iter(requests.clone().filter_map(|it| it.2.app));
    let mut by_app: FxHashMap<RouterId, Table<'_>> = FxHashMap::default();
    for route in routes {
        for (start, app) in route.routers().filter(|it| apps.contains(&it.1)) {
            by_app.entry(app).or_default().push((route, pattern(route, start)));
        }
    }
    let (mut edges, mut untied) = (Vec::new(), Vec::new());
    for (record, sender, request) in requests {
        let asked = Asked {
            graph,
            request,
            file: record.path,
            is_test: graph.function(sender).is(Tags::TEST),
        };
        let (served, confidence) = match request.app.and_then(|app| by_app.get(&app)) {
            Some(table) => asked.among(table, true),
            None => asked.among(&all, false),
        };
        let is_worked_out =
            !request.url.trim_end_matches('/').ends_with(HOLE) && request.method != ANY_METHOD;
        untied
            .extend((served.is_empty() && !is_worked_out && !routes.is_empty()).then_some(sender));
        let site = CallSite { confidence, reason: Reason::Requests, ..record.site };
        edges.extend(served.iter().map(|route| (sender, route.handler, site)));
    }
    (edges, untied)
}

struct Asked<'a> {
    graph: &'a Graph,
    request: &'a Request,
    /// The file that has the request.
    file: &'a str,
    is_test: bool,
}

impl Asked<'_> {
    /// The handlers and middleware that it runs. The `table` may be that of its own application.
    fn among<'a>(&self, table: &Table<'a>, is_own: bool) -> (Vec<&'a WholeRoute<'a>>, Confidence) {
        let visible =
            table.iter().filter(|it| self.has_method(it.0) && (is_own || self.sees(it.0)));
        let (mut routes, mut is_sure) = match self.request.url.strip_prefix(BY_NAME) {
            Some(name) => (named(visible.map(|it| it.0), name), true),
            None => self.by_url(&Vec::from_iter(visible), is_own),
        };
        routes = best_by(routes, |it| nearness(it.file, self.file));
        let handlers = Vec::from_iter(routes.iter().copied().filter(|it| !it.route.is_middleware));
        let handlers = best_by(handlers, |it| it.route.method == self.request.method);
        let distinct = FxHashSet::from_iter(handlers.iter().map(|it| it.handler)).len();
        let apps = FxHashSet::from_iter(handlers.iter().map(|it| it.root())).len();
        if apps > MAX_APPLICATIONS || self.request.method == ANY_METHOD && distinct > 1 {
            return (Vec::new(), Confidence::Likely);
        }
        is_sure &= distinct == 1;
        routes.retain(|it| it.route.is_middleware && !handlers.is_empty());
        routes.extend(handlers);
        (routes, if is_sure { Confidence::Exact } else { Confidence::Likely })
    }

    /// The routes that fit best, and whether the whole URL was known.
    fn by_url<'a>(
        &self,
        routes: &[&(&'a WholeRoute<'a>, Pattern)],
        is_own: bool,
    ) -> (Vec<&'a WholeRoute<'a>>, bool) {
        let Some(url) = Url::parse(&self.request.url) else { return (Vec::new(), false) };
        let fitting = |fit: fn(&Pattern, &Url) -> Option<Fit>| {
            let fits =
                routes.iter().filter_map(|(route, pattern)| Some((*route, fit(pattern, &url)?)));
            // Only a request to a known application is sure to end at its catch-all route.
            Vec::from_iter(fits.filter(|it| it.1.has_literal() || is_own && !url.has_unknown_base))
        };
        let mut fits = fitting(Pattern::fit);
        // A test's base is the server that it has started.
        let is_sure = !url.has_unknown_base || self.is_test && !fits.is_empty();
        if fits.is_empty() && url.has_unknown_base {
            fits = fitting(Pattern::fit_tail);
            let is_unique = fits.windows(2).all(|it| it[0].0.path() == it[1].0.path());
            fits.retain(|_| is_unique);
        }
        let fits = best_by(fits, |(route, fit)| (!is_own && route.file == self.file, fit.clone()));
        (fits.into_iter().map(|it| it.0).collect(), is_sure)
    }

    fn has_method(&self, route: &WholeRoute<'_>) -> bool {
        let methods = [&route.route.method, &self.request.method];
        methods[0] == methods[1] || methods.iter().any(|it| *it == ANY_METHOD)
    }

    /// A route that a test sets up serves only the requests of its own file. A controller class among
    /// the tests may be picked up by any of them.
    fn sees(&self, route: &WholeRoute<'_>) -> bool {
        let is_class = route.root().is_some_and(|it| matches!(it.holder, Holder::Declaration(_)));
        route.file == self.file
            || self.is_test && is_class
            || !self.graph.function(route.handler).is(Tags::TEST)
    }
}

/// A name may start with a namespace, which usually is a folder or file of its routes:
/// `polls:detail`, `auth.login`.
fn named<'a>(
    routes: impl Iterator<Item = &'a WholeRoute<'a>>,
    name: &str,
) -> Vec<&'a WholeRoute<'a>> {
    let (namespace, last) = name.rsplit_once([':', '.']).unwrap_or(("", name));
    let namesakes = routes.filter(|it| it.route.name == name || it.route.name == last);
    best_by(namesakes.collect(), |it| {
        let is_in_path = |word: &&str| it.file.split(['/', '.']).any(|part| part == *word);
        (it.route.name == name, namespace.split([':', '.']).filter(is_in_path).count())
    })
}
