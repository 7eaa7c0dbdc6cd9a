//! pytest's node ids and fixtures, and the dotted labels of unittest and Django.
//!
//! One name that pytest cannot find stops the whole run, so a class that it may not collect is
//! left to its file. A name without brackets takes in all of a test's parameters.

use super::{Arguments, Naming};
use crate::graph::{Direction, FileId, Function, Tags};
use crate::query::test_commands::classes::Class;
use crate::query::test_commands::files::{argument, relative};
use crate::query::test_commands::runners::Project;
use crate::query::test_commands::selection::{Scope, Selection};
use crate::query::test_commands::suite::Suite;

/// `tests/test_cart.py::TestCart::test_add`
pub fn node_id(suite: &Suite<'_>, selection: &Selection<'_>) -> Option<Arguments> {
    let project = &selection.project.folder;
    let (path, inside) = match &selection.scope {
        Scope::Folder(folder) => (argument(project, folder), Vec::new()),
        scope => {
            let file = suite.graph.absolute_path(selection.location.file);
            (argument(project, &file), names_within_file(suite, scope, Naming::Pytest)?)
        }
    };
    // pytest would take these for the start of a name, or of its parameters.
    (!path.contains("::") && !path.contains('[')).then_some(())?;
    let names = Vec::from_iter((path != ".").then(|| [vec![&*path], inside].concat().join("::")));
    Some(Arguments { names, ..Arguments::whole(selection) })
}

/// `shop.tests.CartTests.test_add`
pub fn label(suite: &Suite<'_>, selection: &Selection<'_>) -> Option<Arguments> {
    let project = &selection.project.folder;
    let name = match &selection.scope {
        Scope::Folder(folder) => argument(project, folder),
        Scope::Case(_, None) => return None,
        scope => {
            let path = relative(project, &suite.graph.absolute_path(selection.location.file));
            let module = Vec::from_iter(path.strip_suffix(".py")?.split('/'));
            let is_name = |part: &&str| part.chars().all(|it| it.is_alphanumeric() || it == '_');
            module.iter().all(is_name).then_some(())?;
            [module, names_within_file(suite, scope, Naming::Unittest)?].concat().join(".")
        }
    };
    Some(Arguments {
        names: Vec::from_iter((name != ".").then_some(name)),
        ..Arguments::whole(selection)
    })
}

fn names_within_file<'g>(
    suite: &'g Suite<'_>,
    scope: &Scope<'g>,
    naming: Naming,
) -> Option<Vec<&'g str>> {
    let (class, case) = match *scope {
        Scope::Case(case, class) => (class, Some(suite.graph.function(case))),
        Scope::Class(class) => (Some(class), None),
        Scope::File(_) | Scope::Folder(_) => (None, None),
    };
    class.is_none_or(|it| is_collected(suite, it, naming)).then_some(())?;
    // Such decorators replace a method with others, called `test_add_0` and so on.
    let is_expanded = |class: Class<'_>| {
        ["parameterized", "ddt"]
            .iter()
            .any(|name| suite.holds(class.file, &format!("import {name}")))
            || suite.holds(class.file, "from ddt ")
    };
    let case = case.filter(|_| !class.is_some_and(is_expanded));
    Some(
        class
            .into_iter()
            .flat_map(|it| it.short.split('.'))
            .chain(case.map(Function::name))
            .collect(),
    )
}

fn is_collected(suite: &Suite<'_>, class: Class<'_>, naming: Naming) -> bool {
    let is_unittest = suite.classes.outside_bases(class).iter().any(|it| it.ends_with("TestCase"));
    let has_constructor = || {
        suite
            .functions_in(class.file)
            .any(|it| it.name() == "__init__" && Class::of(it) == Some(class))
    };
    let is_plain =
        naming == Naming::Pytest && class.short.split('.').all(|it| it.starts_with("Test"));
    (is_unittest && !class.short.contains('.') || is_plain && !has_constructor())
        && !suite.holds(class.file, "__test__")
        && !suite
            .functions_in(class.file)
            .any(|it| it.is(Tags::ABSTRACT) && Class::of(it) == Some(class))
}

pub fn is_mixin(suite: &Suite<'_>, class: Class<'_>, naming: Naming) -> bool {
    suite.classes.outside_bases(class).is_empty()
        && (naming == Naming::Unittest || !class.name().starts_with("Test"))
}

/// Whether the project tells pytest to take tests from other files than the usual ones.
pub fn has_own_file_names(suite: &Suite<'_>, project: &Project) -> bool {
    project
        .runner
        .roots
        .iter()
        .any(|it| suite.files.holds(&project.folder.join(it), "python_files"))
}

pub struct Fixture<'g> {
    name: &'g str,
    /// It has `autouse`, or goes by another name than its function's.
    pub is_automatic: bool,
    /// Whether any function is known to take it as a parameter.
    pub is_requested: bool,
}

impl<'g> Fixture<'g> {
    /// The graph does not keep a decorator's arguments, so they are read from the source.
    pub fn of(suite: &Suite<'g>, function: Function<'g>) -> Option<Fixture<'g>> {
        let location = function.location().filter(|_| function.language() == "python")?;
        let text = suite.files.text(&suite.graph.absolute_path(location.file))?;
        let above = Vec::from_iter(text.lines().take((location.line as usize).saturating_sub(1)));
        let is_head = |line: &&&str| {
            !line.is_empty()
                && !["def ", "async def ", "class "].iter().any(|it| line.starts_with(it))
        };
        let trimmed = Vec::from_iter(above.iter().rev().map(|line| line.trim()));
        let head = Vec::from_iter(trimmed.iter().take_while(is_head));
        let is_decorator = |line: &&&str| {
            line.starts_with('@')
                && line.split('(').next().is_some_and(|it| it.ends_with("fixture"))
        };
        let arguments = &head[..=head.iter().position(is_decorator)?];
        let mut callers = suite.graph.edges(function.id, Direction::Callers);
        Some(Fixture {
            name: function.name(),
            is_automatic: arguments.iter().any(|it| it.contains("autouse") || it.contains("name=")),
            is_requested: callers.any(|it| !suite.graph.function(it.caller).is(Tags::TOP_LEVEL)),
        })
    }

    /// The test files that may ask for it by a string, as `usefixtures("db")` does.
    pub fn files_that_name_it(&self, suite: &Suite<'_>) -> Vec<FileId> {
        let strings = [format!("\"{}\"", self.name), format!("'{}'", self.name)];
        let names_it = |&file: &FileId| {
            suite.graph.file_language(file) == "python"
                && suite.cases_in(file).next().is_some()
                && ["usefixtures", "getfixturevalue", "lazy_fixture"]
                    .iter()
                    .any(|it| suite.holds(file, it))
                && strings.iter().any(|it| suite.holds(file, it))
        };
        suite.graph.files().filter(names_it).collect()
    }
}
