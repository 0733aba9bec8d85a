//! The plain data that people save beside a model. Its own code used it, and only its key says how.

use scoredata_model::error::list;
use scoredata_model::error::{Error, Result, quote};
use scoredata_model::{Model, Task};

use super::containers::contents;
use crate::pickle::{Object, Scalar};

/// Words of a key under which anything only describes the model or its training.
const DESCRIPTIVE: &str = "metric metrics auc auroc aucpr roc gini ks accuracy acc precision recall \
    f1 fbeta mcc logloss loss brier rmse rmsle mse mae mape r2 score scores performance results \
    report history evaluation eval confusion importance importances version versions date time \
    timestamp created trained saved seed state author notes description id";
/// Words of a key that counts something.
const COUNTED: &str = "samples rows records features columns classes size shape folds";
/// Words of a key under which the settings of training lie.
const SETTINGS: &str = "params parameters hyperparameters hyperparams";
/// Words of a key under which even text says how to prepare a row or finish a score.
const PREPARING: &str = "transform transformed transformation link inverse log log1p fill fillna \
    impute imputation scale scaling scaled encode encoding preprocess preprocessing normalize \
    normalized clip";
/// Words of a key that no estimator's own setting has, and words that make one of [`PREPARING`] so.
const OWN_CODE: &str = "fill fillna log1p inverse";
const TARGET: &str = "target label y";
const CUTS: &str = "threshold thresh thr cutoff cut";
/// The other words that the key of a threshold for the label may have.
const OF_LABEL: &str = "off best optimal optimum opt optimized decision classification probability \
    proba prob prediction tuned final chosen selected custom model value default operating";
const INPUTS: &str = "feature features feat feats column columns col cols input inputs predictors \
    variables vars names order";
/// Words of a key that lists only some of the features, or none.
const SUBSETS: &str = "cat categorical num numeric numerical drop dropped target class label";

/// What the data beside a model says of it.
#[derive(Default)]
pub(super) struct Beside {
    /// Lists that may be the names of its features, each with its key.
    names: Vec<(String, Vec<String>)>,
    thresholds: Vec<(String, f64)>,
    /// The parts that may change a score, as a message shows them.
    strange: Vec<String>,
    /// The model's key, unless the option `steps` says what runs.
    key: Option<String>,
}

/// The words of a key such as `best_threshold` or `featureNames`.
fn words(key: &str) -> Vec<String> {
    let mut spaced = String::new();
    for (letter, before) in key.chars().zip(" ".chars().chain(key.chars())) {
        spaced.extend((letter.is_uppercase() && before.is_lowercase()).then_some(' '));
        spaced.extend(letter.to_lowercase());
    }
    let words = spaced.split(|it: char| !it.is_alphanumeric());
    words.filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

impl Beside {
    pub fn of(parts: Vec<(String, Object<'_>)>, key: Option<&str>) -> Result<Self> {
        let mut beside = Self { key: key.map(str::to_owned), ..Self::default() };
        parts.into_iter().try_for_each(|(key, part)| beside.note(&key, part, false))?;
        Ok(beside)
    }

    fn note(&mut self, key: &str, part: Object<'_>, is_described: bool) -> Result<()> {
        let words = words(key);
        let is_in = |list: &str, word: &String| list.split(' ').any(|it| it == word);
        let has = |list| words.iter().any(|word| is_in(list, word));
        let is_cut =
            has(CUTS) && words.iter().all(|it| [CUTS, OF_LABEL].iter().any(|list| is_in(list, it)));
        // A pipeline's own settings are named `step__setting`.
        let is_own_code = !key.contains("__") && (has(OWN_CODE) || has(PREPARING) && has(TARGET));
        let is_described = is_described && !is_own_code
            || (has(DESCRIPTIVE) || has(SETTINGS))
                && !has(CUTS)
                && !has(PREPARING)
                && !has("base z");
        let texts = part.is_sequence().then(|| part.texts().ok()).flatten();
        let is_harmless = match (part.as_scalar(), texts) {
            (Some(Scalar::Float(threshold)), _) if is_cut => {
                self.thresholds.push((quote(key), threshold));
                true
            }
            _ if part.is_dict() => {
                // A dict of settings is searched. In any other, the keys are the names of columns.
                let is_nested = has("meta metadata info config configuration settings extra");
                let known = self.strange.len();
                for (key, part) in contents(part)?.into_iter().flatten() {
                    self.note(&key, part, is_described)?;
                }
                let is_text = part.entries()?.iter().all(|it| it.1.as_text().is_some());
                if is_nested || is_described || is_text && has("dtypes types") {
                    return Ok(());
                }
                self.strange.truncate(known);
                part.entries()?.is_empty()
            }
            _ if is_described => true,
            (Some(Scalar::None | Scalar::Bool(false)), _) => true,
            (Some(Scalar::Text(_)), _) => !has(PREPARING),
            (Some(Scalar::Int(_)), _) => has(COUNTED),
            (_, Some(texts)) => {
                let is_position = key.parse::<usize>().is_ok();
                if is_position || has(INPUTS) && !has(SUBSETS) && !has(PREPARING) {
                    self.names.push((quote(key), texts.into_iter().map(str::to_owned).collect()));
                }
                !has(PREPARING)
            }
            _ => {
                has("classes labels shape")
                    || part
                        .class()
                        .is_some_and(|it| ["datetime", "pathlib"].contains(&it.package()))
            }
        };
        if !is_harmless {
            self.strange.push(format!("{} ({})", quote(key), part.describe()));
        }
        Ok(())
    }

    /// Gives a model its names and its threshold, and refuses it if anything else may matter.
    pub fn apply(mut self, mut model: Model) -> Result<Model> {
        if !model.schema().has_names {
            let count = model.schema().features.len();
            let (mut fitting, others): (Vec<_>, Vec<_>) =
                self.names.into_iter().partition(|it| it.1.len() == count);
            fitting.dedup_by(|a, b| a.1 == b.1);
            match &fitting[..] {
                [(_, names)] => model.rename_features(names.clone())?,
                [] => self.strange.extend(others.into_iter().map(|(key, names)| {
                    format!("{key} ({} names for {count} features)", names.len())
                })),
                _ => self.strange.extend(fitting.into_iter().map(|it| format!("{} (names)", it.0))),
            }
        }
        self.thresholds.dedup_by(|a, b| a.1 == b.1);
        let (output, is_alone) = (model.output(), model.outputs().len() == 1);
        let is_binary = is_alone && output.task == Task::Binary && !output.lacks_probabilities;
        match self.thresholds[..] {
            // A copy of the model's own threshold does not say which class and scale that is for.
            [(_, copy)] if is_alone && output.threshold.is_some_and(|it| it.value == copy) => {}
            [(_, threshold @ 0.0..=1.0)] if is_binary => {
                model = model.amended(|g, outputs| g.set_threshold(&mut outputs[0], threshold))?;
            }
            _ => {
                self.strange.extend(self.thresholds.iter().map(|it| format!("{} ({})", it.0, it.1)))
            }
        }
        match self.key {
            Some(key) if !self.strange.is_empty() => Err(Error::Option(format!(
                "beside the model, the file holds {}, which the code that loads it may use to \
                 change a score; do that in SQL, or save all steps as one Pipeline. To score the \
                 model alone, name {} in the option steps",
                list(self.strange.iter().take(20)),
                quote(key),
            ))),
            _ => Ok(model),
        }
    }
}
