//! What the graph and the files on disk say of a tree's tests.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeSet;
use std::path::PathBuf;

use rustc_hash::FxHashMap;

use super::classes::Classes;
use super::files::Files;
use super::macros::{self, MacroUsers};
use super::runners::Project;
use crate::graph::{FileId, Function, FunctionId, Graph, Tags};
use crate::query::impact::is_test_case;
use crate::text::path;

pub struct Suite<'g> {
    pub graph: &'g Graph,
    pub files: Files<'g>,
    pub classes: Classes<'g>,
    /// By file.
    functions: Vec<Vec<FunctionId>>,
    /// By folder and language.
    projects: RefCell<FxHashMap<(PathBuf, &'g str), Option<Project>>>,
    macro_users: OnceCell<MacroUsers>,
}

impl<'g> Suite<'g> {
    pub fn new(graph: &'g Graph) -> Suite<'g> {
        let mut functions = vec![Vec::new(); graph.files().len()];
        for function in graph.functions() {
            if let Some(location) = function.location() {
                functions[location.file.index()].push(function.id);
            }
        }
        let (files, classes) = (Files::new(graph.root()), Classes::new(graph));
        let (projects, macro_users) = Default::default();
        Suite { graph, files, classes, functions, projects, macro_users }
    }

    pub fn functions_in(&self, file: FileId) -> impl Iterator<Item = Function<'g>> {
        self.functions[file.index()].iter().map(|&id| self.graph.function(id))
    }

    pub fn cases_in(&self, file: FileId) -> impl Iterator<Item = Function<'g>> {
        self.functions_in(file).filter(|&function| is_test_case(function))
    }

    /// The test function that `inner` is declared in, such as the test that has its own handler.
    /// Closures are left out, since the graph links them to their parents.
    pub fn function_around(&self, inner: Function<'_>) -> Option<Function<'g>> {
        let is_named = inner.is(Tags::TEST) && !inner.is(Tags::CLOSURE | Tags::TOP_LEVEL);
        self.functions_in(inner.location().filter(|_| is_named)?.file).find(|outer| {
            let rest = inner.qualified().strip_prefix(outer.qualified());
            rest.is_some_and(|it| it.starts_with('.')) && inner.end_line() <= outer.end_line()
        })
    }

    /// If `function` is a macro that declares cases, or one of those, the files that get them.
    pub fn macro_users(&self, function: FunctionId) -> Option<&BTreeSet<FileId>> {
        self.all_macro_users().get(&function)
    }

    pub fn gets_cases_from_macro(&self, file: FileId) -> bool {
        self.all_macro_users().values().any(|files| files.contains(&file))
    }

    fn all_macro_users(&self) -> &MacroUsers {
        self.macro_users.get_or_init(|| macros::users(self))
    }

    pub fn project_of(&self, file: FileId) -> Option<Project> {
        let key = (self.folder_of(file), self.graph.file_language(file));
        let mut projects = self.projects.borrow_mut();
        let find = |(folder, language): &(PathBuf, &'g str)| {
            Project::around(&self.files, folder, language)
        };
        projects.entry(key).or_insert_with_key(find).clone()
    }

    pub fn folder_of(&self, file: FileId) -> PathBuf {
        let mut path = self.graph.absolute_path(file);
        path.pop();
        path
    }

    pub fn name_of(&self, file: FileId) -> &'g str {
        path::file_name(self.graph.path(file))
    }

    pub fn holds(&self, file: FileId, text: &str) -> bool {
        self.files.holds(&self.graph.absolute_path(file), text)
    }
}
