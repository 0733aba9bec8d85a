//! `ModelVerification`: rows with the trainer's answers, which the model must give at load.

use foldhash::HashMap;
use scoredata_model::error::{Error, Result, quote};
use scoredata_model::kernels::{PARSE_TIME, Params};
use scoredata_model::{Check, Feature, FeatureKind, Gap, Model, NULL, TextTable, Type, Val};

use super::context::Context;
use super::prediction::Prediction;
use super::value::DataType;
use super::xml::Element;

/// What is run of the rows: so many values and nodes in all, but at least one row.
const MOST_WORK: usize = 20_000_000;
/// No file is held to less than this, relative to max(1, |expected|): its trainer may have worked
/// in float32.
const LEAST_TOLERANCE: f64 = 1e-5;

/// A result that the rows have a column for.
struct Answer<'a> {
    field: Element<'a>,
    val: Val,
    of: DataType,
}

pub struct Verification<'a> {
    table: Option<Element<'a>>,
    answers: Vec<Answer<'a>>,
}

fn fields(table: Option<Element<'_>>) -> impl Iterator<Item = Element<'_>> {
    table.into_iter().flat_map(|it| it.all_in("VerificationFields", "VerificationField"))
}

/// A row's text for a field, unless that is missing.
fn cell<'a>(row: Element<'a>, field: Element<'a>) -> Option<&'a str> {
    row.cell(field.get("column").or(field.get("field"))?).filter(|text| !text.is_empty())
}

impl<'a> Verification<'a> {
    pub fn of(context: &mut Context<'a>, model: Element<'a>, own: &Prediction<'a>) -> Result<Self> {
        let (table, mut answers) = (model.all("ModelVerification").next(), Vec::new());
        let mut named: HashMap<_, _> = own.fields.iter().map(|it| (it.0, it.2.clone())).collect();
        // Beside output fields, the target's column may hold what was observed.
        if !fields(table).any(|it| it.get("field").is_some_and(|name| named.contains_key(name))) {
            let target = model.targets().find_map(|it| it.get("name"));
            named.extend(target.map(|name| (name, context.predicted(own))));
        }
        for field in fields(table) {
            if let Some(Ok(value)) = named.remove(field.need("field")?)
                && let Ok(val) = context.plain(&value)
            {
                answers.push(Answer { field, val, of: value.of });
            }
        }
        Ok(Self { table, answers })
    }

    pub fn check(&self, model: &Model) -> Result<()> {
        let Some(table) = self.table.filter(|_| !self.answers.is_empty()) else { return Ok(()) };
        let (graph, features) = (model.graph(), &model.schema().features);
        let columns: HashMap<_, _> = fields(self.table).map(|it| (it.get("field"), it)).collect();
        let wanted: Vec<Val> = self.answers.iter().map(|answer| answer.val).collect();
        let levels =
            |it: &Feature| if let FeatureKind::Levels(all) = &it.kind { all.len() } else { 0 };
        let trees =
            graph.forests().into_iter().flat_map(|it| it.trees()).map(|it| it.depth() + it.width());
        let nodes = graph.nodes().iter().map(|node| 16 + node.operands.len());
        let per_row: usize = nodes.chain(trees).chain(features.iter().map(levels)).sum();
        let mut work = 0;
        for (number, row) in (1..).zip(table.all_in("InlineTable", "row")) {
            work += per_row + columns.len() * row.children().count();
            if work > MOST_WORK && (number > 1 || work > per_row + MOST_WORK) {
                break;
            }
            let mut texts = TextTable::default();
            let lanes = features.iter().map(|feature| {
                let text = columns.get(&Some(&*feature.name)).and_then(|&it| cell(row, it));
                text.map_or(Some(NULL), |text| encode(feature, text, &mut texts))
            });
            // A row that would be an error has no answer to compare.
            let Some(lanes) = lanes.collect::<Option<Vec<f64>>>() else { continue };
            let counts = |it: &Check| it.gap != Gap::Dropped;
            let (results, None) = graph.evaluate(&lanes, &mut texts, &wanted, &counts) else {
                continue;
            };
            for (answer, lane) in self.answers.iter().zip(results) {
                if !cell(row, answer.field).map_or(Ok(true), |it| answer.fits(lane, it, &texts))? {
                    let name = quote(answer.field.need("field")?);
                    return Err(Error::Unsupported(format!(
                        "row {number} of the PMML file's ModelVerification expects another {name} \
                         than its model gives; export the model again, or score the file with a \
                         PMML evaluator"
                    )));
                }
            }
        }
        Ok(())
    }
}

impl Answer<'_> {
    fn fits(&self, lane: f64, expected: &str, texts: &TextTable) -> Result<bool> {
        if !self.of.is_number() {
            return Ok(self.of == DataType::Time || texts.get(lane) == Some(expected));
        }
        let Some(expected) = self.of.number(expected).filter(|it| !it.is_nan()) else {
            return Ok(true);
        };
        let allowed = (self.field.number_or("precision", 0.0)? * expected.abs())
            .max(self.field.number_or("zeroThreshold", 0.0)?)
            .max(LEAST_TOLERANCE * expected.abs().max(1.0));
        Ok(lane == expected || (lane - expected).abs() <= allowed)
    }
}

/// The lane of a feature's value, unless the feature does not take it.
fn encode(feature: &Feature, text: &str, texts: &mut TextTable) -> Option<f64> {
    match &feature.kind {
        FeatureKind::Levels(levels) => {
            let position = levels.iter().position(|level| level == text);
            position.or(feature.unseen_position()).map(|position| position as f64)
        }
        FeatureKind::Text => Some(texts.lane(text)),
        FeatureKind::Time => {
            let (given, mut time) = ([texts.lane(text)], [NULL]);
            PARSE_TIME.evaluate(&Params::default(), (&given, &[Type::Text]), texts, &mut time);
            Some(time[0]).filter(|time| !time.is_nan())
        }
        FeatureKind::Unused => Some(0.0),
        _ => DataType::Double.number(text),
    }
}
