//! The lines of the tree that hold some text, each with the function around it.

mod formats;

use std::io;

use anyhow::{Result, anyhow};
use grep_matcher::{LineTerminator, Matcher};
use grep_regex::{RegexMatcher, RegexMatcherBuilder};
use grep_searcher::{Searcher, SearcherBuilder, Sink, SinkMatch, sinks};
use rayon::prelude::*;

use super::places::Places;
use super::{Analysis, BlindSpot, Snapshot};
use crate::cancel::{CancelToken, Cancellable};
use crate::graph::{FileId, FunctionId, Graph, Location, Tags};
use crate::search::regex_error_cause;
use crate::text::{self, grouped};
use formats::LogLine;

/// Bounds the memory that a pattern such as `.` takes.
pub const MAX_HITS: usize = 1_000_000;
/// Files that are searched between two looks at the limit.
const FILES_IN_BATCH: usize = 1024;
/// Of a longer line, only this much around the match is kept.
const MAX_LINE_BYTES: usize = 400;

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
    let scan_all = |it| scan(graph, it, &|_| true, search.limit, cancel);
    let mut hits = matcher.as_ref().ok().map(scan_all).transpose()?.unwrap_or_default();

    let is_test = |hit: &Hit| hit.function.is_some_and(|it| graph.function(it).is(Tags::TEST));
    if let Some(log) = LogLine::new(search.pattern).filter(|_| hits.lines.iter().all(is_test)) {
        let words = self::matcher(&log.words_pattern(), false)?;
        let found = scan(graph, &words, &|line| log.may_come_from(line), search.limit, cancel)?;
        let others = found
            .lines
            .into_iter()
            .filter(|it| !hits.lines.iter().any(|hit| hit.location == it.location));
        let mut best = log.best(others.collect(), is_test);
        best.append(&mut hits.lines);
        hits.lines = best;
    }
    if hits.lines.is_empty() {
        matcher?;
    }
    let found = hits.lines.len();
    hits.lines.retain(|hit| hit.function.is_none_or(|it| analysis.shows(it)));
    Ok(Hits { hidden: found - hits.lines.len(), ..hits })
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

fn scan(
    graph: &Graph,
    matcher: &RegexMatcher,
    keep: &(dyn Fn(&str) -> bool + Sync),
    limit: usize,
    cancel: &CancelToken,
) -> Cancellable<Hits> {
    // A graph that came from a saved model has files with no lines.
    let files = Vec::from_iter(graph.files().filter(|&it| graph.line_count(it) > 0));
    let (mut lines, mut unread) = (Vec::new(), Vec::new());
    for batch in files.chunks(FILES_IN_BATCH) {
        // A matcher that threads share would make them wait for its scratch space.
        let tools = || {
            (
                SearcherBuilder::new().line_terminator(LineTerminator::crlf()).build(),
                matcher.clone(),
            )
        };
        let found =
            batch.par_iter().with_min_len(32).map_init(tools, |(searcher, matcher), &file| {
                cancel.check().map(|()| (file, scan_file(graph, file, searcher, matcher, keep)))
            });
        for (file, found) in found.collect::<Cancellable<Vec<_>>>()? {
            match found {
                Ok(mut found) => lines.append(&mut found),
                Err(_) => unread.push(graph.path(file).to_owned()),
            }
        }
        if lines.len() > limit {
            break;
        }
    }
    let is_cut = lines.len() > limit;
    lines.truncate(limit);
    let places = Places::new(graph, lines.iter().map(|it| it.location.file));
    lines.par_iter_mut().for_each(|it| it.function = places.around(it.location).first().copied());

    let cut = || BlindSpot::new(format!("The search stopped after {} lines", grouped(limit)));
    let unread = BlindSpot::counting("file", ["could not be read"; 2], unread);
    Ok(Hits { lines, hidden: 0, blind_spots: is_cut.then(cut).into_iter().chain(unread).collect() })
}

fn scan_file(
    graph: &Graph,
    file: FileId,
    searcher: &mut Searcher,
    matcher: &RegexMatcher,
    keep: &dyn Fn(&str) -> bool,
) -> io::Result<Vec<Hit>> {
    let mut hits = Vec::new();
    let sink = sinks::Lossy(|number, line: &str| {
        let column = matcher.find(line.as_bytes())?.map_or(0, |it| it.start());
        let start =
            if line.len() > MAX_LINE_BYTES { column.saturating_sub(MAX_LINE_BYTES / 4) } else { 0 };
        let text = &line
            [line.floor_char_boundary(start)..line.floor_char_boundary(start + MAX_LINE_BYTES)];
        if keep(text) {
            let location = Location { file, line: number as u32 };
            let byte_column = column.try_into().unwrap_or(0);
            hits.push(Hit { function: None, location, byte_column, text: text.trim().to_owned() });
        }
        Ok(true)
    });
    searcher.search_file(matcher, &text::open_regular(&graph.absolute_path(file))?, sink)?;
    Ok(hits)
}
