//! Readers: each turns one trainer's file into the shared [`Model`].

mod bytes;
mod catboost;
mod compression;
mod export;
mod folder;
mod h2o;
mod json;
mod levels;
mod lightgbm;
mod link;
mod mlflow;
mod numbers;
mod onnx;
mod outputs;
mod pickle;
mod pmml;
mod r;
mod recipe;
mod refusals;
mod sklearn;
mod sparkml;
mod xgboost;

use scoredata_model::Model;
use scoredata_model::error::{Error, Result, quote};
use scoredata_model::limits;
use scoredata_model::text;

use self::compression::Budget;
use self::folder::Folder;
use self::json::Document;

pub use self::recipe::{Combine, Recipe, check_step};

/// How much of a file is searched for the marks of its kind.
const HEAD_BYTES: usize = 16 << 10;

/// How to tell a format, and how to read it.
type Reader<Content> = (fn(&Content) -> bool, fn(&Content) -> Result<Model>);

const BINARY: [Reader<[u8]>; 4] = [
    (xgboost::is_ubjson, xgboost::read_ubjson),
    (catboost::is_binary, catboost::read_binary),
    (onnx::is_onnx, onnx::read),
    (xgboost::binary::is_binary, xgboost::read_binary),
];
/// These are told from the head of the text.
const TEXT: [Reader<str>; 2] =
    [(lightgbm::is_lightgbm, lightgbm::read), (h2o::is_pojo, h2o::read_pojo)];

/// Reads a model file. The format is told from the content.
pub fn read_model(file: &[u8]) -> Result<Model> {
    read_prepared(file, &Recipe::default(), &[])
}

/// Reads a model as a recipe says. `steps` holds the content of each file that it names.
pub fn read_prepared(file: &[u8], recipe: &Recipe, steps: &[Vec<u8>]) -> Result<Model> {
    limits::FILE_BYTES.check(steps.iter().map(Vec::len).sum::<usize>() + file.len())?;
    let (budget, declared) = (Budget::of(file.len()), recipe.declared());
    let mut reading = Reading { recipe, steps, budget, depth: 0, has_met_pickle: false, declared };
    match reading.read(file)? {
        Found::Model(_) if recipe.needs_container().is_some() && !reading.has_met_pickle => {
            let option = recipe.needs_container().unwrap_or_default();
            Err(Error::Option(format!("the option {option} does not apply: the file is no pickle")))
        }
        Found::Model(model) if recipe.is_group() => Ok(model.with_fingerprint_of(file)),
        Found::Model(mut model) => {
            reading.declared.mark_singles(&mut model);
            Ok(recipe.apply(*model, steps)?.rounding_whole_numbers().with_fingerprint_of(file))
        }
        Found::Other(_) if file.trim_ascii().is_empty() => Err(Error::malformed("it is empty")),
        Found::Other(what) => Err(refusals::unknown(what)),
    }
}

/// Fails unless a file is a model that can be read, if need be with options.
pub fn check_model(file: &[u8]) -> Result<()> {
    match read_model(file) {
        Ok(_) | Err(Error::Option(_)) => Ok(()),
        Err(error) => Err(error),
    }
}

enum Found {
    Model(Box<Model>),
    /// Something that has nothing to do with models, in words.
    Other(&'static str),
}

impl From<Model> for Found {
    fn from(model: Model) -> Self {
        Self::Model(Box::new(model))
    }
}

/// The way through one file, and those that it holds.
struct Reading<'a> {
    recipe: &'a Recipe,
    /// The content of each file that the recipe names.
    steps: &'a [Vec<u8>],
    budget: Budget,
    depth: usize,
    has_met_pickle: bool,
    declared: sklearn::Declared,
}

impl Reading<'_> {
    fn read(&mut self, file: &[u8]) -> Result<Found> {
        self.deeper(|it| it.unwrap(file))
    }

    /// Reads one level further in, within the limit on depth.
    fn deeper(&mut self, read: impl FnOnce(&mut Self) -> Result<Found>) -> Result<Found> {
        limits::ARCHIVE_DEPTH.check(self.depth)?;
        self.depth += 1;
        let found = read(self);
        self.depth -= 1;
        found
    }

    fn unwrap(&mut self, file: &[u8]) -> Result<Found> {
        if let Some(folder) = Folder::open(file, &mut self.budget)? {
            self.read_folder(folder)
        } else if let Some(content) = compression::unpack(file, &mut self.budget)? {
            self.read(&content)
        } else if pickle::is_pickle(file) {
            self.read_pickled(&pickle::load(file)?)
        } else if r::is_saved_object(file) {
            self.has_met_pickle |= !self.recipe.is_group();
            r::read(file, &self.recipe.steps).map(Found::from)
        } else if let Some((_, read)) = BINARY.iter().find(|(is_one, _)| is_one(file)) {
            read(file).map(Found::from)
        } else {
            read_text(file)
        }
    }

    fn read_mlflow(&mut self, mut folder: Folder<'_>) -> Result<Found> {
        let manifest = mlflow::Manifest::parse(&folder.text(mlflow::MANIFEST)?)?;
        let path = &manifest.path;
        self.declared.signature.clone_from(&manifest.inputs);
        let found = if folder.descend(&format!("{path}/")) {
            // Such a folder may hold another, as an archive may.
            self.deeper(|it| it.read_folder(folder))
        } else {
            self.read(&folder.take(path)?)
        };
        match found.map_err(|error| error.at(quote(path)))? {
            Found::Model(model) => manifest.amend(*model).map(Found::from),
            Found::Other(what) => Err(refusals::unknown(what).at(quote(path))),
        }
    }

    fn read_pickled(&mut self, graph: &pickle::Graph<'_>) -> Result<Found> {
        self.has_met_pickle = true;
        let model = graph.read(|file| match self.recipe.is_group() {
            true => self.recipe.read_group(file, self.steps, &self.declared),
            false => sklearn::read(file, &self.recipe.steps, &self.declared),
        });
        model.map(Found::from)
    }

    fn read_folder(&mut self, mut folder: Folder<'_>) -> Result<Found> {
        if folder.enter(mlflow::MANIFEST)? {
            return self.read_mlflow(folder);
        }
        if folder.enter(export::MANIFEST)? {
            return export::read(folder).map(Found::from);
        }
        if let Some(graph) = pickle::load_skops(&mut folder)? {
            return self.read_pickled(&graph);
        }
        if folder.enter(h2o::MANIFEST)? {
            return h2o::read_mojo(folder).map(Found::from);
        }
        if sparkml::enter(&mut folder)? {
            return sparkml::read(folder, &self.declared.table).map(Found::from);
        }
        refusals::of_folder(&folder).map_or(Ok(()), Err)?;
        // A model that cannot be read counts too, as it may be the one that was meant.
        let (mut models, mut first, mut refusal) = (Vec::new(), None, None);
        for path in folder.paths().map(str::to_owned).collect::<Vec<_>>() {
            match self.read(&folder.take(&path)?).map_err(|error| error.at(quote(&path))) {
                Ok(Found::Other(_)) => continue,
                Ok(model) => first = first.or(Some(model)),
                Err(error @ Error::Limit(_)) => return Err(error),
                Err(error) => refusal = refusal.or(Some(error)),
            }
            models.push(path);
        }
        match (first, refusal) {
            _ if models.len() > 1 => Err(folder::several_models(models.iter().map(|it| &**it))),
            (_, Some(refusal)) => Err(refusal),
            (model, None) => Ok(model.unwrap_or(Found::Other("an archive without a model"))),
        }
    }
}

fn read_text(file: &[u8]) -> Result<Found> {
    let (head, _) = text::decode(&file[..file.len().min(HEAD_BYTES)]);
    let (head, whole) = (head.trim_start(), || match text::decode(file) {
        (text, true) => Ok(text),
        _ => Err(Error::malformed("its text is not UTF-8; save it as UTF-8")),
    });
    if head.starts_with('{') {
        read_json(&Document::new(&whole()?)?)
    } else if pmml::is_pmml(head) {
        pmml::read(file, head).map(Found::from)
    } else if let Some((_, read)) = TEXT.iter().find(|(is_one, _)| is_one(head)) {
        read(&whole()?).map(Found::from)
    } else {
        refusals::of_file(file, head).map_or(Ok(Found::Other("this kind of file")), Err)
    }
}

fn read_json(document: &Document<'_>) -> Result<Found> {
    if xgboost::is_json(document) {
        xgboost::read_json(document).map(Found::from)
    } else if document.has_key("features_info") {
        catboost::read_json(document).map(Found::from)
    } else {
        refusals::of_json(document).map_or(Ok(Found::Other("this kind of JSON")), Err)
    }
}
