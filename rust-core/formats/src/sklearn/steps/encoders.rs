//! Steps that turn categories into numbers.

use scoredata_model::error::{Error, Result, quote};
use scoredata_model::kernels::Unary;
use scoredata_model::{Check, Gap, NumberType, Precision};

use crate::pickle::{Object, Scalar};
use crate::sklearn::category::Category;
use crate::sklearn::estimators::{Release, labels};
use crate::sklearn::frame::{
    Absent, Column, Frame, Input, Reader, flag, is_null, unknown_setting, word,
};
use crate::sklearn::typing::type_of;

/// The type that the setting `dtype` names, if it is set.
fn stated_type(step: Object<'_>) -> Result<Option<NumberType>> {
    let known = |it| type_of(it).ok_or_else(|| unknown_setting(step, "dtype"));
    step.optional("dtype").map(known).transpose()
}

fn is_nan(value: Scalar<'_>) -> bool {
    value != Scalar::None && is_null(value)
}

/// Whether an encoder learnt NaN among texts, although an imputer of NaN comes first. The gaps then
/// were `None`, which that imputer leaves alone, and which pandas 3 turns into NaN in its output.
fn has_unfilled_gaps(column: &Column<'_>, categories: Object<'_>) -> Result<bool> {
    if !column.fills.iter().any(|&(marker, _)| is_nan(marker)) {
        return Ok(false);
    }
    let values = categories.scalars()?;
    Ok(values.iter().any(|&it| is_nan(it)) && values.iter().any(|it| matches!(it, Scalar::Text(_))))
}

/// The columns of an encoder, each with its category.
fn categories<'a>(
    it: &mut Reader<'a>,
    step: Object<'a>,
    input: Input<'_, 'a>,
    takes_unknown: bool,
) -> Result<Vec<(Column<'a>, Category)>> {
    if flag(step, "_legacy_mode", false)? {
        return Err(unknown_setting(step, "categories"));
    }
    let lists = step.attribute("categories_")?.items()?;
    let columns = it.given(input, lists.len())?.columns;
    let takes_gaps_since = if step.has("drop") { Release(0, 24, 0) } else { Release(1, 0, 0) };
    let look_up = |(mut column, list): (Column<'a>, _)| {
        if word(step, "categories") == "auto" && has_unfilled_gaps(&column, list)? {
            it.hindsight.gaps_are_none = true;
            column.fills.retain(|&(marker, _)| !is_nan(marker));
        }
        let category = it.category(&column, list, takes_unknown)?;
        let is_filled = column.fills.iter().any(|&(marker, _)| is_null(marker));
        if Release::of(step) < takes_gaps_since && !is_filled {
            it.require(column.val, Check::FINITE, Gap::Optional)?;
        }
        Ok((column, category))
    };
    columns.into_iter().zip(lists).map(look_up).collect()
}

/// The item that a list has for a column, unless the list or the item is `None`.
fn items_of<'a>(step: Object<'a>, name: &str, count: usize) -> Result<Vec<Option<Object<'a>>>> {
    let Some(list) = step.optional(name) else { return Ok(vec![None; count]) };
    let items: Vec<_> = list.items()?.into_iter().map(|it| (!it.is_none()).then_some(it)).collect();
    if items.len() != count {
        return Err(Error::malformed(format!("{} does not suit the columns", quote(name))));
    }
    Ok(items)
}

/// For each column whose infrequent categories share the last code, the code of each category.
fn groupings(step: Object<'_>, count: usize) -> Result<Vec<Option<Vec<i64>>>> {
    let is_on = flag(step, "_infrequent_enabled", false)?;
    let lists = items_of(step, if is_on { "_default_to_infrequent_mappings" } else { "" }, count)?;
    lists.into_iter().map(|list| list.map(Object::integers).transpose()).collect()
}

pub fn one_hot<'a>(
    it: &mut Reader<'a>,
    step: Object<'a>,
    input: Input<'_, 'a>,
) -> Result<Frame<'a>> {
    let (takes_unknown, unknown_is_rare) = match word(step, "handle_unknown") {
        "error" => (false, false),
        "ignore" => (true, false),
        "infrequent_if_exist" | "warn" => (true, true),
        _ => return Err(unknown_setting(step, "handle_unknown")),
    };
    let columns = categories(it, step, input, takes_unknown)?;
    let dropping = ["_drop_idx_after_grouping", "drop_idx_"].into_iter().find(|it| step.has(it));
    let drops = items_of(step, dropping.unwrap_or(""), columns.len())?;
    let (groupings, mut made) = (groupings(step, columns.len())?, Vec::new());
    let number_type = stated_type(step)?.unwrap_or(NumberType::DOUBLE);
    for (((column, category), groups), dropped) in columns.into_iter().zip(groupings).zip(drops) {
        let dropped = dropped.map(Object::size).transpose()?;
        let count = category.names.len();
        let groups = groups.unwrap_or_default();
        let rare = groups.iter().max().map(|&last| last as usize);
        let code = |which: usize| groups.get(which).map_or(which, |&code| code as usize);
        let mut add = |it: &mut Reader<'a>, code, val, level: &str| {
            let name = it.name(format!("{}_{level}", column.name))?;
            made.extend(
                (Some(code) != dropped).then(|| Column { name, ..column.coded(val, number_type) }),
            );
            Result::<()>::Ok(())
        };
        for which in (0..count).filter(|&which| Some(code(which)) != rare) {
            let val = it.indicator(&category, which)?;
            add(it, code(which), val, &category.names[which])?;
        }
        if let Some(rare) = rare {
            let val =
                it.coded(&category, |it| f64::from(code(it) == rare), unknown_is_rare.into())?;
            add(it, rare, val, "infrequent_sklearn")?;
        }
    }
    // While both settings existed, the older one overruled.
    let older = step.optional("sparse").and_then(Object::as_scalar).and_then(Scalar::number);
    let is_sparse = older.map_or_else(|| flag(step, "sparse_output", true), |it| Ok(it != 0.0))?;
    let empty_type = made.is_empty().then_some(number_type);
    Ok(Frame { empty_type, ..if is_sparse { Frame::sparse(made) } else { Frame::dense(made) } })
}

pub fn ordinal<'a>(
    it: &mut Reader<'a>,
    step: Object<'a>,
    input: Input<'_, 'a>,
) -> Result<Frame<'a>> {
    let takes_unknown = word(step, "handle_unknown") == "use_encoded_value";
    let setting = |name| step.optional(name).map_or(Ok(f64::NAN), Object::number);
    let (unknown, missing) = (setting("unknown_value")?, setting("encoded_missing_value")?);
    let columns = categories(it, step, input, takes_unknown)?;
    let lists = step.attribute("categories_")?.items()?;
    let (groupings, mut made) = (groupings(step, columns.len())?, Vec::new());
    let number_type = stated_type(step)?.unwrap_or(NumberType::DOUBLE);
    for (((column, category), groups), list) in columns.into_iter().zip(groupings).zip(lists) {
        let gap = list.scalars()?.iter().position(|&it| is_nan(it));
        let groups = groups.unwrap_or_default();
        let code = |which: usize| match groups.get(which) {
            _ if Some(which) == gap && step.has("_missing_indices") => missing,
            group => group.map_or(which as f64, |&code| code as f64),
        };
        let val =
            it.coded(&category, |it| number_type.round(code(it)), number_type.round(unknown))?;
        made.push(column.coded(val, number_type));
    }
    Ok(Frame::dense(made))
}

pub fn target<'a>(
    it: &mut Reader<'a>,
    step: Object<'a>,
    input: Input<'_, 'a>,
) -> Result<Frame<'a>> {
    let columns = categories(it, step, input, true)?;
    let means = step.attribute("target_mean_")?.numbers()?;
    let mut encodings = items_of(step, "encodings_", columns.len() * means.len())?.into_iter();
    let classes = if means.len() > 1 { labels(step.attribute("classes_")?)? } else { Vec::new() };
    let mut made = Vec::new();
    for (column, category) in columns {
        for (class, &mean) in means.iter().enumerate() {
            let codes = encodings.next().flatten().map(Object::numbers).transpose()?;
            let codes = codes.filter(|codes| codes.len() == category.names.len());
            let codes =
                codes.ok_or_else(|| Error::malformed("its codes do not suit its categories"))?;
            let name = classes.get(class).map(|class| it.name(format!("{}_{class}", column.name)));
            let name = name.transpose()?.unwrap_or_else(|| column.name.clone());
            let val = it.coded(&category, |it| codes[it], mean)?;
            made.push(Column { name, ..column.coded(val, NumberType::DOUBLE) });
        }
    }
    Ok(Frame::dense(made))
}

/// A dict that holds a `LabelEncoder` for each of some columns.
pub fn by_key<'a>(it: &mut Reader<'a>, encoders: Object<'a>) -> Result<Frame<'a>> {
    let entries = encoders.entries()?;
    let names = entries.iter().map(|(name, _)| name.text().map(str::to_owned));
    let mut frame = it.take(names.collect::<Result<_>>()?, false)?;
    if frame.columns.len() != entries.len() {
        return Err(Error::unsupported(
            "encoders by name after a step without names",
            "put them first",
        ));
    }
    for (column, (_, encoder)) in frame.columns.iter_mut().zip(entries) {
        it.begin(encoder, "classes_")?;
        let category = it.category(column, encoder.attribute("classes_")?, false)?;
        *column =
            column.coded(it.coded(&category, |code| code as f64, f64::NAN)?, NumberType::Int(8));
    }
    Ok(frame)
}

/// Each key of the dicts is a column. A text gives a feature named `key=text`, and a number one
/// named `key`, which a sparse matrix stores even if it is zero.
pub fn vectorize<'a>(
    it: &mut Reader<'a>,
    step: Object<'a>,
    input: Input<'_, 'a>,
) -> Result<Frame<'a>> {
    if input.is_some() {
        return Err(Error::unsupported("a DictVectorizer after another step", "put it first"));
    }
    let separator = step.attribute("separator")?.text()?;
    let features = step.attribute("feature_names_")?.texts()?;
    let (mut keys, mut levels) =
        (foldhash::HashMap::default(), Vec::<(&str, Vec<&str>, bool)>::new());
    let mut parts = Vec::new();
    for feature in &features {
        let (key, level) =
            feature.split_once(separator).map_or((*feature, None), |it| (it.0, Some(it.1)));
        let place = *keys.entry(key).or_insert(levels.len());
        levels.extend((place == levels.len()).then(|| (key, Vec::new(), false)));
        parts.push((place, level.map(|_| levels[place].1.len())));
        levels[place].1.extend(level);
        levels[place].2 |= level.is_none();
    }
    let columns = it.take(levels.iter().map(|it| it.0.to_owned()).collect(), false)?;
    let columns = it.given(Some(&columns), levels.len())?.columns;
    let mut categories = Vec::new();
    for (column, (_, texts, has_numbers)) in columns.iter().zip(&levels) {
        // A key with texts has a number too where training had gaps, or where it mixed the two.
        let values: Vec<_> =
            texts.iter().map(|&it| Scalar::Text(it)).chain([Scalar::None]).collect();
        let names = texts.iter().chain(&["nan"]).map(|&it| it.to_owned()).collect();
        let look_up =
            || it.category_among(column, (&values, names), Precision::Double, !has_numbers);
        categories.push((!texts.is_empty()).then(look_up).transpose()?);
    }
    let (number_type, mut made) = (stated_type(step)?.unwrap_or(NumberType::DOUBLE), Vec::new());
    if !matches!(number_type, NumberType::Float(_)) && levels.iter().any(|it| it.1.is_empty()) {
        return Err(unknown_setting(step, "dtype"));
    }
    for (name, (place, level)) in features.into_iter().zip(parts) {
        let (column, gap) = (&columns[place], levels[place].1.len());
        let (val, absent) = match (&categories[place], level) {
            (Some(category), Some(level)) => (it.indicator(category, level)?, Absent::Zeros),
            (Some(category), None) => (
                it.coded(category, |it| if it == gap { f64::NAN } else { 0.0 }, 0.0)?,
                Absent::Zeros,
            ),
            (None, _) => (it.mapped(column, number_type.cast())?.val, Absent::None),
        };
        made.push(Column { name: name.into(), absent, ..column.coded(val, number_type) });
    }
    Ok(match flag(step, "sparse", true)? {
        true => Frame { columns: made, is_sparse: true, is_array: true, empty_type: None },
        false => Frame::dense(made),
    })
}

pub fn discretize<'a>(
    it: &mut Reader<'a>,
    step: Object<'a>,
    input: Input<'_, 'a>,
) -> Result<Frame<'a>> {
    let lists = step.attribute("bin_edges_")?.items()?;
    let (mut frame, encode) = (it.given(input, lists.len())?, word(step, "encode"));
    // The edges of uniform bins have the type of their column.
    let of_edges = lists.first().and_then(|&it| type_of(it)).filter(|_| !it.typing.overrules_file);
    let fitted = stated_type(step)?.or(of_edges.filter(|&it| it == NumberType::SINGLE));
    if fitted == Some(NumberType::DOUBLE) {
        // The setting converts the columns, and so says nothing of the steps before.
        frame.columns.iter_mut().for_each(|column| column.number_type = NumberType::DOUBLE);
    }
    let (frame, mut number_type) = it.floats(frame, Gap::Optional, fitted)?;
    number_type = if number_type == NumberType::HALF { NumberType::DOUBLE } else { number_type };
    let mut made = Vec::new();
    for (column, edges) in frame.columns.iter().zip(lists) {
        let edges = edges.numbers()?;
        if word(step, "strategy") == "uniform" {
            it.note_values(column, edges.get(..1).unwrap_or_default());
        } else if word(step, "strategy") == "quantile" {
            it.note_values(
                column,
                &Vec::from_iter(edges.first().into_iter().chain(edges.last()).copied()),
            );
            it.note_quantiles(column, edges.iter().copied());
        }
        let mut edges = edges.get(1..edges.len().saturating_sub(1)).unwrap_or_default().to_vec();
        if Release::of(step) < Release(1, 1, 0) {
            edges.iter_mut().for_each(|edge| *edge = nudged(*edge));
        }
        let count = edges.len() + 1;
        let bin = Column { number_type, ..it.computed(column, [Unary::bucket(edges)])? };
        if encode == "ordinal" {
            made.push(bin);
            continue;
        }
        let bin = it.mapped(&bin, [Unary::to_code(count)])?;
        for position in 0..count {
            let name = it.name(format!("{}_{position}.0", column.name))?;
            made.push(Column { name, ..it.mapped(&bin, [Unary::indicator(position, 0.0)])? });
        }
    }
    match encode {
        "onehot" => Ok(Frame::sparse(made)),
        "onehot-dense" | "ordinal" => Ok(Frame::dense(made)),
        _ => Err(unknown_setting(step, "encode")),
    }
}

/// The least value that reaches an edge in the releases that add 1e-8, and a part in 1e5, to it.
fn nudged(edge: f64) -> f64 {
    let (mut below, mut reaching) = (edge - 1e-4 * edge.abs() - 1e-7, edge);
    for _ in 0..128 {
        let middle = below.midpoint(reaching);
        let reaches = middle + (1e-8 + 1e-5 * middle.abs()) >= edge;
        *(if reaches { &mut reaching } else { &mut below }) = middle;
    }
    reaching
}
