//! What a named value of the graph holds.

use std::rc::Rc;

use scoredata_model::kernels::{EXP, Unary};

use super::tensor::{Cell, Tensor};

#[derive(Clone)]
pub(super) enum Flow<'a> {
    Tensor(Tensor<'a>),
    /// The shape of this tensor.
    Shape(Tensor<'a>),
    /// The result of one of the graph's ensembles, after these operations.
    Scores(usize, Vec<Operation>),
    /// The most probable class.
    Label(Label<'a>),
}

#[derive(Clone, Default)]
pub(super) struct Label<'a> {
    /// Empty for an ensemble, which names its classes itself.
    pub names: Rc<[String]>,
    /// The last margin of a linear classifier that has no probabilities.
    pub decisive: Option<Cell<'a>>,
}

/// An operation on each of an ensemble's results.
#[derive(Clone, Copy)]
pub(super) enum Operation {
    Add(f64),
    Multiply(f64),
    Divide(f64),
    Exp,
    Sigmoid,
}

impl Operation {
    /// The functions that do this to a value.
    pub fn maps(self) -> Vec<Unary> {
        match self {
            Self::Add(term) => vec![Unary::plus(term)],
            Self::Multiply(factor) => vec![Unary::times(factor)],
            Self::Divide(divisor) => vec![Unary::over(divisor)],
            Self::Exp => vec![EXP.alone()],
            Self::Sigmoid => {
                vec![Unary::times(-1.0), EXP.alone(), Unary::plus(1.0), Unary::power(-1.0)]
            }
        }
    }
}

impl Cell<'_> {
    /// A constant as the name of a class.
    pub fn name(&self) -> Option<String> {
        match self {
            Self::Constant(number) => Some(number.to_string()),
            Self::Word(word) => Some((*word).to_owned()),
            _ => None,
        }
    }
}
