//! The package ranger. Each part of its trees is a list, with a vector for each tree.

use scoredata_model::error::{Error, Result, quote};
use scoredata_model::{Gap, LeafValue, Output, Rule, TreeNode, TreePlan, limits};

use super::trees::{self, Ballots, Slot};
use crate::r::data::{Numbers, Object};
use crate::r::frame::{Frame, Reader};

/// What the leaves hold.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Values,
    Votes,
    Shares,
}

struct Tree<'a> {
    children: [Numbers<'a>; 2],
    /// The child for NA, if training had any.
    defaults: Option<Numbers<'a>>,
    features: Numbers<'a>,
    /// A split's threshold or levels, or a leaf's value.
    values: Numbers<'a>,
}

struct Forest<'a> {
    object: Object<'a>,
    trees: Vec<Tree<'a>>,
    /// Before release 0.11.5 the response has a place among the features.
    response: Option<usize>,
}

pub(super) fn read(r: &mut Reader, model: Object<'_>, frame: &mut Frame) -> Result<Output> {
    let forest = Forest::new(model.field("forest")?)?;
    let kind = match &*forest.object.word("treetype") {
        "Regression" => Kind::Values,
        "Classification" => Kind::Votes,
        "Probability estimation" => Kind::Shares,
        other => {
            let what = format_args!("ranger's tree type {}", quote(other));
            return Err(Error::unsupported(what, "only regression and classification are scored"));
        }
    };
    r.g.origin_mut().algorithm = "ranger".into();
    let slots = slots(r, model, &forest, frame)?;
    let classes = if kind == Kind::Values { Vec::new() } else { forest.classes()? };
    let shares =
        forest.object.get("terminal.class.counts").map_or(Ok(Vec::new()), Object::items)?;
    let mut builder = trees::start(r, &slots, classes.len().max(1), 0.0)?;
    let (mut ballots, mut leaf_values) = (Ballots::new(classes.len()), 0);
    for (round, tree) in forest.trees.iter().enumerate() {
        let shares = shares.get(round).map_or(Ok(Vec::new()), |it| it.items())?;
        let plan = TreePlan { sum: 0, round, most_nodes: tree.values.len() };
        builder.add_tree(plan, 0, |node: usize| {
            let value = tree.values.at(node)?;
            let Some(children) = tree.children_of(node)? else {
                let value = match kind {
                    Kind::Values => LeafValue::One(value),
                    Kind::Votes => ballots.vote(classes.iter().position(|it| it.value == value))?,
                    Kind::Shares => {
                        leaf_values =
                            limits::PICKLED_LEAF_VALUES.check(leaf_values + classes.len())?;
                        let own = shares.get(node).ok_or_else(Output::misfit)?.numbers()?;
                        let shares = classes.iter().map(|class| own.at(class.place));
                        LeafValue::Many(shares.collect::<Result<_>>()?)
                    }
                };
                return Ok(trees::leaf(node, value, None));
            };
            let column = forest.feature(tree, node)?;
            let rule = match Slot::at(&slots, column)?.levels {
                Some(_) => Rule::Levels(trees::packed_levels(value)?.inverted()),
                None => Rule::AtMost(value),
            };
            let default = tree.defaults.map(|it| it.index(node, 0)).transpose()?;
            let missing_left = default != Some(children[1]);
            Ok(TreeNode::Split { column, rule, missing_left, children, weight: None })
        })?;
    }
    let labels = classes.into_iter().map(|class| class.label).collect();
    trees::finish(r, (builder, &slots), |g, sums| trees::mean(g, labels, sums))
}

struct Class {
    /// The number that stands for it.
    value: f64,
    /// Its place in a leaf's shares, which are in the order in which training met the classes.
    place: usize,
    label: String,
}

impl Tree<'_> {
    fn children_of(&self, node: usize) -> Result<Option<[usize; 2]>> {
        let children = [self.children[0].index(node, 0)?, self.children[1].index(node, 0)?];
        Ok((children != [0, 0]).then_some(children))
    }
}

impl<'a> Forest<'a> {
    fn new(object: Object<'a>) -> Result<Self> {
        let count = limits::TREES.check(object.field("num.trees")?.count()?)?;
        let part = |name| match object.field(name)?.items()? {
            items if items.len() == count && count > 0 => Ok(items),
            _ => Err(Error::malformed("its lists of trees differ in length")),
        };
        let tree = |((children, features), values): ((Object<'a>, Object<'a>), Object<'a>)| {
            let sides = children.items()?;
            let ([left, right, defaults @ ..], ..=3) = (&sides[..], sides.len()) else {
                return Err(children.is_not("a list of left and right children"));
            };
            Ok(Tree {
                children: [left.numbers()?, right.numbers()?],
                defaults: defaults
                    .first()
                    .map(|it| it.numbers())
                    .transpose()?
                    .filter(|it| it.len() > 0),
                features: features.numbers()?,
                values: values.numbers()?,
            })
        };
        let parts = part("child.nodeIDs")?.into_iter().zip(part("split.varIDs")?);
        let trees = parts.zip(part("split.values")?).map(tree).collect::<Result<_>>()?;
        let response = object.get("dependent.varID").map(Object::count).transpose()?;
        Ok(Self { object, trees, response })
    }

    fn feature(&self, tree: &Tree<'_>, node: usize) -> Result<usize> {
        let stored = tree.features.index(node, 0)?;
        Ok(stored - usize::from(self.response.is_some_and(|response| stored > response)))
    }

    /// The classes that training had, in the order of their levels or numbers.
    fn classes(&self) -> Result<Vec<Class>> {
        let values = self.object.field("class.values")?.numbers()?;
        let levels = self.object.get("levels").map(Object::texts).transpose()?;
        let class = |place| {
            let value = values.at(place)?;
            let label = match &levels {
                Some(levels) => levels.get(values.index(place, 1)?).cloned(),
                None => Some(value.to_string()),
            };
            Ok(Class { value, place, label: label.ok_or_else(Output::misfit)? })
        };
        let all = (0..limits::CLASSES.check(values.len())?).map(class);
        let mut all = all.collect::<Result<Vec<_>>>()?;
        all.sort_by(|a, b| a.value.total_cmp(&b.value));
        Ok(all)
    }

    /// For each feature whose thresholds all lie on or halfway between the numbers from 1 on, and
    /// begin at 1.5, the highest of them.
    fn like_codes(&self, features: usize) -> Result<Vec<Option<f64>>> {
        let mut ranges = vec![Some([f64::INFINITY, 0.0]); features];
        for tree in &self.trees {
            for (node, value) in tree.values.iter().enumerate() {
                if tree.children_of(node)?.is_some()
                    && let Some(range) = ranges.get_mut(self.feature(tree, node)?)
                {
                    let kept = range.filter(|_| (2.0 * value).fract() == 0.0);
                    *range = kept.map(|[low, high]| [value.min(low), value.max(high)]);
                }
            }
        }
        Ok(ranges.into_iter().map(|it| it.filter(|it| it[0] == 1.5).map(|it| it[1])).collect())
    }
}

fn slots(
    r: &mut Reader,
    model: Object<'_>,
    forest: &Forest<'_>,
    frame: &mut Frame,
) -> Result<Vec<Slot>> {
    let names = forest.object.field("independent.variable.names")?.texts()?;
    let are_ordered = forest.object.field("is.ordered")?.numbers()?;
    let stored = Object::map(forest.object.get("covariate.levels"))?;
    // These two parts came with release 0.16, which always stores levels, and 0.17, which takes NA.
    let takes_gaps = model.get("max.depth").is_some();
    let keeps_levels = takes_gaps || model.get("dependent.variable.name").is_some();
    let doubts = match keeps_levels || !stored.is_empty() {
        true => Vec::new(),
        false => forest.like_codes(names.len())?,
    };
    let mut slots = Vec::new();
    for (at, (name, column)) in names.iter().zip(frame.columns(r, &names)?).enumerate() {
        let place = at + usize::from(forest.response.is_some_and(|response| at >= response));
        let levels =
            stored.get(name).filter(|it| !it.is_null()).map(|it| it.texts()).transpose()?;
        let levels = levels.map(Into::into).or_else(|| column.levels());
        let factor = levels.map(|levels| r.factor(&column, levels)).transpose()?;
        let slot = match (factor, are_ordered.at(place)? == 1.0) {
            (Some(factor), true) => Slot::number(r.g.add(factor.code, 1.0)?),
            (Some(factor), false) => Slot::levels(r, &factor)?,
            (None, true) => {
                // Old releases do not say which columns were factors. Levels such as 0 and 1 would
                // pass for numbers, but the trees know them as 1 and 2.
                let highest = doubts.get(at).copied().flatten();
                let last = highest.map(|it| limits::LEVELS.check(it as usize)).transpose()?;
                match last.and_then(|last| r.unnamed(&column, last)) {
                    Some(code) => Slot::number(r.g.add(code, 1.0)?),
                    None => Slot::number(r.number(&column)?),
                }
            }
            (None, false) => Slot::unnamed(r, name, &column)?,
        };
        // A set of levels has no side for NA in any release.
        if slot.levels.is_some() {
            r.require_present(slot.value, Gap::Refused, "ranger")?;
        } else if !takes_gaps {
            r.require_present(slot.value, Gap::Optional, "ranger")?;
        }
        slots.push(slot);
    }
    Ok(slots)
}
