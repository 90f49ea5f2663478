//! An order in which to eliminate a network's nodes, and where that leaves entries.

use std::cell::RefCell;
use std::sync::Arc;

use crate::matrix::Pattern;
use crate::recent::Recent;

/// A place is low if no chain of this many leads up to it.
const LOW: u32 = 4;

/// Here a node is known by its place in the order.
#[derive(Debug)]
pub(crate) struct Shape {
    pub nodes: Vec<usize>,
    pub places: Vec<usize>,
    /// For each place, the later ones that it is tied to, sorted.
    pub later: Pattern,
    /// For each flow, twice its tie, plus one if it runs into the later place.
    pub slots: Vec<u32>,
    /// The multiplications that elimination takes.
    cost: f64,
}

thread_local! {
    static RECENT: RefCell<Recent<Arc<Shape>>> = const { RefCell::new(Recent::new()) };
}

impl Shape {
    /// Takes the nodes that each node's air comes from. `None` if elimination would take more than `budget` multiplications.
    pub fn of(inflows: &Pattern, budget: f64) -> Option<Arc<Self>> {
        RECENT.with_borrow_mut(|recent| {
            let new = || Some((inflows.clone(), Arc::new(Self::new(inflows, budget)?)));
            let (pattern, shape) = recent.take(inflows).or_else(new)?;
            recent.put(pattern, shape.clone());
            (shape.cost <= budget).then_some(shape)
        })
    }

    fn new(inflows: &Pattern, budget: f64) -> Option<Self> {
        let count = inflows.rows();
        let flows = (0..count).flat_map(|to| {
            let sources = &inflows.columns[inflows.row(to)];
            sources.iter().map(move |&from| [to, from as usize])
        });
        let whole = Pattern::of(
            count,
            flows
                .clone()
                .flat_map(|[a, b]| [(a, b as u32), (b, a as u32)]),
        );
        let (nodes, _, cost) = amd::order(
            count as u32,
            &whole.starts,
            &whole.columns,
            &Default::default(),
        )
        .ok()?;
        let cost = cost.n_mult_subs_lu as f64;
        if cost > budget {
            return None;
        }
        let mut nodes: Vec<usize> = nodes.into_iter().map(|node| node as usize).collect();
        // Most places are low, with few ties. Taking those first, sorted by how many, leaves the same entries and
        // makes every loop over a place's ties easy to predict.
        let (later, mut heights) = (eliminate(&whole, &nodes).1, vec![0; count]);
        let mut keys = vec![(LOW, 0); count];
        for (place, &node) in nodes.iter().enumerate() {
            let ties = &later.columns[later.row(place)];
            ties.first().inspect(|&&heir| {
                heights[heir as usize] = heights[heir as usize].max(heights[place] + 1)
            });
            if heights[place] < LOW {
                keys[node] = (heights[place], ties.len() as u32);
            }
        }
        nodes.sort_by_key(|&node| keys[node]);
        let (places, later) = eliminate(&whole, &nodes);
        let slots = flows.map(|ends| {
            let [to, from] = ends.map(|node| places[node]);
            2 * later.find(to.min(from), to.max(from) as u32) as u32 + u32::from(from < to)
        });
        Some(Self {
            slots: slots.collect(),
            nodes,
            places,
            later,
            cost,
        })
    }

    /// For each tie after `first` in `first..end`, which are one place's, the tie between the two far ends.
    pub fn bridging(&self, first: usize, end: usize) -> impl Iterator<Item = usize> {
        let far = &self.later.columns;
        let mut between = self.later.starts[far[first] as usize] as usize;
        far[first + 1..end].iter().map(move |&second| {
            while far[between] != second {
                between += 1;
            }
            between += 1;
            between - 1
        })
    }
}

/// Each node's place in the order `nodes`, and each place's later ties.
fn eliminate(neighbours: &Pattern, nodes: &[usize]) -> (Vec<usize>, Pattern) {
    let (mut places, mut ties) = (vec![0; nodes.len()], Vec::new());
    nodes
        .iter()
        .enumerate()
        .for_each(|(place, &node)| places[node] = place);
    // Eliminating a place ties its neighbours together, so it hands its ties on to the first of them.
    let mut later = Pattern::with_capacity(nodes.len(), neighbours.columns.len());
    let (mut last_giver, mut giver_before) = (vec![None; nodes.len()], vec![None; nodes.len()]);
    for (place, &node) in nodes.iter().enumerate() {
        let own = neighbours.columns[neighbours.row(node)]
            .iter()
            .map(|&other| places[other as usize] as u32);
        ties.extend(own.filter(|&other| other as usize > place));
        for giver in std::iter::successors(last_giver[place], |&giver: &usize| giver_before[giver])
        {
            ties.extend(&later.columns[later.row(giver)][1..]);
        }
        later.push_row(&mut ties);
        if let Some(&heir) = later.columns[later.row(place)].first() {
            giver_before[place] = last_giver[heir as usize].replace(place);
        }
    }
    (places, later)
}
