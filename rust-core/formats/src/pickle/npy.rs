//! NumPy's own file of one array: a Python dict as its header, and then the cells.

use std::borrow::Cow;

use scoredata_model::error::{Error, Result};
use serde::Deserialize;

use super::dtype::Dtype;
use super::graph::{Field, Graph, Layout, Node};
use super::literals::Input;

const MOST_HEADER_BYTES: usize = 1 << 14;

#[derive(Deserialize)]
struct Header {
    descr: Description,
    fortran_order: bool,
    shape: Vec<usize>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Description {
    Plain(String),
    Records(Vec<Part>),
}

/// A field's name, its type, and its own shape if it has one. Padding is a field without a name.
#[derive(Deserialize)]
struct Part(String, String, #[serde(default)] Vec<usize>);

fn damaged() -> Error {
    Error::malformed("the header of an array cannot be read")
}

fn header(input: &mut Input<'_>) -> Result<Header> {
    let text = match input.array()? {
        [0x93, b'N', b'U', b'M', b'P', b'Y', 1, _] => input.counted(2)?,
        [0x93, b'N', b'U', b'M', b'P', b'Y', 2 | 3, _] => input.counted(4)?,
        _ => return Err(damaged()),
    };
    let text = str::from_utf8(text).ok().filter(|text| text.len() <= MOST_HEADER_BYTES);
    let to_json = [
        ("'", "\""),
        ("(", "["),
        (",)", "]"),
        (")", "]"),
        (", }", "}"),
        (": T", ": t"),
        (": F", ": f"),
    ];
    let text = text.ok_or_else(damaged)?.to_owned();
    let text = to_json.iter().fold(text, |text, (python, json)| text.replace(python, json));
    crate::json::Document::new(&text)?.parse().map_err(|_| damaged())
}

impl<'f> Graph<'f> {
    pub(super) fn read_npy(&mut self, file: Cow<'f, [u8]>) -> Result<Node<'f>> {
        let mut input = Input(&file);
        let Header { descr, fortran_order, shape } = header(&mut input)?;
        let layout = match descr {
            Description::Plain(code) => {
                let dtype = Dtype::parse(&code).ok_or_else(damaged)?;
                Layout { dtype, has_objects: false, fields: Vec::new(), tick: None }
            }
            Description::Records(parts) => self.records(parts)?,
        };
        let layout = self.add(Node::Dtype(Box::new(layout)))?;
        let start = file.len() - input.0.len();
        let mut cells = file.into_owned();
        cells.drain(..start);
        let data = self.add(Node::Bytes(cells.into()))?;
        if shape.len() > super::numpy::MOST_DIMENSIONS {
            return Err(damaged());
        }
        self.array(layout, shape, fortran_order, data)
    }

    fn records(&mut self, parts: Vec<Part>) -> Result<Layout> {
        let (mut fields, mut offset) = (Vec::new(), 0_usize);
        for Part(name, code, shape) in parts {
            let mut dtype = Dtype::parse(&code).ok_or_else(damaged)?;
            if !shape.is_empty() {
                let width = shape.into_iter().try_fold(dtype.width, usize::checked_mul);
                dtype = Dtype { kind: 'V', width: width.ok_or_else(damaged)?, ..dtype };
            }
            fields.push(Field { name: self.add_text(name)?, dtype, offset });
            offset = offset.checked_add(dtype.width).ok_or_else(damaged)?;
        }
        let dtype = Dtype { kind: 'V', width: offset, is_big_endian: false };
        Ok(Layout { dtype, has_objects: false, fields, tick: None })
    }
}
