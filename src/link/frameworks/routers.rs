//! Which router a value is, and what a file says of its routers: their prefixes and their mounts.

use xxhash_rust::xxh3::xxh3_64;

use super::handlers::Handler;
use super::matching::Match;
use super::texts::is_unknown;
use super::values::{Calls, Found, Value};
use super::{Applier, Reader};
use crate::facts::{DeclKind, Expr, Flags, Passing, Site, SiteKind};
use crate::graph::channels::{Fact, Holder, RouterId};
use crate::lang::frameworks::{Key, Kind};
use crate::semantics::{SourceId, Symbol, Type};

impl Reader<'_, '_> {
    pub fn router_id(&self, source: SourceId, holder: Holder) -> RouterId {
        self.depend_on_facts(source);
        RouterId { file: xxh3_64(self.program.source(source).path.as_bytes()), holder }
    }

    pub fn declared_id(&self, symbol: Symbol) -> RouterId {
        self.router_id(symbol.source, Holder::Declaration(symbol.decl.index() as u32))
    }

    pub fn call_id(&self, call: &Value) -> RouterId {
        self.router_id(call.source, Holder::Call(call.expr.index() as u32))
    }

    /// A function stands for the router that it is passed first.
    pub fn parameter_id(&self, function: Symbol, position: usize) -> RouterId {
        self.router_id(
            function.source,
            Holder::Parameter(function.decl.index() as u32, position as u32),
        )
    }

    /// The objects that `value` may be. A module or a class is none.
    pub fn objects(&mut self, value: &Value) -> Vec<RouterId> {
        let mut objects = Vec::new();
        for origin in self.origins(value, Calls::Enter) {
            match self.expr(&origin) {
                Expr::Call { .. } => objects.extend(self.result_objects(&origin)),
                Expr::Parameter { .. }
                    if self.facts(&origin).is_parameter(origin.expr)
                        || self.extends_first_parameter(origin.source.symbol(origin.owner))
                        || !self.type_of(&origin).is_known() =>
                {
                    objects.extend(self.parameter_object(&origin));
                }
                _ if let Some(variable) = self.variable(&origin) => {
                    objects.push(self.declared_id(variable))
                }
                Expr::Member { base, .. }
                    if !matches!(self.type_of(&origin), Type::Functions(_)) =>
                {
                    objects.extend(self.objects(&origin.to(base)));
                }
                _ => {
                    let ty = Some(self.type_of(&origin)).filter(|it| !matches!(it, Type::Meta(_)));
                    objects.extend(
                        ty.and_then(|it| self.class_of(&it)).map(|it| self.declared_id(it)),
                    );
                }
            }
        }
        objects
    }

    /// A call on a router gives that router, as `.route(…)` does, unless a rule says that it makes one.
    pub fn result_objects(&mut self, call: &Value) -> Vec<RouterId> {
        let makes_one =
            self.first_match(call, &[Kind::Router]).is_some_and(|it| !it.rule.has(Key::Router));
        let receivers = self.receiver(call).filter(|_| !makes_one).map(|it| self.objects(&it));
        receivers.filter(|it| !it.is_empty()).unwrap_or_else(|| vec![self.call_id(call)])
    }

    fn parameter_object(&mut self, parameter: &Value) -> Option<RouterId> {
        let (facts, source) = (self.facts(parameter), parameter.source);
        let position_in = |all: &[_]| all.iter().position(|&it| it == parameter.expr);
        for place in facts.closures_around(parameter.owner, parameter.position) {
            if let Expr::Closure { signature, .. } =
                facts.expr(facts.closures()[place as usize].expr)
                && let Expr::Signature { parameters, .. } = facts.expr(signature)
                && let Some(position) = position_in(facts.list(parameters))
            {
                return Some(
                    self.router_id(source, Holder::ClosureParameter(place, position as u32)),
                );
            }
        }
        // A field may be given a parameter of the constructor.
        let owner = source.symbol(parameter.owner);
        let mut functions = self.program.outwards(owner).chain(self.constructors(owner));
        functions
            .find_map(|it| Some(self.parameter_id(it, position_in(facts.parameters(it.decl))?)))
    }

    /// The routers that are mounted by passing `value`. It may also be a list of them, a function that
    /// fills one, or a module or its name.
    fn mounted(&mut self, value: &Value) -> Vec<RouterId> {
        let mut routers = Vec::new();
        for item in self.items(value, Calls::Enter) {
            let (facts, source) = (self.facts(&item), item.source);
            let module = match facts.expr(item.expr) {
                Expr::Operation { code, operands }
                    if self.program.rules(source).concatenates(code) =>
                {
                    routers.extend(
                        facts.list(operands).iter().flat_map(|&it| self.mounted(&item.to(it))),
                    );
                    continue;
                }
                Expr::Instance(ty) if let Expr::Text { text, .. } = facts.expr(ty) => {
                    self.module_named(source, text.as_str())
                }
                _ => self.type_of(&item),
            };
            if let Type::Module(module) = module {
                let files = self.program.scopes(module).iter();
                routers.extend(files.map(|it| self.router_id(it.source, Holder::File)));
                continue;
            }
            routers.extend(self.objects(&item));
            // A function that a router's own call is given, as in `scope.configure(fill)`, lies inside that.
            if matches!(facts.expr(item.expr), Expr::Call { .. })
                && self.matches(&item).iter().any(Match::replaces_body)
            {
                continue;
            }
            for handler in self.handlers(&Found::Value(item)) {
                routers.push(match handler {
                    Handler::Function(function) => {
                        self.parameter_id(function, self.receiver_count(function))
                    }
                    Handler::Closure(source, place) => {
                        self.router_id(source, Holder::ClosureParameter(place, 0))
                    }
                    Handler::Class(class) => self.declared_id(class),
                });
            }
        }
        routers.dedup();
        routers
    }

    /// Whether `function` is static and yet has a receiver, as an extension method is.
    fn extends_first_parameter(&self, function: Symbol) -> bool {
        self.program.decl(function).is(Flags::STATIC) && self.receiver_count(function) == 1
    }

    /// 1 if the function's first parameter is `self`.
    pub fn receiver_count(&self, function: Symbol) -> usize {
        let facts = self.program.facts(function.source);
        let first = facts.parameters(function.decl).first().map(|&it| facts.expr(it));
        usize::from(matches!(first, Some(Expr::Parameter { passing: Passing::Receiver, .. })))
    }
}

impl Applier<'_, '_> {
    /// The routers that the call or annotation registers something on.
    pub(super) fn own_routers(&mut self, matched: &Match<'_>) -> Vec<RouterId> {
        let reader = &mut self.reader;
        let routers = match (&matched.call, matched.declaration) {
            (Some(call), None) => reader.result_objects(call),
            (call, declaration) => {
                let receiver = call.as_ref().and_then(|it| reader.receiver(it));
                let objects = receiver.map(|it| reader.objects(&it)).filter(|it| !it.is_empty());
                objects.unwrap_or_else(|| Vec::from_iter(declaration.map(|it| self.router_of(it))))
            }
        };
        self.routers_used.extend(&routers);
        routers
    }

    /// An annotated class is a router, and each of its methods is one inside it.
    fn router_of(&mut self, symbol: Symbol) -> RouterId {
        let reader = &mut self.reader;
        if reader.program.decl(symbol).kind != DeclKind::Function {
            return reader.declared_id(symbol);
        }
        let own = reader.parameter_id(symbol, reader.receiver_count(symbol));
        if let Some(class) = reader.class_around(symbol).map(|it| reader.declared_id(it)) {
            self.add_mount(class, own, "", false);
        }
        own
    }

    pub(super) fn apply_router(&mut self, matched: &Match<'_>, prefix_key: Key) {
        let routers = self.own_routers(matched);
        for prefix in self.reader.main_texts(matched, prefix_key) {
            routers.iter().for_each(|&router| {
                self.add(None, Fact::Router { router, prefix: prefix.clone() })
            });
        }
        // `api.Group("/users")` lies inside `api`.
        let receiver = matched.call.as_ref().and_then(|it| self.reader.receiver(it));
        for parent in receiver.map(|it| self.reader.objects(&it)).unwrap_or_default() {
            routers.iter().for_each(|&child| self.add_mount(parent, child, "", false));
        }
    }

    /// Mounts what the rule selects as its `router`, under the text that it selects as `prefix_key`.
    pub(super) fn apply_mount(&mut self, matched: &Match<'_>, prefix_key: Key) {
        let mut children = Vec::new();
        for found in self.reader.select(matched, Key::Router) {
            if let Found::Value(value) = found {
                children.extend(self.reader.mounted(&value));
            }
        }
        let mut prefixes = self.reader.main_texts(matched, prefix_key);
        // In `app.use(router)`, the first argument is no prefix.
        if matched.rule.templates(Key::Router).any(|it| it.takes_all()) {
            prefixes.retain(|it| !is_unknown(it));
        }
        let replaces = matched.rule.has(Key::ReplacesPrefix) && !prefixes.is_empty();
        prefixes.extend(prefixes.is_empty().then(String::new));
        for parent in self.own_routers(matched) {
            for prefix in &prefixes {
                children.iter().for_each(|&child| self.add_mount(parent, child, prefix, replaces));
            }
        }
    }

    fn add_mount(
        &mut self,
        parent: RouterId,
        child: RouterId,
        prefix: &str,
        replaces_prefix: bool,
    ) {
        if parent != child && self.mounts.insert((parent, child, prefix.to_owned())) {
            self.add(
                None,
                Fact::Mount { parent, child, prefix: prefix.to_owned(), replaces_prefix },
            );
        }
    }

    /// What is registered on a parameter or a field is served by the router that `site` puts there.
    pub(super) fn follow_router(&mut self, site: &Site) {
        let value = self.start_at(site);
        match (site.kind, self.reader.expr(&value)) {
            (SiteKind::Store, Expr::Store { target, value: stored }) => {
                self.follow_store(&value.to(target), &value.to(stored))
            }
            (SiteKind::Call, _) => {
                for function in self.reader.callees(&value) {
                    let parameters = self
                        .reader
                        .program
                        .facts(function.symbol.source)
                        .parameters(function.symbol.decl);
                    let mut pairs =
                        self.reader.evaluator.parameters_by_argument(value.call(), &function);
                    if function.is_bound && self.reader.extends_first_parameter(function.symbol) {
                        pairs.extend(
                            self.reader.receiver(&value).map(|it| (it.expr, parameters[0])),
                        );
                    }
                    for (argument, parameter) in pairs {
                        let position =
                            parameters.iter().position(|&it| it == parameter).unwrap_or_default();
                        for parent in self.routers_in(&value.to(argument)) {
                            self.add_mount(
                                parent,
                                self.reader.parameter_id(function.symbol, position),
                                "",
                                false,
                            );
                        }
                    }
                }
            }
            _ => {}
        }
    }

    fn follow_store(&mut self, target: &Value, stored: &Value) {
        let routers = self.routers_in(stored);
        let holders = if routers.is_empty() { Vec::new() } else { self.reader.objects(target) };
        let is_new = |reader: &mut Reader<'_, '_>, call: &Value| {
            matches!(reader.expr(call), Expr::Call { .. })
                && reader.receiver(call).is_none_or(|it| reader.objects(&it).is_empty())
        };
        let is_new =
            self.reader.origins(stored, Calls::Enter).iter().all(|it| is_new(&mut self.reader, it));
        for holder in holders.into_iter().filter(|it| matches!(it.holder, Holder::Declaration(_))) {
            for &router in &routers {
                // A new router goes wherever its holder is mounted. A group brings its place with it.
                let (parent, child) = if is_new { (holder, router) } else { (router, holder) };
                self.add_mount(parent, child, "", false);
            }
        }
    }

    /// The routers that `value` may be, if it is one.
    fn routers_in(&mut self, value: &Value) -> Vec<RouterId> {
        let reader = &mut self.reader;
        if !reader.facts(value).may_give_function(value.expr) {
            return Vec::new();
        }
        let names = reader.object_names(value);
        let is_router = reader.has_rule_for_members(&[Kind::Route, Kind::Mount], &names);
        let is_untyped = names.is_empty() && matches!(reader.expr(value), Expr::Parameter { .. });
        let mut objects = if is_router || is_untyped { reader.objects(value) } else { Vec::new() };
        objects.retain(|it| is_router || self.routers_used.contains(it));
        objects
    }
}
