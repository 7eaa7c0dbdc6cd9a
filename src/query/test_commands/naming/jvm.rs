//! Gradle's tasks and Maven's modules, and their filters of classes and methods.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::Arguments;
use crate::query::test_commands::classes::Class;
use crate::query::test_commands::files::{argument, relative};
use crate::query::test_commands::selection::{Scope, Selection};
use crate::query::test_commands::suite::Suite;

/// `:app:test --tests 'shop.CartTest.adds*'`. The star takes in `adds[0]` of a parametrised test.
pub fn gradle<'g>(suite: &Suite<'g>, selection: &Selection<'g>) -> Option<Arguments> {
    let build = &selection.project.folder;
    let (module, source_set) = source_set(&selection.folder, build)?;
    let holds = |folder: &Path, file: &str, text: &str| {
        ["", ".kts"].iter().any(|end| suite.files.holds(&folder.join(format!("{file}{end}")), text))
    };
    let task = match source_set.as_str() {
        // These need a device, and their tasks take no filter.
        "androidTest" | "androidInstrumentedTest" => return None,
        "test" | "androidUnitTest" if holds(&module, "build.gradle", "android {") => {
            "testDebugUnitTest"
        }
        "commonTest" => "jvmTest",
        "testFixtures" => "test",
        name if name == "test" || name.ends_with("Test") && !name.starts_with('-') => name,
        _ => return None,
    };
    // A subproject's path is its folder's, unless the settings place it elsewhere.
    let path = relative(build, &module).replace('/', ":");
    let is_included = |quote| {
        [":", ""]
            .iter()
            .any(|start| holds(build, "settings.gradle", &format!("{quote}{start}{path}{quote}")))
    };
    let settings = match path.as_str() {
        "." => vec![("task", format!(":{task}"))],
        _ if is_included('"') || is_included('\'') => vec![("task", format!(":{path}:{task}"))],
        _ => vec![("folder", argument(build, &module)), ("task", task.to_owned())],
    };
    let names = filters(suite, selection, |class, method| {
        // A Spock title has `#name` where each iteration has a value, and a dot would end the class.
        let start = method.split(['#', '.', '*']).next().unwrap_or_default();
        Some(format!("{class}.{start}*"))
    })?;
    Some(Arguments { settings, names, ..Arguments::whole(selection) })
}

/// `-pl app -Dtest=shop.CartTest#adds`, from the outermost project that has it as a module.
pub fn maven<'g>(suite: &Suite<'g>, selection: &Selection<'g>) -> Option<Arguments> {
    let module = selection.project.folder.as_path();
    let top = suite.files.folders_up(module).skip(1).fold(module, |inner, outer| {
        let entry = format!("<module>{}</module>", relative(outer, inner));
        if suite.files.holds(&outer.join("pom.xml"), &entry) { outer } else { inner }
    });
    let settings = Vec::from_iter((top != module).then(|| ("module", argument(top, module))));
    // Surefire gives a meaning to most other signs, and Kotlin and Groovy allow them in a name.
    let is_plain = |name: &str| name.chars().all(|it| it.is_alphanumeric() || it == '_');
    let names = filters(suite, selection, |class, method| {
        is_plain(method).then(|| format!("{class}#{method}"))
    })?;
    Some(Arguments { folder: top.to_owned(), settings, names, path: None })
}

pub fn is_abstract(suite: &Suite<'_>, class: Class<'_>) -> bool {
    let text = suite.files.text(&suite.graph.absolute_path(class.file)).unwrap_or_default();
    text.lines().any(|line| {
        let words = Vec::from_iter(line.split(|it: char| !it.is_alphanumeric() && it != '_'));
        words.windows(2).any(|pair| {
            pair == ["interface", class.name()]
                || pair == ["trait", class.name()]
                || pair == ["class", class.name()] && words.contains(&"abstract")
        })
    })
}

/// A class's filter ends in a star, which takes in the classes nested in it.
fn filters<'g>(
    suite: &Suite<'g>,
    selection: &Selection<'g>,
    of_method: impl Fn(&str, &str) -> Option<String>,
) -> Option<Vec<String>> {
    let binary_name =
        |it: Class<'_>| format!("{}{}", it.package_prefix(), it.short.replace('.', "$"));
    let whole = |class: Class<'_>| format!("{}*", binary_name(class));
    let filters = match selection.scope {
        Scope::Case(case, class) => {
            vec![of_method(&binary_name(class?), suite.graph.function(case).name())?]
        }
        Scope::Class(class)
            if suite.cases_in(class.file).next().is_some() || is_named_as_test(class) =>
        {
            vec![whole(class)]
        }
        // A class with no tests may be an extension or a rule, which serves any of them.
        Scope::Class(_) => return None,
        Scope::File(file) => {
            let classes = suite.cases_in(file).filter_map(Class::of);
            let filters: BTreeSet<_> =
                classes.flat_map(|it| suite.classes.family(it)).map(whole).collect();
            Some(Vec::from_iter(filters)).filter(|it| !it.is_empty())?
        }
        Scope::Folder(_) => Vec::new(),
    };
    filters
        .iter()
        .all(|it| it.starts_with(|it: char| it.is_alphabetic() || it == '_'))
        .then_some(filters)
}

/// The tests of such a class may be inherited, or be lambdas, as in Kotest.
fn is_named_as_test(class: Class<'_>) -> bool {
    ["Test", "Tests", "Spec", "IT"].iter().any(|end| class.name().ends_with(end))
}

/// The module and the source set of `app/src/test/java/shop`: `app` and `test`.
fn source_set(folder: &Path, build: &Path) -> Option<(PathBuf, String)> {
    let parts = Vec::from_iter(folder.strip_prefix(build).ok()?);
    let at = parts.iter().position(|&part| part == "src")?;
    Some((build.join(PathBuf::from_iter(&parts[..at])), parts.get(at + 1)?.to_str()?.to_owned()))
}
