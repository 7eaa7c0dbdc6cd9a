//! The type of an expression.

use std::sync::Arc;

use super::{
    Bindings, Call, CallSignature, CycleRank, Evaluator, Member, Memo, NameRef, Read, SourceId,
    Symbol, Type, Types,
};
use crate::facts::{DeclId, DeclKind, Expr, ExprId, Flags, List, Name, Namespace, Passing};

impl Evaluator<'_> {
    /// The type of a value.
    pub fn value(&mut self, source: SourceId, expr: ExprId) -> Type {
        match self.value_or_slot(source, expr) {
            Type::Slot(_, held) => Arc::unwrap_or_clone(held),
            value => value,
        }
    }

    /// Like [`Self::value`], but tells which field or global a function value comes from.
    pub fn value_or_slot(&mut self, source: SourceId, expr: ExprId) -> Type {
        self.looked_up(source, expr).into_value()
    }

    /// The field or global that a name or a member expression stands for.
    pub fn variable(&mut self, source: SourceId, expr: ExprId) -> Option<Symbol> {
        self.looked_up(source, expr).variable()
    }

    /// Like [`Self::value_or_slot`], but the value of any field or global says which one that is.
    pub fn looked_up(&mut self, source: SourceId, expr: ExprId) -> Type {
        if !expr.is_known() {
            return Type::Unknown;
        }
        self.once(|this| &mut this.values, (source, expr), |this| this.evaluate(source, expr))
    }

    pub(super) fn evaluate(&mut self, source: SourceId, id: ExprId) -> Type {
        let (facts, rules) = (self.program.facts(source), self.program.rules(source));
        match facts.expr(id) {
            Expr::Unknown | Expr::Pasted { .. } | Expr::Store { .. } => Type::Unknown,
            Expr::Name { scope, name, namespace } => {
                rules.lookup(self, NameRef { source, scope, name, namespace }).unwrap_or_default()
            }
            Expr::Member { scope, base, name, namespace } => {
                let receiver = self.value(source, base);
                self.member(&receiver, NameRef { source, scope, name, namespace })
                    .unwrap_or_default()
            }
            Expr::Declared(decl) => self.declared(source.symbol(decl)),
            Expr::Import(path) => {
                self.program.depend_on(Read::File(source));
                rules.import(self, source, path)
            }
            Expr::Builtin(name) => self.builtin(source, name).meta(),
            Expr::Instance(ty) | Expr::Cast { ty, .. } => self.written_type(source, ty),
            Expr::Call { .. } => self.result(Call { source, expr: id }),
            Expr::Apply { base, arguments } => {
                let base = self.value_or_slot(source, base);
                rules.apply(self, source, base, facts.list(arguments))
            }
            Expr::Pointer(inner) => match self.value_or_slot(source, inner) {
                Type::Meta(ty) => Type::Pointer(ty).meta(),
                same @ (Type::Unknown | Type::Functions(_) | Type::Slot(..)) => same,
                value => Type::Pointer(value.into()),
            },
            Expr::Element(base) => {
                let base = self.value_or_slot(source, base);
                rules.element(self, &base).unwrap_or_else(|| self.element(&base))
            }
            Expr::Tuple(parts) => {
                Type::Tuple(facts.list(parts).iter().map(|&it| self.value(source, it)).collect())
            }
            Expr::Part { base, index } => {
                let whole = self.value_or_slot(source, base);
                Type::union(whole.alternatives().iter().map(|it| self.part(it, index as usize)))
            }
            Expr::Union(parts) => {
                Type::union(facts.list(parts).iter().map(|&it| self.value(source, it)))
            }
            Expr::Either(values) => {
                let mut values = facts.list(values).iter().map(|&it| self.value(source, it));
                match values.find(Type::is_known).unwrap_or_default() {
                    // Of functions it matters which one, and not only of which type.
                    first @ Type::Functions(_) => Type::union(std::iter::once(first).chain(values)),
                    first => first,
                }
            }
            Expr::Labelled { value, .. } | Expr::Local { value, .. } => {
                self.value_or_slot(source, value)
            }
            Expr::Parameter { ty, passing, .. } => match self.written_type(source, ty) {
                ty if passing == Passing::Variadic => Type::Array(ty.into()),
                ty => ty,
            },
            Expr::Closure { .. } => Type::Closure(source, id),
            Expr::Operation { code, operands } => {
                rules.operation(self, source, code, facts.list(operands))
            }
            Expr::ClosureParameter { closure, index } => {
                self.closure_parameter(source, closure, index).meta()
            }
            Expr::Argument { call, index } => {
                self.asked_of_argument(Call { source, expr: call }, index as usize).meta()
            }
            Expr::This(_)
            | Expr::TypeOf(_)
            | Expr::Text { .. }
            | Expr::Concatenation { .. }
            | Expr::Texts { .. }
            | Expr::Array(_)
            | Expr::Intersection(_)
            | Expr::Signature { .. } => self.written_type(source, id).meta(),
        }
    }

    /// The type that a written type names.
    pub fn written_type(&mut self, source: SourceId, id: ExprId) -> Type {
        self.deeper(|this| match this.program.facts(source).expr(id) {
            Expr::This(decl) => Type::This(source.symbol(decl)),
            Expr::TypeOf(value) => this.value(source, value),
            Expr::Parameter { ty, .. }
            | Expr::Text { ty, .. }
            | Expr::Concatenation { ty, .. }
            | Expr::Texts { ty, .. } => this.written_type(source, ty),
            Expr::Pointer(inner) => Type::Pointer(this.written_type(source, inner).into()),
            Expr::Array(inner) => Type::Array(this.written_type(source, inner).into()),
            Expr::Tuple(parts) => Type::Tuple(this.written_types(source, parts)),
            Expr::Union(parts) => Type::union(this.written_types(source, parts).iter().cloned()),
            Expr::Intersection(parts) => Type::Intersection(this.written_types(source, parts)),
            Expr::Labelled { label, value } => {
                Type::Labelled(label, this.written_type(source, value).into())
            }
            Expr::Signature { parameters, result } => Type::Function(Arc::new(CallSignature {
                parameters: this.written_types(source, parameters),
                result: this.written_type(source, result),
            })),
            _ => {
                let ty = this.value(source, id).instance();
                let ty = this.with_default_arguments(ty);
                this.expand_alias(ty)
            }
        })
    }

    pub fn written_types(&mut self, source: SourceId, list: List) -> Types {
        let types = self.program.facts(source).list(list).iter();
        types.map(|&ty| self.written_type(source, ty)).collect()
    }

    /// A value of the built-in type `name` of the language of `source`.
    pub fn builtin(&mut self, source: SourceId, name: Name) -> Type {
        let name_ref = NameRef { source, scope: DeclId::FILE, name, namespace: Namespace::Type };
        let found = self.program.rules(source).builtin(self, name_ref);
        found.map_or(Type::external(name), Type::instance)
    }

    /// What a declaration stands for, as a value.
    pub fn declared(&mut self, symbol: Symbol) -> Type {
        self.program.depend_on(self.program.read_of(symbol));
        match self.program.decl(symbol).kind {
            DeclKind::Type | DeclKind::Extension => self.own_type(symbol).meta(),
            _ => self.meaning_of(symbol.into(), Namespace::Value).unwrap_or_default(),
        }
    }

    /// The type of the values whose methods a type or extension declares, as seen from inside.
    pub fn own_type(&mut self, scope: Symbol) -> Type {
        match self.program.decl(scope).kind {
            DeclKind::Extension => self.declared_type(scope),
            _ => Type::Named(scope, self.program.generics(scope).map(Type::Parameter).collect()),
        }
    }

    /// What a pointer points at or an array holds. A table of functions stays one abstract function.
    pub fn element(&mut self, ty: &Type) -> Type {
        match ty {
            Type::Pointer(inner) | Type::Array(inner) => (**inner).clone(),
            Type::Slot(slot, held) => Type::Slot(*slot, self.element(held).into()),
            Type::Labelled(_, inner) => self.element(inner),
            Type::Function(_) | Type::Functions(_) => ty.clone(),
            Type::Meta(_) => Type::Pointer(ty.clone().instance().into()).meta(),
            _ => match self.underlying(ty) {
                Some(underlying) => self.deeper(|this| this.element(&underlying)),
                None => Type::Unknown,
            },
        }
    }

    /// A part of a tuple, an element of an array, or a field of a struct by its position.
    pub fn part(&mut self, whole: &Type, index: usize) -> Type {
        let program = self.program;
        match whole.bare() {
            Type::Tuple(_) => whole.argument(index),
            Type::Array(_) => self.element(whole),
            Type::Pointer(pointee) => self.part(pointee, index),
            Type::Named(symbol, arguments) => {
                if let Some(underlying) = self.underlying(whole) {
                    return self.deeper(|this| this.part(&underlying, index));
                }
                let mut fields = program.children(*symbol).filter(|&child| {
                    let decl = program.decl(child);
                    decl.kind == DeclKind::Variable && !decl.is(Flags::STATIC)
                });
                let Some(field) = fields.nth(index) else { return Type::Unknown };
                let bindings = self.bind_generics(*symbol, arguments);
                self.meaning_of(Member { bindings, ..field.into() }, Namespace::Value)
                    .unwrap_or_default()
            }
            _ => Type::Unknown,
        }
    }

    /// What a declared type is defined as, if it is defined as another.
    pub fn underlying(&mut self, ty: &Type) -> Option<Type> {
        let Type::Named(symbol, arguments) = ty.bare() else { return None };
        let written = self.declared_type(*symbol).known()?;
        let bindings = self.bind_generics(*symbol, arguments);
        Some(self.substitute(&written, &bindings))
    }

    /// Gives type arguments to a generic type, alias or function.
    pub fn apply_type_arguments(
        &mut self,
        source: SourceId,
        base: Type,
        arguments: &[ExprId],
    ) -> Type {
        let arguments = arguments.iter().map(|&it| self.written_type(source, it)).collect();
        self.with_type_arguments(base, arguments)
    }

    pub fn with_type_arguments(&mut self, base: Type, arguments: Types) -> Type {
        match base {
            Type::External(name, _) => Type::External(name, arguments),
            Type::Functions(members) => {
                let bound = members.iter().cloned().map(|mut member| {
                    for (generic, ty) in self.program.generics(member.symbol).zip(&*arguments) {
                        member.bindings.set(generic, ty.clone());
                    }
                    member
                });
                Type::Functions(bound.collect())
            }
            Type::Meta(ty) => match &*ty {
                Type::Named(symbol, _) => Type::Named(*symbol, arguments).meta(),
                Type::External(name, _) => Type::External(*name, arguments).meta(),
                _ => Type::Meta(ty),
            },
            _ => Type::Unknown,
        }
    }

    /// The type of a variable, or the target of an alias, as reached.
    pub fn type_of_member(&mut self, member: &Member) -> Type {
        let ty = self.declared_type(member.symbol);
        self.substitute(&ty, &member.bindings)
    }

    pub fn has_written_type(&self, variable: Symbol) -> bool {
        let ty = self.program.facts(variable.source).expr(self.program.decl(variable).ty);
        !matches!(ty, Expr::Unknown | Expr::TypeOf(_))
    }

    /// Whether `ty` is a function type, or a pointer to or an array of such.
    pub fn holds_functions(&mut self, ty: &Type) -> bool {
        match ty.bare() {
            Type::Function(_) => true,
            Type::Pointer(inner) | Type::Array(inner) => self.holds_functions(inner),
            Type::Named(symbol, _) if !self.program.decl(*symbol).is(Flags::INTERFACE) => {
                // A type may be defined as an array of itself.
                static HOLDS_FUNCTIONS: Memo<bool> = Memo::new(CycleRank::Aggregate);
                let holds = |this: &mut Self| {
                    let underlying = this.declared_type(*symbol);
                    this.holds_functions(&underlying)
                };
                self.program.decl(*symbol).ty.is_known()
                    && self.memoized(&HOLDS_FUNCTIONS, *symbol, holds) == Some(true)
            }
            _ => false,
        }
    }

    /// `symbol`'s type parameters bound to `arguments`, their defaults, or nothing known.
    pub fn bind_generics(&mut self, symbol: Symbol, arguments: &[Type]) -> Bindings {
        let mut bindings = Bindings::default();
        for (index, generic) in self.program.generics(symbol).enumerate() {
            let ty = match arguments.get(index) {
                Some(argument) => argument.clone(),
                None if arguments.is_empty() => Type::Unknown,
                None => {
                    self.type_of_member(&Member { bindings: bindings.clone(), ..generic.into() })
                }
            };
            bindings.parameters.push((generic, ty));
        }
        bindings
    }
}
