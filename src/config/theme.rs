//! The style of each part of the screen. The themes themselves are in `assets/themes`.

use ratatui::style::{Color, Modifier, Style};

/// Each theme's name and text.
pub(super) const THEMES: [(&str, &str); 4] = [
    ("terminal", include_str!("../../assets/themes/terminal.toml")),
    ("dark", include_str!("../../assets/themes/dark.toml")),
    ("light", include_str!("../../assets/themes/light.toml")),
    ("plain", include_str!("../../assets/themes/plain.toml")),
];

macro_rules! theme {
    ($($(#[$doc:meta])* $part:ident,)*) => {
        #[derive(Clone, Debug, Default, PartialEq, Eq)]
        pub struct Theme {
            $($(#[$doc])* pub $part: Style,)*
        }

        impl Theme {
            pub const PARTS: &[&str] = &[$(stringify!($part)),*];

            pub(super) fn set(&mut self, part: &str, style: Style) {
                $(if part == stringify!($part) { self.$part = style; })*
            }
        }
    };
}

theme! {
    /// Lies under everything else.
    text,
    /// What matters less: places, counts, the borders of other panes.
    faint,
    /// The border and title of the pane that has the keys.
    focus,
    /// The selected row of that pane.
    selection,
    /// The selected row of another pane, and the source line in question.
    current,
    /// The letters that a query matched.
    matched,
    key,
    dispatch,
    reference,
    doubtful,
    recursion,
    changed,
    added,
    removed,
    cost,
    /// The flame's frames take one of these three by their names, so that neighbours stand apart.
    flame1,
    flame2,
    flame3,
    /// Its frames when there is a base to compare with.
    grown,
    shrunk,
    unchanged,
    error,
    keyword,
    function,
    typename,
    string,
    constant,
    comment,
}

const ATTRIBUTES: [(&str, Modifier); 5] = [
    ("bold", Modifier::BOLD),
    ("dim", Modifier::DIM),
    ("italic", Modifier::ITALIC),
    ("underline", Modifier::UNDERLINED),
    ("reverse", Modifier::REVERSED),
];

/// Reads attributes and colours in any order: `bold yellow on #202020`.
pub(super) fn parse_style(text: &str) -> Result<Style, String> {
    let colour = |word: &str| {
        word.parse::<Color>().map_err(|_| {
            format!(
                "`{word}` is not a colour or attribute; write a style like `bold red on #202020`"
            )
        })
    };
    let mut style = Style::new();
    let mut words = text.split_whitespace();
    while let Some(word) = words.next() {
        style = match ATTRIBUTES.iter().find(|(name, _)| *name == word) {
            Some((_, attribute)) => style.add_modifier(*attribute),
            None if word == "on" => style.bg(colour(words.next().unwrap_or(word))?),
            None => style.fg(colour(word)?),
        };
    }
    Ok(style)
}
