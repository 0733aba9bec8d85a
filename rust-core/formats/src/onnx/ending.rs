//! Tells from a graph's outputs what the model predicts.

use super::flow::{Flow, Label};
use super::graph::Graph;
use super::output::classes;
use super::tensor::{Link, Tensor};
use crate::outputs::numbered_labels;
use scoredata_model::error::{Error, Result};
use scoredata_model::{Decision, Model, Output, Step, Target};

fn refuse(what: &str) -> Error {
    let advice = "convert one model, with its probabilities or its value as the output";
    Error::unsupported(format_args!("an ONNX graph {what}"), advice)
}

impl<'a> Graph<'a> {
    pub fn finish(mut self, outputs: Vec<Flow<'a>>) -> Result<Model> {
        let (mut labels, mut scores, mut tensors) = (Vec::new(), Vec::new(), Vec::new());
        for output in outputs {
            match output {
                Flow::Label(label) => labels.push(label),
                Flow::Scores(position, after) => scores.push((position, after)),
                Flow::Tensor(tensor) | Flow::Shape(tensor) => tensors.push(tensor),
            }
        }
        let is_lone = self.ensembles.len() == 1 && self.ensembles[0].staged.is_none();
        let are_of_one = scores.iter().all(|it| it.0 == scores[0].0) && labels.len() < 2;
        let label = labels.pop();
        // Where a graph also returns raw scores, the finished ones have been through more steps.
        let targets = match (scores.into_iter().max_by_key(|it| it.1.len()), &tensors[..]) {
            _ if !are_of_one => return Err(refuse("with the results of several models")),
            (None, []) if is_lone => self.ensembles[0].add(&[], &mut self.cells)?,
            (Some((position, after)), [])
                if label.as_ref().is_none_or(|it| it.names.is_empty()) =>
            {
                self.ensembles[position].add(&after, &mut self.cells)?
            }
            (Some((position, after)), []) => {
                let tensor = self.ensembles[position].tensor(&after, &mut self.cells)?;
                self.targets(&tensor, label)?
            }
            (None, [tensor]) if tensor.rows.is_some() => self.targets(tensor, label)?,
            (None, []) => return Err(refuse("that returns no score")),
            _ => return Err(refuse("with several outputs of numbers")),
        };
        self.cells.assembly.finish(targets)
    }

    fn targets(&mut self, tensor: &Tensor<'a>, label: Option<Label<'a>>) -> Result<Vec<Target>> {
        let width = tensor.cells.len();
        let is_shared = |link: &Link| link.steps.contains(&Step::Softmax) && width > 1;
        let names = match &label {
            Some(label) => Some(label.names.to_vec()),
            None => tensor.link.as_ref().is_some_and(is_shared).then(|| numbered_labels(width)),
        };
        let (margins, mut link) =
            match tensor.link.clone().filter(|_| names.is_some() || width == 1) {
                Some(link) => (link.margins.to_vec(), link.steps),
                None => (self.cells.slots(&tensor.cells)?, Vec::new()),
            };
        for &margin in &margins {
            self.cells.assembly.add_sum(margin)?;
        }
        let Some(names) = names else {
            let output = Output { link, ..Output::regression() };
            let target = |at: usize| Target {
                name: at.to_string(),
                sums: at..at + 1,
                output: output.clone(),
            };
            return Ok((0..width).map(target).collect());
        };
        if (width, names.len()) == (1, 2)
            && label.and_then(|it| it.decisive).as_ref() == tensor.cells.first()
        {
            link = vec![Step::Complement, Step::Add(vec![-1.0, 0.0])]; // Raw scores are `-x` and `x`.
        } else if width != names.len() {
            return Err(refuse("whose scores are not those of its classes"));
        }
        let keeps_order = margins.len() > 1 && !link.contains(&Step::OneMinus);
        let decision = if keeps_order { Decision::LargestMargin } else { Decision::MostProbable };
        let output = Output { decision, ..classes(names, link) };
        Ok(vec![Target { name: String::new(), sums: 0..margins.len(), output }])
    }
}
