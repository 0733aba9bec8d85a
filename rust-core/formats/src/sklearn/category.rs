//! A column as an encoder sees it: one of the categories that it was fitted on, or an unknown one.

use scoredata_model::error::{Error, Result, quote};
use scoredata_model::kernels::Unary;
use scoredata_model::limits;
use scoredata_model::{FeatureKind, Gap, Precision, Val};

use super::estimators::labels;
use super::frame::{Column, Reader, as_number, is_null};
use super::level::positions;
use crate::pickle::{Object, Scalar};

/// A value of positions, and the encoder's category for each.
pub(super) struct Category {
    val: Val,
    by_position: Vec<Option<usize>>,
    /// The category of NULL.
    of_null: Option<usize>,
    /// For each category, its position, if it has just one.
    only_positions: Vec<Option<usize>>,
    /// The names of the categories.
    pub names: Vec<String>,
}

fn is_same(first: Scalar<'_>, second: Scalar<'_>) -> bool {
    first == second || first.number().is_some_and(|it| second.number() == Some(it))
}

fn name_of(value: Scalar<'_>) -> String {
    match value {
        Scalar::Text(text) => text.to_owned(),
        Scalar::Int(number) => number.to_string(),
        _ => format!("{:?}", value.number().unwrap_or(f64::NAN)),
    }
}

impl<'a> Reader<'a> {
    /// The position of a level of a raw column, which is added if it is new.
    pub fn add_level(&mut self, val: Val, name: &str) -> Result<usize> {
        Ok(self.add_levels(val, [name])?[0])
    }

    fn add_levels<'n>(
        &mut self,
        val: Val,
        names: impl IntoIterator<Item = &'n str>,
    ) -> Result<Vec<usize>> {
        let feature = self.graph.feature_mut(val).ok_or_else(super::frame::absent_column)?;

        if matches!(feature.kind, FeatureKind::Unused) {
            feature.kind = FeatureKind::Levels(Vec::new());
        }
        let FeatureKind::Levels(levels) = &mut feature.kind else {
            return Err(both_kinds(&feature.name));
        };
        let known = self.levels.entry(val).or_default();
        if known.len() != levels.len() {
            *known = levels.iter().cloned().zip(0..).collect();
        }
        let add = |name: &str| {
            *known.entry(name.to_owned()).or_insert_with(|| {
                levels.push(name.to_owned());
                levels.len() - 1
            })
        };
        let positions = names.into_iter().map(add).collect();
        limits::LEVELS.check(levels.len()).map(|_| positions)
    }

    /// The name under which an earlier step knows a whole number, which may be `1`, `1.0` or `True`.
    fn known_spelling(&self, val: Val, value: Scalar<'_>) -> Option<String> {
        let (known, whole) = (self.levels.get(&val)?, value.integer()?);
        let float = Some(Scalar::Float(whole as f64)).filter(|it| it.integer() == Some(whole));
        let truth = (0..=1).contains(&whole).then_some(Scalar::Bool(whole == 1));
        let spellings = [Some(Scalar::Int(whole)), float, truth].into_iter().flatten();
        spellings.map(Scalar::printed).find(|name| known.contains_key(name))
    }

    /// Looks a column up among an array of categories. Unless the encoder `takes_unknown` ones, a
    /// row with another value is an error.
    pub fn category(
        &mut self,
        column: &Column<'a>,
        list: Object<'a>,
        takes_unknown: bool,
    ) -> Result<Category> {
        let is_single = list.is_float32();
        let precision = if is_single { Precision::Single } else { Precision::Double };
        self.category_among(column, (&list.scalars()?, labels(list)?), precision, takes_unknown)
    }

    /// The same for categories with their names.
    pub fn category_among(
        &mut self,
        column: &Column<'a>,
        (values, names): (&[Scalar<'a>], Vec<String>),
        precision: Precision,
        takes_unknown: bool,
    ) -> Result<Category> {
        let find = |value: Scalar<'_>| match is_null(value) {
            // Of None and NaN, None comes first.
            true => values.iter().position(|&it| is_null(it)),
            false => values.iter().position(|&it| is_same(it, value)),
        };
        let mut present: Vec<usize> =
            (0..values.len()).filter(|&it| !is_null(values[it])).collect();
        let kind = self.graph.feature_mut(column.val).map(|feature| &feature.kind);
        let (val, by_position, of_null);
        let is_raw = matches!(kind, Some(FeatureKind::Unused | FeatureKind::Levels(_)));
        if let Some((made, levels)) = self.made_levels(column)? {
            (val, by_position, of_null) = (made, positions(&levels, values)?, find(Scalar::None));
        } else if is_raw {
            // An imputer of NaN leaves None alone, so the encoder may have learnt that as a level.
            let is_text = present.iter().any(|&it| matches!(values[it], Scalar::Text(_)));
            let has_none = values.contains(&Scalar::None);
            self.hindsight.gaps_are_none |= is_text && has_none;
            let is_fill = |it: &(_, Scalar<'a>)| values.contains(&it.1);
            let is_none = has_none
                || is_text
                    && self.hindsight.gaps_are_none
                    && !values.iter().any(|&it| is_null(it))
                    && !column
                        .fills
                        .iter()
                        .any(|it| it.0 == Scalar::None || column.has_own_fill && is_fill(it));
            let null = if is_none { Scalar::None } else { Scalar::Float(f64::NAN) };
            let imputed = |value| {
                let fill = |value, &(marker, fill): &(Scalar<'a>, Scalar<'a>)| {
                    let is_gap =
                        is_null(marker) && is_null(value) && (marker == Scalar::None || !is_none);
                    if is_same(marker, value) || is_gap { fill } else { value }
                };
                column.fills.iter().fold(value, fill)
            };
            let markers = column.fills.iter().map(|it| it.0).filter(|&it| !is_null(it));
            let markers = markers.map(|it| (it, name_of(it), find(imputed(it))));
            let levels = present.iter().map(|&it| (values[it], names[it].clone(), Some(it)));
            let spell = |(value, name, category)| {
                (self.known_spelling(column.val, value).unwrap_or(name), category)
            };
            let levels: Vec<_> = levels.chain(markers).map(spell).collect();
            let positions = self.add_levels(column.val, levels.iter().map(|it| &*it.0))?;
            let mut categories = vec![None; positions.iter().max().map_or(0, |last| last + 1)];
            positions.into_iter().zip(levels).for_each(|(at, (_, it))| categories[at] = it);
            (val, by_position, of_null) = (column.val, categories, find(imputed(null)));
            if let Some(feature) = self.graph.feature_mut(val) {
                feature.has_typed_levels = present.iter().all(|&it| values[it].number().is_some());
                feature.takes_unseen |= takes_unknown;
                feature.unseen_apart |= takes_unknown;
            }
        } else {
            let number = |it: usize| {
                as_number(values[it]).filter(|_| !matches!(values[it], Scalar::Text(_)))
            };
            let numbers: Option<Vec<f64>> = present.iter().map(|&it| number(it)).collect();
            let mut numbers = numbers.ok_or_else(|| both_kinds(&column.name))?;
            present.sort_by(|&a, &b| number(a).partial_cmp(&number(b)).unwrap_or(a.cmp(&b)));
            numbers.sort_by(f64::total_cmp);
            let feature = self.number(column)?;
            val = self.graph.apply(feature, Unary::position(numbers, precision))?;
            (by_position, of_null) = (present.into_iter().map(Some).collect(), find(Scalar::None));
        }
        let (mut only_positions, mut counts) = (vec![None; values.len()], vec![0; values.len()]);
        for (position, category) in by_position.iter().enumerate() {
            if let &Some(category) = category {
                counts[category] += 1;
                only_positions[category] = (counts[category] == 1).then_some(position);
            }
        }
        let category = Category { val, by_position, of_null, only_positions, names };
        if !takes_unknown {
            let known = category.by_position.iter().map(|it| f64::from(it.is_some())).collect();
            let missing = if of_null.is_some() { 1.0 } else { f64::NAN };
            let is_known = self.graph.map(val, [Unary::take(known, 0.0, missing)])?;
            self.require(is_known, [1.0, 1.0], Gap::Optional)?;
        }
        Ok(category)
    }

    /// The value that holds a number for each category, and `unknown` for any other value.
    pub fn coded(
        &mut self,
        category: &Category,
        code: impl Fn(usize) -> f64,
        unknown: f64,
    ) -> Result<Val> {
        let code = |category: &Option<usize>| category.map_or(unknown, &code);
        let values = category.by_position.iter().map(code).collect();
        let table = Unary::take(values, unknown, code(&category.of_null));
        self.graph.map(category.val, [table])
    }

    /// The value that holds 1 for one category, and 0 for any other value.
    pub fn indicator(&mut self, category: &Category, which: usize) -> Result<Val> {
        let Some(position) = category.only_positions[which] else {
            return self.coded(category, |it| f64::from(it == which), 0.0);
        };
        let missing = f64::from(category.of_null == Some(which));
        self.graph.map(category.val, [Unary::indicator(position, missing)])
    }
}

fn both_kinds(name: &str) -> Error {
    let what = format_args!("the column {} as both a number and text", quote(name));
    Error::unsupported(what, "encode it before any step that computes with it")
}
