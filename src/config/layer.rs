//! Lays the text of one config file over the settings so far, or says where it is mistaken.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;
use toml::Spanned;

use super::theme::{THEMES, parse_style};
use super::{Action, Config, Key, Keymap, Theme};
use crate::lang::frameworks::{self, Libraries};
use crate::query::Noise;
use crate::text::mistake::{Mistake, choose};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Trust {
    User,
    Project,
}

type Table<Value> = BTreeMap<Spanned<String>, Value>;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
struct Layer {
    theme: Option<Spanned<String>>,
    ascii: Option<bool>,
    mouse: Option<bool>,
    dependencies: Option<bool>,
    editor: Option<Spanned<String>>,
    exclude: Vec<String>,
    include_folders: Vec<String>,
    hide: Vec<Spanned<String>>,
    muted: Vec<String>,
    entry_points: Vec<String>,
    keys: Table<Keys>,
    styles: Table<String>,
    frameworks: Libraries,
}

const SETTINGS: [&str; 13] = [
    "theme",
    "ascii",
    "mouse",
    "editor",
    "dependencies",
    "exclude",
    "include-folders",
    "hide",
    "muted",
    "entry-points",
    "keys",
    "styles",
    "frameworks",
];

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a key or a list of keys, in quotes")]
enum Keys {
    One(String),
    Many(Vec<String>),
}

pub(super) fn apply(config: &mut Config, text: &str, trust: Trust) -> Result<(), Mistake> {
    for setting in toml::from_str::<Table<IgnoredAny>>(text)?.keys() {
        choose("setting", setting, &SETTINGS, |name| name)?;
    }
    let layer: Layer = toml::from_str(text)?;

    if let Some(editor) = layer.editor {
        if trust == Trust::Project {
            let message = "a project's file cannot set `editor`; put it in your own config.toml";
            return Err(Mistake::at(&editor, message.to_owned()));
        }
        crate::platform::terminal::split_command(editor.get_ref())
            .map_err(|error| Mistake::at(&editor, format!("`editor` has a {error}")))?;
        config.editor = Some(editor.into_inner()).filter(|editor| !editor.trim().is_empty());
    }
    if let Some(name) = &layer.theme {
        let (_, styles) = choose("theme", name, &THEMES, |(name, _)| name)?;
        config.theme = Theme::default();
        set_styles(&mut config.theme, &toml::from_str(styles)?)?;
    }
    set_styles(&mut config.theme, &layer.styles)?;
    bind_keys(&mut config.keymap, layer.keys)?;
    for kind in &layer.hide {
        config.hidden.push(choose("kind", kind, &Noise::ALL, Noise::name)?);
    }
    config.ascii = layer.ascii.unwrap_or(config.ascii);
    config.mouse = layer.mouse.unwrap_or(config.mouse);
    // A project can switch them off, but not on against the user's wish.
    config.dependencies = match (layer.dependencies, trust) {
        (Some(wanted), Trust::User) => wanted,
        (wanted, _) => config.dependencies && wanted != Some(false),
    };
    config.excludes.extend(layer.exclude);
    config.include_folders.extend(layer.include_folders);
    config.muted.extend(layer.muted);
    config.entry_points.extend(layer.entry_points);
    config.rules.extend(frameworks::parse(layer.frameworks)?);
    Ok(())
}

fn set_styles(theme: &mut Theme, styles: &Table<String>) -> Result<(), Mistake> {
    for (name, style) in styles {
        let part = choose("style", name, Theme::PARTS, |part| part)?;
        theme.set(part, parse_style(style).map_err(|message| Mistake::at(name, message))?);
    }
    Ok(())
}

fn bind_keys(keymap: &mut Keymap, table: Table<Keys>) -> Result<(), Mistake> {
    let mut in_this_file = Keymap::default();
    for (name, keys) in table {
        let action = choose("action", &name, Action::ALL, Action::name)?;
        let keys: Result<Vec<Key>, _> = match keys {
            Keys::One(key) => key.parse().map(|key| vec![key]),
            Keys::Many(keys) => keys.iter().map(|key| key.parse()).collect(),
        };
        let keys = keys.map_err(|message| Mistake::at(&name, message))?;
        for &key in &keys {
            if let Some(other) = in_this_file.bound(key, action.is_for_typing()) {
                let message = format!("`{key}` is bound to both `{}` and `{name}`", other.name());
                return Err(Mistake::at(&name, message));
            }
        }
        in_this_file.bind(action, &keys);
        keymap.bind(action, &keys);
    }
    Ok(())
}
