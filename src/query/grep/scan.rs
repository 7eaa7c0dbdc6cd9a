//! One pass over the tree's files, for a pattern and for the format strings that may have made it.
//! Reading a file takes longer than matching it, so each is read once for both.

use grep_matcher::{LineTerminator, Matcher};
use grep_regex::RegexMatcher;
use grep_searcher::{Searcher, SearcherBuilder, sinks};
use rayon::prelude::*;

use super::Hit;
use crate::cancel::{CancelToken, Cancellable};
use crate::graph::{FileId, Graph, Location, Tags};
use crate::query::places::Places;
use crate::text;

/// Files that are searched between two looks at the limit.
const FILES_IN_BATCH: usize = 1024;
/// Of a longer line, only this much around the match is kept.
const MAX_LINE_BYTES: usize = 400;

#[derive(Clone)]
pub struct Pattern<'a> {
    pub matcher: RegexMatcher,
    /// A further test of each line that matches.
    pub keep: &'a (dyn Fn(&str) -> bool + Sync),
}

/// Each list stops soon after it has passed the limit.
#[derive(Default)]
pub struct Found {
    pub direct: Vec<Hit>,
    /// Incomplete if a direct hit lies outside the tests, since they are of no use then.
    pub formats: Vec<Hit>,
    pub unread: Vec<FileId>,
}

pub fn scan(
    graph: &Graph,
    mut direct: Option<Pattern<'_>>,
    mut formats: Option<Pattern<'_>>,
    limit: usize,
    cancel: &CancelToken,
) -> Cancellable<Found> {
    // A graph that came from a saved model has files with no lines.
    let files = Vec::from_iter(graph.files().filter(|&it| graph.line_count(it) > 0));
    let mut found = Found::default();
    for batch in files.chunks(FILES_IN_BATCH) {
        if direct.is_none() && formats.is_none() {
            break;
        }
        // A matcher that threads share would make them wait for its scratch space.
        let tools = || {
            let searcher = SearcherBuilder::new().line_terminator(LineTerminator::crlf()).build();
            (searcher, [direct.clone(), formats.clone()])
        };
        let hits =
            batch.par_iter().with_min_len(32).map_init(tools, |(searcher, patterns), &file| {
                cancel.check()?;
                let bytes = text::read_bytes(&graph.absolute_path(file), text::MAX_SOURCE_BYTES);
                let search = |bytes: Vec<u8>| {
                    let mut hits_of = |it| scan_file(file, &bytes, searcher, it);
                    patterns.each_ref().map(|it| it.as_ref().map(&mut hits_of).unwrap_or_default())
                };
                Ok(bytes.map(search).map_err(|_| file))
            });
        let known = found.direct.len();
        for hits in hits.collect::<Cancellable<Vec<_>>>()? {
            match hits {
                Ok([direct, formats]) => {
                    found.direct.extend(direct);
                    found.formats.extend(formats);
                }
                Err(file) => found.unread.push(file),
            }
        }
        direct.take_if(|_| found.direct.len() > limit);
        formats.take_if(|_| {
            let new = &mut found.direct[known..];
            find_functions(graph, new);
            found.formats.len() > limit || !new.iter().all(|it| is_in_test(graph, it))
        });
    }
    Ok(found)
}

/// Gives each hit the function around it.
pub fn find_functions(graph: &Graph, hits: &mut [Hit]) {
    if !hits.is_empty() {
        let places = Places::new(graph, hits.iter().map(|it| it.location.file));
        hits.par_iter_mut()
            .for_each(|it| it.function = places.around(it.location).first().copied());
    }
}

pub fn is_in_test(graph: &Graph, hit: &Hit) -> bool {
    hit.function.is_some_and(|it| graph.function(it).is(Tags::TEST))
}

fn scan_file(
    file: FileId,
    bytes: &[u8],
    searcher: &mut Searcher,
    pattern: &Pattern<'_>,
) -> Vec<Hit> {
    let (Pattern { matcher, keep }, mut hits) = (pattern, Vec::new());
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
    // Neither bytes in memory nor this sink can fail.
    _ = searcher.search_slice(matcher, bytes, sink);
    hits
}
