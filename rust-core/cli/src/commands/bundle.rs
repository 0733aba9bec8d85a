//! `scoredata bundle`: models in a JAR, where the SQL functions find them by name.

use std::collections::HashMap;
use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};

use scoredata_core::audit::{Baseline, check_rules};
use scoredata_core::{Disk, GroupsFile, LevelsFile, check_model, check_step};
use zip::ZipWriter;
use zip::result::ZipResult;
use zip::write::SimpleFileOptions;

use crate::{model, output, spare};
use scoredata_shell::{Error, Result, report};

const EXAMPLES: &str = "\
Examples:
  scoredata bundle wage.zip churn.json -o models.jar
  scoredata bundle GBMModel.java --default -o wage.jar

Then, in SQL:
  ADD JAR models.jar;
  SELECT scoredata('churn.json?bind=name', *) FROM customers;";

const MANIFEST: &str = "Manifest-Version: 1.0\r\nCreated-By: scoredata\r\n\r\n";

/// The arguments of `scoredata bundle`.
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The models; a query names each by its file name, and a folder NAME as NAME.zip
    #[arg(value_name = "MODEL", required = true)]
    models: Vec<PathBuf>,
    /// The JAR to write
    #[arg(short, long, value_name = "OUT.jar")]
    out: PathBuf,
    /// Make the first model the default, which a call without a model's name uses
    #[arg(long)]
    default: bool,
    /// Also pack this file of level names, for the option levels; may be repeated
    #[arg(long, value_name = "FILE")]
    levels: Vec<PathBuf>,
    /// Also pack this file of a fitted step, for the option prepare; may be repeated
    #[arg(long, value_name = "FILE")]
    prepare: Vec<PathBuf>,
    /// Also pack this file of reasons, for the option groups; may be repeated
    #[arg(long, value_name = "FILE")]
    groups: Vec<PathBuf>,
    /// Also pack this JSON of an audit, for the option baseline; may be repeated
    #[arg(long, value_name = "FILE")]
    baseline: Vec<PathBuf>,
    /// Also pack this file of exemptions and limits, for the option rules; may be repeated
    #[arg(long, value_name = "FILE")]
    rules: Vec<PathBuf>,
}

/// Checks each model and writes the JAR. The same files always give the same bytes.
pub fn run(args: &Args) -> Result<()> {
    let Args { models, levels, prepare, groups, baseline, rules, .. } = args;
    let files = [&models[..], levels, prepare, groups, baseline, rules].concat();
    spare::check(Some(&args.out), &files)?;
    let mut entries = vec![("META-INF/MANIFEST.MF".to_owned(), MANIFEST.into())];
    if args.default {
        let name = name_in_jar(&args.models[0])?;
        entries.push(("META-INF/scoredata/default-model".into(), name.into()));
    }
    let mut paths = HashMap::<String, &Path>::new();
    for (position, path) in files.iter().enumerate() {
        let is_model = position < args.models.len();
        let check: fn(&[u8]) -> _ = match path {
            _ if is_model => check_model,
            it if groups.contains(it) => |content| GroupsFile::parse(content).map(drop),
            it if baseline.contains(it) => |content| Baseline::from_json(content).map(drop),
            it if rules.contains(it) => check_rules,
            it if prepare.contains(it) => check_step,
            _ => |content| LevelsFile::parse(content).map(drop),
        };
        let content = Disk.read_to_share(&path.to_string_lossy(), |it| check(it).is_ok());
        let content = content.map_err(Error::failed)?;
        check(&content).map_err(|cause| Error::at(path.display(), cause))?;
        let name = if is_model { name_in_jar(path)? } else { model::file_name(path)?.to_owned() };
        if let Some(other) = paths.insert(name.clone(), path) {
            let (other, path) = (other.display(), path.display());
            return Err(Error::Usage(format!("{other} and {path} have one name; rename one")));
        }
        entries.push((format!("models/{name}"), content));
    }
    let jar = pack(&entries).map_err(|cause| Error::at(args.out.display(), cause))?;
    output::write_file(&args.out, jar)?;
    let models = scoredata_core::counted(args.models.len() as u64, "model");
    report(format_args!("scoredata: packed {models} into {}", args.out.display()));
    Ok(())
}

/// A folder is packed as a zip archive.
fn name_in_jar(path: &Path) -> Result<String> {
    if path.is_dir() {
        return Ok(format!("{}.zip", model::file_name(path)?));
    }
    model::name_in_sql(path).map(str::to_owned)
}

fn pack(entries: &[(String, Vec<u8>)]) -> ZipResult<Vec<u8>> {
    let mut jar = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in entries {
        jar.start_file(name, SimpleFileOptions::default())?;
        jar.write_all(content)?;
    }
    Ok(jar.finish()?.into_inner())
}
