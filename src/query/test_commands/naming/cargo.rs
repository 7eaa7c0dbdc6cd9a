//! `cargo test`: a target of a package, and the paths of tests within it.
//!
//! A path is matched as a substring, which takes in `parse::case_1` of a parametrised `parse`.

use super::Arguments;
use crate::graph::{FileId, Function, Tags};
use crate::query::test_commands::files::relative;
use crate::query::test_commands::selection::{Scope, Selection};
use crate::query::test_commands::suite::Suite;
use crate::text::path::file_name;

pub fn arguments(suite: &Suite<'_>, selection: &Selection<'_>) -> Option<Arguments> {
    let name = match selection.scope {
        Scope::Case(case, _) => {
            let case = suite.graph.function(case);
            // The graph has `r#try` as `try`, and the test's own name keeps the prefix.
            let is_raw = suite.holds(selection.location.file, &format!("fn r#{}", case.name()));
            within_crate(case.qualified()).filter(|_| !is_raw)?.to_owned()
        }
        Scope::File(file) => {
            let shared = module_of_cases(suite, file).and_then(within_crate);
            shared.map(|module| format!("{module}::")).unwrap_or_default()
        }
        Scope::Class(_) | Scope::Folder(_) => String::new(),
    };
    let names = Vec::from_iter((!name.is_empty()).then_some(name));
    let settings = vec![("target", target(suite, selection))];
    Some(Arguments { settings, names, ..Arguments::whole(selection) })
}

/// The innermost module that is known to hold all of the file's cases.
fn module_of_cases<'g>(suite: &Suite<'g>, file: FileId) -> Option<&'g str> {
    if suite.gets_cases_from_macro(file) {
        // They may be in any of its modules.
        return module_of_file(suite, file);
    }
    let written = suite.cases_in(file).filter(|it| suite.macro_users(it.id).is_none());
    written.map(|it| it.package()).reduce(|a, b| shared_module(a, b))
}

/// The start of a function's package, up to the file's name. A crate's root has none.
fn module_of_file<'g>(suite: &Suite<'g>, file: FileId) -> Option<&'g str> {
    let path = suite.graph.path(file);
    let name = file_name(path.strip_suffix("/mod.rs").or(path.strip_suffix(".rs"))?);
    let package = suite.functions_in(file).find(|it| !it.is(Tags::TOP_LEVEL))?.package();
    let start = format!("::{package}::").find(&format!("::{name}::"))?;
    Some(&package[..start + name.len()])
}

fn within_crate(path: &str) -> Option<&str> {
    Some(path.split_once("::")?.1)
}

fn shared_module<'a>(a: &'a str, b: &str) -> &'a str {
    let shared = a.split("::").zip(b.split("::")).take_while(|(a, b)| a == b);
    &a[..shared.map(|(part, _)| part.len() + 2).sum::<usize>().saturating_sub(2)]
}

/// By Cargo's usual layout. `--tests` is every target that `cargo test` builds tests for.
fn target(suite: &Suite<'_>, selection: &Selection<'_>) -> String {
    let (package, file) = (&selection.project.folder, selection.location.file);
    let path = relative(package, &suite.graph.absolute_path(file));
    let has = |path: &str| package.join(path).exists();
    let declares = |text| suite.files.holds(&package.join("Cargo.toml"), text);
    let is_crate = |name: &str, function: Function<'_>| {
        function.qualified().split("::").next() == Some(&name.replace('-', "_"))
    };
    match path.split('/').collect::<Vec<_>>()[..] {
        ["benches", ..] => "--benches",
        ["examples", ..] => "--examples",
        ["src", "bin", ..] => "--bins",
        ["src", ..] if has("src/lib.rs") && !has("src/main.rs") && !declares("[[bin]]") => "--lib",
        ["tests", first, ..] if !declares("[[test]]") => {
            let name = first.trim_end_matches(".rs");
            let is_target = first != name || has(&format!("tests/{name}/main.rs"));
            if is_target && suite.cases_in(file).all(|case| is_crate(name, case)) {
                return format!("--test={name}");
            }
            "--tests"
        }
        _ => "--tests",
    }
    .to_owned()
}
