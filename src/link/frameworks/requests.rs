//! Requests, with the base URL and the application that their client was made for.

use super::matching::Match;
use super::texts::product;
use super::values::{Calls, Found, Value};
use super::{Applier, Reader};
use crate::facts::{Expr, Flags};
use crate::graph::channels::url::{BY_NAME, HOLE, Url};
use crate::graph::channels::{Fact, Request, RouterId};
use crate::lang::frameworks::{Key, Kind};

#[derive(Default)]
struct Client {
    bases: Vec<String>,
    app: Option<RouterId>,
}

impl Reader<'_, '_> {
    fn client(&mut self, value: &Value, channel: &str) -> Client {
        let origins = self.origins(value, Calls::Enter);
        let made = origins.iter().find(|it| matches!(self.expr(it), Expr::Call { .. }));
        let Some(origin) = made.or(origins.first()).cloned() else {
            return Client::default();
        };
        if !matches!(self.expr(&origin), Expr::Call { .. }) {
            // Whoever made it may have given it a base.
            let is_given = matches!(self.expr(&origin), Expr::Parameter { .. })
                || self.variable(&origin).is_some();
            let may_have_base = self
                .rules
                .all()
                .any(|it| it.kind == Kind::Client && it.channel == channel && it.has(Key::Prefix));
            return Client {
                bases: Vec::from_iter((is_given && may_have_base).then(|| HOLE.into())),
                app: None,
            };
        }
        match (self.first_match(&origin, &[Kind::Client]), self.receiver(&origin)) {
            (Some(made), _) => {
                Client { bases: self.main_texts(&made, Key::Prefix), app: self.app(&made) }
            }
            (None, Some(receiver)) => self.client(&receiver, channel),
            (None, None) => Client::default(),
        }
    }

    fn app(&mut self, matched: &Match<'_>) -> Option<RouterId> {
        let Found::Value(app) = self.select(matched, Key::App).pop()? else { return None };
        if let [only] = self.objects(&app)[..] { Some(only) } else { None }
    }
}

impl Applier<'_, '_> {
    pub(super) fn apply_request(&mut self, matched: &Match<'_>) {
        let paths = self.reader.main_texts(matched, Key::Path);
        if !self.is_for_this_site(matched) {
            return;
        }
        let reader = &mut self.reader;
        // A wrapper's URL is worked out for each of its callers.
        let is_wrapper = reader.has_met_parameter
            && !reader.program.decl(self.source.symbol(self.owner)).is(Flags::ENTRY);
        let object = matched
            .call
            .as_ref()
            .map(|it| reader.receiver(it).unwrap_or_else(|| reader.callee(it)));
        let mut client =
            object.map(|it| reader.client(&it, &matched.rule.channel)).unwrap_or_default();
        client.app = reader.app(matched).or(client.app);
        client.bases.extend(client.bases.is_empty().then(String::new));
        let methods = reader.methods(matched);
        for path in paths {
            let urls = match path.strip_prefix(BY_NAME) {
                Some(name) => {
                    vec![format!("{BY_NAME}{}", name.split(['?', HOLE]).next().unwrap_or(name))]
                }
                None if path.contains("://") || path.starts_with(HOLE) => vec![path],
                None => {
                    let bases = client.bases.iter().map(|it| it.trim_end_matches('/').to_owned());
                    product(&[bases.collect(), vec![format!("/{}", path.trim_start_matches('/'))]])
                }
            };
            for url in urls.into_iter().filter(|it| {
                (Url::parse(it).is_some() || !is_wrapper) && (client.app.is_some() || is_local(it))
            }) {
                for method in &methods {
                    let request =
                        Request { method: (*method).to_owned(), url: url.clone(), app: client.app };
                    self.senders(matched)
                        .into_iter()
                        .for_each(|it| self.add(Some(it), Fact::Request(request.clone())));
                }
            }
        }
    }
}

/// Whether the host of `url`, if it has one, may be the tree's own server and not somebody else's.
fn is_local(url: &str) -> bool {
    let host = url
        .split_once("://")
        .map_or("", |it| it.1)
        .split(['/', ':', '?'])
        .next()
        .unwrap_or_default();
    let is_reserved = [".localhost", ".local", ".test"].iter().any(|it| host.ends_with(it));
    !host.contains('.') || is_reserved || matches!(host, "127.0.0.1" | "0.0.0.0")
}
