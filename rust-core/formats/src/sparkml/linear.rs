//! Spark's linear, logistic and generalized linear regressions.

use scoredata_model::Output;
use scoredata_model::error::{Error, Result, quote};
use scoredata_model::kernels::{NORMAL_SHARE, RECIPROCAL, SQUARE, Unary};

use super::frame::Frame;
use super::linalg::{is_dense, matrix, vector};
use super::parquet::{Table, wrong_column};
use super::stage::{Number, Saved, Stage};
use super::{classifier, thresholds};
use crate::link::Link;

const LOGISTIC: &str = "LogisticRegressionModel";
const GENERALIZED: &str = "GeneralizedLinearRegressionModel";
/// How far Spark keeps a mean from the end of its range.
const EPSILON: f64 = 1e-16;

pub fn is_one(stage: &Stage) -> bool {
    matches!(stage.kind(), "LinearRegressionModel" | LOGISTIC | GENERALIZED)
}

pub fn add(stage: &Stage, saved: &mut Saved<'_>, frame: &mut Frame<'_>) -> Result<Output> {
    let (margins, stores_zeros) = saved.table(stage, "data", |table| {
        let name = if table.has("intercept") { "coefficients" } else { "coefficientMatrix" };
        Ok((margins(table)?, is_dense(table, name)?))
    })?;
    let width = margins.first().map_or(0, |margin| margin.0.len());
    let mut vals = frame.vals(&stage.get::<String>("featuresCol")?, Some(width))?;
    if let Some(offset) = stage.optional::<String>("offsetCol")?.filter(|it| !it.is_empty()) {
        vals.extend(frame.vals(&offset, None)?);
    }
    let (g, mut values) = (&mut frame.graph, Vec::new());
    for (weights, intercept) in margins {
        let terms = vals.iter().copied().zip(weights.into_iter().chain([1.0]));
        // A NaN does no harm where its coefficient is not stored.
        let terms = terms.filter(|term| stores_zeros || term.1 != 0.0);
        values.push(g.linear(terms, intercept)?);
    }
    match (stage.kind(), values.len()) {
        (LOGISTIC, 1) => {
            let mut output = classifier(stage, g, 2, Link::new().sigmoid().both_classes(), values)?;
            let threshold = match thresholds(stage, 2)? {
                Some(both) => 1.0 / (1.0 + both[0] / both[1]),
                None => stage.get::<Number>("threshold")?.0,
            };
            g.set_threshold(&mut output, threshold.next_up()).map(|()| output)
        }
        (LOGISTIC, classes) => classifier(stage, g, classes, Link::new().softmax(), values),
        (GENERALIZED, _) => link(stage)?.output(g, Vec::new(), values),
        _ => g.output(Vec::new(), values),
    }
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
fn link(stage: &Stage) -> Result<Link> {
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
    let link = Link::new();
    let link = match stated.map_or(usual.into(), |name| name.to_lowercase()).as_str() {
        "identity" => link,
        "log" => link.exp(),
        "power" if power == 0.0 => link.exp(),
        "power" => link.map([Unary::power(1.0 / power)]),
        "inverse" => link.map([RECIPROCAL.alone()]),
        "sqrt" => link.map([SQUARE.alone()]),
        "logit" => link.sigmoid(),
        "probit" => link.map([NORMAL_SHARE.alone()]),
        "cloglog" => link.exp().times(-1.0).exp().one_minus(),
        other => return Err(unknown("link", other)),
    };
    Ok(link.clamp(low, high))
}

fn unknown(kind: &str, name: &str) -> Error {
    Error::unsupported(format_args!("the {kind} {}", quote(name)), "upgrade scoredata")
}
