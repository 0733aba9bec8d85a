//! The columns on their way through a pipeline, and how each kind of step takes them.
//!
//! A pickle seldom says what a raw column holds. The first step that uses it decides: one that
//! computes makes it a number, and an encoder a category. So an imputer's work on a raw column waits
//! for that step.

use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use scoredata_model::error::{Error, Result, quote};
use scoredata_model::kernels::{TO_F32, Unary};
use scoredata_model::{Builder, Check, FeatureKind, Gap, NumberType, Origin, Prepared, Val};

use super::estimators::check_attributes;
use super::level::Level;
use super::member::{Members, Predicted};
use super::typing::{Slack, Survey, Typing};
use crate::pickle::{Object, Scalar};

/// What a column that a step adds is charged, with its copies. Not each has a node of its own.
pub(super) const COLUMN_NUMBERS: usize = 48;

/// The function that reads a step of some class, and one that reads an estimator.
pub(super) type Transform =
    for<'a> fn(&mut Reader<'a>, Object<'a>, Input<'_, 'a>) -> Result<Frame<'a>>;
pub(super) type Predict =
    for<'a> fn(&mut Reader<'a>, Object<'a>, Input<'_, 'a>) -> Result<Predicted>;

/// Which zeros of a column a sparse matrix leaves out. XGBoost takes those for missing values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Absent {
    /// None, as in a dense array.
    None,
    Zeros,
    /// Some but not all.
    Unknown,
}

#[derive(Clone, Debug)]
pub(super) struct Column<'a> {
    pub val: Val,
    /// What scikit-learn would call it, without the prefixes of a `ColumnTransformer`.
    pub name: Rc<str>,
    /// Those prefixes.
    pub prefix: Rc<str>,
    /// The value of the raw column that it comes from, or of one of them.
    pub origin: Val,
    /// What imputers replace in a raw column, with the replacement. `None` stands for NULL.
    pub fills: Vec<(Scalar<'a>, Scalar<'a>)>,
    /// Whether the last replacement is a constant, so that it is a level only if training had gaps.
    pub has_own_fill: bool,
    /// The levels among which its value is a position, if a step has made such.
    pub levels: Option<Rc<[Level]>>,
    pub absent: Absent,
    pub number_type: NumberType,
    /// Whether its type follows from that of a raw column.
    pub is_open: bool,
    /// Whether a step has made one array of it and others.
    pub has_met: bool,
    /// Whether its values are still those of the raw column, or a NumPy function's of them.
    pub is_pristine: bool,
    pub slack: Slack,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Frame<'a> {
    pub columns: Vec<Column<'a>>,
    pub is_sparse: bool,
    /// Whether it is one array, instead of a table whose columns each have their type.
    pub is_array: bool,
    /// The type of a part without columns, which still counts when parts become one array.
    pub empty_type: Option<NumberType>,
}

impl<'a> Column<'a> {
    pub fn raw(val: Val, name: Rc<str>, number_type: NumberType) -> Self {
        let (fills, absent, slack) = (Vec::new(), Absent::None, Slack::default());
        let (is_open, is_pristine, has_own_fill) = (true, true, false);
        Self {
            val,
            name,
            prefix: Rc::default(),
            origin: val,
            fills,
            has_own_fill,
            levels: None,
            absent,
            number_type,
            is_open,
            has_met: false,
            is_pristine,
            slack,
        }
    }

    /// What `get_feature_names_out` would call it.
    pub fn full_name(&self) -> String {
        format!("{}{}", self.prefix, self.name)
    }

    /// The same column under a full name.
    pub fn named(self, name: Rc<str>) -> Self {
        Self { name, prefix: Rc::default(), ..self }
    }

    /// Codes or predictions that a step has made of this column, in a type of the step's own.
    pub fn coded(&self, val: Val, number_type: NumberType) -> Self {
        Self { number_type, is_open: false, slack: Slack::default(), ..self.to(val) }
    }

    /// What a step has made of this column.
    pub fn to(&self, val: Val) -> Self {
        Self { val, fills: Vec::new(), levels: None, ..self.clone() }
    }
}

impl<'a> Frame<'a> {
    pub fn dense(mut columns: Vec<Column<'a>>) -> Self {
        columns.iter_mut().for_each(|column| column.absent = Absent::None);
        Self { columns, is_sparse: false, is_array: true, empty_type: None }
    }

    pub fn sparse(mut columns: Vec<Column<'a>>) -> Self {
        columns.iter_mut().for_each(|column| column.absent = Absent::Zeros);
        Self { columns, is_sparse: true, is_array: true, empty_type: None }
    }

    /// The frames side by side. A dense one loses its zeros in a sparse matrix.
    pub fn joined(parts: Vec<Self>, is_sparse: bool) -> Self {
        let empty_type = parts.iter().filter_map(|part| part.empty_type).reduce(NumberType::with);
        let columns = parts.into_iter().flat_map(|part| match (is_sparse, part.is_sparse) {
            (true, true) => part.columns,
            (true, false) => Self::sparse(part.columns).columns,
            (false, _) => Self::dense(part.columns).columns,
        });
        Self { columns: columns.collect(), is_sparse, is_array: false, empty_type }
    }

    /// The frame as a step returns it: a table if `set_output` asked for one, or else one array.
    pub fn returned_by(mut self, step: Object<'_>) -> Self {
        let config = step.optional("_sklearn_output_config");
        self.is_array = config.is_none_or(|it| ["", "default"].contains(&word(it, "transform")));
        if self.is_array { self.into_array() } else { Self { empty_type: None, ..self } }
    }

    /// The frame as one array, whose columns have the same type.
    pub fn into_array(mut self) -> Self {
        let types = self.columns.iter().map(|column| column.number_type);
        let common = types.chain(self.empty_type).fold(NumberType::Bool, NumberType::with);
        self.columns.iter_mut().for_each(|column| column.number_type = common);
        Self { is_array: true, ..self }
    }

    pub fn pick(&self, positions: impl IntoIterator<Item = usize>) -> Result<Self> {
        let column = |position| self.columns.get(position).cloned().ok_or_else(absent_column);
        let columns = positions.into_iter().map(column).collect::<Result<_>>()?;
        Ok(Self { columns, ..*self })
    }

    pub fn vals(&self) -> Vec<Val> {
        self.columns.iter().map(|column| column.val).collect()
    }
}

pub(super) fn absent_column() -> Error {
    Error::malformed("a step refers to a column that does not exist")
}

/// What a step is given: a frame, or else it is the first, and takes columns of the user's table.
pub(super) type Input<'f, 'a> = Option<&'f Frame<'a>>;

/// What one reading of a pipeline learns too late, and tells a second one.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Hindsight {
    /// The raw columns that an encoder reads, and then a step that computes.
    pub numeric: HashSet<String>,
    /// The raw columns in the model's order, if steps name them in another.
    pub order: Vec<String>,
    /// Whether the gaps in text were `None`, which an imputer of NaN leaves alone.
    pub gaps_are_none: bool,
}

/// One reading of a pipeline.
pub(super) struct Reader<'a> {
    pub graph: Builder,
    pub hindsight: Hindsight,
    pub typing: Typing,
    pub survey: Survey,
    pub members: Members,
    pub dummies: super::dummies::Dummies,
    pub table: super::table::Table<'a>,
    /// The class of the step that is being read.
    pub step: &'a str,
    /// Whether an estimator that is read only prepares a feature, and so does not name the model.
    pub is_quiet: bool,
    /// The raw columns whose gaps are marked, so that they count even if nothing else reads them.
    pub watched: Vec<Val>,
    /// Each model that takes a raw column as a category of its own gets a feature for it, which is
    /// joined with that column in the end. This holds the raw column of each such feature.
    pub twins: HashMap<Val, Val>,
    /// For each raw column that is a category, the position of each level.
    pub levels: HashMap<Val, HashMap<String, usize>>,
    /// Whether a step that prepares features has been read.
    pub has_steps: bool,
    /// The frames that the traced steps of an exported file make, by node.
    pub traced: HashMap<usize, Frame<'a>>,
    /// The columns that each estimator has been fed.
    pub feeds: Vec<Prepared>,
}

impl<'a> Reader<'a> {
    pub fn new(graph: Builder, hindsight: Hindsight, typing: Typing, members: Members) -> Self {
        let (survey, dummies, table, watched, twins, levels, has_steps) = Default::default();
        let (step, is_quiet) = ("", false);
        Self {
            graph,
            hindsight,
            typing,
            survey,
            members,
            dummies,
            table,
            step,
            is_quiet,
            watched,
            twins,
            levels,
            has_steps,
            traced: HashMap::default(),
            feeds: Vec::new(),
        }
    }

    /// Reads an estimator that only prepares a feature.
    pub fn quietly<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let was_quiet = std::mem::replace(&mut self.is_quiet, true);
        let result = read(self);
        self.is_quiet = was_quiet;
        result
    }

    /// Names the model after an estimator. The outermost is read last, and so has the last word.
    pub fn name_origin(&mut self, Origin { algorithm, objective, .. }: Origin) {
        let origin = self.graph.origin_mut();
        (origin.algorithm, origin.objective) = (algorithm, objective);
    }

    /// Starts on a step, whose fitted attributes must be among the words of `known`.
    pub fn begin(&mut self, step: Object<'a>, known: &str) -> Result<()> {
        self.step = step.class_name();
        check_attributes(step, known)
    }

    pub fn require(&mut self, val: Val, range: [f64; 2], gap: Gap) -> Result<()> {
        self.graph.require(val, Check::new(range, gap, self.step))
    }

    /// The value of a column as a number.
    pub fn number(&mut self, column: &Column<'a>) -> Result<Val> {
        if let Some(val) = self.number_of_levels(column)? {
            return Ok(val);
        }
        let mut val = column.val;
        if let Some(feature) = self.graph.feature_mut(val) {
            if !matches!(feature.kind, FeatureKind::Unused | FeatureKind::Numeric) {
                self.hindsight.numeric.insert(feature.name.clone());
            }
            feature.kind = FeatureKind::Numeric;
            let types = [self.typing.of(val).stored, column.number_type];
            let is_single = types.contains(&NumberType::SINGLE);
            val = self.graph.map(val, is_single.then_some(TO_F32.alone()))?;
        }
        for &(marker, fill) in &column.fills {
            let text = || {
                let what = format_args!("text in the numeric column {}", quote(&*column.name));
                Error::unsupported(what, "give its imputer numbers")
            };
            let Some(fill) = as_number(fill) else {
                // A gap becomes text, for which the next step raises an error.
                is_null(marker).then_some(()).ok_or_else(text)?;
                self.graph.require(val, Check::new(Check::ANY, Gap::Refused, "SimpleImputer"))?;
                continue;
            };
            let (map, gap) = match as_number(marker).ok_or_else(text)? {
                marker if marker.is_nan() => (Unary::fill(fill), Gap::Taken),
                marker => (Unary::replace(marker, fill), Gap::Optional),
            };
            self.graph.require(val, Check::new(Check::FINITE, gap, "SimpleImputer"))?;
            val = self.graph.map(val, [map])?;
        }
        Ok(val)
    }

    /// The frame as numbers, for a step that takes no infinity, and a missing value as `gap` says.
    pub fn numbers(&mut self, mut frame: Frame<'a>, gap: Gap) -> Result<Frame<'a>> {
        for column in &mut frame.columns {
            *column = column.to(self.number(column)?);
            self.require(column.val, Check::FINITE, gap)?;
        }
        Ok(frame)
    }

    /// Chains functions onto a column.
    pub fn mapped(
        &mut self,
        column: &Column<'a>,
        maps: impl IntoIterator<Item = Unary>,
    ) -> Result<Column<'a>> {
        let val = self.number(column)?;
        Ok(column.to(self.graph.map(val, maps)?))
    }

    /// Chains functions onto a column, and rounds each result to the column's type.
    pub fn computed(
        &mut self,
        column: &Column<'a>,
        maps: impl IntoIterator<Item = Unary>,
    ) -> Result<Column<'a>> {
        let mut column = self.mapped(column, [])?;
        for map in maps {
            let slack = column.slack.after(&map, column.number_type);
            let (map, is_exact) = self.as_trained(map, column.number_type);
            column.slack = if is_exact { column.slack } else { slack };
            let cast = column.number_type.cast();
            column.val = self.graph.map(column.val, [map].into_iter().chain(cast))?;
        }
        Ok(Column { is_pristine: false, ..column })
    }

    /// A name that a step makes for a column, which is charged to the budget.
    pub fn name(&mut self, name: String) -> Result<Rc<str>> {
        self.graph.spend_name(&name).map(|()| name.into())
    }
}

/// A number; `None` and a text that spells one count too, as NumPy converts them.
pub(super) fn as_number(value: Scalar<'_>) -> Option<f64> {
    match value {
        Scalar::None => Some(f64::NAN),
        Scalar::Text(text) => text.trim().parse().ok(),
        _ => value.number(),
    }
}

pub(super) fn is_null(value: Scalar<'_>) -> bool {
    value.is_gap()
}

/// The numbers of an attribute, of which there must be `count`.
pub(super) fn numbers_of(step: Object<'_>, name: &str, count: usize) -> Result<Vec<f64>> {
    let numbers = step.attribute(name)?.numbers()?;
    if numbers.len() != count {
        return Err(Error::malformed(format!("{} does not suit the columns", quote(name))));
    }
    Ok(numbers)
}

/// The numbers of an attribute, or none if the step lacks it.
pub(super) fn numbers_if_any(step: Object<'_>, name: &str) -> Result<Vec<f64>> {
    step.optional(name).map_or(Ok(Vec::new()), Object::numbers)
}

/// A setting, or `default` in a release that lacks it.
pub(super) fn flag(step: Object<'_>, name: &str, default: bool) -> Result<bool> {
    if step.has(name) { step.attribute(name)?.boolean() } else { Ok(default) }
}

/// A setting that is a word; empty if it is absent or something else.
pub(super) fn word<'a>(step: Object<'a>, name: &str) -> &'a str {
    step.optional(name).and_then(Object::as_text).unwrap_or("")
}

/// The refusal of a setting's value.
pub(super) fn unknown_setting(step: Object<'_>, name: &str) -> Error {
    let value = step.optional(name).map_or("None".into(), Object::describe);
    let what = format_args!("{} with {name}={value}", step.describe());
    Error::unsupported(what, "fit it with another setting")
}
