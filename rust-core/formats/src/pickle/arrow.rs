//! Arrow's arrays of text, in which pandas 3 keeps the names of columns.

use super::graph::{Graph, Id, Node};
use scoredata_model::error::Result;

/// A longer array is a column of data that no reader needs.
const MOST_TEXTS: usize = 100_000;

impl Graph<'_> {
    /// The list that pyarrow's `_restore_array` would make of `parts`, if it is one of texts.
    pub(super) fn arrow_texts(&mut self, parts: Id) -> Result<Option<Id>> {
        let Some((spans, data)) = self.arrow_spans(parts) else { return Ok(None) };
        self.copy(size_of_val(&spans[..]))?;
        let mut texts = Vec::new();
        for [start, end] in spans {
            self.copy(end.saturating_sub(start))?;
            let bytes = self.bytes(data).unwrap_or_default().get(start..end);
            let Some(Ok(text)) = bytes.map(|it| String::from_utf8(it.to_vec())) else {
                return Ok(None);
            };
            texts.push(self.add_text(text)?);
        }
        self.add(Node::List(texts)).map(Some)
    }

    /// Where each text lies, and the bytes that it lies in.
    fn arrow_spans(&self, parts: Id) -> Option<(Vec<[usize; 2]>, Id)> {
        let &[kind, count, nulls, first, buffers, ..] = self.items(parts) else { return None };
        let (Node::Instance(kind), &[_, ends, data]) = (self.node(kind), self.items(buffers))
        else {
            return None;
        };
        let width = match self.text(*self.items(kind.arguments).first()?)? {
            "string" => 4,
            "large_string" => 8,
            _ => return None,
        };
        let count =
            self.size(count).filter(|&it| it <= MOST_TEXTS && self.size(nulls) == Some(0))?;
        let ends = self.bytes(ends)?.get(self.size(first)?.checked_mul(width)?..)?;
        let ends = ends.get(..(count + 1) * width)?.chunks(width);
        let number = |end: &[u8]| end.iter().rfold(0, |high, &low| high << 8 | usize::from(low));
        let ends: Vec<usize> = ends.map(number).collect();
        Some((ends.windows(2).map(|pair| [pair[0], pair[1]]).collect(), data))
    }
}
