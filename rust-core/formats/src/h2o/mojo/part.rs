//! One model of a MOJO, as a part of an [`Assembly`].

use std::ops::Range;

use super::super::columns::{self, Field, Layout};
use super::super::forest::Forest;
use super::super::output::{self, Arithmetic};
use super::super::unsupported_algorithm;
use super::archive::Archive;
use super::manifest::Manifest;
use super::{Algorithm, glm, network, origin};
use scoredata_model::error::{Error, Result, quote};
use scoredata_model::{Assembly, Decision, ModelBuilder, Precision};

/// Adds a model that reads `fields` from `slots`, and returns its sums and what follows them.
pub fn add(
    archive: &mut Archive,
    manifest: &Manifest,
    fields: Vec<Field>,
    slots: &[usize],
    assembly: &mut Assembly,
) -> Result<(Range<usize>, Arithmetic)> {
    let first = assembly.sum_count();
    let levels: Vec<_> = fields.iter().map(|field| field.domain.as_ref().map(Vec::len)).collect();
    let arithmetic = match manifest.algorithm()? {
        glm::ID => {
            manifest.version(glm::NEWEST_VERSION)?;
            glm::add(manifest, slots, &levels, assembly)?
        }
        network::ID => {
            manifest.version(network::NEWEST_VERSION)?;
            refuse_encoding(manifest)?;
            network::add(manifest, slots, &levels, assembly)?
        }
        id => {
            let algorithm = Algorithm::of(id).ok_or_else(|| unsupported_algorithm(id))?;
            algorithm.version(manifest)?;
            let Layout { features, sources } = Layout::new(fields, None)?;
            let schema = columns::schema(features, None, Precision::Double);
            let mut forest = Forest::new(ModelBuilder::new(origin(manifest)?, schema)?);
            let arithmetic =
                algorithm.add_forest(archive, manifest, &sources, false, &mut forest)?;
            let labels = output::labels(manifest.classes()?, manifest.response_domain(archive)?)?;
            forest.builder.set_needs_all_rounds();
            let model =
                forest.builder.finish(arithmetic.output(labels, Decision::MostProbable, None))?;
            let output = assembly.add_member(model, slots)?.swap_remove(0).output;
            Arithmetic { margin: output.margin, link: output.link }
        }
    };
    Ok((first..assembly.sum_count(), arithmetic))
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
