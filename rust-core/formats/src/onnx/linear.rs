//! Linear models and the layers of networks. Their sums are made in float64, and rounded once.

use std::rc::Rc;

use super::cells::{Cells, result};
use super::flow::{Flow, Label};
use super::operator::{Operator, wrong_list};
use super::tensor::{Cell, Kind, Tensor};
use scoredata_model::error::Result;
use scoredata_model::limits;
use scoredata_model::{Check, Derived, Gap, Step};

pub(super) const NAMES: [&str; 5] =
    ["MatMul", "Gemm", "Softmax", "LinearRegressor", "LinearClassifier"];

impl<'a> Cells<'a> {
    /// The operator's results, if it can be followed.
    pub(super) fn weigh(
        &mut self,
        operator: Operator<'a>,
        inputs: &[&Tensor<'a>],
    ) -> Result<Option<Vec<Flow<'a>>>> {
        let only = match (operator.name, inputs) {
            (_, [data, ..]) if !data.is_row() || data.cells.is_empty() => None,
            ("MatMul", [data, weights]) => self.product(data, weights, false)?,
            ("Gemm", [data, weights, bias @ ..]) => {
                let is =
                    |name, usual| Result::Ok(operator.number(name)?.is_none_or(|it| it == usual));
                let is_plain = is("alpha", 1.0)? && is("beta", 1.0)? && is("transA", 0.0)?;
                match (self.product(data, weights, !is("transB", 0.0)?)?.filter(|_| is_plain), bias)
                {
                    (Some(product), [bias]) => self.pair("Add", &product, bias)?,
                    (product, _) => product,
                }
            }
            ("Softmax", [data]) if operator.integer("axis")?.is_none_or(|it| it.abs() == 1) => {
                for slot in self.slots(&data.cells)? {
                    self.require_within(slot, [f64::NEG_INFINITY, f64::MAX], "Softmax")?;
                }
                Some(self.softmax(data)?)
            }
            ("LinearRegressor", [data])
                if matches!(operator.text("post_transform")?, "" | "NONE") =>
            {
                let targets = operator.integer("targets")?.unwrap_or(1) as usize;
                Some(self.margins(operator, data, targets)?)
            }
            ("LinearClassifier", [data]) => return self.classify(operator, data),
            _ => None,
        };
        Ok(only.map(|tensor| vec![Flow::Tensor(tensor)]))
    }

    /// The slots that are weighed. A missing value would make the result NaN, and its class any.
    fn terms(&mut self, data: &Tensor<'a>) -> Result<Vec<usize>> {
        let slots = self.slots(&data.cells)?;
        slots.iter().try_for_each(|&it| self.require_number(it, Gap::Refused, "linear model"))?;
        Ok(slots)
    }

    fn product(
        &mut self,
        data: &Tensor<'a>,
        weights: &Tensor<'a>,
        is_transposed: bool,
    ) -> Result<Option<Tensor<'a>>> {
        let (slots, Some(all)) = (self.terms(data)?, weights.constants()) else { return Ok(None) };
        // The count of results, and how far apart the weights of two inputs and of two results lie.
        let (count, by_input, by_result) = match weights.shape[..] {
            [count, width] if is_transposed && width == slots.len() => (count, 1, width),
            [width, count] if !is_transposed && width == slots.len() => (count, count, 1),
            [width] if width == slots.len() => (1, 1, 0),
            _ => return Ok(None),
        };
        let cell = |position: usize| {
            let own = all[position * by_result..].iter().step_by(by_input).copied();
            self.linear(data.kind, slots.iter().copied().zip(own).collect(), 0.0)
        };
        let mut product = Tensor::row(data.kind, (0..count).map(cell).collect::<Result<_>>()?);
        product.shape.truncate(weights.shape.len());
        Ok(Some(product))
    }

    fn softmax(&mut self, data: &Tensor<'a>) -> Result<Tensor<'a>> {
        let (slots, steps) =
            (self.slots(&data.cells)?, std::sync::Arc::<[_]>::from([Step::Softmax]));
        let cell = |position| {
            let share = Derived::Stepped { slots: slots.clone(), steps: steps.clone(), position };
            Ok(result(data.kind, self.assembly.prepare(share)?))
        };
        let cells = (0..slots.len()).map(cell).collect::<Result<_>>()?;
        Ok(Tensor { link: self.linked(data, Step::Softmax)?, ..data.with(data.kind, cells) })
    }

    fn margins(
        &mut self,
        operator: Operator<'a>,
        data: &Tensor<'a>,
        count: usize,
    ) -> Result<Tensor<'a>> {
        let single = self.cast(data, Kind::Float)?.ok_or_else(|| wrong_list("of inputs"))?;
        let (slots, count) = (self.terms(&single)?, limits::CLASSES.check(count)?);
        let weights = operator.numbers("coefficients", limits::PREPARED_TERMS.most)?;
        let intercepts = operator.numbers("intercepts", count)?;
        if weights.len() != count * slots.len() || ![0, count].contains(&intercepts.len()) {
            return Err(wrong_list("coefficients"));
        }
        let cell = |(position, own): (usize, &[f64])| {
            let terms = slots.iter().copied().zip(own.iter().copied()).collect();
            self.linear(Kind::Float, terms, intercepts.get(position).copied().unwrap_or(0.0))
        };
        let cells = weights.chunks(slots.len()).enumerate().map(cell).collect::<Result<_>>()?;
        Ok(Tensor::row(Kind::Float, cells))
    }

    /// Converters give every class a margin. ONNX Runtime has rules of its own for a lone one.
    fn classify(
        &mut self,
        operator: Operator<'a>,
        data: &Tensor<'a>,
    ) -> Result<Option<Vec<Flow<'a>>>> {
        let mut classes = operator.cells("classlabels_strings", limits::CLASSES.most)?;
        classes.extend(operator.cells("classlabels_ints", limits::CLASSES.most)?);
        let names: Rc<[String]> = classes.iter().filter_map(Cell::name).collect();
        if operator.numbers("intercepts", limits::CLASSES.most)?.len() != names.len()
            || names.len() < 2
        {
            return Ok(None);
        }
        let margins = self.margins(operator, data, names.len())?;
        let (scores, decisive) = match operator.text("post_transform")? {
            "" | "NONE" => (Some(margins.clone()), margins.cells.last().cloned()),
            "LOGISTIC" => (self.single("Sigmoid", &margins)?, None),
            "SOFTMAX" => {
                for slot in self.slots(&data.cells)? {
                    self.require_within(slot, Check::FINITE, "softmax")?;
                }
                (Some(self.softmax(&margins)?), None)
            }
            _ => (None, None),
        };
        Ok(scores.map(|scores| vec![Flow::Label(Label { names, decisive }), Flow::Tensor(scores)]))
    }
}
