//! What annotations, names and imports say of who calls a function.

use crate::facts::Flags;

/// The flags that an annotation, by its simple name, gives a function.
pub fn flags_of_annotation(name: &str) -> Flags {
    match name {
        "Override" => Flags::OVERRIDE,
        "Test" | "ParameterizedTest" | "RepeatedTest" | "TestFactory" | "TestTemplate"
        | "Theory" | "Benchmark" => Flags::ENTRY | Flags::TEST,
        "RequestMapping" | "GetMapping" | "PostMapping" | "PutMapping" | "PatchMapping"
        | "DeleteMapping" | "GET" | "POST" | "PUT" | "PATCH" | "DELETE" => Flags::ENTRY,
        _ if is_remark(name) => Flags::empty(),
        // Any other may be how a framework finds it.
        _ => Flags::HOOK,
    }
}

/// Whether an annotation speaks only to compilers, checkers and readers.
fn is_remark(name: &str) -> bool {
    const STARTS: [&str; 7] =
        ["Suppress", "Jvm", "Gwt", "Experimental", "Requires", "Check", "VisibleFor"];
    const NAMES: &str = "Beta CanIgnoreReturnValue Composable Contract Deprecated GuardedBy \
        Incubating InlineMe OptIn Pure SafeVarargs SinceKotlin Synchronized Throws";
    STARTS.iter().any(|start| name.starts_with(start))
        || ["null", "Null", "Nullable", "Nullness"].iter().any(|end| name.ends_with(end))
        || NAMES.split(' ').any(|known| known == name)
}

/// Whether the runtime looks for a method of this name.
pub fn is_runtime_hook(name: &str) -> bool {
    matches!(
        name,
        "readObject"
            | "readObjectNoData"
            | "readResolve"
            | "writeObject"
            | "writeReplace"
            | "finalize"
            | "premain"
            | "agentmain"
            // Groovy looks for these in any object.
            | "invokeMethod" | "methodMissing" | "propertyMissing"
    )
}

/// Whether importing `path` makes a file a test.
pub fn is_test_framework(path: &str) -> bool {
    ["org.junit", "junit.", "org.testng", "kotlin.test", "io.kotest"]
        .iter()
        .any(|framework| path.starts_with(framework))
}

/// Whether `path` lies in a source set of tests, such as `src/androidTest`.
pub fn is_in_test_set(path: &str) -> bool {
    let mut sets = path.split('/').zip(path.split('/').skip(1)).filter(|pair| pair.0 == "src");
    sets.any(|(_, set)| set.ends_with("Test") || matches!(set, "test" | "testFixtures"))
}
