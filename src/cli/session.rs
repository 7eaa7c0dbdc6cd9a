//! What a command works on: the graph that its arguments describe, and the filter to see it by.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use etcetera::BaseStrategy;
use serde_json::json;

use super::arguments::{Format, Hiding, Question, Shared};
use super::page::{Line, Look, Page};
use super::progress::build_showing_progress;
use super::{NoAnswer, json, tell};
use crate::config::{self, Config};
use crate::formats::profile::Profile;
use crate::graph::cost::Costs;
use crate::graph::{FunctionId, Graph};
use crate::platform::files::absolute;
use crate::query::{self, Filter, Lookup};
use crate::text::counted;
use crate::workspace;

/// A longer list of namesakes is of no help in choosing, and `find` prints them all.
const MAX_CANDIDATES: usize = 50;

pub struct Session {
    /// Never freed: the process ends with the command, and the system does it at once.
    pub graph: &'static Graph,
    pub costs: Option<Costs>,
    pub filter: Filter,
    pub look: Look,
}

impl Session {
    pub fn open(question: &Question, shared: &Shared) -> Result<Session> {
        let config = config::load(&question.path)?;
        let mut session = Session::load(&question.path, shared, &config, &question.hiding)?;
        config.muted.iter().for_each(|name| session.filter.mute(name));
        session.look = Look::of_stdout(question.format, question.color, config.ascii);
        Ok(session)
    }

    /// A session that prints plain text, and hides only what `hiding` says.
    pub fn load(path: &Path, shared: &Shared, config: &Config, hiding: &Hiding) -> Result<Session> {
        let (graph, costs) = graph_and_costs(path, shared, config)?;
        let mut filter = Filter { hidden: hiding.kinds().collect(), ..Filter::default() };
        hiding.mute.iter().for_each(|name| filter.mute(name));
        Ok(Session { graph: Box::leak(Box::new(graph)), costs, filter, look: Look::PLAIN })
    }

    pub fn wants_json(&self) -> bool {
        self.look.format == Format::Json
    }

    pub fn page(&self) -> Page<'static> {
        Page::new(self.graph, self.look)
    }

    /// The one function that `query` names. The error lists the candidates, or the nearest names.
    pub fn function(&self, query: &str) -> Result<FunctionId> {
        match query::lookup(self.graph, &anchor_file(query, self.graph.root())) {
            Lookup::Found(function) => Ok(function),
            Lookup::Ambiguous(candidates) => {
                let list = self.offer("ambiguous", &candidates)?;
                let functions = counted(candidates.len(), "function");
                Err(anyhow!(
                    "`{query}` is ambiguous: it matches {functions}. \
                     Give more of the name, or FILE:LINE:\n{list}"
                ))
            }
            Lookup::Missing { nearest } => {
                let list = self.offer("no-match", &nearest)?;
                let advice = match list.as_str() {
                    "" => "; try `callscope find`".to_owned(),
                    _ => format!(". The nearest:\n{list}"),
                };
                Err(NoAnswer(format!("no function matches `{query}`{advice}")).into())
            }
        }
    }

    /// Lists `functions` for a message, and for a program that asked for JSON prints them as that.
    fn offer(&self, error: &str, functions: &[FunctionId]) -> Result<String> {
        if self.wants_json() {
            let candidates = json::functions(self.graph, functions);
            json::print(&json!({"error": error, "candidates": candidates}))?;
        }
        let mut page = Page::new(self.graph, Look::PLAIN);
        for &function in functions.iter().take(MAX_CANDIDATES) {
            page.push(Line::indented().definition(self.graph.function(function)));
        }
        page.more(functions.len().saturating_sub(MAX_CANDIDATES), "");
        let mut list = Vec::new();
        page.write(&mut list)?;
        Ok(String::from_utf8(list)?)
    }
}

fn graph_and_costs(
    path: &Path,
    shared: &Shared,
    config: &Config,
) -> Result<(Graph, Option<Costs>)> {
    let sample_type = shared.sample_type.as_deref();
    // A bad profile is reported before the wait for the index.
    let overlay =
        shared.profile.as_ref().map(|file| Profile::read(file, sample_type)).transpose()?;
    let (graph, costs) = match (overlay, Profile::open(path, sample_type)?) {
        (Some(profile), _) => {
            profile.warning().inspect(|warning| tell(warning));
            profile.lay_over(&build_showing_progress(&index_options(path, shared, config))?)
        }
        (None, Some(profile)) => {
            profile.warning().inspect(|warning| tell(warning));
            profile.to_graph()
        }
        (None, None) => {
            return Ok((build_showing_progress(&index_options(path, shared, config))?, None));
        }
    };
    Ok((graph, Some(costs)))
}

pub fn index_options(path: &Path, shared: &Shared, config: &Config) -> workspace::Options {
    workspace::Options {
        path: path.to_owned(),
        entry_points: config.entry_points.clone(),
        no_ignore: shared.no_ignore,
        cache_folder: cache_folder().filter(|_| !shared.no_cache),
        target: shared.target.clone(),
        defined: shared.define.clone(),
        undefined: shared.undefine.clone(),
        include_folders: [&shared.include[..], &config.include_folders].concat(),
        excludes: [&config.excludes[..], &shared.exclude].concat(),
        languages: shared.lang.iter().map(|language| language.to_lowercase()).collect(),
    }
}

fn cache_folder() -> Option<PathBuf> {
    match std::env::var_os("CALLSCOPE_CACHE_DIR").filter(|folder| !folder.is_empty()) {
        Some(folder) => Some(folder.into()),
        None => Some(etcetera::choose_base_strategy().ok()?.cache_dir().join("callscope")),
    }
}

/// Editors and shells give `FILE:LINE` from the working folder, perhaps through a link or `..`.
/// This restates such a FILE from `root`, unless it already names a file there.
pub fn anchor_file(query: &str, root: &Path) -> String {
    let anchored = || {
        let (file, line) = query::split_file_and_line(query)?;
        let root = absolute(root).ok()?;
        let file = absolute(&root.join(file)).or_else(|_| absolute(Path::new(file))).ok()?;
        let folder = if root.is_dir() { &root } else { root.parent()? };
        Some(format!("{}:{line}", file.strip_prefix(folder).ok()?.to_str()?))
    };
    anchored().unwrap_or_else(|| query.to_owned())
}
