//! What R's tree models share. Each becomes a model of its own, which the frame's columns are fed to.

use scoredata_model::error::{Error, Result, quote};
use scoredata_model::kernels::Unary;
use scoredata_model::{Builder, Feature, FeatureKind, ForestBuilder, Leaf, LeafValue, LevelSet};
use scoredata_model::{Origin, Output, Precision, Rule, Schema, TreeNode, Val, limits};

use crate::r::frame::{Column, Factor, Reader};

/// A column that trees split on.
#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub value: Val,
    /// The number of levels, if splits name sets of them.
    pub levels: Option<usize>,
}

impl Slot {
    pub fn number(value: Val) -> Self {
        Self { value, levels: None }
    }

    pub fn levels(r: &mut Reader, factor: &Factor) -> Result<Self> {
        let count = factor.levels.len();
        Ok(Self { value: r.g.apply(factor.code, Unary::to_code(count))?, levels: Some(count) })
    }

    /// A factor whose sets of levels are [packed](packed_levels), and whose levels the file lacks.
    pub fn unnamed(r: &mut Reader, name: &str, column: &Column) -> Result<Self> {
        let count = u64::BITS as usize;
        let value = r.unnamed(column, count).ok_or_else(|| {
            let what = format_args!("the factor {} without its levels", quote(name));
            Error::unsupported(what, "make it a factor before the model is fitted")
        })?;
        Ok(Self { value, levels: Some(count) })
    }

    pub fn at(slots: &[Self], position: usize) -> Result<Self> {
        slots.get(position).copied().ok_or_else(|| Error::malformed("a split has no feature"))
    }
}

/// The last bits of such contrasts depend on R's linear algebra library, and a threshold may lie
/// between two values that differ only there.
pub(super) fn refuse_polynomial_contrasts(r: &Reader) -> Result<()> {
    let what = "a tree model after an ordered factor's polynomial contrasts, whose rounding \
                decides its splits,";
    match r.has_polynomial_contrasts {
        true => Err(Error::unsupported(what, "make the factor unordered, or a number")),
        false => Ok(()),
    }
}

/// Starts a forest with so many sums.
pub(super) fn start(r: &Reader, slots: &[Slot], sums: usize, from: f64) -> Result<ForestBuilder> {
    refuse_polynomial_contrasts(r)?;
    let kind = |slot: &Slot| {
        slot.levels.map_or(FeatureKind::Numeric, |count| FeatureKind::Codes { count })
    };
    let features = slots.iter().map(|slot| Feature::new("", kind(slot))).collect();
    let mut builder =
        ForestBuilder::new(Origin::default(), Schema::new(features, Precision::Double))?;
    for _ in 0..limits::CLASSES.check(sums)? {
        builder.add_sum(from, Precision::Double)?;
    }
    Ok(builder)
}

/// Adds the forest to the reader's graph, with what `output` makes of its sums.
pub(super) fn finish(
    r: &mut Reader,
    (builder, slots): (ForestBuilder, &[Slot]),
    output: impl FnOnce(&mut Builder, Vec<Val>) -> Result<Output>,
) -> Result<Output> {
    let (mut g, sums) = builder.finish()?;
    let output = output(&mut g, sums)?;
    let inputs: Vec<_> = slots.iter().map(|slot| slot.value).collect();
    r.g.import(g.finish(vec![output])?, &inputs)?.pop().ok_or_else(Output::misfit)
}

/// The output of a forest that averages its trees: a value, or a share for each class.
pub(super) fn mean(g: &mut Builder, labels: Vec<String>, sums: Vec<Val>) -> Result<Output> {
    let means = sums.into_iter().map(|sum| g.per_round(sum)).collect::<Result<_>>()?;
    g.output(labels, means)
}

pub(super) fn leaf<Key>(number: usize, value: LeafValue, weight: Option<f64>) -> TreeNode<Key> {
    TreeNode::Leaf(Leaf { number: number as i32, value, weight })
}

/// Makes the leaves of trees that each vote for one class.
pub(super) struct Ballots {
    classes: usize,
    values: usize,
}

impl Ballots {
    pub fn new(classes: usize) -> Self {
        Self { classes, values: 0 }
    }

    pub fn vote(&mut self, class: Option<usize>) -> Result<LeafValue> {
        let class = class.filter(|&it| it < self.classes).ok_or_else(Output::misfit)?;
        self.values = limits::LEAF_VALUES.check(self.values + self.classes)?;
        Ok(LeafValue::Many((0..self.classes).map(|it| f64::from(it == class)).collect()))
    }
}

/// The levels whose bits are set in a whole number.
pub(super) fn packed_levels(number: f64) -> Result<LevelSet> {
    match number as u64 {
        bits if bits as f64 == number => Ok(LevelSet::from_words(&[bits])),
        _ => Err(Error::malformed("a split's set of levels is no whole number")),
    }
}

/// The rule that sends every value left, so that only NA can go right.
pub(super) fn any_value() -> Rule {
    Rule::AtMost(f64::INFINITY)
}
