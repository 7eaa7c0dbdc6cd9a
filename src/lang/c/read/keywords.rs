//! The reserved words of C and C++, with those of the common compilers.

use super::Kind;

pub fn kind_of(word: &str, is_cpp: bool) -> Kind {
    match word {
        "void" | "char" | "short" | "int" | "long" | "float" | "double" | "signed" | "unsigned"
        | "bool" | "_Bool" | "_Complex" | "__int128" | "__signed__" | "_BitInt" => Kind::Primitive,
        "auto" | "__auto_type" => Kind::Auto,
        "const" | "__const" => Kind::Const,
        "static" | "extern" | "typedef" | "inline" | "register" | "volatile" | "constexpr"
        | "thread_local" | "_Thread_local" | "__thread" | "_Noreturn" | "__inline"
        | "__inline__" | "__forceinline" | "__extension__" | "__restrict" | "__restrict__"
        | "__volatile__" => Kind::Specifier,
        "__attribute__" | "__attribute" | "__declspec" | "alignas" | "_Alignas" | "_Pragma"
        | "__pragma" | "asm" | "__asm" | "__asm__" | "static_assert" | "_Static_assert" => {
            Kind::Attribute
        }
        "struct" | "union" => Kind::Record,
        "enum" => Kind::Enum,
        "typeof" | "__typeof" | "__typeof__" | "typeof_unqual" | "__typeof_unqual__" => {
            Kind::TypeOf
        }
        "sizeof" | "alignof" | "_Alignof" | "__alignof__" | "offsetof" => Kind::SizeOf,
        "if" | "for" | "while" | "switch" => Kind::Control,
        "else" => Kind::Else,
        "do" | "break" | "continue" | "default" | "_Generic" => Kind::Flow,
        "goto" => Kind::Goto,
        "case" => Kind::Case,
        "return" => Kind::Return,
        _ if is_cpp => cpp_kind_of(word),
        "restrict" => Kind::Specifier,
        _ => Kind::Word,
    }
}

fn cpp_kind_of(word: &str) -> Kind {
    match word {
        "wchar_t" | "char8_t" | "char16_t" | "char32_t" => Kind::Primitive,
        "virtual" | "friend" | "explicit" | "mutable" | "typename" | "consteval" | "constinit" => {
            Kind::Specifier
        }
        "noexcept" => Kind::Attribute,
        "class" => Kind::Record,
        "decltype" => Kind::TypeOf,
        "typeid" => Kind::SizeOf,
        "catch" => Kind::Control,
        "try" | "throw" | "co_yield" | "concept" => Kind::Flow,
        "requires" => Kind::Requires,
        "export" => Kind::Export,
        "co_return" => Kind::Return,
        "namespace" => Kind::Namespace,
        "using" => Kind::Using,
        "template" => Kind::Template,
        "operator" => Kind::Operator,
        "new" => Kind::New,
        "delete" | "co_await" => Kind::Delete,
        "this" => Kind::This,
        "static_cast" | "dynamic_cast" | "reinterpret_cast" | "const_cast" => Kind::Cast,
        "public" | "protected" | "private" => Kind::Access,
        "and" => Kind::And,
        "or" => Kind::Or,
        "not" => Kind::Not,
        _ => Kind::Word,
    }
}
