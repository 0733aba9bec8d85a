//! The one way to make a graph. It checks types, shares equal nodes, folds constants, and charges
//! everything to one budget.
//!
//! ```
//! use scoredata_model::kernels::{LESS, LOG1P};
//! use scoredata_model::{Builder, Feature, FeatureKind, NULL, Origin, Output, Schema};
//!
//! let mut g = Builder::new(Origin::default(), Schema::default())?;
//! let debt = g.add_feature(Feature::new("debt", FeatureKind::Numeric))?;
//! let income = g.add_feature(Feature::new("income", FeatureKind::Numeric))?;
//! let (earns, ratio) = (g.binary(&LESS, 0.0, income)?, g.div(debt, income)?);
//! let ratio = g.case(earns, ratio, NULL)?;
//! let score = g.call(&LOG1P, &[ratio])?;
//! let model = g.finish(vec![Output::regression(score)])?;
//! assert_eq!(model.schema().input_count(), 2);
//! # Ok::<(), scoredata_model::error::Error>(())
//! ```

mod classes;
mod computed;
mod forest;
mod import;
mod member;
mod operations;
#[cfg(test)]
mod tests;
mod trees;

use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::HashMap;

pub use self::forest::ForestBuilder;
pub(crate) use self::import::{Renaming, UNSET};
pub use self::operations::IntoVal;
pub use self::trees::{Leaf, LeafValue, TreeNode, TreePlan};
use crate::error::{Error, Result};
use crate::forest::Forest;
use crate::graph::{Curve, Graph, Node, Op, Size, Subgraph, Val};
use crate::kernels::{Body, INDICATOR, Shape, Site, TO_F32};
use crate::lane::Type;
use crate::limits;
use crate::model::{Model, Origin};
use crate::output::Output;
use crate::schema::{Feature, FeatureKind, Schema};
use crate::texts::TextTable;

/// What a node and a feature take besides their operands and names, in numbers of eight bytes.
const NODE_NUMBERS: usize = 16;
const FEATURE_NUMBERS: usize = 24;

/// A model in the making.
#[derive(Debug, Default)]
pub struct Builder {
    pub(crate) origin: Origin,
    pub(crate) schema: Schema,
    pub(crate) graph: Graph,
    pub(crate) offset_rule: Option<crate::forest::OffsetRule>,
    /// The nodes that can be shared, by their hashes.
    known: HashMap<u64, u32>,
}

impl Builder {
    /// Starts from the raw columns, to which more can be added.
    pub fn new(origin: Origin, schema: Schema) -> Result<Self> {
        let types: Vec<_> = schema.inputs().map(Feature::lane_type).collect();
        let mut builder = Self { origin, ..Self::over(&types)? };
        builder.spend(FEATURE_NUMBERS * types.len())?;
        Ok(Self { schema, ..builder })
    }

    /// Starts a graph that is no model, such as a branch, from the types of its inputs.
    pub fn over(types: &[Type]) -> Result<Self> {
        let mut builder = Self::default();
        types.iter().try_for_each(|&it| builder.add_input(it).map(drop))?;
        Ok(builder)
    }

    /// The raw columns.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// The schema, for facts that change no input.
    pub fn schema_mut(&mut self) -> &mut Schema {
        &mut self.schema
    }

    /// Where the model came from, for a reader that learns it on the way.
    pub fn origin_mut(&mut self) -> &mut Origin {
        &mut self.origin
    }

    /// The value of each input.
    pub fn inputs(&self) -> &[Val] {
        &self.graph.inputs
    }

    /// The value of the offset, if the schema has one.
    pub fn offset(&self) -> Option<Val> {
        self.schema.offset_position().map(|position| self.graph.inputs[position])
    }

    /// Adds a raw column to a schema that has only features.
    pub fn add_feature(&mut self, feature: Feature) -> Result<Val> {
        assert_eq!(self.graph.inputs.len(), self.schema.features.len(), "features come first");
        self.spend(FEATURE_NUMBERS)?;
        self.spend_name(&feature.name)?;
        let value = self.add_input(feature.lane_type())?;
        self.schema.features.push(feature);
        Ok(value)
    }

    /// The position of the feature that a value is, if it is one.
    pub fn feature_position(&self, value: Val) -> Option<usize> {
        self.graph.input(value).filter(|&position| position < self.schema.features.len())
    }

    /// The feature that a value is, if it is one. A pickle seldom says what a raw column holds, so
    /// its kind may change among those of numbers and levels, and its levels may grow.
    pub fn feature_mut(&mut self, value: Val) -> Option<&mut Feature> {
        self.feature_position(value).map(|position| &mut self.schema.features[position])
    }

    /// The type of a value.
    pub fn type_of(&self, value: Val) -> Type {
        match self.feature_position(value) {
            Some(position) => self.schema.features[position].lane_type(),
            None => self.graph.type_of(value),
        }
    }

    /// A value as a function of the numeric raw column `raw`, if it is one.
    pub fn function_of(&self, value: Val, raw: Val) -> Option<Curve> {
        self.graph.curve(value).filter(|it| it.root == raw && self.type_of(raw) == Type::F64)
    }

    /// The value beside 0 of an indicator that has at most been scaled.
    pub fn height_of_indicator(&self, mut value: Val) -> Option<f64> {
        let mut height = 1.0;
        loop {
            let node = self.graph.node_of(value);
            match (&node.op, self.graph.shape(node)) {
                (Op::Call(kernel, _), _) if *kernel == &INDICATOR => return Some(height),
                (_, Shape::Affine { scales: [scale, 0.0], shift: 0.0 }) => height *= scale,
                (_, Shape::Rounding) => {}
                _ => return None,
            }
            value = node.operands[0];
        }
    }

    /// Notes a value's mean over the training rows, from which explanations measure it.
    pub fn note_mean(&mut self, value: Val, mean: f64) {
        self.graph.note_mean(value, mean);
    }

    /// Charges the budget for memory that a reader holds, in numbers of eight bytes.
    pub fn spend(&mut self, numbers: usize) -> Result<()> {
        self.spend_size(Size { numbers, ..Size::default() })
    }

    /// Charges it for a name, which is copied a few times on its way.
    pub fn spend_name(&mut self, name: &str) -> Result<()> {
        self.spend(name.len() / 2)
    }

    /// Charges it for another graph.
    pub fn spend_size(&mut self, size: Size) -> Result<()> {
        self.graph.size.add(size)
    }

    /// Adds a node, unless an equal one or a constant serves, and returns its results.
    pub fn push(&mut self, op: Op, operands: &[Val]) -> Result<Vec<Val>> {
        let constants: Vec<_> = operands.iter().map(|&it| self.graph.constant(it)).collect();
        let types: Vec<_> = operands.iter().map(|&operand| self.type_of(operand)).collect();
        let results = signature(&op, &types, &constants).ok_or_else(|| misfit(&op, &types))?;
        let lanes: Option<Vec<f64>> = constants.into_iter().collect();
        let mut folded = vec![0.0; results.len()];
        match (&op, lanes) {
            (Op::Call(kernel, _), _) if *kernel == &TO_F32 && types == [Type::F32] => {
                return Ok(operands.to_vec());
            }
            (Op::Call(kernel, params), Some(lanes)) if !matches!(kernel.body, Body::Text(_)) => {
                kernel.evaluate(params, (&lanes, &types), &mut TextTable::default(), &mut folded);
            }
            (Op::Linear(linear), Some(lanes)) => folded[0] = linear.of(lanes.into_iter()),
            (Op::Require(check), Some(lanes)) if !check.fails(lanes[0]) => {}
            _ => return self.share(op, operands, &results),
        }
        folded.into_iter().zip(results).map(|(lane, of)| self.typed_constant(lane, of)).collect()
    }

    /// A lane of any type but text, in every row.
    pub fn typed_constant(&mut self, lane: f64, of: Type) -> Result<Val> {
        Ok(self.share(Op::Const(lane, of), &[], &[of])?[0])
    }

    /// Completes a graph that is no model.
    pub fn into_subgraph(self, results: Vec<Val>) -> Subgraph {
        Subgraph { graph: self.graph, results }
    }

    /// Completes the model. A lone output is named `score`.
    pub fn finish(mut self, mut outputs: Vec<Output>) -> Result<Model> {
        if self.schema.features.is_empty() {
            return Err(Error::malformed("it has no features"));
        }
        for (feature, input) in self.schema.inputs().zip(&self.graph.inputs) {
            self.graph.values[input.index()].1 = feature.lane_type();
            check_levels(feature)?;
        }
        limits::CLASSES.check(outputs.len())?;
        outputs.iter().try_for_each(Output::check)?;
        match &mut outputs[..] {
            [] => return Err(Error::malformed("it predicts nothing")),
            [only] => only.name = "score".into(),
            _ => {}
        }
        // The option `trees` applies only to a lone forest.
        if self.graph.forests().len() > 1 {
            self.graph.forests_mut().into_iter().try_for_each(Forest::settle_rounds)?;
        }
        let Self { origin, schema, graph, offset_rule, .. } = self;
        Ok(Model { origin, fingerprint: String::new(), schema, graph, outputs, offset_rule })
    }

    fn add_input(&mut self, of: Type) -> Result<Val> {
        let position = limits::FEATURES.check(self.graph.inputs.len() + 1)? - 1;
        let value = self.share(Op::Input(position), &[], &[of])?[0];
        self.graph.inputs.push(value);
        Ok(value)
    }

    fn share(&mut self, op: Op, operands: &[Val], results: &[Type]) -> Result<Vec<Val>> {
        let hash = self.hash(&op, operands);
        if let Some(&known) = hash.and_then(|hash| self.known.get(&hash))
            && let node = &self.graph.nodes[known as usize]
            && *node.operands == *operands
            && are_same(&node.op, &op)
        {
            return Ok(node.results().collect());
        }
        self.spend(NODE_NUMBERS + 2 * (operands.len() + results.len()))?;
        self.spend_on(&op)?;
        let (position, first) = (self.graph.nodes.len() as u32, self.graph.values.len() as u32);
        let node = Node { op, operands: operands.into(), first, count: results.len() as u32 };
        let values = node.results().collect();
        self.known.extend(hash.map(|hash| (hash, position)));
        self.graph.values.extend(results.iter().map(|&of| (position, of)));
        self.graph.nodes.push(node);
        Ok(values)
    }

    fn spend_on(&mut self, op: &Op) -> Result<()> {
        match op {
            Op::Call(_, params) => self.spend(params.0.as_ref().map_or(0, |data| data.size())),
            Op::Require(check) => self.spend(check.step.len() / 8),
            Op::Forest(forest) => {
                let (trees, tree_nodes) = (forest.trees().len(), forest.node_count());
                self.spend_size(Size { numbers: 0, trees, tree_nodes })
            }
            Op::Switch(all) => all.iter().try_for_each(|it| self.spend_size(it.graph.size)),
            _ => Ok(()),
        }
    }

    fn hash(&self, op: &Op, operands: &[Val]) -> Option<u64> {
        let mut hasher = self.known.hasher().build_hasher();
        match op {
            Op::Const(lane, of) => (lane.to_bits(), of).hash(&mut hasher),
            Op::Call(kernel, params) => (kernel.name, params.address()).hash(&mut hasher),
            Op::Require(it) => {
                (it.range.map(f64::to_bits), it.gap as u8, &it.step).hash(&mut hasher)
            }
            _ => return None,
        }
        operands.hash(&mut hasher);
        Some(hasher.finish())
    }
}

fn check_levels(feature: &Feature) -> Result<()> {
    match (feature.lane_type(), &feature.kind) {
        (Type::Code(count), _) => limits::LEVELS.check(count).map(drop),
        (_, FeatureKind::Levels(levels)) => limits::LEVELS.check(levels.len()).map(drop),
        _ => Ok(()),
    }
}

fn are_same(first: &Op, second: &Op) -> bool {
    match (first, second) {
        (Op::Const(a, of_a), Op::Const(b, of_b)) => (a.to_bits(), of_a) == (b.to_bits(), of_b),
        (Op::Call(a, of_a), Op::Call(b, of_b)) => a == b && of_a.address() == of_b.address(),
        (Op::Require(a), Op::Require(b)) => a == b,
        _ => false,
    }
}

/// The types of a node's results, unless its operands do not suit it.
fn signature(op: &Op, types: &[Type], constants: &[Option<f64>]) -> Option<Vec<Type>> {
    match op {
        Op::Input(_) => None,
        Op::Const(_, of) => types.is_empty().then(|| vec![*of]),
        Op::Call(kernel, params) => {
            kernel.signature(Site { params, types, constants }).map(|(of, count)| vec![of; count])
        }
        Op::Require(_) => (types.len() == 1).then(Vec::new),
        Op::Linear(linear) => {
            let suits =
                types.len() == linear.weights.len() && types.iter().all(|it| it.is_number());
            suits.then(|| vec![linear.precision.lane_type()])
        }
        Op::Forest(forest) => {
            let suits = types.len() == forest.slot_count() && !types.contains(&Type::Text);
            let sums = forest.sums().iter().map(|sum| sum.precision.lane_type());
            suits.then(|| sums.chain([Type::F64]).collect())
        }
        Op::Switch(branches) => {
            let inputs = types.split_first().filter(|(choice, _)| choice.is_whole())?.1;
            let mut all = branches.iter().map(|it| {
                let suits = it.graph.inputs.len() == inputs.len();
                suits.then(|| it.graph.types_of(&it.results))
            });
            let first = all.next()??;
            all.try_fold(first, |all, own| {
                let own = own.filter(|own| own.len() == all.len())?;
                all.into_iter().zip(own).map(|(a, b)| a.with(b)).collect()
            })
        }
    }
}

fn misfit(op: &Op, types: &[Type]) -> Error {
    let name = match op {
        Op::Call(kernel, _) => kernel.name,
        _ => "a step",
    };
    Error::malformed(format!("{name} does not suit the {} values that it is given", types.len()))
}
