//! The bins of one variable, and the number that each gets.

use scoredata_model::error::{Error, Result, quote};
use scoredata_model::kernels::{EQUAL, Unary};
use scoredata_model::{NULL, NumberType};

use crate::pickle::{Object, Scalar};
use crate::sklearn::frame::{Column, Reader, word};
use crate::sklearn::libraries::lookup::{Found, Lookup, Takes};
use crate::sklearn::libraries::weighted_mean;

/// The arguments of `transform`, which a variable's own settings overrule.
#[derive(Clone, Copy)]
pub struct Asked<'a> {
    pub metric: Scalar<'a>,
    pub special: Scalar<'a>,
    pub missing: Scalar<'a>,
}

pub const EMPIRICAL: Scalar<'static> = Scalar::Text("empirical");

/// The number that one variable gives each kind of value.
pub struct Numbers {
    pub bins: Vec<f64>,
    /// One for each group of special values.
    pub special: Vec<f64>,
    pub missing: f64,
    pub unknown: f64,
}

/// The bins of one variable.
pub struct Binning<'a> {
    pub fitted: Object<'a>,
    splits: Vec<f64>,
    /// Each level of a category, with its bin.
    levels: Option<Vec<(Scalar<'a>, usize)>>,
    count: usize,
    /// The groups of special values. There is one even if it is empty.
    special: Vec<Vec<Scalar<'a>>>,
}

fn misfit() -> Error {
    Error::malformed("its bins and their statistics differ in number")
}

impl<'a> Binning<'a> {
    pub fn of(fitted: Object<'a>) -> Result<Self> {
        let class = fitted.class().map(|it| it.parts());
        if !matches!(class, Some(("optbinning", "OptimalBinning" | "ContinuousOptimalBinning"))) {
            let advice = "bin for a binary or a continuous target, with constant bins";
            return Err(Error::unsupported(fitted.describe(), advice));
        }
        let splits = fitted.attribute("_splits_optimal")?.numbers()?;
        if !splits.is_sorted() {
            return Err(Error::malformed("the edges of its bins do not rise"));
        }
        let group =
            |it: Object<'a>| it.as_scalar().map_or_else(|| it.cells(), |only| Ok(vec![only]));
        let special = match fitted.optional("special_codes") {
            Some(all) if all.is_dict() => {
                all.entries()?.into_iter().map(|it| group(it.1)).collect()
            }
            Some(all) => all.cells().map(|it| vec![it]),
            None => Ok(vec![Vec::new()]),
        };
        let count = splits.len() + 1;
        let mut binning = Self { fitted, splits, levels: None, count, special: special? };
        if word(fitted, "dtype") != "numerical" {
            binning.group_levels()?;
        }
        Ok(binning)
    }

    /// The splits of a category lie between the positions of its levels, or of the user's groups.
    fn group_levels(&mut self) -> Result<()> {
        let (all, mut levels) = (self.fitted.attribute("_categories")?, Vec::new());
        if self.fitted.optional("user_splits").is_some() {
            self.count = self.splits.len();
            for (at, group) in all.items()?.into_iter().enumerate() {
                let bin = self.splits.partition_point(|split| split.ceil() < at as f64);
                let group = group.cells()?.into_iter().filter(|_| bin < self.count);
                levels.extend(group.map(|level| (level, bin)));
            }
        } else {
            let bin = |at: usize| self.splits.partition_point(|split| split.ceil() <= at as f64);
            levels.extend(all.cells()?.into_iter().zip((0..).map(bin)));
        }
        let others = self.fitted.optional("_cat_others").map_or(Ok(Vec::new()), Object::cells)?;
        levels.extend(others.iter().map(|&level| (level, self.count)));
        self.count += usize::from(!others.is_empty());
        self.levels = Some(levels);
        Ok(())
    }

    /// The metric of each bin, group of special values and gap, and that of all rows.
    fn statistics(&self, metric: &str, rows: usize) -> Result<(Vec<f64>, f64)> {
        let list = |name| self.fitted.attribute(name)?.numbers();
        let total = |all: &[f64]| all.iter().take(rows).sum::<f64>();
        if metric == "mean" {
            let (counts, sums) = (list("_n_records")?, list("_sums")?);
            let mean = |(&count, sum): (&f64, &f64)| if count > 0.0 { sum / count } else { 0.0 };
            return Ok((
                counts.iter().zip(&sums).map(mean).collect(),
                total(&sums) / total(&counts),
            ));
        }
        let (bad, good) = (list("_n_event")?, list("_n_nonevent")?);
        let (all_bad, all_good) = (bad.iter().sum::<f64>(), good.iter().sum::<f64>());
        let of_rate = |rate: f64| match metric {
            "woe" => libm::log((1.0 / rate - 1.0) * all_bad / all_good),
            _ => rate,
        };
        let of_bin = |(&bad, &good): (&f64, &f64)| match bad > 0.0 && good > 0.0 {
            true => of_rate(bad / (bad + good)),
            false => 0.0,
        };
        let each = bad.iter().zip(&good).map(of_bin).collect();
        Ok((each, of_rate(all_bad / (total(&bad) + total(&good)))))
    }

    pub fn numbers(&self, asked: Asked<'a>) -> Result<Numbers> {
        let is_binary = self.fitted.class_name() == "OptimalBinning";
        let metric = match (asked.metric, is_binary) {
            (Scalar::None | Scalar::Text("woe"), true) => "woe",
            (Scalar::Text("event_rate"), true) => "event_rate",
            (Scalar::None | Scalar::Text("mean"), false) => "mean",
            (Scalar::Text("indices"), _) => "indices",
            (other, _) => {
                let what = format_args!("the metric {}", quote(other.printed()));
                return Err(Error::unsupported(what, "use woe, event_rate, mean or indices"));
            }
        };
        let all = self.count + self.special.len() + 1;
        // The mean of all rows leaves out the special ones and the gaps, unless they have numbers.
        let rows =
            if [asked.special, asked.missing].contains(&EMPIRICAL) { all } else { self.count };
        let (each, mean) = match metric {
            "indices" => ((0..all).map(|it| it as f64).collect(), -1.0),
            _ => self.statistics(metric, rows)?,
        };
        let stated = |setting: Scalar<'_>, at: usize| match setting {
            Scalar::Float(_) if metric == "indices" => each.get(at).copied(),
            EMPIRICAL => each.get(at).copied(),
            number => number.number(),
        };
        let unknown = self.fitted.optional("cat_unknown").map(Object::scalar).transpose()?;
        // The library fills an array of that value's type, so a whole number truncates all others.
        let is_whole = matches!(unknown, Some(Scalar::Int(_)));
        let held = |it: Option<f64>| {
            it.map(|it| if is_whole { it.trunc() } else { it }).ok_or_else(misfit)
        };
        let special = (self.count..all - 1).map(|at| held(stated(asked.special, at)));
        Ok(Numbers {
            bins: (0..self.count).map(|at| held(each.get(at).copied())).collect::<Result<_>>()?,
            special: special.collect::<Result<_>>()?,
            missing: held(stated(asked.missing, all - 1))?,
            unknown: held(unknown.map_or(Some(mean), Scalar::number))?,
        })
    }

    /// The training rows in each bin, in each group of special values, and with a gap.
    fn counts(&self) -> Result<Vec<f64>> {
        let list = |name| self.fitted.attribute(name)?.numbers();
        if self.fitted.class_name() != "OptimalBinning" {
            return list("_n_records");
        }
        Ok(list("_n_event")?.iter().zip(list("_n_nonevent")?).map(|it| it.0 + it.1).collect())
    }

    /// The column of each row's number, whose mean in training is noted.
    pub fn apply(
        &self,
        it: &mut Reader<'a>,
        column: &Column<'a>,
        of: Numbers,
    ) -> Result<Column<'a>> {
        let all = [&of.bins[..], &of.special, &[of.missing]].concat();
        let made = self.look_up(it, column, of)?;
        it.graph.note_mean(made.val, weighted_mean(&all, &self.counts().unwrap_or_default()));
        Ok(made)
    }

    fn look_up(&self, it: &mut Reader<'a>, column: &Column<'a>, of: Numbers) -> Result<Column<'a>> {
        let special = self.special.iter().zip(&of.special);
        let special = special.flat_map(|(group, &it)| group.iter().map(move |&key| (key, it)));
        let special = special.filter(|it| !it.0.is_gap());
        let Some(levels) = &self.levels else {
            it.note_edges(column, &self.splits);
            let number = it.number(column)?;
            let maps = [Unary::bucket(self.splits.clone()), Unary::take(of.bins, NULL, of.missing)];
            let mut val = it.graph.map(number, maps)?;
            for (code, value) in special.filter_map(|it| Some((it.0.number()?, it.1))) {
                let is_special = it.graph.binary(&EQUAL, number, code)?;
                val = it.graph.case(is_special, value, val)?;
            }
            return Ok(column.coded(val, NumberType::DOUBLE));
        };
        // A list of special values serves all columns, so its numbers are no levels of a text.
        let is_text = |key: Scalar<'_>| matches!(key, Scalar::Text(_));
        let special =
            special.filter(|it| levels.first().is_none_or(|own| is_text(it.0) || !is_text(own.0)));
        let known = levels.iter().map(|&(level, bin)| (level, of.bins[bin]));
        let (keys, values): (Vec<_>, Vec<_>) =
            known.filter(|it| !it.0.is_gap()).chain(special).unzip();
        let val = Lookup::new(it, column, &keys, Takes::ALL)?.val(it, |found| match found {
            Found::Key(at) => values[at],
            Found::Gap => of.missing,
            Found::Unknown => of.unknown,
        })?;
        Ok(column.coded(val, NumberType::DOUBLE))
    }
}
