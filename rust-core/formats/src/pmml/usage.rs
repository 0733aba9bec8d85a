//! What the whole file does with each field, which decides how the field is encoded.

use foldhash::{HashMap, HashSet};
use scoredata_model::error::Result;
use scoredata_model::limits;

use super::xml::Element;

#[derive(Default)]
pub struct Usage<'a> {
    /// For each field, the values that it is compared with, each with its rank in the file.
    mentions: HashMap<&'a str, HashMap<String, usize>>,
    /// The fields that expressions read, for which no list of values is enough.
    computed_with: HashSet<&'a str>,
    count: usize,
}

impl<'a> Usage<'a> {
    pub fn of(root: Element<'a>) -> Result<Self> {
        let mut usage = Self::default();
        for element in root.subtree() {
            let field = match element.name() {
                "FieldRef" | "FieldColumnPair" => {
                    usage.computed_with.extend(element.get("field"));
                    continue;
                }
                "SimpleSetPredicate" => {
                    for item in element.child("Array")?.items()? {
                        usage.add(element.need("field")?, &item)?;
                    }
                    continue;
                }
                "SimplePredicate" => {
                    let operator = element.word("operator", "");
                    element.get("field").filter(|_| matches!(operator, "equal" | "notEqual"))
                }
                "Predictor" => {
                    for category in element.all_in("Categories", "Category") {
                        usage.add(element.need("name")?, category.need("value")?)?;
                    }
                    continue;
                }
                "BayesInput" => {
                    for pair in element.all("PairCounts") {
                        usage.add(element.need("fieldName")?, pair.need("value")?)?;
                    }
                    continue;
                }
                "NormDiscrete" => element.get("field"),
                "CategoricalPredictor" => element.get("name"),
                "PPCell" => element.get("predictorName"),
                _ => None,
            };
            if let Some((field, value)) = field.zip(field.and_then(|_| element.get("value"))) {
                usage.add(field, value)?;
            }
        }
        Ok(usage)
    }

    /// The values that a field is compared with, in the file's order.
    pub fn mentions(&self, field: &str) -> Vec<&str> {
        let mut all: Vec<_> = self.mentions.get(field).into_iter().flatten().collect();
        all.sort_unstable_by_key(|it| it.1);
        all.into_iter().map(|it| it.0.as_str()).collect()
    }

    pub fn is_computed_with(&self, field: &str) -> bool {
        self.computed_with.contains(field)
    }

    fn add(&mut self, field: &'a str, value: &str) -> Result<()> {
        let values = self.mentions.entry(field).or_default();
        if !values.contains_key(value) {
            self.count = limits::LEVEL_NAMES.check(self.count + 1)?;
            values.insert(value.to_owned(), self.count);
        }
        Ok(())
    }
}
