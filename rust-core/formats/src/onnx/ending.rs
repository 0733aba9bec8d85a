//! Tells from a graph's outputs what the model predicts.

use scoredata_model::error::{Error, Result};
use scoredata_model::kernels::NORMALIZE;
use scoredata_model::{Model, Output, Task};

use super::flow::{Flow, Label};
use super::graph::Graph;
use super::output::raw_scores;
use super::tensor::Stage;
use super::tensor::{Tensor, Trail};
use crate::link::Link;
use crate::outputs::{numbered_labels, of_task};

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
        let mut outputs = match (scores.into_iter().max_by_key(|it| it.1.len()), &tensors[..]) {
            _ if !are_of_one => return Err(refuse("with the results of several models")),
            (None, []) if is_lone => self.ensembles[0].add(&[], &mut self.cells)?,
            (Some((position, after)), [])
                if label.as_ref().is_none_or(|it| it.names.is_empty()) =>
            {
                self.ensembles[position].add(&after, &mut self.cells)?
            }
            (Some((position, after)), []) => {
                let tensor = self.ensembles[position].tensor(&after, &mut self.cells)?;
                self.outputs(&tensor, label)?
            }
            (None, [tensor]) if tensor.rows.is_some() => self.outputs(tensor, label)?,
            (None, []) => return Err(refuse("that returns no score")),
            _ => return Err(refuse("with several outputs of numbers")),
        };
        // A classifier's scores may be its margin and the negative of that.
        for output in &mut outputs {
            output.lacks_probabilities |= self.cells.graph.cannot_add_to_one(&output.values);
        }
        self.cells.graph.finish(outputs)
    }

    fn outputs(&mut self, tensor: &Tensor<'a>, label: Option<Label<'a>>) -> Result<Vec<Output>> {
        let width = tensor.cells.len();
        let is_shared = |link: &Trail| link.stages.contains(&Stage::Softmax) && width > 1;
        let names = match &label {
            Some(label) => Some(label.names.to_vec()),
            None => tensor.link.as_ref().is_some_and(is_shared).then(|| numbered_labels(width)),
        };
        let (margins, stages) = match tensor.link.clone().filter(|_| names.is_some() || width == 1)
        {
            Some(link) => (link.margins.to_vec(), link.stages),
            None => (self.cells.vals(&tensor.cells)?, Vec::new()),
        };
        let (g, mut link) =
            (&mut self.cells.graph, stages.iter().fold(Link::new(), |link, it| it.after(link)));
        let Some(names) = names else {
            return of_task(g, (Task::Regression, link), &margins, Vec::new());
        };
        let mut keeps_order = margins.len() > 1 && !stages.contains(&Stage::OneMinus);
        let is_raw = label.and_then(|it| it.decisive).as_ref() == tensor.cells.last();
        if (width, names.len()) == (1, 2) && is_raw {
            (link, keeps_order) = (raw_scores(Link::new()), false);
        } else if width != names.len() {
            return Err(refuse("whose scores are not those of its classes"));
        }
        let mut output = link.output(g, names, margins)?;
        output.lacks_probabilities |= is_raw;
        if keeps_order {
            output.set_class(g.argmax(&output.margins)?);
        }
        Ok(vec![output])
    }
}

impl Stage {
    fn after(self, link: Link) -> Link {
        match self {
            Self::Exp => link.exp(),
            Self::Sigmoid => link.sigmoid(),
            Self::Softmax => link.softmax(),
            Self::Normalize => link.all(&NORMALIZE),
            Self::OneMinus => link.one_minus(),
            Self::BothClasses => link.both_classes(),
        }
    }
}
