//! Restates H2O's splits, which read its own columns, as splits on the user's features.

use std::ops::Range;

use foldhash::HashMap;

use super::columns::{Code, Content, Source};
use scoredata_model::error::{Error, Result};
use scoredata_model::limits;
use scoredata_model::{
    Column, Derived, Leaf, LeafValue, LevelSet, ModelBuilder, Node, Precision, Rule, TreePlan,
};

/// Which values go left, apart from missing ones.
#[derive(Clone, Copy, Debug)]
pub enum Test<'a> {
    /// All of them.
    Any,
    /// Those below this.
    Below(f64),
    /// Those that are below this once rounded to float32.
    BelowSingle(f32),
    /// Those other than this.
    Unequal(f64),
    /// Positions whose bit is clear, and those that the bits do not cover if `outside_left`.
    NotIn { bits: Bits<'a>, outside_left: bool },
}

/// One bit for each of the positions `first..first + count`. Bits past `bytes` are clear.
#[derive(Clone, Copy, Debug)]
pub struct Bits<'a> {
    pub first: u32,
    pub count: u32,
    pub bytes: &'a [u8],
}

impl Bits<'_> {
    /// The bit of a position, if the set covers it.
    pub fn get(&self, position: u32) -> Option<bool> {
        let bit = position.checked_sub(self.first).filter(|&bit| bit < self.count)?;
        Some(self.byte(bit as usize / 8) >> (bit % 8) & 1 == 1)
    }

    fn byte(&self, position: usize) -> u8 {
        self.bytes.get(position).copied().unwrap_or(0)
    }
}

/// A split, as H2O states it.
#[derive(Clone, Copy, Debug)]
pub struct RawSplit<'a> {
    /// The position among the trainer's columns.
    pub column: usize,
    pub test: Test<'a>,
    pub missing_left: bool,
}

impl RawSplit<'_> {
    fn goes_left(&self, value: f64) -> bool {
        match self.test {
            _ if value.is_nan() => self.missing_left,
            Test::Any => true,
            Test::Below(threshold) => value < threshold,
            Test::BelowSingle(threshold) => (value as f32) < threshold,
            Test::Unequal(other) => value != other,
            Test::NotIn { bits, outside_left } => {
                bits.get(value as u32).map_or(outside_left, |is_set| !is_set)
            }
        }
    }
}

/// How XGBoost sees one of H2O's columns.
#[derive(Clone, Copy, Debug)]
pub enum View {
    /// As it is.
    Plain,
    /// As missing where its magnitude is at most this.
    Sparse(f64),
    /// As 1 at one level, `rest` at the others, and `missing` where it is missing.
    Indicator { level: u32, rest: f64, missing: f64 },
}

/// What tells apart the model's columns that come from one feature.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Variant {
    Part(usize),
    Indicator(u32),
    Sparse,
    Equals(u64),
}

/// A model under construction.
pub struct Forest {
    pub builder: ModelBuilder,
    columns: HashMap<(usize, Variant), usize>,
    levels_tested: usize,
}

/// The part of a [`Forest`] that restates splits, while a tree is being added.
pub struct Splitter<'a> {
    builder: &'a mut ModelBuilder,
    columns: &'a mut HashMap<(usize, Variant), usize>,
    levels_tested: &'a mut usize,
}

/// A split of the shared model, before it has children.
pub struct Fork {
    column: usize,
    rule: Rule,
    missing_left: bool,
}

impl Fork {
    pub fn node<Key>(self, children: [Key; 2], weight: Option<f64>) -> Node<Key> {
        let Self { column, rule, missing_left } = self;
        Node::Split { column, rule, missing_left, children, weight }
    }
}

pub fn leaf<Key>(number: i32, value: f64, weight: Option<f64>) -> Node<Key> {
    Node::Leaf(Leaf { number, value: LeafValue::One(value), weight })
}

impl Forest {
    pub fn new(builder: ModelBuilder) -> Self {
        Self { builder, columns: HashMap::default(), levels_tested: 0 }
    }

    /// Adds a tree, as [`ModelBuilder::add_tree`] does.
    pub fn add_tree<Key>(
        &mut self,
        plan: TreePlan,
        root: Key,
        mut describe: impl FnMut(&mut Splitter, Key) -> Result<Node<Key>>,
    ) -> Result<()> {
        let Self { builder, columns, levels_tested } = self;
        builder.add_tree_and_columns(plan, root, |builder, key| {
            describe(&mut Splitter { builder, columns, levels_tested }, key)
        })
    }

    /// Adds a sum for each of `starts`, and returns their positions.
    pub fn add_sums(
        &mut self,
        starts: impl IntoIterator<Item = f64>,
        precision: Precision,
    ) -> Result<Range<usize>> {
        let add = |start| self.builder.add_sum(start, precision);
        let sums = starts.into_iter().map(add).collect::<Result<Vec<_>>>()?;
        let first = sums.first().ok_or_else(|| Error::malformed("it has no classes"))?;
        Ok(*first..first + sums.len())
    }
}

impl Splitter<'_> {
    /// Restates a split about `view` of one of `sources`.
    pub fn fork(&mut self, sources: &[Source], view: View, split: &RawSplit) -> Result<Fork> {
        let Some(&Source { feature, ref content, is_part }) = sources.get(split.column) else {
            return Err(Error::malformed("a split reads a column that does not exist"));
        };
        let missing_left = split.missing_left;
        match (content, view, split.test) {
            (Content::Number, View::Plain, Test::Unequal(value)) => {
                let derived = Derived::Equals { feature, value };
                let column =
                    self.column(feature, Variant::Equals(value.to_bits()), Some(derived))?;
                Ok(Fork { column, rule: Rule::AtMost(0.0), missing_left })
            }
            (Content::Number, View::Plain, test) => {
                Ok(Fork { column: feature, rule: number_rule(test)?, missing_left })
            }
            (Content::Number, View::Sparse(tolerance), test) => {
                let derived = Derived::ZeroAsMissing { feature, tolerance };
                let column = self.column(feature, Variant::Sparse, Some(derived))?;
                Ok(Fork { column, rule: number_rule(test)?, missing_left })
            }
            (Content::Position(count), View::Plain, _) => {
                let rule = Rule::Levels(left_positions(split, *count)?);
                Ok(Fork { column: feature, rule, missing_left })
            }
            (Content::Position(count), View::Indicator { level, rest, missing }, _)
                if level <= *count =>
            {
                let column = self.column(feature, Variant::Indicator(level), None)?;
                self.coded(column, &Code { missing, ..Code::indicator(level, rest) }, split)
            }
            (Content::Coded(code), View::Plain, _) if is_part => {
                let column = self.column(feature, Variant::Part(split.column), None)?;
                self.coded(column, code, split)
            }
            (Content::Coded(code), View::Sparse(_), _) if is_part => {
                let column = self.column(feature, Variant::Part(split.column), None)?;
                self.coded(column, &code.without_zeros(), split)
            }
            (Content::Coded(code), View::Plain, _) => self.coded(feature, code, split),
            _ => Err(unsuited()),
        }
    }

    fn coded(&mut self, column: usize, code: &Code, split: &RawSplit) -> Result<Fork> {
        *self.levels_tested =
            limits::ENCODED_LEVELS.check(*self.levels_tested + code.listed.len())?;
        let rest_left = split.goes_left(code.rest);
        let exceptions = code.listed.iter().filter(|it| split.goes_left(it.1) != rest_left);
        let exceptions = LevelSet::of(&exceptions.map(|it| it.0).collect::<Vec<_>>());
        let rule = Rule::Levels(all_but_or_only(rest_left, exceptions));
        Ok(Fork { column, rule, missing_left: split.goes_left(code.missing) })
    }

    /// The model's column for a variant of a feature, which is added on first use.
    fn column(
        &mut self,
        feature: usize,
        variant: Variant,
        derived: Option<Derived>,
    ) -> Result<usize> {
        if let Some(&column) = self.columns.get(&(feature, variant)) {
            return Ok(column);
        }
        let column = match derived {
            Some(derived) => {
                let slot = self.builder.add_derived(derived)?;
                self.builder.add_column(Column { slot, player: feature })?
            }
            None => self.builder.add_encoded_column(feature)?,
        };
        self.columns.insert((feature, variant), column);
        Ok(column)
    }
}

fn unsuited() -> Error {
    Error::malformed("a split does not suit the type of its column")
}

fn all_but_or_only(all_but: bool, levels: LevelSet) -> LevelSet {
    if all_but { levels.inverted() } else { levels }
}

fn number_rule(test: Test) -> Result<Rule> {
    match test {
        Test::Any => Ok(Rule::AtMost(f64::INFINITY)),
        Test::Below(threshold) => Ok(Rule::below(threshold)),
        Test::BelowSingle(threshold) => Ok(Rule::below_f32(threshold)),
        Test::Unequal(_) | Test::NotIn { .. } => Err(unsuited()),
    }
}

/// The positions in `0..count` that go left.
fn left_positions(split: &RawSplit, count: u32) -> Result<LevelSet> {
    Ok(match split.test {
        Test::Any => LevelSet::of(&[]).inverted(),
        // H2O splits on the position when a category has more levels than it has bins.
        Test::Below(threshold) => {
            LevelSet::from_bits(0, (threshold.ceil() as u32).min(count), |_| u8::MAX)
        }
        Test::Unequal(value) => {
            let level = Some(value as u32).filter(|&level| level < count);
            LevelSet::of(level.filter(|&level| f64::from(level) == value).as_slice()).inverted()
        }
        Test::NotIn { bits, outside_left } => {
            let covered = bits.count.min(count.saturating_sub(bits.first));
            let exception = |at| if outside_left { bits.byte(at) } else { !bits.byte(at) };
            all_but_or_only(outside_left, LevelSet::from_bits(bits.first, covered, exception))
        }
        Test::BelowSingle(_) => return Err(unsuited()),
    })
}
