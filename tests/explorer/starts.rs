//! Starting from text, a place or a stack trace.

use callscope::formats::trace;
use callscope::tui::Options;
use crossterm::event::Event;

use crate::fixture::Tree;

const TRACE: &str = "goroutine 1 [running]:\ros.Exit(...)\r\t/go/src/os/proc.go:1\r\
                     web.route(...)\r\t/ci/web/server.go:19\rweb.Serve(...)\r\t/ci/web/server.go:13\r";

#[test]
fn text_lists_lines_and_the_source_shows_the_selected_one() {
    let tree = Tree::new();
    let mut explorer = tree.explore();
    explorer.press("text:println").shows("Line web/server.go:11").shows("Callers of web.Serve");
    explorer.press("<down>").shows("Line web/server.go:14");
    explorer.press("(").shows("bad regex `println(`");
    explorer.press("<ctrl-u>text:^package").shows("5 lines are outside");
}

#[test]
fn a_place_goes_to_its_function_and_line() {
    let tree = Tree::new();
    tree.explore().press("server.go:13<enter>").shows("Callers of web.Serve").shows("13 ▶");
}

#[test]
fn a_pasted_trace_is_a_list_of_frames_that_starts_on_the_first_in_the_tree() {
    let tree = Tree::new();
    let mut explorer = tree.explore();
    explorer.send(Event::Paste(TRACE.to_owned())).shows("? os.Exit").shows("Line web/server.go:19");
    explorer.press("j").shows("Line web/server.go:13").shows("Callers of web.Serve");
    explorer.press("kk").lacks("Callers of");
}

#[test]
fn the_explorer_can_start_on_a_trace() {
    let tree = Tree::new();
    let trace = trace::read(TRACE).ok();
    tree.explore_with(Options { trace, ..tree.options() }).shows("Line web/server.go:19");
}

#[test]
fn other_pasted_lines_are_told_to_be_no_trace() {
    let tree = Tree::new();
    let mut explorer = tree.explore();
    explorer.send(Event::Paste("route\rmore".to_owned())).shows("no stack trace").shows("❯ route");
    explorer.send(Event::Paste("x".repeat(9 << 20))).shows("up to 8 MB").lacks("routex");
}
