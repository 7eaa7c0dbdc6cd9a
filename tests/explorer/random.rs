//! No sequence of keys, clicks, sizes and graphs makes the explorer panic or draw a control character.

use std::sync::Arc;

use callscope::config::Action;
use callscope::graph::Graph;
use callscope::tui::Headless;
use callscope::workspace::Update;
use crossterm::event::{Event, MouseButton, MouseEventKind};

use crate::fixture::{Tree, mouse};

#[test]
fn random_input() {
    let (tree, edited) = (Tree::new(), Tree::new());
    edited.replace("web/server.go", "func Serve", "");
    tree.write("cpu.folded", "main.main;web.Serve;odd\x1b[0m 3\nweb.route;web.route 1\n");
    let graphs = [tree.graph(), edited.graph(), tree.graph(), Graph::default()].map(Arc::new);
    let keymap = tree.options().config.keymap;
    let keys = Action::ALL.iter().flat_map(|&action| keymap.keys(action));
    let mut keys: Vec<Event> = keys.map(|key| Event::Key(key.into())).collect();
    keys.extend(Headless::keys(&"<enter>ll<esc><ctrl-u>古".repeat(4)).unwrap());

    for seed in 0..12 {
        let mut random = fastrand::Rng::with_seed(seed);
        let profile = (seed % 3 == 0).then(|| tree.folder.path().join("cpu.folded"));
        let mut explorer = tree.before_indexing(tree.options_with_profile(profile));
        for _ in 0..1000 {
            let (column, row) = (random.u16(..90), random.u16(..26));
            let event = match random.u8(..100) {
                0..2 => {
                    explorer.0.update(Update::Ready(graphs[random.usize(..graphs.len())].clone()));
                    continue;
                }
                2..4 => Event::Resize(random.u16(..14), random.u16(..8)),
                4..9 => Event::Resize(random.u16(..140), random.u16(..32)),
                9..20 => mouse(MouseEventKind::Down(MouseButton::Left), column, row),
                20..22 => mouse(MouseEventKind::ScrollDown, column, row),
                22..24 => mouse(MouseEventKind::ScrollUp, column, row),
                _ => keys[random.usize(..keys.len())].clone(),
            };
            explorer.0.send(event);
            if random.bool() {
                explorer.0.settle();
            }
            let screen = explorer.text();
            assert!(
                !screen.contains(|it: char| it.is_control() && it != '\n'),
                "{seed}:\n{screen}"
            );
        }
        explorer.0.close();
    }
}

#[test]
fn every_view_at_every_small_size() {
    let tree = Tree::new();
    for keys in [
        "",
        "古",
        "serve<enter>===",
        "<tab><tab>",
        "serve<enter>Ml",
        "<f1>",
        "<f2>",
        "<tab>O",
        "<tab>r",
    ] {
        let mut explorer = tree.explore();
        explorer.press(keys);
        let before = explorer.text();
        for (width, height) in (0..28).flat_map(|width| (0..16).map(move |height| (width, height)))
        {
            explorer.send(Event::Resize(width, height));
        }
        assert_eq!(
            explorer.send(Event::Resize(80, 24)).text().lines().next(),
            before.lines().next()
        );
    }
}
