//! Estimators that fit a member for each class or output, or fit one to a transformed target.

use scoredata_model::error::{Error, Result};
use scoredata_model::kernels::{LAST_ARGMAX, NORMALIZE};
use scoredata_model::{Output, Unit, Val};

use crate::link::Link;
use crate::pickle::Object;
use crate::sklearn::estimators::{Release, class_labels, labels};
use crate::sklearn::frame::{Input, Reader, word};
use crate::sklearn::linear::decided;
use crate::sklearn::member::{Methods, Predicted, telling_values};
use crate::sklearn::steps::inverse;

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
    let outputs =
        members.into_iter().zip(names).map(|(it, name)| Ok(Output { name, ..it.only()? }));
    Ok(Predicted { outputs: outputs.collect::<Result<_>>()?, methods: Methods::Unclear })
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
    let (g, labels) = (&mut it.graph, class_labels(classes)?);
    let methods = methods.unwrap_or(Methods::Unclear);
    let outputs = members.into_iter().map(Predicted::only).collect::<Result<Vec<_>>>()?;
    let margins: Vec<Val> = outputs.iter().flat_map(|it| it.margins.clone()).collect();
    let unit = outputs.first().map_or(Unit::Own, |output| output.unit);
    let values: Vec<Val> = outputs.into_iter().flat_map(telling_values).collect();
    let joined = if is_binary { Link::new().both_classes() } else { Link::new().all(&NORMALIZE) };
    let mut output = match methods {
        Methods::Decision => decided(is_binary).output(g, labels, margins)?,
        // The class is that of the largest decision function, where probabilities may tie.
        Methods::Both => Output { margins, unit, ..joined.output(g, labels, values)? },
        _ => joined.output(g, labels, values)?,
    };
    if !is_binary && Release::of(outer) < Release(1, 8, 0) {
        output.set_class(g.call(&LAST_ARGMAX, &output.margins)?);
    } else if !is_binary || methods == Methods::Both {
        output.set_class(g.largest_margin(&output.margins)?);
    }
    Ok(Predicted::of(output, methods))
}

pub fn transformed<'a>(
    it: &mut Reader<'a>,
    outer: Object<'a>,
    input: Input<'_, 'a>,
) -> Result<Predicted> {
    let mut predicted = it.predict(outer.attribute("regressor_")?, input)?;
    let maps = inverse(outer.attribute("transformer_")?)
        .map_err(|error| error.at("the target's transformer"))?;
    for output in &mut predicted.outputs {
        if !output.labels.is_empty() {
            return Err(Error::unsupported(
                "a classifier of a transformed target",
                "use a regressor",
            ));
        }
        output.values = Link::new().map(maps.clone()).apply(&mut it.graph, &output.values)?;
    }
    Ok(predicted)
}
