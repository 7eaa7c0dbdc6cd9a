//! C++ modules: `export module shapes;`, `import :round;` and `export`.

use super::Extractor;
use crate::lang::c::read::Kind;
use crate::lang::c::vocabulary::Note;

impl Extractor<'_> {
    /// Reads the `module` or `import` line that starts here, if one does. Neither word is reserved.
    pub(super) fn module_line(&mut self, is_exported: bool) -> bool {
        use Kind::*;
        let (tokens, at) = (self.tokens, self.at);
        let keyword = tokens.text(at);
        if !matches!(keyword, "module" | "import") || self.context.is_in_record {
            return false;
        }
        let Some(end) = tokens.find(at, &[Semicolon, Bracket, Assign, Paren, Brace]) else {
            return false;
        };
        let is_line = matches!(tokens.kind(at + 1), Word | Colon | Less | Text | Semicolon)
            && matches!(tokens.kind(end), Semicolon | Bracket);
        if !is_line {
            return false;
        }
        let name: String = (at + 1..end).map(|it| tokens.text(it)).collect();
        match (keyword, name.split(':').next().unwrap_or_default()) {
            // `module;` and `module :private;`
            ("module", "") => {}
            ("module", module) => {
                self.module = module.to_owned();
                self.out.note(Note::Module, &name);
                if is_exported || name.contains(':') {
                    self.out.note(Note::Interface, &name);
                }
            }
            _ if name.ends_with(['"', '>']) => {
                self.out.note(Note::Include, &name[..name.len() - 1])
            }
            (_, module) => {
                let owner = if module.is_empty() { &self.module } else { "" };
                let note = if is_exported { Note::Reexport } else { Note::Import };
                self.out.note(note, &format!("{owner}{name}"));
            }
        }
        self.at = end;
        true
    }

    /// Reads `export` and what it stands before.
    pub(super) fn export(&mut self) {
        while self.eat(Kind::Export) {}
        if !self.module_line(true) {
            self.exported(|this| match this.kind() {
                Kind::Brace => this.inside(this.at, Self::declaration),
                _ => this.deeper(Self::declaration),
            });
        }
    }

    fn exported(&mut self, step: impl FnOnce(&mut Self)) {
        let before = std::mem::replace(&mut self.context.is_exported, true);
        step(self);
        self.context.is_exported = before;
    }
}
