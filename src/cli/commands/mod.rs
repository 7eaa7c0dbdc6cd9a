//! The commands, one a file. All but the servers ask `query` one question and print the answer.

mod cycles;
mod export;
mod find;
mod grep;
mod impact;
mod packages;
mod path;
mod serve;
mod stats;
mod top;
mod trace;
mod tree;
mod types;
mod unused;
mod uses;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::CommandFactory;

use super::arguments::{Arguments, Command, Shared};

pub fn run(command: Command, shared: &Shared) -> anyhow::Result<ExitCode> {
    let printed = match command {
        Command::Mcp(mcp) => return serve::mcp(&mcp, shared),
        Command::Lsp(lsp) => return serve::lsp(&lsp.hiding, shared),
        Command::Find(find) => find::run(&find, shared),
        Command::Callees(callees) => tree::callees(&callees, shared),
        Command::Callers(tree) => tree::callers(&tree, shared),
        Command::Path(path) => path::run(Some(&path.from), &path.destination, shared),
        Command::Why(destination) => path::run(None, &destination, shared),
        Command::Uses(uses) => uses::run(&uses, shared),
        Command::Types(types) => types::run(&types, shared),
        Command::Grep(grep) => grep::run(&grep, shared),
        Command::Trace(trace) => trace::run(&trace, shared),
        Command::Packages(packages) => packages::run(&packages, shared),
        Command::Cycles(cycles) => cycles::run(&cycles, shared),
        Command::Unused(unused) => unused::run(&unused, shared),
        Command::Impact(impact) => impact::run(&impact, shared),
        Command::Stats(stats) => stats::run(&stats, shared),
        Command::Top(top) => top::run(&top, shared),
        Command::Export(export) => export::run(&export, shared),
        Command::Completions { shell } => {
            // The generator panics if a write fails, so it does not get the real output.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "callscope", &mut script);
            Ok(io::stdout().write_all(&script)?)
        }
        Command::Man => Ok(write_man_page(&mut io::stdout().lock())?),
    };
    printed.map(|()| ExitCode::SUCCESS)
}

/// One page for the whole program, with a section for each command.
fn write_man_page(output: &mut dyn Write) -> io::Result<()> {
    let program = Arguments::command().disable_help_subcommand(true);
    let page = clap_mangen::Man::new(program.clone());
    page.render_title(output)?;
    page.render_name_section(output)?;
    page.render_synopsis_section(output)?;
    page.render_options_section(output)?;
    for command in program.get_subcommands() {
        let command = command.clone().bin_name(format!("callscope {}", command.get_name()));
        let section = clap_mangen::Man::new(command.clone().disable_help_flag(true));
        let mut roff = Vec::new();
        section.render_synopsis_section(&mut roff)?;
        section.render_description_section(&mut roff)?;
        section.render_options_section(&mut roff)?;
        writeln!(output, ".SH CALLSCOPE {}", command.get_name().to_uppercase())?;
        for line in String::from_utf8_lossy(&roff).lines() {
            writeln!(output, "{}", if line.starts_with(".SH") { ".PP" } else { line })?;
        }
    }
    let examples = program.get_after_help().map(ToString::to_string).unwrap_or_default();
    let examples = examples.trim_start_matches("Examples:\n").replace('-', "\\-");
    writeln!(output, ".SH EXAMPLES\n.nf\n{examples}\n.fi")
}
