//! The types of a pipeline's raw columns.
//!
//! A step computes in the type of its input, and a tree's thresholds lie on or between the results.
//! So float32 and float64 arithmetic send common values down different branches, yet a pickle
//! seldom names the types. They are taken from the first of these that tells: the option
//! `precision`, MLflow's signature, the steps' fitted arrays, the thresholds, and the table.

mod decimals;
mod declared;
mod evidence;
mod guess;
mod last_bits;
mod search;
mod slack;
mod snap;
mod statistics;
mod ties;

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use scoredata_model::error::Result;
use scoredata_model::{Forest, Gap, NumberType, Precision, Val, decimal_digits};

use self::evidence::Compared;
use self::last_bits::LastBits;
use self::statistics::Standardized;
use super::frame::{Column, Frame, Reader};
use crate::pickle::Object;

pub use self::declared::Declared;
pub(super) use self::search::settle;
pub(super) use self::slack::Slack;
pub(super) use self::snap::snap;

/// The type that stands for all integers of which NumPy's functions make float16.
const SMALL: NumberType = NumberType::Int(1);

/// What one reading takes a raw column for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Held {
    pub stored: NumberType,
    /// The type of the columns that it meets in its first step, some of which no tree may read.
    pub company: Option<NumberType>,
}

impl From<NumberType> for Held {
    fn from(stored: NumberType) -> Self {
        Self { stored, company: None }
    }
}

/// The types under which a pipeline is read.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Typing {
    /// By value. Any other column is float64.
    pub columns: HashMap<Val, Held>,
    /// Whether the types of fitted arrays do not count.
    pub overrules_file: bool,
    /// Whether a forest compares in float64, and so may see the last bit of a float64 step.
    pub compares_doubles: bool,
    /// By the name of a float32 function's kernel.
    last_bits: HashMap<&'static str, LastBits>,
}

impl Typing {
    pub fn of(&self, val: Val) -> Held {
        self.columns.get(&val).copied().unwrap_or(NumberType::DOUBLE.into())
    }
}

/// A prepared column that a forest splits on.
pub(super) struct Use {
    pub origin: Val,
    pub val: Val,
    pub slack: Slack,
    pub forest: Arc<Forest>,
    /// Its position among the operands of the forest.
    pub place: usize,
}

/// What a column is multiplied by.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Product {
    Square,
    Weight,
}

/// What one reading finds out about the types of the raw columns, which it names by their values.
#[derive(Default)]
pub(super) struct Survey {
    /// The columns that meet in their first step, and so share a type there.
    groups: Vec<Vec<Val>>,
    group_of: HashMap<Val, usize>,
    /// Whether a later step joins columns of several groups.
    joins_groups: bool,
    /// The columns whose own type decides what a NumPy function gives.
    elementwise: HashSet<Val>,
    /// The columns that are scored otherwise if they are of a wide integer type.
    minds_integers: HashSet<Val>,
    /// The groups that a step shows to be no wider than float32.
    narrow: HashSet<usize>,
    /// The columns that held values which only float64 can.
    wide: HashSet<Val>,
    /// The columns that this reading computes in float32, though a later step shows float64.
    widened: HashSet<Val>,
    /// What a StandardScaler has made, by value.
    standardized: HashMap<Val, Standardized>,
    /// The columns that are multiplied in their own type, which may overflow.
    products: HashMap<Val, Product>,
    /// The narrowest type that a column's statistics fit, where they are too odd to fit by chance.
    hints: HashMap<Val, NumberType>,
    /// The columns whose sum is round, which that of decimals in float32 never is.
    round_sums: HashSet<Val>,
    /// The columns that pass through a function, whose results may be wider than they are.
    transformed: HashSet<Val>,
    /// The values of columns that fall in another bin once they are rounded to float32.
    on_edges: Vec<(Val, f64)>,
    /// The kernels of the functions that are applied in float32.
    single_functions: HashSet<&'static str>,
    pub compares_doubles: bool,
    pub uses: Vec<Use>,
}

impl Survey {
    /// Whether a column proves to be no wider than float32.
    fn is_narrow(&self, val: Val) -> bool {
        self.group_of.get(&val).is_some_and(|group| self.narrow.contains(group))
    }
}

/// The type of an array, or the type that a setting such as `dtype` names.
pub(super) fn type_of(object: Object<'_>) -> Option<NumberType> {
    let Some(dtype) = object.dtype() else {
        let name = object.as_text().or(object.global().map(|it| it.name))?;
        return named_type(name);
    };
    let width = dtype.width.min(8) as u8;
    Some(match dtype.kind {
        'b' => NumberType::Bool,
        'i' => NumberType::Int(width),
        'u' => NumberType::Unsigned(width),
        'f' => NumberType::Float(width),
        _ => NumberType::Object,
    })
}

/// A type by one of NumPy's names for it.
pub fn named_type(name: &str) -> Option<NumberType> {
    let kind = name.trim_end_matches(|it: char| it.is_ascii_digit() || it == '_');
    let width = match &name[kind.len()..] {
        "" | "_" | "64" => 8,
        "32" => 4,
        "16" => 2,
        "8" => 1,
        _ => return None,
    };
    Some(match kind {
        "bool" => NumberType::Bool,
        "int" | "long" => NumberType::Int(width),
        "uint" => NumberType::Unsigned(width),
        "float" | "double" => NumberType::Float(width),
        _ => return None,
    })
}

impl<'a> Reader<'a> {
    /// The type of a fitted array that has the type of the step's input.
    pub fn fitted_type(&self, step: Object<'a>, names: &[&str]) -> Option<NumberType> {
        let fitted = names.iter().find_map(|name| step.optional(name)).and_then(type_of);
        fitted.filter(|_| !self.typing.overrules_file)
    }

    /// Makes one array of a frame's columns, and returns its type. `fitted` is that of training,
    /// if the step shows it.
    pub fn unite(&mut self, frame: &mut Frame<'a>, fitted: Option<NumberType>) -> NumberType {
        let survey = &mut self.survey;
        let (mut common, mut met, mut new) = (NumberType::Bool, None, Vec::new());
        for column in &frame.columns {
            common = common.with(column.number_type);
            if !column.is_open {
                continue;
            }
            let group = *survey.group_of.entry(column.origin).or_insert_with(|| {
                new.push(column.origin);
                survey.groups.len()
            });
            survey.joins_groups |= *met.get_or_insert(group) != group;
            let company = self.typing.of(column.origin).company.filter(|_| !column.has_met);
            common = common.with(company.unwrap_or(common));
            if matches!(fitted, Some(NumberType::SINGLE | NumberType::HALF)) {
                survey.narrow.insert(group);
            }
        }
        survey.groups.extend((!new.is_empty()).then_some(new));
        if (fitted, common) == (Some(NumberType::DOUBLE), NumberType::SINGLE) {
            let computed = frame.columns.iter().filter(|it| it.is_open && it.has_met);
            survey.widened.extend(computed.map(|it| it.origin));
        }
        let common = fitted.unwrap_or(common);
        frame.columns.iter_mut().for_each(|it| (it.number_type, it.has_met) = (common, true));
        frame.is_array = true;
        common
    }

    /// The frame as one array of floats, as a step that computes takes it.
    pub fn floats(
        &mut self,
        mut frame: Frame<'a>,
        gap: Gap,
        fitted: Option<NumberType>,
    ) -> Result<(Frame<'a>, NumberType)> {
        let before: Vec<_> = frame.columns.iter().map(|it| it.number_type).collect();
        let floating = self.unite(&mut frame, fitted).floating();
        let mut frame = self.numbers(frame, gap)?;
        for (column, before) in frame.columns.iter_mut().zip(before) {
            let cast = floating.cast().filter(|_| before.with(floating) != floating);
            *column = Column { number_type: floating, ..self.mapped(column, cast)? };
        }
        Ok((frame, floating))
    }

    /// Notes that later statistics of a column are those of a function of it.
    pub fn note_function(&mut self, column: &Column<'a>) {
        self.survey.transformed.insert(column.origin);
    }

    /// Notes that a NumPy function is applied to a column in that column's own type.
    pub fn note_elementwise(&mut self, column: &Column<'a>) {
        if column.is_open && !self.survey.group_of.contains_key(&column.origin) {
            self.survey.elementwise.insert(column.origin);
        }
    }

    /// Notes that a column is scored otherwise if it is of an integer type.
    pub fn note_integers(&mut self, column: &Column<'a>) {
        self.survey.minds_integers.extend(column.is_open.then_some(column.origin));
    }

    /// The float32 values of a raw column that steps turn into these values of `column`.
    pub fn raw_values(&self, column: &Column<'a>, values: &[f64]) -> Vec<f64> {
        let Some(curve) = self.graph.function_of(column.val, column.origin) else {
            return Vec::new();
        };
        let curve = Compared::new(curve, Precision::Double);
        let source = |&value: &f64| {
            let raw = f64::from(curve.last_within(value) as f32);
            ((curve.of(raw) - value).abs() <= 1e-14 * value.abs()).then_some(raw)
        };
        values.iter().take(32).filter_map(source).collect()
    }

    /// Notes the lower edges of bins that a tree found, and so rounded to float32. The decimal that
    /// spells such an edge may lie below it, unless the column was float32 too.
    pub fn note_edges(&mut self, column: &Column<'a>, edges: &[f64]) {
        let spelled = |&edge: &f64| {
            let decimal: f64 = (edge as f32).to_string().parse().ok()?;
            (edge == f64::from(edge as f32) && decimal < edge).then_some((column.origin, decimal))
        };
        let doubtful = edges.iter().filter_map(spelled).filter(|it| decimal_digits(it.1) <= 6);
        let doubtful: Vec<_> = doubtful.collect();
        if column.is_open && column.is_pristine && !doubtful.is_empty() {
            self.note_integers(column);
            self.survey.on_edges.extend(doubtful);
        }
    }

    /// Notes that a column is multiplied, which an integer type does within its own range.
    pub fn note_product(&mut self, column: &Column<'a>, product: Product) {
        let is_raw = column.is_open && column.is_pristine;
        self.survey.products.extend(is_raw.then_some((column.origin, product)));
    }
}
