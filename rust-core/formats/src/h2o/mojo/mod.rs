//! The MOJO: a zip archive with a manifest, a file of levels for each category, and the trees.

pub(super) mod archive;
mod booster;
mod details;
mod ensemble;
mod glm;
mod manifest;
mod native;
mod network;
mod part;
mod tree_bytes;

use self::archive::Archive;
use self::details::Details;
use self::manifest::{Manifest, bad_setting};
use super::columns::{self, Layout, Source};
use super::forest::Forest;
use super::output::{self, Arithmetic};
use super::unsupported_algorithm;
use crate::bytes::Bytes;
use crate::folder::Folder;
use scoredata_model::error::{Error, Result};
use scoredata_model::limits;
use scoredata_model::{
    Assembly, Calibration, Decision, Format, Model, ModelBuilder, Origin, Precision, Step, Target,
    Task,
};

/// The algorithms whose models are one forest.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Algorithm {
    Gbm,
    Drf,
    IsolationForest,
    Xgboost,
}

impl Algorithm {
    fn of(id: &str) -> Option<Self> {
        match id {
            "gbm" => Some(Self::Gbm),
            "drf" => Some(Self::Drf),
            "isolationforest" => Some(Self::IsolationForest),
            "xgboost" => Some(Self::Xgboost),
            _ => None,
        }
    }

    /// The version of a model of this algorithm, unless it is one that h2o-genmodel 3.46 refuses.
    fn version(self, manifest: &Manifest) -> Result<u32> {
        manifest.version(if self == Self::Xgboost { 110 } else { 140 })
    }

    fn add_forest(
        self,
        archive: &mut Archive,
        manifest: &Manifest,
        sources: &[Source],
        has_offset: bool,
        forest: &mut Forest,
    ) -> Result<Arithmetic> {
        match self {
            Self::Xgboost => booster::add(archive, manifest, sources, has_offset, forest),
            _ => native::add(self, archive, manifest, sources, has_offset, forest),
        }
    }
}

pub(crate) fn read(folder: Folder<'_>) -> Result<Model> {
    let mut archive = Archive::new(folder);
    let manifest = Manifest::read(&mut archive, "")?;
    match manifest.algorithm()? {
        ensemble::ID => ensemble::read(&mut archive, &manifest),
        glm::ID | network::ID => read_without_trees(&mut archive, &manifest),
        id => {
            let algorithm = Algorithm::of(id).ok_or_else(|| unsupported_algorithm(id))?;
            read_forest(algorithm, &mut archive, &manifest)
        }
    }
}

fn read_forest(algorithm: Algorithm, archive: &mut Archive, manifest: &Manifest) -> Result<Model> {
    algorithm.version(manifest)?;
    let classes = manifest.classes()?;
    let labels = output::labels(classes, manifest.response_domain(archive)?)?;
    let (details, fields) = (Details::read(archive, manifest)?, manifest.fields(archive)?);
    let layout = match manifest.encoding(archive)? {
        None => details.layout(fields)?,
        encoding => Layout::new(fields, encoding)?,
    };
    let threshold = manifest.get("default_threshold")?;
    let decision = output::decision(classes, threshold, manifest.list(native::PRIORS)?, &layout);

    let offset = details.offset;
    let has_offset = offset.is_some();
    let is_single = algorithm == Algorithm::Xgboost;
    let precision = if is_single { Precision::Single } else { Precision::Double };
    let schema = columns::schema(layout.features, offset, precision);
    let mut forest = Forest::new(ModelBuilder::new(origin(manifest)?, schema)?);
    let arithmetic =
        algorithm.add_forest(archive, manifest, &layout.sources, has_offset, &mut forest)?;

    let mut output = arithmetic.output(labels, decision, calibration(archive, manifest)?);
    if algorithm == Algorithm::Drf {
        forest.builder.set_deals_out_shift();
    }
    if algorithm == Algorithm::IsolationForest {
        output.task = Task::Anomaly;
        forest.builder.set_needs_all_rounds();
    }
    forest.builder.finish(output)
}

fn read_without_trees(archive: &mut Archive, manifest: &Manifest) -> Result<Model> {
    let (details, fields) = (Details::read(archive, manifest)?, manifest.fields(archive)?);
    details.check_unencoded(&fields)?;
    let (layout, classes) = (Layout::new(fields.clone(), None)?, manifest.classes()?);
    let decision = match (manifest.algorithm()?, manifest.text("family")) {
        (glm::ID, Some("multinomial" | "ordinal")) => Decision::MostProbable,
        _ => {
            let threshold = manifest.get("default_threshold")?;
            output::decision(classes, threshold, manifest.list(native::PRIORS)?, &layout)
        }
    };
    let slots = Vec::from_iter(0..fields.len());
    let schema = columns::schema(layout.features, details.offset, Precision::Double);
    let mut assembly = Assembly::new(origin(manifest)?, schema);
    let (sums, arithmetic) = part::add(archive, manifest, fields, &slots, &mut assembly)?;
    let labels = output::labels(classes, manifest.response_domain(archive)?)?;
    let output = arithmetic.output(labels, decision, None);
    assembly.finish(vec![Target { name: String::new(), sums, output }])
}

fn origin(manifest: &Manifest) -> Result<Origin> {
    Ok(Origin {
        format: Format {
            name: "h2o-mojo",
            lacks_weights: "this MOJO stores none; export it again with a recent H2O",
        },
        algorithm: manifest.algorithm()?.to_owned(),
        objective: manifest.text("distribution").or(manifest.text("family")).map(str::to_owned),
        version: manifest.text("h2o_version").map(str::to_owned),
    })
}

fn calibration(archive: &mut Archive, manifest: &Manifest) -> Result<Option<Calibration>> {
    const METHOD: &str = "calib_method";
    const COEFFICIENTS: &str = "calib_glm_beta";
    Ok(Some(match manifest.text(METHOD) {
        None => return Ok(None),
        Some("platt") => {
            let Some(&[slope, intercept]) = manifest.list(COEFFICIENTS)?.as_deref() else {
                return Err(bad_setting(COEFFICIENTS));
            };
            // H2O fits the curve to the probability of the first class.
            Calibration::Steps(vec![
                Step::Keep(0..1),
                Step::Multiply(vec![slope]),
                Step::Add(vec![intercept]),
                Step::Sigmoid,
            ])
        }
        Some("isotonic") => {
            let xs = big_endian_numbers(archive, &manifest.path("calib/thresholds_x"))?;
            let ys = big_endian_numbers(archive, &manifest.path("calib/thresholds_y"))?;
            if xs.len() != ys.len() {
                return Err(Error::malformed("its calibration has unpaired thresholds"));
            }
            Calibration::Isotonic(xs.into_iter().zip(ys).collect())
        }
        Some(_) => return Err(bad_setting(METHOD)),
    }))
}

/// A file of a count, and so many float64s.
fn big_endian_numbers(archive: &mut Archive, path: &str) -> Result<Vec<f64>> {
    let file = archive.bytes(path, limits::MOJO_TREE_BYTES)?;
    let mut bytes = Bytes::new(&file);
    let count = u32::from_be_bytes(bytes.array()?) as usize;
    Ok(bytes.records(count)?.iter().copied().map(f64::from_be_bytes).collect())
}
