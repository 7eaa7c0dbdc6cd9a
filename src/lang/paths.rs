//! What a file's path and first lines say of it, whatever its language.

use crate::facts::Flags;

const VENDOR_FOLDERS: &[&str] = &[
    "vendor",
    "vendored",
    "_vendor",
    "third_party",
    "third-party",
    "deps",
    "node_modules",
    "site-packages",
];
const TEST_FOLDERS: &[&str] = &["test", "tests", "testdata", "__tests__"];

/// The flags that the folders of `path`, which is from the root, give its functions.
pub fn flags_of_path(path: &str) -> Flags {
    let flags = path.rsplit('/').skip(1).map(|folder| match folder {
        _ if VENDOR_FOLDERS.contains(&folder) => Flags::VENDORED,
        _ if TEST_FOLDERS.contains(&folder) => Flags::TEST,
        _ => Flags::empty(),
    });
    flags.collect()
}

/// Whether a comment near the top says that a program wrote the file.
pub(super) fn says_it_is_generated(text: &str) -> bool {
    /// Room for a licence before the notice.
    const HEADER_LINES: usize = 30;
    let header = text.lines().take(HEADER_LINES).map(str::trim_start);
    header.filter(|line| line.starts_with(['/', '*', '#'])).any(|comment| {
        let comment = comment.to_ascii_lowercase();
        [
            "@generated",
            "do not edit",
            "file is generated",
            "file was generated",
            "automatically generated",
        ]
        .iter()
        .any(|notice| comment.contains(notice))
    })
}

/// The language of a source file that callscope does not read.
pub fn unsupported_language(path: &str) -> Option<&'static str> {
    Some(match super::extension(path) {
        "S" | "asm" => "other assembly",
        "cs" => "c#",
        "clj" => "clojure",
        "dart" => "dart",
        "ex" | "exs" => "elixir",
        "erl" => "erlang",
        "f" | "f90" => "fortran",
        "groovy" | "gradle" => "groovy",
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
        "svelte" => "svelte",
        "swift" => "swift",
        "vue" => "vue",
        "zig" => "zig",
        _ => return None,
    })
}
