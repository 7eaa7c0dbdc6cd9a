//! Fields, types and the cursor in the source, on a tree that is really indexed.

use callscope::config::Action;
use callscope::tui::{Effect, Headless};
use crossterm::event::Event;

use crate::fixture::{Explorer, Tree};

const COUNTER: &str = "package count

const limit = 3

type Adder interface{ Add() }

type Counter struct {
	total int
}

func (c *Counter) Add() {
	// Not past the limit.
	if c.total < limit {
		c.total++
	}
}

func peek(c *Counter) int { return c.total }
func totally()            { peek(&Counter{}) }
";

fn explore(tree: &Tree) -> Explorer {
    tree.write("count/counter.go", COUNTER);
    tree.index(tree.options())
}

#[test]
fn a_field_lists_writers_then_readers_and_each_opens_into_its_callers() {
    let tree = Tree::new();
    let mut explorer = explore(&tree);
    explorer.press("total").selects("Counter.total field").shows("totally").shows("Uses of");
    explorer.press("<enter>j").selects("write Counter.Add ×2").shows("Use 1/2").shows("14 ▶");
    explorer.press("j").selects("read  peek").press("l").shows("totally");
    explorer.press("/kind:const").selects("limit constant").lacks("totally");
}

#[test]
fn a_field_of_c_is_found_as_it_is_written() {
    let tree = Tree::of(&[(
        "task.c",
        "struct task { int pid; };\nint get(struct task *t) { return t->pid; }\n",
    )]);
    let mut explorer = tree.index(tree.options());
    explorer
        .press("task.pid")
        .selects("task::pid field")
        .press("<ctrl-u>task->pid")
        .selects("task::pid field");
}

#[test]
fn a_type_shows_its_hierarchy_and_members_and_flips_to_its_uses() {
    let tree = Tree::new();
    let mut explorer = explore(&tree);
    explorer.press("Counter<enter>").shows("↑ Adder  supertype").shows("total  field");
    explorer.press("c").shows("make  totally").shows("name  peek");
    explorer.press("cj<enter>").shows("Type count.Adder").shows("↓ Counter  subtype");
}

#[test]
fn one_key_shows_what_a_function_reads_and_writes() {
    let tree = Tree::new();
    let mut explorer = explore(&tree);
    explorer.press("Counter.Add<enter>w").shows("write Counter.total ×2").shows("read  limit");
    explorer.press("jj<enter>").shows("Uses of count.limit");
    explorer.press("p").shows("that is for functions");
}

#[test]
fn the_cursor_in_the_source_follows_names() {
    let tree = Tree::new();
    let mut explorer = explore(&tree);
    explorer.press("totally<enter><tab>").selects("totally");
    explorer.press("l").selects("peek").press("<enter>").shows("Callees of count.peek");
    explorer.press("l<enter>").shows("`c` is a local");
    explorer.press("llll").selects("total").press("<enter>").shows("Uses of count.Counter.total");
    let effects = explorer.press("jjje").effects();
    assert!(matches!(effects[..], [Effect::Edit { line: 11, .. }]), "{effects:?}");
    explorer.press("H").shows("Callees of count.peek");
}

#[test]
fn a_tree_of_uses_follows_an_edit_and_is_restored() {
    let tree = Tree::new();
    let mut explorer = explore(&tree);
    explorer.press("total<enter>jj");
    tree.replace(
        "count/counter.go",
        "func peek",
        "var more int\nfunc reset(c *Counter) { c.total = 0 }\nfunc peek",
    );
    explorer.0.index().unwrap();
    explorer.shows("write reset").selects("read  peek");
    explorer.0.close();
    explore(&tree).press("<tab>").shows("Uses of count.Counter.total").selects("read  peek");
}

#[test]
fn no_key_on_a_symbol_panics() {
    let tree = Tree::new();
    let keymap = tree.options().config.keymap;
    let keys =
        Action::ALL.iter().filter(|it| !it.is_for_typing()).flat_map(|&it| keymap.keys(it).next());
    let mut keys: Vec<Vec<Event>> = keys.map(|key| vec![Event::Key(key.into())]).collect();
    for search in ["total", "Counter", "limit", "Counter.Add<enter>w", "kind:"] {
        keys.push(Headless::keys(&format!("<esc><esc>/<ctrl-u>{search}<enter>")).unwrap());
    }
    for seed in 0..4 {
        let (mut random, mut explorer) = (fastrand::Rng::with_seed(seed), explore(&tree));
        for _ in 0..400 {
            let choice = if random.u8(..8) == 0 {
                keys.len() - random.usize(1..6)
            } else {
                random.usize(..keys.len())
            };
            keys[choice].iter().for_each(|key| _ = explorer.send(key.clone()));
            assert!(explorer.text().lines().count() == 24, "seed {seed}");
        }
    }
}
