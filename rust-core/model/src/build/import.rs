//! Copies one graph into another, node by node. Members, options and passes are all made this way.

use std::ops::Index;

use foldhash::HashMap;

use super::Builder;
use crate::error::{Error, Result};
use crate::graph::{Graph, Node, Op, Subgraph, Val};
use crate::model::Model;
use crate::output::Output;

/// Stands for a value that was left out, and that nothing may read.
pub(crate) const UNSET: Val = Val(u32::MAX);

/// Makes the new results of an old node, given its new operands. It may give none, to leave it out.
pub(crate) type Rewrite<'a> = dyn FnMut(&mut Builder, Node, &[Val]) -> Result<Vec<Val>> + 'a;

/// What each value of an imported graph has become.
pub(crate) struct Renaming(Vec<Val>);

impl Renaming {
    /// Starts with the graph's inputs as these values.
    pub fn new(graph: &Graph, inputs: &[Val]) -> Result<Self> {
        let (wanted, given) = (graph.inputs.len(), inputs.len());
        if wanted != given {
            let fault =
                format!("a model of {wanted} features is given {given} by the steps before");
            return Err(Error::Unsupported(fault));
        }
        let mut renaming = Self(vec![UNSET; graph.values.len()]);
        renaming.set(graph.inputs.iter().copied(), inputs.iter().copied());
        Ok(renaming)
    }

    pub fn set(&mut self, old: impl Iterator<Item = Val>, new: impl IntoIterator<Item = Val>) {
        old.zip(new).for_each(|(old, new)| self.0[old.index()] = new);
    }

    pub fn all(&self, old: &[Val]) -> Vec<Val> {
        old.iter().map(|&value| self[value]).collect()
    }

    /// Gives what some old values have become the means that those had.
    pub fn carry(
        &self,
        means: &HashMap<Val, f64>,
        old: impl Iterator<Item = Val>,
        g: &mut Builder,
    ) {
        for old in old.filter(|&it| self[it] != UNSET) {
            means.get(&old).into_iter().for_each(|&mean| g.note_mean(self[old], mean));
        }
    }

    /// The same for all values.
    pub fn carry_all(&self, means: &HashMap<Val, f64>, g: &mut Builder) {
        self.carry(means, (0..self.0.len() as u32).map(Val), g);
    }

    pub fn rename(&self, outputs: &mut [Output]) {
        outputs.iter_mut().flat_map(Output::all_mut).for_each(|value| *value = self[*value]);
    }
}

impl Index<Val> for Renaming {
    type Output = Val;

    fn index(&self, old: Val) -> &Val {
        &self.0[old.index()]
    }
}

impl Builder {
    /// Adds all that a model computes, with these values as its encoded inputs, and returns its
    /// outputs.
    pub fn import(&mut self, model: Model, inputs: &[Val]) -> Result<Vec<Output>> {
        self.import_model(model, inputs, &mut |g, node, operands| g.push(node.op, operands))
    }

    pub(crate) fn import_model(
        &mut self,
        Model { graph, mut outputs, .. }: Model,
        inputs: &[Val],
        rewrite: &mut Rewrite<'_>,
    ) -> Result<Vec<Output>> {
        self.import_graph(graph, inputs, rewrite)?.rename(&mut outputs);
        Ok(outputs)
    }

    /// Takes the graph apart, so that a forest which nothing else holds can change without a copy.
    pub(crate) fn import_graph(
        &mut self,
        graph: Graph,
        inputs: &[Val],
        rewrite: &mut Rewrite<'_>,
    ) -> Result<Renaming> {
        let mut renaming = Renaming::new(&graph, inputs)?;
        renaming.carry(&graph.means, graph.inputs.iter().copied(), self);
        for node in graph.nodes.into_iter().filter(|node| !matches!(node.op, Op::Input(_))) {
            let (old, operands) = (node.results(), renaming.all(&node.operands));
            let again = node.results();
            renaming.set(old, rewrite(self, node, &operands)?);
            renaming.carry(&graph.means, again, self);
        }
        Ok(renaming)
    }
}

impl Subgraph {
    /// A builder with the same inputs.
    pub(crate) fn builder(&self) -> Result<(Builder, Vec<Val>)> {
        let builder = Builder::over(&self.graph.types_of(&self.graph.inputs))?;
        let inputs = builder.inputs().to_vec();
        Ok((builder, inputs))
    }

    /// A copy in which each node is what `rewrite` makes of it.
    pub(crate) fn rewritten(self, rewrite: &mut Rewrite<'_>) -> Result<Self> {
        let (mut builder, inputs) = self.builder()?;
        let results = builder.import_graph(self.graph, &inputs, rewrite)?.all(&self.results);
        Ok(builder.into_subgraph(results))
    }
}
