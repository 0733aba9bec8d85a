//! Turns what the script returned for a group into Hive text rows.

use crate::frame::{Frame, Series};
use crate::job::{FrameField, Job};
use scoredata_shell::hive_text::Escaping;

/// Keeps every group's columns in the same places, since Hive reads them by position.
pub struct Results<'a> {
    declared: &'a [FrameField],
    /// The columns of the first result that had rows, if none are declared.
    first: Option<Vec<String>>,
    escaping: Escaping,
}

impl<'a> Results<'a> {
    /// Prepares for the results of `job`.
    pub fn new(job: &'a Job, escaping: Escaping) -> Self {
        Self { declared: &job.returns, first: None, escaping }
    }

    /// All of a result's rows, or why none of them can be written.
    pub fn lines(&mut self, result: &Frame) -> Result<Vec<u8>, String> {
        let mut out = Vec::new();
        if result.rows == 0 {
            return Ok(out);
        }
        let chosen = self.choose(result)?;
        let mut columns: Vec<_> = chosen.iter().map(|series| series.cells()).collect();
        for _ in 0..result.rows {
            let start = out.len();
            for (position, cells) in columns.iter_mut().enumerate() {
                let name = &chosen[position].name;
                let fault = |what: &str| format!("the result's column {name:?} holds {what}");
                let mut cell = cells.next().unwrap_or(Err("too few values")).map_err(fault)?;
                if let Some(FrameField { kind, .. }) = self.declared.get(position) {
                    let unfit = || fault(&format!("{cell}, and --returns declares it as {kind}"));
                    cell = kind.convert(cell).ok_or_else(unfit)?;
                }
                if position > 0 {
                    out.push(b'\t');
                }
                let written = cell.write(&mut out, self.escaping);
                written.map_err(|cause| format!("in the result's column {name:?}, {cause}"))?;
            }
            // Hive would take an empty line for the end of the output. It drops a spare field.
            if out.len() == start && self.escaping == Escaping::On {
                out.push(b'\t');
            }
            out.push(b'\n');
        }
        Ok(out)
    }

    fn choose<'f>(&mut self, result: &'f Frame) -> Result<Vec<&'f Series>, String> {
        let names = || result.columns.iter().map(|series| series.name.clone()).collect::<Vec<_>>();
        if result.columns.is_empty() {
            return Err("the result has rows but no columns".into());
        }
        if self.declared.is_empty() {
            let (found, first) = (names(), self.first.get_or_insert_with(names));
            if found != *first {
                return Err(format!("the result's columns are {found:?}; earlier, {first:?}"));
            }
            return Ok(result.columns.iter().collect());
        }
        let find = |FrameField { name, .. }: &FrameField| {
            let mut fitting = result.columns.iter().filter(|s| s.name.eq_ignore_ascii_case(name));
            match (fitting.next(), fitting.next()) {
                (Some(series), None) => Ok(series),
                _ => Err(format!("--returns needs one column {name:?} among {:?}", names())),
            }
        };
        self.declared.iter().map(find).collect()
    }
}
