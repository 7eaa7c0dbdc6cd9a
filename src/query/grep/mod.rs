//! The lines of the tree that hold some text, each with the function around it.

mod formats;
mod scan;

use std::io;

use anyhow::{Result, anyhow};
use grep_regex::{RegexMatcher, RegexMatcherBuilder};
use grep_searcher::{Searcher, SearcherBuilder, Sink, SinkMatch};
use rayon::prelude::*;

use super::{Analysis, BlindSpot, Snapshot};
use crate::cancel::{CancelToken, Cancellable};
use crate::graph::{FileId, FunctionId, Location};
use crate::search::regex_error_cause;
use crate::text::{self, grouped};
use formats::LogLine;
use scan::{Found, Pattern, find_functions, is_in_test, scan};

/// Bounds the memory that a pattern such as `.` takes.
pub const MAX_HITS: usize = 1_000_000;

pub struct TextSearch<'a> {
    /// A regular expression, or a line of a log.
    pub pattern: &'a str,
    pub ignores_case: bool,
    /// The search stops once it has this many lines.
    pub limit: usize,
}

#[derive(Clone, Debug)]
pub struct Hit {
    /// `None` outside any function.
    pub function: Option<FunctionId>,
    pub location: Location,
    pub byte_column: u16,
    /// The line, without its indentation.
    pub text: String,
}

#[derive(Default)]
pub struct Hits {
    /// By path and line. Format strings come first, from the one that fits best.
    pub lines: Vec<Hit>,
    /// How many more are in functions that the filter hides.
    pub hidden: usize,
    pub blind_spots: Vec<BlindSpot>,
}

/// If a pattern of several words stands nowhere but in tests, it is taken for a line of a log, and
/// the format strings that may have made it are found.
pub fn grep(analysis: &Analysis, search: &TextSearch<'_>, cancel: &CancelToken) -> Result<Hits> {
    let graph = analysis.graph();
    // Bars with spaces around them part the fields of a log, and are seldom meant as "or".
    let has_fields = search.pattern.contains(" | ") || search.pattern.contains(" || ");
    let pattern = if has_fields { &regex::escape(search.pattern) } else { search.pattern };
    let matcher = matcher(pattern, search.ignores_case);
    let log = LogLine::new(search.pattern);
    let words = log.as_ref().map(|it| self::matcher(&it.words_pattern(), false)).transpose()?;
    let may_be_format = |line: &str| log.as_ref().is_some_and(|it| it.may_come_from(line));
    let Found { direct: mut lines, mut formats, unread } = scan(
        graph,
        matcher.as_ref().ok().map(|it| Pattern { matcher: it.clone(), keep: &|_| true }),
        words.map(|matcher| Pattern { matcher, keep: &may_be_format }),
        search.limit,
        cancel,
    )?;
    let cut =
        || BlindSpot::new(format!("The search stopped after {} lines", grouped(search.limit)));
    let mut blind_spots = Vec::from_iter((lines.len() > search.limit).then(cut));
    let unread = unread.into_iter().map(|it| graph.path(it).to_owned());
    blind_spots.extend(BlindSpot::counting("file", ["could not be read"; 2], unread));
    lines.truncate(search.limit);
    find_functions(graph, &mut lines);

    let is_test = |hit: &Hit| is_in_test(graph, hit);
    if let Some(log) = log.as_ref().filter(|_| lines.iter().all(is_test)) {
        formats.truncate(search.limit);
        formats.retain(|it| !lines.iter().any(|hit| hit.location == it.location));
        find_functions(graph, &mut formats);
        lines.splice(..0, log.best(formats, is_test));
    }
    if lines.is_empty() {
        matcher?;
    }
    let found = lines.len();
    lines.retain(|hit| hit.function.is_none_or(|it| analysis.shows(it)));
    Ok(Hits { hidden: found - lines.len(), lines, blind_spots })
}

/// Those of the files that pass `test` which may hold any of `words`.
pub(super) fn files_holding(
    snapshot: &Snapshot,
    words: &[String],
    test: impl Fn(FileId) -> bool,
    cancel: &CancelToken,
) -> Cancellable<Vec<FileId>> {
    let graph = &snapshot.graph;
    let files =
        graph.files().filter(|&it| !words.is_empty() && graph.line_count(it) > 0 && test(it));
    let files = Vec::from_iter(files);
    // Only so many words fail that most files would hold one anyway.
    let Ok(matcher) = RegexMatcherBuilder::new().word(true).fixed_strings(true).build_many(words)
    else {
        return Ok(files);
    };
    let tools = || (SearcherBuilder::new().line_number(false).build(), matcher.clone());
    let found = files.par_iter().with_min_len(32).map_init(tools, |(searcher, matcher), &file| {
        cancel.check()?;
        let mut sink = FirstMatch(false);
        _ = text::open_regular(&graph.absolute_path(file))
            .and_then(|it| searcher.search_file(&*matcher, &it, &mut sink));
        Ok((sink.0 || snapshot.is_unsaved(file)).then_some(file))
    });
    found.filter_map(Result::transpose).collect()
}

struct FirstMatch(bool);

impl Sink for FirstMatch {
    type Error = io::Error;

    fn matched(&mut self, _: &Searcher, _: &SinkMatch<'_>) -> io::Result<bool> {
        self.0 = true;
        Ok(false)
    }
}

fn matcher(pattern: &str, ignores_case: bool) -> Result<RegexMatcher> {
    let mut builder = RegexMatcherBuilder::new();
    builder.multi_line(true).crlf(true).case_insensitive(ignores_case);
    // Its own message is about the pattern as it has wrapped it.
    let cause = |error: &grep_regex::Error| match regex::Regex::new(pattern) {
        Err(plain) => regex_error_cause(&plain),
        Ok(_) => error.to_string(),
    };
    builder.build(pattern).map_err(|error| anyhow!("bad regex `{pattern}`: {}", cause(&error)))
}
