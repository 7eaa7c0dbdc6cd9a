//! How one file differs from its earlier text: in lines, and in the calls that each function makes.
//!
//! The earlier text is not linked, so a call is known by the name that it is written with.

use std::ops::Range;
use std::time::Instant;

use rustc_hash::{FxHashMap, FxHashSet};
use similar::{Algorithm, DiffTag};

use super::lines::DIFF_TIME_LIMIT;
use crate::facts::{DeclId, DeclKind, FileFacts, Name, Site, SiteKind};
use crate::lang::{self, File};

/// Its rows are the file's lines with the removed ones among them, counted from 0.
#[derive(Clone, Debug, Default)]
pub struct FileDiff {
    hunks: Vec<Hunk>,
    /// The line and column of each name that its function did not call or name before, in order.
    added_calls: Vec<(u32, u16)>,
    pub removed_calls: Vec<RemovedCall>,
}

/// A name that a function no longer calls.
#[derive(Clone, Copy, Debug)]
pub struct RemovedCall {
    pub name: &'static str,
    /// The line of the function's name, or `None` for the top level.
    pub function_line: Option<u32>,
    /// The line that is in its place now.
    pub line: u32,
    pub row: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DiffRow<'a> {
    Kept(u32),
    Added(u32),
    Removed(&'a str),
}

/// Removed lines, and the new lines that follow them.
#[derive(Clone, Debug)]
struct Hunk {
    first_row: usize,
    first_old_line: u32,
    removed: Vec<String>,
    added: Range<u32>,
}

impl FileDiff {
    pub const EMPTY: &FileDiff =
        &FileDiff { hunks: Vec::new(), added_calls: Vec::new(), removed_calls: Vec::new() };

    pub fn new(path: &str, old: &str, new: &str) -> FileDiff {
        let mut diff = FileDiff { hunks: hunks(old, new), ..FileDiff::default() };
        let facts = |text| lang::language_of(path)?.facts(File::new(path, text)).ok();
        if let Some(new) = facts(new) {
            diff.compare_calls(&facts(old).unwrap_or_default(), &new);
        }
        diff
    }

    pub fn is_empty(&self) -> bool {
        self.hunks.is_empty()
    }

    pub fn row(&self, row: usize) -> DiffRow<'_> {
        let above = &self.hunks[..self.hunks.partition_point(|it| it.first_row <= row)];
        let Some(hunk) = above.last() else { return DiffRow::Kept(row as u32 + 1) };
        let offset = row - hunk.first_row;
        match hunk.removed.get(offset) {
            Some(text) => DiffRow::Removed(text),
            None => match hunk.added.start + (offset - hunk.removed.len()) as u32 {
                line if hunk.added.contains(&line) => DiffRow::Added(line),
                line => DiffRow::Kept(line),
            },
        }
    }

    /// For the line after the last, this is the number of rows.
    pub fn row_of(&self, line: u32) -> usize {
        let above = &self.hunks[..self.hunks.partition_point(|it| it.added.start <= line)];
        match above.last() {
            Some(hunk) => hunk.first_row + hunk.removed.len() + (line - hunk.added.start) as usize,
            None => line.saturating_sub(1) as usize,
        }
    }

    /// The first of `lines` that is new, or that removed lines stood above.
    pub fn first_change(&self, lines: Range<u32>) -> Option<u32> {
        let is_within = |hunk: &&Hunk| hunk.added.end > lines.start && hunk.added.start < lines.end;
        self.hunks.iter().find(is_within).map(|hunk| hunk.added.start.max(lines.start))
    }

    pub fn is_added_call(&self, line: u32, byte_column: u16) -> bool {
        self.added_calls.binary_search(&(line, byte_column)).is_ok()
    }

    fn compare_calls(&mut self, old: &FileFacts, new: &FileFacts) {
        let mut lines_of_namesakes = FxHashMap::<Names, Vec<u32>>::default();
        for (facts, id) in parts(new).flat_map(|it| it.decls().map(move |decl| (it, decl.0))) {
            if facts.decl(id).kind == DeclKind::Function {
                lines_of_namesakes.entry(names(facts, id)).or_default().push(facts.decl(id).line);
            }
        }
        let earlier = Vec::from_iter(calls(old).filter_map(|(facts, site, name)| {
            let function_line = match facts.decl(site.owner) {
                _ if site.owner == DeclId::FILE => None,
                decl => Some(
                    self.line_now(decl.line, lines_of_namesakes.get(&names(facts, site.owner))?)?,
                ),
            };
            Some(((function_line, name), site))
        }));
        let later = Vec::from_iter(calls(new).map(|(facts, site, name)| {
            let function_line = (site.owner != DeclId::FILE).then(|| facts.decl(site.owner).line);
            ((function_line, name), site)
        }));

        let before = FxHashSet::from_iter(earlier.iter().map(|it| it.0));
        let added =
            later.iter().filter(|(call, site)| !before.contains(call) && self.is_added(site.line));
        self.added_calls = added.map(|(_, site)| (site.line, site.byte_column)).collect();
        self.added_calls.sort_unstable();

        let mut after = FxHashSet::from_iter(later.iter().map(|it| it.0));
        for (call @ (function_line, name), site) in earlier {
            // Each name is listed once for a function.
            if let Some((hunk, offset)) = self.hunk_above(site.line)
                && site.kind == SiteKind::Call
                && offset < hunk.removed.len()
                && after.insert(call)
            {
                let (name, line, row) = (name.as_str(), hunk.added.start, hunk.first_row + offset);
                self.removed_calls.push(RemovedCall { name, function_line, line, row });
            }
        }
    }

    /// Which of `namesakes` is the function whose name was on `old_line`. If that line was edited,
    /// it is the nearest that took its place.
    fn line_now(&self, old_line: u32, namesakes: &[u32]) -> Option<u32> {
        let Some((hunk, offset)) = self.hunk_above(old_line) else { return Some(old_line) };
        match offset.checked_sub(hunk.removed.len()) {
            Some(below) => Some(hunk.added.end + below as u32),
            None => {
                let edited = namesakes.iter().copied().filter(|&it| self.is_added(it));
                // One that is new far from here may have replaced another namesake.
                let edited = edited.filter(|it| namesakes.len() == 1 || hunk.added.contains(it));
                edited.min_by_key(|it| it.abs_diff(hunk.added.start + offset as u32))
            }
        }
    }

    /// The last hunk that starts at or above a line of the earlier text, and how far above.
    fn hunk_above(&self, old_line: u32) -> Option<(&Hunk, usize)> {
        let hunk =
            self.hunks[..self.hunks.partition_point(|it| it.first_old_line <= old_line)].last()?;
        Some((hunk, (old_line - hunk.first_old_line) as usize))
    }

    fn is_added(&self, line: u32) -> bool {
        self.row(self.row_of(line)) == DiffRow::Added(line)
    }
}

fn hunks(old: &str, new: &str) -> Vec<Hunk> {
    let (old, new) = (Vec::from_iter(old.lines()), Vec::from_iter(new.lines()));
    let deadline = Some(Instant::now() + DIFF_TIME_LIMIT);
    let edits = similar::capture_diff_slices_deadline(Algorithm::Patience, &old, &new, deadline);
    let (mut hunks, mut row, mut line) = (Vec::new(), 0, 1);
    for (tag, removed, added) in edits.iter().map(|edit| edit.as_tag_tuple()) {
        let next_line = line + added.len() as u32;
        if tag != DiffTag::Equal {
            hunks.push(Hunk {
                first_row: row,
                first_old_line: removed.start as u32 + 1,
                removed: old[removed.clone()].iter().map(|&it| it.to_owned()).collect(),
                added: line..next_line,
            });
            row += removed.len();
        }
        (row, line) = (row + added.len(), next_line);
    }
    hunks
}

/// Those of a function and of the declarations around it.
type Names = Vec<Name>;

fn names(facts: &FileFacts, function: DeclId) -> Names {
    let around = facts.outwards(function).filter(|&it| it != DeclId::FILE);
    around.map(|it| facts.decl(it).name).collect()
}

fn parts(file: &FileFacts) -> impl Iterator<Item = &FileFacts> {
    std::iter::once(file).chain(&file.embedded)
}

/// Each name that is called or used as a value.
fn calls(file: &FileFacts) -> impl Iterator<Item = (&FileFacts, &Site, Name)> {
    let sites = parts(file).flat_map(|facts| facts.sites().iter().map(move |site| (facts, site)));
    let sites = sites.filter(|it| matches!(it.1.kind, SiteKind::Call | SiteKind::Reference));
    sites.map(|(facts, site)| (facts, site, facts.name_at(site))).filter(|it| it.2 != Name::EMPTY)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn namesakes_keep_their_own_calls_even_if_a_signature_changes() {
        let old = "class K {\n void f(int a) {\n  g();\n }\n void f() {\n  g();\n  h();\n }\n void f(long a) { i(); }\n}\n";
        let new = "class K {\n\n void f(int b) {\n  h();\n }\n void f() {\n  g();\n  h();\n }\n}\n";
        let diff = FileDiff::new("K.java", old, new);
        let removed =
            Vec::from_iter(diff.removed_calls.iter().map(|it| (it.name, it.function_line)));
        assert_eq!((removed, diff.added_calls), (vec![("g", Some(3))], vec![(4, 2)]));
    }

    #[test]
    fn the_rows_hold_both_texts() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let mut lines = || {
                Vec::from_iter((0..random.usize(..8)).map(|_| ["a", "b", "c"][random.usize(..3)]))
            };
            let (old, new) = (lines(), lines());
            let diff = FileDiff::new("notes", &old.join("\r\n"), &new.join("\n"));
            let (mut shown_old, mut shown_new) = (Vec::new(), Vec::new());
            for row in 0..diff.row_of(new.len() as u32 + 1) {
                match diff.row(row) {
                    DiffRow::Removed(text) => shown_old.push(text),
                    kind @ (DiffRow::Kept(line) | DiffRow::Added(line)) => {
                        assert_eq!(diff.row_of(line), row);
                        shown_new.push(new[line as usize - 1]);
                        shown_old.extend(shown_new.last().filter(|_| kind == DiffRow::Kept(line)));
                    }
                }
            }
            assert_eq!((shown_old, shown_new), (old, new));
        }
    }
}
