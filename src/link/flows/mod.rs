//! Follows functions as values: into slots, and back out where they are called.
//!
//! A slot is a field or a global, with all that it holds if it is a collection. A named function type
//! and a class that extends a collection are slots too. A slot is an abstract function, and a store
//! gives a dispatch edge from it. Slots go by field, not by object.
//!
//! Parameters and results are no slots. The body of the function is read anew for each call that
//! hands it a function, so one caller's callback never reaches another.

pub(super) mod bodies;
mod callers;
mod macros;
mod origins;
mod results;
mod slots;
mod tracer;
mod uses;

use smallvec::SmallVec;

use self::origins::Origin;
use self::slots::function_type_slot;
pub(super) use self::slots::is_latent_slot;
use self::tracer::Tracer;

use super::Linker;
use crate::facts::{Expr, ExprId, Flags, Name, Site};
use crate::graph::{Confidence, EdgeKind, Reason, Timing};
use crate::semantics::{Call, Link, Member, Symbol, Target, Type};

impl<'p> Linker<'p> {
    fn tracer(&mut self) -> Tracer<'_, 'p> {
        Tracer::new(&mut self.evaluator, &mut self.ran_out)
    }

    /// `table[key] = handler`.
    pub(super) fn link_store(&mut self, site: &Site) {
        let source = self.source;
        let Expr::Store { target, value } = self.facts().expr(site.expr) else { return };
        let origins = self.tracer().values(source, value);
        if !origins.is_empty() {
            let slots = self.tracer().slots(source, target, None);
            self.link_stored(&slots, &origins, site, Name::EMPTY);
        }
    }

    /// `register(handler)`, which leads to a store, and `retry(self.handler)`, which leads to a call.
    pub(super) fn link_arguments(&mut self, site: &Site) {
        let call = Call { source: self.source, expr: site.expr };
        let callee = self.evaluator.call_parts(call).0;
        for argument in self.arguments_to_follow(call, site) {
            let origins = self.tracer().values(call.source, argument);
            if origins.is_empty() {
                continue;
            }
            let (uses, note) = (self.tracer().uses(call, argument), self.facts().last_name(callee));
            self.link_stored(&uses.slots, &origins, site, note);
            if uses.is_called {
                let link = Link { reason: Reason::PassedOn, note, ..Link::at(self.source, site) };
                self.link_origins(origins.iter().filter(|it| it.slot().is_some()), site, link);
            }
        }
    }

    /// The arguments of `call` that may be functions, by their form and that of their parameters.
    /// Most arguments are data, and working out the type of each would make C far slower to link.
    fn arguments_to_follow(&mut self, call: Call, site: &Site) -> SmallVec<[ExprId; 2]> {
        let (program, facts) = (self.program, self.facts());
        let may_be_function = |&it: &ExprId| facts.may_give_function(it) && !facts.is_parameter(it);
        let all = self.evaluator.call_parts(call).1;
        let mut arguments: SmallVec<_> = all.iter().copied().filter(may_be_function).collect();
        if arguments.iter().all(|&it| facts.names_function(it))
            || program.rules(call.source).options().is_dynamic
        {
            return arguments;
        }
        let resolved = self.evaluator.resolve(call);
        let selected = resolved.callees.first().map_or(&[][..], |it| &it.selection.functions);
        if let Some((symbol, _)) = self.ends(selected.iter().map(|it| it.symbol).collect(), site)
            && !program.is_external(symbol)
        {
            let pairs = self
                .evaluator
                .parameters_by_argument(call, &Member { symbol, ..selected[0].clone() });
            arguments.retain(|&mut argument| {
                let mut takers = pairs.iter().filter(|it| it.0 == argument);
                facts.names_function(argument)
                    || takers.any(|it| !program.facts(symbol.source).is_for_data(it.1))
            });
        }
        arguments
    }

    /// A closure that is returned can be run later, so it is a function of its own. A function that is
    /// returned as a named function type goes into that slot.
    pub(super) fn link_return(&mut self, site: &Site) {
        let (source, facts) = (self.source, self.facts());
        let slot = match facts.expr(facts.decl(site.owner).ty) {
            Expr::Signature { result, .. }
                if matches!(facts.expr(result), Expr::Name { .. } | Expr::Member { .. }) =>
            {
                let result = self.evaluator.written_type(source, result);
                function_type_slot(&mut self.evaluator, &result)
            }
            _ => None,
        };
        if (slot.is_some() || !facts.closures().is_empty())
            && facts.closures_around(site.owner, site.position()).next().is_none()
        {
            let origins = self.tracer().values(source, site.expr);
            origins.iter().for_each(|&origin| self.note_escape(origin));
            self.link_stored(slot.as_slice(), &origins, site, facts.decl(site.owner).name);
        }
    }

    /// With `type stateFn func(*lexer) stateFn`, the local in `state = state(lexer)` may hold any
    /// state, so the call is linked to the type's slot.
    pub(super) fn link_next_state(&mut self, site: &Site) {
        let result = self.evaluator.value(self.source, site.expr);
        if let Some(slot) = function_type_slot(&mut self.evaluator, &result)
            && self.evaluator.call_signature(&result).is_some_and(|it| it.result == result)
        {
            self.link_functions(
                [slot],
                site,
                Link { reason: Reason::Held, ..Link::at(self.source, site) },
            );
        }
    }

    /// Whether a call of `callee`, whose type is `ty`, runs a function value and not a named function.
    pub(super) fn is_value(&mut self, callee: ExprId, ty: &Type) -> bool {
        match ty {
            Type::Functions(_) | Type::Meta(_) | Type::Module(_) => false,
            Type::External(..) => {
                let variable = self.evaluator.variable(self.source, callee);
                variable.is_some_and(|it| self.evaluator.has_written_type(it))
            }
            _ => true,
        }
    }

    /// Links a call whose callee names no function. Returns whether anything is known of it.
    pub(super) fn link_called_value(&mut self, callee: ExprId, site: &Site, link: Link) -> bool {
        let source = self.source;
        let mut origins = self.tracer().callees(source, callee);
        if let [Origin::Parameter(parameter)] = origins[..] {
            origins = self.always_passed(site.owner, parameter);
        }
        origins.retain(|it| !matches!(it, Origin::Parameter(_)));
        let (slots, functions): (Vec<_>, Vec<_>) =
            origins.iter().partition(|it| it.slot().is_some());
        self.link_origins(slots, site, link);
        let (kind, confidence) = (EdgeKind::Reference, Confidence::Likely);
        let link = Link { kind, confidence, reason: Reason::Held, note: Name::EMPTY, ..link };
        self.link_origins(functions, site, link);
        !origins.is_empty()
    }

    /// A call inside a macro that goes through its arguments counts where the macro is used.
    pub(super) fn link_expansion(&mut self, site: &Site) {
        let call = Call { source: self.source, expr: site.expr };
        let callees = self.tracer().expand(call, None);
        let note = self.facts().last_name(self.evaluator.call_parts(call).0);
        self.link_origins(
            &callees,
            site,
            Link { reason: Reason::Operation, note, ..Link::at(self.source, site) },
        );
    }

    /// `listener.run()` and `handler.call(self)` run the function that their receiver stands for.
    pub(super) fn link_invoked(&mut self, site: &Site) {
        let call = Call { source: self.source, expr: site.expr };
        let Some(receiver) = self.tracer().invoked(call) else { return };
        let origins = self.tracer().callees(call.source, receiver);
        let link = Link { reason: Reason::Held, ..Link::at(self.source, site) };
        self.link_origins(origins.iter().filter(|it| it.slot().is_some()), site, link);
    }

    /// A call of a decorated function runs what its decorators have put around it.
    pub(super) fn link_decorators(&mut self, function: Symbol, site: &Site) {
        let (program, decl) = (self.program, self.program.decl(function));
        if !decl.is(Flags::DECORATED) {
            return;
        }
        for &application in program.facts(function.source).list(decl.bases) {
            let mut wrappers = self.tracer().callees(function.source, application);
            wrappers.retain(|it| it.slot().is_none() && *it != Origin::Function(function));
            let link =
                Link { reason: Reason::Wraps, note: decl.name, ..Link::at(self.source, site) };
            self.link_origins(&wrappers, site, link);
        }
    }

    fn link_stored(&mut self, slots: &[Symbol], origins: &[Origin], site: &Site, by: Name) {
        let source = self.source;
        let reason = if by.is_empty() { Reason::Stored } else { Reason::StoredBy };
        for &slot in slots {
            let slot = self.evaluator.definitions(slot, source)[0];
            let ends = self.program.rules(source).targets(&mut self.evaluator, source, site, slot);
            let Some(&caller) = ends.first() else { continue };
            // When the store happens says nothing of when the slot is called.
            let (kind, timing) = (EdgeKind::Dispatch, Timing::Now);
            let link = Link { caller, kind, timing, reason, note: by, ..Link::at(source, site) };
            origins.iter().for_each(|&origin| self.note_escape(origin));
            self.link_origins(origins.iter().filter(|it| it.slot() != Some(slot)), site, link);
        }
    }

    fn link_origins<'o>(
        &mut self,
        origins: impl IntoIterator<Item = &'o Origin>,
        site: &Site,
        link: Link,
    ) {
        let mut functions = Vec::new();
        for &origin in origins {
            match origin {
                Origin::Function(symbol) | Origin::Slot(symbol) => functions.push(symbol),
                Origin::Closure(source, closure) => {
                    self.links.push(Link { callee: Target::Closure(source, closure), ..link });
                }
                Origin::Parameter(_) => {}
            }
        }
        // Namesakes are variants or overloads, among which the site's condition chooses.
        let program = self.program;
        for namesakes in functions.chunk_by(|a, b| program.decl(*a).name == program.decl(*b).name) {
            self.link_functions(namesakes.iter().copied(), site, link);
        }
    }

    fn note_escape(&mut self, origin: Origin) {
        if let Origin::Closure(source, closure) = origin
            && source == self.source
        {
            self.escaped.insert(closure);
        }
    }
}
