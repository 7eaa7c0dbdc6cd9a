//! Takes a profile and yields the cost of each function, under the name that the profile gives it.

use serde::{Serialize, Serializer};

use super::Profile;
use crate::graph::cost::CostUnit;

/// Serialises as the JSON of the `top` command.
#[derive(Clone, Debug, Serialize)]
pub struct Top {
    pub unit: CostUnit,
    #[serde(serialize_with = "plain_number")]
    pub total: f64,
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
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TopOrder {
    Flat,
    Cumulative,
}

impl Profile {
    /// Every function that has a cost. Recursion counts once for each sample.
    pub fn top(&self, order: TopOrder) -> Top {
        let mut rows = vec![TopRow::default(); self.texts.len()];
        let mut last_counted_in = vec![usize::MAX; rows.len()];
        let mut total = 0.0;
        for (sample, (stack, amount)) in self.samples().enumerate() {
            total += amount;
            let names = stack.iter().map(|&frame| self.frames[frame as usize].name as usize);
            if let Some(leaf) = names.clone().next_back() {
                rows[leaf].flat += amount;
            }
            for name in names {
                if std::mem::replace(&mut last_counted_in[name], sample) != sample {
                    rows[name].cumulative += amount;
                }
            }
        }
        let mut functions: Vec<TopRow> = (rows.into_iter().zip(&self.texts))
            .filter(|(row, _)| row.flat != 0.0 || row.cumulative != 0.0)
            .map(|(row, name)| TopRow { qualified: name.clone(), ..row })
            .collect();
        let key = |row: &TopRow| match order {
            TopOrder::Flat => row.flat.abs(),
            TopOrder::Cumulative => row.cumulative.abs(),
        };
        functions.sort_by(|a, b| key(b).total_cmp(&key(a)).then(a.qualified.cmp(&b.qualified)));
        Top { unit: self.unit.clone(), total, functions }
    }
}

/// Only folded stacks have fractions. All other amounts are written as the integers they were.
fn plain_number<S: Serializer>(number: &f64, serializer: S) -> Result<S::Ok, S::Error> {
    let whole = *number as i64;
    if whole as f64 == *number {
        serializer.serialize_i64(whole)
    } else {
        number.serialize(serializer)
    }
}
