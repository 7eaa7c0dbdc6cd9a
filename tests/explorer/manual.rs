//! The manual says what the code does.

use callscope::config::{Action, Config, Theme};

const EXPLORER: &str = include_str!("../../docs/explorer.md");
const CONFIGURATION: &str = include_str!("../../docs/configuration.md");

#[test]
fn the_table_of_keys_is_the_table_of_actions() {
    let keymap = Config::default().keymap;
    let row = |&action: &Action| {
        let keys: Vec<String> = keymap.keys(action).map(|key| format!("`{key}`")).collect();
        format!("| {} | {} | `{}` |", keys.join(" "), action.description(), action.name())
    };
    let (_, tables) = EXPLORER.split_once("## Keys").unwrap();
    let written: Vec<&str> = tables.lines().filter(|line| line.starts_with("| `")).collect();
    assert_eq!(written, Action::ALL.iter().map(row).collect::<Vec<_>>());
}

#[test]
fn every_setting_and_style_is_described() {
    let defaults: toml::Table = include_str!("../../assets/config.toml").parse().unwrap();
    for name in defaults.keys().map(String::as_str).chain(Theme::PARTS.iter().copied()) {
        assert!(CONFIGURATION.contains(&format!("`{name}`")), "{name}");
    }
}

#[test]
fn the_example_configuration_is_valid() {
    let (_, example) = CONFIGURATION.split_once("```toml").unwrap();
    assert!(Config::from_text(example.split_once("```").unwrap().0).unwrap().editor.is_some());
}
