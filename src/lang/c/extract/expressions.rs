//! Expressions. Precedence is ignored: it changes no call, and seldom a type.

use smallvec::SmallVec;

use super::Extractor;
use crate::facts::{Access, Expr, ExprId, Name, Namespace, SiteKind};
use crate::lang::c::read::{Angles, Base, Head, Kind, Naming, Path, Words};
use crate::lang::c::vocabulary::{Attribute, Operation, Qualifier};
use crate::name;

impl Extractor<'_> {
    /// Runs `step` with its value recorded. In C, a value is dropped unless something uses it.
    pub(super) fn kept<T>(&mut self, step: impl FnOnce(&mut Self) -> T) -> T {
        self.keeping(true, step)
    }

    pub(super) fn keeping<T>(&mut self, keeps: bool, step: impl FnOnce(&mut Self) -> T) -> T {
        let keeps = keeps || self.is_cpp || self.file.records_uses;
        let before = std::mem::replace(&mut self.keeps_values, keeps);
        let result = step(self);
        self.keeps_values = before;
        result
    }

    /// Reads up to a comma or whatever else ends an expression.
    pub(super) fn expression(&mut self) -> ExprId {
        use Kind::*;
        let mut arms = SmallVec::<[ExprId; 2]>::new();
        let (mut value, mut is_test) = (self.operand(), false);
        loop {
            let (at, kind) = (self.at, self.kind());
            if !matches!(
                kind,
                Assign
                    | Question
                    | And
                    | Or
                    | Less
                    | Greater
                    | Comparison
                    | Star
                    | Ampersand
                    | Sign
                    | Arithmetic
            ) {
                break;
            }
            self.at += 1;
            let is_shift = kind == Greater && (self.eat(Greater) || self.eat(Comparison));
            if self.out.records_uses() && self.tokens.is_assignment(self.at - 1) {
                self.out.written(value);
            }
            match kind {
                Assign => {
                    let assigned = self.assigned(value);
                    self.operator(value, name!("operator="), &[assigned], at);
                }
                Question => {
                    arms.push(self.deeper(Self::expression).or(value));
                    self.eat(Colon);
                    (value, is_test) = (self.operand(), false);
                }
                And | Or => (value, is_test) = (self.operand(), true),
                _ => {
                    let right = self.operand();
                    let compares = matches!(kind, Less | Greater | Comparison) && !is_shift;
                    is_test |= compares;
                    value = self.binary(
                        value,
                        if is_shift { ">>" } else { self.tokens.text(at) },
                        right,
                        at,
                    );
                }
            }
        }
        if is_test {
            value = self.literal(name!("bool"));
        }
        if arms.is_empty() {
            return value;
        }
        arms.push(value);
        self.out.either(&arms)
    }

    fn binary(&mut self, left: ExprId, symbol: &str, right: ExprId, at: usize) -> ExprId {
        if !self.is_cpp || !left.is_known() {
            return left;
        }
        let name = Name::new(&["operator", symbol].concat());
        let overloaded = self.operator(left, name, &[right], at);
        self.out.operation(Operation::Arithmetic, &[left, right, overloaded])
    }

    /// The call that an operator makes if `object` is of a class that defines it.
    pub(super) fn operator(
        &mut self,
        object: ExprId,
        name: Name,
        operands: &[ExprId],
        at: usize,
    ) -> ExprId {
        if !self.is_cpp || !object.is_known() {
            return ExprId::UNKNOWN;
        }
        let call = self.out.method_result(object, name, operands);
        self.site(SiteKind::Implicit, call, at);
        call
    }

    /// One operand, with the operators and casts before it.
    pub(super) fn operand(&mut self) -> ExprId {
        use Kind::*;
        let (tokens, start) = (self.tokens, self.at);
        while matches!(self.kind(), Star | Ampersand | Not | Tilde | Step | Sign | Delete)
            || self.is_cast()
        {
            let is_array = self.kind() == Delete && tokens.kind(self.at + 1) == Bracket;
            self.at = tokens.after(self.at + usize::from(is_array));
        }
        let end = self.at;
        if start == end {
            return self.postfix();
        }
        let prefixes: SmallVec<[usize; 4]> =
            tokens.level(start).take_while(|&at| at < end).collect();
        let is_assigned = !self.keeps_values && tokens.kind(start) == Star && self.is_used(end);
        self.keeping(self.keeps_values || is_assigned, |this| {
            let operand = this.postfix();
            if !this.keeps_values {
                return ExprId::UNKNOWN;
            }
            prefixes.into_iter().rev().fold(operand, |value, at| match tokens.kind(at) {
                Star => this.out.wrap(Expr::Element, value),
                Ampersand => {
                    this.out.mark_name(value, crate::facts::Access::Address);
                    this.out.wrap(Expr::Pointer, value)
                }
                Step => this.out.written(value),
                Not => this.literal(name!("bool")),
                Delete => {
                    let object = this.out.wrap(Expr::Element, value);
                    this.destroy(object, at);
                    ExprId::UNKNOWN
                }
                Paren => {
                    let ty = this.type_at(at + 1);
                    this.out.cast(ty, value)
                }
                _ => value,
            })
        })
    }

    /// Notes that the destructor of `object` runs.
    pub(super) fn destroy(&mut self, object: ExprId, at: usize) {
        if self.is_cpp && object.is_known() {
            let destructors = self.out.operation(Operation::Destroy, &[object]);
            self.site(SiteKind::Implicit, destructors, at);
        }
    }

    fn is_cast(&self) -> bool {
        use Kind::*;
        let (tokens, open) = (self.tokens, self.at);
        if self.kind() != Paren || matches!(tokens.kind(open + 2), Arrow | Dot) {
            return false;
        }
        let head = tokens.head(open + 1, Naming::Nameless);
        if !head.has_type() || head.end != tokens.close(open) || head.is_function() {
            return false;
        }
        let is_certain = head.words.intersects(Words::CERTAIN | Words::CONST);
        match (tokens.kind(head.end + 1), head.base) {
            (Brace, _) => false,
            (Word | Number | Text | Character | Not | Tilde | SizeOf | This | New | Cast, _) => {
                true
            }
            // `(std::min)(a, b)` keeps a macro from expanding.
            (Paren, Base::Named(ty)) => {
                is_certain || ty.is_one_word() && !self.is_local(ty.start) && head.dimensions == 0
            }
            _ => is_certain,
        }
    }

    /// The start of a chain of members, subscripts and calls.
    pub(super) fn primary(&mut self) -> ExprId {
        let (tokens, at) = (self.tokens, self.at);
        match self.kind() {
            Kind::Number | Kind::Character => {
                self.at += 1;
                self.literal(Name::new(if self.is_cpp {
                    type_of_literal(tokens.text(at))
                } else {
                    ""
                }))
            }
            Kind::Text => self.string(),
            Kind::This => {
                self.at += 1;
                self.context.this
            }
            Kind::Paren => self.parenthesized(),
            Kind::Brace => self.braces(ExprId::UNKNOWN),
            Kind::Bracket if self.is_cpp => self.lambda().unwrap_or_default(),
            Kind::SizeOf => {
                self.at += 1;
                self.eat(Kind::Ellipsis);
                self.unevaluated(self.at);
                self.at = tokens.after_arguments(self.at);
                self.literal(name!("unsigned long"))
            }
            Kind::Cast => {
                let end = tokens.after_angles(at + 1, Angles::InType);
                self.converted(at + 2, end.unwrap_or(at + 1))
            }
            Kind::Primitive if self.is_cpp => self.converted(at, at + 1),
            Kind::New => self.allocation(),
            Kind::Requires => {
                self.at = tokens.after_requirements(at);
                self.literal(name!("bool"))
            }
            // `typename T::Part(x)`, or the type that a macro is given.
            kind if kind.starts_type() || kind == Kind::Flow => {
                self.at += 1;
                ExprId::UNKNOWN
            }
            _ => ExprId::UNKNOWN,
        }
    }

    pub(super) fn literal(&mut self, ty: Name) -> ExprId {
        if self.is_cpp { self.out.literal(ty) } else { ExprId::UNKNOWN }
    }

    /// Adjacent strings are one, with the macros between them: `"%" PRIu64 "\n"`.
    fn string(&mut self) -> ExprId {
        let start = self.at;
        while self.kind() == Kind::Text
            || self.tokens.is_capitals(self.at) && self.tokens.kind(self.at + 1) != Kind::Paren
        {
            if self.kind() == Kind::Word && self.out.records_uses() {
                self.path(Path::word(self.at), Namespace::Value);
            }
            self.at += 1;
        }
        if !self.is_cpp {
            return ExprId::UNKNOWN;
        }
        let character = self.out.add(Expr::Builtin(name!("char")));
        let character = self.qualified(Qualifier::Const, character);
        let pointer = self.out.add(Expr::Pointer(character));
        match self.at == start + 1 && self.keeps_values {
            true => self.out.text(pointer, self.tokens.text(start).trim_matches('"')),
            false => self.out.instance(pointer),
        }
    }

    /// A value of the type at `ty`, made from what is in the brackets at `open`.
    fn converted(&mut self, ty: usize, open: usize) -> ExprId {
        self.at = open;
        if matches!(self.kind(), Kind::Paren | Kind::Brace) {
            self.arguments(open);
        }
        let ty = self.type_at(ty);
        self.out.instance(ty)
    }

    fn parenthesized(&mut self) -> ExprId {
        let (tokens, open) = (self.tokens, self.at);
        let mut value = ExprId::UNKNOWN;
        if tokens.kind(open + 1) == Kind::Brace {
            self.inside(open, Self::statement);
        } else if tokens.kind(tokens.after(open)) == Kind::Brace && tokens.is_type(open) {
            let ty = self.type_at(open + 1);
            self.out.mark_name(ty, Access::Construct);
            value = self.out.instance(ty);
            self.at = tokens.after(open);
            self.braces(value);
        } else {
            self.inside(open, |this| value = this.expression());
        }
        value
    }

    /// `new (place) T(x)`.
    fn allocation(&mut self) -> ExprId {
        self.at += 1;
        if self.kind() == Kind::Paren {
            self.arguments(self.at);
        }
        let head = self.tokens.head(self.at, Naming::Nameless);
        let ty = self.type_of_head(&Head { dimensions: 0, ..head });
        let size = self
            .tokens
            .level(self.at)
            .take_while(|&at| at < head.end)
            .find(|&at| self.tokens.kind(at) == Kind::Bracket);
        if let Some(size) = size {
            self.arguments(size);
        }
        self.at = head.parameters.unwrap_or(head.end);
        let (callee, name) = match head.base {
            Base::Named(class) if head.pointers == 0 => (ty, class.last),
            _ => (ExprId::UNKNOWN, self.at),
        };
        if matches!(self.kind(), Kind::Paren | Kind::Brace) {
            self.construct(callee, self.at, name);
        } else if callee.is_known() {
            let call = self.out.result_of(callee, &[]);
            self.site(SiteKind::Call, call, name);
        }
        if let Expr::Declared(generic) = self.out.facts().expr(callee) {
            let function = self.out.decl(generic).parent;
            let facts = self.out.facts();
            let is_first = facts.list(facts.decl(function).generics).first() == Some(&callee);
            self.out.attribute(function, Attribute::Constructs, is_first);
        }
        let pointer = self.out.add(Expr::Pointer(ty));
        self.out.instance(pointer)
    }

    /// A name that is no callee.
    pub(super) fn named_value(&mut self, path: Path) -> ExprId {
        let tokens = self.tokens;
        match tokens.text(path.start) {
            "true" | "false" => return self.literal(name!("bool")),
            "nullptr" | "NULL" => return self.literal(name!("nullptr")),
            _ => {}
        }
        let is_constant = tokens.is_capitals(path.last) || tokens.text(path.last).contains('#');
        let is_whole = !matches!(
            self.kind(),
            Kind::Dot | Kind::Arrow | Kind::Bracket | Kind::Assign | Kind::Arithmetic
        );
        let may_be_function = is_whole && !is_constant && !self.is_local(path.start);
        if !may_be_function && !self.keeps_values {
            return ExprId::UNKNOWN;
        }
        let value = self.path(path, Namespace::Value);
        if may_be_function {
            self.site(SiteKind::Reference, value, path.last);
        }
        value
    }
}

fn type_of_literal(literal: &str) -> &'static str {
    let has = |letters: &[char]| literal.contains(letters);
    let is_real = has(&['.']) || has(&['e', 'E']) && !has(&['x', 'X']);
    match (has(&['u', 'U']), literal.matches(['l', 'L']).count()) {
        _ if literal.ends_with('\'') => "char",
        // It alone is also a null pointer.
        _ if literal == "0" => "0",
        _ if is_real && literal.ends_with(['f', 'F']) => "float",
        _ if is_real => "double",
        (false, 0) => "int",
        (false, 1) => "long",
        (false, _) => "long long",
        (true, 0) => "unsigned",
        (true, 1) => "unsigned long",
        (true, _) => "unsigned long long",
    }
}
