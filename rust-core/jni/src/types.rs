//! Types as `TypeCodec.java` writes and reads them: a byte for the kind, and then what that needs.
//! A count has 4 bytes, big-endian, and a name is a count and so much UTF-8.

use scoredata_core::{ColumnType, Columns};

const VOID: u8 = 0;
const ANY: u8 = 1;
const BOOLEAN: u8 = 2;
/// Followed by the width in bytes.
const INTEGER: u8 = 3;
/// Followed by the width in bytes.
const FLOAT: u8 = 4;
/// Followed by the precision and the scale.
const DECIMAL: u8 = 5;
const TEXT: u8 = 6;
const DATE: u8 = 7;
const TIMESTAMP: u8 = 8;
const LIST: u8 = 9;
const MAP: u8 = 10;
/// Followed by a count, and each field's name and type.
const STRUCT: u8 = 11;
/// Followed by a name.
const OTHER: u8 = 12;

/// No column that a model takes is nested so deep, and Java writes none that is deeper.
const MOST_DEPTH: usize = 40;

/// Reads a struct as the columns of a call. It panics if the bytes break the layout.
pub fn read_columns(mut bytes: &[u8], are_named: bool) -> Columns {
    let ColumnType::Struct(fields) = read(&mut bytes, 0) else {
        panic!("columns come as a struct")
    };
    let (names, types) = fields.into_iter().unzip();
    Columns { names: are_named.then_some(names), types }
}

fn read(bytes: &mut &[u8], depth: usize) -> ColumnType {
    assert!(depth <= MOST_DEPTH, "a type is nested too deep");
    let inner = |bytes: &mut &[u8]| read(bytes, depth + 1);
    match take(bytes, 1)[0] {
        VOID => ColumnType::Void,
        ANY => ColumnType::Any,
        BOOLEAN => ColumnType::Bool,
        INTEGER => ColumnType::Int(take(bytes, 1)[0]),
        FLOAT => ColumnType::Float(take(bytes, 1)[0]),
        DECIMAL => {
            ColumnType::Decimal { precision: take(bytes, 1)[0], scale: take(bytes, 1)[0] as i8 }
        }
        TEXT => ColumnType::Text,
        DATE => ColumnType::Date,
        TIMESTAMP => ColumnType::Timestamp,
        LIST => ColumnType::list(inner(bytes)),
        MAP => ColumnType::map(inner(bytes), inner(bytes)),
        STRUCT => ColumnType::of_fields((0..count(bytes)).map(|_| (name(bytes), inner(bytes)))),
        OTHER => ColumnType::Other(name(bytes)),
        kind => panic!("a type has the unknown kind {kind}"),
    }
}

fn take<'a>(bytes: &mut &'a [u8], length: usize) -> &'a [u8] {
    bytes.split_off(..length).expect("a type is whole")
}

fn count(bytes: &mut &[u8]) -> usize {
    take(bytes, 4).iter().fold(0, |count, &byte| count << 8 | usize::from(byte))
}

fn name(bytes: &mut &[u8]) -> String {
    let length = count(bytes);
    String::from_utf8_lossy(take(bytes, length)).into_owned()
}

/// Appends the type of a result.
pub fn write(kind: &ColumnType, bytes: &mut Vec<u8>) {
    match kind {
        &ColumnType::Int(width) => bytes.extend([INTEGER, width]),
        &ColumnType::Float(width) => bytes.extend([FLOAT, width]),
        ColumnType::Text => bytes.push(TEXT),
        ColumnType::List(item) => {
            bytes.push(LIST);
            write(item, bytes);
        }
        ColumnType::Map(parts) => {
            bytes.push(MAP);
            parts.iter().for_each(|part| write(part, bytes));
        }
        ColumnType::Struct(fields) => {
            bytes.push(STRUCT);
            bytes.extend((fields.len() as u32).to_be_bytes());
            for (name, kind) in fields {
                bytes.extend((name.len() as u32).to_be_bytes());
                bytes.extend(name.as_bytes());
                write(kind, bytes);
            }
        }
        other => panic!("no result has the type {other}"),
    }
}
