//! pytest's fixtures: a test or a fixture asks for one by the name of a parameter.

use super::Extractor;
use super::packages::Packages;
use super::vocabulary::{Attribute, Operation};
use crate::facts::{DeclId, Expr, ExprId, Flags, Name, Namespace, Passing, SiteKind};
use crate::lang::conventions::{PYTHON, Place, Role};
use crate::lang::shared::syntax::Node;
use crate::semantics::{Description, Evaluator, NameRef, Read, SourceId, Type};

impl Extractor<'_> {
    /// Gives `function` a reference for each of its `parameters` that may name a fixture, and
    /// gives such a parameter the fixture's value.
    pub(super) fn request_fixtures(
        &mut self,
        function: DeclId,
        parameters: &[ExprId],
        at: Node<'_>,
    ) {
        let decl = self.out.facts().decl(function);
        let is_test = decl.is(Flags::ENTRY)
            && PYTHON.has(Place::Function, Role::TestCase, decl.name.as_str());
        if !is_test && !decl.has(Attribute::Fixture) {
            return;
        }
        for &parameter in parameters {
            if let Expr::Parameter { name, ty, passing: Passing::Required } =
                self.out.facts().expr(parameter)
            {
                let asked =
                    self.out.add(Expr::Name { scope: function, name, namespace: Namespace::Value });
                let fixture = self.out.operation(Operation::Fixture, &[asked]);
                self.out.site(SiteKind::Reference, fixture, at.start());
                let result = self.out.result_of(fixture, &[]);
                let supplied = self.out.operation(Operation::Supplied, &[result]);
                let typed = if ty.is_known() { parameter } else { ExprId::UNKNOWN };
                let value = self.out.either(&[typed, supplied]);
                self.out.bind(name, value);
            }
        }
    }
}

/// The module whose fixtures serve every test in its folder and below.
const CONFTEST: &str = "conftest";

pub fn describe(packages: &Packages, out: &mut Description<'_>) {
    out.add(Read::Name(Name::new(CONFTEST)), packages.all_named(CONFTEST));
}

/// The nearest in the class, the module, or a `conftest.py` above. One that asks for its own name
/// means the next.
pub fn requested(
    evaluator: &mut Evaluator<'_>,
    packages: &Packages,
    source: SourceId,
    asked: ExprId,
) -> Option<Type> {
    let program = evaluator.program;
    let Expr::Name { scope, name, namespace } = program.facts(source).expr(asked) else {
        return None;
    };
    let (name_ref, asker) = (NameRef { source, scope, name, namespace }, source.symbol(scope));
    let owner = evaluator.declared(program.parent(asker));
    program.depend_on(Read::Name(Name::new(CONFTEST)));
    let conftests = packages.named_above(&program.source(source).path, CONFTEST);
    let modules = std::iter::once(program.module_around(asker)).chain(conftests).map(Type::Module);
    std::iter::once(owner).chain(modules).find_map(|place| {
        evaluator.member(&place, name_ref).map(Type::into_value).filter(|found| {
            matches!(found, Type::Functions(functions) if functions.iter().all(|it| {
                it.symbol != asker && program.decl(it.symbol).has(Attribute::Fixture)
            }))
        })
    })
}
