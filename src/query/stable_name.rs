//! Names that find a function again in a later version of the graph, or in a later run.

use serde::{Deserialize, Serialize};

use super::Snapshot;
use crate::graph::names::SEPARATORS;
use crate::graph::{Function, FunctionId, Tags};

/// An edit shifts ids by the number of functions that it adds or removes, which is seldom more.
const NEARBY_IDS: usize = 256;

/// The fields other than `qualified` only choose among functions that have the same qualified name.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct StableName {
    pub qualified: String,
    parameters: String,
    file: String,
    condition: String,
    line: u32,
    /// It is a type, a field, a variable or a constant.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    is_symbol: bool,
    /// The id that the function had when it was named, which is where to start looking for it.
    #[serde(skip)]
    last_id: Option<FunctionId>,
}

impl Snapshot {
    pub fn name(&self, id: FunctionId) -> StableName {
        let function = self.graph.function(id);
        StableName {
            qualified: function.qualified().to_owned(),
            parameters: function.parameters().to_owned(),
            file: self.file_of(function).to_owned(),
            condition: function.condition().to_owned(),
            line: line_of(function),
            is_symbol: id.is_symbol(),
            last_id: Some(id),
        }
    }

    /// The function with `name`'s qualified name that differs least from it.
    pub fn find(&self, name: &StableName) -> Option<FunctionId> {
        self.find_near(name, name.last_id)
    }

    pub fn is_named(&self, function: FunctionId, name: &StableName) -> bool {
        self.graph.function(function).qualified() == name.qualified
            && self.find_near(name, Some(function)) == Some(function)
    }

    /// Looks at `guess`, then around it, and only then in an index of all names. So the functions
    /// on the screen are found after an edit without waiting for that index.
    fn find_near(&self, name: &StableName, guess: Option<FunctionId>) -> Option<FunctionId> {
        if name.is_symbol {
            return self.find_symbol(name, guess);
        }
        let within = |radius: usize| {
            let centre = guess?.index();
            let end = (centre + radius + 1).min(self.graph.function_count());
            let ids = (centre.saturating_sub(radius)..end).map(|it| self.graph.function_at(it).id);
            self.closest(name, ids)
        };
        within(0)
            .filter(|(difference, _)| *difference == Difference::default())
            .or_else(|| within(NEARBY_IDS).filter(|(difference, _)| difference.is_only_in_line()))
            .or_else(|| {
                self.closest(name, self.by_qualified_name().get(&self.graph, &name.qualified))
            })
            .map(|(_, function)| function)
            .or_else(|| self.find_external(name))
    }

    fn find_symbol(&self, name: &StableName, guess: Option<FunctionId>) -> Option<FunctionId> {
        let guessed = self
            .closest(name, guess.and_then(|it| self.graph.symbol(it)).map(|it| it.id).into_iter());
        let found = guessed.filter(|(difference, _)| !difference.in_file).or_else(|| {
            let bare = name.qualified.rsplit(SEPARATORS).next()?;
            self.closest(name, self.graph.symbols_named(bare).into_iter().map(|it| it.id))
        });
        found.map(|(_, symbol)| symbol)
    }

    /// An external function is named by its import until its source is installed, and after its
    /// definition from then on.
    fn find_external(&self, name: &StableName) -> Option<FunctionId> {
        let shared = self.graph.functions().rev().take_while(|_| name.file.is_empty());
        let mut external = shared.filter(|it| it.is(Tags::EXTERNAL));
        external.find(|it| it.whole_names().any(|it| it == name.qualified)).map(|it| it.id)
    }

    fn closest(
        &self,
        name: &StableName,
        functions: impl Iterator<Item = FunctionId>,
    ) -> Option<(Difference, FunctionId)> {
        let difference = |function: Function<'_>| Difference {
            in_file: self.file_of(function) != name.file,
            in_parameters: function.parameters() != name.parameters,
            in_condition: function.condition() != name.condition,
            lines: line_of(function).abs_diff(name.line),
        };
        functions
            .map(|id| self.graph.function(id))
            .filter(|function| function.qualified() == name.qualified)
            .map(|function| (difference(function), function.id))
            .min()
    }

    fn file_of(&self, function: Function<'_>) -> &str {
        function.location().map_or("", |location| self.graph.path(location.file))
    }
}

/// How a function differs from a [`StableName`]. An earlier field weighs more.
#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
struct Difference {
    in_file: bool,
    in_parameters: bool,
    in_condition: bool,
    lines: u32,
}

impl Difference {
    fn is_only_in_line(&self) -> bool {
        !(self.in_file || self.in_parameters || self.in_condition)
    }
}

fn line_of(function: Function<'_>) -> u32 {
    function.location().map_or(0, |location| location.line)
}
