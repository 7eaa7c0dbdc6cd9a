//! A large answer is written as it is found, in memory that does not grow with it.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::io;

use callscope::formats::export::{self, Format};
use callscope::graph::Direction;
use callscope::query::{self, Analysis, Depth, Filter, Noise, Outline, Tree, json};

use crate::checkout::Checkout;
use crate::properties::{clique_calls, graph_of};
use crate::sketch::running;

/// Keeping the 90,000 rows or edges of the clique below would take several times this.
const MAX_BYTES: isize = 500_000;

thread_local! {
    /// The bytes that this thread has allocated and not freed, and the most that this has been.
    static IN_USE: Cell<(isize, isize)> = const { Cell::new((0, 0)) };
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: each call is passed on to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as isize);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        count(-(layout.size() as isize));
        unsafe { System.dealloc(pointer, layout) }
    }
}

fn count(bytes: isize) {
    let (now, peak) = IN_USE.get();
    IN_USE.set((now + bytes, peak.max(now + bytes)));
}

fn peak_bytes(work: impl FnOnce()) -> isize {
    IN_USE.set((0, 0));
    work();
    IN_USE.get().1
}

#[test]
fn a_tree_and_a_filtered_export_are_not_held_in_memory() {
    let (analysis, ids) = graph_of(301, clique_calls(300));
    let filter = Filter::new([Noise::Tests], []);
    let analysis = &Analysis { filter, ..analysis };
    let tree = peak_bytes(|| {
        let tree = Tree::new(analysis, Direction::Callees);
        let outline = Outline::new(tree, ids[0], Depth::AtMost(50), &running()).unwrap();
        serde_json::to_writer(io::sink(), &json::outline(&outline, None)).unwrap();
    });
    let export = peak_bytes(|| {
        export::write(&query::part_shown(analysis), Format::Json, &mut io::sink()).unwrap();
    });
    assert!(tree < MAX_BYTES && export < MAX_BYTES, "{tree} and {export} bytes");
}

#[test]
fn every_format_says_when_the_search_for_paths_was_cut_short() {
    let calls = clique_calls(200).map(|(caller, callee)| format!("f{caller};f{callee} 1\n"));
    let checkout = Checkout::new(&[("clique.folded", &calls.collect::<String>())]);
    let words = "path f0 f200 clique.folded";
    assert!(checkout.answer(words).ends_with("there may be more paths, but none better\n"));
    assert_eq!(checkout.json(words)["truncated"], true);
    let quickfix = checkout.run(&["path", "f0", "f200", "clique.folded", "--format", "vimgrep"]);
    assert!(quickfix.stderr.contains("search limit reached"), "{quickfix:?}");
}
