//! The methods of Python's `str`. Positions and lengths count code points.

use foldhash::HashMap;

use super::numbers::truth;
use crate::kernels::text::{is_space, of_text, text};
use crate::kernels::{Body, Data, Datum, Kernel, Site};
use crate::lane::Type;

/// No kernel makes a text grow past so many bytes. It gives NULL instead.
pub const MOST_GROWN_BYTES: usize = 16 << 10;

macro_rules! of_two {
    (|$a:ident, $b:ident| $result:expr) => {{
        let body = Body::Text(|_, operands| {
            let [Datum::Text($a), Datum::Text($b)] = operands else { return None };
            $result
        });
        Kernel::new(body, |_, count| (count == 2).then_some(1)).takes(|it| it == [Type::Text; 2])
    }};
}

macro_rules! of_number {
    ($($data:ident: $kind:ty,)? |$x:ident| $result:expr) => {{
        let body = Body::Text(|_params, operands| {
            let &[Datum::Lane($x)] = operands else { return None };
            $(let $data = _params.checked::<$kind>();)?
            $result
        });
        Kernel::new(body, |_params, count| {
            (count == 1 $(&& _params.get::<$kind>().is_some())?).then_some(1)
        })
        .gives(a_text)
    }};
}

kernels! { STRINGS:
    /// `str.title`, for letters whose title case is their upper case.
    TITLE = of_text!(|it| text(title(it))).gives(a_text);
    /// `str.lstrip` with some letters.
    STRIP_START = of_text!(letters: String, |it| {
        text(it.trim_start_matches(|letter| letters.contains(letter)).to_owned())
    })
    .gives(a_text);
    /// `str.rstrip` with some letters.
    STRIP_END = of_text!(letters: String, |it| {
        text(it.trim_end_matches(|letter| letters.contains(letter)).to_owned())
    })
    .gives(a_text);
    /// `text[start:stop]`.
    SLICE = of_text!(span: Span, |it| text(span.of(it).to_owned())).gives(a_text);
    /// `len(text)`.
    LENGTH = of_text!(|it| Some(Datum::Lane(it.chars().count() as f64)));
    /// `str.find`.
    FIND = of_text!(part: String, |it| {
        Some(Datum::Lane(it.find(&**part).map_or(-1.0, |at| it[..at].chars().count() as f64)))
    });
    /// One item of `str.split` or `str.rsplit`, or NULL if there are too few.
    PART = of_text!(split: Split, |it| {
        let parts = split.of(it);
        let position = if split.item < 0 { split.item + parts.len() as i64 } else { split.item };
        text((*parts.get(usize::try_from(position).ok()?)?).to_owned())
    })
    .gives(a_text);
    /// The number of those items.
    PART_COUNT = of_text!(split: Split, |it| Some(Datum::Lane(split.of(it).len() as f64)));
    /// `str.translate`.
    TRANSLATE = of_text!(table: Letters, |it| {
        let mut made = String::new();
        for letter in it.chars() {
            match table.0.get(&letter) {
                Some(other) => made.push_str(other),
                None => made.push(letter),
            }
            may_grow(it, &made)?;
        }
        text(made)
    })
    .gives(a_text);
    /// `a + b`.
    JOIN = of_two!(|a, b| {
        let is_short = a.len() + b.len() <= MOST_GROWN_BYTES;
        is_short.then(|| Datum::Text([&**a, &**b].concat().into()))
    })
    .gives(a_text);
    /// `a < b`.
    PRECEDES = of_two!(|a, b| Some(Datum::Lane(f64::from(a < b)))).gives(truth);
    /// `b in a`.
    CONTAINS = of_two!(|a, b| Some(Datum::Lane(f64::from(a.contains(&**b))))).gives(truth);
    /// The text at a position of a list, or NULL if there is none.
    PICK = of_number!(list: Choices, |at| text(list.0.get(at as usize).filter(|_| at >= 0.0)?.clone()));
    /// `str` of an integer.
    SPELL_INTEGER = of_number!(|x| text((x as i64).to_string()));
    /// `str` of a float.
    SPELL_FLOAT = of_number!(|x| text(spell(x)));
    /// A trainer's hash of a text.
    HASH = of_text!(hash: TextHash, |it| Some(Datum::Lane(hash.0(it.as_bytes()).into())));
}

pub(super) fn a_text(_: Site<'_>) -> Option<Type> {
    Some(Type::Text)
}

/// Whether what is being made of a text is still short enough.
pub(super) fn may_grow(given: &str, made: &str) -> Option<()> {
    (made.len() <= given.len().max(MOST_GROWN_BYTES)).then_some(())
}

/// The start and the stop of a slice. A negative one counts from the end.
#[derive(Clone, Copy, Debug)]
pub struct Span(pub i64, pub i64);

/// How a text is split, and which item is wanted.
#[derive(Clone, Debug)]
pub struct Split {
    /// Empty for runs of white space.
    pub separator: String,
    /// The most cuts.
    pub cuts: usize,
    /// Whether those are counted from the end.
    pub from_end: bool,
    /// A negative one counts from the end.
    pub item: i64,
}

/// What some letters become.
#[derive(Clone, Debug)]
pub struct Letters(pub HashMap<char, String>);

/// Some texts.
#[derive(Clone, Debug)]
pub struct Choices(pub Vec<String>);

/// A hash function.
#[derive(Clone, Copy, Debug)]
pub struct TextHash(pub fn(&[u8]) -> u32);

impl Span {
    fn of(self, text: &str) -> &str {
        let place = |position: i64| {
            let (mut starts, steps) = (text.char_indices().map(|it| it.0), position.unsigned_abs());
            match position < 0 {
                true => starts.nth_back(steps as usize - 1).unwrap_or(0),
                false => starts.nth(steps as usize).unwrap_or(text.len()),
            }
        };
        text.get(place(self.0)..place(self.1)).unwrap_or_default()
    }
}

impl Split {
    fn of<'a>(&self, text: &'a str) -> Vec<&'a str> {
        let (most, separator) = (self.cuts.saturating_add(1), &*self.separator);
        let mut parts: Vec<_> = match (separator, self.from_end) {
            ("", _) => self.words(text),
            (_, false) => text.splitn(most, separator).collect(),
            (_, true) => text.rsplitn(most, separator).collect(),
        };
        if self.from_end {
            parts.reverse();
        }
        parts
    }

    /// The words in the order in which they are cut off, and then the rest.
    fn words<'a>(&self, mut rest: &'a str) -> Vec<&'a str> {
        let mut words = Vec::new();
        loop {
            let cut;
            (rest, cut) = match self.from_end {
                true => {
                    let rest = rest.trim_end_matches(is_space);
                    (rest, rest.rsplit_once(is_space).map(|(rest, word)| (word, rest)))
                }
                false => {
                    let rest = rest.trim_start_matches(is_space);
                    (rest, rest.split_once(is_space))
                }
            };
            let Some((word, others)) = cut.filter(|_| words.len() < self.cuts) else {
                words.extend((!rest.is_empty()).then_some(rest));
                return words;
            };
            words.push(word);
            rest = others;
        }
    }
}

fn title(text: &str) -> String {
    let (mut made, mut is_inside) = (String::new(), false);
    for letter in text.chars() {
        match is_inside {
            true => made.extend(letter.to_lowercase()),
            false => made.extend(letter.to_uppercase()),
        }
        is_inside = letter.is_lowercase() || letter.is_uppercase();
    }
    made
}

/// Python gives an exponent a sign and two digits. Otherwise it prints a float as Rust does.
fn spell(x: f64) -> String {
    let text = format!("{x:?}");
    match text.split_once('e').and_then(|(digits, it)| Some((digits, it.parse::<i32>().ok()?))) {
        Some((digits, exponent)) => format!("{digits}e{exponent:+03}"),
        None => text,
    }
}

impl Data for Span {
    fn size(&self) -> usize {
        2
    }
}

impl Data for Split {
    fn size(&self) -> usize {
        6 + self.separator.size()
    }
}

impl Data for Letters {
    fn size(&self) -> usize {
        self.0.values().map(|it| 6 + it.size()).sum()
    }
}

impl Data for Choices {
    fn size(&self) -> usize {
        self.0.iter().map(|it| 4 + it.size()).sum()
    }
}

impl Data for TextHash {
    fn size(&self) -> usize {
        1
    }
}
