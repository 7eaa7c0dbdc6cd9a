//! LINQ's query expressions. They give their variables types, and are taken to run on sequences.

use super::{Extractor, identifier, operands};
use crate::facts::{ExprId, Name};
use crate::lang::csharp::vocabulary::Operation;
use crate::lang::shared::syntax::Node;
use crate::name;

impl Extractor<'_> {
    pub(super) fn query(&mut self, node: Node<'_>) -> ExprId {
        let (outside, mut selected) = (self.out.mark(), ExprId::UNKNOWN);
        for clause in node.children() {
            match clause.kind() {
                "from_clause" | "join_clause" | "let_clause" => self.range_variable(clause),
                "select_clause" => selected = self.inner(clause, ExprId::UNKNOWN),
                "group_clause" => {
                    let mut parts = Vec::from_iter(operands(clause).map(|it| self.expression(it)));
                    parts.reverse();
                    selected = self.library_value(name!("IGrouping"), &parts);
                }
                // The name after `into`.
                "identifier" => self.out.bind(identifier(clause), selected),
                _ => self.statements(clause),
            }
        }
        self.out.leave(outside);
        self.library_value(name!("IEnumerable"), &[selected])
    }

    fn range_variable(&mut self, clause: Node<'_>) {
        let mut parts = operands(clause).filter(|it| it.role().is_empty());
        let Some((name, source)) = clause.field("name").zip(parts.next()) else { return };
        let (ty, mut value) = (self.field_type(clause, "type"), self.expression(source));
        if clause.kind() != "let_clause" {
            value = self.out.operation(Operation::Iterated, &[value]);
        }
        let variable = self.bind(name, ty, value);
        for part in parts {
            match part.field("name").filter(|_| part.kind() == "join_into_clause") {
                Some(group) => {
                    let matches = self.library_value(name!("IEnumerable"), &[variable]);
                    self.out.bind(identifier(group), matches);
                }
                None => _ = self.expression(part),
            }
        }
    }

    /// A value of the library's generic type `name`, whose arguments are the types of `values`.
    fn library_value(&mut self, name: Name, values: &[ExprId]) -> ExprId {
        let mut operands = Vec::from_iter(values.iter().map(|&it| self.out.type_of(it)));
        operands.push(self.out.builtin(name, &[]));
        let ty = self.out.operation(Operation::Generic, &operands);
        self.out.instance(ty)
    }
}
