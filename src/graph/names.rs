//! Whether a name that a person wrote is the name of a function.
//!
//! A name may be any tail of a qualified name, and `.`, `::` and `/` stand for each other:
//! `http::Server::Serve` names `net/http.Server.Serve`.

use rayon::prelude::*;

use super::channels::url;
use super::{Function, FunctionId, Graph, NameHashes, Tags, hash_name, letters};

pub const SEPARATORS: [char; 3] = ['.', ':', '/'];

/// Every function that `name` names, in order of id.
pub fn all_named(graph: &Graph, name: &str) -> Vec<FunctionId> {
    let functions = (0..graph.function_count()).into_par_iter().map(|it| graph.function_at(it));
    let is_named = matcher(name);
    functions.filter(|&function| is_named(function)).map(|function| function.id).collect()
}

/// Tells whether `name` is a function's bare name, one of its aliases or a tail of its qualified name.
pub fn matcher(name: &str) -> impl Fn(Function<'_>) -> bool + Sync {
    let (hash, wanted) = (hash_name(name), letters(&name.replace(SEPARATORS, "")));
    move |function| {
        // The hashes rule out nearly all functions, far sooner than reading their names would.
        let NameHashes { letters, name: own_hash, .. } = function.name_hashes();
        let may_match = letters & wanted == wanted || own_hash == hash || function.is(Tags::ROUTE);
        may_match && is_named(function, name)
    }
}

fn is_named(function: Function<'_>, name: &str) -> bool {
    !name.is_empty()
        && (ends_with_name(function.qualified(), name)
            || function.name() == name
            || function.aliases().any(|alias| alias == name)
            || function.is(Tags::ROUTE) && is_requested(function, name))
}

/// Whether `request`, such as `/items/42` or `GET /items/42`, is one that the route handler serves.
fn is_requested(handler: Function<'_>, request: &str) -> bool {
    let (method, path) = request.split_once(' ').unwrap_or(("", request));
    let has_method = |alias: &&str| alias.starts_with(method) || alias.starts_with(url::ANY_METHOD);
    let (mut routes, ignores_case) =
        (handler.aliases().filter(has_method), handler.is(Tags::IGNORES_CASE));
    url::Url::typed(path)
        .is_some_and(|it| routes.any(|alias| url::serves(alias, ignores_case, &it)))
}

/// Whether `function` is declared in a class that `owner` names, however deep. Names do not tell a
/// class from a function, so a function that is declared in another is a member of that.
pub fn is_member_of(function: Function<'_>, owner: &str) -> bool {
    let Some(&last_byte) = owner.as_bytes().last() else { return false };
    let mut qualified = function.qualified();
    // A closure is no member of the function around it, which may only register it as a handler.
    if function.is(Tags::CLOSURE) {
        qualified = without_last_part(qualified);
    }
    let ends_owner = |&end: &usize| {
        let bytes = qualified.as_bytes();
        bytes[end - 1] == last_byte && SEPARATORS.contains(&char::from(bytes[end]))
    };
    let mut ends = (function.package().len() + 1..qualified.len()).filter(ends_owner);
    let mut imported_names = function.whole_names().skip(1);
    ends.any(|end| ends_with_name(&qualified[..end], owner))
        || imported_names.any(|it| ends_with_name(without_last_part(it), owner))
}

fn without_last_part(name: &str) -> &str {
    name[..name.rfind(SEPARATORS).unwrap_or(0)].trim_end_matches(SEPARATORS)
}

/// Whether `qualified` ends with the whole parts of `tail`. `erver.Serve` is no such tail.
pub fn ends_with_name(qualified: &str, tail: &str) -> bool {
    strip_name(qualified, tail).is_some_and(|rest| rest.is_empty() || rest.ends_with(SEPARATORS))
}

/// What comes before `tail` in `qualified`.
pub fn strip_name<'q>(qualified: &'q str, tail: &str) -> Option<&'q str> {
    if qualified.as_bytes().last() != tail.as_bytes().last() {
        return None;
    }
    let mut parts = tail.rsplit(SEPARATORS).filter(|part| !part.is_empty());
    let mut rest = qualified.strip_suffix(parts.next()?)?;
    for part in parts {
        rest = rest.strip_suffix(SEPARATORS)?.trim_end_matches(SEPARATORS).strip_suffix(part)?;
    }
    Some(rest)
}
