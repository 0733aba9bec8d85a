//! `scoredata sql`: the HQL that scores a table, ready to run.

use std::collections::HashSet;
use std::env;
use std::path::{self, Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use scoredata_core::{Bind, quote};
use scoredata_core::{fold_name, list, list_names};

use crate::model;
use scoredata_apply::{Settings, statement};
use scoredata_shell::hql;
use scoredata_shell::{Error, Result, print, report};

const EXAMPLES: &str = "\
Examples:
  scoredata sql wage.zip --table adult_data_set --keep id --unseen missing > score.hql
  scoredata sql iris.zip --table flowers --column Sepal.Length=sepal_length
  scoredata sql wage.zip --table adult_data_set --from hdfs:///apps/scoring
  scoredata sql wage.zip --table adult_data_set --keep id --transform
  scoredata sql --apply fit.R --table sensors --by station \\
    --columns station:int,flow2:int,occ2:double --returns station:int,slope:double";

const JAR: &str = "scoredata.jar";
/// What an option's value cannot hold as it is.
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_');

/// The arguments of `scoredata sql`.
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES, mut_group("Settings", |group| group.requires("apply")))]
pub struct Args {
    /// The model file, or the script for --apply
    model: PathBuf,
    /// The table or view to read, as NAME or DATABASE.NAME
    #[arg(long, value_name = "TABLE")]
    table: String,
    /// Columns to select before the score, between commas
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    keep: Vec<String>,
    /// Read a feature from a column of another name; may be repeated
    #[arg(long, value_name = "FEATURE=COLUMN")]
    column: Vec<String>,
    /// Score through TRANSFORM and this tool, with no JAR
    #[arg(long)]
    transform: bool,
    /// Where scoredata.jar is (default: in this folder, beside this tool, or where it was built)
    #[arg(long, value_name = "PATH", conflicts_with = "transform")]
    jar: Option<String>,
    /// The folder or URI in which the host finds the added files, if not where they are now
    #[arg(long, value_name = "FOLDER")]
    from: Option<String>,
    /// Run an R or Python script on each group of rows, as `scoredata apply` does
    #[arg(long, conflicts_with_all = ["keep", "column", "transform", "jar"])]
    apply: bool,
    #[command(flatten, next_help_heading = "With --apply")]
    settings: Settings,
    #[command(flatten)]
    options: model::Flags,
}

/// Prints the statements.
pub fn run(args: &Args) -> Result<()> {
    if args.apply {
        return print(args.apply_statements()?);
    }
    let scorer = args.options.scorer(&args.model)?;
    scorer.check_one_target().map_err(Error::failed)?;
    let inputs: Vec<&str> = scorer.model().schema().input_names().collect();
    let mut features: Vec<_> = inputs.iter().copied().zip(args.feature_columns(&inputs)?).collect();
    // A feature may serve as the segment or the offset too, and is then named once.
    let (all, count) = (features.clone(), scorer.model().schema().features.len());
    for extra in features.split_off(count) {
        if features.iter().all(|it| fold_name(it.0) != fold_name(extra.0)) {
            features.push(extra);
        }
    }
    let is_nameable = features.iter().map(|it| fold_name(it.0)).collect::<HashSet<_>>().len()
        == features.len()
        && !(args.transform
            && inputs.iter().any(|it| it.contains(',') || hql::command_word(it).is_err()));
    if !is_nameable {
        features = all;
        report(
            "scoredata: warning: these features cannot be bound by name; write the query anew for a retrained model",
        );
    }
    let files = args.options.files(&args.model)?;
    let add = |path: &PathBuf| Ok(format!("ADD FILE {};\n", args.resource(path)?));
    let add_files = files.iter().map(add).collect::<Result<String>>()?;
    // Tasks see an added file under its bare name.
    let levels =
        scorer.options().levels_file().map(|it| model::file_name(it.as_ref())).transpose()?;
    let steps = scorer.options().compile.recipe.prepare.iter();
    let steps =
        steps.map(|it| model::file_name(it.as_ref())).collect::<Result<Vec<_>>>()?.join(",");
    let kept = scorer.options().kept_files();
    let kept = kept.map(|(key, path)| Ok((key, model::file_name(path.as_ref())?)));
    let kept = kept.collect::<Result<Vec<_>>>()?;
    let bare = |(key, value)| match key {
        "levels" => (key, levels.unwrap_or(value)),
        "prepare" => (key, steps.as_str()),
        _ => kept.iter().copied().find(|it| it.0 == key).unwrap_or((key, value)),
    };
    let mut options: Vec<_> =
        args.options.given().filter(|&(key, _)| key != "bind").map(bare).collect();
    if scorer.options().bind == Bind::Position {
        return Err(Error::Usage("the query names each column; rename them with --column".into()));
    }
    options.extend((!is_nameable).then_some(("bind", "position")));
    let keys = args.keep.iter().map(|key| hql::identifier(key.trim()));
    let query = Query { args, keys: keys.collect::<Result<_>>()?, features, is_nameable, options };
    let (setup, select) = if args.transform { query.transform()? } else { query.function()? };
    print(format!("{add_files}{setup}\n{select}\nFROM {};\n", hql::table(&args.table)?))
}

impl Args {
    fn apply_statements(&self) -> Result<String> {
        if let Some((key, _)) = self.options.given().next() {
            return Err(Error::Usage(format!("--{key} is for a model, and --apply has none")));
        }
        let job = self.settings.job(&self.model)?;
        job.find_script()?;
        statement(&job, &self.table, &self.resource(&tool()?)?, &self.resource(&job.script)?)
    }

    /// The quoted column of each of the model's inputs.
    fn feature_columns(&self, inputs: &[&str]) -> Result<Vec<String>> {
        let mut columns = inputs.to_vec();
        for pair in &self.column {
            let (feature, column) = pair.rsplit_once('=').unwrap_or((pair, ""));
            let exact = inputs.iter().position(|&input| input == feature);
            let folded = || inputs.iter().position(|it| fold_name(it) == fold_name(feature));
            let Some(input) = exact.or_else(folded).filter(|_| !column.is_empty()) else {
                let (pair, inputs) = (quote(pair), list_names(inputs.iter().copied()));
                return Err(Error::Usage(format!(
                    "--column takes FEATURE=COLUMN, not {pair}; the features are: {inputs}"
                )));
            };
            columns[input] = column;
        }
        let odd: Vec<_> = columns.iter().filter(|it| it.contains(['.', ':'])).map(quote).collect();
        if !odd.is_empty() {
            report(format_args!(
                "scoredata: warning: a Hive column cannot be named {}; name the table's columns \
                 with --column FEATURE=COLUMN",
                list(odd)
            ));
        }
        columns.into_iter().map(hql::identifier).collect()
    }

    /// How `ADD` names a local file.
    fn resource(&self, file: &Path) -> Result<String> {
        let place = match &self.from {
            Some(folder) => format!("{}/{}", folder.trim_end_matches('/'), model::file_name(file)?),
            None => {
                let absolute = path::absolute(file).map_err(|it| Error::at(file.display(), it))?;
                absolute.display().to_string()
            }
        };
        hql::resource(&place).map(String::from)
    }

    fn jar(&self) -> Result<String> {
        if let Some(jar) = &self.jar {
            return hql::resource(jar).map(String::from);
        }
        let tool = tool()?;
        let built = tool.ancestors().nth(3).map(|root| root.join("java-udf/target").join(JAR));
        let mut places = [JAR.into(), tool.with_file_name(JAR)].into_iter().chain(built);
        match places.find(|place| self.from.is_some() || place.is_file()) {
            Some(jar) => self.resource(&jar),
            None => {
                report(format_args!("scoredata: warning: {JAR} is not here; name it with --jar"));
                Ok(JAR.into())
            }
        }
    }
}

fn tool() -> Result<PathBuf> {
    env::current_exe().map_err(|cause| Error::at("this tool's path", cause))
}

/// The parts of a query. Columns are quoted.
struct Query<'a> {
    args: &'a Args,
    keys: Vec<String>,
    /// Each input's name, and its column.
    features: Vec<(&'a str, String)>,
    /// Whether the host can pass on the inputs' names, and they tell the inputs apart.
    is_nameable: bool,
    options: Vec<(&'static str, &'a str)>,
}

impl Query<'_> {
    /// The statements that register the function, and the SELECT that calls it.
    fn function(&self) -> Result<(String, String)> {
        let setup = format!(
            "ADD JAR {};\nCREATE TEMPORARY FUNCTION scoredata AS 'scoredata.hive.ScoreDataUDF';\n",
            self.args.jar()?
        );
        let mut model = model::name_in_sql(&self.args.model)?.to_owned();
        for (position, (key, value)) in self.options.iter().enumerate() {
            let joint = if position == 0 { '?' } else { '&' };
            model += &format!("{joint}{key}={}", utf8_percent_encode(value, RESERVED));
        }
        let keys: String = self.keys.iter().map(|key| format!("  {key},\n")).collect();
        let (open, close) = if self.is_nameable { (" named_struct(", ")") } else { ("", "") };
        let feature = |(name, column): &(&str, String)| match self.is_nameable {
            true => format!("{}, {column}", hql::literal(name)),
            false => column.clone(),
        };
        let features = self.features.iter().map(feature).collect::<Vec<_>>().join(",\n    ");
        let call = format!("scoredata({},{open}\n    {features}\n  {close})", hql::literal(&model));
        Ok((setup, format!("SELECT\n{keys}  {call} AS `score`")))
    }

    /// The statement that ships this tool, and the SELECT that runs it.
    fn transform(&self) -> Result<(String, String)> {
        let tool = tool()?;
        let setup = format!("ADD FILE {};\n", self.args.resource(&tool)?);
        let (program, model) = (model::file_name(&tool)?, model::file_name(&self.args.model)?);
        let mut command = format!("./{program} transform ./{model} --keys {}", self.keys.len());
        for (key, value) in &self.options {
            command += &format!(" --{key} {}", hql::command_word(value)?);
        }
        if self.is_nameable {
            let names: Vec<&str> = self.features.iter().map(|&(name, _)| name).collect();
            command += &format!(" --columns {}", hql::command_word(&names.join(","))?);
        }
        // Without the cast, Spark sends a time in the JVM's zone, and Hive a CHAR with its padding.
        let columns = self.keys.iter().chain(self.features.iter().map(|(_, column)| column));
        let sent =
            columns.map(|it| format!("CAST({it} AS STRING)")).collect::<Vec<_>>().join(",\n  ");
        let keys: String = self.keys.iter().map(|key| format!("{key} STRING, ")).collect();
        let command = hql::command_literal(&command);
        Ok((
            setup,
            format!("SELECT TRANSFORM (\n  {sent}\n) USING {command}\n  AS ({keys}`score` DOUBLE)"),
        ))
    }
}
