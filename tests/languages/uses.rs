//! What the cases of `uses.md` are compared with.

use callscope::cancel::CancelToken;
use callscope::graph::{Confidence, FunctionId, Location, Reason, SymbolKind, Tags};
use callscope::query::{self, Analysis, Filter, Input, Towards, Use};
use callscope::workspace::{Lifetime, Observer};

use crate::spec::{Case, Claims, Save, write};

pub fn claims(case: &Case, save: Save) -> Claims {
    let (folder, cancel) = (tempfile::tempdir().unwrap(), CancelToken::default());
    let input =
        Input::open(write(case, save, folder.path()), Lifetime::Long, &Default::default()).unwrap();
    let snapshot = input.load(|it| it.lock().first_graph(&Observer::of_progress(&|_| {}))).unwrap();
    let analysis = Analysis::new(snapshot, Filter::default());
    let (graph, mut claims) = (analysis.graph(), Claims::new());
    let mut claim = |location: Location, text: String| {
        claims
            .entry((graph.path(location.file).to_owned(), location.line))
            .or_default()
            .insert(text);
    };
    let name = |id: FunctionId| graph.function(id).qualified();

    let files = Vec::from_iter(graph.files());
    let symbols =
        files.iter().flat_map(|&it| graph.symbols_in(it)).filter(|it| !it.is(Tags::TOP_LEVEL));
    let mut by_name: Vec<Use> = Vec::new();
    for symbol in graph.without_variants(symbols.map(|it| it.id).collect()) {
        by_name.extend(analysis.snapshot.uses(symbol, &cancel).unwrap().iter());
        let is_type = graph.function(symbol).kind() == SymbolKind::Type;
        let bases = query::hierarchy(&analysis, symbol, Towards::Bases);
        for base in bases.iter().filter(|it| is_type && it.depth == 1) {
            claim(graph.function(symbol).location().unwrap(), format!("< {}", name(base.symbol)));
        }
    }
    for found in &by_name {
        let role = match found.site.reason {
            Reason::WritesPart => "part",
            Reason::TakesAddress => "address",
            _ => query::Role::of(&found.site).name(),
        };
        let doubt = match found.site.confidence {
            Confidence::Exact => "",
            Confidence::Likely => "~",
            Confidence::Unresolved => "?",
        };
        claim(found.site.location, format!("{role} {doubt}{}", name(found.symbol)));
    }
    for found in query::uses_in(&analysis.snapshot, &files, &cancel).unwrap() {
        let is_outside = graph.function(found.symbol).is(Tags::EXTERNAL);
        assert!(is_outside || by_name.contains(&found), "asking by name misses {found:?}");
    }
    claims
}
