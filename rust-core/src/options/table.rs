//! Every option, declared once: its name, its help, and how its text is read.

use super::compile::RoundChoice;
use super::threshold::Cut;
use super::{Bind, Direction, LevelSource, Matching, Options, OutputKind, Policy};
use crate::engine::EngineChoice;
use crate::error::{Error, Result, quote};
use crate::formats::Combine;
use crate::model::NumberType;

/// One option. The command-line tool makes a flag of each.
pub struct Declaration {
    /// What stands before `=` in SQL, and after `--` on a command line.
    pub name: &'static str,
    /// How help names the value.
    pub value: &'static str,
    /// One sentence of help.
    pub help: &'static str,
    /// The words that it takes, or none if it takes other text too.
    pub words: fn() -> Vec<&'static str>,
    pub(super) set: fn(&mut Options, Setting<'_>) -> Result<()>,
}

/// Declares an option that takes one of `$words`, or else what the method `$read` accepts.
macro_rules! option {
    ($name:literal $value:literal, $($field:ident).+, one of $words:expr, $help:literal) => {
        option!(@ $name $value $help, || names($words), $($field).+, |it| it.word($words))
    };
    ($name:literal $value:literal, $($field:ident).+, $read:ident, $help:literal) => {
        option!(@ $name $value $help, Vec::new, $($field).+, |it| it.$read())
    };
    (@ $name:literal $value:literal $help:literal, $words:expr, $($field:ident).+,
     |$setting:ident| $read:expr) => {
        Declaration {
            name: $name,
            value: $value,
            help: $help,
            words: $words,
            set: |options, $setting| $read.map(|value| options.$($field).+ = value.into()),
        }
    };
}

/// All options, in the order in which help lists them.
pub const OPTIONS: &[Declaration] = &[
    option!("null" "POLICY", null, one of POLICIES_OR_AUTO,
        "What a NULL feature does (default: auto, what the trainer does with it)"),
    option!("unseen" "POLICY", unseen, one of POLICIES_OR_AUTO,
        "What a category that the model does not know does (default: auto, an error unless a pipeline has a rule)"),
    option!("invalid" "POLICY", invalid, one of POLICIES,
        "What text that is no number does in a numeric feature (default: error)"),
    option!("match" "HOW", matching, one of MATCHINGS,
        "How text fits levels; loose also takes another letter case, outer spaces and 7.0 for 7"),
    option!("output" "KIND", output, one of OUTPUTS, "Which number the score is"),
    option!("class" "LABEL", class, text, "Score, or explain, this class"),
    option!("threshold" "P", compile.threshold, threshold,
        "A binary model predicts its positive class from this probability on (default: the model's own rule)"),
    option!("target" "NAME", compile.target, name,
        "Score this output of a model that has several, by its name or its index from 0"),
    option!("labels" "NAME,...", compile.labels, names,
        "The classes in the order of their indexes, for a file that stores none"),
    option!("trees" "ROUNDS", compile.rounds, rounds,
        "How many boosting rounds count: best, all or a number (default: as in the trainer)"),
    option!("missing" "NUMBER", missing, marker,
        "A number, such as -999 or 0, that stood for missing in training, or the word none"),
    option!("offset" "COLUMN", compile.offset, name,
        "The column that was base_margin, init_score or baseline in training"),
    option!("levels" "FILE", levels, levels,
        "A JSON file of level names for a model that stores none, or the word codes"),
    option!("steps" "KEY,...", compile.recipe.steps, names,
        "The parts of a pickled dict, list or tuple that run, in order, with the model last"),
    option!("prepare" "FILE,...", compile.recipe.prepare, names,
        "Files of fitted steps, such as a scaler, that run before the model, in order"),
    option!("dummies" "COLUMN,...", compile.recipe.dummies, names,
        "The raw columns that pandas.get_dummies encoded; COLUMN:LEVEL names a dropped level, and -FEATURE one that is no indicator"),
    option!("segment" "COLUMN", compile.recipe.segment, name,
        "The column whose value picks one of a pickled dict of models"),
    option!("combine" "HOW", compile.recipe.combine, one of COMBINATIONS,
        "How the models of a pickled list or dict, such as those of each fold, make one score"),
    option!("precision" "TYPE", compile.recipe.precision, one of PRECISIONS,
        "The type of the numeric columns that a pipeline was fitted on (default: auto, from its file and the table)"),
    option!("bind" "HOW", bind, one of BINDS,
        "How columns become features (default: by name if there are names)"),
    option!("top" "N", top, count, "Explain with the N largest contributions only"),
    option!("direction" "WHICH", direction, one of DIRECTIONS,
        "Explain with only the contributions that raise the margin, or that lower it (default: both)"),
    option!("groups" "FILE", groups, name,
        "A JSON file that maps a reason's name to its columns, whose contributions are added up"),
    option!("findings" "WHICH", lists_notices, one of FINDINGS,
        "What an audit lists as findings: the faults (default), or all, with the notices"),
    option!("baseline" "FILE", baseline, name,
        "The JSON of earlier rows, from scoredata_baseline or audit --json"),
    option!("rules" "FILE", rules, name,
        "A JSON file that exempts features from an audit's checks, or sets their limits"),
    option!("engine" "NAME", compile.engine, one of EngineChoice::NAMES,
        "Use this engine instead of the one expected to be fastest"),
    option!("memory" "MB", compile.memory_mb, count,
        "The budget for the engine's tables, in megabytes"),
];

type Words<T> = &'static [(&'static str, T)];

const POLICIES: Words<Policy> =
    &[("missing", Policy::Missing), ("null", Policy::Null), ("error", Policy::Error)];
const POLICIES_OR_AUTO: Words<Option<Policy>> = &[
    ("auto", None),
    ("missing", Some(Policy::Missing)),
    ("null", Some(Policy::Null)),
    ("error", Some(Policy::Error)),
];
const MATCHINGS: Words<Matching> = &[("exact", Matching::Exact), ("loose", Matching::Loose)];
const OUTPUTS: Words<OutputKind> = &[
    ("score", OutputKind::Score),
    ("margin", OutputKind::Margin),
    ("class", OutputKind::Class),
    ("calibrated", OutputKind::Calibrated),
];
const PRECISIONS: Words<Option<NumberType>> =
    &[("auto", None), ("float32", Some(NumberType::SINGLE)), ("float64", Some(NumberType::DOUBLE))];
const COMBINATIONS: Words<Combine> = &[("mean", Combine::Mean)];
const DIRECTIONS: Words<Direction> =
    &[("both", Direction::Both), ("up", Direction::Up), ("down", Direction::Down)];
const FINDINGS: Words<bool> = &[("faults", false), ("all", true)];
const BINDS: Words<Bind> =
    &[("auto", Bind::Auto), ("name", Bind::Name), ("position", Bind::Position)];

fn names<T>(words: Words<T>) -> Vec<&'static str> {
    words.iter().map(|&(word, _)| word).collect()
}

/// An option's name, with the text that was given for it.
#[derive(Clone, Copy)]
pub(super) struct Setting<'a> {
    pub key: &'a str,
    pub value: &'a str,
}

impl Setting<'_> {
    fn refusal(self, expected: &str) -> Error {
        let Self { key, value } = self;
        Error::Option(format!("the option {key} takes {expected}, not {}", quote(value)))
    }

    fn word<T: Copy>(self, words: Words<T>) -> Result<T> {
        let found = words.iter().find(|(word, _)| word.eq_ignore_ascii_case(self.value.trim()));
        let refusal = || self.refusal(&format!("one of {}", names(words).join(", ")));
        found.map(|&(_, meaning)| meaning).ok_or_else(refusal)
    }

    fn number<T: std::str::FromStr>(self, expected: &str) -> Result<T> {
        self.value.trim().parse().map_err(|_| self.refusal(expected))
    }

    fn count(self) -> Result<usize> {
        self.number("a whole number")
    }

    fn text(self) -> Result<String> {
        Ok(self.value.to_owned())
    }

    fn name(self) -> Result<String> {
        let name = Some(self.value.trim()).filter(|name| !name.is_empty());
        name.map(str::to_owned).ok_or_else(|| self.refusal("a name"))
    }

    fn names(self) -> Result<Vec<String>> {
        let names: Vec<String> = self.value.split(',').map(|name| name.trim().into()).collect();
        let distinct: foldhash::HashSet<_> = names.iter().filter(|it| !it.is_empty()).collect();
        if distinct.len() < names.len() {
            return Err(self.refusal("different names with commas between them"));
        }
        Ok(names)
    }

    fn marker(self) -> Result<f64> {
        self.word(&[("none", f64::NAN)]).or_else(|_| self.number("a number, such as -999, or none"))
    }

    fn threshold(self) -> Result<Cut> {
        let cut = self.value.trim().parse().ok().and_then(Cut::at);
        cut.ok_or_else(|| self.refusal("a probability from 0 to 1, such as 0.35"))
    }

    fn rounds(self) -> Result<RoundChoice> {
        self.word(&[("best", RoundChoice::Best), ("all", RoundChoice::All)])
            .or_else(|_| self.number("best, all or a number from 1").map(RoundChoice::First))
    }

    fn levels(self) -> Result<LevelSource> {
        match self.value.trim() {
            "" => Err(self.refusal("a file name or the word codes")),
            word if word.eq_ignore_ascii_case("codes") => Ok(LevelSource::Codes),
            name => Ok(LevelSource::File(name.to_owned())),
        }
    }
}
