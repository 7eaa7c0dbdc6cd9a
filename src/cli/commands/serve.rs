//! `mcp` and `lsp`: the servers, on standard input and output.

use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;

use crate::cli::arguments::{Hiding, Mcp, Shared};
use crate::cli::session::index_options;
use crate::{config, serve};

pub fn mcp(arguments: &Mcp, shared: &Shared) -> Result<ExitCode> {
    serve::mcp::run(options(&arguments.path, shared, &arguments.hiding)?)?;
    Ok(ExitCode::SUCCESS)
}

pub fn lsp(hiding: &Hiding, shared: &Shared) -> Result<ExitCode> {
    serve::lsp::run(&|root| options(root, shared, hiding))
}

fn options(root: &Path, shared: &Shared, hiding: &Hiding) -> Result<serve::Options> {
    let config = config::load(root)?;
    Ok(serve::Options {
        index: index_options(root, shared, &config),
        profile: shared.profile_options(),
        filter: hiding.filter(&config),
    })
}
