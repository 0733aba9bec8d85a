//! The file of the option `rules`: the checks that a feature is exempt from, and its own limits.

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::error::{Error, Result, list, quote};
use crate::input::{Entries, fold_name, list_names};

/// A check that a feature can be exempt from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Check {
    Nulls,
    Unseen,
    Frozen,
    Marker,
    Sign,
    Unit,
    Swap,
    Shift,
}

const CHECKS: [(&str, Check); 8] = [
    ("nulls", Check::Nulls),
    ("unseen", Check::Unseen),
    ("frozen", Check::Frozen),
    ("marker", Check::Marker),
    ("sign", Check::Sign),
    ("unit", Check::Unit),
    ("swap", Check::Swap),
    ("shift", Check::Shift),
];

/// What the file says of one feature. A limit takes the place of the check of its name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Rule {
    pub exempt: Vec<Check>,
    /// The largest shares of the rows that may be NULL, unseen or invalid, and of one value.
    pub nulls: Option<f64>,
    pub unseen: Option<f64>,
    pub frozen: Option<f64>,
    pub lowest: Option<f64>,
    pub highest: Option<f64>,
    pub psi: Option<f64>,
}

/// Fails unless a file holds rules, for features of any name and kind.
pub fn check_rules(file: &[u8]) -> Result<()> {
    entries(file)?.iter().try_for_each(|(name, entry)| {
        Rule::parse(entry, true).map(drop).map_err(|fault| refusal(name, fault))
    })
}

fn entries(file: &[u8]) -> Result<Vec<(String, Json)>> {
    // The parser's own message would quote the file.
    let Entries(entries) = serde_json::from_str(&crate::text::decode(file).0).map_err(|it| {
        Error::Option(format!(
            "the rules must be JSON such as {{\"rain\": \"exempt\", \"age\": {{\"nulls\": 0.1}}}}; \
                 the file departs from that at line {}, column {}",
            it.line(),
            it.column()
        ))
    })?;
    Ok(entries)
}

fn refusal(name: &str, fault: String) -> Error {
    Error::Option(format!("the rule for {} {fault}", quote(name)))
}

impl Rule {
    /// Whether a check of the audit's own applies.
    pub fn has(&self, check: Check) -> bool {
        let limit = match check {
            Check::Nulls => self.nulls,
            Check::Unseen => self.unseen,
            Check::Frozen => self.frozen,
            Check::Shift => self.psi,
            _ => None,
        };
        limit.is_none() && !self.exempt.contains(&check)
    }

    /// The rule of each input, given their names and whether they take numbers.
    pub fn parse_all(file: &[u8], inputs: &[(&str, bool)]) -> Result<Vec<Self>> {
        let folded: foldhash::HashMap<_, _> =
            inputs.iter().map(|it| fold_name(it.0)).zip(0..).collect();
        let exact: foldhash::HashMap<_, _> = inputs.iter().map(|it| it.0).zip(0..).collect();
        let mut rules = vec![None; inputs.len()];
        for (name, entry) in entries(file)? {
            let found = exact.get(&*name).or_else(|| folded.get(&fold_name(&name)));
            let Some::<&usize>(&input) = found else {
                return Err(Error::Option(format!(
                    "the rules name {}, which the model lacks; its features are: {}",
                    quote(name),
                    list_names(inputs.iter().map(|it| it.0))
                )));
            };
            let refusal = |fault| refusal(&name, fault);
            let rule = Self::parse(&entry, inputs[input].1).map_err(refusal)?;
            if rules[input].replace(rule).is_some() {
                return Err(refusal("is given twice".into()));
            }
        }
        Ok(rules.into_iter().map(Option::unwrap_or_default).collect())
    }

    fn parse(entry: &Json, takes_numbers: bool) -> Result<Self, String> {
        let mut rule = Self::default();
        if entry.as_str().is_some_and(|it| it.trim().eq_ignore_ascii_case("exempt")) {
            return Ok(Self { exempt: exemptions(&Json::Bool(true))?, ..rule });
        }
        for (key, value) in entry.as_object().ok_or("must be \"exempt\", or an object of limits")? {
            let number = |[least, most]: [f64; 2], what: &str| {
                let number = value.as_f64().filter(|it| (least..=most).contains(it));
                number.map(Some).ok_or_else(|| format!("must give {what} for {}", quote(key)))
            };
            let share = || number([0.0, 1.0], "a share from 0 to 1");
            let bound = || match takes_numbers {
                true => number([f64::MIN, f64::MAX], "a number"),
                false => Err(format!("has {}, but the feature is not numeric", quote(key))),
            };
            match &*key.trim().to_ascii_lowercase() {
                "exempt" => rule.exempt = exemptions(value)?,
                "nulls" => rule.nulls = share()?,
                "unseen" => rule.unseen = share()?,
                "frozen" => rule.frozen = share()?,
                "lowest" => rule.lowest = bound()?,
                "highest" => rule.highest = bound()?,
                "psi" => rule.psi = number([0.0, f64::MAX], "a number from 0")?,
                _ => {
                    let keys = "exempt, nulls, unseen, frozen, lowest, highest and psi";
                    return Err(format!("has the key {}; the keys are {keys}", quote(key)));
                }
            }
        }
        if rule.lowest.zip(rule.highest).is_some_and(|(lowest, highest)| lowest > highest) {
            return Err("has its lowest above its highest".into());
        }
        Ok(rule)
    }
}

/// Reads `true` for all checks, the name of one, or a list of names.
fn exemptions(value: &Json) -> Result<Vec<Check>, String> {
    let check = |name: &Json| {
        let is_named =
            |it: &str| name.as_str().is_some_and(|name| it.eq_ignore_ascii_case(name.trim()));
        CHECKS.iter().find(|it| is_named(it.0)).map(|it| it.1).ok_or_else(|| {
            let names = list(CHECKS.map(|it| it.0));
            format!("must give true for 'exempt', or a list of these checks: {names}")
        })
    };
    match value {
        Json::Bool(all) => Ok(CHECKS.iter().filter(|_| *all).map(|it| it.1).collect()),
        Json::Array(names) => names.iter().map(check).collect(),
        name => Ok(vec![check(name)?]),
    }
}
