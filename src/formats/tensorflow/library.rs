//! Takes the tree of a GraphDef or SavedModel, and yields its functions and the calls of its nodes.

use rustc_hash::FxHashMap;

use super::schema::type_name;
use super::tree::Entry;
use crate::formats::unit::{TOP_LEVEL, Unit, UnitCall, UnitFunction, abridged, joined};
use crate::graph::{Confidence, EdgeKind};

/// Each graph of a file, with the tags that tell it from the others: `serve`.
pub(super) fn graphs<'t>(root: &'t Entry<'t>) -> impl Iterator<Item = (&'t Entry<'t>, String)> {
    let saved = root.all("meta_graphs").filter_map(|meta_graph| {
        let tags = meta_graph.all("meta_info_def").flat_map(|info| info.all("tags"));
        let tags: Vec<&str> = tags.map(|tag| &*tag.text).collect();
        Some((meta_graph.first("graph_def")?, abridged(&tags.join("+"))))
    });
    saved.chain(root.first("meta_graphs").is_none().then(|| (root, String::new())))
}

/// Other messages have a `node` too, or a field of its number, but no op in it.
pub(super) fn is_graph(graph: &Entry<'_>) -> bool {
    let is_name = |text: &str| {
        text.starts_with(|first: char| first.is_alphabetic() || first == '_')
            && !text.contains(|character: char| character.is_control() || character == ' ')
    };
    let is_node = |node: &Entry| node.first("name").is_some() && is_name(node.text_of("op"));
    let is_function = |function: &Entry| {
        name(function)
            .is_some_and(|name| is_name(&name.text) || function.first("node_def").is_some())
    };
    graph.all("node").any(is_node) || library(graph, "function").any(is_function)
}

pub(super) fn add_graphs(root: &Entry<'_>, unit: &mut Unit) {
    let has_several = graphs(root).count() > 1;
    for (graph, tags) in graphs(root) {
        let package = if has_several { tags } else { String::new() };
        GraphReader { unit, package, functions: FxHashMap::default() }.read(graph);
    }
}

struct GraphReader<'t, 'u> {
    unit: &'u mut Unit,
    package: String,
    /// Indexes in the unit, and whether each is defined.
    functions: FxHashMap<&'t str, (usize, Confidence)>,
}

impl<'t> GraphReader<'t, '_> {
    fn read(mut self, graph: &'t Entry<'t>) {
        let mut bodies: Vec<(usize, Vec<&Entry>)> = Vec::new();
        let nodes: Vec<&Entry> = graph.all("node").collect();
        if let (Some(first), Some(last)) = (nodes.first(), nodes.last()) {
            let root = UnitFunction::named(TOP_LEVEL, &["top-level", "entry"]);
            let root = UnitFunction { line: first.line, end_line: last.end_line, ..root };
            bodies.push((self.add_function(root), nodes));
        }
        for definition in library(graph, "function") {
            let Some(name) = name(definition) else { continue };
            let index = self.add_function(describe(definition, name));
            self.functions.entry(&name.text).or_insert((index, Confidence::Exact));
            bodies.push((index, definition.all("node_def").collect()));
        }
        for pair in library(graph, "gradient") {
            let index = |field| self.functions.get(pair.text_of(field)).map(|&(index, _)| index);
            if let Some(function) = index("function_name") {
                let line = format!("gradient = {}", pair.text_of("gradient_func"));
                add_detail(&mut self.unit.functions[function], &line);
            }
            if let Some(gradient) = index("gradient_func") {
                // The runtime calls it, so it is not unused.
                ["hook", "gradient"].iter().for_each(|tag| self.unit.functions[gradient].tag(tag));
            }
        }
        for (caller, nodes) in bodies {
            nodes.into_iter().for_each(|node| self.add_node(caller, node));
        }
    }

    fn add_function(&mut self, function: UnitFunction) -> usize {
        let (qualified, package) = (joined(&self.package, &function.name), self.package.clone());
        self.unit.add_function(UnitFunction { qualified, package, ..function })
    }

    fn add_node(&mut self, caller: usize, node: &'t Entry<'t>) {
        let (name, op) = (abridged(node.text_of("name")), abridged(node.text_of("op")));
        // A node calls the library function that has its op's name, ahead of any built-in op.
        let is_defined =
            |op: &&Entry| matches!(self.functions.get(&*op.text), Some((_, Confidence::Exact)));
        if let Some(callee) = node.first("op").filter(is_defined) {
            self.add_call(caller, callee, format!("node {name}"));
        }
        let mut named = String::new();
        for attribute in node.all("attr") {
            let key = abridged(attribute.text_of("key"));
            for callee in function_names(attribute) {
                self.add_call(caller, callee, format!("{op} {key}, node {name}"));
                named += &format!(" {key}={}", callee.text);
            }
        }
        // A binary file has no source to show, so its nodes stand in.
        if self.unit.line_count == 0 {
            let inputs: Vec<&str> = node.all("input").map(|input| &*input.text).collect();
            let line = format!("  {name} = {op}({}){named}", abridged(&inputs.join(", ")));
            add_detail(&mut self.unit.functions[caller], &line);
        }
    }

    fn add_call(&mut self, caller: usize, name: &'t Entry<'t>, note: String) {
        let &mut (callee, confidence) = self.functions.entry(&name.text).or_insert_with(|| {
            (self.unit.add_function(UnitFunction::placeholder(&name.text)), Confidence::Unresolved)
        });
        let (line, kind) = (name.line, EdgeKind::Call);
        self.unit.calls.push(UnitCall {
            caller,
            callee,
            line,
            byte_column: 0,
            kind,
            confidence,
            note,
        });
    }
}

fn library<'t>(graph: &'t Entry<'t>, field: &'static str) -> impl Iterator<Item = &'t Entry<'t>> {
    graph.all("library").flat_map(move |library| library.all(field))
}

fn name<'t>(function: &'t Entry<'t>) -> Option<&'t Entry<'t>> {
    function.first("signature")?.first("name")
}

/// The `name` of every function that an attribute holds, in lists and in their own attributes too.
fn function_names<'t>(attribute: &'t Entry<'t>) -> Vec<&'t Entry<'t>> {
    let (mut names, mut pending) = (Vec::new(), vec![attribute]);
    while let Some(entry) = pending.pop() {
        if entry.name == "name" && !entry.text.is_empty() {
            names.push(entry);
        }
        pending.extend(entry.fields.iter().rev());
    }
    names
}

/// A function with its tags, its signature and its attributes.
fn describe(definition: &Entry<'_>, name: &Entry<'_>) -> UnitFunction {
    let mut function = UnitFunction::named(&name.text, &[]);
    (function.line, function.end_line) = (name.line, definition.end_line);
    if let Some(signature) = definition.first("signature") {
        let [inputs, outputs] = ["input_arg", "output_arg"]
            .map(|field| signature.all(field).map(argument).collect::<Vec<_>>().join(", "));
        add_detail(&mut function, &format!("{}({inputs}) -> ({outputs})", name.text));
        if signature.is_true("is_stateful") {
            function.tag("stateful");
        }
    }
    for attribute in definition.all("attr") {
        let (key, Some(value)) = (attribute.text_of("key"), attribute.first("value")) else {
            continue;
        };
        if key == "_noinline" && value.is_true("b") {
            function.tag("noinline");
        }
        let shown = match value.fields.first() {
            Some(field) if field.name == "b" => value.is_true("b").to_string(),
            Some(field) if field.name == "func" => abridged(field.text_of("name")),
            Some(field) if field.name != "list" => abridged(&field.text),
            _ => "…".to_owned(),
        };
        add_detail(&mut function, &format!("{key} = {shown}"));
    }
    function
}

fn argument(argument: &Entry<'_>) -> String {
    let name = argument.text_of("name");
    match (argument.text_of("type"), argument.text_of("type_attr")) {
        ("", "") => name.to_owned(),
        ("", variable) => format!("{name}: {variable}"),
        (enumerator, _) => format!("{name}: {}", type_name(enumerator)),
    }
}

fn add_detail(function: &mut UnitFunction, line: &str) {
    let separator = if function.details.is_empty() { "" } else { "\n" };
    function.details.extend([separator, line]);
}
