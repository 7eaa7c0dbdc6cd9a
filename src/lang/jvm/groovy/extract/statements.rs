//! Statements, and the locals that they bind.

use super::Extractor;
use crate::facts::{self, ExprId};
use crate::lang::jvm::groovy::read::ast::{Case, Expr, Parameter, Statement, Try, Variables, Word};
use crate::lang::jvm::vocabulary::Operation;
use crate::name;

impl Extractor<'_> {
    /// Returns the value of the last.
    pub(super) fn sequence(&mut self, statements: &[Statement<'_>]) -> ExprId {
        statements.iter().fold(ExprId::UNKNOWN, |_, it| self.statement(it))
    }

    pub(super) fn block(&mut self, statements: &[Statement<'_>]) -> ExprId {
        self.scoped(|this| this.sequence(statements))
    }

    /// Forgets the locals that `record` binds.
    pub(super) fn scoped<T>(&mut self, record: impl FnOnce(&mut Self) -> T) -> T {
        let outside = self.out.mark();
        let recorded = record(self);
        self.out.leave(outside);
        recorded
    }

    /// Returns its value, which a method or closure gives if it ends there.
    pub(super) fn statement(&mut self, statement: &Statement<'_>) -> ExprId {
        match statement {
            Statement::Expression(expression) => return self.expression_statement(expression),
            Statement::Block(statements) => return self.block(statements),
            Statement::If(branches) => return self.scoped(|this| this.if_statement(branches)),
            Statement::Try(parts) => return self.scoped(|this| this.try_statement(parts)),
            Statement::Variables(locals) => return self.locals(locals),
            Statement::Class(class) => self.class(class),
            Statement::Method(method) => self.method(method),
            Statement::Destructuring(parts, value) => self.destructuring(parts, value),
            Statement::Void(parts) | Statement::StaticBlock(parts) => _ = self.block(parts),
            Statement::ForEach(parts) => {
                self.scoped(|this| this.for_each(&parts.0, &parts.1, &parts.2))
            }
            Statement::Assert(condition, message) => {
                self.expression(condition);
                message.iter().for_each(|it| _ = self.expression(it));
                self.assume(condition);
            }
            Statement::Return(at, value) => {
                let value = self.expression(value);
                self.out.expect(value, self.results.expected);
                self.out.returns(value, *at);
                self.results.returned.push(value);
            }
            Statement::Package(_)
            | Statement::Import { .. }
            | Statement::EnumConstant(_)
            | Statement::Label(_) => {}
        }
        ExprId::UNKNOWN
    }

    fn expression_statement(&mut self, expression: &Expr<'_>) -> ExprId {
        if !self.uses_spock {
            return self.expression(expression);
        }
        if self.interaction(expression) {
            return ExprId::UNKNOWN;
        }
        // Spock asserts each expression that stands alone.
        let value = self.expression(expression);
        self.assume(expression);
        value
    }

    fn locals(&mut self, locals: &Variables<'_>) -> ExprId {
        let (ty, mut value) = (self.optional_type(locals.ty.as_ref()), ExprId::UNKNOWN);
        for declarator in &locals.declarators {
            value = declarator.value.as_ref().map_or(ExprId::UNKNOWN, |it| self.expression(it));
            self.out.expect(value, ty);
            self.bind(declarator.name, ty, value);
        }
        value
    }

    /// Binds a local whose written type is `ty`, if it has one.
    pub(super) fn bind(&mut self, name: Word<'_>, ty: ExprId, value: ExprId) {
        let value = self.out.cast(ty, value).or(value);
        self.out.bind(name.name(), value);
        self.untyped_locals.extend(self.out.local(name.name()).filter(|_| !ty.is_known()));
    }

    fn destructuring(&mut self, parts: &[Parameter<'_>], written: &Expr<'_>) {
        let values = match written {
            Expr::List(items) => Vec::from_iter(items.iter().map(|it| self.expression(it.value()))),
            _ => {
                let whole = self.expression(written);
                vec![self.out.wrap(facts::Expr::Element, whole); parts.len()]
            }
        };
        for (index, part) in parts.iter().enumerate() {
            let ty = self.optional_type(part.ty.as_ref());
            self.bind(part.name, ty, values.get(index).copied().unwrap_or_default());
        }
    }

    fn for_each(&mut self, variable: &Parameter<'_>, iterated: &Expr<'_>, body: &Statement<'_>) {
        let (ty, iterated) = (self.optional_type(variable.ty.as_ref()), self.expression(iterated));
        let iterator = self.out.implicit_call(iterated, name!("iterator"), &[], variable.name.at);
        for method in [name!("hasNext"), name!("next")] {
            self.out.implicit_call(iterator, method, &[], variable.name.at);
        }
        let element = self.out.wrap(facts::Expr::Element, iterated);
        self.bind(variable.name, ty, element);
        self.statement(body);
    }

    fn if_statement(&mut self, branches: &[(Option<Expr<'_>>, Statement<'_>)]) -> ExprId {
        let values = branches.iter().map(|(condition, body)| {
            condition.iter().for_each(|it| _ = self.expression(it));
            self.scoped(|this| {
                condition.iter().for_each(|it| this.assume(it));
                this.statement(body)
            })
        });
        let values = Vec::from_iter(values);
        self.branches(&values)
    }

    fn try_statement(&mut self, parts: &Try<'_>) -> ExprId {
        self.sequence(&parts.resources);
        let mut values = vec![self.block(&parts.body)];
        for catch in &parts.catches {
            // Of several types, only what they share can be called, so any will do.
            let ty = catch.types.iter().map(|it| self.ty(it)).fold(ExprId::UNKNOWN, ExprId::or);
            values.push(self.scoped(|this| {
                this.bind(catch.name, ty, ExprId::UNKNOWN);
                this.sequence(&catch.body)
            }));
        }
        self.block(&parts.finally);
        self.branches(&values)
    }

    pub(super) fn switch(&mut self, subject: &Expr<'_>, cases: &[Case<'_>]) -> ExprId {
        self.expression(subject);
        let values = cases.iter().map(|case| {
            case.tests.iter().for_each(|it| _ = self.expression(it));
            self.block(&case.body)
        });
        let values = Vec::from_iter(values);
        self.branches(&values)
    }

    /// Until the block ends, a local that `condition` tests with `instanceof` has that type too.
    pub(super) fn assume(&mut self, condition: &Expr<'_>) {
        let Expr::Binary(first, rest) = condition else { return };
        if rest.iter().all(|(operator, _)| operator.text == "&&") {
            self.assume(first);
            rest.iter().for_each(|(_, operand)| self.assume(operand));
        } else if let (Expr::Name(name), [(Word { text: "instanceof", .. }, Expr::Type(ty))]) =
            (&**first, &rest[..])
            && let Some(local) = self.out.local(name.name())
        {
            let ty = self.ty(ty);
            let tested = self.out.instance(ty);
            let narrowed = self.out.operation(Operation::Narrow, &[local, tested]);
            self.bind(*name, ExprId::UNKNOWN, narrowed);
        }
    }
}
