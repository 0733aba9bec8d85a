//! The decision of a split that has others to stand in for it, as in R's rpart.

use super::kernel::Data;
use super::loops::Row;
use crate::lane::NULL;

kernels! { STAND_INS:
    /// The answer of the first operand whose [`Choice`] has one.
    SURROGATE = row!(first_answer with Surrogates, |params, count| {
        (params.get::<Surrogates>()?.choices.len() == count).then_some(1)
    });
}

/// What one value answers. A missing one has no answer.
#[derive(Clone, Debug)]
pub enum Choice {
    /// The first answer below a threshold, and the second from it on.
    Below(f64, [f64; 2]),
    /// An answer or NULL for each code.
    ByLevel(Vec<f64>),
}

/// A split and those that stand in for it.
#[derive(Clone, Debug)]
pub struct Surrogates {
    /// One for each operand.
    pub choices: Vec<Choice>,
    /// The result if none has an answer.
    pub otherwise: f64,
}

impl Choice {
    /// The memory that it takes, in numbers of eight bytes.
    pub fn size(&self) -> usize {
        4 + if let Self::ByLevel(answers) = self { answers.len() } else { 0 }
    }

    #[inline]
    fn answer(&self, x: f64) -> f64 {
        match self {
            _ if x.is_nan() => NULL,
            Self::Below(threshold, answers) => answers[usize::from(x >= *threshold)],
            Self::ByLevel(answers) => *answers.get(x as usize).unwrap_or(&NULL),
        }
    }
}

impl Data for Surrogates {
    fn size(&self) -> usize {
        self.choices.iter().map(Choice::size).sum()
    }

    fn credits(&self, operand: usize) -> bool {
        operand == 0
    }
}

#[inline]
fn first_answer(split: &Surrogates, row: impl Row, out: &mut [f64]) {
    let mut answers = split.choices.iter().zip(row.iter()).map(|(choice, x)| choice.answer(x));
    out[0] = answers.find(|answer| !answer.is_nan()).unwrap_or(split.otherwise);
}
