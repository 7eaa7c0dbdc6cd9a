//! Methods by their name alone, for languages in which any object that has a method will do.
//!
//! It guesses at receivers of unknown type, matches classes to the interfaces that they satisfy
//! without saying so, and links the uses of members that are no calls: properties and classes.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Evaluator, Link, NameRef, Program, SourceId, Symbol, Target, Type};
use crate::facts::{DeclKind, Expr, ExprId, Flags, Name, Site, SiteKind};
use crate::graph::{Confidence, EdgeKind, Reason};
use crate::name;

#[derive(Default)]
pub struct MembersByName {
    /// The methods and properties of the tree's types.
    methods: FxHashMap<Name, Vec<Symbol>>,
    properties: FxHashSet<Name>,
    /// How many fields bear each name.
    fields: FxHashMap<Name, usize>,
    built_in: FxHashSet<Name>,
    /// What the language calls a constructor.
    constructor: Name,
}

impl MembersByName {
    /// With [`Flags::GETTER`]: the half of a property that an assignment runs.
    pub const SETTER: Flags = Flags::custom(7);
    /// A member of an interface that an implementation may lack.
    pub const OPTIONAL: Flags = Flags::custom(6);

    /// Whether both are setters, or neither is.
    pub fn are_same_half(program: &Program<'_>, one: Symbol, other: Symbol) -> bool {
        program.decl(one).is(MembersByName::SETTER) == program.decl(other).is(MembersByName::SETTER)
    }

    /// What tells the two halves of a property apart. Nothing, for any other function.
    pub fn accessor_label(flags: Flags) -> Name {
        match (flags.contains(Flags::GETTER), flags.contains(MembersByName::SETTER)) {
            (false, _) => Name::EMPTY,
            (true, false) => name!("get"),
            (true, true) => name!("set"),
        }
    }

    pub fn new(program: &Program<'_>, sources: &[SourceId], constructor: Name) -> MembersByName {
        let mut members_by_name = MembersByName { constructor, ..MembersByName::default() };
        for &source in sources {
            let facts = program.facts(source);
            for (id, decl) in facts.decls() {
                let symbol = source.symbol(id);
                if facts.decl(decl.parent).kind != DeclKind::Type {
                    continue;
                }
                if program.is_library(symbol) {
                    members_by_name.built_in.insert(decl.name);
                } else if is_method(program, symbol) && !decl.is(Flags::FORWARD) {
                    members_by_name.methods.entry(decl.name).or_default().push(symbol);
                    members_by_name.properties.extend(decl.is(Flags::GETTER).then_some(decl.name));
                } else if decl.kind == DeclKind::Variable {
                    *members_by_name.fields.entry(decl.name).or_default() += 1;
                }
            }
        }
        members_by_name
    }

    /// The method, if one class in the tree has it and no built-in type does.
    pub fn guess(&self, program: &Program<'_>, name_ref: NameRef) -> Option<Type> {
        let &[only] = &self.methods.get(&name_ref.name)?[..] else { return None };
        let is_telling =
            !self.built_in.contains(&name_ref.name) && !program.decl(only).is(Flags::GETTER);
        is_telling.then(|| Type::Functions(Rc::new([only.into()])))
    }

    /// Adds the edges of `source` that only these languages have.
    pub fn link(&self, evaluator: &mut Evaluator<'_>, source: SourceId, links: &mut Vec<Link>) {
        let (program, facts) = (evaluator.program, evaluator.program.facts(source));
        if program.source(source).file.is_none() {
            return;
        }
        for site in facts.sites() {
            let used = self.used_at(evaluator, source, site);
            links.extend(used.into_iter().map(|(callee, reason)| Link {
                caller: Target::Declared(source.symbol(site.owner)),
                callee,
                source,
                line: site.line,
                byte_column: site.byte_column,
                kind: EdgeKind::Reference,
                confidence: match callee {
                    Target::Unresolved(_) => Confidence::Unresolved,
                    _ => Confidence::Exact,
                },
                reason,
                note: Name::EMPTY,
            }));
        }
        for (id, decl) in facts.decls() {
            if decl.kind == DeclKind::Type && decl.is(Flags::INTERFACE) {
                self.link_lookalikes(evaluator, source.symbol(id), links);
            }
        }
    }

    /// A reference site may hold the operation `read` or `write` of a member, whose value is then
    /// not kept: only a property runs there.
    fn used_at(
        &self,
        evaluator: &mut Evaluator<'_>,
        source: SourceId,
        site: &Site,
    ) -> Vec<(Target, Reason)> {
        let facts = evaluator.program.facts(source);
        let (used, operation) = match (site.kind, facts.expr(site.expr)) {
            (SiteKind::Call, Expr::Call { callee, .. }) => (callee, name!("call")),
            (SiteKind::Reference, Expr::Special { operation, operands }) => {
                (facts.list(operands)[0], operation)
            }
            (SiteKind::Reference, _) => (site.expr, Name::EMPTY),
            _ => return Vec::new(),
        };
        let is_kept = operation.is_empty();
        if let Expr::Member { base, name, .. } = facts.expr(used)
            && (self.properties.contains(&name) || is_kept && self.methods.contains_key(&name))
        {
            let receiver = evaluator.value(source, base);
            if !receiver.is_known() && site.kind == SiteKind::Reference && self.may_run(name) {
                return vec![(Target::Unresolved(name), Reason::UnknownReceiver)];
            }
            let run = accessors(evaluator, &receiver, name, operation == name!("write"));
            if !run.is_empty() {
                return run
                    .into_iter()
                    .map(|it| (Target::Declared(it), Reason::Implicit))
                    .collect();
            }
        }
        let constructor = is_kept.then(|| self.constructor_of(evaluator, source, used)).flatten();
        Vec::from_iter(constructor.map(|it| (Target::Declared(it), Reason::NamedAsValue)))
    }

    /// Whether reading `name` from an unknown receiver may well name a method. A property counts
    /// however rare it is among its namesakes, since reading it is its only use.
    fn may_run(&self, name: Name) -> bool {
        let methods = self.methods.get(&name).map_or(0, Vec::len);
        self.properties.contains(&name) || self.fields.get(&name).is_none_or(|&it| it <= methods)
    }

    /// Whoever is handed a class may construct it.
    fn constructor_of(
        &self,
        evaluator: &mut Evaluator<'_>,
        source: SourceId,
        value: ExprId,
    ) -> Option<Symbol> {
        let (program, facts) = (evaluator.program, evaluator.program.facts(source));
        let Type::Meta(class) = evaluator.value(source, value) else { return None };
        let Type::Functions(found) = evaluator.method(source, &class, self.constructor)? else {
            return None;
        };
        let is_named = program.decl(class.symbol()?).name == facts.last_name(value)
            || matches!(facts.expr(value), Expr::Name { .. });
        found.last().map(|it| it.symbol).filter(|&it| is_named && !program.is_library(it))
    }

    /// Dispatch from the methods of `interface` to those of each type that has all its members.
    fn link_lookalikes(
        &self,
        evaluator: &mut Evaluator<'_>,
        interface: Symbol,
        links: &mut Vec<Link>,
    ) {
        /// A name that more types have says nothing about which are meant.
        const MAX_LOOKALIKES: usize = 40;
        let program = evaluator.program;
        let is_required = |member: &Symbol| {
            let decl = program.decl(*member);
            matches!(decl.kind, DeclKind::Function | DeclKind::Variable)
                && !decl.is(MembersByName::OPTIONAL | Flags::UNWRITTEN)
        };
        let lineage = evaluator.ancestors(&Type::This(interface));
        let members = lineage.iter().filter_map(Type::symbol).flat_map(|it| program.children(it));
        let required: Vec<Name> =
            members.filter(is_required).map(|it| program.decl(it).name).collect();
        for method in program.children(interface).filter(|&it| is_method(program, it)) {
            let namesakes = self.methods.get(&program.decl(method).name);
            for &candidate in
                namesakes.filter(|it| it.len() <= MAX_LOOKALIKES).into_iter().flatten()
            {
                let owner = program.parent(candidate);
                let ancestors = evaluator.ancestors(&Type::This(owner));
                let owners = || ancestors.iter().filter_map(Type::symbol);
                let has = |&name| owners().any(|it| program.children_named(it, name).count() > 0);
                if !program.decl(owner).is(Flags::INTERFACE)
                    && owners().all(|it| it != interface)
                    && required.iter().all(has)
                {
                    let link = evaluator.dispatch(method, candidate, Reason::Implements);
                    links.push(Link { confidence: Confidence::Likely, ..link });
                }
            }
        }
    }
}

fn is_method(program: &Program<'_>, symbol: Symbol) -> bool {
    let decl = program.decl(symbol);
    decl.kind == DeclKind::Function && !decl.is(Flags::CONSTRUCTOR | Flags::UNWRITTEN)
}

/// The getters or setters of the tree that a use of the member `name` runs.
fn accessors(
    evaluator: &mut Evaluator<'_>,
    receiver: &Type,
    name: Name,
    is_written: bool,
) -> Vec<Symbol> {
    let program = evaluator.program;
    let mut found = Vec::new();
    for alternative in receiver.alternatives() {
        let (class, skipped) = match alternative {
            Type::Labelled(label, own) if *label == name!("super") => (&**own, 1),
            Type::Meta(class) => (&**class, 0),
            _ => (alternative, 0),
        };
        let ancestors = evaluator.ancestors(class);
        let owners = ancestors.iter().skip(skipped).filter_map(Type::symbol);
        let accessor = owners.flat_map(|owner| program.children_named(owner, name)).find(|&it| {
            let decl = program.decl(it);
            decl.kind == DeclKind::Function && decl.is(MembersByName::SETTER) == is_written
        });
        found.extend(
            accessor.filter(|&it| program.decl(it).is(Flags::GETTER) && !program.is_library(it)),
        );
    }
    found.dedup();
    found
}
