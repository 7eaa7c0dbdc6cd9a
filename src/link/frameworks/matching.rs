//! Finds the rules that hold for a call or a declaration.
//!
//! Working out whole names is slow, and nearly all calls have no rule. So a call's last name is
//! looked at first.

use std::rc::Rc;

use super::Reader;
use super::values::{Calls, Value};
use crate::facts::{DeclKind, Expr, ExprId, Flags, Name};
use crate::lang::frameworks::{Key, Kind, Rule, Subject, Template, parts};
use crate::semantics::{Call, Symbol, Type};

/// A rule, with the call or declaration that it holds for.
#[derive(Clone)]
pub(super) struct Match<'p> {
    pub rule: &'p Rule,
    /// The whole name that it has matched.
    pub name: Rc<str>,
    /// The call, or the annotation.
    pub call: Option<Value>,
    /// What is declared or annotated.
    pub declaration: Option<Symbol>,
    /// Only the last name is known to match, since the receiver has no type.
    pub is_presumed: bool,
}

impl Match<'_> {
    /// Whether the rule says what the call does, so that its callee's body need not be read.
    /// A `schedule` only says when.
    pub fn replaces_body(&self) -> bool {
        self.rule.kind != Kind::Schedule
    }
}

impl<'p> Reader<'_, 'p> {
    /// Whether `call` is written so that a rule may hold for it. It is quick.
    pub fn may_match(&mut self, call: Call) -> bool {
        let (facts, callee) = (self.program.facts(call.source), self.evaluator.call_parts(call).0);
        let name = facts.last_name(callee);
        if self.rules.naming(Subject::Call, name).next().is_some() {
            return true;
        }
        match (facts.receiver(callee), facts.expr(callee)) {
            (Some(receiver), _) => {
                self.has_open_ended_calls && self.has_open_ended_rule(call, receiver)
            }
            // `test.each(table)(title, body)`.
            (_, Expr::Call { .. }) => self.may_match(Call { expr: callee, ..call }),
            _ if self.renamed_imports.contains(&name) => true,
            // A class goes by the names of its ancestors too.
            _ if self.is_dynamic => {
                match self.evaluator.resolve(call).callees.first().map(|it| &it.written) {
                    Some(ty @ Type::Meta(_)) => {
                        self.class_of(ty).is_some_and(|it| self.has_outside_ancestor(it))
                    }
                    _ => false,
                }
            }
            _ => false,
        }
    }

    fn has_outside_ancestor(&mut self, class: Symbol) -> bool {
        self.evaluator
            .ancestors(&Type::This(class))
            .iter()
            .any(|it| matches!(it, Type::External(..)))
    }

    fn has_open_ended_rule(&mut self, call: Call, receiver: ExprId) -> bool {
        let ty = self.evaluator.value(call.source, receiver);
        let owner = match ty.bare() {
            Type::External(name, _) => name.as_str(),
            Type::Unknown => self.program.facts(call.source).last_name(receiver).as_str(),
            _ => ty.symbol().map_or("", |it| self.program.decl(it).name.as_str()),
        };
        !owner.is_empty()
            && self.rules.open_ended(Subject::Call).any(|it| it.may_match_owner(owner))
    }

    pub fn matches(&mut self, call: &Value) -> Vec<Match<'p>> {
        self.matches_as(Subject::Call, call, None)
    }

    pub fn first_match(&mut self, call: &Value, kinds: &[Kind]) -> Option<Match<'p>> {
        self.matches(call).into_iter().find(|it| kinds.contains(&it.rule.kind))
    }

    pub fn annotation_matches(&mut self, symbol: Symbol) -> Vec<Match<'p>> {
        let mut all = Vec::new();
        for annotation in self.annotations(symbol) {
            let name = self.facts(&annotation).last_name(self.callee(&annotation).expr);
            if self.rules.naming(Subject::Annotation, name).next().is_some()
                || self.renamed_imports.contains(&name)
            {
                all.extend(self.matches_as(Subject::Annotation, &annotation, Some(symbol)));
            }
        }
        all
    }

    fn matches_as(
        &mut self,
        subject: Subject,
        call: &Value,
        declaration: Option<Symbol>,
    ) -> Vec<Match<'p>> {
        let (mut names, rules) = (self.call_names(call), self.rules);
        names.extend(self.names_through_parameter(call));
        let place = declaration.unwrap_or(call.source.symbol(call.owner));
        let matched = |rule, name: &Rc<str>, is_presumed| Match {
            rule,
            name: name.clone(),
            call: Some(call.clone()),
            declaration,
            is_presumed,
        };
        let named = rules
            .matching(subject, &names)
            .into_iter()
            .map(|(rule, name)| matched(rule, name, false));
        let found = self.applicable(named.collect(), place);
        if !found.is_empty() {
            return found;
        }
        let name = self.facts(call).last_name(self.callee(call).expr);
        let presumed = rules.naming(subject, name).filter(|rule| self.may_presume(rule, call));
        let presumed = presumed.map(|rule| matched(rule, &name.as_str().into(), true)).collect();
        self.applicable(presumed, place)
    }

    /// A router or a native module is often a parameter with no type. What is registered on it has no
    /// effect unless the assembly finds a real one behind it. A decorator such as `@app.get("/items")`
    /// can be nothing but a route, whatever `app` is.
    fn may_presume(&mut self, rule: &Rule, call: &Value) -> bool {
        let has_path =
            rule.kind == Kind::Route && !rule.templates(Key::Path).all(Template::is_literal);
        let is_routing = self.is_dynamic && (has_path || rule.kind == Kind::Mount);
        let Some(receiver) =
            self.receiver(call).filter(|_| is_routing || rule.kind == Kind::Export)
        else {
            return false;
        };
        let is_parameter = |this: &mut Self| {
            let origins = this.origins(&receiver, Calls::Stop);
            matches!(&origins[..], [only] if matches!(this.expr(only), Expr::Parameter { .. }))
        };
        is_routing && rule.subject == Subject::Annotation
            || !self.type_of(&receiver).is_known() && is_parameter(self)
            || !is_routing && self.callees(call).is_empty()
    }

    pub fn declaration_matches(&mut self, symbol: Symbol) -> Vec<Match<'p>> {
        let (decl, rules) = (self.program.decl(symbol), self.rules);
        let is_export = decl.kind == DeclKind::Import && !decl.is(Flags::FILE_LOCAL);
        if !is_export && !matches!(decl.kind, DeclKind::Function | DeclKind::Variable)
            || !self.may_be_named(symbol, decl.name)
        {
            return Vec::new();
        }
        let names = self.declaration_names(symbol);
        let all =
            rules.matching(Subject::Declaration, &names).into_iter().map(|(rule, name)| Match {
                rule,
                name: name.clone(),
                call: None,
                declaration: Some(symbol),
                is_presumed: false,
            });
        self.applicable(all.collect(), symbol)
    }

    fn may_be_named(&mut self, symbol: Symbol, name: Name) -> bool {
        let rules = self.rules;
        if rules.naming(Subject::Declaration, name).next().is_some() {
            return true;
        }
        let mut open =
            rules.open_ended(Subject::Declaration).filter(|it| it.matches_last(name.as_str()));
        let mut owners = None;
        open.any(|pattern| {
            pattern.has_any_owner() || {
                let owners = owners.get_or_insert_with(|| {
                    self.class_around(symbol).map(|it| self.class_names(it))
                });
                owners.iter().flatten().any(|owner| pattern.may_match_owner(owner))
            }
        })
    }

    /// Those whose conditions hold at `place`. Of the rules that shape a URL, only the first of a kind
    /// counts, so that a narrow one can stand before a wide one.
    fn applicable(&mut self, all: Vec<Match<'p>>, place: Symbol) -> Vec<Match<'p>> {
        let path = self.program.relative(&self.program.source(place.source).path);
        let mut kept: Vec<Match<'p>> = Vec::new();
        for found in all {
            let rule = found.rule;
            let is_exclusive = matches!(
                rule.kind,
                Kind::Route | Kind::Router | Kind::Mount | Kind::Request | Kind::Client
            );
            if is_exclusive && kept.iter().any(|it| it.rule.kind == rule.kind)
                || !rule.applies_in(path)
            {
                continue;
            }
            if rule.has(Key::Within) || rule.has(Key::NotWithin) {
                let program = self.program;
                let classes =
                    program.outwards(place).filter(|&it| program.decl(it).kind == DeclKind::Type);
                let around = Vec::from_iter(classes.flat_map(|it| self.annotation_names(it)));
                if rule.has(Key::Within) != rule.lists(Key::Within, &around)
                    || rule.lists(Key::NotWithin, &around)
                    || found.call.is_none()
                        && rule.has(Key::NotWithin)
                        && rule.lists(Key::NotWithin, &self.annotation_names(place))
                {
                    continue;
                }
            }
            kept.push(found);
        }
        kept
    }

    /// Whether some rule of one of `kinds` is about the members of something with one of `names`.
    pub fn has_rule_for_members(&self, kinds: &[Kind], names: &[Rc<str>]) -> bool {
        let owners = Vec::from_iter(names.iter().map(|it| parts(it)));
        let patterns =
            self.rules.all().filter(|it| kinds.contains(&it.kind)).flat_map(|it| &it.patterns);
        let mut specific = patterns.filter(|it| !it.has_any_owner());
        !owners.is_empty()
            && specific.any(|pattern| owners.iter().any(|owner| pattern.matches_owner(owner)))
    }
}
