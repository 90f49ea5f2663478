//! Resolving creatures: their places, species, classes, groups and parties.

use super::Resolver;
use crate::check::{Items, Origin, size};
use crate::format::List;
use crate::harm::Value;
use crate::names::same_word;
use crate::syntax::Step::Field;
use crate::{Creature, Diagnostic, Kind, SaveBonuses, did_you_mean, fold};

impl Resolver<'_> {
    /// Resolves the creatures, and forms their groups and parties.
    pub fn creatures(&mut self, creatures: &mut Items<Creature>) {
        // Parties that arrive later are numbered last, so that they reorder nothing before then.
        for later in [false, true] {
            for (_, creature) in creatures
                .iter_mut()
                .filter(|(origin, _)| origin.added.is_some() == later)
            {
                let party = &mut creature.party;
                party.index = *self
                    .party_index
                    .entry(fold(&party.name).into_owned())
                    .or_insert_with(|| {
                        self.parties.push((party.name.clone(), Vec::new()));
                        self.parties.len() - 1
                    });
            }
        }
        let mut next = 0;
        for (group, (origin, creature)) in creatures.iter_mut().enumerate() {
            let members = next..next + size(creature.count);
            next = members.end;
            creature.group = group;
            creature.added = origin.added.is_some();
            self.whereabouts(*origin, &mut creature.room, &mut creature.carried_by, true);
            for (field, place) in [
                ("flee_to", &mut creature.flee_to),
                ("lair", &mut creature.lair),
            ] {
                if let Some(place) = place {
                    self.resolve(*origin, &[Field(field)], Kind::Place, place);
                }
            }
            if creature.class.is_some()
                || creature.size.is_some()
                || creature.save.is_some()
                || creature.saves != SaveBonuses::default()
            {
                self.figures(*origin, creature);
            }
            let (species, party) = (&mut creature.species, &mut creature.party);
            match self
                .rules
                .species
                .iter()
                .position(|known| fold(&known.name) == fold(&species.name))
            {
                Some(index) => species.index = index,
                None => {
                    let hint = did_you_mean(&species.name, self.rules.names_in("species"));
                    let problem = Diagnostic::new(format!("no species named `{}`", species.name));
                    self.blame
                        .item(*origin, &[Field("species")], problem.hint(hint));
                }
            }
            self.parties[party.index].1.extend(members.clone());
            self.groups.push((creature.name.clone(), members));
        }
        for index in 0..creatures.len() {
            let (origin, creature) = &creatures[index];
            let (name, members) = &self.parties[creature.party.index];
            let namesake = self
                .names
                .get(fold(name).as_ref())
                .filter(|named| named.list == List::Creatures);
            if namesake.is_some_and(|named| !named.members.clone().eq(members.iter().copied())) {
                let problem =
                    Diagnostic::new(format!("`{name}` names both a creature and a party"))
                        .hint("rename one");
                self.blame.item(*origin, &[Field("party")], problem);
            }
            let Some(bearer) = &creature.carried_by else {
                continue;
            };
            let bearer = &creatures[self
                .groups
                .partition_point(|group| group.1.end <= bearer.index)]
            .1;
            if bearer.carried_by.is_some() {
                let problem =
                    Diagnostic::new("its bearer is itself carried").hint("name the one who walks");
                self.blame.item(*origin, &[Field("carried_by")], problem);
            }
            creatures[index].1.room = bearer.room.clone();
        }
    }

    /// Resolves a creature's class and size, and checks that its saves are of the edition's kind.
    fn figures(&mut self, origin: Origin, creature: &mut Creature) {
        let rules = self.rules;

        for (field, named, known) in [
            ("class", &mut creature.class, rules.names_in("classes")),
            ("size", &mut creature.size, rules.names_in("sizes")),
        ] {
            let Some(named) = named else { continue };
            match known.iter().position(|name| same_word(name, &named.name)) {
                Some(index) => named.index = index,
                None => {
                    let problem =
                        Diagnostic::new(format!("{} has no {field} `{}`", rules.title, named.name));
                    let hint = if known.is_empty() {
                        "give a `height` and `weight`".to_owned()
                    } else {
                        did_you_mean(&named.name, known)
                    };
                    self.blame.item(origin, &[Field(field)], problem.hint(hint));
                }
            }
        }
        let unused = |value: Value| !rules.harm().uses(value);
        if creature.save.is_some() && unused(Value::SaveNumber) {
            let problem = Diagnostic::new(format!(
                "{} saves against a DC, and has no `save` number",
                rules.title
            ));
            self.blame.item(
                origin,
                &[Field("save")],
                problem.hint("give its bonuses, as in `saves: (con: 5, dex: 2)`"),
            );
        }
        if creature.saves != SaveBonuses::default() && unused(Value::SaveBonus) {
            let problem = Diagnostic::new(format!(
                "{} has no bonuses to save against a DC",
                rules.title
            ));
            self.blame.item(
                origin,
                &[Field("saves")],
                problem.hint("give `save`, the number that it must roll, or choose an `edition`"),
            );
        }
    }
}
