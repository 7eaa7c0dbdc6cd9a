//! What a call is made on, and which class has an override: all that a question needs to tell which
//! dispatch edges a call can go on to. Whatever is in doubt is left unsaid, which rules nothing out.

use super::Linker;
use crate::facts::{DeclId, DeclKind, Expr, ExprId, Flags, Label, Name, Namespace, Site};
use crate::graph::receiver::{ANY_TYPE, LIBRARY, OUTSIDE, Receiver, join_type, type_name};
use crate::semantics::{Callee, Symbol, Type};

impl Linker<'_> {
    /// The receiver of a call of `callee`, if it says more than the method's own class does.
    pub(super) fn receiver_of(
        &mut self,
        callee: &Callee,
        written: ExprId,
        site: &Site,
    ) -> Option<Name> {
        let (program, facts) = (self.program, self.facts());
        let class_of = |method| Some(program.parent(method)).filter(|&it| self.is_extensible(it));
        let mut methods = callee.selection.functions.iter();
        let (method, class) = methods.find_map(|it| Some((it, class_of(it.symbol)?)))?;
        let options = program.rules(self.source).options();
        (options.overrides_by_name && self.may_override(method.symbol)).then_some(())?;
        let base = match facts.expr(written) {
            Expr::Member { base, .. } => base,
            Expr::Name { .. } => ExprId::UNKNOWN,
            _ => return None,
        };
        let spelled = |receiver: Receiver<'_>| Some(Name::new(&receiver.spell()));
        match self.evaluator.value(self.source, base) {
            Type::Labelled(Label::Super, own) => {
                let own = if let Type::Meta(own) = &*own { own } else { &own };
                return spelled(Receiver::Super(&self.name_of(own)?));
            }
            // Rust's `Trait::run(&x)` names no body, and a variable may hold a subclass.
            Type::Meta(ty) if matches!(*ty, Type::Named(..)) && self.is_path(base) => {
                let is_interface = program.decl(ty.symbol()?).is(Flags::INTERFACE);
                return spelled(Receiver::Static).filter(|_| !is_interface);
            }
            _ if self.is_superclass(base, site) => return spelled(Receiver::Static),
            _ => {}
        }

        let this = method.bindings.this.bare();
        let own = this.symbol()?;
        let is_narrower =
            own != class && self.is_nominal(own) && !self.delegates(own, method.symbol);
        (is_narrower || own == class && matches!(this, Type::Named(_, given) if !given.is_empty()))
            .then_some(())?;
        let ty = self.spell_type(this)?;
        spelled(Receiver::Typed(&ty)).filter(|_| is_narrower || ty.ends_with('>'))
    }

    /// The class that has `method`, as a dispatch to it says.
    pub(super) fn class_of(&mut self, method: Symbol) -> Name {
        let class = self.evaluator.own_type(self.program.parent(method));
        Name::new(self.name_of(&class).as_deref().unwrap_or(ANY_TYPE))
    }

    /// `owner` is a type, or an extension that gives one more supertypes.
    pub(super) fn note_supertypes(&mut self, owner: Symbol, inherited: &[Type]) {
        let own = self.evaluator.own_type(owner);
        for ancestor in inherited {
            if let Some(supertype) = self.spell_type(ancestor) {
                let name = self.name_of(&own).unwrap_or_else(|| ANY_TYPE.to_owned());
                self.supertypes.insert([name, supertype]);
            }
        }
    }

    /// Whether the tree is likely to override methods of `owner`. Leaving out the library's
    /// collections spares most calls a receiver.
    fn is_extensible(&self, owner: Symbol) -> bool {
        let decl = self.program.decl(owner);
        decl.kind == DeclKind::Type
            && (!self.program.is_external(owner)
                || decl.is(Flags::INTERFACE)
                || self.is_root(owner))
    }

    /// Whether every subtype of `ty` that the tree has is declared as one.
    fn is_nominal(&self, ty: Symbol) -> bool {
        let is_structural = self.is_dynamic() && self.program.decl(ty).is(Flags::INTERFACE);
        !self.program.is_external(ty) && !is_structural
    }

    fn is_root(&self, ty: Symbol) -> bool {
        self.program.is_external(ty)
            && self.program.decl(ty).name.as_str()
                == self.program.rules(ty.source).options().root_type
    }

    /// A concrete class that has no body for an interface's method gets one from some other object,
    /// as with Kotlin's `class Logged(inner: Store) : Store by inner`.
    fn delegates(&self, class: Symbol, method: Symbol) -> bool {
        let program = self.program;
        !program.decl(class).is(Flags::INTERFACE | Flags::ABSTRACT)
            && program.decl(method).is(Flags::ABSTRACT)
            && program.decl(program.parent(method)).is(Flags::INTERFACE)
    }

    /// Whether `expr` is names alone, as `geo::Shape<int>` is.
    fn is_path(&self, mut expr: ExprId) -> bool {
        loop {
            match self.facts().expr(expr) {
                Expr::Member { base, .. } | Expr::Apply { base, .. } => expr = base,
                other => return matches!(other, Expr::Name { .. }),
            }
        }
    }

    /// Whether `expr` is Java's or Kotlin's `super`: an instance of the very expression that stands
    /// among the bases of a class around `site`. A cast to a base is another expression.
    fn is_superclass(&self, expr: ExprId, site: &Site) -> bool {
        let facts = self.facts();
        let Expr::Instance(ty) = facts.expr(expr) else { return false };
        let outer = |&decl: &DeclId| {
            (decl != DeclId::FILE).then(|| self.program.parent(self.source.symbol(decl)).decl)
        };
        let around = std::iter::successors(Some(site.owner), outer).map(|it| facts.decl(it));
        around.filter(|it| it.kind == DeclKind::Type).any(|class| match facts.expr(ty) {
            Expr::Intersection(bases) => bases == class.bases,
            // `Interface.super.run()` names its type where a value could stand.
            Expr::Name { namespace: Namespace::Value, name, .. } if !self.is_dynamic() => {
                facts.list(class.bases).iter().any(|&it| facts.last_name(it) == name)
            }
            _ => facts.list(class.bases).contains(&ty),
        })
    }

    /// With the names of its arguments, but not theirs.
    fn spell_type(&mut self, ty: &Type) -> Option<String> {
        let name = self.name_of(ty)?;
        let (Type::Named(_, arguments) | Type::External(_, arguments)) = ty.bare() else {
            return Some(name);
        };
        let argument = |ty| self.spell_argument(ty).unwrap_or_else(|| ANY_TYPE.to_owned());
        Some(join_type(name, &Vec::from_iter(arguments.iter().map(argument))))
    }

    /// `None` if types that do not name it as a supertype may fit it too.
    fn spell_argument(&mut self, ty: &Type) -> Option<String> {
        let ty = if let Type::Pointer(inner) = ty.bare() { inner } else { ty };
        match *ty.bare() {
            Type::Named(symbol, _) if self.is_nominal(symbol) => {}
            // In a dynamic language it may be a protocol, or Python's `object` or `Never`.
            Type::Named(..) | Type::External(..) if !self.is_dynamic() => {}
            _ => return None,
        }
        let name = self.name_of(ty)?;
        // The library is not linked, so each file that needs them lists the supertypes.
        if name.starts_with(LIBRARY) {
            for ancestor in self.evaluator.ancestors(ty).iter().skip(1) {
                self.supertypes.extend(self.name_of(ancestor).map(|it| [name.clone(), it]));
            }
        }
        Some(name)
    }

    /// `None` for a type that any value may have.
    fn name_of(&self, ty: &Type) -> Option<String> {
        let (program, options) = (self.program, self.program.rules(self.source).options());
        let (origin, qualified) = match (ty.bare(), ty.symbol()) {
            (Type::External(name, _), _) => (OUTSIDE, name.to_string()),
            (_, Some(it)) if self.is_root(it) => return None,
            (_, Some(it)) if !program.is_external(it) => ("", program.qualified(it)),
            (_, Some(it)) => (LIBRARY, program.qualified(it)),
            _ => return None,
        };
        let is_any =
            !origin.is_empty() && [options.any_type, options.root_type].contains(&&*qualified);
        (!is_any).then(|| [origin, &type_name(&qualified)].concat())
    }

    fn is_dynamic(&self) -> bool {
        self.program.rules(self.source).options().is_dynamic
    }
}
