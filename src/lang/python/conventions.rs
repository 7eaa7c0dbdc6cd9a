//! What Python's decorators and naming conventions say about a function: properties, routes, tests, hooks.

use std::sync::LazyLock;

use regex::Regex;

use super::Extractor;
use super::expressions::{last_name, string_text};
use super::vocabulary::Note;
use crate::facts::{DeclId, DeclKind, Expr, ExprId, Flags, Mark, Name, SiteKind};
use crate::lang::conventions::{PYTHON, Place, Role};
use crate::lang::shared::construction;
use crate::lang::shared::syntax::Node;

/// What the decorators of a definition say about it.
#[derive(Default)]
pub struct Decoration {
    pub flags: Flags,
    pub is_static: bool,
    pub takes_class: bool,
    pub is_context_manager: bool,
    pub is_dataclass: bool,
    pub is_fixture: bool,
    /// In the library, a class that stands for a module.
    pub is_module: bool,
}

impl Decoration {
    pub fn of(decorators: &[Node<'_>], is_in_library: bool) -> Decoration {
        let mut made = Decoration::default();
        for decorator in decorators {
            let name = last_name(decorator.field("function").unwrap_or(*decorator)).text();
            let is = |role| PYTHON.has(Place::Annotation, role, name);
            match name {
                "staticmethod" => made.is_static = true,
                "classmethod" => made.takes_class = true,
                "module" if is_in_library => made.is_module = true,
                "overload" => made.flags |= Flags::FORWARD,
                "override" => made.flags |= Flags::OVERRIDE,
                "abstractmethod" => made.flags |= Flags::ABSTRACT,
                "setter" | "deleter" => made.flags |= Flags::GETTER | Flags::SETTER,
                "property" => made.flags |= Flags::GETTER,
                "final" => {}
                _ if is(Role::Getter) => made.flags |= Flags::GETTER,
                _ if is(Role::ContextManager) => made.is_context_manager = true,
                _ if is(Role::DataClass) => made.is_dataclass = true,
                _ if is(Role::Fixture) => {
                    (made.flags, made.is_fixture) = (made.flags | Flags::HOOK, true)
                }
                _ if is(Role::Inert) => {}
                // Any other may hand the function to something that calls it.
                _ => made.flags |= Flags::HOOK,
            }
        }
        made
    }
}

impl Extractor<'_> {
    pub(super) fn module(&mut self, root: Node<'_>) {
        let is_test = PYTHON.has(Place::File, Role::Test, self.file.path);
        self.out.flag(DeclId::FILE, Flags::TEST, is_test);
        self.block(root);
    }

    /// Records the calls that decorate `id`.
    pub(super) fn decorate(&mut self, id: DeclId, decorators: &[Node<'_>]) {
        for &decorator in decorators {
            let outside =
                if lists_dependencies(decorator) { self.out.enter(id) } else { self.out.mark() };
            let (decorated, at) = (self.out.add(Expr::Declared(id)), last_name(decorator).start());
            let mut application = ExprId::UNKNOWN;
            if decorator.kind() == "call" {
                let made = self.expression(decorator);
                self.out.annotate(id, made);
                application = self.out.result_of(made, &[decorated]);
                self.out.site(SiteKind::Handover, application, at);
            } else if !is_syntax(last_name(decorator).text()) && !self.file.is_library {
                let callee = self.callee(decorator);
                self.out.annotate(id, callee);
                application = self.out.call(callee, &[decorated], at);
            }
            if application.is_known() && self.out.decl(id).kind == DeclKind::Function {
                self.out.flag(id, Flags::DECORATED, true);
                self.out.add_bases(id, &[application]);
            }
            self.out.leave(outside);
        }
    }

    /// In a class body, `field(default_factory=make)` runs `make` for each new object. So the sites
    /// in that argument belong to the class's initialiser, until the mark is left.
    pub(super) fn enter_if_factory(&mut self, keyword: Name, argument: Node<'_>) -> Option<Mark> {
        let class = self.out.scope();
        if self.out.decl(class).kind != DeclKind::Type
            || !PYTHON.has(Place::Argument, Role::Factory, keyword.as_str())
            // A class of the language's own, such as `list`, leads nowhere.
            || argument.field("value").is_some_and(|it| matches!(it.text(), "list" | "dict" | "set"))
        {
            return None;
        }
        let extent = argument.start()..argument.end();
        let declare = || construction::declare_initialiser(self.out, extent);
        let initialiser = *self.body.initialiser.get_or_insert_with(declare);
        self.out.extend_to(initialiser, argument.end());
        let outside = self.out.enter(initialiser);
        let _ = self.out.enter(class);
        Some(outside)
    }

    /// Notes what `getattr` is asked for: a name, or the start of one such as `"visit_" + kind`.
    pub(super) fn note_lookup(&mut self, asked: Node<'_>) -> String {
        let local = self.out.local(asked.name()).and(self.spelled_local(asked));
        let asked = local.unwrap_or_else(|| spelling(asked));
        if asked.len() > 1 {
            self.out.note(Note::LookedUp, &asked);
        }
        asked
    }

    /// Notes a private name that a string spells, whole or as a call: `"_render"`, `"page._load()"`.
    /// Such text goes to `getattr` or into generated code. In triple quotes it is usually prose.
    pub(super) fn note_private_names(&mut self, string: Node<'_>) {
        static NAME: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?-u)^(_[a-z]\w*)$|\.(_[a-z]\w*)\(").expect("it is valid")
        });
        let is_prose = string.text().ends_with(r#"""""#) || string.text().ends_with("'''");
        let Some(text) = string_text(string).filter(|it| !is_prose && it.contains('_')) else {
            return;
        };
        for (_, [name]) in NAME.captures_iter(text).map(|it| it.extract()) {
            self.out.note(Note::LookedUp, name);
        }
    }

    fn spelled_local(&self, name: Node<'_>) -> Option<String> {
        self.body.spellings.get(&name.name()).cloned()
    }

    pub(super) fn follow_naming_conventions(&mut self, function: DeclId) {
        let facts = self.out.facts();
        let decl = facts.decl(function);
        let (name, around) = (decl.name.as_str(), facts.decl(decl.parent).kind);
        let in_tests = around != DeclKind::Function
            && (self.out.is_inside(Flags::TEST)
                || crate::lang::flags_of_path(self.file.path).contains(Flags::TEST));
        let is = |role| PYTHON.has(Place::Function, role, name);
        let is_hook = is(Role::Hook) || in_tests && is(Role::Fixture);
        let is_entry = in_tests && is(Role::TestCase) || around == DeclKind::File && name == "main";
        self.out.flag(function, Flags::ENTRY, is_entry);
        self.out.flag(function, Flags::HOOK, is_hook || is_special(name) && name != "__init__");
    }
}

/// Whether a decorator names something that is run before each call of the function, such as
/// `dependencies=[Depends(verify)]`. Its calls then belong to the function, whose tree shows them.
fn lists_dependencies(decorator: Node<'_>) -> bool {
    let mut callees = decorator.descendants().filter_map(|it| it.field("function"));
    callees.any(|it| PYTHON.has(Place::Call, Role::Dependency, last_name(it).text()))
}

/// `run` for `"run"`, and `visit_*` for `"visit_" + kind`. It is empty for anything but a string.
pub fn spelling(node: Node<'_>) -> String {
    let start = match node.kind() {
        "binary_operator" => node.field("left"),
        "call" => node.field("function").and_then(|callee| callee.field("object")),
        _ => Some(node),
    };
    let Some(start) = start.filter(|it| it.kind() == "string") else { return String::new() };
    let content = start.children().nth(1).filter(|it| it.kind() == "string_content");
    let text = content.map_or("", Node::text);
    let word = text.split(|it: char| !it.is_alphanumeric() && it != '_').next().unwrap_or_default();
    let is_whole = node.kind() == "string" && string_text(node) == Some(word);
    if is_whole { word.to_owned() } else { format!("{word}*") }
}

/// Whether a function ends by raising `NotImplementedError`, and so waits for an override.
pub fn is_stub(function: Node<'_>) -> bool {
    let last = function.inside("body").last().filter(|it| it.kind() == "raise_statement");
    let raised = last.and_then(Node::first).map(|it| it.field("function").unwrap_or(it));
    raised.is_some_and(|class| class.text() == "NotImplementedError")
        && function.inside("body").all(|it| !it.descendants().any(|it| it.kind() == "return"))
}

pub fn is_public(name: &str) -> bool {
    !name.starts_with('_') || is_special(name)
}

fn is_special(name: &str) -> bool {
    name.starts_with("__") && name.ends_with("__")
}

/// Whether a decorator only says what kind of function follows, as a keyword would.
fn is_syntax(decorator: &str) -> bool {
    matches!(
        decorator,
        "staticmethod" | "classmethod" | "property" | "setter" | "deleter" | "overload"
    ) || matches!(decorator, "override" | "abstractmethod" | "final")
}
