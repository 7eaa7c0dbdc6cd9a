use super::*;
use crate::graph::{Builder, Location, NewFunction};

/// Each function is a qualified name, then any tags.
fn graph_of(functions: &[&str]) -> Graph {
    let mut builder = Builder::default();
    for function in functions {
        let words: Vec<&str> = function.split(' ').collect();
        let (package, _) = words[0].split_once('.').unwrap_or_default();
        let file = builder.add_file(&format!("{package}/code.x"), "x", 1);
        builder.add_function(NewFunction {
            name: words[0].rsplit('.').next().unwrap(),
            qualified: words[0],
            package,
            language: "x",
            alias: match words.last() {
                Some(&"route") => "GET /items",
                Some(&"subroute") => "GET /items/{id}",
                _ => "",
            },
            location: Some(Location { file, line: 1 }),
            named_tags: &words[1..],
            ..NewFunction::default()
        });
    }
    builder.finish()
}

fn find(graph: &Graph, query: &Query, limit: usize) -> Matches {
    Searcher::new(graph)
        .search(graph, &Request::new(query, limit), &CancelToken::default())
        .unwrap()
}

fn found<'g>(graph: &'g Graph, query: &str) -> Vec<&'g str> {
    let matches = find(graph, &Query::parse(query).unwrap(), usize::MAX);
    matches.best.iter().map(|&function| graph.function(function).qualified()).collect()
}

#[test]
fn whole_names_come_first_and_the_tree_before_tests_and_externals() {
    let graph = graph_of(&[
        "server.start",
        "lib.Serve external",
        "web.TestServe test",
        "web.ServeFile",
        "web.Serve",
    ]);
    let expected = ["web.Serve", "lib.Serve", "web.ServeFile", "server.start", "web.TestServe"];
    assert_eq!(found(&graph, "serve"), expected);
}

#[test]
fn a_whole_route_comes_before_one_that_starts_with_it() {
    let graph = graph_of(&["app.item subroute", "app.list_everything route"]);
    assert_eq!(found(&graph, "GET /items"), ["app.list_everything", "app.item"]);
}

#[test]
fn each_word_is_best_matched_by_letters_of_its_own() {
    let graph = graph_of(&["web.conn.serve", "web.Server.Serve", "crude.bad.file", "os.ReadFile"]);
    assert_eq!(found(&graph, "srv serve"), ["web.Server.Serve", "web.conn.serve"]);
    assert_eq!(found(&graph, "read file"), ["os.ReadFile", "crude.bad.file"]);
}

#[test]
fn terms_work_as_in_fzf() {
    let graph = graph_of(&["io.Reader.Read", "io.ReadAll", "os.thread", "os.café entry route"]);
    let check = |query, expected: &[&str]| {
        let mut names = found(&graph, query);
        names.sort_unstable();
        assert_eq!(names, expected, "{query}");
    };
    check("Read", &["io.ReadAll", "io.Reader.Read"]);
    check("rdl", &["io.ReadAll"]);
    check("'rdl", &[]);
    check("^read", &["io.ReadAll", "io.Reader.Read"]);
    check("read$", &["io.Reader.Read", "os.thread"]);
    check("^read$", &["io.Reader.Read"]);
    check("read !io", &["os.thread"]);
    check("file:os/ !tag:entry lang:X", &["os.thread"]);
    check("re:A.l$", &["io.ReadAll"]);
    check("cé", &["os.café"]);
    check("'GET\\ /it", &["os.café"]);
    assert_eq!(found(&graph, "")[0], "os.café");
}

#[test]
fn a_bad_regex_is_explained_in_one_line() {
    assert_eq!(Query::parse("re:(a").unwrap_err().to_string(), "bad regex `(a`: unclosed group");
}

#[test]
fn marks_favour_the_bare_name() {
    let graph = graph_of(&["serve.é.Serve"]);
    assert_eq!(Query::parse("ser").unwrap().marks(graph.function_at(0)), [9, 10, 11]);
    assert_eq!(Query::parse("sv serve").unwrap().marks(graph.function_at(0))[..3], [0, 3, 9]);
}

#[test]
fn variants_are_one_match_and_any_of_them_can_be_asked_for() {
    let apart = graph_of(&["a.open unix", "a.open windows"]);
    let mut builder = Builder::from(&apart);
    let variants: Vec<_> = apart.functions().map(|function| function.id).collect();
    builder.set_variants(&variants);
    let graph = builder.finish();
    let best = |query| find(&graph, &Query::parse(query).unwrap(), 9).best;
    assert_eq!(best("open"), [variants[0]]);
    assert_eq!(best("open tag:windows"), [variants[1]]);
}

#[test]
fn pruning_and_narrowing_change_no_result() {
    let mut random = fastrand::Rng::with_seed(7);
    let mut word = |letters: &str, length: usize| -> String {
        let letters: Vec<char> = letters.chars().collect();
        (0..random.usize(1..=length)).map(|_| letters[random.usize(..letters.len())]).collect()
    };
    let names: Vec<String> =
        (0..600).map(|_| format!("{}.{}", word("abc/", 5), word("aabbcAB_1é", 12))).collect();
    let graph = graph_of(&names.iter().map(String::as_str).collect::<Vec<_>>());
    let mut searcher = Searcher::new(&graph);
    for _ in 0..150 {
        let typed = word("aaabbbccAB_.é '^$!", 7);
        for (end, last) in typed.char_indices() {
            let query = Query::parse(&typed[..end + last.len_utf8()]).unwrap();
            let mut expected = find(&graph, &query, usize::MAX);
            let matching = graph.functions().filter(|it| query.matches(&graph, it.id));
            assert_eq!(expected.total, matching.count(), "{query:?}");
            expected.best.truncate(5);
            let actual = searcher.search(&graph, &Request::new(&query, 5), &CancelToken::default());
            assert_eq!(actual, Ok(expected), "{query:?}");
        }
    }
}
