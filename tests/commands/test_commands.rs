//! `impact --commands`, for each runner.

use serde_json::{Value, json};

use crate::checkout::{Checkout, Outcome};

/// Runs `impact` with `arguments` while `old` is `new` in `path`.
#[track_caller]
fn after_edit(checkout: &Checkout, [path, old, new]: [&str; 3], arguments: &[&str]) -> Outcome {
    checkout.replace(path, old, new);
    let outcome = checkout.run(&[&["impact", "--since=HEAD", "--commands"], arguments].concat());
    checkout.git(&["checkout", "--quiet", "--", "."]);
    assert_eq!(outcome.status, 0, "{outcome:?}");
    outcome
}

/// The commands for a change to the `number` in `path`.
#[track_caller]
fn commands(checkout: &Checkout, path: &str, number: &str) -> Vec<String> {
    after_edit(checkout, [path, number, "0"], &[]).stdout.lines().map(str::to_owned).collect()
}

const GO_LIBRARY: &str = "package cart
func Add() int { return 11 }
func Prepare() int { return 12 }
func Table() int { return 13 }
func Suited() int { return 14 }
func Alone() int { return 15 }
";

const GO_TESTS: &str = r#"package cart
import "testing"
var table = Table()
func TestMain(m *testing.M) { Prepare() }
func TestAdd(t *testing.T) { t.Run("one", func(t *testing.T) { Add() }) }
func TestAddTwice(t *testing.T) { helper() }
func TestOther(t *testing.T) { _ = 21 }
func BenchmarkAdd(b *testing.B) { Add() }
func helper() { Add() }
type Suite struct{}
func (s *Suite) TestSuited() { Suited() }
"#;

fn go_checkout() -> Checkout {
    let tagged = "//go:build slow\n\npackage tool\nimport \"testing\"\nfunc TestRun(t *testing.T) { _ = 31 }\n";
    Checkout::committed(&[
        ("go.mod", "module shop\n"),
        ("cart/cart.go", GO_LIBRARY),
        ("cart/cart_test.go", GO_TESTS),
        ("-tool/go.mod", "module tool\n"),
        ("-tool/tool_test.go", tagged),
    ])
}

#[test]
fn go_runs_the_affected_tests_or_for_their_set_up_the_package() {
    let checkout = go_checkout();
    let add = "go test -run '^(TestAdd|TestAddTwice)$' ./cart";
    assert_eq!(commands(&checkout, "cart/cart.go", "11"), [add]);
    let itself = "go test -run '^(TestOther)$' ./cart";
    assert_eq!(commands(&checkout, "cart/cart_test.go", "21"), [itself]);
    for set_up in ["12", "13", "14"] {
        assert_eq!(commands(&checkout, "cart/cart.go", set_up), ["go test ./cart"], "{set_up}");
    }
    assert_eq!(commands(&checkout, "cart/cart.go", "15"), [""; 0]);
}

#[test]
fn a_command_goes_to_its_module_from_path() {
    let checkout = go_checkout();
    let nested = after_edit(&checkout, ["-tool/tool_test.go", "31", "0"], &[]);
    assert_eq!(nested.stdout, "(cd ./-tool && go test -run '^(TestRun)$' .)\n");
    assert!(nested.stderr.contains("may keep affected tests from running: slow."), "{nested:?}");
    let below = after_edit(&checkout, ["cart/cart.go", "12", "0"], &["cart"]);
    assert_eq!(below.stdout, "(cd .. && go test ./cart)\n");
}

#[test]
fn what_is_hidden_or_muted_still_has_its_tests_run() {
    let edit = ["cart/cart.go", "11", "0"];
    let outcome = after_edit(&go_checkout(), edit, &["--hide=tests", "--mute=Add"]);
    assert_eq!(outcome.stdout, "go test -run '^(TestAdd|TestAddTwice)$' ./cart\n");
}

#[test]
fn cargo_gets_a_package_a_target_and_paths() {
    let unit = "pub fn add() -> u8 { 11 }\n#[cfg(test)]\nmod tests {\n    const N: u8 = 12;\n    #[test]\n    fn adds() { super::add(); }\n    #[test]\n    fn r#try() { 13; }\n}\n";
    let checkout = Checkout::committed(&[
        ("Cargo.toml", "[workspace]\nmembers = [\"crates/*\"]\n"),
        ("crates/cart/Cargo.toml", "[package]\nname = \"cart\"\nedition = \"2021\"\n"),
        ("crates/cart/src/lib.rs", "pub mod sum;\n"),
        ("crates/cart/src/sum.rs", unit),
        ("crates/cart/tests/end-to-end.rs", "#[test]\nfn buys() { cart::sum::add(); }\n"),
    ]);
    let commands = |number| commands(&checkout, "crates/cart/src/sum.rs", number);
    assert_eq!(
        commands("11"),
        [
            "(cd crates/cart && cargo test --lib -- sum::tests::adds)",
            "(cd crates/cart && cargo test --test=end-to-end -- buys)"
        ]
    );
    for number in ["12", "13"] {
        assert_eq!(commands(number), ["(cd crates/cart && cargo test --lib -- sum::tests::)"]);
    }
}

#[test]
fn cargo_runs_a_macros_cases_where_the_macro_is_used() {
    let library = "pub fn add() -> u8 { 11 }
pub fn sample() -> u8 { 12 }
pub fn spare() -> u8 { 13 }
macro_rules! adds {
    ($name:ident, $n:expr) => { #[test] fn $name() { crate::add(); } };
}
macro_rules! adds_one {
    ($name:ident) => { adds!($name, 1); };
}
macro_rules! idle {
    () => { #[test] fn rests() { crate::spare(); } };
}
";
    let checkout = Checkout::committed(&[
        ("Cargo.toml", "[package]\nname = \"cart\"\nedition = \"2021\"\n"),
        ("src/lib.rs", "#[macro_use]\nmod sum;\npub use sum::*;\nmod a;\nmod b;\nmod c;\n"),
        ("src/sum.rs", library),
        (
            "src/a.rs",
            "mod made { adds!(first, crate::sample()); }\nmod own { #[test] fn t() {} }\n",
        ),
        ("src/b.rs", "fn helper() {}\nadds_one!(second);\n"),
        ("src/c.rs", "#[test]\nfn other() {}\n"),
    ]);
    assert_eq!(commands(&checkout, "src/sum.rs", "11"), ["cargo test --lib -- a:: b::"]);
    assert_eq!(commands(&checkout, "src/sum.rs", "12"), ["cargo test --lib -- a::"]);
    let unused = after_edit(&checkout, ["src/sum.rs", "13", "0"], &[]);
    assert!(unused.stdout.is_empty() && unused.stderr.contains("src/sum.rs:11"), "{unused:?}");
}

/// `f1` returns 11, and so on.
fn python_library() -> String {
    (1..=9).map(|it| format!("def f{it}():\n    return 1{it}\n")).collect()
}

const PYTHON_TESTS: &str = "import pytest, unittest
from lib import *

@pytest.mark.parametrize('n', [1, 2])
def test_each(n):
    f1()

@pytest.mark.parametrize('n', [f2()])
def test_made(n):
    assert 21

class Shared:
    def test_shared(self):
        f3()

class TestOne(Shared):
    pass

class Old(unittest.TestCase):
    def setUp(self):
        f4()
    def test_old(self):
        f1()

@pytest.fixture
def test_client():
    f5()

def test_db(db):
    pass
";

const CONFTEST: &str = "import pytest
from lib import *

@pytest.fixture
def db():
    f6()

@pytest.fixture(
    autouse=True,
)
def clean():
    f7()
";

#[test]
fn pytest_gets_node_ids_and_for_set_up_all_that_it_serves() {
    let marked = "import pytest\n@pytest.mark.usefixtures('db')\ndef test_marked(): pass\n";
    let checkout = Checkout::committed(&[
        ("pyproject.toml", ""),
        ("lib.py", &python_library()),
        ("tests/__init__.py", ""),
        ("tests/conftest.py", CONFTEST),
        ("tests/test_a.py", PYTHON_TESTS),
        (
            "tests/test_b.py",
            "from tests.test_a import Shared\nclass TestTwo(Shared):\n    x = 22\n",
        ),
        ("tests/test_c.py", marked),
    ]);
    for (path, number, expected) in [
        ("lib.py", "11", "tests/test_a.py::Old::test_old tests/test_a.py::test_each"),
        ("lib.py", "12", "tests/test_a.py tests/test_b.py::TestTwo::test_shared"),
        (
            "lib.py",
            "13",
            "tests/test_a.py::TestOne::test_shared tests/test_b.py::TestTwo::test_shared",
        ),
        ("lib.py", "14", "tests/test_a.py::Old"),
        ("lib.py", "15", "tests/test_a.py"),
        ("lib.py", "16", "tests/test_a.py::test_db tests/test_c.py"),
        ("lib.py", "17", "tests"),
        ("tests/test_a.py", "21", "tests/test_a.py::test_made"),
        ("tests/test_b.py", "22", "tests/test_b.py"),
    ] {
        let expected = format!("python -m pytest {expected}");
        assert_eq!(commands(&checkout, path, number), [expected], "{number}");
    }
}

#[test]
fn django_runs_its_own_tests_unless_pytest_is_set_up() {
    let tests = "from django.test import TestCase\nfrom lib import f1\nclass Cart(TestCase):\n    def test_add(self):\n        f1()\n";
    let checkout = Checkout::committed(&[
        ("site/manage.py", ""),
        ("site/lib.py", &python_library()),
        ("site/shop/tests.py", tests),
    ]);
    let django = "(cd site && python manage.py test shop.tests.Cart.test_add)";
    assert_eq!(commands(&checkout, "site/lib.py", "11"), [django]);
    checkout.write("site/pytest.ini", "");
    let pytest = "(cd site && python -m pytest shop/tests.py::Cart::test_add)";
    assert_eq!(commands(&checkout, "site/lib.py", "11"), [pytest]);
}

#[test]
fn tests_are_found_past_unresolved_calls_hooks_and_loading_unless_exact() {
    let library = "class A:\n    def save(self): return 11\nclass B:\n    def save(self): pass
class C:\n    def __init__(self): pass\n    def __hash__(self): return 12\n";
    let tests = "import lib, loaded\ndef test_any(x): x.save()\ndef test_hash(): {lib.C()}
def test_loaded(): loaded.get()\n";
    let checkout = Checkout::committed(&[
        ("lib.py", library),
        ("loaded.py", "def make(): return 13\nTABLE = make()\ndef get(): return TABLE\n"),
        ("test_a.py", tests),
    ]);
    for (path, number, test) in
        [("lib.py", "11", "any"), ("lib.py", "12", "hash"), ("loaded.py", "13", "loaded")]
    {
        let expected = format!("python -m pytest test_a.py::test_{test}");
        assert_eq!(commands(&checkout, path, number), [expected]);
        assert_eq!(after_edit(&checkout, [path, number, "0"], &["--exact"]).stdout, "");
    }
}

#[test]
fn a_handler_that_a_test_declares_stands_for_that_test() {
    let tests = "from lib import f1\ndef test_a(app):\n    @app.route('/')\n    def index():\n        f1()\ndef test_b(): pass\n";
    let checkout = Checkout::committed(&[("lib.py", &python_library()), ("test_a.py", tests)]);
    assert_eq!(commands(&checkout, "lib.py", "11"), ["python -m pytest test_a.py::test_a"]);
}

#[test]
fn a_method_that_an_outside_base_may_call_affects_the_users_of_its_class() {
    let library = "import click\nclass Tools(click.Group):\n    def __init__(self): pass
    def get_command(self): return 11\n    def help(self): self.get_command()\n";
    let tests = "import lib\ndef test_a(): lib.Tools()\ndef test_b(): pass\n";
    let checkout = Checkout::committed(&[("lib.py", library), ("test_a.py", tests)]);
    assert_eq!(commands(&checkout, "lib.py", "11"), ["python -m pytest test_a.py::test_a"]);
}

#[test]
fn a_line_that_would_be_too_long_names_files_and_then_folders() {
    let checkout = Checkout::committed(&[("lib.py", &python_library())]);
    let test = |number| format!("def test_{number}(): f1()\n");
    checkout.write(
        "tests/test_a.py",
        &format!("from lib import f1\n{}", String::from_iter((0..400).map(test))),
    );
    checkout.commit();
    assert_eq!(commands(&checkout, "lib.py", "11"), ["python -m pytest tests/test_a.py"]);
    for number in 0..90 {
        checkout.write(
            &format!("tests/test_{number:0>90}.py"),
            &format!("from lib import f1\n{}", test(0)),
        );
    }
    checkout.commit();
    assert_eq!(commands(&checkout, "lib.py", "11"), ["python -m pytest tests"]);
}

#[cfg(unix)]
#[test]
fn a_path_is_neither_an_option_nor_a_command_nor_a_second_line() {
    let test = "from lib import f1\ndef test_a(): f1()\n";
    let checkout = Checkout::committed(&[
        ("lib.py", &python_library()),
        ("-x/test_a.py", test),
        ("a'; rm x/test_{a,b}.py", test),
        ("b/test_\nrm x.py", test),
    ]);
    let expected = r"python -m pytest ./-x/test_a.py::test_a 'a'\''; rm x/test_{a,b}.py::test_a' b";
    assert_eq!(commands(&checkout, "lib.py", "11"), [expected]);
}

const JAVA_TESTS: &str = "package shop;
import org.junit.jupiter.api.*;
abstract class Base {
    @Test void inherited() { Cart.f2(); }
}
class CartTest extends Base {
    @BeforeEach void prepare() { Cart.f3(); }
    @Test void adds() { Cart.f1(); }
    @Nested class Empty {
        @Test void stays() { Cart.f1(); }
    }
}
";

fn java_commands(build_files: &[(&str, &str)], number: &str) -> String {
    let methods = (1..=3).map(|it| format!("    static int f{it}() {{ return 1{it}; }}\n"));
    let cart = format!("package shop;\nclass Cart {{\n{}}}\n", String::from_iter(methods));
    let path = "libs/cart/src/main/java/shop/Cart.java";
    let sources = [(path, &*cart), ("libs/cart/src/test/java/shop/CartTest.java", JAVA_TESTS)];
    commands(&Checkout::committed(&[build_files, &sources].concat()), path, number).join("\n")
}

#[test]
fn gradle_gets_a_subprojects_task_and_filters() {
    let build = [("settings.gradle.kts", "include(\":libs:cart\")"), ("gradlew", "")];
    for (number, filters) in [
        ("11", "'shop.CartTest$Empty.stays*' --tests 'shop.CartTest.adds*'"),
        ("12", "'shop.CartTest.inherited*'"),
        ("13", "'shop.CartTest*'"),
    ] {
        assert_eq!(
            java_commands(&build, number),
            format!("./gradlew :libs:cart:test --tests {filters}")
        );
    }
    let moved = [("settings.gradle", "include 'cart'"), ("libs/cart/build.gradle", "android {}")];
    let expected = "gradle -p libs/cart testDebugUnitTest --tests 'shop.CartTest*'";
    assert_eq!(java_commands(&moved, "13"), expected);
}

#[test]
fn a_changed_gradle_script_is_a_blind_spot() {
    let checkout = Checkout::committed(&[("build.gradle", "version(11)")]);
    let outcome = after_edit(&checkout, ["build.gradle", "11", "12"], &[]);
    assert!(outcome.stderr.contains("1 changed build script may affect any code"), "{outcome:?}");
}

#[test]
fn spock_features_go_by_their_titles() {
    let spec = "package shop
class CartSpec extends spock.lang.Specification {
    def setup() { Cart.f3() }
    def 'adds an item'() { expect: Cart.f1() }
    def 'takes #count items'() { expect: Cart.f1() }
    def 'is empty'() { expect: true }
}";
    let spec = ("libs/cart/src/test/groovy/shop/CartSpec.groovy", spec);
    let gradle = [spec, ("settings.gradle", "include 'libs:cart'")];
    let by_title = "--tests 'shop.CartSpec.adds an item*' --tests 'shop.CartSpec.takes *'";
    for (build, number, filter) in [
        (gradle, "11", by_title),
        (gradle, "13", "--tests 'shop.CartSpec*'"),
        ([spec, ("libs/cart/pom.xml", "<project/>")], "11", "-Dtest=shop.CartSpec*,"),
    ] {
        let command = java_commands(&build, number);
        assert!(command.contains(filter) && !command.contains("empty"), "{command}");
    }
}

#[test]
fn maven_gets_a_module_and_filters() {
    let module = ("libs/cart/pom.xml", "<project/>");
    let alone = "(cd libs/cart && mvn test '-Dtest=shop.CartTest#adds,shop.CartTest$Empty#stays')";
    assert_eq!(java_commands(&[module], "11"), alone);
    let reactor = [module, ("pom.xml", "<module>libs/cart</module>"), ("mvnw", "")];
    assert_eq!(
        java_commands(&reactor, "13"),
        "./mvnw test -pl libs/cart -am -Dsurefire.failIfNoSpecifiedTests=false \
         -DfailIfNoTests=false '-Dtest=shop.CartTest*'"
    );
}

#[test]
fn dotnet_gets_a_project_and_a_filter() {
    let methods = (1..=3).map(|it| format!("    public static int F{it}() => 1{it};\n"));
    let cart = format!("namespace Shop;\npublic class Cart {{\n{}}}\n", String::from_iter(methods));
    let tests = "namespace Shop;
public abstract class Base {
    [Fact] public void Inherited() => Cart.F2();
}
public class CartTests : Base {
    public CartTests() => Cart.F3();
    [Fact] public void Adds() => Cart.F1();
    public class Empty {
        [Theory] public void Stays() => Cart.F1();
    }
}";
    let project = r#"<Project><ProjectReference Include="../Shop/Shop.csproj" /></Project>"#;
    for (number, filter) in [
        ("11", "Shop.CartTests+Empty.Stays|FullyQualifiedName~Shop.CartTests.Adds"),
        ("12", "Shop.CartTests.Inherited"),
        ("13", "Shop.CartTests"),
    ] {
        let checkout = Checkout::committed(&[
            ("Shop/Shop.csproj", "<Project />"),
            ("Shop/Cart.cs", &cart),
            ("Checks/Checks.csproj", project),
            ("Checks/CartTests.cs", tests),
        ]);
        let expected = format!("(cd Checks && dotnet test --filter 'FullyQualifiedName~{filter}')");
        assert_eq!(commands(&checkout, "Shop/Cart.cs", number), [expected]);
    }
}

/// A package whose graph is stated in `../graph.json`. In `web/lib.js`, the cases with `titles` call
/// `add` (11), and the test file's top level calls `reset` (12).
fn javascript_checkout(manifest: &str, titles: &[&str]) -> Checkout {
    let tests = format!("reset()\n{}", "it(21)\n".repeat(titles.len()));
    let checkout = Checkout::committed(&[
        ("web/package.json", manifest),
        ("web/lib.js", "add(11);\nreset(12);\n"),
        ("web/-a.test.js", &tests),
    ]);
    let function = |id: usize, name: &str, file: &str, line: usize, tags: Value| json!({"id": id, "name": name, "language": "javascript", "file": file, "line": line, "tags": tags});
    let mut functions = vec![
        function(0, "add", "web/lib.js", 1, json!([])),
        function(1, "reset", "web/lib.js", 2, json!([])),
        function(2, "<top level>", "web/-a.test.js", 1, json!(["test", "top-level"])),
    ];
    let mut calls = vec![json!({"caller": 2, "callee": 1, "line": 1})];
    for (id, title) in (3..).zip(titles) {
        let (name, tags) = (format!("case{id}"), json!(["closure", "test", "entry"]));
        functions.push(function(id, &name, "web/-a.test.js", id - 1, tags));
        functions[id]["alias"] = json!(title);
        calls.push(json!({"caller": id, "callee": 0}));
        calls.push(json!({"caller": 2, "callee": id, "kind": "reference", "reason": "encloses", "line": id - 1}));
    }
    let graph = json!({"root": checkout.path(""), "functions": functions, "calls": calls});
    checkout.write("../graph.json", &graph.to_string());
    checkout
}

#[test]
fn javascript_runners_get_files_and_titles() {
    for (runner, start, filter) in [
        ("jest", "jest --runTestsByPath", "-t '^(cart adds)$'"),
        ("vitest", "vitest run", r"-t '^\s?(cart adds)$'"),
        ("mocha", "mocha", "--grep '^(cart adds)$'"),
    ] {
        let manifest = json!({"devDependencies": {runner: "1"}}).to_string();
        let checkout = javascript_checkout(&manifest, &["cart adds"]);
        let commands =
            |path, number| after_edit(&checkout, [path, number, "0"], &["../graph.json"]).stdout;
        let case = format!("(cd web && npx {start} ./-a.test.js {filter})\n");
        assert_eq!(commands("web/lib.js", "11"), case);
        assert_eq!(commands("web/-a.test.js", "21"), case);
        assert_eq!(commands("web/lib.js", "12"), format!("(cd web && npx {start} ./-a.test.js)\n"));
    }
}

#[test]
fn a_title_stays_text_but_for_its_unknown_parts() {
    for (title, pattern) in [
        ("a\"; rm x", "^(a\"; rm x)$"),
        ("it's $(x), a.b|c\n", r"^(it's \$\(x\), a\.b\|c\u000a)$"),
        ("adds … to %s as $a.name", "^(adds [^]* to [^]* as [^]*)$"),
    ] {
        let checkout = javascript_checkout(r#"{"jest": {}}"#, &[title]);
        let line = after_edit(&checkout, ["web/lib.js", "11", "0"], &["../graph.json"]).stdout;
        let words = shell_words::split(line.trim_end().strip_suffix(')').unwrap()).unwrap();
        assert_eq!(words[7..], ["-t", pattern]);
    }
}

#[test]
fn a_test_case_does_not_affect_the_code_that_declares_it() {
    let checkout = javascript_checkout("{}", &["adds"]);
    checkout.replace("web/lib.js", "11", "0");
    let impact = checkout.json("impact ../graph.json --since HEAD");
    assert_eq!(crate::checkout::names(&impact["tests"]), ["case3"]);
}

#[test]
fn tests_that_no_runner_fits_are_named_on_stderr() {
    let checkout = javascript_checkout("{}", &["adds"]);
    let outcome = after_edit(&checkout, ["web/lib.js", "11", "0"], &["../graph.json"]);
    assert_eq!(outcome.stdout, "");
    assert_eq!(
        outcome.stderr,
        "callscope: no tests to run were found, but some may be affected\n\
         callscope: blind spot: 1 affected test fits no known runner: web/-a.test.js:2.\n"
    );
}

#[test]
fn commands_take_no_format_or_depth() {
    for flag in ["--format=json", "--depth=1"] {
        let words = format!("impact --since HEAD --commands {flag}");
        Checkout::new(&[]).assert_fails(&words, 2, "cannot be used with");
    }
}
