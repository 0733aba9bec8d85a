//! CatBoost's `.cbm`: a FlatBuffer of the trees, then one for each table of counts.
//!
//! The numbers of fields are their places in CatBoost's `model.fbs`, `features.fbs` and
//! `ctr_data.fbs`.

use std::collections::BTreeMap;

use scoredata_model::error::{Error, Result, quote};
use scoredata_model::limits;
use serde::de::{DeserializeOwned, IgnoredAny};

use super::document::{self, Bias, Ctr, Element, Feature, Features, File, Info, Split};
use super::document::{SteppedTrees, SymmetricTree};
use super::flat::{Buffer, FlatTable, bounds};
use crate::bytes::Bytes;
use crate::json::{Document, Name};
use crate::numbers::{Numbers, field};

pub(super) const MARK: &[u8] = b"CBM1";
const VERSION: &str = "FlabuffersModel_v1";
const COUNTER_TYPES: [&str; 6] = [
    "Borders",
    "Buckets",
    "BinarizedTargetMeanValue",
    "FloatTargetMeanValue",
    "Counter",
    "FeatureFreq",
];

fn mismatch() -> Error {
    Error::malformed("its trees do not match their lists")
}

fn size(bytes: &mut Bytes<'_>) -> Result<usize> {
    match bytes.u32()? {
        u32::MAX => Ok(bytes.u64()? as usize),
        size => Ok(size as usize),
    }
}

pub(super) fn parse(file: &[u8]) -> Result<File<'_>> {
    let mut bytes = Bytes::new(&file[MARK.len()..]);
    let core = size(&mut bytes).and_then(|size| bytes.take(size))?;
    let core_bounds = bounds(core);
    let buffer = Buffer::new(core, &core_bounds);
    let (root, version) = (buffer.root()?, buffer.root()?.text(0)?);
    if version != VERSION {
        let what = format_args!("CatBoost's format {}", quote(version));
        return Err(Error::unsupported(what, "save it with CatBoost 1.2, or upgrade scoredata"));
    }
    let forest = root.table(1)?;
    let scale = Numbers::of_f64(forest.double(14)?).floats()?.pop().unwrap_or(1.0);
    let biases = forest.records::<8>(16)?.as_flattened();
    let bias = Numbers::of_f64(if biases.is_empty() { forest.double(15)? } else { biases });
    let mut file = File {
        features_info: features(forest)?,
        model_info: Some(info(root)?),
        oblivious_trees: Vec::new(),
        trees: Vec::new(),
        ctr_data: None,
        scale_and_bias: Some((scale, Bias(bias))),
        stepped: None,
    };
    add_trees(&mut file, forest)?;
    if !file.features_info.ctrs.is_empty() {
        file.ctr_data = Some(tables(bytes)?);
    }
    Ok(file)
}

fn info(root: FlatTable<'_, '_, '_>) -> Result<Info> {
    fn json<T: DeserializeOwned>(entry: FlatTable<'_, '_, '_>) -> Result<Option<T>> {
        Document::new(&entry.text(1)?)?.parse()
    }
    let mut info = Info::default();
    root.tables(2, |entry| {
        match entry.bytes(0)? {
            b"params" => info.params = json(entry)?,
            b"loss_function" => info.loss_function = Some(Name(entry.text(1)?)),
            b"class_params" | b"multiclass_params" => info.class_params = json(entry)?,
            b"binclass_probability_threshold" => {
                info.binclass_probability_threshold = Some(Name(entry.text(1)?));
            }
            b"catboost_version_info" => info.catboost_version_info = Some(entry.text(1)?),
            _ => {}
        }
        Ok(())
    })?;
    Ok(info)
}

fn floats<'a>(table: FlatTable<'_, '_, 'a>, field: u16) -> Result<Numbers<'a>> {
    Ok(Numbers::of_f32::<0>(table.records::<4>(field)?.as_flattened(), 4))
}

fn features<'a>(forest: FlatTable<'_, '_, 'a>) -> Result<Features<'a>> {
    let named = |table: FlatTable<'_, '_, 'a>, place, name| {
        let (flat_feature_index, name) = (table.int(place, -1)? as usize, table.text(name)?);
        Ok(Feature { flat_feature_index, feature_id: Some(name), ..Feature::default() })
    };
    let float_features = forest.tables(5, |table| {
        Ok(Feature {
            has_nans: table.byte(0)? != 0,
            borders: floats(table, 3)?,
            nan_value_treatment: (table.byte(5)? == 2).then_some("AsTrue"),
            ..named(table, 2, 4)?
        })
    })?;
    let (mut categorical_features, mut next) = (forest.tables(4, |it| named(it, 1, 2))?, 0);
    forest.tables(6, |one_hot| {
        // Splits count these values in the order of their features.
        let position = one_hot.int(0, -1)? as usize;
        let feature = categorical_features.get_mut(position).filter(|_| position >= next);
        let values = one_hot.records::<4>(1)?.as_flattened();
        feature.ok_or_else(mismatch)?.values = Numbers::of_i32::<0>(values, 4);
        next = position + 1;
        Ok(())
    })?;
    let ctrs = forest.tables(7, |feature| {
        let counter = feature.table(0)?;
        let (identifier, ctr_type, elements) = key(counter.table(0)?)?;
        Ok(Ctr {
            identifier,
            ctr_type,
            elements,
            borders: floats(feature, 1)?,
            target_border_idx: counter.int(1, 0)? as u32,
            prior_numerator: counter.float(2, 0.0)?,
            prior_denominator: counter.float(3, 1.0)?,
            shift: counter.float(4, 0.0)?,
            scale: counter.float(5, 1.0)?,
        })
    })?;
    let any = |field| Ok::<_, Error>(forest.records::<4>(field)?.first().map(|_| IgnoredAny));
    let (text_features, embedding_features) = (any(12)?.or(any(13)?), any(18)?);
    Ok(Features { float_features, categorical_features, ctrs, text_features, embedding_features })
}

/// What a counter counts by: as a name for its table, as its type, and in parts.
fn key(base: FlatTable<'_, '_, '_>) -> Result<(String, &'static str, Vec<Element<'static>>)> {
    let (parts, kind) = (base.table(0)?, usize::from(base.byte(1)?));
    let (levels, borders, values) =
        (parts.records::<4>(0)?, parts.records::<8>(1)?, parts.records::<8>(2)?);
    limits::SYMMETRIC_DEPTH.check(levels.len() + borders.len() + values.len())?;
    let part = |combination_element, record: &[u8]| {
        let (index, word) = (u32::from_le_bytes(field::<0, 4>(record)), field::<4, 4>(record));
        let (border, value) =
            (Some(f32::from_le_bytes(word)), Some(i32::from_le_bytes(word).into()));
        Element { combination_element, index: index as usize, border, value }
    };
    let elements = (levels.iter().map(|it| part("cat_feature_value", it)))
        .chain(borders.iter().map(|it| part("float_feature", it)))
        .chain(values.iter().map(|it| part("cat_feature_exact_value", it)));
    // Each target, and each way to cut one into classes, has tables of its own.
    let classifier = base.int(2, 0)?;
    let name = format!("{kind}/{classifier}{levels:?}{borders:?}{values:?}");
    Ok((name, COUNTER_TYPES.get(kind).unwrap_or(&"unknown"), elements.collect()))
}

fn tables(mut bytes: Bytes<'_>) -> Result<BTreeMap<String, document::CounterTable<'_>>> {
    let count = limits::FEATURES.check(size(&mut bytes)?)?;
    let table = |_| {
        let part = size(&mut bytes).and_then(|size| bytes.take(size))?;
        let part_bounds = bounds(part);
        let buffer = Buffer::new(part, &part_bounds);
        let root = buffer.root()?;
        let (name, kind, _) = key(root.table(0)?)?;
        let counts = match kind {
            "Borders" | "Buckets" => limits::CLASSES.check(root.int(4, 0)? as usize)?,
            "Counter" | "FeatureFreq" => 1,
            _ => 2,
        };
        let table = document::CounterTable {
            hash_map: Numbers::default(),
            hash_stride: 1 + counts,
            counter_denominator: root.int(3, 0)?.into(),
            packed: Some((root.bytes(1)?.as_chunks().0, root.bytes(2)?.as_chunks().0)),
        };
        Ok((name, table))
    };
    (0..count).map(table).collect()
}

fn add_trees<'a>(file: &mut File<'a>, forest: FlatTable<'_, '_, 'a>) -> Result<()> {
    let width = limits::CLASSES.check(forest.int(0, 0)? as usize)?;
    let (splits, sizes, starts) =
        (forest.records::<4>(1)?, forest.records::<4>(2)?, forest.records::<4>(3)?);
    limits::TREES.check(sizes.len())?;
    if sizes.len() != starts.len() {
        return Err(mismatch());
    }
    let number = |word: &[u8; 4]| u32::from_le_bytes(*word) as usize;
    let trees = starts.iter().zip(sizes).map(|(at, size)| number(at)..number(at) + number(size));
    limits::NODES.check(sizes.iter().map(number).sum())?;
    let (mut values, mut weights) = (forest.records::<8>(8)?, forest.records::<8>(9)?);
    let (steps, leaves) = (forest.records(10)?, forest.records(11)?);
    if !steps.is_empty() {
        let trees = trees.collect();
        file.stepped = Some(SteppedTrees { trees, splits, steps, leaves, width, values, weights });
        return Ok(());
    }
    for nodes in trees {
        let leaves = 1 << limits::SYMMETRIC_DEPTH.check(nodes.len())?;
        let split = |word| Split { split_index: number(word), border: None, is_bare: true };
        let own_values = values.split_off(..leaves * width).ok_or_else(mismatch)?;
        file.oblivious_trees.push(SymmetricTree {
            leaf_values: Numbers::of_f64(own_values.as_flattened()),
            leaf_weights: Numbers::of_f64(
                weights.split_off(..leaves).unwrap_or(&[]).as_flattened(),
            ),
            splits: splits.get(nodes).ok_or_else(mismatch)?.iter().map(split).collect(),
        });
    }
    Ok(())
}
