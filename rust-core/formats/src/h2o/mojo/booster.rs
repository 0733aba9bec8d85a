//! H2O-XGBoost: a booster in XGBoost's old binary format, over one-hot encoded categories.
//!
//! H2O scores it with a Java predictor of its own, which this follows where the two differ.

use std::iter::repeat_n;

use super::super::columns::{Content, Source};
use super::super::forest::{Forest, RawSplit, Test, View, leaf};
use super::super::output::Arithmetic;
use super::super::unsupported_algorithm;
use super::archive::Archive;
use super::manifest::{Manifest, bad_setting};
use crate::bytes::Bytes;
use crate::xgboost::binary::{Booster, Tree};
use scoredata_model::error::{Error, Result, quote};
use scoredata_model::limits;
use scoredata_model::{Precision, Step, TreePlan};

/// The largest float64 that rounds to a float32 zero.
const SINGLE_ZERO: f64 = f32::from_bits(1) as f64 / 2.0;

const DEFAULT_LEFT: u32 = 1 << 31;

/// Covers that replace a tree's own, where H2O has recounted them.
type Covers<'a> = &'a [[u8; 8]];

pub fn add(
    archive: &mut Archive,
    manifest: &Manifest,
    sources: &[Source],
    has_offset: bool,
    forest: &mut Forest,
) -> Result<Arithmetic> {
    if has_offset != manifest.flag("has_offset")? {
        return Err(Error::unsupported(
            "an XGBoost model with an offset, from a release whose MOJO cannot apply it,",
            "train it again with H2O 3.30 or later",
        ));
    }
    let file = archive.bytes(&manifest.path("boosterBytes"), limits::FILE_BYTES)?;
    let weights_path = manifest.path("auxNodeWeights");
    let has_weights = archive.contains(&weights_path);
    let weights =
        has_weights.then(|| archive.bytes(&weights_path, limits::FILE_BYTES)).transpose()?;
    let booster = Booster::parse(&file)?;
    if !matches!(booster.kind, b"gbtree" | b"dart") {
        return Err(unsupported_algorithm(&String::from_utf8_lossy(booster.kind)));
    }
    let covers = weights.as_deref().map(|it| recounted(it, booster.trees.len())).transpose()?;

    let classes = manifest.classes()?;
    let (mut arithmetic, base) = booster.arithmetic_in_h2o(classes)?;
    let width = if classes == 2 { 1 } else { classes };
    // A node's cover is a sum of second derivatives, which count rows only while they are equal.
    if !matches!(booster.objective, b"reg:linear" | b"reg:squarederror") {
        forest.builder.set_counting_rounds(usize::from(classes > 1));
    }
    let start = match booster.version {
        // An offset replaces the base score.
        _ if has_offset => {
            arithmetic.margin = vec![Step::AddOffset(Precision::Double), Step::ToSingle];
            0.0
        }
        version if version < (1, 3) => {
            arithmetic.margin = vec![Step::Add(vec![base; width]), Step::ToSingle];
            0.0
        }
        _ => base,
    };
    let sums = forest.add_sums(repeat_n(start, width), Precision::Single)?;

    let columns = OneHot::new(manifest, sources)?;
    let mut grown = vec![0; width];
    for (position, (tree, group)) in booster.trees.iter().zip(booster.groups).enumerate() {
        let group = u32::from_le_bytes(*group) as usize;
        let count = grown.get_mut(group).ok_or_else(|| Error::malformed("a tree has no class"))?;
        let round = std::mem::replace(count, *count + 1);
        // H2O's predictor looks a weight up by the round, where XGBoost takes the tree's position.
        let scale = booster.scales.map_or(1.0, |scales| f32::from_le_bytes(scales[round]));
        let plan = TreePlan { sum: sums.start + group, round, most_nodes: tree.nodes.len() };
        tree.add_to(forest, plan, &columns, scale, covers.as_ref().map(|it| it[position]))?;
    }
    Ok(arithmetic)
}

/// The covers of each of `trees` trees.
fn recounted(weights: &[u8], trees: usize) -> Result<Vec<Covers<'_>>> {
    let mut bytes = Bytes::new(weights);
    bytes.take(4)?; // The number of trees.
    (0..trees).map(|_| bytes.u32().and_then(|size| bytes.records(size as usize))).collect()
}

impl Booster<'_> {
    /// The objective's arithmetic, and the base score as a margin.
    fn arithmetic_in_h2o(&self, classes: usize) -> Result<(Arithmetic, f64)> {
        let base = f64::from(self.base_score);
        let (has_log_link, margin) = match (self.objective, classes) {
            (b"reg:linear" | b"reg:squarederror" | b"rank:pairwise" | b"rank:ndcg", 1)
            | (b"multi:softprob", 3..) => (false, base),
            (b"reg:gamma" | b"reg:tweedie" | b"count:poisson", 1) => (true, libm::log(base)),
            (b"binary:logistic", 2) => (false, -libm::log(f64::from(1.0 / self.base_score - 1.0))),
            (other, _) => {
                return Err(Error::unsupported(
                    format_args!("the objective {} with {classes} classes", quote(other)),
                    "train with one of H2O's own distributions",
                ));
            }
        };
        // Before 1.0 the file held the margin itself.
        let margin = if self.version.0 == 0 { base } else { Precision::Single.round(margin) };
        Ok((Arithmetic::xgboost(classes, has_log_link), margin))
    }
}

impl Tree<'_> {
    fn add_to(
        &self,
        forest: &mut Forest,
        plan: TreePlan,
        columns: &OneHot,
        scale: f32,
        recounted: Option<Covers<'_>>,
    ) -> Result<()> {
        forest.add_tree(plan, 0, |splitter, number: i32| {
            let absent = || Error::malformed("a split leads to a node that does not exist");
            let position = number as usize;
            let mut node = Bytes::new(&self.nodes.get(position).ok_or_else(absent)?[4..]);
            let (children, column, value) = ([node.i32()?, node.i32()?], node.u32()?, node.f32()?);
            let cover = match recounted {
                Some(covers) => {
                    f64::from_le_bytes(*covers.get(position).ok_or_else(absent)?) as f32
                }
                None => Bytes::new(&self.statistics[position][4..]).f32()?,
            };
            if children[0] == -1 {
                return Ok(leaf(number, f64::from(scale * value), Some(cover.into())));
            }
            let missing_left = column & DEFAULT_LEFT != 0;
            let (column, view) = columns.find(column & !DEFAULT_LEFT);
            let split = RawSplit { column, test: Test::BelowSingle(value), missing_left };
            Ok(splitter.fork(columns.sources, view, &split)?.node(children, Some(cover.into())))
        })
    }
}

/// The booster's columns: for each category one per level and one for missing, then the numbers.
struct OneHot<'a> {
    sources: &'a [Source],
    /// The first column of each category, and that of the numbers.
    starts: Vec<u32>,
    /// Whether zeros were left out in training, and so count as missing.
    is_sparse: bool,
}

impl<'a> OneHot<'a> {
    fn new(manifest: &Manifest, sources: &'a [Source]) -> Result<Self> {
        let mut starts = vec![0];
        for source in sources {
            let Content::Position(levels) = source.content else { break };
            starts.push(starts[starts.len() - 1] + levels + 1);
        }
        if manifest.list("cat_offsets")?.as_ref() != Some(&starts) {
            return Err(bad_setting("cat_offsets"));
        }
        if !manifest.flag("use_all_factor_levels")? {
            return Err(bad_setting("use_all_factor_levels"));
        }
        Ok(Self { sources, starts, is_sparse: manifest.get("sparse")? })
    }

    /// Which of H2O's columns one of the booster's comes from, and how.
    fn find(&self, column: u32) -> (usize, View) {
        let position = self.starts.partition_point(|&start| start <= column) - 1;
        let within = column - self.starts[position];
        let Some(&end) = self.starts.get(position + 1) else {
            let view = if self.is_sparse { View::Sparse(SINGLE_ZERO) } else { View::Plain };
            return (position + within as usize, view);
        };
        let rest = if self.is_sparse { f64::NAN } else { 0.0 };
        let missing = if column + 1 == end { 1.0 } else { rest };
        (position, View::Indicator { level: within, rest, missing })
    }
}
