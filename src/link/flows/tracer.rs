//! The step budget and the results of one trace of a function value, with helpers that resolve calls.

use smallvec::SmallVec;

use super::origins::{Origin, Usage};
use crate::facts::{Expr, ExprId, Flags, Position};
use crate::lang::{Place, Role, conventions_of};
use crate::semantics::{Call, Evaluator, Member, SourceId, Type};

/// A function whose body is being read on behalf of one call.
pub(super) struct Frame<'f> {
    pub function: Member,
    pub call: Call,
    /// The argument that is being followed, which tells it from others for a variadic parameter.
    pub argument: Option<ExprId>,
    pub outer: Context<'f>,
}

/// The calls through which this body was entered. `None` in the function that is being linked.
pub(super) type Context<'f> = Option<&'f Frame<'f>>;

/// Expressions to look at for one question. Linux's `timer_setup` takes about a hundred, through
/// six functions and macros. The bound also limits the depth of recursion.
const MAX_STEPS: u32 = 2000;

/// Answers one question.
pub(super) struct Tracer<'e, 'p> {
    pub evaluator: &'e mut Evaluator<'p>,
    pub steps_left: u32,
    /// Set when no step is left, so that the linker can say where.
    ran_out: &'e mut bool,
    pub found: Vec<Origin>,
    /// The locals that were looked at for `found`. Branches that meet share theirs.
    pub seen: SmallVec<[(SourceId, ExprId, Option<Call>); 4]>,
    /// The inner functions whose captures are being traced, by their starts. `go func() { … }()` is
    /// among its own calls.
    pub open_wrappers: SmallVec<[(SourceId, Position); 2]>,
}

impl<'e, 'p> Tracer<'e, 'p> {
    pub fn new(evaluator: &'e mut Evaluator<'p>, ran_out: &'e mut bool) -> Tracer<'e, 'p> {
        let (found, seen, open_wrappers) = Default::default();
        Tracer { evaluator, steps_left: MAX_STEPS, ran_out, found, seen, open_wrappers }
    }

    /// The functions of the tree whose bodies `call` runs.
    pub fn runs(&mut self, call: Call, context: Context<'_>) -> Vec<Member> {
        let mut named = self.evaluator.selected(call);
        let callee = self.evaluator.call_parts(call).0;
        if named.is_empty() && matches!(self.expr(call.source, callee), Expr::Call { .. }) {
            let origins = self.origins(call.source, callee, Usage::AsFunction, context);
            named.extend(origins.iter().filter_map(|origin| match origin {
                Origin::Function(function) => Some(Member::from(*function)),
                _ => None,
            }));
        }
        if named.is_empty()
            && context.is_some()
            && let Type::Functions(found) = self.looked_up(call.source, callee, context)
        {
            named = found.to_vec();
        }
        named.retain(|it| !self.evaluator.program.is_external(it.symbol));
        let mut bodies = Vec::new();
        for function in named {
            let definitions = self.evaluator.definitions(function.symbol, call.source);
            bodies.extend(definitions.iter().map(|&symbol| Member { symbol, ..function.clone() }));
        }
        bodies
    }

    /// The receiver of `call`, if the call runs that as a function.
    pub fn invoked(&mut self, call: Call) -> Option<ExprId> {
        let (program, callee) = (self.evaluator.program, self.evaluator.call_parts(call).0);
        let facts = program.facts(call.source);
        let receiver = facts.receiver(callee).filter(|&it| facts.may_give_function(it))?;
        let resolved = self.evaluator.resolve(call);
        let method = resolved.callees.first().and_then(|it| it.selection.functions.first());
        let is_invoked = match method.map(|it| program.decl(it.symbol)) {
            Some(method) if method.is(Flags::ABSTRACT) => {
                let ty = self.evaluator.value(call.source, receiver);
                self.evaluator.call_signature(&ty).is_some()
            }
            _ => self.has_role(call, Place::Method, Role::Invokes),
        };
        is_invoked.then_some(receiver)
    }

    /// Whether conventions give `role` to the name that `call` is written with.
    pub fn has_role(&self, call: Call, place: Place, role: Role) -> bool {
        let program = self.evaluator.program;
        let name = program.facts(call.source).last_name(self.evaluator.call_parts(call).0);
        conventions_of(program, call.source).has(place, role, name.as_str())
    }

    /// Uses up a step, unless none is left.
    pub fn step(&mut self) -> bool {
        self.steps_left = self.steps_left.saturating_sub(1);
        *self.ran_out |= self.steps_left == 0;
        self.steps_left > 0
    }

    pub fn expr(&self, source: SourceId, id: ExprId) -> Expr {
        self.evaluator.program.facts(source).expr(id)
    }

    /// What the call of `frame` passes for `parameter`, if that is one of its function's.
    pub fn arguments_for(
        &self,
        frame: &Frame<'_>,
        source: SourceId,
        parameter: ExprId,
    ) -> Option<SmallVec<[ExprId; 2]>> {
        let function = frame.function.symbol;
        let parameters = self.evaluator.program.facts(function.source).parameters(function.decl);
        (function.source == source && parameters.contains(&parameter)).then(|| {
            let pairs = self.evaluator.parameters_by_argument(frame.call, &frame.function);
            let mut all: SmallVec<_> =
                pairs.iter().filter(|it| it.1 == parameter).map(|it| it.0).collect();
            if let Some(followed) = frame.argument.filter(|it| all.contains(it)) {
                all.retain(|it| *it == followed);
            }
            all
        })
    }
}
