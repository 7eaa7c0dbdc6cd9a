//! A text search of a loaded graph, as the explorer makes it, against ripgrep on the same files.

use std::process::Command;
use std::time::Instant;

use anyhow::Result;
use callscope::cancel::CancelToken;
use callscope::query::{self, Analysis, MAX_HITS, TextSearch};

use crate::{median, process, row};

const ROUNDS: usize = 7;
/// A rare word, a common one, a regular expression, and a line of a log that is nowhere as written.
const PATTERNS: [&str; 4] =
    ["ETXTBSY", "timeout", r"read\w*_(?:lock|page)\(", "cannot allocate 42 bytes for the buffer"];

pub fn measure(analysis: &Analysis) -> Result<()> {
    for pattern in PATTERNS {
        let (mut ours, mut theirs) = (Vec::new(), Vec::new());
        for _ in 0..ROUNDS {
            let mut ripgrep = Command::new("rg");
            ripgrep.args(["--line-number", "--no-ignore", pattern]).arg(analysis.graph().root());
            // It fails if nothing matches, and may not be installed.
            let start = Instant::now();
            if process::run(&mut ripgrep).is_err_and(|error| error.is::<std::io::Error>()) {
                return Ok(());
            }
            theirs.push(start.elapsed());
            let (search, start) =
                (TextSearch { pattern, ignores_case: false, limit: MAX_HITS }, Instant::now());
            query::grep(analysis, &search, &CancelToken::default())?;
            ours.push(start.elapsed());
        }
        let measure = format!("Text `{}`, against ripgrep", pattern.replace('|', r"\|"));
        row(&measure, median(ours), median(theirs));
    }
    Ok(())
}
