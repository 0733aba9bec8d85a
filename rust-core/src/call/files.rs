//! Loads a model from the files that a host holds.

use std::sync::Arc;

use super::cache::Loaded;
use super::{Cache, ModelArgument};
use crate::error::{Error, Result};
use crate::formats::read_prepared;
use crate::input::ColumnType;
use crate::model::fingerprint;
use crate::predictor::Predictor;
use crate::scorer::Scorer;

/// The files that a call may name.
pub trait Files {
    /// How messages call a file.
    fn title(&mut self, name: &str) -> Result<String>;

    /// The SHA-256 that the content must have, in hex. Without one, the model is not cached.
    fn digest(&mut self, name: &str) -> Result<Option<String>>;

    /// The content.
    fn read(&mut self, name: &str) -> Result<Vec<u8>>;
}

impl ModelArgument {
    /// Compiles the model, unless it is cached. Unlike a scorer, it needs no level names.
    pub fn predictor(&self, files: &mut dyn Files, cache: &Cache) -> Result<Arc<Predictor>> {
        let (compile, steps) = (&self.options.compile, &self.options.compile.recipe.prepare);
        let digests = [&self.name].into_iter().chain(steps).map(|name| files.digest(name));
        let digests = digests.collect::<Result<Option<Vec<_>>>>()?;
        let mut load = || {
            let (file, title) = (files.read(&self.name)?, files.title(&self.name)?);
            let steps = steps.iter().map(|name| read(files, name)).collect::<Result<Vec<_>>>()?;
            let model =
                read_prepared(&file, &compile.recipe, &steps).map_err(|error| error.at(&title))?;
            check_unchanged(files, &self.name, || model.fingerprint().to_owned())?;
            let predictor = Predictor::new(model, compile).map_err(|error| error.at(&title))?;
            Ok(Loaded { predictor: Arc::new(predictor), file_bytes: file.len() })
        };
        match digests {
            Some(digests) => cache.get((digests, compile.clone()), load),
            None => load().map(|loaded| loaded.predictor),
        }
    }

    /// Loads the model under its options.
    pub fn scorer(&self, files: &mut dyn Files, cache: &Cache) -> Result<Arc<Scorer>> {
        let predictor = self.predictor(files, cache)?;
        let levels = self.options.levels_file().map(|name| read(files, name)).transpose()?;
        let title = files.title(&self.name)?;
        let scorer = Scorer::new(predictor, &self.options, levels.as_deref());
        let mut scorer = scorer.map_err(|error| error.at(title))?;
        for (option, name) in self.options.kept_files() {
            scorer.keep_file(option, read(files, name)?);
        }
        if let Some(name) = &self.options.groups {
            let title = files.title(name)?;
            scorer.read_groups().map_err(|error| error.at(title))?;
        }
        Ok(Arc::new(scorer))
    }

    /// This argument, for a model that also gives its prepared columns.
    pub fn showing_prepared(mut self, shows: bool) -> Self {
        self.options.compile.recipe.shows_prepared = shows;
        self
    }

    /// This argument for columns of these types, one for each input of its `scorer`, if the model
    /// must be read again for them. That is rare: most files settle how they compute.
    pub fn for_types(&self, scorer: &Scorer, types: &[ColumnType]) -> Option<Self> {
        let types: Vec<_> = types.iter().map(ColumnType::number).collect();
        let mut features = scorer.model().schema().features.iter().zip(&types);
        features.any(|(feature, it)| it.is_some_and(|it| feature.minds.holds(it))).then(|| {
            let mut argument = self.clone();
            argument.options.compile.recipe.column_types = types;
            argument
        })
    }
}

fn read(files: &mut dyn Files, name: &str) -> Result<Vec<u8>> {
    let content = files.read(name)?;
    check_unchanged(files, name, || fingerprint(&content)).map(|()| content)
}

fn check_unchanged(files: &mut dyn Files, name: &str, found: impl Fn() -> String) -> Result<()> {
    if files.digest(name)?.is_some_and(|digest| digest != found()) {
        let title = files.title(name)?;
        return Err(Error::File(format!("{title} changed while it was being read; add it again")));
    }
    Ok(())
}
