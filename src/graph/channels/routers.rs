//! Works out each route's whole path, from the routers that it is mounted in.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Fact, Holder, Placed, Prefixes, Route, RouterId, url};
use crate::graph::FunctionId;

/// A router that is mounted in more places than this is listed under the first of them. Versions
/// and languages multiply to a dozen or so.
const MAX_WAYS: usize = 32;
/// Real routers nest about five deep.
const MAX_DEPTH: usize = 64;

/// A route under one of its whole paths.
pub(super) struct WholeRoute<'r> {
    pub handler: FunctionId,
    pub route: &'r Route,
    /// The file that registers it.
    pub file: &'r str,
    global_prefix: &'r str,
    way: Way<'r>,
}

/// The routers from the outermost to the one that has a route, and the prefixes between them.
type Way<'r> = Vec<(Option<RouterId>, &'r str)>;

impl WholeRoute<'_> {
    pub fn alias(&self) -> String {
        format!("{} {}", self.route.method, self.path())
    }

    pub fn path(&self) -> String {
        self.path_from(0)
    }

    /// Each router that serves it, with the position to give [`Self::path_from`].
    pub fn routers(&self) -> impl Iterator<Item = (usize, RouterId)> {
        self.way.iter().enumerate().filter_map(|(start, step)| Some((start, step.0?)))
    }

    pub fn path_from(&self, start: usize) -> String {
        let prefixes = self.way[start..].iter().map(|step| step.1);
        url::joined([self.global_prefix].into_iter().chain(prefixes).chain([&*self.route.path]))
    }

    pub fn root(&self) -> Option<RouterId> {
        self.way[0].0
    }
}

pub(super) fn whole_routes<'r>(records: &'r [Placed<'_>]) -> Vec<WholeRoute<'r>> {
    let (mut routers, prefixes) = (Routers::of(records), Prefixes::of(records));
    let mut routes = Vec::new();
    for record in records {
        let (Some(handler), Fact::Route(route)) = (record.function, &record.fact) else { continue };
        let global_prefix = prefixes.at(&route.channel, record.path).first().copied().unwrap_or("");
        for way in routers.ways(route.router, 0).iter() {
            if !route.is_presumed || way[0].0.is_some_and(|root| !is_parameter(root)) {
                let way = way.clone();
                routes.push(WholeRoute { handler, route, file: record.path, global_prefix, way });
            }
        }
    }
    routes
}

fn is_parameter(router: RouterId) -> bool {
    matches!(router.holder, Holder::Parameter(..) | Holder::ClosureParameter(..))
}

#[derive(Default)]
struct Routers<'r> {
    own_prefixes: FxHashMap<RouterId, Vec<&'r str>>,
    /// By child: the parent, the prefix, and whether that replaces the child's own.
    mounts: FxHashMap<RouterId, Vec<(RouterId, &'r str, bool)>>,
    known: FxHashMap<RouterId, Rc<[Way<'r>]>>,
}

impl<'r> Routers<'r> {
    fn of(records: &'r [Placed<'_>]) -> Routers<'r> {
        let mut routers = Routers::default();
        for record in records {
            match &record.fact {
                Fact::Router { router, prefix } => {
                    routers.own_prefixes.entry(*router).or_default().push(prefix);
                }
                Fact::Mount { parent, child, prefix, replaces_prefix } if parent != child => {
                    routers.mounts.entry(*child).or_default().push((
                        *parent,
                        prefix,
                        *replaces_prefix,
                    ));
                }
                _ => {}
            }
        }
        routers
    }

    fn ways(&mut self, router: RouterId, depth: usize) -> Rc<[Way<'r>]> {
        if let Some(known) = self.known.get(&router) {
            return known.clone();
        }
        // A router that is mounted in itself finds no way there.
        self.known.insert(router, Rc::default());
        let file = RouterId { holder: Holder::File, ..router };
        let mounts = match self.mounts.get(&router) {
            _ if depth == MAX_DEPTH => Vec::new(),
            Some(mounts) => mounts.clone(),
            None if !is_parameter(router) && self.mounts.contains_key(&file) => {
                vec![(file, "", false)]
            }
            None => Vec::new(),
        };
        let own_prefixes = self.own_prefixes.get(&router).cloned().unwrap_or_else(|| vec![""]);
        let mut ways: Vec<Way<'r>> = Vec::new();
        for (parent, prefix, replaces) in mounts {
            for outer in self.ways(parent, depth + 1).iter() {
                for &own in if replaces { &[""][..] } else { &own_prefixes } {
                    // An unknown prefix at the very start says where the application is deployed.
                    let is_base = prefix.chars().all(|it| it == url::HOLE)
                        && outer.iter().all(|it| it.1.is_empty());
                    let prefix = if is_base { "" } else { prefix };
                    let way = [&outer[..], &[(None, prefix), (Some(router), own)]].concat();
                    ways.extend((ways.len() < MAX_WAYS && !ways.contains(&way)).then_some(way));
                }
            }
        }
        if ways.is_empty() {
            ways.extend(own_prefixes.iter().map(|&own| vec![(Some(router), own)]));
        }
        self.known.entry(router).insert_entry(ways.into()).get().clone()
    }
}
