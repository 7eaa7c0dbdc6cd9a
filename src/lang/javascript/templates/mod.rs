//! Markup that holds script: Vue and Svelte components, and Angular's templates.
//!
//! `markup` splits the text into tokens, and each dialect turns those into the same few `steps`.
//! `recording` parses the code of each step alone, so a broken expression costs no other.

mod angular;
mod code;
mod components;
mod decorators;
mod markup;
mod microsyntax;
mod options;
mod recording;
pub mod registry;
mod steps;
mod svelte;
mod vue;

pub use components::extract_component;
pub use decorators::extract_template;
pub use markup::Dialect;
pub use options::Options;
use steps::Template;

impl Dialect {
    /// `markup` is part of a file's text, and so is every string in the result.
    fn read(self, markup: &str) -> Template<'_> {
        match self {
            Dialect::Vue => vue::read(markup),
            Dialect::Svelte => svelte::read(markup),
            Dialect::Angular => angular::read(markup),
        }
    }

    /// `text` with all but its scripts and expressions blanked, for a script's grammar to colour.
    pub fn code_in(self, text: &str) -> String {
        let template = self.read(text);
        let scripts = template.scripts.iter().map(|script| script.code);
        code::keep_only(text, scripts.chain(template.steps.iter().filter_map(|it| it.code())))
    }
}
