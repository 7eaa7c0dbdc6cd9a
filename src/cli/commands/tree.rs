//! `callees` and `callers`: a tree in which each function's subtree appears once.

use anyhow::{Result, bail};

use crate::cli::arguments::{self, DEFAULT_DEPTH, Shared};
use crate::cli::output::print_json;
use crate::cli::session::Session;
use crate::graph::{Direction, FunctionId};
use crate::query::{self, Analysis, Depth, NoAnswer, Node, Outline, Tree, blind_spots, json};
use crate::report::{self, Guesses};

pub fn callers(arguments: &arguments::Tree, shared: &Shared) -> Result<()> {
    let session = Session::open(&arguments.question, shared)?;
    print(&session, session.function(&arguments.function)?, arguments, Direction::Callers)
}

pub fn callees(callees: &arguments::Callees, shared: &Shared) -> Result<()> {
    let arguments = &callees.tree;
    let mut session = Session::open(&arguments.question, shared)?;
    let mut root = session.function(&arguments.function)?;
    if callees.into_dependencies {
        root = session.open_dependencies(root, arguments.depth.unwrap_or(DEFAULT_DEPTH))?;
    }
    print(&session, root, arguments, Direction::Callees)
}

fn print(
    session: &Session,
    root: FunctionId,
    arguments: &arguments::Tree,
    direction: Direction,
) -> Result<()> {
    let analysis = &Analysis { sorts_by_cost: true, ..session.analysis.clone() };
    let leading_to = |pattern| query::leading_to(analysis, pattern, direction, &session.cancel);
    let leading = arguments.reaching.as_deref().map(leading_to).transpose()?;
    let tree = Tree { leading: leading.as_ref(), ..Tree::new(analysis, direction) };
    let depth = arguments.depth.map_or(Depth::ThenShortest(DEFAULT_DEPTH), Depth::AtMost);
    let outline = &Outline::new(tree, root, depth, &session.cancel)?;
    let unseen = || blind_spots::of_callers(analysis, root, &session.cancel);
    let spots = (direction == Direction::Callers).then(unseen).transpose()?;

    if session.wants_json() {
        print_json(&json::outline(outline, spots.as_deref()))?;
    } else {
        let guesses = if arguments.possible { Guesses::All } else { Guesses::Few };
        let mut page = session.page().with_context(arguments.context.context);
        report::outline(&mut page, outline, &spots.unwrap_or_default(), guesses, &session.cancel)?;
        page.finish()?;
    }
    if let Some(pattern) = &arguments.reaching
        && tree.steps_left(Node::Function(root)).is_none()
    {
        let name = analysis.function(root).qualified();
        bail!(NoAnswer(format!("no branch of `{name}` leads to `{pattern}`")));
    }
    Ok(())
}
