//! The head of a declaration: its type and one declared name.
//!
//! Any word may be a macro from another file, so position and spelling decide which one is the
//! type, which the name, and which are attributes.

use super::{Angles, Kind, Path, Tokens};

/// Brackets around a declared name are read this deep. Two is already hard for people.
const MAX_NESTING: u8 = 4;
/// A head has at most this many words. It bounds the time that a file of bare words takes.
const MAX_WORDS: usize = 48;

#[derive(Clone, Copy, Debug, Default)]
pub struct Head {
    pub start: usize,
    pub base: Base,
    pub words: Words,
    pub pointers: u8,
    pub reference: Reference,
    pub name: Option<Path>,
    pub dimensions: u8,
    /// The bracket of a function's parameters, or of a constructor's arguments.
    pub parameters: Option<usize>,
    /// It declares a pointer to a function rather than the function.
    pub is_indirect: bool,
    pub end: usize,
}

/// The type before any `*`.
#[derive(Clone, Copy, Debug, Default)]
pub enum Base {
    #[default]
    Missing,
    Primitive(&'static str),
    Auto,
    Named(Path),
    /// `EXTERN(int)`, by its bracket.
    Wrapped(usize),
    /// `decltype(x)`, by its bracket.
    Of(usize),
    Defined(Record),
}

/// A struct, class, union or enum with its body.
#[derive(Clone, Copy, Debug)]
pub struct Record {
    pub keyword: usize,
    pub name: Option<Path>,
    /// The colon before its bases.
    pub bases: Option<usize>,
    pub body: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Reference {
    #[default]
    None,
    Lvalue,
    Rvalue,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Words: u16 {
        const STATIC = 1;
        const EXTERN = 1 << 1;
        const TYPEDEF = 1 << 2;
        const VIRTUAL = 1 << 3;
        const FRIEND = 1 << 4;
        const EXPLICIT = 1 << 5;
        const MUTABLE = 1 << 6;
        const CONST = 1 << 7;
        /// `...`.
        const PACK = 1 << 8;
        /// The type cannot be a macro or a value: it has a keyword or a `*`.
        const CERTAIN = 1 << 9;
    }
}

/// Whether a head declares a name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Naming<'t> {
    /// It may, in the class of this name if it is in one.
    Named(&'t str),
    /// It is a type alone, as in a cast.
    Nameless,
}

impl Head {
    pub fn has_type(&self) -> bool {
        !matches!(self.base, Base::Missing)
    }

    pub fn is_function(&self) -> bool {
        self.parameters.is_some() && !self.is_indirect
    }

    fn is_past_base(&self) -> bool {
        self.pointers > 0 || self.reference != Reference::None
    }
}

impl Tokens<'_> {
    pub fn head(&self, start: usize, naming: Naming<'_>) -> Head {
        self.continue_head(Head { start, end: start, ..Head::default() }, naming, 0)
    }

    /// The head at `start`, which follows a comma and shares the type of `first`.
    pub fn next_head(&self, first: &Head, start: usize) -> Head {
        let (base, words) = (first.base, first.words | Words::CERTAIN);
        let head = Head { start, end: start, base, words, ..Head::default() };
        self.continue_head(head, Naming::Named(""), 0)
    }

    fn continue_head(&self, mut head: Head, naming: Naming<'_>, nesting: u8) -> Head {
        for _ in 0..MAX_WORDS {
            let at = head.end;
            if let Some(end) = self.after_attribute(at) {
                head.end = end;
                continue;
            }
            match self.kind(at) {
                Kind::Star if head.has_type() => {
                    head.pointers = head.pointers.saturating_add(1);
                    head.words |= Words::CERTAIN;
                }
                Kind::Ampersand if head.has_type() => head.reference = Reference::Lvalue,
                Kind::And if head.has_type() => head.reference = Reference::Rvalue,
                Kind::Ellipsis => head.words |= Words::PACK,
                Kind::Paren if head.has_type() && nesting < MAX_NESTING && self.is_nested(at) => {
                    return self.nested_head(head, naming, nesting);
                }
                Kind::Word | Kind::Scope | Kind::Tilde | Kind::Operator => {
                    if self.take_name(&mut head, naming) {
                        continue;
                    }
                    break;
                }
                kind if kind.starts_type() => {
                    self.take_keyword(&mut head);
                    continue;
                }
                _ => break,
            }
            head.end += 1;
        }
        self.take_suffixes(&mut head);
        head
    }

    fn take_keyword(&self, head: &mut Head) {
        let at = head.end;
        head.end += 1;
        if self.kind(head.end) == Kind::Paren && matches!(self.text(at), "_BitInt" | "explicit") {
            head.end = self.after(head.end);
        }
        head.base = match self.kind(at) {
            Kind::Primitive => Base::Primitive(primitive(head.base, self.text(at))),
            Kind::Auto => Base::Auto,
            Kind::TypeOf => {
                head.end = self.after_arguments(at + 1);
                Base::Of(at + 1)
            }
            Kind::Record | Kind::Enum => self.tagged_type(at, &mut head.end),
            _ => {
                head.words |= match self.text(at) {
                    "const" | "constexpr" if head.pointers == 0 => Words::CONST,
                    "static" => Words::STATIC,
                    "extern" => Words::EXTERN,
                    "typedef" => Words::TYPEDEF,
                    "virtual" => Words::VIRTUAL,
                    "friend" => Words::FRIEND,
                    "explicit" => Words::EXPLICIT,
                    "mutable" => Words::MUTABLE,
                    _ => Words::empty(),
                };
                // `extern "C"`.
                head.end += usize::from(self.kind(at + 1) == Kind::Text);
                return;
            }
        };
        head.words |= Words::CERTAIN;
    }

    /// Takes the name at the end of `head` for what it seems to be. Returns whether more may follow.
    fn take_name(&self, head: &mut Head, naming: Naming<'_>) -> bool {
        let Some(path) = self.path(head.end, Angles::InType) else { return false };
        let is_macro = path.is_one_word() && self.is_macro_like(path.start);
        let next = self.kind(path.end);
        if next == Kind::Scope && self.kind(path.end + 1) == Kind::Star {
            // A pointer to a member.
            head.end = path.end + 1;
            return true;
        }
        let is_declared = match (naming, next) {
            (Naming::Nameless, _) => {
                let is_qualifier = is_macro && !self.is_capitals(path.start);
                if head.is_past_base() && !is_qualifier {
                    return false;
                }
                false
            }
            (Naming::Named(class), Kind::Paren) => {
                let (open, after) = (path.end, self.after(path.end));
                if is_macro
                    && self.kind(after) == Kind::Paren
                    && (after == open + 3 || self.lists_words(open))
                {
                    // `int CALLBACK(commit)(void)` and `int CONCAT(on_, commit)(void)`.
                    (head.name, head.end) = (Some(Path::word(open + 1)), after);
                    head.is_indirect = !class.is_empty() && !self.is_cpp;
                    return false;
                }
                let is_field = !self.is_cpp && !class.is_empty() && !head.has_type();
                if is_field
                    && !is_macro
                    && self.kind(after) == Kind::Word
                    && matches!(self.kind(after + 1), Kind::Semicolon | Kind::Comma | Kind::Bracket)
                {
                    // In a C struct, `array_of(int) sizes;` can only be a field whose type a macro makes.
                    (head.base, head.end) = (Base::Auto, after);
                    return true;
                }
                if is_macro && self.text(path.start) != class && self.goes_on(head, after)
                    || path.is_one_word() && self.is_attribute_before_name(head, open)
                {
                    if !head.has_type() && self.is_type(open) {
                        head.base = Base::Wrapped(open);
                    }
                    head.end = after;
                    return true;
                }
                !self.is_pointer_to_function(open)
                    && (head.has_type() || self.kind(after) != Kind::Paren)
            }
            (_, Kind::Word | Kind::Attribute) => {
                head.has_type() && self.only_attributes_follow(head, path, is_macro)
            }
            (_, Kind::Star | Kind::Ampersand | Kind::And | Kind::Operator | Kind::Tilde) => false,
            (_, Kind::Scope | Kind::Ellipsis) => false,
            (_, next) => head.has_type() && !next.starts_type(),
        };
        head.end = path.end;
        if is_declared {
            head.name = Some(path);
        } else if !head.words.contains(Words::CERTAIN) && !head.is_past_base() {
            let is_attribute =
                is_macro && (self.has_plain_type(head) || !self.is_capitals(path.start));
            if !head.has_type() || !is_attribute {
                head.base = Base::Named(path);
            }
        }
        !is_declared
    }

    /// Whether the brackets at `open` hold several single words, with commas between.
    fn lists_words(&self, open: usize) -> bool {
        let is_in_turn = |(at, place)| self.kind(at) == [Kind::Word, Kind::Comma][place % 2];
        self.kind(open + 2) == Kind::Comma && self.level(open + 1).zip(0_usize..).all(is_in_turn)
    }

    /// The macro that makes up `name` from its arguments, as in `int CONCAT(on_, commit)(void)`.
    pub fn macro_around(&self, name: Path) -> Option<usize> {
        let maker = name.start.checked_sub(2)?;
        (self.kind(maker + 1) == Kind::Paren && self.is_macro_like(maker)).then_some(maker)
    }

    /// Whether the type so far is unlikely to be an attribute macro.
    fn has_plain_type(&self, head: &Head) -> bool {
        head.words.contains(Words::CERTAIN)
            || head.is_past_base()
            || matches!(head.base, Base::Named(it) if !it.is_one_word() || !self.is_macro_like(it.start))
    }

    /// Whether the declared name is still to come at `at`, after a macro's arguments.
    fn goes_on(&self, head: &Head, at: usize) -> bool {
        match self.kind(at) {
            Kind::Star | Kind::Scope | Kind::Operator | Kind::Tilde => true,
            Kind::Const | Kind::Attribute | Kind::Ampersand => !head.has_type(),
            Kind::Word if self.has_plain_type(head) => {
                let mut rest = self.level(at).take(MAX_WORDS);
                let ends = |&it: &usize| self.kind(it) != Kind::Paren && !self.is_macro_like(it);
                rest.find(ends).is_some_and(|it| {
                    self.kind(it) == Kind::Word
                        && matches!(self.kind(it + 1), Kind::Paren | Kind::Assign | Kind::Bracket)
                })
            }
            kind => kind == Kind::Word || kind.starts_type(),
        }
    }

    /// Whether the brackets at `open` are an attribute's, however its macro is spelled: in
    /// `char *printf_like(1, 2) describe(const char *format, ...)`, only the second hold parameters.
    fn is_attribute_before_name(&self, head: &Head, open: usize) -> bool {
        let next = self.after(open);
        match (self.kind(open + 1), self.kind(next)) {
            (Kind::Number | Kind::Text, kind) if !self.is_cpp || !head.has_type() => {
                kind == Kind::Word || kind.starts_type() || kind == Kind::Star && head.has_type()
            }
            (Kind::Number | Kind::Text | Kind::Word, Kind::Word) => {
                head.has_type()
                    && self.kind(next + 1) == Kind::Paren
                    && !self.is_macro_like(next)
                    && !self.is_surely_parameters(open)
                    && self.is_surely_parameters(next + 1)
            }
            _ => false,
        }
    }

    /// Whether `name` is as the `x` in `int x GUARDED_BY(lock);`.
    fn only_attributes_follow(&self, head: &Head, name: Path, is_macro: bool) -> bool {
        let (mut at, mut has_arguments) = (name.end, false);
        for _ in 0..MAX_WORDS {
            if let Some(end) = self.after_attribute(at) {
                at = end;
            } else if !self.is_macro_like(at) || is_macro {
                break;
            } else if self.kind(at + 1) != Kind::Paren {
                at += 1;
            } else if self.is_surely_parameters(at + 1) {
                return false;
            } else {
                (at, has_arguments) = (self.after(at + 1), true);
            }
        }
        use Kind::*;
        matches!(self.kind(at), Semicolon | Comma | Assign | Bracket | ParenEnd | Colon | End)
            && (has_arguments || self.has_plain_type(head) || self.kind(name.end) == Attribute)
    }

    /// Whether the brackets at `open` hold what only parameters can be: nothing, `int`, `T x`.
    pub fn is_surely_parameters(&self, open: usize) -> bool {
        let mut rest = self.level(open + 2).take(MAX_WORDS).map(|at| self.kind(at));
        match self.kind(open + 1) {
            Kind::Word => rest
                .find(|kind| !matches!(kind, Kind::Star | Kind::Ampersand))
                .is_some_and(|kind| kind == Kind::Word || kind.starts_type()),
            first => first == Kind::ParenEnd || first.starts_type(),
        }
    }

    /// Whether the brackets at `open` hold just a type.
    pub fn is_type(&self, open: usize) -> bool {
        let head = self.head(open + 1, Naming::Nameless);
        head.has_type() && head.end == self.close(open) && !head.is_function()
    }

    /// `(*name)(` or `(&name)[`, perhaps with a calling convention or a class before the star.
    fn is_pointer_to_function(&self, open: usize) -> bool {
        let mut inside = self.level(open + 1).take(MAX_WORDS);
        let is_before_star = |&at: &usize| {
            self.is_macro_like(at)
                || self.kind(at) == Kind::Scope
                || self.kind(at + 1) == Kind::Scope
        };
        let first = inside.find(|at| !is_before_star(at)).map(|at| self.kind(at));
        matches!(first, Some(Kind::Star | Kind::Ampersand))
            && matches!(self.kind(self.after(open)), Kind::Paren | Kind::Bracket)
    }

    fn is_nested(&self, open: usize) -> bool {
        self.is_pointer_to_function(open) || self.kind(self.after(open)) == Kind::Paren
    }

    fn nested_head(&self, mut head: Head, naming: Naming<'_>, nesting: u8) -> Head {
        let open = head.end;
        let inner =
            Head { end: open + 1, base: Base::Auto, words: Words::CERTAIN, ..Head::default() };
        let inner = self.continue_head(inner, naming, nesting + 1);
        (head.name, head.end) = (inner.name, self.after(open));
        self.take_suffixes(&mut head);
        if inner.is_function() {
            // It returns a pointer to a function.
            return Head { parameters: inner.parameters, base: Base::Auto, pointers: 0, ..head };
        }
        head.is_indirect = head.parameters.is_some() && inner.is_past_base();
        head.dimensions = head.dimensions.saturating_add(inner.dimensions);
        head
    }

    fn take_suffixes(&self, head: &mut Head) {
        // `int fail [[gnu::cold]] (int code)`.
        while [self.kind(head.end), self.kind(head.end + 1)] == [Kind::Bracket; 2] {
            head.end = self.after(head.end);
        }
        if self.kind(head.end) == Kind::Paren {
            (head.parameters, head.end) = (Some(head.end), self.after(head.end));
            return;
        }
        while head.name.is_some() || self.kind(head.end) == Kind::Bracket {
            head.end = match self.after_attribute(head.end) {
                Some(end) => end,
                None if self.kind(head.end) == Kind::Bracket => {
                    head.dimensions = head.dimensions.saturating_add(1);
                    self.after(head.end)
                }
                None if self.is_macro_like(head.end) => self.after_arguments(head.end + 1),
                None => break,
            };
        }
    }

    /// The type that starts with `struct` or `enum` at `keyword`. Moves `end` past it.
    fn tagged_type(&self, keyword: usize, end: &mut usize) -> Base {
        *end += usize::from(self.kind(keyword) == Kind::Enum && self.kind(*end) == Kind::Record);
        if let Some(record) = self.record(keyword, *end) {
            *end = self.after(record.body);
            return Base::Defined(record);
        }
        *end = self.after_attribute(*end).unwrap_or(*end);
        let is_exported = self.is_macro_like(*end) && self.kind(*end + 1) == Kind::Word;
        *end += usize::from(is_exported && self.text(keyword) == "class");
        let Some(path) = self.path(*end, Angles::InType) else { return Base::Auto };
        *end = path.end;
        Base::Named(path)
    }

    fn record(&self, keyword: usize, mut at: usize) -> Option<Record> {
        let (mut name, mut is_settled) = (None, false);
        for _ in 0..MAX_WORDS {
            if let Some(end) = self.after_attribute(at) {
                at = end;
                continue;
            }
            let Some(path) = self.path(at, Angles::InType) else { break };
            let is_macro = path.is_one_word() && self.is_macro_like(at);
            at = path.end;
            if self.kind(at) == Kind::Paren {
                // `class EXPORT ALIGNED(8) Arena {` is a class, and `struct BOX MAKE(int n) {` is not.
                at = self.after(at);
                let is_before_name = name.is_none() || !is_settled && self.kind(at) == Kind::Word;
                (is_macro && is_before_name).then_some(())?;
            } else if self.text(path.start) == "final" && name.is_some() {
                is_settled = true;
            } else if !is_settled {
                (name, is_settled) = (Some(path), !is_macro);
            } else if !is_macro {
                return None;
            }
        }
        let bases = (self.kind(at) == Kind::Colon).then_some(at);
        if bases.is_some() {
            let ends = |&it: &usize| matches!(self.kind(it), Kind::Brace | Kind::Semicolon);
            at = self.level(at).take(MAX_WORDS * MAX_WORDS).find(ends)?;
        }
        (self.kind(at) == Kind::Brace).then_some(Record { keyword, name, bases, body: at })
    }
}

/// The one spelling of the built-in type that `before` becomes with `word`.
fn primitive(before: Base, word: &str) -> &'static str {
    let before = if let Base::Primitive(name) = before { name } else { "" };
    match (before, word) {
        ("", "int" | "signed" | "__signed__") => "int",
        (_, "int" | "signed" | "__signed__" | "_Complex") if !before.is_empty() => before,
        ("unsigned", "char") | ("char", "unsigned") => "unsigned char",
        ("unsigned", "short") | ("short", "unsigned") => "unsigned short",
        ("unsigned", "long") | ("long", "unsigned") => "unsigned long",
        ("unsigned long", "long") | ("long long", "unsigned") => "unsigned long long",
        ("long", "long") => "long long",
        ("long", "double") => "long double",
        ("int", "char") => "signed char",
        (_, "_Bool") => "bool",
        _ => crate::facts::Name::new(word).as_str(),
    }
}
