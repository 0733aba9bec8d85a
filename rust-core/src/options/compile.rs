//! The options that shape a compiled model.

use std::num::NonZeroUsize;

use super::threshold::Cut;
use crate::engine::{EngineChoice, Instructions};
use crate::formats::Recipe;

/// How many boosting rounds count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RoundChoice {
    /// Those that the trainer's own prediction uses. Scoring is refused if the file does not tell.
    Auto,
    /// Up to the best iteration if the file marks one, else all.
    Best,
    /// All of them.
    All,
    /// The first so many.
    First(NonZeroUsize),
}

/// The options that shape a [`Predictor`](crate::Predictor). With the file's fingerprint, they identify it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct CompileOptions {
    /// How many boosting rounds count.
    pub rounds: RoundChoice,
    /// The name of a column that is added to the margin.
    pub offset: Option<String>,
    /// The one output to keep, of a model that has several.
    pub target: Option<String>,
    /// The names of the classes.
    pub labels: Option<Vec<String>>,
    /// The threshold that replaces the model's own rule for its class.
    pub threshold: Option<Cut>,
    /// How the model is put together from its files.
    pub recipe: Recipe,
    /// The engine to use.
    pub engine: EngineChoice,
    /// The budget for compiled tables, in megabytes. Past it a leaner engine takes over.
    pub memory_mb: usize,
    /// The widest vector instructions to use, if the processor has them.
    pub instructions: Instructions,
}

impl Default for CompileOptions {
    fn default() -> Self {
        Self {
            rounds: RoundChoice::Auto,
            offset: None,
            target: None,
            labels: None,
            threshold: None,
            recipe: Recipe::default(),
            engine: EngineChoice::Auto,
            memory_mb: 64,
            instructions: Instructions::Avx512,
        }
    }
}
