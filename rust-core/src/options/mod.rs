//! The options that SQL writes after `?`, and the command line takes as flags.

mod compile;
mod stored;
mod table;
mod threshold;

use percent_encoding::percent_decode_str;

pub use self::compile::{CompileOptions, RoundChoice};
pub use self::table::OPTIONS;
use self::table::Setting;
use crate::error::{Error, Result, quote};

/// What becomes of a value that cannot be scored as it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Policy {
    /// It takes the trees' missing branch.
    Missing,
    /// The row's result is NULL.
    Null,
    /// It is an error.
    Error,
}

/// How text is compared with a model's levels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Matching {
    /// Byte for byte. It is what `Exact` means to a feature whose pipeline scores unknown levels.
    Literal,
    /// Byte for byte, or else without wrapping double quotes.
    Exact,
    /// Also in another letter case, with outer spaces, or as another spelling of a number.
    Loose,
}

/// Which number a score is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OutputKind {
    /// The value, the positive class's probability, or the class index of a multiclass model.
    Score,
    /// The value before the link function.
    Margin,
    /// The index of the predicted class.
    Class,
    /// The calibrated probability.
    Calibrated,
}

/// Which contributions an explanation keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// All of them.
    Both,
    /// Those that raise the margin.
    Up,
    /// Those that lower it.
    Down,
}

/// How columns are assigned to features.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bind {
    /// By name where names arrive, else by position.
    Auto,
    /// By name; it is an error if no names arrive.
    Name,
    /// By position.
    Position,
}

/// Where the names of a model's levels come from, when its file lacks them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LevelSource {
    /// The data holds the codes themselves.
    Codes,
    /// A JSON file of this name, which the host finds and reads.
    File(String),
}

/// How messages write an option that they recommend.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spelling {
    /// `unseen=missing`.
    Query,
    /// `--unseen missing`.
    Flag,
    /// `unseen="missing"`, in Python.
    Keyword,
}

impl Spelling {
    /// Writes one option.
    pub fn of(self, key: &str, value: &str) -> String {
        match self {
            Self::Query => format!("{key}={value}"),
            Self::Flag => format!("--{key} {value}"),
            Self::Keyword if key == "class" => format!("class_={value:?}"),
            Self::Keyword => format!("{key}={value:?}"),
        }
    }
}

/// All options of one call.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Options {
    /// What becomes of NULL; `None` leaves it to what each feature's trainer does.
    pub null: Option<Policy>,
    /// What becomes of a category that the model does not know; `None` makes it an error, unless
    /// a pipeline has a rule of its own.
    pub unseen: Option<Policy>,
    /// What becomes of text that is no number.
    pub invalid: Policy,
    /// How text is compared with levels.
    pub matching: Matching,
    /// Whether the host may pass a CHAR as a padded STRING without saying so. Text that is a level
    /// but for trailing spaces is then never scored as an unknown level.
    pub doubts_padding: bool,
    /// Which number a score is; `None` leaves it to the model and the preset.
    pub output: Option<OutputKind>,
    /// Whether a classifier returns its class index when neither `output` nor `class` is given.
    pub class_by_default: bool,
    /// The label of the class to return or explain.
    pub class: Option<String>,
    /// A number that stood for missing in training; NaN says that none did.
    pub missing: Option<f64>,
    /// Where level names come from.
    pub levels: Option<LevelSource>,
    /// How columns are assigned to features.
    pub bind: Bind,
    /// How many contributions an explanation keeps.
    pub top: Option<usize>,
    /// Which of them it keeps.
    pub direction: Direction,
    /// The file that joins features into reasons.
    pub groups: Option<String>,
    /// Whether the findings of an audit hold its notices too.
    pub lists_notices: bool,
    /// The file of an earlier audit's JSON.
    pub baseline: Option<String>,
    /// The file of an audit's exemptions and limits.
    pub rules: Option<String>,
    /// The options that shape the compiled model.
    pub compile: CompileOptions,
    /// How messages write options.
    pub spelling: Spelling,
    /// A bit for each of the [`OPTIONS`] that was set from its text.
    given: u64,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            null: None,
            unseen: None,
            invalid: Policy::Error,
            matching: Matching::Exact,
            doubts_padding: false,
            output: None,
            class_by_default: false,
            class: None,
            missing: None,
            levels: None,
            bind: Bind::Auto,
            top: None,
            direction: Direction::Both,
            groups: None,
            lists_notices: false,
            baseline: None,
            rules: None,
            compile: CompileOptions::default(),
            spelling: Spelling::Query,
            given: 0,
        }
    }
}

impl Options {
    /// The behaviour of the code in H2O's Hive tutorial: NULL gives NULL, and a classifier
    /// returns its class index.
    pub fn h2o_template() -> Self {
        Self { null: Some(Policy::Null), class_by_default: true, ..Self::default() }
    }

    /// Reads the text after `?`, such as `unseen=missing&class=high%20risk`.
    pub fn parse(query: &str) -> Result<Self> {
        Self::default().with_query(query)
    }

    /// These options, overridden by the text after `?`.
    pub fn with_query(mut self, query: &str) -> Result<Self> {
        let mut given = Vec::new();
        for pair in query.split('&').filter(|pair| !pair.trim().is_empty()) {
            let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
            let key = percent_decode_str(key).decode_utf8_lossy().trim().to_ascii_lowercase();
            if given.contains(&key) {
                return Err(Error::Option(format!("the option {} is given twice", quote(key))));
            }
            self.set(&key, &percent_decode_str(value).decode_utf8_lossy())?;
            given.push(key);
        }
        Ok(self)
    }

    /// The file that the option `levels` names.
    pub fn levels_file(&self) -> Option<&str> {
        if let Some(LevelSource::File(name)) = &self.levels { Some(name) } else { None }
    }

    /// The options whose files a scorer keeps for the functions that read them, each with its file.
    pub fn kept_files(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let all = [("baseline", &self.baseline), ("rules", &self.rules), ("groups", &self.groups)];
        all.into_iter().filter_map(|(option, name)| Some((option, name.as_deref()?)))
    }

    /// Sets one option from its text.
    pub fn set(&mut self, key: &str, value: &str) -> Result<()> {
        let Some(position) = OPTIONS.iter().position(|option| option.name == key) else {
            let names: Vec<_> = OPTIONS.iter().map(|option| option.name).collect();
            let (key, names) = (quote(key), names.join(", "));
            return Err(Error::Option(format!("unknown option {key}; the options are {names}")));
        };
        self.given |= 1 << position;
        (OPTIONS[position].set)(self, Setting { key, value }).map(|()| self.aim_threshold())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn message(query: &str) -> String {
        Options::parse(query).unwrap_err().to_string()
    }

    #[test]
    fn values_are_percent_decoded_and_words_take_any_case() {
        let options = Options::parse("Unseen=MISSING&class=a%26b+c%20d&trees=3&").unwrap();
        assert_eq!(options.unseen, Some(Policy::Missing));
        assert_eq!(options.class.as_deref(), Some("a&b+c d"));
        assert_eq!(options.compile.rounds, RoundChoice::First(3.try_into().unwrap()));
    }

    #[test]
    fn a_query_overrides_the_template_preset() {
        assert_eq!(Options::h2o_template().null, Some(Policy::Null));
        assert_eq!(
            Options::h2o_template().with_query("null=missing").unwrap().null,
            Some(Policy::Missing)
        );
    }

    #[test]
    fn mistakes_are_named() {
        assert!(message("unsen=missing").contains("unknown option 'unsen'"));
        assert!(message("unseen=skip").contains("one of auto, missing, null, error, not 'skip'"));
        assert!(message("unseen").contains("not ''"));
        assert!(message("trees=0").contains("a number from 1"));
        assert!(message("labels=a,a").contains("different names"));
        assert!(message("missing=nothing").contains("or none"));
        assert!(message("null=null&null=error").contains("twice"));
    }
}
