//! A tree ensemble of the graph, as a member of the model.

use scoredata_model::error::{Error, Result};
use scoredata_model::{
    Check, Feature, FeatureKind, ForestBuilder, Gap, Output, Precision, Schema, Val,
};

use super::cells::Cells;
use super::flow::Operation;
use super::forest::Forest;
use super::operator::Operator;
use super::output::Ending;
use super::tensor::{Cell, Kind, Tensor};
use super::tree;

pub(super) const NAMES: [&str; 3] =
    ["TreeEnsembleRegressor", "TreeEnsembleClassifier", "TreeEnsemble"];
const NO_NULL: &str = "skl2onnx did not keep the side on which scikit-learn sends a missing value";

/// An ensemble is added only once its use is known: its sums are either the model's own, or a
/// later node's input.
pub(super) struct Ensemble<'a> {
    pub operator: Operator<'a>,
    pub input: Tensor<'a>,
    pub is_from_skl2onnx: bool,
    /// Its results, once they are values.
    pub staged: Option<Vec<Val>>,
}

impl<'a> Ensemble<'a> {
    /// Adds the trees, and returns their outputs.
    pub fn add(&self, after: &[Operation], cells: &mut Cells<'a>) -> Result<Vec<Output>> {
        let forest = Forest::read(self.operator)?;
        let is_double = self.input.kind == Kind::Double;
        let precision = if is_double { Precision::Double } else { Precision::Single };
        let source = |cell: &Cell<'a>| match (cell, self.input.kind) {
            (&Cell::Rounded(val), _) | (&Cell::Val(val), Kind::Integer) => {
                Ok((val, Precision::Single))
            }
            _ => Ok((cells.val(cell)?, Precision::Double)),
        };
        let (vals, precisions): (Vec<_>, Vec<_>) =
            self.input.cells.iter().map(source).collect::<Result<_>>()?;
        let mut is_read = vec![false; vals.len()];
        for node in forest.splits() {
            *is_read.get_mut(forest.columns[node] as usize).ok_or_else(|| {
                Error::malformed("a split reads a feature that the input lacks")
            })? = true;
        }
        // Histogram boosting is converted with its sides; forests and plain boosting are not.
        if self.is_from_skl2onnx && !forest.splits().any(|it| forest.missing_is_true(it)) {
            for (&val, _) in vals.iter().zip(is_read).filter(|it| it.1) {
                if let Some(feature) = cells.graph.feature_mut(val) {
                    feature.refuses_null = Some(NO_NULL);
                    continue;
                }
                cells.graph.require(
                    val,
                    Check::new(Check::ANY, Gap::Optional, "a forest from skl2onnx"),
                )?;
            }
        }

        let ending = Ending::read(self.operator, &forest, precision, after)?;
        let features = vals.iter().map(|_| Feature::new("", FeatureKind::Numeric)).collect();
        let mut builder =
            ForestBuilder::new(super::origin(self.operator), Schema::new(features, precision))?;
        for _ in 0..ending.sums {
            builder.add_sum(0.0, precision)?;
        }
        // The file tells neither rounds, nor whether its leaves were divided by the number of trees.
        builder.rounds_mut().are_all_needed = true;
        tree::add_all(&mut builder, &forest, &precisions)?;
        let (mut own, sums) = builder.finish()?;
        let outputs = ending.outputs(&mut own, &sums)?;
        cells.graph.import(own.finish(outputs)?, &vals)
    }

    /// The results as a tensor that any node can read.
    pub fn tensor(&mut self, after: &[Operation], cells: &mut Cells<'a>) -> Result<Tensor<'a>> {
        let vals = match self.staged.take() {
            Some(vals) => vals,
            None => self.add(&[], cells)?.into_iter().flat_map(|output| output.values).collect(),
        };
        let is_double = self.operator.name == "TreeEnsemble" && self.input.kind == Kind::Double;
        let kind = if is_double { Kind::Double } else { Kind::Float };
        let all = self.staged.insert(vals).iter().map(|&val| super::cells::result(kind, val));
        after.iter().try_fold(Tensor::row(kind, all.collect()), |tensor, operation| {
            cells.each(&tensor, &operation.maps())
        })
    }
}
