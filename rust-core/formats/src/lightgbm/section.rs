//! LightGBM's text: sections of `key=value` lines, whose values are lists with spaces between.

use std::str::FromStr;

use scoredata_model::error::{Error, Result};
use scoredata_model::limits;

const TREE_MARK: &str = "\nTree=";
/// In release 2.1 only the next part shows where the trees end.
const END_MARKS: [&str; 2] = ["\nend of trees", "\nfeature importances:"];
/// More than the header or a tree has; LightGBM itself reads only the first lines of a tree.
const MOST_LINES: usize = 64;

/// The three parts of a file.
pub(super) struct Parts<'a> {
    pub header: &'a str,
    pub trees: Vec<&'a str>,
    /// Importances, training parameters and pandas' categories.
    pub tail: &'a str,
}

impl<'a> Parts<'a> {
    pub fn of(text: &'a str) -> Result<Self> {
        let end =
            END_MARKS.iter().find_map(|it| memchr::memmem::find(text.as_bytes(), it.as_bytes()));
        let end = end.ok_or_else(|| Error::malformed("it is cut short before 'end of trees'"))?;
        let (mut sections, mut start) = (Vec::new(), 0);
        for next in memchr::memmem::find_iter(&text.as_bytes()[..end], TREE_MARK).chain([end]) {
            limits::TREES.check(sections.len())?;
            sections.push(&text[start..next]);
            start = next;
        }
        Ok(Self { header: sections.remove(0), trees: sections, tail: &text[end..] })
    }
}

/// The header, or one tree.
pub(super) struct Section<'a>(Vec<(&'a str, &'a str)>);

impl<'a> Section<'a> {
    pub fn new(text: &'a str) -> Result<Self> {
        let mut entries = Vec::new();
        for line in text.lines().map(str::trim_ascii).filter(|line| !line.is_empty()) {
            limits::LINE_BYTES.check(line.len())?;
            if entries.len() == MOST_LINES {
                return Err(Error::malformed("a section has too many lines"));
            }
            entries.push(line.split_once('=').unwrap_or((line, "")));
        }
        Ok(Self(entries))
    }

    pub fn get(&self, key: &str) -> Option<&'a str> {
        self.0.iter().find(|(name, _)| *name == key).map(|&(_, value)| value)
    }

    pub fn count(&self, key: &str) -> Result<usize> {
        Ok(self.list(key, 1)?[0])
    }

    /// The items under `key`, of which there must be `count`.
    pub fn words(&self, key: &str, count: usize) -> Result<Vec<&'a str>> {
        self.items(key, count, Some)
    }

    /// The numbers under `key`, of which there must be `count`.
    pub fn list<T: FromStr>(&self, key: &str, count: usize) -> Result<Vec<T>> {
        self.items(key, count, |word| word.parse().ok())
    }

    fn items<T>(
        &self,
        key: &str,
        count: usize,
        parse: impl Fn(&'a str) -> Option<T>,
    ) -> Result<Vec<T>> {
        let words = self.get(key).unwrap_or("").split([' ']).filter(|word| !word.is_empty());
        let items: Option<Vec<T>> = words.take(count.saturating_add(1)).map(parse).collect();
        items.filter(|items| items.len() == count).ok_or_else(|| {
            let noun = if count == 1 { "value" } else { "values" };
            Error::malformed(format!("the line {key} should hold {count} valid {noun}"))
        })
    }
}

/// The rest of the last line of `tail` that opens with `start`.
pub(super) fn line_after<'a>(tail: &'a str, start: &str) -> Option<&'a str> {
    let at = memchr::memmem::rfind(tail.as_bytes(), start.as_bytes())?;
    tail[at + start.len()..].lines().next()
}
