//! Spock's specifications, whose compiler gives labels and some operators a meaning of their own.

use super::Extractor;
use crate::facts::{self, DeclId, ExprId, Flags, Namespace, SiteKind};
use crate::lang::jvm::dsl::DSL;
use crate::lang::jvm::groovy::read::ast::{Argument, Class, Expr, Method, Statement, Step, Word};
use crate::lang::jvm::groovy::vocabulary::Operation;
use crate::lang::jvm::names::{self, Imported};

impl Extractor<'_> {
    /// A specification's base is often in another file, so its features give it away.
    pub(super) fn detect_specification(&mut self, class: &Class<'_>) {
        let is_feature =
            |member: &Statement<'_>| matches!(member, Statement::Method(it) if has_blocks(it));
        if !class.extends.is_empty() && class.body.statements.iter().any(is_feature) {
            self.use_spock();
        }
    }

    /// Brings `Mock` and the like into scope, even where the class's base is not on disk.
    pub(super) fn use_spock(&mut self) {
        if !std::mem::replace(&mut self.uses_spock, true) {
            let outside = self.out.enter(DeclId::FILE);
            names::import_path(self.out, &DSL.spock.base, 0..0, Imported::Everything);
            self.out.flag(DeclId::FILE, Flags::TEST, true);
            self.out.leave(outside);
        }
    }

    pub(super) fn is_feature(&self, method: &Method<'_>) -> bool {
        self.uses_spock && has_blocks(method)
    }

    pub(super) fn is_fixture(&self, name: &str) -> bool {
        self.uses_spock && DSL.spock.fixtures.iter().any(|it| it == name)
    }

    /// The data block comes last, but declares variables for the blocks above it.
    pub(super) fn feature(&mut self, function: DeclId, body: &[Statement<'_>]) {
        self.out.flag(function, Flags::ENTRY | Flags::TEST, true);
        let title = self.out.decl(function).name;
        self.out.alias(function, title.as_str());
        let is_data = |it: &Statement<'_>| matches!(it, Statement::Label(label) if label.text == DSL.spock.data_block);
        let (blocks, data) = body.split_at(body.iter().position(is_data).unwrap_or(body.len()));
        self.data_block(data);
        self.sequence(blocks);
    }

    fn data_block(&mut self, statements: &[Statement<'_>]) {
        let mut rest = statements;
        while let Some((statement, after)) = rest.split_first() {
            let rows = Vec::from_iter(rest.iter().map_while(table_row));
            if let Some((header, cells)) = rows.split_first() {
                self.table(header, cells);
                rest = &rest[rows.len()..];
            } else {
                self.data_statement(statement);
                rest = after;
            }
        }
    }

    /// A cell may use the columns to its left.
    fn table(&mut self, header: &[&Expr<'_>], rows: &[Vec<&Expr<'_>>]) {
        let mut columns: Vec<Vec<&Expr<'_>>> = vec![Vec::new(); header.len()];
        for row in rows {
            columns.iter_mut().zip(row).for_each(|(column, &cell)| column.push(cell));
        }
        for (title, cells) in header.iter().zip(columns) {
            let values = Vec::from_iter(cells.into_iter().map(|it| self.expression(it)));
            let value = self.branches(&values);
            self.data_variable(title, value);
        }
    }

    /// `name << values`, or `name = value`.
    fn data_statement(&mut self, statement: &Statement<'_>) {
        match statement {
            Statement::Expression(Expr::Binary(variable, rest))
                if let [(Word { text: "<<", .. }, provider)] = &rest[..] =>
            {
                let provider = self.expression(provider);
                let value = self.out.wrap(facts::Expr::Element, provider);
                self.data_variable(variable, value);
            }
            Statement::Expression(Expr::Assignment(_, parts)) => {
                let value = self.expression(&parts[1]);
                self.data_variable(&parts[0], value);
            }
            _ => _ = self.statement(statement),
        }
    }

    /// A feature may also declare it as a parameter, with a type.
    fn data_variable(&mut self, written: &Expr<'_>, value: ExprId) {
        match written {
            Expr::Name(name) => {
                let (object, declared) = (self.object(), self.out.local(name.name()));
                let declared = declared.map(|it| self.out.facts().expr(it));
                if !matches!(declared, Some(facts::Expr::Parameter { ty, .. }) if ty != object) {
                    self.bind(*name, ExprId::UNKNOWN, value);
                }
            }
            Expr::List(parts) => {
                parts.iter().for_each(|it| self.data_variable(it.value(), ExprId::UNKNOWN))
            }
            _ => {}
        }
    }

    /// Records `1 * mock.run() >> answer`, if `statement` is of that kind. It names a method that
    /// some other code is to call, so it is a reference.
    pub(super) fn interaction(&mut self, statement: &Expr<'_>) -> bool {
        let (expected, answers) = match statement {
            Expr::Binary(first, rest) if rest.iter().all(|it| it.0.text.starts_with(">>")) => {
                (&**first, &rest[..])
            }
            _ => (statement, &[][..]),
        };
        let (count, target) = match expected {
            Expr::Binary(count, rest) if let [(Word { text: "*", .. }, target)] = &rest[..] => {
                (Some(&**count), target)
            }
            _ => (None, expected),
        };
        if count.is_none() && answers.is_empty()
            || !matches!(target, Expr::Name(_) | Expr::Path(..))
        {
            return false;
        }
        self.expected_call(target);
        for value in count.into_iter().chain(answers.iter().map(|it| &it.1)) {
            self.expression(value);
        }
        true
    }

    fn expected_call(&mut self, target: &Expr<'_>) {
        let (head, steps) = match target {
            Expr::Path(head, steps) => (&**head, &steps[..]),
            _ => (target, &[][..]),
        };
        match (head, steps) {
            (_, [before @ .., Step::Member(_, name), Step::Call(_, constraints)]) => {
                let mock = self.path(head, before);
                let callee = self.callee(mock, *name);
                self.refer_to_method(callee, *name, constraints);
            }
            (Expr::Name(name), [Step::Call(_, constraints)]) => {
                let callee = self.name(name.name(), Namespace::Callable);
                self.refer_to_method(callee, *name, constraints);
            }
            (_, [before @ .., Step::Member(_, name)]) => {
                let mock = self.path(head, before);
                let property = self.types.member(self.out, mock, name.name(), Namespace::Value);
                self.read_property(property, *name, SiteKind::Reference);
            }
            _ => _ = self.expression(target),
        }
    }

    fn refer_to_method(&mut self, callee: ExprId, name: Word<'_>, constraints: &[Argument<'_>]) {
        let values = constraints.iter().map(|constraint| {
            let value = self.expression(constraint.value());
            // `!null` and `{ it > 0 }` test the argument, and do not have its type.
            let is_test = matches!(
                constraint.value(),
                Expr::Closure(_) | Expr::Unary(Word { text: "!", .. }, _)
            );
            if is_test { ExprId::UNKNOWN } else { value }
        });
        let values = Vec::from_iter(values);
        let arguments = self.passed(constraints, &values);
        let call = self.out.result_of(callee, &arguments);
        let method = self.out.operation(Operation::Interaction, &[call]);
        self.out.site(SiteKind::Reference, method, name.at);
    }
}

fn has_blocks(method: &Method<'_>) -> bool {
    let starts_block = |statement: &Statement<'_>| matches!(statement, Statement::Label(label) if DSL.spock.blocks.iter().any(|it| it == label.text));
    method.body.iter().flatten().any(starts_block)
}

/// The cells of `a | b || c`.
fn table_row<'a, 't>(statement: &'a Statement<'t>) -> Option<Vec<&'a Expr<'t>>> {
    fn add_cells<'a, 't>(expression: &'a Expr<'t>, cells: &mut Vec<&'a Expr<'t>>) {
        match expression {
            Expr::Binary(first, rest) if rest.iter().all(|it| it.0.text.starts_with('|')) => {
                add_cells(first, cells);
                rest.iter().for_each(|(_, operand)| add_cells(operand, cells));
            }
            _ => cells.push(expression),
        }
    }
    let Statement::Expression(row) = statement else { return None };
    let mut cells = Vec::new();
    add_cells(row, &mut cells);
    (cells.len() > 1).then_some(cells)
}
