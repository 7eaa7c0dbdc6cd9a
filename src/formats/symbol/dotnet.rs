//! The names that the C# compiler makes up, respelled as those of other compilers are.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

use super::regex;

/// Each is applied in turn.
static RESPELLINGS: LazyLock<[(Regex, &str); 9]> = LazyLock::new(|| {
    [
        // The number of type parameters: ``List`1.Add``.
        (r"`\d+([.+\[(]|$)", "$1"),
        // The class that holds a method's lambdas.
        (r"[.+]<>c(?:__DisplayClass\w+)?\.", "."),
        // The state machine of an `async` method or an iterator.
        (r"[.+]<(<.+)>d(?:__\d+)?\.MoveNext", ".$1"),
        (r"[.+]<([^<>]+)>d__\d+\.MoveNext", ".$1"),
        // Top-level statements, and the functions and lambdas among them.
        (r"^.*<<Main>\$>g__(\w+)\|\w+", "$1"),
        (r"<<Main>\$>b__\w+|<Main>\$", "<anonymous>"),
        (r"<([^<>]+)>g__(\w+)\|\w+", "$1.$2"),
        (r"<([^<>]+)>b__\w+", "$1.{closure}"),
        (r"\.\.c?ctor\b", ".<init>"),
    ]
    .map(|(pattern, replacement)| (regex(pattern), replacement))
});

/// `Shop.Cart.Save.{closure}` for `Shop.Cart.<>c.<Save>b__3_0`. Any other name stays as it is.
pub(super) fn respelled(name: &str) -> Cow<'_, str> {
    let mut name = Cow::Borrowed(name);
    for (pattern, replacement) in RESPELLINGS.iter() {
        if let Cow::Owned(changed) = pattern.replace_all(&name, *replacement) {
            name = changed.into();
        }
    }
    name
}

/// `Cart.Total` for the accessor `Cart.get_Total`.
pub(super) fn property(name: &str) -> Option<String> {
    static ACCESSOR: LazyLock<Regex> =
        LazyLock::new(|| regex(r"^(.+\.)(?:get|set|add|remove)_([A-Z]\w*)$"));
    let found = ACCESSOR.captures(name)?;
    Some(format!("{}{}", &found[1], if &found[2] == "Item" { "this[]" } else { &found[2] }))
}
