//! The graph: a list of nodes, each after the nodes that it reads, and the values that they
//! produce.

mod check;
mod curve;
mod plain;
mod reach;

use std::sync::Arc;

use foldhash::HashMap;

pub use self::check::{Check, Concern, Gap};
pub use self::curve::Curve;
pub use self::plain::Failure;
use crate::error::Result;
use crate::forest::Forest;
use crate::kernels::{Kernel, Params, Shape, Site};
use crate::lane::{Precision, Type};
use crate::limits;

/// One result of a node, which is a column of lanes. Values are numbered in the nodes' order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Val(pub(crate) u32);

impl Val {
    /// Its number in its graph.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// What a node does with its operands.
#[derive(Clone, Debug)]
pub enum Op {
    /// It gives the input at this position.
    Input(usize),
    /// It gives the same lane to every row.
    Const(f64, Type),
    /// It calls a kernel.
    Call(&'static Kernel, Params),
    /// It gives nothing, but a row fails unless its one operand passes.
    Require(Check),
    /// It gives a linear function of them.
    Linear(Arc<Linear>),
    /// It gives a forest's sums, and then the number of its rounds, which is at least 1.
    Forest(Arc<Forest>),
    /// It gives the results of the branch whose position is the first operand, or else NULL. The
    /// other operands are the inputs of each branch, whose checks count only for its own rows.
    Switch(Arc<Vec<Subgraph>>),
}

/// Operands times their weights, added up in their order, and then a constant.
#[derive(Clone, Debug)]
pub struct Linear {
    /// One for each operand.
    pub weights: Vec<f64>,
    /// The last term.
    pub constant: f64,
    /// The total is rounded to this after each term, as BLAS does with a fused multiply-add.
    pub precision: Precision,
    /// Whether a float64 product is added before it is rounded, as a float32 one always is.
    pub is_fused: bool,
}

/// An operation with its operands.
#[derive(Clone, Debug)]
pub struct Node {
    /// What it does.
    pub op: Op,
    /// Results of earlier nodes.
    pub operands: Box<[Val]>,
    pub(crate) first: u32,
    pub(crate) count: u32,
}

/// What a graph takes, in the units of the [`limits`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Size {
    pub(crate) numbers: usize,
    pub(crate) trees: usize,
    pub(crate) tree_nodes: usize,
}

/// A typed graph, which a [`Builder`](crate::Builder) makes.
#[derive(Clone, Debug, Default)]
pub struct Graph {
    pub(crate) nodes: Vec<Node>,
    /// Each value's node and type.
    pub(crate) values: Vec<(u32, Type)>,
    pub(crate) inputs: Vec<Val>,
    pub(crate) size: Size,
    /// The means of some values over the training rows that had them. No score depends on these.
    pub(crate) means: HashMap<Val, f64>,
}

/// A graph with the values that are asked of it.
#[derive(Clone, Debug, Default)]
pub struct Subgraph {
    /// The graph.
    pub graph: Graph,
    /// Some of its values.
    pub results: Vec<Val>,
}

impl Op {
    /// Whether this operation, or one in its branches, passes a test.
    pub fn any(&self, test: &dyn Fn(&Self) -> bool) -> bool {
        let Self::Switch(branches) = self else { return test(self) };
        branches.iter().flat_map(|branch| &branch.graph.nodes).any(|node| node.op.any(test))
    }

    /// Whether it is a forest.
    pub fn is_forest(&self) -> bool {
        matches!(self, Self::Forest(_))
    }
}

impl Linear {
    /// The result for one row.
    #[inline]
    pub fn of(&self, operands: impl Iterator<Item = f64>) -> f64 {
        let pairs = operands.zip(&self.weights);
        // Adding to -0 changes no number, not even the sign of a zero.
        if self.is_fused {
            return pairs.fold(-0.0, |total, (x, &weight)| x.mul_add(weight, total))
                + self.constant;
        }
        let terms = pairs.map(|(x, weight)| x * weight);
        match self.precision {
            Precision::Double => terms.fold(-0.0, |total, term| total + term) + self.constant,
            single => (terms.chain([self.constant])).fold(-0.0, |sum, it| single.round(sum + it)),
        }
    }
}

impl Node {
    /// The values that it gives.
    pub fn results(&self) -> impl DoubleEndedIterator<Item = Val> + ExactSizeIterator + use<> {
        (self.first..self.first + self.count).map(Val)
    }
}

impl Size {
    /// Adds to the size, unless that would pass a limit.
    pub fn add(&mut self, more: Self) -> Result<()> {
        self.numbers = limits::GRAPH_NUMBERS.check(self.numbers.saturating_add(more.numbers))?;
        self.trees = limits::TREES.check(self.trees + more.trees)?;
        self.tree_nodes = limits::NODES.check(self.tree_nodes + more.tree_nodes)?;
        Ok(())
    }

    /// The size without that of the trees.
    pub fn without_trees(self) -> Self {
        Self { numbers: self.numbers, ..Self::default() }
    }
}

impl Graph {
    /// The nodes, each after those that it reads.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// The number of values.
    pub fn value_count(&self) -> usize {
        self.values.len()
    }

    /// The value of each input.
    pub fn inputs(&self) -> &[Val] {
        &self.inputs
    }

    /// What the graph takes.
    pub fn size(&self) -> Size {
        self.size
    }

    /// The node that gives a value.
    pub fn node_of(&self, value: Val) -> &Node {
        &self.nodes[self.values[value.index()].0 as usize]
    }

    /// The type of a value.
    pub fn type_of(&self, value: Val) -> Type {
        self.values[value.index()].1
    }

    /// The types of some values.
    pub fn types_of(&self, values: &[Val]) -> Vec<Type> {
        values.iter().map(|&value| self.type_of(value)).collect()
    }

    /// A value's lane, if it is the same in every row.
    pub fn constant(&self, value: Val) -> Option<f64> {
        if let Op::Const(lane, _) = self.node_of(value).op { Some(lane) } else { None }
    }

    /// The position of the input that a value is, if it is one.
    pub fn input(&self, value: Val) -> Option<usize> {
        if let Op::Input(position) = self.node_of(value).op { Some(position) } else { None }
    }

    /// A value's mean in training, if the file holds it.
    pub fn mean(&self, value: Val) -> Option<f64> {
        self.means.get(&value).copied()
    }

    /// Notes a value's mean in training, unless it has one.
    pub(crate) fn note_mean(&mut self, value: Val, mean: f64) {
        if mean.is_finite() {
            self.means.entry(value).or_insert(mean);
        }
    }

    /// The shape of a node that calls a kernel.
    pub fn shape(&self, node: &Node) -> Shape {
        let Op::Call(kernel, params) = &node.op else { return Shape::Other };
        let constants: Vec<_> = node.operands.iter().map(|&it| self.constant(it)).collect();
        kernel.shape(Site { params, types: &self.types_of(&node.operands), constants: &constants })
    }

    /// All forests in their order, with those of the branches.
    pub fn forests(&self) -> Vec<&Arc<Forest>> {
        let of_node = |node| match node {
            &Node { op: Op::Forest(ref forest), .. } => vec![forest],
            Node { op: Op::Switch(all), .. } => {
                all.iter().flat_map(|it| it.graph.forests()).collect()
            }
            _ => Vec::new(),
        };
        self.nodes.iter().flat_map(of_node).collect()
    }

    /// The same, for a change that leaves their slots and sums as they are.
    pub(crate) fn forests_mut(&mut self) -> Vec<&mut Forest> {
        let mut forests = Vec::new();
        for node in &mut self.nodes {
            match &mut node.op {
                Op::Forest(forest) => forests.push(Arc::make_mut(forest)),
                Op::Switch(branches) => {
                    let graphs = Arc::make_mut(branches).iter_mut().map(|it| &mut it.graph);
                    forests.extend(graphs.flat_map(Self::forests_mut));
                }
                _ => {}
            }
        }
        forests
    }
}
