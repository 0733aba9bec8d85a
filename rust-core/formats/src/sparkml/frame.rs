//! The columns of a pipeline's data frame, as values. Only those that the model needs are made, so a
//! label's indexer asks for no input, and the raw columns come in the order of the model's vector.

use std::collections::BTreeMap;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use scoredata_model::error::{Error, Result, quote};
use scoredata_model::limits;
use scoredata_model::{
    Builder, CastFill, Feature, FeatureKind, Gap, Minds, Model, NumberType, Origin, Output, Schema,
    Val,
};

use super::stage::Invalid;
use super::transformer::{Action, Rule};

/// One number of a row.
#[derive(Clone, Copy)]
pub struct Cell {
    pub val: Val,
    /// How many positions it can hold, if Spark knows it for a category.
    pub levels: Option<usize>,
    pub missing: Missing,
}

/// What a cell is to Spark where its value is missing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Missing {
    /// Nothing: a stage has filled the gap, dropped the row or raised an error.
    Handled,
    Nan,
    /// In a vector, the whole vector is NULL.
    Null,
    /// NULL or NaN, as the bits of a raw column tell.
    Either,
}

/// A raw column that an `Imputer` has filled.
pub struct Filled {
    pub raw: Val,
    pub fill: CastFill,
}

#[derive(Clone)]
pub enum Column {
    Scalar(Cell),
    Vector(Rc<[Cell]>),
}

impl Cell {
    pub fn number(val: Val) -> Self {
        Self { val, levels: None, missing: Missing::Nan }
    }
}

impl Missing {
    /// What is left once a stage has dealt with NaN.
    pub fn without_nan(self) -> Self {
        if matches!(self, Self::Null | Self::Either) { Self::Null } else { Self::Handled }
    }
}

impl Column {
    /// A cell that is missing where the column is a NULL vector, if it can be one.
    pub fn null_vector(&self) -> Option<Cell> {
        let Self::Vector(cells) = self else { return None };
        cells.first().copied().filter(|cell| cell.missing == Missing::Null)
    }

    pub fn cells(&self) -> &[Cell] {
        match self {
            Self::Scalar(cell) => std::slice::from_ref(cell),
            Self::Vector(cells) => cells,
        }
    }
}

pub struct Frame<'a> {
    pub graph: Builder,
    /// What a stage that raises an error makes of a missing value.
    pub gap: Gap,
    /// Whether an assembler keeps or skips NULL, instead of raising an error.
    pub takes_null: bool,
    /// By the value of the result.
    pub filled: BTreeMap<Val, Filled>,
    /// The values of which a stage makes other numbers.
    pub computed_on: HashSet<Val>,
    /// The type of each raw column's value, where the table gives one that a fill can be cast to.
    pub types: HashMap<Val, NumberType>,
    column_types: &'a [Option<NumberType>],
    rules: &'a [Rule],
    /// The positions of the rules that write a column, in order.
    writers: HashMap<&'a str, Vec<usize>>,
    /// The columns that some stage reads as numbers.
    numbers: HashSet<&'a str>,
    raw: HashMap<String, Column>,
    made: Vec<Option<Column>>,
    cells: usize,
    depth: usize,
}

impl<'a> Frame<'a> {
    pub fn new(
        origin: Origin,
        rules: &'a [Rule],
        is_for_trees: bool,
        column_types: &'a [Option<NumberType>],
    ) -> Result<Self> {
        let mut writers = HashMap::<_, Vec<_>>::default();
        for (position, rule) in rules.iter().enumerate() {
            writers.entry(rule.output.as_str()).or_default().push(position);
        }
        let numeric = rules.iter().filter(|rule| !matches!(rule.action, Action::Index(_)));
        let takes_null =
            |it: &Rule| matches!(it.action, Action::Assemble) && it.invalid != Invalid::Error;
        Ok(Self {
            graph: Builder::new(origin, Schema::default())?,
            gap: if is_for_trees { Gap::Optional } else { Gap::Refused },
            takes_null: rules.iter().any(takes_null),
            filled: BTreeMap::new(),
            computed_on: HashSet::default(),
            types: HashMap::default(),
            column_types,
            rules,
            writers,
            numbers: numeric.flat_map(|rule| &rule.inputs).map(String::as_str).collect(),
            raw: HashMap::default(),
            made: vec![None; rules.len()],
            cells: 0,
            depth: 0,
        })
    }

    /// The values of a column that the model reads: a vector of `width` values, or else a number.
    pub fn vals(&mut self, name: &str, width: Option<usize>) -> Result<Vec<Val>> {
        let column = self.column(name, self.rules.len(), width)?;
        check_width(&column, width.unwrap_or(1))?;
        Ok(column.cells().iter().map(|cell| cell.val).collect())
    }

    pub fn finish(mut self, output: Output) -> Result<Model> {
        for Filled { raw, fill } in self.filled.into_values() {
            if let Some(feature) = self.graph.feature_mut(raw) {
                feature.cast_fills.extend((!self.types.contains_key(&raw)).then_some(fill));
                feature.minds = Minds::All;
            }
        }
        self.graph.finish(vec![output])
    }

    /// Whether a raw column is read as text alone.
    pub fn is_text(&mut self, name: &str, val: Val) -> bool {
        !self.numbers.contains(name) && self.graph.feature_mut(val).is_some()
    }

    fn spend(&mut self, cells: usize) -> Result<()> {
        self.cells = limits::GRAPH_COLUMNS.check(self.cells.saturating_add(cells))?;
        Ok(())
    }

    /// A column as it is before the rule at `end`. A raw one is a vector if it has a `width`.
    fn column(&mut self, name: &str, end: usize, width: Option<usize>) -> Result<Column> {
        let writers = self.writers.get(name).map_or(&[][..], Vec::as_slice);
        let Some(&position) = writers[..writers.partition_point(|&it| it < end)].last() else {
            return self.raw_column(name, width);
        };
        if let Some(column) = &self.made[position] {
            return Ok(column.clone());
        }
        self.depth = limits::CHAINED_STAGES.check(self.depth + 1)?;
        let rule = &self.rules[position];
        let width = match &rule.action {
            Action::Scale(each, _) => Some(each.len()),
            Action::IndexVector(each) => Some(each.len()),
            Action::Project(rows) => rows.first().map(Vec::len),
            Action::Normalize(_) | Action::Binarize { .. } => width,
            _ => None,
        };
        let mut inputs = Vec::new();
        for input in &rule.inputs {
            let column = self.column(input, position, width)?;
            self.spend(column.cells().len())?;
            inputs.push(column);
        }
        let column = (width.zip(inputs.first()))
            .map_or(Ok(()), |(width, input)| check_width(input, width))
            .and_then(|()| self.apply(rule, &inputs))
            .map_err(|error| error.at(format_args!("the {} of {}", rule.kind, quote(name))))?;
        self.depth -= 1;
        Ok(self.made[position].insert(column).clone())
    }

    fn raw_column(&mut self, name: &str, width: Option<usize>) -> Result<Column> {
        if let Some(column) = self.raw.get(name) {
            return Ok(column.clone());
        }
        self.graph.schema_mut().has_names &= width.is_none();
        let mut add = |name| {
            let given = self.column_types.get(self.graph.schema().features.len());
            let given = given.copied().flatten().filter(|&it| it != NumberType::Object);
            let val = self.graph.add_feature(Feature::new(name, FeatureKind::Numeric))?;
            self.types.extend(given.map(|given| (val, given)));
            Result::<_>::Ok(Cell::number(val))
        };
        let column = match width {
            None => Column::Scalar(Cell { missing: Missing::Either, ..add(name.to_owned())? }),
            Some(width) => {
                let all = 0..limits::FEATURES.check(width)?;
                Column::Vector(all.map(|at| add(format!("f{at}"))).collect::<Result<_>>()?)
            }
        };
        self.raw.insert(name.to_owned(), column.clone());
        Ok(column)
    }
}

/// The file does not say which raw columns were vectors, but their widths would not add up.
fn check_width(column: &Column, width: usize) -> Result<()> {
    match column.cells().len() {
        given if given == width => Ok(()),
        given => Err(vector_input(format_args!("a vector of {width} values from {given} columns"))),
    }
}

pub fn vector_input(what: impl std::fmt::Display) -> Error {
    Error::unsupported(what, "add the stages that make its vectors to the pipeline")
}
