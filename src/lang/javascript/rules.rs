//! How TypeScript and JavaScript look names up.

use std::sync::Arc;

use smallvec::SmallVec;

use super::dependencies::GLOBALS;
use super::imports::whole_export;
use super::modules::{self, Modules};
use super::templates::registry;
use super::vocabulary::{Attribute, Operation};
use super::{operations, stores};
use crate::facts::{Code, Decl, DeclId, DeclKind, ExprId, Flags, Label, Name, Namespace};
use crate::lang::shared::{construction, dynamic, origin, prefixes, structural};
use crate::name;
use crate::semantics::{
    Argument, Call, CallSignature, CycleRank, Description, Evaluator, Fit, LanguageOptions, Layout,
    Link, Member, Memo, ModuleId, NameRef, Program, Read, Rules, Selection, SourceId, Subject,
    Symbol, Type, Unit,
};

pub fn make(layout: &mut Layout<'_, '_>) -> Box<dyn Rules> {
    Box::new(ScriptRules { modules: Modules::new(layout) })
}

struct ScriptRules {
    modules: Modules,
}

impl Rules for ScriptRules {
    fn options(&self) -> &LanguageOptions {
        &LanguageOptions { erases_to_bounds: true, is_dynamic: true, ..LanguageOptions::PLAIN }
    }

    fn describe(&self, program: &Program<'_>, out: &mut Description<'_>) {
        for (&module, &description) in &self.modules.descriptions {
            out.add(Read::Module(module), program.modules.identity(description));
        }
    }

    fn place_unit(&self, layout: &mut Layout<'_, '_>, unit: &Unit, module: ModuleId) {
        modules::place_unit(layout, unit, module);
    }

    fn installed_parts(&self, _: &Program<'_>, module: ModuleId) -> SmallVec<[Name; 3]> {
        GLOBALS.iter().filter(|_| module == self.modules.global).map(|it| Name::new(it)).collect()
    }

    /// Nearly every file names something that the language or Node declares.
    fn prefetch(&self, evaluator: &mut Evaluator<'_>, source: SourceId) {
        let family = evaluator.program.source(source).family;
        GLOBALS[..2].iter().for_each(|it| _ = evaluator.dependency_of_root(family, Name::new(it)));
    }

    fn import(&self, evaluator: &mut Evaluator<'_>, source: SourceId, path: Name) -> Type {
        if path.is_empty() {
            return own_scope();
        }
        let program = evaluator.program;
        let in_tree = || self.modules.imported(source, &program.source(source).path, path);
        let installed = || {
            let unit = evaluator.dependency(source, path)?;
            // Node's modules are all declared in one unit, which is no module itself.
            let is_module = !program.modules.qualified(unit).is_empty();
            program.child_module(unit, modules::ambient_name(path)).or(is_module.then_some(unit))
        };
        let module = program.unit_of(source).is_none().then(in_tree).flatten().or_else(installed);
        let outside =
            || Type::external(Name::new(path.as_str().trim_start_matches("node:"))).meta();
        module.map_or_else(outside, Type::Module)
    }

    fn lookup(&self, evaluator: &mut Evaluator<'_>, name_ref: NameRef) -> Option<Type> {
        (evaluator.in_scope(name_ref))
            .or_else(|| defined_by_script(evaluator, name_ref))
            .or_else(|| self.builtin(evaluator, name_ref))
    }

    /// What no file declares must be the host's. A bare call stays open, as it may be a script's.
    fn builtin(&self, evaluator: &mut Evaluator<'_>, name_ref: NameRef) -> Option<Type> {
        evaluator.module_member(self.modules.global, name_ref).or_else(|| {
            match scripts_declaring(evaluator, name_ref)[..] {
                [script] => evaluator.module_member(script, name_ref),
                [_, ..] => Some(Type::Unknown),
                [] if name_ref.namespace == Namespace::Callable => None,
                [] if name_ref.name == name!("undefined") => None,
                // A JSDoc comment may name a class of the tree that its file never imports.
                [] if name_ref.namespace == Namespace::Type && is_untyped(evaluator, name_ref) => {
                    None
                }
                [] => Some(Type::external(name_ref.name).meta()),
            }
        })
    }

    fn member(
        &self,
        evaluator: &mut Evaluator<'_>,
        receiver: &Type,
        name_ref: NameRef,
    ) -> Option<Type> {
        let is_invoked = matches!(name_ref.name.as_str(), "call" | "apply");
        match receiver {
            // The library declares only some of what a package exports.
            Type::Module(module) => {
                return (self.export(evaluator, *module, name_ref))
                    .or_else(|| dynamic::undeclared_member(evaluator, receiver, name_ref));
            }
            // In the library, `Options["actions"]` waits for the type argument.
            Type::Parameter(_) if evaluator.program.source(name_ref.source).is_library() => {
                return Some(Type::Projection(receiver.clone().into(), name_ref.name));
            }
            _ if *receiver == own_scope() => return self.lookup(evaluator, name_ref),
            Type::Functions(_) | Type::Closure(..) if is_invoked => return Some(receiver.clone()),
            Type::Functions(functions)
                if let Some(found) = assigned_member(evaluator, functions[0].symbol, name_ref) =>
            {
                return Some(found);
            }
            // `(A | B) & C` is `A & C | B & C`.
            Type::Intersection(parts)
                if let Some(at) = parts.iter().position(|it| matches!(it, Type::Union(_))) =>
            {
                let with = |chosen: &Type| {
                    let all = parts[..at].iter().chain([chosen]).chain(&parts[at + 1..]);
                    Type::Intersection(all.cloned().collect())
                };
                let union = Type::union(parts[at].alternatives().iter().map(with));
                return evaluator.member(&union, name_ref);
            }
            // In `Extra & typeof Base`, only some parts offer static members.
            Type::Intersection(parts) if parts.iter().any(|it| matches!(it, Type::Meta(_))) => {
                return parts.iter().find_map(|part| evaluator.member(part, name_ref));
            }
            // `super()` constructs the base, which need not declare a constructor.
            Type::Labelled(Label::Super, own) if name_ref.name == name!("constructor") => {
                let program = evaluator.program;
                let has_none = |ty: &Type| {
                    ty.symbol().is_some_and(|it| {
                        !program.is_external(it)
                            && program.children_named(it, name_ref.name).len() == 0
                    })
                };
                if let [_, inherited @ ..] = &evaluator.ancestors(own)[..]
                    && let Some(base) = inherited.first().filter(|_| inherited.iter().all(has_none))
                {
                    return Some(base.clone().meta());
                }
            }
            Type::Meta(class) if name_ref.name == name!("prototype") => {
                return Some((**class).clone());
            }
            Type::Meta(module)
                if name_ref.name == name!("default") && module.symbol().is_none() =>
            {
                return Some(
                    if name_ref.namespace == Namespace::Callable { module } else { receiver }
                        .clone(),
                );
            }
            _ => {}
        }
        if let Some(found) = exported_beside(evaluator, receiver, name_ref)
            .or_else(|| in_merged_namespace(evaluator, receiver, name_ref))
        {
            return Some(found);
        }
        let receiver = &operations::as_object(evaluator, name_ref.source, receiver);
        let is_static = matches!(receiver.bare(), Type::Meta(_));
        let suits = |decl: &Decl| decl.is(Flags::STATIC) == is_static;
        let declared = dynamic::nearest_member(evaluator, receiver, name_ref, suits);
        declared.or_else(|| dynamic::undeclared_member(evaluator, receiver, name_ref)).or_else(
            || {
                let any_key = name_ref.about(name!("[]"), Namespace::Value);
                dynamic::nearest_member(evaluator, receiver, any_key, suits)
            },
        )
    }

    fn accepts(&self, program: &Program<'_>, name_ref: NameRef, symbol: Symbol) -> bool {
        let decl = program.decl(symbol);
        let is_type = name_ref.namespace == Namespace::Type;
        match decl.kind {
            DeclKind::Type if decl.has(Attribute::ObjectLiteral) => false,
            DeclKind::Type if decl.is(Flags::INTERFACE) || decl.has(Attribute::Prototype) => {
                is_type
            }
            DeclKind::Alias | DeclKind::TypeParameter => is_type,
            DeclKind::Function | DeclKind::Variable => !is_type,
            DeclKind::Glob => name_ref.name != name!("default"),
            _ => true,
        }
    }

    /// An object literal is a value, though it is recorded as a type with fields.
    fn is_symbol(&self, program: &Program<'_>, symbol: Symbol) -> bool {
        let is_literal = |it| program.decl(it).has(Attribute::ObjectLiteral);
        !is_literal(symbol) && !is_literal(program.parent(symbol))
    }

    /// In TypeScript, a receiver whose type is not known is nearly always of an outside type.
    fn guess(&self, evaluator: &mut Evaluator<'_>, name_ref: NameRef) -> Option<Type> {
        is_untyped(evaluator, name_ref).then_some(())?;
        structural::guess(evaluator, name_ref)
    }

    fn operation(
        &self,
        evaluator: &mut Evaluator<'_>,
        source: SourceId,
        code: Code,
        operands: &[ExprId],
    ) -> Type {
        match (code.decode(), code.decode()) {
            (Some(own), _) => operations::evaluate(evaluator, source, own, operands),
            (_, Some(shared)) => dynamic::evaluate(evaluator, source, shared, operands),
            _ => Type::Unknown,
        }
    }

    fn apply(
        &self,
        evaluator: &mut Evaluator<'_>,
        source: SourceId,
        base: Type,
        arguments: &[ExprId],
    ) -> Type {
        operations::apply(evaluator, source, base, arguments)
    }

    fn element(&self, evaluator: &mut Evaluator<'_>, ty: &Type) -> Option<Type> {
        Some(operations::element(evaluator, ty.bare()))
    }

    fn carried<'o>(&self, code: Code, operands: &'o [ExprId]) -> &'o [ExprId] {
        match code.decode() {
            Some(Operation::New | Operation::ExpectedResult) => &[],
            _ => &operands[..operands.len().min(1)],
        }
    }

    fn is_slot(&self, evaluator: &mut Evaluator<'_>, variable: Symbol, ty: &Type) -> bool {
        let decl = evaluator.program.decl(variable);
        evaluator.has_written_type(variable)
            && !decl.is(Flags::UNWRITTEN)
            && !matches!(ty, Type::Meta(_))
            && evaluator.call_signature(ty).is_some()
    }

    fn seen_as(&self, evaluator: &mut Evaluator<'_>, ty: &Type, ancestor: Symbol) -> Option<Type> {
        let ty = operations::as_object(evaluator, ancestor.source, ty);
        evaluator.as_ancestor(&ty, ancestor)
    }

    fn callable(&self, evaluator: &mut Evaluator<'_>, callee: &Type, call: Call) -> Option<Type> {
        // The library's call signatures may be generic and overloaded, so they are called as methods.
        if matches!(callee, Type::Named(symbol, _) if evaluator.program.is_external(*symbol)) {
            return dynamic::method(evaluator, call.source, callee, name!("()"));
        }
        let Type::Meta(class) = callee else { return None };
        dynamic::method(evaluator, call.source, class, name!("constructor")).or_else(|| {
            match &**class {
                Type::Named(symbol, _) if evaluator.program.is_external(*symbol) => {
                    Some(Type::external(Name::new(&evaluator.program.qualified(*symbol))))
                }
                Type::External(..) => Some((**class).clone()),
                _ => None,
            }
        })
    }

    fn call_signature(
        &self,
        evaluator: &mut Evaluator<'_>,
        ty: &Type,
    ) -> Option<Arc<CallSignature>> {
        let source = ty.symbol()?.source;
        let signatures = [name!("()"), name!("new()")];
        let signature =
            signatures.into_iter().find_map(|it| dynamic::method(evaluator, source, ty, it))?;
        evaluator.call_signature(&signature)
    }

    fn select(&self, evaluator: &mut Evaluator<'_>, call: Call, found: &[Member]) -> Selection {
        dynamic::select_signature(evaluator, call, found)
    }

    /// Types are structural, so only what is plainly of another kind rules an overload out.
    fn fit(&self, evaluator: &mut Evaluator<'_>, argument: &Argument, to: &Type) -> Option<Fit> {
        let program = evaluator.program;
        let is_interface =
            |ty: &Type| ty.symbol().is_some_and(|it| program.decl(it).is(Flags::INTERFACE));
        let is_declared = |ty: &Type| ty.symbol().is_some_and(|it| !program.is_external(it));
        match (&argument.ty, to) {
            (Type::Closure(..), Type::Function(_)) => Some(Fit::YES),
            (from, _)
                if is_interface(to) && (is_declared(from) || matches!(from, Type::Array(_))) =>
            {
                Some(evaluator.plain_fit(argument, to).min(Fit::Unsure))
            }
            _ => None,
        }
    }

    fn closure_parameter(
        &self,
        evaluator: &mut Evaluator<'_>,
        source: SourceId,
        closure: ExprId,
        ty: Type,
    ) -> Type {
        stores::with_own_result(evaluator, source, closure, ty)
    }

    fn is_in_graph(&self, program: &Program<'_>, source: SourceId) -> bool {
        !registry::is_unclaimed(program, source)
    }

    fn definitions(&self, evaluator: &mut Evaluator<'_>, stub: Symbol, _: SourceId) -> Vec<Symbol> {
        dynamic::implementation_after(evaluator, stub)
    }

    fn overrides(&self, evaluator: &mut Evaluator<'_>, method: Symbol, base: &Member) -> bool {
        structural::are_same_half(evaluator.program, method, base.symbol)
    }

    fn linked_flags(
        &self,
        evaluator: &mut Evaluator<'_>,
        function: Symbol,
        mut flags: Flags,
    ) -> Flags {
        let owner = evaluator.program.parent(function);
        // A base that is not known, such as a mixin's parameter, may call any method.
        if !evaluator.program.decl(owner).has(Attribute::ObjectLiteral)
            && !evaluator.program.decl(owner).has(Attribute::Component)
            && !evaluator.program.decl(owner).is(Flags::INTERFACE)
            && !flags.intersects(Flags::PRIVATE | Flags::CONSTRUCTOR)
            && evaluator.bases(owner).iter().any(|base| !base.is_known())
        {
            flags |= Flags::HOOK;
        }
        if flags.contains(Flags::TEST) { flags - Flags::EXPORTED } else { flags }
    }

    fn more_links(&self, evaluator: &mut Evaluator<'_>, source: SourceId, links: &mut Vec<Link>) {
        origin::correct_guesses(evaluator, source, |_| false, links);
        structural::link(evaluator, source, name!("constructor"), links);
        construction::link(evaluator, source, name!("constructor"), None, links);
        prefixes::link(evaluator, source, links);
        registry::link(evaluator, source, links);
    }
}

impl ScriptRules {
    fn export(
        &self,
        evaluator: &mut Evaluator<'_>,
        module: ModuleId,
        name_ref: NameRef,
    ) -> Option<Type> {
        evaluator.program.depend_on(Read::Module(module));
        let described = self.modules.descriptions.get(&module);
        let mut modules = std::iter::once(&module).chain(described);
        let named = modules.find_map(|&module| evaluator.module_member(module, name_ref));
        named.or_else(|| {
            if name_ref.name == name!("default") {
                let whole = evaluator
                    .module_member(module, name_ref.about(whole_export(), name_ref.namespace));
                return whole.or(Some(Type::Module(module)));
            }
            let whole = evaluator
                .module_member(module, name_ref.about(whole_export(), Namespace::Value))?;
            evaluator.member(&whole, name_ref)
        })
    }
}

fn is_untyped(evaluator: &Evaluator<'_>, name_ref: NameRef) -> bool {
    evaluator.program.source(name_ref.source).outline().file.has(Attribute::Untyped)
}

/// A global class or function that one script implements, which beats the library's description.
fn defined_by_script(evaluator: &mut Evaluator<'_>, name_ref: NameRef) -> Option<Type> {
    let program = evaluator.program;
    let &[script] = &scripts_declaring(evaluator, name_ref)[..] else { return None };
    let is_implemented = |&it: &Symbol| {
        let (decl, file) = (program.decl(it), program.source(it.source));
        matches!(decl.kind, DeclKind::Type | DeclKind::Function)
            && !decl.is(Flags::INTERFACE | Flags::FORWARD)
            && !decl.has(Attribute::ObjectLiteral)
            && !(file.flags | file.outline().file.flags).intersects(Flags::TEST | Flags::VENDORED)
    };
    program.module_members(script, name_ref.name).iter().any(is_implemented).then_some(())?;
    evaluator.module_member(script, name_ref)
}

/// The first two scripts that declare a global name. Unlike modules, scripts share their top level.
fn scripts_declaring(evaluator: &mut Evaluator<'_>, name_ref: NameRef) -> Vec<ModuleId> {
    static SCRIPTS: Memo<Vec<ModuleId>> = Memo::new(CycleRank::Aggregate);
    let (program, name) = (evaluator.program, name_ref.name);
    let family = program.source(name_ref.source).family;
    let find = |_: &mut Evaluator<'_>| {
        let globals = program.declarations_named(family, name).filter(|&it| {
            let (decl, file) = (program.decl(it), program.source(it.source));
            decl.parent == DeclId::FILE
                && file.outline().file.has(Attribute::Script)
                && !file.is_library()
                && !(decl.kind == DeclKind::Module && decl.has(Attribute::Ambient))
        });
        let mut scripts =
            Vec::from_iter(globals.map(|it| program.module_around(program.parent(it))));
        scripts.dedup();
        scripts.truncate(2);
        scripts
    };
    evaluator.memoized(&SCRIPTS, Subject::Name { family, name }, find).unwrap_or_default()
}

/// What `function.member = …` gave to `function`.
fn assigned_member(
    evaluator: &mut Evaluator<'_>,
    function: Symbol,
    name_ref: NameRef,
) -> Option<Type> {
    let program = evaluator.program;
    let mut namesakes =
        program.children_named(program.parent(function), program.decl(function).name);
    let members = namesakes.find(|&it| program.decl(it).has(Attribute::Prototype))?;
    let members = evaluator.own_type(members).meta();
    dynamic::nearest_member(evaluator, &members, name_ref, |decl| decl.is(Flags::STATIC))
}

/// What `module.exports.member = …` gave to a function or class that is the whole of its module.
fn exported_beside(
    evaluator: &mut Evaluator<'_>,
    receiver: &Type,
    name_ref: NameRef,
) -> Option<Type> {
    let own = declaration(receiver)?;
    let module = evaluator.program.module_around(own);
    let whole =
        evaluator.module_member(module, name_ref.about(whole_export(), Namespace::Value))?;
    (declaration(&whole.into_value()) == Some(own))
        .then(|| evaluator.module_member(module, name_ref))?
}

/// What a namespace adds to the function or class of the same name beside it.
fn in_merged_namespace(
    evaluator: &mut Evaluator<'_>,
    receiver: &Type,
    name_ref: NameRef,
) -> Option<Type> {
    let (program, own) = (evaluator.program, declaration(receiver)?);
    let around = program.modules.opened_by(program.parent(own))?;
    let namespace = program.child_module(around, program.decl(own).name)?;
    evaluator.module_member(namespace, name_ref)
}

/// Of a function or a class.
fn declaration(value: &Type) -> Option<Symbol> {
    match value {
        Type::Functions(functions) => Some(functions[0].symbol),
        Type::Meta(class) => class.symbol(),
        _ => None,
    }
}

/// What a file imports by the empty path: the names that are in scope there.
fn own_scope() -> Type {
    Type::external(Name::EMPTY)
}
