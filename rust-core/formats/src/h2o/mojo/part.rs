//! One model of a MOJO, as a part of a graph.

use scoredata_model::error::{Error, Result, quote};
use scoredata_model::limits;
use scoredata_model::{Builder, ForestBuilder, Output, Precision, Val};

use super::super::columns::{self, Field, Layout};
use super::super::forest::Forest;
use super::super::unsupported_algorithm;
use super::archive::Archive;
use super::manifest::Manifest;
use super::{Algorithm, glm, network, origin};
use crate::outputs::numbered_labels;

/// Adds a model that reads `fields` from `vals`, and returns its output, with its classes numbered.
pub fn add(
    archive: &mut Archive,
    manifest: &Manifest,
    fields: Vec<Field>,
    vals: &[Val],
    graph: &mut Builder,
) -> Result<Output> {
    let classes = manifest.classes()?;
    let labels = numbered_labels(if classes == 1 { 0 } else { limits::CLASSES.check(classes)? });
    let levels: Vec<_> = fields.iter().map(|field| field.domain.as_ref().map(Vec::len)).collect();
    let (sums, arithmetic) = match manifest.algorithm()? {
        glm::ID => {
            manifest.version(glm::NEWEST_VERSION)?;
            glm::add(manifest, vals, &levels, graph)?
        }
        network::ID => {
            manifest.version(network::NEWEST_VERSION)?;
            refuse_encoding(manifest)?;
            network::add(manifest, vals, &levels, graph)?
        }
        id => {
            let algorithm = Algorithm::of(id).ok_or_else(|| unsupported_algorithm(id))?;
            algorithm.version(manifest)?;
            let Layout { features, sources } = Layout::new(fields, None)?;
            let schema = columns::schema(features, None, Precision::Double);
            let mut forest = Forest::new(ForestBuilder::new(origin(manifest)?, schema)?);
            let arithmetic =
                algorithm.add_forest(archive, manifest, &sources, false, &mut forest)?;
            forest.builder.rounds_mut().are_all_needed = true;
            let (mut own, sums) = forest.builder.finish()?;
            let output = arithmetic.output(&mut own, labels, &sums)?;
            return Ok(graph.import(own.finish(vec![output])?, vals)?.swap_remove(0));
        }
    };
    arithmetic.output(graph, labels, &sums)
}

fn refuse_encoding(manifest: &Manifest) -> Result<()> {
    match manifest.text("_genmodel_encoding") {
        None | Some("AUTO" | "OneHotInternal" | "SortByResponse") => Ok(()),
        Some(name) => Err(Error::unsupported(
            format_args!("a deep learning model with the categorical encoding {}", quote(name)),
            "train it with categorical_encoding set to AUTO",
        )),
    }
}
