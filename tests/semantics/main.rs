//! Evaluation and linking on programs in memory, below the workspace.

mod order;
mod variables;

use std::sync::Arc;

use callscope::facts::{Flags, Summary};
use callscope::lang::{self, FAMILIES, File};
use callscope::semantics::{Database, Input, LazyFacts, Origin, Settings, Source};

/// The sources come in the order of `files`, and the library's after them.
fn database(files: &[(&str, &str)]) -> Database {
    let source = |&(path, text): &(&str, &str), is_library| {
        let language = lang::language_of(path).unwrap();
        let facts = language.facts(File { is_library, ..File::new(path, text) }).unwrap();
        Arc::new(Source {
            path: if is_library { path.to_owned() } else { format!("/tree/{path}") },
            language: language.name,
            family: lang::family_of(language.name).unwrap(),
            origin: if is_library { Origin::Library } else { Origin::Tree },
            flags: Flags::empty(),
            summary: Summary::of(&facts),
            facts: LazyFacts::ready(facts),
        })
    };
    let mut sources = Vec::from_iter(files.iter().map(|file| source(file, false)));
    sources.extend(FAMILIES[sources[0].family].library.iter().map(|file| source(file, true)));
    let (defined, undefined, include_folders) = Default::default();
    Database::new(Input {
        units: Vec::new(),
        installation: None,
        root: "/tree".to_owned(),
        sources,
        families: FAMILIES.iter().map(|family| family.rules).collect(),
        manifests: Arc::new([]),
        settings: Settings {
            is_target_given: true,
            os: "linux".into(),
            arch: "amd64".into(),
            defined,
            undefined,
            include_folders,
        },
    })
}
