//! Seeded random dungeons, as scenario text.

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

pub struct Draw(Pcg64Mcg);

impl Draw {
    pub fn new(seed: u64) -> Self {
        Self(Pcg64Mcg::seed_from_u64(seed))
    }

    pub fn between(&mut self, low: usize, high: usize) -> usize {
        low + (self.0.next_u64() % (high - low + 1) as u64) as usize
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.between(0, choices.len() - 1)].clone()
    }

    pub fn percent(&mut self, chance: usize) -> bool {
        self.between(1, 100) <= chance
    }
}

/// A scenario as its lists, so that a test can add to them or shuffle them.
#[derive(Clone, Default)]
pub struct Plan {
    pub duration: u64,
    pub rooms: Vec<String>,
    pub vents: Vec<String>,
    pub fires: Vec<String>,
    pub gas_sources: Vec<String>,
    pub creatures: Vec<String>,
    pub events: Vec<String>,
    pub rest: String,
}

impl Plan {
    pub fn text(&self) -> String {
        let lists = [
            ("rooms", &self.rooms),
            ("vents", &self.vents),
            ("fires", &self.fires),
            ("gas_sources", &self.gas_sources),
            ("creatures", &self.creatures),
            ("events", &self.events),
        ];
        let lists = lists.map(|(field, items)| {
            format!(
                "{field}: [\n{}],\n",
                items
                    .iter()
                    .map(|item| format!("  {item},\n"))
                    .collect::<String>()
            )
        });
        format!(
            "Scenario(\nduration: {},\n{}{})\n",
            self.duration,
            lists.concat(),
            self.rest
        )
    }

    /// A day in a looped grid of rooms `r0`, `r1` and so on. One in twenty is a closet, and each hundred have a fan,
    /// a way out and two seeps of natural gas.
    pub fn grid(rooms: usize, draw: &mut Draw) -> Self {
        let mut plan = Self {
            duration: 1440,
            ..Self::default()
        };
        let side = (rooms as f64).sqrt().ceil() as usize;
        for room in 0..rooms {
            let size = if draw.percent(5) {
                (3, 3, 7)
            } else {
                (
                    draw.between(10, 40),
                    draw.between(10, 30),
                    draw.between(8, 14),
                )
            };
            plan.rooms
                .push(format!(r#"(name: "r{room}", size: {size:?})"#));
            let mut earlier: Vec<usize> = [
                room.checked_sub(1).filter(|_| room % side > 0),
                room.checked_sub(side),
            ]
            .into_iter()
            .flatten()
            .collect();
            if earlier.len() == 2 && draw.percent(60) {
                earlier.remove(draw.between(0, 1));
            }
            for other in earlier {
                let passage = format!(
                    "Passage(width: 5, height: 7, length: {})",
                    draw.between(5, 80)
                );
                let door = format!(
                    "Door(width: 3, height: 7), state: {}",
                    if draw.percent(40) { "Closed" } else { "Open" }
                );
                plan.join(
                    &format!("r{other}"),
                    &format!("r{room}"),
                    &draw.pick(&[passage, door]),
                );
            }
        }
        for _ in 0..rooms.div_ceil(100) {
            let [inlet, outlet, first, second] =
                [(); 4].map(|()| format!("r{}", draw.between(0, rooms - 1)));
            plan.join(
                "outside",
                &inlet,
                &format!("Fan(cfm: {})", draw.between(300, 1500)),
            );
            plan.join(
                &outlet,
                "outside",
                "Passage(width: 5, height: 7, length: 50)",
            );
            for room in [first, second] {
                let (name, cfm) = (plan.gas_sources.len(), draw.between(1, 10) as f64 / 2.0);
                plan.gas_sources.push(format!(
                    r#"(name: "seep {name}", room: "{room}", gas: "natural gas", cfm: {cfm})"#
                ));
            }
        }
        plan
    }

    /// A grid with one way out and half its ways shut, in which every `nth` room has a band of orcs. A quarter of the
    /// bands have a fire, and it may be a cold, windy day.
    pub fn warren(rooms: usize, nth: usize, draw: &mut Draw) -> Self {
        let mut plan = Self::grid(rooms, draw);
        plan.gas_sources.clear();
        plan.vents
            .truncate(plan.vents.len() - 2 * rooms.div_ceil(100));
        for vent in plan
            .vents
            .iter_mut()
            .filter(|vent| vent.contains("state: Open"))
        {
            *vent = vent.replace("state: Open", "state: Closed");
        }
        plan.join("r0", "outside", "Door(width: 3, height: 7), state: Closed");
        for room in (nth - 1..rooms).step_by(nth) {
            if plan.rooms[room].contains("(3, 3, 7)") {
                continue;
            }
            let count = draw.between(4, 24);
            plan.creatures.push(format!(r#"(name: "orc of r{room}", count: {count}, room: "r{room}", species: "orc", reaction: Stay)"#));
            if draw.percent(25) {
                let smoky = draw.percent(50);
                plan.fires.push(format!(
                    r#"(name: "f{room}", room: "r{room}", kind: Wood(size: 1), smoky: {smoky})"#
                ));
            }
        }
        if draw.percent(60) {
            plan.rest = format!(
                "surface: (wind_mph: {}, temperature: {}),",
                draw.between(0, 12),
                draw.between(30, 56)
            );
        }
        plan
    }

    pub fn join(&mut self, from: &str, to: &str, kind: &str) {
        self.vents.push(format!(
            r#"(name: "v{}", from: "{from}", to: "{to}", kind: {kind})"#,
            self.vents.len()
        ));
    }
}
