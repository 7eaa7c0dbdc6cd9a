//! Trees on made-up machines: where dependencies are found, what their types give, and what becomes
//! of damaged ones. Nothing here sees the real machine.

mod changes;
mod damage;
mod languages;
mod layouts;

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::PathBuf;

use callscope::formats::export::{self, Format, Part};
use callscope::graph::{Direction, EdgeKind, Function, Graph};
use callscope::workspace::{self, Lifetime, Observer, Options, Workspace};

/// A folder that stands for a whole disk. The tree is its `app`, and the user's home its `home`.
struct Machine {
    _folder: tempfile::TempDir,
    root: PathBuf,
    variables: BTreeMap<String, String>,
}

impl Machine {
    /// In `files`, a line `#- PATH` starts each file, and a line `#- NAME=PATH` sets a variable.
    fn with(files: &str) -> Machine {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        let mut machine = Machine { _folder: folder, root, variables: BTreeMap::new() };
        machine.set("HOME", "home");
        for (head, text) in
            files.split("#- ").skip(1).map(|it| it.split_once('\n').unwrap_or((it, "")))
        {
            match head.split_once('=') {
                Some((name, path)) => machine.set(name, path),
                None => machine.write(head, text),
            }
        }
        machine
    }

    fn set(&mut self, variable: &str, path: &str) {
        self.variables.insert(variable.into(), self.root.join(path).to_str().unwrap().into());
    }

    fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.root.join(path).parent().unwrap()).unwrap();
        fs::write(self.root.join(path), bytes).unwrap();
    }

    fn zip(&self, path: &str, entries: &[(&str, &str)]) {
        let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
        for (name, text) in entries {
            archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
            archive.write_all(text.as_bytes()).unwrap();
        }
        self.write(path, archive.finish().unwrap().into_inner());
    }

    fn options(&self) -> Options {
        let (path, target) = (self.root.join("app"), Some("linux/amd64".to_owned()));
        Options {
            path,
            target,
            dependencies: Some(self.variables.clone().into()),
            ..Options::default()
        }
    }

    fn graph(&self) -> Graph {
        workspace::build(&self.options(), &|_| {}).unwrap()
    }

    /// What the function `name` calls, each with the place of its definition if it has one.
    fn callees(&self, name: &str) -> Vec<String> {
        self.callees_in(&self.graph(), name)
    }

    /// Likewise for an external function, once its file is opened.
    fn callees_inside(&self, name: &str) -> Vec<String> {
        let mut workspace = Workspace::new(self.options(), Lifetime::Long);
        let graph = workspace.first_graph(&Observer::of_progress(&|_| {})).unwrap();
        let file = function(&graph, name).definition().unwrap().path.to_owned();
        let opened = workspace.open(&[file]).unwrap();
        assert_eq!(graph.all_edges().count(), opened.all_edges().count());
        assert_eq!(graph.files().len(), opened.files().len());
        self.callees_in(&opened, name)
    }

    fn callees_in(&self, graph: &Graph, name: &str) -> Vec<String> {
        let edges = graph.edges_into_dependencies(function(graph, name).id, Direction::Callees);
        let mut calls = Vec::from_iter(edges.filter(|it| it.kind() == EdgeKind::Call));
        calls.sort_by_key(|it| (it.first_site().location, it.first_site().byte_column));
        let describe = |callee: Function<'_>| match callee.definition() {
            Some(it) => {
                let path = &it.path[self.root.as_os_str().len() + 1..];
                format!("{} at {path}:{}", callee.qualified(), it.line)
            }
            None => callee.qualified().to_owned(),
        };
        calls.iter().map(|it| describe(graph.function(it.callee))).collect()
    }

    /// Each as `name version`, and after a colon, how to install one that is missing.
    fn dependencies(&self) -> Vec<String> {
        let all = self.graph().report().dependencies.clone().into_iter();
        all.map(|it| it.install.as_ref().map_or(it.label(), |how| format!("{}: {how}", it.label())))
            .collect()
    }
}

#[track_caller]
fn function<'g>(graph: &'g Graph, name: &str) -> Function<'g> {
    let found = graph.functions().find(|it| it.name() == name);
    found.unwrap_or_else(|| {
        panic!("no `{name}` among {:?}", Vec::from_iter(graph.functions().map(|it| it.qualified())))
    })
}

fn json(graph: &Graph) -> String {
    let mut bytes = Vec::new();
    export::write(&Part::whole(graph), Format::Json, &mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}
