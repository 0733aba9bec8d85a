//! What must hold for every kernel of the table, and known results of some.

use super::*;
use crate::lane::{NULL, Precision, Type};
use crate::texts::TextTable;
use crate::{Builder, Val};

/// From the lowest up.
const NUMBERS: [f64; 17] = [
    f64::NEG_INFINITY,
    f64::MIN,
    -1e39,
    -70_000.5,
    -2.5,
    -1.0,
    -5e-324,
    -0.0,
    0.0,
    1e-300,
    0.1,
    0.5,
    1.0,
    2.0,
    1e39,
    f64::MAX,
    f64::INFINITY,
];

/// Every kernel of numbers and times, with each data and number of operands that suits it.
fn calls() -> Vec<(&'static Kernel, Params, Vec<Type>, usize)> {
    let points = vec![(-1.0, 0.0), (0.5, 0.25), (0.5, 0.5), (2.0, 1.0)];
    let data = [
        Params::default(),
        Params::new(ByCode { values: vec![3.0, NULL], beyond: -1.0, missing: 7.0 }),
        Params::new(KnownNumbers { sorted: vec![-1.0, 0.5], precision: Precision::Single }),
        Params::new(Edges(vec![-1.0, 0.5])),
        Params::new(Shares::new(points.clone(), 0.0, Precision::Double)),
        Params::new(Points(points)),
        Params::new(YeoJohnson { by_pow: true, is_scalar: false, precision: Precision::Double }),
        Params::new(CalendarField(|it| it.day_of_year().into())),
        Params::new(TextHash(|text| text.len() as u32)),
        Params::new(Spline::new(vec![-2.0, -1.0, 0.5, 1.0, 3.0], vec![1.0, 4.0, 2.0], 1).unwrap()),
        Params::new(Weights(vec![1.0, 2.0, 2.0])),
        Params::new(Surrogates {
            choices: vec![Choice::ByLevel(vec![1.0, NULL]), Choice::Below(0.5, [0.0, 1.0])],
            otherwise: 2.0,
        }),
    ];
    let mut calls = Vec::new();
    // The fixtures of CatBoost, H2O and PMML hold these to their trainers, by row and by block.
    let is_tried = |it: &&Kernel| {
        !matches!(it.body, Body::Text(_)) && ![&COUNTERS, &BREAK_TIE, &pmml::MEETS_GAP].contains(it)
    };
    for kernel in all().filter(is_tried) {
        let sites = data.iter().flat_map(|params| (1..4).map(move |count| (params, count)));
        let sites =
            sites.flat_map(|it| [Type::Bool, Type::Timestamp].map(|of| (it.0, vec![of; it.1])));
        let mut suiting = sites.filter_map(|(params, types)| {
            let constants = &[None, Some(3.0), None][..types.len()];
            let (_, results) = kernel.signature(Site { params, types: &types, constants })?;
            Some((kernel, params.clone(), types, results))
        });
        calls.push(suiting.next_back().unwrap_or_else(|| panic!("nothing suits {kernel:?}")));
    }
    calls
}

fn one(kernel: &Kernel, params: &Params, lanes: &[f64], results: usize) -> Vec<f64> {
    let mut results = vec![0.0; results];
    kernel.evaluate(params, (lanes, &[]), &mut TextTable::default(), &mut results);
    results
}

#[test]
fn a_block_gets_the_bits_of_its_rows_whichever_operands_are_constant() {
    let lanes = [&NUMBERS[..], &[NULL]].concat();
    let rows = lanes.len().pow(2);
    let columns = [|row| row, |row| row / 18, |row| row * 7 / 5].map(|at: fn(usize) -> usize| {
        Vec::from_iter((0..rows).map(|row| lanes[at(row) % lanes.len()]))
    });
    for (kernel, params, types, results) in calls() {
        let (Body::Each { many, .. } | Body::Row { many, .. }) = kernel.body else {
            unreachable!()
        };
        for constants in 0..1 << types.len() {
            let operand = |at: usize| match constants >> at & 1 {
                0 => Operand::Column(&columns[at]),
                _ => Operand::Constant([0.5, 2.0, 1.0][at]),
            };
            let (operands, mut block) =
                (Vec::from_iter((0..types.len()).map(operand)), vec![0.0; rows * results]);
            many(&params, &operands, rows, &mut block);
            for row in 0..rows {
                let lanes = Vec::from_iter(operands.iter().map(|it| it.at(row)));
                for (a, b) in one(kernel, &params, &lanes, results)
                    .iter()
                    .zip(block[row..].iter().step_by(rows))
                {
                    assert!(
                        a.to_bits() == b.to_bits() || a.is_nan() && b.is_nan(),
                        "{kernel:?}{lanes:?}"
                    );
                }
            }
        }
    }
}

#[test]
fn a_kernel_has_the_shape_that_it_declares() {
    for (kernel, params, types, results) in calls() {
        let choices =
            (0..types.len()).flat_map(|varying| [-2.5, 0.0, 0.5, 3.0].map(|it| (varying, it)));
        for (varying, constant) in choices {
            let constants: Vec<_> =
                (0..types.len()).map(|at| (at != varying).then_some(constant)).collect();
            let shape =
                kernel.shape(Site { params: &params, types: &types, constants: &constants });
            let of = |x| {
                one(
                    kernel,
                    &params,
                    &Vec::from_iter(constants.iter().map(|it| it.unwrap_or(x))),
                    results,
                )[0]
            };
            let all = NUMBERS.map(of);
            let holds = match shape {
                Shape::Affine { scales, shift } if scales[varying].is_finite() => {
                    [-1.0, 2.0].iter().all(|&x| (of(x) - scales[varying] * x - shift).abs() < 1e-15)
                }
                // `pow` makes an exception of minus infinity.
                Shape::Increasing => all[1..].iter().filter(|it| !it.is_nan()).is_sorted(),
                Shape::Masking => all.iter().zip(NUMBERS).all(|(&it, x)| it == x || it.is_nan()),
                _ => true,
            };
            assert!(
                holds && (!shape.keeps_order() || all.is_sorted()),
                "{kernel:?}{constants:?}: {all:?}"
            );
        }
    }
}

#[test]
fn the_normal_quantile_undoes_the_share_far_into_the_tail() {
    for x in [-7.5, -5.2, -3.0, -1.0, -0.01, 0.0, 0.7, 2.5] {
        let back = NORMAL_QUANTILE.alone().of(NORMAL_SHARE.alone().of(x));
        assert!((back - x).abs() < 1e-13, "{x} came back as {back}");
    }
}

/// What some kernels, one after the other, make of a text; `None` for NULL.
fn of_text(text: &str, kernels: &[&'static Kernel]) -> Option<String> {
    let (mut g, texts) = (Builder::over(&[Type::Text]).unwrap(), &mut TextTable::default());
    let last: Val =
        kernels.iter().fold(g.inputs()[0], |value, kernel| g.call(kernel, &[value]).unwrap());
    let lane = g.graph.evaluate(&[texts.lane(text)], texts, &[last], &|_| false).0[0];
    match g.type_of(last) {
        Type::Text => texts.get(lane).map(String::from),
        _ => (!lane.is_nan()).then(|| lane.to_string()),
    }
}

#[test]
fn texts_and_times_are_read_as_python_reads_them() {
    for (text, kernels, expected) in [
        ("\u{a0}ΟΔΟΣ İ\x1f\n", &[&STRIP, &LOWER][..], Some("οδος i\u{307}")),
        (" -1.5e3 ", &[&PARSE_NUMBER], Some("-1500")),
        ("1,5", &[&PARSE_NUMBER], None),
        ("2024-02-29", &[&PARSE_TIME], Some("1709164800000000")),
        ("2024-02-29", &[&PARSE_TIME, &WEEKDAY], Some("3")),
        ("2023-02-29", &[&PARSE_TIME, &YEAR], None),
        ("1969-12-31 23:59:59.999999", &[&PARSE_TIME, &MONTH], Some("12")),
        ("9999-12-31T23:59:59", &[&PARSE_TIME, &YEAR], Some("9999")),
        ("2024-01-01T00:30:00+02:00", &[&PARSE_TIME], None),
    ] {
        assert_eq!(of_text(text, kernels).as_deref(), expected, "{text:?}");
    }
}
