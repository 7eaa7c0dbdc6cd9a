//! One walk over a file's syntax, which records what is written.

mod assignments;
mod calls;
mod declarations;
mod expressions;
mod functions;
mod literals;
mod operators;
mod patterns;
mod properties;
mod queries;
mod statements;
mod types;

use super::preprocessor::Conditions;
use crate::facts::{DeclId, DeclKind, Expr, ExprId, Flags, Name, Namespace, Recorder};
use crate::lang::File;
use crate::lang::conventions::{CSHARP, Place, Role};
use crate::lang::shared::syntax::Node;

pub fn record(file: File<'_>, conditions: &Conditions, root: Node<'_>, out: &mut Recorder) {
    out.record_uses(file.records_uses);
    out.flag(DeclId::FILE, Flags::TEST, CSHARP.has(Place::File, Role::Test, file.path));
    let (scope, generic_owners, class, body, conditional_receiver) = Default::default();
    let mut extractor = Extractor {
        file,
        conditions,
        out,
        scope,
        generic_owners,
        class,
        body,
        conditional_receiver,
    };
    let (all, is_statement) =
        (Vec::from_iter(root.children()), |it: &Node<'_>| it.kind() == "global_statement");
    for run in all.chunk_by(|a, b| is_statement(a) == is_statement(b)) {
        match is_statement(&run[0]) {
            true => extractor.top_level_statements(run),
            false => run.iter().for_each(|&node| extractor.declaration(node)),
        }
    }
}

struct Extractor<'a> {
    file: File<'a>,
    conditions: &'a Conditions,
    out: &'a mut Recorder,
    /// Where names are looked up. Most methods use their class, which then resolves each name once.
    scope: DeclId,
    /// The types and functions around that have type parameters, from the outermost.
    generic_owners: Vec<DeclId>,
    class: Option<Class>,
    body: Body,
    /// What stands before the `?.` in hand.
    conditional_receiver: ExprId,
}

#[derive(Clone, Copy)]
struct Class {
    decl: DeclId,
    /// The function that owns the calls of its field initialisers.
    initialiser: Option<DeclId>,
}

/// What the innermost function or lambda gives.
#[derive(Default)]
struct Body {
    /// The type that is asked of a returned value.
    expected: ExprId,
    returned: Vec<ExprId>,
}

impl Extractor<'_> {
    /// Declares what `name` names, as far as the end of `whole`.
    fn declare(&mut self, kind: DeclKind, name: Node<'_>, whole: Node<'_>) -> DeclId {
        self.out.declare(kind, identifier(name), name.start()..whole.end())
    }

    /// Takes on the condition of a declaration or statement. Its end decides, since an `#if` often
    /// covers only its attributes.
    fn note_condition(&mut self, node: Node<'_>) {
        self.out.set_condition(self.conditions.at(node.end().saturating_sub(1)));
    }

    fn name(&mut self, name: Name, namespace: Namespace) -> ExprId {
        self.out.add(Expr::Name { scope: self.scope, name, namespace })
    }

    fn member(&mut self, base: ExprId, name: Name, namespace: Namespace) -> ExprId {
        self.out.add(Expr::Member { scope: self.scope, base, name, namespace })
    }

    fn own_type(&mut self) -> ExprId {
        self.class.map_or(ExprId::UNKNOWN, |it| self.out.add(Expr::Declared(it.decl)))
    }

    fn is_in(&self, flags: Flags) -> bool {
        self.class.is_some_and(|it| self.out.facts().decl(it.decl).is(flags))
    }
}

/// `@class` is the name `class`.
fn identifier(node: Node<'_>) -> Name {
    Name::new(node.text().trim_start_matches('@'))
}

fn has_modifier(node: Node<'_>, keyword: &str) -> bool {
    node.children().any(|it| it.kind() == "modifier" && it.text() == keyword)
}

/// The value after the `=` of a variable or a parameter.
fn initial_value(node: Node<'_>) -> Option<Node<'_>> {
    node.parts().skip_while(|it| it.kind() != "=").nth(1)
}

/// The parts of `node` that are operands. `this` and `base` are tokens to the grammar.
fn operands(node: Node<'_>) -> impl Iterator<Item = Node<'_>> + Clone {
    node.parts().filter(|it| it.is_named() || matches!(it.kind(), "this" | "base"))
}
