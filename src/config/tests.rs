use ratatui::style::{Color, Style};

use super::*;

fn mistake(text: &str) -> String {
    Config::from_text(text).unwrap_err().to_string()
}

fn action(config: &Config, key: &str) -> Option<Action> {
    config.keymap.action(key.parse().unwrap(), false)
}

#[test]
fn every_action_has_a_default_key_that_reads_back() {
    let config = Config::default();
    for &action in Action::ALL {
        let key = config.keymap.keys(action).next().unwrap_or_else(|| panic!("{action:?}"));
        assert_eq!(key.to_string().parse(), Ok(key));
    }
}

#[test]
fn every_theme_styles_every_part() {
    for (name, text) in theme::THEMES {
        Config::from_text(&format!("theme = '{name}'")).unwrap();
        assert_eq!(text.parse::<toml::Table>().unwrap().len(), Theme::PARTS.len(), "{name}");
    }
}

#[test]
fn mistakes_name_the_line_and_the_nearest_valid_word() {
    assert_eq!(
        mistake("\nthem = 'dark'"),
        "config.toml:2: no setting `them`; did you mean `theme`?"
    );
    assert_eq!(mistake("theme = 'drak'"), "config.toml:1: no theme `drak`; did you mean `dark`?");
    assert_eq!(
        mistake("[keys]\n\nmove_down = 'x'"),
        "config.toml:3: no action `move_down`; did you mean `move-down`?"
    );
    assert_eq!(
        mistake("[keys]\nedit = 'x'\nflip = ['x']"),
        "config.toml:3: `x` is bound to both `edit` and `flip`"
    );
    assert!(mistake("[keys]\nedit = 'ctl-x'").starts_with("config.toml:2: `ctl-x` is not a key"));
    assert!(mistake("[styles]\nkey = 'blod'").starts_with("config.toml:2: `blod` is not a colour"));
    assert!(mistake("\n\nascii = 'yes'").starts_with("config.toml:3: invalid type"));
}

#[test]
fn a_binding_replaces_the_default_and_takes_the_key() {
    let config = Config::from_text("[keys]\nedit = ['c', 'shift-w']").unwrap();
    assert_eq!(action(&config, "c"), Some(Action::Edit));
    assert_eq!(action(&config, "W"), Some(Action::Edit));
    assert_eq!(action(&config, "e"), None);
}

#[test]
fn the_project_lies_over_the_user_but_sets_no_command() {
    let folder = tempfile::tempdir().unwrap();
    let (user, project) = (folder.path().join("config.toml"), folder.path().join(PROJECT_FILE));
    std::fs::write(&user, "editor = 'ed'\nmuted = ['log']\n[styles]\nkey = 'red on blue'").unwrap();
    std::fs::write(&project, "\u{feff}muted = ['fmt']\r\nascii = true\r\n").unwrap();
    let config = Config::from_files(Some(&user), &project).unwrap();
    assert_eq!((config.editor.as_deref(), config.ascii), (Some("ed"), true));
    assert_eq!(config.muted, ["log", "fmt"]);
    assert_eq!(config.theme.key, Style::new().fg(Color::Red).bg(Color::Blue));

    std::fs::write(&project, "\neditor = 'ed'").unwrap();
    let error = Config::from_files(None, &project).unwrap_err().to_string();
    assert!(error.contains(".callscope.toml:2: a project's file cannot set `editor`"), "{error}");
}

#[test]
fn a_binding_wins_over_a_default_that_a_later_release_added() {
    let config = Config::from_text("hide = ['implicit']\n[keys]\nedit = 'i'").unwrap();
    assert_eq!(action(&config, "i"), Some(Action::Edit));
    assert_eq!(config.hidden, [crate::query::Noise::Implicit]);
}
