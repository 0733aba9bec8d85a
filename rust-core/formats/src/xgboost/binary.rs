//! The binary format that XGBoost wrote by default until 2.0. It stores C structs as they are.

use super::document::{self, Attributes, File, Forest, ForestParameters, Learner, List, Loss};
use super::document::{Parameters, TreeParameters};
use crate::bytes::Bytes;
use crate::numbers::{Numbers, field};
use scoredata_model::error::{Error, Result};
use scoredata_model::limits;

/// A pickled booster of 1.0 to 1.5 has this and the place of its settings before the model.
const SNAPSHOT: &[u8] = b"CONFIG-offset:";
/// XGBoost4J-Spark up to 0.72 wrote one of these, and its columns' names, before the model.
const SPARK_MARKS: [&[u8]; 2] = [b"\0\x05_reg_", b"\0\x05_cls_"];
const LEARNER_BYTES: usize = 136;
const DEFAULT_LEFT: u32 = 1 << 31;

/// The parts of a file.
pub(crate) struct Booster<'a> {
    pub base_score: f32,
    /// The numbers of features, classes and targets.
    counts: [u32; 3],
    /// XGBoost's major and minor version; zeros before 1.0.
    pub version: (u32, u32),
    pub objective: &'a [u8],
    pub kind: &'a [u8],
    pub trees: Vec<Tree<'a>>,
    /// The class of each tree.
    pub groups: &'a [[u8; 4]],
    /// The weight of each tree, in a dart model.
    pub scales: Option<&'a [[u8; 4]]>,
    /// The trees that a round grows for one class, from 1.6 on.
    parallel_trees: u32,
    /// What follows the trees, if that starts with attributes.
    attributes: Option<Bytes<'a>>,
}

pub(crate) struct Tree<'a> {
    /// The parent, the two children, the column, and the threshold or value.
    pub nodes: &'a [[u8; 20]],
    /// The gain, the cover, and two fields that do not matter here.
    pub statistics: &'a [[u8; 16]],
}

/// Without its optional mark, the format is known by the booster's name after a binary header.
pub(crate) fn is_binary(file: &[u8]) -> bool {
    let names = file.get(LEARNER_BYTES..file.len().min(256)).unwrap_or_default();
    let holds = |name: &str| memchr::memmem::find(names, name.as_bytes()).is_some();
    [b"binf", SNAPSHOT].iter().chain(&SPARK_MARKS).any(|mark| file.starts_with(mark))
        || ["\0gbtree", "\0dart", "\0gblinear"].into_iter().any(holds)
}

fn without_wrapping(file: &[u8]) -> Result<Bytes<'_>> {
    let mut bytes = Bytes::new(file);
    if file.starts_with(SNAPSHOT) {
        bytes.take(SNAPSHOT.len() + 8)?;
    } else if let Some(kind) = SPARK_MARKS.iter().position(|mark| file.starts_with(mark)) {
        for _ in 0..4 + kind {
            bytes.array().map(u16::from_be_bytes).and_then(|length| bytes.take(length.into()))?;
        }
        if kind == 1 && i32::from_be_bytes(bytes.array()?) > 0 {
            let advice = "save its booster alone, and compare the probabilities in SQL";
            return Err(Error::unsupported("an XGBoost4J-Spark model with thresholds", advice));
        }
    }
    bytes.skip(b"binf");
    Ok(bytes)
}

fn text<'a>(bytes: &mut Bytes<'a>) -> Result<&'a [u8]> {
    let length = bytes.u64()?;
    // The earliest releases have a longer header, so the length lies four bytes on.
    let length = if length >> 32 == 0 { length } else { bytes.take(4).map(|_| length >> 32)? };
    bytes.take(length as usize)
}

impl<'a> Booster<'a> {
    /// A linear booster gets no trees.
    pub fn parse(file: &'a [u8]) -> Result<Self> {
        let mut bytes = without_wrapping(file)?;
        let mut learner = Bytes::new(bytes.take(LEARNER_BYTES)?);
        let (base_score, features, classes) = (learner.f32()?, learner.u32()?, learner.u32()?);
        let (has_attributes, _has_metrics) = (learner.u32()? != 0, learner.u32()?);
        let (version, targets) = ((learner.u32()?, learner.u32()?), learner.u32()?);
        let mut booster = Self {
            base_score,
            counts: [features, classes, targets],
            version,
            objective: text(&mut bytes)?,
            kind: text(&mut bytes)?,
            trees: Vec::new(),
            groups: &[],
            scales: None,
            parallel_trees: 1,
            attributes: None,
        };
        if matches!(booster.kind, b"gbtree" | b"dart") {
            booster.parse_trees(&mut bytes)?;
            booster.attributes = has_attributes.then_some(bytes);
        }
        Ok(booster)
    }

    fn parse_trees(&mut self, bytes: &mut Bytes<'a>) -> Result<()> {
        let mut forest = Bytes::new(bytes.take(160)?);
        let count = limits::TREES.check(forest.u32()? as usize)?;
        self.parallel_trees = forest.u32()?;
        for _ in 0..count {
            let mut header = Bytes::new(bytes.take(148)?);
            let (roots, size) = (header.u32()?, header.u32()? as usize);
            header.take(12)?; // The deleted nodes, the depth and the features.
            if self.version.0 == 0 && (roots != 1 || header.u32()? != 0) {
                let what = "an XGBoost tree with several roots or a vector in each leaf";
                return Err(Error::unsupported(what, "train it again with XGBoost 1.0 or later"));
            }
            self.trees.push(Tree { nodes: bytes.records(size)?, statistics: bytes.records(size)? });
        }
        self.groups = bytes.records(count)?;
        if self.kind == b"dart" && count > 0 {
            if bytes.u64()? != count as u64 {
                return Err(Error::malformed("its trees and their weights differ in number"));
            }
            self.scales = Some(bytes.records(count)?);
        }
        Ok(())
    }

    fn attributes(&self) -> Result<Attributes> {
        let mut attributes = Attributes::default();
        let Some(mut bytes) = self.attributes else { return Ok(attributes) };
        for _ in 0..bytes.u64()? {
            let (key, value) = (text(&mut bytes)?, text(&mut bytes)?);
            let place = match key {
                b"best_iteration" => &mut attributes.best_iteration,
                b"best_ntree_limit" => &mut attributes.best_ntree_limit,
                b"best_ntreelimit" => &mut attributes.best_ntreelimit,
                b"scikit_learn" => &mut attributes.scikit_learn,
                b"objective" => &mut attributes.objective,
                _ => continue,
            };
            *place = Some(String::from_utf8_lossy(value).into_owned());
        }
        Ok(attributes)
    }

    /// The same model as the later formats hold it.
    pub(super) fn into_file(self) -> Result<File<'a>> {
        let name = |bytes| String::from_utf8_lossy(bytes).into_owned();
        let (attributes, [features, classes, targets]) = (self.attributes()?, self.counts);
        let settings = attributes.objective.as_deref().and_then(|it| serde_json::from_str(it).ok());
        let forest = Forest {
            gbtree_model_param: ForestParameters {
                num_trees: self.trees.len().to_string(),
                num_parallel_tree: (self.version >= (1, 6))
                    .then(|| self.parallel_trees.to_string()),
            },
            trees: self.trees.iter().map(Tree::to_lists).collect(),
            tree_info: Numbers::of_i32::<0>(self.groups.as_flattened(), 4).integers()?,
            weight_drop: Numbers::of_f32::<0>(self.scales.unwrap_or(&[]).as_flattened(), 4).into(),
            ..Forest::default()
        };
        let learner = Learner {
            objective: Loss { name: name(self.objective), ..settings.unwrap_or_default() },
            attributes,
            feature_names: Vec::new(),
            feature_types: Vec::new(),
            gradient_booster: document::Booster {
                name: if self.kind == b"dart" { "gbtree".into() } else { name(self.kind) },
                model: Some(forest),
                gbtree: None,
                weight_drop: List::default(),
            },
            learner_model_param: Parameters {
                base_score: format!("{:e}", self.base_score),
                num_class: classes.to_string(),
                num_feature: features.to_string(),
                num_target: (self.version >= (1, 6)).then(|| targets.to_string()),
            },
        };
        // The patch is not stored, so the last of its release is assumed.
        Ok(File { learner, version: [self.version.0, self.version.1, u32::MAX] })
    }
}

impl<'a> Tree<'a> {
    fn to_lists(&self) -> document::Tree<'a> {
        fn word(node: &[u8]) -> u32 {
            u32::from_le_bytes(field::<12, 4>(node))
        }
        let bytes = self.nodes.as_flattened();
        let part = |read| Numbers::Packed { bytes, size: 20, read }.into();
        document::Tree {
            left_children: Numbers::of_i32::<4>(bytes, 20).into(),
            right_children: Numbers::of_i32::<8>(bytes, 20).into(),
            split_indices: part(|node| (word(node) & !DEFAULT_LEFT).into()),
            default_left: part(|node| (word(node) >= DEFAULT_LEFT).into()),
            split_conditions: Numbers::of_f32::<16>(bytes, 20).into(),
            sum_hessian: Numbers::of_f32::<4>(self.statistics.as_flattened(), 16).into(),
            tree_param: TreeParameters { size_leaf_vector: "0".into() },
            ..document::Tree::default()
        }
    }
}
