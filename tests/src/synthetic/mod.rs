//! Writes random forests of any size and shape in every format, with no trainer.
//!
//! A file holds each per-node field that its trainer writes, since memory is judged by its size.

mod boosters;
mod h2o;
mod onnx;
pub mod pmml;

use fastrand::Rng;

pub use self::boosters::{catboost, lightgbm, xgboost_json, xgboost_ubjson};
pub use self::h2o::{mojo, mojo_entries, pojo};
pub use self::onnx::{Message, onnx};

/// The number of features of every forest.
pub const FEATURES: usize = 20;

/// Writes a regression that adds up these trees.
pub type Writer = fn(&[Tree]) -> Vec<u8>;

/// Each format, by the name that users see.
pub const WRITERS: [(&str, Writer); 7] = [
    ("h2o-mojo", mojo),
    ("h2o-pojo", pojo),
    ("xgboost-json", xgboost_json),
    ("xgboost-ubjson", xgboost_ubjson),
    ("lightgbm-text", lightgbm),
    ("catboost-json", catboost),
    ("onnx", onnx),
];

/// Nodes are numbered from the root, all splits before all leaves.
pub struct Tree {
    /// The left and the right child of each split.
    children: Vec<[usize; 2]>,
    /// For each node, its feature.
    features: Vec<usize>,
    /// For each node, a threshold or a leaf's value, between 0 and 1.
    numbers: Vec<f64>,
}

impl Tree {
    /// A tree whose splits have these children. They need not make sense.
    pub fn new(children: Vec<[usize; 2]>, seed: u64) -> Self {
        let (nodes, mut random) = (0..2 * children.len() + 1, Rng::with_seed(seed));
        let features = nodes.clone().map(|_| random.usize(..FEATURES)).collect();
        let numbers = nodes.map(|_| f64::from(random.u32(1..10_000_000)) / 1e7).collect();
        Self { children, features, numbers }
    }

    /// A tree that leans to one side, with a leaf at every depth.
    pub fn chain(depth: usize) -> Self {
        Self::new((0..depth).map(|split| [2 * depth - split, split + 1]).collect(), 0)
    }

    /// The value of the leaf that a row of zeros reaches.
    pub fn leftmost_value(&self) -> f64 {
        let path = std::iter::successors(Some(0), |&node| Some(self.children.get(node)?[0]));
        self.numbers[path.last().unwrap_or(0)]
    }

    fn splits(&self) -> usize {
        self.children.len()
    }

    fn nodes(&self) -> std::ops::Range<usize> {
        0..self.numbers.len()
    }

    /// A count of training rows, which halves at each level of a complete tree.
    fn weight(&self, node: usize) -> usize {
        (10 * (self.splits() + 1)) >> (node + 1).ilog2()
    }
}

/// The file of one [`Tree::chain`]. Unlike the readers, the writers recurse, and need a deep stack.
pub fn deep(write: Writer, depth: usize) -> Vec<u8> {
    let thread = std::thread::Builder::new().stack_size((1 << 20) + (depth << 12));
    thread.spawn(move || write(&[Tree::chain(depth)])).expect("a thread").join().expect("a file")
}

/// So many complete trees of one depth.
pub fn forest(trees: usize, depth: u32) -> Vec<Tree> {
    let children = || (0..(1 << depth) - 1).map(|split| [2 * split + 1, 2 * split + 2]).collect();
    (0..trees).map(|seed| Tree::new(children(), seed as u64)).collect()
}
