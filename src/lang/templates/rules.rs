//! Links the names of a template that some function bears.

use crate::facts::{DeclKind, Expr, Label, Name, Site};
use crate::graph::{Confidence, Reason};
use crate::lang::family_of;
use crate::semantics::{
    Evaluator, LanguageOptions, Layout, Link, Program, Rules, SourceId, Target,
};

pub fn make(_: &mut Layout<'_, '_>) -> Box<dyn Rules> {
    Box::new(TemplateRules)
}

struct TemplateRules;

impl Rules for TemplateRules {
    fn options(&self) -> &LanguageOptions {
        &LanguageOptions::PLAIN
    }

    fn is_in_graph(&self, program: &Program<'_>, source: SourceId) -> bool {
        program.facts(source).sites().iter().any(|it| function_name(program, source, it).is_some())
    }

    fn more_links(&self, evaluator: &mut Evaluator<'_>, source: SourceId, links: &mut Vec<Link>) {
        let program = evaluator.program;
        for site in program.facts(source).sites() {
            links.extend(function_name(program, source, site).map(|name| Link {
                callee: Target::Unresolved(name),
                confidence: Confidence::Unresolved,
                reason: Reason::NamedInTemplate,
                ..Link::at(source, site)
            }));
        }
    }
}

/// The name at `site`, if a function in the language that the template serves has it.
fn function_name(program: &Program<'_>, source: SourceId, site: &Site) -> Option<Name> {
    let facts = program.facts(source);
    let Expr::Labelled { label: Label::Name(language), value } = facts.expr(site.expr) else {
        return None;
    };
    let name = facts.last_name(value);
    let mut namesakes = program.declarations_named(family_of(language.as_str())?, name);
    let is_function = |it| program.decl(it).kind == DeclKind::Function && !program.is_external(it);
    namesakes.any(is_function).then_some(name)
}
