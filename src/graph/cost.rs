//! Measured cost laid on a graph.
//!
//! Takes call stacks or single calls of a graph's functions, and yields what each function, edge and
//! source line cost. It knows no profile format.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Direction, FunctionId, Graph, Location};

/// The costs of one profile on one graph. Amounts are in the profile's own unit.
#[derive(Clone, Debug, Default)]
pub struct Costs {
    unit: CostUnit,
    total: f64,
    matched: f64,
    functions: FxHashMap<FunctionId, Cost>,
    edges: FxHashMap<(FunctionId, FunctionId), f64>,
    lines: FxHashMap<Location, Cost>,
    /// By the index of a frame in the profile.
    places: Vec<Vec<Place>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cost {
    /// Spent here.
    pub flat: f64,
    /// Spent here and in all that is called from here. Recursion counts once for each sample.
    pub cumulative: f64,
}

/// One frame of a measured stack.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub function: FunctionId,
    /// The line that was running, if known.
    pub location: Option<Location>,
    /// False if the step before is the same function and only entered one of its own closures.
    pub is_called: bool,
}

/// Where in the graph one of a profile's frames is.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub function: FunctionId,
    pub location: Option<Location>,
}

impl Costs {
    pub fn new(unit: CostUnit) -> Costs {
        Costs { unit, ..Costs::default() }
    }

    /// Counts one sample. `stack` starts at the outermost caller, and `is_matched` says whether its
    /// last step is a function of the tree.
    pub fn add_sample(&mut self, stack: &[Step], amount: f64, is_matched: bool) {
        self.total += amount;
        if is_matched {
            self.matched += amount;
        }
        if let Some(leaf) = stack.last() {
            self.functions.entry(leaf.function).or_default().flat += amount;
            if let Some(location) = leaf.location {
                self.lines.entry(location).or_default().flat += amount;
            }
        }
        for function in distinct(stack.iter().map(|step| step.function)) {
            self.functions.entry(function).or_default().cumulative += amount;
        }
        for location in distinct(stack.iter().filter_map(|step| step.location)) {
            self.lines.entry(location).or_default().cumulative += amount;
        }
        let calls = stack.windows(2).filter(|pair| pair[1].is_called);
        for edge in distinct(calls.map(|pair| (pair[0].function, pair[1].function))) {
            *self.edges.entry(edge).or_default() += amount;
        }
    }

    /// For a profile with no whole stacks, once its flat costs are counted as samples: `function`
    /// and all below it cost at least `amount`.
    pub fn raise_cumulative(&mut self, function: FunctionId, amount: f64) {
        let cost = self.functions.entry(function).or_default();
        cost.cumulative = cost.cumulative.max(amount.min(self.total));
    }

    /// Counts a call of such a profile, once the functions have their cumulative costs. `steps` go
    /// from the caller, through any abstract functions, to the callee. Recursive calls hold the same
    /// cost many times, so none counts for more than either of its ends cost in all.
    pub fn add_call(&mut self, steps: &[Step], amount: f64) {
        let [caller, between @ .., callee] = steps else { return };
        let [of_caller, of_callee] =
            [caller, callee].map(|it| self.function(it.function).cumulative);
        let add = |sum: &mut f64, limit: f64| *sum = (*sum + amount).min(limit);
        for step in between {
            add(&mut self.functions.entry(step.function).or_default().cumulative, self.total);
        }
        if let Some(location) = caller.location {
            add(&mut self.lines.entry(location).or_default().cumulative, of_caller);
        }
        for pair in steps.windows(2).filter(|pair| pair[1].is_called) {
            let limit = if between.is_empty() { of_caller.min(of_callee) } else { self.total };
            add(self.edges.entry((pair[0].function, pair[1].function)).or_default(), limit);
        }
    }

    pub fn set_places(&mut self, places: Vec<Vec<Place>>) {
        self.places = places;
    }

    /// Where the profile's frame of this index is. Several if it does not say which overload it is.
    pub fn places(&self, frame: u32) -> &[Place] {
        self.places.get(frame as usize).map_or(&[], Vec::as_slice)
    }

    pub fn unit(&self) -> &CostUnit {
        &self.unit
    }

    /// The sum of all samples.
    pub fn total(&self) -> f64 {
        self.total
    }

    /// The share of the total, from 0 to 1, that was spent in functions of the tree.
    pub fn matched_share(&self) -> f64 {
        self.share(self.matched)
    }

    /// `amount` as a share of the total, from 0 to 1.
    pub fn share(&self, amount: f64) -> f64 {
        if self.total == 0.0 { 0.0 } else { (amount / self.total).clamp(0.0, 1.0) }
    }

    /// Zero for a function that was never seen.
    pub fn function(&self, function: FunctionId) -> Cost {
        self.functions.get(&function).copied().unwrap_or_default()
    }

    /// What was spent in `callee` and below while `caller` was calling it. A call through an
    /// abstract function counts on both its call edge and its dispatch edge.
    pub fn edge(&self, caller: FunctionId, callee: FunctionId) -> f64 {
        self.edges.get(&(caller, callee)).copied().unwrap_or_default()
    }

    pub fn line(&self, location: Location) -> Cost {
        self.lines.get(&location).copied().unwrap_or_default()
    }

    /// The function with the highest cumulative cost.
    pub fn hottest_function(&self) -> Option<FunctionId> {
        hottest(self.functions.iter().map(|(&function, cost)| (function, cost.cumulative)))
    }

    /// `start`, then at each step the far end of the costliest edge that leads somewhere new.
    pub fn hottest_path(
        &self,
        graph: &Graph,
        start: FunctionId,
        direction: Direction,
    ) -> Vec<FunctionId> {
        let mut visited = FxHashSet::default();
        std::iter::successors(Some(start), |&current| {
            visited.insert(current);
            let steps = graph
                .edges(current, direction)
                .map(|edge| (edge.far_end(direction), self.edge(edge.caller, edge.callee)));
            hottest(steps.filter(|(next, _)| !visited.contains(next)))
        })
        .collect()
    }

    /// `amount` for people: `4.35s`, `12.1MB`.
    pub fn format(&self, amount: f64) -> String {
        self.unit.format(amount)
    }
}

fn distinct<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.collect();
    items.sort_unstable();
    items.dedup();
    items
}

/// Ties go to the lower id, so that the order of a hash map never shows.
fn hottest(costs: impl Iterator<Item = (FunctionId, f64)>) -> Option<FunctionId> {
    costs
        .filter(|&(_, amount)| amount > 0.0)
        .max_by(|a, b| a.1.total_cmp(&b.1).then(b.0.cmp(&a.0)))
        .map(|(function, _)| function)
}

/// What a profile's amounts count, as the profile spells it: `nanoseconds`, `bytes`, `samples`.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct CostUnit(String);

impl CostUnit {
    /// The unit of a profile that weighs single calls and holds no whole stacks.
    pub const EDGE_WEIGHT: &str = "edge weight";

    pub fn new(name: &str) -> CostUnit {
        CostUnit(name.to_owned())
    }

    pub fn name(&self) -> &str {
        &self.0
    }

    /// If so, a function's flat cost is the weight of the calls into it, its cumulative cost adds
    /// that of the calls out of it, and neither is a time.
    pub fn is_edge_weight(&self) -> bool {
        self.0 == Self::EDGE_WEIGHT
    }

    /// A difference with its sign: `+120ms`, `-3`, `0`.
    pub fn format_change(&self, change: f64) -> String {
        format!("{}{}", if change > 0.0 { "+" } else { "" }, self.format(change))
    }

    /// Times and sizes to three digits in a fitting unit; anything else as a plain number.
    pub fn format(&self, amount: f64) -> String {
        const TIMES: [(f64, &str); 4] = [(1e9, "s"), (1e6, "ms"), (1e3, "µs"), (1.0, "ns")];
        const KILO: f64 = 1024.0;
        const SIZES: [(f64, &str); 4] =
            [(KILO * KILO * KILO, "GB"), (KILO * KILO, "MB"), (KILO, "kB"), (1.0, "B")];
        let (amount, scales) = match self.name() {
            "nanoseconds" => (amount, TIMES),
            "microseconds" => (amount * 1e3, TIMES),
            "milliseconds" => (amount * 1e6, TIMES),
            "seconds" => (amount * 1e9, TIMES),
            "bytes" => (amount, SIZES),
            _ => return rounded(amount, 2),
        };
        let Some((scale, suffix)) = scales.into_iter().find(|(scale, _)| amount.abs() >= *scale)
        else {
            return rounded(amount, 2);
        };
        let scaled = amount / scale;
        let decimals = [100.0, 10.0].iter().filter(|&&bound| scaled.abs() < bound).count();
        rounded(scaled, decimals as i32) + suffix
    }
}

fn rounded(number: f64, decimals: i32) -> String {
    let scale = 10f64.powi(decimals);
    ((number * scale).round() / scale).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn amounts_are_scaled_to_three_digits() {
        let format = |unit, amount| CostUnit::new(unit).format(amount);
        assert_eq!(format("nanoseconds", 4.35e9), "4.35s");
        assert_eq!(format("nanoseconds", 5.9e8), "590ms");
        assert_eq!(format("nanoseconds", 0.0), "0");
        assert_eq!(format("milliseconds", 12_340.0), "12.3s");
        assert_eq!(format("bytes", 25_370_800.0), "24.2MB");
        assert_eq!(format("samples", 1234.5), "1234.5");
    }
}
