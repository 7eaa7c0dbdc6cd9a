//! `top`: a profile's costliest functions, under the names that the profile gives them.

use std::path::Path;

use anyhow::{Result, bail};
use serde::Serialize;

use crate::cli::arguments::{self, Format, Shared};
use crate::cli::page::{Line, Look, Page, Role, percent};
use crate::cli::progress::build_showing_progress;
use crate::cli::session::index_options;
use crate::cli::{json, tell};
use crate::config::{self, Config};
use crate::formats::profile::{Profile, Top, TopOrder};
use crate::graph::Graph;

#[derive(Serialize)]
struct Document {
    #[serde(flatten)]
    top: Top,
    sample_type: String,
    /// Of the samples, in the functions of the tree, if one was given.
    #[serde(skip_serializing_if = "Option::is_none")]
    matched_share: Option<f64>,
}

pub fn run(arguments: &arguments::Top, shared: &Shared) -> Result<()> {
    let (file, tree) = match (&shared.profile, &arguments.path) {
        (Some(file), tree) => (file, tree.as_deref()),
        (None, Some(file)) if !file.is_dir() => (file, None),
        (None, _) => bail!("`top` needs a profile; try --profile FILE"),
    };
    let profile = Profile::read(file, shared.sample_type.as_deref())?;
    profile.warning().inspect(|warning| tell(warning));
    let config = config::load(tree.unwrap_or(Path::new(".")))?;
    let look = Look::of_stdout(arguments.format, arguments.color, config.ascii);

    let mut top = profile.top(if arguments.cum { TopOrder::Cumulative } else { TopOrder::Flat });
    let left_out = top.functions.len().saturating_sub(look.row_limit(arguments.limit));
    top.functions.truncate(top.functions.len() - left_out);
    let matched_share =
        tree.map(|tree| matched_share(&profile, tree, shared, &config)).transpose()?;
    let document = Document { top, sample_type: profile.sample_type().to_owned(), matched_share };
    match look.format {
        Format::Json => json::print(&document),
        _ => print_table(&document, left_out, look),
    }
}

fn matched_share(profile: &Profile, tree: &Path, shared: &Shared, config: &Config) -> Result<f64> {
    let graph = build_showing_progress(&index_options(tree, shared, config))?;
    Ok(profile.lay_over(&graph).1.matched_share())
}

fn print_table(document: &Document, left_out: usize, look: Look) -> Result<()> {
    let Document { top, sample_type, matched_share } = document;
    let no_graph = Graph::default();
    let mut page = Page::new(&no_graph, look);
    let mut summary = format!("{sample_type}: {} in all", top.unit.format(top.total));
    if top.unit.is_edge_weight() {
        summary += "; these are weights of calls, not times";
    }
    if let Some(share) = matched_share {
        summary += &format!("; {} matched the tree", percent(*share));
    }
    page.push(Line::of(Role::Plain, &summary));
    page.heading(&format!("{:>10}{:8}{:>12}{:8}  function", "flat", "", "cumulative", ""));
    for row in &top.functions {
        let share = |amount: f64| if top.total == 0.0 { 0.0 } else { amount / top.total };
        let cells = |line: Line, (amount, width): (f64, usize)| {
            line.with(Role::Plain, &format!("{:>width$}", top.unit.format(amount)))
                .with(Role::Faint, &format!("{:>8}", percent(share(amount))))
        };
        let line = [(row.flat, 10), (row.cumulative, 12)].into_iter().fold(Line::default(), cells);
        page.push(line.with(Role::Plain, &format!("  {}", row.qualified)));
    }
    if look.is_on_screen {
        page.more(left_out, "; see --limit");
    }
    page.print()
}
