//! XGBoost up to 3.x: as JSON, as UBJSON, or in its old binary format.

pub(super) mod binary;
mod document;
mod features;
mod importance;
mod objective;
mod rounds;
mod tree;
mod ubjson;
mod zeros;

use scoredata_model::error::{Error, Result, quote};
use scoredata_model::limits;
use scoredata_model::{
    Cuts, ForestBuilder, Format, Model, OffsetRule, Origin, Precision, Schema, TreePlan,
};
use serde::Deserialize;

use self::document::{Booster, Estimator, File, Forest, Parameters, count};
use self::objective::Objective;
use self::rounds::Rounds;
use self::tree::Nodes;
use self::zeros::Signs;
use super::json::{self, Document};

pub(super) use self::importance::importances;
pub(super) use self::ubjson::is_ubjson;

const NEWEST_MAJOR: u32 = 3;

/// The state that a pickled booster holds wraps the model's file, beside its settings.
#[derive(Deserialize)]
struct Snapshot<'a> {
    #[serde(borrow, rename = "Model")]
    model: File<'a>,
}

pub(super) fn is_json(document: &Document<'_>) -> bool {
    document.has_key("learner") || document.has_key("Config") && document.has_key("Model")
}

pub(super) fn read_json(document: &Document<'_>) -> Result<Model> {
    let file = match document.has_key("learner") {
        true => document.parse(),
        false => document.parse().map(|Snapshot { model }| model),
    };
    build(
        file.map_err(|error| explain(error, document.parse().ok()))?,
        Format::named("xgboost-json"),
    )
}

pub(super) fn read_ubjson(bytes: &[u8]) -> Result<Model> {
    let file = match ubjson::first_key(bytes) {
        Some("Config" | "Model") => ubjson::from_slice(bytes).map(|Snapshot { model }| model),
        _ => ubjson::from_slice(bytes),
    };
    let blame = |error| explain(json::complaint(error), ubjson::from_slice(bytes).ok());
    build(file.map_err(blame)?, Format::named("xgboost-ubjson"))
}

pub(super) fn read_binary(bytes: &[u8]) -> Result<Model> {
    build(binary::Booster::parse(bytes)?.into_file()?, Format::named("xgboost-binary"))
}

/// Reads the bytes that an object of Python, R or Spark keeps of its booster, in any of the formats.
pub(super) fn read_state(file: &[u8]) -> Result<Model> {
    if is_ubjson(file) {
        read_ubjson(file)
    } else if let Some(text) = str::from_utf8(file).ok().filter(|text| text.starts_with("{\"")) {
        read_json(&Document::new(text.trim_end_matches('\0'))?)
    } else {
        read_binary(file)
    }
}

/// What is left to read of a file in a layout that is not known.
#[derive(Deserialize)]
struct Stamp {
    version: [u32; 3],
}

/// Blames a file's release, if it is a newer one, for a failure to parse it.
fn explain(error: Error, stamp: Option<Stamp>) -> Error {
    stamp.and_then(|stamp| check_version(stamp.version).err()).unwrap_or(error)
}

fn check_version([major, minor, _]: [u32; 3]) -> Result<()> {
    if major > NEWEST_MAJOR {
        return Err(Error::unsupported(
            format_args!("the format of XGBoost {major}.{minor}"),
            "save the model with XGBoost 3, or upgrade scoredata",
        ));
    }
    Ok(())
}

fn build(File { mut learner, version }: File<'_>, format: Format) -> Result<Model> {
    check_version(version)?;
    let forest = forest_of(&mut learner.gradient_booster)?;
    let objective = Objective::named(&learner.objective.name, version)?;
    let sums = count_sums(&learner.learner_model_param)?;
    let estimator = learner.attributes.scikit_learn.as_deref();
    let estimator: Option<Estimator> =
        estimator.map(|it| Document::new(it)?.parse()).transpose()?;
    let rounds = Rounds::new(&forest, &learner.attributes, estimator.as_ref(), version)?;
    let estimator = estimator.unwrap_or_default();
    let origin = Origin {
        format,
        algorithm: if forest.weight_drop.len > 0 { "dart" } else { "gbtree" }.to_owned(),
        objective: Some(learner.objective.name.clone()),
        version: match version {
            [0, ..] => None,
            [major, minor, u32::MAX] => Some(format!("{major}.{minor}")),
            _ => Some(version.map(|part| part.to_string()).join(".")),
        },
    };
    let features = features::read(&learner, &forest, version)?;
    let marker = estimator.missing.and_then(|number| number.0.parse::<f64>().ok());
    let schema = Schema {
        missing_marker: marker.filter(|marker| !marker.is_nan()),
        marks_codes: true,
        absent_is_missing: true,
        has_names: !learner.feature_names.is_empty(),
        ..Schema::new(features, Precision::Single)
    };
    let mut builder = ForestBuilder::new(origin, schema)?;
    // From 2.0 on the default method is `hist`. Before, it is `exact` on all but huge data.
    builder.training_mut().cuts =
        if version[0] >= 2 { Cuts::BelowValues } else { Cuts::BelowMidpoints };
    // XGBoost derives these types from a table's. A user who states them writes `q` for a number.
    builder.training_mut().saw_table = !learner.feature_names.is_empty()
        && learner.feature_types.iter().any(|it| ["float", "int", "i"].contains(&&**it));
    for start in objective.starts(&learner.learner_model_param.base_score, sums)? {
        builder.add_sum(start.into(), Precision::Single)?;
    }
    builder.rounds_mut().counting = objective::counting_rounds(&learner.objective);
    builder.set_offset_rule(OffsetRule { precision: Precision::Single, replaces_start: true });
    add_trees(&mut builder, &forest, &rounds, version)?;
    let (mut g, sums) = builder.finish()?;
    let mut outputs = objective.outputs(&mut g, sums, &learner.objective)?;
    if let [output] = &mut outputs[..]
        && estimator.classes.len() == output.labels.len()
    {
        output.labels = estimator.classes.into_iter().map(|name| name.0).collect();
    }
    g.finish(outputs)
}

fn forest_of<'a>(booster: &mut Booster<'a>) -> Result<Forest<'a>> {
    let forest = match booster.name.as_str() {
        "gbtree" => booster.model.take(),
        "dart" => booster.gbtree.take().and_then(|wrapped| wrapped.model),
        other => {
            let what = format_args!("XGBoost's booster {}", quote(other));
            return Err(Error::unsupported(what, "only trees are scored, so train with gbtree"));
        }
    };
    let mut forest = forest.ok_or_else(|| {
        Error::unsupported("an XGBoost configuration", "save the model itself with save_model")
    })?;
    if booster.weight_drop.len > 0 {
        forest.weight_drop = booster.weight_drop;
    }
    let trees = count("num_trees", &forest.gbtree_model_param.num_trees)?;
    limits::TREES.check(trees)?;
    if [forest.trees.len(), forest.tree_info.len()] != [trees; 2] || forest.weight_drop.len > trees
    {
        return Err(Error::malformed("its lists of trees differ in length"));
    }
    limits::NODES.check(forest.trees.iter().map(|tree| tree.left_children.len).sum())?;
    Ok(forest)
}

fn count_sums(parameters: &Parameters) -> Result<usize> {
    let classes = count("num_class", &parameters.num_class)?;
    let targets = count("num_target", parameters.num_target.as_deref().unwrap_or("1"))?;
    limits::CLASSES.check(classes.max(targets).max(1))
}

fn add_trees(
    builder: &mut ForestBuilder,
    forest: &Forest<'_>,
    rounds: &Rounds,
    version: [u32; 3],
) -> Result<()> {
    let scales = forest.weight_drop.floats()?;
    let mut signs = Signs::new(builder.schema().features.len());
    for (position, (tree, &sum)) in forest.trees.iter().zip(&forest.tree_info).enumerate() {
        let nodes =
            Nodes::decode(tree, version).map_err(|it| it.at(format_args!("tree {position}")))?;
        let scale = scales.get(position).copied().unwrap_or(1.0);
        let plan = TreePlan { sum, round: rounds.of(position), most_nodes: tree.left_children.len };
        builder.add_tree(plan, 0, |node| nodes.describe(node, scale))?;
        nodes.thresholds().for_each(|(feature, threshold)| signs.add(feature, threshold));
        signs.add_defaults(nodes.defaults(), nodes.default_shares());
    }
    builder.set_zeros(signs.verdicts(builder.schema()));
    if let Some((best, stopping)) = rounds.best {
        builder.set_best_rounds(best, stopping);
    }
    Ok(())
}
