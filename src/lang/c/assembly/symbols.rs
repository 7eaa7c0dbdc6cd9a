//! What a file says of its labels, before them or after: which are global, functions or data.

use rustc_hash::FxHashSet;

use super::instructions::{self, Branch};
use super::statements::{Statement, Statements};

#[derive(Default)]
pub struct Symbols<'t> {
    global: FxHashSet<&'t str>,
    pub weak: FxHashSet<&'t str>,
    pub functions: FxHashSet<&'t str>,
    pub objects: FxHashSet<&'t str>,
}

impl<'t> Symbols<'t> {
    pub fn of(statements: &Statements<'t>) -> Symbols<'t> {
        let (mut symbols, mut labels) = (Symbols::default(), Vec::new());
        for statement in statements.iter() {
            let (name, operands) = match statement {
                Statement::Operation(name, operands) => (name, operands),
                Statement::Label(label) => {
                    labels.push(label.text);
                    continue;
                }
            };
            symbols.objects.extend(labels.drain(..).filter(|_| instructions::is_data(name.text)));
            let named = || operands.iter().map(|it| it.text);
            let says =
                |kind| named().next_back().is_some_and(|it| it.to_lowercase().contains(kind));
            match name.text {
                ".globl" | ".global" => symbols.global.extend(named()),
                ".weak" | ".weak_definition" => symbols.weak.extend(named()),
                ".type" if says("func") => symbols.functions.extend(named().next()),
                ".type" if says("object") => symbols.objects.extend(named().next()),
                _ if instructions::branch(name.text) == Some(Branch::Call) => {
                    symbols.functions.extend(instructions::destination(operands).map(|it| it.text));
                }
                _ => {}
            }
        }
        symbols
    }

    pub fn is_global(&self, name: &str) -> bool {
        self.global.contains(name) || self.weak.contains(name)
    }
}
