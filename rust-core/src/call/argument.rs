//! The first argument of a function, such as `'wage.zip?unseen=missing'`.

use crate::error::{Error, Result, quote};
use crate::file_name;
use crate::options::Options;

/// A model's file, and the options under which it is used.
#[derive(Clone, Debug)]
pub struct ModelArgument {
    /// The name by which the host finds the file; empty for its default model.
    pub name: String,
    /// The options.
    pub options: Options,
}

impl ModelArgument {
    /// Whether a constant string is a model argument, and not the first feature's value. A lone
    /// `?` is a value: data sets use it for "unknown".
    pub fn is_one(text: &str) -> bool {
        match Self::split(text) {
            ("", query) => !query.trim().is_empty(),
            (name, _) => file_name::is_of_a_model(name),
        }
    }

    /// Reads the argument as SQL writes it. Its options override `presets`.
    pub fn parse(text: &str, presets: Options) -> Result<Self> {
        let (name, query) = Self::split(text);
        let argument = Self { name: name.to_owned(), options: presets.with_query(query)? };
        argument.file_names().try_for_each(check_bare)?;
        Ok(argument)
    }

    /// The model's file, then those that options name.
    pub fn file_names(&self) -> impl Iterator<Item = &str> {
        let steps = self.options.compile.recipe.prepare.iter().map(String::as_str);
        let kept = self.options.kept_files().map(|(_, name)| name);
        [self.name.as_str()].into_iter().chain(self.options.levels_file()).chain(steps).chain(kept)
    }

    /// The name, and the options as they are written.
    pub fn split(text: &str) -> (&str, &str) {
        let (name, query) = text.split_once('?').unwrap_or((text, ""));
        (name.trim(), query)
    }
}

/// Hosts join these names to folders, so this check is what keeps a query out of other places.
fn check_bare(name: &str) -> Result<()> {
    if !file_name::is_bare(name) {
        return Err(Error::Option(format!(
            "{} is not a bare file name. A query reads only what was added: run ADD FILE with the \
             path, then give the file's name alone",
            quote(name)
        )));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_models_name_or_options_make_a_model_argument() {
        for text in ["m.zip", " M.JSON ?top=1", "a.b.cbm", "?null=null", "/etc/x.txt"] {
            assert!(ModelArgument::is_one(text), "{text}");
        }
        for text in ["", "?", "zip", "1.5", "m.csv", "why?m.zip"] {
            assert!(!ModelArgument::is_one(text), "{text}");
        }
    }

    #[test]
    fn paths_are_refused_however_they_are_spelled() {
        for text in
            ["../m.zip", "file:m.zip", r"a\m.zip", "m\0.zip", "?levels=..%2Fx", "?levels=.."]
        {
            let message = ModelArgument::parse(text, Options::default()).err().unwrap().to_string();
            assert!(message.contains("not a bare file name"), "{text}: {message}");
        }
        let argument =
            ModelArgument::parse("my model.zip?levels=a%20b.json&bind=NAME", Options::default())
                .unwrap();
        assert!(argument.file_names().eq(["my model.zip", "a b.json"]));
    }
}
