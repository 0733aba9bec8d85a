//! A `Segment`: one model of a `MiningModel`, and the rows that it is for.

use scoredata_model::Val;
use scoredata_model::error::Result;

use super::context::Context;
use super::predicate::predicate_of;
use super::prediction::{Classes, Prediction};
use super::xml::Element;

pub const METHOD: &str = "multipleModelMethod";
pub const TREATMENT: &str = "missingPredictionTreatment";

pub struct Segment<'a> {
    pub element: Element<'a>,
    pub model: Element<'a>,
    pub is_for_all: bool,
    /// 1 unless the method is a weighted one.
    pub weight: f64,
}

pub fn segment<'a>(element: Element<'a>, is_weighted: bool) -> Result<Segment<'a>> {
    if let Some(weight) = element.all("VariableWeight").next() {
        return Err(weight.refused());
    }
    let model = element.children().last().ok_or_else(|| element.lacks("model"))?;
    let weight = if is_weighted { element.number_or("weight", 1.0)? } else { 1.0 };
    Ok(Segment { element, model, is_for_all: predicate_of(element)?.name() == "True", weight })
}

impl<'a> Context<'a> {
    /// A segment's prediction, and the rows that it is for, unless it is for all.
    pub fn member(
        &mut self,
        segment: &Segment<'a>,
        classes: &Classes,
        among: Option<Val>,
    ) -> Result<(Prediction<'a>, Option<Val>)> {
        let mut rows = (!segment.is_for_all).then(|| self.holds(segment.element)).transpose()?;
        let outer = self.active;
        if let Some(among) = among {
            rows = Some(rows.map_or(Ok(among), |rows| self.both(among, rows))?);
        }
        if let Some(rows) = rows {
            self.active = Some(outer.map_or(Ok(rows), |outer| self.both(outer, rows))?);
        }
        let prediction = self.model(segment.model, classes);
        self.active = outer;
        Ok((prediction?, rows))
    }
}
