//! Finds the nodes and the raw columns that a value depends on.

use std::rc::Rc;

use foldhash::HashSet;

use super::{Graph, Node, Op, Val};
use crate::error::Result;
use crate::limits;

/// The positions of some inputs, in order.
type Sources = Rc<[usize]>;

impl Node {
    /// Whether one of its results is marked, or it `keeps` for its own sake.
    pub fn is_needed(&self, marks: &[bool], keeps: &dyn Fn(&Op) -> bool) -> bool {
        self.results().any(|result| marks[result.index()]) || self.op.any(keeps)
    }
}

impl Graph {
    /// Marks the values that are needed for `roots`, and for the nodes that `keeps`.
    pub fn needs(&self, roots: &[Val], keeps: &dyn Fn(&Op) -> bool) -> Vec<bool> {
        let mut marks = vec![false; self.values.len()];
        roots.iter().for_each(|root| marks[root.index()] = true);
        for node in self.nodes.iter().rev() {
            if node.is_needed(&marks, keeps) {
                node.operands.iter().for_each(|operand| marks[operand.index()] = true);
            }
        }
        marks
    }

    /// For each value, the most forests on a way from the inputs to it.
    pub(crate) fn depths(&self) -> Vec<u32> {
        let mut depths = Vec::with_capacity(self.values.len());
        for node in &self.nodes {
            let before = node.operands.iter().map(|it| depths[it.index()]).max().unwrap_or(0);
            let depth = before + u32::from(node.op.any(&Op::is_forest));
            depths.extend(node.results().map(|_| depth));
        }
        depths
    }

    /// Up to `most` of the inputs that some values are computed from, in order.
    pub fn inputs_behind(&self, values: &[Val], most: usize) -> Vec<usize> {
        let (mut pending, mut met, mut inputs) = (values.to_vec(), HashSet::default(), Vec::new());
        while let Some(value) = pending.pop().filter(|_| inputs.len() < most) {
            let node = self.node_of(value);
            if met.insert(node.first) {
                inputs.extend(self.input(value));
                pending.extend(node.operands.iter().rev());
            }
        }
        inputs.sort_unstable();
        inputs
    }

    /// Whether one of the first `count` inputs reaches some values other than through a forest.
    pub fn bypasses_forests(&self, values: &[Val], count: usize) -> bool {
        let (mut pending, mut met) = (values.to_vec(), HashSet::default());
        while let Some(value) = pending.pop() {
            let node = self.node_of(value);
            let bypasses =
                |it: &super::Subgraph| it.graph.bypasses_forests(&it.results, usize::MAX);
            match &node.op {
                _ if !met.insert(node.first) => {}
                Op::Input(position) if *position < count => return true,
                Op::Switch(branches) if branches.iter().any(bypasses) => return true,
                Op::Forest(_) | Op::Switch(_) => {}
                _ => pending.extend(&node.operands),
            }
        }
        false
    }

    /// For each of the [forests](Self::forests) and each of its SHAP players, the inputs that share
    /// the player's contribution equally.
    pub fn credits(&self) -> Result<Vec<Vec<Vec<usize>>>> {
        let inputs: Vec<Sources> = (0..self.inputs.len()).map(|input| [input].into()).collect();
        let mut tracer = Tracer { is_met: vec![false; inputs.len()], spent: 0, all: Vec::new() };
        tracer.trace(self, &inputs).map(|()| tracer.all)
    }
}

struct Tracer {
    /// All false, between two unions.
    is_met: Vec<bool>,
    spent: usize,
    all: Vec<Vec<Vec<usize>>>,
}

impl Tracer {
    fn trace(&mut self, graph: &Graph, inputs: &[Sources]) -> Result<()> {
        let marks = graph.needs(&[], &Op::is_forest);
        let (mut sources, none) = (Vec::<Sources>::new(), Sources::from([]));
        for node in &graph.nodes {
            let of = |operand: usize| &sources[node.operands[operand].index()];
            let mut operands = Vec::from_iter(0..node.operands.len());
            match &node.op {
                Op::Call(_, params) => {
                    operands.retain(|&it| params.0.as_ref().is_none_or(|data| data.credits(it)));
                }
                Op::Forest(forest) => {
                    let mut slots = vec![Vec::new(); forest.players];
                    forest.columns.iter().for_each(|it| slots[it.player].push(of(it.slot)));
                    let players = slots.into_iter().map(|it| self.union(it).map(|it| it.to_vec()));
                    let players = players.collect::<Result<_>>()?;
                    self.all.push(players);
                }
                Op::Switch(branches) => {
                    let given: Vec<_> = operands[1..].iter().map(|&it| Rc::clone(of(it))).collect();
                    branches.iter().try_for_each(|branch| self.trace(&branch.graph, &given))?;
                }
                _ => {}
            }
            let own = match node.op {
                Op::Input(position) => Rc::clone(&inputs[position]),
                _ if !node.is_needed(&marks, &|_| false) => Rc::clone(&none),
                _ => self.union(operands.into_iter().map(of).collect())?,
            };
            sources.extend(node.results().map(|_| Rc::clone(&own)));
        }
        Ok(())
    }

    /// The largest of the sets is shared if it holds the others, so a chain costs no memory.
    fn union(&mut self, mut sets: Vec<&Sources>) -> Result<Sources> {
        sets.retain(|set| !set.is_empty());
        sets.sort_unstable_by_key(|set| (std::cmp::Reverse(set.len()), set.as_ptr()));
        sets.dedup_by(|a, b| Rc::ptr_eq(a, b));
        let Some(&largest) = sets.first() else { return Ok([].into()) };
        if sets.len() == 1 || largest.len() == self.is_met.len() {
            return Ok(Rc::clone(largest));
        }
        self.spent += sets.iter().map(|set| set.len()).sum::<usize>();
        limits::GRAPH_NUMBERS.check(self.spent)?;
        let all = sets.into_iter().flat_map(|set| set.iter().copied());
        let mut union: Vec<_> =
            all.filter(|&input| !std::mem::replace(&mut self.is_met[input], true)).collect();
        union.iter().for_each(|&input| self.is_met[input] = false);
        union.sort_unstable();
        Ok(if union.len() == largest.len() { Rc::clone(largest) } else { union.into() })
    }
}
