//! The special methods that Python's operators, statements and built-in functions run.

use super::Extractor;
use crate::facts::{DeclId, Expr, ExprId, Name, Namespace, SiteKind};
use crate::graph::Reason;
use crate::lang::shared::dynamic::{self, SharedOperation};
use crate::lang::shared::syntax::Node;
use crate::name;
use crate::semantics::{Evaluator, Link, NameRef, SourceId, Target, Type};

impl Extractor<'_> {
    /// Notes that `__name__` of `receiver` runs at `node`, and returns its result.
    pub(super) fn special(&mut self, receiver: ExprId, name: &str, node: Node<'_>) -> ExprId {
        if name.is_empty() || !receiver.is_known() {
            return ExprId::UNKNOWN;
        }
        self.out.implicit_call(receiver, Name::new(&format!("__{name}__")), &[], node.start())
    }

    /// `a < b`, `a in b` and chains of such.
    pub(super) fn comparison(&mut self, node: Node<'_>) {
        let operands = Vec::from_iter(node.children().map(|it| self.expression(it)));
        for (pair, operator) in operands.windows(2).zip(node.parts().filter(|it| !it.is_named())) {
            match operator.text().ends_with("in") {
                true => self.special(pair[1], "contains", operator),
                false => self.special(pair[0], of_operator(operator.text()), operator),
            };
        }
    }

    /// `for … in iterated`.
    pub(super) fn iteration(&mut self, iterated: ExprId, is_async: bool, node: Node<'_>) {
        let iterator = self.special(iterated, if is_async { "aiter" } else { "iter" }, node);
        self.special(iterator, if is_async { "anext" } else { "next" }, node);
    }

    /// A call of the built-in function that `callee` names, such as `len(first)`.
    pub(super) fn built_in(&mut self, callee: Node<'_>, first: ExprId) {
        match callee.text() {
            _ if self.out.local(callee.name()).is_some() => {}
            name @ ("abs" | "aiter" | "anext" | "bool" | "bytes" | "complex" | "dir" | "divmod"
            | "float" | "format" | "hash" | "int" | "iter" | "len" | "next" | "pow"
            | "repr" | "reversed" | "round" | "str") => {
                self.special(first, name, callee);
            }
            "all" | "any" | "enumerate" | "frozenset" | "list" | "set" | "sorted" | "sum"
            | "tuple" => {
                self.iteration(first, false, callee);
            }
            _ => {}
        }
    }
}

/// The method of a binary operator, without its underscores.
pub fn of_operator(operator: &str) -> &'static str {
    const METHODS: [(&str, &str); 19] = [
        ("+", "add"),
        ("-", "sub"),
        ("*", "mul"),
        ("/", "truediv"),
        ("//", "floordiv"),
        ("%", "mod"),
        ("**", "pow"),
        ("@", "matmul"),
        ("&", "and"),
        ("|", "or"),
        ("^", "xor"),
        ("<<", "lshift"),
        (">>", "rshift"),
        ("==", "eq"),
        ("!=", "ne"),
        ("<", "lt"),
        ("<=", "le"),
        (">", "gt"),
        (">=", "ge"),
    ];
    METHODS.iter().find(|it| it.0 == operator).map_or("", |it| it.1)
}

/// Links each use of an attribute that its class lacks to the class's `__getattr__`.
pub fn link_fallbacks(evaluator: &mut Evaluator<'_>, source: SourceId, links: &mut Vec<Link>) {
    let (program, facts) = (evaluator.program, evaluator.program.facts(source));
    for site in facts.sites() {
        let used = match (site.kind, facts.expr(site.expr)) {
            (SiteKind::Call, Expr::Call { callee, .. }) => callee,
            (SiteKind::Reference, Expr::Operation { code, operands })
                if code.is(SharedOperation::Read) =>
            {
                facts.list(operands)[0]
            }
            (SiteKind::Reference, _) => site.expr,
            _ => continue,
        };
        let Expr::Member { base, name, .. } = facts.expr(used) else { continue };
        let receiver = evaluator.value(source, base);
        let attribute = NameRef::at(source.symbol(DeclId::FILE), name, Namespace::Callable);
        // An outside base may have the attribute, and then gives it a name.
        if receiver.symbol().is_some()
            && !evaluator.value(source, used).is_known()
            && evaluator.member(&receiver, attribute).is_none()
            && let Some(Type::Functions(found)) =
                dynamic::method(evaluator, source, &receiver, name!("__getattr__"))
            && !program.is_external(found[0].symbol)
        {
            let callee = Target::Declared(found[0].symbol);
            links.push(Link { callee, reason: Reason::Implicit, ..Link::at(source, site) });
        }
    }
}
