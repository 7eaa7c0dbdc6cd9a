//! Graphs in a line of text.

use std::collections::HashMap;
use std::sync::Arc;

use callscope::cancel::CancelToken;
use callscope::graph::{
    Builder, CallSite, Confidence, EdgeKind, FunctionId, Graph, Location, NewFunction, Reason,
    Tags, TextId,
};
use callscope::query::{Analysis, Chain, Filter, Noise, Snapshot};

pub struct Sketch {
    pub graph: Graph,
    labels: Vec<String>,
}

impl Sketch {
    /// Statements are split by `;`, and each is on its own line of `src/a.x`:
    ///
    /// - `a > b c`: calls. `~` makes likely ones, `:` dispatch and `&` references.
    /// - `a is test entry`: tags.
    ///
    /// `?f` is the placeholder for `f`, `f@linux` a variant and `f(int)` an overload. The package
    /// is what comes before the first dot.
    pub fn new(text: &str) -> Sketch {
        let statements: Vec<Vec<&str>> =
            text.split(';').map(|statement| statement.split_whitespace().collect()).collect();
        let mut labels: Vec<&str> = Vec::new();
        let mut tags: HashMap<&str, &[&str]> = HashMap::new();
        for words in &statements {
            let callees = if words[1] == "is" { &[] } else { &words[2..] };
            for label in words[..1].iter().chain(callees) {
                if !labels.contains(label) {
                    labels.push(label);
                }
            }
            if words[1] == "is" {
                tags.insert(words[0], &words[2..]);
            }
        }

        let mut builder = Builder::new("/project".into());
        let file = builder.add_file("src/a.x", "x", 100);
        let mut ids = HashMap::new();
        let mut variants: HashMap<&str, Vec<FunctionId>> = HashMap::new();
        for (line, &label) in (1..).zip(&labels) {
            let (whole, condition) = label.split_once('@').unwrap_or((label, ""));
            let (qualified, parameters) = whole.split_at(whole.find('(').unwrap_or(whole.len()));
            let named_tags = tags.get(label).copied().unwrap_or_default();
            let is_placeholder = label.starts_with('?');
            let qualified = qualified.trim_start_matches('?');
            let is_nowhere = is_placeholder || named_tags.contains(&"external");
            let id = builder.add_function(NewFunction {
                name: qualified.rsplit(['.', ':']).next().unwrap(),
                qualified,
                package: qualified.split_once('.').map_or("", |(package, _)| package),
                parameters,
                condition,
                language: "x",
                location: (!is_nowhere).then_some(Location { file, line }),
                end_line: line,
                tags: if is_placeholder { Tags::UNRESOLVED } else { Tags::empty() },
                named_tags,
                ..NewFunction::default()
            });
            ids.insert(label, id);
            if !condition.is_empty() {
                variants.entry(whole).or_default().push(id);
            }
        }
        variants.values().for_each(|group| builder.set_variants(group));

        for (line, words) in (1..).zip(&statements).filter(|(_, words)| words[1] != "is") {
            for (column, callee) in (0..).zip(&words[2..]) {
                let (kind, confidence) = match words[1] {
                    _ if callee.starts_with('?') => (EdgeKind::Call, Confidence::Unresolved),
                    ">" => (EdgeKind::Call, Confidence::Exact),
                    "~" => (EdgeKind::Call, Confidence::Likely),
                    ":" => (EdgeKind::Dispatch, Confidence::Exact),
                    "&" => (EdgeKind::Reference, Confidence::Exact),
                    other => panic!("no such edge: {other}"),
                };
                let site = site(Location { file, line }, column, kind, confidence);
                builder.add_call(ids[words[0]], ids[callee], site);
            }
        }
        Sketch { graph: builder.finish(), labels: labels.into_iter().map(str::to_owned).collect() }
    }

    pub fn analysis(&self) -> Analysis {
        self.through(&Filter::default())
    }

    pub fn through(&self, filter: &Filter) -> Analysis {
        Analysis::new(Snapshot::new(Arc::new(self.graph.clone())), filter.clone())
    }

    pub fn id(&self, label: &str) -> FunctionId {
        self.graph.function_at(self.labels.iter().position(|it| it == label).expect(label)).id
    }

    pub fn label(&self, function: FunctionId) -> &str {
        &self.labels[function.index()]
    }

    pub fn labels(&self, functions: impl IntoIterator<Item = FunctionId>) -> String {
        functions.into_iter().map(|id| self.label(id)).collect::<Vec<_>>().join(" ")
    }

    pub fn chain(&self, chain: &Chain) -> String {
        self.labels([chain.start].into_iter().chain(chain.steps.iter().map(|step| step.callee)))
    }
}

pub fn site(at: Location, byte_column: u16, kind: EdgeKind, confidence: Confidence) -> CallSite {
    let (reason, note) = (Reason::Stated, TextId::default());
    CallSite {
        location: at,
        byte_column,
        kind,
        confidence,
        reason,
        note,
        receiver: TextId::default(),
        timing: Default::default(),
    }
}

/// A token that has not been cancelled.
pub fn running() -> CancelToken {
    CancelToken::default()
}

pub fn hiding(noise: Noise) -> Filter {
    Filter { hidden: vec![noise], ..Filter::default() }
}
