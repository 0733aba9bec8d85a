//! Estimators that join the predictions of several members.

use crate::pickle::Object;
use crate::sklearn::estimators::{classification, labels, numpy_sum};
use crate::sklearn::frame::{Frame, Input, Reader, flag, unknown_setting, word};
use crate::sklearn::linear::{self, Linear};
use crate::sklearn::member::{Methods, Predicted, Steps};
use crate::sklearn::steps::named_steps;
use scoredata_model::error::{Error, Result, quote};
use scoredata_model::{Decision, Gap, Member, NumberType, Output, Step, Target};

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

/// The steps that make a weighted mean of members' values. `places` says, for each of a member's
/// values, which of the `width` results it counts towards.
pub fn mean(places: &[Vec<usize>], weights: &[f64], width: usize) -> Result<Vec<Step>> {
    let count: usize = places.iter().map(Vec::len).sum();
    scoredata_model::limits::PREPARED_TERMS.check(width.saturating_mul(count))?;
    let terms = || {
        places.iter().zip(weights).flat_map(|(places, &by)| places.iter().map(move |&it| (it, by)))
    };
    let row = |result| {
        terms().map(|(place, by)| if place == result { by } else { 0.0 }).chain([0.0]).collect()
    };
    Ok(vec![Step::Linear((0..width).map(row).collect()), Step::Divide(numpy_sum(weights))])
}

/// Which of an ensemble's classes each of a member's is. Members are fitted on their numbers.
fn places(member: &Target, classes: &[String]) -> Result<Vec<usize>> {
    let own = &member.output.labels;
    if own.len() == classes.len() {
        return Ok((0..own.len().max(1)).collect());
    }
    let place = |label: &String| label.parse().ok().filter(|&place| place < classes.len());
    let places = own.iter().map(place).collect::<Option<Vec<_>>>().filter(|it| !it.is_empty());
    places.ok_or_else(|| Error::malformed("a member's classes are not those of its ensemble"))
}

/// The steps to 1 for a member's predicted class, and 0 for the others.
fn vote(member: &Target) -> Result<Vec<Step>> {
    let Output { decision, margin, labels, .. } = &member.output;
    match decision {
        Decision::MostProbable => Ok([member.values(), vec![Step::Winner]].concat()),
        Decision::LastMostProbable => {
            Ok([member.values(), vec![Step::Reverse, Step::Winner, Step::Reverse]].concat())
        }
        Decision::LastLargestMargin => {
            Ok([margin.clone(), vec![Step::Reverse, Step::Winner, Step::Reverse]].concat())
        }
        Decision::LargestMargin => {
            Ok([margin.clone(), linear::decided(labels.len() == 2)].concat())
        }
        _ => Err(Error::unsupported(
            "the vote of a member with a threshold",
            "use its probabilities",
        )),
    }
}

/// The weighted mean of members' values, probabilities or votes.
fn average(
    ensemble: Object<'_>,
    members: &[Target],
    weights: &[f64],
    methods: Methods,
) -> Result<Predicted> {
    let classes = ensemble.optional("classes_").map(|classes| classification(classes, Vec::new()));
    let mut output = classes.unwrap_or(Ok(Output::regression()))?;
    let places = members.iter().map(|it| places(it, &output.labels)).collect::<Result<Vec<_>>>()?;
    output.margin = mean(&places, weights, output.labels.len().max(1))?;
    let is_vote = word(ensemble, "voting") == "hard";
    let result = |it: &Target| Ok(it.with(if is_vote { vote(it)? } else { it.values() }));
    Ok(Predicted::of(members.iter().map(result).collect::<Result<_>>()?, output, methods))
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
    let targets = members.into_iter().map(read).collect::<Result<Vec<_>>>()?;
    average(ensemble, &targets, &weights, Methods::Probabilities)
}

pub fn bagging<'a>(
    it: &mut Reader<'a>,
    ensemble: Object<'a>,
    input: Input<'_, 'a>,
) -> Result<Predicted> {
    let frame = it.given_to(ensemble, input)?.returned_by(ensemble);
    let features = ensemble.attribute("estimators_features_")?.items()?;
    let (mut targets, mut methods) = (Vec::new(), Methods::Probabilities);
    for (member, features) in ensemble.attribute("estimators_")?.items()?.into_iter().zip(features)
    {
        let own = frame.pick(features.integers()?.into_iter().map(|it| it as usize))?;
        let predicted = it.predict(member, Some(&own));
        let predicted =
            predicted.map_err(|error| error.at(format_args!("member {}", targets.len())))?;
        if predicted.methods != Methods::Probabilities {
            methods = Methods::Unclear;
        }
        targets.push(predicted.only()?);
    }
    average(ensemble, &targets, &vec![1.0; targets.len()], methods)
}

pub fn stacking<'a>(
    it: &mut Reader<'a>,
    ensemble: Object<'a>,
    input: Input<'_, 'a>,
) -> Result<Predicted> {
    let (declared, first) = (members(ensemble)?, it.assembly.sum_count());
    let methods = ensemble.attribute("stack_method_")?.texts()?;
    let mut members = Vec::new();
    for ((name, member), method) in
        declared.into_iter().zip(methods.into_iter().filter(|&it| it != "drop"))
    {
        let read =
            it.predict(member, input).and_then(|predicted| result(predicted, method, ensemble));
        members.push(read.map_err(|error| error.at(name))?);
    }
    let given = input.or(it.table.taken()).cloned().unwrap_or_default();
    let passed =
        if flag(ensemble, "passthrough", false)? { given.clone() } else { Frame::default() };
    let last = ensemble.attribute("final_estimator_")?;
    let at_last = |error: Error| error.at(quote("final_estimator"));
    let mut predicted = if linear::knows(last) {
        it.begin(last, linear::ATTRIBUTES).map_err(at_last)?;
        let Linear { rows, mut output, methods } = Linear::of(last).map_err(at_last)?;
        for slot in it.numbers(passed, Gap::Refused)?.slots() {
            let sum = it.assembly.add_sum(slot)?;
            members.push(Member { sums: sum..sum + 1, steps: Vec::new() });
        }
        output.margin = vec![Step::Linear(rows)];
        Predicted::of(members, output, methods)
    } else {
        let joined = Predicted::of(members, Output::regression(), Methods::Unclear).only()?;
        let any = given.columns.first().ok_or_else(|| ensemble.is_not("a model with columns"))?;
        let made = it
            .assembly
            .stage(first, joined.values())?
            .map(|slot| any.coded(slot, NumberType::DOUBLE));
        let (made, is_sparse) = (Frame::dense(made.collect()), passed.is_sparse);
        it.predict(last, Some(&Frame::joined(vec![made, passed], is_sparse))).map_err(at_last)?
    };
    if let (Some(classes), [target]) = (ensemble.optional("classes_"), &mut predicted.targets[..]) {
        target.output.labels = labels(classes)?;
    }
    Ok(predicted)
}

/// What a member gives the final estimator of a stack.
fn result(predicted: Predicted, method: &str, ensemble: Object<'_>) -> Result<Member> {
    match method {
        "decision_function" => predicted.response(),
        "predict_proba" => predicted.only().map(|it| it.telling_values()),
        "predict" => predicted.only().and_then(|it| match it.output.labels.len() {
            0 => Ok(it.with(it.values())),
            count => {
                let index = (0..count).chain([0]).map(|class| class as f64).collect();
                Ok(it.with([vote(&it)?, vec![Step::Linear(vec![index])]].concat()))
            }
        }),
        _ => Err(unknown_setting(ensemble, "stack_method")),
    }
}
