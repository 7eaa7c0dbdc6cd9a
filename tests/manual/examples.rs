//! Runs the `console` blocks of each page.

use std::cell::LazyCell;
use std::path::Path;
use std::{env, fs};

use similar::TextDiff;

use crate::guide;
use crate::page::{Page, Part, ROOT};
use crate::sandbox::Sandbox;

#[test]
fn examples_print_what_the_pages_show() {
    let mut differences = String::new();
    for page in Page::all().iter().filter(|page| page.path.starts_with("docs")) {
        let original = (page.path == Path::new(guide::PATH)).then(|| guide::crate_folder(page));
        let actual = with_real_outputs(page, original.as_deref());
        if actual == page.text {
            continue;
        }
        if env::var_os("UPDATE_MANUAL").is_some() {
            fs::write(Path::new(ROOT).join(&page.path), actual).unwrap();
        } else {
            let diff = TextDiff::from_lines(&page.text, &actual);
            let name = page.path.to_string_lossy();
            differences += &diff.unified_diff().header(&name, "what is printed").to_string();
        }
    }
    assert!(differences.is_empty(), "{differences}\nUPDATE_MANUAL=1 accepts the new outputs.");
}

/// The text of the page, with what each command prints in place of what the page shows.
fn with_real_outputs(page: &Page, original: Option<&Path>) -> String {
    // Lazy, since most sections have no example.
    let new_sandbox = || LazyCell::new(|| Sandbox::new(original));
    let mut sandbox = new_sandbox();
    let mut text = String::new();
    let mut copied_up_to = 0;
    for part in page.parts() {
        match part {
            Part::Prose(line) if line.starts_with("## ") => sandbox = new_sandbox(),
            Part::Prose(_) => {}
            Part::Fence { info: "console", body } => {
                text += &page.text[copied_up_to..body.start];
                copied_up_to = body.end;
                text += &transcript(&page.text[body], &sandbox);
            }
            Part::Fence { info, body } => {
                if let Some((_language, path)) = info.split_once(' ') {
                    sandbox.write(path, &page.text[body]);
                }
            }
        }
    }
    text + &page.text[copied_up_to..]
}

fn transcript(block: &str, sandbox: &Sandbox) -> String {
    assert!(block.starts_with("$ "), "a console block must start with a command:\n{block}");
    let command = regex::Regex::new(r"(?m)^\$ ((?:.*\\\n)*.*)").unwrap();
    let commands = Vec::from_iter(command.captures_iter(block).map(|it| it.extract::<1>().1[0]));
    let outputs = sandbox.run(&commands);
    assert!(outputs.len() > commands.len(), "the shell stopped early in:\n{block}\n{outputs:#?}");
    let mut text = String::new();
    for (command, output) in commands.iter().zip(outputs) {
        text += &format!("$ {command}\n{output}");
        if !text.ends_with('\n') {
            text.push('\n');
        }
    }
    text
}

#[test]
fn a_section_has_its_own_files_and_a_block_has_one_shell() {
    let page = |first: &str, second: &str| {
        let text = format!(
            "```text a/b.txt\nhello\n```\n### Same folder\n```sh\nrm -r a\n```\n\
             ```console\n$ cd a\n$ cat b.txt; printf oops >&2; \\\n  false\n{first}```\n\
             ## New folder\n```console\n$ ls\n{second}```\n"
        );
        Page { path: "example.md".into(), text }
    };
    let stale = page("old\n$ echo $?\n", "a\n");
    assert_eq!(with_real_outputs(&stale, None), page("hello\noops\n$ echo $?\n1\n", "").text);
}
