//! How one file differs from its earlier text: in lines, and in the calls that each function makes.
//!
//! The earlier text is not linked, so a call is known by the name that it is written with.

use std::ops::Range;
use std::time::Instant;

use rustc_hash::FxHashSet;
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
        let before = FxHashSet::from_iter(calls(old).map(|it| it.0));
        let mut after = FxHashSet::from_iter(calls(new).map(|it| it.0));
        let added = calls(new).filter(|(call, site)| {
            !before.contains(call) && self.row(self.row_of(site.line)) == DiffRow::Added(site.line)
        });
        self.added_calls = added.map(|(_, site)| (site.line, site.byte_column)).collect();
        self.added_calls.sort_unstable();

        for ((owner, name), site) in calls(old).filter(|it| it.1.kind == SiteKind::Call) {
            let above = self.hunks.partition_point(|it| it.first_old_line <= site.line);
            let Some(hunk) = self.hunks[..above].last() else { continue };
            let offset = (site.line - hunk.first_old_line) as usize;
            // Each name is listed once for a function.
            if offset >= hunk.removed.len() || !after.insert((owner.clone(), name)) {
                continue;
            }
            let function_line = line_of_function(new, &owner, hunk.added.start);
            if owner.is_empty() || function_line.is_some() {
                let (name, line, row) = (name.as_str(), hunk.added.start, hunk.first_row + offset);
                self.removed_calls.push(RemovedCall { name, function_line, line, row });
            }
        }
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

/// The names of a function and of the declarations around it. Empty for the top level.
type Owner = Vec<Name>;

fn owner(facts: &FileFacts, function: DeclId) -> Owner {
    let around = facts.outwards(function).filter(|&it| it != DeclId::FILE);
    around.map(|it| facts.decl(it).name).collect()
}

/// Each name that is called or used as a value.
fn calls(file: &FileFacts) -> impl Iterator<Item = ((Owner, Name), &Site)> {
    std::iter::once(file).chain(&file.embedded).flat_map(|facts| {
        let sites = facts.sites().iter();
        let sites = sites.filter(|it| matches!(it.kind, SiteKind::Call | SiteKind::Reference));
        let named = sites.map(|site| ((owner(facts, site.owner), facts.name_at(site)), site));
        named.filter(|it| it.0.1 != Name::EMPTY)
    })
}

/// Of overloads, the one that is nearest above `line`.
fn line_of_function(file: &FileFacts, wanted: &Owner, line: u32) -> Option<u32> {
    let functions = std::iter::once(file).chain(&file.embedded).flat_map(|facts| {
        let namesakes = facts.decls().filter(|(_, it)| Some(&it.name) == wanted.first());
        namesakes.filter(|&(id, it)| it.kind == DeclKind::Function && owner(facts, id) == *wanted)
    });
    functions.map(|it| it.1.line).min_by_key(|&start| (start > line, start.abs_diff(line)))
}

#[cfg(test)]
mod tests {
    use super::*;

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
