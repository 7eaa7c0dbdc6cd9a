//! What a command works on: the graph that its arguments describe, and the filter to see it by.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use etcetera::BaseStrategy;

use super::arguments::{Format, Hiding, Question, Shared};
use super::indexer::Indexer;
use super::page::{Line, OutputStyle, Page, more, print_json, stdout};
use super::tell;
use crate::cancel::CancelToken;
use crate::config::{self, Config};
use crate::formats::profile::Profile;
use crate::formats::symbol;
use crate::formats::trace::{self, MAX_TRACE_BYTES, Stack};
use crate::graph::{FunctionId, Graph};
use crate::lang::installed::Environment;
use crate::platform::files::absolute;
use crate::query::{self, Analysis, Filter, Input, Lookup, NoAnswer, json};
use crate::text::{self, counted};
use crate::workspace;

/// A longer list of functions of one name is of no help in choosing, and `find` prints them all.
const MAX_CANDIDATES: usize = 50;

pub struct Session {
    pub analysis: Analysis,
    pub style: OutputStyle,
    /// Nothing cancels it: a command is stopped by ending its process.
    pub cancel: CancelToken,
    input: Input,
    indexer: Indexer,
}

impl Session {
    pub fn open(question: &Question, shared: &Shared) -> Result<Session> {
        let config = config::load(&question.path)?;
        let session = Session::load(&question.path, shared, &config, &question.hiding)?;
        let style = OutputStyle::of_stdout(question.format, question.color, config.ascii);
        Ok(Session { style, ..session })
    }

    /// A session that prints plain text.
    pub fn load(path: &Path, shared: &Shared, config: &Config, hiding: &Hiding) -> Result<Session> {
        let options = index_options(path, shared, config);
        let input = Input::open(options, workspace::Lifetime::Brief, &shared.profile_options())?;
        input.profile().and_then(Profile::warning).inspect(|warning| tell(warning));
        let filter = Filter::new(hiding.kinds(), hiding.mute.iter().chain(&config.muted).cloned());
        let mut indexer = Indexer::default();
        let analysis = Analysis::new(input.load(|workspace| indexer.index(workspace))?, filter);
        input.warning(analysis.graph()).inspect(|warning| tell(warning));
        let cancel = CancelToken::default();
        query::unmatched_mutes(&analysis, &cancel)?.inspect(|warning| tell(warning));
        Ok(Session { analysis, style: OutputStyle::PLAIN, cancel, input, indexer })
    }

    /// Adds the calls inside the files of dependencies at `paths`. Ids change.
    pub fn open_dependencies(&mut self, paths: &[String]) -> Result<()> {
        self.analysis.snapshot = self.input.load(|_| self.indexer.open(paths))?.into();
        Ok(())
    }

    pub fn graph(&self) -> &Graph {
        self.analysis.graph()
    }

    pub fn wants_json(&self) -> bool {
        self.style.format == Format::Json
    }

    pub fn page(&self) -> Page<'_> {
        Page::new(self.graph(), self.style, stdout())
    }

    /// The one function that `query` names. The error lists the candidates, or the nearest names.
    pub fn function(&self, query: &str) -> Result<FunctionId> {
        self.look_up(query, "function", query::lookup)
    }

    /// Likewise, among functions, types, fields, variables and constants.
    pub fn symbol(&self, query: &str) -> Result<FunctionId> {
        self.look_up(query, "symbol", query::lookup_symbol)
    }

    pub fn ty(&self, query: &str) -> Result<FunctionId> {
        self.look_up(query, "type", query::lookup_type)
    }

    fn look_up(
        &self,
        query: &str,
        noun: &str,
        lookup: fn(&Graph, &str) -> Lookup,
    ) -> Result<FunctionId> {
        let anchored = anchor_file(query, self.graph().root());
        match lookup(self.graph(), &anchored) {
            Lookup::Found(function) => Ok(function),
            Lookup::Ambiguous(candidates) => {
                let list = self.offer("ambiguous", &candidates)?;
                let functions = counted(candidates.len(), noun);
                Err(anyhow!(
                    "`{query}` is ambiguous: it matches {functions}. \
                     Give more of the name, or FILE:LINE:\n{list}"
                ))
            }
            Lookup::Missing { nearest } => {
                let list = self.offer("no-match", &nearest)?;
                let why = query::why_missing(self.graph(), &anchored);
                let advice = match (why, list.as_str()) {
                    (None, "") if noun == "function" => "; try `callscope find`".to_owned(),
                    (None, "") => {
                        "; try `callscope find` with a `kind:` term, or `callscope grep`".to_owned()
                    }
                    (Some(why), "") => format!("; {why}"),
                    (None, _) => format!(". The nearest:\n{list}"),
                    (Some(why), _) => format!("; {why}. The nearest:\n{list}"),
                };
                Err(NoAnswer(format!("no {noun} matches `{query}`{advice}")).into())
            }
        }
    }

    /// Lists `functions` for a message, and for a program that asked for JSON prints them as that.
    fn offer(&self, error: &str, functions: &[FunctionId]) -> Result<String> {
        let graph = self.graph();
        if self.wants_json() {
            print_json(&json::failed_lookup(graph, error, functions))?;
        }
        let (shown, rest) = functions.split_at(functions.len().min(MAX_CANDIDATES));
        let mut list = Vec::new();
        Page::new(graph, OutputStyle::PLAIN, &mut list).paragraph(|| {
            let lines = shown.iter().map(|&id| Line::indented().definition(graph.function(id)));
            lines.chain(more(OutputStyle::PLAIN, rest.len(), ""))
        })?;
        Ok(String::from_utf8(list)?)
    }
}

pub fn index_options(path: &Path, shared: &Shared, config: &Config) -> workspace::Options {
    workspace::Options {
        path: path.to_owned(),
        entry_points: config.entry_points.clone(),
        rules: config.rules.clone(),
        no_ignore: shared.no_ignore,
        cache_folder: cache_folder().filter(|_| !shared.no_cache),
        target: shared.target.clone(),
        defined: shared.define.clone(),
        undefined: shared.undefine.clone(),
        include_folders: [&shared.include[..], &config.include_folders].concat(),
        excludes: [&config.excludes[..], &shared.exclude].concat(),
        languages: shared.lang.iter().map(|language| language.to_lowercase()).collect(),
        dependencies: (config.dependencies && !shared.no_dependencies).then(environment),
    }
}

/// The stacks in the file at `path`, which may be a pipe, or with `-`, on standard input.
pub fn read_trace(path: &Path) -> Result<Vec<Stack>> {
    let is_stdin = path == Path::new("-");
    let read = || -> Result<Vec<Stack>> {
        let input: Box<dyn Read> =
            if is_stdin { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
        let mut bytes = Vec::new();
        input.take(MAX_TRACE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        trace::read(&text::decode(&bytes))
    };
    read().with_context(
        || if is_stdin { "standard input".into() } else { path.display().to_string() },
    )
}

fn environment() -> Environment {
    let variables = std::env::vars_os()
        .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
    Environment::new(variables.collect())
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
        let (file, line) = symbol::split_file_and_line(query)?;
        let root = absolute(root).ok()?;
        let file = absolute(&root.join(file)).or_else(|_| absolute(Path::new(file))).ok()?;
        let folder = if root.is_dir() { &root } else { root.parent()? };
        Some(format!("{}:{line}", file.strip_prefix(folder).ok()?.to_str()?))
    };
    anchored().unwrap_or_else(|| query.to_owned())
}
