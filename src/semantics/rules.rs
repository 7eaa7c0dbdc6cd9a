//! What a language adds to the evaluator. Every rule has a default that suits most languages.

use std::sync::Arc;

use smallvec::{SmallVec, smallvec};

use super::{
    Argument, Call, CallSignature, Description, Evaluator, Fit, Generated, Layout, Link, Member,
    ModuleId, NameRef, Platform, Program, Selection, SourceId, Symbol, Target, Type, Unit,
};
use crate::facts::{Code, DeclKind, ExprId, Flags, Name, Namespace, Site};

/// Lays a language's sources out as modules, and returns its rules for that tree.
pub type MakeRules = fn(&mut Layout<'_, '_>) -> Box<dyn Rules>;

/// The rules that are plain choices.
pub struct LanguageOptions {
    /// Between the parts of a qualified name.
    pub separator: &'static str,
    /// Inside a type, its members can be named without a receiver.
    pub members_in_scope: bool,
    /// Inside a module declaration, the names of the module around it are in scope.
    pub modules_nest: bool,
    /// Functions of one name are told apart by their arguments.
    pub has_overloads: bool,
    /// A type's overloads add to those that it inherits, rather than hide them.
    pub inherits_overloads: bool,
    /// A method overrides its namesake in a base.
    pub overrides_by_name: bool,
    /// A type argument that is not known is taken to be its parameter's bound.
    pub erases_to_bounds: bool,
    pub ancestor_order: Order,
    /// The built-in type that all others descend from, or "".
    pub root_type: &'static str,
    /// The built-in type that can hold a function as well as data, such as `void` or `any`, or "".
    pub any_type: &'static str,
    /// Types are often not written, so a value of unknown type may well be a function.
    pub is_dynamic: bool,
    /// The library's collections and iterators are interfaces, so a loop may run the tree's code.
    pub has_abstract_collections: bool,
    /// Two files that declare a type or a variable of one name declare two, and no variants of one.
    pub has_symbols_by_file: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    /// Left to right, but every type before its bases.
    DepthFirst,
    /// Nearest first.
    BreadthFirst,
}

impl LanguageOptions {
    pub const PLAIN: LanguageOptions = LanguageOptions {
        separator: ".",
        members_in_scope: false,
        modules_nest: true,
        has_overloads: false,
        inherits_overloads: false,
        overrides_by_name: true,
        erases_to_bounds: false,
        ancestor_order: Order::DepthFirst,
        root_type: "",
        any_type: "",
        is_dynamic: false,
        has_abstract_collections: false,
        has_symbols_by_file: false,
    };
}

/// The rules asked are those of the source that an expression or declaration is written in.
#[allow(unused_variables)]
pub trait Rules: Send + Sync {
    fn options(&self) -> &LanguageOptions;

    /// Lists what its layout has found, so that a change to that links the right files again. Modules,
    /// conditions and the targets of imports are listed already. See [`Program::depend_on`].
    fn describe(&self, program: &Program<'_>, out: &mut Description<'_>) {}

    // Dependencies.

    /// Lays out the sources of a unit, whose importers get `module`.
    fn place_unit(&self, layout: &mut Layout<'_, '_>, unit: &Unit, module: ModuleId) {
        layout.sources().for_each(|(source, _)| layout.place(source, module));
    }

    /// The paths to import for the source of a module of the library, in the order in which to
    /// look. With none, the source is a member of that of the module's parent.
    fn installed_parts(&self, program: &Program<'_>, module: ModuleId) -> SmallVec<[Name; 3]> {
        Some(program.modules.qualified(module)).filter(|it| !it.is_empty()).into_iter().collect()
    }

    /// Asks for the units that `source` is sure to need, beside those of its imports.
    fn prefetch(&self, evaluator: &mut Evaluator<'_>, source: SourceId) {}

    /// Where a dependency declares the external function `qualified`, though no lookup led there.
    fn declaration_of(
        &self,
        evaluator: &mut Evaluator<'_>,
        source: SourceId,
        qualified: Name,
    ) -> Option<Symbol> {
        None
    }

    // Names.

    /// The module that `source` imports by `path`.
    fn import(&self, evaluator: &mut Evaluator<'_>, source: SourceId, path: Name) -> Type {
        Type::external(path)
    }

    /// What the language itself supplies under a name.
    fn builtin(&self, evaluator: &mut Evaluator<'_>, name_ref: NameRef) -> Option<Type> {
        None
    }

    /// What a bare name means.
    fn lookup(&self, evaluator: &mut Evaluator<'_>, name_ref: NameRef) -> Option<Type> {
        evaluator.in_scope(name_ref).or_else(|| self.builtin(evaluator, name_ref))
    }

    /// The member of a value, type or module. `receiver` is known, and is no union.
    fn member(
        &self,
        evaluator: &mut Evaluator<'_>,
        receiver: &Type,
        name_ref: NameRef,
    ) -> Option<Type> {
        evaluator.plain_member(receiver, name_ref)
    }

    /// Whether a declaration of the right name is of the right kind, and visible.
    fn accepts(&self, program: &Program<'_>, name_ref: NameRef, symbol: Symbol) -> bool {
        let decl = program.decl(symbol);
        match decl.kind {
            DeclKind::Import => true,
            DeclKind::Function if decl.is(Flags::MACRO) => name_ref.namespace == Namespace::Macro,
            DeclKind::Function | DeclKind::Variable => {
                matches!(name_ref.namespace, Namespace::Value | Namespace::Callable)
            }
            _ => name_ref.namespace != Namespace::Macro,
        }
    }

    /// Of several declarations that one lookup from `source` found, keeps those that it means.
    fn narrow(&self, evaluator: &mut Evaluator<'_>, source: SourceId, found: &mut Vec<Member>) {}

    /// The other declarations that make one type with `ty`, which has their members and bases too.
    fn other_parts(&self, evaluator: &mut Evaluator<'_>, ty: Symbol) -> Vec<Symbol> {
        Vec::new()
    }

    /// What a member probably is when its receiver's type is not known.
    fn guess(&self, evaluator: &mut Evaluator<'_>, name_ref: NameRef) -> Option<Type> {
        None
    }

    // Expressions.

    /// Evaluates an [`crate::facts::Expr::Operation`].
    fn operation(
        &self,
        evaluator: &mut Evaluator<'_>,
        source: SourceId,
        code: Code,
        operands: &[ExprId],
    ) -> Type {
        Type::Unknown
    }

    /// The operands that the value of an operation is taken from, if it is a function.
    fn carried<'o>(&self, code: Code, operands: &'o [ExprId]) -> &'o [ExprId] {
        &operands[..operands.len().min(1)]
    }

    /// Whether an operation joins its operands, if they are strings.
    fn concatenates(&self, code: Code) -> bool {
        false
    }

    /// Evaluates an [`crate::facts::Expr::Apply`], whose base is `base`.
    fn apply(
        &self,
        evaluator: &mut Evaluator<'_>,
        source: SourceId,
        base: Type,
        arguments: &[ExprId],
    ) -> Type {
        evaluator.apply_type_arguments(source, base, arguments)
    }

    /// What an [`crate::facts::Expr::Element`] of `ty` is, where that is no plain pointer or array.
    fn element(&self, evaluator: &mut Evaluator<'_>, ty: &Type) -> Option<Type> {
        None
    }

    /// Whether a field or global of type `ty` is an abstract function.
    fn is_slot(&self, evaluator: &mut Evaluator<'_>, variable: Symbol, ty: &Type) -> bool {
        evaluator.has_written_type(variable) && evaluator.holds_functions(ty)
    }

    /// `ty` as the declared type `ancestor` with its type arguments, if it is one.
    fn seen_as(&self, evaluator: &mut Evaluator<'_>, ty: &Type, ancestor: Symbol) -> Option<Type> {
        evaluator.as_ancestor(ty, ancestor)
    }

    // Calls.

    /// What runs when a type or an object is called: its constructors, or its call operator.
    fn callable(&self, evaluator: &mut Evaluator<'_>, callee: &Type, call: Call) -> Option<Type> {
        None
    }

    /// What a declared or outside type takes and gives when it stands for a function.
    fn call_signature(
        &self,
        evaluator: &mut Evaluator<'_>,
        ty: &Type,
    ) -> Option<Arc<CallSignature>> {
        let underlying = evaluator.underlying(ty)?;
        evaluator.call_signature(&underlying)
    }

    /// Which of the functions of one name a call runs.
    fn select(&self, evaluator: &mut Evaluator<'_>, call: Call, found: &[Member]) -> Selection {
        evaluator.select_overload(call, found)
    }

    /// How well an argument suits a parameter's type, where the language has its own say.
    fn fit(&self, evaluator: &mut Evaluator<'_>, argument: &Argument, to: &Type) -> Option<Fit> {
        None
    }

    /// What a type parameter is when two arguments give it different types. By default, the first.
    fn join(
        &self,
        evaluator: &mut Evaluator<'_>,
        source: SourceId,
        types: [Type; 2],
    ) -> Option<Type> {
        None
    }

    /// What a call to the outside function `name` gives.
    fn external_result(&self, evaluator: &mut Evaluator<'_>, name: Name, call: Call) -> Type {
        Type::Unknown
    }

    /// The type of a parameter of `closure`, to which its context gives the type `ty`.
    fn closure_parameter(
        &self,
        evaluator: &mut Evaluator<'_>,
        source: SourceId,
        closure: ExprId,
        ty: Type,
    ) -> Type {
        ty
    }

    // The graph.

    /// Whether `source` is code at all, where only other files can tell: markup may be a template.
    fn is_in_graph(&self, program: &Program<'_>, source: SourceId) -> bool {
        true
    }

    /// Whether a declared type or variable is one that people wrote as such, and would look for.
    fn is_symbol(&self, program: &Program<'_>, symbol: Symbol) -> bool {
        true
    }

    /// The definitions that a [`Flags::FORWARD`] function stands for when named in `from`. If it
    /// has none, it is in the graph itself.
    fn definitions(
        &self,
        evaluator: &mut Evaluator<'_>,
        forward: Symbol,
        from: SourceId,
    ) -> Vec<Symbol> {
        Vec::new()
    }

    /// Where an edge from `site` to the definition `function` ends. Nowhere, if no build has both.
    fn targets(
        &self,
        evaluator: &mut Evaluator<'_>,
        source: SourceId,
        site: &Site,
        function: Symbol,
    ) -> SmallVec<[Target; 2]> {
        smallvec![evaluator.program.target(function)]
    }

    /// Whether `name` means `functions` only if `source` has an include that cannot be seen.
    fn lacks_include(
        &self,
        program: &Program<'_>,
        source: SourceId,
        name: Name,
        functions: &[Symbol],
    ) -> bool {
        false
    }

    /// Whether no other file can call `function`.
    fn is_file_local(&self, program: &Program<'_>, function: Symbol) -> bool {
        program.decl(function).is(Flags::FILE_LOCAL)
    }

    /// The functions of `source` whose names its facts do not hold.
    fn generated(&self, program: &Program<'_>, source: SourceId) -> Vec<Generated> {
        Vec::new()
    }

    /// Whether `method` overrides its namesake `base` in one of its type's ancestors.
    fn overrides(&self, evaluator: &mut Evaluator<'_>, method: Symbol, base: &Member) -> bool {
        !self.options().has_overloads || evaluator.has_same_parameters(&method.into(), base)
    }

    /// The flags of a function that only linking can tell, such as [`Flags::EXPORTED`].
    fn linked_flags(&self, evaluator: &mut Evaluator<'_>, function: Symbol, flags: Flags) -> Flags {
        flags
    }

    /// Adds edges that no site or override gives.
    fn more_links(&self, evaluator: &mut Evaluator<'_>, source: SourceId, links: &mut Vec<Link>) {}

    // Conditions.

    /// Whether one name in a condition holds on `platform`, if the platform decides it.
    fn holds(&self, atom: &str, platform: Platform<'_>) -> Option<bool> {
        None
    }

    /// A number for the way in which the project's build compiles `source`. 0 is for all others.
    fn build_of(&self, source: SourceId) -> Option<usize> {
        None
    }

    /// Whether one name in a condition holds in a build, if that says. It comes before the platform.
    fn holds_in_build(&self, build: usize, atom: &str, platform: Platform<'_>) -> Option<bool> {
        None
    }

    /// The architecture that the project's build puts in the place of the target's.
    fn architecture(&self) -> Option<&'static str> {
        None
    }

    /// Whether a name that nothing decides holds in a usual build.
    fn presumes(&self, atom: &str) -> bool {
        false
    }

    /// The condition that a name is short for.
    fn expansion(&self, atom: &str) -> Option<Name> {
        None
    }
}
