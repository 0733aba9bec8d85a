//! Binds the keys of a MAP to a model's inputs, row by row.

use foldhash::HashMap;
use once_cell::race::OnceBox;

use crate::error::{Error, Result, quote};
use crate::input::{Value, bind_by_name, fold_name, list_names};
use crate::scorer::Scorer;

/// In a shorter word, another letter more likely makes another name, as in `grade_a` and `grade_b`.
const FEWEST_LETTERS_FOR_A_TYPO: usize = 4;

pub struct Keys {
    names: Vec<String>,
    /// The inputs by their exact names, and by their folded ones.
    places: HashMap<Box<[u8]>, usize>,
    /// The inputs by each of their [`outlines`]. Only a row with a spare key and a gap needs them.
    by_outline: OnceBox<HashMap<String, Vec<usize>>>,
}

impl Keys {
    pub fn new(scorer: &Scorer) -> Result<Self> {
        let schema = scorer.model().schema();
        let names: Vec<String> = schema.input_names().map(str::to_owned).collect();
        bind_by_name(schema, &names)?;
        let mut places = HashMap::default();
        for (input, name) in names.iter().enumerate() {
            // A spelling that fits two features is neither's.
            let key = fold_name(name).into_bytes().into();
            places.entry(key).and_modify(|it| *it = usize::MAX).or_insert(input);
        }
        places.extend(names.iter().enumerate().map(|(at, name)| (name.as_bytes().into(), at)));
        Ok(Self { names, places, by_outline: OnceBox::new() })
    }

    /// The value of each input, from a map's keys and values in turn.
    pub fn values<'v>(&self, items: &[Value<'v>]) -> Result<Vec<Value<'v>>> {
        let (mut values, mut spare) = (vec![None; self.names.len()], Vec::new());
        for [key, value] in items.as_chunks().0 {
            let (Value::Text(text) | Value::Padded(text)) = *key else { continue };
            let folded = || self.places.get(fold_name(&key.to_text()).as_bytes());
            let Some(&input) = self.places.get(text).or_else(folded) else {
                spare.push(text);
                continue;
            };
            if values.get_mut(input).is_none_or(|place| place.replace(*value).is_some()) {
                let fault = "fits several features, or the same one as another key";
                return Err(Error::Value(format!("the key {} {fault}", quote(text))));
            }
        }
        if !spare.is_empty() && values.iter().any(Option::is_none) {
            self.check_spare(&spare, &values)?;
        }
        Ok(values.into_iter().map(|value| value.unwrap_or(Value::Null)).collect())
    }

    /// Refuses spare keys that were likely meant for the inputs that have no value.
    fn check_spare(&self, keys: &[&[u8]], values: &[Option<Value<'_>>]) -> Result<()> {
        let by_outline = self.by_outline.get_or_init(|| {
            let mut inputs = HashMap::<_, Vec<_>>::default();
            for (input, name) in self.names.iter().enumerate() {
                outlines(name).into_iter().for_each(|it| inputs.entry(it).or_default().push(input));
            }
            Box::new(inputs)
        });
        for key in keys {
            let outlines = outlines(&String::from_utf8_lossy(key));
            let mut alike = outlines.iter().filter_map(|it| by_outline.get(it)).flatten();
            if let Some(&input) = alike.find(|&&input| values[input].is_none()) {
                return Err(Error::Value(format!(
                    "the MAP lacks the feature {}, but has the key {}; correct the key or, if it \
                     means something else, drop it or give the feature as NULL",
                    quote(&self.names[input]),
                    quote(key),
                )));
            }
        }
        if values.iter().all(Option::is_none) {
            return Err(Error::Value(format!(
                "no key of the MAP is a feature, and its first is {}; correct the keys or, if all \
                 features are missing, pass NULL. The model's columns are: {}",
                quote(keys[0]),
                list_names(self.names.iter().map(String::as_str)),
            )));
        }
        Ok(())
    }
}

/// A name's letters and digits, and the same without each letter of its longer words. Two names
/// share one of these if they differ in punctuation, or by a letter that is added, changed or moved.
fn outlines(name: &str) -> Vec<String> {
    let name = name.to_lowercase();
    let letters: Vec<char> = name.chars().collect();
    let without = |skipped: usize| -> String {
        let kept = letters.iter().enumerate().filter(|&(at, _)| at != skipped);
        kept.map(|(_, letter)| letter).filter(|it| it.is_alphanumeric()).collect()
    };
    let (mut outlines, mut start) = (vec![without(usize::MAX)], 0);
    for word in letters.split(|it| !it.is_alphabetic()) {
        if word.len() >= FEWEST_LETTERS_FOR_A_TYPO {
            outlines.extend((start..start + word.len()).map(without));
        }
        start += word.len() + 1;
    }
    outlines
}

#[cfg(test)]
mod tests {
    use super::*;

    fn are_alike(first: &str, second: &str) -> bool {
        outlines(first).iter().any(|it| outlines(second).contains(it))
    }

    #[test]
    fn a_typo_or_other_punctuation_makes_a_name_alike() {
        for key in ["netIncome", "net-income", "net.incme", "net_incoem", "net_incomes"] {
            assert!(are_alike("net_income", key), "{key}");
        }
        assert!(are_alike("age", "agee") && are_alike("größe", "gröse"));
    }

    #[test]
    fn another_number_or_short_word_makes_another_name() {
        for (feature, key) in [("x1", "x2"), ("f1", "f10"), ("grade_a", "grade_b"), ("min", "max")]
        {
            assert!(!are_alike(feature, key), "{key}");
        }
        assert!(!are_alike("income", "outcome"));
    }
}
