//! Routes and their handlers, which may be functions or classes.

use std::rc::Rc;

use super::Applier;
use super::handlers::Handler;
use super::matching::Match;
use super::texts::method_in;
use super::values::{Calls, Found};
use crate::facts::{DeclKind, Expr, Name};
use crate::graph::channels::url;
use crate::graph::channels::{Fact, Route};
use crate::lang::frameworks::{Key, Kind, Subject};
use crate::semantics::{Symbol, Target};

/// One function that serves a registration, with what a class's rule adds to that.
struct Endpoint {
    function: Target,
    /// It takes the place of the registration's.
    method: Option<&'static str>,
    path: String,
    name: String,
    is_middleware: bool,
}

impl Endpoint {
    fn plain(function: Target, is_middleware: bool) -> Endpoint {
        Endpoint { function, method: None, path: String::new(), name: String::new(), is_middleware }
    }
}

impl<'p> Applier<'_, 'p> {
    pub(super) fn apply_route(&mut self, matched: &Match<'p>) {
        if self.has_router_for_handler(matched) {
            return self.apply_mount(matched, Key::Path);
        }
        // On a class, `@RequestMapping("/pets")` only gives the methods a prefix.
        if matched.declaration.is_some_and(|it| self.reader.program.decl(it).kind == DeclKind::Type)
            && matched.call.as_ref().is_some_and(|it| self.reader.receiver(it).is_none())
        {
            return self.apply_router(matched, Key::Path);
        }
        let mut paths = self.reader.main_texts(matched, Key::Path);
        paths.retain(|it| !matched.is_presumed || it.starts_with('/'));
        let endpoints = if paths.is_empty() { Vec::new() } else { self.endpoints(matched) };
        if endpoints.is_empty() || !self.is_for_this_site(matched) {
            return;
        }
        let name = self.reader.selected_texts(matched, Key::Name).pop().unwrap_or_default();
        let (methods, routers) = (self.reader.methods(matched), self.own_routers(matched));
        for written in &paths {
            // Go writes the method in front: `GET /items`.
            let in_front = written.split_once(' ').filter(|it| method_in(it.0) == it.0);
            let (methods, path) = in_front
                .map_or((methods.clone(), &**written), |it| (vec![method_in(it.0)], it.1.trim()));
            for endpoint in &endpoints {
                let path = if endpoint.path.is_empty() {
                    path.to_owned()
                } else {
                    url::joined([path, &endpoint.path])
                };
                for method in endpoint.method.map_or(methods.clone(), |it| vec![it]) {
                    for &router in &routers {
                        let route = Route {
                            router,
                            channel: matched.rule.channel.clone(),
                            method: method.to_owned(),
                            path: path.clone(),
                            name: format!("{name}{}", endpoint.name),
                            is_middleware: endpoint.is_middleware,
                            ignores_case: matched.rule.has(Key::IgnoreCase),
                            is_presumed: matched.is_presumed && matched.declaration.is_none(),
                        };
                        self.add(Some(endpoint.function), Fact::Route(route));
                    }
                }
            }
        }
    }

    /// `path("polls/", include(…))`.
    fn has_router_for_handler(&mut self, matched: &Match<'_>) -> bool {
        let reader = &mut self.reader;
        reader.select(matched, Key::Router).iter().any(|found| {
            let Found::Value(value) = found else { return false };
            let items = reader.items(value, Calls::Enter);
            items.iter().any(|it| {
                matches!(reader.expr(it), Expr::Call { .. })
                    && reader.first_match(it, &[Kind::Mount, Kind::Route]).is_some()
            })
        })
    }

    fn endpoints(&mut self, matched: &Match<'p>) -> Vec<Endpoint> {
        let written = self.written_handlers(matched);
        let mut endpoints = Vec::new();
        for handler in Vec::from_iter(written.iter().flat_map(|it| self.reader.handlers(it))) {
            match handler {
                Handler::Class(class) => endpoints.extend(self.class_endpoints(matched, class)),
                Handler::Function(function) => {
                    endpoints.extend(self.function_endpoints(matched, function))
                }
                Handler::Closure(source, place) => {
                    endpoints.push(Endpoint::plain(Target::Closure(source, place), false))
                }
            }
        }
        if endpoints.is_empty() && !matched.is_presumed {
            let name = written.last().and_then(|it| self.outside_handler_name(it));
            endpoints.extend(name.map(|it| Endpoint::plain(self.stand_in(it, &[]), false)));
        }
        let mut middleware = self.reader.select(matched, Key::Middleware);
        middleware.retain(|_| !endpoints.is_empty());
        for handler in middleware.iter().flat_map(|it| self.reader.handlers(it)) {
            let new =
                handler.target().filter(|&it| endpoints.iter().all(|known| known.function != it));
            endpoints.extend(new.map(|it| Endpoint::plain(it, true)));
        }
        endpoints
    }

    /// An annotation may say which methods it takes, as `@api_view(["POST"])` does.
    fn function_endpoints(&mut self, route: &Match<'p>, function: Symbol) -> Vec<Endpoint> {
        let mut annotations = self.reader.annotation_matches(function).into_iter();
        let view = annotations
            .find(|it| it.rule.kind == Kind::View && it.rule.channel == route.rule.channel);
        let endpoint =
            |method| Endpoint { method, ..Endpoint::plain(Target::Declared(function), false) };
        match view {
            Some(view) => self.reader.methods(&view).into_iter().map(Some).map(endpoint).collect(),
            None => vec![endpoint(None)],
        }
    }

    /// What to call a handler that is not in the tree. A parameter is left to whoever passes it.
    fn outside_handler_name(&mut self, handler: &Found) -> Option<Name> {
        let Found::Value(value) = handler else { return None };
        let origin = self.reader.origins(value, Calls::Stop).pop()?;
        let named = match self.reader.expr(&origin) {
            Expr::Call { .. } => self.reader.callee(&origin),
            Expr::Name { .. } | Expr::Member { .. } => origin,
            _ => return None,
        };
        let facts = self.reader.facts(&named);
        let names = facts
            .receiver(named.expr)
            .into_iter()
            .chain([named.expr])
            .map(|it| facts.last_name(it));
        let names = Vec::from_iter(names.map(Name::as_str).filter(|it| !it.is_empty()));
        Some(Name::new(&names.join("."))).filter(|it| !it.is_empty())
    }

    /// The methods of `class` that the `view` rules of the route's channel name.
    fn class_endpoints(&mut self, route: &Match<'p>, class: Symbol) -> Vec<Endpoint> {
        let (program, class_name) = (self.reader.program, self.reader.program.decl(class).name);
        let is_view =
            |it: &Match<'_>| it.rule.kind == Kind::View && it.rule.channel == route.rule.channel;
        let (mut views, mut hooks) = (Vec::new(), Vec::new());
        let (methods, owners) = (self.reader.methods_of(class), self.reader.class_names(class));
        for &method in &methods {
            let name = program.decl(method).name;
            // A mixin's method is named by the class that takes it in.
            let names = Vec::from_iter(owners.iter().map(|it| Rc::from(format!("{it}.{name}"))));
            let by_name = self.reader.rules.matching(Subject::Declaration, &names).into_iter();
            let by_name = by_name.map(|(rule, name)| Match {
                rule,
                name: Rc::clone(name),
                call: None,
                declaration: Some(method),
                is_presumed: false,
            });
            let matches = Vec::from_iter(by_name.chain(self.reader.annotation_matches(method)));
            let before = views.len();
            views.extend(
                matches
                    .iter()
                    .filter(|it| is_view(it))
                    .map(|it| (Target::Declared(method), it.clone())),
            );
            if views.len() == before && matches.iter().any(|it| it.rule.kind == Kind::Hook) {
                hooks.push(Target::Declared(method));
            }
        }
        for rule in self.reader.rules.all().filter(|it| it.lists(Key::SuppliedBy, &owners)) {
            let name = rule.patterns[0].last_name().unwrap_or_default();
            let supplied = Match {
                rule,
                name: name.into(),
                call: None,
                declaration: Some(class),
                is_presumed: false,
            };
            if is_view(&supplied)
                && methods.iter().all(|&it| program.decl(it).name.as_str() != name)
            {
                views.push((
                    self.stand_in(Name::new(&format!("{class_name}.{name}")), &hooks),
                    supplied,
                ));
            }
        }
        let mut endpoints = Vec::new();
        for (function, view) in &views {
            let path = self.reader.main_texts(view, Key::Path).pop().unwrap_or_default();
            let name = self
                .reader
                .selected_texts(view, Key::Name)
                .pop()
                .unwrap_or_default()
                .replace('_', "-");
            let own_methods = match view.rule.has(Key::Method) {
                true => Vec::from_iter(self.reader.methods(view).into_iter().map(Some)),
                false => vec![None],
            };
            for method in own_methods {
                let all =
                    std::iter::once((*function, false)).chain(hooks.iter().map(|&it| (it, true)));
                endpoints.extend(all.map(|(function, is_middleware)| Endpoint {
                    function,
                    method,
                    path: path.clone(),
                    name: name.clone(),
                    is_middleware,
                }));
            }
        }
        if endpoints.is_empty() {
            endpoints.push(Endpoint::plain(self.stand_in(class_name, &hooks), false));
        }
        endpoints
    }
}
