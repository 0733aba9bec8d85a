//! What PMML computes in ways of its own. Its truths are 1, 0 and NULL for unknown, as in SQL, and
//! its texts follow Java's rules.

use std::sync::Arc;

use super::kernel::{Body, Data, Datum, Kernel, Site};
use super::loops::Row;
use super::text::of_text;
use crate::forest::{Forest, Tree};
use crate::lane::{NULL, Type};

/// The longest text that is put together. Repeated joins could otherwise double it without end.
pub const MOST_JOINED_BYTES: usize = 1 << 10;

kernels! { PMML:
    /// The second operand where the first is true, and otherwise the third.
    CHOOSE = each!(|condition, yes, no| if condition == 1.0 { yes } else { no })
        .takes(|it| it[0].is_number())
        .gives(|site| site.types[1].with(site.types[2]));
    /// False if either is, and otherwise unknown if either is.
    BOTH = each!(|a, b| if a == 0.0 || b == 0.0 { 0.0 } else { a * b });
    /// True if either is, and otherwise unknown if either is.
    EITHER = each!(|a, b| if a == 1.0 || b == 1.0 { 1.0 } else { a + b });
    /// `a < b`, or unknown.
    BELOW = each!(|a, b| known(a < b, a, b));
    /// `a == b`, or unknown.
    SAME = each!(|a, b| known(a == b, a, b)).takes(|it| it[0].with(it[1]).is_some());
    /// The nearest whole number; of two, the larger.
    ROUND_HALF_UP = each!(|x| x.floor() + f64::from(x - x.floor() >= 0.5));
    /// Without outer white space.
    TRIM = of_text!(|it| text(it.trim().to_owned())).gives(gives_text);
    /// The number of UTF-16 units.
    LENGTH = of_text!(|it| Some(Datum::Lane(it.encode_utf16().count() as f64)));
    /// The UTF-16 units from a position on, counted from 1, and no more than so many. It is NULL
    /// for a position below 1 or a negative count.
    SUBSTRING = Kernel::new(Body::Text(|_, it| substring(it)), |_, count| (count == 3).then_some(1))
        .takes(|it| it[0] == Type::Text && it[1].is_number() && it[2].is_number())
        .gives(gives_text);
    /// Two texts end to end, or NULL if that is too long.
    JOIN = Kernel::new(Body::Text(|_, it| join(it)), |_, count| (count == 2).then_some(1))
        .takes(|it| it == [Type::Text; 2])
        .gives(gives_text);
    /// A number as a text.
    SPELL = Kernel::new(
        Body::Text(|params, operands| match *operands {
            [Datum::Lane(lane)] => params.checked::<Spelling>().of(lane).and_then(text),
            _ => None,
        }),
        |params, count| params.get::<Spelling>().filter(|_| count == 1).map(|_| 1),
    )
    .gives(gives_text);
    /// Whether a missing value ends a row's way through some tree. It takes the forest's slots.
    MEETS_GAP = row!(meets_gap with GapEnds, |params, count| {
        params.get::<GapEnds>().filter(|it| it.forest.slot_count() == count).map(|_| 1)
    });
}

/// How [`SPELL`] writes a number.
#[derive(Clone, Debug)]
pub enum Spelling {
    /// As the name at that position.
    Names(Vec<String>),
    /// Without a decimal point.
    Whole,
    /// As Java writes a `float`.
    Float,
    /// As Java writes a `double`.
    Double,
}

/// The splits of a forest at which a missing value leaves a tree without an answer. The engines
/// run the forest as if it had one, and so pay nothing for a third way at each split.
#[derive(Clone, Debug)]
pub struct GapEnds {
    /// The forest.
    pub forest: Arc<Forest>,
    /// For each of its trees, a flag for each split.
    pub ends: Vec<Vec<bool>>,
}

impl Spelling {
    fn of(&self, x: f64) -> Option<String> {
        let (plain, scientific) = match self {
            Self::Names(names) => return names.get(x as usize).cloned(),
            Self::Whole => return Some(format!("{}", x as i64)),
            _ if x.is_infinite() => return Some(format!("{x}").replace("inf", "Infinity")),
            Self::Float => (format!("{:?}", x as f32), format!("{:E}", x as f32)),
            Self::Double => (format!("{x:?}"), format!("{x:E}")),
        };
        Some(match x == 0.0 || (1e-3..1e7).contains(&x.abs()) {
            true => plain,
            false if scientific.contains('.') => scientific,
            false => scientific.replace('E', ".0E"),
        })
    }
}

impl Data for Spelling {
    fn size(&self) -> usize {
        let Self::Names(names) = self else { return 1 };
        names.iter().map(|name| 4 + name.len() / 8).sum()
    }
}

impl Data for GapEnds {
    /// The forest is charged where it runs.
    fn size(&self) -> usize {
        self.ends.iter().map(|flags| 3 + flags.len() / 8).sum()
    }
}

#[inline(always)]
fn known(truth: bool, a: f64, b: f64) -> f64 {
    if a.is_nan() | b.is_nan() { NULL } else { f64::from(truth) }
}

fn text(text: String) -> Option<Datum<'static>> {
    Some(Datum::Text(text.into()))
}

fn gives_text(_: Site<'_>) -> Option<Type> {
    Some(Type::Text)
}

fn substring(operands: &[Datum<'_>]) -> Option<Datum<'static>> {
    let [Datum::Text(whole), Datum::Lane(first @ 1.0..), Datum::Lane(count @ 0.0..)] = operands
    else {
        return None;
    };
    let units = whole.encode_utf16().skip(*first as usize - 1).take(*count as usize);
    text(String::from_utf16_lossy(&units.collect::<Vec<_>>()))
}

fn join(operands: &[Datum<'_>]) -> Option<Datum<'static>> {
    let [Datum::Text(first), Datum::Text(second)] = operands else { return None };
    text((first.len() + second.len() <= MOST_JOINED_BYTES).then(|| format!("{first}{second}"))?)
}

#[inline]
fn meets_gap(GapEnds { forest, ends }: &GapEnds, row: impl Row, out: &mut [f64]) {
    let meets = |(tree, ends): (&Tree, &Vec<bool>)| {
        let mut node = tree.root();
        while !node.is_leaf() {
            let split = &tree.splits()[node.position()];
            let value = row.get(forest.slot_of(split));
            if value.is_nan() && ends.get(node.position()) == Some(&true) {
                return true;
            }
            node = split.children[usize::from(!tree.goes_left(split, value))];
        }
        false
    };
    out[0] = f64::from(row.iter().any(f64::is_nan) && forest.trees().iter().zip(ends).any(meets));
}
