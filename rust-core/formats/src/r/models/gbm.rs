//! The package gbm. Each of its splits has a third child, for NA.

use scoredata_model::error::{Error, Result, quote};
use scoredata_model::{LeafValue, LevelSet, Output, Rule, Stopping, TreeNode, TreePlan, limits};

use super::trees::{self, Slot};
use crate::link::Link;
use crate::outputs::numbered_labels;
use crate::r::data::{Numbers, Object};
use crate::r::frame::{Frame, Reader, Terms};

/// The distributions whose response is the margin.
const PLAIN: [&str; 6] = ["gaussian", "laplace", "tdist", "quantile", "huberized", "coxph"];

/// A split of three ways is two of ours.
#[derive(Clone, Copy)]
enum Key {
    Node(usize),
    /// The rows that a node does not send left.
    Rest(usize),
}

struct Tree<'a> {
    features: Numbers<'a>,
    /// A threshold, the position of a list of sides by level, or a leaf's value.
    values: Numbers<'a>,
    /// To the left, to the right, and for NA.
    children: [Numbers<'a>; 3],
    weights: Numbers<'a>,
}

pub(super) fn read(
    r: &mut Reader,
    model: Object<'_>,
    frame: &mut Frame,
    rounds: Option<usize>,
) -> Result<Output> {
    let (distribution, origin) = (model.field("distribution")?.word("name"), r.g.origin_mut());
    let (link, labels) = match &*distribution {
        "bernoulli" => (Link::new().sigmoid().both_classes(), numbered_labels(2)),
        "adaboost" => (Link::new().times(2.0).sigmoid().both_classes(), numbered_labels(2)),
        "multinomial" => (Link::new().softmax(), model.field("classes")?.texts()?),
        "pairwise" => (Link::new().sigmoid(), Vec::new()),
        "poisson" => (Link::new().exp(), Vec::new()),
        name if PLAIN.contains(&name) => (Link::new(), Vec::new()),
        name => {
            let what = format_args!("gbm's distribution {}", quote(name));
            return Err(Error::unsupported(what, "use one of those of gbm 2.2"));
        }
    };
    let sums = if distribution == "multinomial" { labels.len().max(1) } else { 1 };
    (origin.algorithm, origin.objective) = ("gbm".into(), Some(distribution));
    let (slots, all) = (slots(r, model, frame)?, model.field("trees")?.items()?);
    let sides = model.get("c.splits").map_or(Ok(Vec::new()), Object::items)?;
    let mut builder = trees::start(r, &slots, sums, model.field("initF")?.number()?)?;
    let mut tested = 0;
    for (position, tree) in all.iter().enumerate() {
        let tree = Tree::new(*tree)?;
        let most_nodes = 2 * tree.values.len();
        let plan = TreePlan { sum: position % sums, round: position / sums, most_nodes };
        builder.add_tree(plan, (Key::Node(0), tree.weights.at(0)?), |(key, weight)| {
            tree.describe(key, weight, &slots, |list, side| {
                let sides = sides.get(list).ok_or_else(Output::misfit)?.numbers()?;
                tested =
                    limits::ENCODED_LEVELS.check(tested + limits::LEVELS.check(sides.len())?)?;
                let is_on_side = |level| sides.at(level as usize) == Ok(side);
                Ok(LevelSet::from_fn(0..sides.len() as u32, false, is_on_side))
            })
        })?;
    }
    if let Some(best) = rounds.map_or_else(|| best_rounds(model), |it| Ok(Some(it)))? {
        builder.set_best_rounds(best.min(all.len() / sums), Stopping::AtBest);
    }
    trees::finish(r, (builder, &slots), |g, sums| link.output(g, labels, sums))
}

/// The rounds that `predict` takes unasked: those with the least error on held-out rows.
fn best_rounds(model: Object<'_>) -> Result<Option<usize>> {
    let holds_out = model.get("train.fraction").map_or(Ok(1.0), Object::number)? < 1.0;
    let Some(errors) = model.get(if holds_out { "valid.error" } else { "cv.error" }) else {
        return Ok(None);
    };
    let errors = errors.numbers()?.iter().zip(1..).filter(|it| !it.0.is_nan());
    Ok(errors.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, rounds)| rounds))
}

fn slots(r: &mut Reader, model: Object<'_>, frame: &mut Frame) -> Result<Vec<Slot>> {
    let names = model.field("var.names")?.texts()?;
    let columns = match model.get("Terms") {
        // Like `predict`, this leaves out an offset.
        Some(terms) => {
            let terms = Terms::written(terms)?.without_offsets();
            terms.frame(r, frame, None)?.columns().columns(r, &names)?
        }
        None => frame.columns(r, &names)?,
    };
    let (types, levels) =
        (model.field("var.type")?.numbers()?, model.field("var.levels")?.items()?);
    if levels.len() != columns.len() {
        return Err(Error::malformed("its lists of features differ in length"));
    }
    let slot = |(at, (column, levels)): (usize, (_, Object<'_>))| {
        if !levels.is_text() {
            return r.number(column).map(Slot::number);
        }
        let factor = r.factor(column, levels.texts()?.into())?;
        if types.at(at)? == 0.0 { Ok(Slot::number(factor.code)) } else { Slot::levels(r, &factor) }
    };
    columns.iter().zip(levels).enumerate().map(slot).collect()
}

impl<'a> Tree<'a> {
    fn new(tree: Object<'a>) -> Result<Self> {
        let [features, values, left, right, missing, _, weights, ..] = tree.items()?[..] else {
            return Err(tree.is_not("a list of trees"));
        };
        Ok(Self {
            features: features.numbers()?,
            values: values.numbers()?,
            children: [left.numbers()?, right.numbers()?, missing.numbers()?],
            weights: weights.numbers()?,
        })
    }

    /// `levels` gives those that a list of sides sends left (-1) or right (1). A level that the
    /// node did not see in training goes where NA does.
    fn describe(
        &self,
        key: Key,
        weight: f64,
        slots: &[Slot],
        mut levels: impl FnMut(usize, f64) -> Result<LevelSet>,
    ) -> Result<TreeNode<(Key, f64)>> {
        let (Key::Node(node) | Key::Rest(node)) = key;
        let value = self.values.at(node)?;
        if self.features.at(node)? == -1.0 {
            return Ok(trees::leaf(node, LeafValue::One(value), Some(weight)));
        }
        let (column, is_first) = (self.features.index(node, 0)?, matches!(key, Key::Node(_)));
        let rule = match (Slot::at(slots, column)?.levels, is_first) {
            (Some(_), _) => Rule::Levels(levels(
                self.values.index(node, 0)?,
                if is_first { -1.0 } else { 1.0 },
            )?),
            (None, true) => Rule::below(value),
            (None, false) => trees::any_value(),
        };
        let child = |side: usize| self.children[side].index(node, 0);
        let left = child(usize::from(!is_first))?;
        let right = if is_first { Key::Rest(node) } else { Key::Node(child(2)?) };
        // A child for NA that no row reached has its parent's weight in the file.
        let share = self.weights.at(left)?.min(weight);
        let children = [(Key::Node(left), share), (right, weight - share)];
        Ok(TreeNode::Split { column, rule, missing_left: false, children, weight: Some(weight) })
    }
}
