//! Whether a URL is one that a route serves.
//!
//! Each framework spells parameters in its own way, and no two spellings clash, so all are read:
//! `:id`, `{id}`, `<int:id>`, `[id]` and `(?P<id>\d+)`.

/// Stands for text that could not be worked out.
pub const HOLE: char = '…';
/// Starts a request's URL if that is the name of a route.
pub const BY_NAME: char = '@';
pub const ANY_METHOD: &str = "ANY";

/// The path of a request.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Url {
    segments: Vec<String>,
    ends_with_slash: bool,
    /// It follows a base that is not known, as in `${server}/items`.
    pub has_unknown_base: bool,
}

/// The path of a route.
#[derive(Debug)]
pub struct Pattern {
    segments: Vec<Segment>,
    ignores_case: bool,
    ends_with_slash: bool,
}

#[derive(Debug)]
enum Segment {
    Literal(String),
    /// With the text around it, as in `v{major}.json`.
    Parameter {
        before: String,
        after: String,
        is_number: bool,
        is_optional: bool,
    },
    /// Takes all the rest of a path.
    Rest,
    /// Not worked out, so no URL is known to match.
    Unknown,
}

/// How well a route suits a URL. A literal beats a parameter, from left to right.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fit {
    ranks: Vec<Rank>,
    has_same_end: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Rest,
    /// A literal of which the URL has only some, as in `v${version}`.
    Partial,
    Parameter,
    /// A parameter with text around it, or a number for a parameter that takes only those.
    Restricted,
    Literal,
}

impl Fit {
    /// Whether any of the URL was matched letter by letter. A catch-all route matches none so.
    pub fn has_literal(&self) -> bool {
        self.ranks.is_empty() || self.ranks.contains(&Rank::Literal)
    }
}

impl Url {
    /// What a person has typed or pasted, if that is a URL or a path from the root.
    pub fn typed(text: &str) -> Option<Url> {
        (text.starts_with('/') || text.contains("://")).then(|| Url::parse(text))?
    }

    /// Drops the origin and the query. `None` if too little is known to tell which route it means.
    pub fn parse(text: &str) -> Option<Url> {
        let text = with_holes(text);
        let text = text.split(['?', '#']).next()?;
        let path = match text.split_once("://") {
            Some((_, rest)) => rest.find('/').map_or("", |at| &rest[at..]),
            None => text,
        };
        let segments = path.trim_start_matches(HOLE).split('/').filter(|it| !it.is_empty());
        let segments = Vec::from_iter(segments.map(String::from));
        let has_unknown_base = path.starts_with(HOLE);
        let has_literal = segments.iter().any(|it| !it.starts_with(HOLE));
        (has_literal || !has_unknown_base && !text.is_empty()).then(|| Url {
            segments,
            ends_with_slash: path.ends_with('/'),
            has_unknown_base,
        })
    }
}

/// Puts a hole for each `{id}` and `%s`, which a client or a formatter fills in.
fn with_holes(text: &str) -> String {
    let (mut plain, mut rest) = (String::new(), text);
    while let Some((before, placeholder)) = split_placeholder(rest) {
        plain.extend([before, HOLE.encode_utf8(&mut [0; 4])]);
        rest = placeholder;
    }
    plain + rest
}

/// The text before and after the first `{…}` or `%s` in `text`.
pub fn split_placeholder(text: &str) -> Option<(&str, &str)> {
    text.match_indices(['{', '%']).find_map(|(at, mark)| {
        let rest = &text[at + 1..];
        let after = match mark {
            "{" => rest.split_once('}').map(|it| it.1),
            _ if rest.starts_with('(') => rest.split_once(')')?.1.get(1..),
            _ => rest.strip_prefix(['s', 'd', 'v', 'i']),
        };
        Some((&text[..at], after?))
    })
}

impl Pattern {
    pub fn parse(path: &str) -> Pattern {
        let mut depth = 0;
        let is_boundary = |letter| {
            depth += i32::from("{<([".contains(letter)) - i32::from("}>)]".contains(letter));
            letter == '/' && depth <= 0
        };
        // A regular expression may end in `/?`.
        let segments = path.split(is_boundary).filter(|it| !matches!(*it, "" | "?"));
        Pattern {
            segments: segments.map(Segment::parse).collect(),
            ignores_case: false,
            ends_with_slash: path.ends_with('/'),
        }
    }

    pub fn ignoring_case(path: &str) -> Pattern {
        Pattern { ignores_case: true, ..Pattern::parse(&path.to_lowercase()) }
    }

    pub fn fit(&self, url: &Url) -> Option<Fit> {
        self.fit_from(0, url)
    }

    /// Like [`Self::fit`], where the URL's unknown base holds the first literal segments.
    pub fn fit_tail(&self, url: &Url) -> Option<Fit> {
        let skipped = self.segments.len().checked_sub(url.segments.len())?;
        let is_literal = |it: &Segment| matches!(it, Segment::Literal(_));
        self.segments[..skipped].iter().all(is_literal).then(|| self.fit_from(skipped, url))?
    }

    fn fit_from(&self, start: usize, url: &Url) -> Option<Fit> {
        let (mut ranks, mut given) = (Vec::new(), url.segments.iter());
        for segment in &self.segments[start..] {
            match (segment, given.next()) {
                (Segment::Rest, _) => {
                    ranks.push(Rank::Rest);
                    return Some(Fit { ranks, has_same_end: true });
                }
                (Segment::Parameter { is_optional: true, .. }, None) => {}
                (_, Some(text)) if self.ignores_case => {
                    ranks.push(segment.rank(&text.to_lowercase(), given.len() == 0)?)
                }
                (_, text) => ranks.push(segment.rank(text?, given.len() == 0)?),
            }
        }
        let has_same_end = self.ends_with_slash == url.ends_with_slash;
        given.next().is_none().then_some(Fit { ranks, has_same_end })
    }
}

impl Segment {
    fn parse(text: &str) -> Segment {
        let has = |marks: &[&str]| marks.iter().any(|it| text.contains(it));
        let start =
            if text.starts_with(':') { Some(0) } else { text.find(['{', '<', '(', '[', '*']) };
        let plain = |text: &str| text.replace('\\', "");
        match start {
            _ if text.contains(HOLE) => Segment::Unknown,
            // Go's way to say that the path ends here.
            _ if text == "{$}" => Segment::parse(":end?"),
            None => Segment::Literal(plain(text)),
            Some(_)
                if text.starts_with('*') || has(&["...", "{*", ".*", ".+", "<path:", ":path}"]) =>
            {
                Segment::Rest
            }
            Some(start) => {
                let end = text.rfind(['}', '>', ')', ']']).map_or(text.len(), |it| it + 1);
                let after = text[end.max(start)..].trim_start_matches(['?', '+', '*']);
                Segment::Parameter {
                    before: plain(&text[..start]),
                    after: plain(after),
                    is_number: has(&["<int:", ":int}", r">\d+)", ">[0-9]+)", r":\d+}", ":[0-9]+}"]),
                    is_optional: text.starts_with(':') && text.ends_with('?')
                        || text.ends_with("?}"),
                }
            }
        }
    }

    fn rank(&self, given: &str, is_last: bool) -> Option<Rank> {
        match self {
            // A hole at the very end is usually a query.
            Segment::Literal(text) => {
                let given = if is_last { given.trim_end_matches(HOLE) } else { given };
                match given.split_once(HOLE) {
                    None => (text == given).then_some(Rank::Literal),
                    Some((start, end)) => {
                        let fits = text.strip_prefix(start).is_some_and(|it| it.ends_with(end));
                        (fits && !start.is_empty()).then_some(Rank::Partial)
                    }
                }
            }
            Segment::Parameter { before, after, is_number, .. } => {
                let value = given.strip_prefix(before)?.strip_suffix(after)?;
                let is_digits = value.chars().all(|it| it.is_ascii_digit() || it == HOLE);
                let is_restricted =
                    value.len() < given.len() || *is_number && !value.contains(HOLE);
                let rank = if is_restricted { Rank::Restricted } else { Rank::Parameter };
                (!value.is_empty() && (is_digits || !is_number)).then_some(rank)
            }
            Segment::Rest | Segment::Unknown => None,
        }
    }
}

/// Joins parts of a path, with one slash between them and one at the start.
pub fn joined<'a>(parts: impl IntoIterator<Item = &'a str>) -> String {
    let mut path = String::from("/");
    for part in parts.into_iter().filter(|it| !it.is_empty()) {
        path.extend((!path.ends_with('/')).then_some('/'));
        path.push_str(part.trim_start_matches('/'));
    }
    path
}

/// Whether the route that `alias` spells, such as `GET /items/:id`, serves `url`.
pub fn serves(alias: &str, ignores_case: bool, url: &Url) -> bool {
    let path = alias.split_once(' ').map_or("", |it| it.1);
    let pattern = if ignores_case { Pattern::ignoring_case } else { Pattern::parse };
    path.starts_with('/') && pattern(path).fit(url).is_some_and(|it| it.has_literal())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fit(route: &str, url: &str) -> Option<Fit> {
        Pattern::parse(route).fit(&Url::parse(url)?)
    }

    #[test]
    fn every_spelling_of_a_parameter_takes_one_segment() {
        for parameter in
            [":id", "{id}", "<id>", "<int:id>", "[id]", "{id:[0-9]{1,3}}", "(?P<id>[^/.]+)"]
        {
            let route = format!("/items/{parameter}/owner");
            for url in [
                "/items/42/owner",
                "/items/…/owner/",
                "items/%d/owner?a=/b",
                "http://x/items/{n}/owner",
            ] {
                assert!(fit(&route, url).is_some(), "{route} {url}");
            }
            for url in ["/items/owner", "/items/4/2/owner", "/items/42", "/items/42/…"] {
                assert!(fit(&route, url).is_none(), "{route} {url}");
            }
        }
    }

    #[test]
    fn every_spelling_of_a_catch_all_takes_the_rest() {
        for rest in [
            "*",
            "*file",
            "**",
            "{*file}",
            "{file...}",
            "{file:path}",
            "<path:file>",
            "[...file]",
            "(.*)",
        ] {
            assert!(fit(&format!("/files/{rest}"), "/files/a/b.txt").is_some(), "{rest}");
        }
    }

    #[test]
    fn the_more_literal_route_fits_better() {
        let routes =
            ["/users/*", "/users/{name}", "/users/{name}.svg", "/users/me.svg/", "/users/me.svg"];
        let fits = routes.map(|route| fit(route, "/users/me.svg").unwrap());
        assert!(fits.is_sorted_by(|a, b| a < b), "{fits:?}");
        assert!(fit("/users/<int:id>", "/users/me").is_none());
    }

    #[test]
    fn what_is_not_known_matches_nothing() {
        for url in ["", "…", "…/…", "…?page=2"] {
            assert_eq!(Url::parse(url), None, "{url}");
        }
        assert!(fit("/…/items", "/…/items").is_none());
    }

    #[test]
    fn any_text_can_be_read_as_a_route_and_as_a_url() {
        let letters = Vec::from_iter("/:{}<>()[]*?%s.\\é…a".chars());
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let text = String::from_iter(
                (0..random.usize(..9)).map(|_| letters[random.usize(..letters.len())]),
            );
            let is_plain = text.starts_with('/') && text.chars().all(|it| "/sa.é".contains(it));
            assert!(fit(&text, &text).is_some() || !is_plain, "{text}");
        }
    }
}
