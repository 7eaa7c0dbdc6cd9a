//! What has to run for each piece of affected test code: a case, or all that its set-up serves.

use std::collections::BTreeSet;
use std::path::PathBuf;

use rustc_hash::FxHashSet;

use super::classes::Class;
use super::naming::{Naming, python};
use super::runners::Project;
use super::suite::Suite;
use crate::graph::{FileId, Function, FunctionId, Location, Tags};
use crate::query::Changes;
use crate::query::impact::{is_route, is_test_case};

#[derive(Clone)]
pub struct Selection<'g> {
    pub project: Project,
    /// In the file that the tests are run from.
    pub location: Location,
    /// That file's folder.
    pub folder: PathBuf,
    pub scope: Scope<'g>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Scope<'g> {
    /// In its own class, or in one that inherits it.
    Case(FunctionId, Option<Class<'g>>),
    Class(Class<'g>),
    File(FileId),
    /// With all that is below it. In Go, that package alone.
    Folder(PathBuf),
}

impl<'g> Selection<'g> {
    /// The next scope around it, as far as the project's folder.
    pub fn wider(&self) -> Option<Selection<'g>> {
        let scope = match &self.scope {
            Scope::Case(_, Some(class)) => Scope::Class(*class),
            Scope::Case(_, None) | Scope::Class(_) => Scope::File(self.location.file),
            Scope::File(_) => Scope::Folder(self.folder.clone()),
            Scope::Folder(folder) => {
                let parent = folder.parent().filter(|it| it.starts_with(&self.project.folder));
                Scope::Folder(parent?.to_owned())
            }
        };
        Some(Selection { scope, ..self.clone() })
    }

    /// Grows with each [`Selection::wider`].
    pub fn breadth(&self) -> usize {
        match &self.scope {
            Scope::Case(..) => 0,
            Scope::Class(_) => 1,
            Scope::File(_) => 2,
            Scope::Folder(folder) => usize::MAX - folder.iter().count(),
        }
    }
}

/// The selections, and where the tests are that no runner fits.
pub fn select<'g>(
    suite: &Suite<'g>,
    affected: &[Function<'g>],
    changes: &Changes,
) -> (Vec<Selection<'g>>, BTreeSet<Location>) {
    let mut selector = Selector { suite, selections: Vec::new(), unfit: BTreeSet::new() };
    let outermost = affected.iter().filter(|&&it| suite.function_around(it).is_none());
    outermost.for_each(|&function| selector.add_function(function));
    for &location in &changes.outside_functions {
        selector.add_file_code(location);
    }
    (selector.selections, selector.unfit)
}

/// Drops each selection that another repeats or includes.
pub fn without_covered(mut selections: Vec<Selection<'_>>) -> Vec<Selection<'_>> {
    let mut all = FxHashSet::default();
    selections.retain(|it| all.insert((&it.project.runner.name, it.scope.clone())));
    selections.retain(|selection| {
        let mut wider = std::iter::successors(selection.wider(), Selection::wider);
        !wider.any(|it| all.contains(&(&it.project.runner.name, it.scope)))
    });
    selections
}

struct Selector<'a, 'g> {
    suite: &'a Suite<'g>,
    selections: Vec<Selection<'g>>,
    unfit: BTreeSet<Location>,
}

impl<'g> Selector<'_, 'g> {
    fn add_function(&mut self, function: Function<'g>) {
        let Some(location) = function.location() else { return };
        let Some(Project { runner, .. }) = self.suite.project_of(location.file) else {
            let is_test = is_test_case(function) || function.is(Tags::TOP_LEVEL);
            return self.unfit.extend(is_test.then_some(location));
        };
        if let Some(files) = self.suite.macro_users(function.id) {
            self.unfit.extend(files.is_empty().then_some(location));
            for &file in files {
                self.add(Location { file, line: 1 }, Scope::File(file));
            }
            return;
        }
        let fixture = python::Fixture::of(self.suite, function);
        let is_set_up = fixture.is_some()
            || runner.set_up.is_match(function.short())
            || function.is(Tags::HOOK) && !is_test_case(function);
        let class = Class::of(function);
        if is_set_up && let Some(class) = class {
            self.add_for_family(class, location, Scope::Class);
        } else if let Some(fixture) = fixture {
            self.add_fixture(&fixture, location);
        } else if is_set_up
            || function.is(Tags::TOP_LEVEL)
            || is_route(function) && !function.is(Tags::CLOSURE)
        {
            self.add_file_code(location);
        } else if is_test_case(function) && !runner.left_out.is_match(function.name()) {
            match class {
                Some(class) => {
                    self.add_for_family(class, location, |it| Scope::Case(function.id, Some(it)));
                }
                None => self.add(location, Scope::Case(function.id, None)),
            }
        }
    }

    /// The graph has the tests that take a shared fixture as a parameter, so only others are added.
    fn add_fixture(&mut self, fixture: &python::Fixture<'_>, location: Location) {
        if self.is_run(location.file) {
            self.add(location, Scope::File(location.file));
        } else if fixture.is_automatic || !fixture.is_requested {
            if let Some(project) = self.suite.project_of(location.file)
                && !self.add_file_code(location)
            {
                // It is in a plug-in, which may serve any test.
                self.add(location, Scope::Folder(project.folder));
            }
        } else {
            for file in fixture.files_that_name_it(self.suite) {
                self.add(Location { file, line: 1 }, Scope::File(file));
            }
        }
    }

    /// For code that runs as its file is loaded. Returns whether any tests are known to load it.
    fn add_file_code(&mut self, location: Location) -> bool {
        let (suite, file) = (self.suite, location.file);
        let Some(Project { runner, folder }) = suite.project_of(file) else { return false };
        let is_test_code = suite.functions_in(file).any(|it| it.is(Tags::TEST))
            || suite.gets_cases_from_macro(file);
        let scope = if runner.folder_set_up.is_match(suite.name_of(file)) {
            Scope::Folder(suite.folder_of(file))
        } else if is_test_code && runner.project_set_up.is_match(suite.name_of(file)) {
            Scope::Folder(folder)
        } else if self.is_run(file) && (is_test_code || !runner.files.is_empty()) {
            Scope::File(file)
        } else {
            return false;
        };
        self.add(location, scope);
        true
    }

    /// A base that cannot run by itself is left to its subclasses.
    fn add_for_family(
        &mut self,
        base: Class<'g>,
        at: Location,
        scope: impl Fn(Class<'g>) -> Scope<'g>,
    ) {
        let (suite, Some(project)) = (self.suite, self.suite.project_of(base.file)) else { return };
        for class in suite.classes.family(base) {
            let is_only_a_base = suite.classes.has_subclasses(class)
                && (!self.is_run(class.file) || project.runner.naming.is_abstract(suite, class));
            let line = if class.file == at.file { at.line } else { 1 };
            // The methods of a helper's class are no set-up.
            let is_helper = matches!(scope(class), Scope::Class(_)) && !self.is_run(class.file);
            if !is_only_a_base && !is_helper {
                self.add(Location { file: class.file, line }, scope(class));
            }
        }
    }

    fn add(&mut self, location: Location, scope: Scope<'g>) {
        let is_run = matches!(scope, Scope::Folder(_)) || self.is_run(location.file);
        let Some(project) = self.suite.project_of(location.file).filter(|_| is_run) else {
            self.unfit.insert(location);
            return;
        };
        let folder = self.suite.folder_of(location.file);
        self.selections.push(Selection { project, location, folder, scope });
    }

    /// Whether its runner takes tests from the file.
    fn is_run(&self, file: FileId) -> bool {
        let suite = self.suite;
        suite.project_of(file).is_some_and(|project| {
            let has_cases = || suite.cases_in(file).next().is_some();
            let Project { runner, .. } = project;
            runner.files.is_empty()
                || runner.files.is_match(suite.name_of(file))
                || match runner.naming {
                    Naming::Pytest => has_cases() && python::has_own_file_names(suite, &project),
                    Naming::Titles => suite.cases_in(file).any(|case| {
                        case.parent().is_none_or(|it| suite.graph.function(it).is(Tags::TOP_LEVEL))
                    }),
                    _ => false,
                }
        })
    }
}
