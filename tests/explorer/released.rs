//! The config, bookmarks and positions of the first release open whole.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use callscope::config::{Config, Key};
use callscope::platform::files::absolute;
use callscope::query::Noise;
use callscope::tui::{Effect, Options};
use crossterm::event::Event;
use ratatui::style::{Color, Style};
use serde_json::Value;
use xxhash_rust::xxh3::xxh3_64;

use crate::fixture::{Explorer, Tree};

const USERS_CONFIG: &str = include_str!("../released/config/config.toml");
const PROJECTS_CONFIG: &str = include_str!("../released/config/.callscope.toml");

fn released(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released").join(name)
}

fn copy_folder(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in from.read_dir().unwrap().map(Result::unwrap) {
        let (from, to) = (entry.path(), to.join(entry.file_name()));
        if from.is_dir() { copy_folder(&from, &to) } else { _ = fs::copy(from, to).unwrap() }
    }
}

fn project() -> Tree {
    let tree = Tree::of(&[]);
    copy_folder(&released("project"), tree.folder.path());
    tree
}

/// An explorer that finds the released `file` as `name`, in the folder where that release put it.
fn explore_with(tree: &Tree, file: &str, name: &str) -> Explorer {
    let hash = xxh3_64(absolute(tree.folder.path()).unwrap().as_os_str().as_encoded_bytes());
    let text = fs::read_to_string(released(file)).unwrap();
    tree.write(&format!(".data/trees/{hash:016x}/{name}"), &text);
    let mut options = tree.options();
    options.index.target = Some("linux/amd64".to_owned());
    tree.index(options)
}

#[test]
fn every_bookmark_finds_its_function() {
    let stored: Value = serde_json::from_str(include_str!("../released/bookmarks.json")).unwrap();
    let bookmarks = stored["content"].as_array().unwrap();
    let tree = project();
    let mut explorer = explore_with(&tree, "bookmarks.json", "bookmarks.json");
    explorer.send(Event::Resize(120, 30)).press("<enter>B");
    let mut rows = Vec::new();
    for _ in bookmarks {
        explorer.press("<tab>y<shift-tab><down>");
        rows.extend(explorer.effects());
    }
    let is_lost = |bookmark: &&Value| {
        let (name, file) = (&bookmark["qualified"], &bookmark["file"]);
        let row = match [name, file].map(|it| it.as_str().unwrap()) {
            [name, ""] => name.to_owned(),
            [name, file] => format!("{name}\t{file}:{}", bookmark["line"]),
        };
        !rows.contains(&Effect::Copy(row))
    };
    let lost = Vec::from_iter(bookmarks.iter().filter(is_lost));
    assert!(lost.is_empty(), "{lost:#?} are not among {rows:#?}\n{}", explorer.text());
    explorer.shows(&format!("Bookmarks {}", bookmarks.len()));
}

/// Asserts that the position called `name` shows `lines`, one below the other.
#[track_caller]
fn assert_position(name: &str, height: u16, lines: &[&str], selected: &str, site: &str) {
    let tree = project();
    let mut explorer = explore_with(&tree, &format!("positions/{name}.json"), "position.json");
    explorer.send(Event::Resize(100, height)).shows("as you left it").press("<esc>");
    let screen = explorer.text();
    for (shown, line) in screen.lines().zip(lines) {
        assert!(shown.contains(line), "`{line}` is not in its place in\n{screen}");
    }
    explorer.selects(selected).shows(site);
}

#[test]
fn open_rows_a_variant_a_site_and_the_scrolling_come_back() {
    let lines = [
        "Callees of example.com/shop.main",
        "▾ serve",
        "fmt.Println",
        "▾ store.Saver.Save ×2",
        "▾ ⇢ Disk.Save",
        "▾ lock  variant 2/2",
        "▸ lockFile",
    ];
    assert_position("callees", 16, &lines, "Saver.Save", "2/2 main.go:21");
}

#[test]
fn possible_callers_come_back() {
    let lines = ["Callers of jobs.worker.Queue.flush", "▾ Queue.flush", "▾ 1 possible", "? work"];
    assert_position("callers", 16, &lines, "work", "jobs/worker.py:19");
}

#[test]
fn a_narrowed_tree_comes_back() {
    let lines = [
        "Callees leading to flock",
        "▾ main",
        "▾ serve",
        "▾ store.Saver.Save ×2",
        "▾ ⇢ Disk.Save",
        "▾ lock  variant 1/2",
        "flock",
        "▾ reload",
        "▸ serve",
    ];
    assert_position("reaching", 24, &lines, "serve", "main.go:12");
}

#[test]
fn paths_from_several_entry_points_come_back() {
    let lines = [
        "Paths from entry points to jobs.worker.Queue.drain_all",
        "▾ worker.work",
        "~ Queue.drain_all",
        "jobs/worker.py",
        "▾ worker.work",
        "~ Queue.drain_all",
    ];
    assert_position("entries", 24, &lines, "drain_all", "jobs/worker.py:18");
}

#[test]
fn paths_between_two_functions_come_back() {
    let title = "Paths from example.com/shop.main";
    let lines = [title, "main", "serve", "ping", "pong", "reload", "serve", "ping", "pong"];
    assert_position("paths", 24, &lines, "ping", "main.go:22");
}

#[test]
fn a_loop_comes_back() {
    let lines = ["Loop through example.com/shop.ping", "▾ ping", "▾ pong", "↺ ping"];
    assert_position("loop", 24, &lines, "pong", "main.go:26");
}

#[test]
fn every_action_name_binds_its_keys() {
    let config = Config::from_text(USERS_CONFIG).unwrap();
    let file: toml::Table = USERS_CONFIG.parse().unwrap();
    for (name, keys) in file["keys"].as_table().unwrap() {
        // The last key of each is no default, so only this file can have bound it.
        for key in keys.as_array().unwrap() {
            let key: Key = key.as_str().unwrap().parse().unwrap();
            let actions = [false, true].map(|is_typing| config.keymap.action(key, is_typing));
            assert!(actions.iter().flatten().any(|it| it.name() == name), "{key} is not {name}");
        }
    }
}

#[test]
fn every_style_and_theme_is_taken() {
    let theme = Config::from_text(USERS_CONFIG).unwrap().theme;
    let numbered = [
        (theme.text, 100),
        (theme.faint, 101),
        (theme.current, 104),
        (theme.key, 106),
        (theme.dispatch, 107),
        (theme.reference, 108),
        (theme.doubtful, 109),
        (theme.recursion, 110),
        (theme.changed, 111),
        (theme.cost, 112),
        (theme.error, 113),
        (theme.keyword, 114),
        (theme.function, 115),
        (theme.typename, 116),
        (theme.string, 117),
        (theme.constant, 118),
    ];
    for (style, number) in numbered {
        assert_eq!(style, Style::new().fg(Color::Indexed(number)));
    }
    assert_eq!(theme.focus, Style::new().underlined().light_blue());
    assert_eq!(theme.selection, Style::new().reversed().bold());
    assert_eq!(theme.matched, Style::new().dim().italic().red().bg(Color::Rgb(0x30, 0x38, 0x48)));
    let projects = Config::from_text(PROJECTS_CONFIG).unwrap().theme;
    assert_eq!(projects.comment, Style::new().italic().fg(Color::Indexed(120)));

    // The user's file leaves comments to its theme.
    for name in ["terminal", "dark", "light", "plain"] {
        let named = Config::from_text(&format!("theme = '{name}'")).unwrap().theme;
        assert_eq!(named.comment == theme.comment, name == "dark", "{name}");
    }
}

#[test]
fn the_explorer_follows_the_settings() {
    let [users, projects] =
        [USERS_CONFIG, PROJECTS_CONFIG].map(|it| Config::from_text(it).unwrap());
    assert!(!users.mouse);
    let editor = r#"sh -c 'echo "editing $0 at $1"; read line' {file} {line}"#;
    assert_eq!(users.editor.as_deref(), Some(editor));
    assert_eq!(users.hidden, [Noise::Tests, Noise::Externals, Noise::Generated]);
    assert_eq!(projects.hidden, [Noise::Vendored, Noise::References, Noise::Doubtful]);

    let tree = project();
    let at = Some("shop.serve".to_owned());
    let mut explorer = tree.index(Options { config: users, at, ..tree.options() });
    assert!(explorer.text().replace(['古', 'い'], "").is_ascii(), "{}", explorer.text());
    let copied = explorer.press("Y").effects();
    let rows = "example.com/shop.serve  main.go:18\n  \
                example.com/shop/store.Saver.Save  main.go:20\n  \
                example.com/shop.ping  main.go:22\n";
    assert_eq!(copied, [Effect::Copy(rows.to_owned())]);
    explorer.press("<f12>").shows("Callers of").shows("reload").lacks("TestServe");
}

#[test]
fn commands_follow_the_users_file_and_the_projects() {
    let (tree, home) = (project(), Tree::of(&[]));
    let prints = |(command, text): (&str, &str)| {
        let mut callscope = Command::new(env!("CARGO_BIN_EXE_callscope"));
        callscope.args(command.split(' ')).arg("--no-cache").current_dir(tree.folder.path());
        callscope
            .env_clear()
            .envs(["XDG_CONFIG_HOME", "APPDATA"].map(|it| (it, home.folder.path())));
        let output = callscope.output().unwrap();
        assert!(matches!(output.status.code(), Some(0 | 1)), "{output:?}");
        String::from_utf8(output.stdout).unwrap().contains(text)
    };
    // Each pair is true without its setting: `exclude`, `muted`, then `entry-points`.
    let users = [("find draft", "drafts/"), ("callees serve", "trace"), ("unused", "nightly")];
    let projects = [("find sketch", "old.py"), ("callees serve", "Save"), ("unused", "io::hold")];
    let limits = || ["large_limit", "small_limit"].map(|it| prints(("callees start_disk", it)));
    assert_eq!([users, projects].map(|it| it.map(prints)), [[true; 3]; 2]);

    tree.write(".callscope.toml", PROJECTS_CONFIG);
    assert_eq!(limits(), [false, true]);
    // The user's `include-folders` come first.
    home.write("callscope/config.toml", USERS_CONFIG);
    assert_eq!(limits(), [true, false]);
    assert_eq!([users, projects].map(|it| it.map(prints)), [[false; 3]; 2]);
}
