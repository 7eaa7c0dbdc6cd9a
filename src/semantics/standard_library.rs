//! Joins the built-in library to the installed source of what it describes.
//!
//! The library's declarations come first, since they are written for this evaluator. The source
//! supplies what they leave out, and says where each is defined. A type that both declare is one
//! type, the library's.

use std::sync::Arc;

use super::{CycleRank, Evaluator, Member, Memo, ModuleId, NameRef, Program, Symbol, Type};
use crate::facts::{DeclKind, Flags, Name, Namespace};

impl Program<'_> {
    /// The library's declaration of a type or function of the installed standard library.
    pub fn description(&self, installed: Symbol) -> Option<Symbol> {
        self.unit_of(installed.source).filter(|it| it.unit.is_standard)?;
        let (decl, parent) = (self.decl(installed), self.parent(installed));
        let is_alike = |&it: &Symbol| self.is_library(it) && self.decl(it).kind == decl.kind;
        if !self.decl(parent).kind.opens_module() {
            let owner =
                (self.decl(parent).kind == DeclKind::Type).then(|| self.description(parent));
            return self.children_named(owner??, decl.name).find(is_alike);
        }
        // The source may declare it in a private module, and export it from one further out.
        let (family, described) = (self.source(installed.source).family, self.described_modules());
        let mut around = self.modules.outwards(self.module_around(parent));
        let module = around.find_map(|it| described.get(&(family, self.modules.qualified(it))))?;
        self.module_members(*module, decl.name).iter().copied().find(is_alike)
    }
}

impl Evaluator<'_> {
    /// What the installed source has in a module of the library.
    pub fn installed_module_member(&mut self, module: ModuleId, name_ref: NameRef) -> Option<Type> {
        self.find_in_installed(module, name_ref, &mut |this, it| this.module_member(it, name_ref))
    }

    /// Shows `look` the installed modules that `module` describes, until it finds something.
    fn find_in_installed(
        &mut self,
        module: ModuleId,
        asker: NameRef,
        look: &mut dyn FnMut(&mut Self, ModuleId) -> Option<Type>,
    ) -> Option<Type> {
        let program = self.program;
        (self.sees_dependencies && program.has_library_part(module)).then_some(())?;
        let family = program.source(asker.source).family;
        let paths = program.rules(asker.source).installed_parts(program, module);
        if paths.is_empty() {
            let name_ref = asker.about(program.modules.name(module), Namespace::Type);
            let parent = program.modules.parent(module)?;
            let Type::Module(inner) = self.installed_module_member(parent, name_ref)? else {
                return None;
            };
            return look(self, inner);
        }
        for path in paths {
            let found = self.find(family, program.root_importer(), path)?;
            self.note_dependency(asker.source, &found);
            if let Some(part) = program.module_of(&found).ok()?
                && let Some(found) = look(self, part)
            {
                return Some(found);
            }
        }
        None
    }

    /// What the source of one of the library's types declares under `name`.
    pub fn installed_members(&mut self, ty: &Type, name: Name) -> Vec<Member> {
        let Type::Named(described, arguments) = ty else { return Vec::new() };
        // Even an empty `Arc` has a count that all threads share.
        if !self.sees_dependencies || !self.program.is_library(*described) {
            return Vec::new();
        }

        let types = self.installed_declarations(*described);
        let declared = |&it: &Symbol| self.declared_members(it, arguments, name);
        types.iter().flat_map(declared).collect()
    }

    /// The library lists `add` once for all collections, while the source has `ArrayList`'s own.
    pub fn nearest_override(&mut self, method: &Member) -> Symbol {
        let (program, owner) = (self.program, self.program.parent(method.symbol));
        if !program.is_library(method.symbol) || !program.has_units() {
            return method.symbol;
        }
        let (rules, name) = (program.rules(method.symbol.source), program.decl(method.symbol).name);
        let ancestors = self.ancestors(&method.bindings.this);
        let depth = ancestors.iter().position(|it| it.symbol() == Some(owner)).unwrap_or(0);
        let nearer = ancestors[..depth].iter().flat_map(|it| self.installed_members(it, name));
        let mut nearer = Vec::from_iter(nearer.map(|it| it.symbol)).into_iter();
        let is_override = |&it: &Symbol| {
            program.decl(it).kind == DeclKind::Function && rules.overrides(self, it, method)
        };
        nearer.find(is_override).unwrap_or(method.symbol)
    }

    /// The installed declarations that a type or function of the library describes.
    pub fn installed_declarations(&mut self, described: Symbol) -> Arc<[Symbol]> {
        static INSTALLED: Memo<Arc<[Symbol]>> = Memo::new(CycleRank::Index);
        let (program, name) = (self.program, self.program.decl(described).name);
        if !self.sees_dependencies || !program.is_library(described) {
            return Arc::default();
        }
        let find = |this: &mut Self| {
            let asker = NameRef::at(described, name, Namespace::Type);
            let loaded = &mut |_: &mut Self, part| Some(Type::Module(part));
            this.find_in_installed(program.module_around(described), asker, loaded);
            let namesakes = program.dependency_declarations_named(name);
            namesakes.filter(|&it| program.description(it) == Some(described)).collect()
        };
        self.memoized(&INSTALLED, described, find).unwrap_or_default()
    }

    /// Where the source of an external function is. All overloads have the same answer.
    pub fn definition(&mut self, external: Symbol) -> Option<Symbol> {
        let (program, decl) = (self.program, self.program.decl(external));
        let (owner, name) = (program.parent(external), decl.name);
        let mut all = Vec::new();
        if !program.is_library(external) {
            let is_member = program.facts(external.source).is_module_member(external.decl);
            match is_member {
                true => all.extend(program.module_members(program.module_around(owner), name)),
                false => all.extend(program.children_named(owner, name)),
            }
        } else if program.decl(owner).kind.opens_module() {
            all.extend(self.installed_declarations(external).iter());
        } else {
            let ty = self.own_type(owner);
            all.extend(self.installed_members(&ty, name).iter().map(|it| it.symbol));
            all.extend(program.head(&ty).map_or(&[][..], |it| program.extension_members(it, name)));
            all.retain(|&it| program.unit_of(it.source).is_some_and(|it| it.unit.is_standard));
            // The library may list a method under a type that only inherits it.
            let installed =
                self.installed_declarations(owner).iter().map(|&it| Type::This(it)).collect();
            for ancestor in self.ancestors(&Type::Intersection(installed)).iter() {
                if all.is_empty() {
                    let own = ancestor
                        .symbol()
                        .into_iter()
                        .flat_map(|it| program.children_named(it, name));
                    all.extend(own.filter(|&it| program.is_in_dependency(it)));
                    all.extend(self.installed_members(ancestor, name).iter().map(|it| it.symbol));
                }
            }
        }
        all.retain(|&it| program.decl(it).kind == decl.kind);
        all.retain(|&it| !program.decl(it).is(Flags::UNWRITTEN));
        self.keep_compiled(self.home, Name::EMPTY, &mut all, |&it| it);
        all.into_iter().min_by_key(|&it| program.decl(it).is(Flags::FORWARD))
    }
}
