//! Build conditions, and the choice among the variants that they guard.
//!
//! A platform decides some names in a condition and the user may decide more. The rest are
//! unknown, not false.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Evaluator, Program, Rules, SourceId, Symbol};
use crate::facts::{DeclKind, Name};
use crate::graph::Standing;

/// What the user says of the build.
#[derive(Clone, Debug)]
pub struct Settings {
    pub os: String,
    pub arch: String,
    /// Otherwise the platform is this machine's.
    pub is_target_given: bool,
    /// `NAME` or `NAME=VALUE`.
    pub defined: Vec<String>,
    pub undefined: Vec<String>,
    /// Absolute, with `/`.
    pub include_folders: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Platform<'a> {
    pub os: &'a str,
    pub arch: &'a str,
}

impl Platform<'static> {
    pub const SYSTEMS: &'static [&'static str] = &[
        "linux",
        "darwin",
        "windows",
        "freebsd",
        "openbsd",
        "netbsd",
        "dragonfly",
        "solaris",
        "illumos",
        "aix",
        "android",
        "ios",
        "plan9",
        "js",
        "wasip1",
        "zos",
        "hurd",
    ];
    pub const ARCHITECTURES: &'static [&'static str] = &[
        "amd64", "arm64", "386", "arm", "riscv64", "ppc64", "ppc64le", "s390x", "loong64", "mips",
        "mipsle", "mips64", "mips64le", "sparc64", "wasm",
    ];

    /// Our name for a system or architecture that may go by another.
    pub fn usual_name(name: &str) -> &str {
        match name {
            "macos" => "darwin",
            "wasi" => "wasip1",
            "x86_64" => "amd64",
            "x86" | "i386" | "i686" => "386",
            "aarch64" => "arm64",
            "powerpc64" => "ppc64",
            "loongarch64" | "loongarch" => "loong64",
            "riscv" => "riscv64",
            "wasm32" => "wasm",
            _ => name,
        }
    }
}

impl Platform<'_> {
    pub fn is_unix(self) -> bool {
        !matches!(self.os, "windows" | "plan9" | "js" | "wasip1" | "zos")
    }

    pub fn pointer_bits(self) -> u32 {
        if matches!(self.arch, "386" | "arm" | "mips" | "mipsle" | "wasm") { 32 } else { 64 }
    }

    pub fn is_big_endian(self) -> bool {
        matches!(self.arch, "ppc64" | "s390x" | "mips" | "mips64" | "sparc64")
    }
}

impl Settings {
    pub fn platform(&self) -> Platform<'_> {
        Platform { os: &self.os, arch: &self.arch }
    }

    fn decides(&self, atom: &str) -> Option<bool> {
        let names = |given: &String| given == atom || given.split('=').next() == Some(atom);
        let is_defined = self.defined.iter().any(names);
        (is_defined || self.undefined.iter().any(names)).then_some(is_defined)
    }
}

/// A file's condition and one within it.
type Guard = [Name; 2];

/// One evaluator's memory of conditions, for each family of languages.
pub(super) type Conditions = FxHashMap<usize, KnownConditions>;

#[derive(Default)]
pub(super) struct KnownConditions {
    formulas: FxHashMap<Name, Rc<Formula>>,
    contexts: FxHashMap<Guard, Rc<Context>>,
    standings: FxHashMap<(Guard, Guard, usize), Standing>,
}

/// What is known wherever some guarded code is compiled.
struct Context {
    /// The system and architecture, where they are not the target's.
    moved_to: (Option<&'static str>, Option<&'static str>),
    assumed: Vec<(Formula, bool)>,
    /// Whether the code is compiled anywhere at all.
    is_possible: bool,
}

impl Evaluator<'_> {
    /// Keeps the variants that may be compiled along with code in `source` under `condition`, the
    /// likeliest first. If none may, keeps all.
    pub fn keep_compiled<T>(
        &mut self,
        source: SourceId,
        condition: Name,
        variants: &mut Vec<T>,
        symbol: impl Fn(&T) -> Symbol,
    ) {
        if variants.len() < 2 {
            return;
        }
        let mut standing = |variant: &T| self.standing_for(source, condition, symbol(variant));
        variants.sort_by_cached_key(&mut standing);
        if standing(&variants[0]) != Standing::Excluded {
            variants.retain(|variant| standing(variant) != Standing::Excluded);
        }
    }

    /// Whether two declarations may be compiled together, for the target or for another platform.
    pub fn may_coexist(&mut self, a: Symbol, b: Symbol) -> bool {
        let ([file, own], [other_file, other]) = (self.program.guard(a), self.program.guard(b));
        let both = [file.and(own.as_str()), other_file.and(other.as_str())];
        let known = self.conditions.entry(self.program.source(a.source).family).or_default();
        known.context(both, self.program.rules(a.source), self.program.settings).is_possible
    }

    /// How `variant` stands where the conditions `asking` hold.
    pub fn standing(&mut self, asking: Guard, variant: Symbol) -> Standing {
        self.standing_in_build_of(variant.source, asking, variant)
    }

    /// How `variant` stands for code in `source` under `condition`.
    pub fn standing_for(&mut self, source: SourceId, condition: Name, variant: Symbol) -> Standing {
        self.standing_in_build_of(source, [self.program.condition(source), condition], variant)
    }

    /// A file that has no build of its own, such as a header, is compiled as part of `source`.
    fn standing_in_build_of(
        &mut self,
        source: SourceId,
        asking: Guard,
        variant: Symbol,
    ) -> Standing {
        let guard = self.program.guard(variant);
        if guard == [Name::EMPTY; 2] || guard == asking {
            return Standing::Compiled;
        }
        let known = self.conditions.entry(self.program.source(variant.source).family).or_default();
        let (rules, settings) = (self.program.rules(variant.source), self.program.settings);
        let build = rules.build_of(variant.source).or_else(|| rules.build_of(source)).unwrap_or(0);
        if let Some(&standing) = known.standings.get(&(asking, guard, build)) {
            return standing;
        }
        let context = known.context(asking, rules, settings);
        let formula = known.joined(guard, rules);
        let decided = |atom: &str| context.decides(atom, build, rules, settings);
        let presumed = |atom: &str| Some(decided(atom).unwrap_or_else(|| rules.presumes(atom)));
        let standing = match formula.truth(&context.assumed, &decided) {
            Some(true) => Standing::Compiled,
            Some(false) => Standing::Excluded,
            None if formula.truth(&context.assumed, &presumed) == Some(true) => Standing::Presumed,
            None => Standing::Possible,
        };
        known.standings.insert((asking, guard, build), standing);
        standing
    }
}

impl Program<'_> {
    /// When `symbol` is compiled: its file's condition, and its own.
    pub fn guard(&self, symbol: Symbol) -> Guard {
        let decl = self.decl(symbol);
        let own = if decl.kind == DeclKind::File { Name::EMPTY } else { decl.condition };
        [self.condition(symbol.source), own]
    }

    /// Whether two functions that take the same types are one function written twice, rather than
    /// one overriding the other.
    pub(super) fn are_variants(&self, a: Symbol, b: Symbol) -> bool {
        let owner = |function| self.qualified(self.parent(function));
        self.guard(a) != self.guard(b) && owner(a) == owner(b)
    }
}

impl KnownConditions {
    fn joined(&mut self, guard: Guard, rules: &dyn Rules) -> Formula {
        let parts = guard.into_iter().filter(|part| !part.is_empty()).map(|part| {
            let parse = || Rc::new(Formula::parse(part.as_str(), rules, 0));
            (**self.formulas.entry(part).or_insert_with(parse)).clone()
        });
        Formula::All(parts.collect())
    }

    /// Code that the target excludes is read as it would be on the nearest platform that has it.
    fn context(&mut self, guard: Guard, rules: &dyn Rules, settings: &Settings) -> Rc<Context> {
        if let Some(context) = self.contexts.get(&guard) {
            return context.clone();
        }
        let formula = self.joined(guard, rules);
        let choices = |names: &'static [&'static str]| {
            std::iter::once(None).chain(names.iter().copied().map(Some))
        };
        let moves = choices(Platform::SYSTEMS)
            .flat_map(|os| choices(Platform::ARCHITECTURES).map(move |arch| (os, arch)));
        let mut contexts =
            moves.map(|moved_to| Context { moved_to, assumed: Vec::new(), is_possible: true });
        let suits = |it: &Context| formula.truth(&[], &|atom| it.decides(atom, 0, rules, settings));
        let mut context = contexts
            .find(|context| suits(context) != Some(false))
            .unwrap_or(Context { moved_to: (None, None), assumed: Vec::new(), is_possible: false });
        formula.assume(true, &mut context.assumed);
        let is_denied = |(formula, holds): &(Formula, bool)| {
            context.assumed.contains(&(formula.clone(), !holds))
        };
        context.is_possible &= !context.assumed.iter().any(is_denied);
        self.contexts.entry(guard).or_insert(Rc::new(context)).clone()
    }
}

impl Context {
    fn decides(
        &self,
        atom: &str,
        build: usize,
        rules: &dyn Rules,
        settings: &Settings,
    ) -> Option<bool> {
        let (os, arch) = self.moved_to;
        let platform = Platform {
            os: os.unwrap_or(&settings.os),
            arch: arch.or(rules.architecture()).unwrap_or(&settings.arch),
        };
        let in_build = || rules.holds_in_build(build, atom, platform);
        settings.decides(atom).or_else(in_build).or_else(|| rules.holds(atom, platform))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Formula {
    Atom(&'static str),
    Not(Box<Formula>),
    All(Vec<Formula>),
    Any(Vec<Formula>),
}

/// Brackets, negations and expansions nest this deep in a condition; the rest is one unknown name.
const MAX_NESTING: u32 = 32;

impl Formula {
    fn parse(text: &'static str, rules: &dyn Rules, nesting: u32) -> Formula {
        let text = text.trim();
        let inner = |text| Formula::parse(text, rules, nesting + 1);
        if nesting == MAX_NESTING {
            return Formula::Atom(text);
        }
        for (operator, join) in [("||", Formula::Any as fn(_) -> _), ("&&", Formula::All)] {
            let operands = split_outside_brackets(text, operator);
            if operands.len() > 1 {
                return join(operands.into_iter().map(inner).collect());
            }
        }
        if let Some(negated) = text.strip_prefix('!') {
            Formula::Not(inner(negated).into())
        } else if let Some(bracketed) = text.strip_prefix('(').and_then(|it| it.strip_suffix(')')) {
            inner(bracketed)
        } else {
            rules.expansion(text).map_or(Formula::Atom(text), |longer| inner(longer.as_str()))
        }
    }

    /// `None` where it depends on what is not known.
    fn truth(
        &self,
        assumed: &[(Formula, bool)],
        atom: &dyn Fn(&str) -> Option<bool>,
    ) -> Option<bool> {
        if let Some((_, holds)) = assumed.iter().find(|(formula, _)| formula == self) {
            return Some(*holds);
        }
        let (parts, deciding) = match self {
            Formula::Atom("" | "1") => return Some(true),
            Formula::Atom("0") => return Some(false),
            Formula::Atom(name) => return atom(name),
            Formula::Not(inner) => return inner.truth(assumed, atom).map(|holds| !holds),
            Formula::All(parts) => (parts, false),
            Formula::Any(parts) => (parts, true),
        };
        let mut truth = Some(!deciding);
        for part in parts {
            match part.truth(assumed, atom) {
                Some(holds) if holds == deciding => return Some(deciding),
                Some(_) => {}
                None => truth = None,
            }
        }
        truth
    }

    /// Lists what follows if this is known to hold, or not to.
    fn assume(&self, holds: bool, assumed: &mut Vec<(Formula, bool)>) {
        match (self, holds) {
            (Formula::Not(inner), _) => inner.assume(!holds, assumed),
            (Formula::All(parts), true) | (Formula::Any(parts), false) => {
                parts.iter().for_each(|part| part.assume(holds, assumed));
            }
            _ => assumed.push((self.clone(), holds)),
        }
    }
}

fn split_outside_brackets<'t>(text: &'t str, operator: &str) -> Vec<&'t str> {
    let (mut parts, mut start, mut depth) = (Vec::new(), 0, 0_i32);
    for (at, character) in text.char_indices() {
        depth += i32::from(character == '(') - i32::from(character == ')');
        if depth == 0 && at >= start && text[at..].starts_with(operator) {
            parts.push(&text[start..at]);
            start = at + operator.len();
        }
    }
    parts.push(&text[start..]);
    parts
}
