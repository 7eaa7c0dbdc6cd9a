//! A step never dispatches to what its call site rules out.
//!
//! Each program has the same functions. `Left.init` calls its base's, and `Right.init` calls `wipe`.
//! `narrow` calls `init` on a `Middle`, whose subclass calls `sweep`, and `wide` calls it on a `Base`.
//! `fail` runs an `Action<Failure>`, which `Report` is and `Compile` is not. `any` runs any action.

use crate::checkout::{Checkout, names};

const JAVA: &str = "
interface Action<T> { void execute(T value); }
class Task {}
class Failure {}
class Report implements Action<Failure> { public void execute(Failure it) { App.show(); } }
class Compile implements Action<Task> { public void execute(Task it) { App.build(); } }
class Base { void init() {} }
class Left extends Base { void init() { super.init(); } }
class Right extends Base { void init() { App.wipe(); } }
class Middle extends Base {}
class Low extends Middle { void init() { App.sweep(); } }
class App {
  static void show() {} static void build() {} static void wipe() {} static void sweep() {}
  static void fail(Action<Failure> action, Failure it) { action.execute(it); }
  static void any(Action<? super Object> action) { action.execute(null); }
  static void narrow(Middle it) { it.init(); }
  static void wide(Base it) { it.init(); }
}";

const KOTLIN: &str = "
interface Action<T> { fun execute(value: T) }
class Task
class Failure
class Report : Action<Failure> { override fun execute(value: Failure) { show() } }
class Compile : Action<Task> { override fun execute(value: Task) { build() } }
open class Base { open fun init() {} }
class Left : Base() { override fun init() { super.init() } }
class Right : Base() { override fun init() { wipe() } }
open class Middle : Base()
class Low : Middle() { override fun init() { sweep() } }
fun show() {}
fun build() {}
fun wipe() {}
fun sweep() {}
fun fail(action: Action<Failure>, value: Failure) { action.execute(value) }
fun any(action: Action<in Any>) { action.execute(1) }
fun narrow(value: Middle) { value.init() }
fun wide(value: Base) { value.init() }";

const CPP: &str = "
void show() {} void build() {} void wipe() {} void sweep() {}
template <class T> struct Action { virtual void execute(T value) = 0; };
struct Task {};
struct Failure {};
struct Report : Action<Failure> { void execute(Failure) override { show(); } };
struct Compile : Action<Task> { void execute(Task) override { build(); } };
struct Base { virtual void init(); };
void Base::init() {}
struct Left : Base { void init() override; };
void Left::init() { Base::init(); this->Base::init(); }
struct Right : Base { void init() override; };
void Right::init() { wipe(); }
struct Middle : Base {};
struct Low : Middle { void init() override { sweep(); } };
void fail(Action<Failure> &action, Failure it) { action.execute(it); }
template <class T> void any(Action<T> *action, T it) { action->execute(it); }
void narrow(Middle *it) { it->init(); }
void wide(Base &it) { it.init(); }";

const PYTHON: &str = "
from typing import Any, Generic, TypeVar
T = TypeVar('T')
def show(): pass
def build(): pass
def wipe(): pass
def sweep(): pass
class Action(Generic[T]):
    def execute(self, value: T): pass
class Task: pass
class Failure: pass
class Report(Action[Failure]):
    def execute(self, value): show()
class Compile(Action[Task]):
    def execute(self, value): build()
class Base:
    def init(self): pass
class Left(Base):
    def init(self):
        super().init()
        Base.init(self)
class Right(Base):
    def init(self): wipe()
class Middle(Base): pass
class Low(Middle):
    def init(self): sweep()
def fail(action: Action[Failure], it): action.execute(it)
def any(action: Action[Any]): action.execute(1)
def narrow(it: Middle): it.init()
def wide(it: Base): it.init()";

const TYPESCRIPT: &str = "
function show() {} function build() {} function wipe() {} function sweep() {}
interface Action<T> { execute(value: T): void }
class Task { name = '' }
class Failure { cause = '' }
class Report implements Action<Failure> { execute(it: Failure) { show() } }
class Compile implements Action<Task> { execute(it: Task) { build() } }
class Base { init() {} }
class Left extends Base { init() { super.init() } }
class Right extends Base { init() { wipe() } }
class Middle extends Base {}
class Low extends Middle { init() { sweep() } }
function fail(action: Action<Failure>, it: Failure) { action.execute(it) }
function any(action: Action<unknown>) { action.execute(1) }
function narrow(it: Middle) { it.init() }
function wide(it: Base) { it.init() }";

/// Rust has no `super`, so `Left` calls the default body on a type that keeps it.
const RUST: &str = "
fn show() {} fn build() {} fn wipe() {} fn sweep() {}
trait Action<T> { fn execute(&self, value: T); }
struct Task; struct Failure; struct Report; struct Compile;
impl Action<Failure> for Report { fn execute(&self, _: Failure) { show() } }
impl Action<Task> for Compile { fn execute(&self, _: Task) { build() } }
trait Base { fn init(&self) {} }
trait Middle: Base {}
struct Plain; struct Left; struct Right; struct Low;
impl Base for Plain {}
impl Base for Left { fn init(&self) { let plain: Plain = Plain; plain.init() } }
impl Base for Right { fn init(&self) { wipe() } }
impl Base for Low { fn init(&self) { sweep() } }
impl Middle for Low {}
fn fail(action: &dyn Action<Failure>, it: Failure) { action.execute(it) }
fn any<T>(action: &dyn Action<T>, it: T) { action.execute(it) }
fn narrow(it: &dyn Middle) { it.init() }
fn wide(it: &dyn Base) { Base::init(it) }";

/// Asks `path`, `callees` and `callers`, of the source and of its export.
#[track_caller]
fn check(file: &str, source: &str, cases: &[(&str, &str, bool)]) {
    let checkout = Checkout::new(&[(file, source)]);
    checkout.write("../graph.json", &checkout.answer("export"));
    for input in [".", "../graph.json"] {
        for &(from, to, is_reached) in cases {
            let status = checkout.run(&["path", from, to, input]).status;
            let tree =
                |command, root| checkout.answer(&format!("{command} {root} {input} --depth 9"));
            let (callees, callers) = (tree("callees", from), tree("callers", to));
            let found = (status, callees.contains(to), callers.replace("::", ".").contains(from));
            let expected = (i32::from(!is_reached), is_reached, is_reached);
            assert_eq!(found, expected, "{from} to {to} in {input}\n{callees}{callers}");
        }
    }
}

const CASES: &[(&str, &str, bool)] = &[
    ("Left.init", "wipe", false),
    ("wide", "wipe", true),
    ("narrow", "wipe", false),
    ("narrow", "sweep", true),
    ("fail", "build", false),
    ("fail", "show", true),
    ("any", "build", true),
];

#[test]
fn in_java() {
    check("App.java", JAVA, CASES);
}

#[test]
fn in_kotlin() {
    check("app.kt", KOTLIN, CASES);
}

#[test]
fn in_cpp() {
    check("app.cpp", CPP, CASES);
}

#[test]
fn in_python() {
    check("app.py", PYTHON, CASES);
}

#[test]
fn in_typescript() {
    check("app.ts", TYPESCRIPT, CASES);
}

#[test]
fn in_rust() {
    check("main.rs", RUST, CASES);
}

#[test]
fn super_rules_out_the_subclasses_too_but_a_cast_does_not() {
    let more = "class Lower extends Left { void init() { App.show(); } }
        class Up extends Left { void up() { super.init(); } }
        class Caster extends Base { void poke(Object it) { ((Base) it).init(); } }
        interface Greeter { default void greet() {} }
        class Polite implements Greeter { public void greet() { Greeter.super.greet(); } }
        class Rude implements Greeter { public void greet() { App.wipe(); } }";
    let cases = [("Up.up", "show", false), ("poke", "wipe", true), ("Polite.greet", "wipe", false)];
    check("App.java", &[JAVA, more].concat(), &cases);
}

#[test]
fn a_subtype_may_inherit_the_override_from_an_unrelated_class() {
    let more = "interface Urgent extends Action<Task> {}
        class Both extends Compile implements Urgent {}
        class User { void rush(Urgent it) { it.execute(null); } }";
    check("App.java", &[JAVA, more].concat(), &[("rush", "build", true), ("rush", "show", false)]);
}

#[test]
fn pythons_super_may_lead_to_a_class_that_is_mixed_in() {
    let cases = [("Left.init", "wipe", true), ("Left.init", "sweep", false)];
    check("app.py", &[PYTHON, "\nclass Both(Left, Right): pass"].concat(), &cases);
}

#[test]
fn a_class_that_delegates_rules_nothing_out() {
    let more = "\nclass Logged(inner: Action<Task>) : Action<Task> by inner
        fun logged(action: Logged) { action.execute(Task()) }";
    check("app.kt", &[KOTLIN, more].concat(), &[("logged", "build", true)]);
}

#[test]
fn a_method_is_passed_again_on_another_receiver() {
    let more = "class Wrapper implements Action<Failure> {
        Action<Task> inner;
        public void execute(Failure it) { inner.execute(null); }
    }";
    let source = [JAVA, more].concat();
    check("App.java", &source, &[("fail", "build", true)]);
    assert_eq!(
        Checkout::new(&[("App.java", &source)]).chains("path fail build"),
        ["App.fail Action.execute Wrapper.execute Action.execute Compile.execute App.build"]
    );
}

#[test]
fn an_edit_to_a_base_in_another_file_changes_what_is_ruled_out() {
    let user = "class User { void rush(Urgent it) { it.init(); } }";
    let checkout = Checkout::new(&[("App.java", JAVA), ("User.java", user)]);
    for (base, status) in [("Base", 0), ("Middle", 1)] {
        let source = format!("class Urgent extends {base} {{}} class Late extends Urgent {{}}");
        checkout.write("Urgent.java", &source);
        checkout.write(
            "Quick.java",
            &format!(
                "class Quick extends {} {{ void init() {{ App.show(); }} }}",
                ["Late", "Base"][status]
            ),
        );
        assert_eq!(checkout.run(&["path", "rush", "show"]).status, status as i32);
        assert_eq!(checkout.answer("export"), checkout.answer("export --no-cache"));
    }
}

#[test]
fn impact_reaches_only_the_calls_that_admit_the_override() {
    let checkout = Checkout::committed(&[("App.java", JAVA)]);
    let affected = |source: &str| {
        checkout.write("App.java", source);
        let mut callers = names(&checkout.json("impact --since HEAD")["callers"]).join(" ");
        callers.push(' ');
        ["App.wide ", "App.narrow ", "Left.init "].map(|name| callers.contains(name))
    };
    let right = JAVA.replace("App.wipe();", "");
    assert_eq!(affected(&right), [true, false, false]);
    assert_eq!(affected(&right.replace("App.sweep();", "")), [true, true, false]);
    assert_eq!(affected(&JAVA.replace("void init() {}", "void init() { }")), [true, true, true]);
}

#[test]
fn arguments_from_the_library_fit_only_their_relatives() {
    let source = JAVA
        .replace("class Task {}\nclass Failure {}", "")
        .replace("Task", "String")
        .replace("Action<Failure> action", "Action<? super RuntimeException> action")
        .replace("Failure", "Throwable");
    check("App.java", &source, &[("fail", "build", false), ("fail", "show", true)]);
}

#[test]
fn an_argument_that_anything_fits_rules_nothing_out() {
    for any in ["object", "Hashable"] {
        let source = PYTHON.replace("Action[Task]", &format!("Action[{any}]"));
        check("app.py", &source.replace("Any, ", "Any, Hashable, "), &[("fail", "build", true)]);
    }
    check(
        "app.kt",
        &KOTLIN.replace("Action<Task>", "Action<Any>").replace(": Task", ": Any"),
        &[("fail", "build", true)],
    );
}
