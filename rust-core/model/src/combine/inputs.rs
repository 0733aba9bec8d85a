//! Merges the inputs of several models into one schema, and converts each merged input back to the
//! form that each model expects.

use foldhash::HashMap;

use crate::build::Builder;
use crate::error::{Error, Result, quote};
use crate::forest::Zeros;
use crate::graph::Val;
use crate::model::Model;
use crate::output::Output;
use crate::schema::{Feature, Schema};

/// A model that is a part of another.
#[derive(Clone, Debug)]
pub struct Member {
    /// Its key, or its position.
    pub name: String,
    /// The model.
    pub model: Model,
}

/// For each member and each of its features, the position among the shared features. They go by
/// name, in the order in which they are first met, unless a member stores no names.
pub fn places(members: &[Member]) -> Result<Vec<Vec<usize>>> {
    let mut known = HashMap::default();
    let mut place = |feature: &Feature| {
        let count = known.len();
        // LightGBM writes a space in a name as an underscore.
        *known.entry(feature.name.replace(' ', "_")).or_insert(count)
    };
    let schemas = || members.iter().map(|member| member.model.schema());
    let named = schemas().filter(|schema| schema.has_names);
    let by_name: Vec<Vec<usize>> =
        named.map(|it| it.features.iter().map(&mut place).collect()).collect();
    let is_distinct = |own: &Vec<usize>| foldhash::HashSet::from_iter(own).len() == own.len();
    if by_name.len() == members.len() && by_name.iter().all(is_distinct) {
        return Ok(by_name);
    }
    let count = members[0].model.schema().features.len();
    if schemas().any(|it| it.features.len() != count) || by_name.iter().any(|it| *it != by_name[0])
    {
        let what = "a file of models whose columns differ, and cannot be told apart by name,";
        return Err(Error::unsupported(
            what,
            "fit each on a DataFrame, or all on the same columns",
        ));
    }
    Ok(vec![(0..count).collect(); members.len()])
}

/// The schema that serves all members. Unless `all_apply` to every row, each row needs one of them.
pub(super) fn schema(members: &[Member], places: &[Vec<usize>], all_apply: bool) -> Result<Schema> {
    let count = places.iter().flatten().max().map_or(0, |last| last + 1);
    let (mut groups, mut schema) = (vec![Vec::new(); count], Schema::default());
    let mut all: Vec<_> = members.iter().map(|it| it.model.schema()).zip(places).collect();
    all.sort_by_key(|(own, _)| !own.has_names);
    for (own, places) in &all {
        if own.input_count() > own.features.len() {
            return Err(Error::unsupported("a member with an offset", "score it by itself"));
        }
        for (feature, &place) in own.features.iter().zip(*places) {
            // What its splits show of zeros leaves no doubt where the member has a marker.
            let zeros = if own.missing_marker.is_some() { Zeros::Unknown } else { feature.zeros };
            groups[place].push(Feature { zeros, ..feature.clone() });
        }
        schema.indicators.extend(own.indicators.iter().cloned());
    }
    let shared = |group: Vec<Feature>| {
        Feature::shared(&Vec::from_iter(&group), all_apply, group.len() < members.len())
    };
    schema.features = groups.into_iter().map(shared).collect::<Result<_>>()?;
    schema.has_names = all[0].0.has_names;
    schema.precision = all[0].0.precision;
    schema.absent_is_missing = all.iter().all(|(own, _)| own.absent_is_missing);
    schema.indicators.sort_unstable();
    schema.indicators.dedup();
    Ok(schema)
}

/// Adds a member to a graph whose first inputs are the `shared` features, and returns its outputs.
/// Messages call it `owner`.
pub(super) fn add(
    g: &mut Builder,
    shared: &[Feature],
    (model, places): (Model, &[usize]),
    owner: &str,
) -> Result<Vec<Output>> {
    let own = |(feature, &place): (usize, &usize)| {
        g.encode_shared((g.inputs()[place], &shared[place]), (&model, feature), owner)
    };
    let inputs = places.iter().enumerate().map(own).collect::<Result<Vec<Val>>>()?;
    g.import(model, &inputs)
}

impl Member {
    /// The member with its refusals of NULL stated by its features, where they can be shared.
    pub(super) fn prepared(self) -> Result<Self> {
        Ok(Self { model: self.model.with_checks_folded()?, ..self })
    }

    /// How a message calls it.
    pub(super) fn title(&self, kind: &str) -> String {
        format!("{kind} {}", quote(&self.name))
    }
}

impl Model {
    /// The model with fewer features: `places` holds the new position of each. A reader gives each
    /// member that encodes a raw column in a way of its own a feature of its own, and joins them here.
    pub fn with_features_joined(self, places: Vec<usize>) -> Result<Self> {
        let members = [Member { name: String::new(), model: self }.prepared()?];
        let schema = schema(&members, std::slice::from_ref(&places), true)?;
        let ([Member { model, .. }], shared) = (members, schema.features.clone());
        let mut g = Builder::new(model.origin.clone(), schema)?;
        let outputs = add(&mut g, &shared, (model, &places), "one of the models")?;
        g.finish(outputs)
    }
}
