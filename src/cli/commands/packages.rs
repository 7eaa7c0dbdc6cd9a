//! `packages`: each package with those that it calls, layer by layer, then the cycles.

use std::io::Write;
use std::iter;

use crate::cli::arguments::{self, Format, Shared};
use crate::cli::output::{print_json, stdout};
use crate::cli::session::Session;
use crate::formats::export::{ArrowKind, Diagram, DiagramArrow};
use crate::query::packages::{self, Arrow, Package, Packages};
use crate::report::{Line, OutputStyle, Role, tell};
use crate::text::{counted, grouped};

pub fn run(arguments: &arguments::Packages, shared: &Shared) -> anyhow::Result<()> {
    let session = Session::open(&arguments.question, shared)?;
    let packages = packages::packages(&session.analysis, &session.cancel)?;
    match session.format {
        Format::Json => print_json(&packages.json()),
        format @ (Format::Dot | Format::Mermaid) => print_diagram(&packages, format),
        _ => print_text(&packages, &session),
    }
}

fn print_text(packages: &Packages, session: &Session) -> anyhow::Result<()> {
    let (mut page, style) = (session.page(), session.style);
    page.paragraph(|| summary(packages))?;
    for layer in packages.in_layers().chunk_by(|a, b| a.layer == b.layer) {
        let title = layer[0].layer.map_or("Tests".to_owned(), |it| format!("Layer {}", it + 1));
        page.section(&title, || layer.iter().flat_map(|it| package_lines(packages, it, style)))?;
    }
    for cycle in &packages.cycles {
        let title = format!("A cycle of {}, closed by", counted(cycle.len(), "package"));
        page.section(&title, || {
            cycle.iter().map(|&member| &packages.list[member]).flat_map(|from| {
                let closing = from.calls.iter().filter(|it| packages.closes_cycle(from, it));
                let start =
                    || Line::indented().with(Role::Plain, &from.name).with(Role::Plain, " ");
                closing.map(move |arrow| arrow_line(start(), packages, arrow, style))
            })
        })?;
    }
    page.finish()
}

fn summary(packages: &Packages) -> Vec<Line> {
    let cycles = match packages.cycles.len() {
        0 => "no cycles".to_owned(),
        count => counted(count, "cycle"),
    };
    let mut size = format!("{}, {cycles}", counted(packages.list.len(), "package"));
    if packages.hidden > 0 {
        size += &format!(", {} hidden", counted(packages.hidden, "function"));
    }
    let ranked = packages.most_depended_on(0..packages.list.len()).into_iter();
    let ranked = ranked.map(|package| &packages.list[package]);
    let ranked = Vec::from_iter(ranked.map(|it| format!("{} (by {})", it.name, it.dependents)));
    let most = Line::of(Role::Plain, "Most depended on: ").with(Role::Plain, &ranked.join(", "));
    iter::once(Line::of(Role::Heading, &size)).chain((!ranked.is_empty()).then_some(most)).collect()
}

fn package_lines(
    packages: &Packages,
    package: &Package,
    style: OutputStyle,
) -> impl Iterator<Item = Line> {
    let name = Line::indented().with(Role::Plain, &package.name);
    let arrows = package.calls.iter().map(move |arrow| {
        let line = arrow_line(Line::indented().with(Role::Guide, "  "), packages, arrow, style);
        match kind(packages, package, arrow) {
            ArrowKind::Plain => line,
            ArrowKind::ClosesCycle => line.mark(Role::Indirect, "closes a cycle"),
            ArrowKind::Weak(word) => line.mark(Role::Doubt, word),
        }
    });
    iter::once(name.mark_if(package.cycle.is_some(), Role::Indirect, "in a cycle")).chain(arrows)
}

fn arrow_line(start: Line, packages: &Packages, arrow: &Arrow, style: OutputStyle) -> Line {
    start
        .with(Role::Guide, style.glyphs.arrow)
        .with(Role::Plain, &packages.list[arrow.to].name)
        .with(Role::Faint, &format!(" {}{}", style.glyphs.times, grouped(arrow.sites())))
}

fn kind(packages: &Packages, from: &Package, arrow: &Arrow) -> ArrowKind {
    match arrow {
        _ if arrow.is_only_in_tests() => ArrowKind::Weak("tests"),
        _ if arrow.weight.is_doubtful() => ArrowKind::Weak("likely"),
        _ if packages.closes_cycle(from, arrow) => ArrowKind::ClosesCycle,
        _ => ArrowKind::Plain,
    }
}

fn print_diagram(packages: &Packages, format: Format) -> anyhow::Result<()> {
    let arrows = packages.list.iter().enumerate().flat_map(|(from, package)| {
        package.calls.iter().map(move |arrow| {
            let kind = kind(packages, package, arrow);
            DiagramArrow { from, to: arrow.to, weight: arrow.sites(), kind }
        })
    });
    let boxes = packages.list.iter().map(|package| package.name.as_str()).collect();
    let (diagram, mut output) = (Diagram { boxes, arrows: arrows.collect() }, stdout());
    if format == Format::Mermaid {
        diagram.mermaid_warning().inspect(|warning| tell(warning));
        diagram.write_mermaid(&mut output)?;
    } else {
        diagram.write_dot(&mut output)?;
    }
    Ok(output.flush()?)
}
