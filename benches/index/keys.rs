//! The time from a key to its frame in each view, on a screen in memory.

use std::fmt::Write;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use callscope::graph::{Direction, FunctionId, Graph};
use callscope::tui::{Headless, Options};
use callscope::workspace::Update;
use crossterm::event::Event;

const STACKS: usize = 40_000;
const MAX_STACK_DEPTH: usize = 25;

pub fn measure(graph: Arc<Graph>, most_called: FunctionId, scratch: &Path) -> Result<()> {
    let name = graph.function(most_called).qualified().replace('<', "");
    let many = |keys: &str| keys.repeat(30);
    let views = [
        ("the first screen", vec![many("<down><down><pagedown><up><pageup>")]),
        ("the search", vec![name, many("<down><down><pagedown><up><pageup>"), "<enter>".into()]),
        ("the tree", vec!["c".into(), "j".repeat(200), "<ctrl-d>".repeat(100), "Glkkg".into()]),
        ("the source", vec!["<tab>".into(), many("jjll<ctrl-d>"), "<esc>".into()]),
        ("the map", vec!["M".into(), "h".into(), many("jj<ctrl-d>k<space>"), "M".into()]),
        ("the overview", vec!["O".into(), many("jjjjk"), "O".into()]),
        (
            "the packages",
            vec!["A".into(), many("jj<tab>jc<esc>"), "g".into(), many("j<enter>jjh"), "A".into()],
        ),
    ];
    let mut explorer = open(&graph, Options::default())?;
    for (view, bursts) in views {
        press(&mut explorer, view, &bursts)?;
    }
    drop(explorer);

    let (mut options, profile) = (Options::default(), scratch.join("walks.folded"));
    std::fs::write(&profile, random_stacks(&graph))?;
    options.profile.file = Some(profile);
    let bursts = ["<f4>".into(), many("jjljlkh<space>jjl-G"), "c".into(), many("ljjlkkk")];
    press(&mut open(&graph, options)?, "the flame", &bursts)
}

fn open(graph: &Arc<Graph>, options: Options) -> Result<Headless> {
    let mut explorer = Headless::new(options, None)?;
    explorer.send(Event::Resize(160, 48));
    explorer.update(Update::Ready(graph.clone()));
    Ok(explorer)
}

/// The keys of a burst do not wait for jobs. The slowest frame between two bursts counts too.
fn press(explorer: &mut Headless, view: &str, bursts: &[String]) -> Result<()> {
    let mut frames = Vec::new();
    for keys in bursts {
        frames.extend(Headless::keys(keys)?.into_iter().map(|key| explorer.send(key)));
        frames.push(explorer.settle());
    }
    frames.sort();
    let (percentile, slowest) = (frames[frames.len() * 99 / 100], frames[frames.len() - 1]);
    println!(
        "| Key to frame in {view}, 99th percentile | {percentile:.1?}; the slowest {slowest:.1?} | |"
    );
    Ok(())
}

/// A folded profile of random walks down the graph, from a hundred of its functions.
fn random_stacks(graph: &Graph) -> String {
    let (mut random, mut text) = (fastrand::Rng::with_seed(1), String::new());
    let callees = |id| Vec::from_iter(graph.edges(id, Direction::Callees).map(|it| it.callee));
    let callers = Vec::from_iter(graph.functions().filter(|it| callees(it.id).len() > 3));
    let roots = random.choose_multiple(callers, 100);
    for root in roots.iter().cycle().take(STACKS) {
        let walk = std::iter::successors(Some(root.id), |&id| random.choice(callees(id)));
        let names =
            Vec::from_iter(walk.take(MAX_STACK_DEPTH).map(|it| graph.function(it).qualified()));
        let _ = writeln!(text, "{} {}", names.join(";"), random.u32(1..100));
    }
    text
}
