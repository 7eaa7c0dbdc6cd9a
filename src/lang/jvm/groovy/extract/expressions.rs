//! Names, literals and collections.

use super::{Extractor, is_capitalised};
use crate::facts::{self, ExprId, Name, Namespace, SiteKind};
use crate::lang::jvm::groovy::read::ast::{Argument, Expr, Word};
use crate::lang::jvm::groovy::vocabulary::Operation;
use crate::name;

impl Extractor<'_> {
    pub(super) fn expression(&mut self, expression: &Expr<'_>) -> ExprId {
        let value = self.qualifier(expression);
        let may_be_class = expression.last_name().is_some_and(is_capitalised)
            && matches!(
                self.out.facts().expr(value),
                facts::Expr::Name { .. } | facts::Expr::Member { .. }
            )
            && !self.is_in_annotation;
        if may_be_class { self.out.operation(Operation::Value, &[value]) } else { value }
    }

    /// Like [`Self::expression`], but a class's name stays that, as it does before a dot.
    pub(super) fn qualifier(&mut self, expression: &Expr<'_>) -> ExprId {
        match expression {
            Expr::Name(name) => self.identifier(*name),
            Expr::Number(text) => self.out.literal(number_type(text)),
            Expr::Text(word) => self.text(word.text),
            Expr::Template(parts) => {
                let parts = Vec::from_iter(parts.iter().map(|it| self.expression(it)));
                self.concatenation(&parts)
            }
            Expr::Block(statements) => self.block(statements),
            Expr::List(items) => self.list(items),
            Expr::Map(entries) => {
                let values = Vec::from_iter(entries.iter().map(|it| self.item(it)));
                self.map(&values)
            }
            Expr::Tuple(parts) => {
                parts.iter().for_each(|it| _ = self.expression(it));
                ExprId::UNKNOWN
            }
            Expr::Closure(closure) => self.closure(closure),
            Expr::New(creation) => self.creation(creation),
            Expr::Type(ty) => self.ty(ty),
            Expr::Cast(parts) => {
                let (ty, value) = (self.ty(&parts.0), self.expression(&parts.1));
                self.conversion(value, ty)
            }
            Expr::Unary(operator, operand) => self.unary(*operator, operand),
            Expr::Binary(first, rest) => self.binary(first, rest),
            Expr::Conditional(parts) => self.conditional(parts),
            Expr::Assignment(operator, parts) => self.assignment(*operator, &parts[0], &parts[1]),
            Expr::Path(head, steps) => self.path(head, steps),
            Expr::Switch(subject, cases) => self.switch(subject, cases),
        }
    }

    fn identifier(&mut self, name: Word<'_>) -> ExprId {
        let ty = match name.text {
            "true" | "false" => return self.out.literal(name!("Boolean")),
            "null" => return self.out.literal(name!("null")),
            "this" => self.own_type().or(self.script_type()),
            "super" => self.superclass().or(self.object()),
            _ => return self.variable(name),
        };
        self.out.instance(ty)
    }

    /// The type of `this` in a script.
    pub(super) fn script_type(&mut self) -> ExprId {
        let receiver = self.out.facts().decl(facts::DeclId::FILE).ty;
        receiver.or(self.out.builtin(name!("Script"), &[]))
    }

    fn variable(&mut self, name: Word<'_>) -> ExprId {
        let delegate = || self.out.local(name!("<delegate>")).filter(|_| name.text == "delegate");
        self.out.local(name.name()).or_else(delegate).unwrap_or_else(|| {
            let property = self.name(name.name(), Namespace::Value);
            self.read_property(property, name, SiteKind::Implicit)
        })
    }

    /// Notes that `property` is read, in case that runs a getter, and returns it.
    pub(super) fn read_property(
        &mut self,
        property: ExprId,
        name: Word<'_>,
        kind: SiteKind,
    ) -> ExprId {
        let is_constant = is_capitalised(name)
            && matches!(self.out.facts().expr(property), facts::Expr::Name { .. });
        if !is_constant {
            let getter = self.out.operation(Operation::Getter, &[property]);
            self.out.site(kind, getter, name.at);
        }
        self.out.used(property, name.at)
    }

    /// The class that `value` is written as the name of. Unknown for any other value.
    pub(super) fn class_named_by(&self, value: ExprId) -> ExprId {
        match self.out.facts().expr(value) {
            facts::Expr::Operation { code, operands } if code.is(Operation::Value) => {
                self.out.facts().list(operands)[0]
            }
            _ => ExprId::UNKNOWN,
        }
    }

    pub(super) fn text(&mut self, text: &str) -> ExprId {
        let ty = self.out.builtin(name!("String"), &[]);
        self.out.text(ty, text)
    }

    /// A GString counts as a `String`, which it becomes wherever one is asked for.
    pub(super) fn concatenation(&mut self, parts: &[ExprId]) -> ExprId {
        let ty = self.out.builtin(name!("String"), &[]);
        self.out.concatenation(ty, parts)
    }

    /// An item of a list, or the value of an entry.
    pub(super) fn item(&mut self, item: &Argument<'_>) -> ExprId {
        if let Argument::Keyed(Some(key), _) = item {
            self.expression(key);
        }
        let value = self.expression(item.value());
        match item {
            Argument::Spread(_) => self.out.wrap(facts::Expr::Element, value),
            Argument::Keyed(None, _) => ExprId::UNKNOWN,
            _ => value,
        }
    }

    fn list(&mut self, written: &[Argument<'_>]) -> ExprId {
        let items = Vec::from_iter(written.iter().map(|it| self.item(it)));
        if self.is_in_annotation {
            self.out.gather(facts::Expr::Tuple, &items)
        } else {
            self.list_of(&items)
        }
    }

    pub(super) fn list_of(&mut self, items: &[ExprId]) -> ExprId {
        let item = self.branches(items);
        let element = self.out.type_of(item);
        let ty = self.out.builtin(name!("ArrayList"), &[element]);
        self.out.collection(ty, items)
    }

    pub(super) fn map(&mut self, values: &[ExprId]) -> ExprId {
        let value = self.branches(values);
        let arguments = [ExprId::UNKNOWN, self.out.type_of(value)];
        let ty = self.out.builtin(name!("LinkedHashMap"), &arguments);
        self.out.collection(ty, values)
    }

    /// A cast, or `as`.
    pub(super) fn conversion(&mut self, value: ExprId, ty: ExprId) -> ExprId {
        if let facts::Expr::Closure { .. } = self.out.facts().expr(value) {
            self.out.expect(value, ty);
        }
        self.out.cast(ty, value)
    }

    fn conditional(&mut self, [condition, then, otherwise]: &[Expr<'_>; 3]) -> ExprId {
        self.expression(condition);
        let then = self.scoped(|this| {
            this.assume(condition);
            this.expression(then)
        });
        let otherwise = self.expression(otherwise);
        self.branches(&[then, otherwise])
    }
}

fn number_type(text: &str) -> Name {
    let is_decimal = !text.starts_with("0x") && !text.starts_with("0X");
    match text.bytes().last().unwrap_or_default().to_ascii_lowercase() {
        b'l' => name!("Long"),
        b'f' if is_decimal => name!("Float"),
        b'd' if is_decimal => name!("Double"),
        _ if is_decimal && text.contains(['.', 'e', 'E']) => name!("BigDecimal"),
        b'g' => name!("BigInteger"),
        _ => name!("Integer"),
    }
}
