//! Reads counters, and the tallies that they share.

use std::collections::{BTreeMap, HashMap, HashSet};

use scoredata_model::Rule;
use scoredata_model::error::{Error, Result, quote};
use scoredata_model::kernels::{Counter, KeyPart, Tallies};
use scoredata_model::limits;

use super::document::{CounterTable, Ctr, Element, Features, File, Info};
use super::objective::{loss, summed_loss};
use crate::numbers::field;

/// The mark of an empty bucket, which JSON has as if it were a key.
const NO_KEY: u64 = u64::MAX;

/// The losses that take several targets.
const OF_SEVERAL_TARGETS: [&str; 5] =
    ["MultiRMSE", "MultiRMSEWithMissingValues", "MultiLogloss", "MultiCrossEntropy", "SurvivalAft"];

/// What a table's counts are.
#[derive(Clone, Copy, PartialEq)]
enum Counts {
    /// Rows in each class of the target.
    ByClass,
    /// The sum of the target, and the number of rows.
    SumAndRows,
    /// Rows, out of a fixed denominator.
    Rows,
}

fn mismatch() -> Error {
    Error::malformed("a counter does not match its table")
}

/// Refuses JSON that may have lost a table. A model has one for each target and each way to cut a
/// target into classes, but the export names them alike, and so keeps only one.
pub(super) fn check_exported(file: &File<'_>) -> Result<()> {
    let none = Info::default();
    let info = file.model_info.as_ref().unwrap_or(&none);
    let summed = summed_loss(info);
    let has_targets =
        loss(info).or(summed.as_deref()).is_some_and(|name| OF_SEVERAL_TARGETS.contains(&name));
    let cut_twice = kinds_cut_twice(info);
    let (mut tables, mut counters) = (HashSet::new(), HashSet::new());
    for ctr in &file.features_info.ctrs {
        let is_shared = !tables.insert(&ctr.identifier);
        let reads_target = !matches!(ctr.ctr_type, "Counter" | "FeatureFreq");
        // Only its table can set a counter apart from one with the same settings.
        let settings = [ctr.prior_numerator, ctr.prior_denominator, ctr.shift, ctr.scale];
        let is_repeated =
            !counters.insert((&ctr.identifier, ctr.target_border_idx, settings.map(f32::to_bits)));
        let may_differ = reads_target && (has_targets || cut_twice.contains(ctr.ctr_type));
        if is_repeated || is_shared && may_differ {
            return Err(Error::unsupported(
                "CatBoost's JSON of a model with several tables of counts for one category, of \
                 which the export keeps only one,",
                "save the trained model as .cbm",
            ));
        }
    }
    Ok(())
}

/// The types of counter for which one feature may have had the target cut in several ways.
fn kinds_cut_twice(info: &Info) -> HashSet<&str> {
    let mut kinds = HashSet::new();
    let Some(all) = info.params.as_ref().and_then(|it| it.cat_feature_params.as_ref()) else {
        return kinds;
    };
    let own = all.per_feature_ctrs.iter().flat_map(BTreeMap::values);
    for list in own.chain([&all.simple_ctrs, &all.combinations_ctrs]) {
        let mut cuts = HashMap::new();
        for counter in list {
            let (kind, cut) = (counter.ctr_type.as_deref(), &counter.target_binarization);
            kinds.extend(kind.filter(|_| *cuts.entry(kind).or_insert(cut) != cut));
        }
    }
    kinds
}

/// A model's counters, in the tables that they share.
pub(super) struct Counters {
    pub tables: Vec<Tallies>,
    /// For each of the file's counters, the position of its table, and its own among that one's.
    pub places: Vec<[usize; 2]>,
}

pub(super) fn read(file: &File<'_>) -> Result<Counters> {
    let tables = file.ctr_data.iter().flat_map(BTreeMap::values);
    limits::COUNTER_CELLS.check(tables.map(cells).sum())?;
    let (mut tables, mut known) = (Vec::new(), BTreeMap::new());
    let counter = |ctr| -> Result<[usize; 2]> {
        let ctr: &Ctr<'_> = ctr;
        let border = ctr.target_border_idx as usize;
        let (counts, from, to) = match ctr.ctr_type {
            "Borders" => (Counts::ByClass, border + 1, None),
            "Buckets" => (Counts::ByClass, border, Some(border + 1)),
            "BinarizedTargetMeanValue" | "FloatTargetMeanValue" => (Counts::SumAndRows, 0, Some(1)),
            "Counter" | "FeatureFreq" => (Counts::Rows, 0, Some(1)),
            other => {
                let what = format_args!("CatBoost's counter type {}", quote(other));
                return Err(Error::unsupported(what, "train with the default simple_ctr"));
            }
        };
        if !known.contains_key(ctr.identifier.as_str()) {
            let table = file.ctr_data.as_ref().and_then(|tables| tables.get(&ctr.identifier));
            let key = ctr.elements.iter().map(|element| key_part(element, &file.features_info));
            let key = key.collect::<Option<_>>().ok_or_else(mismatch)?;
            known.insert(ctr.identifier.as_str(), tables.len());
            tables.push(tallies(table.ok_or_else(mismatch)?, key, counts)?);
        }
        let table = known[ctr.identifier.as_str()];
        let between = [from, to.unwrap_or(tables[table].width() - 1)];
        let prior = [ctr.prior_numerator, ctr.prior_denominator];
        let counter = Counter { between, prior, shift: ctr.shift, scale: ctr.scale };
        Ok([table, tables[table].add_counter(counter).ok_or_else(mismatch)?])
    };
    let places = file.features_info.ctrs.iter().map(counter).collect::<Result<_>>()?;
    Ok(Counters { tables, places })
}

fn key_part(element: &Element<'_>, features: &Features<'_>) -> Option<KeyPart> {
    let category = || Some(features.categorical_features.get(element.index)?.flat_feature_index);
    match element.combination_element {
        "cat_feature_value" => Some(KeyPart::Level { feature: category()? }),
        "cat_feature_exact_value" => {
            Some(KeyPart::Is { feature: category()?, hash: element.value? as u32 })
        }
        "float_feature" => {
            let number = features.float_features.get(element.index)?;
            let Rule::AtMost(threshold) = Rule::at_most_f32(element.border?) else { return None };
            let feature = number.flat_feature_index;
            Some(KeyPart::Above { feature, threshold, if_missing: number.missing_is_above() })
        }
        _ => None,
    }
}

/// The keys and counts in a table.
fn cells(table: &CounterTable<'_>) -> usize {
    let keys = |buckets: &[[u8; 12]]| buckets.iter().filter(|it| it[..8] != [0xff; 8]).count();
    table.packed.map_or(table.hash_map.len(), |it| keys(it.0).saturating_mul(table.hash_stride))
}

fn tallies(table: &CounterTable<'_>, key: Vec<KeyPart>, counts: Counts) -> Result<Tallies> {
    let stride = table.hash_stride;
    let mut row = match (counts, stride) {
        (Counts::ByClass, 2..) => vec![0.0; limits::CLASSES.check(stride - 1)? + 1],
        (Counts::SumAndRows, 3) => vec![0.0; 3],
        (Counts::Rows, 2) => vec![0.0, 0.0, table.counter_denominator],
        _ => return Err(mismatch()),
    };
    let mut tallies = Tallies::new(key, &row, cells(table) / stride);
    let mut insert = |key, count: &mut dyn FnMut(usize) -> Option<f64>| {
        for cell in 1..stride {
            let before = if counts == Counts::ByClass { row[cell - 1] } else { 0.0 };
            row[cell] = before + count(cell).ok_or_else(mismatch)?;
        }
        if key != NO_KEY {
            tallies.insert(key, &row);
        }
        Ok::<_, Error>(())
    };
    let mut items = table.hash_map.items();
    while let Some(key) = items.next() {
        let key = key.trim_matches('"').parse().map_err(|_| mismatch())?;
        insert(key, &mut |_| items.next()?.parse().ok())?;
    }
    let (buckets, words) = table.packed.unwrap_or_default();
    for bucket in buckets.iter().filter(|bucket| bucket[..8] != [0xff; 8]) {
        let first = u32::from_le_bytes(field::<8, 4>(bucket)) as usize * (stride - 1);
        insert(u64::from_le_bytes(field::<0, 8>(bucket)), &mut |cell| {
            let word = *words.get(first + cell - 1)?;
            let is_sum = counts == Counts::SumAndRows && cell == 1;
            Some(if is_sum {
                f32::from_le_bytes(word).into()
            } else {
                i32::from_le_bytes(word).into()
            })
        })?;
    }
    Ok(tallies)
}
