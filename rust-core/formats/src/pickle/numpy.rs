//! Builds NumPy's types and arrays from the calls and states that it pickles them as.

use scoredata_model::error::{Error, Result};
use scoredata_model::limits;

use super::dtype::Dtype;
use super::graph::{Array, Field, Graph, Id, Layout, Node};

pub(super) const MOST_DIMENSIONS: usize = 32;

fn misfit() -> Error {
    Error::malformed("an array's content does not fit its shape")
}

impl<'f> Graph<'f> {
    pub(super) fn call_numpy(&mut self, callee: Id, arguments: Id) -> Result<Option<Node<'f>>> {
        Ok(Some(match (self.name(callee).map_or("", |it| it.name), self.items(arguments)) {
            ("dtype", &[code, ..]) => {
                let code = self.text(code).filter(|code| code.len() < 32);
                let Some(dtype) = code.and_then(Dtype::parse) else { return Ok(None) };
                let has_objects = dtype.kind == 'O';
                Node::Dtype(Box::new(Layout { dtype, has_objects, fields: Vec::new(), tick: None }))
            }
            ("scalar", &[dtype, data]) if self.bytes(data).is_some() => {
                // An empty text may come without the padding that its type has.
                let is_text = self.layout(dtype).is_some_and(|it| it.dtype.kind == 'U');
                match self.bytes(data) {
                    Some([]) if is_text => Node::Text("".into()),
                    _ => self.array(dtype, Vec::new(), false, data)?,
                }
            }
            ("_frombuffer", &[data, dtype, shape, order, ref rest @ ..]) => {
                let shape = self.shape(shape).ok_or_else(misfit)?;
                match rest.first().and_then(|&axes| self.shape(axes)) {
                    Some(axes) => self.transposed(dtype, &shape, &axes, data)?,
                    None => self.array(dtype, shape, self.text(order) == Some("F"), data)?,
                }
            }
            _ => return Ok(None),
        }))
    }

    /// What a type or an array becomes with its state. `None` for anything else.
    pub(super) fn numpy_with_state(&mut self, target: Id, state: Id) -> Result<Option<Node<'f>>> {
        let maker = match self.node(target) {
            Node::Dtype(layout) => return self.layout_with_state(layout.dtype, state).map(Some),
            Node::Instance(instance) => self.name(instance.class).map(|it| it.parts()),
            _ => None,
        };
        let (shape, dtype, order, data) = match (maker, self.items(state)) {
            // A subclass that adds to the state stays an instance.
            (Some(("numpy", "_reconstruct")), &[version, shape, dtype, order, data])
                if self.size(version).is_some() =>
            {
                (shape, dtype, order, data)
            }
            (Some(("numpy", "_mareconstruct")), &[_, shape, dtype, order, data, mask, _]) => {
                let bytes = self.bytes(mask).map_or(0, <[u8]>::len);
                self.copy(bytes)?;
                // An array that hides cells is no plain array.
                if self.bytes(mask).is_none_or(|mask| mask.contains(&1)) {
                    return Ok(None);
                }
                (shape, dtype, order, data)
            }
            _ => return Ok(None),
        };
        let shape = self.shape(shape).ok_or_else(misfit)?;
        // Objects are listed row by row, whatever the array's order.
        let is_fortran = self.size(order) == Some(1) && self.bytes(data).is_some();
        self.array(dtype, shape, is_fortran, data).map(Some)
    }

    fn layout_with_state(&mut self, mut dtype: Dtype, state: Id) -> Result<Node<'f>> {
        let &[_, order, _, _, described, width, _, flags, ref rest @ ..] = self.items(state) else {
            return Err(Error::malformed("the state of a NumPy type is incomplete"));
        };
        dtype.is_big_endian = self.text(order) == Some(">");
        dtype.width = self.size(width).unwrap_or(dtype.width);
        let has_objects = matches!(self.node(flags), Node::Int(flags) if flags & 1 == 1);
        let unit = rest.first().and_then(|&it| self.items(it).last()).map(|&it| self.items(it));
        let tick = match unit.filter(|_| dtype.kind == 'M' && !dtype.is_big_endian) {
            Some(&[name, count, ..]) if self.size(count) == Some(1) => {
                self.bytes(name).and_then(super::spelled::tick)
            }
            _ => None,
        };
        self.copy(self.pairs(described).len() * size_of::<Field>())?;
        let field = |&[name, place]: &[Id; 2]| {
            let &[dtype, offset, ..] = self.items(place) else { return None };
            Some(Field { name, dtype: self.layout(dtype)?.dtype, offset: self.size(offset)? })
        };
        let fields = self.pairs(described).iter().filter_map(field).collect();
        Ok(Node::Dtype(Box::new(Layout { dtype, has_objects, fields, tick })))
    }

    pub(super) fn layout(&self, id: Id) -> Option<&Layout> {
        match self.node(id) {
            Node::Dtype(layout) => Some(layout),
            _ => None,
        }
    }

    /// The bytes of a cell, unless cells of this type hold objects.
    pub(super) fn plain_width(&self, dtype: Id) -> Option<usize> {
        self.layout(dtype).filter(|it| !it.has_objects).map(|it| it.dtype.width)
    }

    pub(super) fn shape(&self, id: Id) -> Option<Vec<usize>> {
        match self.node(id) {
            Node::Tuple(sides) | Node::List(sides) if sides.len() <= MOST_DIMENSIONS => {
                sides.iter().map(|&side| self.size(side)).collect()
            }
            _ => None,
        }
    }

    pub(super) fn array(
        &mut self,
        layout: Id,
        mut shape: Vec<usize>,
        is_fortran: bool,
        mut data: Id,
    ) -> Result<Node<'f>> {
        if is_fortran && shape.len() > 1 {
            shape.reverse();
            let axes: Vec<_> = (0..shape.len()).rev().collect();
            return self.transposed(layout, &shape, &axes, data);
        }
        let dtype = self.layout(layout).map_or(Dtype::OBJECT, |it| it.dtype);
        let count = cells(&shape)?;
        self.copy(size_of::<Array>() + size_of_val(&shape[..]))?;
        match self.bytes(data).map(<[u8]>::len) {
            Some(bytes) if count.checked_mul(dtype.width) != Some(bytes) => return Err(misfit()),
            Some(bytes) if matches!(dtype.kind, 'U' | 'S') => {
                self.copy(bytes)?;
                let texts = (0..limits::PICKLE_OBJECTS.check(count)?).map(|cell| {
                    let bytes = &self.bytes(data).unwrap_or_default()[cell * dtype.width..];
                    self.add(text_of(&bytes[..dtype.width], dtype))
                });
                let texts = texts.collect::<Result<_>>()?;
                data = self.add(Node::Tuple(texts))?;
            }
            Some(_) if dtype.width == 8 => {
                if let Some(tick) = self.layout(layout).and_then(|it| it.tick) {
                    data = self.spell_times(data, tick)?.unwrap_or(data);
                }
            }
            None if self.items(data).len() != count => return Err(misfit()),
            _ => {}
        }
        Ok(Node::Array(Box::new(Array { dtype, layout, shape, data })))
    }

    /// The array whose axes are `axes` of one that is stored row by row with the shape `stored`.
    fn transposed(
        &mut self,
        layout: Id,
        stored: &[usize],
        axes: &[usize],
        data: Id,
    ) -> Result<Node<'f>> {
        let (count, width) = (cells(stored)?, self.plain_width(layout).ok_or_else(misfit)?);
        let bytes = self.bytes(data).map(<[u8]>::len).ok_or_else(misfit)?;
        let is_order = axes.len() == stored.len() && (0..axes.len()).all(|it| axes.contains(&it));
        if !is_order || width == 0 || count.checked_mul(width) != Some(bytes) {
            return Err(misfit());
        }
        self.copy(bytes)?;
        let shape: Vec<_> = axes.iter().map(|&axis| stored[axis]).collect();
        let step = |&axis: &usize| (stored[axis], stored[axis + 1..].iter().product::<usize>());
        let steps: Vec<_> = axes.iter().rev().map(step).filter(|step| step.0 > 1).collect();
        let (source, mut rows) = (self.bytes(data).unwrap_or_default(), Vec::with_capacity(bytes));
        for cell in 0..count {
            let (_, place) = steps.iter().fold((cell, 0), |(left, place), &(side, stride)| {
                (left / side, place + left % side * stride)
            });
            rows.extend_from_slice(&source[place * width..][..width]);
        }
        let data = self.add(Node::Bytes(rows.into()))?;
        self.array(layout, shape, false, data)
    }
}

/// The cells of a shape. Once this has passed, no product of its sides overflows.
fn cells(shape: &[usize]) -> Result<usize> {
    shape.iter().try_fold(1_usize, |all, &side| all.checked_mul(side.max(1))).ok_or_else(misfit)?;
    Ok(shape.iter().product())
}

/// A cell of text, without the zeros that pad it.
fn text_of(cell: &[u8], dtype: Dtype) -> Node<'static> {
    if dtype.kind == 'S' {
        let length = cell.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
        return Node::OldText(cell[..length].to_vec().into());
    }
    let point = if dtype.is_big_endian { u32::from_be_bytes } else { u32::from_le_bytes };
    let letters = cell.as_chunks().0.iter().map(|&it| char::from_u32(point(it)).unwrap_or('?'));
    Node::Text(letters.collect::<String>().trim_end_matches('\0').to_owned().into())
}
