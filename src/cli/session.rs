//! What a command works on: the graph that its arguments describe, and the filter to see it by.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use etcetera::BaseStrategy;

use super::arguments::{Format, Hiding, Question, Shared};
use super::indexer::Indexer;
use super::output::{self, Stdout, print_json, stdout};
use crate::cancel::CancelToken;
use crate::config::{self, Config};
use crate::formats::profile::Profile;
use crate::formats::symbol;
use crate::formats::trace::{self, MAX_TRACE_BYTES, Stack};
use crate::graph::{FunctionId, Graph};
use crate::lang::installed::Environment;
use crate::platform::files::absolute;
use crate::query::{self, Analysis, Input, json};
use crate::report::{self, OutputStyle, Page, Sought, tell};
use crate::{text, workspace};

pub struct Session {
    pub analysis: Analysis,
    pub format: Format,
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
        let style = output::style(question.format, question.color, config.ascii);
        Ok(Session { format: question.format, style, ..session })
    }

    /// A session that prints plain text.
    pub fn load(path: &Path, shared: &Shared, config: &Config, hiding: &Hiding) -> Result<Session> {
        let options = index_options(path, shared, config);
        let input = Input::open(options, workspace::Lifetime::Brief, &shared.profile_options())?;
        input.profile().and_then(Profile::warning).inspect(|warning| tell(warning));
        let filter = hiding.filter(config);
        let mut indexer = Indexer::default();
        let analysis = Analysis::new(input.load(|workspace| indexer.index(workspace))?, filter);
        input.warning(analysis.graph()).inspect(|warning| tell(warning));
        let cancel = CancelToken::default();
        query::unmatched_mutes(&analysis, &cancel)?.inspect(|warning| tell(warning));
        Ok(Session {
            analysis,
            format: Format::Text,
            style: OutputStyle::PLAIN,
            cancel,
            input,
            indexer,
        })
    }

    /// Adds the calls inside dependencies, down to `depth` below `root`. Ids change, so it returns
    /// the new one of `root`.
    pub fn open_dependencies(&mut self, mut root: FunctionId, depth: usize) -> Result<FunctionId> {
        let open = |paths: &[String]| {
            let snapshot = self.input.load(|_| self.indexer.open(paths))?;
            Ok(Analysis::new(snapshot, self.analysis.filter.clone()))
        };
        (self.analysis, root) =
            query::open_dependencies(self.analysis.clone(), root, depth, open, &self.cancel)?;
        Ok(root)
    }

    pub fn graph(&self) -> &Graph {
        self.analysis.graph()
    }

    pub fn wants_json(&self) -> bool {
        self.format == Format::Json
    }

    pub fn page(&self) -> Page<'_, Stdout> {
        Page::new(self.graph(), self.style, stdout())
    }

    pub fn function(&self, name: &str) -> Result<FunctionId> {
        self.look_up(name, Sought::Function)
    }

    /// The one symbol that has `name`. The error lists the candidates, or the nearest names. A
    /// program that asked for JSON gets them as that, too.
    pub fn look_up(&self, name: &str, sought: Sought) -> Result<FunctionId> {
        let graph = self.graph();
        report::look_up(graph, &anchor_file(name, graph.root()), sought, self.style).or_else(
            |failure| {
                if self.wants_json() {
                    print_json(&json::failed_lookup(graph, failure.code, &failure.candidates))?;
                }
                Err(failure.error)
            },
        )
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
        unsaved: workspace::Unsaved::default(),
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
    Environment::new(crate::platform::variables().collect())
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
