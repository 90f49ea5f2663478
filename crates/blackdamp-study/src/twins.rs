//! Finding the trials that go exactly alike, so that only one of each kind is run.

use blackdamp_sim::Roll;

use crate::tally::Ending;

const MOST_NODES: usize = 4096;

/// A decision tree over the rolls of the trials that have been run. Each leaf is one way in which a trial can go.
#[derive(Default)]
pub(crate) struct Twins {
    nodes: Vec<Node>,
    next: foldhash::HashMap<Branch, usize>,
}

enum Node {
    Fork(Roll),
    /// The trials that are known to go this way, and have yet to be counted.
    Leaf(Vec<u64>),
}

#[derive(PartialEq, Eq, Hash)]
enum Branch {
    /// Trials that are compared with a baseline are alike only if that ended alike too.
    Root(Option<Ending>),
    /// A fork, and what its roll came to.
    Rolled(usize, i64),
}

impl Twins {
    /// The list for the uncounted trials that go as this one does, if such a trial has been run.
    pub fn of(&mut self, baseline: Option<Ending>, seed: u64, trial: u64) -> Option<&mut Vec<u64>> {
        let mut at = *self.next.get(&Branch::Root(baseline))?;
        while let Node::Fork(roll) = &self.nodes[at] {
            at = *self
                .next
                .get(&Branch::Rolled(at, roll.in_trial(seed, trial)))?;
        }
        self.nodes[at].waiting()
    }

    /// Notes the rolls that decided a trial which had no twin.
    pub fn learn(&mut self, baseline: Option<Ending>, seed: u64, trial: u64, rolls: Vec<Roll>) {
        if self.nodes.len() >= MOST_NODES {
            return;
        }
        let mut branch = Branch::Root(baseline);
        for roll in rolls {
            let rolled = roll.in_trial(seed, trial);
            let at = self.node(branch, Node::Fork(roll.clone()));
            if !matches!(&self.nodes[at], Node::Fork(known) if *known == roll) {
                // A leaf may lie only under the forks of all its own rolls.
                return;
            }
            branch = Branch::Rolled(at, rolled);
        }
        self.node(branch, Node::Leaf(Vec::new()));
    }

    /// The node that a branch leads to. If there is none, it is `new`.
    fn node(&mut self, branch: Branch, new: Node) -> usize {
        *self.next.entry(branch).or_insert_with(|| {
            self.nodes.push(new);
            self.nodes.len() - 1
        })
    }

    /// Takes out each group of trials that have yet to be counted.
    pub fn take_waiting(&mut self) -> impl Iterator<Item = Vec<u64>> {
        let lists = self.nodes.iter_mut().filter_map(Node::waiting);
        lists.filter(|list| !list.is_empty()).map(std::mem::take)
    }
}

impl Node {
    fn waiting(&mut self) -> Option<&mut Vec<u64>> {
        match self {
            Self::Leaf(trials) => Some(trials),
            Self::Fork(_) => None,
        }
    }
}
