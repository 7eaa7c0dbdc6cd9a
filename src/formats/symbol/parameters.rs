//! Compares a printed list of parameter types with the one that an overload was written with.

use std::sync::LazyLock;

use regex::Regex;

use super::regex;

/// How far apart two lists are, from 0, or `None` if they have different types. Namespaces and the
/// place of `const` do not count, so `(std::string const&)` is `(const string&)`.
pub(crate) fn parameter_distance(printed: &str, written: &str) -> Option<u8> {
    let squeezed = |text| str::split_whitespace(text).collect::<String>();
    if squeezed(printed) == squeezed(written) {
        return Some(0);
    }
    let (printed, written) = (Types::of(printed), Types::of(written));
    let differences = u8::from(printed.arguments != written.arguments)
        + u8::from(printed.const_count != written.const_count);
    (printed.words == written.words).then_some(1 + differences)
}

#[derive(Default)]
struct Types<'a> {
    words: Vec<&'a str>,
    /// The words inside `<…>`.
    arguments: Vec<&'a str>,
    const_count: usize,
}

impl<'a> Types<'a> {
    fn of(list: &'a str) -> Types<'a> {
        static TOKEN: LazyLock<Regex> =
            LazyLock::new(|| regex(r"\.\.\.|(?:\w+(?:::|[./$]))*(\w+)|[*&\[<>]"));
        let (mut types, mut depth) = (Types::default(), 0u32);
        for token in TOKEN.captures_iter(list) {
            let word = match token.get(1).or(token.get(0)).map_or("", |it| it.as_str()) {
                "..." => "[",
                // Demanglers print the template behind `std::string` and its like.
                word => word.trim_start_matches("basic_"),
            };
            match word {
                "<" => depth += 1,
                ">" => depth = depth.saturating_sub(1),
                _ if depth > 0 => types.arguments.push(word),
                // Rust's `(&Id<T> as Trait)`. The type is written only where it tells impls apart.
                "as" => types.arguments.extend(types.words.drain(..).filter(|&it| it == "&")),
                "const" => types.const_count += 1,
                _ => types.words.push(word),
            }
        }
        types
    }
}

/// Parts `put(I[Ljava/lang/String;)V`, a name with a JVM descriptor, into `put` and
/// `(int, java/lang/String[])`. In folded stacks, `|` stands for `;`.
pub(super) fn split_descriptor(name: &str) -> Option<(&str, String)> {
    const TYPE: &str = r"(\[*)(?:L([^;|]+)(?:[;|]|$)|([BCDFIJSZV]))";
    static ONE: LazyLock<Regex> = LazyLock::new(|| regex(TYPE));
    static WHOLE: LazyLock<Regex> = LazyLock::new(|| regex(&format!(r"^\(({TYPE})*\){TYPE}$")));
    let (name, descriptor) = name.split_at(name.find('(')?);
    let (list, _result) = descriptor.split_once(')').filter(|_| WHOLE.is_match(descriptor))?;
    let types = ONE.captures_iter(list).map(|found| {
        let element = found.get(2).map(|class| class.as_str()).unwrap_or_else(|| match &found[3] {
            "B" => "byte",
            "C" => "char",
            "D" => "double",
            "F" => "float",
            "I" => "int",
            "J" => "long",
            "S" => "short",
            _ => "boolean",
        });
        element.to_owned() + &"[]".repeat(found[1].len())
    });
    Some((name, format!("({})", Vec::from_iter(types).join(", "))))
}
