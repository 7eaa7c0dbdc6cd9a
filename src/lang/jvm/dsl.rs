//! What Gradle and Spock add to the languages, as `assets/conventions/jvm-dsl.toml` lists it.

use std::sync::LazyLock;

use serde::Deserialize;

use super::names::{self, Imported};
use crate::facts::{DeclId, Expr, Name, Recorder};
use crate::lang::matches_name;
use crate::text::path::file_name;

pub static DSL: LazyLock<Dsl> = LazyLock::new(|| {
    toml::from_str(include_str!("../../../assets/conventions/jvm-dsl.toml"))
        .expect("every test of Groovy parses it")
});

/// The file explains each field.
#[derive(Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct Dsl {
    pub receiver_interfaces: Vec<String>,
    pub receiver_methods: Vec<String>,
    pub class_argument: String,
    pub spock: Spock,
    scripts: Vec<Script>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct Spock {
    package: String,
    pub base: String,
    pub blocks: Vec<String>,
    pub data_block: String,
    pub fixtures: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct Script {
    files: Vec<String>,
    receiver: String,
    #[serde(default)]
    imports: Vec<String>,
    #[serde(default)]
    declaring_calls: Vec<String>,
}

impl Dsl {
    /// The kind of build script that the file at `path` is, if it is one.
    pub fn script(&self, path: &str) -> Option<&Script> {
        self.scripts.iter().find(|it| it.files.iter().any(|it| matches_name(it, file_name(path))))
    }
}

impl Spock {
    pub fn is_imported_by(&self, path: &str) -> bool {
        path.starts_with(&self.package)
    }
}

impl Script {
    /// Gives the file its imports, and as its type, that of its implicit receiver.
    pub fn record(&self, out: &mut Recorder) {
        out.decl(DeclId::FILE).ty = out.add(Expr::Import(Name::new(&self.receiver)));
        self.imports.iter().for_each(|it| names::import_path(out, it, 0..0, Imported::Everything));
    }

    pub fn declares_with(&self, function: &str) -> bool {
        self.declaring_calls.iter().any(|it| it == function)
    }
}
