//! `types`: a type's supertypes, subtypes and members.

use crate::cli::arguments::{Shared, Types};
use crate::cli::output::print_json;
use crate::cli::session::Session;
use crate::query::{self, Relative, Towards, json};
use crate::report::{Line, Role, Sought};
use crate::text::counted;

pub fn run(arguments: &Types, shared: &Shared) -> anyhow::Result<()> {
    let session = Session::open(&arguments.question, shared)?;
    let (analysis, ty) = (&session.analysis, session.look_up(&arguments.ty, Sought::Type)?);
    let [supertypes, subtypes] =
        [Towards::Bases, Towards::Heirs].map(|it| query::hierarchy(analysis, ty, it));
    let members = query::members(analysis, ty);
    if session.wants_json() {
        return print_json(&json::types(session.graph(), ty, [&supertypes, &subtypes], &members));
    }

    let (mut page, ty) = (session.page(), analysis.function(ty));
    page.paragraph(|| [Line::default().name_as(Role::Heading, ty).at(ty.location())])?;
    let line = |it: &Relative| {
        Line::of(Role::Guide, &"  ".repeat(it.depth)).definition(analysis.function(it.symbol))
    };
    for (noun, relatives) in [("supertype", supertypes), ("subtype", subtypes)] {
        match relatives.len() {
            0 => page.note(Role::Faint, &format!("no {noun}s"))?,
            count => page.section(&counted(count, noun), || relatives.iter().map(line))?,
        }
    }
    if !members.is_empty() {
        page.section(&counted(members.len(), "member"), || {
            let members = members.iter().map(|&it| analysis.function(it));
            members.map(|it| {
                Line::indented().definition(it).mark_if(
                    it.id.is_symbol(),
                    Role::Faint,
                    it.kind().name(),
                )
            })
        })?;
    }
    page.finish()
}
