//! The whole names by which rules know a call, an object or a declaration.
//!
//! What an outside call returns is named after that call. So after `app = express()`, the call
//! `app.get(…)` is `express.get`, and no table of a library's types is needed.

use std::rc::Rc;

use super::Reader;
use super::values::{Calls, Value};
use crate::facts::{DeclId, DeclKind, Expr, Name};
use crate::semantics::{Read, SourceId, Symbol, Type};

pub(super) type Names = Vec<Rc<str>>;

/// A class with its ancestors has a dozen or so.
const MAX_NAMES: usize = 32;

impl Reader<'_, '_> {
    pub fn call_names(&mut self, call: &Value) -> Names {
        let mut callee = self.callee(call);
        while let Expr::Apply { base, .. } = self.expr(&callee) {
            callee.expr = base;
        }
        let mut names = Names::new();
        if !self.step() {
            return names;
        }
        let resolved = self.evaluator.resolve(call.call());
        for target in resolved.callees.iter().filter(|_| !resolved.is_guess) {
            let functions = target.selection.functions.iter().take(1);
            names.extend(functions.map(|it| self.program.qualified(it.symbol).into()));
            if !matches!(target.written, Type::Functions(_)) {
                names.extend(self.type_names(&target.written));
            }
            // A language may bind an imported function only once it sees the call.
            if !target.written.is_known() && matches!(target.runs, Type::External(..)) {
                names.extend(self.type_names(&target.runs));
            }
        }
        let is_declared = resolved.callees.iter().any(|it| match &it.written {
            Type::Meta(ty) => ty.symbol().is_some(),
            written => matches!(written, Type::Functions(_)) && !resolved.is_guess,
        });
        match self.expr(&callee) {
            Expr::Member { base, name, .. } => {
                names.extend(self.member_names(&callee.to(base), name));
                if self.variable(&callee).is_some() {
                    names.extend(self.object_names(&callee));
                }
                // Only a pattern that takes any owner matches this.
                names.extend(names.is_empty().then(|| format!("?.{name}").into()));
            }
            _ if is_declared => {}
            _ => names.extend(self.object_names(&callee)),
        }
        distinct(names)
    }

    /// A closure's parameter with no type goes by the call that takes the closure. So the inner call of
    /// `thread::scope(|s| s.spawn(job))` is `@parameter.std::thread::scope.spawn`.
    pub fn names_through_parameter(&mut self, call: &Value) -> Names {
        let facts = self.facts(call);
        if let Some(receiver) = self.receiver(call)
            && let Expr::Parameter { ty, .. } = facts.expr(receiver.expr)
            && let Expr::ClosureParameter { closure, index: 0 } = facts.expr(ty)
            && let Expr::Closure { expected, .. } = facts.expr(closure)
            && let Expr::Argument { call: taker, .. } = facts.expr(expected)
        {
            let name = facts.last_name(self.callee(call).expr);
            let takers = self.call_names(&call.to(taker));
            return takers.iter().map(|it| format!("@parameter.{it}.{name}").into()).collect();
        }
        Names::new()
    }

    pub fn object_names(&mut self, value: &Value) -> Names {
        let ty = self.type_of(value);
        let mut names = self.outside_type_names(value.source, &ty);
        names.extend(self.variable(value).map(|it| self.program.qualified(it).into()));
        if self.class_of(&ty).is_some() || matches!(ty, Type::Module(_) | Type::Functions(_)) {
            return names;
        }
        for origin in self.origins(value, Calls::Enter) {
            if origin.expr != value.expr || origin.source != value.source {
                let ty = self.type_of(&origin);
                names.extend(self.type_names(&ty));
            }
            match self.expr(&origin) {
                Expr::Call { .. } => names.extend(self.call_names(&origin)),
                Expr::Member { base, name, .. } => {
                    names.extend(self.member_names(&origin.to(base), name))
                }
                Expr::Name { name, .. } if self.variable(&origin).is_none() => {
                    names.extend(self.undeclared_names(origin.source, name));
                }
                _ => {}
            }
        }
        distinct(names)
    }

    fn member_names(&mut self, base: &Value, name: Name) -> Names {
        let owners = if self.step() { self.object_names(base) } else { Names::new() };
        owners.iter().map(|owner| format!("{owner}.{name}").into()).collect()
    }

    /// A name that nothing declares is a global, or comes through a glob import from outside.
    fn undeclared_names(&mut self, source: SourceId, name: Name) -> Names {
        let facts = self.program.facts(source);
        if !self.globs.contains_key(&source) {
            self.program.depend_on(Read::File(source));
            let globs = facts.decls().filter(|(_, decl)| decl.kind == DeclKind::Glob);
            let modules =
                Vec::from_iter(globs.map(|(_, decl)| self.evaluator.value(source, decl.ty)));
            let names =
                modules.iter().flat_map(|it| self.type_names(it).into_iter().take(1)).collect();
            self.globs.insert(source, names);
        }
        let through_globs =
            self.globs[&source].iter().map(|module| format!("{module}.{name}").into());
        through_globs.chain([name.as_str().into()]).collect()
    }

    /// A declared type's name, then those of its ancestors. A function goes by its annotations,
    /// since `@shared_task` is what gives it a `delay`.
    pub fn type_names(&mut self, ty: &Type) -> Names {
        match ty.bare() {
            Type::External(name, _) => vec![name.as_str().trim_end_matches(".default").into()],
            Type::Module(module) => vec![self.program.modules.qualified(*module).as_str().into()],
            Type::Meta(inner) | Type::Pointer(inner) => self.type_names(inner),
            Type::Union(all) | Type::Intersection(all) => {
                all.iter().flat_map(|it| self.type_names(it)).collect()
            }
            Type::Named(symbol, _) | Type::This(symbol) => self.class_names(*symbol),
            Type::Functions(functions) => self.annotation_names(functions[0].symbol),
            _ => Names::new(),
        }
    }

    pub fn class_names(&mut self, class: Symbol) -> Names {
        if let Some(known) = self.classes.get(&class) {
            return known.clone();
        }
        let mut names = Names::new();
        for ancestor in self.evaluator.ancestors(&Type::This(class)).iter() {
            match ancestor.symbol() {
                Some(symbol) => names.push(self.program.qualified(symbol).into()),
                None => names.extend(self.outside_type_names(class.source, ancestor)),
            }
        }
        self.classes.entry(class).or_insert(distinct(names)).clone()
    }

    /// A type that `source` names without its package may have come through any glob import.
    pub fn outside_type_names(&mut self, source: SourceId, ty: &Type) -> Names {
        match ty.bare() {
            Type::External(name, _) if !name.as_str().contains(['.', ':']) => {
                self.undeclared_names(source, *name)
            }
            _ => self.type_names(ty),
        }
    }

    pub fn annotations(&self, symbol: Symbol) -> Vec<Value> {
        let calls = self.program.facts(symbol.source).list(self.program.decl(symbol).annotations);
        calls.iter().map(|&call| self.in_declaration(symbol, call)).collect()
    }

    pub fn annotation_names(&mut self, symbol: Symbol) -> Names {
        self.annotations(symbol).iter().flat_map(|it| self.call_names(it)).collect()
    }

    /// Its own whole name, and for a member, its name in each ancestor of its type.
    pub fn declaration_names(&mut self, symbol: Symbol) -> Names {
        let name = self.program.decl(symbol).name;
        let owners = self.class_around(symbol).map(|it| self.class_names(it)).unwrap_or_default();
        let inherited = owners.iter().map(|owner| format!("{owner}.{name}").into());
        distinct(inherited.chain([self.program.qualified(symbol).into()]).collect())
    }

    /// The type that `symbol` is a member of, or that it is.
    pub fn class_around(&mut self, symbol: Symbol) -> Option<Symbol> {
        let program = self.program;
        let mut scopes = program.outwards(symbol).take(2).filter(|it| it.decl != DeclId::FILE);
        scopes.find_map(|scope| match program.decl(scope).kind {
            DeclKind::Type => Some(scope),
            DeclKind::Extension => self.evaluator.own_type(scope).symbol(),
            _ => None,
        })
    }

    /// The type of the tree that `ty` is, or is a value of.
    pub fn class_of(&self, ty: &Type) -> Option<Symbol> {
        match ty.bare() {
            Type::Meta(inner) | Type::Pointer(inner) => self.class_of(inner),
            _ => ty.symbol().filter(|&it| !self.program.is_external(it)),
        }
    }
}

fn distinct(all: Names) -> Names {
    let mut names = Names::new();
    for name in all {
        if names.len() < MAX_NAMES && !names.contains(&name) {
            names.push(name);
        }
    }
    names
}
