//! Spark's vectors and matrices, dense or sparse, as they lie in a table of one row.

use super::parquet::{Table, wrong_column};
use scoredata_model::error::Result;
use scoredata_model::limits;

const DENSE: f64 = 1.0;

/// Whether a vector or a matrix stores its zeros.
pub fn is_dense(table: &mut Table<'_>, name: &str) -> Result<bool> {
    Ok(table.number(&format!("{name}.type"))? == DENSE)
}

pub fn vector(table: &mut Table<'_>, name: &str) -> Result<Vec<f64>> {
    let values = table.values(&format!("{name}.values"))?;
    if is_dense(table, name)? {
        return Ok(values);
    }
    let size = limits::FEATURES.check(table.number(&format!("{name}.size"))? as usize)?;
    table.spent.values(size)?;
    let indices = table.values(&format!("{name}.indices"))?;
    spread(&indices, &values, size).ok_or_else(|| wrong_column(name))
}

/// A matrix's rows, or if `by_column` its columns.
pub fn matrix(table: &mut Table<'_>, name: &str, by_column: bool) -> Result<Vec<Vec<f64>>> {
    let mut number = |field| table.number(&format!("{name}.{field}"));
    let (is_dense, lies_by_row) = (number("type")? == DENSE, number("isTransposed")? != 0.0);
    let (rows, columns) = (number("numRows")? as usize, number("numCols")? as usize);
    let (count, length) = if lies_by_row { (rows, columns) } else { (columns, rows) };
    limits::FEATURES.check(count.max(length))?;
    table.spent.values(2 * count * length)?;

    let mut list = |field| table.values::<f64>(&format!("{name}.{field}"));
    let (values, starts, indices) = (list("values")?, list("colPtrs")?, list("rowIndices")?);
    let line = |at: usize| {
        if is_dense {
            return Some(values.get(at * length..(at + 1) * length)?.to_vec());
        }
        let range = *starts.get(at)? as usize..*starts.get(at + 1)? as usize;
        spread(indices.get(range.clone())?, values.get(range)?, length)
    };
    let lines =
        (0..count).map(line).collect::<Option<Vec<_>>>().ok_or_else(|| wrong_column(name))?;
    if lies_by_row != by_column {
        return Ok(lines);
    }
    Ok((0..length).map(|at| lines.iter().map(|line| line[at]).collect()).collect())
}

fn spread(indices: &[f64], values: &[f64], size: usize) -> Option<Vec<f64>> {
    if indices.len() != values.len() || indices.len() > size {
        return None;
    }
    let mut dense = vec![0.0; size];
    for (&index, &value) in indices.iter().zip(values) {
        *dense.get_mut(index as usize)? = value;
    }
    Some(dense)
}
