//! `model.ini`: a model's settings and columns, and the files of levels that it points to.

use std::str::FromStr;

use foldhash::HashMap;

use super::super::columns::{Encoding, Field};
use super::archive::{Archive, MANIFEST};
use scoredata_model::error::{Error, Result, quote};
use scoredata_model::limits;

pub struct Manifest {
    /// Where the model's files lie. Only the members of an ensemble have a folder.
    folder: String,
    settings: HashMap<String, String>,
    /// The features; then any of the weights, the offset and the fold; then any response.
    columns: Vec<String>,
    /// The number of levels and the file's name, for each column that is a category.
    domains: HashMap<usize, (usize, String)>,
}

impl Manifest {
    pub fn read(archive: &mut Archive, folder: &str) -> Result<Self> {
        let mut manifest = Self {
            folder: folder.to_owned(),
            settings: HashMap::default(),
            columns: Vec::new(),
            domains: HashMap::default(),
        };
        let lines = archive.lines(&manifest.path(MANIFEST))?;
        let mut lines = lines.iter().map(|line| line.trim_ascii()).zip(1..);
        let mut section = "";
        while let Some((line, number)) = lines.next() {
            let unreadable = || Error::malformed(format!("line {number} of {MANIFEST} is unclear"));
            match (section, line) {
                _ if line.is_empty() || line.starts_with('#') => {}
                (_, "[info]" | "[domains]") => section = line,
                (_, "[columns]") => {
                    // A name may look like a comment or a heading, so the lines are counted.
                    let count = limits::FEATURES.check(manifest.get("n_columns")?)?;
                    manifest.columns = lines.by_ref().take(count).map(|it| it.0.into()).collect();
                    section = line;
                }
                ("[info]", _) => {
                    let (key, value) = line.split_once('=').ok_or_else(unreadable)?;
                    manifest.settings.insert(key.trim_ascii().into(), value.trim_ascii().into());
                    limits::FEATURES.check(manifest.settings.len())?;
                }
                ("[domains]", _) => {
                    let (column, domain) = domain_entry(line).ok_or_else(unreadable)?;
                    manifest.domains.insert(limits::FEATURES.check(column)?, domain);
                }
                _ => return Err(unreadable()),
            }
        }
        Ok(manifest)
    }

    /// The path in the archive of one of the model's files.
    pub fn path(&self, name: &str) -> String {
        format!("{}{name}", self.folder)
    }

    /// A setting as it is written, unless it is absent or `null`.
    pub fn text(&self, key: &str) -> Option<&str> {
        self.settings.get(key).map(String::as_str).filter(|&value| value != "null")
    }

    /// Whether a setting is written, be it as `null`.
    pub fn mentions(&self, key: &str) -> bool {
        self.settings.contains_key(key)
    }

    pub fn optional<T: FromStr>(&self, key: &str) -> Result<Option<T>> {
        self.text(key).map(|text| text.parse().map_err(|_| bad_setting(key))).transpose()
    }

    pub fn get<T: FromStr>(&self, key: &str) -> Result<T> {
        self.optional(key)?.ok_or_else(|| bad_setting(key))
    }

    /// A switch, which is off unless it is set.
    pub fn flag(&self, key: &str) -> Result<bool> {
        Ok(self.optional(key)?.unwrap_or(false))
    }

    pub fn list<T: FromStr>(&self, key: &str) -> Result<Option<Vec<T>>> {
        let parse = |text: &str| {
            let items = text.strip_prefix('[')?.strip_suffix(']')?.split_terminator(',');
            items.map(|item| item.trim_ascii().parse().ok()).collect::<Option<_>>()
        };
        let Some(text) = self.text(key) else { return Ok(None) };
        limits::LEVEL_NAMES.check(memchr::memchr_iter(b',', text.as_bytes()).count())?;
        parse(text).map(Some).ok_or_else(|| bad_setting(key))
    }

    /// H2O's short name for the algorithm. The first releases wrote only the long one.
    pub fn algorithm(&self) -> Result<&str> {
        let long = self.text("algorithm").map(|name| match name {
            "Gradient Boosting Method" | "Gradient Boosting Machine" => "gbm",
            "Distributed Random Forest" => "drf",
            other => other,
        });
        self.text("algo").or(long).ok_or_else(|| bad_setting("algo"))
    }

    /// The format's version, in hundredths. One past `newest` is refused.
    pub fn version(&self, newest: u32) -> Result<u32> {
        let version = (self.get::<f64>("mojo_version")? * 100.0).round() as u32;
        if version < 100 {
            return Err(bad_setting("mojo_version"));
        }
        if version > newest {
            let spelled = |version: u32| format!("{}.{:02}", version / 100, version % 100);
            return Err(Error::unsupported(
                format_args!("MOJO version {}, newer than {},", spelled(version), spelled(newest)),
                "upgrade scoredata, or export the model from H2O 3.46",
            ));
        }
        if self.text("endianness").is_some_and(|order| order != "LITTLE_ENDIAN") {
            let advice = "train and export the model on x86-64 or ARM";
            return Err(Error::unsupported("a big-endian MOJO", advice));
        }
        Ok(version)
    }

    /// The number of classes, which is 1 unless the model is a classifier.
    pub fn classes(&self) -> Result<usize> {
        limits::CLASSES.check(self.get("n_classes")?)
    }

    /// The columns that the model reads.
    pub fn fields(&self, archive: &mut Archive) -> Result<Vec<Field>> {
        let names = self.columns.get(..self.get("n_features")?);
        let field = |(name, column): (&String, usize)| {
            Ok(Field { name: name.clone(), domain: self.domain(archive, column)? })
        };
        names.ok_or_else(|| bad_setting("n_features"))?.iter().zip(0..).map(field).collect()
    }

    /// The names of the weights, the offset and the fold, as far as the model has them.
    pub fn special_columns(&self) -> Result<&[String]> {
        let end = self.columns.len().saturating_sub(usize::from(self.flag("supervised")?));
        Ok(self.columns.get(self.get("n_features")?..end).unwrap_or_default())
    }

    /// The levels of the response. It is the last column, if the model has one.
    pub fn response_domain(&self, archive: &mut Archive) -> Result<Option<Vec<String>>> {
        match self.columns.len() {
            count if count > self.get("n_features")? => self.domain(archive, count - 1),
            _ => Ok(None),
        }
    }

    /// The encoding of categories, unless the trees read them as they are.
    pub fn encoding(&self, archive: &mut Archive) -> Result<Option<Encoding>> {
        let name = match self.text("_genmodel_encoding") {
            None | Some("AUTO" | "Enum" | "SortByResponse") => return Ok(None),
            Some(name) => name.to_owned(),
        };
        let mut names = self.names(archive, "_orig_names", self.get("_n_orig_names")?, true)?;
        let not_features = self.columns.len().saturating_sub(self.get("n_features")?);
        names.truncate(limits::FEATURES.check(names.len())?.saturating_sub(not_features));
        let field = |(name, column): (String, usize)| {
            let count = self.get(&format!("_m_orig_domain_values_{column}"))?;
            let file = format!("_orig_domain_values_{column}");
            let domain =
                (count > 0).then(|| self.names(archive, &file, count, true)).transpose()?;
            Ok(Field { name, domain })
        };
        let originals = names.into_iter().zip(0..).map(field).collect::<Result<_>>()?;
        let projection = self.list("_orig_projection_array")?.unwrap_or_default();
        Ok(Some(Encoding { name, originals, projection }))
    }

    fn domain(&self, archive: &mut Archive, column: usize) -> Result<Option<Vec<String>>> {
        let read = |(count, file): &(usize, String)| {
            let is_escaped = self.flag("escape_domain_values")?;
            self.names(archive, &format!("domains/{file}"), *count, is_escaped)
        };
        self.domains.get(&column).map(read).transpose()
    }

    fn names(
        &self,
        archive: &mut Archive,
        file: &str,
        count: usize,
        is_escaped: bool,
    ) -> Result<Vec<String>> {
        let mut names = archive.lines(&self.path(file))?;
        if names.len() != count {
            return Err(Error::malformed(format!("{} does not hold {count} names", quote(file))));
        }
        for name in names.iter_mut().filter(|name| is_escaped && name.contains('\\')) {
            *name = unescape(name);
        }
        Ok(names)
    }
}

pub fn bad_setting(key: &str) -> Error {
    Error::malformed(format!("{key} in {MANIFEST} is absent or wrong"))
}

/// A line such as `3: 70 d001.txt`.
fn domain_entry(line: &str) -> Option<(usize, (usize, String))> {
    let (column, rest) = line.split_once(':')?;
    let (count, file) = rest.trim_ascii().split_once(' ')?;
    Some((column.parse().ok()?, (count.parse().ok()?, file.to_owned())))
}

fn unescape(name: &str) -> String {
    let mut letters = name.chars();
    let next = || match letters.next()? {
        '\\' => letters.next().map(|escaped| match escaped {
            'n' => '\n',
            'r' => '\r',
            other => other,
        }),
        plain => Some(plain),
    };
    std::iter::from_fn(next).collect()
}
