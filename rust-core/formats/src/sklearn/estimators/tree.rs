//! One of scikit-learn's decision trees, alone or in an ensemble.

use super::fitted::{Release, check_attributes, numpy_sum};
use super::inputs::Input;
use crate::pickle::Object;
use scoredata_model::error::{Error, Result};
use scoredata_model::{Leaf, LeafValue, ModelBuilder, Node, Precision, Rule, TreePlan};

pub(super) const ATTRIBUTES: &str =
    "classes_ n_classes_ n_outputs_ max_features_ tree_ is_categorical_";

/// From this release on, a classifier's nodes hold shares instead of counts.
const SHARES_SINCE: Release = Release(1, 4, 0);

pub(super) struct Tree<'a> {
    nodes: Object<'a>,
    /// For each node, `outputs` rows of `width` values.
    values: Vec<f64>,
    outputs: usize,
    width: usize,
    pub release: Release,
    pub features: usize,
}

/// A leaf that an ensemble is asked to give its value.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub node: usize,
    /// The splits above it.
    pub depth: usize,
}

impl<'a> Tree<'a> {
    pub fn new(estimator: Object<'a>) -> Result<Self> {
        let is_tree = |(package, name): (&str, &str)| {
            package == "sklearn" && ["DecisionTree", "ExtraTree"].contains(&kind_of(name))
        };
        if !estimator.class().is_some_and(|class| is_tree(class.parts())) {
            return Err(estimator.is_not("a decision tree"));
        }
        check_attributes(estimator, ATTRIBUTES)?;
        let tree = estimator.attribute("tree_")?;
        if tree.class().is_none_or(|class| class.parts() != ("sklearn", "Tree")) {
            return Err(tree.is_not("scikit-learn's Tree"));
        }
        let (nodes, values) = (tree.attribute("nodes")?, tree.attribute("values")?);
        let arguments = tree.arguments()?;
        let (&[count], &[rows, outputs @ (1..), width @ (1..)], [features, ..]) =
            (nodes.shape()?, values.shape()?, &arguments[..])
        else {
            return Err(misfit());
        };
        if count != rows {
            return Err(misfit());
        }
        let (release, features) = (Release::of(estimator), features.size()?);
        Ok(Self { nodes, values: values.numbers()?, outputs, width, release, features })
    }

    /// Fails unless each node has values for so many outputs, the widest of which has `width`.
    pub fn check_shape(&self, outputs: usize, width: usize) -> Result<()> {
        if (self.outputs, self.width) == (outputs, width) { Ok(()) } else { Err(misfit()) }
    }

    /// The values of a node: one for each output of a regressor.
    pub fn values(&self, node: usize) -> &[f64] {
        let size = self.outputs * self.width;
        &self.values[node * size..][..size]
    }

    /// The probabilities that a classifier's node gives the `classes` of one output.
    pub fn shares(&self, node: usize, output: usize, classes: usize) -> Result<Vec<f64>> {
        let values = &self.values(node)[output * self.width..][..classes];
        match numpy_sum(values) {
            0.0 => Ok(values.to_vec()),
            total if self.release < SHARES_SINCE => {
                Ok(values.iter().map(|it| it / total).collect())
            }
            total if (total - 1.0).abs() < 1e-6 => Ok(values.to_vec()),
            _ => Err(Error::unsupported(
                "a tree that was trained before scikit-learn 1.4, and saved again by a later one,",
                "its probabilities are wrong there too, so use the first file",
            )),
        }
    }

    /// The rows of the training data that reached each node.
    pub fn row_counts(&self) -> Result<Vec<f64>> {
        self.nodes.field("n_node_samples")?.numbers()
    }

    /// Adds the tree. `inputs` are the columns that it was trained on.
    pub fn add(
        &self,
        builder: &mut ModelBuilder,
        inputs: &[Input],
        (sum, round): (usize, usize),
        mut leaf: impl FnMut(Place) -> Result<LeafValue>,
    ) -> Result<()> {
        if inputs.len() != self.features {
            return Err(Error::malformed("its trees differ in their number of features"));
        }
        let integers = |name| self.nodes.field(name)?.integers();
        let added = |name| self.nodes.field(name).ok().map(Object::integers).transpose();
        let (left, right) = (integers("left_child")?, integers("right_child")?);
        let (features, kinds) = (integers("feature")?, added("split_kind")?);
        let missing_left = added("missing_go_to_left")?;
        let thresholds = self.nodes.field("threshold")?.numbers()?;
        let weights = self.nodes.field("weighted_n_node_samples")?.numbers()?;
        let plan = TreePlan { sum, round, most_nodes: left.len() };
        builder.add_tree(plan, Place { node: 0, depth: 0 }, |place @ Place { node, depth }| {
            let weight = Some(*weights.get(node).ok_or_else(misfit)?);
            if left[node] == -1 {
                return Ok(Node::Leaf(Leaf { number: node as i32, value: leaf(place)?, weight }));
            }
            let input = *inputs.get(features[node] as usize).ok_or_else(misfit)?;
            let missing_left = missing_left.as_ref().is_some_and(|flags| flags[node] != 0);
            let rule = match kinds.as_ref().map_or(0, |kinds| kinds[node]) {
                0 => Rule::at_most(thresholds[node], Precision::Single),
                kind => self.category_rule(node, kind, input, missing_left)?,
            };
            let child = |nodes: &[i64]| Place { node: nodes[node] as usize, depth: depth + 1 };
            let children = [child(&left), child(&right)];
            Ok(Node::Split { column: input.column, rule, missing_left, children, weight })
        })
    }

    /// A split on a category holds 256 bits: one for each level, or first the seed of a hash.
    fn category_rule(&self, node: usize, kind: i64, input: Input, gap: bool) -> Result<Rule> {
        let bits: [u32; 8] = self.nodes.field("left_cat_bitset")?.words(node)?;
        match kind {
            1 => input.rule(gap, |level| bits[level as usize / 32 % 8] >> (level % 32) & 1 == 1),
            2 => input.rule(gap, |level| mix(bits[0] ^ level) & 1 == 1),
            _ => Err(Error::unsupported(
                format_args!("kind {kind} of scikit-learn's splits"),
                "upgrade scoredata",
            )),
        }
    }
}

/// The hash known as lowbias32.
fn mix(bits: u32) -> u32 {
    let round = |bits: u32, shift: u32, factor| (bits ^ bits >> shift).wrapping_mul(factor);
    round(round(round(bits, 16, 0x7feb_352d), 15, 0x846c_a68b), 16, 1)
}

fn kind_of(class: &str) -> &str {
    class.trim_end_matches("Classifier").trim_end_matches("Regressor")
}

/// Whether a tree's own `predict` takes NaN, which one release after another has allowed more do.
pub(super) fn takes_null(tree: Object<'_>) -> bool {
    let setting = |name| tree.optional(name).and_then(Object::as_text);
    let (release, is_random) = (Release::of(tree), setting("splitter") == Some("random"));
    let suits_splitter = match release {
        Release(1, 3..=5, _) => !is_random,
        Release(1, 6, _) if tree.class_name() == "ExtraTreeRegressor" => true,
        Release(1, 6..=9, _) => is_random || kind_of(tree.class_name()) == "DecisionTree",
        _ => release >= Release(1, 10, 0),
    };
    let criteria = ["gini", "log_loss", "entropy", "squared_error", "friedman_mse", "poisson"];
    let is_plain = setting("criterion").is_some_and(|name| criteria.contains(&name))
        && tree.optional("monotonic_cst").is_none();
    suits_splitter && (is_plain || release >= Release(1, 9, 0))
}

/// The members of an ensemble, and the first of them.
pub(super) fn members(ensemble: Object<'_>) -> Result<(Vec<Object<'_>>, Object<'_>)> {
    let members = ensemble.attribute("estimators_")?.items()?;
    let &first = members.first().ok_or_else(|| Error::malformed("it has no trees"))?;
    Ok((members, first))
}

pub(super) fn misfit() -> Error {
    Error::malformed("the parts of a tree do not fit together")
}

/// A leaf of one value or more.
pub(super) fn leaf_of(values: Vec<f64>) -> LeafValue {
    match values[..] {
        [only] => LeafValue::One(only),
        _ => LeafValue::Many(values),
    }
}
