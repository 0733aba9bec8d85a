//! Estimators that fit a member for each class or output, or fit one to a transformed target.

use crate::pickle::Object;
use crate::sklearn::estimators::{Release, classification, labels};
use crate::sklearn::frame::{Input, Reader, word};
use crate::sklearn::linear::decided;
use crate::sklearn::member::{Methods, Predicted, Steps};
use crate::sklearn::steps::inverse;
use scoredata_model::error::{Error, Result};
use scoredata_model::{Decision, Member, Step, Target};

fn members<'a>(
    it: &mut Reader<'a>,
    outer: Object<'a>,
    input: Input<'_, 'a>,
) -> Result<Vec<Predicted>> {
    let members = outer.attribute("estimators_")?.items()?.into_iter().enumerate();
    members
        .map(|(at, member)| {
            it.predict(member, input).map_err(|error| error.at(format_args!("member {at}")))
        })
        .collect()
}

fn named(members: Vec<Predicted>, names: impl Iterator<Item = String>) -> Result<Predicted> {
    let targets =
        members.into_iter().zip(names).map(|(it, name)| Ok(Target { name, ..it.only()? }));
    Ok(Predicted { targets: targets.collect::<Result<_>>()?, methods: Methods::Unclear })
}

pub fn each<'a>(it: &mut Reader<'a>, outer: Object<'a>, input: Input<'_, 'a>) -> Result<Predicted> {
    named(members(it, outer, input)?, (0..).map(|position: usize| position.to_string()))
}

pub fn one_vs_rest<'a>(
    it: &mut Reader<'a>,
    outer: Object<'a>,
    input: Input<'_, 'a>,
) -> Result<Predicted> {
    let (binarizer, members) = (outer.attribute("label_binarizer_")?, members(it, outer, input)?);
    let classes = binarizer.attribute("classes_")?;
    if word(binarizer, "y_type_").starts_with("multilabel") {
        return named(members, labels(classes)?.into_iter());
    }
    let (is_binary, methods) = (members.len() == 1, members.first().map(|it| it.methods));
    let joined = if is_binary { Step::Complement } else { Step::Normalize };
    let (parts, link, methods): (Result<_>, _, _) = match methods {
        Some(Methods::Decision) => (
            members.into_iter().map(Predicted::response).collect(),
            decided(is_binary),
            Methods::Decision,
        ),
        // The class is that of the largest decision function, where probabilities may tie.
        Some(Methods::Both) => {
            let targets = members.into_iter().map(Predicted::only).collect::<Result<Vec<_>>>()?;
            let link = |(at, it): (usize, &Target)| Member {
                sums: at..at + 1,
                steps: [&it.output.link[..], &[Step::Keep(1..2)]].concat(),
            };
            let each = Step::Each(targets.iter().enumerate().map(link).collect());
            (Ok(targets.iter().map(Target::margins).collect()), vec![each, joined], Methods::Both)
        }
        _ => {
            let parts = members.into_iter().map(|it| Ok(it.only()?.telling_values())).collect();
            (parts, vec![joined], methods.unwrap_or(Methods::Unclear))
        }
    };
    let mut output = classification(classes, link)?;
    output.decision = match is_binary {
        true if methods == Methods::Both => Decision::LargestMargin,
        true => Decision::MostProbable,
        false if Release::of(outer) < Release(1, 8, 0) => Decision::LastLargestMargin,
        false => Decision::LargestMargin,
    };
    Ok(Predicted::of(parts?, output, methods))
}

pub fn transformed<'a>(
    it: &mut Reader<'a>,
    outer: Object<'a>,
    input: Input<'_, 'a>,
) -> Result<Predicted> {
    let mut predicted = it.predict(outer.attribute("regressor_")?, input)?;
    let maps = inverse(outer.attribute("transformer_")?)
        .map_err(|error| error.at("the target's transformer"))?;
    for Target { output, .. } in &mut predicted.targets {
        if !output.labels.is_empty() {
            return Err(Error::unsupported(
                "a classifier of a transformed target",
                "use a regressor",
            ));
        }
        output.link.extend(maps.iter().cloned().map(Step::Map));
    }
    Ok(predicted)
}
