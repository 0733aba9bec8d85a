//! The loops that the macros put around a kernel's closure.

use super::kernel::Operand::{self, Column, Constant};

/// Runs a function of `N` operands over a block. The usual mixes of columns and constants get
/// loops of their own, which vectorize.
#[inline(always)]
pub(super) fn each<const N: usize>(
    operands: &[Operand<'_>],
    out: &mut [f64],
    function: impl Fn([f64; N]) -> f64,
) {
    let call = |all: [f64; 3]| function(std::array::from_fn(|at| all[at]));
    let operand = |at: usize| if at < N { operands[at] } else { Constant(0.0) };
    match [operand(0), operand(1), operand(2)] {
        [Column(a), Constant(b), Constant(c)] => {
            out.iter_mut().zip(a).for_each(|(out, &a)| *out = call([a, b, c]));
        }
        _ if N == 1 => out.fill(call([operand(0).at(0), 0.0, 0.0])),
        [Constant(a), Column(b), _] if N == 2 => {
            out.iter_mut().zip(b).for_each(|(out, &b)| *out = call([a, b, 0.0]));
        }
        [Column(a), Column(b), _] if N == 2 => {
            out.iter_mut().zip(a).zip(b).for_each(|((out, &a), &b)| *out = call([a, b, 0.0]));
        }
        [a, b, c] => {
            let rows = out.iter_mut().enumerate();
            rows.for_each(|(row, out)| *out = call([a.at(row), b.at(row), c.at(row)]));
        }
    }
}

/// The operands of one row. Only those that are asked for are fetched.
pub(super) trait Row: Copy {
    fn len(self) -> usize;

    fn get(self, operand: usize) -> f64;

    #[inline(always)]
    fn iter(self) -> impl DoubleEndedIterator<Item = f64> + ExactSizeIterator + Clone {
        (0..self.len()).map(move |operand| self.get(operand))
    }
}

/// The lanes at some places.
#[derive(Clone, Copy)]
pub(super) struct Placed<'a>(pub &'a [f64], pub &'a [u32]);

impl Row for Placed<'_> {
    #[inline(always)]
    fn len(self) -> usize {
        self.1.len()
    }

    #[inline(always)]
    fn get(self, operand: usize) -> f64 {
        self.0[self.1[operand] as usize]
    }
}

/// One row of a block.
#[derive(Clone, Copy)]
pub(super) struct InBlock<'a>(pub &'a [Operand<'a>], pub usize);

impl Row for InBlock<'_> {
    #[inline(always)]
    fn len(self) -> usize {
        self.0.len()
    }

    #[inline(always)]
    fn get(self, operand: usize) -> f64 {
        self.0[operand].at(self.1)
    }
}

/// Runs a function of whole rows over a block.
#[inline(always)]
pub(super) fn by_row(
    operands: &[Operand<'_>],
    rows: usize,
    out: &mut [f64],
    function: impl Fn(InBlock<'_>, &mut [f64]),
) {
    let mut results = vec![0.0; out.len() / rows];
    for row in 0..rows {
        function(InBlock(operands, row), &mut results);
        results.iter().enumerate().for_each(|(at, &result)| out[at * rows + row] = result);
    }
}

/// A kernel of one to three lanes: `each!(|a, b| a + b)`, or with data `each!(table: Table, |x| ..)`.
macro_rules! each {
    (|$($lane:ident),+| $result:expr) => {
        each!(@ _params, (), true, _none, $($lane),+; $result)
    };
    ($data:ident: $kind:ty, |$($lane:ident),+| $result:expr) => {
        each!(@ params, params.checked::<$kind>(), params.get::<$kind>().is_some(), $data,
            $($lane),+; $result)
    };
    (@ $params:ident, $get:expr, $suits:expr, $data:ident, $($lane:ident),+; $result:expr) => {{
        use $crate::kernels::kernel::{Body, Kernel};
        const COUNT: usize = [$(stringify!($lane)),+].len();
        let body = Body::Each {
            one: |$params, a, b, c| {
                let ($data, [$($lane),+, ..]) = ($get, [a, b, c]);
                $result
            },
            many: |$params, operands, _, out| {
                let $data = $get;
                $crate::kernels::loops::each::<COUNT>(operands, out, |[$($lane),+]| $result);
            },
        };
        Kernel::new(body, |$params, count| (count == COUNT && $suits).then_some(1))
    }};
}

/// A kernel of whole rows. `$function` takes the data if there is any, a [`Row`] and the results.
/// `$results` gives their number for the parameters and so many operands.
macro_rules! row {
    ($function:ident $(with $kind:ty)?, $results:expr) => {{
        use $crate::kernels::kernel::{Body, Kernel};
        use $crate::kernels::loops::{Placed, by_row};
        let body = Body::Row {
            one: |_params, lanes, places, out| {
                $function($(_params.checked::<$kind>(),)? Placed(lanes, places), out);
            },
            many: |_params, operands, rows, out| {
                let _data = ($(_params.checked::<$kind>(),)?);
                by_row(operands, rows, out, |row, out| {
                    $function($({ let data: &$kind = _data.0; data },)? row, out);
                });
            },
        };
        Kernel::new(body, $results)
    }};
}
