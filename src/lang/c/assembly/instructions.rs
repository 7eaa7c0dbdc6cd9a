//! The instructions and directives of the common architectures that name a function.

use super::statements::Word;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Branch {
    Call,
    /// To another routine, it is a tail call.
    Jump,
}

pub fn branch(mnemonic: &str) -> Option<Branch> {
    /// What may follow `b`, or Arm's `bl`.
    const CONDITIONS: [&str; 21] = [
        "eq", "ne", "cs", "hs", "cc", "lo", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt",
        "le", "al", "ltu", "geu", "gtu", "leu",
    ];
    let lower = mnemonic.to_ascii_lowercase();
    // `b.ne`, `bl.w`.
    let name = lower.split('.').next().unwrap_or_default();
    let is_conditional = |start| {
        name.strip_prefix(start).is_some_and(|it| CONDITIONS.contains(&it.trim_end_matches('z')))
    };
    Some(match name {
        "call" | "calll" | "callq" | "call0" | "call4" | "call8" | "call12" | "call36"
        | "rcall" | "bl" | "blx" | "bal" | "jal" | "jsr" | "jbsr" | "bsr" | "bras" | "brasl" => {
            Branch::Call
        }
        "b" | "ba" | "bra" | "tail" | "tail36" | "rjmp" | "cbz" | "cbnz" | "tbz" | "tbnz" => {
            Branch::Jump
        }
        "jr" | "jalr" | "jirl" => return None,
        _ if name.starts_with('j') && name.len() <= "jrcxz".len() || is_conditional("b") => {
            Branch::Jump
        }
        _ if is_conditional("bl") => Branch::Call,
        _ => return None,
    })
}

/// The symbol that a branch with `operands` goes to: `f`, `f@PLT`, `*f@GOTPCREL(%rip)`, `%plt(f)`.
pub fn destination<'t>(operands: &[Word<'t>]) -> Option<Word<'t>> {
    // In `ALTERNATIVE(nop; jmp *%rax, FEATURE(x))`, the rest of the line is not the branch's.
    let count = |sign| operands.iter().filter(|it| it.text == sign).count();
    let last = operands.rsplit(|it| it.text == ",").next().filter(|_| count("(") == count(")"))?;
    let symbol = match *last {
        [symbol] => symbol,
        [symbol, at, _] if at.text == "@" => symbol,
        [symbol, _, table, _] if table.text == "PLT" => symbol,
        [star, symbol, at, ..] if (star.text, at.text) == ("*", "@") => symbol,
        [maker, open, symbol, _] | [_, maker, open, symbol, _]
            if open.text == "(" && is_symbol(maker.text) && last[0].text != "*" =>
        {
            symbol
        }
        _ => return None,
    };
    is_symbol(symbol.text).then_some(symbol)
}

pub fn is_data(directive: &str) -> bool {
    holds_addresses(directive)
        || matches!(
            directive,
            ".byte"
                | ".short"
                | ".hword"
                | ".2byte"
                | ".int"
                | ".octa"
                | ".float"
                | ".double"
                | ".incbin"
                | ".ascii"
                | ".asciz"
                | ".string"
                | ".space"
                | ".skip"
                | ".zero"
                | ".fill"
        )
}

/// Whether the directive only says something about a symbol, and so takes no room.
pub fn describes_symbol(directive: &str) -> bool {
    directive.starts_with(".cfi_")
        || matches!(
            directive,
            ".globl" | ".global" | ".weak" | ".type" | ".hidden" | ".protected" | ".thumb_func"
        )
}

fn holds_addresses(directive: &str) -> bool {
    matches!(
        directive,
        ".quad" | ".long" | ".word" | ".xword" | ".dword" | ".4byte" | ".8byte" | ".dc.a"
    )
}

/// Whether any symbol among the operands of `mnemonic` stands for its address.
pub fn takes_addresses(mnemonic: &str) -> bool {
    holds_addresses(mnemonic)
        || matches!(
            mnemonic,
            "adr" | "adrp" | "adrl" | "la" | "lla" | "dla" | "larl" | "lea" | "leal" | "leaq"
        )
}

/// The symbols whose addresses an instruction or a directive takes.
pub fn addresses<'t>(mnemonic: &str, operands: &[Word<'t>]) -> impl Iterator<Item = Word<'t>> {
    let takes_any = takes_addresses(mnemonic);
    operands.iter().enumerate().filter_map(move |(place, &word)| {
        let before = place.checked_sub(1).map_or("", |it| operands[it].text);
        let is_relative = operands.get(place + 1).is_some_and(|it| it.text == "@");
        let immediate = word.text.strip_prefix('$');
        let text = immediate.unwrap_or(word.text);
        // Arm has `ldr x0, =f`, but Hexagon has `r0 = add(r1, r2)`.
        let is_literal = before == "=" && mnemonic.to_ascii_lowercase().starts_with("ldr");
        let is_address = takes_any || is_relative || immediate.is_some() || is_literal;
        (is_address && !matches!(before, "%" | "@") && is_symbol(text))
            .then_some(Word { text, ..word })
    })
}

/// Whether a function could have this name. A local label, a number or a register could not.
pub fn is_symbol(word: &str) -> bool {
    const REGISTERS: [&str; 21] = [
        "rax", "rbx", "rcx", "rdx", "rsi", "rdi", "rbp", "rip", "eax", "ebx", "ecx", "edx", "esi",
        "edi", "ebp", "lr", "ip", "fp", "sp", "pc", "ra",
    ];
    let is_numbered = word
        .strip_prefix(['R', 'r', 'x', 'w', 'a', 't', 's', 'f', 'v', 'k'])
        .is_some_and(|it| it.parse::<u8>().is_ok());
    word.starts_with(|it: char| it.is_alphabetic() || it == '_')
        && !word.contains('\\')
        && !is_numbered
        && !REGISTERS.contains(&word)
}
