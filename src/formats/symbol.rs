//! Function names as compilers and profilers spell them, and as the source does.

use std::borrow::Cow;

/// The readable form of a mangled symbol, with its parameter types, or `symbol` itself.
pub(super) fn demangle(symbol: &str) -> Cow<'_, str> {
    /// Back-references let a short symbol expand without bound, so longer ones stay mangled.
    const MAX_MANGLED_BYTES: usize = 4096;
    let is_mangled = ["_Z", "__Z", "_R", "__R"].iter().any(|prefix| symbol.starts_with(prefix));
    if !is_mangled || symbol.len() > MAX_MANGLED_BYTES {
        return symbol.into();
    }
    // The older Rust scheme is also valid under the Itanium one, so it is tried first.
    if let Ok(name) = rustc_demangle::try_demangle(symbol) {
        return format!("{name:#}").into();
    }
    let mut name = Bounded(String::new());
    let options = cpp_demangle::DemangleOptions::new().no_return_type();
    match cpp_demangle::Symbol::new(symbol).map(|it| it.structured_demangle(&mut name, &options)) {
        Ok(Ok(())) => name.0.into(),
        _ => symbol.into(),
    }
}

/// Stops a demangler once the name is longer than anyone would read.
struct Bounded(String);

impl std::fmt::Write for Bounded {
    fn write_str(&mut self, text: &str) -> std::fmt::Result {
        self.0.push_str(text);
        if self.0.len() > 1 << 16 { Err(std::fmt::Error) } else { Ok(()) }
    }
}

/// Parts `geo::area(int) const` into `geo::area` and `(int) const`.
pub(crate) fn split_parameters(name: &str) -> (&str, &str) {
    let Some(close) = name.rfind(')') else { return (name, "") };
    if !name[close + 1..].chars().all(|it| it.is_ascii_lowercase() || " &".contains(it)) {
        return (name, "");
    }
    let mut depth = 0;
    for (offset, byte) in name[..=close].bytes().enumerate().rev() {
        depth += i32::from(byte == b')') - i32::from(byte == b'(');
        if depth == 0 {
            return if offset == 0 { (name, "") } else { name.split_at(offset) };
        }
    }
    (name, "")
}

/// The package and the bare name: `net/http` and `Serve` of `net/http.(*Server).Serve`, `geo` and
/// `area` of `geo::area`. Separators inside brackets do not count.
pub(super) fn split(name: &str) -> (&str, &str) {
    let bytes = name.as_bytes();
    let (mut depth, mut package_end, mut bare_start) = (0u32, None, 0);
    for (offset, &byte) in bytes.iter().enumerate() {
        match byte {
            b'(' | b'[' | b'<' | b'{' => depth += 1,
            b')' | b']' | b'>' | b'}' => depth = depth.saturating_sub(1),
            _ if depth > 0 || offset + 1 == bytes.len() => {}
            b'/' => package_end = None,
            b'.' => (package_end, bare_start) = (package_end.or(Some(offset)), offset + 1),
            b':' if name[..offset].ends_with(':') => {
                (package_end, bare_start) = (Some(offset - 1), offset + 1);
            }
            _ => {}
        }
    }
    (&name[..package_end.unwrap_or(0)], &name[bare_start..])
}

/// The function of the source that a compiled function comes from.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct SourceName {
    pub(crate) qualified: String,
    /// The compiled function is a closure or a wrapper inside it.
    pub(crate) is_closure: bool,
}

/// Drops what a compiler adds to a name: type arguments, parameters, the receiver's `(*…)`, and the
/// suffixes of closures and wrappers.
pub(crate) fn source_name(compiled: &str) -> SourceName {
    let mut qualified = String::new();
    let mut depth = 0u32;
    let name = split_parameters(compiled).0;
    // `<Parser as Iterator>::next` is a method of `Parser`.
    let name = match name.strip_prefix('<').and_then(|inner| inner.rsplit_once(">::")) {
        Some((owner, method)) => {
            format!("{}::{method}", owner.split_once(" as ").map_or(owner, |(owner, _)| owner))
        }
        None => name.replace("%2e", "."),
    };
    for character in name.chars() {
        match character {
            '[' | '<' if !qualified.ends_with("operator") => depth += 1,
            ']' | '>' if depth > 0 => depth -= 1,
            '(' | ')' | '*' => {}
            _ if depth == 0 => qualified.push(character),
            _ => {}
        }
    }
    let whole = qualified.trim_end_matches(".abi0").trim_end_matches("::");
    let mut outer = whole;
    while let Some(shorter) = without_closure(outer) {
        outer = shorter;
    }
    SourceName { qualified: outer.to_owned(), is_closure: outer.len() < whole.len() }
}

fn without_closure(name: &str) -> Option<&str> {
    let stem = name.trim_end_matches(|character: char| character.is_ascii_digit());
    if stem.len() == name.len() {
        return name.strip_suffix("-fm").or_else(|| {
            let (outer, last) = name.rsplit_once("::")?;
            last.trim_start_matches('{')
                .starts_with("closure")
                .then_some(outer)
                .filter(|_| last.ends_with('}'))
        });
    }
    let outer = [".func", ".gowrap", ".deferwrap", "-range", "."]
        .iter()
        .find_map(|suffix| stem.strip_suffix(suffix))?;
    // In `pkg.func1` there is no function around it: that is its written name.
    outer.rsplit('/').next()?.contains('.').then_some(outer)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn compiled_names_lead_to_source_names() {
        for (compiled, qualified, is_closure) in [
            ("net/http.(*Server).Serve", "net/http.Server.Serve", false),
            ("a.(*Map[go.shape.struct { b/c.x []int; y bool }]).Get", "a.Map.Get", false),
            ("a.F.func1.2", "a.F", true),
            ("a.F[go.shape.int]-range1.deferwrap2", "a.F", true),
            ("a.T.M-fm", "a.T.M", true),
            ("a.func1", "a.func1", false),
            ("gopkg.in/yaml%2ev3.Marshal.abi0", "gopkg.in/yaml.v3.Marshal", false),
            ("geo::Box<int>::area(int) const", "geo::Box::area", false),
            ("app::run::{{closure}}", "app::run", true),
            ("<app::Lexer<T> as core::Iterator>::next", "app::Lexer::next", false),
        ] {
            assert_eq!(
                source_name(compiled),
                SourceName { qualified: qualified.into(), is_closure }
            );
        }
    }

    #[test]
    fn symbols_are_demangled() {
        assert_eq!(demangle("_ZNK3geo6Square4areaEv"), "geo::Square::area() const");
        assert_eq!(demangle("_ZN3app3run17h0123456789abcdefE"), "app::run");
        assert_eq!(demangle("_Zebra"), "_Zebra");
    }

    #[test]
    fn names_split_outside_brackets() {
        assert_eq!(split("example.com/a.(*T).M"), ("example.com/a", "M"));
        assert_eq!(split("a.F[b/c.T]"), ("a", "F[b/c.T]"));
        assert_eq!(split("a::b::f<c::d>"), ("a::b", "f<c::d>"));
        assert_eq!(split("main"), ("", "main"));
    }
}
