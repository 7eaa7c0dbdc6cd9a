//! One place where a function is called, named or implemented, and why it was bound as it was.

use serde::{Deserialize, Serialize};

use super::{Location, TextId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CallSite {
    pub location: Location,
    /// Bytes from the start of the line to the callee's name; 0 if not known.
    pub byte_column: u16,
    pub kind: EdgeKind,
    pub confidence: Confidence,
    pub timing: Timing,
    pub reason: Reason,
    /// What the reason refers to: a field's name, or the op and attribute that made the edge.
    pub note: TextId,
    /// For a call, the [receiver](super::receiver) if that may rule out an override of the callee.
    /// For a dispatch to an override, the class that has it. Otherwise empty.
    pub receiver: TextId,
}

impl CallSite {
    /// Whether it is a dispatch that is taken only for some receivers.
    pub fn is_override(&self) -> bool {
        self.kind == EdgeKind::Dispatch && !self.receiver.is_empty()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum EdgeKind {
    Call,
    /// From an abstract or overridden function to one that may run in its place.
    Dispatch,
    /// The function is named as a value, or runs without a written call.
    Reference,
}

/// Ordered from the surest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Confidence {
    /// The language's rules select this target.
    Exact,
    /// Evidence short of proof.
    Likely,
    Unresolved,
}

/// When a callee runs, as its caller sees it.
///
/// Where two hold, the greater counts. A `defer` inside a goroutine does not wait for the function
/// that started the goroutine, so to that function it is concurrent.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(rename_all = "lowercase")]
pub enum Timing {
    /// Nothing is known to put it off.
    #[default]
    Now,
    /// Later, and not alongside the caller: at its return, from the event loop or at exit.
    Deferred,
    /// In another goroutine, thread, process or task.
    Concurrent,
}

impl Timing {
    pub const ALL: [Timing; 3] = [Self::Now, Self::Deferred, Self::Concurrent];

    pub fn name(self) -> &'static str {
        ["now", "deferred", "concurrent"][self as usize]
    }

    /// The mark for a row that stands for `sites`: `deferred` or `concurrent`, after `partly` if
    /// they differ. `None` if all run now.
    pub fn label(sites: &[CallSite]) -> Option<&'static str> {
        let greatest = sites.iter().map(|site| site.timing).max()?;
        match (greatest, sites.iter().all(|site| site.timing == greatest)) {
            (Timing::Now, _) => None,
            (_, true) => Some(greatest.name()),
            (Timing::Deferred, false) => Some("partly deferred"),
            (Timing::Concurrent, false) => Some("partly concurrent"),
        }
    }
}

impl EdgeKind {
    pub const ALL: [EdgeKind; 3] = [Self::Call, Self::Dispatch, Self::Reference];

    pub fn name(self) -> &'static str {
        ["call", "dispatch", "reference"][self as usize]
    }
}

impl Confidence {
    pub const ALL: [Confidence; 3] = [Self::Exact, Self::Likely, Self::Unresolved];

    pub fn name(self) -> &'static str {
        ["exact", "likely", "unresolved"][self as usize]
    }
}

macro_rules! reasons {
    ($($reason:ident => $words:literal,)*) => {
        /// Why a call site was bound to its callee.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
        #[serde(rename_all = "kebab-case")]
        pub enum Reason {
            #[default]
            $(#[doc = $words] $reason,)*
        }

        impl Reason {
            pub const ALL: &[Reason] = &[$(Reason::$reason),*];

            fn words(self) -> &'static str {
                match self { $(Reason::$reason => $words,)* }
            }
        }
    };
}

reasons! {
    Stated => "stated by the file",
    InScope => "name in scope",
    Qualified => "qualified by",
    OwnType => "method of the enclosing type",
    LocalType => "receiver type from local",
    ParameterType => "receiver type from parameter",
    FieldType => "receiver type from field",
    VariableType => "receiver type from variable",
    ResultType => "receiver type from the result of",
    ExpressionType => "receiver type from the expression",
    ArgumentType => "receiver type from what is passed for",
    Constructor => "constructor of the named type",
    HeldInLocal => "function held in local",
    Overload => "overload chosen by its arguments",
    DoubtfulOverload => "closest overload; an argument's type is unknown",
    Variant => "one of several variants that may be compiled",
    NotIncluded => "in a header that the file is not seen to include",
    OnlyMethod => "receiver type unknown; only one class has this method",
    Outside => "defined outside the tree",
    UnknownReceiver => "receiver type unknown",
    UnknownName => "no declaration in scope",
    FunctionValue => "call through a function value",
    Implements => "implements or overrides it",
    Stored => "stored in it",
    StoredBy => "stored in it by",
    Held => "may be the function value that is called",
    PassedOn => "what it holds is passed to",
    HandedOver => "its object is handed to",
    Wraps => "runs as a wrapper of",
    Encloses => "written inside it, and kept for later",
    // Only graphs that an earlier release saved have it.
    HoldsClosure => "a closure of this function is stored in it",
    Linked => "supplies its body",
    NamedAsValue => "named as a value",
    Implicit => "runs without a written call",
    Operation => "made by",
    Requests => "serves the request",
    Sends => "receives the message",
    Exported => "bound to it from another language",
    RunByFramework => "run by the framework for",
    Observed => "observed in the profile",
    NamedInTemplate => "named in a template",
    // The graph holds none of the rest. They are those of the uses of other symbols.
    Writes => "writes it",
    WritesPart => "writes a field or an element of it",
    TakesAddress => "takes its address, and so may have it written",
    Constructs => "constructs it",
    Reads => "reads it",
    Mentions => "mentions it",
    Satisfies => "has all that it asks for",
}

impl Reason {
    /// Whether no code is written for such a site. It stands at its callee's declaration.
    pub fn follows_from_declarations(self) -> bool {
        matches!(self, Reason::Implements | Reason::Linked | Reason::Satisfies)
    }

    /// The reason in words, with the site's note: "receiver type from field `conn`".
    pub fn spell(self, note: &str) -> String {
        match note {
            "" => self.words().to_owned(),
            _ => format!("{} `{note}`", self.words()),
        }
    }
}
