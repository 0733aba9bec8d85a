//! Makes a model a member of an [`Assembly`].

use super::assembly::Source;
use super::{
    Assembly, Check, Column, Derived, Feature, FeatureKind, Gap, Map, Model, Precision, Schema,
    SlotKind, Step, Stopping, Target,
};
use crate::error::{Error, Result, quote};
use crate::limits;

impl Assembly {
    /// Grafts a model onto one slot for each of its inputs, and returns its targets, whose sums are
    /// now the assembly's.
    ///
    /// A raw column that is not numeric must have the kind of the member's feature, and passes as
    /// it is, also through a [`Map::Fill`] or [`Map::Replace`]. Any other slot holds numbers, which
    /// the member treats as its trainer would: its marker is missing, and a category's number is
    /// its code or its level's name.
    pub fn add_member(&mut self, mut member: Model, inputs: &[usize]) -> Result<Vec<Target>> {
        let (wanted, given) = (member.schema.input_count(), inputs.len());
        if wanted != given {
            let fault =
                format!("a model of {wanted} features is given {given} by the steps before");
            return Err(Error::Unsupported(fault));
        }
        self.check_slots(inputs)?;
        let mut slots = inputs.to_vec();
        for (slot, feature) in slots.iter_mut().zip(&member.schema.features) {
            *slot = self.adapt(*slot, feature, &member)?;
        }
        let checks = std::mem::take(&mut member.schema.checks);
        let checked = self.import(checks.derived, slots.clone())?;
        for (check, _) in checks.checks {
            self.require(Check { slot: checked[check.slot], ..check })?;
        }
        let slots = self.import(std::mem::take(&mut member.derived), slots)?;
        self.take_rounds(&mut member)?;

        let model = &mut self.model;
        let (sums, columns, players) = (model.sums.len(), model.columns.len(), model.players.len());
        let moved = |features: &Vec<usize>| features.iter().map(|&it| slots[it]).collect();
        model.players.extend(member.players.iter().map(moved));
        let moved = |it: &Column| Column { slot: slots[it.slot], player: players + it.player };
        model.columns.extend(member.columns.iter().map(moved));
        model.copied.extend(member.copied.iter().map(|&(sum, slot)| (sums + sum, slots[slot])));
        model.sums.extend(member.sums);
        model.holds_sparse_member |= member.schema.absent_is_missing || member.holds_sparse_member;
        for mut tree in member.trees {
            self.nodes = limits::NODES.check(self.nodes + 2 * tree.splits.len() + 1)?;
            tree.sum += sums;
            tree.splits.iter_mut().for_each(|split| split.column += columns as u32);
            let terms = tree.linear.iter_mut().flat_map(|leaf| &mut leaf.terms);
            terms.for_each(|term| term.0 = slots[term.0]);
            model.trees.push(tree);
        }
        limits::TREES.check(model.trees.len())?;
        limits::CLASSES.check(model.sums.len())?;
        limits::FEATURES.check(model.columns.len())?;
        let moved = |it: Target| Target { sums: sums + it.sums.start..sums + it.sums.end, ..it };
        Ok(member.targets.into_iter().map(moved).collect())
    }

    /// Appends the slots of derived values to those of their model's inputs.
    fn import(&mut self, derived: Vec<Derived>, mut slots: Vec<usize>) -> Result<Vec<usize>> {
        for derived in derived {
            slots.push(self.prepare(derived.renumbered(|slot| slots[slot]))?);
        }
        Ok(slots)
    }

    /// Does to a slot what the member's encoder would do to a value.
    fn adapt(&mut self, slot: usize, feature: &Feature, member: &Model) -> Result<usize> {
        let Schema { missing_marker, precision, marks_codes, .. } = member.schema;
        let marker = missing_marker.filter(|it| !it.is_nan());
        let rounding = (precision == Precision::Single).then_some(Map::ToSingle);
        let unmark = |it| rounding.into_iter().chain([Map::Replace(precision.round(it), f64::NAN)]);
        let raw = match self.slots[slot] {
            Source::Derived(Derived::Mapped(raw, Map::Fill(_) | Map::Replace(..))) => raw,
            _ => slot,
        };
        let is_raw =
            self.feature_mut(raw).is_some_and(|it| !matches!(it.kind, FeatureKind::Numeric));
        if is_raw && !matches!(feature.kind, FeatureKind::Numeric) {
            if self.kind(raw) != feature.slot_kind() {
                let what =
                    format_args!("the category {} with two sets of levels", quote(&feature.name));
                return Err(Error::unsupported(what, "encode it once, before the models"));
            }
            return self
                .map(slot, marker.filter(|_| marks_codes).map(unmark).into_iter().flatten());
        }
        if feature.refuses_null.is_some() {
            let step = member.origin.algorithm.as_str().into();
            self.require(Check { slot, range: Check::ANY, gap: Gap::Optional, step })?;
        }
        let slot = self.map(slot, marker.map(unmark).into_iter().flatten())?;
        match (&feature.kind, feature.slot_kind()) {
            (FeatureKind::Levels(names), _) => self.find_level(slot, names, feature, member),
            (FeatureKind::Hashed { .. }, _) => Err(takes_no_number(feature)),
            (_, SlotKind::Level { count }) => {
                let floor = feature.floors_codes.then_some(Map::Floor);
                self.map(slot, floor.into_iter().chain([Map::Code(count.saturating_sub(1))]))
            }
            (_, SlotKind::Number) => Ok(slot),
        }
    }

    /// The position of the level whose name is a slot's number.
    fn find_level(
        &mut self,
        slot: usize,
        names: &[String],
        feature: &Feature,
        member: &Model,
    ) -> Result<usize> {
        let numbers =
            names.iter().zip(0..).map(|(name, at)| Some((name.parse().ok()?, f64::from(at))));
        let mut levels: Vec<(f64, f64)> =
            numbers.collect::<Option<_>>().ok_or_else(|| takes_no_number(feature))?;
        levels.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (values, positions) = levels.into_iter().unzip();
        let precision = Precision::Double;
        let found = self.prepare(Derived::ValuePosition { feature: slot, values, precision })?;
        let beyond = feature.unseen_position().map_or(f64::NAN, |position| position as f64);
        if member.schema.absent_is_missing {
            // XGBoost raises an error for a level that it does not know. The others take one.
            let (range, step) = ([0.0, names.len() as f64 - 1.0], member.origin.algorithm.as_str());
            self.require(Check { slot: found, range, gap: Gap::Taken, step: step.into() })?;
        }
        let code = match feature.slot_kind() {
            SlotKind::Level { count } => Some(Map::Code(count.saturating_sub(1))),
            SlotKind::Number => None,
        };
        let table = Map::Table { values: positions, beyond, missing: f64::NAN };
        self.map(found, [table].into_iter().chain(code))
    }

    /// A lone member keeps its rounds, so that the option `trees` applies. Several are settled.
    fn take_rounds(&mut self, member: &mut Model) -> Result<()> {
        self.members += 1;
        let divides = |it: &Target| it.output.margin.iter().any(Step::reads_rounds);
        if self.members > 1 || member.targets.iter().any(divides) {
            self.model.settle_rounds()?;
            member.settle_rounds()?;
            let rounds = member.rounds.max(1) as f64;
            let steps = member.targets.iter_mut().flat_map(|it| &mut it.output.margin);
            steps.for_each(|step| step.fix_rounds(rounds));
            self.model.needs_all_rounds = true;
        }
        let model = &mut self.model;
        (model.best_rounds, model.stopping) = (member.best_rounds, member.stopping);
        model.rounds = model.rounds.max(member.rounds);
        model.needs_all_rounds |= member.needs_all_rounds;
        model.deals_out_shift = member.deals_out_shift;
        model.counting_rounds = if self.members > 1 { 0 } else { member.counting_rounds };
        Ok(())
    }
}

impl Model {
    /// Drops the rounds that the trainer's own prediction leaves out.
    pub(super) fn settle_rounds(&mut self) -> Result<()> {
        match (self.best_rounds.take().filter(|&best| best < self.rounds), self.stopping) {
            (Some(best), Stopping::AtBest) => self.keep_rounds(best),
            (Some(_), Stopping::InDoubt(_)) => {
                let what = "a member that stopped early, and does not show which rounds it uses,";
                return Err(Error::unsupported(what, "train it for just its best rounds"));
            }
            _ => {}
        }
        Ok(())
    }
}

impl Step {
    fn reads_rounds(&self) -> bool {
        match self {
            Self::Each(members) => members.iter().flat_map(|it| &it.steps).any(Self::reads_rounds),
            _ => matches!(self, Self::DivideByRounds),
        }
    }

    fn fix_rounds(&mut self, rounds: f64) {
        match self {
            Self::DivideByRounds => *self = Self::Divide(rounds),
            Self::Each(members) => {
                members
                    .iter_mut()
                    .flat_map(|it| &mut it.steps)
                    .for_each(|it| it.fix_rounds(rounds));
            }
            _ => {}
        }
    }
}

fn takes_no_number(feature: &Feature) -> Error {
    let what = format_args!("a computed number as the category {}", quote(&feature.name));
    Error::unsupported(what, "let the model take that column as it is")
}
