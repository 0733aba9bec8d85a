//! Chooses the types under which a pipeline is read.
//!
//! Columns that meet in a step share its arithmetic, so each such group is tried in each width. It
//! changes from the first guess only where the thresholds clearly say so.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use scoredata_model::error::Result;
use scoredata_model::{Cuts, Forest, NumberType, Val};

use super::evidence::{Compared, Cost, Lead};
use super::guess::{Guess, Settled, guess};
use super::{Declared, Held, Product, SMALL, Slack, Survey, Typing, Use, last_bits};
use crate::sklearn::frame::Reader;

/// The thresholds that are tried, of one column and of all together.
const MOST_EACH: usize = 128;
const MOST_IN_ALL: usize = 4096;
/// The groups that are tried one by one, where a later step joins them.
const MOST_JOINED: usize = 6;

/// For each raw column, the costs of the thresholds on what is made of it.
type Costs = HashMap<Val, Vec<Cost>>;

struct Search<'s, Read> {
    read: Read,
    survey: &'s Survey,
    thresholds: HashMap<*const Forest, Vec<Vec<f64>>>,
    most: usize,
}

/// `first` is a reading in which every column is float64, and `read` makes another.
pub fn settle<'a>(
    first: &Reader<'a>,
    declared: &Declared,
    read: impl Fn(&Typing) -> Result<Reader<'a>>,
) -> Result<Settled> {
    let Guess { mut settled, mut open, untyped } = guess(first, declared, &read)?;
    let survey = &first.survey;
    let judged = |mut settled: Settled| {
        if survey.uses.iter().any(|it| it.slack != Slack::default()) {
            settled.typing.last_bits = last_bits::judge(&settled.typing, &read)?;
        }
        settled.typing.compares_doubles = survey.compares_doubles;
        Ok(settled)
    };
    let uses = survey.uses.iter().filter(|it| open.contains(&it.origin));
    let mut thresholds = HashMap::default();
    for forest in uses.clone().map(|it| &it.forest).filter(|it| it.training.cuts != Cuts::Unknown) {
        thresholds.entry(Arc::as_ptr(forest)).or_insert_with(|| forest.thresholds());
    }
    if thresholds.is_empty() {
        return judged(settled);
    }
    let most = (MOST_IN_ALL / uses.count()).clamp(4, MOST_EACH);
    let search = Search { read: &read, survey, thresholds, most };

    for column in survey.uses.iter().filter(|it| survey.products.contains_key(&it.origin)) {
        if survey.products[&column.origin] == Product::Square
            && untyped.contains(&column.origin)
            && let Some(stored) = search.overflowed_type(first, column)
        {
            settled.typing.columns.insert(column.origin, stored.into());
        }
        // Results that overflow do not rise, so their thresholds cannot be weighed.
        let stored = settled.typing.of(column.origin).stored;
        if stored.is_whole() && stored.cast().is_some() {
            open.remove(&column.origin);
        }
    }
    let mut lone: Vec<_> = open.iter().filter(|it| !survey.group_of.contains_key(it)).collect();
    lone.sort_unstable();
    let groups = survey.groups.iter().cloned().chain(lone.into_iter().map(|&it| vec![it]));
    let groups = groups.map(|it| Vec::from_iter(it.into_iter().filter(|it| open.contains(it))));
    let groups: Vec<_> = groups.filter(|group| !group.is_empty()).collect();
    let mut undecided = search.improve(&mut settled.typing, &groups)?;
    if survey.joins_groups && groups.len() <= MOST_JOINED {
        undecided.clear();
        for group in &groups {
            undecided.extend(search.improve(&mut settled.typing, std::slice::from_ref(group))?);
        }
    }
    search.keep_possible_singles(&settled.typing, &mut settled.likely_single)?;
    let may_be_narrow = |it: &Val| match untyped.contains(it) {
        true => survey.hints.get(it) != Some(&NumberType::DOUBLE) && !survey.wide.contains(it),
        false => settled.typing.of(*it).stored == NumberType::SINGLE,
    };
    undecided.retain(|it| it.iter().all(may_be_narrow) && it.iter().any(|it| untyped.contains(it)));
    settled.doubts.extend(search.doubts(&settled.typing, &undecided.concat())?);
    judged(settled)
}

impl<'a, Read: Fn(&Typing) -> Result<Reader<'a>>> Search<'_, Read> {
    /// The widths that a step may compute in, each with the types that a column then may have.
    fn choices(&self) -> Vec<(NumberType, Vec<NumberType>)> {
        let (double, single) = (NumberType::DOUBLE, NumberType::SINGLE);
        match self.survey.elementwise.is_empty() {
            true => vec![(double, vec![double, single]), (single, vec![single])],
            false => vec![
                (double, vec![double, single, SMALL]),
                (single, vec![single, SMALL]),
                (NumberType::HALF, vec![SMALL]),
            ],
        }
    }

    /// Changes the groups for which the thresholds clearly prefer other types. Returns those that
    /// stay as they were although float32 arithmetic is not ruled out.
    fn improve(&self, typing: &mut Typing, groups: &[Vec<Val>]) -> Result<Vec<Vec<Val>>> {
        let (present, mut tried) = (self.costs(typing)?, Vec::new());
        for (company, types) in self.choices() {
            let mut each = Vec::new();
            for stored in types {
                let held = Held { stored, company: Some(company) };
                each.push((held, self.costs(&with(typing, &groups.concat(), held))?));
            }
            tried.push(each);
        }
        let costs = |all: &'_ Costs, val| all.get(val).cloned().unwrap_or_default();
        let mut undecided = Vec::new();
        for group in groups {
            let (mut best, mut is_narrow_out) = ((0.0, None), false);
            // Only a NumPy function tells a small integer from a float32, and no narrow type holds
            // the values of a column whose statistics need float64. Fitted arrays are not overruled.
            let may_be = |val: &Val, held: Held| {
                (held.stored != SMALL || self.survey.elementwise.contains(val))
                    && match held.stored {
                        NumberType::DOUBLE => !self.survey.is_narrow(*val),
                        _ => !self.survey.wide.contains(val),
                    }
            };
            for each in tried.iter().filter(|it| group.iter().all(|val| may_be(val, it[0].0))) {
                let (mut lead, mut chosen) = (Lead::default(), Vec::new());
                for val in group {
                    let width = typing.of(*val).stored.least_float();
                    let usual = each
                        .iter()
                        .find(|it| it.0.stored.least_float() == width && may_be(val, it.0));
                    let mut own = usual.unwrap_or(&each[0]);
                    for other in each.iter().filter(|it| may_be(val, it.0)) {
                        let lead = Lead::default().add(&costs(&other.1, val), &costs(&own.1, val));
                        own = if lead.is_clear() && lead.digits > 0.0 { other } else { own };
                    }
                    lead = lead.add(&costs(&own.1, val), &costs(&present, val));
                    chosen.push((*val, own.0));
                }
                let is_single = each[0].0.company == Some(NumberType::SINGLE);
                is_narrow_out |= is_single && lead.is_clear();
                if lead.is_clear() && lead.digits > best.0 {
                    best = (lead.digits, Some(chosen));
                }
            }
            match best.1 {
                Some(chosen) => typing.columns.extend(chosen),
                None if !is_narrow_out => undecided.push(group.clone()),
                None => {}
            }
        }
        Ok(undecided)
    }

    /// Takes out the columns whose thresholds fit float64 values better than float32 ones.
    fn keep_possible_singles(&self, typing: &Typing, vals: &mut Vec<Val>) -> Result<()> {
        let wide = vals.iter().copied().filter(|&it| typing.of(it).stored == NumberType::DOUBLE);
        let wide: Vec<_> = wide.collect();
        if wide.is_empty() {
            return Ok(());
        }
        let rounded = Held { stored: NumberType::SINGLE, company: Some(NumberType::DOUBLE) };
        let [own, other] = [self.costs(typing)?, self.costs(&with(typing, &wide, rounded))?];
        let wide = HashSet::from_iter(wide);
        vals.retain(|val| {
            let both = own.get(val).zip(other.get(val)).filter(|_| wide.contains(val));
            let lead = both.map(|(own, other)| Lead::default().add(own, other));
            !lead.is_some_and(|it| it.is_clear() && it.digits > 0.0)
        });
        Ok(())
    }

    /// The integer type of a squared column, if its thresholds show negative squares.
    fn overflowed_type(&self, reader: &Reader<'_>, column: &Use) -> Option<NumberType> {
        let (curve, thresholds) = (curve_of(reader, column)?, self.thresholds_of(column));
        // One or two may come from a filled gap.
        let negative = thresholds.iter().filter(|&&it| it < curve.of(0.0)).count();
        let holds = |&width: &u8| {
            let largest = curve.of(2_f64.powi(8 * i32::from(width) - 1).sqrt());
            curve.of(1.0) > curve.of(0.0) && thresholds.iter().all(|&it| it <= largest)
        };
        [1, 2, 4].into_iter().find(holds).filter(|_| negative > 2).map(NumberType::Int)
    }

    fn thresholds_of(&self, column: &Use) -> &[f64] {
        self.thresholds.get(&Arc::as_ptr(&column.forest)).map_or(&[], |it| &it[column.place])
    }

    /// A float32 function counts with whichever last bits fit a column's thresholds better.
    fn costs(&self, typing: &Typing) -> Result<Costs> {
        let reader = (self.read)(typing)?;
        let mut costs = self.costs_in(&reader);
        if let Some(rounded) = last_bits::correctly_rounded(&reader) {
            for (val, other) in self.costs_in(&(self.read)(&rounded)?) {
                let own = costs.entry(val).or_default();
                if Lead::default().add(&other, own).digits > 0.0 {
                    *own = other;
                }
            }
        }
        Ok(costs)
    }

    fn costs_in(&self, reader: &Reader<'_>) -> Costs {
        let mut costs = Costs::default();
        for column in &reader.survey.uses {
            if let Some(curve) = curve_of(reader, column) {
                let held = reader.typing.of(column.origin);
                let all = self.thresholds_of(column);
                let own = curve.costs(&all[..all.len().min(self.most)], column, held);
                costs.entry(column.origin).or_default().extend(own);
            }
        }
        costs
    }

    /// The values of some columns, simple or float32, that float32 arithmetic would send another way.
    fn doubts(&self, typing: &Typing, vals: &[Val]) -> Result<Vec<(Val, Vec<f64>)>> {
        if vals.is_empty() {
            return Ok(Vec::new());
        }
        let narrow = with(typing, vals, NumberType::SINGLE.into());
        let [own, other] = [(self.read)(typing)?, (self.read)(&narrow)?];
        let (vals, mut doubts) = (HashSet::from_iter(vals), HashMap::<_, Vec<f64>>::default());
        for (column, twin) in own.survey.uses.iter().zip(&other.survey.uses) {
            let curves = curve_of(&own, column).zip(curve_of(&other, twin));
            let Some((curve, narrow)) = curves.filter(|_| vals.contains(&column.origin)) else {
                continue;
            };
            let differing = doubts.entry(column.origin).or_default();
            for &it in self.thresholds_of(column).iter().take(MOST_IN_ALL) {
                let simple = curve.simple_value_at(it).map(|x| [x, f64::from(x as f32)]);
                let near = narrow.singles_around(it).chain(simple.into_iter().flatten());
                differing.extend(near.filter(|&x| (curve.of(x) <= it) != (narrow.of(x) <= it)));
            }
        }
        doubts.values_mut().for_each(|values| values.sort_unstable_by(f64::total_cmp));
        Ok(doubts.into_iter().collect())
    }
}

fn with(typing: &Typing, vals: &[Val], held: Held) -> Typing {
    let mut typing = typing.clone();
    typing.columns.extend(vals.iter().map(|&val| (val, held)));
    typing
}

fn curve_of(reader: &Reader<'_>, column: &Use) -> Option<Compared> {
    let function = reader.graph.function_of(column.val, column.origin)?;
    let stored = reader.typing.of(column.origin).stored;
    Some(Compared::new(function, column.forest.training.precision).within(stored))
}
