//! An object as a sequence, an array or a dict.

use scoredata_model::error::Result;
use scoredata_model::limits;

use super::dtype::Dtype;
use super::graph::{Id, Node};
use super::object::{Object, Place};
use super::values::Scalar;

impl<'a> Object<'a> {
    /// Accounts for a list of objects that is about to be made.
    fn list(self, count: usize) -> Result<()> {
        self.visit(limits::PICKLE_ITEMS.check(count)?)
    }

    pub(super) fn children(self, ids: &[Id]) -> Result<Vec<Self>> {
        self.list(ids.len())?;
        Ok(ids.iter().map(|&id| self.child(id)).collect())
    }

    /// The sequence that a wrapper holds, such as the array in a pandas index; else itself.
    pub(super) fn unwrapped(self) -> Self {
        let inner = |outer: Self| match outer.class()?.parts() {
            ("pandas", "_new_Index") => {
                let parts = *outer.arguments().ok()?.get(1)?;
                parts.optional("data")
            }
            ("pandas", "Index" | "ArrowStringArray") => {
                outer.optional("_pa_array").or(outer.optional("_data"))
            }
            ("pandas", "Series") => {
                let blocks = outer.optional("_mgr").or(outer.optional("_data"))?.state()?;
                blocks.plain_item(1)?.plain_item(0)
            }
            ("pandas", "__pyx_unpickle_NDArrayBacked") => {
                let class = outer.arguments().ok()?.first()?.global()?;
                class.name.starts_with("StringArray").then(|| outer.state()?.plain_item(1))?
            }
            ("collections", "UserList") | ("sklearn", "_RemainderColsList") => {
                outer.optional("data")
            }
            _ => None,
        };
        std::iter::successors(Some(self), |&outer| inner(outer)).take(4).last().unwrap_or(self)
    }

    pub(super) fn plain_item(self, position: usize) -> Option<Self> {
        let Place::Node(Node::List(items) | Node::Tuple(items)) = self.place else { return None };
        Some(self.child(*items.get(position)?))
    }

    /// The start, end and step of a range, or of pandas' index of one.
    fn range(self) -> Option<[i64; 3]> {
        let ends = match self.class()?.parts() {
            ("builtins", "range" | "xrange") => self.arguments().ok()?.try_into().ok()?,
            ("pandas", "_new_Index") => {
                let parts = *self.arguments().ok()?.get(1)?;
                [parts.optional("start")?, parts.optional("stop")?, parts.optional("step")?]
            }
            _ => return None,
        };
        let [start, stop, step] = ends.map(|end: Self| end.integer().ok());
        Some([start?, stop?, step.filter(|&step| step != 0)?])
    }

    /// Whether it has [items](Self::items).
    pub fn is_sequence(self) -> bool {
        match self.unwrapped().place {
            Place::Node(Node::List(_) | Node::Tuple(_) | Node::Set(_)) => true,
            Place::Cells(cells) => !cells.shape.is_empty(),
            _ => self.range().is_some(),
        }
    }

    /// The items of a list, tuple, set, range, or pandas index or series; or the rows of an array.
    pub fn items(self) -> Result<Vec<Self>> {
        let inner = self.unwrapped();
        match inner.place {
            Place::Node(Node::List(ids) | Node::Tuple(ids) | Node::Set(ids)) => inner.children(ids),
            Place::Cells(cells) if !cells.shape.is_empty() => {
                inner.list(cells.shape[0])?;
                Ok((0..cells.shape[0]).map(|row| inner.part(cells.row(row))).collect())
            }
            _ => {
                let ends = self.range().ok_or_else(|| self.is_not("a list or an array"))?;
                let [start, stop, step] = ends.map(i128::from);
                let count = ((stop - start + step - step.signum()) / step).max(0);
                self.list(count.try_into().unwrap_or(usize::MAX))?;
                let mut member = self;
                let members = (0..count).map(|position| {
                    member.place = Place::Int((start + position * step) as i64);
                    member
                });
                Ok(members.collect())
            }
        }
    }

    /// The items of a sequence that must have `N` of them, such as a pipeline's step.
    pub fn tuple<const N: usize>(self) -> Result<[Self; N]> {
        self.items()?.try_into().map_err(|_| self.is_not(format_args!("a sequence of {N}")))
    }

    /// Whether it has [entries](Self::entries).
    pub fn is_dict(self) -> bool {
        let class = self.class().map(|class| class.parts());
        matches!(self.place, Place::Node(Node::Dict(_)))
            || matches!(
                class,
                Some(("collections", "OrderedDict" | "defaultdict") | ("sklearn", "Bunch"))
            )
    }

    /// The keys and values of a dict, an `OrderedDict`, a `defaultdict` or a `Bunch`, in order.
    pub fn entries(self) -> Result<Vec<(Self, Self)>> {
        let ids = match self.place {
            Place::Node(Node::Dict(ids)) => ids,
            Place::Node(Node::Instance(instance)) if self.is_dict() => {
                // Python 2 passes the entries of an `OrderedDict` as a list of pairs.
                if let Some(pairs) = self.arguments()?.first().filter(|it| it.is_sequence()) {
                    return pairs.items()?.iter().map(|it| it.tuple().map(Into::into)).collect();
                }
                &instance.entries
            }
            _ => return Err(self.is_not("a dict")),
        };
        self.list(ids.len())?;
        Ok(ids.as_chunks().0.iter().map(|&[key, it]| (self.child(key), self.child(it))).collect())
    }

    /// The type of an array or a NumPy scalar, or the type that it is: `np.dtype("f4")`, `np.float32`.
    pub fn dtype(self) -> Option<Dtype> {
        match self.unwrapped().place {
            Place::Cells(cells) => Some(cells.dtype),
            Place::Node(Node::Dtype(layout)) => Some(layout.dtype),
            _ => Dtype::parse(match self.global()?.parts() {
                ("numpy", "float64") | ("builtins", "float") => "f8",
                ("numpy", "float32") => "f4",
                ("numpy", "float16") => "f2",
                ("numpy", "int64" | "longlong") | ("builtins", "int" | "long") => "i8",
                ("numpy", "int32" | "intc") => "i4",
                ("numpy", "int16") => "i2",
                ("numpy", "int8") => "i1",
                ("numpy", "uint64") => "u8",
                ("numpy", "uint32") => "u4",
                ("numpy", "uint16") => "u2",
                ("numpy", "uint8") => "u1",
                ("numpy" | "builtins", "bool" | "bool_") => "b1",
                ("numpy", "object_") | ("builtins", "object") => "O",
                _ => return None,
            }),
        }
    }

    /// Whether that type is float32.
    pub fn is_float32(self) -> bool {
        self.dtype().is_some_and(Dtype::is_float32)
    }

    /// The sides of an array. A scalar of NumPy's has none.
    pub fn shape(self) -> Result<&'a [usize]> {
        match self.unwrapped().place {
            Place::Cells(cells) => Ok(cells.shape),
            _ => Err(self.is_not("an array")),
        }
    }

    /// The first row of a matrix of numbers, however many it has.
    pub fn first_row(self) -> Result<Vec<f64>> {
        match self.place {
            Place::Cells(cells) if matches!(cells.shape, [(1..), _]) => {
                self.part(cells.row(0)).numbers()
            }
            _ => Err(self.is_not("a matrix")),
        }
    }

    /// One field of an array of records, as an array of the same shape.
    pub fn field(self, name: &str) -> Result<Self> {
        let field = match self.place {
            Place::Cells(cells) => cells.field(self.graph, name),
            _ => None,
        };
        let absent = || self.is_not(format_args!("an array with the field '{name}'"));
        field.map(|cells| self.part(cells)).ok_or_else(absent)
    }

    /// One cell of a field that holds `N` 32-bit words in each record.
    pub fn words<const N: usize>(self, cell: usize) -> Result<[u32; N]> {
        let words = match self.place {
            Place::Cells(cells) if cell < cells.count() => cells.cell(cell).words(self.graph),
            _ => None,
        };
        words.ok_or_else(|| self.is_not(format_args!("an array of {N} words each")))
    }

    /// Every value of an array row by row, of a sequence or sequences in it, or a lone value.
    pub fn scalars(self) -> Result<Vec<Scalar<'a>>> {
        let values = self.flat("a number or a text", Some)?;
        let size = |value: &Scalar<'_>| if let Scalar::Text(text) = value { text.len() } else { 0 };
        limits::NAME_BYTES.check(values.iter().map(size).sum())?;
        Ok(values)
    }

    /// The same, as numbers.
    pub fn numbers(self) -> Result<Vec<f64>> {
        self.flat("a number", Scalar::number)
    }

    /// The same, as whole numbers.
    pub fn integers(self) -> Result<Vec<i64>> {
        self.flat("a whole number", Scalar::integer)
    }

    /// The same, as texts.
    pub fn texts(self) -> Result<Vec<&'a str>> {
        let text = |value| if let Scalar::Text(text) = value { Some(text) } else { None };
        let texts = self.flat("a text", text)?;
        limits::NAME_BYTES.check(texts.iter().map(|text| text.len()).sum())?;
        Ok(texts)
    }

    fn flat<T>(self, what: &str, convert: impl Fn(Scalar<'a>) -> Option<T>) -> Result<Vec<T>> {
        let (mut values, mut left) = (Vec::new(), vec![self]);
        while let Some(next) = left.pop().map(Self::unwrapped) {
            if let Place::Cells(cells) = next.place
                && let Some(data) = cells.data(self.graph)
            {
                limits::PICKLE_VALUES.check(values.len().saturating_add(cells.count()))?;
                next.scan(cells.count())?;
                values.reserve(cells.count());
                for (cell, value) in cells.values(data).enumerate() {
                    let misfit = || next.part(cells.cell(cell)).is_not(what);
                    values.push(value.and_then(&convert).ok_or_else(misfit)?);
                }
            } else if next.is_sequence() {
                left.extend(next.items()?.into_iter().rev());
                limits::PICKLE_ITEMS.check(left.len())?;
            } else {
                limits::PICKLE_VALUES.check(values.len())?;
                values.push(next.as_scalar().and_then(&convert).ok_or_else(|| next.is_not(what))?);
            }
        }
        Ok(values)
    }
}
