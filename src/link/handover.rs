//! An object that is handed to outside code comes back through the methods that implement an outside
//! interface: `sort.Sort(byAge(people))` runs `Less`.

use super::Linker;
use crate::facts::{DeclKind, Expr, ExprId, FileFacts, Flags, Site};
use crate::graph::{Confidence, Reason};
use crate::lang::{Place, Role, conventions_of};
use crate::semantics::{Call, Head, Link, Member, Symbol, Type};

impl Linker<'_> {
    /// Links the call at `site`, which leaves the tree, to the methods that it may run.
    pub(super) fn link_handed_over(&mut self, site: &Site, library: Option<&Member>) {
        let (source, facts) = (self.source, self.facts());
        let call = Call { source, expr: site.expr };
        let (callee, arguments, _) = self.evaluator.call_parts(call);
        let note = facts.last_name(callee);
        let mut methods = Vec::new();
        if let Expr::Apply { arguments: types, .. } = facts.expr(callee) {
            for ty in self.evaluator.written_types(source, types).iter() {
                methods.extend(self.callbacks(ty));
            }
        }
        match library {
            Some(function) => {
                for (argument, parameter) in self.evaluator.parameters_by_argument(call, function) {
                    let asked = self.evaluator.written_type(function.symbol.source, parameter);
                    methods.extend(self.implementations(argument, &asked));
                }
            }
            // Only objects made for this call count. One that lives on may be passed for any reason.
            None => {
                for &argument in arguments.iter().filter(|&&it| is_made_here(facts, it)) {
                    let ty = self.evaluator.value(source, argument);
                    methods.extend(self.callbacks(&ty));
                }
            }
        }
        let conventions = conventions_of(self.program, source);
        if methods.is_empty() || conventions.has(Place::Call, Role::Inspects, note.as_str()) {
            return;
        }
        let (confidence, reason) = (Confidence::Likely, Reason::HandedOver);
        let link = Link { confidence, reason, note, ..Link::at(source, site) };
        methods.into_iter().for_each(|method| self.link_functions([method], site, link));
    }

    /// The methods of `argument` that implement `asked`, if that is a built-in interface.
    fn implementations(&mut self, argument: ExprId, asked: &Type) -> Vec<Symbol> {
        let program = self.program;
        let Some(interface) = asked.symbol().filter(|&it| program.decl(it).is(Flags::INTERFACE))
        else {
            return Vec::new();
        };
        // A collection has too many methods to say which run.
        if self.evaluator.call_signature(asked).is_none() {
            return Vec::new();
        }
        let ty = self.evaluator.value(self.source, argument);
        let required =
            program.children(interface).filter(|&it| program.decl(it).is(Flags::ABSTRACT));
        let found = required.flat_map(|it| self.evaluator.own_members(&ty, program.decl(it).name));
        Vec::from_iter(found)
            .iter()
            .map(|it| it.symbol)
            .filter(|&it| self.is_callback(it))
            .collect()
    }

    /// The methods of `ty` that are there for outside code to call.
    fn callbacks(&mut self, ty: &Type) -> Vec<Symbol> {
        let program = self.program;
        let ty = if let Type::Pointer(pointee) = ty.bare() { pointee } else { ty };
        let Some(class) = ty.symbol().filter(|&it| !program.is_external(it)) else {
            return Vec::new();
        };
        let extensions =
            program.extensions(Head::Declared(program.canonical(class))).iter().copied();
        let mut methods =
            Vec::from_iter(extensions.chain([class]).flat_map(|it| program.children(it)));
        methods.retain(|&it| self.is_callback(it));
        if !program.rules(class.source).options().overrides_by_name {
            let conventions = conventions_of(program, self.source);
            methods.retain(|&it| {
                conventions.has(Place::Method, Role::Hook, program.decl(it).name.as_str())
            });
            return methods;
        }
        let ancestors = self.evaluator.ancestors(ty);
        let has_outside_base = ancestors.iter().any(|it| program.is_of_dependency(it));
        methods.retain(|&method| {
            let known = ancestors.iter().skip(1).filter_map(Type::symbol);
            let mut known = known.filter(|&it| !program.is_in_dependency(it));
            has_outside_base
                && program.decl(method).is(Flags::OVERRIDE)
                && known.all(|it| program.children_named(it, program.decl(method).name).len() == 0)
        });
        methods
    }

    /// An anonymous class is reached from its maker already.
    fn is_callback(&self, method: Symbol) -> bool {
        let (program, class) = (self.program, self.program.decl(self.program.parent(method)));
        program.decl(method).kind == DeclKind::Function
            && !program.is_external(method)
            && (class.kind == DeclKind::Extension || class.is_named())
    }
}

/// Whether `value` is written as a literal, a construction or a call, here or for a local.
fn is_made_here(facts: &FileFacts, value: ExprId) -> bool {
    match facts.expr(value) {
        Expr::Pointer(inner) | Expr::Labelled { value: inner, .. } => is_made_here(facts, inner),
        Expr::Local { value, .. } => {
            matches!(facts.expr(value), Expr::Pointer(_)) && is_made_here(facts, value)
        }
        Expr::Instance(ty) => !matches!(facts.expr(ty), Expr::Declared(_) | Expr::This(_)),
        Expr::Call { .. } | Expr::Either(_) => true,
        _ => false,
    }
}
