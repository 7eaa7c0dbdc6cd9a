//! Turns one source's sites into edges between declarations.

use smallvec::SmallVec;

use super::assemble::Listing;
use super::call::Callee;
use super::{Call, Evaluator, Extent, NameRef, SourceId, Symbol, Type};
use crate::facts::{DeclKind, Expr, ExprId, Flags, Name, Site, SiteKind};
use crate::graph::{Confidence, EdgeKind, Reason};

/// An end of an edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    /// A function, a variable that holds functions, or a file for its top level.
    Declared(Symbol),
    /// By its whole name.
    External(Name),
    /// By its bare name.
    Unresolved(Name),
}

/// One call site of the graph to be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Link {
    pub caller: Target,
    pub callee: Target,
    pub source: SourceId,
    pub line: u32,
    pub byte_column: u16,
    pub kind: EdgeKind,
    pub confidence: Confidence,
    pub reason: Reason,
    pub note: Name,
}

/// What one source adds to the graph.
#[derive(Default)]
pub(super) struct Output {
    pub(super) functions: Vec<Listing>,
    pub(super) links: Vec<Link>,
    /// Functions that something outside the tree may call.
    pub(super) hooks: Vec<Symbol>,
}

impl Evaluator<'_> {
    pub(super) fn link_source(&mut self, source: SourceId, extent: Extent) -> Output {
        let mut output = Output::default();
        let is_in_tree = self.program.source(source).file.is_some();
        if is_in_tree {
            output.functions = self.list_functions(source);
        }
        if extent == Extent::Calls {
            if is_in_tree {
                for site in self.program.facts(source).sites() {
                    self.link_site(source, site, &mut output.links);
                }
                self.link_overrides(source, &mut output);
            }
            self.program.rules(source).more_links(self, source, &mut output.links);
            output.links.shrink_to_fit();
        }
        output
    }

    fn link_site(&mut self, source: SourceId, site: &Site, links: &mut Vec<Link>) {
        let caller = Target::Declared(source.symbol(site.owner));
        let link = Link {
            caller,
            callee: caller,
            source,
            line: site.line,
            byte_column: site.byte_column,
            kind: EdgeKind::Reference,
            confidence: Confidence::Exact,
            reason: Reason::NamedAsValue,
            note: Name::EMPTY,
        };
        match site.kind {
            SiteKind::Call => self.link_call(site, Link { kind: EdgeKind::Call, ..link }, links),
            SiteKind::Implicit => {
                for function in self.selected(Call { source, expr: site.expr }) {
                    if !self.program.is_library(function.symbol) {
                        let link = Link { reason: Reason::Implicit, ..link };
                        self.link_functions([function.symbol], site, link, links);
                    }
                }
            }
            SiteKind::Reference => {
                if let Type::Functions(members) = self.value_or_slot(source, site.expr) {
                    self.link_functions(members.iter().map(|it| it.symbol), site, link, links);
                }
            }
            SiteKind::Store => self.link_store(site, link, links),
        }
    }

    fn link_call(&mut self, site: &Site, link: Link, links: &mut Vec<Link>) {
        let call = Call { source: link.source, expr: site.expr };
        let resolved = self.resolve(call);
        let written = self.call_parts(call).0;
        let (reason, note) = self.reason(link.source, written);
        let link = match resolved.is_guess {
            true => Link { confidence: Confidence::Likely, reason: Reason::OnlyMethod, ..link },
            false if resolved.callees.len() > 1 => {
                Link { confidence: Confidence::Likely, reason, note, ..link }
            }
            false => Link { reason, note, ..link },
        };
        for callee in &resolved.callees {
            self.link_callee(callee, written, site, link, links);
        }
    }

    fn link_callee(
        &mut self,
        callee: &Callee,
        written: ExprId,
        site: &Site,
        mut link: Link,
        links: &mut Vec<Link>,
    ) {
        let facts = self.program.facts(link.source);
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
                let functions = selection.functions.iter().map(|member| member.symbol);
                return self.link_functions(functions, site, link, links);
            }
            Type::Slot(slot, _) => return self.link_functions([*slot], site, link, links),
            Type::External(name, _) if !matches!(facts.expr(written), Expr::Parameter { .. }) => {
                let callee = Target::External(*name);
                return links.push(Link {
                    callee,
                    reason: Reason::Outside,
                    note: Name::EMPTY,
                    ..link
                });
            }
            Type::Unknown | Type::Closure(..) if self.is_declared_global(link.source, written) => {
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
            links.push(Link { callee, confidence, reason, note: Name::EMPTY, ..link });
        }
    }

    /// Whether `callee` is, or is taken from, something that a scope or a module has by that name.
    fn is_declared_global(&mut self, source: SourceId, callee: ExprId) -> bool {
        match self.program.facts(source).expr(callee) {
            Expr::Apply { base, .. } | Expr::Element(base) => self.is_declared_global(source, base),
            Expr::Name { scope, name, namespace } => {
                let name_ref = NameRef { source, scope, name, namespace };
                self.program.rules(source).lookup(self, name_ref).is_some()
            }
            Expr::Member { scope, base, name, namespace } => {
                let (module, name_ref) =
                    (self.value(source, base), NameRef { source, scope, name, namespace });
                matches!(module, Type::Module(_)) && self.member(&module, name_ref).is_some()
            }
            _ => false,
        }
    }

    fn link_store(&mut self, site: &Site, link: Link, links: &mut Vec<Link>) {
        let source = link.source;
        let Expr::Store { target, value } = self.program.facts(source).expr(site.expr) else {
            return;
        };
        let value = self.value_or_slot(source, value);
        if !matches!(value, Type::Functions(_) | Type::Slot(..) | Type::Closure(..)) {
            return;
        }
        let Type::Slot(slot, _) = self.value_or_slot(source, target) else { return };
        let (caller, kind) = (self.target(slot), EdgeKind::Dispatch);
        let link = Link { caller, kind, reason: Reason::Stored, ..link };
        match value {
            Type::Functions(members) => {
                self.link_functions(members.iter().map(|it| it.symbol), site, link, links);
            }
            Type::Slot(other, _) if other != slot => {
                self.link_functions([other], site, link, links)
            }
            Type::Closure(..) => {
                links.push(Link {
                    confidence: Confidence::Likely,
                    reason: Reason::HoldsClosure,
                    ..link
                });
            }
            _ => {}
        }
    }

    /// Links to the definitions of `functions` that may be compiled along with the site.
    fn link_functions(
        &mut self,
        functions: impl IntoIterator<Item = Symbol>,
        site: &Site,
        mut link: Link,
        links: &mut Vec<Link>,
    ) {
        let mut definitions = Vec::new();
        for function in functions {
            for definition in self.landings(function, link.source) {
                if !definitions.contains(&definition) {
                    definitions.push(definition);
                }
            }
        }
        self.keep_compiled(link.source, site.condition, &mut definitions, |&symbol| symbol);
        definitions.retain(|&symbol| !self.program.decl(symbol).is(Flags::UNWRITTEN));
        let mut callees: SmallVec<[Target; 2]> =
            definitions.iter().map(|&it| self.target(it)).collect();
        callees.dedup();
        if callees.len() > 1 && link.confidence == Confidence::Exact {
            link.confidence = Confidence::Likely;
            if link.kind == EdgeKind::Call {
                (link.reason, link.note) = (Reason::Variant, Name::EMPTY);
            }
        }
        links.extend(callees.into_iter().map(|callee| Link { callee, ..link }));
    }

    /// Where a use of `function` in `from` lands: on its definitions, or on itself.
    pub(super) fn landings(&mut self, function: Symbol, from: SourceId) -> SmallVec<[Symbol; 2]> {
        if self.program.decl(function).is(Flags::FORWARD) {
            let definitions = self.program.rules(function.source).definitions(self, function, from);
            if !definitions.is_empty() {
                return definitions.into();
            }
        }
        smallvec::smallvec![function]
    }

    /// `symbol` as an end of an edge. What the library declares is external.
    pub fn target(&self, symbol: Symbol) -> Target {
        if self.program.is_library(symbol) {
            Target::External(Name::new(&self.program.qualified(symbol)))
        } else {
            Target::Declared(symbol)
        }
    }

    /// A dispatch edge at the position of `implementation`.
    pub fn dispatch(&self, from: Symbol, implementation: Symbol, reason: Reason) -> Link {
        Link {
            caller: self.target(from),
            callee: self.target(implementation),
            source: implementation.source,
            line: self.program.decl(implementation).line,
            byte_column: 0,
            kind: EdgeKind::Dispatch,
            confidence: Confidence::Exact,
            reason,
            note: Name::EMPTY,
        }
    }

    /// Where the binding of a callee comes from, judged by how it is written.
    fn reason(&mut self, source: SourceId, callee: ExprId) -> (Reason, Name) {
        let facts = self.program.facts(source);
        let receiver = match facts.expr(callee) {
            Expr::Apply { base, .. } | Expr::Element(base) => return self.reason(source, base),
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
        match (self.value(source, receiver), facts.expr(receiver)) {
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

fn is_enclosing_type(facts: &crate::facts::FileFacts, ty: ExprId) -> bool {
    match facts.expr(ty) {
        Expr::This(_) => true,
        Expr::Declared(decl) => {
            matches!(facts.decl(decl).kind, DeclKind::Type | DeclKind::Extension)
        }
        _ => false,
    }
}
