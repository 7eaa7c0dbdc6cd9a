//! Turns a source's sites into links: its calls, references and stores.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Linker;
use crate::facts::{DeclKind, Expr, ExprId, FileFacts, Flags, Name, Site, SiteKind};
use crate::graph::{Confidence, EdgeKind, Reason};
use crate::semantics::{Call, Callee, Link, NameRef, Symbol, Target, Type};

/// A site that could lead to more functions than this is left unresolved, since an edge to each would
/// say nothing. Linux defines a function for some two dozen architectures.
const MAX_VARIANTS: usize = 100;

type Ends = Option<(Symbol, SmallVec<[Target; 2]>)>;

/// By the functions, the site's condition and the name that it uses.
pub(super) type KnownEnds = FxHashMap<(SmallVec<[Symbol; 2]>, Name, Name), Ends>;

impl Linker<'_> {
    pub(super) fn link_site(&mut self, site: &Site) {
        let (source, link) = (self.source, Link::at(self.source, site));
        match site.kind {
            SiteKind::Call => self.link_call(site, Link { kind: EdgeKind::Call, ..link }),
            SiteKind::Implicit => {
                self.link_implicit(site, Link { reason: Reason::Implicit, ..link })
            }
            SiteKind::Reference => {
                if let Type::Functions(members) = self.evaluator.value_or_slot(source, site.expr) {
                    self.link_functions(members.iter().map(|it| it.symbol), site, link);
                }
            }
            SiteKind::Store => self.link_store(site),
            SiteKind::Return => self.link_return(site),
            SiteKind::Handover | SiteKind::Literal | SiteKind::Use(_) => {}
        }
        if matches!(site.kind, SiteKind::Call | SiteKind::Implicit | SiteKind::Handover) {
            self.link_arguments(site);
        }
        if std::mem::take(&mut self.ran_out) {
            self.cut_line.get_or_insert(site.line);
        }
    }

    /// What types alone cannot tell is left out: a guess would make every subscript a call.
    fn link_implicit(&mut self, site: &Site, link: Link) {
        let call = Call { source: self.source, expr: site.expr };
        let functions = match self.facts().expr(site.expr) {
            Expr::Call { .. } if self.evaluator.resolve(call).is_guess => return,
            Expr::Call { .. } => self.evaluator.selected(call),
            _ => match self.evaluator.value(call.source, site.expr) {
                Type::Functions(functions) => functions.to_vec(),
                _ => return,
            },
        };
        for function in functions {
            if !self.program.is_external(function.symbol)
                || self.may_be_implemented(call, function.symbol)
            {
                self.link_functions([function.symbol], site, link);
            }
        }
    }

    /// Whether the library's `method`, which `call` runs, may turn out to be one of the tree's.
    fn may_be_implemented(&mut self, call: Call, method: Symbol) -> bool {
        let (program, source) = (self.program, call.source);
        let receiver = self.facts().receiver(self.evaluator.call_parts(call).0).unwrap_or_default();
        program.rules(source).options().has_abstract_collections
            && program.decl(method).is(Flags::ABSTRACT)
            && self
                .evaluator
                .value(source, receiver)
                .symbol()
                .is_some_and(|it| program.decl(it).is(Flags::INTERFACE))
            && self.has_candidate(program.decl(method).name)
    }

    fn link_call(&mut self, site: &Site, link: Link) {
        let call = Call { source: self.source, expr: site.expr };
        let resolved = self.evaluator.resolve_site(self.source, site);
        let written = self.evaluator.call_parts(call).0;
        let (reason, note) = self.reason(written);
        if self.link_by_callers(written, site, Link { note, ..link }) {
            return;
        }
        let link = match resolved.is_guess {
            true => Link { confidence: Confidence::Likely, reason: Reason::OnlyMethod, ..link },
            false => Link { reason, note, ..link },
        };
        match &resolved.callees[..] {
            [callee] if resolved.is_guess => self.link_callee(callee, written, site, link),
            [callee] => {
                let receiver = self.receiver_of(callee, written, site).unwrap_or(Name::EMPTY);
                self.link_callee(callee, written, site, Link { receiver, ..link });
            }
            alternatives => self.link_alternatives(alternatives, written, site, link),
        }
        self.link_invoked(site);
        if reason == Reason::HeldInLocal {
            self.link_next_state(site);
        }
        if let [callee] = &resolved.callees[..] {
            let library = callee.selection.functions.first();
            let is_outside = match &callee.runs {
                Type::External(..) => true,
                // A method of an outside object.
                Type::Unknown => {
                    link.reason != Reason::HeldInLocal
                        && !self.has_candidate(self.facts().last_name(written))
                }
                _ => library.is_some_and(|it| self.program.is_external(it.symbol)),
            };
            if is_outside {
                self.link_handed_over(
                    site,
                    library.filter(|it| self.program.is_library(it.symbol)),
                );
            }
        }
    }

    /// A call on a union. Several of its types may inherit one method, which is linked once. The
    /// call is only `likely` unless they all do.
    fn link_alternatives(&mut self, callees: &[Callee], written: ExprId, site: &Site, link: Link) {
        let (start, mut are_all_linked) = (self.links.len(), true);
        for callee in callees {
            let before = self.links.len();
            self.link_callee(callee, written, site, link);
            are_all_linked &= self.links.len() > before;
        }
        for link in self.links.split_off(start) {
            if self.links[start..].iter().all(|it| it.callee != link.callee) {
                self.links.push(link);
            }
        }
        if !are_all_linked || self.links.len() > start + 1 {
            let exact = self.links[start..].iter_mut();
            let exact = exact.filter(|it| it.confidence == Confidence::Exact);
            exact.for_each(|it| it.confidence = Confidence::Likely);
        }
    }

    fn link_callee(&mut self, callee: &Callee, written: ExprId, site: &Site, mut link: Link) {
        let facts = self.program.facts(self.source);
        let selection = &callee.selection;
        let reason = match &callee.runs {
            Type::Functions(_) if !selection.functions.is_empty() => {
                if selection.is_doubtful {
                    (link.confidence, link.reason) = (Confidence::Likely, Reason::DoubtfulOverload);
                    link.note = Name::EMPTY;
                } else if let Type::Meta(_) = callee.written {
                    (link.reason, link.note) = (Reason::Constructor, Name::EMPTY);
                } else if link.reason == Reason::HeldInLocal {
                    // The local may have been given another function since.
                    link.confidence = Confidence::Likely;
                } else if selection.is_overloaded && link.reason == Reason::InScope {
                    link.reason = Reason::Overload;
                }
                let first = selection.functions[0].symbol;
                if self.program.decl(first).is(Flags::ABSTRACT)
                    && self.is_value(written, &callee.written)
                {
                    self.link_called_value(written, site, link);
                }
                self.link_decorators(first, site);
                if selection
                    .functions
                    .iter()
                    .any(|it| self.program.decl(it.symbol).is(Flags::CALLS_ARGUMENTS))
                {
                    self.link_expansion(site);
                }
                let functions = selection.functions.iter();
                let functions: SmallVec<[Symbol; 2]> =
                    functions.map(|it| self.evaluator.nearest_override(it)).collect();
                return self.link_functions(functions, site, link);
            }
            Type::Slot(slot, _) => return self.link_functions([*slot], site, link),
            runs if self.is_value(written, runs) && self.link_called_value(written, site, link) => {
                return;
            }
            Type::External(name, _) if !matches!(facts.expr(written), Expr::Parameter { .. }) => {
                // A class that has no constructor of its own stands for one.
                let class = callee.written.clone().instance().symbol();
                let class = class.filter(|&it| {
                    self.program.is_external(it) && self.program.qualified(it) == name.as_str()
                });
                let callee = class.map_or(Target::External(*name), Target::Outside);
                return self.links.push(Link {
                    callee,
                    reason: Reason::Outside,
                    note: Name::EMPTY,
                    ..link
                });
            }
            Type::Unknown | Type::Closure(..) if self.is_declared_global(written) => {
                Reason::FunctionValue
            }
            // A conversion runs nothing, and a closure's calls belong to the function around it.
            Type::Meta(_) | Type::Closure(..) => return,
            Type::Functions(_) => Reason::DoubtfulOverload,
            Type::Unknown if link.reason == Reason::InScope => Reason::UnknownName,
            Type::Unknown if link.reason != Reason::HeldInLocal => Reason::UnknownReceiver,
            _ => Reason::FunctionValue,
        };
        let name = facts.last_name(written);
        if !name.is_empty() {
            let (callee, confidence) = (Target::Unresolved(name), Confidence::Unresolved);
            self.links.push(Link { callee, confidence, reason, note: Name::EMPTY, ..link });
        }
    }

    /// Whether `callee` is, or is taken from, something that a scope or a module has by that name.
    fn is_declared_global(&mut self, callee: ExprId) -> bool {
        let source = self.source;
        match self.program.facts(source).expr(callee) {
            Expr::Apply { base, .. } | Expr::Element(base) => self.is_declared_global(base),
            Expr::Name { scope, name, namespace } => {
                let name_ref = NameRef { source, scope, name, namespace };
                self.program.rules(source).lookup(&mut self.evaluator, name_ref).is_some()
            }
            Expr::Member { scope, base, name, namespace } => {
                let (module, name_ref) = (
                    self.evaluator.value(source, base),
                    NameRef { source, scope, name, namespace },
                );
                matches!(module, Type::Module(_))
                    && self.evaluator.member(&module, name_ref).is_some()
            }
            _ => false,
        }
    }

    /// Links to the definitions of `functions` that may be compiled along with the site.
    pub(super) fn link_functions(
        &mut self,
        functions: impl IntoIterator<Item = Symbol>,
        site: &Site,
        mut link: Link,
    ) {
        let functions: SmallVec<[Symbol; 2]> = functions.into_iter().collect();
        let (program, name) = (self.program, self.facts().name_at(site));
        let lacks_include =
            program.rules(self.source).lacks_include(program, self.source, name, &functions);
        let Some((first, mut callees)) = self.ends(functions, site) else {
            return;
        };
        let is_ruled_out = callees.is_empty() && link.kind == EdgeKind::Call;
        if is_ruled_out || callees.len() > MAX_VARIANTS {
            let callee = Target::Unresolved(self.program.decl(first).name);
            let reason = if is_ruled_out { Reason::UnknownName } else { Reason::Variant };
            let (confidence, note) = (Confidence::Unresolved, Name::EMPTY);
            return self.links.push(Link { callee, confidence, reason, note, ..link });
        }
        callees.dedup();
        if (callees.len() > 1 || lacks_include) && link.confidence == Confidence::Exact {
            link.confidence = Confidence::Likely;
            if link.kind == EdgeKind::Call {
                let reason = if callees.len() > 1 { Reason::Variant } else { Reason::NotIncluded };
                (link.reason, link.note) = (reason, Name::EMPTY);
            }
        }
        self.links.extend(callees.into_iter().map(|callee| Link { callee, ..link }));
    }

    /// The first definition of `functions`, and where the edges to them all end. A C file calls
    /// `kfree` again and again, and finding its definition is much work.
    pub(super) fn ends(&mut self, functions: SmallVec<[Symbol; 2]>, site: &Site) -> Ends {
        if functions.len() < 2
            && !functions.iter().any(|&it| self.program.decl(it).is(Flags::FORWARD))
        {
            return self.find_ends(&functions, site);
        }
        let key = (functions, site.condition, self.facts().name_at(site));
        if let Some(known) = self.known_ends.get(&key) {
            return known.clone();
        }
        let ends = self.find_ends(&key.0, site);
        self.known_ends.entry(key).or_insert(ends).clone()
    }

    fn find_ends(&mut self, functions: &[Symbol], site: &Site) -> Ends {
        let (rules, source) = (self.program.rules(self.source), self.source);
        let definitions = functions.iter().flat_map(|&it| self.evaluator.definitions(it, source));
        let mut definitions = Vec::from_iter(definitions);
        definitions.sort_unstable();
        definitions.dedup();
        self.evaluator.keep_compiled(source, site.condition, &mut definitions, |&symbol| symbol);
        definitions.retain(|&symbol| !self.program.decl(symbol).is(Flags::UNWRITTEN));
        let targets = |&it: &Symbol| rules.targets(&mut self.evaluator, source, site, it);
        Some((*definitions.first()?, definitions.iter().flat_map(targets).collect()))
    }

    /// Where the binding of a callee comes from, judged by how it is written.
    fn reason(&mut self, callee: ExprId) -> (Reason, Name) {
        let source = self.source;
        let facts = self.program.facts(source);
        let receiver = match facts.expr(callee) {
            Expr::Apply { base, .. } | Expr::Element(base) | Expr::Cast { value: base, .. } => {
                return self.reason(base);
            }
            Expr::Local { name, .. } | Expr::Parameter { name, .. } => {
                return (Reason::HeldInLocal, name);
            }
            Expr::Member { base, .. } => match facts.expr(base) {
                Expr::Element(pointer) => pointer,
                _ => base,
            },
            _ => return (Reason::InScope, Name::EMPTY),
        };
        let name = facts.last_name(receiver);
        match (self.evaluator.value(source, receiver), facts.expr(receiver)) {
            (Type::Module(_) | Type::Meta(_), _) => (Reason::Qualified, name),
            (_, Expr::Local { .. }) => (Reason::LocalType, name),
            (_, Expr::Parameter { .. }) => (Reason::ParameterType, name),
            (_, Expr::Member { .. }) => (Reason::FieldType, name),
            (_, Expr::Name { .. }) => (Reason::VariableType, name),
            (_, Expr::Call { callee, .. }) if !facts.last_name(callee).is_empty() => {
                (Reason::ResultType, facts.last_name(callee))
            }
            (_, Expr::Instance(ty)) if is_enclosing_type(facts, ty) => {
                (Reason::OwnType, Name::EMPTY)
            }
            _ => (Reason::ExpressionType, Name::EMPTY),
        }
    }
}

fn is_enclosing_type(facts: &FileFacts, ty: ExprId) -> bool {
    match facts.expr(ty) {
        Expr::This(_) => true,
        Expr::Declared(decl) => {
            matches!(facts.decl(decl).kind, DeclKind::Type | DeclKind::Extension)
        }
        _ => false,
    }
}
