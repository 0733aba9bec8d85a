//! The operators of ONNX-ML that prepare features, as ONNX Runtime computes them.

use super::cells::{Cells, is_exact};
use super::operator::{Operator, wrong_list};
use super::tensor::{Cell, Kind, MOST_AXES, Tensor, size};
use crate::levels::{Codes, code_numbers};
use scoredata_model::error::{Error, Result, quote};
use scoredata_model::limits;
use scoredata_model::{Check, Gap, Map, Step};

#[rustfmt::skip]
pub(super) const NAMES: [&str; 8] = [
    "Imputer", "Scaler", "Binarizer", "Normalizer", "LpNormalization", "FeatureVectorizer",
    "OneHotEncoder", "LabelEncoder",
];
const MOST: usize = limits::LEVEL_NAMES.most;
/// The words that stand for a gap, in a tensor that has no NULL.
const GAPS: [&str; 2] = ["", "nan"];
const NO_NULL: &str = "an ONNX tensor of text has no NULL, and the graph names no word for a gap";

type Outcome<'a> = Result<Option<Tensor<'a>>>;

impl<'a> Cells<'a> {
    /// The operator's result, if it can be followed.
    pub(super) fn prepare(
        &mut self,
        operator: Operator<'a>,
        inputs: &[&Tensor<'a>],
    ) -> Outcome<'a> {
        match (operator.name, inputs) {
            ("OneHotEncoder", [data]) if data.shape.len() < MOST_AXES => {
                self.one_hot(operator, data)
            }
            ("LabelEncoder", [data]) => self.relabel(operator, data),
            ("FeatureVectorizer", _) => self.vectorize(operator, inputs),
            ("Imputer", [data]) if data.is_row() => self.impute(operator, data).map(Some),
            ("Scaler", [data]) if data.is_row() => self.scale(operator, data).map(Some),
            ("Binarizer", [data]) => {
                let threshold = Cell::Constant(operator.number("threshold")?.unwrap_or(0.0));
                for slot in self.slots(&data.cells)? {
                    self.require_number(slot, Gap::Optional, operator.name)?;
                }
                let cells = data.cells.iter().map(|cell| self.less(&threshold, cell, false));
                Ok(Some(data.with(data.kind, cells.collect::<Result<_>>()?)))
            }
            ("Normalizer" | "LpNormalization", [data]) if data.is_row() => {
                let (axis, power) =
                    (operator.integer("axis")?.unwrap_or(1), operator.integer("p")?);
                let (order, kind) =
                    match (operator.name, operator.text("norm")?, power.unwrap_or(2)) {
                        (_, "L1", _) => (1.0, Kind::Float),
                        (_, "L2", _) => (2.0, Kind::Float),
                        ("LpNormalization", _, power @ 1..=2) if axis.abs() == 1 => {
                            (power as f64, data.kind)
                        }
                        _ => return Ok(None),
                    };
                if operator.name == "Normalizer" && order == 2.0 {
                    // It divides each square by their sum, and a square past float32 is infinite.
                    let most = f64::from(f32::MAX).sqrt();
                    for slot in self.slots(&data.cells)? {
                        let (range, step) =
                            ([-most, most], "ONNX's Normalizer overflows, so scoredata".into());
                        self.assembly.require(Check { slot, range, gap: Gap::Taken, step })?;
                    }
                }
                let last = data.link.as_ref().and_then(|link| link.steps.last());
                let are_shares =
                    order == 1.0 && matches!(last, Some(Step::Sigmoid | Step::Softmax));
                let link = if are_shares { self.linked(data, Step::Normalize)? } else { None };
                Ok(Some(Tensor {
                    link,
                    ..data.with(kind, self.normalize(kind, &data.cells, order)?)
                }))
            }
            _ => Ok(None),
        }
    }

    fn vectorize(&mut self, operator: Operator<'a>, inputs: &[&Tensor<'a>]) -> Outcome<'a> {
        let (widths, mut cells) =
            (operator.column::<usize>("inputdimensions", inputs.len())?, Vec::new());
        for (input, width) in inputs.iter().zip(widths) {
            match self.cast(input, Kind::Float)? {
                Some(it) if it.rows == Some(0) && it.cells.len() == width => cells.extend(it.cells),
                _ => return Ok(None),
            }
        }
        Ok(Some(Tensor::row(Kind::Float, cells)))
    }

    fn impute(&mut self, operator: Operator<'a>, data: &Tensor<'a>) -> Result<Tensor<'a>> {
        let (name, gap) = match data.kind {
            Kind::Integer => ("imputed_value_int64s", operator.number("replaced_value_int64")?),
            _ => ("imputed_value_floats", operator.number("replaced_value_float")?),
        };
        let gap = gap.unwrap_or(0.0);
        let map = |value| if gap.is_nan() { Map::Fill(value) } else { Map::Replace(gap, value) };
        let each = data.cells.iter().zip(for_each_cell(operator, name, data)?);
        let cells = each.map(|(cell, value)| self.map(data.kind, cell, [map(value)]));
        Ok(data.with(data.kind, cells.collect::<Result<_>>()?))
    }

    /// Only doubles are scaled in float64, and the result is float32 even then.
    fn scale(&mut self, operator: Operator<'a>, data: &Tensor<'a>) -> Result<Tensor<'a>> {
        let offsets = for_each_cell(operator, "offset", data)?;
        let pairs = offsets.into_iter().zip(for_each_cell(operator, "scale", data)?);
        let rounding = (data.kind != Kind::Double).then_some(Map::ToSingle);
        let widening = (data.kind == Kind::Integer).then_some(Map::ToSingle);
        let cells = data.cells.iter().zip(pairs).map(|(cell, (offset, scale))| {
            let shifted = widening.clone().into_iter().chain([Map::Add(-offset)]);
            self.map(
                Kind::Float,
                cell,
                shifted.chain(rounding.clone()).chain([Map::Multiply(scale)]),
            )
        });
        Ok(data.with(Kind::Float, cells.collect::<Result<_>>()?))
    }

    fn one_hot(&mut self, operator: Operator<'a>, data: &Tensor<'a>) -> Outcome<'a> {
        let mut keys = operator.cells("cats_strings", MOST)?;
        keys.extend(operator.cells("cats_int64s", MOST)?);
        let shape = [&data.shape[..], &[keys.len()]].concat();
        let mut cells = Vec::with_capacity(size(&shape)?);
        let other = (operator.number("zeros")? != Some(0.0)).then_some(keys.len() as f64);
        let positions = Vec::from_iter((0..keys.len()).map(|position| position as f64));
        let Some(whole) =
            self.cast(data, if data.kind == Kind::Text { data.kind } else { Kind::Integer })?
        else {
            return Ok(None);
        };
        for cell in &whole.cells {
            let code = self.code(operator, cell, (&keys, &positions), other)?;
            self.require_number(code, Gap::Optional, operator.name)?;
            let code = self.assembly.map(code, [Map::Code(keys.len())])?;
            for position in 0..keys.len() {
                let slot = self.assembly.map(code, [Map::Indicator { position, missing: 0.0 }])?;
                cells.push(Cell::Slot(slot));
            }
        }
        Ok(Some(Tensor { shape, ..data.with(Kind::Float, cells) }))
    }

    fn relabel(&mut self, operator: Operator<'a>, data: &Tensor<'a>) -> Outcome<'a> {
        let mut keys = Vec::new();
        for name in ["keys_strings", "keys_int64s", "keys_floats"] {
            keys.extend(operator.cells(name, MOST)?);
        }
        let words = operator.cells("values_strings", MOST)?;
        if let (false, [only]) = (words.is_empty(), &data.cells[..]) {
            // This is how skl2onnx writes a constant of text.
            let word = keys.iter().zip(words).find(|(key, _)| *key == only);
            return Ok(word.map(|(_, word)| data.with(Kind::Text, vec![word])));
        }
        let (kind, codes, other) = match operator.numbers("values_floats", MOST)? {
            codes if codes.is_empty() => {
                let other = operator.number("default_int64")?.unwrap_or(-1.0);
                (Kind::Integer, operator.numbers("values_int64s", MOST)?, other)
            }
            codes => (Kind::Float, codes, operator.number("default_float")?.unwrap_or(-0.0)),
        };
        let other = operator.numbers("default_tensor", 1)?.pop().unwrap_or(other);
        if keys.is_empty() || keys.len() != codes.len() {
            return Ok(None);
        }
        size(&[keys.len(), data.cells.len()])?;
        let mut cells = Vec::new();
        for cell in &data.cells {
            cells.push(Cell::Slot(match (cell, &keys[..], &codes[..], other) {
                (&Cell::Text(column, None), &[Cell::Word(word)], [1.0], 0.0) => {
                    let missing = f64::from(GAPS.contains(&word));
                    let codes = Codes { listed: vec![(word, 1.0)], other: Some(0.0), missing };
                    let slot = codes.add(column, &mut self.assembly)?;
                    self.matches.insert(slot, (column, word));
                    slot
                }
                _ => self.code(operator, cell, (&keys, &codes), Some(other))?,
            }));
        }
        Ok(Some(data.with(kind, cells)))
    }

    /// The slot of a cell's code. It is missing where the encoder raises an error.
    fn code(
        &mut self,
        operator: Operator<'a>,
        cell: &Cell<'a>,
        (keys, codes): (&[Cell<'a>], &[f64]),
        other: Option<f64>,
    ) -> Result<usize> {
        let (pairs, beyond) = (keys.iter().zip(codes.iter().copied()), other.unwrap_or(f64::NAN));
        let Cell::Text(column, ref imputed) = *cell else {
            let number = |(key, code): (&Cell, f64)| match key {
                Cell::Constant(key) => Ok((*key, code)),
                _ => Err(wrong_list("of categories")),
            };
            let mut listed = pairs.map(number).collect::<Result<Vec<_>>>()?;
            // Of two equal numbers, a `LabelEncoder` takes the first and this one the last.
            if operator.name == "OneHotEncoder" {
                listed.reverse();
            }
            let for_gap = listed.iter().find(|pair| pair.0.is_nan()).map(|pair| pair.1);
            let slot = self.slot(cell)?;
            if operator.name == "OneHotEncoder" || operator.has("keys_int64s")? {
                self.require_number(slot, Gap::Optional, operator.name)?;
                if !keys.iter().all(is_exact) {
                    self.require_exact(cell, false, operator.name)?;
                }
            }
            return code_numbers(
                slot,
                listed,
                [beyond, for_gap.unwrap_or(beyond)],
                &mut self.assembly,
            );
        };
        let word = |(key, code): (&Cell<'a>, f64)| {
            if let Cell::Word(it) = *key { Some((it, code)) } else { None }
        };
        let feature = self.assembly.feature_mut(column).ok_or_else(|| wrong_list("of inputs"))?;
        let mut listed: Vec<_> = pairs.map(word).collect::<Option<_>>().ok_or_else(|| {
            Error::unsupported(
                format_args!(
                    "the text input {}, whose encoder lists numbers,",
                    quote(&feature.name)
                ),
                "convert the model with an integer type for that input",
            )
        })?;
        let find =
            |listed: &[(&str, f64)], word| listed.iter().rfind(|it| it.0 == word).map(|it| it.1);
        if let Some(&[gap, fill]) = imputed.as_deref() {
            listed.push((gap, find(&listed, fill).unwrap_or(beyond)));
        }
        let missing = GAPS.iter().find_map(|gap| find(&listed, gap));
        feature.refuses_null = feature.refuses_null.or(missing.is_none().then_some(NO_NULL));
        Codes { listed, other, missing: missing.unwrap_or(beyond) }.add(column, &mut self.assembly)
    }
}

/// A list with a number for each of a row's cells, or one for all.
fn for_each_cell(operator: Operator<'_>, name: &str, data: &Tensor<'_>) -> Result<Vec<f64>> {
    match operator.numbers(name, MOST)? {
        all if all.len() == data.cells.len() => Ok(all),
        one if one.len() == 1 => Ok(one.repeat(data.cells.len())),
        none if none.is_empty() => Err(Error::unsupported(
            format_args!("an ONNX {} without the list {name}", operator.name),
            "convert the model with skl2onnx",
        )),
        _ => Err(wrong_list(name)),
    }
}
