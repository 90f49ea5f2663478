//! Finding afflictions that would never end.

use super::Linker;
use crate::fold;
use crate::harm::{Affliction, Step, within};

impl Linker<'_> {
    /// Refuses a course that nothing can end, and steps that would set themselves off without end.
    pub(super) fn check_ending(&mut self, row: &Affliction) {
        let mut copy = row.clone();
        let all: Vec<&Step> = copy.lists().flat_map(|steps| within(steps)).collect();
        let is_caught = all.iter().any(|step| matches!(step, Step::Catch(_)));
        let can_end = all.iter().any(|step| {
            matches!(
                step,
                Step::End | Step::Die | Step::DieIn(_) | Step::Stage(_)
            )
        });
        if is_caught && !can_end && row.course.most == 0 && row.until.constant() == Some(0.0) {
            let hint = "give its `course` a `most`, or add an `until`, an `End` or a `Die`";
            self.blame(
                "Catch",
                format!("the course of `{}` cannot end", row.name),
                hint.into(),
            );
        }
        let started_by = |steps: &'_ [Step]| -> Vec<Step> {
            let (mut reached, mut seen): (Vec<Step>, Vec<usize>) =
                (within(steps).into_iter().cloned().collect(), Vec::new());
            let mut next = 0;
            while let Some(step) = reached.get(next) {
                next += 1;
                let Step::Start(name, _) = step else { continue };
                let found = self
                    .rules
                    .afflictions
                    .iter()
                    .position(|row| fold(&row.name) == fold(&name.text));
                if let Some(at) = found.filter(|at| !seen.contains(at)) {
                    seen.push(at);
                    reached.extend(
                        within(self.rules.afflictions[at].first_steps())
                            .into_iter()
                            .cloned(),
                    );
                }
            }
            reached
        };
        let restarts = |step: &Step| matches!(step, Step::Start(name, _) if fold(&name.text) == fold(&row.name));
        let loops = [
            (
                "Start",
                started_by(row.first_steps()).iter().any(restarts),
                "remove one `Start`",
            ),
            (
                "hurt",
                started_by(&row.hurt)
                    .iter()
                    .any(|step| matches!(step, Step::Damage(_))),
                "use `SetHp` in `hurt`, which is no new blow",
            ),
            (
                "healed",
                started_by(&row.healed)
                    .iter()
                    .any(|step| matches!(step, Step::Heal(_))),
                "use `SetHp` in `healed`, which is no new healing",
            ),
            (
                "stages",
                row.stages
                    .iter()
                    .flat_map(|steps| within(steps))
                    .any(|step| matches!(step, Step::Stage(_))),
                "move `Stage` to the `course`",
            ),
        ];
        for (word, _, hint) in loops.into_iter().filter(|found| found.1) {
            self.blame(
                word,
                format!("`{}` sets itself off again without end", row.name),
                hint.into(),
            );
        }
    }
}
