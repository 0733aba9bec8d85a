//! Linear models and the layers of networks. Their sums are made in float64, and rounded once.

use std::rc::Rc;

use scoredata_model::error::Result;
use scoredata_model::kernels::SOFTMAX;
use scoredata_model::limits;
use scoredata_model::{Check, Gap, Val};

use super::cells::{Cells, result};
use super::flow::{Flow, Label};
use super::operator::{Operator, wrong_list};
use super::tensor::Stage;
use super::tensor::{Cell, Kind, Tensor};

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
                for val in self.vals(&data.cells)? {
                    self.require_within(val, [f64::NEG_INFINITY, f64::MAX], "Softmax")?;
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

    /// The values that are weighed. A missing value would make the result NaN, and its class any.
    fn terms(&mut self, data: &Tensor<'a>) -> Result<Vec<Val>> {
        let vals = self.vals(&data.cells)?;
        vals.iter().try_for_each(|&it| self.require_number(it, Gap::Refused, "linear model"))?;
        Ok(vals)
    }

    fn product(
        &mut self,
        data: &Tensor<'a>,
        weights: &Tensor<'a>,
        is_transposed: bool,
    ) -> Result<Option<Tensor<'a>>> {
        let (vals, Some(all)) = (self.terms(data)?, weights.constants()) else { return Ok(None) };
        // The count of results, and how far apart the weights of two inputs and of two results lie.
        let (count, by_input, by_result) = match weights.shape[..] {
            [count, width] if is_transposed && width == vals.len() => (count, 1, width),
            [width, count] if !is_transposed && width == vals.len() => (count, count, 1),
            [width] if width == vals.len() => (1, 1, 0),
            _ => return Ok(None),
        };
        let cell = |position: usize| {
            let own = all[position * by_result..].iter().step_by(by_input).copied();
            self.linear(data.kind, vals.iter().copied().zip(own).collect(), 0.0)
        };
        let mut product = Tensor::row(data.kind, (0..count).map(cell).collect::<Result<_>>()?);
        product.shape.truncate(weights.shape.len());
        Ok(Some(product))
    }

    fn softmax(&mut self, data: &Tensor<'a>) -> Result<Tensor<'a>> {
        let vals = self.vals(&data.cells)?;
        let shares = self.graph.call_all(&SOFTMAX, &vals)?;
        let cells = shares.into_iter().map(|share| result(data.kind, share)).collect();
        Ok(Tensor { link: self.linked(data, Stage::Softmax)?, ..data.with(data.kind, cells) })
    }

    fn margins(
        &mut self,
        operator: Operator<'a>,
        data: &Tensor<'a>,
        count: usize,
    ) -> Result<Tensor<'a>> {
        let single = self.cast(data, Kind::Float)?.ok_or_else(|| wrong_list("of inputs"))?;
        let (vals, count) = (self.terms(&single)?, limits::CLASSES.check(count)?);
        let weights = operator.numbers("coefficients", limits::COEFFICIENTS.most)?;
        let intercepts = operator.numbers("intercepts", count)?;
        if weights.len() != count * vals.len() || ![0, count].contains(&intercepts.len()) {
            return Err(wrong_list("coefficients"));
        }
        let cell = |(position, own): (usize, &[f64])| {
            let terms = vals.iter().copied().zip(own.iter().copied()).collect();
            self.linear(Kind::Float, terms, intercepts.get(position).copied().unwrap_or(0.0))
        };
        let cells = weights.chunks(vals.len()).enumerate().map(cell).collect::<Result<_>>()?;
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
                for val in self.vals(&data.cells)? {
                    self.require_within(val, Check::FINITE, "softmax")?;
                }
                (Some(self.softmax(&margins)?), None)
            }
            _ => (None, None),
        };
        Ok(scores.map(|scores| vec![Flow::Label(Label { names, decisive }), Flow::Tensor(scores)]))
    }
}
