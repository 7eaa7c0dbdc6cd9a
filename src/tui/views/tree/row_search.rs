//! Finding a row among those that are open.

use super::Tree;
use crate::cancel::CancelToken;
use crate::search::Query;
use crate::tui::context::Context;
use crate::tui::jobs::Job;
use crate::tui::views::Request;

/// About a millisecond's worth. A larger tree is searched by a job.
const ROWS_SEARCHED_IN_A_FRAME: usize = 2000;

#[derive(Default)]
pub struct RowSearch {
    /// What was last looked for. The rows that match it are marked.
    pub query: Query,
    searching: Job<Option<usize>>,
}

impl RowSearch {
    /// Selects the first row from `start_row` on whose whole name is `text`, or else the first match.
    pub fn find(
        &mut self,
        tree: &mut Tree,
        text: &str,
        start_row: usize,
        cx: &Context,
    ) -> Vec<Request> {
        self.query = Query::parse_literal(text).unwrap_or_default();
        self.search(tree, start_row as isize, 1, true, cx)
    }

    /// Selects the next match, or with a `step` of -1, the one before.
    pub fn find_again(&mut self, tree: &mut Tree, step: isize, cx: &Context) -> Vec<Request> {
        self.search(tree, tree.cursor.selected as isize + step, step, false, cx)
    }

    pub fn poll(&mut self, tree: &mut Tree) -> Vec<Request> {
        self.searching.take_answer().map(|found| select(tree, found)).unwrap_or_default()
    }

    /// Stops a search that is running, but keeps the query.
    pub fn interrupt(&mut self) {
        self.searching.cancel();
    }

    pub fn clear(&mut self) {
        self.query = Query::default();
        self.interrupt();
    }

    fn search(
        &mut self,
        tree: &mut Tree,
        start_row: isize,
        step: isize,
        prefers_whole_name: bool,
        cx: &Context,
    ) -> Vec<Request> {
        self.interrupt();
        if self.query.is_empty() {
            return Vec::new();
        }
        let (analysis, query) = (tree.analysis.clone(), self.query.clone());
        let rows: Vec<_> = tree.rows_from(start_row, step).collect();
        let find = move |cancel: &CancelToken| {
            let mut first_match = None;
            for (row, function) in rows {
                cancel.check()?;
                if query.matches(analysis.graph(), function) {
                    if !prefers_whole_name || query.names(analysis.function(function)) {
                        return Ok(Some(row));
                    }
                    first_match.get_or_insert(row);
                }
            }
            Ok(first_match)
        };
        if tree.row_count() <= ROWS_SEARCHED_IN_A_FRAME {
            return select(tree, find(&CancelToken::default()).unwrap_or_default());
        }
        self.searching.start(&cx.jobs, find);
        Vec::new()
    }
}

fn select(tree: &mut Tree, found: Option<usize>) -> Vec<Request> {
    let Some(row) = found else { return Request::say("no open row matches") };
    tree.select(row);
    Vec::new()
}
