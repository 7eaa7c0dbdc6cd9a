//! What an import or a prototype stands for. The graph has neither, only what they lead to.

use super::Linker;
use crate::facts::{DeclKind, Flags, Name, Namespace};
use crate::semantics::{Database, NameRef, Program, SourceId, Symbol, Type};

/// Where something is declared.
pub struct Declared {
    /// Absolute, with `/`.
    pub path: String,
    pub line: u32,
    pub name: Name,
}

/// What the import or the prototype of `name` on a line of `source` leads to, if there is one.
pub fn link_forward(
    database: &Database,
    source: SourceId,
    line: u32,
    name: Name,
) -> Option<Declared> {
    let program = Program::new(database);
    let evaluator = &mut Linker::new(&program, source).evaluator;
    let mut on_line = program.facts(source).decls().filter(|(_, decl)| decl.line == line);
    let target = on_line.find_map(|(id, decl)| {
        let symbol = Symbol { source, decl: id };
        match decl.kind {
            DeclKind::Import if decl.name == name || decl.label == name => {
                let scope = program.parent(symbol);
                let look_up = |it| evaluator.in_one_scope(scope, NameRef::at(scope, decl.name, it));
                match [Namespace::Value, Namespace::Type, Namespace::Callable, Namespace::Macro]
                    .into_iter()
                    .find_map(look_up)?
                {
                    Type::Functions(found) => Some(found[0].symbol),
                    Type::Variable(variable, _) => Some(variable),
                    Type::Meta(ty) => ty.symbol(),
                    _ => None,
                }
            }
            _ => (decl.name == name && decl.is(Flags::FORWARD)).then_some(symbol),
        }
    })?;
    let definition = *evaluator.definitions(target, source).first()?;
    let (path, decl) = (program.source(definition.source).path.clone(), program.decl(definition));
    Some(Declared { path, line: decl.line, name: decl.name })
}
