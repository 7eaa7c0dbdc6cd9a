//! The index on trees in temporary folders: which files it reads, its cache, and how it keeps up.

mod cache;
mod files;
mod live;
mod namesakes;
mod variants;

use std::fs;
use std::path::PathBuf;

use callscope::formats::export::{self, Format, Part};
use callscope::graph::Graph;
use callscope::workspace::{self, Options};

/// A tree and a cache folder beside it.
struct Sandbox(tempfile::TempDir);

impl Sandbox {
    fn with(files: &[(&str, &str)]) -> Sandbox {
        let sandbox = Sandbox(tempfile::tempdir().unwrap());
        fs::create_dir(sandbox.path("")).unwrap();
        files.iter().for_each(|(path, text)| sandbox.write(path, text));
        sandbox
    }

    fn path(&self, relative: &str) -> PathBuf {
        self.0.path().join("a tree").join(relative)
    }

    fn cache(&self) -> PathBuf {
        self.0.path().join("cache")
    }

    fn write(&self, relative: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(relative).parent().unwrap()).unwrap();
        fs::write(self.path(relative), bytes).unwrap();
    }

    fn options(&self) -> Options {
        Options { path: self.path(""), ..Options::default() }
    }

    fn graph(&self) -> Graph {
        build(&self.options())
    }
}

fn build(options: &Options) -> Graph {
    workspace::build(options, &|_| {}).unwrap()
}

fn json(graph: &Graph) -> String {
    let mut bytes = Vec::new();
    export::write(&Part::whole(graph), Format::Json, &mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

fn names(graph: &Graph) -> Vec<&str> {
    graph.functions().filter(|it| it.location().is_some()).map(|it| it.qualified()).collect()
}
