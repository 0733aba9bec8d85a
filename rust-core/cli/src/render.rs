//! Text for people: names that stay text on a terminal and in markup, numbers, aligned tables.

use std::ops::Range;

use scoredata_shell::visible;

/// `text` as the content of an HTML or SVG element, or of a quoted attribute.
pub fn markup(text: &str) -> String {
    html_escape::encode_quoted_attribute(&visible(text)).into_owned()
}

/// `text`, cut to `most` characters with an ellipsis.
pub fn shortened(text: &str, most: usize) -> String {
    if text.chars().count() <= most {
        return text.into();
    }
    text.chars().take(most - 1).chain(['…']).collect()
}

/// A share as a percentage. One that is not zero never shows as zero.
pub fn percent(share: f64) -> String {
    if share > 0.0 && share < 0.0005 { "<0.1%".into() } else { format!("{:.1}%", 100.0 * share) }
}

/// A number to six significant digits, or nothing.
pub fn number(value: Option<f64>) -> String {
    let Some(value) = value else { return String::new() };
    let rounded = format!("{value:.5e}").parse().unwrap_or(value);
    let is_plain = rounded == 0.0 || (1e-4..1e15).contains(&rounded.abs());
    if is_plain { format!("{rounded}") } else { format!("{rounded:e}") }
}

/// A measure to four significant digits, or to all of its whole ones; or nothing.
pub fn rounded(value: Option<f64>) -> String {
    match value {
        Some(large) if (1e3..1e15).contains(&large.abs()) => format!("{large:.0}"),
        _ => number(value.map(|value| format!("{value:.3e}").parse().unwrap_or(value))),
    }
}

/// Sentences under a title, if there are any.
pub fn bullets(title: &str, sentences: &[String]) -> Option<String> {
    let lines = sentences.iter().map(|sentence| format!("- {}\n", visible(sentence)));
    sentences.first().map(|_| format!("{title}\n{}", lines.collect::<String>()))
}

/// A line of named figures. An empty one is left out.
pub fn figures_line(title: &str, figures: &[(&str, String)]) -> String {
    let figures = figures.iter().filter(|(_, figure)| !figure.is_empty());
    let figures: Vec<_> = figures.map(|(name, figure)| format!("{name} {figure}")).collect();
    if figures.is_empty() { String::new() } else { format!("{title} {}\n", figures.join(", ")) }
}

/// A table for a terminal or a page.
pub struct Grid {
    /// The header, and then the rows.
    pub rows: Vec<Vec<String>>,
    /// The columns that hold numbers.
    pub figures: Range<usize>,
}

impl Grid {
    pub fn new<Name: Into<String>>(
        header: impl IntoIterator<Item = Name>,
        figures: Range<usize>,
        rows: impl Iterator<Item = Vec<String>>,
    ) -> Self {
        let header = header.into_iter().map(Into::into).collect();
        Self { rows: [header].into_iter().chain(rows).collect(), figures }
    }

    pub fn text(&self) -> String {
        table(&self.rows, |column| self.figures.contains(&column))
    }
}

/// Lines of cells in columns, aligned to the right where `is_right` says so.
pub fn table(rows: &[Vec<String>], is_right: impl Fn(usize) -> bool) -> String {
    let rows: Vec<Vec<_>> =
        rows.iter().map(|row| row.iter().map(|cell| visible(cell)).collect()).collect();
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
    let widths: Vec<_> = (0..rows.first().map_or(0, Vec::len)).filter_map(width).collect();
    let line = |row: &Vec<String>| {
        let cells = row.iter().zip(&widths).enumerate().map(|(column, (cell, width))| {
            let padding = " ".repeat(width - cell.chars().count());
            if is_right(column) { padding + cell } else { format!("{cell}{padding}") }
        });
        cells.collect::<Vec<_>>().join("  ").trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_short() {
        let shown = [0.0, 17.0, 0.1 + 0.2, 1234567.8, -1e300].map(|value| number(Some(value)));
        assert_eq!(shown, ["0", "17", "0.3", "1234570", "-1e300"]);
        assert_eq!([0.0, 1e-6, 0.256].map(percent), ["0.0%", "<0.1%", "25.6%"]);
    }
}
