//! Macros. None is expanded: what stands between its brackets is parsed again as code.
//!
//! Items inside a macro such as `cfg_unix! { … }` get the condition `cfg_unix!`. If the macro's
//! definition puts a `cfg` on each item, the rules take the one for the other.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::attributes::{Attributes, predicates};
use super::expressions::name_of;
use super::vocabulary::{Attribute, Note, Operation};
use super::{Extractor, GRAMMAR, expansions};
use crate::facts::{DeclId, DeclKind, Expr, ExprId, Flags, Name, Namespace, Passing};
use crate::lang::conventions::{Place, RUST, Role};
use crate::lang::shared::syntax::{Node, Syntax};
use crate::name;

/// Each level parses its text again, so the cost of nesting grows with its square.
const MAX_MACRO_DEPTH: u32 = 12;

/// The body of a macro like `try!`: `match $e { Ok(value) => value, … }`, `$e?` or `$e.unwrap()`.
static UNWRAPPING: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?xs) ^ [\s({\[]* (
        match \s+ \$\w+ \s* \{ (.*[\s,}])? (\$?\w+::)* (Ok|Some) \(\w+\) \s* => \s* [a-z_]\w* \s* [,}]
        | \$\w+ ( \? | \.unwrap\(\) ) [\s)}\]]* $ )";
    Regex::new(pattern).expect("it is valid")
});

impl<'a> Extractor<'a> {
    pub(super) fn macro_definition(
        &mut self,
        node: Node<'_>,
        parent: Node<'_>,
        attributes: &Attributes<'_>,
    ) {
        let id = self.declare(DeclKind::Function, node);
        self.out.decl(id).flags = Flags::MACRO;
        self.out.flag(id, Flags::EXPORTED, attributes.has("macro_export"));
        let first_body = node.children().find_map(|rule| rule.field("right"));
        let unwraps = first_body.is_some_and(|body| UNWRAPPING.is_match(body.text()));
        self.out.attribute(id, Attribute::Unwraps, unwraps);
        let (outside, mut parameters) = (self.out.enter(id), Vec::new());
        let mut passed = self.passed_types(node, parent).into_iter();
        for rule in node.children() {
            let (Some(pattern), Some(body)) = (rule.field("left"), rule.field("right")) else {
                continue;
            };
            let passed = passed.next().unwrap_or_default();
            let mut tokens = body.descendants().skip_while(|token| token.text() != "cfg");
            let is_item = |it: Node<'_>| it.kind() == "fragment_specifier" && it.text() == "item";
            match tokens.nth(1).filter(|_| pattern.descendants().any(is_item)) {
                Some(bracket) => {
                    let name = self.out.decl(id).name;
                    self.out
                        .note(Note::Wrapper, &format!("{name}! {}", predicates(bracket).concat()));
                }
                None => {
                    let mark = self.out.mark();
                    self.bind_metavariables(pattern, &mut parameters);
                    let outer = std::mem::replace(&mut self.passed, passed);
                    self.macro_body(body);
                    self.passed = outer;
                    self.out.leave(mark);
                }
            }
        }
        self.out.decl(id).ty = self.out.signature(&parameters, ExprId::UNKNOWN);
        self.out.leave(outside);
    }

    /// Binds those at the start of `pattern` that stand alone between commas. The rules of a macro
    /// share its `parameters`, by position.
    fn bind_metavariables(&mut self, pattern: Node<'_>, parameters: &mut Vec<ExprId>) {
        let parts = Vec::from_iter(pattern.parts().skip(1));
        for (position, pair) in parts.chunks_exact(2).enumerate() {
            let Some(name) = pair[0].field("name").filter(|_| !pair[1].is_named()) else { break };
            if position == parameters.len() {
                parameters.push(self.out.parameter(
                    name.name(),
                    ExprId::UNKNOWN,
                    Passing::Optional,
                ));
            }
            self.out.bind_as_is(name.name(), parameters[position]);
            if pair[1].kind() != "," {
                break;
            }
        }
    }

    pub(super) fn macro_invocation(&mut self, node: Node<'_>) -> ExprId {
        let (Some(path), Some(bracket)) = (node.field("macro"), node.child("token_tree")) else {
            return ExprId::UNKNOWN;
        };
        let name = name_of(path);
        let is_in_code = self.out.decl(self.out.scope()).kind == DeclKind::Function;
        let holds_items = bracket.parts().any(|it| {
            matches!(
                it.kind(),
                "fn" | "struct"
                    | "enum"
                    | "impl"
                    | "mod"
                    | "use"
                    | "static"
                    | "type"
                    | "trait"
                    | "const"
            )
        });
        // A macro that only wraps items is no step in any chain of calls.
        let callee = self.path(path, Namespace::Macro);
        let is_call = is_in_code && !holds_items || !is_in_code && !bracket.text().starts_with('{');
        let call = is_call.then(|| self.out.call(callee, &[], name.start()));
        if !is_in_code {
            let is_in_module = self.out.decl(self.out.scope()).kind.opens_module();
            let marker = expansions::marker(if is_in_module { name.name() } else { Name::EMPTY });
            let marker = self.out.declare(DeclKind::Block, marker, node.start()..node.end());
            self.out.decl(marker).ty = if is_in_module { ExprId::UNKNOWN } else { callee };
        }
        if self.out.decl(self.out.scope()).kind == DeclKind::Extension {
            // The methods that it makes may call those that it is given the names of.
            for word in bracket.children().filter(|it| it.kind() == "identifier") {
                let method = self.out.member(self.self_type, word.name(), Namespace::Value);
                self.out.reference(method, word.start());
            }
        }
        if name.text() == "include" && self.out.scope() == DeclId::FILE {
            let path = bracket.child("string_literal").map(|it| it.text().trim_matches('"'));
            path.into_iter().for_each(|path| self.out.note(Note::Include, path));
        }
        if RUST.has(Place::Macro, Role::Condition, name.text()) {
            self.cfg_if(bracket);
            return ExprId::UNKNOWN;
        }
        if RUST.has(Place::Macro, Role::Matches, name.text()) && self.match_arm(bracket).is_some() {
            return self.out.literal(name!("bool"));
        }
        let outer = self.out.require(&if holds_items {
            format!("{}!", name.text())
        } else {
            String::new()
        });
        let values = self.macro_body(bracket);
        self.out.set_condition(outer);
        call.into_iter().for_each(|call| self.out.give_arguments(call, &values));
        self.formatted(bracket, &values);

        let first = values.first().copied().unwrap_or_default();
        match name.text() {
            "format" => {
                let ty = self.out.builtin(name!("String"), &[]);
                let template = bracket.child("string_literal").map(|it| self.string(it));
                let template = [template.unwrap_or_default(), self.out.text(ty, "")];
                self.out.concatenation(ty, &template)
            }
            "vec" => {
                let element = self.out.type_of(first);
                let vector = self.out.builtin(name!("Vec"), &[element]);
                self.out.collection(vector, &values)
            }
            "dbg" => first,
            "write" | "writeln" => {
                self.out.implicit_call(first, name!("write_fmt"), &[ExprId::UNKNOWN], name.start())
            }
            "addr_of" | "addr_of_mut" => self.out.wrap(Expr::Pointer, first),
            name if RUST.has(Place::Macro, Role::Unwraps, name) => {
                self.out.operation(Operation::Inner, &[first])
            }
            name if RUST.has(Place::Macro, Role::Pins, name) => self.pinned(&values),
            _ => self.out.operation(Operation::Expanded, &[callee, first]),
        }
    }

    /// The first of `values` in a `Pin`. Some macros pin locals in place, as in `pin!(a, b);`.
    fn pinned(&mut self, values: &[ExprId]) -> ExprId {
        let pinned = values.iter().map(|&value| {
            let ty = self.out.type_of(value);
            let ty = self.out.builtin(name!("Pin"), &[ty]);
            let pinned = self.out.instance(ty);
            if let Expr::Local { name, .. } | Expr::Parameter { name, .. } =
                self.out.facts().expr(value)
            {
                self.out.bind(name, pinned);
            }
            pinned
        });
        Vec::from_iter(pinned).first().copied().unwrap_or_default()
    }

    /// Whether `item` is written between the brackets of a macro that has `role`.
    pub(super) fn is_inside_macro(&self, item: DeclId, role: Role) -> bool {
        let atoms = self.out.facts().decl(item).condition.as_str().split([' ', '(', ')']);
        atoms
            .filter_map(|atom| atom.strip_suffix('!'))
            .any(|name| RUST.has(Place::Macro, role, name))
    }

    /// `if #[cfg(a)] { … } else if #[cfg(b)] { … } else { … }`.
    fn cfg_if(&mut self, bracket: Node<'_>) {
        let outer = self.out.require("");
        let (mut otherwise, mut condition) = (Name::EMPTY, String::new());
        for part in bracket.children().filter(|part| part.kind() == "token_tree") {
            if part.text().starts_with('[') {
                condition =
                    part.child("token_tree").map(|it| predicates(it).concat()).unwrap_or_default();
                continue;
            }
            self.out.require(otherwise.and(&condition).as_str());
            self.macro_body(part);
            self.out.set_condition(outer);
            otherwise = otherwise.and(&format!("!{}", std::mem::take(&mut condition)));
        }
    }

    /// Reads `(value, Pattern(a) if guard)` as a `match`, unless it does not parse as one.
    fn match_arm(&mut self, bracket: Node<'_>) -> Option<()> {
        let mut commas = bracket.parts().filter(|it| it.kind() == ",").map(Node::start);
        let (start, comma) = (bracket.start() + 1, commas.next()?);
        let range = start..commas.next().unwrap_or(bracket.end() - 1);
        let inside = [self.file.text.get(start..comma)?, self.file.text.get(comma + 1..range.end)?]
            .join("{");
        let syntax = self.reparse(&range, "fn f(){match ", &inside, "=>()}}")?;
        (!syntax.has_errors && self.macro_depth < MAX_MACRO_DEPTH).then_some(())?;
        let body = syntax.root().first()?.field("body")?;
        self.macro_depth += 1;
        self.sequence(body);
        self.macro_depth -= 1;
        Some(())
    }

    /// Reads what is inside `bracket`, and gives the values of the expressions listed there.
    fn macro_body(&mut self, bracket: Node<'_>) -> Vec<ExprId> {
        let range = bracket.start() + 1..bracket.end().saturating_sub(1);
        let Some(inside) = self.file.text.get(range.clone()) else { return Vec::new() };
        let is_plain = |token: Node<'_>| {
            matches!(token.kind(), "string_literal" | "integer_literal") || !token.is_named()
        };
        if self.macro_depth == MAX_MACRO_DEPTH || bracket.parts().all(is_plain) {
            return Vec::new();
        }
        let as_list = (!bracket.text().starts_with('{') && !bracket.has(";"))
            .then(|| self.reparse(&range, "fn f(){[", inside, "]}"))
            .flatten()
            .filter(|syntax| !syntax.has_errors);
        let is_list = as_list.is_some();
        let syntax = as_list
            .or_else(|| self.reparse(&range, "fn f(){", inside, "}").filter(|it| !it.has_errors))
            .or_else(|| self.reparse(&range, "fn f(){", &as_statements(bracket, inside), "}"));
        let Some(syntax) = &syntax else { return Vec::new() };
        let body = syntax.root().first().and_then(|function| function.field("body"));
        let body = body.filter(|_| syntax.root().children().count() == 1).unwrap_or(syntax.root());

        self.macro_depth += 1;
        let values = match body.first().filter(|_| is_list) {
            Some(list) => list.children().map(|item| self.value(item)).collect(),
            None => vec![self.sequence(body)],
        };
        self.macro_depth -= 1;
        values
    }

    pub(super) fn reparse(
        &self,
        range: &Range<usize>,
        before: &str,
        text: &str,
        after: &str,
    ) -> Option<Syntax<'a>> {
        let is_template = self.out.is_inside(Flags::MACRO) && !text.contains("macro_rules");
        let text = if is_template { without_metavariables(text) } else { text.into() };
        let fragment = [before, &text, "\n", after].concat();
        GRAMMAR.parse_fragment(self.file.text, range.clone(), &fragment, before.len()).ok()
    }
}

/// The grammar has no metavariable in `struct $name`, `ops::$name` or `$vis fn`. So it is shown an
/// identifier of the same length, or a blank for a visibility.
fn without_metavariables(text: &str) -> Cow<'_, str> {
    static METAVARIABLE: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"\$(\w+)([ \t]+(?:async|const|enum|fn|static|struct|trait|type|unsafe)\s)?";
        Regex::new(pattern).expect("it is valid")
    });
    METAVARIABLE.replace_all(text, |found: &Captures<'_>| match found.get(2) {
        Some(item) => " ".repeat(1 + found[1].len()) + item.as_str(),
        None => format!("_{}", &found[1]),
    })
}

/// `inside` with the separators of a made-up syntax turned to `;`, and repetitions to their bodies,
/// so that the code between them parses.
fn as_statements(bracket: Node<'_>, inside: &str) -> String {
    let mut text = inside.as_bytes().to_vec();
    let mut overwrite = |range: Range<usize>, first: u8| {
        let shifted =
            range.start.saturating_sub(bracket.start() + 1)..range.end - bracket.start() - 1;
        if let Some([start, rest @ ..]) = text.get_mut(shifted) {
            *start = first;
            rest.fill(b' ');
        }
    };
    let mut after_static = false;
    let mut open_angles = 0;
    for (token, next) in bracket.parts().zip(bracket.parts().skip(1)) {
        match token.text() {
            // A label on a block of items, as in `stable: { fn a() {} }`.
            ":" if next.text().starts_with('{') => overwrite(token.start()..token.end(), b';'),
            "<" => open_angles += 1,
            ">" | ">>" | ";" => open_angles = 0,
            "," if open_angles > 0 => {}
            "," | "=>" => overwrite(token.start()..token.end(), b';'),
            "ref" if after_static => overwrite(token.start()..token.end(), b' '),
            _ => {}
        }
        after_static = token.text() == "static";
    }
    for repetition in bracket.descendants().filter(|it| it.kind() == "token_repetition") {
        if let Some((open, close)) =
            repetition.child("(").zip(repetition.parts().filter(|it| it.kind() == ")").last())
        {
            overwrite(repetition.start()..open.end(), b' ');
            overwrite(close.start()..repetition.end(), b' ');
        }
    }
    String::from_utf8_lossy(&text).into_owned()
}
