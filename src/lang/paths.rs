//! What a file's path and first lines say of it, whatever its language.

use super::conventions::{COMMON, Place, Role};
use crate::facts::Flags;
use crate::text::path::{folder_of, folders_around};

/// The flags that the folders of `path`, which is from the root, give its functions.
pub fn flags_of_path(path: &str) -> Flags {
    let flags = path.rsplit('/').skip(1).map(|folder| match folder {
        _ if COMMON.has(Place::Folder, Role::Vendored, folder) => Flags::VENDORED,
        _ if COMMON.has(Place::Folder, Role::Test, folder) => Flags::TEST,
        _ => Flags::empty(),
    });
    flags.collect()
}

/// Whether the file is a script, an example or the like. The folders that only spell its `package`
/// do not count, as in Java's `com/example`.
pub fn is_auxiliary(path: &str, package: &str) -> bool {
    let folder = folder_of(path);
    let above = folder.strip_suffix(&package.replace('.', "/")).filter(|_| package.contains('.'));
    above.unwrap_or(folder).split('/').any(|it| COMMON.has(Place::Folder, Role::Auxiliary, it))
}

/// Whether what the file exports is meant only for the rest of its project.
pub fn is_internal(path: &str) -> bool {
    path.rsplit('/').skip(1).any(|it| COMMON.has(Place::Folder, Role::Internal, it))
}

/// Whether the file's top level is a program.
pub fn is_program(path: &str) -> bool {
    COMMON.has(Place::File, Role::Entry, path)
}

/// Whether the absolute path `folder` lies among the tests of the tree at `root`, or their inputs.
/// A project there is no dependency of the code outside.
pub(super) fn is_fixture(root: &str, folder: &str) -> bool {
    let holds_tests =
        |name| [Role::Test, Role::Fixture].iter().any(|&it| COMMON.has(Place::Folder, it, name));
    folder.strip_prefix(root).is_some_and(|inside| inside.split('/').any(holds_tests))
}

/// `path`, then each folder around it.
pub(super) fn at_and_around(path: &str) -> impl Iterator<Item = &str> {
    std::iter::once(path).chain(folders_around(path))
}

/// Whether a comment near the top says that a program wrote the file.
pub(super) fn says_it_is_generated(text: &str) -> bool {
    /// Room for a licence before the notice.
    const HEADER_LINES: usize = 30;
    let header = text.lines().take(HEADER_LINES).map(str::trim_start);
    let mut comments = header.filter(|line| line.starts_with(['/', '*', '#']));
    comments.any(|comment| COMMON.has(Place::Comment, Role::Generated, comment))
}

/// The language of a source file that callscope does not read.
pub fn unsupported_language(path: &str) -> Option<&'static str> {
    Some(match super::extension(path) {
        "asm" => "other assembly",
        "clj" => "clojure",
        "dart" => "dart",
        "ex" | "exs" => "elixir",
        "erl" => "erlang",
        "f" | "f90" => "fortran",
        "hs" => "haskell",
        "jl" => "julia",
        "lua" => "lua",
        "m" | "mm" => "objective-c",
        "ml" => "ocaml",
        "pl" | "pm" => "perl",
        "php" => "php",
        "r" | "R" => "r",
        "rb" => "ruby",
        "scala" => "scala",
        "sh" | "bash" => "shell",
        "swift" => "swift",
        "zig" => "zig",
        _ => return None,
    })
}
