//! One pass over a file's tokens that records its facts, for C and C++ alike.
//!
//! Each step reads what it understands at [`Extractor::at`] and stops, and the loop around it steps
//! over the rest. C has no overloads, so it records only the values that are called, stored or
//! passed as arguments.

mod aliases;
mod calls;
mod declarations;
mod expressions;
mod functions;
mod initializers;
mod macros;
mod modules;
mod records;
mod statements;
mod templates;
mod types;
mod uses;

use rustc_hash::{FxHashMap, FxHashSet};

pub use self::aliases::make_alias;
use super::expansion::Template;
use super::read::{Kind, Tokens, with_plain_blanks};
use super::{Dialect, is_header};
use crate::facts::{DeclId, DeclKind, Expr, ExprId, FileFacts, Flags, Name, Recorder, SiteKind};
use crate::lang::File;
use crate::lang::c::vocabulary::{Attribute, Note};
use crate::lang::conventions::{C, Place, Role};

/// Code nested deeper than this is left out. It is the depth at which clang gives up.
const MAX_DEPTH: u32 = 256;

/// With no `dialect`, the text decides it.
pub fn extract(file: File<'_>, dialect: Option<Dialect>) -> FileFacts {
    let text = with_plain_blanks(file.text);
    let file = File { text: &text, ..file };
    let tokens = Tokens::new(file.text, dialect);
    let mut extractor = Extractor {
        file,
        tokens: &tokens,
        out: Recorder::new(file.text),
        is_cpp: tokens.is_cpp,
        is_header: is_header(file.path),
        at: 0,
        depth: 0,
        is_cut: false,
        keeps_values: tokens.is_cpp || file.records_uses,
        initialised: None,
        macros_defined: 0,
        bodies: DeclId::FILE,
        namespaces: FxHashMap::default(),
        module: String::new(),
        weak_names: FxHashSet::default(),
        templates: Vec::new(),
        context: Context::default(),
    };
    extractor.whole_file();
    let Extractor { out, is_cut, .. } = extractor;
    let mut facts = out.finish();
    facts.language = Name::new(if tokens.is_cpp { "cpp" } else { "c" });
    facts.has_syntax_errors = !tokens.is_balanced;
    if is_cut {
        facts.problem = Some(format!("read in part: nested over {MAX_DEPTH} levels deep"));
    }
    facts
}

struct Extractor<'t> {
    file: File<'t>,
    tokens: &'t Tokens<'t>,
    out: Recorder,
    is_cpp: bool,
    is_header: bool,
    /// The position of the next token.
    at: usize,
    depth: u32,
    is_cut: bool,
    /// Whether the value of the expression being read is of any use.
    keeps_values: bool,
    /// The position of a macro that is used as an initialiser, and the places that it may fill.
    initialised: Option<(usize, [ExprId; 2])>,
    macros_defined: usize,
    /// A nameless scope in the file that the bodies of its macros and C functions share.
    bodies: DeclId,
    /// A namespace that is opened again is the same declaration, so that its file-local names stay
    /// in scope.
    namespaces: FxHashMap<(DeclId, Name), DeclId>,
    /// The named module that the file is a unit of, without its partition.
    module: String,
    /// The functions that a prototype or a pragma makes weak.
    weak_names: FxHashSet<Name>,
    /// The functions that the file's macros define.
    templates: Vec<Template<'t>>,
    context: Context<'t>,
}

/// What the code being read is inside of.
#[derive(Clone, Copy, Default)]
struct Context<'t> {
    /// The name of the class whose members are being declared, or "".
    class: &'t str,
    is_in_record: bool,
    is_private: bool,
    /// In a nameless namespace or a function, so seen by no other file.
    is_local: bool,
    is_in_function: bool,
    /// The name of the macro whose body this is, or "".
    macro_name: &'t str,
    /// The position of that name.
    macro_at: usize,
    /// That macro, and the depth of its outermost statements.
    macro_level: Option<(DeclId, u32)>,
    /// In the body of the last of the templates.
    is_in_template: bool,
    /// In `typeof` or the like, where nothing runs.
    is_unevaluated: bool,
    /// After `export`.
    is_exported: bool,
    /// The function that holds the initialisers of the class's fields, once there is one.
    initializers: Option<DeclId>,
    /// Its result is not spelled as a number or a pointer to data is.
    may_return_function: bool,
    this: ExprId,
    /// The first value that the function or lambda returns.
    returned: ExprId,
}

impl Extractor<'_> {
    fn whole_file(&mut self) {
        self.out.record_uses(self.file.records_uses);
        for include in &self.tokens.includes {
            self.out.note(Note::Include, include);
        }
        for include in &self.tokens.hosted_includes {
            self.out.note(Note::HostedInclude, include);
        }
        let is_test = C.has(Place::File, Role::Test, self.file.path);
        self.out.flag(DeclId::FILE, Flags::TEST, is_test);
        self.bodies = self.out.declare(DeclKind::Block, Name::EMPTY, 0..0);
        self.until_closed(Self::declaration);
        self.define_macros_before(usize::MAX);
        self.note_templates();
        self.apply_weak_names();
        self.constants();
    }

    fn kind(&self) -> Kind {
        self.tokens.kind(self.at)
    }

    fn eat(&mut self, kind: Kind) -> bool {
        let is_next = self.kind() == kind;
        self.at += usize::from(is_next);
        is_next
    }

    /// Repeats `step` to the end of the group or run of tokens.
    fn until_closed(&mut self, mut step: impl FnMut(&mut Self)) {
        while !self.kind().closes() {
            let before = self.at;
            step(self);
            if self.at <= before {
                self.at = self.tokens.after(before);
            }
        }
    }

    /// Reads the group that opens at `open` by repeating `step`, and goes on after it.
    fn inside(&mut self, open: usize, step: impl FnMut(&mut Self)) {
        self.at = open + 1;
        self.deeper(|this| this.until_closed(step));
        self.at = self.tokens.after(open);
    }

    /// Runs `step`, unless the code is nested too deep already.
    fn deeper<T: Default>(&mut self, step: impl FnOnce(&mut Self) -> T) -> T {
        if self.depth == MAX_DEPTH {
            self.is_cut = true;
            return T::default();
        }
        self.depth += 1;
        let result = step(self);
        self.depth -= 1;
        result
    }

    /// Runs `step` at `at`, and comes back.
    fn visit<T>(&mut self, at: usize, step: impl FnOnce(&mut Self) -> T) -> T {
        let back = std::mem::replace(&mut self.at, at);
        let result = step(self);
        self.at = back;
        result
    }

    /// Runs `step`, then forgets the scopes that it entered and the locals that it bound.
    fn scoped<T>(&mut self, step: impl FnOnce(&mut Self) -> T) -> T {
        let (mark, context) = (self.out.mark(), self.context);
        let result = step(self);
        self.out.leave(mark);
        self.context = context;
        result
    }

    /// Makes `scope` the current one until [`Self::scoped`] ends.
    fn enter(&mut self, scope: DeclId) {
        let _ = self.out.enter(scope);
    }

    /// Declares what is named at `at` and ends before `end`.
    fn declare(&mut self, kind: DeclKind, name: Name, at: usize, end: usize) -> DeclId {
        self.out.set_condition(self.tokens.condition(at));
        let last = self.tokens.byte_offset(end.saturating_sub(1).max(at));
        let id = self.out.declare(kind, name, self.tokens.byte_offset(at)..last + 1);
        self.keep_in_file(id, self.context.is_local);
        if !self.module.is_empty() && !self.context.is_in_record {
            self.out.attribute(id, Attribute::Unexported, !self.context.is_exported);
        }
        id
    }

    /// Hides a declaration from other files if it `is_internal`, unless they include this one.
    fn keep_in_file(&mut self, id: DeclId, is_internal: bool) {
        let is_shared = self.context.is_in_record || self.is_header && !self.context.is_in_function;
        self.out.flag(id, Flags::FILE_LOCAL, is_internal && !is_shared);
    }

    fn site(&mut self, kind: SiteKind, expr: ExprId, at: usize) {
        if self.context.is_unevaluated {
            return;
        }
        self.out.set_condition(self.tokens.condition(at));
        self.out.site(kind, expr, self.tokens.byte_offset(at));
    }

    /// Whether the word at `at` names a local variable or a parameter.
    fn is_local(&self, at: usize) -> bool {
        let local = || self.out.local(self.tokens.name(at));
        self.tokens.kind(at) == Kind::Word
            && local().is_some_and(|it| !matches!(self.out.facts().expr(it), Expr::Declared(_)))
    }
}
