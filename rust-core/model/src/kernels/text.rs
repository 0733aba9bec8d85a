//! Kernels of text. Each runs once for each distinct text that a thread meets.

use foldhash::HashMap;

use super::kernel::{Body, Data, Datum, Kernel};
use crate::lane::Type;

/// A kernel of one text, whose result is NULL where the closure gives `None`.
macro_rules! of_text {
    ($($data:ident: $kind:ty,)? |$text:ident| $result:expr) => {{
        use $crate::kernels::kernel::{Body, Datum, Kernel};
        let body = Body::Text(|_params, operands| {
            let [Datum::Text($text)] = operands else { return None };
            $(let $data = _params.checked::<$kind>();)?
            $result
        });
        Kernel::new(body, |_params, count| {
            (count == 1 $(&& _params.get::<$kind>().is_some())?).then_some(1)
        })
        .takes(|types| types == [$crate::lane::Type::Text])
    }};
}
pub(super) use of_text;

kernels! { TEXTS:
    /// A constant text.
    TEXT = Kernel::new(
        Body::Text(|params, _| text(params.checked::<String>().clone())),
        |params, count| params.get::<String>().filter(|_| count == 0).map(|_| 1),
    )
    .gives(|_| Some(Type::Text));
    /// In lower case, as by Python's `str.lower`.
    LOWER = of_text!(|it| text(it.to_lowercase())).gives(|_| Some(Type::Text));
    /// In upper case.
    UPPER = of_text!(|it| text(it.to_uppercase())).gives(|_| Some(Type::Text));
    /// Without outer white space, as by Python's `str.strip`.
    STRIP = of_text!(|it| text(it.trim_matches(is_space).to_owned())).gives(|_| Some(Type::Text));
    /// The number that a text spells between white space, or NULL if it spells none.
    PARSE_NUMBER = of_text!(|it| it.trim_matches(is_space).parse().ok().map(Datum::Lane));
    /// The position of a text among some, or their count if it is none of them.
    LOOKUP = of_text!(known: KnownTexts, |it| {
        Some(Datum::Lane(*known.positions.get(&**it).unwrap_or(&known.count) as f64))
    })
    .gives(|site| Some(Type::Code(site.params.get::<KnownTexts>()?.count + 1)));
}

/// The texts that are a category's levels.
#[derive(Clone, Debug)]
pub struct KnownTexts {
    positions: HashMap<Box<str>, usize>,
    count: usize,
}

impl KnownTexts {
    /// Of two equal texts, the later one counts.
    pub fn new(texts: &[impl AsRef<str>]) -> Self {
        let positions = texts.iter().map(|text| text.as_ref().into()).zip(0..).collect();
        Self { positions, count: texts.len() }
    }
}

impl Data for KnownTexts {
    fn size(&self) -> usize {
        self.positions.keys().map(|text| 6 + text.len() / 8).sum()
    }
}

impl Data for String {
    fn size(&self) -> usize {
        self.len() / 8
    }
}

pub(super) fn text(text: String) -> Option<Datum<'static>> {
    Some(Datum::Text(text.into()))
}

/// Python also takes ASCII's four separators for white space.
pub(super) fn is_space(letter: char) -> bool {
    letter.is_whitespace() || ('\x1c'..='\x1f').contains(&letter)
}
