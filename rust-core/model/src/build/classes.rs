//! The outputs of classifiers, and the ways in which they pick a class.

use super::Builder;
use crate::error::Result;
use crate::graph::Val;
use crate::kernels::{ARGMAX, AT_MOST, LESS};
use crate::limits;
use crate::output::{Output, Scale, Task, Threshold, Unit};

impl Builder {
    /// The output of a model with these classes, which may be none, and these values. They are their
    /// own margins, and the class is the first of the most probable ones.
    pub fn output(&mut self, labels: Vec<String>, values: Vec<Val>) -> Result<Output> {
        let (task, class) = match limits::CLASSES.check(labels.len())? {
            count if count.max(1) != values.len() => return Err(Output::misfit()),
            0 => (Task::Regression, None),
            2 => (Task::Binary, Some(self.argmax(&values)?)),
            _ => (Task::Multiclass, Some(self.argmax(&values)?)),
        };
        Ok(Output { task, labels, margins: values.clone(), values, class, ..Output::default() })
    }

    /// The position of the first of the largest values.
    pub fn argmax(&mut self, values: &[Val]) -> Result<Val> {
        match *values {
            [first, second] => self.binary(&LESS, first, second),
            _ => self.call(&ARGMAX, values),
        }
    }

    /// The class with the largest margin, which tells apart equal probabilities. A lone margin is
    /// that of the second class.
    pub fn largest_margin(&mut self, margins: &[Val]) -> Result<Val> {
        match *margins {
            [only] => self.binary(&LESS, 0.0, only),
            _ => self.argmax(margins),
        }
    }

    /// Makes the class of a binary output the positive one from this probability on.
    pub fn set_threshold(&mut self, output: &mut Output, threshold: f64) -> Result<()> {
        self.cut(output, Threshold::usual(threshold))
    }

    /// Makes a threshold pick one of an output's two classes.
    pub fn cut(&mut self, output: &mut Output, threshold: Threshold) -> Result<()> {
        let Threshold { value, class, scale } = threshold;
        let numbers = match scale {
            Scale::Probability => &output.values,
            Scale::Calibrated => &output.calibrated,
            Scale::Margin => &output.margins,
        };
        let number = match (output.labels.len(), &numbers[..], class) {
            (2, &[own, _], 0) | (2, &[_, own], 1) => own,
            (2, &[margin], 0 | 1) => self.mul(margin, [-1.0, 1.0][class])?,
            _ => return Err(Output::misfit()),
        };
        let reaches = self.binary(&AT_MOST, value, number)?;
        output.set_class(if class == 1 { reaches } else { self.sub(1.0, reaches)? });
        output.threshold = Some(threshold);
        Ok(())
    }

    /// Whether these are two plain functions of one value, whose sum is not always 1.
    pub fn cannot_add_to_one(&self, values: &[Val]) -> bool {
        let &[first, second] = values else { return false };
        let [first, second] = [first, second].map(|it| self.graph.chain(it, |_| true));
        first.root == second.root && (first.of(1.0) + second.of(1.0) - 1.0).abs() > 1e-3
    }

    /// Gives a binary output with one margin the negative class's too. A forest's margin is its
    /// share of the votes, and a booster's is symmetric about zero.
    pub(crate) fn complete_margins(&mut self, output: &mut Output) -> Result<()> {
        if let (Task::Binary, &[positive]) = (output.task, &output.margins[..]) {
            let is_symmetric = matches!(output.unit, Unit::LogOdds | Unit::Decision);
            output.margins.insert(0, self.sub(f64::from(!is_symmetric), positive)?);
        }
        Ok(())
    }
}
