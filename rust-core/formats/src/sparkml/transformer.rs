//! What each kind of transformer does, as its parameters and data state it.

use scoredata_model::error::{Error, Result, quote};
use scoredata_model::kernels::Unary;
use serde::Deserialize;

use super::linalg::{matrix, vector};
use super::parquet::{Table, wrong_column};
use super::stage::{Invalid, Number, Saved, Stage, bad_param};

/// How a stage makes one column.
pub struct Rule {
    /// The stage's class.
    pub kind: String,
    pub inputs: Vec<String>,
    pub output: String,
    pub action: Action,
    pub invalid: Invalid,
}

pub enum Action {
    /// The position of a value's text among these.
    Index(Vec<String>),
    /// Indicators for so many positions, which an old encoder takes from its input.
    OneHot { size: Option<usize>, drops_last: bool },
    /// The position of the interval between these edges.
    Bucket(Vec<f64>),
    /// 1 for a value above the threshold, else 0. The rules for NULL depend on the release.
    Binarize { threshold: f64, major: u32 },
    /// `value` for NULL and for the marker. It is a value of the column, unless it is a mean.
    Impute { marker: f64, value: f64, is_mean: bool },
    /// Maps of its own for each value of a vector, and the values' means if they are known.
    Scale(Vec<Vec<Unary>>, Vec<f64>),
    /// For each value of a vector, the positions of its numbers if it is a category.
    IndexVector(Vec<Option<Vec<(f64, f64)>>>),
    /// All inputs in one vector.
    Assemble,
    /// The products of one value from each input.
    Interact,
    /// These values of a vector.
    Select(Vec<usize>),
    /// Linear combinations of a vector's values.
    Project(Vec<Vec<f64>>),
    /// A vector divided by its norm of this order.
    Normalize(f64),
}

#[derive(Deserialize)]
struct DenseVector {
    values: Vec<Number>,
    indices: Option<serde::de::IgnoredAny>,
}

pub fn read(stage: &Stage, saved: &mut Saved<'_>) -> Result<Vec<Rule>> {
    let rule = |inputs, output, action| {
        let (kind, invalid) = (stage.kind().to_owned(), stage.invalid()?);
        Ok(Rule { kind, inputs, output, action, invalid })
    };
    let whole = |inputs, action| Ok(vec![rule(inputs, stage.get("outputCol")?, action)?]);
    let actions = match stage.kind() {
        // A formula renames and drops its own columns.
        "VectorAttributeRewriter" | "ColumnPruner" => return Ok(Vec::new()),
        "VectorAssembler" => return whole(stage.get("inputCols")?, Action::Assemble),
        "Interaction" => return whole(stage.get("inputCols")?, Action::Interact),
        "ChiSqSelectorModel"
        | "UnivariateFeatureSelectorModel"
        | "VarianceThresholdSelectorModel" => {
            let kept = saved.table(stage, "data", |it| it.values::<f64>("selectedFeatures"))?;
            let mut kept: Vec<_> = kept.into_iter().map(|it| it as usize).collect();
            kept.sort_unstable();
            return whole(vec![stage.get("featuresCol")?], Action::Select(kept));
        }
        "StringIndexerModel"
        | "OneHotEncoderModel"
        | "ImputerModel"
        | "VectorIndexerModel"
        | "PCAModel"
        | "StandardScalerModel"
        | "MinMaxScalerModel"
        | "MaxAbsScalerModel"
        | "RobustScalerModel" => saved.table(stage, "data", |table| fitted(stage, table))?,
        _ => unfitted(stage)?,
    };
    let columns = stage.columns()?;
    if columns.len() != actions.len() {
        return Err(bad_param("inputCols"));
    }
    let each = columns.into_iter().zip(actions);
    each.map(|((input, output), action)| rule(vec![input], output, action)).collect()
}

/// The actions of a stage that has only parameters.
fn unfitted(stage: &Stage) -> Result<Vec<Action>> {
    let numbers = |all: Vec<Number>| Vec::from_iter(all.into_iter().map(|it| it.0));
    Ok(match stage.kind() {
        "OneHotEncoder" if stage.major() == 2 => {
            vec![Action::OneHot { size: None, drops_last: stage.get("dropLast")? }]
        }
        "Bucketizer" => {
            let all = stage.optional("splitsArray")?;
            let all: Vec<_> = all.map_or_else(|| stage.get("splits").map(|it| vec![it]), Ok)?;
            all.into_iter().map(numbers).map(Action::Bucket).collect()
        }
        "Binarizer" => {
            let all = stage.optional("thresholds")?;
            let (count, major) = (stage.columns()?.len(), stage.major());
            let all = all.map_or_else(|| stage.get("threshold").map(|it| vec![it; count]), Ok)?;
            numbers(all)
                .into_iter()
                .map(|threshold| Action::Binarize { threshold, major })
                .collect()
        }
        "ElementwiseProduct" => match stage.get("scalingVec")? {
            DenseVector { values, indices: None } => {
                let maps = values.iter().map(|by| vec![Unary::times(by.0)]).collect();
                vec![Action::Scale(maps, Vec::new())]
            }
            _ => return Err(Error::unsupported("a sparse scalingVec", "give a dense one")),
        },
        "VectorSlicer" if stage.get::<Vec<String>>("names")?.is_empty() => {
            vec![Action::Select(stage.get("indices")?)]
        }
        "VectorSlicer" => return Err(Error::unsupported("slicing by names", "give indices")),
        "Normalizer" => vec![Action::Normalize(stage.get::<Number>("p")?.0)],
        "Pipeline" | "CrossValidator" | "TrainValidationSplit" => {
            let what = format_args!("a {} that is not fitted", stage.kind());
            return Err(Error::unsupported(what, "save the model that fit() returns"));
        }
        other => {
            return Err(Error::unsupported(
                format_args!("the Spark stage {}", quote(other)),
                "score the pipeline in Spark, or do that step in SQL and save the stages after it",
            ));
        }
    })
}

/// The actions of a stage that has data.
fn fitted(stage: &Stage, table: &mut Table<'_>) -> Result<Vec<Action>> {
    Ok(match stage.kind() {
        "StringIndexerModel" => {
            let (name, depth) =
                if table.has("labels") { ("labels", 0) } else { ("labelsArray", 1) };
            table.lists(name, depth)?.iter().map(|labels| Action::Index(labels.to_vec())).collect()
        }
        "OneHotEncoderModel" => {
            let drops_last = stage.get("dropLast")?;
            let action = |size: f64| Action::OneHot { size: Some(size as usize), drops_last };
            table.values("categorySizes")?.into_iter().map(action).collect()
        }
        "ImputerModel" => {
            let Number(marker) = stage.get("missingValue")?;
            let is_mean = stage.get::<String>("strategy")? == "mean";
            let action = |(input, _): &(String, String)| {
                Ok(Action::Impute { marker, value: table.number(input)?, is_mean })
            };
            stage.columns()?.iter().map(action).collect::<Result<_>>()?
        }
        "VectorIndexerModel" => {
            let width = table.number("numFeatures")? as usize;
            table.spent.values(width.saturating_mul(3))?;
            let mut all = vec![None; width];
            let numbers = table.lists::<f64>("categoryMaps.value.key", 1)?;
            let positions = table.lists::<f64>("categoryMaps.value.value", 1)?;
            for (at, feature) in table.values::<f64>("categoryMaps.key")?.into_iter().enumerate() {
                let pairs = numbers.get(at).iter().copied().zip(positions.get(at).iter().copied());
                *all.get_mut(feature as usize).ok_or_else(|| wrong_column("categoryMaps"))? =
                    Some(pairs.collect());
            }
            vec![Action::IndexVector(all)]
        }
        "PCAModel" => vec![Action::Project(matrix(table, "pc", true)?)],
        "StandardScalerModel" => vec![Action::Scale(scaler(stage, table)?, vector(table, "mean")?)],
        _ => vec![Action::Scale(scaler(stage, table)?, Vec::new())],
    })
}

/// Spark 3 multiplies where Spark 2 divided, and each release is followed.
fn scaler(stage: &Stage, table: &mut Table<'_>) -> Result<Vec<Vec<Unary>>> {
    let mut pairs = |first, second| {
        let (firsts, seconds) = (vector(table, first)?, vector(table, second)?);
        let is_paired = firsts.len() == seconds.len();
        is_paired.then(|| firsts.into_iter().zip(seconds)).ok_or_else(|| wrong_column(second))
    };
    let mut standard = |centre, spread, [shifts, scales]: [&str; 2]| {
        let (shifts, scales): (bool, bool) = (stage.get(shifts)?, stage.get(scales)?);
        let maps = |(centre, spread): (f64, f64)| {
            let scale = Unary::times(if spread == 0.0 { 0.0 } else { 1.0 / spread });
            shifts
                .then_some(Unary::plus(-centre))
                .into_iter()
                .chain(scales.then_some(scale))
                .collect()
        };
        Ok(pairs(centre, spread)?.map(maps).collect())
    };
    let divides = stage.major() == 2;
    match stage.kind() {
        "StandardScalerModel" => standard("mean", "std", ["withMean", "withStd"]),
        "RobustScalerModel" => standard("median", "range", ["withCentering", "withScaling"]),
        "MinMaxScalerModel" => {
            let (Number(low), Number(high)) = (stage.get("min")?, stage.get("max")?);
            let (span, middle) = (high - low, (low + high) / 2.0);
            let maps = |(least, most): (f64, f64)| match (most - least, Unary::plus(-least)) {
                (0.0, _) => vec![Unary::clamp(middle, middle)],
                (range, shift) if divides => {
                    vec![shift, Unary::over(range), Unary::times(span), Unary::plus(low)]
                }
                (range, _) if span / range == 0.0 => vec![Unary::clamp(middle, middle)],
                (range, shift) => vec![shift, Unary::times(span / range), Unary::plus(low)],
            };
            Ok(pairs("originalMin", "originalMax")?.map(maps).collect())
        }
        _ => {
            let maps = |most: f64| match most {
                0.0 => Vec::new(),
                _ if divides => vec![Unary::over(most)],
                _ => vec![Unary::times(1.0 / most)],
            };
            Ok(vector(table, "maxAbs")?.into_iter().map(maps).collect())
        }
    }
}
