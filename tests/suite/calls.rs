//! Every function gives a row the same result in a batch as alone, whatever its neighbours do.

use scoredata_core::{Array, Batch, Cache, Call, ColumnType, Columns, Data, Disk, Function};
use scoredata_core::{ModelArgument, Options, Plan, ResultColumn, ResultValues, Status, Value};
use scoredata_tests::{Case, Table, check_each, fixture, fixtures, is_close};

const SCALARS: [&str; 7] = ["", "_predict", "_try", "_problem", "_outputs", "_explain", "_leaves"];

fn start(function: &str, case: &Case, query: &str, columns: &Columns) -> Option<(Plan, Call)> {
    let function = Function::named(&format!("scoredata{function}")).unwrap();
    let name = case.model_path().display().to_string();
    let model = ModelArgument { name, options: Options::parse(query).unwrap() };
    let plan = Plan::new(function, &[model], columns, &mut Disk, &Cache::new()).ok()?;
    plan.start().ok().map(|call| (plan, call))
}

/// One value of any column as text, with every bit of its numbers.
fn spelled(column: &ResultColumn, at: usize) -> String {
    let children = |at| column.children.iter().map(|it| spelled(it, at)).collect::<Vec<_>>();
    match &column.values {
        _ if column.nulls[at] != 0 => "NULL".into(),
        ResultValues::Fields => children(at).join("|"),
        ResultValues::Offsets(starts) => {
            (starts[at]..starts[at + 1]).map(|it| format!("{:?}", children(it as usize))).collect()
        }
        _ => column.value(at).to_text().into(),
    }
}

/// Each row's result, flags and problem from one batch, once they have been found to be its own.
fn run_both_ways(
    call: &mut Call,
    batch: &Batch<'_>,
    alone: impl Fn(&mut Call, usize),
) -> Vec<(String, Status)> {
    let outcome = |call: &Call, row: usize| {
        let (column, flags) = (&call.results().column, call.results().flags[row]);
        let problem = flags.is_failed.then(|| call.fault(batch, row).error.to_string());
        (problem.unwrap_or_else(|| spelled(column, row)), flags)
    };
    call.run(batch);
    let together: Vec<_> = (0..batch.rows).map(|row| outcome(call, row)).collect();
    for (row, expected) in together.iter().enumerate() {
        alone(call, row);
        assert_eq!(outcome(call, 0), *expected, "row {row}");
    }
    together.into_iter().map(|(text, flags)| (text, flags.status())).collect()
}

/// A table's rows over and over, in which every seventh has a value that nothing accepts.
fn spoiled<'a>(table: &'a Table, columns: &[usize], rows: usize) -> Batch<'a> {
    let value = |row: usize, input: usize| match row % 7 == 3 && row % columns.len() == input {
        true => Value::Text(b"no such value"),
        false => Table::value(&table.rows[row % table.rows.len()][columns[input]]),
    };
    let array = |input| (0..rows).map(|row| value(row, input)).collect();
    Batch { rows, arrays: (0..columns.len()).map(array).collect() }
}

fn outcomes(
    function: &str,
    case: &Case,
    query: &str,
    rows: usize,
) -> Option<Vec<(String, Status)>> {
    let table = case.table("rows.tsv").filter(|it| !it.rows.is_empty())?;
    let (plan, mut call) = start(function, case, query, &Columns::of_text(&table.header))?;
    let batch = spoiled(&table, plan.used_columns(), rows);
    Some(run_both_ways(&mut call, &batch, |call, row| {
        _ = call.run_row(|it| batch.arrays[it].value(row))
    }))
}

#[test]
fn each_function_does_so_across_blocks() {
    for name in ["h2o_gbm_bernoulli_mojo", "h2o_gbm_multinomial_mojo"] {
        for query in ["", "unseen=null&invalid=missing"] {
            for function in SCALARS {
                let found = outcomes(function, &fixture(name), query, 530).unwrap();
                let fails = query.is_empty() && !["_try", "_problem"].contains(&function);
                assert_eq!(found[521].1 == Status::Failed, fails, "{name}{function}?{query}");
            }
        }
    }
    assert!(outcomes("_outputs", &fixture("xgb_quantiles"), "", 530).is_some());
}

#[test]
fn try_has_the_score_or_else_the_problem_of_every_fixture() {
    check_each(fixtures().into_iter().filter(|case| !case.is_refused()), |case| {
        let run = |function| outcomes(function, case, "", 40).unwrap_or_default();
        for ((score, status), (tried, _)) in run("").into_iter().zip(run("_try")) {
            let fields: Vec<_> = tried.split('|').collect();
            let expected =
                if status == Status::Failed { ["NULL", &score] } else { [&score, "NULL"] };
            assert_eq!(
                [fields[0], &fields[2..fields.len() - 1].join("|")],
                expected,
                "{}",
                case.name
            );
            assert_eq!(fields[fields.len() - 1].len(), 64, "the digest");
        }
        Ok(())
    });
}

#[test]
fn an_array_of_the_wrong_length_fails_only_its_own_row() {
    let case = fixture("xgb_squarederror");
    let [table, expected] = ["rows.tsv", "expected.tsv"].map(|it| case.table(it).unwrap());
    let arrays = |rows: std::ops::Range<usize>| {
        let (mut offsets, mut items) = (vec![0], Vec::new());
        for row in rows.clone() {
            let fields = &table.rows[row % table.rows.len()][usize::from(row % 5 == 0)..];
            items.extend(fields.iter().map(|it| Table::value(it)));
            offsets.push(items.len() as u32);
        }
        let array = Data::Items(offsets.into(), Box::new(Array::from_iter(items))).into();
        Batch { rows: rows.len(), arrays: vec![array] }
    };
    let columns = Columns { names: None, types: vec![ColumnType::list(ColumnType::Text)] };
    let (_, mut call) = start("", &case, "", &columns).unwrap();
    let found =
        run_both_ways(&mut call, &arrays(0..600), |call, row| _ = call.run(&arrays(row..row + 1)));
    for (row, (text, status)) in found.into_iter().enumerate() {
        if row % 5 == 0 {
            assert_eq!(
                (&*text, status),
                ("the model takes 4 values, but the ARRAY has 3", Status::Failed)
            );
        } else {
            let theirs = expected.number(row % table.rows.len(), "score").unwrap();
            assert!(is_close(text.parse().unwrap(), theirs, case.tolerance()), "row {row}");
        }
    }
}

/// Users store these in tables, so a released one never changes.
#[test]
fn the_types_of_results_are_the_released_ones() {
    for line in include_str!("result_types.txt").lines() {
        let (name, released) = line.split_once(' ').unwrap();
        assert_eq!((Function::named(name).unwrap().result_type)().to_string(), released);
    }
}
