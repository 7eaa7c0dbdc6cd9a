//! cgo: calls into C through `C.f`, and back through `//export`.
//!
//! The preamble is read as C, with the lines that it has in the Go file.

use super::linkage;
use super::vocabulary::Operation;
use crate::facts::{DeclId, DeclKind, FileFacts, Flags, Name, Namespace, Recorder, SiteKind};
use crate::graph::Reason;
use crate::lang::{File, c};
use crate::semantics::{Evaluator, Link, NameRef, Program, SourceId, Symbol, Type};

/// The tag of a function that C may call.
pub const EXPORT_TAG: &str = "cgo-export";

/// What the C compiler sees of `file`, if it imports "C".
pub fn preamble(file: File<'_>) -> Option<FileFacts> {
    memchr::memmem::find(file.text.as_bytes(), b"\"C\"")?;
    let lines: Vec<&str> = file.text.lines().map(str::trim).collect();
    let imports_c = |line: &&str| {
        line.trim_start_matches("import ").split("//").next().map(str::trim) == Some("\"C\"")
    };
    let import = lines.iter().position(imports_c)?;
    let start = match lines[..import].last() {
        Some(last) if last.ends_with("*/") => {
            lines[..import].iter().rposition(|it| it.starts_with("/*"))
        }
        _ => lines[..import].iter().rposition(|it| !it.starts_with("//")).map(|code| code + 1),
    };
    let comment = start.unwrap_or(import)..import;
    let as_c =
        lines.iter().enumerate().map(|(number, &line)| match line.strip_prefix("//export ") {
            // What `_cgo_export.h` would declare.
            Some(name) => format!("void {name}();"),
            None if comment.contains(&number) => {
                let is_block = lines[comment.start].starts_with("/*");
                let mut code = if is_block { line } else { line.trim_start_matches("//") };
                if is_block {
                    code = code.trim_start_matches("/*").trim_end_matches("*/");
                }
                if code.trim_start().starts_with("#cgo") { String::new() } else { code.to_owned() }
            }
            None => String::new(),
        });
    let mut facts =
        c::extract_c(File { text: &as_c.collect::<Vec<_>>().join("\n"), ..file }).ok()?;
    let exports = facts.decls().skip(1).filter(|(_, decl)| decl.line as usize > import);
    for id in exports.map(|(id, _)| id).collect::<Vec<_>>() {
        facts.decl_mut(id).flags |= Flags::HOOK;
    }
    Some(facts)
}

/// Gives a reference for each `//go:cgo_import_static`, through which Go takes a C symbol's address.
pub fn record_static_imports(text: &str, out: &mut Recorder) {
    for (at, mut words) in linkage::directives(text, "\n//go:cgo_import_static ") {
        let symbol = out.builtin(Name::new(words.next().unwrap_or_default()), &[]);
        let import = out.operation(Operation::StaticImport, &[symbol]);
        out.site(SiteKind::Reference, import, at);
    }
}

/// The C functions that the linker knows as `name`.
pub fn linked(program: &Program<'_>, name: Name) -> Type {
    let namesakes = program.modules.root("c").map(|it| program.module_members(it, name));
    let is_linked = |&&it: &&Symbol| {
        let decl = program.decl(it);
        decl.kind == DeclKind::Function && !decl.is(Flags::FORWARD | Flags::STATIC | Flags::MACRO)
    };
    let functions = namesakes.unwrap_or_default().iter().filter(is_linked);
    Type::Functions(functions.map(|&it| it.into()).collect())
}

/// What `C.name` means in the Go source that asks.
pub fn member(evaluator: &mut Evaluator<'_>, name_ref: NameRef) -> Type {
    let name = name_ref.name.as_str();
    let is_number = matches!(
        name,
        "char"
            | "schar"
            | "uchar"
            | "short"
            | "ushort"
            | "int"
            | "uint"
            | "long"
            | "ulong"
            | "longlong"
            | "ulonglong"
            | "float"
            | "double"
    );
    let as_type = Type::external(Name::new(&format!("C.{name}")));
    if is_number
        || name.ends_with("_t")
        || ["struct_", "union_", "enum_"].iter().any(|it| name.starts_with(it))
    {
        return as_type.meta();
    }
    let mut in_c = |namespace| {
        let preamble = evaluator.program.embedded_in(name_ref.source)?;
        let name_ref = NameRef::at(preamble.symbol(DeclId::FILE), name_ref.name, namespace);
        evaluator.program.rules(preamble).lookup(evaluator, name_ref).map(Type::into_value)
    };
    // A function goes first, since a struct may share its name: that one is `C.struct_name`.
    match in_c(Namespace::Callable) {
        Some(function @ (Type::Functions(_) | Type::Slot(..))) => function,
        _ if matches!(in_c(Namespace::Type), Some(Type::Meta(_))) => as_type.meta(),
        _ => as_type,
    }
}

/// Links C's declarations of each function that `source` exports to that function.
pub fn link_exports(evaluator: &mut Evaluator<'_>, source: SourceId, links: &mut Vec<Link>) {
    let program = evaluator.program;
    let Some(c_names) = program.modules.root("c").filter(|_| program.embedded_in(source).is_some())
    else {
        return;
    };
    for function in program.children(source.symbol(DeclId::FILE)) {
        let decl = program.decl(function);
        if decl.kind == DeclKind::Function && decl.tags().any(|tag| tag == EXPORT_TAG) {
            let namesakes = program.module_members(c_names, decl.name).iter();
            let prototypes = namesakes.filter(|&&it| program.decl(it).is(Flags::FORWARD));
            links.extend(
                prototypes.map(|&prototype| {
                    evaluator.program.dispatch(prototype, function, Reason::Linked)
                }),
            );
        }
    }
}
