//! Spark's decision trees, random forests and boosted trees.

use std::ops::Range;

use super::classifier;
use super::frame::{Filled, Frame};
use super::parquet::{Lists, Table, wrong_column};
use super::stage::{Saved, Stage, absent_param};
use scoredata_model::error::{Error, Result};
use scoredata_model::limits;
use scoredata_model::{
    Check, Derived, Feature, FeatureKind, Leaf, LeafValue, LevelSet, ModelBuilder, Node, Origin,
    Output, Precision, Rule, Schema, Step, Target, TreePlan,
};

const FAMILIES: [&str; 3] = ["DecisionTree", "RandomForest", "GBT"];

/// The nodes of all trees, in any order. A leaf's children are negative.
struct Nodes {
    trees: Vec<f64>,
    ids: Vec<f64>,
    predictions: Vec<f64>,
    /// The weight of each class, or else the count, the sum and the sum of squares.
    statistics: Lists<f64>,
    children: [Vec<f64>; 2],
    features: Vec<f64>,
    /// The categories that go left, or the threshold.
    left: Lists<f64>,
    /// Negative for a split on a number.
    categories: Vec<f64>,
}

pub fn is_one(stage: &Stage) -> bool {
    let task = FAMILIES.iter().find_map(|family| stage.kind().strip_prefix(family));
    matches!(task, Some("ClassificationModel" | "RegressionModel"))
}

pub fn add(
    stage: &Stage,
    origin: Origin,
    saved: &mut Saved<'_>,
    frame: &mut Frame<'_>,
) -> Result<Target> {
    let kind = stage.kind();
    let (is_lone, is_boosted) = (kind.starts_with("DecisionTree"), kind.starts_with("GBT"));
    let is_classifier = kind.ends_with("ClassificationModel");
    let nodes = saved.table(stage, "data", |table| Nodes::read(table, is_lone))?;
    let width =
        limits::FEATURES.check(stage.num_features.ok_or_else(|| absent_param("numFeatures"))?)?;
    let classes = match is_classifier && !is_boosted {
        true => {
            Some(stage.num_classes.filter(|&it| it > 1).ok_or_else(|| absent_param("numClasses"))?)
        }
        false => None,
    };
    let mut builder = ModelBuilder::new(origin, nodes.schema(width)?)?;
    for _ in 0..classes.unwrap_or(1) {
        builder.add_sum(0.0, Precision::Double)?;
    }

    let mut order = Vec::from_iter(0..nodes.ids.len());
    let key = |&node: &usize| (nodes.trees[node] as usize, nodes.ids[node] as usize);
    order.sort_unstable_by_key(key);
    let trees: Vec<_> = order.chunk_by(|a, b| key(a).0 == key(b).0).collect();
    // The list of trees also shows that none of the files of nodes is lost.
    let mut weights =
        if is_lone { vec![1.0] } else { saved.table(stage, "treesMetadata", weights)? };
    if weights.len() != trees.len() || trees.is_empty() {
        return Err(Error::malformed("it lacks some of its trees"));
    }
    if !is_boosted {
        weights.fill(1.0);
    }
    for (round, (rows, weight)) in trees.into_iter().zip(weights).enumerate() {
        let (plan, mut leaves) = (TreePlan { sum: 0, round, most_nodes: rows.len() }, 0..i32::MAX);
        builder.add_tree(plan, 0, |id: usize| {
            let node = rows.get(id).filter(|node| key(node).1 == id);
            let node = *node.ok_or_else(|| Error::malformed("a split leads to no node"))?;
            nodes.describe(node, weight, classes, &mut leaves)
        })?;
    }

    let mean = Vec::from_iter((!is_lone && !is_boosted).then_some(Step::DivideByRounds));
    let output = match classes {
        Some(classes) => classifier(stage, classes, vec![Step::Normalize])?,
        None if is_classifier => {
            classifier(stage, 2, vec![Step::Multiply(vec![2.0]), Step::Sigmoid, Step::Complement])?
        }
        None => Output::regression(),
    };
    let forest = builder.finish(Output { margin: mean, ..output })?;
    let mut slots = frame.slots(&stage.get::<String>("featuresCol")?, Some(width))?;
    nodes.settle_fills(&slots, frame);
    for (slot, feature) in slots.iter_mut().zip(&forest.schema().features) {
        // To Spark a fraction is no category's code, where other trainers truncate it.
        if let FeatureKind::Codes { count } = feature.kind {
            let (values, precision) = ((0..count).map(|it| it as f64).collect(), Precision::Double);
            let position = Derived::ValuePosition { feature: *slot, values, precision };
            *slot = frame.assembly.prepare(position)?;
        }
    }
    Ok(frame.assembly.add_member(forest, &slots)?.swap_remove(0))
}

/// The weight of each tree, in order.
fn weights(table: &mut Table<'_>) -> Result<Vec<f64>> {
    // From Spark 4.1 on, the columns have the names of a tuple's parts.
    let [ids, weights] = if table.has("_1") { ["_1", "_3"] } else { ["treeID", "weights"] };
    let ids = table.values::<f64>(ids)?;
    let mut all: Vec<(f64, f64)> = ids.into_iter().zip(table.values(weights)?).collect();
    all.sort_by(|a, b| a.0.total_cmp(&b.0));
    Ok(all.into_iter().map(|tree| tree.1).collect())
}

impl Nodes {
    fn read(table: &mut Table<'_>, is_lone: bool) -> Result<Self> {
        let path = |name| format!("{}{name}", if is_lone { "" } else { "nodeData." });
        let ids: Vec<f64> = table.values(&path("id"))?;
        let count = limits::NODES.check(ids.len())?;
        let (statistics, left) = (path("impurityStats"), path("split.leftCategoriesOrThreshold"));
        let (statistics, left) = (table.lists(&statistics, 0)?, table.lists(&left, 0)?);
        let mut column = |path: String| {
            Some(table.values(&path)?)
                .filter(|it| it.len() == count)
                .ok_or_else(|| wrong_column(&path))
        };
        Ok(Self {
            trees: if is_lone { vec![0.0; count] } else { column("treeID".into())? },
            predictions: column(path("prediction"))?,
            children: [column(path("leftChild"))?, column(path("rightChild"))?],
            features: column(path("split.featureIndex"))?,
            categories: column(path("split.numCategories"))?,
            ids,
            statistics,
            left,
        })
    }

    /// The model's vector, in which a value is a category's code if the splits take it for one.
    fn schema(&self, width: usize) -> Result<Schema> {
        let number = |at| Feature::new(format!("f{at}"), FeatureKind::Numeric);
        let mut features: Vec<_> = (0..width).map(number).collect();
        for (&feature, &count) in self.features.iter().zip(&self.categories) {
            if let Some(feature) = features.get_mut(feature as usize).filter(|_| count > 0.0) {
                feature.kind = FeatureKind::Codes { count: limits::LEVELS.check(count as usize)? };
            }
        }
        Ok(Schema::new(features, Precision::Double))
    }

    /// Notes what the splits show of each imputed column that they read as it is.
    fn settle_fills(&self, slots: &[usize], frame: &mut Frame<'_>) {
        for (slot, Filled { fill, .. }) in &mut frame.filled {
            if !frame.computed_on.contains(slot) {
                fill.alike = Check::ANY;
            }
        }
        for node in (0..self.ids.len()).filter(|&node| self.children[0][node] >= 0.0) {
            let slot = slots.get(self.features[node] as usize);
            let Some(Filled { fill, .. }) = slot.and_then(|it| frame.filled.get_mut(it)) else {
                continue;
            };
            let [low, high] = fill.alike;
            fill.alike = match (self.left.get(node), self.categories[node]) {
                (&[threshold], ..0.0) => {
                    // A threshold lies halfway between two values of training.
                    fill.held_fractions |= (2.0 * threshold).fract().abs() > 0.0;
                    match fill.value <= threshold {
                        true => [low, high.min(threshold)],
                        false => [low.max(threshold.next_up()), high],
                    }
                }
                _ => [fill.value; 2],
            };
        }
    }

    fn describe(
        &self,
        node: usize,
        scale: f64,
        classes: Option<usize>,
        leaves: &mut Range<i32>,
    ) -> Result<Node<usize>> {
        let statistics = self.statistics.get(node);
        let weight = classes.map_or(statistics.first().copied(), |_| Some(statistics.iter().sum()));
        if self.children[0][node] < 0.0 {
            let value = match (classes, weight) {
                (None, _) => LeafValue::One(self.predictions[node] * scale),
                (Some(classes), Some(total)) if statistics.len() == classes => {
                    let share = |count: &f64| if total == 0.0 { 0.0 } else { count / total };
                    LeafValue::Many(statistics.iter().map(share).collect())
                }
                _ => return Err(wrong_column("impurityStats")),
            };
            return Ok(Node::Leaf(Leaf { number: leaves.next().unwrap_or(0), value, weight }));
        }
        let (rule, missing_left) = match (self.left.get(node), self.categories[node]) {
            (&[threshold], ..0.0) => (Rule::AtMost(threshold), false),
            (left, count) if left.iter().all(|level| (0.0..count).contains(level)) => {
                let count = limits::LEVELS.check(count as usize)? as u32;
                let set = LevelSet::of(&Vec::from_iter(left.iter().map(|&level| level as u32)));
                // Spark asks for the smaller side, so any other value takes the larger one.
                match left.len() as u32 > count / 2 {
                    true => (Rule::Levels(set.complement_below(count).inverted()), true),
                    false => (Rule::Levels(set), false),
                }
            }
            _ => return Err(wrong_column("split")),
        };
        let (column, children) = (self.features[node] as usize, &self.children);
        let children = children.each_ref().map(|side| side[node] as usize);
        Ok(Node::Split { column, rule, missing_left, children, weight })
    }
}
