//! The columns of the output, and the metadata without which other programs would misread them.

use std::collections::HashMap;
use std::sync::Arc;

use arrow_schema::{DataType, Field, FieldRef, Schema};
use parquet::arrow::{ARROW_SCHEMA_META_KEY, ArrowSchemaConverter, encode_arrow_schema};
use parquet::errors::Result;
use parquet::file::metadata::KeyValue;
use parquet::schema::types::{Type, TypePtr};
use scoredata_table::{ColumnarTable, Footer, PandasMetadata, TIME_KEYS};

/// A column of the output.
#[derive(Clone)]
pub struct OutputField {
    /// Its type in the file.
    pub stored: TypePtr,
    /// The arrays that it is encoded from, unless it is copied.
    pub field: FieldRef,
    /// The type in which Arrow's readers are to give it.
    pub meant: DataType,
}

impl OutputField {
    /// A column that no input stores.
    pub fn new(field: Field) -> Result<Self> {
        let (meant, field) = (field.data_type().clone(), Arc::new(field));
        let schema = ArrowSchemaConverter::new().convert(&Schema::new([Arc::clone(&field)]))?;
        Ok(Self { stored: Arc::clone(&schema.root_schema().get_fields()[0]), field, meant })
    }

    /// A column as an input has it.
    pub fn kept(table: &ColumnarTable, column: usize) -> Result<Self> {
        let (field, footer) = (&table.fields[column], table.parquet().map(|file| &file.footer));
        let Some((footer, stored)) = footer.and_then(|it| Some((it, it.stored_type(column)?)))
        else {
            return Self::new(Field::clone(field));
        };
        let meant = footer.fields[column].data_type().clone();
        Ok(Self { stored: Arc::clone(stored), field: Arc::clone(field), meant })
    }

    /// Changes the type of its arrays. The stored type must then be made anew.
    pub fn retype(&mut self, kind: DataType) {
        self.field = Field::new(self.field.name(), kind.clone(), true).into();
        self.meant = kind;
    }
}

/// The root of a schema with these columns.
pub fn root<'a>(columns: impl Iterator<Item = &'a OutputField>) -> Result<TypePtr> {
    let fields = columns.map(|column| Arc::clone(&column.stored)).collect();
    Ok(Arc::new(Type::group_type_builder("schema").with_fields(fields).build()?))
}

/// The metadata of an output whose first input has the footer `first`. So many of its `columns`
/// are `kept` ones.
pub fn entries(first: &Footer, columns: &[OutputField], kept: usize) -> Vec<KeyValue> {
    let types: HashMap<_, _> = (0..first.fields.len())
        .map(|column| first.decoded_field(column))
        .map(|field| (field.name(), field.data_type()))
        .collect();
    let kept =
        columns[..kept].iter().filter_map(|it| Some((&it.field, *types.get(it.field.name())?)));
    let names: Vec<&str> = kept.clone().map(|it| it.0.name().as_str()).collect();
    let retyped = kept.filter(|(field, kind)| field.data_type() != *kind);
    let retyped: Vec<&str> = retyped.map(|it| it.0.name().as_str()).collect();
    let pandas = first.pandas().map(|it| it.of_kept(&names, &retyped, first.index.as_ref()));
    let pandas = pandas.map(|json| (PandasMetadata::KEY.to_owned(), json));
    let arrow = first.entry(ARROW_SCHEMA_META_KEY).map(|_| {
        let meant = |it: &OutputField| Field::clone(&it.field).with_data_type(it.meant.clone());
        let schema = Schema::new(columns.iter().map(meant).collect::<Vec<_>>())
            .with_metadata(pandas.clone().into_iter().collect::<HashMap<_, _>>());
        (ARROW_SCHEMA_META_KEY.to_owned(), encode_arrow_schema(&schema))
    });
    let times = TIME_KEYS.iter().filter_map(|&key| Some((key.into(), first.entry(key)?.into())));
    times.chain(pandas).chain(arrow).map(|(key, value)| KeyValue::new(key, value)).collect()
}
