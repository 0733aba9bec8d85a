//! The HQL that runs a job under `TRANSFORM`.

use std::path::Path;

use crate::job::{FrameField, Job, OnError};
use scoredata_shell::hql;
use scoredata_shell::{Error, Result};

/// The statements that run `job` over `table`, with `tool` and `script` as `ADD FILE` names them.
pub fn statement(job: &Job, table: &str, tool: &str, script: &str) -> Result<String> {
    if job.returns.is_empty() {
        return Err(Error::Usage(
            "Hive must be told what the script returns: add --returns NAME:TYPE,...".into(),
        ));
    }
    let key: Vec<_> = job.key.iter().map(|&column| &job.columns[column]).collect();
    let quoted = |column: &FrameField| hql::identifier(&column.name);
    let typed =
        |c: &FrameField| Ok(format!("{} {}", quoted(c)?, c.kind.to_string().to_uppercase()));
    let columns = join(&job.columns, ", ", quoted)?;
    Ok(format!(
        "ADD FILE {tool};\n\
         ADD FILE {script};\n\
         SET hive.transform.escape.input=true;\n\
         SELECT TRANSFORM ({columns})\n  \
           USING {}\n  \
           AS ({})\n\
         FROM (SELECT {columns} FROM {} CLUSTER BY {}) clustered;\n",
        hql::command_literal(&command(job, &key, tool, script)?),
        join(&job.returns, ", ", typed)?,
        hql::table(table)?,
        join(key, ", ", quoted)?,
    ))
}

/// What each task runs, in a folder that holds the added files under their base names.
fn command(job: &Job, key: &[&FrameField], tool: &str, script: &str) -> Result<String> {
    let base = |path| Path::new(path).file_name().unwrap_or_default().display();
    let declared = |columns| join(columns, ",", |column| Ok(column.to_string()));
    let mut flags = vec![
        ("by", join(key.iter().copied(), ",", |column| Ok(column.name.clone()))?),
        ("columns", declared(&job.columns)?),
        ("returns", declared(&job.returns)?),
    ];
    flags.extend((job.on_error == OnError::Skip).then(|| ("on-error", "skip".into())));
    flags.extend(job.interpreter.clone().map(|program| ("interpreter", program)));
    let flags = flags.iter().map(|(flag, it)| Ok(format!("--{flag} {}", hql::command_word(it)?)));
    let grouped = job.is_grouped.then(|| Ok("--grouped".into()));
    let flags = flags.chain(grouped).collect::<Result<Vec<_>>>()?.join(" ");
    Ok(format!("./{} apply {flags} ./{}", base(tool), base(script)))
}

fn join<'a>(
    columns: impl IntoIterator<Item = &'a FrameField>,
    separator: &str,
    text: impl Fn(&FrameField) -> Result<String>,
) -> Result<String> {
    Ok(columns.into_iter().map(text).collect::<Result<Vec<_>>>()?.join(separator))
}
