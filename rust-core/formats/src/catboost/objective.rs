//! What CatBoost's loss functions predict, and in which order its classes come.

use super::document::{Classes, File, Info, Loss};
use crate::numbers::Numbers;
use crate::outputs;
use scoredata_model::error::{Error, Result, quote};
use scoredata_model::limits;
use scoredata_model::{Decision, LeafValue, Step, Target, Task};

/// Losses whose prediction is the sum of the trees, with spaces between.
const UNLINKED: &str = "RMSE MAE Quantile MultiQuantile GroupQuantile Expectile LogLinQuantile MAPE \
    Lq Huber LogCosh RMSPE Cox SurvivalAft MultiRMSE MultiRMSEWithMissingValues RMSEWithUncertainty \
    PairLogit PairLogitPairwise YetiRank YetiRankPairwise LambdaMart StochasticFilter \
    StochasticRank QueryRMSE QuerySoftMax QueryCrossEntropy UserPerObjMetric UserQuerywiseMetric \
    Combination";

/// How the values of a leaf become a prediction.
pub(super) struct Objective {
    pub targets: Vec<Target>,
    /// The number of sums. It exceeds that of a leaf's values if training met only some classes.
    pub sums: usize,
    /// For each value of a leaf, the sum that it adds to.
    places: Vec<usize>,
}

pub(super) fn loss(info: &Info) -> Option<&str> {
    Some(&info.params.as_ref()?.loss_function.as_ref()?.name)
}

/// The loss of a sum of models.
pub(super) fn summed_loss(info: &Info) -> Option<String> {
    serde_json::from_str(&info.loss_function.as_ref()?.0).ok().map(|loss: Loss| loss.name)
}

impl Objective {
    /// `width` is the number of values in a leaf.
    pub fn new(file: &File<'_>, info: &Info, width: usize) -> Result<Self> {
        let (task, link) = link(info, width)?;
        let none = Classes::default();
        let classes = info.class_params.as_ref().unwrap_or(&none);
        let declared =
            limits::CLASSES.check(classes.classes_count.max(classes.class_names.len()))?;
        let (sums, places): (usize, Vec<usize>) = match task {
            Task::Multiclass if declared > 0 => {
                (declared, classes.class_to_label.iter().map(|&place| place as usize).collect())
            }
            _ => (width, (0..width).collect()),
        };
        if places.len() != width || places.iter().any(|&place| place >= sums) {
            return Err(Error::malformed("its leaves do not suit its classes"));
        }
        let names = classes.class_names.iter().map(|name| name.0.clone()).collect();
        let mut targets = outputs::of_task(task, &link, sums, output_names(info, names));
        if let [Target { output, .. }] = &mut targets[..] {
            if classes.class_names.len() == output.labels.len() {
                output.labels = classes.class_names.iter().map(|name| name.0.clone()).collect();
            } else if classes.class_to_label.len() == output.labels.len() && declared == 0 {
                output.labels = classes.class_to_label.iter().map(f64::to_string).collect();
            }
        }
        if let (Some("RMSEWithUncertainty"), [_, variance]) = (loss(info), &mut targets[..]) {
            variance.output.link = vec![Step::Multiply(vec![2.0]), Step::Exp];
        }
        let mut objective = Self { targets: Vec::new(), sums, places };
        let (scale, bias) =
            (file.scale_and_bias.as_ref().map_or(1.0, |it| it.0), objective.bias(file)?);
        for Target { output, sums, .. } in &mut targets {
            let bias = &bias[sums.clone()];
            output.margin.extend((scale != 1.0).then(|| Step::Multiply(vec![scale; sums.len()])));
            output.margin.extend(bias.iter().any(|&it| it != 0.0).then(|| Step::Add(bias.into())));
            if let (Task::Binary, Some(text)) = (task, &info.binclass_probability_threshold) {
                let wrong = |_| Error::malformed(format!("its threshold is {}", quote(&text.0)));
                output.decision =
                    Decision::AtLeast(text.0.parse::<f64>().map_err(wrong)?.next_up());
            }
        }
        objective.targets = targets;
        Ok(objective)
    }

    pub fn width(&self) -> usize {
        self.places.len()
    }

    pub fn leaf(&self, values: &[f64]) -> LeafValue {
        match values {
            [only] if self.sums == 1 => LeafValue::One(*only),
            _ => LeafValue::Many(self.spread(values, 0.0)),
        }
    }

    fn spread(&self, values: &[f64], elsewhere: f64) -> Vec<f64> {
        let mut spread = vec![elsewhere; self.sums];
        self.places.iter().zip(values).for_each(|(&place, &value)| spread[place] = value);
        spread
    }

    /// What is added to each sum.
    fn bias(&self, file: &File<'_>) -> Result<Vec<f64>> {
        let bias = file.scale_and_bias.as_ref().map_or(Numbers::default(), |it| it.1.0);
        let bias = match bias.len() {
            0 => vec![0.0; self.width()],
            1 => bias.floats()?.repeat(self.width()),
            count if count == self.width() => bias.floats()?,
            _ => return Err(Error::malformed("its bias does not suit its leaves")),
        };
        Ok(self.spread(&bias, f64::NEG_INFINITY))
    }
}

/// The names of several outputs: of quantiles their shares, and of labels their `columns`.
fn output_names(info: &Info, columns: Vec<String>) -> Vec<String> {
    let settings = info.params.as_ref().and_then(|it| it.loss_function.as_ref()?.params.as_ref());
    match (loss(info), settings.and_then(|it| it.alpha.as_ref())) {
        (Some("RMSEWithUncertainty"), _) => vec!["mean".into(), "variance".into()],
        (Some("MultiQuantile"), Some(shares)) => {
            shares.0.split(',').take(limits::CLASSES.most).map(|it| it.trim().into()).collect()
        }
        _ => columns,
    }
}

fn link(info: &Info, width: usize) -> Result<(Task, Vec<Step>)> {
    let is_custom = |name: &str| name.starts_with("PythonUserDefined");
    // To a sum of regressions CatBoost applies no link.
    let summed = summed_loss(info).filter(|_| info.class_params.is_some());
    Ok(match loss(info).or(summed.as_deref()).filter(|name| !is_custom(name)) {
        Some("Logloss" | "CrossEntropy" | "Focal" | "MultiLogloss" | "MultiCrossEntropy") => {
            (Task::Binary, vec![Step::Sigmoid])
        }
        Some("MultiClass") => (Task::Multiclass, vec![Step::Softmax]),
        Some("MultiClassOneVsAll") => (Task::Multiclass, vec![Step::Sigmoid]),
        Some("Poisson" | "Tweedie") => (Task::Regression, vec![Step::Exp]),
        Some(name) if UNLINKED.split(' ').any(|known| known == name) => (Task::Regression, vec![]),
        Some(name) => {
            return Err(Error::unsupported(
                format_args!("CatBoost's loss function {}", quote(name)),
                "train with one of the losses that CatBoost 1.2 has built in",
            ));
        }
        None if info.class_params.is_none() => (Task::Regression, vec![]),
        None if width == 1 => (Task::Binary, vec![Step::Sigmoid]),
        None => (Task::Multiclass, vec![Step::Softmax]),
    })
}
