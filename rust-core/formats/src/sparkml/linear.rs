//! Spark's linear, logistic and generalized linear regressions.

use super::classifier;
use super::frame::Frame;
use super::linalg::{is_dense, matrix, vector};
use super::parquet::{Table, wrong_column};
use super::stage::{Number, Saved, Stage};
use scoredata_model::error::{Error, Result, quote};
use scoredata_model::{Decision, Derived, Map, Output, Step, Target};

const LOGISTIC: &str = "LogisticRegressionModel";
const GENERALIZED: &str = "GeneralizedLinearRegressionModel";
/// How far Spark keeps a mean from the end of its range.
const EPSILON: f64 = 1e-16;

pub fn is_one(stage: &Stage) -> bool {
    matches!(stage.kind(), "LinearRegressionModel" | LOGISTIC | GENERALIZED)
}

pub fn add(stage: &Stage, saved: &mut Saved<'_>, frame: &mut Frame<'_>) -> Result<Target> {
    let (margins, stores_zeros) = saved.table(stage, "data", |table| {
        let name = if table.has("intercept") { "coefficients" } else { "coefficientMatrix" };
        Ok((margins(table)?, is_dense(table, name)?))
    })?;
    let output = match (stage.kind(), margins.len()) {
        (LOGISTIC, 1) => {
            let mut output = classifier(stage, 2, vec![Step::Sigmoid, Step::Complement])?;
            let threshold = match output.decision {
                Decision::Scaled(both) => 1.0 / (1.0 + both[0] / both[1]),
                _ => stage.get::<Number>("threshold")?.0,
            };
            output.decision = Decision::AtLeast(threshold.next_up());
            output
        }
        (LOGISTIC, classes) => classifier(stage, classes, vec![Step::Softmax])?,
        (GENERALIZED, _) => Output { link: link(stage)?, ..Output::regression() },
        _ => Output::regression(),
    };
    let width = margins.first().map_or(0, |margin| margin.0.len());
    let mut slots = frame.slots(&stage.get::<String>("featuresCol")?, Some(width))?;
    if let Some(offset) = stage.optional::<String>("offsetCol")?.filter(|it| !it.is_empty()) {
        slots.extend(frame.slots(&offset, None)?);
    }
    for (weights, intercept) in margins {
        let terms = slots.iter().copied().zip(weights.into_iter().chain([1.0]));
        // A NaN does no harm where its coefficient is not stored.
        let terms = terms.filter(|term| stores_zeros || term.1 != 0.0);
        let margin = frame.assembly.prepare(Derived::Linear(terms.collect(), intercept))?;
        frame.assembly.add_sum(margin)?;
    }
    Ok(Target { name: String::new(), sums: 0..frame.assembly.sum_count(), output })
}

/// The coefficients and the intercept of each margin.
fn margins(table: &mut Table<'_>) -> Result<Vec<(Vec<f64>, f64)>> {
    if table.has("intercept") {
        return Ok(vec![(vector(table, "coefficients")?, table.number("intercept")?)]);
    }
    let rows = matrix(table, "coefficientMatrix", false)?;
    let intercepts = vector(table, "interceptVector")?;
    if rows.len() != intercepts.len() {
        return Err(wrong_column("interceptVector"));
    }
    Ok(rows.into_iter().zip(intercepts).collect())
}

/// The inverse of the link, and the range that the family keeps a mean in.
fn link(stage: &Stage) -> Result<Vec<Step>> {
    let number = |name| Result::Ok(stage.optional(name)?.map(|Number(it)| it));
    let family = stage.get::<String>("family")?.to_lowercase();
    let variance_power = number("variancePower")?.unwrap_or(0.0);
    let (usual, low, high) = match family.as_str() {
        "gaussian" => ("identity", f64::MIN, f64::MAX),
        "binomial" => ("logit", EPSILON, 1.0 - EPSILON),
        "poisson" => ("log", EPSILON, f64::MAX),
        "gamma" => ("inverse", EPSILON, f64::MAX),
        "tweedie" => ("power", if variance_power == 0.0 { f64::MIN } else { EPSILON }, f64::MAX),
        other => return Err(unknown("family", other)),
    };
    let stated = stage.optional::<String>("link")?.filter(|_| usual != "power");
    let power = number("linkPower")?.unwrap_or(1.0 - variance_power);
    let mut steps = match stated.map_or(usual.into(), |name| name.to_lowercase()).as_str() {
        "identity" => Vec::new(),
        "log" => vec![Step::Exp],
        "power" if power == 0.0 => vec![Step::Exp],
        "power" => vec![Step::Power(1.0 / power)],
        "inverse" => vec![Step::Reciprocal],
        "sqrt" => vec![Step::Power(2.0)],
        "logit" => vec![Step::Sigmoid],
        "probit" => vec![Step::Map(Map::NormalShare)],
        "cloglog" => vec![Step::Exp, Step::Multiply(vec![-1.0]), Step::Exp, Step::OneMinus],
        other => return Err(unknown("link", other)),
    };
    steps.push(Step::Clamp(low, high));
    Ok(steps)
}

fn unknown(kind: &str, name: &str) -> Error {
    Error::unsupported(format_args!("the {kind} {}", quote(name)), "upgrade scoredata")
}
