//! One folder with a model, rows, and what its trainer says of them.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{env, fs};

use scoredata_core::bind_by_name;
use scoredata_core::internals::{Row, read_prepared};
use scoredata_core::{Options, Predictor, Scorer};
use serde_json::Value as Json;

use crate::rows::{encode, scores_of};
use crate::table::Table;

/// A model, with its trainer's answers.
#[derive(Clone, Debug)]
pub struct Case {
    /// The folder's name.
    pub name: String,
    /// The folder.
    pub folder: PathBuf,
    /// The content of `case.json`.
    pub facts: Json,
}

fn fixture_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures")
}

/// The committed fixture of this name.
pub fn fixture(name: &str) -> Case {
    Case::open(fixture_folder().join(name))
}

/// The committed fixtures.
pub fn fixtures() -> Vec<Case> {
    cases_in([fixture_folder()].into_iter())
}

/// The fixtures, and the corpus if there is one.
pub fn cases() -> Vec<Case> {
    let corpus = env::var_os("SCOREDATA_CORPUS").filter(|path| !path.is_empty()).map(PathBuf::from);
    let parents = corpus.iter().flat_map(|corpus| [corpus.join("cases"), corpus.join("public")]);
    cases_in(parents.chain([fixture_folder()]))
}

fn cases_in(parents: impl Iterator<Item = PathBuf>) -> Vec<Case> {
    let mut folders: Vec<PathBuf> = parents
        .flat_map(|parent| fs::read_dir(&parent).unwrap_or_else(|e| panic!("{parent:?}: {e}")))
        .map(|entry| entry.expect("a folder entry").path())
        .filter(|path| path.is_dir())
        .collect();
    folders.sort();
    let filter = env::var("CASE").unwrap_or_default();
    // Those that give the trainer's answers only from typed columns have tests of their own.
    let is_chosen = |case: &Case| case.name.contains(&filter) && case.facts["needs_types"] != true;
    folders.into_iter().map(Case::open).filter(is_chosen).collect()
}

/// Runs `check` on each case, and fails with the names and faults of all that fail it.
pub fn check_each(
    cases: impl IntoIterator<Item = Case>,
    mut check: impl FnMut(&Case) -> Result<(), Box<dyn Error>>,
) {
    let (mut count, mut faults) = (0, Vec::new());
    for case in cases {
        count += 1;
        faults.extend(check(&case).err().map(|fault| format!("{}: {fault}", case.name)));
    }
    assert!(count > 0 || env::var_os("CASE").is_some(), "there is no case to check");
    assert!(faults.is_empty(), "{} of {count} cases fail:\n{}", faults.len(), faults.join("\n"));
    println!("{count} cases pass");
}

impl Case {
    /// Reads the description in a folder.
    pub fn open(folder: PathBuf) -> Self {
        let path = folder.join("case.json");
        let facts = fs::read(&path).unwrap_or_else(|error| panic!("{path:?}: {error}"));
        let name = folder.file_name().expect("a name").to_string_lossy().into_owned();
        Self { name, folder, facts: serde_json::from_slice(&facts).expect("JSON") }
    }

    /// A text entry of `case.json`, or the empty string.
    pub fn fact(&self, key: &str) -> &str {
        self.facts[key].as_str().unwrap_or_default()
    }

    /// Whether the model is to be refused.
    pub fn is_refused(&self) -> bool {
        self.fact("expect") == "refuse"
    }

    /// The path of the model file.
    pub fn model_path(&self) -> PathBuf {
        self.folder.join(self.fact("model_file"))
    }

    /// The content of the model file.
    pub fn model_file(&self) -> Vec<u8> {
        fs::read(self.model_path()).expect("the model file")
    }

    /// A table of the folder, such as `expected.tsv`, if it has one.
    pub fn table(&self, file: &str) -> Option<Table> {
        fs::read_to_string(self.folder.join(file)).ok().map(|text| Table::parse(&text))
    }

    /// The options under which the trainer's answers hold.
    pub fn options(&self) -> Options {
        Options::parse(&self.query()).expect("valid options")
    }

    /// The same options as text. A case that is marked `by_default` holds under only its own; the
    /// answers of the others take what the trainer refuses for missing, and stop at a best round.
    pub fn query(&self) -> String {
        let own = self.fact("options");
        let conventions =
            ["unseen=missing", "null=missing", "trees=best"].into_iter().filter(|it| {
                self.facts["by_default"] != true
                    && !own.contains(it.trim_end_matches(char::is_alphabetic))
            });
        own.split_terminator('&').chain(conventions).collect::<Vec<_>>().join("&")
    }

    /// The file for the option `levels`, if the model lacks usable names.
    pub fn levels_file(&self) -> Option<Vec<u8>> {
        matches!(self.fact("category_names_in_model"), "absent" | "corrupt")
            .then(|| self.facts["categories"].to_string().into_bytes())
    }

    /// Loads the model with the case's options, overridden by those in `query`.
    pub fn scorer(&self, query: &str) -> scoredata_core::Result<Scorer> {
        let options = self.options().with_query(query)?;
        self.load(&self.model_file(), &options)
    }

    /// The names and contents of the files that the option `prepare` names.
    pub fn step_files(&self) -> Vec<(String, Vec<u8>)> {
        let read = |name: String| {
            let content = fs::read(self.folder.join(&name)).expect("the file of a step");
            (name, content)
        };
        self.options().compile.recipe.prepare.into_iter().map(read).collect()
    }

    fn load(&self, file: &[u8], options: &Options) -> scoredata_core::Result<Scorer> {
        let steps: Vec<_> = self.step_files().into_iter().map(|(_, content)| content).collect();
        let model = read_prepared(file, &options.compile.recipe, &steps)?;
        let predictor = Arc::new(Predictor::new(model, &options.compile)?);
        Scorer::new(predictor, options, self.levels_file().as_deref())
    }

    /// The rows of `rows.tsv`, bound by name and encoded.
    pub fn rows(&self, scorer: &Scorer) -> scoredata_core::Result<Vec<Row>> {
        let table = self.table("rows.tsv").expect("rows.tsv");
        let columns = bind_by_name(scorer.model().schema(), &table.header)?;
        let row = |fields: &Vec<String>| {
            encode(scorer, columns.iter().map(|&column| Table::value(&fields[column])))
        };
        table.rows.iter().map(row).collect()
    }

    /// The bits of the scores that the case's rows get from `file`, a changed copy of its model.
    pub fn scores_from(&self, file: &[u8]) -> scoredata_core::Result<Vec<u64>> {
        let scorer = self.load(file, &self.options())?;
        let scores = scores_of(&scorer, &self.rows(&scorer)?);
        Ok(scores.into_iter().map(|score| score.unwrap_or(f64::NAN).to_bits()).collect())
    }

    /// How far a result may lie from the trainer's, which depends on the width of its arithmetic.
    pub fn tolerance(&self) -> f64 {
        let works_in_float32 = ["xgb", "onnx"].iter().any(|word| self.name.contains(word));
        self.facts["tolerance"].as_f64().unwrap_or(if works_in_float32 { 1e-5 } else { 1e-12 })
    }
}
