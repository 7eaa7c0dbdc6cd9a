//! How C# binds names and calls.

mod applicability;
mod betterness;
mod conversions;
mod extensions;
mod lambdas;
mod members;
mod names;
mod namesakes;
mod operations;
mod operators;
mod overloads;
mod scopes;
mod types;

use std::sync::Arc;

use super::preprocessor;
use super::projects::Projects;
use super::vocabulary::Operation;
use crate::facts::{Code, DeclKind, ExprId, Flags, Name};
use crate::name;
use crate::semantics::{
    Call, CallSignature, Description, Evaluator, LanguageOptions, Layout, Member, NameRef,
    Platform, Program, Rules, Selection, SourceId, Symbol, Type,
};

pub fn make(layout: &mut Layout<'_, '_>) -> Box<dyn Rules> {
    Box::new(CSharpRules { projects: Projects::new(layout) })
}

struct CSharpRules {
    projects: Projects,
}

impl Rules for CSharpRules {
    fn options(&self) -> &LanguageOptions {
        &LanguageOptions {
            members_in_scope: true,
            has_overloads: true,
            inherits_overloads: true,
            root_type: "Object",
            has_abstract_collections: true,
            ..LanguageOptions::PLAIN
        }
    }

    fn describe(&self, _: &Program<'_>, out: &mut Description<'_>) {
        self.projects.describe(out);
    }

    fn builtin(&self, evaluator: &mut Evaluator<'_>, name_ref: NameRef) -> Option<Type> {
        Some(types::system(evaluator, name_ref.source, name_ref.name, &[]).meta())
    }

    fn lookup(&self, evaluator: &mut Evaluator<'_>, name_ref: NameRef) -> Option<Type> {
        self.simple_name(evaluator, name_ref, 0)
    }

    fn member(
        &self,
        evaluator: &mut Evaluator<'_>,
        receiver: &Type,
        name_ref: NameRef,
    ) -> Option<Type> {
        self.qualified_name(evaluator, receiver, name_ref, 0)
    }

    fn other_parts(&self, evaluator: &mut Evaluator<'_>, ty: Symbol) -> Vec<Symbol> {
        types::parts(evaluator, ty).iter().copied().filter(|&it| it != ty).collect()
    }

    fn operation(
        &self,
        evaluator: &mut Evaluator<'_>,
        source: SourceId,
        code: Code,
        operands: &[ExprId],
    ) -> Type {
        code.decode()
            .and_then(|it| self.operate(evaluator, source, it, operands))
            .unwrap_or_default()
    }

    fn carried<'o>(&self, code: Code, operands: &'o [ExprId]) -> &'o [ExprId] {
        use Operation::*;
        match code.decode() {
            Some(Coalesce | Common) => operands,
            Some(Arithmetic) => &operands[1..],
            Some(Indexed | Iterated | NotNull | Untyped | MethodGroup | Deconstructed) => {
                &operands[..1]
            }
            _ => &[],
        }
    }

    fn seen_as(&self, evaluator: &mut Evaluator<'_>, ty: &Type, ancestor: Symbol) -> Option<Type> {
        types::seen_as(evaluator, ty, ancestor)
    }

    fn callable(&self, evaluator: &mut Evaluator<'_>, callee: &Type, call: Call) -> Option<Type> {
        match callee {
            Type::Unknown => self.extensions_for_unknown(evaluator, call),
            Type::Meta(ty) => members::construction(evaluator, ty),
            _ => None,
        }
    }

    fn call_signature(
        &self,
        evaluator: &mut Evaluator<'_>,
        ty: &Type,
    ) -> Option<Arc<CallSignature>> {
        let function = match types::system_name(evaluator.program, ty) {
            Some("Expression") => ty.argument(0),
            _ => evaluator.underlying(ty)?,
        };
        evaluator.call_signature(&function)
    }

    fn select(&self, evaluator: &mut Evaluator<'_>, call: Call, found: &[Member]) -> Selection {
        self.select_overload(evaluator, call, found)
    }

    /// Every outside type has the methods of `object`.
    fn external_result(&self, evaluator: &mut Evaluator<'_>, name: Name, call: Call) -> Type {
        let object = types::system(evaluator, call.source, name!("Object"), &[]);
        types::member_type(evaluator, call.source, &object, Name::new(name.last_part()))
            .unwrap_or_default()
    }

    fn is_symbol(&self, program: &Program<'_>, symbol: Symbol) -> bool {
        program.decl(symbol).kind != DeclKind::Alias
    }

    fn definitions(
        &self,
        evaluator: &mut Evaluator<'_>,
        forward: Symbol,
        _: SourceId,
    ) -> Vec<Symbol> {
        members::implementations(evaluator, forward)
    }

    fn is_file_local(&self, program: &Program<'_>, function: Symbol) -> bool {
        program.decl(program.parent(function)).kind != DeclKind::Type
    }

    fn overrides(&self, evaluator: &mut Evaluator<'_>, method: Symbol, base: &Member) -> bool {
        members::overrides(evaluator, method, base)
    }

    fn linked_flags(
        &self,
        evaluator: &mut Evaluator<'_>,
        function: Symbol,
        mut flags: Flags,
    ) -> Flags {
        if self.projects.of(function.source).is_test {
            flags |= Flags::TEST;
        }
        // A runner disposes of a class of tests, whichever base class has the method.
        if flags.contains(Flags::TEST) && evaluator.program.decl(function).name == name!("Dispose")
        {
            flags |= Flags::HOOK;
        }
        if flags.contains(Flags::TEST) { flags - Flags::EXPORTED } else { flags }
    }

    fn build_of(&self, source: SourceId) -> Option<usize> {
        Some(self.projects.number_of(source))
    }

    fn holds_in_build(&self, build: usize, atom: &str, _: Platform<'_>) -> Option<bool> {
        self.projects.get(build).description.defines(atom)
    }

    fn presumes(&self, atom: &str) -> bool {
        preprocessor::is_presumed(atom)
    }
}

fn functions(members: Vec<Member>) -> Option<Type> {
    (!members.is_empty()).then(|| Type::Functions(members.into()))
}

/// `name` inside the namespace or the outside type `outer`.
fn joined(outer: Name, name: Name) -> Name {
    if outer.is_empty() { name } else { Name::new(&format!("{outer}.{name}")) }
}
