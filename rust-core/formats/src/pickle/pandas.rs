//! pandas' series and frames, whose values may have gaps.

use scoredata_model::error::Result;
use scoredata_model::limits;

use super::object::Object;
use super::values::Scalar;

/// A `DataFrame`, whose columns are read on demand.
pub struct DataFrame<'a> {
    pub index: Object<'a>,
    /// The name and the values of each column.
    pub columns: Vec<(Scalar<'a>, Object<'a>)>,
}

impl<'a> DataFrame<'a> {
    pub fn column(&self, name: &str) -> Option<Object<'a>> {
        self.columns.iter().find(|it| it.0 == Scalar::Text(name)).map(|it| it.1)
    }
}

impl<'a> Object<'a> {
    /// Its plain value, where `pandas.NA` and `NaT` are `None`.
    pub fn cell(self) -> Result<Scalar<'a>> {
        match self.global().or(self.class()).map(|it| it.parts()) {
            Some(("pandas", "NA" | "_nat_unpickle" | "__nat_unpickle")) => Ok(Scalar::None),
            _ => self.scalar(),
        }
    }

    /// The values of a list, an array of any of pandas' kinds, an index or a series.
    pub fn cells(self) -> Result<Vec<Scalar<'a>>> {
        let inner = self.unwrapped();
        let values = if let Some(categories) = inner.categories() {
            let (categories, codes) = (categories.cells()?, inner.backing()?.integers()?);
            let named = |code| usize::try_from(code).ok().and_then(|it| categories.get(it));
            codes.into_iter().map(|code| named(code).copied().unwrap_or(Scalar::None)).collect()
        } else if let (Some(data), Some(mask)) = (inner.optional("_data"), inner.optional("_mask"))
        {
            let masked = |(value, mask)| if mask == 0 { value } else { Scalar::None };
            data.scalars()?.into_iter().zip(mask.integers()?).map(masked).collect()
        } else {
            match inner.class_name() {
                "_restore_array" => inner.arrow_cells().ok_or_else(|| self.is_not("texts"))?,
                "_new_DatetimeIndex" => inner.argument(1)?.attribute("data")?.cells()?,
                "__pyx_unpickle_NDArrayBacked" if inner.state_item(0)?.dtype().is_some() => {
                    inner.backing()?.cells()?
                }
                _ if inner.dtype().is_some_and(|it| it.kind != 'O') => inner.scalars()?,
                _ => inner.items()?.into_iter().map(Self::cell).collect::<Result<_>>()?,
            }
        };
        let size = |value: &Scalar<'_>| if let Scalar::Text(text) = value { text.len() } else { 0 };
        limits::NAME_BYTES.check(values.iter().map(size).sum())?;
        Ok(values)
    }

    /// The categories of a `Categorical`.
    pub fn categories(self) -> Option<Self> {
        let inner = Some(self).filter(|it| it.class_name() == "__pyx_unpickle_NDArrayBacked")?;
        inner.state_item(0).ok()?.optional("categories")
    }

    /// The keys and the numbers of a dict, or the index and the numbers of a series.
    pub fn numbers_by_key(self) -> Result<Vec<(Scalar<'a>, f64)>> {
        let (keys, values): (Vec<_>, Vec<_>) = if self.is_dict() {
            let pairs = self.entries()?.into_iter().map(|it| Ok((it.0.cell()?, it.1.cell()?)));
            pairs.collect::<Result<_>>()?
        } else {
            let [index] = self.either("_mgr", "_data")?.state_item(0)?.tuple()?;
            (index.cells()?, self.cells()?)
        };
        let number = |value: Scalar<'_>| value.number().or(value.is_gap().then_some(f64::NAN));
        let numbers = values.into_iter().map(number).collect::<Option<Vec<_>>>();
        let numbers = numbers.filter(|it| it.len() == keys.len());
        Ok(keys
            .into_iter()
            .zip(numbers.ok_or_else(|| self.is_not("a table of numbers"))?)
            .collect())
    }

    /// The object as a `DataFrame`.
    pub fn data_frame(self) -> Result<DataFrame<'a>> {
        let manager = self.either("_mgr", "_data")?;
        let (axes, mut blocks) = if let [blocks, axes, ..] = manager.arguments()?[..] {
            let parts = |it: Self| Ok((it.argument(0)?, it.argument(1)?));
            (axes, blocks.items()?.into_iter().map(parts).collect::<Result<Vec<_>>>()?)
        } else {
            // Before 1.3 a manager has a state instead.
            let state = manager.state_item(3)?.attribute("0.14.1")?;
            let parts = |it: Self| Ok((it.attribute("values")?, it.attribute("mgr_locs")?));
            let blocks = state.attribute("blocks")?.items()?.into_iter().map(parts);
            (state.attribute("axes")?, blocks.collect::<Result<Vec<_>>>()?)
        };
        let [names, index] = axes.tuple()?;
        let (names, misfit) = (names.cells()?, || self.is_not("a sound DataFrame"));
        let mut columns = vec![None; names.len()];
        for (values, places) in blocks.drain(..) {
            let rows = if matches!(values.shape(), Ok([_, _])) { values.items()? } else { vec![] };
            for (row, place) in places.places(names.len())?.into_iter().enumerate() {
                let column = columns.get_mut(place as usize).ok_or_else(misfit)?;
                *column = Some(rows.get(row).copied().unwrap_or(values));
            }
        }
        let columns = names.into_iter().zip(columns).map(|(name, it)| Some((name, it?)));
        Ok(DataFrame { index, columns: columns.collect::<Option<_>>().ok_or_else(misfit)? })
    }

    /// The positions in an array or a slice, among `count`.
    fn places(self, count: usize) -> Result<Vec<i64>> {
        if self.class_name() != "slice" {
            return self.integers();
        }
        let (start, step) = (self.argument(0)?.integer()?, self.argument(2)?.integer()?);
        let stop = self.argument(1)?.integer().unwrap_or(-1);
        let all = std::iter::successors(Some(start), |it| it.checked_add(step)).take(count);
        let all =
            Vec::from_iter(all.take_while(|&it| if step > 0 { it < stop } else { it > stop }));
        self.scan(all.len()).map(|()| all)
    }

    fn argument(self, position: usize) -> Result<Self> {
        self.arguments()?.get(position).copied().ok_or_else(|| self.is_not("a known layout"))
    }

    /// One item of an instance whose state is a tuple.
    pub fn state_item(self, position: usize) -> Result<Self> {
        let item = self.state().and_then(|state| state.plain_item(position));
        item.ok_or_else(|| self.is_not("a known layout"))
    }

    /// NumPy's array inside one of pandas'.
    fn backing(self) -> Result<Self> {
        self.state_item(1)
    }

    /// The texts of an Arrow array that is long, or has gaps.
    fn arrow_cells(self) -> Option<Vec<Scalar<'a>>> {
        let [kind, count, _, first, buffers, ..] = self.argument(0).ok()?.items().ok()?[..] else {
            return None;
        };
        let width = match kind.argument(0).ok()?.as_text()? {
            "string" => 4,
            "large_string" => 8,
            _ => return None,
        };
        let [present, ends, data] = buffers.tuple().ok()?;
        let present = if present.is_none() { None } else { Some(present.bytes().ok()?) };
        let (ends, data) = (ends.bytes().ok()?, data.bytes().ok()?);
        let end = |at: usize| {
            let bytes = ends.get(at.checked_mul(width)?..)?.get(..width)?;
            Some(bytes.iter().rfold(0, |high, &low| high << 8 | usize::from(low)))
        };
        let (first, count) = (first.size().ok()?, count.size().ok()?);
        let mut reached = 0;
        let cell = |at: usize| {
            // No byte is read twice.
            let start = end(at).filter(|&start| start >= reached)?;
            reached = end(at + 1)?;
            match present.map_or(Some(1), |bits| Some(bits.get(at / 8)? >> (at % 8) & 1))? {
                0 => (start <= reached).then_some(Scalar::None),
                _ => str::from_utf8(data.get(start..reached)?).ok().map(Scalar::Text),
            }
        };
        (first..first.checked_add(limits::PICKLE_VALUES.check(count).ok()?)?).map(cell).collect()
    }
}
