//! MLIR text, in custom or generic form. Takes a file and yields its functions and calls.
//!
//! Dialects define their own syntax, so this knows none of them: an op whose name ends in `.func`
//! is a function, and a symbol in its body that names a function is a call.

mod lexer;
mod link;
mod outline;
mod scanner;

use anyhow::{Result, ensure};

use super::{Unit, input};

pub(super) const BYTECODE_MAGIC: &[u8] = b"ML\xefR";

pub(super) fn parse(bytes: &[u8]) -> Result<Unit> {
    ensure!(
        !bytes.starts_with(BYTECODE_MAGIC),
        "offset 0: expected MLIR text, found bytecode; `mlir-opt` prints it as text"
    );
    let text = input::lines_of_text(bytes)?;
    link::link(scanner::scan(&text)?, Unit::new("mlir", &text))
}
