//! The reasons of an explanation: the features, of which the option `groups` joins some.

use foldhash::{HashMap, HashSet};

use crate::error::{Error, Result, quote};
use crate::input::{fold_name, list_names};
use crate::model::Schema;

/// The name under which hosts list the bias among the reasons.
pub const BIAS: &str = "bias";

/// One line of an explanation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reason {
    /// The name of the feature, or of the group.
    pub name: String,
    /// The positions of its features.
    pub features: Vec<usize>,
}

/// A file that maps each reason's name to its columns.
#[derive(Debug)]
pub struct GroupsFile(Vec<(String, Vec<String>)>);

impl GroupsFile {
    /// Reads a file such as `{"Debts": ["debt", "loans"]}`.
    pub fn parse(content: &[u8]) -> Result<Self> {
        let text = crate::text::decode(content).0;
        let mut reader = serde_json::Deserializer::from_str(&text);
        let all = serde::Deserializer::deserialize_map(&mut reader, Entries);
        all.and_then(|all| reader.end().map(|()| Self(all))).map_err(|cause| {
            Error::Option(format!(
                "the groups file must map each reason to its columns, as {{\"Debts\": [\"debt\", \
                 \"loans\"]}} does ({cause})"
            ))
        })
    }
}

/// Keeps a name that is given twice, which a map would drop.
struct Entries;

impl<'de> serde::de::Visitor<'de> for Entries {
    type Value = Vec<(String, Vec<String>)>;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: serde::de::MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect()
    }
}

/// The reasons, in the order of their first features. A feature in no group is its own reason.
pub(crate) fn reasons(schema: &Schema, groups: Option<&[u8]>) -> Result<Vec<Reason>> {
    let refuse = |fault: String| Err(Error::Option(format!("the groups file {fault}")));
    let groups = groups.map(GroupsFile::parse).transpose()?.map(|it| it.0).unwrap_or_default();
    let names = || schema.features.iter().map(|feature| &*feature.name);
    let mut places = HashMap::<String, usize>::default();
    if !groups.is_empty() {
        // A name as it is written comes before one that only folds to it.
        places.extend(names().map(fold_name).zip(0..).chain(names().map(str::to_owned).zip(0..)));
    }
    let (mut all, mut is_taken) = (Vec::new(), vec![false; schema.features.len()]);
    for (name, columns) in groups {
        let mut features = Vec::new();
        for column in &columns {
            let Some(&feature) = places.get(column).or_else(|| places.get(&fold_name(column)))
            else {
                let (column, names) = (quote(column), list_names(names()));
                return refuse(format!("names {column}, which is no feature; they are: {names}"));
            };
            if std::mem::replace(&mut is_taken[feature], true) {
                return refuse(format!("names {} twice; a column has one reason", quote(column)));
            }
            features.push(feature);
        }
        if features.is_empty() {
            return refuse(format!("gives the reason {} no column", quote(name)));
        }
        features.sort_unstable();
        all.push(Reason { name, features });
    }
    let others = || names().enumerate().filter(|it| !is_taken[it.0]);
    let mut met: HashSet<&str> = others().map(|it| it.1).chain([BIAS]).collect();
    if let Some(twice) = all.iter().find(|group| !met.insert(&group.name)) {
        let name = quote(&twice.name);
        return refuse(format!("uses the name {name}, which another reason or the bias has"));
    }
    all.extend(others().map(|(at, name)| Reason { name: name.to_owned(), features: vec![at] }));
    all.sort_by_key(|reason| reason.features[0]);
    Ok(all)
}
