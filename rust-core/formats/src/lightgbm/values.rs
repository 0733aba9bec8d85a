//! The range or the codes that the header lists for each feature.

use scoredata_model::{FeatureKind, Inferred};

/// From about so many levels on, LightGBM leaves the rarer ones out of its list.
const MANY_CODES: usize = 200;

/// What the file tells of the values that a feature had in training.
#[derive(Clone, Copy)]
pub(super) enum Values<'a> {
    /// One value only, so that no tree reads it.
    Constant {
        is_categorical: bool,
    },
    /// Codes, all below `count`. `seen` lists them between colons, apart from the rarest.
    Categories {
        count: usize,
        seen: &'a str,
    },
    /// Numbers that could be codes, all below `count`.
    Ordinals {
        count: usize,
        from_zero: bool,
    },
    Numbers,
}

impl<'a> Values<'a> {
    /// `info` is `none`, a range such as `[0:2.5]`, or codes such as `-1:3:0`.
    pub fn of(info: &'a str, is_declared: bool, proven: Option<usize>) -> Self {
        let range = info.strip_prefix('[').and_then(|it| it.strip_suffix(']')?.split_once(':'));
        match (range.map(|(low, high)| (code(low), code(high))), proven) {
            (None, None) if info == "none" => Self::Constant { is_categorical: is_declared },
            (Some((Some(low), Some(high))), None) => {
                Self::Ordinals { count: high + 1, from_zero: low == 0 }
            }
            (Some(_), None) => Self::Numbers,
            _ => {
                let seen = info.split(':').filter_map(code).max().map(|highest| highest + 1);
                Self::Categories { count: seen.max(proven).unwrap_or(0), seen: info }
            }
        }
    }

    pub fn is_categorical(self) -> bool {
        matches!(self, Self::Categories { .. } | Self::Constant { is_categorical: true })
    }

    /// The codes that a category is known to have had.
    pub fn seen_codes(self) -> impl Iterator<Item = usize> {
        let seen = if let Self::Categories { seen, .. } = self { seen } else { "" };
        seen.split(':').filter_map(code)
    }

    /// Whether the codes are dense enough to be positions in a list, the rarest left out.
    pub fn look_numbered(self) -> bool {
        let listed = self.seen_codes().count();
        matches!(self, Self::Categories { count, .. } if count <= 2 * listed || listed >= MANY_CODES)
    }

    pub fn inferred(self) -> Option<Inferred> {
        let count = match self {
            Self::Categories { count, .. } | Self::Ordinals { count, .. } => count,
            Self::Constant { .. } => 0,
            Self::Numbers => return None,
        };
        Some(Inferred { count, is_ordered: !self.is_categorical() })
    }

    /// The kind of a feature that has no list.
    pub fn plain(self) -> FeatureKind {
        match self.inferred() {
            Some(Inferred { count, is_ordered: false }) => FeatureKind::Codes { count },
            _ => FeatureKind::Numeric,
        }
    }

    /// The kind of a feature that may have had a list.
    pub fn unnamed(self) -> FeatureKind {
        match self {
            Self::Categories { count, .. } | Self::Ordinals { count, .. } => {
                FeatureKind::Unnamed { count, count_is_exact: false, alike_from: count }
            }
            _ => self.plain(),
        }
    }
}

fn code(text: &str) -> Option<usize> {
    text.parse::<u32>().ok().map(|code| code as usize)
}
