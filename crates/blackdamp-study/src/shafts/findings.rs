//! What a design does for each room that was in trouble, and what would save those that it cannot.

use blackdamp_scenario::Scenario;
use blackdamp_sim::Fault;
use blackdamp_sim::air::Tracer;
use blackdamp_sim::steady::Steady;
use serde::Serialize;

use super::needs::{Judge, Loss, Need};
use super::sites::Design;

/// What is wrong in a room.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Ail {
    StaleAir,
    Haze,
    /// A fire's smoke has no way out.
    NoDraw,
    Gas(String),
    /// A run found what the steady state did not.
    InRun,
}

/// A room that was in trouble, in its worse weather. The figures are shares of the limit, but for air left and the
/// share of smoke that is trapped.
#[derive(Clone, Debug, Serialize)]
pub struct Ailing {
    pub room: String,
    pub ail: Ail,
    pub before: f64,
    pub after: f64,
}

/// A room that no shafts can save.
#[derive(Clone, Debug, Serialize)]
pub struct Unsaved {
    pub room: String,
    pub ail: Ail,
    /// It fails only once a vent or shaft is lost.
    pub only_after_loss: bool,
    /// It may not be pierced, and shafts of its own would save it.
    pub needs_piercing: bool,
    /// The further exchange with the outside that would save it.
    pub lacks_cfm: Option<f64>,
    /// For gas, the share to which its sources would have to be cut.
    pub seep_share: Option<f64>,
}

fn ail(need: &Need, scenario: &Scenario) -> Ail {
    match need.tracer {
        Some(Tracer::OxygenUsed) => Ail::StaleAir,
        Some(Tracer::Haze) => Ail::Haze,
        Some(Tracer::Gas(gas)) => Ail::Gas(scenario.gases[gas].name.clone()),
        None => Ail::NoDraw,
    }
}

/// The steady state in which a need is furthest from being met.
fn worst<'s, 'b>(need: &Need, states: &'s [Steady<'b>]) -> (usize, &'s Steady<'b>) {
    let worst = states
        .iter()
        .enumerate()
        .max_by(|a, b| need.excess(a.1).total_cmp(&need.excess(b.1)));
    worst.expect("there is at least one weather")
}

impl<'a> Judge<'a> {
    fn settle_each(&self, design: &Design) -> Result<Vec<Steady<'a>>, Fault> {
        (0..self.blueprints.len())
            .map(|weather| self.settle(design, (weather, Loss::Nothing)))
            .collect()
    }

    /// The needs that were not met before the design, the worst first.
    pub(super) fn ailing(
        &self,
        design: &Design,
        scenario: &Scenario,
    ) -> Result<Vec<Ailing>, Fault> {
        let (before, after) = (
            self.settle_each(&Design::default())?,
            self.settle_each(design)?,
        );
        let excess = |need: &Need| need.excess(worst(need, &before).1);
        let mut needs: Vec<&Need> = self
            .needs
            .iter()
            .filter(|need| excess(need) > 1.0)
            .collect();
        needs.sort_by(|a, b| excess(b).total_cmp(&excess(a)));
        let ailing = needs.into_iter().map(|need| {
            let [before, after] = [&before, &after].map(|states| {
                let share = need.value(worst(need, states).1).min(1.0);
                match need.tracer {
                    Some(Tracer::OxygenUsed) => 1.0 - share,
                    Some(_) => share / need.limit,
                    None => share,
                }
            });
            Ailing {
                room: scenario.rooms[need.room].name.clone(),
                ail: ail(need, scenario),
                before,
                after,
            }
        });
        Ok(ailing.collect())
    }

    /// The needs that were given up and that the design does not happen to meet, the worst first.
    pub(super) fn unsaved(
        &self,
        design: &Design,
        scenario: &Scenario,
    ) -> Result<Vec<Unsaved>, Fault> {
        let mut lost: Vec<&Need> = self.needs.iter().filter(|need| need.is_given_up).collect();
        if lost.is_empty() {
            return Ok(Vec::new());
        }
        let mut pierced = design.clone();
        lost.iter()
            .filter(|need| self.sites.is_kept(need.room))
            .for_each(|need| pierced.set(need.room, self.sites.most(need.room)));
        let (states, if_pierced) = (self.settle_each(design)?, self.settle_each(&pierced)?);
        let excess = |need: &Need| need.excess(worst(need, &states).1);
        lost.retain(|need| self.has_spare || excess(need) > 1.0);
        lost.sort_by(|a, b| excess(b).total_cmp(&excess(a)));
        let mut purging = std::collections::BTreeMap::new();
        let unsaved = lost.into_iter().map(|need| {
            let ((weather, settled), excess) = (worst(need, &states), excess(need));
            let tracer = need.tracer.filter(|_| excess > 1.0);
            Unsaved {
                room: scenario.rooms[need.room].name.clone(),
                ail: ail(need, scenario),
                only_after_loss: excess <= 1.0,
                needs_piercing: self.sites.is_kept(need.room)
                    && need.excess(worst(need, &if_pierced).1) <= 1.0,
                lacks_cfm: tracer.map(|tracer| {
                    let cfm = purging
                        .entry((weather, super::rank(tracer)))
                        .or_insert_with(|| settled.purging_cfm(tracer));
                    (excess - 1.0) * cfm[need.room]
                }),
                seep_share: matches!(tracer, Some(Tracer::Gas(_))).then_some(1.0 / excess),
            }
        });
        Ok(unsaved.collect())
    }
}
