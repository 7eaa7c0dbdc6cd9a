//! Each language's Markdown file is both its specification and its tests.
//!
//! A `##` heading starts a case, and each fenced block in it is a file whose path follows the
//! fence's language. After `=>` in a comment, a line lists every edge at that line, `;` between:
//!
//! | Written | Means |
//! | --- | --- |
//! | `pkg.F` | an exact call; an overload adds its parameters, and a variant `[its condition]` |
//! | `~pkg.F` | a likely one |
//! | `?name` | an unresolved one |
//! | `&pkg.F` | a reference |
//! | `pkg.I.M -> pkg.T.M` | dispatch |
//! | `is pkg.F: entry test` | no edge: a function is declared here, with just these tags |
//!
//! An edge that is not listed fails the case too. The target is `linux/amd64`.
//!
//! `uses.md` lists uses and supertypes in place of edges, and `timing.md` only the edges that do not
//! run at once, as each explains.
//!
//! Each case is a test named for its file and heading, so `cargo test --test languages go::` runs
//! those of `go.md`. Each file also has the tests `mangled` and `edited`.

mod edited;
mod mangled;
mod spec;
mod uses;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use libtest_mimic::{Arguments, Trial};

fn main() -> ExitCode {
    let trials = specifications().iter().flat_map(|path| trials(path)).collect();
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn specifications() -> Vec<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/languages");
    let mut paths: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "md"));
    paths.sort();
    paths
}

fn trials(path: &Path) -> Vec<Trial> {
    let language = path.file_stem().unwrap().display();
    let cases = spec::cases(path);
    assert!(!cases.is_empty(), "{} has no case", path.display());
    let of_case = |case: spec::Case| {
        let name = format!("{language}::{}", snake_case(&case.title));
        Trial::test(name, move || Ok(spec::check(&case)?))
    };
    let of_file = |name: &str, check: fn(&Path)| {
        let path = path.to_owned();
        Trial::test(format!("{language}::{name}"), move || {
            check(&path);
            Ok(())
        })
    };
    let whole_file = [of_file("mangled", mangled::check), of_file("edited", edited::check)];
    cases.into_iter().map(of_case).chain(whole_file).collect()
}

fn snake_case(title: &str) -> String {
    let words = title.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty());
    Vec::from_iter(words).join("_").to_lowercase()
}
