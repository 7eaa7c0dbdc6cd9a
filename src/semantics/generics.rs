//! Type parameters: inferring them by matching one type against another, and putting them in.

use std::sync::Arc;

use super::{Bindings, CallSignature, Evaluator, Member, Symbol, Type, Types};
use crate::facts::{DeclKind, Expr, Flags, Label, Name, Passing};

/// Types are compared and rebuilt this deep. Past it they are unknown, which also stops a
/// recursive type from growing without end.
const MAX_NESTING: u32 = 10;

impl Evaluator<'_> {
    pub fn substitute(&mut self, ty: &Type, bindings: &Bindings) -> Type {
        if bindings.is_empty() { ty.clone() } else { self.rebuild(ty, bindings, 0) }
    }

    pub fn substitute_all(&mut self, types: &Types, bindings: &Bindings) -> Types {
        types.iter().map(|ty| self.substitute(ty, bindings)).collect()
    }

    fn rebuild(&mut self, ty: &Type, bindings: &Bindings, nesting: u32) -> Type {
        if nesting == MAX_NESTING {
            return Type::Unknown;
        }
        let one = |this: &mut Self, ty: &Type| this.rebuild(ty, bindings, nesting + 1);
        let all = |this: &mut Self, types: &Types| types.iter().map(|it| one(this, it)).collect();
        match ty {
            Type::Parameter(symbol) => bindings.get(*symbol).unwrap_or(ty).clone(),
            Type::This(_) if bindings.this.is_known() => bindings.this.clone(),
            Type::Named(symbol, arguments) => Type::Named(*symbol, all(self, arguments)),
            Type::External(name, arguments) => Type::External(*name, all(self, arguments)),
            Type::Projection(base, name) => {
                let base = one(self, base);
                self.project(&base, *name)
            }
            Type::Meta(inner) => one(self, inner).meta(),
            Type::Labelled(label, inner) => Type::Labelled(*label, one(self, inner).into()),
            Type::Pointer(inner) => Type::Pointer(one(self, inner).into()),
            Type::Array(inner) => Type::Array(one(self, inner).into()),
            Type::Tuple(parts) => Type::Tuple(all(self, parts)),
            Type::Intersection(parts) => Type::Intersection(all(self, parts)),
            Type::Union(parts) => Type::union(parts.iter().map(|it| one(self, it))),
            Type::Function(signature) => Type::Function(Arc::new(CallSignature {
                parameters: all(self, &signature.parameters),
                result: one(self, &signature.result),
            })),
            _ => ty.clone(),
        }
    }

    /// A generic type that is written bare, with the defaults of its type parameters if it has some.
    pub(super) fn with_default_arguments(&mut self, ty: Type) -> Type {
        let program = self.program;
        match &ty {
            Type::Named(symbol, arguments) if arguments.is_empty() => {
                let Some(first) = program.generics(*symbol).next() else { return ty };
                match self.declared_type(first).known() {
                    Some(default) => Type::Named(*symbol, std::iter::once(default).collect()),
                    None => ty,
                }
            }
            _ => ty,
        }
    }

    /// A generic alias with its arguments, as the type that it stands for.
    pub(super) fn expand_alias(&mut self, ty: Type) -> Type {
        let Type::Named(alias, arguments) = &ty else { return ty };
        if !self.is_alias(&ty) {
            return ty;
        }
        let target = self.declared_type(*alias);
        let bindings = self.bind_generics(*alias, arguments);
        self.substitute(&target, &bindings)
    }

    pub(super) fn is_alias(&self, ty: &Type) -> bool {
        matches!(ty, Type::Named(symbol, _) if self.program.decl(*symbol).kind == DeclKind::Alias)
    }

    /// Binds the type parameters in `pattern` that are still open to the matching parts of `actual`.
    pub fn unify(&mut self, pattern: &Type, actual: &Type, bindings: &mut Bindings) {
        self.unify_at(pattern, actual, bindings, 0);
    }

    fn unify_at(&mut self, pattern: &Type, actual: &Type, bindings: &mut Bindings, nesting: u32) {
        if nesting == MAX_NESTING || !actual.is_known() {
            return;
        }
        let nesting = nesting + 1;
        match (pattern.bare(), actual.bare()) {
            (Type::Parameter(parameter), _)
                if !bindings.get(*parameter).is_some_and(Type::is_known) =>
            {
                bindings.set(*parameter, actual.clone());
                // `F: Fn() -> R` tells R.
                for bound in self.bases(*parameter).iter() {
                    self.unify_at(bound, actual, bindings, nesting);
                }
            }
            (Type::This(_), _) if !bindings.this.is_known() => bindings.this = actual.clone(),
            (Type::Union(patterns), _) => {
                // In `T | Box<T>`, a bare T would match anything, so it goes last.
                let is_bare = |it: &&Type| matches!(it, Type::Parameter(_));
                let shaped = patterns.iter().filter(|it| !is_bare(it));
                for pattern in shaped.chain(patterns.iter().filter(is_bare)) {
                    self.unify_at(pattern, actual, bindings, nesting);
                }
            }
            (Type::Intersection(patterns), _) => {
                patterns.iter().for_each(|it| self.unify_at(it, actual, bindings, nesting));
            }
            (_, Type::Union(actuals)) => {
                actuals.iter().for_each(|it| self.unify_at(pattern, it, bindings, nesting));
            }
            (Type::Meta(pattern), Type::Meta(actual))
            | (
                Type::Pointer(pattern) | Type::Array(pattern),
                Type::Pointer(actual) | Type::Array(actual),
            ) => self.unify_at(pattern, actual, bindings, nesting),
            (Type::Tuple(patterns), Type::Tuple(actuals))
            | (Type::External(_, patterns), Type::External(_, actuals)) => {
                for (pattern, actual) in patterns.iter().zip(actuals.iter()) {
                    self.unify_at(pattern, actual, bindings, nesting);
                }
            }
            (Type::Function(_), _) | (_, Type::Closure(..) | Type::Functions(_)) => {
                let receiver = self.unwritten_receiver(actual);
                if let (Some(pattern), Some(actual)) =
                    (self.call_signature(pattern), self.call_signature(actual))
                {
                    let taken = receiver.iter().chain(&*actual.parameters);
                    for (pattern, actual) in pattern.parameters.iter().zip(taken) {
                        self.unify_at(pattern, actual, bindings, nesting);
                    }
                    self.unify_at(&pattern.result, &actual.result, bindings, nesting);
                }
            }
            (Type::Named(symbol, patterns), _) if !patterns.is_empty() => {
                let seen_as = self.program.rules(symbol.source).seen_as(self, actual, *symbol);
                for (index, pattern) in patterns.iter().enumerate() {
                    let actual = match (pattern, &seen_as) {
                        (Type::Labelled(Label::Name(name), _), None) => self.project(actual, *name),
                        (Type::Labelled(Label::Name(name), _), Some(ancestor))
                            if self.is_associated(*symbol, *name) =>
                        {
                            self.project(ancestor, *name)
                        }
                        (_, Some(ancestor)) => ancestor.argument(index),
                        _ => continue,
                    };
                    self.unify_at(pattern, &actual, bindings, nesting);
                }
            }
            (Type::Array(_) | Type::Pointer(_) | Type::External(..), Type::Named(..)) => {
                let underlying = self.underlying(actual).unwrap_or_default();
                self.unify_at(pattern, &underlying, bindings, nesting);
            }
            _ => {}
        }
    }

    /// The reference `String::length` takes a `String` before the parameters that it declares.
    fn unwritten_receiver(&mut self, function: &Type) -> Option<Type> {
        let Type::Functions(members) = function.bare() else { return None };
        let (program, method) = (self.program, &members[0]);
        let takes_one = !method.is_bound
            && !program.rules(method.symbol.source).options().is_dynamic
            && !program.decl(method.symbol).is(Flags::STATIC | Flags::CONSTRUCTOR)
            && program.decl(program.parent(method.symbol)).kind == DeclKind::Type
            && self.parameters(method.symbol).iter().all(|it| it.passing != Passing::Receiver);
        takes_one.then(|| method.bindings.this.clone())
    }

    fn is_associated(&self, owner: Symbol, name: Name) -> bool {
        self.program.children_named(owner, name).next().is_some()
    }

    /// Whether two types could be the same, taking unknown parts and type parameters as anything.
    pub fn may_equal(&self, a: &Type, b: &Type) -> bool {
        self.may_equal_at(a, b, 0)
    }

    fn may_equal_at(&self, a: &Type, b: &Type, nesting: u32) -> bool {
        let all = |a: &[Type], b: &[Type]| {
            nesting == MAX_NESTING
                || a.iter().zip(b).all(|(a, b)| self.may_equal_at(a, b, nesting + 1))
        };
        match (a.bare(), b.bare()) {
            (Type::Named(a, these), Type::Named(b, those)) => {
                let program = self.program;
                let are_variants = || {
                    program.decl(*a).name == program.decl(*b).name
                        && program.canonical(*a) == program.canonical(*b)
                };
                (a == b || are_variants()) && all(these, those)
            }
            (Type::External(a, these), Type::External(b, those)) => a == b && all(these, those),
            (Type::Pointer(a), Type::Pointer(b)) | (Type::Array(a), Type::Array(b)) => {
                all(std::slice::from_ref(a), std::slice::from_ref(b))
            }
            (Type::Tuple(these), Type::Tuple(those)) => {
                these.len() == those.len() && all(these, those)
            }
            (a, b) => {
                let is_open = |ty| matches!(self.program.head(ty), None | Some(super::Head::Any));
                is_open(a) || is_open(b) || a == b
            }
        }
    }

    /// What a value of type `ty` takes and gives when it is called.
    pub fn call_signature(&mut self, ty: &Type) -> Option<Arc<CallSignature>> {
        self.deeper(|this| match ty.bare() {
            Type::Function(signature) => Some(signature.clone()),
            Type::Pointer(inner) => this.call_signature(inner),
            Type::Closure(source, closure) => {
                let Expr::Closure { signature, .. } = this.program.facts(*source).expr(*closure)
                else {
                    return None;
                };
                let signature = this.written_type(*source, signature);
                this.call_signature(&signature)
            }
            Type::Functions(members) => Some(this.signature_of_function(&members[0])),
            // A class that is passed as a factory gives its instances.
            Type::Meta(class) => Some(Arc::new(CallSignature {
                parameters: Types::default(),
                result: (**class).clone(),
            })),
            Type::Union(parts) | Type::Intersection(parts) => {
                parts.iter().find_map(|part| this.call_signature(part))
            }
            Type::Parameter(symbol) => {
                this.bases(*symbol).iter().find_map(|it| this.call_signature(it))
            }
            Type::Named(symbol, _) | Type::This(symbol) => {
                this.program.rules(symbol.source).call_signature(this, ty.bare())
            }
            _ => None,
        })
    }

    pub fn signature_of_function(&mut self, function: &Member) -> Arc<CallSignature> {
        let parameters = self.parameters(function.symbol);
        let taken =
            parameters.iter().filter(|it| !function.is_bound || it.passing != Passing::Receiver);
        let parameters = taken.map(|it| self.substitute(&it.ty, &function.bindings)).collect();
        let result = self.declared_result(function.symbol);
        Arc::new(CallSignature { parameters, result: self.substitute(&result, &function.bindings) })
    }
}
