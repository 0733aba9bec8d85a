//! optbinning: a `BinningProcess`, which gives each bin a number, and the `Scorecard` around one.

mod binning;

use foldhash::HashMap;
use scoredata_model::error::{Error, Result};
use scoredata_model::{NULL, Output};

use self::binning::{Asked, Binning, EMPIRICAL, Numbers};
use super::named::{keyed, names, no_column};
use crate::pickle::{Object, Scalar};
use crate::sklearn::frame::{Column, Frame, Input, Reader};
use crate::sklearn::member::Predicted;

/// The columns of a process's variables. It finds them by name in a table, and by position in an array.
fn variables<'a>(it: &mut Reader<'a>, step: Object<'a>, input: Input<'_, 'a>) -> Result<Frame<'a>> {
    let names = names(step.attribute("variable_names")?)?;
    if input.is_none() {
        it.take(names.clone(), false)?;
    }
    let mut frame = it.given(input, names.len())?;
    let places: HashMap<_, _> = frame.columns.iter().map(|it| &*it.name).zip(0..).collect();
    let place = |name: &String| {
        let tail = name.rsplit_once("__").map_or("", |it| it.1);
        places.get(&**name).or(places.get(tail)).copied()
    };
    let found: Vec<Option<usize>> = names.iter().map(place).collect();
    if found.iter().enumerate().any(|(at, found)| found.is_some_and(|it| it != at)) {
        let order = found.into_iter().collect::<Option<Vec<_>>>().filter(|_| !frame.is_array);
        frame = frame.pick(order.ok_or_else(|| {
            let what = "variable_names in another order than the columns of the step before";
            Error::unsupported(what, "list them in that order")
        })?)?;
    }
    frame.columns.iter_mut().zip(names).for_each(|(column, name)| column.name = name.into());
    Ok(frame)
}

/// The selected variables, each with its column, its bins and their numbers.
fn selected<'a>(
    step: Object<'a>,
    frame: &Frame<'a>,
    asked: Asked<'a>,
) -> Result<Vec<(Column<'a>, Binning<'a>, Numbers)>> {
    let (fitted, own) =
        (keyed(step, "_binned_variables")?, keyed(step, "binning_transform_params")?);
    let support = step.attribute("_support")?.integers()?;
    let read = |(column, _): (&Column<'a>, _)| {
        let name = &*column.name;
        let setting = |key, given| match own.get(name).filter(|it| it.has(key)) {
            Some(own) => own.attribute(key)?.scalar(),
            None => Ok(given),
        };
        let asked = Asked {
            metric: setting("metric", asked.metric)?,
            special: setting("metric_special", asked.special)?,
            missing: setting("metric_missing", asked.missing)?,
        };
        let binning = Binning::of(*fitted.get(name).ok_or_else(|| no_column(name))?)?;
        let numbers = binning.numbers(asked)?;
        Ok((column.clone(), binning, numbers))
    };
    frame.columns.iter().zip(support).filter(|it| it.1 != 0).map(read).collect()
}

fn binned<'a>(
    it: &mut Reader<'a>,
    step: Object<'a>,
    frame: &Frame<'a>,
    asked: Asked<'a>,
) -> Result<Frame<'a>> {
    let all = selected(step, frame, asked)?.into_iter();
    let columns = all.map(|(column, binning, numbers)| binning.apply(it, &column, numbers));
    Ok(Frame {
        columns: Frame::dense(columns.collect::<Result<_>>()?).columns,
        is_sparse: false,
        ..*frame
    })
}

pub fn process<'a>(
    it: &mut Reader<'a>,
    step: Object<'a>,
    input: Input<'_, 'a>,
) -> Result<Frame<'a>> {
    let frame = variables(it, step, input)?;
    let asked = Asked { metric: Scalar::None, special: Scalar::Int(0), missing: Scalar::Int(0) };
    binned(it, step, &frame, asked)
}

/// What the estimator predicts, and on request the points.
pub fn scorecard<'a>(
    it: &mut Reader<'a>,
    card: Object<'a>,
    input: Input<'_, 'a>,
) -> Result<Predicted> {
    let (step, setting) =
        (card.attribute("binning_process_")?, |name| card.attribute(name)?.scalar());
    it.begin(step, "")?;
    it.has_steps = true;
    let (special, missing) = (setting("_metric_special")?, setting("_metric_missing")?);
    let frame = variables(it, step, input)?;
    let made = binned(it, step, &frame, Asked { metric: Scalar::None, special, missing })?;
    let mut predicted = it.predict(card.attribute("estimator_")?, Some(&made))?;
    predicted.outputs.iter_mut().for_each(|output| output.name = "score".into());
    predicted.outputs.extend(points(it, card, &frame)?);
    Ok(predicted)
}

/// The result of the method `score`, unless that raises an error, as under a variable's own metric.
fn points<'a>(it: &mut Reader<'a>, card: Object<'a>, frame: &Frame<'a>) -> Result<Option<Output>> {
    let (step, table) = (card.attribute("binning_process_")?, card.attribute("_df_scorecard")?);
    let asked = Asked { metric: Scalar::Text("indices"), special: EMPIRICAL, missing: EMPIRICAL };
    if keyed(step, "binning_transform_params")?.values().any(|own| own.has("metric")) {
        return Ok(None);
    }
    let (table, mut rows) = (table.data_frame()?, HashMap::<_, Vec<f64>>::default());
    let column = |name| table.column(name).ok_or_else(|| no_column(name));
    for (name, points) in names(column("Variable")?)?.into_iter().zip(column("Points")?.numbers()?)
    {
        rows.entry(name).or_default().push(points);
    }
    let mut terms = Vec::new();
    for (column, binning, mut numbers) in selected(step, frame, asked)? {
        if binning
            .fitted
            .optional("cat_unknown")
            .is_some_and(|it| !matches!(it.as_scalar(), Some(Scalar::Int(_))))
        {
            return Ok(None);
        }
        let own = rows.get(&*column.name).ok_or_else(|| no_column(&column.name))?;
        let Numbers { bins, special, missing, unknown } = &mut numbers;
        for row in bins.iter_mut().chain(special).chain([missing, unknown]) {
            // As in Python, a negative position counts from the end.
            let at = if *row < 0.0 { *row + own.len() as f64 } else { *row };
            *row = own.get(at as usize).filter(|_| at >= 0.0).copied().unwrap_or(NULL);
        }
        terms.push((binning.apply(it, &column, numbers)?.val, 1.0));
    }
    let total = it.graph.linear(terms, card.attribute("intercept_")?.number()?)?;
    Ok(Some(Output { name: "points".into(), is_optional: true, ..Output::regression(total) }))
}
