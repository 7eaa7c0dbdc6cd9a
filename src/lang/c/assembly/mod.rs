//! GNU assembly, which shares C's names.
//!
//! A routine starts at an entry macro, or at a label that is global, typed as a function or called.
//! It ends at its `.size`, at an end macro or at the next routine.

mod instructions;
mod statements;
mod symbols;

use rustc_hash::{FxHashMap, FxHashSet};

use self::instructions::{Branch, is_symbol};
use self::statements::{Statement, Statements, Word};
use self::symbols::Symbols;
use super::Dialect;
use super::extract::make_alias;
use super::platforms::CODE_16;
use super::read::Tokens;
use super::vocabulary::{Attribute, Note};
use crate::facts::{DeclId, DeclKind, Expr, FileFacts, Flags, Name, Namespace, Recorder};
use crate::lang::File;
use crate::lang::conventions::{C, Place, Role};

pub const LANGUAGE: &str = "asm";

/// Whether a `.s` file is for the GNU assembler, and not for Go's, which writes `name(SB)`.
pub fn is_gnu_assembly(text: &str) -> bool {
    let is_sign =
        |line: &str| line.starts_with('.') || line.ends_with(':') && !line.starts_with('/');
    !text.contains("(SB)")
        && !text.contains("textflag.h")
        && text.lines().map(str::trim).any(is_sign)
}

pub fn extract(file: File<'_>) -> Result<FileFacts, String> {
    // No preprocessor sees a `.s` file, so `# if zero, return` is a comment there.
    let blank = |line: &str| match line.trim_start().starts_with("# ") {
        true => " ".repeat(line.len()),
        false => line.to_owned(),
    };
    let text = match file.path.ends_with(".s") {
        true => Vec::from_iter(file.text.split('\n').map(blank)).join("\n"),
        false => file.text.to_owned(),
    };
    let tokens = Tokens::new(&text, Some(Dialect::C));
    let statements = Statements::new(&text, &tokens);
    let mut reader = Reader {
        out: Recorder::new(&text),
        symbols: Symbols::of(&statements),
        has_underscores: text.contains(".subsections_via_symbols") || text.contains("__TEXT"),
        sections: vec![(true, true)],
        routine: None,
        is_at_start: false,
        is_16_bit: false,
        assembler_macro: None,
        macros: FxHashSet::default(),
        takers: FxHashSet::default(),
        owners: FxHashMap::default(),
        branches: Vec::new(),
    };
    tokens.includes.iter().for_each(|include| reader.out.note(Note::Include, include));
    // A linker script that needs the preprocessor is a `.S` file too, and has `ENTRY(f)`.
    let is_script = file.path.ends_with(".lds.S") || file.path.ends_with(".ld.S");
    for statement in statements.iter().take_while(|_| !is_script) {
        match statement {
            Statement::Label(label) => reader.label(label),
            Statement::Operation(name, operands) => reader.operation(name, operands),
        }
    }
    reader.record_branches();
    let mut facts = reader.out.finish();
    facts.language = Name::new(LANGUAGE);
    Ok(facts)
}

struct Reader<'t> {
    out: Recorder,
    symbols: Symbols<'t>,
    /// Mach-O starts the symbol of each C function with `_`.
    has_underscores: bool,
    /// For each pushed section, whether it holds code, and whether the one before it did.
    sections: Vec<(bool, bool)>,
    /// The routine that is open.
    routine: Option<DeclId>,
    /// Nothing stands between the start of that routine and this statement.
    is_at_start: bool,
    is_16_bit: bool,
    /// The `.macro` that is open.
    assembler_macro: Option<DeclId>,
    macros: FxHashSet<&'t str>,
    /// The macros that branch to a parameter or take its address.
    takers: FxHashSet<Name>,
    /// The routine that each label starts or lies in.
    owners: FxHashMap<&'t str, DeclId>,
    /// Each with the routine that it is in. They wait until all labels are known.
    branches: Vec<(DeclId, Branch, Word<'t>)>,
}

impl<'t> Reader<'t> {
    fn label(&mut self, label: Word<'t>) {
        let (symbols, name) = (&self.symbols, label.text);
        if !self.is_in_code() || !is_symbol(name) {
            return;
        }
        let (is_global, is_function) = (symbols.is_global(name), symbols.functions.contains(name));
        match () {
            () if self.assembler_macro.is_some() => _ = self.owners.insert(name, self.owner()),
            () if symbols.objects.contains(name) && !is_function => {
                _ = self.routine.take_if(|_| is_global)
            }
            () if is_global || is_function || self.routine.is_none() => {
                _ = self.start_routine(label, is_global)
            }
            () => _ = self.owners.insert(name, self.owner()),
        }
    }

    fn operation(&mut self, name: Word<'t>, operands: &[Word<'t>]) {
        let first = operands.iter().copied().find(|it| it.text != "(");
        match (name.text, first) {
            (".macro", Some(name)) => {
                let id = self.declare(name, false);
                self.out.flag(id, Flags::MACRO, true);
                self.macros.insert(name.text);
                self.assembler_macro = Some(id);
            }
            (".code16" | ".code16gcc", _) => self.is_16_bit = true,
            (".code32" | ".code64", _) => self.is_16_bit = false,
            (".endm", _) => self.assembler_macro = None,
            (".size", Some(sized)) if self.owners.get(sized.text) == Some(&self.owner()) => {
                self.end_routine(name)
            }
            (".set" | ".equ" | ".equiv" | ".thumb_set", _) => {
                if let [alias, _, target] = *operands {
                    self.assignment(alias, target);
                }
            }
            (_, Some(Word { text: "=", .. })) if operands.len() == 2 => {
                self.assignment(name, operands[1])
            }
            _ if self.change_section(name.text, operands) => {}
            _ if self.entry_macro(name, operands) => return,
            _ => self.instruction(name, operands),
        }
        self.is_at_start &= instructions::describes_symbol(name.text);
    }

    /// Follows a directive such as `.data`, if this is one.
    fn change_section(&mut self, directive: &str, operands: &[Word<'t>]) -> bool {
        let (is_code, was_code) = self.sections[self.sections.len() - 1];
        let flags = operands.iter().skip(1).find(|it| it.text.starts_with('"'));
        let is_named_text = || operands.iter().any(|it| it.text.contains("text"));
        let will_be_code = match directive {
            ".text" => true,
            ".data" | ".bss" | ".rodata" | ".const" | ".cstring" => false,
            ".previous" => was_code,
            ".section" | ".pushsection" => {
                flags.map_or_else(is_named_text, |it| it.text.contains('x'))
            }
            ".popsection" => {
                self.sections.truncate((self.sections.len() - 1).max(1));
                return true;
            }
            _ => return false,
        };
        if directive != ".pushsection" {
            self.sections.pop();
        }
        self.sections.push((will_be_code, is_code));
        true
    }

    /// Reads `ENTRY(name)`, `END(name)` or `ALIAS(name, target)`, if this is one such.
    fn entry_macro(&mut self, maker: Word<'t>, operands: &[Word<'t>]) -> bool {
        let is = |role| C.has(Place::Macro, role, maker.text);
        let is_spelled_so = maker.text.contains('_') || maker.text.starts_with(char::is_uppercase);
        let mut names = operands.iter().copied().filter(|it| !matches!(it.text, "(" | ","));
        let Some(first) = names.next().filter(|it| is_spelled_so && is_symbol(it.text)) else {
            return false;
        };
        let is_global = !is(Role::Local) || self.symbols.is_global(first.text);
        let id = match names.next().filter(|it| is_symbol(it.text)) {
            _ if self.assembler_macro.is_some() => return false,
            _ if is(Role::RoutineEnd) => {
                self.end_routine(maker);
                return true;
            }
            _ if is(Role::Label) => {
                self.inner_label(first);
                return true;
            }
            Some(target) if is(Role::Alias) => self.alias(first, target, is_global),
            Some(name) if is(Role::AliasLast) => self.alias(name, first, is_global),
            _ if is(Role::Routine) => {
                // A routine is code, though the switch to its section may be hidden in a macro.
                self.change_section(".text", &[]);
                self.start_routine(first, is_global)
            }
            _ => return false,
        };
        self.out.attribute(id, Attribute::Weak, is(Role::Weak));
        true
    }

    /// Other files may branch to the label too, so it is declared as a name for its routine.
    fn inner_label(&mut self, label: Word<'t>) {
        if let Some(routine) = self.routine.filter(|_| self.is_in_code()) {
            self.owners.insert(label.text, routine);
            self.out.set_condition(label.condition);
            let id = self.out.declare(DeclKind::Import, self.c_name(label), label.at..label.at);
            let (global, target) =
                (self.out.add(Expr::Import(Name::EMPTY)), self.out.decl(routine).name);
            let decl = self.out.decl(id);
            (decl.ty, decl.label) = (global, target);
        }
    }

    fn instruction(&mut self, mnemonic: Word<'t>, operands: &[Word<'t>]) {
        let owner = self.owner();
        if owner != DeclId::FILE && !mnemonic.text.starts_with('.') {
            self.out.extend_to(owner, mnemonic.at);
        }
        let is_taker =
            self.macros.contains(mnemonic.text) && self.takers.contains(&self.c_name(mnemonic));
        if let Some(id) = self.assembler_macro
            && operands.last().is_some_and(|it| it.text.starts_with('\\'))
            && (is_taker
                || instructions::branch(mnemonic.text).is_some()
                || instructions::takes_addresses(mnemonic.text))
        {
            self.takers.insert(self.out.decl(id).name);
        }
        let addresses: Vec<_> = if self.macros.contains(mnemonic.text) {
            self.branches.push((owner, Branch::Call, mnemonic));
            // In `save trace=0`, `trace` is a parameter's name.
            let is_key = |place: usize| operands.get(place + 1).is_some_and(|it| it.text == "=");
            let values = operands.iter().enumerate().filter(|it| is_taker && !is_key(it.0));
            values.map(|it| *it.1).filter(|it| is_symbol(it.text)).collect()
        } else if let Some(branch) = instructions::branch(mnemonic.text) {
            return self
                .branches
                .extend(instructions::destination(operands).map(|it| (owner, branch, it)));
        } else {
            instructions::addresses(mnemonic.text, operands).collect()
        };
        for word in addresses {
            let mark = self.out.enter(owner);
            self.out.set_condition(word.condition);
            let function = self.out.name(self.c_name(word), Namespace::Callable);
            self.out.reference(function, word.at);
            self.out.leave(mark);
        }
    }

    /// A branch to a label inside another routine leads to that routine.
    fn record_branches(&mut self) {
        for (owner, branch, word) in std::mem::take(&mut self.branches) {
            let name = match self.owners.get(word.text) {
                Some(&routine) if routine == owner && branch == Branch::Jump => continue,
                Some(&routine) => self.out.decl(routine).name,
                None => self.c_name(word),
            };
            let mark = self.out.enter(owner);
            self.out.set_condition(word.condition);
            let callee = self.out.name(name, Namespace::Callable);
            self.out.call(callee, &[], word.at);
            self.out.leave(mark);
        }
    }

    fn start_routine(&mut self, label: Word<'t>, is_global: bool) -> DeclId {
        let id = self.declare(label, is_global);
        // Two labels in a row are two names for the same code.
        let is_in_row = std::mem::replace(&mut self.is_at_start, true);
        if let Some(earlier) = self.routine.replace(id).filter(|_| is_in_row) {
            let name = self.c_name(label);
            make_alias(&mut self.out, earlier, name.as_str());
        }
        self.owners.insert(label.text, id);
        id
    }

    fn end_routine(&mut self, end: Word<'t>) {
        if let Some(routine) = self.routine.take() {
            self.out.extend_to(routine, end.at);
        }
    }

    /// Reads `.set name, value`, which is an alias only if `value` is a routine and not a number.
    fn assignment(&mut self, name: Word<'t>, value: Word<'t>) {
        let is_function =
            self.owners.contains_key(value.text) || self.symbols.functions.contains(value.text);
        if is_function && is_symbol(name.text) {
            self.alias(name, value, self.symbols.is_global(name.text));
        }
    }

    fn alias(&mut self, name: Word<'t>, target: Word<'t>, is_global: bool) -> DeclId {
        let (id, target) = (self.declare(name, is_global), self.c_name(target));
        make_alias(&mut self.out, id, target.as_str());
        id
    }

    fn declare(&mut self, word: Word<'t>, is_global: bool) -> DeclId {
        self.out.set_condition(word.condition.and(if self.is_16_bit { CODE_16 } else { "" }));
        let id = self.out.declare(DeclKind::Function, self.c_name(word), word.at..word.at);
        self.out.flag(id, Flags::FILE_LOCAL | Flags::STATIC, !is_global);
        let starts_program = matches!(word.text, "_start" | "main" | "_main");
        self.out.flag(id, Flags::ENTRY | Flags::STARTS_PROGRAM, starts_program);
        self.out.attribute(id, Attribute::Weak, self.symbols.weak.contains(word.text));
        id
    }

    fn c_name(&self, symbol: Word<'t>) -> Name {
        Name::new(
            symbol.text.strip_prefix('_').filter(|_| self.has_underscores).unwrap_or(symbol.text),
        )
    }

    fn is_in_code(&self) -> bool {
        self.sections.last().is_some_and(|it| it.0)
    }

    /// Data belongs to the file, whichever routine it is written in.
    fn owner(&self) -> DeclId {
        let routine = self.routine.filter(|_| self.is_in_code());
        self.assembler_macro.or(routine).unwrap_or(DeclId::FILE)
    }
}
