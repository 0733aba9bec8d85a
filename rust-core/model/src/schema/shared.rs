//! Finds one input that can serve several models, each of which encodes the column differently.

use foldhash::HashSet;

use super::feature::{Feature, FeatureKind};
use crate::error::{Error, Result, quote};
use crate::forest::Zeros;
use crate::lane::Type;
use crate::limits;

/// What makes two names one level.
#[derive(PartialEq, Eq, Hash)]
pub(crate) enum LevelKey<'a> {
    Name(&'a str),
    Whole(i128),
    Fraction(u64),
}

impl Feature {
    /// Levels that were numbers are the same however they are spelled, as 1 and 1.0 are.
    pub(crate) fn level_key(name: &str, is_typed: bool) -> LevelKey<'_> {
        match (name.trim_end_matches(".0").parse(), name.parse::<f64>()) {
            (Ok(whole), _) if is_typed => LevelKey::Whole(whole),
            (_, Ok(number)) if is_typed => LevelKey::Fraction(number.to_bits()),
            _ => LevelKey::Name(name),
        }
    }

    /// Whether both turn every value into the same lane, or refuse it alike. NULL does not count.
    pub(crate) fn encodes_like(&self, other: &Self) -> bool {
        use FeatureKind::{Hashed, Levels, Unnamed};
        let rules = |it: &Self| (it.lane_type(), it.unseen_apart, it.takes_unseen, it.floors_codes);
        rules(self) == rules(other)
            && match (&self.kind, &other.kind) {
                (Levels(own), Levels(other)) => own == other,
                (Hashed { known: own, .. }, Hashed { known: other, .. }) => own == other,
                (Unnamed { count: own, .. }, Unnamed { count: other, .. }) => own == other,
                (own, other) => std::mem::discriminant(own) == std::mem::discriminant(other),
            }
    }

    /// The refusal of a column that no one encoding serves.
    pub(crate) fn encoded_apart(&self) -> Error {
        let what = format_args!(
            "the column {}, which two models take as different kinds,",
            quote(&self.name)
        );
        Error::unsupported(
            what,
            "give it one type in all of them, or encode it once, before the models",
        )
    }

    /// The input from which each of `all`, which is not empty, can be made. Unless `all_apply` to every
    /// row, it lets through what any of them takes; `is_spare` says that some rows do not need it.
    pub(crate) fn shared(all: &[&Self], all_apply: bool, is_spare: bool) -> Result<Self> {
        let used: Vec<&Self> =
            all.iter().copied().filter(|it| !matches!(it.kind, FeatureKind::Unused)).collect();
        let Some(&first) = used.first() else { return Ok(all[0].clone()) };
        let is_spare = !all_apply && (is_spare || used.len() < all.len());
        let any = |test: fn(&Self) -> bool| used.iter().any(|it| test(it));
        let mut shared = match used.iter().all(|it| it.encodes_like(first)) {
            true => first.clone(),
            false => Self::of_kind(&used).ok_or_else(|| first.encoded_apart())?,
        };
        if let FeatureKind::Levels(levels) = &shared.kind {
            limits::LEVEL_NAMES.check(levels.len())?;
            shared.takes_unseen = match all_apply {
                true => !any(|it| !it.takes_unseen),
                false => is_spare || any(|it| it.takes_unseen),
            };
            shared.unseen_apart = shared.takes_unseen || any(|it| it.unseen_apart);
            shared.has_typed_levels = !any(|it| !it.has_typed_levels);
            shared.inferred.take_if(|_| shared.unseen_apart != first.unseen_apart);
        }
        let may_lack = is_spare || !all_apply && any(|it| it.refuses_null.is_none());
        shared.refuses_null = used.iter().find_map(|it| it.refuses_null).filter(|_| !may_lack);
        shared.name.clone_from(&all[0].name);
        shared.tells_nan = any(|it| it.tells_nan);
        shared.was_single = any(|it| it.was_single);
        shared.minds = used.iter().map(|it| it.minds).max().unwrap_or(first.minds);
        let shows = |zeros: &Zeros| used.iter().any(|it| it.zeros == *zeros);
        let zeros = [Zeros::Absent, Zeros::Present, Zeros::Doubtful].into_iter().find(shows);
        shared.zeros = zeros.unwrap_or_default();
        shared.doubtful_values = used.iter().flat_map(|it| &it.doubtful_values).copied().collect();
        shared.doubtful_values.sort_unstable_by(f64::total_cmp);
        Ok(shared)
    }

    /// An input of the kind that holds all these, if there is one.
    fn of_kind(used: &[&Self]) -> Option<Self> {
        use FeatureKind::{Codes, Hashed, Levels, Numeric, Unnamed};
        let kinds = || used.iter().map(|it| &it.kind);
        let levels = || kinds().flat_map(|kind| if let Levels(it) = kind { &it[..] } else { &[] });
        let last_code = || {
            let last = |it: &&Self| {
                if let Type::Code(count) = it.lane_type() { Some(count - 1) } else { None }
            };
            used.iter().map(last).collect::<Option<Vec<_>>>()?.into_iter().max()
        };
        let floors_codes = used[0].floors_codes;
        let hash =
            kinds().find_map(|it| if let Hashed { hash, .. } = it { Some(*hash) } else { None });
        let kind = if kinds().all(|kind| matches!(kind, Levels(_))) {
            let (is_typed, mut met) =
                (used.iter().all(|it| it.has_typed_levels), HashSet::default());
            Levels(
                levels().filter(|it| met.insert(Self::level_key(it, is_typed))).cloned().collect(),
            )
        } else if let Some(hash) = hash {
            let mut known: Vec<u32> = levels().map(|level| hash(level.as_bytes())).collect();
            for kind in kinds().filter(|kind| !matches!(kind, Levels(_))) {
                let Hashed { known: own, .. } = kind else { return None };
                known.extend(own);
            }
            known.sort_unstable();
            known.dedup();
            Hashed { hash, known }
        } else if kinds().all(|kind| matches!(kind, Unnamed { .. })) {
            let counts = kinds().map(|it| if let Unnamed { count, .. } = it { *count } else { 0 });
            Unnamed { count: counts.max()?, count_is_exact: false, alike_from: last_code()? }
        } else if used
            .iter()
            .all(|it| matches!(it.kind, Codes { .. }) && it.floors_codes == floors_codes)
        {
            return Some(Self { floors_codes, ..Self::new("", Codes { count: last_code()? }) });
        } else {
            let are_numbers =
                kinds().all(|kind| matches!(kind, Numeric | Codes { .. } | Levels(_)));
            (are_numbers && levels().all(|level| level.parse::<f64>().is_ok()))
                .then_some(Numeric)?
        };
        Some(Self::new("", kind))
    }
}
