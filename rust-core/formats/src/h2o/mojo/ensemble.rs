//! A stacked ensemble: models in folders of their own, whose predictions a metalearner combines.

use foldhash::HashMap;

use super::super::columns::{self, Field, Layout};
use super::super::output::{self, Arithmetic};
use super::archive::Archive;
use super::details::Details;
use super::manifest::{Manifest, bad_setting};
use super::{glm, origin, part};
use scoredata_model::error::{Error, Result, quote};
use scoredata_model::limits;
use scoredata_model::{
    Assembly, Decision, Derived, FeatureKind, Member, Model, Precision, Step, Target,
};

/// H2O's short name for the algorithm.
pub const ID: &str = "stackedensemble";

/// The least that H2O's logit transform gives.
const LOWEST_LOGIT: f64 = -19.0;

/// What the ensemble's manifest says of its members, and the model that they become.
struct Ensemble<'a> {
    manifest: &'a Manifest,
    folders: HashMap<&'a str, &'a str>,
    count: usize,
    classes: usize,
    /// How many of the metalearner's columns each member gives.
    width: usize,
    takes_logits: bool,
    positions: HashMap<String, usize>,
    assembly: Assembly,
}

pub fn read(archive: &mut Archive, manifest: &Manifest) -> Result<Model> {
    manifest.version(101)?;
    refuse_offset(&Details::read(archive, manifest)?)?;
    let mut ensemble = Ensemble::new(archive, manifest)?;
    let metalearner = ensemble.part(archive, "metalearner")?;
    let metalearner = metalearner.ok_or_else(|| bad_setting("metalearner"))?;
    let arithmetic = match metalearner.algorithm()? {
        glm::ID => ensemble.weigh(archive, &metalearner)?,
        _ => ensemble.stack(archive, &metalearner)?,
    };
    let decision = match ensemble.classes {
        2 => Decision::AtLeast(metalearner.get("default_threshold")?),
        _ => Decision::MostProbable,
    };
    let labels = output::labels(ensemble.classes, manifest.response_domain(archive)?)?;
    let (output, sums) = (arithmetic.output(labels, decision, None), ensemble.assembly.sum_count());
    ensemble.assembly.finish(vec![Target { name: String::new(), sums: 0..sums, output }])
}

impl<'a> Ensemble<'a> {
    fn new(archive: &mut Archive, manifest: &'a Manifest) -> Result<Self> {
        let folder = |position| {
            let [key, folder] = ["key", "dir"].map(|it| format!("submodel_{it}_{position}"));
            manifest.text(&key).zip(manifest.text(&folder)).ok_or_else(|| bad_setting(&key))
        };
        let folders = (0..manifest.get::<usize>("submodel_count")?).map(folder);
        let classes = manifest.classes()?;
        let takes_logits = match manifest.text("metalearner_transform") {
            None | Some("NONE") => false,
            Some("Logit") => classes > 1,
            Some(other) => {
                return Err(Error::unsupported(
                    format_args!("the metalearner transform {}", quote(other)),
                    "train with NONE or Logit",
                ));
            }
        };
        let features = Layout::new(manifest.fields(archive)?, None)?.features;
        let positions = features.iter().map(|feature| feature.name.clone()).zip(0..).collect();
        let schema = columns::schema(features, None, Precision::Double);
        Ok(Self {
            manifest,
            folders: folders.collect::<Result<_>>()?,
            count: limits::CLASSES.check(manifest.get("base_models_num")?)?,
            classes,
            width: if classes > 2 { classes } else { 1 },
            takes_logits,
            positions,
            assembly: Assembly::new(origin(manifest)?, schema),
        })
    }

    /// The manifest of the model that `key` names, if the ensemble has that setting.
    fn part(&self, archive: &mut Archive, key: &str) -> Result<Option<Manifest>> {
        let folder = |id| self.folders.get(id).ok_or_else(|| bad_setting(key));
        self.manifest.text(key).map(|id| Manifest::read(archive, folder(id)?)).transpose()
    }

    /// Under a GLM the members are weighed by output steps, and those of no weight are left out.
    fn weigh(&mut self, archive: &mut Archive, glm: &Manifest) -> Result<Arithmetic> {
        glm.version(glm::NEWEST_VERSION)?;
        let (width, terms) = (self.width, self.count * self.width);
        let all = glm.list::<f64>("beta")?.unwrap_or_default();
        if (glm.get("cats")?, glm.get("nums")?, all.len()) != (0, terms, (terms + 1) * width) {
            return Err(other_columns());
        }
        let (mut members, mut rows) = (Vec::new(), vec![Vec::new(); width]);
        let mut intercepts: Vec<f64> = all.chunks(terms + 1).map(|row| row[terms]).collect();
        for position in 0..self.count {
            let weights = all.chunks(terms + 1).map(|row| &row[position * width..][..width]);
            if weights.clone().flatten().all(|&weight| weight == 0.0) {
                continue;
            }
            if let Some(member) = self.add_member(archive, position)? {
                members.push(member);
                rows.iter_mut().zip(weights).for_each(|(row, own)| row.extend(own));
            } else if self.takes_logits {
                // A member that H2O left out predicts zero.
                for (intercept, own) in intercepts.iter_mut().zip(weights) {
                    *intercept += LOWEST_LOGIT * own.iter().sum::<f64>();
                }
            }
        }
        if members.is_empty() {
            let zero = self.assembly.prepare(Derived::Linear(Vec::new(), 0.0))?;
            self.assembly.add_sum(zero)?;
        }
        rows.iter_mut().zip(intercepts).for_each(|(row, intercept)| row.push(intercept));
        let margin = vec![Step::Each(members), Step::Linear(rows)];
        Ok(Arithmetic { margin, link: glm::link(glm, self.classes)? })
    }

    /// Any other metalearner reads the members' predictions as its features.
    fn stack(&mut self, archive: &mut Archive, metalearner: &Manifest) -> Result<Arithmetic> {
        if metalearner.algorithm()? == "drf" && self.classes > 2 {
            return Err(Error::unsupported(
                "an ensemble of several classes with a DRF as its metalearner",
                "train it with metalearner_algorithm set to glm",
            ));
        }
        let members = (0..self.count)
            .map(|position| self.add_member(archive, position)?.ok_or_else(other_columns))
            .collect::<Result<_>>()?;
        let slots = Vec::from_iter(self.assembly.stage(0, vec![Step::Each(members)])?);
        let fields = metalearner.fields(archive)?;
        if fields.len() != slots.len() || fields.iter().any(|field| field.domain.is_some()) {
            return Err(other_columns());
        }
        Ok(part::add(archive, metalearner, fields, &slots, &mut self.assembly)?.1)
    }

    /// Adds a member, unless H2O left it out of the file.
    fn add_member(&mut self, archive: &mut Archive, position: usize) -> Result<Option<Member>> {
        let Some(member) = self.part(archive, &format!("base_model{position}"))? else {
            return Ok(None);
        };
        let (details, fields) = (Details::read(archive, &member)?, member.fields(archive)?);
        refuse_offset(&details)?;
        details.check_unencoded(&fields)?;
        if member.classes()? != self.classes {
            return Err(Error::malformed("its members differ in their classes"));
        }
        let slot = |field: &Field| {
            let feature = *self.positions.get(&field.name)?;
            let levels = match &self.assembly.schema().features[feature].kind {
                FeatureKind::Levels(levels) => Some(levels),
                _ => None,
            };
            // h2o-genmodel hands a member the ensemble's positions of levels, whatever its own are.
            (levels == field.domain.as_ref()).then_some(feature)
        };
        let slots = fields.iter().map(slot).collect::<Option<Vec<_>>>().ok_or_else(|| {
            Error::unsupported(
                "an ensemble with a member whose columns or levels are not the ensemble's own",
                "train all members on one frame, with categorical_encoding set to AUTO",
            )
        })?;
        let added = part::add(archive, &member, fields, &slots, &mut self.assembly);
        let (sums, Arithmetic { margin: mut steps, link }) =
            added.map_err(|error| error.at(format_args!("member {position}")))?;
        steps.extend(link);
        steps.extend((self.classes == 2).then_some(Step::Keep(1..2)));
        if self.takes_logits {
            let at_least = Step::Clamp(LOWEST_LOGIT, f64::INFINITY);
            steps.extend([Step::Clamp(1e-9, 1.0 - 1e-9), Step::Logit, at_least]);
        }
        Ok(Some(Member { sums, steps }))
    }
}

fn other_columns() -> Error {
    Error::unsupported(
        "an ensemble whose metalearner dropped or added columns",
        "train it again without the members that predict a constant",
    )
}

fn refuse_offset(details: &Details) -> Result<()> {
    match details.offset {
        None => Ok(()),
        Some(_) => Err(Error::unsupported(
            "an ensemble with an offset, which its MOJO cannot apply,",
            "score one of its members instead",
        )),
    }
}
