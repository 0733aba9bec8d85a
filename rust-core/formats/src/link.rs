//! What turns a model's margins into its value or its probabilities.

use std::rc::Rc;

use scoredata_model::error::{Error, Result};
use scoredata_model::kernels::{
    EXP, Kernel, LESS, SIGMOID, SIGMOID_F32, SOFTMAX, SOFTMAX_F32, TO_F32, Unary,
};
use scoredata_model::{Builder, Output, Unit, Val};

type Stage = dyn Fn(&mut Builder, &[Val]) -> Result<Vec<Val>>;

/// A function of the builder, from some values to others. A reader often learns of it before it has
/// the values. The default changes nothing.
#[derive(Clone, Default)]
pub(crate) struct Link {
    /// What the values that it takes are measured in.
    unit: Unit,
    /// Whether it gives only 1 or 0 for each class.
    lacks_probabilities: bool,
    stages: Vec<Rc<Stage>>,
}

fn misfit() -> Error {
    Error::malformed("its output does not suit its number of classes")
}

/// `1 - p` and `p`, of the single value `p`.
pub(crate) fn both_classes(g: &mut Builder, values: &[Val]) -> Result<Vec<Val>> {
    let &[positive] = values else { return Err(misfit()) };
    Ok(vec![g.sub(1.0, positive)?, positive])
}

impl Link {
    /// The link that changes nothing, to which stages can be added.
    pub fn new() -> Self {
        Self::default()
    }

    pub fn is_empty(&self) -> bool {
        self.stages.is_empty()
    }

    /// Adds any stage.
    pub fn then(
        mut self,
        stage: impl Fn(&mut Builder, &[Val]) -> Result<Vec<Val>> + 'static,
    ) -> Self {
        self.stages.push(Rc::new(stage));
        self
    }

    /// Adds another link's stages.
    pub fn and(mut self, later: &Self) -> Self {
        self.stages.extend(later.stages.iter().cloned());
        self.lacks_probabilities |= later.lacks_probabilities;
        self.of(later.unit)
    }

    /// Does something to each value alone.
    pub fn each(self, change: impl Fn(&mut Builder, Val) -> Result<Val> + 'static) -> Self {
        self.then(move |g, values| values.iter().map(|&value| change(g, value)).collect())
    }

    /// Applies functions to each value.
    pub fn map(self, functions: impl IntoIterator<Item = Unary>) -> Self {
        let add = |link: Self, it: Unary| link.each(move |g, value| g.apply(value, it.clone()));
        functions.into_iter().fold(self, add)
    }

    /// Calls a kernel on each value, with a constant of its own.
    pub fn each_with(self, kernel: &'static Kernel, constants: Vec<f64>) -> Self {
        self.then(move |g, values| match values.len() == constants.len() {
            true => values.iter().zip(&constants).map(|(&a, &b)| g.binary(kernel, a, b)).collect(),
            false => Err(misfit()),
        })
    }

    /// Calls a kernel on all values together.
    pub fn all(self, kernel: &'static Kernel) -> Self {
        self.then(move |g, values| g.call_all(kernel, values))
    }

    /// Says what the values that the link takes are measured in, unless an earlier stage has.
    pub fn of(self, unit: Unit) -> Self {
        Self { unit: if self.unit == Unit::Own { unit } else { self.unit }, ..self }
    }

    pub fn exp(self) -> Self {
        self.map([EXP.alone()]).of(Unit::Logarithm)
    }

    pub fn sigmoid(self) -> Self {
        self.map([SIGMOID.alone()]).of(Unit::LogOdds)
    }

    pub fn sigmoid_single(self) -> Self {
        self.map([SIGMOID_F32.alone()]).of(Unit::LogOdds)
    }

    pub fn softmax(self) -> Self {
        self.all(&SOFTMAX).of(Unit::LogOdds)
    }

    pub fn softmax_single(self) -> Self {
        self.all(&SOFTMAX_F32).of(Unit::LogOdds)
    }

    /// 1 for a positive value, else 0.
    pub fn by_sign(self) -> Self {
        let link = self.each(|g, value| g.binary(&LESS, 0.0, value)).of(Unit::Decision);
        Self { lacks_probabilities: true, ..link }
    }

    pub fn times(self, factor: f64) -> Self {
        self.map([Unary::times(factor)])
    }

    pub fn clamp(self, low: f64, high: f64) -> Self {
        self.map([Unary::clamp(low, high)])
    }

    /// Rounds to float32.
    pub fn single(self) -> Self {
        self.map([TO_F32.alone()])
    }

    pub fn one_minus(self) -> Self {
        self.each(|g, value| g.sub(1.0, value))
    }

    /// Divides a forest's sums by its number of rounds.
    pub fn per_round(self) -> Self {
        self.each(Builder::per_round)
    }

    /// Makes the probabilities of two classes of that of the second.
    pub fn both_classes(self) -> Self {
        self.then(both_classes)
    }

    /// What the link makes of some values.
    pub fn apply(&self, g: &mut Builder, values: &[Val]) -> Result<Vec<Val>> {
        self.stages.iter().try_fold(values.to_vec(), |values, stage| stage(g, &values))
    }

    /// The output of a model with these margins and these classes, which may be none.
    pub fn output(
        &self,
        g: &mut Builder,
        labels: Vec<String>,
        margins: Vec<Val>,
    ) -> Result<Output> {
        let values = self.apply(g, &margins)?;
        let Self { unit, lacks_probabilities, .. } = *self;
        Ok(Output { margins, unit, lacks_probabilities, ..g.output(labels, values)? })
    }
}
