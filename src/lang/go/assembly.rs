//! Go's assembly, for every architecture.
//!
//! A routine is recorded inside an extension of its package, so that it bears the package's name
//! while a call from Go still finds the Go declaration.

use super::constraints;
use super::preprocessor::{self, Line, is_word_character, split_word};
use crate::facts::{
    DeclId, DeclKind, Expr, ExprId, FileFacts, Flags, Mark, Name, Namespace, Recorder,
};
use crate::lang::File;

/// Calls and tail calls. On arm a condition may follow a dot.
const BRANCHES: [&str; 9] = ["CALL", "JMP", "RET", "BL", "B", "BR", "JAL", "Call", "CALLNORESUME"];

/// By bit, from the lowest.
const FLAG_NAMES: [&str; 13] = [
    "noprof",
    "dupok",
    "nosplit",
    "rodata",
    "noptr",
    "wrapper",
    "needctxt",
    "",
    "tlsbss",
    "noframe",
    "reflectmethod",
    "topframe",
    "abiwrapper",
];

pub fn extract(file: File<'_>) -> Result<FileFacts, String> {
    let mut reader = Reader { out: Recorder::new(file.text), routine: None };
    reader.out.decl(DeclId::FILE).condition = constraints::of_file(file);
    let (lines, is_cut) = preprocessor::lines(file.text);
    for line in &lines {
        line.text.split(';').for_each(|statement| reader.statement(statement, line));
    }
    let mut facts = reader.out.finish();
    if is_cut {
        facts.problem = Some("read in part: its macros expand without end".to_owned());
    }
    Ok(facts)
}

struct Reader {
    out: Recorder,
    /// The routine that is open, and the way out of it.
    routine: Option<(DeclId, Mark)>,
}

/// An operand such as `$runtime·work<ABIInternal>+8(SB)`.
struct Operand<'t> {
    /// `None` for a global name, and empty for the file's own package.
    package: Option<String>,
    name: &'t str,
    is_private: bool,
}

impl Reader {
    fn statement(&mut self, statement: &str, line: &Line) {
        let (mut mnemonic, mut operands) = split_word(statement.trim_start());
        while let Some(after_label) = operands.strip_prefix(':') {
            (mnemonic, operands) = split_word(after_label.trim_start());
        }
        match mnemonic {
            "TEXT" => return self.start_routine(operands, line),
            "DATA" | "GLOBL" | "" => {}
            _ => self
                .routine
                .into_iter()
                .for_each(|(routine, _)| self.out.extend_to(routine, line.at)),
        }
        if !operands.contains("(SB)") {
            return;
        }
        self.out.set_condition(line.condition);
        let is_branch = BRANCHES.contains(&mnemonic);
        for written in operands.split(',') {
            // What stands before the name is a condition such as `.NE`, and `$` or `*`.
            let written = written.split_whitespace().last().unwrap_or_default();
            let Some(operand) = Operand::parse(written.trim_start_matches(['$', '*'])) else {
                continue;
            };
            let target = self.target(&operand);
            if is_branch {
                self.out.call(target, &[], line.at);
            } else if written.starts_with('$') || mnemonic.starts_with("LEA") {
                // Data belongs to the file, whichever routine it is written in.
                let inside = (mnemonic == "DATA").then(|| self.out.enter(DeclId::FILE));
                self.out.reference(target, line.at);
                inside.into_iter().for_each(|inside| self.out.leave(inside));
            }
        }
    }

    fn start_routine(&mut self, operands: &str, line: &Line) {
        if let Some((_, outside)) = self.routine.take() {
            self.out.leave(outside);
        }
        let operands: Vec<&str> = operands.split(',').map(str::trim).collect();
        let Some(operand) = Operand::parse(operands[0]) else { return };
        let outside = self.out.mark();
        self.out.set_condition(line.condition);
        if !operand.is_private {
            let extension = self.out.declare(DeclKind::Extension, Name::EMPTY, line.at..line.at);
            self.out.decl(extension).ty = self.package(&operand);
            self.out.decl(extension).label =
                Name::new(operand.package.as_deref().unwrap_or_default());
            let _ = self.out.enter(extension);
        }
        let routine =
            self.out.declare(DeclKind::Function, Name::new(operand.name), line.at..line.at);
        self.out.flag(routine, Flags::FILE_LOCAL, operand.is_private);
        // The linker, the compiler and the system all call assembly by name.
        self.out.flag(routine, Flags::HOOK, !operand.is_private);
        if let [_, flags, _frame] = operands[..] {
            flag_names(flags).for_each(|flag| self.out.tag(routine, flag));
        }
        let _ = self.out.enter(routine);
        self.routine = Some((routine, outside));
    }

    fn package(&mut self, operand: &Operand<'_>) -> ExprId {
        self.out.add(match operand.package.as_deref() {
            Some("") => Expr::Declared(DeclId::FILE),
            path => Expr::Import(Name::new(path.unwrap_or_default())),
        })
    }

    fn target(&mut self, operand: &Operand<'_>) -> ExprId {
        let name = Name::new(operand.name);
        if operand.is_private {
            return self.out.name(name, Namespace::Callable);
        }
        let package = self.package(operand);
        self.out.member(package, name, Namespace::Callable)
    }
}

impl Operand<'_> {
    fn parse(written: &str) -> Option<Operand<'_>> {
        let (symbol, rest) = split_word(written.strip_suffix("(SB)")?);
        let is_private = rest.starts_with("<>");
        let (package, name) = match symbol.rsplit_once('·') {
            Some((package, name)) => (Some(package.replace('·', ".").replace('∕', "/")), name),
            None => (None, symbol),
        };
        name.starts_with(is_word_character).then_some(Operand { package, name, is_private })
    }
}

/// The flags in `NOSPLIT|TOPFRAME`, or in a number.
fn flag_names(written: &str) -> impl Iterator<Item = &'static str> {
    let bit_of = |word: &str| FLAG_NAMES.iter().position(|name| name.eq_ignore_ascii_case(word));
    let words = written.split(['|', '+', '(', ')']).map(str::trim).filter(|word| !word.is_empty());
    let bits =
        words.map(|word| word.parse().ok().or(bit_of(word).map(|bit| 1 << bit)).unwrap_or(0_u32));
    let bits = bits.fold(0, |all, more| all | more);
    let set = FLAG_NAMES
        .into_iter()
        .enumerate()
        .filter(move |(bit, name)| bits >> bit & 1 == 1 && !name.is_empty());
    set.map(|(_, name)| name)
}
