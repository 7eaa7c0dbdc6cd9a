//! The syntax that the grammars lack. No published grammar has all of it.

use crate::lang::shared::respelling::{Patch, Respellings};

type Respelling = (&'static str, Patch);

const BLANK: Patch = Patch::Text("");

pub static JAVASCRIPT: Respellings = Respellings::new(&[ACCESSOR, ATTRIBUTES, IMPORT_PHASE]);

pub static TYPESCRIPT: Respellings = Respellings::new(&[
    ACCESSOR,
    ATTRIBUTES,
    IMPORT_PHASE,
    // `await using file = open()` and `for (using file of files)`
    (r"\b (await) [\ \t]+ using [\ \t]+ [\w$]+ \s* (?: [=:] | \s of \s )", BLANK),
    (r"\b (using) [\ \t]+ [\w$]+ \s* (?: [=:] | \s of \s )", Patch::Text("const")),
    // `interface Pipe<in A, out B>`
    (r"[<,] \s* (?: const \s+ )? ( (?: (?: in | out ) \s+ )+ ) [A-Z_$]", BLANK),
    // `export type * from "./shapes"`
    (r"\b export \s+ (type) \s* \*", BLANK),
    // The type arguments of a tagged template, which would be read as comparisons.
    (r"[\w)] ( < (?: [^<>`$] | => | \$\w | < (?: [^<>`$] | <[^<>`$]*> )* > )* > ) `", BLANK),
    // `import("./shapes").Box<T>` and `typeof import("./shapes")`
    (r#"\b (?: typeof | keyof ) \s+ ( import \( ["'] [^"'\n]* ["'] \) )"#, Patch::Identifier),
    IMPORT_TYPE,
    // A generic call signature that follows another member with no semicolon.
    (
        r"(?: [\w\])}] | [^=\s] > ) \r?\n [\ \t]* ([\ \t])
            < \s* (?: const \s+ )? [A-Z] \w* (?: \s extends \s | \s = \s | , | > \( )",
        Patch::Text(";"),
    ),
    // Keywords that are used as names.
    (r"\b ( abstract | accessor | using ) \s* [=:?(.;,)]", Patch::Identifier),
    (r"^ [\ \t]* ( in | instanceof ) \?? :", Patch::Identifier),
]);

/// For code in an attribute's value, where operators may be escaped.
pub static MARKUP: Respellings =
    Respellings::new(&[(r"(&amp;&amp;)", Patch::Text("&&")), (r"(&[lg]t;=?)", Patch::Text("<"))]);

/// Most of JavaScript's keywords are plain names in an Angular template: `(click)="delete(hero)"`.
pub static ANGULAR: Respellings = Respellings::new(&[(
    r"\b ( await | break | case | catch | class | const | continue | default | delete | do | export
        | finally | for | function | import | new | return | switch | throw | try | while | with | yield ) \b",
    Patch::Identifier,
)]);

/// For one type in a JSDoc comment.
pub static JSDOC: Respellings = Respellings::new(&[
    // The star that starts each line of the comment.
    (r"\n [\ \t]* (\*)", BLANK),
    // `...T`, `T=`, `!T` and `Array.<T>`
    (r"\A (\.\.\.) | (=) \z | (!) | (\.) <", BLANK),
    IMPORT_TYPE,
]);

const IMPORT_TYPE: Respelling =
    (r#"\b ( import \( ["'] [^"'\n]* ["'] \) ) \. [A-Z]"#, Patch::Identifier);

/// `accessor size = 0`
const ACCESSOR: Respelling = (
    r"(?: ^ | [;{})] | @\w+ | \b (?: static | public | private | protected | override | abstract ) )
        [\ \t]* \b (accessor) [\ \t]+ [\#\w$]",
    BLANK,
);

/// `export * from "./data.json" with { type: "json" }`
const ATTRIBUTES: Respelling =
    (r#"\b from \s* ["'] [^"'\n]* ["'] [\ \t]* ( (?: with | assert ) \s* \{ [^{}]* \} )"#, BLANK);

/// `import defer * as heavy from "./heavy"`, `import source code from "./code.wasm"`
const IMPORT_PHASE: Respelling = (
    r"\b import (?: \s+ (defer) \s* \* | \s+ (source) \s+ [\w$]+ \s+ from \b
        | ( \.defer | \.source ) \( )",
    BLANK,
);
