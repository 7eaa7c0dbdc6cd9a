//! A small program with one of everything, and an explorer on it.
//!
//! Its graph is stated here rather than resolved, so that these tests depend on no language.

use std::sync::Arc;

use callscope::graph::{
    Builder, CallSite, Confidence, EdgeKind, Graph, Location, NewFunction, Reason,
};
use callscope::tui::{Effect, Headless, Options};
use callscope::workspace::Update;
use crossterm::event::{Event, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use tempfile::TempDir;

const FILES: [(&str, &str); 5] = [
    ("main.go", "package main\n\nfunc main() {\n\tweb.Serve(shop.Cart{})\n}\n"),
    (
        "web/server.go",
        "package web

type Handler interface {
	Handle(path string) error
}

// Serve answers requests until the program ends.
//
// It never returns.
func Serve(handler Handler) {
	fmt.Println(\"listening\")
	onExit(cleanUp)
	handler.Handle(route(\"/\"))
	fmt.Println(\"done \x1b[2J\")
	plugin.Flush()
}

func route(path string) string {
	return route(path[1:])
}

func cleanUp() {}

func 古い() {}
",
    ),
    (
        "shop/cart.go",
        "package shop

// Handle adds an item.
func (c Cart) Handle(path string) error {
	return save(c)
}

func (c Cart) Flush() {}

func save(c Cart) error { return os.WriteFile(c) }
",
    ),
    ("shop/cart_windows.go", "package shop\n\nfunc save(c Cart) error { return c.Flush() }\n"),
    ("web/server_test.go", "package web\n\nfunc TestServe() {\n\tServe(nil)\n}\n"),
];

/// A qualified name, the file, text that is on its line, and its tags.
const FUNCTIONS: [(&str, &str, &str, &[&str]); 14] = [
    ("main.main", "main.go", "func main", &["entry"]),
    ("web.Handler.Handle", "web/server.go", "\tHandle(", &["abstract"]),
    ("web.Serve", "web/server.go", "func Serve", &["exported"]),
    ("web.route", "web/server.go", "func route", &[]),
    ("web.cleanUp", "web/server.go", "func cleanUp", &[]),
    ("web.古い", "web/server.go", "func 古い", &[]),
    ("shop.Cart.Handle", "shop/cart.go", ") Handle", &[]),
    ("shop.Cart.Flush", "shop/cart.go", ") Flush", &[]),
    ("shop.save", "shop/cart.go", "func save", &["stateful"]),
    ("shop.save", "shop/cart_windows.go", "func save", &[]),
    ("web.TestServe", "web/server_test.go", "func Test", &["test", "entry"]),
    ("fmt.Println", "", "", &["external"]),
    ("os.WriteFile", "", "", &["external"]),
    ("Flush", "", "", &["unresolved"]),
];

/// The caller's and callee's places in [`FUNCTIONS`], and text that starts at the callee's name.
const CALLS: [(usize, usize, &str); 13] = [
    (0, 2, "Serve(shop"),
    (1, 6, "Handle(path"),
    (2, 11, "Println(\"l"),
    (2, 4, "cleanUp)"),
    (2, 1, "Handle(route"),
    (2, 3, "route(\"/"),
    (2, 11, "Println(\"d"),
    (2, 13, "Flush()"),
    (3, 3, "route(path["),
    (6, 8, "save(c)"),
    (8, 12, "WriteFile"),
    (9, 7, "Flush()"),
    (10, 2, "Serve(nil"),
];

pub struct Tree {
    pub folder: TempDir,
}

impl Tree {
    pub fn new() -> Tree {
        let tree = Tree { folder: TempDir::new().unwrap() };
        for (path, text) in FILES {
            tree.write(path, text);
        }
        tree
    }

    pub fn write(&self, path: &str, text: &str) {
        let path = self.folder.path().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }

    pub fn replace(&self, path: &str, old: &str, new: &str) {
        self.write(path, &self.read(path).replace(old, new));
    }

    /// Commits all files, in a repository that is made if need be.
    pub fn commit(&self, subject: &str) {
        let commit = ["-c", "user.name=a", "-c", "user.email=a@b", "commit", "-qm", subject];
        for arguments in [&["init", "-q"][..], &["add", "."], &commit] {
            let mut git = std::process::Command::new("git");
            git.args(arguments).current_dir(self.folder.path());
            assert!(git.env("GIT_CONFIG_GLOBAL", "").status().unwrap().success());
        }
    }

    /// Only `files`, for [`Tree::index`] to read.
    pub fn of(files: &[(&str, &str)]) -> Tree {
        let tree = Tree { folder: TempDir::new().unwrap() };
        files.iter().for_each(|(path, text)| tree.write(path, text));
        tree
    }

    /// An explorer on the graph that the files really give.
    pub fn index(&self, options: Options) -> Explorer {
        let mut explorer = self.before_indexing(options);
        explorer.0.index().unwrap();
        explorer
    }

    pub fn options(&self) -> Options {
        let mut options = Options::default();
        options.index.path = self.folder.path().to_owned();
        options
    }

    pub fn options_with_profile(&self, file: Option<std::path::PathBuf>) -> Options {
        let mut options = self.options();
        options.profile.file = file;
        options
    }

    pub fn explore(&self) -> Explorer {
        self.explore_with(self.options())
    }

    pub fn explore_with(&self, options: Options) -> Explorer {
        let mut explorer = self.before_indexing(options);
        explorer.0.update(self.ready());
        explorer
    }

    pub fn before_indexing(&self, options: Options) -> Explorer {
        Explorer(Headless::new(options, Some(&self.folder.path().join(".data"))).unwrap())
    }

    pub fn ready(&self) -> Update {
        Update::Ready(Arc::new(self.graph()))
    }

    /// The graph of the files as they are now, without what has been edited out of them.
    pub fn graph(&self) -> Graph {
        self.graph_after(0)
    }

    /// The same, with `count` other functions taking the first ids.
    pub fn graph_after(&self, count: usize) -> Graph {
        let mut builder = Builder::new(self.folder.path().to_owned());
        for _ in 0..count {
            builder.add_function(NewFunction::default());
        }
        let files = FILES.map(|(path, _)| {
            (path, builder.add_file(path, "go", self.read(path).lines().count() as u32))
        });
        let locate = |path: &str, wanted: &str| {
            let file = files.iter().find(|file| file.0 == path)?.1;
            let text = self.read(path);
            let mut lines = text.lines().zip(1..);
            lines.find_map(|(text, line)| Some((Location { file, line }, text.find(wanted)?)))
        };
        let ids = FUNCTIONS.map(|(qualified, path, wanted, named_tags)| {
            let location = locate(path, wanted).map(|(location, _)| location);
            let below = location.map(|it| {
                self.read(path)
                    .lines()
                    .skip(it.line as usize)
                    .take_while(|it| !it.is_empty())
                    .count()
            });
            (location.is_some() || path.is_empty()).then(|| {
                builder.add_function(NewFunction {
                    name: qualified.rsplit('.').next().unwrap(),
                    qualified,
                    package: qualified.split_once('.').unwrap_or_default().0,
                    condition: if path.contains("windows") { "windows" } else { "" },
                    language: "go",
                    location,
                    end_line: location.map_or(0, |it| it.line) + below.unwrap_or(0) as u32,
                    named_tags,
                    ..NewFunction::default()
                })
            })
        });
        builder.set_variants(&[ids[8].unwrap(), ids[9].unwrap()]);
        for (caller, callee, wanted) in CALLS {
            let (kind, confidence, reason) = match callee {
                1 => (EdgeKind::Call, Confidence::Exact, Reason::ParameterType),
                4 => (EdgeKind::Reference, Confidence::Exact, Reason::NamedAsValue),
                6 => (EdgeKind::Dispatch, Confidence::Exact, Reason::Implements),
                7 => (EdgeKind::Call, Confidence::Likely, Reason::OnlyMethod),
                13 => (EdgeKind::Call, Confidence::Unresolved, Reason::UnknownReceiver),
                _ => (EdgeKind::Call, Confidence::Exact, Reason::InScope),
            };
            let path = FUNCTIONS[if kind == EdgeKind::Dispatch { callee } else { caller }].1;
            let note = builder.text(if callee == 1 { "handler" } else { "" });
            if let (Some(caller), Some(callee), Some((location, column))) =
                (ids[caller], ids[callee], locate(path, wanted))
            {
                let byte_column = column as u16;
                let site = CallSite {
                    location,
                    byte_column,
                    kind,
                    confidence,
                    reason,
                    note,
                    receiver: Default::default(),
                    timing: Default::default(),
                };
                builder.add_call(caller, callee, site);
            }
        }
        builder.finish()
    }

    fn read(&self, path: &str) -> String {
        std::fs::read_to_string(self.folder.path().join(path)).unwrap()
    }
}

pub struct Explorer(pub Headless);

impl Explorer {
    pub fn press(&mut self, keys: &str) -> &mut Explorer {
        self.0.press(keys).unwrap();
        self
    }

    pub fn send(&mut self, event: Event) -> &mut Explorer {
        self.0.send(event);
        self.0.settle();
        self
    }

    /// Clicks where `text` starts, in the first line that has it.
    pub fn click(&mut self, text: &str) -> &mut Explorer {
        let screen = self.text();
        let mut lines = screen.lines().zip(0..);
        let found = lines.find_map(|(line, row)| Some((&line[..line.rfind(text)?], row)));
        let (before, row) = found.unwrap_or_else(|| panic!("no `{text}` in\n{screen}"));
        self.send(mouse(
            MouseEventKind::Down(MouseButton::Left),
            before.chars().count() as u16,
            row,
        ))
    }

    pub fn text(&self) -> String {
        self.0.text()
    }

    pub fn effects(&mut self) -> Vec<Effect> {
        self.0.effects().unwrap()
    }

    #[track_caller]
    pub fn shows(&mut self, text: &str) -> &mut Explorer {
        assert!(self.text().contains(text), "no `{text}` in\n{}", self.text());
        self
    }

    #[track_caller]
    pub fn lacks(&mut self, text: &str) -> &mut Explorer {
        assert!(!self.text().contains(text), "`{text}` in\n{}", self.text());
        self
    }

    /// Asserts on the row that is drawn as the focused selection.
    #[track_caller]
    pub fn selects(&mut self, text: &str) -> &mut Explorer {
        let cells = self.0.buffer().content.iter();
        let reversed = cells.filter(|it| it.modifier.contains(ratatui::style::Modifier::REVERSED));
        let row: String = reversed.map(|cell| cell.symbol()).collect();
        assert!(row.contains(text), "`{row}` is selected, not `{text}`, in\n{}", self.text());
        self
    }
}

pub fn mouse(kind: MouseEventKind, column: u16, row: u16) -> Event {
    Event::Mouse(MouseEvent { kind, column, row, modifiers: KeyModifiers::NONE })
}
