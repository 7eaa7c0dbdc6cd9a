//! What a template does with script, in terms that all dialects share.

use super::markup::{Tag, Tokens};
use crate::lang::javascript::frameworks::FRAMEWORKS;

#[derive(Clone, Copy)]
pub enum Step<'t> {
    /// Starts a scope for the names that the template binds.
    Enter,
    Leave,
    Value(&'t str),
    /// An expression, or statements.
    Handler(&'t str),
    /// An expression that is both read and assigned to.
    Model(&'t str),
    /// An expression that names a component.
    Component(&'t str),
    /// A tag's name, which may be a component's in another spelling.
    Element(&'t str),
    /// The name of one of Vue's custom directives: `focus` for `v-focus`.
    Directive(&'t str),
    /// Patterns, written as a function's parameters are. The first is given the value.
    Bind(&'t str, Bound<'t>),
    /// The name of a piece of markup that can be called.
    Snippet(&'t str),
}

#[derive(Clone, Copy)]
pub enum Bound<'t> {
    Unknown,
    Value(&'t str),
    ItemOf(&'t str),
    Awaited(&'t str),
}

impl<'t> Step<'t> {
    /// The expression that it evaluates.
    pub fn code(self) -> Option<&'t str> {
        match self {
            Step::Value(code)
            | Step::Handler(code)
            | Step::Model(code)
            | Step::Component(code)
            | Step::Bind(_, Bound::Value(code) | Bound::ItemOf(code) | Bound::Awaited(code)) => {
                Some(code)
            }
            _ => None,
        }
    }
}

pub struct Script<'t> {
    pub tag: Tag<'t>,
    pub code: &'t str,
}

#[derive(Default)]
pub struct Template<'t> {
    pub scripts: Vec<Script<'t>>,
    /// Bindings that hold before the place where they are written too.
    pub hoisted: Vec<Step<'t>>,
    pub steps: Vec<Step<'t>>,
    /// The language of markup that was not read, such as `pug`.
    pub unread_language: Option<&'t str>,
    /// The open elements and blocks.
    open: Vec<&'t str>,
    /// How many of those lie around the element whose content is plain text.
    verbatim_depth: Option<usize>,
}

impl<'t> Template<'t> {
    pub fn push(&mut self, step: Step<'t>) {
        if self.verbatim_depth.is_none() {
            self.steps.push(step);
        }
    }

    pub fn is_at_root(&self) -> bool {
        self.open.is_empty()
    }

    pub fn open(&mut self, name: &'t str) {
        self.open.push(name);
        self.steps.push(Step::Enter);
    }

    /// Also closes what was left open inside it.
    pub fn close(&mut self, name: &str) {
        /// An end tag that would close more elements than this is taken for a stray.
        const MAX_LEFT_OPEN: usize = 256;
        let inside = self.open.iter().rev().take(MAX_LEFT_OPEN).position(|&it| it == name);
        for _ in 0..inside.map_or(0, |it| it + 1) {
            self.open.pop();
            self.steps.push(Step::Leave);
        }
        self.verbatim_depth.take_if(|depth| *depth >= self.open.len());
    }

    /// Opens an element, and has `read_attributes` add its steps. `verbatim` is the attribute that
    /// turns its content into plain text.
    pub fn element(
        &mut self,
        tag: &Tag<'t>,
        verbatim: Option<&str>,
        read_attributes: fn(&mut Self, &Tag<'t>),
    ) {
        if verbatim.is_some_and(|it| tag.attribute(it).is_some()) {
            self.verbatim_depth.get_or_insert(self.open.len());
        }
        self.open(tag.name);
        read_attributes(self, tag);
        if tag.is_self_closing || FRAMEWORKS.html.void_elements.contains(tag.name) {
            self.close(tag.name);
        }
    }

    /// Takes the content of an element that holds no markup. A script inside an element is the
    /// page's and not the component's, unless it is at the margin: then the element was left open.
    pub fn raw_element(&mut self, tag: Tag<'t>, tokens: &mut Tokens<'t>) {
        let code = if tag.is_self_closing { &tag.name[..0] } else { tokens.raw_text(tag.name) };
        let is_data = tag.attribute("type").is_some_and(|it| it.contains("json"));
        if tag.name == "script" && !is_data && (self.is_at_root() || tag.starts_line) {
            self.scripts.push(Script { tag, code });
        }
    }
}

pub fn holds_no_markup(tag: &Tag<'_>) -> bool {
    matches!(tag.name, "script" | "style")
}
