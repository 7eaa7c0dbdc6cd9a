//! The command line. These definitions feed the parser, `--help`, completions and the man page.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ColorChoice, Parser, Subcommand, ValueEnum, ValueHint};

use crate::config::Config;
use crate::query::{Filter, Noise, ProfileOptions};

/// Deep enough to see past a wrapper, and shallow enough to read.
pub const DEFAULT_DEPTH: usize = 3;

const EXAMPLES: &str = "\
Examples:
  callscope                                   Explore the current folder
  callscope --at src/server.go:120            Start on the function around a line
  callscope callers Server.Serve              Who calls this?
  callscope callees Serve --reaching Write    Which of its calls end in Write?
  callscope path main fsync                   How do we get from here to there?
  callscope uses Server.timeout --writes      Who sets this field?
  callscope grep 'user 42 not found'          Which function logged this?
  callscope trace crash.log                   Where in the tree is this stack?
  callscope packages --hide tests             Which package calls which?
  callscope impact --since main               What does my branch touch?
  callscope export --root Serve --format dot | dot -Tsvg > serve.svg

FUNCTION is a name, any tail of a qualified name, name(int, String) for one overload,
or FILE:LINE for the function around that line.

The exit status is 0 for an answer, 1 when no function matches or no path exists, and
2 for an error or an ambiguous FUNCTION.";

/// Explore a call graph in the terminal, with no build, language server or set-up
#[derive(Debug, Parser)]
#[command(name = "callscope", version, after_help = EXAMPLES, max_term_width = 100)]
#[command(override_usage = "callscope [OPTIONS] [PATH]\n       callscope <COMMAND> [OPTIONS] ...")]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub explorer: Explorer,
    #[command(flatten)]
    pub shared: Shared,
}

#[derive(Debug, Default, PartialEq, Args)]
pub struct Explorer {
    /// A folder, a source file, a graph file or a profile [default: .]
    pub path: Option<PathBuf>,
    /// Start on this function
    #[arg(long, value_name = "FUNCTION")]
    pub at: Option<String>,
    /// Start on the stack trace in this file, or with -, on standard input
    #[arg(long, value_name = "FILE", conflicts_with = "at")]
    pub trace: Option<PathBuf>,
    /// Print the chosen row's file:line and exit; the status is 130 if cancelled
    #[arg(long)]
    pub pick: bool,
    /// Mark the functions that changed since this git revision
    #[arg(long, value_name = "REV")]
    pub since: Option<String>,
    #[command(flatten)]
    pub hiding: Hiding,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Reading the tree")]
pub struct Shared {
    /// Leave out files that match, in the syntax of .gitignore
    #[arg(long, global = true, value_name = "GLOB")]
    pub exclude: Vec<String>,
    /// Read only these languages
    #[arg(long, global = true, value_name = "LANGUAGE", value_delimiter = ',')]
    pub lang: Vec<String>,
    /// Read files that ignore rules hide, too
    #[arg(long, global = true)]
    pub no_ignore: bool,
    /// Leave dependencies and standard libraries unread, for the same graph on every machine
    #[arg(long, global = true)]
    pub no_dependencies: bool,
    /// Neither read nor write the cache, which CALLSCOPE_CACHE_DIR moves
    #[arg(long, global = true)]
    pub no_cache: bool,
    /// Prefer the variants for this platform, such as windows/amd64 [default: the host]
    #[arg(long, global = true, value_name = "OS/ARCH", value_parser = platform)]
    pub target: Option<String>,
    /// Take a build macro, tag or feature as set
    #[arg(short = 'D', long, global = true, value_name = "NAME[=VALUE]")]
    pub define: Vec<String>,
    /// Take a build macro, tag or feature as not set
    #[arg(short = 'U', long, global = true, value_name = "NAME")]
    pub undefine: Vec<String>,
    /// Look for included files here too, relative to PATH
    #[arg(short = 'I', long, global = true, value_name = "FOLDER", value_hint = ValueHint::DirPath)]
    pub include: Vec<String>,
    /// Lay measured cost on the graph: pprof, perf script, .cpuprofile, speedscope, callgrind,
    /// cProfile, Go PGO or folded stacks
    #[arg(long, global = true, value_name = "FILE")]
    pub profile: Option<PathBuf>,
    /// Compare the profile with this earlier one
    #[arg(long, global = true, value_name = "FILE")]
    pub base: Option<PathBuf>,
    /// Which of a profile's measures to use, such as inuse_space
    #[arg(long, global = true, value_name = "TYPE")]
    pub sample_type: Option<String>,
}

impl Shared {
    pub fn profile_options(&self) -> ProfileOptions {
        ProfileOptions {
            file: self.profile.clone(),
            base: self.base.clone(),
            sample_type: self.sample_type.clone(),
        }
    }
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// List the functions that match a fuzzy query, best first
    #[command(after_help = "Examples:\n  callscope find 'srv serve'\n  \
        callscope find '^net/http tag:exported !test'\n  callscope find 're:Read(At|From)$'")]
    Find(Find),
    /// Print what a function calls, as a tree
    #[command(after_help = "Examples:\n  callscope callees Server.Serve --depth 2\n  \
        callscope callees main --reaching syscall.Write --hide references")]
    Callees(Callees),
    /// Print what calls a function, as a tree
    #[command(after_help = "Examples:\n  callscope callers src/server.go:120 --hide tests\n  \
        vim -q <(callscope callers Serve --depth 1 --format vimgrep)")]
    Callers(Tree),
    /// Print the most believable chains of calls from one function to another
    #[command(after_help = "Examples:\n  callscope path main fsync --exact --limit 1\n  \
        callscope path main fsync --via Store.save --avoid file:vendor/")]
    Path(Path),
    /// Print how the entry points reach a function
    Why(Why),
    /// List who writes and reads a field, variable or constant, or constructs and mentions a type
    #[command(after_help = "Examples:\n  callscope uses Server.timeout --writes --context\n  \
        callscope uses config.go:14")]
    Uses(Uses),
    /// Print a type's supertypes, subtypes and members
    Types(Types),
    /// List the lines that match a regular expression, or that printed a line of a log
    #[command(after_help = "Examples:\n  callscope grep 'O_(SYNC|DIRECT)' --hide tests\n  \
        callscope grep 'user 42 not found'")]
    Grep(Grep),
    /// Print a stack trace with each frame's function and line in the tree
    #[command(after_help = "Examples:\n  callscope trace crash.log --context\n  \
        go test ./... 2>&1 | callscope trace -")]
    Trace(Trace),
    /// Print which package calls which, in layers, and the cycles between them
    #[command(after_help = "Examples:\n  callscope packages --hide tests\n  \
        callscope packages --hide tests --format dot | dot -Tsvg > packages.svg")]
    Packages(Packages),
    /// List the groups of functions that call themselves
    Cycles(Cycles),
    /// List the functions that no entry point, test, export or reference reaches
    Unused(Unused),
    /// List what changed since a git revision, what calls it, and the tests to run
    #[command(after_help = "Examples:\n  callscope impact --since HEAD\n  \
        callscope impact --since main...HEAD --depth 2\n  \
        callscope impact --since main...HEAD --commands > tests.sh && sh -e tests.sh\n  \
        callscope impact --since main...HEAD --format markdown")]
    Impact(Impact),
    /// Print the size of the graph, how much of it is bound, and what was skipped
    Stats(Stats),
    /// List a profile's costliest functions
    #[command(after_help = "Examples:\n  callscope top --profile cpu.pb.gz --cum\n  \
        callscope top heap.pb.gz --sample-type inuse_space")]
    Top(Top),
    /// Write the graph, or a part of it, for other programs
    #[command(after_help = "Examples:\n  callscope export > graph.json\n  \
        callscope export --root Serve --depth 2 --format mermaid")]
    Export(Export),
    /// Answer a coding agent over the Model Context Protocol, on standard input and output
    Mcp(Mcp),
    /// Answer an editor over the Language Server Protocol, on standard input and output
    Lsp(Lsp),
    /// Print a script that completes callscope's arguments in a shell
    Completions { shell: clap_complete::Shell },
    /// Print the man page
    Man,
}

#[derive(Debug, Args)]
pub struct Find {
    /// Terms as in fzf ('exact ^prefix suffix$ !not), and file: lang: tag: kind: dep: re: text:
    pub query: String,
    /// Print at most N [default: 30 on a terminal, else all]
    #[arg(long, value_name = "N")]
    pub limit: Option<NonZeroUsize>,
    #[command(flatten)]
    pub question: Question,
}

#[derive(Debug, Args)]
pub struct Tree {
    /// A name, a tail of a qualified name, or FILE:LINE
    pub function: String,
    /// Go N calls deep [default: 3]
    #[arg(long, value_name = "N")]
    pub depth: Option<usize>,
    /// Keep the branches that lead to this name, regular expression or file: lang: tag: query
    #[arg(long, value_name = "PATTERN")]
    pub reaching: Option<String>,
    /// List every candidate of an unresolved call, and every possible caller
    #[arg(long)]
    pub possible: bool,
    #[command(flatten)]
    pub context: Context,
    #[command(flatten)]
    pub question: Question,
}

#[derive(Debug, Args)]
pub struct Callees {
    #[command(flatten)]
    pub tree: Tree,
    /// Go on below functions outside the tree, where their source is installed
    #[arg(long)]
    pub into_dependencies: bool,
}

#[derive(Debug, Args)]
pub struct Path {
    /// The function to start from
    pub from: String,
    #[command(flatten)]
    pub destination: Why,
}

#[derive(Debug, Args)]
pub struct Why {
    /// The function to get to
    pub to: String,
    /// Pass through this function; several are passed in the order given
    #[arg(long, value_name = "FUNCTION")]
    pub via: Vec<String>,
    /// Pass through nothing that matches this name, regular expression or file: lang: tag: query
    #[arg(long, value_name = "PATTERN")]
    pub avoid: Vec<String>,
    /// Print at most N chains
    #[arg(long, value_name = "N", default_value = "3")]
    pub limit: NonZeroUsize,
    #[command(flatten)]
    pub context: Context,
    #[command(flatten)]
    pub question: Question,
}

#[derive(Debug, Args)]
pub struct Uses {
    /// A name, a tail of a qualified name, FILE:NAME, or the FILE:LINE of its declaration
    pub symbol: String,
    /// List only the assignments to it
    #[arg(long)]
    pub writes: bool,
    #[command(flatten)]
    pub context: Context,
    #[command(flatten)]
    pub question: Question,
}

#[derive(Debug, Args)]
pub struct Types {
    /// A name, a tail of a qualified name, FILE:NAME, or the FILE:LINE of its declaration
    #[arg(value_name = "TYPE")]
    pub ty: String,
    #[command(flatten)]
    pub question: Question,
}

#[derive(Debug, Args)]
pub struct Grep {
    /// A regular expression, or a line as a program printed it
    pub regex: String,
    /// Match capitals and small letters alike
    #[arg(short, long)]
    pub ignore_case: bool,
    #[command(flatten)]
    pub question: Question,
}

#[derive(Debug, Args)]
pub struct Trace {
    /// Any text that holds a stack trace, or - for standard input
    pub file: PathBuf,
    #[command(flatten)]
    pub context: Context,
    #[command(flatten)]
    pub question: Question,
}

#[derive(Debug, Args)]
pub struct Context {
    /// Print each site's line of source under its row
    #[arg(long)]
    pub context: bool,
}

#[derive(Debug, Args)]
#[command(mut_arg("format", |it| it
    .help("How to print the answer")
    .value_parser(formats(&["text", "json", "dot", "mermaid"]))))]
pub struct Packages {
    #[command(flatten)]
    pub question: Question,
}

#[derive(Debug, Args)]
pub struct Cycles {
    /// Follow dispatch and references too, not only direct calls
    #[arg(long)]
    pub dispatch: bool,
    #[command(flatten)]
    pub question: Question,
}

#[derive(Debug, Args)]
pub struct Unused {
    /// Do not count being exported as a use, as suits an application
    #[arg(long)]
    pub no_exports: bool,
    #[command(flatten)]
    pub question: Question,
}

#[derive(Debug, Args)]
#[command(mut_arg("format", |it| it.value_parser(formats(&["text", "json", "vimgrep", "markdown"]))))]
pub struct Impact {
    /// A commit, branch or tag; uncommitted edits and untracked files count too. Or a range of
    /// commits, A..B or A...B, where B is checked out
    #[arg(long, value_name = "REV")]
    pub since: String,
    /// List all within N steps of a change [default: the nearest 30 callers and tests]
    #[arg(long, value_name = "N")]
    pub depth: Option<u32>,
    /// Print only shell commands that run the affected tests from PATH, one a line
    #[arg(long, conflicts_with_all = ["format", "depth"])]
    pub commands: bool,
    #[command(flatten)]
    pub question: Question,
}

#[derive(Debug, Args)]
pub struct Stats {
    /// List N of the most called functions, and N of the widest
    #[arg(long, value_name = "N", default_value_t = 10)]
    pub limit: usize,
    #[command(flatten)]
    pub question: Question,
}

#[derive(Debug, Args)]
pub struct Top {
    /// The source that --profile was measured on, or the profile itself
    pub path: Option<PathBuf>,
    /// Order by cumulative cost, not flat
    #[arg(long)]
    pub cum: bool,
    /// Print at most N [default: 30 on a terminal, else all]
    #[arg(long, value_name = "N")]
    pub limit: Option<NonZeroUsize>,
    /// How to print the table
    #[arg(long, default_value = "text", value_parser = formats(&["text", "json"]))]
    pub format: Format,
    /// When to use colour
    #[arg(long, value_name = "WHEN", default_value = "auto")]
    pub color: ColorChoice,
}

#[derive(Debug, Args)]
pub struct Export {
    /// A folder, a source file, a graph file or a profile
    #[arg(default_value = ".")]
    pub path: PathBuf,
    /// What to write
    #[arg(long, default_value = "json")]
    pub format: ExportFormat,
    /// Write only what this function calls
    #[arg(long, value_name = "FUNCTION")]
    pub root: Option<String>,
    /// Go N calls from the root [default: 3]
    #[arg(long, value_name = "N", requires = "root")]
    pub depth: Option<usize>,
    /// Go from the root to its callers, not its callees
    #[arg(long, requires = "root")]
    pub callers: bool,
    #[command(flatten)]
    pub hiding: Hiding,
}

#[derive(Debug, Args)]
pub struct Mcp {
    /// The folder to answer about
    #[arg(default_value = ".")]
    pub path: PathBuf,
    #[command(flatten)]
    pub hiding: Hiding,
}

#[derive(Debug, Args)]
pub struct Lsp {
    /// Has no effect. Some editors add it to every server's command.
    #[arg(long, hide = true)]
    stdio: bool,
    #[command(flatten)]
    pub hiding: Hiding,
}

// What every question takes. It is flattened last, so that PATH is the last positional argument.
#[derive(Debug, Args)]
pub struct Question {
    /// A folder, a source file, a graph file or a profile
    #[arg(default_value = ".")]
    pub path: PathBuf,
    /// How to print the answer; vimgrep feeds an editor's quickfix list
    #[arg(long, default_value = "text", value_parser = formats(&["text", "json", "vimgrep"]))]
    pub format: Format,
    /// When to use colour
    #[arg(long, value_name = "WHEN", default_value = "auto")]
    pub color: ColorChoice,
    #[command(flatten)]
    pub hiding: Hiding,
}

#[derive(Debug, Default, PartialEq, Args)]
#[command(next_help_heading = "Less noise")]
pub struct Hiding {
    /// Use only the calls that the language's rules bind; short for --hide doubtful
    #[arg(long)]
    pub exact: bool,
    /// Leave out these kinds of function or call
    #[arg(long, value_name = "KINDS", value_delimiter = ',', value_parser = noise())]
    pub hide: Vec<Noise>,
    /// Leave out this function, class or package
    #[arg(long, value_name = "NAME")]
    pub mute: Vec<String>,
}

impl Hiding {
    pub fn kinds(&self) -> impl Iterator<Item = Noise> {
        self.hide.iter().copied().chain(self.exact.then_some(Noise::Doubtful))
    }

    /// With the names that the settings mute.
    pub fn filter(&self, config: &Config) -> Filter {
        Filter::new(self.kinds(), self.mute.iter().chain(&config.muted).cloned())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Text,
    Json,
    Vimgrep,
    Markdown,
    Dot,
    Mermaid,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum ExportFormat {
    Json,
    Dot,
    Mermaid,
    Csv,
    /// CSV of every use of a type, field, variable or constant
    Uses,
}

/// Takes only the formats that a command has.
fn formats(names: &'static [&'static str]) -> impl TypedValueParser<Value = Format> {
    PossibleValuesParser::new(names).try_map(|name| Format::from_str(&name, false))
}

fn noise() -> impl TypedValueParser<Value = Noise> {
    PossibleValuesParser::new(Noise::ALL.map(Noise::name))
        .try_map(|name| Noise::ALL.into_iter().find(|noise| noise.name() == name).ok_or("unknown"))
}

fn platform(text: &str) -> Result<String, &'static str> {
    match text.split('/').collect::<Vec<_>>()[..] {
        [os, arch] if !os.is_empty() && !arch.is_empty() => Ok(text.to_owned()),
        _ => Err("expected OS/ARCH, such as linux/amd64"),
    }
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    #[test]
    fn no_two_arguments_clash() {
        super::Arguments::command().debug_assert();
    }
}
