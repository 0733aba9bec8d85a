//! Quoting for the HQL that the tool prints, so that users' text stays text in Hive and Spark.

use std::fmt::Write;

use crate::error::{Error, Result};
use crate::terminal::steers;

/// A column, table or function name in backticks.
pub fn identifier(name: &str) -> Result<String> {
    // Before anything is parsed, clients split a script at `;` and drop what follows `--`, and hosts
    // substitute `${...}`. None of them heeds backticks, and a name has no escapes to hide these with.
    let has_mark = [";", "--", "${"].iter().any(|mark| name.contains(mark));
    if name.is_empty() || has_mark || name.contains(steers) {
        return Err(Error::Failed(format!(
            "{name:?} cannot be written as a name in HQL; use a column or table of another name, \
             for a feature with --column FEATURE=COLUMN"
        )));
    }
    Ok(format!("`{}`", name.replace('`', "``")))
}

/// A table name, which may have its database before a dot, each part in backticks.
pub fn table(name: &str) -> Result<String> {
    let bare = |part| str::strip_prefix(part, '`').and_then(|rest| rest.strip_suffix('`'));
    let parts = name.split('.').map(|part| identifier(bare(part).unwrap_or(part)));
    Ok(parts.collect::<Result<Vec<_>>>()?.join("."))
}

/// A string literal.
pub fn literal(text: &str) -> String {
    // A quote in a name makes a client lose track of what is quoted, so that it sees a comment here.
    command_literal(text).replace("--", r"-\055").replace(r"\055-", r"\055\055")
}

/// A `TRANSFORM` command of [words](command_word) as a string literal. Its flags stay readable.
pub fn command_literal(text: &str) -> String {
    let mut quoted = String::from("'");
    for character in text.chars() {
        let code = u32::from(character);
        let _ = match character {
            '\'' => write!(quoted, r"\'"),
            // Clients split scripts at `;` and hosts substitute `${...}`, even inside quotes. To a
            // client, a quote after any backslash does not end the literal.
            ';' | '$' | '\\' | '\0'..='\x1f' => write!(quoted, r"\{code:03o}"),
            _ if steers(character) => write!(quoted, r"\u{code:04x}"),
            _ => quoted.write_char(character),
        };
    }
    quoted + "'"
}

/// A path or URI for `ADD FILE` and `ADD JAR`, which Hive splits at spaces and does not unquote.
pub fn resource(path: &str) -> Result<&str> {
    let plain = |c: char| c.is_alphanumeric() || "/._-+:=@,~".contains(c);
    if path.is_empty() || !path.chars().all(plain) || path.contains("--") {
        return Err(Error::Usage(format!(
            "Hive's ADD FILE and ADD JAR cannot take the path {path:?}; \
             use one of letters, digits and / . _ - only"
        )));
    }
    Ok(path)
}

/// One argument in the command of a `TRANSFORM`. Hive splits that by rules of its own and Spark
/// gives it to a shell; both take double quotes, but only the shell has escapes.
pub fn command_word(text: &str) -> Result<String> {
    if text.contains(['"', '\'', '$', '`', '\\']) || text.contains(steers) {
        return Err(Error::Usage(format!("{text:?} cannot stand in a TRANSFORM command")));
    }
    let is_plain =
        !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || "_,:./-".contains(c));
    Ok(if is_plain { text.into() } else { format!("\"{text}\"") })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_stay_names() {
        assert_eq!(identifier("a` drop").unwrap(), "`a`` drop`");
        assert_eq!(table("sales.`order`").unwrap(), "`sales`.`order`");
        for name in ["", "${env:HOME}", "a\nb", "a;b", "a--b", "a\u{202e}b"] {
            assert!(identifier(name).is_err(), "{name:?}");
        }
    }

    #[test]
    fn literals_stay_text() {
        assert_eq!(literal("it's; a\\b\n${x} é"), r"'it\'s\073 a\134b\012\044{x} é'");
        assert_eq!(literal("a-b---c\u{9b}\\"), r"'a-b-\055\055c\u009b\134'");
    }

    #[test]
    fn paths_that_hive_would_split_are_refused() {
        assert_eq!(resource("hdfs:///models/v2.zip").unwrap(), "hdfs:///models/v2.zip");
        for path in ["my model.zip", "a;b", "a'b", ""] {
            assert!(resource(path).is_err(), "{path:?}");
        }
    }
}
