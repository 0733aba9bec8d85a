//! The user's table, from which the first step of each part takes its columns.

use foldhash::{HashMap, HashSet};
use scoredata_model::error::{Error, Result, quote};
use scoredata_model::limits;
use scoredata_model::{Feature, FeatureKind, Model, Output, Val};

use super::estimators::labels;
use super::frame::{Column, Frame, Input, Reader};
use crate::pickle::Object;

/// The words of the refusal of a first step that does not say what it takes.
pub(super) const LACKS_COLUMNS: &str = "that does not know its columns, as the first step,";

#[derive(Default)]
pub(super) struct Table<'a> {
    /// The columns that earlier parts took or made. Any other name is a raw column yet to be met.
    columns: Vec<Column<'a>>,
    /// Whether a part without names has taken the whole row, so that there is no other column.
    is_closed: bool,
    /// The values of the raw columns, by name.
    raw: HashMap<String, Val>,
    /// What the part that is being read has taken, with the positions in `columns`.
    taken: Option<(Vec<usize>, Frame<'a>)>,
    /// Whether the raw columns got stand-ins for names.
    is_nameless: bool,
}

/// The names of the columns that a step was fitted on, wherever its release keeps them.
pub(super) fn column_names(step: Object<'_>) -> Option<Object<'_>> {
    let attributes = ["feature_names_in_", "_feature_names_in", "_df_columns"];
    // PyCaret lists the target among them.
    let step = Some(step).filter(|it| it.class().is_none_or(|it| it.package() != "pycaret"))?;
    attributes.into_iter().find_map(|name| step.optional(name))
}

/// LightGBM writes a space in a name as an underscore.
pub(super) fn key(name: &str) -> String {
    name.replace(' ', "_")
}

impl<'a> Reader<'a> {
    /// The columns of a step that takes `count` of them.
    pub fn given(&mut self, input: Input<'_, 'a>, count: usize) -> Result<Frame<'a>> {
        let frame = match input {
            Some(frame) => frame.clone(),
            None => {
                self.take_unnamed((0..limits::FEATURES.check(count)?).map(|it| format!("f{it}")))?
            }
        };
        if frame.columns.len() != count {
            let (step, given) = (self.step, frame.columns.len());
            let fault =
                format!("{step} takes {count} columns, but the steps before it give {given}");
            return Err(Error::Unsupported(fault));
        }
        Ok(frame)
    }

    /// The columns of a step that knows only their number, if it knows that.
    pub fn given_to(&mut self, step: Object<'a>, input: Input<'_, 'a>) -> Result<Frame<'a>> {
        let count = ["n_features_in_", "_n_features", "n_features_"].map(|it| step.optional(it));
        match (input, count.into_iter().flatten().next(), &self.table.taken) {
            (_, Some(count), _) => self.given(input, count.size()?),
            (Some(frame), ..) | (_, _, Some((_, frame))) => Ok(frame.clone()),
            _ if !self.table.columns.is_empty() => self.take_all([]),
            _ => Err(Error::unsupported(
                format_args!("{} {LACKS_COLUMNS}", self.step),
                "fit it on a DataFrame with a newer scikit-learn",
            )),
        }
    }

    /// Takes the columns that a first step names, for [`Self::given`] to find.
    pub fn take_named(&mut self, step: Object<'a>, input: Input<'_, 'a>) -> Result<()> {
        match column_names(step) {
            Some(names) if input.is_none() => self.take(labels(names)?, false).map(drop),
            _ => Ok(()),
        }
    }

    /// Takes the whole row. If it has no columns yet, they get these stand-ins for names.
    pub fn take_unnamed(&mut self, names: impl IntoIterator<Item = String>) -> Result<Frame<'a>> {
        self.table.is_nameless |= self.table.columns.is_empty();
        self.graph.schema_mut().has_names = !self.table.is_nameless;
        self.take_all(names)
    }

    /// The value of each raw column, in order, with its name unless that is a stand-in.
    pub fn raw_columns(&self) -> Vec<(Val, Option<String>)> {
        let named =
            |(name, &val): (&String, _)| (val, (!self.table.is_nameless).then(|| name.clone()));
        let mut columns: Vec<_> = self.table.raw.iter().map(named).collect();
        columns.sort_unstable();
        columns
    }

    /// The number of raw columns that have been met.
    pub fn raw_count(&self) -> usize {
        self.table.raw.len()
    }

    /// The value of a raw column that has been met.
    pub fn raw_val(&self, name: &str) -> Option<Val> {
        self.table.raw.get(name).copied()
    }

    /// Takes the whole row. If it has no columns yet, they get these names.
    fn take_all(&mut self, names: impl IntoIterator<Item = String>) -> Result<Frame<'a>> {
        if let Some((_, frame)) = &self.table.taken {
            return Ok(frame.clone());
        }
        if self.table.columns.is_empty() {
            for name in names {
                let val = self.add_raw(&name)?;
                let column = Column::raw(val, name.into(), self.typing.of(val).stored);
                self.table.columns.push(column);
            }
        }
        self.table.is_closed = true;
        Ok(self.table.take((0..self.table.columns.len()).collect()))
    }

    /// Takes columns by name. A model that knows none of the names so far takes them in order.
    pub fn take(&mut self, names: Vec<String>, is_model: bool) -> Result<Frame<'a>> {
        let Table { columns, is_closed, taken, .. } = &self.table;
        let places: HashMap<_, _> = columns.iter().map(|it| key(&it.name)).zip(0..).collect();
        let find = |name: &str| {
            let tails = name.match_indices("__").map(|(at, _)| &name[at + 2..]);
            [name].into_iter().chain(tails).find_map(|it| places.get(&key(it)).copied())
        };
        let is_foreign =
            is_model && !columns.is_empty() && names.iter().all(|it| find(it).is_none());
        if *is_closed || taken.is_some() || is_foreign {
            return self.take_all(names);
        }
        let origin_of_made = |it: &Column<'a>| (it.val != it.origin).then_some(it.origin);
        let mut replaced: HashSet<Val> = columns.iter().filter_map(origin_of_made).collect();
        let mut positions = Vec::new();
        for name in names {
            positions.push(match find(&name) {
                Some(position) => position,
                None => {
                    let column = self.meet(name, &replaced)?;
                    replaced.extend(origin_of_made(&column));
                    self.table.columns.push(column);
                    self.table.columns.len() - 1
                }
            });
        }
        Ok(self.table.take(positions))
    }

    /// Puts what a part made in the place of what it took.
    pub fn put_back(&mut self, made: Frame<'a>) {
        let Table { columns, taken, .. } = &mut self.table;
        let positions = taken.take().map(|(positions, _)| positions).unwrap_or_default();
        if positions.len() == made.columns.len() {
            positions.into_iter().zip(made.columns).for_each(|(at, column)| columns[at] = column);
        } else {
            let mut is_kept = vec![true; columns.len()];
            positions.into_iter().for_each(|position| is_kept[position] = false);
            let mut is_kept = is_kept.into_iter();
            columns.retain(|_| is_kept.next().unwrap_or(true));
            columns.extend(made.columns);
        }
    }

    /// The value of a raw column, which is added if it is new.
    pub fn add_raw(&mut self, name: &str) -> Result<Val> {
        if let Some(&val) = self.table.raw.get(name) {
            return Ok(val);
        }
        let is_numeric = self.hindsight.numeric.contains(name);
        let kind = if is_numeric { FeatureKind::Numeric } else { FeatureKind::Unused };
        let val = self.graph.add_feature(Feature::new(name, kind))?;
        self.table.raw.insert(name.to_owned(), val);
        Ok(val)
    }

    /// The column of a name that no part has made: a raw one, or an indicator of one's level.
    fn meet(&mut self, name: String, replaced: &HashSet<Val>) -> Result<Column<'a>> {
        if let Some(indicator) = self.meet_indicator(&name)? {
            return Ok(indicator);
        }
        let val = self.add_raw(&name)?;
        if replaced.contains(&val) {
            let what = format_args!("taking {} after a step has replaced it", quote(&name));
            return Err(Error::unsupported(what, "save the steps and the model as one Pipeline"));
        }
        Ok(Column::raw(val, name.into(), self.typing.of(val).stored))
    }

    /// Records the raw columns that a model takes as a category and a step as a number, for a second
    /// reading.
    pub fn note_numeric_twins(&mut self) {
        let features = self.twins.values().filter_map(|&raw| self.graph.feature_position(raw));
        let features = features.map(|position| &self.graph.schema().features[position]);
        let numeric = features.filter(|feature| matches!(feature.kind, FeatureKind::Numeric));
        self.hindsight.numeric.extend(numeric.map(|feature| feature.name.clone()));
    }

    /// Completes the model, with one feature for each raw column.
    pub fn finish(mut self, mut outputs: Vec<Output>) -> Result<Model> {
        // Steps that were saved apart may still come before a bare estimator, and name its columns.
        if let Some(first) = outputs.first_mut().filter(|_| self.has_steps) {
            first.prepared = self.take_feeds();
        }
        let raw: HashMap<Val, usize> =
            self.raw_columns().into_iter().map(|it| it.0).zip(0..).collect();
        let places =
            self.graph.inputs().iter().map(|it| raw[self.twins.get(it).unwrap_or(it)]).collect();
        let model = self.graph.finish(outputs)?;
        if self.twins.is_empty() { Ok(model) } else { model.with_features_joined(places) }
    }

    /// Records the order in which the model reads the raw columns, for a second reading.
    pub fn learn_order(&mut self) {
        let columns = self.table.taken().into_iter().flat_map(|frame| &frame.columns);
        let mut vals: Vec<Val> = columns.map(|column| column.origin).collect();
        let mut met = HashSet::default();
        vals.retain(|&val| met.insert(val));
        let mut name = |val| self.graph.feature_mut(val).map(|it| it.name.clone());
        self.hindsight.order = vals.into_iter().filter_map(&mut name).collect();
    }
}

impl<'a> Table<'a> {
    fn take(&mut self, positions: Vec<usize>) -> Frame<'a> {
        let columns: Vec<_> = positions.iter().map(|&at| self.columns[at].clone()).collect();
        let is_sparse = columns.iter().any(|it| it.absent != super::frame::Absent::None);
        self.taken.insert((positions, Frame { columns, is_sparse, ..Frame::default() })).1.clone()
    }

    /// What the part that is being read has taken.
    pub fn taken(&self) -> Option<&Frame<'a>> {
        self.taken.as_ref().map(|(_, frame)| frame)
    }
}
