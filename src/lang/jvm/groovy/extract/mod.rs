//! Records the facts of a Groovy file from its syntax tree.

mod calls;
mod classes;
mod expressions;
mod methods;
mod operators;
mod spock;
mod statements;
mod types;

use rustc_hash::{FxHashMap, FxHashSet};

use super::read::ast::{Statement, Word};
use super::vocabulary::Operation;
use crate::facts::{DeclId, DeclKind, Expr, ExprId, Flags, Name, Namespace, Recorder};
use crate::lang::conventions::{JVM, Place, Role};
use crate::lang::jvm::dsl::{DSL, Script};
use crate::lang::jvm::initialisers::Initialisers;
use crate::lang::jvm::names::{self, Imported, TypeScope};
use crate::lang::jvm::vocabulary::Attribute;

pub fn file(path: &str, statements: &[Statement<'_>], out: &mut Recorder) {
    out.attribute(DeclId::FILE, Attribute::Groovy, true);
    out.flag(DeclId::FILE, Flags::TEST, JVM.has(Place::File, Role::Test, path));
    let script = DSL.script(path);
    script.inspect(|it| it.record(out));
    let (types, classes, results, untyped_locals, script_fields) = Default::default();
    let mut extractor = Extractor {
        out,
        script,
        types,
        classes,
        results,
        untyped_locals,
        script_fields,
        uses_spock: false,
        is_in_annotation: false,
    };
    // A script's locals are not in scope in its methods and classes, so those come first.
    let (members, code): (Vec<_>, Vec<_>) = statements.iter().partition(|it| is_member(it));
    members.into_iter().chain(code).for_each(|it| extractor.top_level(it));
}

struct Extractor<'a> {
    out: &'a mut Recorder,
    /// Set for a build script.
    script: Option<&'static Script>,
    types: TypeScope,
    /// From the outermost.
    classes: Vec<Class>,
    results: Results,
    /// The locals that were declared with no type, and so have that of their latest value.
    untyped_locals: FxHashSet<ExprId>,
    /// What a script declares with `@Field`.
    script_fields: FxHashSet<Name>,
    /// The file has turned out to hold a specification.
    uses_spock: bool,
    is_in_annotation: bool,
}

#[derive(Default)]
struct Class {
    decl: DeclId,
    /// The class that it is written to extend.
    superclass: ExprId,
    initialisers: Option<Initialisers>,
    fields: FxHashMap<Name, Field>,
}

struct Field {
    decl: DeclId,
    /// All that its class assigns to it, if it has no written type.
    values: Option<Vec<ExprId>>,
}

/// What the innermost method or closure gives.
#[derive(Default)]
struct Results {
    expected: ExprId,
    returned: Vec<ExprId>,
}

fn is_member(statement: &Statement<'_>) -> bool {
    match statement {
        Statement::Variables(it) => it.modifiers.annotation("Field").is_some(),
        Statement::Package(_) | Statement::Import { .. } => true,
        _ => matches!(statement, Statement::Class(_) | Statement::Method(_)),
    }
}

impl Extractor<'_> {
    fn top_level(&mut self, statement: &Statement<'_>) {
        match statement {
            Statement::Package(path) => self.out.decl(DeclId::FILE).name = Name::new(&dotted(path)),
            Statement::Import { path, is_glob, alias } => {
                let imported = match alias {
                    _ if *is_glob => Imported::Everything,
                    Some(alias) => Imported::LastAs(alias.name()),
                    None => Imported::Last,
                };
                let text = dotted(path);
                names::import_path(self.out, &text, path[0].extent(), imported);
                if DSL.spock.is_imported_by(&text) {
                    self.use_spock();
                }
            }
            Statement::Variables(fields) if is_member(statement) => {
                self.script_fields.extend(fields.declarators.iter().map(|it| it.name.name()));
                let declared = self.declare_fields(fields);
                self.initialise_fields(fields, &declared);
            }
            _ => _ = self.statement(statement),
        }
    }

    /// A name that is no local. Only a closure's delegate makes it differ within one class.
    fn name(&mut self, name: Name, namespace: Namespace) -> ExprId {
        let is_in_closure = self.out.facts().decl(self.out.scope()).kind == DeclKind::Block;
        let scope = if is_in_closure { self.out.scope() } else { self.types.scope };
        self.out.add(Expr::Name { scope, name, namespace })
    }

    /// A value that may be any of `values`.
    fn branches(&mut self, values: &[ExprId]) -> ExprId {
        /// The rows of a table and the items of a list seldom add a type after so many.
        const MAX_BRANCHES: usize = 16;
        let mut distinct = Vec::new();
        for &value in values.iter().filter(|it| it.is_known()) {
            if distinct.len() < MAX_BRANCHES && !distinct.contains(&value) {
                distinct.push(value);
            }
        }
        match distinct[..] {
            [] => ExprId::UNKNOWN,
            [only] => only,
            _ => self.out.operation(Operation::Branches, &distinct),
        }
    }
}

fn dotted(path: &[Word<'_>]) -> String {
    Vec::from_iter(path.iter().map(|it| it.text)).join(".")
}

/// By custom, the name of a class or a constant.
fn is_capitalised(name: Word<'_>) -> bool {
    name.text.starts_with(char::is_uppercase)
}
