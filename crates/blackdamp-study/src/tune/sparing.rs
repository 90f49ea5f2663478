//! Doing without some values altogether, which fixed costs reward and a long list needs.

use super::search::Search;
use crate::Error;

/// How many of the other values in use are raised, at most, to make up for one that is given up.
const HELPERS: usize = 6;

impl Search<'_> {
    /// Tries the design in which every value gives up a little, and that in which most give up everything.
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
        for start in [even, dearest.clone()] {
            if self.is_feasible(&start)? {
                let few = self.give_up(start, &order)?;
                let lowered = self.descend(&few, &cheapest)?;
                self.trim_each(lowered, &order)?;
            }
        }
        let in_use = |values: &[f64]| -> Vec<usize> {
            order
                .iter()
                .copied()
                .filter(|&field| values[field] != cheapest[field])
                .collect()
        };
        for field in in_use(&self.best())
            .into_iter()
            .filter(|&field| space.fields[field].fixed_cost > 0.0)
        {
            // A list in a file tends to keep things that serve one end together.
            let mut values = self.best();
            let mut helpers: Vec<usize> =
                (0..values.len()).filter(|&other| other != field).collect();
            helpers.sort_by_key(|&other| (values[other] == cheapest[other], other.abs_diff(field)));
            helpers.truncate(HELPERS);
            values[field] = cheapest[field];
            helpers
                .iter()
                .for_each(|&other| values[other] = dearest[other]);
            if !self.study.progress.is_stopped() && self.is_feasible(&values)? {
                let helpers: Vec<usize> = order
                    .iter()
                    .copied()
                    .filter(|other| helpers.contains(other))
                    .collect();
                let few = self.give_up(values, &helpers)?;
                self.trim_each(few, &helpers)?;
            }
        }
        Ok(())
    }

    /// Puts as many of some values at their cheap ends as it can, earliest first, by halving the list.
    fn give_up(&mut self, values: Vec<f64>, fields: &[usize]) -> Result<Vec<f64>, Error> {
        let (cheapest, mut without) = (self.space.corner(false), values.clone());
        fields
            .iter()
            .for_each(|&field| without[field] = cheapest[field]);
        if self.is_feasible(&without)? {
            return Ok(without);
        }
        if fields.len() == 1 || self.study.progress.is_stopped() {
            return Ok(values);
        }
        let (first, rest) = fields.split_at(fields.len() / 2);
        let values = self.give_up(values, first)?;
        self.give_up(values, rest)
    }

    fn trim_each(&mut self, values: Vec<f64>, fields: &[usize]) -> Result<Vec<f64>, Error> {
        fields
            .iter()
            .try_fold(values, |values, &field| self.trim(&values, field))
    }
}
