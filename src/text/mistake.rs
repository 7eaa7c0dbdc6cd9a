//! Says where a TOML file is mistaken, and what was probably meant.

use toml::Spanned;

#[derive(Debug)]
pub struct Mistake {
    pub byte_offset: usize,
    pub message: String,
}

/// The choice that `written` names, or a mistake that offers the nearest.
pub fn choose<Choice: Copy>(
    what: &str,
    written: &Spanned<String>,
    choices: &[Choice],
    name_of: fn(Choice) -> &'static str,
) -> Result<Choice, Mistake> {
    choices.iter().copied().find(|&choice| name_of(choice) == written.get_ref()).ok_or_else(|| {
        let likeness = |name: &str| strsim::jaro_winkler(name, written.get_ref());
        let names = choices.iter().copied().map(name_of);
        let nearest = names.max_by(|a, b| likeness(a).total_cmp(&likeness(b))).unwrap_or_default();
        Mistake::at(written, format!("no {what} `{written}`; did you mean `{nearest}`?"))
    })
}

impl Mistake {
    pub fn at<T>(place: &Spanned<T>, message: String) -> Mistake {
        Mistake { byte_offset: place.span().start, message }
    }
}

impl From<toml::de::Error> for Mistake {
    fn from(error: toml::de::Error) -> Mistake {
        let byte_offset = error.span().map_or(0, |span| span.start);
        Mistake { byte_offset, message: error.message().trim().replace('\n', "; ") }
    }
}
