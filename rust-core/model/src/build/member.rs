//! Gives a model that is a member of another what its own encoder would have given it.

use foldhash::HashMap;

use super::Builder;
use crate::error::{Error, Result, quote};
use crate::graph::{Check, Concern, Gap, Op, Val};
use crate::kernels::{FLOOR, TO_F32, Unary};
use crate::lane::{NULL, Precision, Type};
use crate::model::Model;
use crate::output::Output;
use crate::schema::{Feature, FeatureKind, GAP, Schema};

impl Builder {
    /// A computed number as one of a member's features: its marker is missing, and a category's
    /// number is its code or its level's name.
    pub fn encode_number(&mut self, value: Val, member: &Model, feature: usize) -> Result<Val> {
        let (wanted, step) = (&member.schema.features[feature], &*member.origin.algorithm);
        if wanted.refuses_null.is_some() {
            self.require(value, Check::new(Check::ANY, Gap::Optional, step))?;
        }
        // XGBoost raises an error for a level that it does not know. The others take one.
        let known =
            member.schema.absent_is_missing.then(|| Check::new(Check::TRUE, Gap::Taken, step));
        self.number_as(value, &member.schema, wanted, known)
    }

    /// A category's code as a member takes it, to which it may be the marker for missing.
    pub fn encode_code(&mut self, code: Val, member: &Model) -> Result<Val> {
        if member.schema.marks_codes { self.unmarked(code, &member.schema) } else { Ok(code) }
    }

    /// An input that was encoded as `shared`, as one of a member's features. The member's own rules
    /// for NULL and for unseen levels hold, and `owner` is how messages call it.
    pub(crate) fn encode_shared(
        &mut self,
        (input, shared): (Val, &Feature),
        (member, feature): (&Model, usize),
        owner: &str,
    ) -> Result<Val> {
        let wanted = &member.schema.features[feature];
        let concern = if wanted.takes_unseen { Concern::UnseenByRule } else { Concern::Unseen };
        let known = Check { concern, ..Check::new(Check::TRUE, Gap::Taken, owner) };
        let is_alike = shared.encodes_like(wanted);
        let value = match (&shared.kind, &wanted.kind) {
            (_, FeatureKind::Unused) => return Ok(input),
            (FeatureKind::Numeric, FeatureKind::Levels(_)) => {
                self.require_present(input, wanted, owner)?;
                return self.number_as(input, &member.schema, wanted, Some(known));
            }
            (FeatureKind::Numeric, _) => {
                if shared.refuses_null.is_none() {
                    self.require_present(input, wanted, owner)?;
                }
                return self.number_as(input, &member.schema, wanted, None);
            }
            _ if is_alike => input,
            (FeatureKind::Levels(all), FeatureKind::Levels(own)) => {
                let key = |name| Feature::level_key(name, shared.has_typed_levels);
                let places: HashMap<_, _> = own.iter().map(|it| key(it)).zip(0..).collect();
                let levels = all.iter().map(|it| (places.get(&key(it)).copied(), it.as_str()));
                self.take_levels(input, levels.collect(), wanted, known)?
            }
            (FeatureKind::Hashed { hash, .. }, FeatureKind::Levels(own)) => {
                let gaps = [GAP, ""].into_iter().filter(|gap| !own.iter().any(|it| it == gap));
                let own = own.iter().enumerate().map(|(at, it)| (Some(at), it.as_str()));
                let mut levels: Vec<_> = own.chain(gaps.map(|gap| (None, gap))).collect();
                levels.sort_by_key(|level| hash(level.1.as_bytes()));
                let hashes: Vec<f64> =
                    levels.iter().map(|it| hash(it.1.as_bytes()).into()).collect();
                if !hashes.is_sorted_by(|low, high| low < high) {
                    return Err(shared.encoded_apart());
                }
                let position = self.apply(input, Unary::position(hashes, Precision::Double))?;
                self.take_levels(position, levels, wanted, known)?
            }
            _ => self.own_codes(input, wanted)?,
        };
        if !is_alike || shared.refuses_null.is_none() {
            self.require_present(value, wanted, owner)?;
        }
        self.encode_code(value, member)
    }

    /// As [`Self::import`], for a member that is given a sparse matrix. `lacks_zeros` says of
    /// each input whether its zeros are absent, which to some forests makes them missing.
    pub fn import_sparse(
        &mut self,
        member: Model,
        inputs: &[Val],
        lacks_zeros: &[bool],
    ) -> Result<Vec<Output>> {
        let features = member.forests_with_features().into_iter().map(|(_, it)| it);
        let mut features = features.collect::<Vec<_>>().into_iter();
        self.import_model(member, inputs, &mut |g, node, operands| {
            let mut operands = operands.to_vec();
            if let Op::Forest(forest) = &node.op
                && let Some(features) =
                    features.next().filter(|_| forest.training.absent_is_missing)
            {
                for (operand, feature) in operands.iter_mut().zip(features) {
                    let what = "a sparse matrix on its way into a pipeline that was saved apart";
                    let refusal = || Error::unsupported(what, "save all steps as one Pipeline");
                    let feature =
                        feature.filter(|_| !forest.training.follows_steps).ok_or_else(refusal)?;
                    if lacks_zeros[feature] {
                        *operand = g.apply(*operand, Unary::replace(0.0, NULL))?;
                    }
                }
            }
            g.push(node.op, &operands)
        })
    }

    fn unmarked(&mut self, value: Val, schema: &Schema) -> Result<Val> {
        let Some(marker) = schema.missing_marker.filter(|it| !it.is_nan()) else {
            return Ok(value);
        };
        let rounding = (schema.precision == Precision::Single).then(|| TO_F32.alone());
        self.map(
            value,
            rounding.into_iter().chain([Unary::replace(schema.precision.round(marker), NULL)]),
        )
    }

    /// `known` is what a number that is no level fails, if it is to fail anything.
    fn number_as(
        &mut self,
        value: Val,
        schema: &Schema,
        wanted: &Feature,
        known: Option<Check>,
    ) -> Result<Val> {
        let value = self.unmarked(value, schema)?;
        let names = match &wanted.kind {
            FeatureKind::Levels(names) => names,
            FeatureKind::Hashed { .. } | FeatureKind::Text | FeatureKind::Time => {
                return Err(takes_no_number(wanted));
            }
            _ => {
                let value = self.map(value, wanted.floors_codes.then(|| FLOOR.alone()))?;
                return self.own_codes(value, wanted);
            }
        };
        let numbers = names.iter().zip(0..).map(|(it, at)| Some((it.parse().ok()?, f64::from(at))));
        let mut levels: Vec<(f64, f64)> =
            numbers.collect::<Option<_>>().ok_or_else(|| takes_no_number(wanted))?;
        levels.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (numbers, codes) = levels.into_iter().unzip();
        let found = self.apply(value, Unary::position(numbers, Precision::Double))?;
        if let Some(check) = known {
            self.require(found, Check { range: [0.0, names.len() as f64 - 1.0], ..check })?;
        }
        let code = self.apply(found, Unary::take(codes, wanted.unseen_lane(), NULL))?;
        self.own_codes(code, wanted)
    }

    /// `levels` holds, for each code, its position among the member's levels and its name.
    fn take_levels(
        &mut self,
        code: Val,
        levels: Vec<(Option<usize>, &str)>,
        wanted: &Feature,
        known: Check,
    ) -> Result<Val> {
        let is_known =
            |&(own, name): &(Option<usize>, &str)| own.is_some() || [GAP, ""].contains(&name);
        let flags = levels.iter().map(|level| f64::from(is_known(level))).collect();
        let flag = self.apply(code, Unary::take(flags, 0.0, 1.0))?;
        self.require(flag, known)?;
        let lane = |(own, name): (Option<usize>, &str)| match own {
            Some(position) => position as f64,
            None if name == GAP => NULL,
            None => wanted.unseen_lane(),
        };
        let lanes = levels.into_iter().map(lane).collect();
        let code = self.apply(code, Unary::take(lanes, wanted.unseen_lane(), NULL))?;
        self.own_codes(code, wanted)
    }

    /// Makes the last of a category's codes stand for all later ones.
    pub(super) fn own_codes(&mut self, code: Val, wanted: &Feature) -> Result<Val> {
        let Type::Code(count) = wanted.lane_type() else { return Ok(code) };
        self.apply(code, Unary::to_code(count.saturating_sub(1)))
    }

    fn require_present(&mut self, value: Val, wanted: &Feature, owner: &str) -> Result<()> {
        if wanted.refuses_null.is_none() || wanted.knows_gap() {
            return Ok(());
        }
        let value = match &wanted.kind {
            FeatureKind::Hashed { hash, .. } => {
                self.apply(value, Unary::replace(hash(GAP.as_bytes()).into(), NULL))?
            }
            _ => value,
        };
        let check = Check::new(Check::ANY, Gap::Refused, owner);
        self.require(value, Check { concern: Concern::Null, ..check })
    }
}

fn takes_no_number(feature: &Feature) -> Error {
    let what = format_args!("a computed number as the category {}", quote(&feature.name));
    Error::unsupported(what, "let the model take that column as it is")
}
