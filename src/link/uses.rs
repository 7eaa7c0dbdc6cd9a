//! Binds the uses of types, fields, variables and constants, in facts that were recorded with them.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

use super::{Linker, closures};
use crate::facts::{Access, DeclId, DeclKind, Expr, ExprId, Flags, Name, Site, SiteKind};
use crate::graph::{Reason, SymbolKey};
use crate::semantics::{Call, Database, Program, SourceId, Symbol, Type};

/// An argument is followed through this many macros. Linux's `WRITE_ONCE` takes two.
const MAX_MACROS: u32 = 3;

/// One place where a name is written.
pub struct Use {
    pub name: Name,
    /// What it means: several symbols if each build has its own, and none for a member of
    /// something unknown.
    pub symbols: Keys,
    /// What is done to the symbol.
    pub reason: Reason,
    pub line: u32,
    pub byte_column: u16,
    /// The closures and the function around it, from the innermost, each by its name and its line.
    pub users: SmallVec<[(&'static str, u32); 1]>,
}

type Keys = SmallVec<[SymbolKey; 1]>;

/// What a name turns out to mean.
enum Meaning {
    Value(Symbol),
    Type(Keys),
    /// A member of something whose type is not known.
    Unknown,
}

/// The uses in `source` of the names that are wanted, in source order.
pub fn link_uses(
    database: &Database,
    source: SourceId,
    is_wanted: &dyn Fn(Name) -> bool,
) -> Vec<Use> {
    let program = Program::new(database);
    let mut linker = Linker::new(&program, source);
    let sites = linker.facts().sites();
    let calls = sites.iter().filter(|it| it.kind == SiteKind::Call);
    let calls: FxHashSet<_> = calls.map(Site::position).collect();
    let passed =
        sites.iter().filter_map(|site| match (site.kind, program.facts(source).expr(site.expr)) {
            (SiteKind::Use(_), Expr::Argument { call, index }) => {
                Some((site.position(), (call, index)))
            }
            _ => None,
        });
    let passed: FxHashMap<_, _> = passed.collect();
    let uses = sites.iter().filter_map(|site| {
        let SiteKind::Use(mut access) = site.kind else { return None };
        let name =
            Some(linker.name_of_use(site.expr)).filter(|&it| !it.is_empty() && is_wanted(it))?;
        if let Some(&(expr, index)) = passed.get(&site.position())
            && linker.is_assigned_by_macro(Call { source, expr }, index as usize, MAX_MACROS)
        {
            access = Access::Write;
        }
        linker.link_use(site, name, access, calls.contains(&site.position()))
    });
    let mut uses = Vec::from_iter(uses);
    // An extractor may read a piece of code twice, or offer two readings of a name.
    uses.sort_by_key(|it| (it.line, it.byte_column, it.symbols.is_empty(), it.reason as u8));
    uses.dedup_by(|next, kept| {
        (next.line, next.byte_column, next.name) == (kept.line, kept.byte_column, kept.name)
            && (next.symbols.is_empty() || next.symbols == kept.symbols)
    });
    uses
}

impl Linker<'_> {
    fn link_use(
        &mut self,
        site: &Site,
        name: Name,
        access: Access,
        is_called: bool,
    ) -> Option<Use> {
        let is_made = is_called || access == Access::Construct;
        let on_value = match access {
            Access::Read | Access::Construct => Reason::Reads,
            Access::WritePart => Reason::WritesPart,
            Access::Address => Reason::TakesAddress,
            Access::Write | Access::Initialise => Reason::Writes,
        };
        let (symbols, reason) = match self.meaning_of_use(site.expr, name)? {
            Meaning::Unknown if is_called || access == Access::Initialise => return None,
            Meaning::Unknown => (Keys::new(), on_value),
            Meaning::Type(_) if access == Access::Initialise => return None,
            Meaning::Type(keys) => {
                (keys, if is_made { Reason::Constructs } else { Reason::Mentions })
            }
            Meaning::Value(symbol) => {
                let decl = self.program.decl(symbol);

                // With a constructor that assigns it, a keyword is only a parameter.
                let is_parameter = access == Access::Initialise && decl.is(Flags::IMPLIED);
                (!is_parameter).then_some(())?;
                let is_variant = decl.kind == DeclKind::Function && is_made;
                (
                    self.keys_of_value(symbol)?,
                    if is_variant { Reason::Constructs } else { on_value },
                )
            }
        };
        let (facts, owner) = (self.facts(), self.facts().decl(site.owner));
        let around = facts.closures_around(site.owner, site.position());
        let closures = around.map(|it| (closures::NAME, facts.closures()[it as usize].start.0));
        let function = (site.owner != DeclId::FILE).then(|| (owner.name.as_str(), owner.line));
        let users = closures.chain(function).collect();
        Some(Use { name, symbols, reason, line: site.line, byte_column: site.byte_column, users })
    }

    /// Whether `call` is of a macro that assigns to an argument, itself or through `depth` others.
    fn is_assigned_by_macro(&mut self, call: Call, index: usize, depth: u32) -> bool {
        let program = self.program;
        let selected = self.evaluator.selected(call).into_iter().map(|it| it.symbol);
        selected.filter(|&it| depth > 0 && program.decl(it).is(Flags::MACRO)).any(
            |Symbol { source, decl }| {
                let facts = program.facts(source);
                let Some(&parameter) = facts.parameters(decl).get(index) else { return false };
                let mut sites = facts.sites().iter().filter(|it| it.owner == decl);
                sites.any(|site| match (site.kind, facts.expr(site.expr)) {
                    (SiteKind::Call, Expr::Call { arguments, .. }) => {
                        let place = facts.list(arguments).iter().position(|&it| it == parameter);
                        place.is_some_and(|it| {
                            self.is_assigned_by_macro(
                                Call { source, expr: site.expr },
                                it,
                                depth - 1,
                            )
                        })
                    }
                    (kind, _) => kind == SiteKind::Use(Access::Write) && site.expr == parameter,
                })
            },
        )
    }

    /// An operation chooses whether its last operand is a use at all.
    fn name_of_use(&self, named: ExprId) -> Name {
        let facts = self.facts();
        match facts.expr(named) {
            Expr::Operation { operands, .. } => {
                facts.last_name(facts.list(operands).last().copied().unwrap_or_default())
            }
            _ => facts.last_name(named),
        }
    }

    fn meaning_of_use(&mut self, named: ExprId, name: Name) -> Option<Meaning> {
        let (program, source) = (self.program, self.source);
        let ty = match self.evaluator.looked_up(source, named) {
            Type::Variable(symbol, _) => return Some(Meaning::Value(symbol)),
            Type::Functions(found) => match (found[0].symbol, program.decl(found[0].symbol)) {
                (variant, decl) if decl.is(Flags::CONSTANT) => {
                    return Some(Meaning::Value(variant));
                }
                (function, decl) if decl.is(Flags::CONSTRUCTOR) => {
                    self.evaluator.own_type(program.parent(function))
                }
                _ => return None,
            },
            Type::Meta(ty) => (*ty).clone(),
            // An object that is declared as a class is, or something outside the tree.
            ty @ (Type::Named(..) | Type::External(..)) => {
                ty.symbol().is_none_or(|it| program.decl(it).name == name).then_some(ty)?
            }
            Type::Unknown => match self.facts().expr(named) {
                Expr::Member { base, .. } if !self.evaluator.value(source, base).is_known() => {
                    return Some(Meaning::Unknown);
                }
                _ => Type::Unknown,
            },
            _ => return None,
        };
        self.key_of_type(&ty, name).map(|it| Meaning::Type(smallvec![it]))
    }

    /// A lookup gives what an alias stands for, so the alias is known by its name and its target.
    fn key_of_type(&mut self, ty: &Type, name: Name) -> Option<SymbolKey> {
        let (program, family) = (self.program, self.program.source(self.source).family);
        let own = ty.symbol().filter(|&it| !program.is_external(it));
        if own.is_none_or(|it| program.decl(it).name != name) {
            let namesakes = program.declarations_named(family, name);
            let aliases = namesakes.filter(|&it| program.decl(it).kind == DeclKind::Alias);
            let aliases = Vec::from_iter(aliases.filter(|&it| !program.is_external(it)));
            let same = aliases.into_iter().filter(|&it| self.evaluator.declared_type(it) == *ty);
            let path = program.source(self.source).path.bytes();
            let shared = |it: &Symbol| {
                path.clone()
                    .zip(program.source(it.source).path.bytes())
                    .take_while(|(a, b)| a == b)
                    .count()
            };
            if let Some(alias) = same.max_by_key(shared) {
                return Some(self.describe(alias)?.key);
            }
        }
        match own {
            Some(own) => Some(self.describe(own)?.key),
            None => Some(self.outside_type(ty)?.0),
        }
    }

    /// Those of the declarations that the graph lists for `variable`.
    fn keys_of_value(&mut self, mut variable: Symbol) -> Option<Keys> {
        /// No real field is assigned again in more levels of subclasses, and bases may form a ring.
        const MAX_LEVELS: usize = 32;
        let program = self.program;
        (!program.is_external(variable)).then_some(())?;
        for _ in 0..MAX_LEVELS {
            let mut namesakes =
                program.children_named(program.parent(variable), program.decl(variable).name);
            let is_implied = namesakes.all(|it| program.decl(it).is(Flags::IMPLIED));
            let Some(base) = self.overridden_field(variable).filter(|_| is_implied) else { break };
            variable = base;
        }
        let definitions = self.evaluator.definitions(variable, self.source);
        let keys =
            Keys::from_iter(definitions.into_iter().filter_map(|it| Some(self.describe(it)?.key)));
        (!keys.is_empty()).then_some(keys)
    }
}
