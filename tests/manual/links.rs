//! Follows the relative links of each page, as GitHub does.

use std::collections::HashMap;
use std::path::Path;

use regex::Regex;

use crate::page::{Page, ROOT, is_markdown};

#[test]
fn relative_links_lead_to_a_file_and_a_heading() {
    let mut broken = Vec::new();
    for page in Page::all() {
        let targets = relative_links(&page).into_iter().filter(|it| !resolves(&page, it));
        broken.extend(targets.map(|target| format!("{}: {target}", page.path.display())));
    }
    assert!(broken.is_empty(), "broken links:\n{}", broken.join("\n"));
}

fn relative_links(page: &Page) -> Vec<String> {
    // Code spans are matched too, so that `table[i](x)` is not taken for a link.
    let code_or_link = Regex::new(r"``.+?``|`[^`]*`|\]\((?<target>[^)\s]+)").unwrap();
    let matches = page.prose().flat_map(|line| code_or_link.captures_iter(line));
    let targets = matches.filter_map(|it| Some(it.name("target")?.as_str().to_owned()));
    targets.filter(|target| !target.contains(':')).collect()
}

fn resolves(page: &Page, target: &str) -> bool {
    let (file, anchor) = target.split_once('#').unwrap_or((target, ""));
    let has_anchor = |page: &Page| anchors(page).iter().any(|it| it == anchor);
    if file.is_empty() {
        return has_anchor(page);
    }
    let path = Path::new(ROOT).join(&page.path).with_file_name("").join(file);
    path.exists() && (anchor.is_empty() || is_markdown(&path) && has_anchor(&Page::read(path)))
}

/// The heading `C and C++` has the anchor `c-and-c`, and a second one like it `c-and-c-1`.
fn anchors(page: &Page) -> Vec<String> {
    let mut times_seen = HashMap::new();
    let headings = page.prose().filter(|line| line.starts_with('#'));
    let anchor = |heading: &str| {
        let mut anchor = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        anchor.retain(|it| it.is_alphanumeric() || it == '-' || it == '_');
        match *times_seen.entry(anchor.clone()).and_modify(|times| *times += 1).or_insert(0) {
            0 => anchor,
            times => format!("{anchor}-{times}"),
        }
    };
    headings.map(anchor).collect()
}

#[test]
fn a_missing_file_or_heading_is_noticed() {
    let text = "# C and C++\n## C and C++\n`f[0](x)` [web](https://example.com)\n\
                [a](#c-and-c) [b](#c-and-c-1) [c](../README.md#callscope) [d](../LICENSE)\n\
                [e](#c) [f](missing.md) [g](../README.md#missing)\n";
    let page = Page { path: "docs/example.md".into(), text: text.to_owned() };
    let mut links = relative_links(&page);
    links.retain(|target| !resolves(&page, target));
    assert_eq!(links, ["#c", "missing.md", "../README.md#missing"]);
}
