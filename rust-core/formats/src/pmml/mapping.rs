//! The expressions that map fields through a table or a curve.

use std::rc::Rc;

use scoredata_model::error::{Error, Result};
use scoredata_model::kernels::Unary;
use scoredata_model::{EXACT_INTEGERS, NULL, Precision, Val};

use super::context::Context;
use super::interval::ends;
use super::value::{DataType, Levels, Value};
use super::xml::{Element, refuse};

/// The points of a `NormContinuous`: each original value with its normalized one.
pub fn points(norm: Element<'_>) -> Result<Vec<(f64, f64)>> {
    let point = |it: Element<'_>| Ok((it.need_number("orig")?, it.need_number("norm")?));
    norm.all("LinearNorm").map(point).collect()
}

/// The texts that a mapping gives. Those for no match and for a missing value come first.
struct Results {
    levels: Levels,
    default: f64,
    missing: f64,
}

impl Results {
    fn of(mapping: Element<'_>) -> Result<Self> {
        let levels = Levels::new(DataType::Text, [""; 0])?;
        let mut all = Self { levels, default: NULL, missing: NULL };
        all.default = all.code(mapping.get("defaultValue"))?;
        all.missing = all.code(mapping.get("mapMissingTo"))?;
        Ok(all)
    }

    fn code(&mut self, name: Option<&str>) -> Result<f64> {
        let position = name.map_or(Ok(None), |name| self.levels.add(name))?;
        Ok(position.map_or(NULL, |it| it as f64))
    }
}

impl<'a> Context<'a> {
    /// The value of an expression that reads these fields, and nothing else.
    #[inline(never)]
    pub fn mapping(&mut self, mapping: Element<'a>, fields: &[Value<'a>]) -> Result<Value<'a>> {
        let fill = mapping.get("mapMissingTo");
        let value = match (mapping.name(), fields) {
            ("FieldRef", [field]) => return self.or_else(field.clone(), fill),
            ("NormDiscrete", [field]) => {
                let is_it = self.is_among(field, &[mapping.need("value")?])?;
                self.or_else(Value::new(is_it, DataType::Double), fill)?
            }
            ("NormContinuous", [field]) => self.normalized(mapping, field)?,
            ("Discretize", [field]) => self.binned(mapping, field)?,
            ("MapValues", [_, ..]) => self.mapped(mapping, fields)?,
            _ => return Err(mapping.refused()),
        };
        let fault = self.any(fields.iter().map(|it| it.fault).chain([value.fault]))?;
        Ok(value.with_fault(fault))
    }

    /// The straight lines through some points, whose outer ones go on.
    pub fn through(&mut self, x: Val, points: &[(f64, f64)]) -> Result<Val> {
        if points.len() < 2 || !points.is_sorted_by(|a, b| a.0 < b.0) {
            return Err(Error::malformed("the points of a NormContinuous do not rise"));
        }
        let parts = |line: &[(f64, f64)]| {
            [line[0].0, line[1].0 - line[0].0, line[1].1 - line[0].1, line[0].1]
        };
        let lines: Vec<[f64; 4]> = points.windows(2).map(parts).collect();
        let edges = points[1..lines.len()].iter().map(|it| it.0).collect();
        let line = self.g.apply(x, Unary::bucket(edges))?;
        let mut part = |at: usize| match lines[..] {
            [only] => self.g.constant(only[at]),
            _ => {
                self.g.apply(line, Unary::take(lines.iter().map(|it| it[at]).collect(), NULL, NULL))
            }
        };
        let [start, width, rise, height] = [part(0)?, part(1)?, part(2)?, part(3)?];
        let past = self.g.sub(x, start)?;
        let share = self.g.div(past, width)?;
        let risen = self.g.mul(share, rise)?;
        self.g.add(risen, height)
    }

    fn normalized(&mut self, norm: Element<'a>, field: &Value<'a>) -> Result<Value<'a>> {
        let (points, number) = (points(norm)?, self.as_number(field)?);
        let [low, high] = [points.first(), points.last()].map(|it| it.map_or(NULL, |it| it.0));
        let x = match norm.word("outliers", "asIs") {
            "asIs" => number.val,
            "asExtremeValues" => self.g.apply(number.val, Unary::clamp(low, high))?,
            "asMissingValues" => {
                let is_usual = self.is_within(number.val, [low, high])?;
                self.choose(is_usual, number.val, NULL)?
            }
            _ => return Err(norm.refused_for("outliers")),
        };
        let mut y = self.through(x, &points)?;
        if let Some(fill) = norm.number("mapMissingTo")? {
            let is_missing = self.is_missing(number.val)?;
            y = self.choose(is_missing, fill, y)?;
        }
        Ok(Value::new(y, DataType::Double).with_fault(number.fault))
    }

    fn binned(&mut self, bins: Element<'a>, field: &Value<'a>) -> Result<Value<'a>> {
        let (mut results, number) = (Results::of(bins)?, self.as_number(field)?);
        let mut all = Vec::new();
        for bin in bins.all("DiscretizeBin") {
            all.push((
                ends(bin.child("Interval")?, number.of)?,
                results.code(bin.get("binValue"))?,
            ));
        }
        // Between two of these edges, all numbers are in the same bins.
        let mut edges: Vec<f64> =
            all.iter().flat_map(|([low, high], _)| [*low, high.next_up()]).collect();
        edges.retain(|edge| !edge.is_nan());
        edges.sort_by(f64::total_cmp);
        self.reread(edges.len() * all.len() / 16)?;
        let code = |x: &f64| {
            let bin = all.iter().find(|([low, high], _)| (low..=high).contains(&x));
            bin.map_or(results.default, |it| it.1)
        };
        let table = [f64::NEG_INFINITY].iter().chain(&edges).map(code).collect();
        let steps = [Unary::bucket(edges), Unary::take(table, NULL, results.missing)];
        let position = self.g.map(number.val, steps)?;
        let value = self.level_at(position, Rc::new(results.levels))?;
        self.declared(value.with_fault(number.fault), bins)
    }

    fn mapped(&mut self, map: Element<'a>, fields: &[Value<'a>]) -> Result<Value<'a>> {
        map.allow_only(&["FieldColumnPair", "InlineTable"])?;
        self.reread(fields.len() * map.size())?;
        let rows: Vec<_> = map.all_in("InlineTable", "row").collect();
        // The positions of a row's values among their columns are the digits of one number.
        let (mut keys, mut terms, mut scale) = (vec![0.0; rows.len()], Vec::new(), 1.0);
        for (pair, field) in map.all("FieldColumnPair").zip(fields) {
            let (column, mut levels) = (pair.need("column")?, Levels::new(field.of, [""; 0])?);
            for (row, key) in rows.iter().zip(&mut keys) {
                let digit = row.cell(column).map_or(Ok(None), |cell| levels.add(cell))?;
                *key += digit.map_or(NULL, |digit| digit as f64 * scale);
            }
            terms.push((self.position(field, &levels)?, scale));
            scale *= levels.names.len() as f64 + 1.0;
        }
        if scale > EXACT_INTEGERS[1] {
            return Err(refuse("a MapValues of so many columns"));
        }
        let (mut results, output, mut pairs) =
            (Results::of(map)?, map.need("outputColumn")?, vec![]);
        for (row, key) in rows.iter().zip(keys).filter(|it| !it.1.is_nan()) {
            pairs.push((key, results.code(Some(row.cell(output).ok_or(row.lacks("output"))?))?));
        }
        pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (keys, codes) = pairs.into_iter().unzip();
        let key = if let [(only, _)] = terms[..] { only } else { self.g.linear(terms, 0.0)? };
        let table = Unary::take(codes, results.default, results.missing);
        let position = self.g.map(key, [Unary::position(keys, Precision::Double), table])?;
        let value = self.level_at(position, Rc::new(results.levels))?;
        self.declared(value, map)
    }
}
