//! Which declarations are symbols of the graph beside its functions, and what inherits from what.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::Linker;
use super::functions::{inherited_tags, namesake_key};
use crate::facts::{DeclId, DeclKind, Expr, ExprId, FileFacts, Flags, Name};
use crate::graph::{
    FragmentBuilder, Inheritance, NewSymbol, Reason, Standing, SymbolKey, SymbolKind, Tags,
};
use crate::semantics::{SourceId, Symbol, Target, Type};

const ANONYMOUS: &str = "<anonymous>";

/// For each source, the variable or alias that is declared with each nameless type.
pub(super) type Holders = FxHashMap<SourceId, FxHashMap<DeclId, DeclId>>;

/// A symbol, as the graph has it.
pub(super) struct Described {
    pub key: SymbolKey,
    pub kind: SymbolKind,
    qualified: String,
    package: Name,
}

impl Linker<'_> {
    /// Adds the source's symbols, and takes the links between types out of its links.
    pub(super) fn add_symbols(&mut self, builder: &mut FragmentBuilder) {
        let (program, source) = (self.program, self.source);
        let mut pairs: Vec<(Type, Type)> = Vec::new();
        let mut inheritances = BTreeSet::new();
        if !program.source(source).is_library() {
            let mut listed = FxHashSet::default();
            // An assignment in a function declares a variable only if nothing else does.
            let decls = || self.facts().decls().map(|(id, decl)| (source.symbol(id), decl));
            let implied = decls().filter(|it| it.1.is(Flags::IMPLIED));
            for (symbol, decl) in decls().filter(|it| !it.1.is(Flags::IMPLIED)).chain(implied) {
                pairs.extend(self.written_bases(symbol));
                let Some(it) = self.describe(symbol) else { continue };
                let overridden = self.overridden_field(symbol);
                let is_own = !(decl.is(Flags::IMPLIED) && overridden.is_some())
                    && (!decl.is(Flags::FORWARD)
                        || self.evaluator.definitions(symbol, source).contains(&symbol));
                if is_own && listed.insert(it.key) {
                    self.add_symbol(symbol, &it, builder);
                    let base = overridden.and_then(|it| self.describe(it));
                    inheritances
                        .extend(base.map(|base| Inheritance { heir: it.key, base: base.key }));
                }
            }
        }
        for link in self.links.extract_if(.., |it| it.reason == Reason::Satisfies) {
            if let (Target::Declared(base) | Target::Outside(base), Target::Declared(heir)) =
                (link.caller, link.callee)
            {
                pairs.push([heir, base].map(|it| Type::Named(it, Default::default())).into());
            }
        }
        let mut keys: FxHashMap<Type, Option<SymbolKey>> = FxHashMap::default();
        for (heir, base) in pairs {
            let [heir, base] = [heir, base].map(|ty| {
                *keys.entry(ty).or_insert_with_key(|ty| self.add_if_outside(ty, builder))
            });
            let pair = heir.zip(base).filter(|(heir, base)| heir != base);
            inheritances.extend(pair.map(|(heir, base)| Inheritance { heir, base }));
        }
        inheritances.into_iter().for_each(|it| builder.add_inheritance(it));
    }

    fn add_symbol(&mut self, symbol: Symbol, it: &Described, builder: &mut FragmentBuilder) {
        let decl = self.program.decl(symbol);
        let mut tags = inherited_tags(self.program, symbol);
        tags.set(Tags::EXPORTED, decl.is(Flags::EXPORTED));
        tags.set(Tags::ABSTRACT, decl.is(Flags::INTERFACE | Flags::ABSTRACT));
        tags.set(Tags::MACRO, decl.is(Flags::MACRO));
        builder.add_symbol(NewSymbol {
            key: it.key,
            kind: it.kind,
            name: if decl.name.is_empty() { ANONYMOUS } else { decl.name.as_str() },
            qualified: &it.qualified,
            package: it.package.as_str(),
            line: decl.line,
            end_line: decl.end_line,
            standing: match self.program.rules(self.source).options().has_symbols_by_file {
                true => Standing::Compiled,
                false => self.evaluator.standing([Name::EMPTY; 2], symbol),
            },
            tags,
        });
    }

    /// The key of `ty`. A type outside the tree has no file to list it, so each that needs it does.
    fn add_if_outside(&mut self, ty: &Type, builder: &mut FragmentBuilder) -> Option<SymbolKey> {
        let Some((key, qualified)) = self.outside_type(ty) else {
            return Some(self.describe(ty.symbol()?)?.key);
        };
        let separator = self.program.rules(self.source).options().separator;
        let (package, name) = qualified.rsplit_once(separator).unwrap_or(("", &qualified));
        let (kind, tags, qualified) = (SymbolKind::Type, Tags::EXTERNAL, &qualified);
        builder.add_symbol(NewSymbol {
            key,
            kind,
            name,
            qualified,
            package,
            line: 0,
            end_line: 0,
            standing: Standing::Compiled,
            tags,
        });
        Some(key)
    }

    /// The key and the whole name of `ty`, if it is a type outside the tree.
    pub(super) fn outside_type(&self, ty: &Type) -> Option<(SymbolKey, String)> {
        let qualified = match *ty.bare() {
            Type::External(name, _) => name.to_string(),
            Type::Named(it, _) if self.program.is_external(it) => self.program.qualified(it),
            _ => return None,
        };
        let family = self.program.source(self.source).family as u64;
        Some((SymbolKey(xxh3_64_with_seed(qualified.as_bytes(), family)), qualified))
    }

    /// The type that `owner` is or extends, with each base that is written for it.
    fn written_bases(&mut self, owner: Symbol) -> Vec<(Type, Type)> {
        let (decl, facts) = (self.program.decl(owner), self.facts());
        // Where methods override nothing, a struct's bases are only the types that it embeds.
        let inherits = self.program.rules(self.source).options().overrides_by_name;
        let is_heir = matches!(decl.kind, DeclKind::Type | DeclKind::Extension)
            && (inherits || decl.is(Flags::INTERFACE))
            && !facts.list(decl.bases).is_empty();
        if !is_heir {
            return Vec::new();
        }
        let (own, bases) = (self.evaluator.own_type(owner), self.evaluator.bases(owner));
        let written = facts.list(decl.bases).iter().zip(bases.iter());
        let written = written.filter(|(it, _)| !matches!(core_of(facts, **it), Expr::Builtin(_)));
        written.map(|(_, base)| (own.clone(), base.clone())).collect()
    }

    /// The field of a base that `field` gives another value. Elsewhere it would only hide it.
    pub(super) fn overridden_field(&mut self, field: Symbol) -> Option<Symbol> {
        let (program, decl) = (self.program, self.program.decl(field));
        let class = program.parent(field);
        let may_override = decl.kind == DeclKind::Variable
            && program.decl(class).kind == DeclKind::Type
            && (decl.is(Flags::OVERRIDE) || program.rules(field.source).options().is_dynamic);
        may_override.then_some(())?;
        let own = self.evaluator.own_type(class);
        let ancestors = self.evaluator.ancestors(&own);
        let bases = ancestors.iter().skip(1).filter_map(Type::symbol);
        let mut namesakes = bases.flat_map(|it| program.children_named(it, decl.name));
        namesakes
            .find(|&it| program.decl(it).kind == DeclKind::Variable && !program.is_external(it))
    }

    /// `None` for what is no symbol, such as a function, a local or an import.
    pub(super) fn describe(&mut self, symbol: Symbol) -> Option<Described> {
        let (program, decl) = (self.program, self.program.decl(symbol));
        let (rules, parent) = (program.rules(symbol.source), program.parent(symbol));
        let kind = self.kind_of(symbol).filter(|_| rules.is_symbol(program, symbol))?;
        let name = if decl.name.is_empty() { ANONYMOUS } else { decl.name.as_str() };
        let join = |outer: &str| {
            [outer, if outer.is_empty() { "" } else { rules.options().separator }, name].concat()
        };
        let around = program.decl(parent);
        if around.kind == DeclKind::Type && around.name.is_empty() {
            // The fields of `var stats struct { … }` go by the variable's name.
            let outer = self.holder_of(parent).unwrap_or(parent);
            let Described { key, qualified, package, .. } = self.describe(outer)?;
            let key = SymbolKey(decl.name.stable_hash(key.0));
            return Some(Described { key, kind, qualified: join(&qualified), package });
        }
        let (qualified, package) = program.qualified_and_package(symbol);
        if decl.name.is_empty() {
            let (key, qualified) = (SymbolKey(program.identity(symbol)), join(&qualified));
            return Some(Described { key, kind, qualified, package });
        }
        let mut key =
            namesake_key(program, symbol, &qualified) ^ u64::from(kind == SymbolKind::Type);
        if rules.options().has_symbols_by_file {
            key = xxh3_64_with_seed(program.source(symbol.source).path.as_bytes(), key);
        }
        Some(Described { key: SymbolKey(key), kind, qualified, package })
    }

    fn kind_of(&self, symbol: Symbol) -> Option<SymbolKind> {
        let (program, decl) = (self.program, self.program.decl(symbol));
        let (name, around) = (decl.name.as_str(), program.decl(program.parent(symbol)).kind);
        let is_member = matches!(around, DeclKind::Type | DeclKind::Extension);
        let is_constant = || {
            let is_in_capitals = name.len() > 1 && !name.contains(char::is_lowercase);
            let is_dynamic = program.rules(symbol.source).options().is_dynamic;
            decl.is(Flags::CONSTANT) || is_dynamic && is_in_capitals
        };
        Some(match decl.kind {
            _ if name == "_" || name.starts_with(|it: char| it.is_ascii_digit()) => return None,
            // A nameless type counts only as an anonymous class.
            DeclKind::Type if name.is_empty() => {
                let is_class = program.rules(symbol.source).options().overrides_by_name
                    && !program.facts(symbol.source).list(decl.bases).is_empty();
                is_class.then_some(SymbolKind::Type)?
            }
            DeclKind::Type | DeclKind::Alias => SymbolKind::Type,
            DeclKind::Function if decl.is(Flags::CONSTANT) => SymbolKind::Constant,
            DeclKind::Variable if decl.is(Flags::UNWRITTEN) => return None,
            DeclKind::Variable if !is_member && !around.opens_module() => return None,
            DeclKind::Variable if is_constant() => SymbolKind::Constant,
            DeclKind::Variable if is_member => SymbolKind::Field,
            DeclKind::Variable => SymbolKind::Variable,
            _ => return None,
        })
    }

    fn holder_of(&mut self, ty: Symbol) -> Option<Symbol> {
        let (facts, parent) = (self.program.facts(ty.source), self.program.parent(ty));
        if facts.decl(parent.decl).kind == DeclKind::Alias {
            return Some(parent);
        }
        let holders = self.holders.entry(ty.source).or_insert_with(|| {
            let named = facts.decls().rev();
            let named =
                named.filter(|it| matches!(it.1.kind, DeclKind::Variable | DeclKind::Alias));
            let pairs = named.filter_map(|(id, decl)| match core_of(facts, decl.ty) {
                Expr::Declared(ty) if facts.decl(ty).parent == decl.parent => Some((ty, id)),
                _ => None,
            });
            pairs.collect()
        });
        holders.get(&ty.decl).map(|&it| ty.source.symbol(it))
    }
}

/// A written type without its pointers, brackets and arguments.
fn core_of(facts: &FileFacts, mut ty: ExprId) -> Expr {
    loop {
        match facts.expr(ty) {
            Expr::Pointer(inner)
            | Expr::Array(inner)
            | Expr::TypeOf(inner)
            | Expr::Instance(inner)
            | Expr::Labelled { value: inner, .. }
            | Expr::Apply { base: inner, .. } => ty = inner,
            core => return core,
        }
    }
}
