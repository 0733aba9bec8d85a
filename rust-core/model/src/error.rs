//! The library's errors. Each message names the cause and, where there is one, the remedy.

use std::fmt::Display;

/// The longest list that a message spells out.
const MOST_LISTED: usize = 200;

/// The result of anything in this library that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a model, an option, a list of columns or a value was not accepted.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The model file is damaged, or contradicts itself.
    #[error("the model file is damaged: {0}")]
    Malformed(String),
    /// The file holds something that is not scored. The text names it, and the way out.
    #[error("{0}")]
    Unsupported(String),
    /// The model is past one of the [limits](crate::limits).
    #[error("the model is too large: {0}")]
    Limit(String),
    /// A file cannot be found or read.
    #[error("{0}")]
    File(String),
    /// An option is unknown, or does not suit the model.
    #[error("{0}")]
    Option(String),
    /// The columns do not fit the model's features in number, name or type.
    #[error("{0}")]
    Binding(String),
    /// One value of one row cannot be scored under the options in force.
    #[error("{0}")]
    Value(String),
}

impl Error {
    /// An [`Error::Malformed`].
    pub fn malformed(cause: impl Display) -> Self {
        Self::Malformed(cause.to_string())
    }

    /// An [`Error::Unsupported`]: `what` was met, and `advice` is the way out.
    pub fn unsupported(what: impl Display, advice: impl Display) -> Self {
        Self::Unsupported(format!("{what} is not supported; {advice}"))
    }

    /// Says where the error arose, such as `tree 7` or `line 120`.
    pub fn at(mut self, place: impl Display) -> Self {
        let (Self::Malformed(text)
        | Self::Unsupported(text)
        | Self::Limit(text)
        | Self::File(text)
        | Self::Option(text)
        | Self::Binding(text)
        | Self::Value(text)) = &mut self;
        *text = format!("{place}: {text}");
        self
    }
}

/// Quotes outside text for a message: short, and on one line.
///
/// A query's author may not be entitled to a file's content, so no message holds more than this.
pub fn quote(text: impl AsRef<[u8]>) -> String {
    format!("'{}'", shorten(text))
}

/// Joins items with commas for a message, and counts those past the first two hundred.
pub fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    let mut items = items.into_iter();
    let listed: Vec<String> = items.by_ref().take(MOST_LISTED).map(|it| it.to_string()).collect();
    match items.count() {
        0 => listed.join(", "),
        rest => format!("{} and {rest} more", listed.join(", ")),
    }
}

/// A count with its noun, as in `1 row` and `2 rows`.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// What [`quote`] puts between its quotation marks.
pub fn shorten(text: impl AsRef<[u8]>) -> String {
    const MOST_CHARS: usize = 48;
    let bytes = text.as_ref();
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(4 * MOST_CHARS + 4)]);
    let mut short = String::new();
    for (position, letter) in head.chars().enumerate() {
        if position == MOST_CHARS {
            short.push_str("...");
            break;
        } else if letter.is_control() {
            short.extend(letter.escape_default());
        } else {
            short.push(letter);
        }
    }
    short
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quoted_text_is_short_and_on_one_line() {
        assert_eq!(quote("a\nb"), r"'a\nb'");
        assert_eq!(quote("é".repeat(500)), format!("'{}...'", "é".repeat(48)));
    }
}
