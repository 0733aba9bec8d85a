//! Restates a transformer's rule as values, and its errors as checks.

use scoredata_model::error::{Error, Result, quote};
use scoredata_model::kernels::{ABS, EQUAL, FLOOR, IDENTICAL, Unary};
use scoredata_model::limits;
use scoredata_model::{CastFill, Check, Gap, Val, looks_single};

use super::frame::{Cell, Column, Filled, Frame, Missing, vector_input};
use super::stage::{Invalid, bad_param};
use super::transformer::{Action, Rule};
use crate::levels::{Codes, code_numbers};

/// What stands for -0 where that differs from 0.
const BELOW_ZERO: f64 = 0_f64.next_down();

/// 1 for a number above the threshold, else 0.
fn above(threshold: f64) -> Unary {
    Unary::bucket(Vec::from_iter((threshold < f64::INFINITY).then(|| threshold.next_up())))
}

impl Frame<'_> {
    pub(super) fn apply(&mut self, rule: &Rule, inputs: &[Column]) -> Result<Column> {
        let vector = |cells: Result<Vec<Cell>>| cells.map(|cells| Column::Vector(cells.into()));
        if !matches!(rule.action, Action::Assemble) {
            for input in inputs {
                self.computed_on.extend(input.cells().iter().map(|cell| cell.val));
                if let Some(null) = input.null_vector() {
                    self.require(rule, null.val, Check::ANY, self.gap)?;
                }
            }
        }
        match (&rule.action, inputs) {
            (Action::Assemble, _) => vector(self.assemble(rule, inputs)),
            (Action::Interact, _) => vector(self.interact(rule, inputs)),
            (Action::Index(labels), [Column::Scalar(cell)]) => {
                self.index(rule, cell, labels).map(Column::Scalar)
            }
            (Action::Bucket(edges), [Column::Scalar(cell)]) => {
                self.bucket(rule, cell, edges).map(Column::Scalar)
            }
            (&Action::OneHot { size, drops_last }, [Column::Scalar(cell)]) => {
                let size = size.or(cell.levels).ok_or_else(|| {
                    Error::unsupported(
                        "an encoder that stores no size",
                        "use OneHotEncoderEstimator",
                    )
                })?;
                vector(self.one_hot(rule, *cell, size, drops_last))
            }
            (&Action::Impute { marker, value, is_mean }, [Column::Scalar(cell)]) => {
                let held_fractions = !is_mean && value.fract() != 0.0;
                let fill = CastFill { value, marker, alike: [value; 2], held_fractions };
                self.impute(cell, fill).map(Column::Scalar)
            }
            (&Action::Binarize { threshold, major }, [Column::Scalar(cell)]) => {
                let val = self.graph.map(cell.val, [above(threshold)])?;
                Ok(Column::Scalar(match major < 4 {
                    true => self.fill_nan(cell, val, 0.0)?,
                    false => Cell::number(self.graph.map(val, [Unary::fill(0.0)])?),
                }))
            }
            (&Action::Binarize { threshold, major }, [Column::Vector(cells)]) => {
                if major == 2 && threshold < 0.0 {
                    // It leaves the zeros of a sparse vector, and a row's other values decide on that.
                    let what = "a negative threshold on a vector in Spark 2";
                    return Err(Error::unsupported(what, "train the pipeline with Spark 3"));
                }
                let maps = [above(threshold), Unary::fill((threshold < 0.0).into())];
                vector(cells.iter().map(|cell| self.map(cell, &maps)).collect())
            }
            (Action::Scale(each, means), [Column::Vector(cells)]) => {
                cells.iter().zip(means).for_each(|(it, &mean)| self.graph.note_mean(it.val, mean));
                vector(cells.iter().zip(each).map(|(cell, maps)| self.map(cell, maps)).collect())
            }
            (Action::IndexVector(each), [Column::Vector(cells)]) => {
                let index = |(cell, listed): (&Cell, &Option<Vec<_>>)| match listed {
                    Some(listed) => self.index_in_vector(rule, cell.val, listed),
                    None => Ok(*cell),
                };
                vector(cells.iter().zip(each).map(index).collect())
            }
            (Action::Select(kept), [Column::Vector(cells)]) => {
                let kept = kept.iter().map(|&at| cells.get(at).copied()).collect::<Option<_>>();
                vector(kept.ok_or_else(|| vector_input("a choice past the end of a vector")))
            }
            (Action::Project(rows), [Column::Vector(cells)]) => {
                let project = |row: &Vec<f64>| {
                    let terms = cells.iter().map(|cell| cell.val).zip(row.iter().copied());
                    self.graph.linear(terms, 0.0).map(Cell::number)
                };
                vector(rows.iter().map(project).collect())
            }
            (&Action::Normalize(order), [Column::Vector(cells)]) => {
                vector(self.normalize(cells, order))
            }
            _ => Err(vector_input("an input of unknown width")),
        }
    }

    fn map(&mut self, cell: &Cell, maps: &[Unary]) -> Result<Cell> {
        self.graph.map(cell.val, maps.iter().cloned()).map(Cell::number)
    }

    fn require(&mut self, rule: &Rule, val: Val, range: [f64; 2], gap: Gap) -> Result<()> {
        self.graph.require(val, Check::new(range, gap, format!("Spark's {}", rule.kind)))
    }

    /// A value that is 1 where a raw column is NaN rather than NULL, and else 0.
    fn is_nan(&mut self, cell: &Cell) -> Result<Val> {
        self.graph.feature_mut(cell.val).into_iter().for_each(|raw| raw.tells_nan = true);
        self.graph.binary(&IDENTICAL, cell.val, scoredata_model::NAN)
    }

    /// Fills the gaps of `val` with the first number where `cell` is NULL, and the second for NaN.
    fn fill(&mut self, cell: &Cell, val: Val, [null, nan]: [f64; 2]) -> Result<Val> {
        match cell.missing {
            Missing::Handled => Ok(val),
            Missing::Null => self.graph.map(val, [Unary::fill(null)]),
            Missing::Nan => self.graph.map(val, [Unary::fill(nan)]),
            Missing::Either => {
                let is_nan = self.is_nan(cell)?;
                let chosen = self.graph.case(is_nan, nan, null)?;
                self.graph.coalesce(val, chosen)
            }
        }
    }

    /// The result of a stage that gives `value` for NaN, `val` for a number, and NULL for NULL.
    fn fill_nan(&mut self, cell: &Cell, val: Val, value: f64) -> Result<Cell> {
        let val = self.fill(cell, val, [f64::NAN, value])?;
        Ok(Cell { val, levels: None, missing: cell.missing.without_nan() })
    }

    /// Raises an error for NaN. NULL goes on to an assembler, unless none of them would take it.
    fn refuse_nan(&mut self, rule: &Rule, cell: &Cell) -> Result<Missing> {
        let missing = if self.takes_null { cell.missing.without_nan() } else { Missing::Handled };
        match (cell.missing, missing) {
            (Missing::Handled, _) | (Missing::Null, Missing::Null) => {}
            (_, Missing::Handled) => self.require(rule, cell.val, Check::ANY, self.gap)?,
            _ => {
                let is_nan = self.is_nan(cell)?;
                let gap = self.graph.map(is_nan, [Unary::replace(1.0, f64::NAN)])?;
                self.require(rule, gap, Check::ANY, Gap::Refused)?;
            }
        }
        Ok(missing)
    }

    /// The same numbers, but with -0 just below 0, where Java's order has it.
    fn with_zeros_apart(&mut self, val: Val) -> Result<Val> {
        let is_negative = self.graph.binary(&IDENTICAL, val, -0.0)?;
        self.graph.case(is_negative, BELOW_ZERO, val)
    }

    /// Applies `handleInvalid` to a cell in which an invalid value is missing.
    fn handle_invalid(&mut self, rule: &Rule, cell: Cell) -> Result<Cell> {
        let gap = match (cell.missing, rule.invalid) {
            (Missing::Handled, _) => return Ok(cell),
            (_, Invalid::Keep) => return Ok(Cell { missing: Missing::Nan, ..cell }),
            (_, Invalid::Error) => self.gap,
            (_, Invalid::Skip) => Gap::Dropped,
        };
        self.require(rule, cell.val, Check::ANY, gap)?;
        // No later stage meets a dropped row, so none may complain of it.
        let val = self.graph.map(cell.val, (gap == Gap::Dropped).then_some(Unary::fill(0.0)))?;
        Ok(Cell { val, missing: Missing::Handled, ..cell })
    }

    /// A value of positions below `count`, to which `keep` has added one.
    fn category(&mut self, rule: &Rule, val: Val, count: usize) -> Result<Cell> {
        let levels = count + usize::from(rule.invalid == Invalid::Keep);
        let val = self.handle_invalid(rule, Cell::number(val))?.val;
        let val = self.graph.map(val, [Unary::to_code(levels)])?;
        Ok(Cell { val, levels: Some(levels), missing: Missing::Handled })
    }

    fn impute(&mut self, cell: &Cell, fill: CastFill) -> Result<Cell> {
        // The result has the type of the input, which is DOUBLE unless it comes from a raw column.
        let earlier = self.filled.get(&cell.val).map(|it| it.raw);
        let raw = earlier.or((cell.missing == Missing::Either).then_some(cell.val));
        let CastFill { marker, value, .. } = fill;
        let value = match raw.and_then(|raw| self.types.get(&raw)) {
            Some(whole) if whole.is_whole() => value.trunc(),
            other => other.map_or(value, |it| it.round(value)),
        };
        let result = if marker.is_nan() {
            let val = self.graph.map(cell.val, [Unary::fill(value)])?;
            Cell { val, levels: None, missing: Missing::Handled }
        } else {
            let marked = self.graph.map(cell.val, [Unary::replace(marker, value)])?;
            let val = self.fill(cell, marked, [value, f64::NAN])?;
            let has_nan = matches!(cell.missing, Missing::Nan | Missing::Either);
            Cell {
                val,
                levels: None,
                missing: if has_nan { Missing::Nan } else { Missing::Handled },
            }
        };
        if let Some(raw) = raw {
            self.filled.insert(result.val, Filled { raw, fill });
        }
        Ok(result)
    }

    fn index(&mut self, rule: &Rule, cell: &Cell, labels: &[String]) -> Result<Cell> {
        let invalid = if rule.invalid == Invalid::Keep { labels.len() as f64 } else { f64::NAN };
        let listed = labels.iter().map(String::as_str).zip((0..).map(f64::from));
        let code = if self.is_text(&rule.inputs[0], cell.val) {
            self.graph.feature_mut(cell.val).into_iter().for_each(|raw| raw.tells_nan = true);
            let other = (rule.invalid != Invalid::Error).then_some(invalid);
            Codes { listed: listed.collect(), other, missing: invalid }
                .add(cell.val, &mut self.graph)?
        } else {
            self.index_numbers(cell, listed, invalid)?
        };
        self.category(rule, code, labels.len())
    }

    /// Spark looks a number up by its text, in which -0 and NaN are levels like any other.
    fn index_numbers<'l>(
        &mut self,
        cell: &Cell,
        labels: impl Iterator<Item = (&'l str, f64)>,
        invalid: f64,
    ) -> Result<Val> {
        let (mut listed, mut singles) = (Vec::new(), Vec::new());
        let (mut has_zero, mut for_nan) = (false, None);
        for (label, code) in labels {
            let what = format_args!("the level {} of a column of numbers", quote(label));
            let refusal = |_| Error::unsupported(what, "index a copy of the column");
            let number: f64 = label.parse().map_err(refusal)?;
            has_zero |= matches!(label, "0.0" | "-0.0");
            for_nan = for_nan.or(number.is_nan().then_some(code));
            listed.push((if label == "-0.0" { BELOW_ZERO } else { number }, code));
            // A FLOAT is written with its own few digits, but arrives widened.
            let single = number as f32;
            let is_single = label.contains('.') && single.to_string().parse() == Ok(number);
            singles
                .extend((is_single && f64::from(single) != number).then(|| (single.into(), code)));
        }
        listed.extend(singles);
        let val = if has_zero { self.with_zeros_apart(cell.val)? } else { cell.val };
        let Some(for_nan) = for_nan else {
            return code_numbers(val, listed, [invalid; 2], &mut self.graph);
        };
        let code = code_numbers(val, listed, [invalid, f64::NAN], &mut self.graph)?;
        self.fill(cell, code, [invalid, for_nan])
    }

    /// Notes that a raw column was a FLOAT, if these values that it had in training show that.
    fn note_values(&mut self, val: Val, mut values: impl Iterator<Item = f64> + Clone) {
        if values.clone().any(looks_single) && values.all(|it| f64::from(it as f32) == it) {
            self.graph.feature_mut(val).into_iter().for_each(|raw| raw.was_single = true);
        }
    }

    fn index_in_vector(&mut self, rule: &Rule, val: Val, listed: &[(f64, f64)]) -> Result<Cell> {
        self.note_values(val, listed.iter().map(|it| it.0));
        let invalid = if rule.invalid == Invalid::Keep { listed.len() as f64 } else { f64::NAN };
        if rule.invalid != Invalid::Error && listed.iter().all(|pair| pair.0 != 0.0) {
            // Spark passes over the zeros of a sparse vector, and a row's other values decide on that.
            let is_zero = self.graph.binary(&EQUAL, val, 0.0)?;
            let step = "Spark's VectorIndexer has no one answer, so scoredata";
            self.graph.require(is_zero, Check::new([0.0; 2], Gap::Taken, step))?;
        }
        // Such a row has to reach that error, so it is not dropped.
        let zero = (rule.invalid == Invalid::Skip).then_some((0.0, 0.0));
        let known = listed.iter().copied().chain(zero).collect();
        let code = code_numbers(val, known, [invalid; 2], &mut self.graph)?;
        let cell = self.category(rule, code, listed.len())?;
        // Spark marks a pair of values as binary, which later stages take for a number.
        let is_binary = listed.len() == 2 && rule.invalid != Invalid::Keep;
        Ok(Cell { levels: cell.levels.filter(|_| !is_binary), ..cell })
    }

    fn bucket(&mut self, rule: &Rule, cell: &Cell, edges: &[f64]) -> Result<Cell> {
        let ([first, inner @ .., last], true) = (edges, edges.is_sorted()) else {
            return Err(bad_param("splits"));
        };
        self.note_values(cell.val, inner.iter().copied());
        let starts_at_zero = edges[..=inner.len()].iter().any(|edge| edge.to_bits() == 0);
        let val = if starts_at_zero { self.with_zeros_apart(cell.val)? } else { cell.val };
        self.require(rule, val, [*first, *last], Gap::Taken)?;
        let val = self.graph.map(val, [Unary::bucket(inner.to_vec())])?;
        let bucket = match rule.invalid {
            Invalid::Keep => self.fill_nan(cell, val, inner.len() as f64 + 1.0)?,
            Invalid::Error => Cell { val, missing: self.refuse_nan(rule, cell)?, ..*cell },
            Invalid::Skip => self.handle_invalid(rule, Cell { val, ..*cell })?,
        };
        // Spark does not count the extra bucket.
        Ok(Cell { levels: Some(inner.len() + 1), ..bucket })
    }

    fn one_hot(
        &mut self,
        rule: &Rule,
        cell: Cell,
        size: usize,
        drops_last: bool,
    ) -> Result<Vec<Cell>> {
        let keeps = rule.invalid == Invalid::Keep;
        let size = limits::FEATURES.check(size)?;
        let cell = if keeps {
            self.fill_nan(&cell, cell.val, size as f64)?
        } else {
            self.require(rule, cell.val, [0.0, (size as f64).next_down()], Gap::Taken)?;
            cell
        };
        let missing = self.refuse_nan(rule, &cell)?;
        let val = self.graph.map(cell.val, [FLOOR.alone(), Unary::to_code(size)])?;
        let count = (size + usize::from(keeps)).saturating_sub(drops_last.into());
        let for_null = if missing == Missing::Null { f64::NAN } else { 0.0 };
        let cells = self.indicators(val, count, for_null)?;
        Ok(cells.into_iter().map(|cell| Cell { missing, ..cell }).collect())
    }

    fn indicators(&mut self, val: Val, count: usize, missing: f64) -> Result<Vec<Cell>> {
        Ok(self.graph.one_hot(val, count, missing)?.into_iter().map(Cell::number).collect())
    }

    fn assemble(&mut self, rule: &Rule, inputs: &[Column]) -> Result<Vec<Cell>> {
        let mut cells = Vec::new();
        for input in inputs {
            match input {
                Column::Scalar(cell) => cells.push(self.handle_invalid(rule, *cell)?),
                Column::Vector(own) => {
                    if let Some(null) = input.null_vector() {
                        self.handle_invalid(rule, null)?;
                    }
                    cells.extend(own.iter().map(|&cell| Cell { missing: Missing::Nan, ..cell }));
                }
            }
        }
        Ok(cells)
    }

    /// A category counts as its indicators. The first input changes most slowly.
    fn interact(&mut self, rule: &Rule, inputs: &[Column]) -> Result<Vec<Cell>> {
        let mut products: Option<Vec<Cell>> = None;
        // Spark passes over the zeros of a category, or of a sparse vector, even beside an infinity.
        let is_plain = |it: &Column| matches!(it, Column::Scalar(Cell { levels: None, .. }));
        let range = if inputs.iter().all(is_plain) { Check::ANY } else { Check::FINITE };
        for input in inputs.iter().rev() {
            let mut factors = Vec::new();
            for cell in input.cells() {
                self.require(rule, cell.val, range, Gap::Refused)?;
                match cell.levels.filter(|&count| count > 1) {
                    Some(count) => {
                        self.require(rule, cell.val, [0.0, count as f64 - 1.0], Gap::Taken)?;
                        factors.extend(self.indicators(cell.val, count, 0.0)?);
                    }
                    None => factors.push(*cell),
                }
            }
            let Some(later) = products.replace(factors.clone()) else { continue };
            let pairs = factors.iter().flat_map(|a| later.iter().map(move |b| (a.val, b.val)));
            let times = |(a, b)| self.graph.mul(a, b);
            products =
                Some(pairs.map(times).map(|it| it.map(Cell::number)).collect::<Result<_>>()?);
        }
        Ok(products.unwrap_or_default())
    }

    fn normalize(&mut self, cells: &[Cell], order: f64) -> Result<Vec<Cell>> {
        if !order.is_finite() {
            return Err(Error::unsupported("the maximum norm", "give a finite p"));
        }
        let graph = &mut self.graph;
        let term =
            |cell: &Cell| Ok((graph.map(cell.val, [ABS.alone(), Unary::power(order)])?, 1.0));
        let terms = cells.iter().map(term).collect::<Result<Vec<_>>>()?;
        let total = graph.linear(terms, 0.0)?;
        let norm = graph.map(total, [Unary::power(1.0 / order), Unary::replace(0.0, 1.0)])?;
        let share = |cell: &Cell| graph.div(cell.val, norm);
        cells.iter().map(share).map(|val| val.map(Cell::number)).collect()
    }
}
