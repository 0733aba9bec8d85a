//! The method `score0`: the calls of the trees, then the arithmetic on their sums.

use super::super::output::{Arithmetic, capped_exp};
use super::super::unsupported_algorithm;
use super::classes::Classes;
use super::cursor::Cursor;
use scoredata_model::error::Result;
use scoredata_model::limits;
use scoredata_model::{Precision, Step};

/// A call of one tree.
pub struct Call<'a> {
    pub body: Cursor<'a>,
    pub sum: usize,
    pub round: usize,
}

/// What `score0` does.
pub struct Scoring<'a> {
    /// H2O's short name for the algorithm.
    pub algorithm: &'static str,
    pub precision: Precision,
    /// What each sum starts from.
    pub starts: Vec<f64>,
    pub calls: Vec<Call<'a>>,
    /// Whether missing values become the lowest number before any tree.
    pub is_cleaned: bool,
    pub arithmetic: Arithmetic,
    /// Whether the probabilities are corrected for `balance_classes`.
    pub is_balanced: bool,
    /// The least probability for which a binary model predicts the second class.
    pub threshold: f64,
    /// Whether the priors weight the draw among tied classes.
    pub draws_by_priors: bool,
}

impl<'a> Scoring<'a> {
    /// Reads the method's body, for a model with `classes` classes.
    pub fn read(body: &mut Cursor<'a>, classes: usize, helpers: &mut Classes<'a>) -> Result<Self> {
        let mut scoring = Self {
            algorithm: "gbm",
            precision: Precision::Double,
            starts: Vec::new(),
            calls: Vec::new(),
            is_cleaned: false,
            arithmetic: Arithmetic::softmax(),
            is_balanced: false,
            threshold: 0.5,
            draws_by_priors: true,
        };
        if body.eats("java.util.Arrays.fill(preds,0);") {
            scoring.read_native(body, classes, helpers)?;
        } else {
            scoring.read_xgboost(body, classes, helpers)?;
        }
        if classes > 1 {
            scoring.read_decision(body)?;
        }
        body.expect("return preds; }")?;
        // A MOJO lists its trees class by class, and `leaves` follows that order.
        scoring.calls.sort_by_key(|call| match scoring.precision {
            Precision::Double => call.sum,
            Precision::Single => call.round,
        });
        Ok(scoring)
    }

    fn read_native(
        &mut self,
        body: &mut Cursor<'a>,
        classes: usize,
        helpers: &mut Classes<'a>,
    ) -> Result<()> {
        self.is_cleaned =
            body.eats("double[] fdata = hex.genmodel.GenModel.SharedTree_clean(data);");
        let call = if self.is_cleaned { "$.score0(fdata,preds);" } else { "$.score0(data,preds);" };
        let mut rounds = 0;
        while let Some(found) = body.eat(call) {
            let mut forest = helpers.take(found.names[0], body)?;
            forest.expect("public static void score0(double[] fdata, double[] preds) {")?;
            while !forest.eats("} }") {
                let found = forest.expect("preds[#] += $.score0(fdata);")?;
                // A classifier keeps the first place for its class.
                let sum = forest.whole(found.numbers[0] - f64::from(classes > 1))? as usize;
                self.push(helpers.take(found.names[0], &forest)?, sum, rounds)?;
            }
            rounds += 1;
        }
        let width;
        (self.arithmetic, width) = match forest_arithmetic(body, classes, rounds)? {
            Some(found) => {
                self.algorithm = "drf";
                found
            }
            None => boosted_arithmetic(body, classes)?,
        };
        self.starts = vec![0.0; width];
        Ok(())
    }

    fn read_xgboost(
        &mut self,
        body: &mut Cursor<'a>,
        classes: usize,
        helpers: &mut Classes<'a>,
    ) -> Result<()> {
        (self.algorithm, self.precision) = ("xgboost", Precision::Single);
        if body.eats("preds[0] = (Double.isNaN(") {
            return Err(unsupported_algorithm("gblinear"));
        }
        // Up to release 3.40 the base score comes after the trees.
        let mut last_terms = Vec::new();
        for sum in 0..if classes == 2 { 1 } else { classes } {
            self.starts.push(body.expect(&format!("float preds_{sum} = #;"))?.numbers[0]);
            let call = format!("preds_{sum} += $.score0(data);");
            let mut round = 0;
            while let Some(found) = body.eat(&call) {
                self.push(helpers.take(found.names[0], body)?, sum, round)?;
                round += 1;
            }
            last_terms.extend(body.eat(&format!("preds_{sum} += #;")).map(|it| it.numbers[0]));
            body.expect(&format!("preds[{sum}] = preds_{sum};"))?;
        }
        let has_log_link =
            classes == 1 && body.eats("preds[0] = (float) Math.min(1e19, Math.exp(preds[0]));");
        self.arithmetic = Arithmetic::xgboost(classes, has_log_link);
        if !last_terms.is_empty() {
            self.arithmetic.margin = vec![Step::Add(last_terms), Step::ToSingle];
        }
        match classes {
            1 if has_log_link => {
                self.arithmetic.link = [capped_exp(), vec![Step::ToSingle]].concat()
            }
            1 => _ = body.expect("preds[0] = (float) preds[0];")?,
            2 => _ = body.expect(XGBOOST_SIGMOID)?,
            _ => _ = body.expect(XGBOOST_SOFTMAX)?,
        }
        Ok(())
    }

    fn read_decision(&mut self, body: &mut Cursor) -> Result<()> {
        self.is_balanced = ["hex.genmodel.GenModel", "water.util.ModelUtils"].iter().any(|class| {
            body.eats(&format!(
                "{class}.correctProbabilities(preds, PRIOR_CLASS_DISTRIB, MODEL_CLASS_DISTRIB);"
            ))
        });
        body.expect("preds[0] =")?;
        body.eat("hex.genmodel.");
        body.expect("GenModel.getPrediction(preds,")?;
        self.draws_by_priors = body.eats("PRIOR_CLASS_DISTRIB,");
        self.threshold = body.expect("data, #);")?.numbers[0];
        Ok(())
    }

    fn push(&mut self, body: Cursor<'a>, sum: usize, round: usize) -> Result<()> {
        self.calls.push(Call { body, sum, round });
        limits::TREES.check(self.calls.len()).map(drop)
    }
}

/// The arithmetic of a DRF and its number of sums, if that is what follows.
fn forest_arithmetic(
    body: &mut Cursor,
    classes: usize,
    rounds: usize,
) -> Result<Option<(Arithmetic, usize)>> {
    let mean = match classes {
        1 => body.eat("preds[0] /= #;"),
        2 => body.eat("preds[1] /= #; preds[2] = 1.0 - preds[1];"),
        _ => None,
    };
    if let Some(found) = mean {
        body.require(found.numbers[0] == rounds as f64)?;
        return Ok(Some((Arithmetic::mean(classes == 2), 1)));
    }
    Ok((classes > 1 && body.eats(VOTES)).then(|| (Arithmetic::votes(), classes)))
}

/// The arithmetic of a GBM, and its number of sums.
fn boosted_arithmetic(body: &mut Cursor, classes: usize) -> Result<(Arithmetic, usize)> {
    const RESCALE: &str = "hex.genmodel.GenModel.GBM_rescale(preds);";
    if classes > 2 {
        return body.expect(RESCALE).map(|_| (Arithmetic::softmax(), classes));
    }
    if classes == 1 {
        let [start, ..] = body.expect("preds[0] += #;")?.numbers;
        let link =
            if body.eats("preds[0] =") { inverse_link(body, "preds[0]")? } else { Vec::new() };
        return Ok((Arithmetic::boosted(start, false, link), 1));
    }
    if let Some(found) = body.eat("preds[1] += #; preds[2] = -preds[1];") {
        return body.expect(RESCALE).map(|_| (Arithmetic::mirrored(found.numbers[0], false), 1));
    }
    let (found, margin) = match body.eat("double fx = preds[1] + #; preds[2] =") {
        Some(found) => (found, "fx"),
        None => (body.expect("preds[2] = preds[1] + #; preds[2] =")?, "preds[2]"),
    };
    let link = [inverse_link(body, margin)?, vec![Step::Complement]].concat();
    body.expect("preds[1] = 1.0 - preds[2];")?;
    Ok((Arithmetic::boosted(found.numbers[0], false, link), 1))
}

/// Reads an expression of the variable `margin`, and the semicolon after it.
fn inverse_link(body: &mut Cursor, margin: &str) -> Result<Vec<Step>> {
    // The bounds on `exp` inside a sigmoid move it by less than 1e-19.
    let floored_exp = vec![Step::Exp, Step::Clamp(1e-19, 1e19)];
    let near_zero = Step::Clamp(f64::NEG_INFINITY, -1e-5);
    let links = [
        ("%", Vec::new()),
        ("Math.min(1e19, Math.exp(%))", capped_exp()),
        ("Math.min(1.0E19, Math.exp(%))", capped_exp()),
        ("Math.max(1e-19, Math.min(1e19, Math.exp(%)))", floored_exp.clone()),
        ("Math.max(1.0E-19, Math.min(1.0E19, Math.exp(%)))", floored_exp),
        ("1./(1. + Math.min(1e19, Math.exp(-(%))))", vec![Step::Sigmoid]),
        ("1/(1 + Math.min(1e19, Math.exp(-%)))", vec![Step::Sigmoid]),
        ("1/(1 + Math.min(1.0E19, Math.exp(-%)))", vec![Step::Sigmoid]),
        ("1/(1 + Math.max(1e-19, Math.min(1e19, Math.exp(-%))))", vec![Step::Sigmoid]),
        ("1/(1 + Math.max(1.0E-19, Math.min(1.0E19, Math.exp(-%))))", vec![Step::Sigmoid]),
        ("1.0/(1.0 + Math.exp(-%))", vec![Step::Sigmoid]),
        ("1.0/Math.min(-1e-5, %)", vec![near_zero, Step::Reciprocal]),
    ];
    let found = links.into_iter().find(|(code, _)| body.eats(&(code.replace('%', margin) + ";")));
    found.map(|(_, steps)| steps).ok_or_else(|| body.unknown())
}

const VOTES: &str = "double sum = 0; \
    for (int i = 1; i < preds.length; i++) { sum += preds[i]; } \
    if (sum > 0) for (int i = 1; i < preds.length; i++) { preds[i] /= sum; }";

const XGBOOST_SIGMOID: &str = "\
    preds[0] = (float) 1f / (1f + (float) Math.min(1e19, Math.exp(-(preds[0])))); \
    preds[1] = 1f - preds[0]; \
    preds[2] = preds[0];";

const XGBOOST_SOFTMAX: &str = "double max = preds[0]; \
    for (int i = 1; i < preds.length - 1; i++) max = Math.max(preds[i], max); \
    double sum = 0.0D; \
    for (int i = 0; i < preds.length - 1; i++) { \
        preds[i] = Math.exp(preds[i] - max); sum += preds[i]; } \
    for (int i = 0; i < preds.length - 1; i++) { preds[i] /= (float) sum; } \
    for (int i = preds.length - 2; i >= 0; i--) preds[1 + i] = preds[i];";
