//! Takes a profile and yields the cost of each function, under the name that the profile gives it.

use serde::{Serialize, Serializer};

use super::Profile;
use crate::graph::cost::{Cost, CostUnit};

/// Serialises as the JSON of the `top` command.
#[derive(Clone, Debug, Serialize)]
pub struct Top {
    pub unit: CostUnit,
    #[serde(serialize_with = "plain_number")]
    pub total: f64,
    #[serde(serialize_with = "plain_number_if_any", skip_serializing_if = "Option::is_none")]
    pub base_total: Option<f64>,
    /// Costliest first.
    pub functions: Vec<TopRow>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct TopRow {
    pub qualified: String,
    #[serde(serialize_with = "plain_number")]
    pub flat: f64,
    #[serde(serialize_with = "plain_number")]
    pub cumulative: f64,
    #[serde(flatten)]
    pub base: Option<BaseCost>,
}

/// What the same function cost in the base.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct BaseCost {
    #[serde(rename = "base_flat", serialize_with = "plain_number")]
    pub flat: f64,
    #[serde(rename = "base_cumulative", serialize_with = "plain_number")]
    pub cumulative: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TopOrder {
    Flat,
    Cumulative,
}

impl Profile {
    /// Every function that has a cost, here or in the base.
    pub fn top(&self, order: TopOrder) -> Top {
        let base_costs = self.base_costs();
        let rows = self.costs_by_name().into_iter().enumerate().filter_map(|(name, cost)| {
            let base = base_costs.as_ref().map(|costs| costs[name]);
            let has_cost =
                cost != Cost::default() || base.unwrap_or_default() != BaseCost::default();
            let Cost { flat, cumulative } = cost;
            has_cost.then(|| TopRow { qualified: self.texts[name].clone(), flat, cumulative, base })
        });
        let mut functions = Vec::from_iter(rows);
        let key = |row: &TopRow| match order {
            TopOrder::Flat => row.flat.abs(),
            TopOrder::Cumulative => row.cumulative.abs(),
        };
        functions.sort_by(|a, b| key(b).total_cmp(&key(a)).then(a.qualified.cmp(&b.qualified)));
        let base_total = self.base().map(Profile::total);
        Top { unit: self.unit.clone(), total: self.total(), base_total, functions }
    }

    /// By the index of a name for [`Profile::text`]. Recursion counts once for each sample.
    pub fn costs_by_name(&self) -> Vec<Cost> {
        let mut costs = vec![Cost::default(); self.texts.len()];
        let mut last_counted_in = vec![usize::MAX; costs.len()];
        for (sample, (stack, amount)) in self.samples().enumerate() {
            let names = stack.iter().map(|&frame| self.name_index(frame) as usize);
            if let Some(leaf) = names.clone().next_back() {
                costs[leaf].flat += amount;
            }
            for name in names {
                if std::mem::replace(&mut last_counted_in[name], sample) != sample {
                    costs[name].cumulative += amount;
                }
            }
        }
        let total = self.total();
        for (&frame, &amount) in self.call_table.iter().flat_map(|table| &table.cumulative) {
            let cost = &mut costs[self.name_index(frame) as usize];
            cost.cumulative = cost.cumulative.max(amount.min(total));
        }
        costs
    }

    /// By the index of a name in this profile.
    fn base_costs(&self) -> Option<Vec<BaseCost>> {
        let base = self.base.as_ref()?;
        let mut costs = vec![BaseCost::default(); self.texts.len()];
        for (base_name, cost) in (0..).zip(base.profile.costs_by_name()) {
            if let Some(&name) = base.names.get(&base_name) {
                costs[name as usize].flat += cost.flat;
                costs[name as usize].cumulative += cost.cumulative;
            }
        }
        Some(costs)
    }
}

/// Most formats have no fractions, so their amounts are written as the integers they were.
fn plain_number<S: Serializer>(number: &f64, serializer: S) -> Result<S::Ok, S::Error> {
    let whole = *number as i64;
    if whole as f64 == *number {
        serializer.serialize_i64(whole)
    } else {
        number.serialize(serializer)
    }
}

fn plain_number_if_any<S: Serializer>(
    number: &Option<f64>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    match number {
        Some(number) => plain_number(number, serializer),
        None => serializer.serialize_none(),
    }
}
