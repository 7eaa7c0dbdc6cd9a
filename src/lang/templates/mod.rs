//! Layouts and servers' templates, which name functions of another language.
//!
//! Nothing here says what type `book` has in `{{ book.title }}`. So a name gives no edge to a function,
//! only an unresolved use of that name.

mod dialects;
mod rules;

pub use dialects::{has_extension, is_listed};

use super::{Appearance, Family, File, FrameNames, Language, Manifests, Packaging};
use crate::facts::{FileFacts, Label, Name, Namespace, Recorder, SiteKind};

pub static FAMILY: Family = Family {
    languages: &[Language {
        name: "template",
        // Its files are told by their paths.
        extensions: &[],
        grammar: None,
        extract,
        appearance: Appearance {
            highlighting: None,
            line_comments: &[],
            attribute_starts: &[],
            has_docstrings: false,
        },
    }],
    manifests: Manifests::named(&[]),
    packaging: Packaging::Folders,
    frame_names: FrameNames::Partial,
    conventions: &super::conventions::COMMON,
    library: &[],
    dependencies: super::installed::Support::NONE,
    rules: rules::make,
};

fn extract(file: File<'_>) -> Result<FileFacts, String> {
    let mut out = Recorder::new(file.text);
    for dialect in dialects::of(file.path) {
        for (name, at) in dialect.names_in(file.text) {
            let name = out.name(Name::new(&name), Namespace::Value);
            let name = out.labelled(Label::Name(Name::new(&dialect.language)), name);
            out.site(SiteKind::Reference, name, at);
        }
    }
    let mut facts = out.finish();
    // An `.html` file in a folder called `templates` may be Angular's all the same.
    let other = super::language_by_extension(file.path).map(|it| (it.extract)(file)).transpose()?;
    let other = other.filter(super::holds_code);
    if facts.sites().is_empty() {
        return Ok(other.unwrap_or_default());
    }
    facts.embedded.extend(other);
    Ok(facts)
}
