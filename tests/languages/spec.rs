use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use callscope::config;
use callscope::graph::{
    CallSite, Confidence, EdgeKind, Function, FunctionId, Graph, Location, Reason, Tags, Timing,
};
use callscope::workspace::{self, Options};

/// What is said of each line of each file.
pub type Claims = BTreeMap<(String, u32), BTreeSet<String>>;

pub type Save = fn(&str) -> Vec<u8>;

pub struct Case {
    pub title: String,
    pub files: Vec<(String, String)>,
    /// It lists only what the rules of frameworks add: their edges, and every alias.
    pub is_about_frameworks: bool,
    pub is_about_uses: bool,
    /// It lists only the sites that do not run at once, each after its timing.
    pub is_about_timing: bool,
}

/// The ways in which people save a file. Each must give the same graph.
const SAVINGS: [(&str, Save); 4] = [
    ("as written", |text| text.into()),
    ("with CRLF and a byte-order mark", |text| {
        format!("\u{feff}{}", text.replace('\n', "\r\n")).into()
    }),
    ("with no final newline", |text| text.trim_end().into()),
    ("as UTF-16", |text| {
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
    }),
];

/// The error lists the lines at which the graph differs from what the case says.
pub fn check(case: &Case) -> Result<(), String> {
    let expected = expected(case);
    assert!(!expected.is_empty(), "`{}` asserts nothing", case.title);
    for (how, save) in SAVINGS {
        let found = match case.is_about_uses {
            true => crate::uses::claims(case, save),
            false => edges(case, &expected, &index(case, save)),
        };
        let differences = differences(&expected, &found);
        if !differences.is_empty() {
            return Err(format!("saved {how}\n{}", differences.join("\n")));
        }
    }
    Ok(())
}

pub fn cases(path: &Path) -> Vec<Case> {
    let markdown = fs::read_to_string(path).unwrap();
    let mut cases: Vec<Case> = Vec::new();
    let mut lines = markdown.lines();
    while let Some(line) = lines.next() {
        if let Some(title) = line.strip_prefix("## ") {
            let is_about_frameworks = path.ends_with("frameworks.md");
            let is_about_uses = path.ends_with("uses.md");
            cases.push(Case {
                title: title.to_owned(),
                files: Vec::new(),
                is_about_frameworks,
                is_about_uses,
                is_about_timing: path.ends_with("timing.md"),
            });
        } else if let Some((_, path)) = line.strip_prefix("```").and_then(|it| it.split_once(' ')) {
            let body = lines.by_ref().take_while(|line| *line != "```");
            let text = body.flat_map(|line| [line, "\n"]).collect();
            cases.last_mut().unwrap().files.push((path.to_owned(), text));
        }
    }
    cases
}

fn expected(case: &Case) -> Claims {
    let mut claims = Claims::new();
    for (path, text) in &case.files {
        for (line, number) in text.lines().zip(1..) {
            let starts = ["// => ", "# => ", "/* => "];
            if let Some((_, listed)) = starts.iter().find_map(|start| line.split_once(start)) {
                let listed = listed.split("*/").next().unwrap().split(';');
                claims.insert(
                    (path.clone(), number),
                    listed.map(|it| it.trim().to_owned()).collect(),
                );
            }
        }
    }
    claims
}

pub fn index(case: &Case, save: Save) -> Graph {
    let folder = tempfile::tempdir().unwrap();
    workspace::build(&write(case, save, folder.path()), &|_| {}).unwrap()
}

/// Saves the case's files in `folder`, and says how to index them.
pub fn write(case: &Case, save: Save, folder: &Path) -> Options {
    let root = folder.join("project");
    for (path, text) in &case.files {
        fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
        fs::write(root.join(path), save(text)).unwrap();
    }
    let rules = config::load(&root).map(|it| it.rules).unwrap_or_default();
    Options { path: root, rules, target: Some("linux/amd64".into()), ..Options::default() }
}

fn edges(case: &Case, expected: &Claims, graph: &Graph) -> Claims {
    let mut found = Claims::new();
    let place = |location: Location| (graph.path(location.file).to_owned(), location.line);
    for edge in graph.all_edges() {
        let mut seen = BTreeSet::new();
        let by_rule = [Reason::Requests, Reason::Sends, Reason::Exported, Reason::RunByFramework];
        let is_listed = |site: &CallSite| match case.is_about_timing {
            true => site.timing != Timing::Now,
            false => !case.is_about_frameworks || by_rule.contains(&site.reason),
        };
        for site in edge.sites().filter(is_listed) {
            let doubt = match site.confidence {
                Confidence::Exact => "",
                Confidence::Likely => "~",
                Confidence::Unresolved => "?",
            };
            let mut callee = title(graph, edge.callee);
            if site.kind == EdgeKind::Call && is_misowned(graph, edge.caller, site.location) {
                callee += " (from the top level)";
            }
            if site.kind == EdgeKind::Call && !seen.insert((place(site.location), site.byte_column))
            {
                callee += " (again)";
            }
            let claim = match site.kind {
                EdgeKind::Call => format!("{doubt}{callee}"),
                EdgeKind::Reference => format!("&{doubt}{callee}"),
                EdgeKind::Dispatch => format!("{} -> {doubt}{callee}", title(graph, edge.caller)),
            };
            found.entry(place(site.location)).or_default().insert(match case.is_about_timing {
                true => format!("{} {claim}", site.timing.name()),
                false => claim,
            });
        }
    }
    for function in graph.functions() {
        let Some(place) = function.location().map(place) else { continue };
        if case.is_about_frameworks && !function.alias().is_empty() {
            found.entry(place.clone()).or_default().insert(format!("as {}", function.alias()));
        }
        let start = format!("is {}:", title(graph, function.id));
        if expected.get(&place).is_some_and(|claims| claims.iter().any(|it| it.starts_with(&start)))
        {
            let tags: String = function.tag_names().flat_map(|tag| [" ", tag]).collect();
            found.entry(place).or_default().insert(start + &tags);
        }
    }

    found
}

fn differences(expected: &Claims, found: &Claims) -> Vec<String> {
    let listed = |claims: Option<&BTreeSet<String>>| {
        Vec::from_iter(claims.into_iter().flatten().cloned()).join("; ")
    };
    let places: BTreeSet<_> = expected.keys().chain(found.keys()).collect();
    let differing = places.into_iter().filter(|place| expected.get(place) != found.get(place));
    let describe = |place: &(String, u32)| {
        let (expected, found) = (listed(expected.get(place)), listed(found.get(place)));
        format!("{}:{}: expected `{expected}`, found `{found}`", place.0, place.1)
    };
    differing.map(describe).collect()
}

/// Whether a call in the middle of a function is taken for top-level code.
fn is_misowned(graph: &Graph, caller: FunctionId, site: Location) -> bool {
    let surrounds = |function: Function<'_>| {
        let starts_before =
            function.location().is_some_and(|it| it.file == site.file && it.line < site.line);
        starts_before
            && site.line < function.end_line()
            && !function.is(Tags::TOP_LEVEL | Tags::ABSTRACT)
    };
    graph.function(caller).is(Tags::TOP_LEVEL) && graph.functions().any(surrounds)
}

fn title(graph: &Graph, id: FunctionId) -> String {
    let function = graph.function(id);
    let title = format!("{}{}", function.qualified(), function.parameters());
    match graph.variants(id).count() {
        1 => title,
        _ => format!("{title}[{}]", function.condition()),
    }
}
