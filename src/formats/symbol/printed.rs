//! Takes a function's name as a compiler, a profiler or a stack trace prints it, and yields the names
//! that the source may give it. Nothing says which language it is from, so all are read alike.

use std::sync::LazyLock;

use regex::Regex;

use super::parameters::split_descriptor;
use super::spelling::{Scope, Spelling};
use super::{demangle, dotnet, regex, split_parameters};

/// A name has a spelling for each of its parts at worst, so a longer one is taken as it stands.
const MAX_PARTS: usize = 64;

static CLOSURE: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"(?x)^(?: \{\{?(?:closure|async|lambda|shim|vtable) | 'lambda | \$_\d
                 | <(?:lambda|genexpr|listcomp|dictcomp|setcomp|module)[>(] )",
    )
});

#[derive(Debug)]
pub(crate) struct PrintedName {
    /// The likeliest first, which is the name as it stands. There is always that one.
    pub(crate) spellings: Vec<Spelling>,
    /// Without what the compiler added.
    pub(crate) plain: String,
    /// The types that tell overloads apart, or for Rust `(Type as Trait)`. May be empty.
    pub(crate) parameters: String,
    /// It names no function of the source, as `<lambda>` does not. Only its line can place it.
    pub(crate) is_anonymous: bool,
}

impl PrintedName {
    pub(crate) fn new(printed: &str) -> PrintedName {
        let respelled = dotnet::respelled(printed.trim());
        let readable = demangle(undecorated(&respelled));
        let (name, parameters) = split_descriptor(&readable).unwrap_or_else(|| {
            let (name, parameters) = split_parameters(&readable);
            (name.trim_end(), parameters.to_owned())
        });
        let (spellings, plain) = (Vec::new(), name.to_owned());
        let mut this = PrintedName { spellings, plain, parameters, is_anonymous: false };
        // What looks like an optimiser's suffix may be written: `cache.cold`.
        this.add(printed.to_owned(), Scope::Any, false);
        this.add(name.to_owned(), Scope::Any, false);
        if let Some(class) = name.strip_prefix("new ") {
            this.add(format!("{class}.constructor"), Scope::Any, false);
        }
        if let Some(property) = dotnet::property(name) {
            this.add(property, Scope::Any, false);
        }
        // The kernel wraps a system call once for each convention, as in `__x64_sys_write`.
        static WRAPPED: LazyLock<Regex> =
            LazyLock::new(|| regex(r"^__[a-z\d]+_((?:compat_)?sys_\w+)$"));
        if let Some(found) = WRAPPED.captures(name) {
            this.add(found[1].to_owned(), Scope::Any, false);
        }
        let parts = parts(name, !this.parameters.is_empty());
        if parts.len() <= MAX_PARTS {
            this.read(&parts);
        }
        this
    }

    fn read(&mut self, parts: &[&str]) {
        let mut path = Path::default();
        let mut implemented = None;
        for (index, &part) in parts.iter().enumerate() {
            match impl_header(part).filter(|_| index + 1 < parts.len() && !CLOSURE.is_match(part)) {
                // In `Vec::<u8>::new`, it holds type arguments.
                Some((owner, of_trait)) if index == 0 || part.starts_with("<impl ") => {
                    let module = std::mem::replace(&mut path, Path::of_type(owner)).parts;
                    implemented = of_trait.map(|it| (owner, it, module, path.parts.len()));
                }
                _ => path.push(part, index + 1 == parts.len()),
            }
        }
        self.is_anonymous = path.is_anonymous || path.is_closure && path.parts.is_empty();
        if self.is_anonymous {
            return;
        }
        self.plain = path.parts.join(".");
        self.add_path(&path);
        if path.is_closure {
            // Its own are of no use. C++ prints those of the function too: `f(int)::{lambda()#1}`.
            let outer = parts.iter().take_while(|part| !CLOSURE.is_match(part));
            let mut lists = outer.map(|part| split_parameters(part).1);
            self.parameters = lists.find(|list| !list.is_empty()).unwrap_or("").to_owned();
        }
        if let Some((owner, of_trait, module, owner_end)) = implemented {
            self.parameters = format!("({owner} as {of_trait})");
            self.add_trait_method(&path, owner_end, &module, Path::of_type(of_trait));
        }
        self.add_kotlin(&path);
        self.add_go(&path);
    }

    /// A method for a type of another crate is named in the crate of its `impl`. One that the `impl`
    /// does not write is the trait's own.
    fn add_trait_method(&mut self, path: &Path, owner_end: usize, module: &[String], mut of: Path) {
        if let Some(krate) = module.first().or(of.parts.first()) {
            let name = path.parts[owner_end.saturating_sub(1)..].join(".");
            self.add(name, Scope::Inside(krate.clone()), path.is_closure);
        }
        of.parts.extend_from_slice(&path.parts[owner_end..]);
        self.add_path(&Path { is_closure: path.is_closure, ..of });
    }

    /// Kotlin compiles a file's functions into a class `FileKt`, and a lambda into a class of its own.
    fn add_kotlin(&mut self, path: &Path) {
        let mut path = path.clone();
        if let Some(gap) = path.gap
            && matches!(&path.parts[gap..], [method] if method == "invoke" || method == "invokeSuspend")
        {
            path.parts.truncate(gap);
            (path.gap, path.is_closure) = (None, true);
            self.add_path(&path);
        }
        let owners = &path.parts[..path.parts.len().saturating_sub(1)];
        let is_made = |it: &String| it.ends_with("Kt") || it == "Companion" || it == "DefaultImpls";
        if let Some(class) = owners.iter().position(is_made) {
            let name = path.parts.remove(class);
            path.gap = path.gap.map(|gap| gap - usize::from(gap > class));
            // In `com/acme/FileKt`, the package stays.
            if let Some((package, _)) = name.rsplit_once('/') {
                path.parts[class].insert_str(0, &format!("{package}/"));
            }
            self.add_path(&path);
        }
    }

    /// A closure that Go copies by inlining is named after each function on the way:
    /// `pkg.Outer.Inlined.func1` is written in `Inlined`.
    fn add_go(&mut self, path: &Path) {
        let package_end = path.parts.iter().rposition(|it| it.contains('/')).unwrap_or(0) + 1;
        let Some((package, rest)) = path.parts.split_at_checked(package_end) else { return };
        for start in 0..if path.is_go_closure { rest.len() } else { rest.len().min(1) } {
            let name = rest[start..].join(".");
            if start > 0 {
                self.add(format!("{}.{name}", package.join(".")), Scope::Any, true);
            }
            if package == ["main"] {
                self.add(name, Scope::Command, path.is_closure);
            }
        }
    }

    fn add_path(&mut self, path: &Path) {
        let (outer, inner) = path.parts.split_at(path.gap.unwrap_or(0));
        let scope = if outer.is_empty() { Scope::Any } else { Scope::Inside(outer.join(".")) };
        self.add(inner.join("."), scope, path.is_closure);
    }

    fn add(&mut self, name: String, scope: Scope, is_closure: bool) {
        if !self.spellings.iter().any(|known| known.name == name && known.scope == scope) {
            self.spellings.push(Spelling { name, scope, is_closure });
        }
    }
}

/// Drops what stands around a name: where it was loaded from, an offset, an optimiser's suffix.
fn undecorated(name: &str) -> &str {
    static DECORATED: LazyLock<Regex> = LazyLock::new(|| {
        regex(
            r"(?x)^ (?: at\ | async\ | created\ by\   # stack traces
                      | [^`\ ]+`                      # libc.so.6`
                      | [a-z]+//                      # a JVM class loader
                      | (?:java|jdk)\.[a-z.]+/        # a JVM module
                    )*
              (.+?)
              (?: \+0x[0-9a-f]+ (?:/0x[0-9a-f]+)? (?:\ \[\w+\])?
                | \ in\ goroutine\ \d+
                | \ \[(?:clone|as)\ [^\]]+\]
                | \((?:Native\ Method|Unknown\ Source)\)
                | _\[\w\] | @plt | @@.+ | ::h[0-9a-f]{16} | \.abi0 | \.cold
                | \.(?:isra|constprop|part|cold|llvm|lto_priv)\.\d+
              )*$",
        )
    });
    DECORATED.captures(name).and_then(|found| found.get(1)).map_or(name, |it| it.as_str())
}

/// Splits at each `.` and `::` outside brackets. A C++ template's result type, which comes before
/// the name of a function that `has_parameters`, is dropped.
fn parts(name: &str, has_parameters: bool) -> Vec<&str> {
    let (mut parts, mut start, mut depth, mut next) = (Vec::new(), 0, 0u32, 0);
    while let Some(&byte) = name.as_bytes().get(next) {
        if next == start
            && let Some(operator) = operator(&name[start..])
        {
            next += operator.len();
            continue;
        }
        match byte {
            b'(' | b'[' | b'<' | b'{' => depth += 1,
            b'>' if name[..next].ends_with('-') => {}
            b')' | b']' | b'>' | b'}' => depth = depth.saturating_sub(1),
            _ if depth > 0 => {}
            b'.' | b':' => {
                parts.push(&name[start..next]);
                start = next + 1;
            }
            b' ' if has_parameters
                && !name[..next].ends_with(')')
                && !name[next..].starts_with(" <") =>
            {
                parts.clear();
                start = next + 1;
            }
            _ => {}
        }
        next += 1;
    }
    parts.push(&name[start..]);
    parts.retain(|part| !part.is_empty());
    parts
}

/// The name of the C++ operator that `text` starts with, whose brackets and spaces are its own.
fn operator(text: &str) -> Option<&str> {
    static OPERATOR: LazyLock<Regex> =
        LazyLock::new(|| regex(r"^operator(?:\(\)|\[\]|<=>|<<?=?|[-+*/%^&|~!=>,]+| [^(<]+)"));
    text.starts_with("operator").then(|| Some(OPERATOR.find(text)?.as_str()))?
}

/// The type and the trait of Rust's `<Type as Trait>`, `<impl Trait for Type>` and `<Type>`.
fn impl_header(part: &str) -> Option<(&str, Option<&str>)> {
    let inside = part.strip_prefix('<')?.strip_suffix('>')?;
    let split = |text, word| {
        let mut depth = 0;
        let (end, _) = str::char_indices(text).find(|&(offset, character)| {
            depth += i32::from(character == '<') - i32::from(character == '>');
            depth <= 0 && text[offset..].starts_with(word)
        })?;
        Some((&text[..end], &text[end + str::len(word)..]))
    };
    Some(match inside.strip_prefix("impl ") {
        Some(rest) => split(rest, " for ").map_or((rest, None), |(of, owner)| (owner, Some(of))),
        None => split(inside, " as ").map_or((inside, None), |(owner, of)| (owner, Some(of))),
    })
}

/// The parts of a name that the source has too.
#[derive(Clone, Default)]
struct Path {
    parts: Vec<String>,
    /// Before this part come some that were not printed, such as an anonymous class's method.
    gap: Option<usize>,
    is_closure: bool,
    is_go_closure: bool,
    is_anonymous: bool,
}

impl Path {
    fn of_type(written: &str) -> Path {
        let prefixes = ["&", "*const ", "*", "mut ", "dyn "];
        let written = prefixes.iter().fold(written, |rest, it| rest.trim_start_matches(it));
        let parts = stem(written).split("::").take(MAX_PARTS).map(str::to_owned).collect();
        Path { parts, ..Path::default() }
    }

    fn push(&mut self, part: &str, is_last: bool) {
        static GO_CLOSURE: LazyLock<Regex> =
            LazyLock::new(|| regex(r"^(?:func|gowrap|deferwrap)?\d+(?:-range\d+|-fm)*$"));
        // In `pkg.func1`, no function is around it: that is its written name.
        let is_in_function =
            self.parts.len() > 1 && self.last().is_some_and(|it| !it.contains('/'));
        match part {
            "(anonymous namespace)" | "{anonymous}" | "<locals>" => {}
            "<init>" => self.push_constructor(),
            "<clinit>" | "<anonymous>" => self.is_anonymous = true,
            _ if part.starts_with("{impl") => self.gap = Some(self.parts.len()),
            _ if CLOSURE.is_match(part) => self.is_closure = true,
            _ if is_in_function && GO_CLOSURE.is_match(part) => {
                // A written `init` is numbered, `init.0`. `init.func1` is in a variable's value.
                self.is_anonymous |= !self.is_closure
                    && part.starts_with("func")
                    && matches!(self.last(), Some("init" | "glob"));
                (self.is_closure, self.is_go_closure) = (true, true);
            }
            _ if self.is_closure && ["operator()", "_FUN", "__invoke"].contains(&stem(part)) => {}
            _ => {
                let name = stem(part).replace("%2e", ".");
                if is_last { self.push_function(&name) } else { self.push_owner(&name) }
            }
        }
    }

    /// The JVM joins nested classes with `$`, and numbers local and anonymous ones.
    fn push_owner(&mut self, name: &str) {
        if name.contains("$$") {
            return self.push_part(name);
        }
        for piece in name.split('$') {
            let named = piece.trim_start_matches(|it: char| it.is_ascii_digit());
            if named.len() < piece.len() && piece.len() < name.len() {
                self.gap = Some(self.parts.len());
                self.push_part(named);
            } else {
                self.push_part(piece);
            }
        }
    }

    /// Closures and wrappers of `get` are `lambda$get$0` in Java, `get$lambda$0` and `get$default`
    /// in Kotlin, and `get$1`, `get-range1` and `get-fm` in Go.
    fn push_function(&mut self, name: &str) {
        let written = name.split("-range").next().unwrap_or(name).trim_end_matches("-fm");
        let pieces = Vec::from_iter(written.split('$'));
        match pieces[..] {
            _ if pieces.contains(&"") => return self.push_part(name),
            ["lambda", "new", _] => self.push_constructor(),
            ["lambda", "static" | "null", _] => self.is_anonymous = true,
            ["lambda", function, _, ..] | [function, ..] => self.push_part(function),
            [] => {}
        }
        self.is_closure |= pieces.len() > 1 || written.len() < name.len();
    }

    fn push_constructor(&mut self) {
        let class = self.last().and_then(|class| class.rsplit('/').next()).unwrap_or("").to_owned();
        self.push_part(&class);
    }

    fn push_part(&mut self, name: &str) {
        if !name.is_empty() {
            self.parts.push(name.to_owned());
            (self.is_closure, self.is_go_closure, self.is_anonymous) = (false, false, false);
        }
    }

    fn last(&self) -> Option<&str> {
        self.parts.last().map(String::as_str)
    }
}

/// Without type arguments and parameters, or the `(*…)` around a Go receiver.
fn stem(part: &str) -> &str {
    operator(part).map(str::trim_end).unwrap_or_else(|| {
        let part = part.trim_start_matches(['(', '*']);
        part.split(['<', '[', '(', ')']).next().unwrap_or(part)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_has_a_spelling() {
        let pieces = "< > ( ) [ ] { } . :: $ / é 1 a main operator impl_ _as_ _for_ _ <init> lambda \
                      Kt invoke func1 {impl#0} {{closure}} -fm * V";
        let pieces = Vec::from_iter(pieces.split(' ').map(|piece| piece.replace('_', " ")));
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let length = random.usize(..12);
            let text: String =
                (0..length).map(|_| &*pieces[random.usize(..pieces.len())]).collect();
            assert_eq!(PrintedName::new(&text).spellings[0].name, text);
        }
    }
}
