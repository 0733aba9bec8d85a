//! LightGBM's text, as releases 2 to 4 write it.

mod features;
mod pandas;
mod section;
mod tree;
mod values;

use scoredata_model::error::{Error, Result, quote};
use scoredata_model::kernels::{ABS, NULL_NEAR_ZERO, SOFTPLUS, Unary};
use scoredata_model::limits;
use scoredata_model::{
    Cuts, ForestBuilder, Format, Model, OffsetRule, Origin, Precision, Schema, Task, TreePlan,
};

use self::section::{Parts, Section};
use self::tree::Nodes;
use super::outputs;
use crate::link::Link;

pub(super) fn is_lightgbm(head: &str) -> bool {
    head.lines().next().is_some_and(|line| line.trim_end() == "tree")
}

pub(super) fn read(text: &str) -> Result<Model> {
    let parts = Parts::of(text)?;
    let header = Section::new(parts.header)?;
    let version = header.get("version").unwrap_or("");
    if !["v2", "v3", "v4"].contains(&version) {
        return Err(Error::unsupported(
            format_args!("version {} of LightGBM's format", quote(version)),
            "save the model with LightGBM 3 or 4, or upgrade scoredata",
        ));
    }
    let sums = limits::CLASSES.check(header.count("num_tree_per_iteration")?)?;
    let listed = header.get("tree_sizes").map(|sizes| sizes.split_ascii_whitespace().count());
    let trees = parts.trees.len();
    if sums == 0 || trees % sums != 0 || listed.is_some_and(|listed| listed != trees) {
        return Err(Error::malformed("it lacks some of its trees"));
    }
    let objective = header.get("objective").unwrap_or("custom");
    let name = objective.split(' ').next().unwrap_or("");
    let (task, mut link) = link(name, objective)?;
    let is_forest = header.get("average_output").is_some();
    if is_forest {
        if version == "v2" && !link.is_empty() {
            check_old_forest(&parts.trees, objective)?;
        }
        // LightGBM's raw score is the sum even here.
        link = Link::new().per_round().and(&link);
    }
    let is_dart = parts.tail.contains("\n[boosting: dart]");
    let origin = Origin {
        format: Format::named("lightgbm-text"),
        algorithm: if is_forest {
            "rf"
        } else if is_dart {
            "dart"
        } else {
            "gbdt"
        }
        .to_owned(),
        objective: Some(name.to_owned()),
        version: Some(version[1..].to_owned()),
    };
    let total = limits::FEATURES.check(header.count("max_feature_idx")?.saturating_add(1))?;
    let features = features::read(&header, parts.tail, &survey(&parts.trees, total)?)?;
    // LightGBM itself writes these names for the columns of an array.
    let has_names = features.iter().zip(0..).any(|(it, at)| it.name != format!("Column_{at}"));
    let schema = Schema::new(features, Precision::Double);
    let schema = Schema { has_names, ..schema };
    let mut builder = ForestBuilder::new(origin, schema)?;
    builder.training_mut().cuts = Cuts::Midpoints;
    for _ in 0..sums {
        builder.add_sum(0.0, Precision::Double)?;
    }
    if !is_forest {
        builder.set_offset_rule(OffsetRule { precision: Precision::Double, replaces_start: false });
    }
    add_trees(&mut builder, &parts.trees, sums)?;
    let (mut g, sums) = builder.finish()?;
    let outputs = outputs::of_task(&mut g, (task, link), &sums, Vec::new())?;
    g.finish(outputs)
}

/// Before release 2.2.3 a random forest averaged the labels, and applied no link. Both kinds are
/// of version 2, but no label under a sigmoid, a softmax or an exponential is negative.
fn check_old_forest(trees: &[&str], objective: &str) -> Result<()> {
    let has_margins = |tree: &&str| {
        let leaves = Section::new(tree).ok().and_then(|tree| tree.get("leaf_value"));
        leaves.unwrap_or("").split(' ').any(|leaf| leaf.parse().is_ok_and(|it: f64| it < 0.0))
    };
    match !is_of_roots(objective) && trees.iter().any(has_margins) {
        true => Ok(()),
        false => Err(Error::unsupported(
            "a random forest from before LightGBM 2.2.3, whose leaves may or may not need the link,",
            "train it again with LightGBM 3 or 4",
        )),
    }
}

/// Whether a regression was fitted to the square roots of its labels.
fn is_of_roots(objective: &str) -> bool {
    objective.split(' ').skip(1).any(|word| word == "sqrt")
}

/// `line` holds the objective's name and its settings, as in `binary sigmoid:1`.
fn link(name: &str, line: &str) -> Result<(Task, Link)> {
    let settings = || line.split(' ').skip(1);
    let sigmoid = || {
        let slope = settings().find_map(|word| word.strip_prefix("sigmoid:")?.parse::<f64>().ok());
        let slope = slope.ok_or_else(|| Error::malformed("its objective lacks the sigmoid"))?;
        Ok(Link::new().map((slope != 1.0).then(|| Unary::times(slope))).sigmoid())
    };
    Ok(match name {
        "regression" | "regression_l1" | "fair" | "quantile" | "mape" if is_of_roots(line) => (
            Task::Regression,
            Link::new().each(|g, x| g.call(&ABS, &[x]).and_then(|size| g.mul(x, size))),
        ),
        "regression" | "regression_l1" | "fair" | "quantile" | "mape" => {
            (Task::Regression, Link::new())
        }
        "huber" | "lambdarank" | "rank_xendcg" | "custom" => (Task::Regression, Link::new()),
        "poisson" | "gamma" | "tweedie" => (Task::Regression, Link::new().exp()),
        "cross_entropy_lambda" | "xentlambda" => {
            (Task::Regression, Link::new().map([SOFTPLUS.alone()]))
        }
        "cross_entropy" | "xentropy" => (Task::Binary, Link::new().sigmoid()),
        "binary" => (Task::Binary, sigmoid()?),
        "multiclass" => (Task::Multiclass, Link::new().softmax()),
        "multiclassova" => (Task::Multiclass, sigmoid()?),
        _ => {
            return Err(Error::unsupported(
                format_args!("LightGBM's objective {}", quote(name)),
                "train with one of the objectives that LightGBM 4.7 has built in",
            ));
        }
    })
}

/// Checks the size of the forest. Returns, for each feature that has a category split, one more
/// than the highest code that one names.
fn survey(trees: &[&str], features: usize) -> Result<Vec<Option<usize>>> {
    let (mut nodes, mut with_categories) = (0, Vec::new());
    for (position, text) in trees.iter().enumerate() {
        let sizes = |tree: Section| Ok((tree::count_nodes(&tree)?, tree.count("num_cat")?));
        let (own_nodes, sets) = Section::new(text).and_then(sizes).map_err(in_tree(position))?;
        nodes = limits::NODES.check(nodes + own_nodes)?;
        with_categories.extend((sets > 0).then_some(position));
    }
    let mut counts = vec![None; features];
    for position in with_categories {
        for (feature, count) in decode(trees, position)?.code_counts() {
            if let Some(known) = counts.get_mut(feature) {
                *known = Some(count).max(*known);
            }
        }
    }
    Ok(counts)
}

fn add_trees(builder: &mut ForestBuilder, trees: &[&str], sums: usize) -> Result<()> {
    let mut without_zero = vec![None; builder.schema().features.len()];
    for position in 0..trees.len() {
        let nodes = decode(trees, position)?;
        for feature in nodes.features_without_zero() {
            if let Some(column @ None) = without_zero.get_mut(feature) {
                *column =
                    Some(builder.add_derived_column(feature, NULL_NEAR_ZERO.with([tree::ZERO]))?);
            }
        }
        let plan =
            TreePlan { sum: position % sums, round: position / sums, most_nodes: nodes.len() };
        builder.add_tree(plan, nodes.root(), |node| nodes.describe(node, &without_zero))?;
    }
    Ok(())
}

fn decode(trees: &[&str], position: usize) -> Result<Nodes> {
    Section::new(trees[position]).and_then(|tree| Nodes::decode(&tree)).map_err(in_tree(position))
}

fn in_tree(position: usize) -> impl Fn(Error) -> Error {
    move |error| error.at(format_args!("tree {position}"))
}
