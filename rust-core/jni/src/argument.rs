//! The first argument of a function, such as `'wage.zip?unseen=missing'`.

use scoredata_core::{Bind, Error, LevelSource, Options, Result, file_name, quote};

pub struct Argument<'a> {
    /// Empty for the default model.
    name: &'a str,
    pub options: Options,
}

impl<'a> Argument<'a> {
    /// Whether a constant string is a model argument, and not the first feature's value. A lone
    /// `?` is a value: data sets use it for "unknown".
    pub fn is_one(text: &str) -> bool {
        match split(text) {
            ("", query) => !query.trim().is_empty(),
            (name, _) => file_name::is_of_a_model(name),
        }
    }

    pub fn parse(text: &'a str, follows_template: bool) -> Result<Self> {
        let (name, query) = split(text);
        let presets = if follows_template { Options::h2o_template() } else { Options::default() };
        let argument = Self { name, options: presets.with_query(query)? };
        check_bare(name)?;
        check_bare(argument.levels_name())?;
        Ok(argument)
    }

    /// What Java needs: the names of the model and of the levels file, and the binding.
    pub fn parts(&self) -> [&str; 3] {
        let binding = match self.options.bind {
            Bind::Auto => "auto",
            Bind::Name => "name",
            Bind::Position => "position",
        };
        [self.name, self.levels_name(), binding]
    }

    fn levels_name(&self) -> &str {
        match &self.options.levels {
            Some(LevelSource::File(name)) => name,
            _ => "",
        }
    }
}

fn split(text: &str) -> (&str, &str) {
    let (name, query) = text.split_once('?').unwrap_or((text, ""));
    (name.trim(), query)
}

/// Java joins these names to folders, so this check is what keeps a query out of other places.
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
            assert!(Argument::is_one(text), "{text}");
        }
        for text in ["", "?", "zip", "1.5", "m.csv", "why?m.zip"] {
            assert!(!Argument::is_one(text), "{text}");
        }
    }

    #[test]
    fn paths_are_refused_however_they_are_spelled() {
        for text in
            ["../m.zip", "file:m.zip", r"a\m.zip", "m\0.zip", "?levels=..%2Fx", "?levels=.."]
        {
            let message = Argument::parse(text, false).err().unwrap().to_string();
            assert!(message.contains("not a bare file name"), "{text}: {message}");
        }
        let argument = Argument::parse("my model.zip?levels=a%20b.json&bind=NAME", false).unwrap();
        assert_eq!(argument.parts(), ["my model.zip", "a b.json", "name"]);
    }
}
