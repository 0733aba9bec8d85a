//! The package rpart. Where a split's column is NA, other columns stand in for it, so the graph
//! decides each split first and the tree reads the decisions.

use foldhash::HashMap;
use scoredata_model::error::{Error, Result};
use scoredata_model::kernels::{Choice, Params, SURROGATE, Surrogates, Unary};
use scoredata_model::{ForestBuilder, LeafValue, NULL, Output, Rule, TreeNode, TreePlan, limits};

use super::trees::{self, Slot};
use crate::r::data::{Numbers, Object};
use crate::r::frame::{Frame, Reader, Terms};

const LEFT: f64 = 0.0;
const RIGHT: f64 = 1.0;

#[derive(Clone, Copy)]
enum Key {
    /// A row of the frame of nodes.
    Node(usize),
    /// The rows that such a node does not send left, with the column of its decision.
    Rest(usize, usize),
    /// The rows for which it has no decision, and that get its own value.
    Stop(usize),
}

/// The table of splits: for each inner node its own, those that lost, and then its surrogates.
struct Splits<'a> {
    /// For each split its feature's position.
    features: Vec<usize>,
    /// The number of levels of each feature that has some.
    levels: Vec<Option<usize>>,
    table: Numbers<'a>,
    /// A row for each split on levels, with a side for each level.
    sides: Option<(Numbers<'a>, [usize; 2])>,
}

struct Nodes<'a> {
    /// The children of node `n` have the numbers `2n` and `2n + 1`.
    numbers: Vec<usize>,
    rows: HashMap<usize, usize>,
    /// The splits that each node tries, in order. A leaf has none.
    tried: Vec<Vec<usize>>,
    counts: Numbers<'a>,
    weights: Numbers<'a>,
    follows_majority: bool,
}

pub(super) fn read(r: &mut Reader, model: Object<'_>, frame: &mut Frame) -> Result<Output> {
    let origin = r.g.origin_mut();
    (origin.algorithm, origin.objective) = ("rpart".into(), Some(model.word("method")));
    let labels = model.attribute("ylevels").map_or(Ok(Vec::new()), Object::texts)?;
    let (splits, slots) = Splits::new(r, model, frame)?;
    let (table, classes) = (model.field("frame")?, labels.len());
    let (nodes, values) =
        (Nodes::new(model, splits.features.len())?, table.field("yval")?.numbers()?);
    // The fitted class, then the count and the probability of each class.
    let details = (classes > 0).then(|| table.field("yval2")?.matrix()).transpose()?;
    if details.is_some_and(|(_, [_, columns])| (columns - 1) / 2 != classes) {
        let what = "an rpart whose response has levels that training lacked";
        return Err(Error::unsupported(what, "fit it after droplevels()"));
    }
    let leaf = |row: usize, weight| {
        let value = match details {
            None => LeafValue::One(values.at(row)?),
            Some((details, [rows, _])) => {
                let shares = (0..classes).map(|it| details.at((1 + classes + it) * rows + row));
                let class = values.index(row, 1).ok().filter(|&it| it < classes);
                let class = class.map(|it| it as f64).ok_or_else(Output::misfit);
                LeafValue::Many(shares.chain([class]).collect::<Result<_>>()?)
            }
        };
        Ok(trees::leaf(row + 1, value, Some(weight)))
    };
    limits::LEAF_VALUES.check(2 * nodes.numbers.len() * classes)?;
    let mut builder = trees::start(r, &slots, classes + 1, 0.0)?;
    let plan = TreePlan { sum: 0, round: 0, most_nodes: 2 * nodes.numbers.len() };
    let root = (Key::Node(nodes.row(1)?), nodes.weights.at(nodes.row(1)?)?);
    builder.add_tree_and_columns(plan, root, |builder, (key, weight)| {
        let (column, rule, left, right) = match key {
            Key::Stop(row) => return leaf(row, weight),
            Key::Node(row) if nodes.tried[row].is_empty() => return leaf(row, weight),
            Key::Node(row) => {
                let ([left, right], otherwise) = (nodes.children(row)?, nodes.majority(row)?);
                let column = splits.decision(builder, &nodes.tried[row], otherwise)?;
                let rest =
                    if otherwise.is_nan() { Key::Rest(row, column) } else { Key::Node(right) };
                (column, Rule::AtMost(LEFT), left, rest)
            }
            Key::Rest(row, column) => {
                (column, trees::any_value(), nodes.children(row)?[1], Key::Stop(row))
            }
        };
        let share = nodes.weights.at(left)?.min(weight);
        let children = [(Key::Node(left), share), (right, weight - share)];
        Ok(TreeNode::Split { column, rule, missing_left: false, children, weight: Some(weight) })
    })?;
    trees::finish(r, (builder, &slots), |g, mut sums| {
        let last = sums.split_off(classes)[0];
        if classes == 0 {
            return Ok(Output::regression(last));
        }
        // Under a matrix of losses, the class is not always the most probable one.
        let class = g.apply(last, Unary::to_code(classes - 1))?;
        Ok(Output { class: Some(class), ..g.output(labels, sums)? })
    })
}

impl<'a> Splits<'a> {
    fn new(r: &mut Reader, model: Object<'a>, frame: &mut Frame) -> Result<(Self, Vec<Slot>)> {
        let terms = Terms::fitted(model.field("terms")?)?.without_offsets();
        let mut columns = terms.frame(r, frame, model.attribute("xlevels"))?.columns();
        let table = model.get("splits");
        let names = table.map_or(Ok(None), |it| it.axis_names(0))?.unwrap_or_default();
        // A tree of one leaf has no splits, but a forest needs a feature.
        let mut slots = vec![Slot::number(r.g.constant(0.0)?)];
        let (mut known, mut features) = (HashMap::<&str, usize>::default(), Vec::new());
        for name in &names {
            let feature = *known.entry(name).or_insert(slots.len());
            if feature == slots.len() {
                // rpart strips one pair of backticks from a term's label.
                let quoted = format!("`{name}`");
                let column = columns.column(r, if columns.has(name) { name } else { &quoted })?;
                slots.push(match r.as_factor(&column)? {
                    Some(factor) => Slot::levels(r, &factor)?,
                    None => Slot::number(r.number(&column)?),
                });
            }
            features.push(feature);
        }
        let table = table.map_or(Ok(Numbers::Doubles(&[])), Object::numbers)?;
        let sides = model.get("csplit").and_then(|it| it.matrix().ok());
        let levels = slots.iter().map(|slot| slot.levels).collect();
        Ok((Self { features, levels, table, sides }, slots))
    }

    fn choice(&self, split: usize) -> Result<Choice> {
        let cell = |column: usize| column * self.features.len() + split;
        // That is the side of the lower values, or the number of levels.
        match (self.table.at(cell(1))?, self.levels[self.features[split]], self.sides) {
            (-1.0, None, _) => Ok(Choice::Below(self.table.at(cell(3))?, [LEFT, RIGHT])),
            (1.0, None, _) => Ok(Choice::Below(self.table.at(cell(3))?, [RIGHT, LEFT])),
            (stated, Some(levels), Some((sides, [rows, _]))) if stated == levels as f64 => {
                let row = self.table.index(cell(3), 1)?;
                let side = |level| match sides.at(level * rows + row)? {
                    1.0 => Ok(LEFT),
                    3.0 => Ok(RIGHT),
                    // The node did not see this level.
                    _ => Ok(NULL),
                };
                (0..levels).map(side).collect::<Result<_>>().map(Choice::ByLevel)
            }
            _ => Err(Error::malformed("a split does not suit the type of its feature")),
        }
    }

    /// Adds the column that says where these splits send a row. It counts towards the first one.
    fn decision(
        &self,
        builder: &mut ForestBuilder,
        tried: &[usize],
        otherwise: f64,
    ) -> Result<usize> {
        let (mut choices, mut operands) = (Vec::new(), Vec::new());
        for &split in tried {
            let choice = self.choice(split)?;
            builder.graph().spend(choice.size())?;
            choices.push(choice);
            operands.push(builder.feature(self.features[split])?);
        }
        let params = Params::new(Surrogates { choices, otherwise });
        let side = builder.graph().call_with(&SURROGATE, params, &operands)?[0];
        builder.add_column(side, self.features[tried[0]])
    }
}

impl<'a> Nodes<'a> {
    fn new(model: Object<'a>, splits: usize) -> Result<Self> {
        let frame = model.field("frame")?;
        let part = |name| frame.field(name)?.numbers();
        let (counts, losers, surrogates) = (part("n")?, part("ncompete")?, part("nsurrogate")?);
        let (count, names) = (limits::FEATURES.check(counts.len())?, frame.slot("row.names")?);
        let numbers: Result<Vec<usize>> = match names.numbers() {
            // This is how R notes the row names from 1 on.
            Ok(names) if names.at(0)?.is_nan() => Ok((1..=count).collect()),
            Ok(names) => (0..count).map(|row| names.index(row, 0)).collect(),
            Err(_) => {
                let number = |it: &String| it.parse::<u32>().map_err(|_| names.is_not("numbers"));
                names.texts()?.iter().map(|it| Ok(number(it)? as usize)).collect()
            }
        };
        let (numbers, usage) = (numbers?, model.field("control")?.field("usesurrogate")?.count()?);
        let rows: HashMap<usize, usize> = numbers.iter().copied().zip(0..).collect();
        let (mut tried, mut next) = (Vec::new(), 0);
        for (row, number) in numbers.iter().enumerate() {
            let (first, is_inner) = (next, rows.contains_key(&(2 * number)));
            let start = first + usize::from(is_inner) + losers.index(row, 0)?;
            next = start + surrogates.index(row, 0)?;
            if next > splits {
                return Err(Error::malformed("a node lacks its splits"));
            }
            let own = [first].into_iter().chain((start..next).filter(|_| usage > 0));
            tried.push(own.filter(|_| is_inner).collect());
        }
        Ok(Self { numbers, rows, tried, counts, weights: part("wt")?, follows_majority: usage > 1 })
    }

    fn row(&self, number: usize) -> Result<usize> {
        self.rows.get(&number).copied().ok_or_else(|| Error::malformed("a node lacks a child"))
    }

    fn children(&self, row: usize) -> Result<[usize; 2]> {
        Ok([self.row(2 * self.numbers[row])?, self.row(2 * self.numbers[row] + 1)?])
    }

    /// The side of a row that no split can place, or NULL if it stays at the node.
    fn majority(&self, row: usize) -> Result<f64> {
        let [left, right] = self.children(row)?;
        let (left, right) = (self.counts.at(left)?, self.counts.at(right)?);
        Ok(match self.follows_majority && left != right {
            true => f64::from(right > left),
            false => NULL,
        })
    }
}
