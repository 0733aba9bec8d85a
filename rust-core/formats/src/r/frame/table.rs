//! A data frame.

use foldhash::{HashMap, HashSet};
use scoredata_model::Val;
use scoredata_model::error::{Error, Result, quote};

use super::columns::Column;
use super::reader::Reader;
use crate::r::data::Object;

pub(super) const INTERCEPT: &str = "(Intercept)";

#[derive(Default)]
pub struct Frame {
    names: Vec<String>,
    columns: HashMap<String, Column>,
    /// Whether it is the user's table, in which any name that is asked for is an input.
    pub is_open: bool,
    /// The names that become inputs only if they are asked for.
    pub spare: HashSet<String>,
}

fn check_distinct(names: &[String]) -> Result<()> {
    let mut met = HashSet::default();
    names.iter().find(|name| !met.insert(*name)).map_or(Ok(()), |name| {
        let what = format_args!("a model with two columns named {}", quote(name));
        Err(Error::unsupported(what, "give each column a name of its own"))
    })
}

impl Frame {
    pub fn open() -> Self {
        Self { is_open: true, ..Self::default() }
    }

    /// A frame of just these columns.
    pub fn of(columns: Vec<(String, Column)>) -> Result<Self> {
        let names: Vec<_> = columns.iter().map(|it| it.0.clone()).collect();
        check_distinct(&names)?;
        Ok(Self { names, columns: columns.into_iter().collect(), ..Self::default() })
    }

    pub fn of_numbers(columns: Vec<(String, Val)>) -> Result<Self> {
        Self::of(columns.into_iter().map(|(name, it)| (name, Column::Number(it))).collect())
    }

    pub fn names(&self) -> &[String] {
        &self.names
    }

    pub fn has(&self, name: &str) -> bool {
        self.columns.contains_key(name)
    }

    pub fn set(&mut self, name: &str, column: Column) {
        if self.columns.insert(name.into(), column).is_none() {
            self.names.push(name.into());
        }
    }

    pub fn column(&mut self, r: &mut Reader, name: &str) -> Result<Column> {
        if !self.has(name) && (self.is_open || self.spare.contains(name)) {
            self.set(name, Column::Raw(r.input(name)?));
        }
        self.columns.get(name).cloned().ok_or_else(|| {
            let what = format_args!("the use of {}, which is no predictor here,", quote(name));
            Error::unsupported(what, "let the steps read only predictors, or give them skip = TRUE")
        })
    }

    pub fn number(&mut self, r: &mut Reader, name: &str) -> Result<Val> {
        let column = self.column(r, name)?;
        r.number(&column).map_err(|error| error.at(quote(name)))
    }

    /// Changes a column of numbers.
    pub fn change(
        &mut self,
        r: &mut Reader,
        name: &str,
        change: impl FnOnce(&mut Reader, Val) -> Result<Val>,
    ) -> Result<()> {
        let old = self.number(r, name)?;
        self.set(name, Column::Number(change(r, old)?));
        Ok(())
    }

    /// The columns of these names, which must differ.
    pub fn columns(&mut self, r: &mut Reader, names: &[String]) -> Result<Vec<Column>> {
        check_distinct(names)?;
        names.iter().map(|name| self.column(r, name)).collect()
    }

    pub fn numbers(&mut self, r: &mut Reader, names: &[String]) -> Result<Vec<Val>> {
        check_distinct(names)?;
        names.iter().map(|name| self.number(r, name)).collect()
    }

    /// A frame of just the columns of these names.
    pub fn select(&mut self, r: &mut Reader, names: Vec<String>) -> Result<Self> {
        let columns = self.columns(r, &names)?;
        Self::of(names.into_iter().zip(columns).collect())
    }

    pub fn without_intercept(mut self) -> Self {
        self.names.retain(|name| name != INTERCEPT);
        self.columns.remove(INTERCEPT);
        self
    }

    /// Gives the inputs the order and the types of a data frame's columns. Its rows are not read.
    pub fn declare(
        &mut self,
        r: &mut Reader,
        columns: Vec<(String, Object<'_>)>,
        is_open: bool,
    ) -> Result<()> {
        for (name, like) in columns {
            let Column::Raw(input) = self.column(r, &name)? else { continue };
            let column = match like.attribute("levels") {
                Some(levels) => {
                    let (levels, is_ordered) = (levels.texts()?.into(), like.inherits("ordered"));
                    Column::Stored { input, levels, is_ordered, is_open }
                }
                None if like.is_logical() => Column::Logical(input),
                None if like.is_text() => continue,
                None => Column::Number(input),
            };
            self.set(&name, column);
        }
        Ok(())
    }
}
