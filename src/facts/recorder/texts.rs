//! Keeps what string literals say, since frameworks go by paths, keys and titles.

use super::Recorder;
use crate::facts::{Expr, ExprId, Name};

/// Longer than the paths and titles of the applications that were tried, with room to spare.
const MAX_TEXT_BYTES: usize = 300;
/// A longer list is data, and not something like the methods of a route.
const MAX_ITEMS: usize = 64;

impl Recorder {
    /// A string of the type `ty`. Most strings are messages, so its `text` is kept only if that
    /// could be a key or a path, such as `GET /items`.
    pub fn text(&mut self, ty: ExprId, text: &str) -> ExprId {
        match text.len() <= MAX_TEXT_BYTES && text.matches(' ').nth(1).is_none() {
            true => self.prose(ty, text),
            false => self.instance(ty),
        }
    }

    /// Like [`Self::text`], where a whole sentence may matter, as a test's title does.
    pub fn prose(&mut self, ty: ExprId, text: &str) -> ExprId {
        if text.len() > MAX_TEXT_BYTES || text.contains(char::is_control) {
            return self.instance(ty);
        }
        let ty = self.add(Expr::Text { ty, text: Name::new(text) });
        self.add(Expr::Instance(ty))
    }

    /// A string of the type `ty` that is put together from the values `parts`.
    pub fn concatenation(&mut self, ty: ExprId, parts: &[ExprId]) -> ExprId {
        match *parts {
            [] => self.text(ty, ""),
            [only] if self.facts.is_text(only) => only,
            _ => {
                let parts = self.list(parts);
                let ty = self.push(Expr::Concatenation { ty, parts });
                self.push(Expr::Instance(ty))
            }
        }
    }

    /// `target += more`. If `target` is a local that holds a string, it holds both from here on.
    pub fn append_text(&mut self, target: ExprId, more: ExprId) {
        if let Expr::Local { name, value } = self.facts.expr(target)
            && let Expr::Instance(ty) = self.facts.expr(value)
            && let Expr::Text { ty, .. } | Expr::Concatenation { ty, .. } = self.facts.expr(ty)
        {
            let both = self.concatenation(ty, &[value, more]);
            self.bind(name, both);
        }
    }

    /// A collection of the type `ty`, with its `items` if they are a few strings.
    pub fn texts(&mut self, ty: ExprId, items: &[ExprId]) -> ExprId {
        if items.len() > MAX_ITEMS || !items.iter().any(|&it| self.facts.is_text(it)) {
            return self.instance(ty);
        }
        let items = self.list(items);
        let ty = self.push(Expr::Texts { ty, items });
        self.push(Expr::Instance(ty))
    }
}
