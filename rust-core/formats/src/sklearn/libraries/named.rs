//! A `DataFrame` on its way through a step that finds its columns by their names.

use std::rc::Rc;

use foldhash::HashMap;
use scoredata_model::error::{Error, Result, quote};
use scoredata_model::{Check, Gap, NumberType, binary_digits, looks_single};

use crate::pickle::{Object, Scalar};
use crate::sklearn::frame::{COLUMN_NUMBERS, Column, Frame, Input, Reader};

pub struct Named<'a> {
    /// What stands in the place of each column: itself, what was made of it, or nothing.
    slots: Vec<Vec<Column<'a>>>,
    places: HashMap<Rc<str>, usize>,
}

/// The names in a list, as Python prints them.
pub fn names(list: Object<'_>) -> Result<Vec<String>> {
    let values = list.as_scalar().map_or_else(|| list.cells(), |only| Ok(vec![only]))?;
    Ok(values.into_iter().map(Scalar::printed).collect())
}

/// The names in an attribute; none if it is absent.
pub fn names_in(step: Object<'_>, attribute: &str) -> Result<Vec<String>> {
    step.optional(attribute).map_or(Ok(Vec::new()), names)
}

/// The entries of a dict whose keys name columns.
pub fn by_name(dict: Object<'_>) -> Result<Vec<(String, Object<'_>)>> {
    dict.entries()?.into_iter().map(|(key, it)| Ok((key.scalar()?.printed(), it))).collect()
}

/// The same for an attribute that may be absent, to look names up in.
pub fn keyed<'a>(step: Object<'a>, attribute: &str) -> Result<HashMap<String, Object<'a>>> {
    Ok(step.optional(attribute).map_or(Ok(Vec::new()), by_name)?.into_iter().collect())
}

pub fn no_column(name: &str) -> Error {
    Error::malformed(format!("it refers to a column {} that does not exist", quote(name)))
}

impl<'a> Named<'a> {
    pub fn new(columns: Vec<Column<'a>>) -> Self {
        let places = columns.iter().map(|it| it.name.clone()).zip(0..).collect();
        Self {
            slots: Frame::dense(columns).columns.into_iter().map(|it| vec![it]).collect(),
            places,
        }
    }

    /// A step's input, under the names that the step was fitted on.
    pub fn given(it: &mut Reader<'a>, step: Object<'a>, input: Input<'_, 'a>) -> Result<Self> {
        let names = names(step.attribute("feature_names_in_")?)?;
        let mut frame = it.given(input, names.len())?;
        if frame.is_array {
            frame = frame.into_array();
        }
        frame.columns.iter_mut().zip(names).for_each(|(column, name)| column.name = name.into());
        Ok(Self::new(frame.columns))
    }

    pub fn find(&self, name: &str) -> Option<Column<'a>> {
        self.slots[*self.places.get(name)?].first().cloned()
    }

    pub fn get(&self, name: &str) -> Result<Column<'a>> {
        self.find(name).ok_or_else(|| no_column(name))
    }

    /// Assigns to a name, as `frame[name] = column` does.
    pub fn set(&mut self, it: &mut Reader<'a>, name: &str, column: Column<'a>) -> Result<()> {
        it.graph.spend(COLUMN_NUMBERS)?;
        let name = it.name(name.to_owned())?;
        let place = *self.places.entry(name.clone()).or_insert(self.slots.len());
        self.slots.resize(self.slots.len().max(place + 1), Vec::new());
        self.slots[place] = vec![Column { name, ..column }];
        Ok(())
    }

    /// Adds columns at the end, whatever their names, as `concat` does.
    pub fn append(&mut self, columns: Vec<Column<'a>>) {
        self.slots.push(columns);
    }

    /// Puts columns in the place of one.
    pub fn replace(&mut self, name: &str, columns: Vec<Column<'a>>) -> Result<()> {
        self.slots[self.places.remove(name).ok_or_else(|| no_column(name))?] = columns;
        Ok(())
    }

    /// Drops columns. A name may come twice.
    pub fn drop(&mut self, names: &[String]) {
        let places = names.iter().filter_map(|name| self.places.remove(&**name));
        places.for_each(|place| self.slots[place].clear());
    }

    pub fn finish(self) -> Frame<'a> {
        Frame { columns: self.slots.concat(), ..Frame::default() }
    }
}

impl<'a> Reader<'a> {
    /// A column as a number, for a step that may raise an error for a gap or an infinity.
    pub(super) fn numeric(&mut self, column: &Column<'a>, is_strict: bool) -> Result<Column<'a>> {
        let column = self.mapped(column, [])?;
        if is_strict {
            self.require(column.val, Check::FINITE, Gap::Optional)?;
        }
        Ok(column)
    }

    /// Notes a number that is put in a column, and is rounded if that is float32.
    pub(super) fn note_rounding(&mut self, column: &Column<'a>, number: f64) {
        if f64::from(number as f32) != number {
            self.note_integers(column);
        }
    }

    /// Notes fitted values that were a column's own. Text that was printed from a float32 must be
    /// read as one to meet them.
    pub(super) fn note_own_values(&mut self, column: &Column<'a>, values: &[f64]) {
        let is_odd = |it: &f64| looks_single(*it) && (12..=24).contains(&binary_digits(*it));
        let odd = Vec::from_iter(self.raw_values(column, values).into_iter().filter(is_odd));
        if !odd.is_empty() {
            self.note_values(&Column { is_pristine: true, ..column.clone() }, &odd);
            self.note_integers(column);
        }
    }
}

/// A number as pandas puts it in a column, whose type may have to widen for it.
pub fn held(number_type: &mut NumberType, number: Object<'_>) -> Result<f64> {
    let value = number.number()?;
    if !number_type.is_whole() && number.is_weak_number() {
        return Ok(number_type.round(value));
    }
    if number_type.round(value) != value || number_type.is_whole() && value.fract() != 0.0 {
        *number_type = NumberType::DOUBLE;
    }
    Ok(value)
}
