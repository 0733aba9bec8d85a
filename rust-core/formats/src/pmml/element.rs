//! An element's children and attributes, as PMML types them.

use scoredata_model::error::{Error, Result, quote, shorten};

use super::xml::{Element, refuse};

/// No longer text is a number, which bounds the cost of reading one again.
const MOST_DIGITS: usize = 400;

/// A number as XML Schema spells it.
pub fn number(text: &str) -> Option<f64> {
    fast_float2::parse((text.len() <= MOST_DIGITS).then(|| text.trim_ascii())?).ok()
}

impl<'a> Element<'a> {
    /// The children of this name.
    pub fn all(self, name: &'static str) -> impl Iterator<Item = Self> + Clone {
        self.children().filter(move |child| child.name() == name)
    }

    /// The children of one name inside those of another.
    pub fn all_in(self, list: &'static str, name: &'static str) -> impl Iterator<Item = Self> {
        self.all(list).flat_map(move |list| list.all(name))
    }

    pub fn child(self, name: &'static str) -> Result<Self> {
        self.all(name).next().ok_or_else(|| self.lacks(name))
    }

    pub fn first_child(self) -> Result<Self> {
        self.children().next().ok_or_else(|| self.lacks("content"))
    }

    /// Refuses a child of any other name.
    pub fn allow_only(self, names: &[&str]) -> Result<()> {
        let unknown = self.children().find(|child| !names.contains(&child.name()));
        unknown.map_or(Ok(()), |child| Err(child.refused()))
    }

    pub fn get(self, attribute: &str) -> Option<&'a str> {
        self.attributes().find(|it| it.0 == attribute).map(|it| it.1)
    }

    pub fn need(self, attribute: &str) -> Result<&'a str> {
        self.get(attribute).ok_or_else(|| self.lacks(attribute))
    }

    /// One of the standard's words. A vendor's `x-` marks one that a later version took up.
    pub fn word(self, attribute: &str, default: &'a str) -> &'a str {
        self.get(attribute).map_or(default, |word| word.strip_prefix("x-").unwrap_or(word))
    }

    pub fn flag(self, attribute: &str, default: bool) -> bool {
        self.get(attribute).map_or(default, |it| matches!(it.trim_ascii(), "true" | "1"))
    }

    pub fn number(self, attribute: &str) -> Result<Option<f64>> {
        let parse = |text| number(text).ok_or_else(|| self.damaged(attribute));
        self.get(attribute).map(parse).transpose()
    }

    pub fn number_or(self, attribute: &str, default: f64) -> Result<f64> {
        Ok(self.number(attribute)?.unwrap_or(default))
    }

    pub fn need_number(self, attribute: &str) -> Result<f64> {
        self.number(attribute)?.ok_or_else(|| self.lacks(attribute))
    }

    /// The items of an `Array`, which white space parts unless they are in quotation marks.
    pub fn items(self) -> Result<Vec<String>> {
        let (mut items, mut rest) = (Vec::new(), self.text().trim_ascii_start());
        while !rest.is_empty() {
            scoredata_model::limits::LEVEL_NAMES.check(items.len())?;
            let (item, after) = match rest.strip_prefix('"') {
                Some(quoted) => {
                    let mut marks = quoted.match_indices('"').map(|it| it.0);
                    let end = marks.find(|&at| !quoted[..at].ends_with('\\'));
                    let end = end.ok_or_else(|| self.lacks("closing quotation mark"))?;
                    (quoted[..end].replace("\\\"", "\""), &quoted[end + 1..])
                }
                None => {
                    let parts = rest.split_once(|it: char| it.is_ascii_whitespace());
                    parts.map_or((rest.to_owned(), ""), |(item, after)| (item.to_owned(), after))
                }
            };
            items.push(item);
            rest = after.trim_ascii_start();
        }
        // Some writers count too many. Too few shows an item with a space in it.
        match self.number("n")? {
            Some(count) if count < items.len() as f64 => Err(self.damaged("n")),
            _ => Ok(items),
        }
    }

    /// The text of one column, in a row of an `InlineTable`.
    pub fn cell(self, column: &str) -> Option<&'a str> {
        let name = column.rsplit(':').next()?;
        self.children().find(|cell| cell.name() == name).map(Self::text)
    }

    /// The `MiningField`s that a model predicts.
    pub fn targets(self) -> impl Iterator<Item = Self> {
        let fields = self.all_in("MiningSchema", "MiningField");
        fields.filter(|it| matches!(it.get("usageType"), Some("target" | "predicted")))
    }

    /// The `MiningField`s that a model reads.
    pub fn inputs(self) -> impl Iterator<Item = Self> {
        let fields = self.all_in("MiningSchema", "MiningField");
        fields.filter(|it| it.word("usageType", "active") == "active")
    }

    pub fn lacks(self, what: &str) -> Error {
        Error::malformed(format!("an element {} has no {what}", shorten(self.name())))
    }

    /// The error for an attribute whose value makes no sense.
    pub fn damaged(self, attribute: &str) -> Error {
        Error::malformed(format!("{} does not fit", self.describe(attribute)))
    }

    pub fn refused(self) -> Error {
        refuse(format_args!("the element {}", quote(self.name())))
    }

    /// The refusal of an attribute's value.
    pub fn refused_for(self, attribute: &str) -> Error {
        refuse(self.describe(attribute))
    }

    fn describe(self, attribute: &str) -> String {
        let value = quote(self.get(attribute).unwrap_or_default());
        format!("{} with {attribute}={value}", shorten(self.name()))
    }
}
