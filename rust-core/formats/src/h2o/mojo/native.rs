//! The forests that H2O grows itself: GBM, DRF and the isolation forest.

use std::iter::repeat_n;

use super::super::columns::Source;
use super::super::forest::Forest;
use super::super::output::{Arithmetic, capped_exp};
use super::Algorithm;
use super::archive::Archive;
use super::manifest::{Manifest, bad_setting};
use super::tree_bytes::TreeBytes;
use scoredata_model::error::{Error, Result, quote};
use scoredata_model::limits;
use scoredata_model::{Precision, Step};

/// The setting that holds each class's share of the training data.
pub const PRIORS: &str = "prior_class_distrib";

pub fn add(
    algorithm: Algorithm,
    archive: &mut Archive,
    manifest: &Manifest,
    sources: &[Source],
    has_offset: bool,
    forest: &mut Forest,
) -> Result<Arithmetic> {
    let version = algorithm.version(manifest)?;
    let (classes, rounds) = (manifest.classes()?, manifest.get::<usize>("n_trees")?);
    let width = if classes == 2 && !manifest.flag("binomial_double_trees")? { 1 } else { classes };
    if manifest.optional("n_trees_per_class")?.is_some_and(|stated: usize| stated != width) {
        return Err(bad_setting("n_trees_per_class"));
    }
    limits::TREES.check(rounds.saturating_mul(width))?;
    if version == 100 {
        limits::FIRST_MOJO_BYTES.check(archive.unpacked_size())?;
    }

    let mut arithmetic = match algorithm {
        Algorithm::Gbm => boosted(manifest, classes, has_offset)?,
        Algorithm::IsolationForest => {
            let length = |key| manifest.get(key);
            Arithmetic::isolation(rounds, length("min_path_length")?, length("max_path_length")?)
        }
        _ if width == 1 => Arithmetic::mean(classes == 2),
        _ => Arithmetic::votes(),
    };
    if classes > 1 && manifest.flag("balance_classes")? {
        let sampled = manifest.list("model_class_distrib")?;
        arithmetic.unbalance(manifest.list(PRIORS)?.as_deref(), sampled.as_deref())?;
        forest.builder.set_counting_rounds(0);
    }

    let sums = forest.add_sums(repeat_n(0.0, width), Precision::Double)?;
    let priors = manifest.list::<f64>(PRIORS)?.unwrap_or_default();
    for (class, sum) in sums.enumerate() {
        let path = |round, end| manifest.path(&format!("trees/t{class:02}_{round:03}{end}"));
        // A class that no training row had gets no trees.
        if width > 1 && priors.get(class) == Some(&0.0) && !archive.contains(&path(0, ".bin")) {
            continue;
        }
        for round in 0..rounds {
            let nodes = archive.bytes(&path(round, ".bin"), limits::MOJO_TREE_BYTES)?;
            let records = (version > 100)
                .then(|| archive.bytes(&path(round, "_aux.bin"), limits::MOJO_TREE_BYTES));
            let records = records.transpose()?;
            let tree = TreeBytes::new(&nodes, records.as_deref(), version);
            tree.add_to(forest, sources, (sum, round))?;
        }
    }
    Ok(arithmetic)
}

fn boosted(manifest: &Manifest, classes: usize, has_offset: bool) -> Result<Arithmetic> {
    let family = manifest.text("distribution").ok_or_else(|| bad_setting("distribution"))?;
    let start = manifest.get("init_f")?;
    let usual_link = match (family, classes) {
        ("multinomial", 2) => return Ok(Arithmetic::mirrored(start, has_offset)),
        ("multinomial", 3..) => return Ok(Arithmetic::softmax()),
        ("bernoulli" | "quasibinomial" | "modified_huber", 2) => "logit",
        ("poisson" | "gamma" | "tweedie", 1) => "log",
        ("gaussian" | "laplace" | "quantile" | "huber" | "custom", 1) => "identity",
        _ => {
            return Err(Error::unsupported(
                format_args!("the distribution {} with {classes} classes", quote(family)),
                "train with one of H2O's own distributions",
            ));
        }
    };
    let mut link = match manifest.text("link_function").unwrap_or(usual_link) {
        "identity" => Vec::new(),
        "log" => capped_exp(),
        "logit" | "ologit" => vec![Step::Sigmoid],
        // H2O keeps only negative margins away from zero.
        "inverse" => vec![Step::Reciprocal, Step::Clamp(1.0 / -1e-5, f64::INFINITY)],
        other => {
            return Err(Error::unsupported(
                format_args!("the link function {}", quote(other)),
                "use identity, log, logit or inverse",
            ));
        }
    };
    link.extend((classes == 2).then_some(Step::Complement));
    Ok(Arithmetic::boosted(start, has_offset, link))
}
