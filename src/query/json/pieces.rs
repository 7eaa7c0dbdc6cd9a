//! The pieces that every answer's JSON is made of. Their fields are named as in an export.

use super::value::{Json, Object, list, object};
use crate::graph::{CallSite, FunctionId, Graph};
use crate::query::{Chain, Step};

pub(super) fn function(graph: &Graph, id: FunctionId) -> Object<'_> {
    let function = graph.function(id);
    let location = function.location();
    object()
        .with("id", id.index())
        .with("name", function.name())
        .with("qualified", function.qualified())
        .with("language", function.language())
        .with("file", location.map(|location| graph.path(location.file)))
        .with("line", location.map(|location| location.line))
        .with("end_line", location.map(|_| function.end_line()))
        .with("tags", list(function.tag_names()))
        .with_some("kind", id.is_symbol().then(|| function.kind().name()))
        .with_some(
            "definition",
            function.definition().map(|it| {
                object().with("file", it.path).with("line", it.line).with("package", it.package)
            }),
        )
        .with_some("alias", Some(function.alias()).filter(|text| !text.is_empty()))
        .with_some("parent", function.parent().map(FunctionId::index))
        .with_some("parameters", Some(function.parameters()).filter(|text| !text.is_empty()))
        .with_some("condition", Some(function.condition()).filter(|text| !text.is_empty()))
}

pub(super) fn functions<'a>(graph: &'a Graph, ids: &'a [FunctionId]) -> Json<'a> {
    list(ids.iter().map(|&id| function(graph, id)))
}

pub(super) fn site<'a>(graph: &'a Graph, site: &CallSite) -> Object<'a> {
    object()
        .with("kind", site.kind.name())
        .with("confidence", site.confidence.name())
        .with("timing", site.timing.name())
        .with("file", graph.path(site.location.file))
        .with("line", site.location.line)
        .with("why", site.reason.spell(graph.text(site.note)))
}

pub(super) fn chain<'a>(graph: &'a Graph, chain: &'a Chain) -> Object<'a> {
    let step = |step: &Step| {
        site(graph, &step.site)
            .with("caller", function(graph, step.caller))
            .with("callee", function(graph, step.callee))
    };
    object()
        .with("start", function(graph, chain.start))
        .with("steps", list(chain.steps.iter().map(step)))
}
