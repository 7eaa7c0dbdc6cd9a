//! The names that user-interface frameworks give a meaning, from `assets/conventions/components.toml`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use rustc_hash::FxHashSet;
use serde::Deserialize;

use crate::lang::conventions::FilePatterns;

pub static FRAMEWORKS: LazyLock<Frameworks> = LazyLock::new(|| {
    toml::from_str(include_str!("../../../assets/conventions/components.toml"))
        .expect("the tests read it")
});

/// The file explains each field.
#[derive(Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct Frameworks {
    pub pages: FilePatterns,
    pub source_folders: FxHashSet<String>,
    pub aliases: BTreeMap<String, Vec<String>>,
    pub middleware: BTreeMap<String, Vec<String>>,
    pub html: Html,
    pub vue: Vue,
    pub angular: Angular,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct Html {
    pub elements: FxHashSet<String>,
    pub void_elements: FxHashSet<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct Vue {
    pub elements: FxHashSet<String>,
    pub globals: FxHashSet<String>,
    pub component_folders: FxHashSet<String>,
    pub component_module: String,
    pub tag_prefixes: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Angular {
    pub module: String,
    pub decorators: Vec<String>,
}
