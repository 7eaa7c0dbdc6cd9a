//! Applies the [rules of frameworks](crate::lang::frameworks) to one source.
//!
//! It yields [`Record`]s of what the source says: this is a route, this requests that URL. The graph's
//! assembly joins them with those of other files. No framework is named here.

mod handlers;
mod matching;
mod messages;
mod names;
mod requests;
mod roles;
mod routers;
mod routes;
mod schedules;
mod selecting;
mod texts;
mod values;
mod wrappers;

use rustc_hash::{FxHashMap, FxHashSet};

use self::handlers::Handler;
use self::matching::Match;
use self::names::Names;
use self::values::{Found, MAX_STEPS, Value};
use super::Linker;
use super::timing::Scheduled;
use crate::facts::{DeclId, DeclKind, Expr, Name, Position, Site, SiteKind};
use crate::graph::channels::{Fact, Record, RouterId};
use crate::graph::{Confidence, EdgeKind, Reason, Tags, Timing};
use crate::lang::frameworks::{Key, Kind, RuleSet, Subject};
use crate::semantics::{Evaluator, Link, Program, SourceId, Symbol, Target, Type};

/// What the rules have found in one source.
#[derive(Default)]
pub(super) struct Findings {
    pub records: Vec<Record<Target>>,
    /// The functions that stand for handlers outside the tree, each with its line.
    pub stand_ins: Vec<(Name, u32)>,
    pub scheduled: Vec<Scheduled>,
    links: Vec<Link>,
}

/// Answers questions about values, on behalf of rules.
struct Reader<'e, 'p> {
    program: &'p Program<'p>,
    evaluator: &'e mut Evaluator<'p>,
    rules: &'p RuleSet,
    is_dynamic: bool,
    has_open_ended_calls: bool,
    /// The names under which the source imports something that is called otherwise.
    renamed_imports: FxHashSet<Name>,
    steps_left: u32,
    /// Whether a wrapper's parameter was traded for what the site passes.
    has_used_argument: bool,
    /// Whether some text was left open because it is a parameter, which callers fill in.
    has_met_parameter: bool,
    classes: FxHashMap<Symbol, Names>,
    globs: FxHashMap<SourceId, Names>,
    leads: FxHashMap<(Symbol, usize), Vec<&'p Site>>,
}

/// Turns matches into findings, one site or declaration at a time.
struct Applier<'e, 'p> {
    reader: Reader<'e, 'p>,
    source: SourceId,
    /// Where the site or declaration in hand stands.
    owner: DeclId,
    position: Position,
    /// That of the site in hand, and of the rule that is being applied to it.
    timing: Timing,
    findings: Findings,
    routers_used: FxHashSet<RouterId>,
    mounts: FxHashSet<(RouterId, RouterId, String)>,
    titled: Vec<roles::Titled>,
}

impl<'p> Linker<'p> {
    pub(super) fn link_frameworks(&mut self, rules: &'p RuleSet) {
        let (source, facts) = (self.source, self.facts());
        let (findings, routers_used, mounts, titled) = Default::default();
        let reader = Reader::new(self.of_tree_alone(), source, rules);
        let mut applier = Applier {
            reader,
            source,
            owner: DeclId::FILE,
            position: (1, 0),
            timing: Timing::Now,
            findings,
            routers_used,
            mounts,
            titled,
        };
        let has_wrappers = rules.all().any(|it| it.kind == Kind::Request);
        for site in
            facts.sites().iter().filter(|it| matches!(it.kind, SiteKind::Call | SiteKind::Literal))
        {
            let call = applier.start_at(site);
            if !applier.apply_to_call(&call) && has_wrappers {
                applier.look_through(&call);
            }
        }
        facts.decls().for_each(|(id, _)| applier.apply_to_declaration(source.symbol(id)));
        applier.title_tests();
        if !applier.routers_used.is_empty() {
            facts.sites().iter().for_each(|site| applier.follow_router(site));
        }
        self.findings = applier.findings;
        self.adopt_findings();
    }

    fn adopt_findings(&mut self) {
        for record in &self.findings.records {
            let is_middleware = matches!(&record.fact, Fact::Route(route) if route.is_middleware);
            match record.function {
                Some(Target::Closure(source, place)) if source == self.source && !is_middleware => {
                    self.escaped.insert(place);
                }
                _ => {}
            }
        }
        for link in std::mem::take(&mut self.findings.links) {
            if !matches!(link.callee, Target::Unresolved(name) if !self.has_candidate(name)) {
                self.links.push(link);
            }
        }
    }

    /// Whether a type or extension has an outside base, and no rule lists the methods that are called
    /// on a subclass of that.
    pub(super) fn has_base_without_rules(&mut self, owner: Symbol, rules: &'p RuleSet) -> bool {
        let source = self.source;
        let inherited = super::overrides::inherited(self.of_tree_alone(), owner);
        let mut reader = Reader::bare(self.of_tree_alone(), source, rules);
        inherited.iter().filter(|it| matches!(it, Type::External(..))).any(|base| {
            let names = reader.outside_type_names(source, base);
            !reader.has_rule_for_members(&[Kind::Hook], &names)
        })
    }
}

impl<'e, 'p> Reader<'e, 'p> {
    fn new(
        evaluator: &'e mut Evaluator<'p>,
        source: SourceId,
        rules: &'p RuleSet,
    ) -> Reader<'e, 'p> {
        let imports = evaluator.program.facts(source).decls().map(|it| it.1);
        let renamed = imports.filter(|it| it.kind == DeclKind::Import && it.name != it.label);
        Reader {
            renamed_imports: renamed.map(|it| it.name).collect(),
            ..Reader::bare(evaluator, source, rules)
        }
    }

    /// One that is asked about no call.
    fn bare(
        evaluator: &'e mut Evaluator<'p>,
        source: SourceId,
        rules: &'p RuleSet,
    ) -> Reader<'e, 'p> {
        let program = evaluator.program;
        let (renamed_imports, classes, globs, leads) = Default::default();
        Reader {
            program,
            evaluator,
            rules,
            is_dynamic: program.rules(source).options().is_dynamic,
            has_open_ended_calls: rules.open_ended(Subject::Call).next().is_some(),
            renamed_imports,
            steps_left: MAX_STEPS,
            has_used_argument: false,
            has_met_parameter: false,
            classes,
            globs,
            leads,
        }
    }
}

impl<'p> Applier<'_, 'p> {
    fn start_at(&mut self, site: &Site) -> Value {
        (self.owner, self.position, self.reader.steps_left) =
            (site.owner, site.position(), MAX_STEPS);
        self.timing = site.timing;
        Value {
            source: self.source,
            expr: site.expr,
            owner: site.owner,
            position: site.position(),
            frame: None,
        }
    }

    /// Returns whether any rule stands for the body of what `call` runs.
    fn apply_to_call(&mut self, call: &Value) -> bool {
        let matches =
            if self.reader.may_match(call.call()) { self.reader.matches(call) } else { Vec::new() };
        matches.iter().for_each(|it| self.apply(it));
        matches.iter().any(|it| !it.is_presumed && it.replaces_body())
    }

    fn apply_to_declaration(&mut self, symbol: Symbol) {
        let (program, decl) = (self.reader.program, self.reader.program.decl(symbol));
        let function =
            program.outwards(symbol).find(|&it| program.decl(it).kind == DeclKind::Function);
        (self.owner, self.position) = (function.map_or(DeclId::FILE, |it| it.decl), (decl.line, 0));
        (self.timing, self.reader.steps_left) = (Timing::Now, MAX_STEPS);
        let mut matches = self.reader.annotation_matches(symbol);
        matches.extend(self.reader.declaration_matches(symbol));
        for matched in matches {
            if !matched.rule.has(Key::EachMember) {
                self.apply(&matched);
                continue;
            }
            for member in
                program.children(symbol).filter(|&it| program.decl(it).kind == DeclKind::Function)
            {
                (self.position, self.reader.steps_left) =
                    ((program.decl(member).line, 0), MAX_STEPS);
                self.apply(&Match { declaration: Some(member), ..matched.clone() });
            }
        }
    }

    fn apply(&mut self, matched: &Match<'p>) {
        (self.reader.has_used_argument, self.reader.has_met_parameter) = (false, false);
        let is_in_wrapper = matched.call.as_ref().is_some_and(|it| it.frame.is_some());
        let of_site = self.timing;
        self.timing = of_site.max(matched.rule.timing);
        match matched.rule.kind {
            Kind::Route => self.apply_route(matched),
            Kind::Request => self.apply_request(matched),
            Kind::Listen => self.apply_listen(matched),
            Kind::Send => self.apply_send(matched),
            Kind::Test | Kind::Suite => self.apply_test(matched),
            // The wrapper's own file says the rest.
            _ if is_in_wrapper => {}
            Kind::Router => self.apply_router(matched, Key::Prefix),
            Kind::Mount => self.apply_mount(matched, Key::Prefix),
            Kind::Prefix => {
                for prefix in self.reader.main_texts(matched, Key::Prefix) {
                    self.add(None, Fact::Prefix { channel: matched.rule.channel.clone(), prefix });
                }
            }
            Kind::Runs => self.apply_runs(matched),
            Kind::Schedule => self.apply_schedule(matched),
            Kind::Hook => self.apply_mark(matched, Tags::HOOK),
            Kind::Command => self.apply_mark(matched, Tags::ENTRY),
            Kind::Alias => self.apply_mark(matched, Tags::empty()),
            Kind::Export => self.apply_export(matched),
            // These are asked for by other rules.
            Kind::View | Kind::Client | Kind::Text => {}
        }
        self.timing = of_site;
    }

    /// Whether what has been read of the match depends on the site. If it does not, and it lies in a
    /// wrapper, then the wrapper's own file has found it.
    fn is_for_this_site(&self, matched: &Match<'_>) -> bool {
        self.reader.has_used_argument || matched.call.as_ref().is_none_or(|it| it.frame.is_none())
    }

    /// What the rule selects as its handler, or else what it is declared on.
    fn written_handlers(&mut self, matched: &Match<'_>) -> Vec<Found> {
        match matched.rule.has(Key::Handler) {
            true => self.reader.select(matched, Key::Handler),
            false => Vec::from_iter(matched.declaration.map(Found::Declared)),
        }
    }

    /// The functions that the rule's handler stands for. For a class, they are its constructors and
    /// the rule's `members`.
    fn functions(&mut self, matched: &Match<'_>) -> Vec<Target> {
        let (written, reader) = (self.written_handlers(matched), &mut self.reader);
        let mut functions = Vec::new();
        for handler in Vec::from_iter(written.iter().flat_map(|it| reader.handlers(it))) {
            match handler {
                Handler::Class(class)
                    if matched.rule.kind == Kind::Hook || !matched.rule.members.is_empty() =>
                {
                    let members = reader.class_members(class, &matched.rule.members);
                    functions.extend(members.into_iter().map(Target::Declared));
                }
                _ => functions.extend(handler.target()),
            }
        }
        functions
    }

    /// Who sends what the rule finds: the function around a call, or the one that is annotated. For a
    /// class it is the constructors, and for a field the functions that call something on it.
    fn senders(&mut self, matched: &Match<'_>) -> Vec<Target> {
        let (program, source) = (self.reader.program, self.source);
        let subject = matched.declaration.unwrap_or(source.symbol(self.owner));
        let (facts, decl) = (program.facts(source), program.decl(subject));
        let mut senders = match decl.kind {
            DeclKind::Type => self.reader.constructors(subject),
            DeclKind::Variable => {
                let uses = facts.sites().iter().filter(|site| {
                    let Expr::Call { callee, .. } = facts.expr(site.expr) else { return false };
                    let receiver =
                        facts.receiver(callee).filter(|&it| facts.last_name(it) == decl.name);
                    receiver.is_some_and(|it| {
                        self.reader.evaluator.variable(source, it) == Some(subject)
                    })
                });
                uses.map(|site| source.symbol(site.owner)).collect()
            }
            _ => vec![subject],
        };
        senders.dedup();
        senders.into_iter().map(Target::Declared).collect()
    }

    fn add(&mut self, function: Option<Target>, fact: Fact) {
        let ((line, byte_column), timing) = (self.position, self.timing);
        self.findings.records.push(Record { function, line, byte_column, timing, fact });
    }

    fn mark(&mut self, function: Target, tags: Tags, alias: &str) {
        self.add(Some(function), Fact::Mark { tags: tags.bits(), alias: alias.to_owned() });
    }

    /// Links the function around the site to `callee`, which the framework runs because of `cause`.
    fn refer(&mut self, callee: Target, confidence: Confidence, cause: &str) {
        let (line, byte_column) = self.position;
        self.findings.links.push(Link {
            caller: Target::Declared(self.source.symbol(self.owner)),
            callee,
            line,
            byte_column,
            kind: EdgeKind::Reference,
            confidence,
            timing: self.timing,
            reason: Reason::RunByFramework,
            note: Name::new(cause.rsplit(['.', ':']).next().unwrap_or(cause)),
            receiver: Name::EMPTY,
        });
    }

    /// A function at the site, for a handler that has none in the tree. It leads to `callees`.
    fn stand_in(&mut self, name: Name, callees: &[Target]) -> Target {
        let function = Target::Generated(self.source, name);
        if self.findings.stand_ins.iter().all(|it| it.0 != name) {
            self.findings.stand_ins.push((name, self.position.0));
            for &callee in callees {
                self.refer(callee, Confidence::Likely, name.as_str());
                if let Some(link) = self.findings.links.last_mut() {
                    (link.caller, link.timing) = (function, Timing::Now);
                }
            }
        }
        function
    }
}
