//! The columns that a command reads: the inputs of each of its models, and then any others.

use std::sync::Arc;

use scoredata_core::metrics::{Truths, find_column};
use scoredata_core::{
    Bind, ColumnType, Columns, Encoder, InputKind, Options, Result, Scorer, Value, bind_by_name,
    bind_by_position,
};

/// A column that is no model's input, such as the label. It is always found by its name.
#[derive(Clone, Copy, Debug)]
pub struct Extra<'a> {
    /// Its name.
    pub name: &'a str,
    /// The names that it holds; none if it holds numbers.
    pub levels: &'a [String],
    /// Whether it holds any text instead.
    pub is_text: bool,
}

/// What a table is bound to. An *input* is a position among all of these columns.
#[derive(Clone, Copy)]
pub struct Wanted<'a> {
    /// At least one model.
    pub scorers: &'a [Arc<Scorer>],
    /// The other columns.
    pub extras: &'a [Extra<'a>],
}

/// One of the wanted columns.
#[derive(Clone, Copy)]
pub(crate) enum Input<'a> {
    Of(&'a Encoder, usize),
    Extra(Extra<'a>),
}

impl Input<'_> {
    pub fn kind(self) -> InputKind {
        match self {
            Self::Of(encoder, input) => encoder.kind(input),
            Self::Extra(Extra { is_text: true, .. }) => InputKind::Text,
            Self::Extra(Extra { levels: [], .. }) => InputKind::Number,
            Self::Extra(_) => InputKind::Level,
        }
    }

    /// Whether `text` is exactly one of its levels.
    #[inline]
    pub fn is_level(self, text: &[u8]) -> bool {
        match self {
            Self::Of(encoder, input) => encoder.is_level(input, text),
            Self::Extra(extra) => extra.levels.iter().any(|level| level.as_bytes() == text),
        }
    }

    pub fn takes_text_literally(self) -> bool {
        matches!(self, Self::Of(encoder, input) if encoder.takes_text_literally(input))
    }

    pub fn minds_type(self) -> bool {
        matches!(self, Self::Of(encoder, input) if encoder.minds_type(input))
    }

    pub fn tells_nan(self) -> bool {
        matches!(self, Self::Of(encoder, input) if encoder.tells_nan(input))
    }

    /// The numbers that would mark and fill a gap, where an integer column would get another.
    pub fn doubted_fills(self) -> Vec<[f64; 2]> {
        let Self::Of(encoder, input) = self else { return Vec::new() };
        let doubted = encoder.cast_fills(input).iter().filter(|fill| fill.is_in_doubt());
        doubted.map(|fill| [fill.marker, fill.value]).collect()
    }

    /// Whether a model would take `text` for one of its named levels.
    pub fn takes_name(self, text: &str) -> bool {
        let Self::Of(encoder, input) = self else { return false };
        encoder.levels(input).is_some()
            && encoder.convert(input, Value::Field(text.as_bytes())).is_ok()
    }
}

impl<'a> Wanted<'a> {
    /// The inputs of one model.
    pub fn of(scorer: &'a Arc<Scorer>) -> Self {
        Self { scorers: std::slice::from_ref(scorer), extras: &[] }
    }

    /// The first model's options, which say how a file is read.
    pub(crate) fn options(self) -> &'a Options {
        self.scorers[0].options()
    }

    pub(crate) fn inputs(self) -> impl Iterator<Item = Input<'a>> {
        let encoders = self.scorers.iter().map(|scorer| scorer.encoder());
        let inputs = encoders.flat_map(|it| (0..it.input_count()).map(move |at| Input::Of(it, at)));
        inputs.chain(self.extras.iter().copied().map(Input::Extra))
    }

    pub(crate) fn names(self) -> impl Iterator<Item = &'a str> {
        let names = self.scorers.iter().flat_map(|it| it.model().schema().input_names());
        names.chain(self.extras.iter().map(|extra| extra.name))
    }

    /// The names of the columns of a file that has only these, by position.
    pub(crate) fn names_in_order(self) -> Vec<String> {
        Self { scorers: &self.scorers[..1], ..self }.names().map(String::from).collect()
    }

    /// For each input, its column.
    pub(crate) fn by_name(self, names: &[String]) -> Result<Vec<usize>> {
        self.bind_each(names, |scorer, _| bind_by_name(scorer.model().schema(), names))
    }

    /// The same, where the models take the columns that are no extras in order.
    pub(crate) fn by_position(self, names: &[String]) -> Result<Vec<usize>> {
        self.bind_each(names, |scorer, others| {
            bind_by_position(scorer.model().schema(), others.len()).map(|_| others.to_vec())
        })
    }

    /// The same for columns that have types, as each model's options say.
    pub(crate) fn typed(self, names: &[String], types: &[ColumnType]) -> Result<Vec<usize>> {
        for Extra { name, .. } in self.extras {
            Truths::check_type(name, &types[find_column(names, name)?])?;
        }
        self.bind_each(names, |scorer, others| {
            let all: Vec<usize> = (0..names.len()).collect();
            let offered = if scorer.options().bind == Bind::Position { others } else { &all };
            let columns = Columns {
                names: Some(offered.iter().map(|&it| names[it].clone()).collect()),
                types: offered.iter().map(|&it| types[it].clone()).collect(),
            };
            Ok(columns.bind(scorer)?.into_iter().map(|it| offered[it]).collect())
        })
    }

    /// `bind` is given a model, and the columns that are no extras.
    fn bind_each(
        self,
        names: &[String],
        bind: impl Fn(&Scorer, &[usize]) -> Result<Vec<usize>>,
    ) -> Result<Vec<usize>> {
        let extras =
            self.extras.iter().map(|it| find_column(names, it.name)).collect::<Result<Vec<_>>>()?;
        let others: Vec<usize> = (0..names.len()).filter(|it| !extras.contains(it)).collect();
        let columns = self.scorers.iter().map(|scorer| bind(scorer, &others));
        Ok([columns.collect::<Result<Vec<_>>>()?.concat(), extras].concat())
    }
}
