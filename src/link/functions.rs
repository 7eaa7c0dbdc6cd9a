//! Which declarations are functions of the graph, and what the graph says of each.

use std::hash::{Hash, Hasher};

use xxhash_rust::xxh3::Xxh3Default;

use super::Linker;
use crate::facts::{DeclKind, Expr, Flags, Name};
use crate::graph::Tags;
use crate::semantics::{CycleRank, Evaluator, Head, Memo, Program, Subject, Symbol};

const TAGS_OF_FLAGS: [(Flags, Tags); 8] = [
    (Flags::EXPORTED, Tags::EXPORTED),
    (Flags::ENTRY, Tags::ENTRY),
    (Flags::TEST, Tags::TEST),
    (Flags::GENERATED, Tags::GENERATED),
    (Flags::VENDORED, Tags::VENDORED),
    (Flags::HOOK, Tags::HOOK),
    (Flags::ABSTRACT, Tags::ABSTRACT),
    (Flags::MACRO, Tags::MACRO),
];

/// These hold for all that is declared inside whatever has them.
const INHERITED_FLAGS: Flags = Flags::TEST.union(Flags::GENERATED).union(Flags::VENDORED);

impl Linker<'_> {
    /// The tags of `symbol`, if the graph has a function for it. It has none for a prototype that
    /// is defined elsewhere, and an abstract one for a variable that holds functions.
    pub(super) fn function_tags(&mut self, symbol: Symbol) -> Option<Tags> {
        let is_listed = is_function(&mut self.evaluator, symbol)
            && self.evaluator.definitions(symbol, self.source).contains(&symbol);
        is_listed.then_some(())?;
        let decl = self.program.decl(symbol);
        let mut flags = decl.flags | inherited_flags(self.program, symbol);
        if decl.kind == DeclKind::Variable {
            flags |= Flags::ABSTRACT;
        }
        Some(tags(self.program.rules(self.source).linked_flags(&mut self.evaluator, symbol, flags)))
    }

    /// Whether any function of the tree, in this source's family of languages, is called `name`.
    pub(super) fn has_candidate(&mut self, name: Name) -> bool {
        static HAS_CANDIDATE: Memo<bool> = Memo::new(CycleRank::Aggregate);
        let (program, family) = (self.program, self.program.source(self.source).family);
        let find = |evaluator: &mut Evaluator<'_>| {
            let mut namesakes = program.declarations_named(family, name);
            namesakes.any(|it| !program.is_external(it) && is_function(evaluator, it))
        };
        self.evaluator.memoized(&HAS_CANDIDATE, Subject::Name { family, name }, find) == Some(true)
    }
}

fn is_function(evaluator: &mut Evaluator<'_>, symbol: Symbol) -> bool {
    let decl = evaluator.program.decl(symbol);
    match decl.kind {
        _ if decl.is(Flags::UNWRITTEN | Flags::PLAIN_DATA) => false,
        DeclKind::Variable => {
            let ty = evaluator.declared_type(symbol);
            evaluator.program.rules(symbol.source).is_slot(evaluator, symbol, &ty)
        }
        kind => kind == DeclKind::Function,
    }
}

/// The last names of its annotations. One that is spelled like a tag of the graph's own is left out.
pub(super) fn annotation_tags<'p>(
    program: &Program<'p>,
    symbol: Symbol,
) -> impl Iterator<Item = &'static str> + use<'p> {
    let facts = program.facts(symbol.source);
    let names =
        facts.list(program.decl(symbol).annotations).iter().map(|&it| match facts.expr(it) {
            Expr::Call { callee, .. } => facts.last_name(callee).as_str(),
            _ => "",
        });
    names.filter(|name| !name.is_empty() && Tags::named(name).is_none())
}

/// The tags that anything written at `place` has.
pub(super) fn inherited_tags(program: &Program<'_>, place: Symbol) -> Tags {
    tags(inherited_flags(program, place))
}

fn inherited_flags(program: &Program<'_>, symbol: Symbol) -> Flags {
    let around = program.outwards(symbol).map(|scope| program.decl(scope).flags);
    around.fold(program.source(symbol.source).flags, Flags::union) & INHERITED_FLAGS
}

fn tags(flags: Flags) -> Tags {
    TAGS_OF_FLAGS.iter().filter(|(flag, _)| flags.contains(*flag)).map(|(_, tag)| *tag).collect()
}

/// Equal for functions that bear one name in one place, and so are overloads or variants.
pub(super) fn namesake_key(program: &Program<'_>, function: Symbol, qualified: &str) -> u64 {
    let (source, mut hasher) = (program.source(function.source), Xxh3Default::new());
    (qualified, source.family).hash(&mut hasher);
    let is_apart = |scope| program.decl(scope).is(Flags::FILE_LOCAL | Flags::STARTS_PROGRAM);
    if program.outwards(function).any(is_apart) {
        source.path.hash(&mut hasher);
    } else {
        let module = match program.extended(program.parent(function)) {
            Some(Head::Module(module)) => module,
            Some(Head::Declared(ty)) => program.module_around(ty),
            _ => program.module_around(function),
        };
        program.modules.identity(module).hash(&mut hasher);
    }
    hasher.finish()
}
