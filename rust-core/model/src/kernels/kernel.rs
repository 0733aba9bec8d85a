//! What a kernel is, and the macros that declare one.

use std::any::Any;
use std::borrow::Cow;
use std::fmt::{self, Debug};
use std::sync::Arc;

use crate::lane::{NULL, Type};
use crate::texts::TextTable;

/// What a kernel holds besides its operands, such as a table.
pub trait Data: Any + Debug + Send + Sync {
    /// The memory that it takes, in numbers of eight bytes.
    fn size(&self) -> usize;

    /// Whether an explanation credits the result to this operand.
    fn credits(&self, _operand: usize) -> bool {
        true
    }
}

/// A call's [`Data`], if it has any.
#[derive(Clone, Debug, Default)]
pub struct Params(pub(crate) Option<Arc<dyn Data>>);

impl Params {
    /// Parameters that hold this.
    pub fn new(data: impl Data) -> Self {
        Self(Some(Arc::new(data)))
    }

    /// The data, if it is of this type.
    #[inline]
    pub fn get<T: Data>(&self) -> Option<&T> {
        (self.0.as_deref()? as &dyn Any).downcast_ref()
    }

    #[inline]
    pub(super) fn checked<T: Data>(&self) -> &T {
        self.get().expect("the builder has checked the parameters")
    }

    pub(crate) fn address(&self) -> usize {
        self.0.as_ref().map_or(0, |data| Arc::as_ptr(data).addr())
    }
}

/// An operand of a block of rows.
#[derive(Clone, Copy, Debug)]
pub enum Operand<'a> {
    /// A lane for each row.
    Column(&'a [f64]),
    /// One for all rows.
    Constant(f64),
}

impl Operand<'_> {
    /// The lane of one row.
    #[inline(always)]
    pub fn at(self, row: usize) -> f64 {
        match self {
            Self::Column(lanes) => lanes[row],
            Self::Constant(lane) => lane,
        }
    }
}

/// An operand or the result of a text kernel.
#[derive(Clone, Debug, PartialEq)]
pub enum Datum<'a> {
    /// The lane of any type but text.
    Lane(f64),
    /// A text.
    Text(Cow<'a, str>),
}

/// Fills the columns of the results, which lie end to end, for so many rows.
type Loop = fn(&Params, &[Operand<'_>], usize, &mut [f64]);

/// The code of a kernel.
#[derive(Clone, Copy)]
pub enum Body {
    /// One result of up to three operands.
    Each {
        /// For one row. Spare operands are ignored.
        one: fn(&Params, f64, f64, f64) -> f64,
        /// For a block.
        many: Loop,
    },
    /// Some results of any number of operands.
    Row {
        /// For one row, whose operands are the lanes at these places.
        one: fn(&Params, &[f64], &[u32], &mut [f64]),
        /// For a block.
        many: Loop,
    },
    /// One result, where an operand or the result is text. A NULL operand makes it NULL.
    Text(fn(&Params, &[Datum<'_>]) -> Option<Datum<'static>>),
}

/// How a call's result follows the operands that are not constant.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    /// It is the first two operands times their scales, plus the shift. A constant's scale is 0.
    Affine {
        /// The scales.
        scales: [f64; 2],
        /// The shift.
        shift: f64,
    },
    /// It is the operand, but for the last digits.
    Rounding,
    /// Every number gives a number, and no larger one a smaller result, to the last bit.
    Monotone,
    /// It rises wherever it is a number, but perhaps not in its last bit.
    Increasing,
    /// It is the operand, or NULL.
    Masking,
    /// It tells apart lanes that no split can, such as 0 and -0.
    Bitwise,
    /// Anything else.
    Other,
}

impl Shape {
    /// Whether a split on a function of one value can be restated as one on that value.
    pub fn keeps_order(self) -> bool {
        match self {
            Self::Affine { scales: [first, second], shift } => {
                (first + second).is_finite() && first + second > 0.0 && shift.is_finite()
            }
            _ => matches!(self, Self::Rounding | Self::Monotone),
        }
    }
}

/// What is known of a call before any row.
#[derive(Clone, Copy, Debug)]
pub struct Site<'a> {
    /// Its parameters.
    pub params: &'a Params,
    /// The type of each operand.
    pub types: &'a [Type],
    /// Each operand's lane, if it is a constant.
    pub constants: &'a [Option<f64>],
}

impl Site<'_> {
    /// `shape` if only the first operand varies.
    pub(super) fn of_first(self, shape: Shape) -> Shape {
        if self.constants[1..].iter().all(Option::is_some) { shape } else { Shape::Other }
    }
}

/// One operation.
#[derive(Clone, Copy)]
pub struct Kernel {
    /// The name of its static.
    pub name: &'static str,
    /// Its code.
    pub body: Body,
    /// Whether its last bit depends on the maths library, and so may differ from the trainer's.
    pub is_inexact: bool,
    /// Whether its result is an integer that a lane may have rounded, which the builder forbids.
    pub(crate) may_overflow: bool,
    /// The number of results, if the parameters and the number of operands suit it.
    results: fn(&Params, usize) -> Option<usize>,
    takes: fn(&[Type]) -> bool,
    gives: fn(Site<'_>) -> Option<Type>,
    shape: fn(Site<'_>) -> Shape,
}

impl Kernel {
    /// A kernel from numbers to float64, of no known shape.
    pub(super) const fn new(body: Body, results: fn(&Params, usize) -> Option<usize>) -> Self {
        Self {
            name: "",
            body,
            is_inexact: false,
            may_overflow: false,
            results,
            takes: |types| types.iter().all(|it| it.is_number()),
            gives: |_| Some(Type::F64),
            shape: |_| Shape::Other,
        }
    }

    pub(super) const fn takes(self, takes: fn(&[Type]) -> bool) -> Self {
        Self { takes, ..self }
    }

    pub(super) const fn gives(self, gives: fn(Site<'_>) -> Option<Type>) -> Self {
        Self { gives, ..self }
    }

    pub(super) const fn shaped(self, shape: fn(Site<'_>) -> Shape) -> Self {
        Self { shape, ..self }
    }

    pub(super) const fn monotone(self) -> Self {
        self.shaped(|site| site.of_first(Shape::Monotone))
    }

    pub(super) const fn increasing(self) -> Self {
        self.shaped(|site| site.of_first(Shape::Increasing))
    }

    pub(super) const fn inexact(self) -> Self {
        Self { is_inexact: true, ..self }
    }

    pub(super) const fn overflowing(self) -> Self {
        Self { may_overflow: true, gives: |_| Some(Type::Int), ..self }
    }

    pub(super) const fn named(self, name: &'static str) -> Self {
        Self { name, ..self }
    }

    /// The type and the number of a call's results, unless it does not suit the kernel.
    pub fn signature(&self, site: Site<'_>) -> Option<(Type, usize)> {
        let count = (self.results)(site.params, site.types.len())?;
        Some(((self.takes)(site.types).then(|| (self.gives)(site))??, count))
    }

    /// The shape of a call that suits the kernel.
    pub fn shape(&self, site: Site<'_>) -> Shape {
        (self.shape)(site)
    }

    /// Computes one row, without regard to speed. Only a text kernel needs `types` and `texts`.
    pub fn evaluate(
        &self,
        params: &Params,
        (lanes, types): (&[f64], &[Type]),
        texts: &mut TextTable,
        results: &mut [f64],
    ) {
        match self.body {
            Body::Each { one, .. } => {
                let [a, b, c] = [0, 1, 2].map(|at| lanes.get(at).copied().unwrap_or(0.0));
                results[0] = one(params, a, b, c);
            }
            Body::Row { one, .. } => {
                one(params, lanes, &Vec::from_iter(0..lanes.len() as u32), results);
            }
            Body::Text(body) => {
                let datum = |(&lane, of): (&f64, &Type)| match of {
                    Type::Text => texts.get(lane).map(|text| Datum::Text(text.into())),
                    _ => (!lane.is_nan()).then_some(Datum::Lane(lane)),
                };
                let operands: Option<Vec<_>> = lanes.iter().zip(types).map(datum).collect();
                results[0] = match operands.and_then(|operands| body(params, &operands)) {
                    Some(Datum::Lane(lane)) => lane,
                    Some(Datum::Text(text)) => texts.lane(&text),
                    None => NULL,
                };
            }
        }
    }
}

impl PartialEq for Kernel {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Debug for Kernel {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.name)
    }
}

/// Declares a family of kernels, and the list of them.
macro_rules! kernels {
    ($family:ident: $($(#[$doc:meta])+ $name:ident = $kernel:expr;)+) => {
        $($(#[$doc])+ pub static $name: $crate::kernels::kernel::Kernel =
            $kernel.named(stringify!($name));)+
        pub(in crate::kernels) static $family: &[&$crate::kernels::kernel::Kernel] = &[$(&$name),+];
    };
}
