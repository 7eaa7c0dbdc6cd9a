//! What declarations say: their types, parameters, results and bases. Each is worked out once, in
//! terms of its own type parameters.

use std::sync::Arc;

use super::{CycleRank, Evaluator, Memo, NameRef, Subject, Symbol, Type, Types};
use crate::facts::{DeclKind, Expr, ExprId, FileFacts, Flags, Name, Namespace, Passing};

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: Name,
    pub ty: Type,
    pub passing: Passing,
}

impl Parameter {
    /// `written` is a parameter, or only its type.
    pub(super) fn of(facts: &FileFacts, written: ExprId, ty: Type) -> Parameter {
        match facts.expr(written) {
            Expr::Parameter { name, passing, .. } => Parameter { name, passing, ty },
            _ => Parameter { name: Name::EMPTY, passing: Passing::Required, ty },
        }
    }
}

impl Evaluator<'_> {
    /// The type of a variable, the target of an alias or extension, what a type is defined as, or
    /// the default of a type parameter.
    pub fn declared_type(&mut self, symbol: Symbol) -> Type {
        static TYPE: Memo<Type> = Memo::new(CycleRank::Type);
        let written = self.program.decl(symbol).ty;
        if !written.is_known() {
            return Type::Unknown;
        }
        self.memoized(&TYPE, symbol, |this| this.written_type(symbol.source, written))
            .unwrap_or_default()
    }

    /// A function's result. A constructor's is its type.
    pub fn declared_result(&mut self, function: Symbol) -> Type {
        static RESULT: Memo<Type> = Memo::new(CycleRank::Type);
        let (decl, owner) = (self.program.decl(function), self.program.parent(function));
        let result = self.memoized(&RESULT, function, |this| {
            if decl.is(Flags::CONSTRUCTOR) && this.program.decl(owner).kind == DeclKind::Type {
                return this.own_type(owner);
            }
            match this.program.facts(function.source).expr(decl.ty) {
                Expr::Signature { result, .. } => this.written_type(function.source, result),
                _ => Type::Unknown,
            }
        });
        result.unwrap_or_default()
    }

    /// A function's parameters. A cycle can hide their types, but not their number.
    pub fn parameters(&mut self, function: Symbol) -> Arc<[Parameter]> {
        static PARAMETERS: Memo<Arc<[Parameter]>> = Memo::new(CycleRank::Aggregate);
        let facts = self.program.facts(function.source);
        let written = facts.parameters(function.decl);
        let typed = |parameter, ty| Parameter::of(facts, parameter, ty);
        self.memoized(&PARAMETERS, function, |this| {
            written.iter().map(|&it| typed(it, this.written_type(function.source, it))).collect()
        })
        .unwrap_or_else(|| written.iter().map(|&it| typed(it, Type::Unknown)).collect())
    }

    /// The supertypes or bounds that a declaration lists. A cycle can hide their types, but not
    /// their number.
    pub fn bases(&mut self, symbol: Symbol) -> Types {
        static BASES: Memo<Types> = Memo::new(CycleRank::Aggregate);
        let written = self.program.decl(symbol).bases;
        let count = self.program.facts(symbol.source).list(written).len();
        if count == 0 {
            return Types::default();
        }
        self.memoized(&BASES, symbol, |this| this.written_types(symbol.source, written))
            .unwrap_or_else(|| std::iter::repeat_n(Type::Unknown, count).collect())
    }

    /// The module or type that an import or a glob takes its names from.
    pub fn import_source(&mut self, import: Symbol) -> Type {
        static OF_GLOB: Memo<Type> = Memo::new(CycleRank::Glob);
        static OF_IMPORT: Memo<Type> = Memo::new(CycleRank::Aggregate);
        let decl = self.program.decl(import);
        let memo = if decl.kind == DeclKind::Glob { &OF_GLOB } else { &OF_IMPORT };
        self.memoized(memo, import, |this| this.value(import.source, decl.ty)).unwrap_or_default()
    }

    /// What an import brings in, if it has anything in `namespace`.
    pub(super) fn imported(&mut self, import: Symbol, namespace: Namespace) -> Option<Type> {
        static IMPORTED: Memo<Option<Type>> = Memo::new(CycleRank::Import);
        let name = self.program.decl(import).label;
        self.memoized(&IMPORTED, Subject::NameAt(import, name, namespace), |this| {
            let from = this.import_source(import);
            if name.is_empty() {
                return Some(from);
            }
            this.member(&from, NameRef::at(this.program.parent(import), name, namespace))
        })?
    }
}
