//! How Java and Kotlin look names up.

use std::rc::Rc;

use super::packages::{MAX_PARTS, Packages};
use super::primitives::{self, Primitive};
use super::{members, overloads};
use crate::facts::{DeclId, DeclKind, ExprId, Flags, Name, Want};
use crate::name;
use crate::resolve::{
    Argument, Call, Customs, Evaluator, Fit, Layout, Member, Program, Query, Rules, Selection,
    Shape, SourceId, Symbol, Type,
};

pub fn make(layout: &mut Layout<'_, '_>) -> Box<dyn Rules> {
    Box::new(JvmRules { packages: Packages::new(layout) })
}

struct JvmRules {
    packages: Packages,
}

impl Rules for JvmRules {
    fn customs(&self) -> &Customs {
        &Customs {
            members_in_scope: true,
            has_overloads: true,
            inherits_overloads: true,
            erases_to_bounds: true,
            root_type: "Object",
            ..Customs::PLAIN
        }
    }

    fn import(&self, evaluator: &mut Evaluator<'_>, source: SourceId, path: Name) -> Type {
        if let Some(package) = self.packages.get(path) {
            return Type::Module(package);
        }
        let found = path.as_str().rsplit_once('.').and_then(|(owner, name)| {
            owner.split('.').nth(MAX_PARTS).is_none().then_some(())?;
            let owner = self.import(evaluator, source, Name::new(owner));
            let file = source.symbol(DeclId::FILE);
            evaluator.member(&owner, Query::at(file, Name::new(name), Want::Type))
        });
        found.unwrap_or(Type::outside(path))
    }

    fn builtin(&self, evaluator: &mut Evaluator<'_>, query: Query) -> Option<Type> {
        if query.name == name!("null") {
            // It must not be taken for a type argument, nor for the type of a conditional.
            return Some(Type::Unknown);
        }
        if let Some(primitive) = Primitive::named(query.name) {
            return Some(primitive.ty().meta());
        }
        let package = self.packages.get(name!("java.lang"))?;
        let classes = evaluator.program.module_members(package, query.name);
        evaluator.meaning(classes.iter().map(|&class| class.into()), query)
    }

    fn lookup(&self, evaluator: &mut Evaluator<'_>, query: Query) -> Option<Type> {
        let found = evaluator.in_scope(query).or_else(|| self.builtin(evaluator, query));
        found.or_else(|| self.undeclared(evaluator, query))
    }

    fn member(&self, evaluator: &mut Evaluator<'_>, receiver: &Type, query: Query) -> Option<Type> {
        let program = evaluator.program;
        match receiver {
            // Part of a package may lie outside the tree.
            Type::Module(package) => evaluator.module_member(*package, query).or_else(|| {
                let whole = format!("{}.{}", program.modules.qualified(*package), query.name);
                Some(Type::outside(Name::new(whole.trim_start_matches('.'))))
            }),
            Type::Array(_) if query.name == name!("length") => Some(Primitive::Int.ty()),
            Type::Array(element) => {
                let array = evaluator.builtin(query.source, name!("Array$")).meta();
                let arguments = std::iter::once((**element).clone()).collect();
                let array = evaluator.with_type_arguments(array, arguments).instance();
                evaluator.plain_member(&array, query)
            }
            // A nested class is named in the very supertypes that a full search would need.
            Type::Meta(ty) if query.want == Want::Type => {
                let nested = evaluator.own_members(ty, query.name);
                let found = evaluator.meaning(nested.into_iter(), query);
                found.or_else(|| evaluator.plain_member(receiver, query))
            }
            _ => {
                let completed = match Primitive::of(receiver) {
                    Some(primitive) => Some(primitive.boxed(evaluator, query.source)),
                    None => members::with_bounds(evaluator, receiver),
                };
                evaluator.plain_member(completed.as_ref().unwrap_or(receiver), query)
            }
        }
    }

    fn accepts(&self, program: &Program<'_>, query: Query, symbol: Symbol) -> bool {
        let decl = program.decl(symbol);
        let is_wanted = match decl.kind {
            DeclKind::Import | DeclKind::Glob => true,
            DeclKind::Function if decl.is(Flags::CONSTRUCTOR) => false,
            DeclKind::Function if !decl.is(Flags::GETTER) => query.want == Want::Callable,
            DeclKind::Function | DeclKind::Variable => query.want == Want::Value,
            _ => query.want != Want::Callable,
        };
        is_wanted && (!decl.is(Flags::PRIVATE) || symbol.source == query.source)
    }

    /// A class that the tree has twice, as for two platforms, is taken from the nearest folder.
    fn narrow(&self, evaluator: &mut Evaluator<'_>, source: SourceId, found: &mut Vec<Member>) {
        let program = evaluator.program;
        if found.iter().all(|member| program.decl(member.symbol).kind == DeclKind::Type) {
            let folders = |source| program.source(source).path.split('/');
            found.sort_by_cached_key(|member| {
                let pairs = folders(source).zip(folders(member.symbol.source));
                std::cmp::Reverse(pairs.take_while(|(ours, theirs)| ours == theirs).count())
            });
            found.truncate(1);
        }
    }

    fn special(
        &self,
        evaluator: &mut Evaluator<'_>,
        source: SourceId,
        operation: Name,
        operands: &[ExprId],
    ) -> Type {
        let values: Vec<Type> = operands.iter().map(|&it| evaluator.value(source, it)).collect();
        let functions = match (operation.as_str(), &values[..]) {
            ("arithmetic", _) => return primitives::arithmetic(evaluator.program, &values),
            ("constructors", [Type::Meta(class)]) => members::constructors(evaluator, class),
            ("methods", [Type::Functions(found)]) => members::without_overridden(evaluator, found),
            _ => Vec::new(),
        };
        members::functions(functions).unwrap_or_default()
    }

    /// What a loop over `ty` yields.
    fn element(&self, evaluator: &mut Evaluator<'_>, ty: &Type) -> Option<Type> {
        let source = evaluator.ancestors(ty).first()?.symbol()?.source;
        let iterable = evaluator.builtin(source, name!("Iterable")).symbol()?;
        Some(evaluator.as_ancestor(ty, iterable)?.argument(0))
    }

    fn is_slot(&self, _: &mut Evaluator<'_>, _: Symbol, _: &Type) -> bool {
        false
    }

    fn callable(&self, evaluator: &mut Evaluator<'_>, callee: &Type, _: Call) -> Option<Type> {
        let program = evaluator.program;
        let Type::Meta(ty) = callee else { return None };
        members::functions(members::constructors(evaluator, ty)).or_else(|| {
            let class = ty.symbol().filter(|&it| program.is_library(it))?;
            let is_class = !program.decl(class).is(Flags::INTERFACE);
            let name = program.decl(class).name;
            is_class
                .then(|| Type::outside(Name::new(&format!("{}.{name}", program.qualified(class)))))
        })
    }

    fn shape(&self, evaluator: &mut Evaluator<'_>, ty: &Type) -> Option<Rc<Shape>> {
        members::functional_shape(evaluator, ty)
    }

    fn select(&self, evaluator: &mut Evaluator<'_>, call: Call, found: &[Member]) -> Selection {
        overloads::select(evaluator, call, found)
    }

    fn fit(&self, evaluator: &mut Evaluator<'_>, argument: &Argument, to: &Type) -> Option<Fit> {
        overloads::fit(evaluator, argument, to)
    }

    fn overrides(&self, evaluator: &mut Evaluator<'_>, method: Symbol, base: &Member) -> bool {
        !evaluator.program.decl(base.symbol).is(Flags::PRIVATE)
            && evaluator.has_same_parameters(&method.into(), base)
    }

    fn linked_flags(&self, _: &mut Evaluator<'_>, _: Symbol, flags: Flags) -> Flags {
        if flags.contains(Flags::TEST) { flags - Flags::EXPORTED } else { flags }
    }
}

impl JvmRules {
    /// What a name that nothing in scope declares must be: a package, or something outside.
    fn undeclared(&self, evaluator: &mut Evaluator<'_>, query: Query) -> Option<Type> {
        let (program, text) = (evaluator.program, query.name.as_str());
        if query.want == Want::Callable {
            let scopes = program.outwards(query.place());
            let mut classes = scopes.filter(|&scope| program.decl(scope).kind == DeclKind::Type);
            return classes.find_map(|class| evaluator.outside_member(&Type::This(class), query));
        }
        self.packages.get(query.name).map(Type::Module).or_else(|| {
            let is_outside = query.want == Want::Type
                || text.starts_with(char::is_uppercase)
                || matches!(text, "com" | "org" | "net" | "javax" | "jakarta" | "android");
            let qualified = || self.packages.qualify(program.facts(query.source), query.name);
            is_outside.then(|| Type::outside(qualified()))
        })
    }
}
