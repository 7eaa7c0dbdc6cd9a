//! The rows of a tree, and how each is tied to its parent.

use smallvec::SmallVec;

use crate::graph::{CallSite, Confidence, EdgeKind, FunctionId};
use crate::query::{Narrowing, Use};

/// What a row stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    Function(FunctionId),
    /// The row that holds the functions whose unresolved calls may mean this one.
    PossibleCallers(FunctionId),
    /// One of the calls that the change under review took out of this function.
    RemovedCall(FunctionId, u32),
}

#[derive(Clone, Debug, Default)]
pub struct Children {
    pub rows: Vec<Child>,
    /// The number of rows that the filter took out.
    pub hidden: usize,
}

#[derive(Clone, Debug)]
pub struct Child {
    pub node: Node,
    pub link: Link,
    /// In source order. Empty unless `link` is an edge.
    pub sites: SmallVec<[CallSite; 1]>,
    /// What the way to this row rules out under it.
    pub narrowing: Narrowing,
}

/// How a row is tied to its parent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Link {
    /// The most direct kind and the surest confidence among the row's sites.
    Edge {
        kind: EdgeKind,
        confidence: Confidence,
    },
    /// The parent is a placeholder, and this function bears its name.
    Candidate,
    PossibleCallers {
        count: usize,
    },
    /// The parent called this name before the change under review, above what is now `line`.
    Removed {
        name: &'static str,
        line: u32,
        diff_row: u32,
    },
    /// The parent is a type.
    Related(Relation),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    Supertype,
    Subtype,
    Member,
}

impl Relation {
    pub fn name(self) -> &'static str {
        ["supertype", "subtype", "member"][self as usize]
    }
}

impl Child {
    /// A row that rules nothing out under it.
    pub fn new(node: Node, link: Link, sites: impl IntoIterator<Item = CallSite>) -> Child {
        Child { node, link, sites: sites.into_iter().collect(), narrowing: Narrowing::default() }
    }

    /// One row for each end that `far_end` gives. Those that write come first.
    pub fn of_uses(uses: impl Iterator<Item = Use>, far_end: fn(&Use) -> FunctionId) -> Vec<Child> {
        let mut uses = Vec::from_iter(uses);
        // The reasons of uses are declared in the order of how much they change.
        uses.sort_by_key(|it| (far_end(it), it.site.reason as u8));
        let row = |uses: &[Use]| {
            let confidence =
                uses.iter().map(|it| it.site.confidence).fold(Confidence::Unresolved, Ord::min);
            let link = Link::Edge { kind: EdgeKind::Call, confidence };
            Child::new(Node::Function(far_end(&uses[0])), link, uses.iter().map(|it| it.site))
        };
        let mut rows = Vec::from_iter(uses.chunk_by(|a, b| far_end(a) == far_end(b)).map(row));
        rows.sort_by_key(|it| {
            (it.sites[0].reason as u8, it.sites[0].location, it.sites[0].byte_column)
        });
        rows
    }

    pub(super) fn is_dispatch(&self) -> bool {
        matches!(self.link, Link::Edge { kind: EdgeKind::Dispatch, .. })
    }
}

impl Node {
    pub fn function(self) -> FunctionId {
        match self {
            Node::Function(it) | Node::PossibleCallers(it) | Node::RemovedCall(it, _) => it,
        }
    }
}
