//! The members of a POJO's public class, apart from `score0`: the columns, levels and classes.

use super::super::columns::{Encoding, Field};
use super::classes::Classes;
use super::cursor::Cursor;
use scoredata_model::error::{Error, Result};
use scoredata_model::limits;

/// Members that say nothing that the others do not.
const REDUNDANT: &[&str] = &[
    "public hex.ModelCategory getModelCategory() { return hex.ModelCategory.$; }",
    "public ModelCategory getModelCategory() { return ModelCategory.$; }",
    "public boolean isSupervised() { return true; }",
    "public static final int NCLASSES = #;",
    "public String getUUID() { return Long.toString(#); }",
    "public $() { super(NAMES, DOMAINS); }",
    "@Override public String[] getOrigNames() { return ORIG_NAMES; }",
    "@Override public String[][] getOrigDomainValues() { return ORIG_DOMAINS; }",
];

type Domains = Vec<Option<Vec<String>>>;

#[derive(Default)]
pub struct Members {
    pub classes: usize,
    /// Each class's share of the training data, before and after `balance_classes`.
    pub priors: Option<Vec<f64>>,
    pub sampled: Option<Vec<f64>>,
    features: Option<usize>,
    names: Vec<String>,
    /// The levels of the features, then of any of the weights and the fold, then of the response.
    domains: Domains,
    encoding: Option<String>,
    original_names: Vec<String>,
    original_domains: Domains,
    projection: Vec<f64>,
}

/// The columns that the trees read, how they were encoded, and the levels of the response.
pub struct Columns {
    pub fields: Vec<Field>,
    pub encoding: Option<Encoding>,
    pub response: Option<Vec<String>>,
}

impl Members {
    /// Reads the members up to the opening brace of `score0`, which H2O writes last.
    pub fn read<'a>(body: &mut Cursor<'a>, helpers: &mut Classes<'a>) -> Result<Self> {
        let mut members = Self::default();
        while !body.eats("public final double[] score0(double[] data, double[] preds) {") {
            if body.eat_any(REDUNDANT).is_none() && !members.read_field(body, helpers)? {
                members.read_method(body)?;
            }
        }
        body.require(members.classes > 0).map(|()| members)
    }

    pub fn take_columns(&mut self) -> Result<Columns> {
        let count = self.features.unwrap_or(self.names.len());
        if count > self.names.len() || count >= self.domains.len() {
            return Err(Error::malformed("its names and its levels differ in number"));
        }
        let originals = self.original_domains.len().saturating_sub(self.domains.len() - count);
        let response = self.domains.pop().flatten();
        let encoding = self.encoding.take().map(|name| Encoding {
            name,
            originals: fields(&mut self.original_names, &mut self.original_domains, originals),
            projection: std::mem::take(&mut self.projection),
        });
        Ok(Columns {
            fields: fields(&mut self.names, &mut self.domains, count),
            encoding,
            response,
        })
    }

    fn read_field<'a>(&mut self, body: &mut Cursor<'a>, helpers: &mut Classes<'a>) -> Result<bool> {
        if body.eats("public static final String[] NAMES =") {
            self.names = helpers.strings(body)?.unwrap_or_default();
        } else if body.eats("public static final String[] ORIG_NAMES =") {
            self.original_names = helpers.strings(body)?.unwrap_or_default();
        } else if body.eats("public static final String[][] DOMAINS = new String[][]") {
            self.domains = domains(body, helpers)?;
        } else if body.eats("public static final String[][] ORIG_DOMAINS = new String[][]") {
            self.original_domains = domains(body, helpers)?;
        } else if body.eats("public static final double[] PRIOR_CLASS_DISTRIB =") {
            self.priors = numbers(body)?;
        } else if body.eats("public static final double[] MODEL_CLASS_DISTRIB =") {
            self.sampled = numbers(body)?;
        } else {
            return Ok(false);
        }
        body.expect(";").map(|_| true)
    }

    fn read_method(&mut self, body: &mut Cursor) -> Result<()> {
        const ENCODING: &str = "public hex.genmodel.CategoricalEncoding getCategoricalEncoding() \
            { return hex.genmodel.CategoricalEncoding.$; }";
        if let Some(found) = body.eat("public int nfeatures() { return #; }") {
            self.features = Some(body.whole(found.numbers[0])? as usize);
        } else if let Some(found) = body.eat("public int nclasses() { return #; }") {
            self.classes = limits::CLASSES.check(body.whole(found.numbers[0])? as usize)?;
        } else if let Some(found) = body.eat(ENCODING) {
            self.encoding = Some(String::from_utf8_lossy(found.names[0]).into_owned());
        } else if body.eats("public double[] getOrigProjectionArray() { return") {
            self.projection = numbers(body)?.unwrap_or_default();
            body.expect("; }")?;
        } else {
            body.expect("public $() { super(NAMES, DOMAINS,")?;
            if !body.eats("null") {
                body.string()?;
            }
            body.expect("); }")?;
        }
        Ok(())
    }
}

fn fields(names: &mut Vec<String>, domains: &mut Domains, count: usize) -> Vec<Field> {
    let pairs = names.drain(..).zip(domains.drain(..)).take(count);
    pairs.map(|(name, domain)| Field { name, domain }).collect()
}

fn domains<'a>(body: &mut Cursor<'a>, helpers: &mut Classes<'a>) -> Result<Domains> {
    body.list(limits::FEATURES, |body| helpers.strings(body))
}

fn numbers(body: &mut Cursor) -> Result<Option<Vec<f64>>> {
    if body.eats("null") {
        return Ok(None);
    }
    body.eat("new double[]");
    body.list(limits::LEVEL_NAMES, |body| Ok(body.expect("#")?.numbers[0])).map(Some)
}
