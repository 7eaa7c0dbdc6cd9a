//! Takes MLIR text and yields its [`Outline`], in one pass that follows brackets and the starts of
//! ops and passes over all other syntax.

use anyhow::{Result, bail, ensure};
use rustc_hash::FxHashMap;

use super::lexer::{Kind, Lexer, Token};
use super::outline::{Definition, Outline, SymbolPath, SymbolTable, SymbolUse, attribute_value};
use crate::formats::input::{MAX_NESTING, too_deep};
use crate::formats::unit::{TOP_LEVEL, UnitFunction, ensure_call_limit};

/// Aliases of aliases can double with each line. Real ones hold a symbol or two.
const MAX_ALIAS_SYMBOLS: usize = 1000;

pub(super) fn scan(text: &str) -> Result<Outline<'_>> {
    let mut scanner = Scanner {
        text,
        lexer: Lexer::new(text),
        previous: [Token::default(); 2],
        level: Level::default(),
        outer_levels: Vec::new(),
        region: Region::default(),
        outer_regions: Vec::new(),
        aliases: FxHashMap::default(),
        symbol_count: 0,
        outline: Outline::default(),
    };
    scanner.start_part(1);
    loop {
        let token = scanner.lexer.next()?;
        if token.kind == Kind::End {
            return scanner.ensure_closed(&token).map(|()| scanner.outline);
        }
        scanner.take(token)?;
        if token.kind != Kind::Split {
            scanner.previous = [token, scanner.previous[0]];
        }
    }
}

struct Scanner<'a> {
    text: &'a str,
    lexer: Lexer<'a>,
    /// The last token, then the one before it.
    previous: [Token<'a>; 2],
    level: Level<'a>,
    outer_levels: Vec<Level<'a>>,
    region: Region<'a>,
    outer_regions: Vec<Region<'a>>,
    /// The symbols that each `#alias = …` holds.
    aliases: FxHashMap<&'a str, Vec<SymbolPath<'a>>>,
    symbol_count: usize,
    outline: Outline<'a>,
}

/// The inside of a pair of brackets.
#[derive(Default)]
struct Level<'a> {
    holds: Holds,
    opener: &'a str,
    line: u32,
    /// `<` is counted apart, since it does not always pair up.
    open_angles: u32,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Holds {
    #[default]
    Ops,
    /// The attributes of the current op.
    Attributes,
    Other,
}

/// A list of ops.
#[derive(Default)]
struct Region<'a> {
    table: usize,
    function: Option<usize>,
    op: Op<'a>,
}

#[derive(Default)]
struct Op<'a> {
    name: &'a str,
    is_generic: bool,
    defines: Defines<'a>,
    /// The key of the attribute that is being read.
    attribute: Option<Token<'a>>,
}

#[derive(Clone, Copy, Default)]
enum Defines<'a> {
    #[default]
    Nothing,
    Function(usize),
    Module(usize),
    Alias(&'a str),
}

impl<'a> Scanner<'a> {
    fn take(&mut self, token: Token<'a>) -> Result<()> {
        if self.previous[0].kind == Kind::End {
            let is_start = match token.kind {
                Kind::Word => is_op_name(token.text),
                Kind::Punctuation | Kind::Symbol => false,
                _ => true,
            };
            ensure!(is_start, "line {}: expected an MLIR operation", token.line);
        }
        match token.kind {
            Kind::Word | Kind::String => self.take_name(token)?,
            Kind::Symbol => self.take_symbol(token)?,
            Kind::Alias => self.take_alias(token)?,
            // Inside a module the marker is only a comment.
            Kind::Split if self.outer_levels.is_empty() => self.start_part(token.line),
            Kind::Punctuation => match token.text.as_bytes() {
                [b'(' | b'[' | b'{'] => self.open(token)?,
                [b')' | b']' | b'}'] => self.close(token)?,
                [b'<'] => self.level.open_angles += 1,
                [b'>'] => self.level.open_angles = self.level.open_angles.saturating_sub(1),
                [b','] if self.level.open_angles == 0 => self.end_attribute(&token),
                _ => {}
            },
            Kind::Value | Kind::Split | Kind::End => {}
        }
        Ok(())
    }

    fn start_part(&mut self, line: u32) {
        self.region = Region { table: self.add_table(None, line), ..Region::default() };
        self.aliases = FxHashMap::default();
    }

    fn take_name(&mut self, token: Token<'a>) -> Result<()> {
        match self.level.holds {
            Holds::Ops if self.starts_op(&token)? => self.start_op(token),
            Holds::Ops => match self.region.op.defines {
                Defines::Function(index) if !self.outline.functions[index].is_named => {
                    self.outline.functions[index].set_visibility(token.text);
                }
                _ => {}
            },
            Holds::Attributes => _ = self.region.op.attribute.get_or_insert(token),
            Holds::Other => {}
        }
        Ok(())
    }

    fn starts_op(&self, token: &Token<'a>) -> Result<bool> {
        let [last, before] = &self.previous;
        if self.level.open_angles > 0 && !token.starts_line {
            return Ok(false);
        }
        if token.kind == Kind::String {
            return Ok(self.lexer.clone().next()?.text == "(");
        }
        // Some dialects leave out their prefix: `%r = While(%x)`.
        let follows_results = last.text == "=" && before.kind == Kind::Value;
        let continues =
            || token.text == "attributes" || matches!(last.text, "->" | ":" | "," | "=");
        let is_in_header = || match self.region.op.defines {
            Defines::Function(index) => !self.outline.functions[index].has_body,
            _ => false,
        };
        Ok(follows_results
            || is_op_name(token.text)
            || token.starts_line && !continues() && !is_in_header())
    }

    fn start_op(&mut self, token: Token<'a>) {
        let (name, line) = (token.text.trim_matches('"'), token.line);
        let defines = match name.rsplit('.').next() {
            Some("func") => Defines::Function(self.add_function(UnitFunction::default(), line)),
            Some("module") => Defines::Module(self.add_table(Some(self.region.table), line)),
            Some("graph") if self.region.function.is_none() => {
                let root = UnitFunction::named(TOP_LEVEL, &["top-level", "entry"]);
                Defines::Function(self.add_function(root, line))
            }
            _ => Defines::Nothing,
        };
        self.level.open_angles = 0;
        self.region.op =
            Op { name, is_generic: token.kind == Kind::String, defines, attribute: None };
        if name.ends_with("call_indirect") {
            self.add_use(SymbolPath::new(), &token);
        }
    }

    fn add_function(&mut self, function: UnitFunction, line: u32) -> usize {
        self.outline.functions.push(Definition {
            table: self.region.table,
            is_named: !function.name.is_empty(),
            has_body: false,
            function: UnitFunction { line, end_line: line, ..function },
        });
        self.outline.functions.len() - 1
    }

    fn add_table(&mut self, parent: Option<usize>, line: u32) -> usize {
        self.outline.tables.push(SymbolTable { parent, name: None, line });
        self.outline.tables.len() - 1
    }

    fn take_symbol(&mut self, token: Token<'a>) -> Result<()> {
        let is_own_name = self.level.holds == Holds::Ops && !self.region.op.is_generic;
        match self.region.op.defines {
            Defines::Function(index) if is_own_name && !self.outline.functions[index].is_named => {
                self.outline.functions[index].set_name(&token);
            }
            Defines::Module(table) if is_own_name => {
                self.outline.tables[table].name.get_or_insert(token.name());
            }
            _ => {
                let path = self.symbol_path(&token)?;
                self.add_symbols(vec![path], &token)?;
            }
        }
        Ok(())
    }

    fn symbol_path(&mut self, first: &Token<'a>) -> Result<SymbolPath<'a>> {
        let mut path = SymbolPath::from_elem(first.name(), 1);
        while self.lexer.clone().next()?.text == "::" {
            self.lexer.next()?;
            let next = self.lexer.next()?;
            ensure!(next.kind == Kind::Symbol, "line {}: expected a symbol after `::`", next.line);
            ensure!(path.len() < MAX_NESTING, "line {}: {}", next.line, too_deep());
            path.push(next.name());
        }
        Ok(path)
    }

    fn take_alias(&mut self, token: Token<'a>) -> Result<()> {
        if self.outer_levels.is_empty() && self.lexer.clone().next()?.text == "=" {
            self.region.op = Op { defines: Defines::Alias(token.text), ..Op::default() };
        } else if let Some(paths) = self.aliases.get(token.text) {
            self.add_symbols(paths.clone(), &token)?;
        }
        Ok(())
    }

    fn add_symbols(&mut self, paths: Vec<SymbolPath<'a>>, token: &Token<'a>) -> Result<()> {
        self.symbol_count += paths.iter().map(SymbolPath::len).sum::<usize>();
        ensure_call_limit(self.symbol_count, token.line)?;
        match self.region.op.defines {
            Defines::Alias(alias) => {
                let held = self.aliases.entry(alias).or_default();
                held.extend(paths);
                ensure!(
                    held.len() <= MAX_ALIAS_SYMBOLS,
                    "line {}: an alias is over the limit of {MAX_ALIAS_SYMBOLS} symbols",
                    token.line
                );
            }
            Defines::Nothing => paths.into_iter().for_each(|path| self.add_use(path, token)),
            // A function's own attributes, such as `tf.gradient = @g`, are no calls.
            Defines::Function(_) | Defines::Module(_) => {}
        }
        Ok(())
    }

    fn add_use(&mut self, path: SymbolPath<'a>, token: &Token<'a>) {
        let Some(caller) = self.region.function else { return };
        let op = self.region.op.name;
        let attribute = self.region.op.attribute.map_or("", |key| key.text.trim_matches('"'));
        let expects_function = path.is_empty()
            || self.previous[1].text.ends_with(".func") && self.previous[0].text == "<"
            || op.rsplit('.').next() == Some("call") && matches!(attribute, "" | "callee");
        let (line, byte_column) = (token.line, token.byte_column);
        let symbol = SymbolUse { caller, path, op, attribute, expects_function, line, byte_column };
        self.outline.uses.push(symbol);
    }

    fn end_attribute(&mut self, end: &Token<'a>) {
        if self.level.holds != Holds::Attributes {
            return;
        }
        let Some(key) = self.region.op.attribute.take() else { return };
        let written = &self.text[key.offset..end.offset];
        match (self.region.op.defines, &*key.name()) {
            (Defines::Function(index), key) => {
                self.outline.functions[index].add_attribute(key, written);
            }
            (Defines::Module(table), "sym_name") => {
                self.outline.tables[table].name = attribute_value(written).map(|name| name.name());
            }
            _ => {}
        }
    }

    fn open(&mut self, token: Token<'a>) -> Result<()> {
        ensure!(self.outer_levels.len() < MAX_NESTING, "line {}: {}", token.line, too_deep());
        let holds = if token.text == "{" { self.braces_hold()? } else { Holds::Other };
        let level = Level { holds, opener: token.text, line: token.line, open_angles: 0 };
        self.outer_levels.push(std::mem::replace(&mut self.level, level));
        if holds == Holds::Ops {
            let (table, function) = match self.region.op.defines {
                Defines::Function(index) => {
                    self.outline.functions[index].has_body = true;
                    (self.region.table, Some(index))
                }
                Defines::Module(table) => (table, None),
                Defines::Nothing | Defines::Alias(_) => (self.region.table, self.region.function),
            };
            let region = Region { table, function, op: Op::default() };
            self.outer_regions.push(std::mem::replace(&mut self.region, region));
        }
        Ok(())
    }

    /// Tells a region from a dictionary, just after its `{`.
    fn braces_hold(&self) -> Result<Holds> {
        let (op, is_at_op) = (&self.region.op, self.level.holds == Holds::Ops);
        if self.level.open_angles > 0 {
            // The generic form's `<{…}>` holds attributes; any other is part of a type.
            let is_properties =
                is_at_op && self.previous[0].text == "<" && self.previous[1].text == ")";
            return Ok(if is_properties { Holds::Attributes } else { Holds::Other });
        }
        let has_header = matches!(op.defines, Defines::Function(_) | Defines::Module(_));
        if has_header && !op.is_generic {
            return Ok(match self.previous[0].text {
                _ if !is_at_op => Holds::Other,
                "attributes" => Holds::Attributes,
                _ => Holds::Ops,
            });
        }
        let mut ahead = self.lexer.clone();
        let first = ahead.next()?;
        let is_dictionary = match first.kind {
            Kind::Word | Kind::String => matches!(ahead.next()?.text, "=" | "," | "}"),
            _ => first.text == "}",
        };
        Ok(match (is_dictionary, is_at_op) {
            (true, true) => Holds::Attributes,
            (false, _) if op.attribute.is_none() => Holds::Ops,
            _ => Holds::Other,
        })
    }

    fn close(&mut self, token: Token<'a>) -> Result<()> {
        if token.text != closer(self.level.opener) {
            self.ensure_closed(&token)?;
            bail!("line {}: expected an operation, found `{}`", token.line, token.text);
        }
        self.end_attribute(&token);
        if self.level.holds == Holds::Ops {
            self.region = self.outer_regions.pop().unwrap_or_default();
        }
        self.level = self.outer_levels.pop().unwrap_or_default();
        if let Defines::Function(index) = self.region.op.defines {
            self.outline.functions[index].function.end_line = token.line;
        }
        Ok(())
    }

    fn ensure_closed(&self, token: &Token<'a>) -> Result<()> {
        let Level { opener, line, .. } = self.level;
        ensure!(
            self.outer_levels.is_empty(),
            "line {}: expected `{}` to close the `{opener}` of line {line}",
            token.line,
            closer(opener)
        );
        Ok(())
    }
}

fn is_op_name(word: &str) -> bool {
    word.contains('.') || matches!(word, "func" | "module" | "call" | "return")
}

fn closer(opener: &str) -> &'static str {
    match opener {
        "(" => ")",
        "[" => "]",
        "{" => "}",
        _ => "",
    }
}
