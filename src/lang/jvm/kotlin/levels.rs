//! Where Kotlin looks for a function or property: levels of candidates, from the nearest.
//!
//! Unlike in Java, a name that is found does not end the search. The first level with a candidate
//! that suits the receiver and the arguments does.

use super::properties;
use crate::facts::{DeclId, DeclKind, Expr, ExprId, Flags, Namespace, Passing};
use crate::lang::jvm::members;
use crate::lang::jvm::vocabulary::Attribute;
use crate::semantics::{
    Argument, CycleRank, Evaluator, Fit, GlobOwner, Member, Memo, ModuleId, NameRef, Program,
    SourceId, Symbol, Type,
};

pub struct Search {
    pub name_ref: NameRef,
    /// What every file imports.
    pub default_package: Option<ModuleId>,
}

/// Candidates that are equally near.
pub struct Level {
    pub members: Vec<Member>,
    /// They are extensions of a type that the receiver is not known to have.
    pub is_doubtful: bool,
}

/// What one scope, implicit receiver or kind of import declares under the name.
struct Group {
    receiver: Type,
    members: Vec<Member>,
}

impl Search {
    /// Shows `accept` each level until it takes one. A doubtful level that it takes is kept only
    /// if it takes no sure one later. `receiver` is what stands before the dot.
    pub fn first(
        &self,
        evaluator: &mut Evaluator<'_>,
        receiver: Option<&Type>,
        accept: &mut dyn FnMut(&mut Evaluator<'_>, &Level) -> bool,
    ) -> Option<Level> {
        let mut taken: Option<Level> = None;
        let mut offer = |evaluator: &mut Evaluator<'_>, level: Level| {
            let is_sure = !level.is_doubtful;
            let is_taken = !level.members.is_empty()
                && (is_sure || taken.is_none())
                && accept(evaluator, &level);
            if is_taken {
                taken = Some(level);
            }
            is_taken && is_sure
        };
        match receiver {
            Some(receiver) => self.after_dot(evaluator, receiver, &mut offer),
            None => self.alone(evaluator, &mut offer),
        };
        taken
    }

    fn after_dot(&self, evaluator: &mut Evaluator<'_>, receiver: &Type, offer: Offer<'_>) -> bool {
        let program = evaluator.program;
        let members = match receiver {
            Type::Module(package) => {
                let level = sure(self.in_package(evaluator, *package));
                return offer(evaluator, level);
            }
            Type::Meta(class) => {
                let mut statics = self.in_type(evaluator, class);
                statics.retain(|member| program.decl(member.symbol).is(Flags::STATIC));
                let object = class.symbol().and_then(|class| object_of(program, class));
                return offer(evaluator, sure(statics))
                    || object.is_some_and(|object| self.after_dot(evaluator, &object, offer));
            }
            _ => self.in_type(evaluator, receiver),
        };
        let level = plain(evaluator, &members);
        offer(evaluator, level) || {
            let groups = self.groups(evaluator);
            self.extensions(evaluator, &groups, receiver, offer)
        }
    }

    fn alone(&self, evaluator: &mut Evaluator<'_>, offer: Offer<'_>) -> bool {
        let groups = self.groups(evaluator);
        groups.iter().any(|group| {
            let level = plain(evaluator, &group.members);
            offer(evaluator, level)
                || group.receiver.is_known()
                    && self.extensions(evaluator, &groups, &group.receiver, offer)
        }) || self.may_have_unknown_receiver(evaluator)
            && self.extensions(evaluator, &groups, &Type::Unknown, offer)
    }

    /// Whether it is inside a lambda of an unknown type, such as one that an outside builder takes,
    /// and no import says that the name is from outside.
    fn may_have_unknown_receiver(&self, evaluator: &mut Evaluator<'_>) -> bool {
        let (program, source) = (evaluator.program, self.name_ref.source);
        let facts = program.facts(source);
        let mut scopes = program.outwards(self.name_ref.place());
        let is_in_unknown_lambda = scopes.any(|scope| {
            let Expr::ClosureParameter { closure, .. } = facts.expr(program.decl(scope).ty) else {
                return false;
            };
            let Expr::Closure { expected, .. } = facts.expr(closure) else { return false };
            let is_argument = matches!(facts.expr(expected), Expr::Argument { .. });
            is_argument
                && matches!(
                    evaluator.written_type(source, expected),
                    Type::Unknown | Type::External(..)
                )
        });
        is_in_unknown_lambda && super::rules::outside_import(evaluator, self.name_ref).is_none()
    }

    fn extensions(
        &self,
        evaluator: &mut Evaluator<'_>,
        groups: &[Group],
        receiver: &Type,
        offer: Offer<'_>,
    ) -> bool {
        groups.iter().filter(|group| !group.members.is_empty()).any(|group| {
            let (mut suited, mut unsure) = (Vec::new(), Vec::new());
            for member in &group.members {
                let mut bound = Member { is_bound: true, ..member.clone() };
                bound.bindings.this = receiver.clone();
                let mut fit = receiver_fit(evaluator, self.name_ref.source, &bound);
                if fit == Some(Fit::No) && matches!(receiver, Type::Array(_)) {
                    bound.bindings.this =
                        members::as_class(evaluator, self.name_ref.source, receiver);
                    fit = receiver_fit(evaluator, self.name_ref.source, &bound);
                }
                match fit {
                    Some(Fit::Costs(_)) => suited.push(bound),
                    Some(Fit::Unsure) => unsure.push(bound),
                    _ => {}
                }
            }
            offer(evaluator, sure(suited))
                || offer(evaluator, Level { members: unsure, is_doubtful: true })
        })
    }

    fn groups(&self, evaluator: &mut Evaluator<'_>) -> Vec<Group> {
        let (program, name) = (evaluator.program, self.name_ref.name);
        let mut groups = Vec::new();
        let declared = |members| Group { receiver: Type::Unknown, members };
        for scope in program.outwards(self.name_ref.place()) {
            if matches!(program.decl(scope).kind, DeclKind::Function | DeclKind::Block) {
                let local = self.wanted(program, program.children_named(scope, name));
                groups.extend((!local.is_empty()).then(|| declared(local)));
            }
            for receiver in implicit_receivers(evaluator, scope) {
                // Repeated smart casts of `this` would otherwise add a level each.
                if groups.iter().all(|group: &Group| group.receiver != receiver) {
                    groups.push(Group { members: self.in_type(evaluator, &receiver), receiver });
                }
            }
        }
        let file = self.name_ref.source.symbol(DeclId::FILE);
        let private = evaluator.shortlist(program.children_named(file, name));
        let mut own = self.wanted(program, private.iter().copied());
        let globs = evaluator.globs_for(GlobOwner::Scope(file), name);
        own.extend(self.in_package(evaluator, program.module_around(file)));
        groups.extend([
            declared(self.imported(evaluator, private.into_iter())),
            declared(own),
            declared(self.imported(evaluator, globs.into_iter())),
        ]);
        groups.extend(self.default_package.map(|it| declared(self.in_package(evaluator, it))));
        groups
    }

    fn imported(
        &self,
        evaluator: &mut Evaluator<'_>,
        imports: impl Iterator<Item = Symbol>,
    ) -> Vec<Member> {
        let program = evaluator.program;
        let mut members = Vec::new();
        for import in imports {
            let decl = program.decl(import);
            let name = match decl.kind {
                DeclKind::Import => decl.label,
                DeclKind::Glob => self.name_ref.name,
                _ => continue,
            };
            let search = Search { name_ref: NameRef { name, ..self.name_ref }, ..*self };
            match evaluator.import_source(import) {
                Type::Module(package) => members.extend(search.in_package(evaluator, package)),
                Type::Meta(class) => members.extend(search.in_type(evaluator, &class)),
                _ => {}
            }
        }
        members
    }

    fn in_package(&self, evaluator: &mut Evaluator<'_>, package: ModuleId) -> Vec<Member> {
        let program = evaluator.program;
        let declared = program.module_members(package, self.name_ref.name).iter().copied();
        let mut members = self.wanted(program, evaluator.shortlist(declared).into_iter());
        members::sort_by_nearness(program, self.name_ref.source, &mut members);
        members
    }

    /// What `receiver` declares and inherits, from the nearest.
    fn in_type(&self, evaluator: &mut Evaluator<'_>, receiver: &Type) -> Vec<Member> {
        let program = evaluator.program;
        let class = members::as_class(evaluator, self.name_ref.source, receiver);
        let is_property = self.name_ref.namespace == Namespace::Value;
        let getter =
            is_property.then(|| properties::accessors(evaluator, self.name_ref).getter).flatten();
        let mut members = Vec::new();
        evaluator.find_member(&class, self.name_ref.name, |evaluator, ancestor, mut own| {
            own.retain(|member| self.wants(program, member.symbol));
            if let Some(getter) = getter.filter(|_| own.is_empty()) {
                own = evaluator.own_members(ancestor, getter);
                own.retain(|member| evaluator.parameters(member.symbol).is_empty());
            }
            // Of `Object`'s methods, `Any` has three.
            let is_in_any =
                || matches!(self.name_ref.name.as_str(), "equals" | "hashCode" | "toString");
            if !own.is_empty() && (!members::is_object(program, ancestor) || is_in_any()) {
                members.extend(own);
            }
            None::<()>
        });
        for member in &mut members {
            (member.bindings.this, member.is_bound) = (class.clone(), false);
        }
        members
    }

    fn wanted(&self, program: &Program<'_>, symbols: impl Iterator<Item = Symbol>) -> Vec<Member> {
        symbols.filter(|&symbol| self.wants(program, symbol)).map(Member::from).collect()
    }

    fn wants(&self, program: &Program<'_>, symbol: Symbol) -> bool {
        matches!(program.decl(symbol).kind, DeclKind::Function | DeclKind::Variable)
            && program.rules(self.name_ref.source).accepts(program, self.name_ref, symbol)
    }
}

/// Takes a level, and says whether the search is over.
type Offer<'a> = &'a mut dyn FnMut(&mut Evaluator<'_>, Level) -> bool;

fn sure(members: Vec<Member>) -> Level {
    Level { members, is_doubtful: false }
}

/// Those of `members` that are no extensions.
fn plain(evaluator: &mut Evaluator<'_>, members: &[Member]) -> Level {
    sure(members.iter().filter(|it| extended(evaluator, it).is_none()).cloned().collect())
}

/// The type that `member` is written to extend.
pub fn extended(evaluator: &mut Evaluator<'_>, member: &Member) -> Option<Type> {
    (evaluator.program.decl(member.symbol).kind == DeclKind::Function).then_some(())?;
    let parameters = evaluator.parameters(member.symbol);
    parameters.first().filter(|it| it.passing == Passing::Receiver).map(|it| it.ty.clone())
}

/// How well the receiver that an extension was reached through suits it.
pub fn receiver_fit(
    evaluator: &mut Evaluator<'_>,
    source: SourceId,
    member: &Member,
) -> Option<Fit> {
    let asked = extended(evaluator, member).filter(|_| member.is_bound)?;
    let asked = evaluator.substitute(&asked, &member.bindings);
    let ty = member.bindings.this.clone();
    Some(evaluator.fit(&Argument { source, expr: ExprId::UNKNOWN, label: None, ty }, &asked))
}

/// The values whose members `scope` puts in reach.
pub fn implicit_receivers(evaluator: &mut Evaluator<'_>, scope: Symbol) -> Vec<Type> {
    let program = evaluator.program;
    let decl = program.decl(scope);
    match decl.kind {
        DeclKind::Block | DeclKind::File => {
            Vec::from_iter(evaluator.written_type(scope.source, decl.ty).known())
        }
        DeclKind::Type => {
            static RECEIVERS: Memo<Vec<Type>> = Memo::new(CycleRank::Aggregate);
            let receivers = evaluator.memoized(&RECEIVERS, scope, |evaluator| {
                let ancestors = evaluator.ancestors(&Type::This(scope));
                let classes = ancestors.iter().filter_map(Type::symbol);
                let companions = classes.filter_map(|class| companion_of(program, class));
                std::iter::once(evaluator.own_type(scope)).chain(companions).collect()
            });
            receivers.unwrap_or_default()
        }
        _ => Vec::new(),
    }
}

/// The value that the name of `class` stands for: an object, or its companion.
pub fn object_of(program: &Program<'_>, class: Symbol) -> Option<Type> {
    let object =
        program.decl(class).has(Attribute::Object).then(|| Type::Named(class, Default::default()));
    object.or_else(|| companion_of(program, class))
}

fn companion_of(program: &Program<'_>, class: Symbol) -> Option<Type> {
    let companion =
        program.children(class).find(|&child| program.decl(child).has(Attribute::Companion))?;
    Some(Type::Named(companion, Default::default()))
}
