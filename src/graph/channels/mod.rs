//! Joins what frameworks connect by a key and not by a name: requests with routes, messages with
//! their listeners, and calls with native code.
//!
//! No one file knows a route's whole path, or who listens for an event. So each fragment holds
//! [`Record`]s of what its file says, and the assembly turns them into tags, aliases and edges.

mod exports;
mod messages;
mod requests;
mod routers;
pub mod url;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::model::Part;
use super::{
    CallSite, Confidence, EdgeKind, FileId, FunctionId, Graph, Location, Reason, Tags, TextId,
    Timing,
};

/// One thing that a file says of one function.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record<Function> {
    /// The sender or the handler. What concerns routers alone has none.
    pub function: Option<Function>,
    pub line: u32,
    pub byte_column: u16,
    /// When the handler of a request or a message runs.
    pub timing: Timing,
    pub fact: Fact,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Fact {
    /// The function has more tags, as the bits of [`Tags`], and perhaps another name.
    Mark {
        tags: u16,
        alias: String,
    },
    /// The router puts `prefix` before all its paths.
    Router {
        router: RouterId,
        prefix: String,
    },
    /// `parent` serves the routes of `child` under `prefix`, which may replace the child's own.
    Mount {
        parent: RouterId,
        child: RouterId,
        prefix: String,
        replaces_prefix: bool,
    },
    /// `prefix` stands before each route or export of `channel` in this file's folder and below.
    Prefix {
        channel: String,
        prefix: String,
    },
    Route(Route),
    Request(Request),
    /// The function is run for messages with `key`, if they are of the type `ty`.
    Listen {
        key: u64,
        ty: Option<u64>,
    },
    /// The function sends a message with `key`. Its `types` are its own and their ancestors.
    Send {
        key: u64,
        types: Option<Vec<u64>>,
        label: String,
    },
    /// Code in another language calls the function by `name`.
    Export {
        channel: String,
        name: String,
        needs_prefix: bool,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Route {
    pub router: RouterId,
    pub channel: String,
    /// In capitals, or [`url::ANY_METHOD`].
    pub method: String,
    pub path: String,
    /// What a request may name it by, in place of a URL.
    pub name: String,
    /// The function runs on the way to the handler, as middleware does.
    pub is_middleware: bool,
    /// A request need not have the capitals of its path.
    pub ignores_case: bool,
    /// Its router has no known type, so it counts only if a real router is passed for that.
    pub is_presumed: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Request {
    /// In capitals, or [`url::ANY_METHOD`] if it is not known.
    pub method: String,
    /// With [`url::HOLE`] for what is not known, or [`url::BY_NAME`] and a route's name.
    pub url: String,
    /// The application that its client was made for.
    pub app: Option<RouterId>,
}

/// A router, or something that holds one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct RouterId {
    /// A hash of the file's path.
    pub file: u64,
    pub holder: Holder,
}

/// The numbers are places among the facts of the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Holder {
    /// Mounting a file mounts those of its routers that are mounted nowhere else.
    File,
    /// The call that makes it.
    Call(u32),
    Declaration(u32),
    /// A declared function, and the position of its parameter.
    Parameter(u32, u32),
    ClosureParameter(u32, u32),
}

/// A [`Record`] as a fragment holds it, with the words that its edges quote.
pub(super) type StoredRecord = (Record<u32>, u32);

/// A record in its place in the graph.
struct Placed<'g> {
    function: Option<FunctionId>,
    /// The file that says it.
    path: &'g str,
    site: CallSite,
    fact: Fact,
}

/// From a caller to a callee.
type Joined = (FunctionId, FunctionId, CallSite);

impl Fact {
    /// What the reason of an edge from here quotes.
    pub(super) fn note(&self) -> String {
        match self {
            Fact::Request(Request { method, url, .. }) => {
                format!("{method} {}", url.trim_start_matches(url::BY_NAME))
            }
            Fact::Send { label, .. } => label.clone(),
            _ => String::new(),
        }
    }
}

/// Gives the functions their tags and aliases, and returns the edges.
pub(super) fn join(graph: &mut Graph) -> Vec<Joined> {
    let records = Vec::from_iter(graph.parts.iter().flat_map(|part| placed(graph, part)));
    if records.is_empty() {
        return Vec::new();
    }
    let routes = routers::whole_routes(&records);
    let (mut edges, untied) = requests::join(graph, &records, &routes);
    edges.extend(messages::join(graph, &records));
    edges.extend(exports::join(graph, &records));

    let handlers = routes.iter().filter(|it| !it.route.is_middleware);
    let mut marks = Vec::from_iter(handlers.map(|it| {
        let mut tags = Tags::ENTRY | Tags::ROUTE;
        tags.set(Tags::IGNORES_CASE, it.route.ignores_case);
        (it.handler, tags, it.alias())
    }));
    for Placed { function, fact, .. } in &records {
        if let (Some(function), Fact::Mark { tags, alias }) = (function, fact) {
            marks.push((*function, Tags::from_bits_retain(*tags), alias.clone()));
        }
    }
    marks.extend(untied.into_iter().map(|it| (it, Tags::UNKNOWN_REQUEST, String::new())));
    mark(graph, marks);
    edges
}

fn placed<'g>(graph: &'g Graph, part: &Part) -> impl Iterator<Item = Placed<'g>> {
    let file = part.file(FileId(0)).unwrap_or_default();
    part.fragment.records().into_iter().map(move |(record, note)| Placed {
        function: record.function.and_then(|it| part.id(FunctionId(it))),
        path: graph.path(file),
        site: CallSite {
            location: Location { file, line: record.line },
            byte_column: record.byte_column,
            kind: EdgeKind::Reference,
            confidence: Confidence::Exact,
            timing: record.timing,
            reason: Reason::Sends,
            note: TextId(note).after(part.before.texts),
            receiver: TextId::default(),
        },
        fact: record.fact,
    })
}

fn mark(graph: &mut Graph, marks: Vec<(FunctionId, Tags, String)>) {
    let mut aliases: FxHashMap<FunctionId, Vec<String>> = FxHashMap::default();
    for (function, tags, alias) in marks {
        let own = &mut graph.nodes[function.index()].tags;
        *own |= tags;
        // Who calls it is known now, whatever its annotations suggested.
        if tags.contains(Tags::ROUTE) {
            own.remove(Tags::HOOK);
        }
        if !alias.is_empty() {
            let own = || graph.function(function).aliases().map(String::from).collect();
            let known = aliases.entry(function).or_insert_with(own);
            known.extend((!known.contains(&alias)).then_some(alias));
        }
    }
    for (function, all) in aliases {
        graph.nodes[function.index()].has_joined_alias = true;
        graph.joined_aliases.insert(function, all.join(", "));
    }
}

/// The [`Fact::Prefix`]es among some records.
struct Prefixes<'r>(Vec<(&'r str, &'r str, &'r str)>);

impl<'r> Prefixes<'r> {
    fn of(records: &'r [Placed<'_>]) -> Prefixes<'r> {
        let prefixes = records.iter().filter_map(|record| match &record.fact {
            Fact::Prefix { channel, prefix } => Some((&**channel, record.path, &**prefix)),
            _ => None,
        });
        Prefixes(prefixes.collect())
    }

    /// Those of `channel` that the file at `path` sets, or else the nearest files around it.
    fn at(&self, channel: &str, path: &str) -> Vec<&'r str> {
        let nearness = |setter: &str| {
            let folder = &setter[..setter.rfind('/').map_or(0, |it| it + 1)];
            path.starts_with(folder).then_some((setter == path, folder.len()))
        };
        let all = self.0.iter().filter(|it| it.0 == channel && nearness(it.1).is_some());
        best_by(all.collect(), |it| nearness(it.1)).into_iter().map(|it| it.2).collect()
    }
}

/// The items that share the greatest key.
fn best_by<T, Key: Ord>(mut items: Vec<T>, key: impl Fn(&T) -> Key) -> Vec<T> {
    let best = items.iter().map(&key).max();
    items.retain(|it| Some(key(it)) == best);
    items
}
