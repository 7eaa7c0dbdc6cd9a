//! `uses`: who writes, reads, constructs or mentions a symbol.

use crate::cli::arguments::{Shared, Uses};
use crate::cli::output::print_json;
use crate::cli::session::Session;
use crate::query::{self, Role, json};
use crate::report::{self, Sought};

pub fn run(arguments: &Uses, shared: &Shared) -> anyhow::Result<()> {
    let session = Session::open(&arguments.question, shared)?;
    let symbol = session.look_up(&arguments.symbol, Sought::Symbol)?;
    let role = arguments.writes.then_some(Role::Write);
    let uses = query::uses(&session.analysis, symbol, role, &session.cancel)?;

    if session.wants_json() {
        return print_json(&json::uses(session.graph(), &uses));
    }
    let mut page = session.page().with_context(arguments.context.context);
    report::uses(&mut page, &uses)?;
    page.finish()
}
