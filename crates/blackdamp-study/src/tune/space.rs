//! The values that tuning may choose among.

use blackdamp_scenario::{Diagnostic, Problems, Project, Vary};

use crate::sweep::{significant, takes_only_whole, with_values};

/// Values are tried as they will be written, so that rounding the answer cannot put it on the failing side.
const DIGITS: usize = 4;

pub(super) struct Space<'a> {
    project: &'a Project,
    pub fields: Vec<Vary>,
}

impl<'a> Space<'a> {
    pub fn new(project: &'a Project, vary: &[Vary]) -> Result<Self, Problems> {
        let mut fields = vary.to_vec();
        for vary in &mut fields {
            vary.whole |= vary
                .field
                .iter()
                .any(|field| takes_only_whole(project, field, vary.from, vary.to));
            if vary.whole {
                (vary.from, vary.to) = (vary.from.ceil(), vary.to.floor());
            }
            if vary.from > vary.to {
                return Err(Diagnostic::new(format!(
                    "the range of `{}` holds no whole number",
                    vary.field[0]
                ))
                .into());
            }
        }
        let space = Self { project, fields };
        // An end of a range may be impossible, as a width of 0 is, but a misspelt field must not pass for one.
        space.project(&space.between(&space.corner(false), &space.corner(true), 0.5))?;
        Ok(space)
    }

    /// Every value at its dearest, or at its cheapest.
    pub fn corner(&self, dearest: bool) -> Vec<f64> {
        self.fields
            .iter()
            .map(|vary| {
                if dearest == (vary.cost >= 0.0) {
                    vary.to
                } else {
                    vary.from
                }
            })
            .collect()
    }

    /// The nearest value that a field can take.
    pub fn snap(&self, field: usize, value: f64) -> f64 {
        let vary = &self.fields[field];
        // A narrow range far from zero needs more digits to be told apart.
        let finer = libm::log10(vary.from.abs().max(vary.to.abs()) / (vary.to - vary.from))
            .clamp(0.0, 8.0) as usize;
        let tidy = if vary.whole {
            value.round()
        } else {
            significant(value, DIGITS + finer)
        };
        let nearest = if (tidy - vary.from).abs() < 1e-9 * (vary.to - vary.from) {
            vary.from
        } else {
            tidy
        };
        nearest.clamp(vary.from, vary.to) + 0.0
    }

    pub fn between(&self, from: &[f64], to: &[f64], share: f64) -> Vec<f64> {
        from.iter()
            .zip(to)
            .enumerate()
            .map(|(field, (from, to))| self.snap(field, from + (to - from) * share))
            .collect()
    }

    /// The values with one moved toward its cheap end by a share of itself, and by at least a whole step.
    pub fn cheaper(&self, values: &[f64], field: usize, share: f64) -> Vec<f64> {
        let (vary, mut values) = (&self.fields[field], values.to_vec());
        let step = (values[field].abs() * share).max(if vary.whole { 1.0 } else { 0.0 });
        values[field] = self.snap(
            field,
            values[field] - if vary.cost >= 0.0 { step } else { -step },
        );
        values
    }

    pub fn cost_of(&self, field: usize, value: f64) -> f64 {
        let vary = &self.fields[field];
        let unused = if vary.cost >= 0.0 { vary.from } else { vary.to };
        vary.cost * value
            + if value == unused {
                0.0
            } else {
                vary.fixed_cost
            }
    }

    pub fn cost(&self, values: &[f64]) -> f64 {
        values
            .iter()
            .enumerate()
            .map(|(field, &value)| self.cost_of(field, value))
            .sum()
    }

    pub fn assignments<'v>(&'v self, values: &'v [f64]) -> impl Iterator<Item = (&'v String, f64)> {
        self.fields
            .iter()
            .zip(values)
            .flat_map(|(vary, &value)| vary.field.iter().map(move |field| (field, value)))
    }

    pub fn project(&self, values: &[f64]) -> Result<Project, Problems> {
        with_values(self.project, self.assignments(values))
    }
}
