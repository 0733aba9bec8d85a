//! Takes the means that a model's file lacks from the distribution of each raw column.

use foldhash::HashSet;

use super::{Given, Margin, Part};
use crate::engine::{Engines, Inputs, Program, Request, Scratch};
use crate::error::{Error, Result, quote};
use crate::model::kernels::pmml::SAME;
use crate::model::kernels::{EQUAL, INDICATOR, POSITION, REPLACE};
use crate::model::{Graph, NULL, Op, TextList, Val};
use crate::predictor::Predictor;

/// The encoded values that stand for a column.
#[derive(Debug, Default)]
pub(crate) struct Sample {
    /// Each value, with its number of rows.
    pub values: Vec<(f64, f64)>,
    /// Whether these are the very values, instead of points in the bins of a histogram.
    pub is_exact: bool,
}

/// A term whose mean is wanted, with its feature.
type Wanted<'m> = (Val, usize, &'m mut Option<f64>);

struct Completion<'a> {
    predictor: &'a Predictor,
    samples: &'a [Sample],
}

impl Margin {
    /// Makes the margin ready for rows. Each feature that [lacks a mean](Self::lacking_means) must
    /// have a sample, at its position.
    pub fn complete(&mut self, predictor: &Predictor, samples: &[Sample]) -> Result<()> {
        let graph = predictor.model().graph();
        let raw: Vec<_> = (0..graph.inputs().len()).map(Some).collect();
        Completion { predictor, samples }.margin(self, graph, &raw)
    }
}

fn program(graph: &Graph, engines: &Engines, wanted: Vec<Val>) -> Program {
    Program::new(graph, engines, Request { verdict: &|_| 0, stages: &[wanted], traces: false })
}

impl Completion<'_> {
    /// `raw` holds the raw column that each of the graph's inputs is, if it is one.
    fn margin(&self, margin: &mut Margin, graph: &Graph, raw: &[Option<usize>]) -> Result<()> {
        let mut lacking = Vec::new();
        for part in &mut margin.parts {
            match part {
                Part::Column { slot, mean: mean @ None, features } => {
                    lacking.push((margin.wanted[*slot], features[0], mean));
                }
                Part::Switch { value, inputs, branches, .. } => {
                    let Op::Switch(all) = &graph.node_of(*value).op else { continue };
                    let own = |it: &Given| if let Given::Input(at) = it { raw[*at] } else { None };
                    let raw: Vec<_> = inputs.iter().map(own).collect();
                    for (margin, branch) in branches.iter_mut().zip(all.iter()) {
                        self.margin(margin, &branch.graph, &raw)?;
                    }
                }
                _ => {}
            }
        }
        if !lacking.is_empty() {
            self.average(graph, raw, lacking)?;
        }
        let wanted = Some(margin.wanted.clone()).filter(|it| !it.is_empty());
        margin.program = wanted.map(|it| program(graph, self.predictor.engines(), it));
        Ok(())
    }

    /// Runs a table whose columns are the samples side by side. Each term reads one of them only.
    fn average(&self, graph: &Graph, raw: &[Option<usize>], terms: Vec<Wanted<'_>>) -> Result<()> {
        let values = terms.iter().map(|term| term.0).collect();
        let program = program(graph, self.predictor.engines(), values);
        let sample = |input: Option<usize>| {
            input.and_then(|it| self.samples.get(it)).map_or(&[][..], |it| &it.values)
        };
        let count = terms.iter().map(|term| sample(Some(term.1)).len()).max().unwrap_or(0);
        let (mut totals, mut scratch) = (vec![[0.0; 2]; terms.len()], Scratch::default());
        for first in (0..count).step_by(program.block_rows()) {
            let rows = program.block_rows().min(count - first);
            let column = |&input: &Option<usize>| {
                (first..first + rows).map(move |row| sample(input).get(row).map_or(NULL, |it| it.0))
            };
            let lanes: Vec<f64> = raw.iter().flat_map(column).collect();
            let inputs = Inputs { rows, lanes: &lanes, texts: &TextList::default() };
            program.start(inputs, &mut scratch);
            program.advance(1, inputs, &mut scratch);
            for ((term, &place), total) in terms.iter().zip(program.results(1)).zip(&mut totals) {
                let weights = sample(Some(term.1)).iter().skip(first).map(|it| it.1);
                let pairs = program.column(place, rows, &scratch).iter().zip(weights);
                // A row that the model has no answer for does not count.
                for (value, weight) in pairs.filter(|it| it.0.is_finite()) {
                    *total = [total[0] + value * weight, total[1] + weight];
                }
            }
        }
        for ((value, feature, mean), [total, weight]) in terms.into_iter().zip(totals) {
            let is_blurred = !self.samples[feature].is_exact && singles_out_numbers(graph, value);
            if weight <= 0.0 || is_blurred {
                let name = quote(&self.predictor.model().schema().features[feature].name);
                return Err(Error::Value(format!(
                    "the baseline holds too little of the column {name} for its mean; write the \
                     model with scoredata.export, which stores that"
                )));
            }
            *mean = Some(total / weight);
        }
        Ok(())
    }
}

/// Whether a value asks if a number equals another than 0, which the bins of a histogram hide.
fn singles_out_numbers(graph: &Graph, value: Val) -> bool {
    let (mut pending, mut met) = (vec![value], HashSet::default());
    while let Some(value) = pending.pop() {
        let node = graph.node_of(value);
        if let (Op::Call(kernel, _), [first, rest @ ..]) = (&node.op, &*node.operands)
            && [&EQUAL, &SAME, &INDICATOR, &POSITION, &REPLACE].contains(kernel)
            && !graph.type_of(*first).is_whole()
            && rest.first().and_then(|&it| graph.constant(it)) != Some(0.0)
        {
            return true;
        }
        pending.extend(node.operands.iter().filter(|&&it| met.insert(it)));
    }
    false
}
