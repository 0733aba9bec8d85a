//! category_encoders. Most of its encoders number the levels, and look those numbers up in a table.

use foldhash::{HashMap, HashSet};
use scoredata_model::NULL;
use scoredata_model::error::{Error, Result};

use super::lookup::{Found, Lookup, Takes};
use super::named::{Named, keyed, names, names_in, no_column};
use crate::pickle::{Object, Scalar};
use crate::sklearn::estimators::check_attributes;
use crate::sklearn::frame::{Column, Frame, Input, Reader, flag, unknown_setting, word};
use crate::sklearn::level::Key;

const CLASSES: &str = "Ordinal OneHot Target WOE MEstimate JamesStein GLMM Quantile Count \
    LeaveOneOut CatBoost Binary BaseN Gray Sum Helmert BackwardDifference Polynomial";
pub const ATTRIBUTES: &str =
    "feature_names_out_ feature_dtypes_in_ lab_encoder_ min_group_lumping_ composite_members_";

/// The numbers that stand for an unknown level, and for a gap that training never met.
const UNKNOWN: f64 = -1.0;
const MISSING: f64 = -2.0;

pub fn knows(name: &str) -> bool {
    CLASSES.split(' ').any(|it| Some(it) == name.strip_suffix("Encoder"))
}

/// The number that an encoder first gives each value of one column. `None` is an error.
struct Codes<'a> {
    /// The levels of training. A gap among them overrules `gap`.
    known: Vec<(Scalar<'a>, f64)>,
    gap: Option<f64>,
    unknown: Option<f64>,
}

pub fn encode<'a>(
    it: &mut Reader<'a>,
    step: Object<'a>,
    input: Input<'_, 'a>,
) -> Result<Frame<'a>> {
    if !keyed(step, "composite_members_")?.is_empty() {
        return Err(unknown_setting(step, "composite_cols"));
    }
    let (mut table, class) = (Named::given(it, step, input)?, step.class_name());
    let (mappings, mut listed) = (mappings(step)?, names(step.attribute("cols")?)?);
    let checked: HashSet<String> = listed.iter().cloned().collect();
    if class == "OrdinalEncoder" && !listed.is_empty() {
        // A mapping that the user gave may name other columns.
        let columns = step.attribute("mapping")?.items()?.into_iter();
        listed = columns
            .map(|it| Ok(it.attribute("col")?.scalar()?.printed()))
            .collect::<Result<_>>()?;
    }
    let inner = step.optional("ordinal_encoder");
    inner.iter().try_for_each(|&inner| check_attributes(inner, ATTRIBUTES))?;
    let numberings = inner.map(self::mappings).transpose()?.unwrap_or_default();
    let (rules, is_count) = (CountRules::of(step)?, class == "CountEncoder");
    let lumps = keyed(step, if is_count { "_min_group_categories" } else { "min_group_lumping_" })?;
    for name in listed {
        let (own, absent) = (mappings.get(&name).copied(), || no_column(&name));
        let (mut codes, second) = match (class, inner) {
            ("OrdinalEncoder", _) => (ordinal(step, own.ok_or_else(absent)?, true)?, None),
            ("CountEncoder", _) => (rules.codes(&name, own.ok_or_else(absent)?)?, None),
            (_, None) => (means(step, own.ok_or_else(absent)?)?, None),
            (_, Some(inner)) => {
                let mut codes = ordinal(inner, *numberings.get(&name).ok_or_else(absent)?, false)?;
                if word(step, "handle_unknown") == "error" {
                    (codes.unknown, codes.gap) = (None, codes.gap.filter(|&it| it != UNKNOWN));
                }
                (codes, own)
            }
        };
        lumps.get(&name).into_iter().try_for_each(|&lumps| codes.lump(lumps))?;
        let refuses_gaps = word(step, "handle_missing") == "error" && checked.contains(&name);
        let made = codes.apply(it, &table.get(&name)?, second, refuses_gaps)?;
        table.replace(&name, made)?;
    }
    let mut frame = table.finish();
    if flag(step, "drop_invariant", false)? {
        let dropped: HashSet<_> = names_in(step, "invariant_cols")?.into_iter().collect();
        frame.columns.retain(|column| !dropped.contains(&*column.name));
    }
    Ok(if flag(step, "return_df", true)? { frame } else { frame.into_array() })
}

/// The table of each column, which some encoders keep in a dict and others in a list.
fn mappings(step: Object<'_>) -> Result<HashMap<String, Object<'_>>> {
    let Some(list) = step.optional("mapping").filter(|it| !it.is_dict()) else {
        return keyed(step, "mapping");
    };
    let entries = list.items()?.into_iter();
    entries
        .map(|it| Ok((it.attribute("col")?.scalar()?.printed(), it.attribute("mapping")?)))
        .collect()
}

/// The codes of an `OrdinalEncoder`. One that `is_own` step may hold a mapping of the user's.
fn ordinal<'a>(step: Object<'a>, mapping: Object<'a>, is_own: bool) -> Result<Codes<'a>> {
    let setting = |name| step.attribute(name)?.scalar().map_err(|_| unknown_setting(step, name));
    let unknown = match setting("handle_unknown")? {
        Scalar::Text("value") => Some(UNKNOWN),
        Scalar::Text("error") => None,
        other => Some(other.number().unwrap_or(NULL)),
    };
    let missing = match setting("handle_missing")? {
        Scalar::Text("return_nan") => NULL,
        other => other.number().unwrap_or(MISSING),
    };
    let mut known = mapping.numbers_by_key()?;
    // The library truncates such codes unless a batch has an unknown level.
    if known.iter().any(|it| it.1.fract() != 0.0) {
        let what = "an OrdinalEncoder whose mapping holds fractions or NaN";
        return Err(Error::unsupported(what, "map to whole numbers"));
    }
    let settled = |code: f64| if code == MISSING { missing } else { code };
    let gap = known.iter().find(|it| it.0.is_gap()).map(|it| it.1).or(unknown).map(settled);
    let is_learnt = !is_own || !flag(step, "mapping_supplied", false)?;
    known.retain(|&(key, code)| !key.is_gap() || is_learnt && code != MISSING);
    known.iter_mut().for_each(|it| it.1 = settled(it.1));
    Ok(Codes { known, gap, unknown: unknown.map(settled) })
}

/// A `CountEncoder`'s settings for each column.
struct CountRules<'a>([HashMap<String, Object<'a>>; 2]);

impl<'a> CountRules<'a> {
    fn of(step: Object<'a>) -> Result<Self> {
        Ok(Self([keyed(step, "_handle_unknown")?, keyed(step, "_handle_missing")?]))
    }

    fn codes(&self, name: &str, counts: Object<'a>) -> Result<Codes<'a>> {
        let [unknown, missing] =
            self.0.each_ref().map(|all| all.get(name).ok_or_else(|| no_column(name))?.scalar());
        let unknown = match (unknown?, missing?) {
            (whole @ (Scalar::Int(_) | Scalar::Bool(_)), _) => whole.number(),
            (Scalar::Text("value"), missing) if missing != Scalar::Text("return_nan") => Some(0.0),
            (Scalar::Text("error"), _) => None,
            _ => Some(NULL),
        };
        let mut known = counts.numbers_by_key()?;
        known.retain(|it| !it.1.is_nan());
        Ok(Codes { known, gap: unknown, unknown })
    }
}

/// The codes of an encoder that stores the sum and the count of each level's targets.
fn means<'a>(step: Object<'a>, table: Object<'a>) -> Result<Codes<'a>> {
    let (frame, mean) = (table.data_frame()?, step.attribute("_mean")?.number()?);
    let column = |name| numbers(frame.column(name).ok_or_else(|| no_column(name))?);
    let weight = match step.class_name() {
        "CatBoostEncoder" => step.attribute("a")?.number()?,
        _ => 0.0,
    };
    let code = |(sum, count): (f64, f64)| match count > 1.0 {
        true => (sum + mean * weight) / (count + weight),
        false => mean,
    };
    let codes = column("sum")?.into_iter().zip(column("count")?).map(code);
    let mut known: Vec<_> = frame.index.cells()?.into_iter().zip(codes).collect();
    let of = |setting| if word(step, setting) == "value" { mean } else { NULL };
    if word(step, "handle_missing") == "return_nan" {
        known.iter_mut().filter(|it| it.0.is_gap()).for_each(|it| it.1 = NULL);
    }
    let unknown = (word(step, "handle_unknown") != "error").then(|| of("handle_unknown"));
    Ok(Codes { known, gap: Some(of("handle_missing")), unknown })
}

fn numbers(column: Object<'_>) -> Result<Vec<f64>> {
    let number = |it: Scalar<'_>| it.number().or(it.is_gap().then_some(NULL));
    let numbers = column.cells()?.into_iter().map(number).collect::<Option<_>>();
    numbers.ok_or_else(|| column.is_not("numbers"))
}

impl<'a> Codes<'a> {
    /// Gives each rare level the code of the group that it was put in.
    fn lump(&mut self, groups: Object<'a>) -> Result<()> {
        let groups = groups.entries()?.into_iter().map(|it| Ok((it.0.cell()?, it.1.cell()?)));
        let groups: Vec<_> = groups.collect::<Result<_>>()?;
        let codes: HashMap<_, _> = self.known.iter().map(|it| (Key::of(it.0), it.1)).collect();
        let gone: HashSet<_> = groups.iter().flat_map(|it| [it.0, it.1]).map(Key::of).collect();
        self.known.retain(|it| !gone.contains(&Key::of(it.0)));
        for (level, group) in groups {
            let code = codes.get(&Key::of(group));
            self.known.push((level, *code.ok_or_else(|| Error::malformed("a group has no code"))?));
        }
        Ok(())
    }

    /// The encoded columns. `second` is a series or a frame in which the codes are looked up.
    fn apply(
        self,
        it: &mut Reader<'a>,
        column: &Column<'a>,
        second: Option<Object<'a>>,
        refuses_gaps: bool,
    ) -> Result<Vec<Column<'a>>> {
        let keys: Vec<_> = self.known.iter().map(|it| it.0).collect();
        let gaps = !refuses_gaps && (self.gap.is_some() || keys.iter().any(|key| key.is_gap()));
        let lookup =
            Lookup::new(it, column, &keys, Takes { unknown: self.unknown.is_some(), gaps })?;
        let first = |found| match found {
            Found::Key(at) => self.known[at].1,
            Found::Gap => self.gap.unwrap_or(NULL),
            Found::Unknown => self.unknown.unwrap_or(NULL),
        };
        let Some(second) = second else { return Ok(vec![lookup.column(it, first)?]) };
        let (index, tables): (Vec<_>, Vec<_>) = if second.class_name() == "DataFrame" {
            let frame = second.data_frame()?;
            let tables = frame.columns.iter().map(|it| Ok((it.0.printed(), numbers(it.1)?)));
            (frame.index.cells()?, tables.collect::<Result<_>>()?)
        } else {
            let (index, values) = second.numbers_by_key()?.into_iter().unzip();
            (index, vec![(column.name.to_string(), values)])
        };
        let rows: HashMap<_, usize> = index.into_iter().map(Key::of).zip(0..).collect();
        let row = |code: f64| {
            rows.get(&Key::of(Scalar::Float(if code.is_nan() { MISSING } else { code })))
        };
        let encode = |(name, values): (String, Vec<f64>)| {
            let code =
                |found| row(first(found)).and_then(|&at| values.get(at)).map_or(NULL, |it| *it);
            Ok(Column { name: it.name(name)?, ..lookup.column(it, code)? })
        };
        tables.into_iter().map(encode).collect()
    }
}
