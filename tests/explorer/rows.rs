//! What a row says, and which rows share one.

use crossterm::event::Event;

use crate::fixture::Tree;

const JOB: &str = "import os, shutil

class Job:
    @property
    def size(self): return 1

    def run(self):
        print(len(self.name))
        prepare()
        os.getcwd()
        prepare(self.size)
        finish()
        shutil.copy()
        os.remove()

def prepare(): print(len([]))
def finish(): pass

finish()
";

#[test]
fn minor_calls_share_a_row_until_it_is_opened() {
    let tree = Tree::of(&[("jobs/job.py", JOB)]);
    let mut explorer = tree.index(tree.options());
    explorer.press("Job.run<enter>j").selects("▸ print, len, Job.size, shutil.copy, os.remove");
    // A lone external call keeps its row.
    explorer.press("jj").selects("os.getcwd").press("gjl").selects("print").lacks("print, len");
    explorer.press("G").selects("os.remove").press("g-").shows("print, len");
    explorer.press("gfremove<enter>").selects("print, len");
    // With no other row, there is nothing to make room for.
    explorer.press("/prepare<enter>").lacks("print, len").press("G").selects("len");
}

#[test]
fn an_opened_summary_stays_open_across_edits_and_runs() {
    let tree = Tree::of(&[("jobs/job.py", JOB)]);
    let mut explorer = tree.index(tree.options());
    explorer.press("Job.run<enter>jlG");
    tree.replace("jobs/job.py", "pass", "return");
    explorer.0.index().unwrap();
    explorer.selects("os.remove");
    explorer.0.close();
    tree.index(tree.options()).press("<esc>").selects("os.remove");
}

#[test]
fn deferred_and_concurrent_calls_are_marked_and_keep_their_rows() {
    let source = "package p\nimport \"os\"\n\
        func run() { defer os.Remove(\"a\"); os.Getwd(); os.Getpid(); go work() }\nfunc work() {}\n";
    let tree = Tree::of(&[("p.go", source)]);
    let mut explorer = tree.index(tree.options());
    explorer.press("run<enter>").shows("os.Remove deferred").shows("os.Getwd, os.Getpid");
    explorer.press("G").selects("work concurrent");
}

#[test]
fn a_class_can_be_muted_and_a_mute_that_matches_nothing_says_so() {
    let tree = Tree::of(&[("jobs/job.py", JOB)]);
    let mut options = tree.options();
    options.config.muted = vec!["Job".into(), "Jbo".into()];
    let mut explorer = tree.index(options);
    explorer.shows("matches `Jbo`").press("finish<enter>c").shows("1 hidden").lacks("Job.run");
}

#[test]
fn top_level_code_goes_by_its_file() {
    let tree = Tree::of(&[("jobs/job.py", JOB)]);
    let mut explorer = tree.index(tree.options());
    explorer.press("finish<enter>cG").selects("jobs/job.py").shows("finish › job.py");
    explorer.press("<enter>").shows("Callers of jobs/job.py ").lacks("<top level>");
}

#[test]
fn narrow_rows_keep_what_tells_them_apart() {
    let class = |name| {
        format!(
            "class Default{name}ResolutionStrategyFactoryBuilder:\n    def create(self): make()\n"
        )
    };
    let classes = format!("{}{}def make(): pass\n", class("File"), class("Task"));
    let probe = "static void probe(void) {}\n";
    let tree = Tree::of(&[
        ("a.py", &classes),
        ("drivers/left/long/common/tail/dev.c", probe),
        ("drivers/right/long/common/tail/dev.c", probe),
    ]);
    let mut explorer = tree.index(tree.options());
    explorer.send(Event::Resize(30, 24)).press("create$").shows("FileRes").shows("TaskRes");
    explorer.press("<ctrl-u>make<enter>c").shows("FileRes").shows("TaskRes");
    explorer.press("/probe").shows("left/").shows("right/");
}

#[test]
fn in_a_narrow_window_the_pane_in_use_gets_the_room() {
    let tree = Tree::new();
    let mut explorer = tree.explore();
    let mut line_of = |keys, title| {
        let text = explorer.press(keys).text();
        text.lines().position(|line| line.starts_with(title))
    };
    assert_eq!(line_of("serve", "╭ Callees"), Some(15));
    assert_eq!(line_of("<enter>", "╭ Definition"), Some(15));
    assert_eq!(line_of("", "╭ Functions"), None);
    assert_eq!(line_of("<tab>", "╭ Definition"), Some(7));
}

#[test]
fn a_wide_map_has_a_second_level() {
    let tree = Tree::new();
    let mut explorer = tree.explore();
    explorer.press("Handler.Handle<enter>M").lacks("save").send(Event::Resize(160, 30));
    explorer.shows("main, TestServe ─▶  Serve").shows("─▶ save");
}
