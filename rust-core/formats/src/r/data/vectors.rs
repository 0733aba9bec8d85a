//! The numbers, texts and bytes in vectors.

use std::borrow::Cow;

use scoredata_model::error::{Error, Result};
use scoredata_model::limits;

use super::kind;
use super::object::Object;

/// A vector of logicals, integers or doubles, in which NA is NaN.
#[derive(Clone, Copy)]
pub enum Numbers<'a> {
    Integers(&'a [[u8; 4]]),
    Doubles(&'a [[u8; 8]]),
    Sequence { count: usize, first: f64, step: f64 },
}

impl<'a> Numbers<'a> {
    pub fn len(self) -> usize {
        match self {
            Self::Integers(all) => all.len(),
            Self::Doubles(all) => all.len(),
            Self::Sequence { count, .. } => count,
        }
    }

    pub fn at(self, place: usize) -> Result<f64> {
        let number = match self {
            Self::Integers(all) => all.get(place).map(|&it| match i32::from_be_bytes(it) {
                i32::MIN => f64::NAN,
                whole => whole.into(),
            }),
            Self::Doubles(all) => all.get(place).map(|&it| f64::from_be_bytes(it)),
            Self::Sequence { count, first, step } => {
                (place < count).then_some(first + step * place as f64)
            }
        };
        // R's NA has bits of its own, which would set it apart from a missing value.
        let plain = |it: f64| if it.is_nan() { f64::NAN } else { it };
        number.map(plain).ok_or_else(|| Error::malformed("one of its vectors is too short"))
    }

    /// A count, or a position that starts at `first` and is wanted from 0.
    pub fn index(self, place: usize, first: u8) -> Result<usize> {
        match self.at(place)? - f64::from(first) {
            it if it as u32 as f64 == it => Ok(it as usize),
            _ => Err(Error::malformed("one of its counts or positions is out of range")),
        }
    }

    pub fn iter(self) -> impl Iterator<Item = f64> + use<'a> {
        (0..self.len()).filter_map(move |place| self.at(place).ok())
    }
}

impl<'a> Object<'a> {
    fn stored<const WIDTH: usize>(self) -> &'a [[u8; WIDTH]] {
        self.heap.file[self.node.start as usize..][..self.node.len as usize * WIDTH].as_chunks().0
    }

    pub fn is_logical(self) -> bool {
        self.node.kind == kind::LOGICALS
    }

    pub fn is_text(self) -> bool {
        self.node.kind == kind::TEXTS
            || self.alternative().is_some_and(|it| it.0 == "deferred_string")
    }

    pub fn numbers(self) -> Result<Numbers<'a>> {
        match (self.node.kind, self.alternative()) {
            (kind::LOGICALS | kind::INTEGERS, _) => Ok(Numbers::Integers(self.stored())),
            (kind::DOUBLES, _) => Ok(Numbers::Doubles(self.stored())),
            (_, Some((class, state)))
                if class.starts_with("compact_") && state.node.kind == kind::DOUBLES =>
            {
                let state = Numbers::Doubles(state.stored());
                let count = limits::FEATURES.check(state.index(0, 0)?)?;
                self.heap.charge(count)?;
                Ok(Numbers::Sequence { count, first: state.at(1)?, step: state.at(2)? })
            }
            _ => Err(self.is_not("a vector of numbers")),
        }
    }

    /// The only number of a vector.
    pub fn number(self) -> Result<f64> {
        let all = self.numbers()?;
        if all.len() == 1 { all.at(0) } else { Err(self.is_not("one number")) }
    }

    pub fn count(self) -> Result<usize> {
        self.number().and_then(|_| self.numbers()?.index(0, 0))
    }

    /// Whether a part is there, and is TRUE.
    pub fn flag(self, name: &'static str) -> bool {
        self.get(name).is_some_and(|it| it.number() == Ok(1.0))
    }

    /// The numbers of a named vector, or of a named list of single numbers.
    pub fn named_numbers(self) -> Result<Vec<(String, f64)>> {
        let numbers: Vec<f64> = match self.is_list() {
            true => self.items()?.into_iter().map(Self::number).collect::<Result<_>>()?,
            false => self.numbers()?.iter().take(limits::FEATURES.most + 1).collect(),
        };
        let names = self.names()?;
        if names.len() != limits::FEATURES.check(numbers.len())? {
            return Err(self.is_not("named"));
        }
        Ok(names.into_iter().zip(numbers).collect())
    }

    /// The values of a matrix by column, and the numbers of its rows and columns.
    pub fn matrix(self) -> Result<(Numbers<'a>, [usize; 2])> {
        let (values, sizes) = (self.numbers()?, self.slot("dim")?.numbers()?);
        let [rows, columns] = [sizes.index(0, 0)?, sizes.index(1, 0)?];
        match rows.checked_mul(columns) == Some(values.len()) && rows.min(columns) > 0 {
            true => Ok((values, [rows, columns])),
            false => Err(self.is_not("a matrix")),
        }
    }

    /// The names of a matrix's rows (0) or columns (1), if it has any.
    pub fn axis_names(self, axis: usize) -> Result<Option<Vec<String>>> {
        let all = self.attribute("dimnames").or_else(|| self.attribute("Dimnames"));
        all.map(|it| it.part(axis)).filter(|it| !it.is_null()).map(Self::texts).transpose()
    }

    pub(super) fn maybe_texts(self) -> Result<Vec<Option<Cow<'a, str>>>> {
        if self.node.kind == kind::TEXTS {
            self.heap.charge(limits::LEVEL_NAMES.check(self.node.len as usize)?)?;
            return Ok(self.stored_texts().collect());
        }
        // `as.character` leaves numbers as they are, until their text is needed.
        let (_, state) =
            self.alternative().filter(|_| self.is_text()).ok_or_else(|| self.is_not("text"))?;
        let (source, penalty) = (state.part(1), state.part(2).number()?);
        let are_whole = source.node.kind == kind::INTEGERS
            || source.alternative().is_some_and(|it| it.0 == "compact_intseq");
        let (numbers, penalty) = (source.numbers()?, if are_whole { f64::MAX } else { penalty });
        self.heap.charge(8 * limits::LEVEL_NAMES.check(numbers.len())?)?;
        Ok(numbers.iter().map(|it| (!it.is_nan()).then(|| spelled(it, penalty).into())).collect())
    }

    pub fn texts(self) -> Result<Vec<String>> {
        let all = self.maybe_texts()?.into_iter().map(|it| it.map(Cow::into_owned));
        all.collect::<Option<_>>().ok_or_else(|| {
            let what = "a level or name that is NA, or in an encoding that the file does not name,";
            Error::unsupported(what, "give NA a name, convert text with enc2utf8(), and fit again")
        })
    }

    /// The same, but with the empty text for NA.
    pub fn texts_or_empty(self) -> Result<Vec<String>> {
        Ok(self.maybe_texts()?.into_iter().map(|it| it.unwrap_or_default().into_owned()).collect())
    }

    /// A part that is one text, or else the empty text.
    pub fn word(self, name: &'static str) -> String {
        let all = self.get(name).and_then(|it| it.texts().ok()).filter(|it| it.len() == 1);
        all.unwrap_or_default().concat()
    }

    /// The content of a raw vector.
    pub fn bytes(self) -> Result<&'a [u8]> {
        match self.node.kind {
            kind::RAW => Ok(self.stored::<1>().as_flattened()),
            _ => Err(self.is_not("a raw vector")),
        }
    }
}

/// A number as `as.character` spells it: to 15 digits, with an exponent if that is shorter by more
/// than the option `scipen`.
fn spelled(number: f64, penalty: f64) -> String {
    let rounded: f64 = format!("{number:.14e}").parse().unwrap_or(number) + 0.0;
    let (fixed, scientific) = (rounded.to_string(), format!("{rounded:e}"));
    let Some((digits, exponent)) = scientific.split_once('e') else {
        return fixed.replace("inf", "Inf");
    };
    let scientific = format!("{digits}e{:+03}", exponent.parse().unwrap_or(0));
    if fixed.len() as f64 <= scientific.len() as f64 + penalty { fixed } else { scientific }
}

#[cfg(test)]
mod tests {
    use super::spelled;

    #[test]
    fn numbers_are_spelled_as_in_r() {
        let numbers = [0.1 + 0.2, 1e5, 123_456.0, 1e-4, 0.001, -2.5, 1.0 / 3.0, f64::INFINITY];
        let texts =
            ["0.3", "1e+05", "123456", "1e-04", "0.001", "-2.5", "0.333333333333333", "Inf"];
        assert_eq!(numbers.map(|it| spelled(it, 0.0)), texts);
        assert_eq!(spelled(1e5, 10.0), "100000");
    }
}
