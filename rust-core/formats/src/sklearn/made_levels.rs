//! Columns whose values are levels that a step has made, such as `Rare` or `(0, 18]`.

use foldhash::HashMap;
use scoredata_model::error::{Error, Result, quote};
use scoredata_model::kernels::{HASH_OF_DIGITS, TextHash, Unary};
use scoredata_model::{Check, Feature, FeatureKind, GAP, Gap, NULL, NumberType, Type, Val};

use super::frame::{Column, Reader};
use super::level::{Key, Level};
use crate::pickle::Scalar;

impl<'a> Column<'a> {
    /// A column whose value is a position among levels, or NULL.
    pub fn with_levels(&self, val: Val, levels: Vec<Level>) -> Self {
        let types = levels.iter().map(|level| match level.number {
            Some(number) if number.fract() == 0.0 => NumberType::Int(8),
            Some(_) => NumberType::DOUBLE,
            None => NumberType::Object,
        });
        let number_type = types.fold(NumberType::Int(8), NumberType::with);
        Self { levels: Some(levels.into()), ..self.coded(val, number_type) }
    }
}

impl<'a> Reader<'a> {
    /// The value and the levels of such a column, once imputers have done their work.
    pub fn made_levels(&mut self, column: &Column<'a>) -> Result<Option<(Val, Vec<Level>)>> {
        let Some(mut levels) = column.levels.as_deref().map(<[_]>::to_vec) else { return Ok(None) };
        let mut val = column.val;
        for &(marker, fill) in column.fills.iter().filter(|it| !it.1.is_gap()) {
            self.graph.spend(levels.len())?;
            if marker.is_gap() {
                val = self.graph.apply(val, Unary::fill(levels.len() as f64))?;
                levels.push(Level::of(fill));
            }
            let marked = levels.iter_mut().filter(|it| it.key() == Key::of(marker));
            marked.for_each(|level| *level = Level::of(fill));
        }
        Ok(Some((val, levels)))
    }

    /// The value of such a column as a number.
    pub fn number_of_levels(&mut self, column: &Column<'a>) -> Result<Option<Val>> {
        let Some((val, levels)) = self.made_levels(column)? else { return Ok(None) };
        let numbers =
            levels.iter().map(|it| it.number).collect::<Option<_>>().ok_or_else(|| {
                let what = format_args!("text in the numeric column {}", quote(&*column.name));
                Error::unsupported(what, "encode it before any step that computes with it")
            })?;
        self.graph.apply(val, Unary::take(numbers, NULL, NULL)).map(Some)
    }

    /// A column that steps have made, as a model's own category, if the model takes it for one.
    /// A model that `is_strict` raises an error for a level that it does not know.
    pub fn as_own_category(
        &mut self,
        column: &Column<'a>,
        wanted: &Feature,
        is_strict: bool,
    ) -> Result<Option<Val>> {
        let val = match (&wanted.kind, self.made_levels(column)?) {
            (FeatureKind::Hashed { hash, .. }, Some((val, levels))) => {
                let hashes = levels.iter().map(|it| hash(it.name.as_bytes()).into()).collect();
                self.graph.apply(val, Unary::take(hashes, NULL, NULL))?
            }
            (&FeatureKind::Hashed { hash, .. }, None)
                if column.number_type != NumberType::Bool
                    && self.graph.feature_mut(column.val).is_none() =>
            {
                self.mapped(column, [HASH_OF_DIGITS.given(TextHash(hash))])?.val
            }
            (FeatureKind::Levels(names), Some((val, levels))) => {
                self.level_codes(val, &levels, (wanted, names), is_strict)?
            }
            (FeatureKind::Unnamed { .. }, Some(_)) => {
                let what = format_args!("the category {} without its levels", quote(&wanted.name));
                return Err(Error::unsupported(what, "encode it, or use XGBoost 3.1 or later"));
            }
            _ => return Ok(None),
        };
        if wanted.refuses_null.is_some() || matches!(wanted.kind, FeatureKind::Hashed { .. }) {
            self.require(val, Check::ANY, Gap::Refused)?;
        }
        Ok(Some(val))
    }

    fn level_codes(
        &mut self,
        val: Val,
        levels: &[Level],
        (wanted, names): (&Feature, &[String]),
        is_strict: bool,
    ) -> Result<Val> {
        let by_name = names.iter().map(|name| Key::Text(name)).zip(0_u32..);
        let numbers = names.iter().map(|name| match &**name {
            "true" | "True" => Some(1.0),
            "false" | "False" => Some(0.0),
            name => name.parse().ok(),
        });
        let by_number =
            numbers.zip(0..).filter_map(|(it, at)| Some((Key::of(Scalar::Float(it?)), at)));
        let places: HashMap<_, _> = by_name.chain(by_number).collect();
        let place = |key| places.get(&key).map(|&at| f64::from(at));
        if is_strict {
            let known = levels.iter().map(|it| f64::from(place(it.key()).is_some())).collect();
            let is_known = self.graph.apply(val, Unary::take(known, 0.0, 1.0))?;
            self.require(is_known, Check::TRUE, Gap::Taken)?;
        }
        let unseen = wanted.unseen_position().map_or(NULL, |it| it as f64);
        let codes = levels.iter().map(|it| place(it.key()).unwrap_or(unseen)).collect();
        let codes = Unary::take(codes, unseen, place(Key::Text(GAP)).unwrap_or(NULL));
        let last = match wanted.lane_type() {
            Type::Code(count) => Some(Unary::to_code(count.saturating_sub(1))),
            _ => None,
        };
        self.graph.map(val, [codes].into_iter().chain(last))
    }
}
