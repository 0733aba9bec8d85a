//! Estimators that join the predictions of several members.

use scoredata_model::error::{Error, Result, quote};
use scoredata_model::{Builder, NumberType, Output, Val};

use crate::pickle::Object;
use crate::sklearn::containers::named_steps;
use crate::sklearn::estimators::{class_labels, labels, numpy_sum};
use crate::sklearn::frame::{Frame, Input, Reader, flag, unknown_setting, word};
use crate::sklearn::member::{Methods, Predicted, telling_values};

/// The name and the fitted estimator of each member that was not dropped.
fn members(ensemble: Object<'_>) -> Result<Vec<(String, Object<'_>)>> {
    let declared = named_steps(ensemble.attribute("estimators")?)?;
    let names = declared.into_iter().filter(|(_, it)| !is_dropped(*it)).map(|(name, _)| name);
    let (names, fitted): (Vec<_>, _) =
        (names.collect(), ensemble.attribute("estimators_")?.items()?);
    if names.len() != fitted.len() {
        return Err(Error::malformed("its fitted members are not those that it declares"));
    }
    Ok(names.into_iter().zip(fitted).collect())
}

fn is_dropped(member: Object<'_>) -> bool {
    member.is_none() || member.as_text() == Some("drop")
}

/// The weighted mean of members' values. Each member says which of the `width` results each of its
/// values counts towards.
pub fn mean(
    g: &mut Builder,
    members: &[(Vec<Val>, Vec<usize>)],
    weights: &[f64],
    width: usize,
) -> Result<Vec<Val>> {
    let mut terms = vec![Vec::new(); width];
    for ((values, places), &weight) in members.iter().zip(weights) {
        if values.len() != places.len() || weights.len() != members.len() {
            return Err(Output::misfit());
        }
        values.iter().zip(places).for_each(|(&value, &place)| terms[place].push((value, weight)));
    }
    let mean = |terms| g.linear(terms, 0.0).and_then(|total| g.div(total, numpy_sum(weights)));
    terms.into_iter().map(mean).collect()
}

/// Which of an ensemble's classes each of a member's is. Members are fitted on their numbers.
fn places(member: &Output, classes: &[String]) -> Result<Vec<usize>> {
    let own = &member.labels;
    if own.len() == classes.len() {
        return Ok((0..own.len().max(1)).collect());
    }
    let place = |label: &String| label.parse().ok().filter(|&place| place < classes.len());
    let places = own.iter().map(place).collect::<Option<Vec<_>>>().filter(|it| !it.is_empty());
    places.ok_or_else(|| Error::malformed("a member's classes are not those of its ensemble"))
}

/// The weighted mean of members' values, probabilities or votes.
fn average(
    g: &mut Builder,
    ensemble: Object<'_>,
    members: Vec<Output>,
    weights: &[f64],
    methods: Methods,
) -> Result<Predicted> {
    let labels = ensemble.optional("classes_").map_or(Ok(Vec::new()), class_labels)?;
    let is_vote = word(ensemble, "voting") == "hard";
    let result = |member: Output| {
        let places = places(&member, &labels)?;
        match member.class.filter(|_| is_vote) {
            Some(class) => Ok((g.one_hot(class, places.len(), 0.0)?, places)),
            None => Ok((member.values, places)),
        }
    };
    let members = members.into_iter().map(result).collect::<Result<Vec<_>>>()?;
    let values = mean(g, &members, weights, labels.len().max(1))?;
    let output = Output { lacks_probabilities: is_vote, ..g.output(labels, values)? };
    Ok(Predicted::of(output, methods))
}

pub fn voting<'a>(
    it: &mut Reader<'a>,
    ensemble: Object<'a>,
    input: Input<'_, 'a>,
) -> Result<Predicted> {
    let members = members(ensemble)?;
    let mut weights = vec![1.0; members.len()];
    if let Some(given) = ensemble.optional("weights") {
        let pairs =
            given.numbers()?.into_iter().zip(named_steps(ensemble.attribute("estimators")?)?);
        weights = pairs.filter(|(_, (_, member))| !is_dropped(*member)).map(|it| it.0).collect();
    }
    let read = |(name, member)| {
        it.predict(member, input).and_then(Predicted::only).map_err(|error| error.at(name))
    };
    let outputs = members.into_iter().map(read).collect::<Result<Vec<_>>>()?;
    average(&mut it.graph, ensemble, outputs, &weights, Methods::Probabilities)
}

pub fn bagging<'a>(
    it: &mut Reader<'a>,
    ensemble: Object<'a>,
    input: Input<'_, 'a>,
) -> Result<Predicted> {
    let frame = it.given_to(ensemble, input)?.returned_by(ensemble);
    let features = ensemble.attribute("estimators_features_")?.items()?;
    let (mut outputs, mut methods) = (Vec::new(), Methods::Probabilities);
    for (member, features) in ensemble.attribute("estimators_")?.items()?.into_iter().zip(features)
    {
        let own = frame.pick(features.integers()?.into_iter().map(|it| it as usize))?;
        let predicted = it.predict(member, Some(&own));
        let predicted =
            predicted.map_err(|error| error.at(format_args!("member {}", outputs.len())))?;
        if predicted.methods != Methods::Probabilities {
            methods = Methods::Unclear;
        }
        outputs.push(predicted.only()?);
    }
    let weights = vec![1.0; outputs.len()];
    average(&mut it.graph, ensemble, outputs, &weights, methods)
}

pub fn stacking<'a>(
    it: &mut Reader<'a>,
    ensemble: Object<'a>,
    input: Input<'_, 'a>,
) -> Result<Predicted> {
    let declared = members(ensemble)?;
    let methods = ensemble.attribute("stack_method_")?.texts()?;
    let mut members = Vec::new();
    for ((name, member), method) in
        declared.into_iter().zip(methods.into_iter().filter(|&it| it != "drop"))
    {
        let read =
            it.predict(member, input).and_then(|predicted| result(predicted, method, ensemble));
        members.extend(read.map_err(|error| error.at(name))?);
    }
    let given = input.or(it.table.taken()).cloned().unwrap_or_default();
    let passed =
        if flag(ensemble, "passthrough", false)? { given.clone() } else { Frame::default() };
    let last = ensemble.attribute("final_estimator_")?;
    let any = given.columns.first().ok_or_else(|| ensemble.is_not("a model with columns"))?;
    let made = members.into_iter().map(|val| any.coded(val, NumberType::DOUBLE));
    let (made, is_sparse) = (Frame::dense(made.collect()), passed.is_sparse);
    // The stack is the final estimator, so only what its members are fed counts as prepared.
    let feeds = it.feeds.len();
    let predicted = it.predict(last, Some(&Frame::joined(vec![made, passed], is_sparse)));
    it.feeds.truncate(feeds);
    let mut predicted = predicted.map_err(|error| error.at(quote("final_estimator")))?;
    if let (Some(classes), [output]) = (ensemble.optional("classes_"), &mut predicted.outputs[..]) {
        output.labels = labels(classes)?;
    }
    Ok(predicted)
}

/// What a member gives the final estimator of a stack.
fn result(predicted: Predicted, method: &str, ensemble: Object<'_>) -> Result<Vec<Val>> {
    match method {
        "decision_function" => predicted.response(),
        "predict_proba" => predicted.only().map(telling_values),
        "predict" => predicted.only().map(|it| it.class.map_or(it.values, |class| vec![class])),
        _ => Err(unknown_setting(ensemble, "stack_method")),
    }
}
