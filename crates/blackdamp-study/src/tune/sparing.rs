//! Doing without some values altogether, which fixed costs reward and a long list needs.

use super::search::{MANY, Search};
use crate::Error;

/// How many of the other values in use are raised, at most, to make up for one that is given up.
const HELPERS: usize = 6;

/// A long list is lowered by each of these shares in turn, since finding each value's exact edge would take too long.
const STEPS: [f64; 5] = [0.5, 0.25, 0.1, 0.03, 0.01];

impl Search<'_> {
    /// Gives up what values it can, dearest first, and lowers the rest.
    pub(super) fn spare_values(&mut self) -> Result<(), Error> {
        let (space, even) = (self.space, self.best());
        if !self.is_feasible(&even)? {
            return Ok(());
        }
        let (cheapest, dearest) = (space.corner(false), space.corner(true));
        let mut order: Vec<usize> = (0..even.len()).collect();
        let fullest_cost = |field: usize| {
            space.cost_of(field, dearest[field]) - space.cost_of(field, cheapest[field])
        };
        order.sort_by(|&a, &b| fullest_cost(b).total_cmp(&fullest_cost(a)));
        // A fixed cost rewards a few large values, which are found by starting with all at their largest.
        let has_fixed_costs = space.fields.iter().any(|vary| vary.fixed_cost > 0.0);
        let start = if has_fixed_costs && self.is_feasible(&dearest)? {
            dearest.clone()
        } else {
            even
        };
        let mut values = self.lower(start, &order, 1.0)?;
        for share in STEPS {
            let mut moving = order.clone();
            while !moving.is_empty() {
                let lowered = self.lower(values.clone(), &moving, share)?;
                moving.retain(|&field| lowered[field] != values[field]);
                values = lowered;
            }
        }
        if values.len() > MANY {
            return Ok(());
        }
        for &field in order
            .iter()
            .filter(|&&field| space.fields[field].fixed_cost > 0.0)
        {
            // A list in a file tends to keep things that serve one end together.
            let mut values = self.best();
            let mut helpers: Vec<usize> =
                (0..values.len()).filter(|&other| other != field).collect();
            helpers.sort_by_key(|&other| (values[other] == cheapest[other], other.abs_diff(field)));
            helpers.truncate(HELPERS);
            let is_used = std::mem::replace(&mut values[field], cheapest[field]) != cheapest[field];
            helpers
                .iter()
                .for_each(|&other| values[other] = dearest[other]);
            if is_used && !self.study.progress.is_stopped() && self.is_feasible(&values)? {
                let helpers: Vec<usize> = order
                    .iter()
                    .copied()
                    .filter(|other| helpers.contains(other))
                    .collect();
                let few = self.lower(values, &helpers, 1.0)?;
                helpers
                    .iter()
                    .try_fold(few, |values, &field| self.trim(&values, field))?;
            }
        }
        Ok(())
    }

    /// Takes as many of some values as it can a share of the way to their cheap ends, earliest first, by halving the list.
    fn lower(&mut self, values: Vec<f64>, fields: &[usize], share: f64) -> Result<Vec<f64>, Error> {
        let (lowest, mut lowered) = (
            self.space
                .between(&values, &self.space.corner(false), share),
            values.clone(),
        );
        fields
            .iter()
            .for_each(|&field| lowered[field] = lowest[field]);
        if self.study.progress.is_stopped() {
            return Ok(values);
        }
        if self.is_feasible(&lowered)? {
            return Ok(lowered);
        }
        if fields.len() == 1 {
            return Ok(values);
        }
        let (first, rest) = fields.split_at(fields.len() / 2);
        let values = self.lower(values, first, share)?;
        self.lower(values, rest, share)
    }
}
