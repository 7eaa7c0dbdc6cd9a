//! `top`: a profile's costliest functions, under the names that the profile gives them.

use std::path::Path;

use anyhow::{Result, bail};

use crate::cli::arguments::{Format, Shared, Top};
use crate::cli::indexer::Indexer;
use crate::cli::output::{self, is_on_screen, print_json, row_limit, stdout};
use crate::cli::session::index_options;
use crate::formats::profile::{TopOrder, TopRow};
use crate::graph::Graph;
use crate::query::{self, TopFunctions};
use crate::report::{Line, OutputStyle, Page, Role, more, percent, tell};
use crate::{config, workspace};

pub fn run(arguments: &Top, shared: &Shared) -> Result<()> {
    let (file, tree) = match (&shared.profile, &arguments.path) {
        (Some(file), tree) => (file, tree.as_deref()),
        (None, Some(file)) if !file.is_dir() => (file, None),
        (None, _) => bail!("`top` needs a profile; try --profile FILE"),
    };
    let profile = shared.profile_options().read(file)?;
    profile.warning().inspect(|warning| tell(warning));
    let config = config::load(tree.unwrap_or(Path::new(".")))?;
    let style = output::style(arguments.format, arguments.color, config.ascii);

    let mut indexer = Indexer::default();
    let index = |tree| {
        indexer.index(&workspace::Shared::new(
            index_options(tree, shared, &config),
            workspace::Lifetime::Brief,
        ))
    };
    let graph = tree.map(index).transpose()?;
    let order = if arguments.cum { TopOrder::Cumulative } else { TopOrder::Flat };
    let answer =
        query::top(&profile, graph.as_ref(), order, row_limit(arguments.format, arguments.limit));
    match arguments.format {
        Format::Json => print_json(&answer),
        _ => print_table(&answer, style),
    }
}

fn print_table(answer: &TopFunctions, style: OutputStyle) -> Result<()> {
    let TopFunctions { top, sample_type, matched_share, left_out } = answer;
    let mut summary = format!("{sample_type}: {} in all", top.unit.format(top.total));
    if let Some(base) = top.base_total {
        let change = top.unit.format_change(top.total - base);
        summary += &format!(", {change} from the base's {}", top.unit.format(base));
    }
    if top.unit.is_edge_weight() {
        summary += "; these are weights of calls, not times";
    }
    if let Some(share) = matched_share {
        summary += &format!("; {} matched the tree", percent(*share));
    }
    let line = |row: &TopRow| {
        let share = |amount: f64| if top.total == 0.0 { 0.0 } else { amount / top.total };
        let cells = |line: Line, (amount, base, width): (f64, Option<f64>, usize)| {
            let line = line
                .with(Role::Plain, &format!("{:>width$}", top.unit.format(amount)))
                .with(Role::Faint, &format!("{:>8}", percent(share(amount))));
            let Some(base) = base else { return line };
            line.with(Role::Plain, &format!(" {:>9}", top.unit.format_change(amount - base)))
        };
        let columns = [
            (row.flat, row.base.map(|base| base.flat), 10),
            (row.cumulative, row.base.map(|base| base.cumulative), 12),
        ];
        let line = columns.into_iter().fold(Line::default(), cells);
        line.with(Role::Plain, &format!("  {}", row.qualified))
    };
    let rest = || more(style, *left_out, "; see --limit").filter(|_| is_on_screen(Format::Text));

    let no_graph = Graph::default();
    let mut page = Page::new(&no_graph, style, stdout());
    page.note(Role::Plain, &summary)?;
    let change = if top.base_total.is_some() { "    change" } else { "" };
    let header =
        format!("{:>10}{:8}{change}{:>12}{:8}{change}  function", "flat", "", "cumulative", "");
    page.section(&header, || top.functions.iter().map(line).chain(rest()))?;
    page.finish()
}
