//! Build constraints: `//go:build` or `// +build` lines, and file names such as `exec_linux_arm64.go`.

use crate::facts::Name;
use crate::lang::File;
use crate::semantics::Platform;

/// When `file` is part of its package.
pub fn of_file(file: File<'_>) -> Name {
    let header = file
        .text
        .lines()
        .take_while(|line| !line.starts_with("package ") && !line.starts_with("TEXT"));
    let written = header.clone().find_map(|line| line.strip_prefix("//go:build "));
    let old_style = header.filter_map(|line| line.strip_prefix("// +build "));
    let mut condition = match written {
        Some(written) => Name::new(written.trim()),
        None => old_style.fold(Name::EMPTY, |all, line| {
            let options = line.split_whitespace().map(|it| it.replace(',', " && "));
            all.and(&Vec::from_iter(options).join(" || "))
        }),
    };

    for word in of_name(file.name()) {
        if condition.as_str() != word {
            condition = condition.and(word);
        }
    }
    condition
}

/// The system and the architecture that a file's name ends in.
pub fn of_name(name: &str) -> impl Iterator<Item = &str> {
    let stem = name.split('.').next().unwrap_or_default();
    let mut words: Vec<&str> = stem.trim_end_matches("_test").split('_').skip(1).collect();
    let arch = words.pop_if(|word| Platform::ARCHITECTURES.contains(word));
    words.pop_if(|word| Platform::SYSTEMS.contains(word)).into_iter().chain(arch)
}

pub fn holds(tag: &str, platform: Platform<'_>) -> Option<bool> {
    Some(match (tag, platform.os) {
        ("linux", "android") | ("darwin", "ios") | ("solaris", "illumos") | ("gc", _) => true,
        ("gccgo", _) => false,
        ("unix", _) => platform.is_unix(),
        _ if tag.starts_with("go1.") => true,
        _ if Platform::SYSTEMS.contains(&tag) => tag == platform.os,
        _ if Platform::ARCHITECTURES.contains(&tag) => tag == platform.arch,
        _ => return None,
    })
}
