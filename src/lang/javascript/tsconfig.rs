//! Finds and checks `tsconfig.json` and its kin. The resolver applies them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use oxc_resolver::TsConfig;
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::virtual_files::VirtualFiles;
use crate::semantics::{Layout, Manifest};
use crate::text::path::{file_name, folder_of, folders_around, join_path};

/// The files that a configuration may extend or refer to.
pub fn follow(manifest: &Manifest) -> Vec<String> {
    if !manifest.path.ends_with(".json") {
        return Vec::new();
    }
    let folder = folder_of(&manifest.path);
    if file_name(&manifest.path) == "package.json" {
        return offered_by_package(folder, &manifest.text);
    }
    let may_name_others = ["\"extends\"", "\"references\""].map(|it| manifest.text.contains(it));
    let read = may_name_others.contains(&true).then(|| json5::from_str::<Value>(&manifest.text));
    let Some(Ok(configuration)) = read else { return Vec::new() };
    let mut paths = Vec::from_iter(
        strings(&configuration["references"]).iter().map(|it| join_path(folder, it)),
    );
    for extended in strings(&configuration["extends"]) {
        match extended.starts_with(['.', '/']) {
            true => paths.push(join_path(folder, extended)),
            false => paths.extend(in_packages(&manifest.path, extended)),
        }
    }
    let spellings = |path: String| match path.ends_with(".json") {
        true => vec![path],
        false => vec![format!("{path}.json"), format!("{path}/tsconfig.json")],
    };
    paths.into_iter().flat_map(spellings).collect()
}

/// The configurations that a package lists for others to extend.
fn offered_by_package(folder: &str, text: &str) -> Vec<String> {
    let package: Value = serde_json::from_str(text).unwrap_or_default();
    let is_for_that = package["name"].as_str().is_some_and(|name| name.contains("config"));
    let fields = if is_for_that { &["tsconfig", "exports", "files"][..] } else { &["tsconfig"] };
    let listed = fields.iter().flat_map(|field| strings(&package[field]));
    // The usual name, in a package that has no code.
    let usual = package["main"].is_null().then_some("base.json");
    listed.chain(usual).filter(|it| it.ends_with(".json")).map(|it| join_path(folder, it)).collect()
}

/// Where `@scope/name/file` may be: installed, or in a workspace's folder that is called `name`.
fn in_packages<'a>(importer: &'a str, specifier: &'a str) -> impl Iterator<Item = String> {
    let scoped = specifier.strip_prefix('@').and_then(|it| it.split_once('/'));
    let unscoped = scoped.map_or(specifier, |(_, rest)| rest);
    let (package, _) = super::packages::split_specifier(specifier);
    folders_around(importer).flat_map(move |folder| {
        [
            format!("{folder}/node_modules/{package}/package.json"),
            format!("{folder}/node_modules/{specifier}"),
            format!("{folder}/{unscoped}"),
            format!("{folder}/packages/{unscoped}"),
            format!("{folder}/tooling/{unscoped}"),
        ]
    })
}

/// What the configurations say that the resolver does not work out itself.
#[derive(Default)]
pub struct Configurations {
    /// The `customConditions` of them all.
    pub conditions: BTreeSet<String>,
    /// By `outDir`, the `rootDir` that is compiled into it.
    pub sources_of_output: FxHashMap<String, String>,
}

impl Configurations {
    /// Adds those that can be read to `files`.
    pub fn read(layout: &mut Layout<'_, '_>, files: &mut VirtualFiles) -> Configurations {
        let mut all = Configurations::default();
        let mut variants: BTreeMap<&str, Vec<(&str, bool)>> = BTreeMap::new();
        for manifest in layout.all_manifests().iter().filter(|it| may_be_configuration(it)) {
            let (path, name) = (Path::new(&manifest.path), file_name(&manifest.path));
            // A file of another name is at fault only if it turns out to be extended.
            if is_configuration(manifest)
                && let Err(error) = check(path, &manifest.text)
            {
                layout.reject(manifest, error);
                continue;
            }
            files.add_file(&manifest.path, manifest.text.clone());
            let configuration: Value = json5::from_str(&manifest.text).unwrap_or_default();
            all.add_options(folder_of(&manifest.path), &configuration["compilerOptions"]);
            if name.starts_with("tsconfig") && name != "tsconfig.json" {
                let lists_files =
                    ["include", "files"].iter().any(|it| configuration[it].is_array());
                variants.entry(folder_of(&manifest.path)).or_default().push((name, lists_files));
            }
        }
        variants.into_iter().for_each(|(folder, names)| offer_variants(folder, &names, files));
        all
    }

    fn add_options(&mut self, folder: &str, options: &Value) {
        let conditions = strings(&options["customConditions"]);
        self.conditions.extend(conditions.into_iter().map(str::to_owned));
        if let (Some(output), Some(sources)) =
            (options["outDir"].as_str(), options["rootDir"].as_str())
        {
            self.sources_of_output.insert(join_path(folder, output), join_path(folder, sources));
        }
    }
}

fn is_configuration(manifest: &Manifest) -> bool {
    ["tsconfig", "jsconfig"].iter().any(|start| file_name(&manifest.path).starts_with(start))
}

/// An extended file may have any name, so this only rules out the manifests of other kinds.
fn may_be_configuration(manifest: &Manifest) -> bool {
    let is_other = file_name(&manifest.path) == "package.json" || is_list(&manifest.text);
    manifest.path.ends_with(".json") && (is_configuration(manifest) || !is_other)
}

fn check(path: &Path, text: &str) -> Result<(), String> {
    if is_list(text) {
        return Err("expected an object, found a list".to_owned());
    }
    TsConfig::parse(true, path, path, text.to_owned()).map(drop).map_err(|it| it.to_string())
}

fn is_list(text: &str) -> bool {
    text.trim_start().starts_with('[')
}

/// Makes the resolver see files such as `tsconfig.server.json`, which are given to `tsc -p` and which
/// no other file need mention. It tries `jsconfig.json` after `tsconfig.json`, so this adds a virtual
/// `jsconfig.json` that refers to them. `variants` says of each whether it lists its own files.
fn offer_variants(folder: &str, variants: &[(&str, bool)], files: &mut VirtualFiles) {
    let listing = variants.iter().filter(|(_, lists_files)| *lists_files);
    let references = Vec::from_iter(listing.map(|(name, _)| json!({ "path": name })));
    let extended = Vec::from_iter(variants.iter().map(|(name, _)| format!("./{name}")));
    let made_up =
        json!({ "extends": extended, "files": [], "include": [], "references": references });
    files.add_file(&format!("{folder}/jsconfig.json"), made_up.to_string());
}

/// Every string in `value`.
pub fn strings(value: &Value) -> Vec<&str> {
    match value {
        Value::Array(items) => items.iter().flat_map(strings).collect(),
        Value::Object(fields) => fields.values().flat_map(strings).collect(),
        _ => Vec::from_iter(value.as_str()),
    }
}
