//! Function names and file paths as compilers, profilers and stack traces print them, and what they
//! mean in a graph. A profile's frames and a command's FUNCTION are both read here.

mod dotnet;
mod parameters;
mod paths;
mod printed;
mod spelling;

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

pub(crate) use parameters::parameter_distance;
pub(crate) use paths::{FilesByName, parts as path_parts};
pub(crate) use printed::PrintedName;
pub(crate) use spelling::{Commands, Fit, Spelling, last_part};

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
            let is_part_of_name = offset == 0 || name[..offset].ends_with("::operator");
            return if is_part_of_name { (name, "") } else { name.split_at(offset) };
        }
    }
    (name, "")
}

/// A frame that says where it is.
pub(crate) struct Positioned<'a> {
    pub(crate) name: &'a str,
    pub(crate) file: &'a str,
    pub(crate) line: Option<u32>,
}

/// Parts py-spy's `run (app.py:4)` and `run (app.py)`, Java's `App.run(App.java:4)` and Node's
/// `run (/srv/app.js:4:11)`.
pub(crate) fn split_position(frame: &str) -> Option<Positioned<'_>> {
    let (name, position) = frame.strip_suffix(')')?.split_once('(')?;
    if let Some((file, line)) = split_file_and_line(position) {
        return Some(Positioned { name: name.trim_end(), file, line: Some(line) });
    }
    // With no line, it must not be taken for a list of parameters.
    static FILE: LazyLock<Regex> = LazyLock::new(|| regex(r"^<.*>$|\.[a-z]{1,4}$"));
    let name = name.strip_suffix(' ').filter(|_| FILE.is_match(position))?;
    Some(Positioned { name, file: position, line: None })
}

/// Splits `FILE:LINE`, or `FILE:LINE:COLUMN` as compilers print it. Go's stack traces add an
/// offset: `FILE:LINE +0x1d`.
pub(crate) fn split_file_and_line(text: &str) -> Option<(&str, u32)> {
    fn split(text: &str) -> Option<(&str, u32)> {
        let (path, number) = text.rsplit_once(':')?;
        Some((path, number.parse().ok()?)).filter(|_| !path.is_empty())
    }
    let (path, line) = split(text.split_once(" +0x").map_or(text, |(position, _)| position))?;
    split(path).or(Some((path, line)))
}

/// The best of several candidates, which may be more than one.
pub(crate) fn keep_least<T, Key: Ord>(mut items: Vec<T>, key: impl Fn(&T) -> Key) -> Vec<T> {
    if items.len() > 1 {
        let least = items.iter().map(&key).min();
        items.retain(|item| Some(key(item)) == least);
    }
    items
}

pub(crate) fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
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

#[cfg(test)]
mod tests {
    use super::*;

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
