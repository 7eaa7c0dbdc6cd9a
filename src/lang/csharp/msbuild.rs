//! What a `.csproj` says of the code in its folder. No MSBuild logic is run: the file is read as
//! `dotnet build` would read it, in the configuration `Debug`.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use roxmltree::{Document, Node};

use super::target_frameworks;
use crate::facts::Name;
use crate::semantics::Manifest;
use crate::text::path::{folder_of, join_path};

/// It holds for all projects in its folder and below.
pub const SHARED_PROPERTIES: &str = "Directory.Build.props";

const DEFAULT_SDK: &str = "Microsoft.NET.Sdk";

#[derive(Clone, Default, Hash)]
pub struct Description {
    /// The projects that it refers to, and the files that it takes from other folders.
    pub paths: Vec<String>,
    /// The assemblies and packages that it refers to.
    pub libraries: Vec<String>,
    pub assembly_name: Option<String>,
    sdk: String,
    has_implicit_usings: bool,
    usings: Vec<Using>,
    removed_usings: Vec<Name>,
    /// Whether each symbol is defined, or only may be.
    symbols: BTreeMap<String, bool>,
    frameworks: BTreeSet<String>,
    /// It imports a file that is not read, and that may define any symbol.
    has_imports: bool,
}

/// A using that holds in all of a project's files, with its dotted name.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Using {
    Namespace(Name),
    Static(Name),
    Alias { alias: Name, target: Name },
}

impl Description {
    /// For files that are in no project.
    pub fn of_loose_files() -> Description {
        Description { has_implicit_usings: true, has_imports: true, ..Description::default() }
    }

    /// Adds what `manifest` says. A later one has the last word.
    pub fn read(&mut self, manifest: &Manifest) -> Result<(), roxmltree::Error> {
        let document = Document::parse(manifest.text.trim_start())?;
        for node in document.descendants().filter(Node::is_element) {
            self.read_element(node, folder_of(&manifest.path));
        }
        Ok(())
    }

    fn read_element(&mut self, node: Node<'_, '_>, folder: &str) {
        let (text, included) =
            (node.text().unwrap_or_default().trim(), list(node.attribute("Include")));
        let path = |written: &str| {
            let relative = written.replace("$(MSBuildThisFileDirectory)", "./").replace('\\', "/");
            join_path(folder, &relative)
        };
        match node.tag_name().name() {
            "Project" => self.sdk.push_str(node.attribute("Sdk").unwrap_or_default()),
            "ProjectReference" => self.paths.extend(included.map(path)),
            "Compile" => self.paths.extend(included.filter(|it| it.starts_with("..")).map(path)),
            "Reference" | "PackageReference" => {
                self.libraries
                    .extend(included.filter_map(|it| it.split(',').next()).map(str::to_owned));
            }
            "AssemblyName" => self.assembly_name = Some(text.to_owned()),
            "ImplicitUsings" => self.has_implicit_usings = matches!(text, "enable" | "true"),
            "Using" => {
                self.removed_usings.extend(list(node.attribute("Remove")).map(Name::new));
                self.usings.extend(included.map(Name::new).map(|target| {
                    match node.attribute("Alias") {
                        Some(alias) => Using::Alias { alias: Name::new(alias), target },
                        None if node
                            .attribute("Static")
                            .is_some_and(|it| it.eq_ignore_ascii_case("true")) =>
                        {
                            Using::Static(target)
                        }
                        None => Using::Namespace(target),
                    }
                }));
            }
            "DefineConstants" => self.define(node, text),
            "TargetFramework" | "TargetFrameworks" => {
                self.frameworks.extend(list(Some(text)).map(str::to_lowercase))
            }
            "Import" => {
                self.has_imports |= !node.attribute("Project").is_some_and(is_part_of_msbuild)
            }
            _ => {}
        }
    }

    fn define(&mut self, node: Node<'_, '_>, symbols: &str) {
        let conditions = node.ancestors().filter_map(|it| it.attribute("Condition"));
        let mut tests = conditions.filter(|it| !it.trim().is_empty());
        let asks_for = |test: &str, name| test.contains("==") && test.contains(&format!("'{name}"));
        if tests.clone().any(|it| asks_for(it, "Release")) {
            return;
        }
        let is_sure = !node.ancestors().any(|it| it.has_tag_name("Otherwise"))
            && tests.all(|it| asks_for(it, "Debug"));
        for symbol in list(Some(symbols)) {
            self.has_imports |= symbol.starts_with('$') && symbol != "$(DefineConstants)";
            *self.symbols.entry(symbol.to_owned()).or_default() |= is_sure;
        }
    }

    /// Whether the build defines `symbol`, if that can be told.
    pub fn defines(&self, symbol: &str) -> Option<bool> {
        if let Some(&is_sure) = self.symbols.get(symbol) {
            return is_sure.then_some(true);
        }
        if !self.sdk.is_empty() && matches!(symbol, "DEBUG" | "TRACE") {
            return Some(true);
        }
        let mut verdicts = self.frameworks.iter().map(|it| target_frameworks::defines(it, symbol));
        let first = verdicts.next().unwrap_or(Some(false))?;
        let is_agreed = verdicts.all(|it| it == Some(first));
        let is_settled = first
            || !self.has_imports
            || !self.frameworks.is_empty() && target_frameworks::is_symbol(symbol);
        (is_agreed && is_settled).then_some(first)
    }

    /// Those that it lists, and those that its SDK implies.
    pub fn usings(&self) -> Vec<Using> {
        static IMPLICIT: LazyLock<BTreeMap<String, Vec<String>>> = LazyLock::new(|| {
            let table = include_str!("../../../assets/library/csharp/implicit-usings.toml");
            toml::from_str(table).expect("every test of C# reads it")
        });
        let is_used = |sdk: &str| sdk == DEFAULT_SDK || self.sdk.contains(sdk);
        let implied = IMPLICIT.iter().filter(|it| self.has_implicit_usings && is_used(it.0));
        let implied = implied.flat_map(|it| it.1).map(|it| Using::Namespace(Name::new(it)));
        let is_removed =
            |it: &Using| matches!(it, Using::Namespace(name) if self.removed_usings.contains(name));
        implied.chain(self.usings.iter().copied()).filter(|it| !is_removed(it)).collect()
    }
}

fn list(text: Option<&str>) -> impl Iterator<Item = &str> {
    text.unwrap_or_default().split(';').map(str::trim).filter(|it| !it.is_empty())
}

fn is_part_of_msbuild(path: &str) -> bool {
    ["$(MSBuildToolsPath)", "$(MSBuildBinPath)", "$(MSBuildExtensionsPath"]
        .iter()
        .any(|it| path.starts_with(it))
}
