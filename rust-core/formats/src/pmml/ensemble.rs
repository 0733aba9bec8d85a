//! `MiningModel`, and its chains of models and choices among them.

use scoredata_model::Val;
use scoredata_model::error::{Result, quote};

use super::context::{Context, Field};
use super::prediction::{Classes, Prediction};
use super::segment::{METHOD, Segment, TREATMENT, segment};
use super::xml::{Element, refuse};

impl<'a> Context<'a> {
    /// `classes` are those that all of its members, or the last of a chain, must have.
    pub fn ensemble(&mut self, model: Element<'a>, classes: &Classes) -> Result<Prediction<'a>> {
        let list = model.child("Segmentation")?;
        list.allow_only(&["Segment"])?;
        list.child("Segment")?;
        let method = list.word(METHOD, "");
        let segments = list.children().map(|it| segment(it, method.starts_with("weighted")));
        let segments = segments.collect::<Result<Vec<_>>>()?;
        if !matches!(list.word(TREATMENT, "continue"), "continue" | "returnMissing" | "skipSegment")
        {
            return Err(list.refused_for(TREATMENT));
        }
        let is_unlike =
            |it: &&Segment<'_>| it.model.get("functionName") != model.get("functionName");
        if let Some(unlike) = segments.iter().find(is_unlike).filter(|_| method != "modelChain") {
            let name = quote(unlike.model.name());
            return Err(refuse(format_args!(
                "a segment {name} that predicts another kind of thing"
            )));
        }
        match (method, classes.is_some()) {
            ("modelChain", _) => self.chain(list, &segments, classes),
            ("selectFirst", _) => self.first(list, &segments, classes),
            ("median" | "weightedMedian", false) => self.median(list, &segments),
            ("average" | "weightedAverage", _)
            | ("sum" | "weightedSum", false)
            | ("majorityVote" | "weightedMajorityVote", true) => {
                self.pooled(list, &segments, classes)
            }
            _ => Err(list.refused_for(METHOD)),
        }
    }

    /// The same as a prediction that only some rows have.
    fn only_for(&mut self, rows: Val, mut prediction: Prediction<'a>) -> Result<Prediction<'a>> {
        let others = self.not(rows)?;
        prediction.absent = self.any([prediction.absent, Some(others)])?;
        for (.., field) in &mut prediction.fields {
            if let Ok(value) = field {
                let nothing = self.missing(value.of)?;
                *field = self.pick(rows, value, &nothing);
            }
        }
        Ok(prediction)
    }

    /// Each segment sees the output fields of those before it. The last that is for a row predicts.
    fn chain(
        &mut self,
        list: Element<'a>,
        segments: &[Segment<'a>],
        classes: &Classes,
    ) -> Result<Prediction<'a>> {
        let ends_early = match list.word(TREATMENT, "continue") {
            "skipSegment" => return Err(list.refused_for(TREATMENT)),
            treatment => treatment == "returnMissing",
        };
        let first_final = segments.iter().rposition(|it| it.is_for_all).unwrap_or(0);
        let (mut last, mut absent) = (None::<Prediction<'a>>, None);
        for (position, segment) in segments.iter().enumerate() {
            let is_final = position >= first_final;
            let is_alike =
                (segment.model.get("functionName") == Some("classification")) == classes.is_some();
            let given = if is_final && is_alike { classes.clone() } else { None };
            let (mut own, rows) = self.member(segment, &given, None)?;
            if ends_early {
                let lacks = self.lacks(&own)?;
                let lacks = rows.map_or(Ok(lacks), |rows| self.both(rows, lacks))?;
                absent = self.any([absent, Some(lacks)])?;
                self.unmask(segment.model, &mut own)?;
            }
            if let Some(rows) = rows {
                own = self.only_for(rows, own)?;
            }
            for (name, _, value) in &own.fields {
                self.define(name, Field::Known(value.clone()));
            }
            last = match (last, rows) {
                _ if !is_final => None,
                (Some(earlier), Some(rows))
                    if is_alike && earlier.classes.is_some() == classes.is_some() =>
                {
                    Some(self.either(rows, &own, &earlier)?)
                }
                (Some(earlier), Some(_)) if earlier.classes.is_some() == classes.is_some() => {
                    Some(earlier)
                }
                _ => Some(own),
            };
        }
        let last = last.filter(|it| it.classes.is_some() == classes.is_some());
        let last = last.ok_or_else(|| refuse("a chain that ends in another kind of model"))?;
        Ok(Prediction { absent: self.any([absent, last.absent])?, ..last })
    }

    /// Gives a segment's predicted value to later ones even where it is absent. The chain has no
    /// prediction there anyway, and so its margin stays a sum of trees.
    fn unmask(&mut self, model: Element<'a>, own: &mut Prediction<'a>) -> Result<()> {
        let is_plain = |it: &Element<'_>| it.word("feature", "predictedValue") == "predictedValue";
        let whole = Prediction { absent: None, fields: Vec::new(), ..own.clone() };
        let first = own.fields.len().saturating_sub(model.all_in("Output", "OutputField").count());
        for (field, (.., value)) in
            model.all_in("Output", "OutputField").zip(&mut own.fields[first..])
        {
            if is_plain(&field) && value.is_ok() {
                *value = self.predicted(&whole).and_then(|it| self.declared(it, field));
            }
        }
        Ok(())
    }

    fn first(
        &mut self,
        list: Element<'a>,
        segments: &[Segment<'a>],
        classes: &Classes,
    ) -> Result<Prediction<'a>> {
        let skips = list.word(TREATMENT, "") == "skipSegment";
        let (mut waiting, mut all) = (self.g.constant(1.0)?, None::<Prediction<'a>>);
        for segment in segments {
            let (own, rows) = self.member(segment, classes, Some(waiting))?;
            let mut rows = rows.unwrap_or(waiting);
            if skips {
                let lacks = self.lacks(&own)?;
                rows = self.but(rows, lacks)?;
            }
            waiting = self.but(waiting, rows)?;
            all = Some(match all {
                Some(earlier) => self.either(rows, &own, &earlier)?,
                None => Prediction { fields: Vec::new(), ..self.only_for(rows, own)? },
            });
        }
        all.ok_or_else(|| list.lacks("Segment"))
    }
}
