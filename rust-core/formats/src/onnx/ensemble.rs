//! A tree ensemble of the graph, as a member of the model.

use super::cells::Cells;
use super::flow::Operation;
use super::forest::Forest;
use super::operator::Operator;
use super::tensor::{Cell, Kind, Tensor};
use super::{output, tree};
use scoredata_model::error::{Error, Result};
use scoredata_model::{
    Check, Feature, FeatureKind, Gap, Member, ModelBuilder, Precision, Schema, Step, Target,
};

pub(super) const NAMES: [&str; 3] =
    ["TreeEnsembleRegressor", "TreeEnsembleClassifier", "TreeEnsemble"];
const NO_NULL: &str = "skl2onnx did not keep the side on which scikit-learn sends a missing value";

/// An ensemble is added only once its use is known: its sums are either the model's own, or a
/// later node's input.
pub(super) struct Ensemble<'a> {
    pub operator: Operator<'a>,
    pub input: Tensor<'a>,
    pub is_from_skl2onnx: bool,
    /// Its results, once they are slots.
    pub staged: Option<Vec<usize>>,
}

impl<'a> Ensemble<'a> {
    /// Adds the trees, and returns their outputs.
    pub fn add(&self, after: &[Operation], cells: &mut Cells<'a>) -> Result<Vec<Target>> {
        let forest = Forest::read(self.operator)?;
        let is_double = self.input.kind == Kind::Double;
        let precision = if is_double { Precision::Double } else { Precision::Single };
        let source = |cell: &Cell<'a>| match (cell, self.input.kind) {
            (&Cell::Rounded(slot), _) | (&Cell::Slot(slot), Kind::Integer) => {
                Ok((slot, Precision::Single))
            }
            _ => Ok((cells.slot(cell)?, Precision::Double)),
        };
        let (slots, precisions): (Vec<_>, Vec<_>) =
            self.input.cells.iter().map(source).collect::<Result<_>>()?;
        let mut is_read = vec![false; slots.len()];
        for node in forest.splits() {
            *is_read.get_mut(forest.columns[node] as usize).ok_or_else(|| {
                Error::malformed("a split reads a feature that the input lacks")
            })? = true;
        }
        // Histogram boosting is converted with its sides; forests and plain boosting are not.
        if self.is_from_skl2onnx && !forest.splits().any(|it| forest.missing_is_true(it)) {
            for (&slot, _) in slots.iter().zip(is_read).filter(|it| it.1) {
                if let Some(feature) = cells.assembly.feature_mut(slot) {
                    feature.refuses_null = Some(NO_NULL);
                    continue;
                }
                let step = "a forest from skl2onnx".into();
                cells.assembly.require(Check {
                    slot,
                    range: Check::ANY,
                    gap: Gap::Optional,
                    step,
                })?;
            }
        }

        let (targets, sums) = output::read(self.operator, &forest, precision, after)?;
        let features = slots.iter().map(|_| Feature::new("", FeatureKind::Numeric)).collect();
        let mut builder =
            ModelBuilder::new(super::origin(self.operator), Schema::new(features, precision))?;
        for _ in 0..sums {
            builder.add_sum(0.0, precision)?;
        }
        // The file tells neither rounds, nor whether its leaves were divided by the number of trees.
        builder.set_needs_all_rounds();
        tree::add_all(&mut builder, &forest, &precisions)?;
        cells.assembly.add_member(builder.finish_several(targets)?, &slots)
    }

    /// The results as a tensor that any node can read.
    pub fn tensor(&mut self, after: &[Operation], cells: &mut Cells<'a>) -> Result<Tensor<'a>> {
        let slots = match self.staged.take() {
            Some(slots) => slots,
            None => {
                let member = |Target { sums, output, .. }| Member {
                    sums,
                    steps: [output.margin, output.link].concat(),
                };
                let members = self.add(&[], cells)?.into_iter().map(member).collect();
                cells.assembly.stage(0, vec![Step::Each(members)])?.collect()
            }
        };
        let is_double = self.operator.name == "TreeEnsemble" && self.input.kind == Kind::Double;
        let kind = if is_double { Kind::Double } else { Kind::Float };
        let all = self.staged.insert(slots).iter().map(|&slot| super::cells::result(kind, slot));
        after.iter().try_fold(Tensor::row(kind, all.collect()), |tensor, operation| {
            cells.each(&tensor, &operation.maps())
        })
    }
}
