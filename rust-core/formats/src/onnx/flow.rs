//! What a named value of the graph holds.

use std::rc::Rc;

use super::tensor::{Cell, Tensor};
use scoredata_model::Map;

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
    pub fn maps(self) -> Vec<Map> {
        match self {
            Self::Add(term) => vec![Map::Add(term)],
            Self::Multiply(factor) => vec![Map::Multiply(factor)],
            Self::Divide(divisor) => vec![Map::Divide(divisor)],
            Self::Exp => vec![Map::Exp],
            Self::Sigmoid => vec![Map::Multiply(-1.0), Map::Exp, Map::Add(1.0), Map::Power(-1.0)],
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
