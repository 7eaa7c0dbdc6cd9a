//! From a name to its declarations: through scopes, namespaces and classes.

use rustc_hash::FxHashSet;

use super::{CRules, in_source, is_cpp, types};
use crate::facts::{DeclId, DeclKind, Expr, Flags, Name, Namespace};
use crate::lang::c::vocabulary::Attribute;
use crate::semantics::{
    Call, Evaluator, GlobOwner, Member, ModuleId, NameRef, Program, Read, Rules, Shortlist,
    SourceId, Symbol, Type,
};

impl CRules {
    pub(super) fn in_scope(
        &self,
        evaluator: &mut Evaluator<'_>,
        name_ref: NameRef,
    ) -> Option<Type> {
        let program = evaluator.program;
        let (mut is_const, mut class) = (false, None);
        for scope in program.outwards(name_ref.place()) {
            let decl = program.decl(scope);
            let found = match decl.kind {
                DeclKind::File | DeclKind::Module => {
                    let found =
                        self.in_namespace(evaluator, program.module_around(scope), name_ref);
                    found.map(|it| {
                        self.inherited_from_outside(evaluator, class, &it, name_ref).unwrap_or(it)
                    })
                }
                DeclKind::Type | DeclKind::Extension => {
                    class.get_or_insert(scope);
                    let own_type = evaluator.own_type(scope);
                    let object = types::const_if(std::mem::take(&mut is_const), own_type);
                    self.in_class_scope(
                        evaluator,
                        &object,
                        decl.kind == DeclKind::Extension,
                        name_ref,
                    )
                }
                _ => {
                    is_const |= decl.has(Attribute::Const);
                    evaluator.in_one_scope(scope, name_ref)
                }
            };
            if found.is_some() {
                return found;
            }
        }
        let hosts = self.includes.hosts(program, name_ref.source).iter();
        let files = hosts.map(|host| host.symbol(DeclId::FILE));
        let statics = files.flat_map(|file| program.children_named(file, name_ref.name));
        self.meaning(evaluator, statics.map(Member::from).collect(), name_ref)
    }

    /// In a class with an outside base, a function that no include leads to is no better than the
    /// base's member of that name.
    fn inherited_from_outside(
        &self,
        evaluator: &mut Evaluator<'_>,
        class: Option<Symbol>,
        found: &Type,
        name_ref: NameRef,
    ) -> Option<Type> {
        let (program, Type::Functions(functions)) = (evaluator.program, found) else { return None };
        let class = evaluator.own_type(class?);
        let is_seen = |it: &Member| {
            program.is_external(it.symbol)
                || self.includes.reaches_with_hosts(program, name_ref.source, it.symbol.source)
        };
        let is_member = class.symbol().is_some() && !functions.iter().any(is_seen);
        is_member.then(|| evaluator.external_member(&class, name_ref))?
    }

    /// A member that is defined apart also sees the scopes around its class.
    fn in_class_scope(
        &self,
        evaluator: &mut Evaluator<'_>,
        object: &Type,
        is_apart: bool,
        name_ref: NameRef,
    ) -> Option<Type> {
        let program = evaluator.program;
        if let Type::Module(module) = object {
            return program
                .modules
                .outwards(*module)
                .find_map(|it| self.in_namespace(evaluator, it, name_ref));
        }
        self.class_member(evaluator, object, name_ref).or_else(|| {
            let class = object.symbol().filter(|_| is_apart)?;
            program.outwards(class).skip(1).find_map(|scope| match program.decl(scope).kind {
                DeclKind::Module => {
                    self.in_namespace(evaluator, program.module_around(scope), name_ref)
                }
                DeclKind::Type | DeclKind::Extension => {
                    let outer = evaluator.own_type(scope);
                    evaluator.deeper(|it| {
                        self.in_class_scope(it, &outer, outer.symbol() != Some(scope), name_ref)
                    })
                }
                _ => None,
            })
        })
    }

    /// The declarations of `source` that open `module`.
    fn openings(
        &self,
        program: &Program<'_>,
        source: SourceId,
        module: ModuleId,
    ) -> impl Iterator<Item = Symbol> {
        program.depend_on(Read::File(source));
        let is_global = module == self.global;
        let files =
            std::iter::once(source).chain(self.includes.parts(program, source).iter().copied());
        let name = || program.modules.name(module);
        let named = (!is_global).then(|| self.openings.get(&(source, name()))).flatten();
        let named = named
            .into_iter()
            .flatten()
            .copied()
            .filter(move |&it| program.module_around(it) == module);
        files.filter(move |_| is_global).map(|file| file.symbol(DeclId::FILE)).chain(named)
    }

    /// What `source` declares in `module` for itself alone.
    pub(super) fn file_locals(
        &self,
        evaluator: &mut Evaluator<'_>,
        source: SourceId,
        module: ModuleId,
        name: Name,
    ) -> Shortlist {
        let program = evaluator.program;
        let scopes = self.openings(program, source, module);
        scopes.flat_map(|scope| evaluator.shortlist(program.children_named(scope, name))).collect()
    }

    /// All that `source` declares in `module` under `name`, for itself or for others.
    pub(super) fn declared_in(
        &self,
        evaluator: &mut Evaluator<'_>,
        source: SourceId,
        module: ModuleId,
        name: Name,
    ) -> Vec<Symbol> {
        let shared = in_source(evaluator.program.module_members(module, name), source);
        self.file_locals(evaluator, source, module, name).into_iter().chain(shared).collect()
    }

    fn in_namespace(
        &self,
        evaluator: &mut Evaluator<'_>,
        module: ModuleId,
        name_ref: NameRef,
    ) -> Option<Type> {
        let program = evaluator.program;
        let NameRef { source, name, namespace, .. } = name_ref;
        if namespace == Namespace::Type
            && let Some(inner) = program.child_module(module, name)
        {
            return Some(Type::Module(inner));
        }
        let own = self.file_locals(evaluator, source, module, name);
        let mut found: Vec<Member> = own
            .into_iter()
            .filter(|&it| self.accepts(program, name_ref, it))
            .map(Member::from)
            .collect();
        // In C a file's own name hides all others, unless it is only a stand-in for them.
        let hides = |it: &Member| {
            let decl = program.decl(it.symbol);
            decl.condition.is_empty() || !decl.is(Flags::MACRO)
        };
        if is_cpp(program, source) || !found.iter().any(hides) {
            found.extend(self.namesakes(evaluator, module, name_ref).into_iter().map(Member::from));
            let is_unknown = found.is_empty() && namespace == Namespace::Callable;
            for function in self.expanded(evaluator, module, name_ref, is_unknown) {
                found.extend(Some(function.into()).filter(|it| !found.contains(it)));
            }
        }
        self.meaning(evaluator, found, name_ref).or_else(|| {
            let mut globs = Vec::new();
            for scope in self.openings(program, source, module) {
                globs.extend(evaluator.globs_for(GlobOwner::Scope(scope), name));
            }
            if is_cpp(program, source) {
                let shared = evaluator.globs_for(GlobOwner::Module(module), name);
                globs.extend(shared.into_iter().filter(|&glob| self.sees(program, source, glob)));
            }
            evaluator.through_globs(globs, name_ref)
        })
    }

    /// Like [`Evaluator::meaning`], but a `using` or a macro for another name joins the rest.
    fn meaning(
        &self,
        evaluator: &mut Evaluator<'_>,
        mut found: Vec<Member>,
        name_ref: NameRef,
    ) -> Option<Type> {
        let program = evaluator.program;
        let is_import = |it: &Member| program.decl(it.symbol).kind == DeclKind::Import;
        if found.len() < 2 || !found.iter().any(is_import) {
            return evaluator.meaning(found.into_iter(), name_ref);
        }
        found.retain(|it| self.accepts(program, name_ref, it.symbol));
        self.keep_meant(program, name_ref.source, &mut found);
        evaluator.keep_compiled(name_ref.source, Name::EMPTY, &mut found, |it| it.symbol);
        let (imports, own): (Vec<_>, Vec<_>) = found.into_iter().partition(is_import);
        let own = evaluator.meaning(own.into_iter(), name_ref);
        let imported =
            imports.into_iter().filter_map(|it| evaluator.meaning_of(it, name_ref.namespace));
        own.into_iter().chain(imported).reduce(|kept, next| match (&kept, &next) {
            (Type::Functions(first), Type::Functions(more)) => Type::Functions(
                first.iter().chain(more.iter().filter(|it| !first.contains(it))).cloned().collect(),
            ),
            _ if matches!(kept.clone().into_value(), Type::External(..)) => next,
            _ => kept,
        })
    }

    pub(super) fn member_of(
        &self,
        evaluator: &mut Evaluator<'_>,
        receiver: &Type,
        name_ref: NameRef,
    ) -> Option<Type> {
        let program = evaluator.program;
        let (owner, is_type) = match receiver.bare() {
            Type::Meta(ty) => (ty.bare(), true),
            value => (value, false),
        };

        let declared = match owner {
            Type::Module(module) => self.in_namespace(evaluator, *module, name_ref),
            Type::Pointer(pointee) | Type::Array(pointee) if !is_cpp(program, name_ref.source) => {
                return evaluator.member(pointee, name_ref);
            }
            Type::Parameter(_) | Type::Projection(..)
                if is_type && name_ref.namespace == Namespace::Type =>
            {
                return Some(Type::Projection(owner.clone().into(), name_ref.name).meta());
            }
            Type::Named(symbol, _) if is_type && program.decl(*symbol).has(Attribute::Enum) => {
                Some(owner.clone().found_in(program.next_named(*symbol, name_ref.name)))
            }
            Type::Named(..) => self.class_member(evaluator, receiver, name_ref),
            Type::External(..) if !types::is_primitive(owner) => None,
            _ => return None,
        };
        declared.or_else(|| {
            let may_be_outside = match name_ref.namespace {
                Namespace::Value => {
                    matches!(owner, Type::Module(_)) && !is_cpp(program, name_ref.source)
                }
                _ => !name_ref.name.as_str().starts_with("operator"),
            };
            let outside = may_be_outside.then(|| evaluator.external_member(receiver, name_ref))?;
            // The tree may add to a namespace of a library.
            let outside = outside.or_else(|| match owner {
                Type::Module(module)
                    if name_ref.namespace == Namespace::Type && *module != self.global =>
                {
                    let namespace = program.modules.qualified(*module);
                    Some(Type::external(Name::new(&format!("{namespace}::{}", name_ref.name))))
                }
                _ => None,
            })?;
            Some(if name_ref.namespace == Namespace::Type { outside.meta() } else { outside })
        })
    }

    /// The nearest class that declares a name hides its bases', unless it says `using`.
    fn class_member(
        &self,
        evaluator: &mut Evaluator<'_>,
        receiver: &Type,
        name_ref: NameRef,
    ) -> Option<Type> {
        let program = evaluator.program;
        let mut overloads: Vec<Member> = Vec::new();
        let found =
            evaluator.find_member(receiver, name_ref.name, |evaluator, ancestor, mut members| {
                let class = ancestor.symbol()?;
                if members.is_empty() && name_ref.namespace == Namespace::Callable {
                    let methods = self.expanded_methods(program, class, name_ref.name);
                    members.extend(methods.into_iter().map(Member::from));
                }
                let declared = members.len();
                members.retain(|it| program.decl(it.symbol).kind != DeclKind::Import);
                let hides = members.len() == declared;
                match evaluator.meaning(members.into_iter(), name_ref) {
                    Some(Type::Functions(found)) if hides && overloads.is_empty() => {
                        Some(Type::Functions(found))
                    }
                    Some(Type::Functions(found)) => {
                        overloads.extend(found.iter().cloned());
                        hides.then(|| Type::Functions(overloads.as_slice().into()))
                    }
                    Some(found) => {
                        let object = if let Type::Meta(ty) = receiver { ty } else { receiver };
                        Some(types::as_member_of(program, found, object, ancestor))
                    }
                    // Inside a class, its own name and those of its bases stand for them.
                    None => {
                        let names_class = name_ref.namespace != Namespace::Value
                            && program.decl(class).name == name_ref.name
                            && is_cpp(program, class.source);
                        names_class.then(|| ancestor.clone().meta())
                    }
                }
            });
        found.or_else(|| (!overloads.is_empty()).then(|| Type::Functions(overloads.into())))
    }

    /// The functions of the called name that live with the types of the call's arguments.
    pub(super) fn by_arguments(&self, evaluator: &mut Evaluator<'_>, call: Call) -> Vec<Member> {
        let program = evaluator.program;
        let mut found: Vec<Member> = Vec::new();
        let Expr::Name { scope, name, namespace } =
            program.facts(call.source).expr(evaluator.call_parts(call).0)
        else {
            return found;
        };
        let name_ref = NameRef { source: call.source, scope, name, namespace };
        let (mut modules, mut seen) = (FxHashSet::default(), FxHashSet::default());
        for argument in evaluator.arguments(call) {
            let ty = match argument.ty.bare() {
                Type::Pointer(pointee) => pointee.bare(),
                ty => ty,
            };
            for class in evaluator.ancestors(ty).iter().filter_map(Type::symbol) {
                let mut functions = evaluator.shortlist(program.children_named(class, name));
                functions.retain(|&mut it| program.decl(it).has(Attribute::Friend));
                let module = program.module_around(class);
                if modules.insert(module) {
                    let shared = self.namesakes(evaluator, module, name_ref).into_iter();
                    let neighbours =
                        shared.chain(self.file_locals(evaluator, call.source, module, name));
                    functions.extend(neighbours.filter(|&it| {
                        program.decl(it).kind == DeclKind::Function
                            && self.accepts(program, name_ref, it)
                            && self.sees(program, call.source, it)
                    }));
                }
                found.extend(functions.into_iter().filter(|&it| seen.insert(it)).map(Member::from));
            }
        }
        found
    }
}
