//! Bounds on what a model file may hold, well above real models.
//!
//! A failed allocation or a stack overflow would end the host's JVM, so readers check a declared
//! size against these before they reserve memory for it.

use crate::error::{Error, Result};

/// One bound, with the words that a refusal uses.
#[derive(Clone, Copy, Debug)]
pub struct Limit {
    /// The largest amount that is accepted.
    pub most: usize,
    what: &'static str,
}

impl Limit {
    /// Returns `amount` if it is within the limit.
    pub fn check(self, amount: usize) -> Result<usize> {
        if amount > self.most {
            return Err(Error::Limit(format!("more than {} {}", self.most, self.what)));
        }
        Ok(amount)
    }
}

/// The size of a model file, and of everything unpacked from it together.
pub const FILE_BYTES: Limit = Limit { most: 2 << 30, what: "bytes, unpacked" };
/// What may be unpacked from a small file. A larger one may hold [`MOST_PACKING`] times its size.
pub const PACKED_BYTES: Limit =
    Limit { most: 512 << 20, what: "bytes, unpacked, and over 100 times the file's size" };
/// See [`PACKED_BYTES`]. Real forests pack about five to one.
pub const MOST_PACKING: usize = 100;
/// Features of one model, and columns encoded from them.
pub const FEATURES: Limit = Limit { most: 1_000_000, what: "features" };
/// Levels of one feature.
pub const LEVELS: Limit = Limit { most: 1 << 24, what: "levels in one feature" };
/// Classes, or sums of trees, of one model.
pub const CLASSES: Limit = Limit { most: 10_000, what: "classes" };
/// Trees of one model.
pub const TREES: Limit = Limit { most: 1_000_000, what: "trees" };
/// Splits and leaves of all trees together.
pub const NODES: Limit = Limit { most: 30_000_000, what: "nodes" };
/// Splits on the way from a root to a leaf.
pub const DEPTH: Limit = Limit { most: 100_000, what: "levels of depth in a tree" };
/// Different columns on the way from a root to a leaf, in a tree that is explained.
pub const EXPLAINED_DEPTH: Limit = Limit { most: 2_000, what: "columns on one path of a tree" };
/// Models of one file, for the options `segment` and `combine`.
pub const MEMBERS: Limit = Limit { most: 10_000, what: "models in one file" };
/// Memory for the level sets of all category splits together.
pub const LEVEL_SET_BYTES: Limit = Limit { most: 256 << 20, what: "bytes of category splits" };
/// Level names of all features together.
pub const LEVEL_NAMES: Limit = Limit { most: 5_000_000, what: "level names" };
/// Lists and objects inside one another, in JSON or UBJSON.
pub const NESTING: Limit = Limit { most: 100, what: "levels of nesting" };
/// One string of a JSON file or a POJO.
pub const STRING_BYTES: Limit = Limit { most: 16 << 20, what: "bytes in one string" };
/// One line of LightGBM's text.
pub const LINE_BYTES: Limit = Limit { most: 64 << 20, what: "bytes in one line" };
/// Archives and compressed files inside one another.
pub const ARCHIVE_DEPTH: Limit = Limit { most: 6, what: "archives inside one another" };
/// Files in an archive, and in those inside it.
pub const ARCHIVE_FILES: Limit = Limit { most: 500_000, what: "files in the archive" };
/// The file `MLmodel` in a folder from MLflow.
pub const MLMODEL_BYTES: Limit = Limit { most: 8 << 20, what: "bytes in MLmodel" };
/// Levels that are tested, over all splits, to undo an encoding of categories.
pub const ENCODED_LEVELS: Limit =
    Limit { most: 1 << 28, what: "levels in splits on encoded columns" };
/// The nodes, coefficients, tables and names of a model's graph together, as numbers of eight bytes.
pub const GRAPH_NUMBERS: Limit = Limit { most: 64_000_000, what: "numbers in a pipeline's steps" };
/// Coefficients of one step.
pub const COEFFICIENTS: Limit = Limit { most: 20_000_000, what: "coefficients in one step" };
/// The text that is read from a MOJO, and so the longest line in it.
pub const MOJO_TEXT_BYTES: Limit = Limit { most: 128 << 20, what: "bytes of text in a MOJO" };
/// One of the two files of a tree in a MOJO, or one of a calibration curve.
pub const MOJO_TREE_BYTES: Limit = Limit { most: 64 << 20, what: "bytes in one file of a tree" };
/// A MOJO of version 1.00, whose trees are so dense that [`FILE_BYTES`] would not bound [`NODES`].
pub const FIRST_MOJO_BYTES: Limit =
    Limit { most: 64 << 20, what: "bytes in a MOJO of version 1.00, unpacked" };
/// Classes in the source of a POJO.
pub const POJO_CLASSES: Limit = Limit { most: 1_000_000, what: "Java classes" };
/// Nodes in one class of a POJO and in those that call it. H2O puts about 2,000 in a class.
pub const POJO_CLASS_NODES: Limit =
    Limit { most: 500_000, what: "nodes in one Java class and its callers" };
/// Values in all leaves together; a leaf may hold one for each class.
pub const LEAF_VALUES: Limit = Limit { most: 30_000_000, what: "values in leaves" };
/// The same in a forest of scikit-learn, whose file holds each of them.
pub const PICKLED_LEAF_VALUES: Limit = Limit { most: 140_000_000, what: "values in leaves" };
/// Depth of one of CatBoost's symmetric trees, and parts of one counter's key.
pub const SYMMETRIC_DEPTH: Limit = Limit { most: 24, what: "levels in a symmetric tree" };
/// Leaves of one of CatBoost's other trees.
pub const NESTED_LEAVES: Limit = Limit { most: 1 << 18, what: "leaves in one tree" };
/// CatBoost's borders and one-hot values together.
pub const BORDERS: Limit = Limit { most: 10_000_000, what: "borders" };
/// Keys and counts in the tables of CatBoost's counters.
pub const COUNTER_CELLS: Limit = Limit { most: 40_000_000, what: "entries in counter tables" };
/// Nodes, constants, inputs or outputs of an ONNX graph.
pub const GRAPH_PARTS: Limit = Limit { most: 100_000, what: "nodes or inputs in the graph" };
/// Columns that the nodes of an ONNX graph pass on, together.
pub const GRAPH_COLUMNS: Limit =
    Limit { most: 10_000_000, what: "columns passed through the graph" };
/// Elements and attributes of an XML file together.
pub const XML_PARTS: Limit = Limit { most: 60_000_000, what: "elements and attributes" };
/// Attributes of one XML element.
pub const XML_ATTRIBUTES: Limit = Limit { most: 100, what: "attributes of one element" };
/// Fields of a PMML file, with its derived ones.
pub const PMML_FIELDS: Limit = Limit { most: 1_000_000, what: "fields" };
/// Models of a PMML file inside one another.
pub const PMML_MODELS: Limit = Limit { most: 8, what: "models inside one another" };
/// What is read again of a PMML file: a function's body for each call, a field's values for each use.
pub const PMML_READS: Limit = Limit { most: 20_000_000, what: "repeated readings of its parts" };
/// Objects in a pickle or a skops file. An array of numbers is one.
pub const PICKLE_OBJECTS: Limit = Limit { most: 8_000_000, what: "objects in the pickle" };
/// Instructions of a pickle.
pub const PICKLE_STEPS: Limit = Limit { most: 40_000_000, what: "instructions in the pickle" };
/// Items of one list or dict that is read from a pickle.
pub const PICKLE_ITEMS: Limit = Limit { most: 2_000_000, what: "items in one list or dict" };
/// Values of one array that is read from a pickle.
pub const PICKLE_VALUES: Limit = Limit { most: 30_000_000, what: "values in one array" };
/// Values that are read for each byte of a pickle, which only shared objects can make many.
pub const PICKLE_READS: Limit =
    Limit { most: 16, what: "values for each byte of the pickle, through shared objects" };
/// Objects that are read from a pickle, where a shared one counts each time.
pub const PICKLE_VISITS: Limit = Limit { most: 100_000_000, what: "readings of objects" };
/// The names in one list of a pickle or an ONNX graph together, where a shared one counts each time.
pub const NAME_BYTES: Limit = Limit { most: 64 << 20, what: "bytes in one list of names" };
/// The JSON of a skops file, where each part counts again for each object that it lies in.
pub const SKOPS_BYTES: Limit = Limit { most: 2 << 30, what: "bytes of nested descriptions" };
/// The manifest of an exported pipeline.
pub const EXPORT_BYTES: Limit = Limit { most: 32 << 20, what: "bytes of traced steps" };
/// Its operations.
pub const TRACED_NODES: Limit = Limit { most: 200_000, what: "traced operations" };
/// Those of them that read or make a text.
pub const TRACED_TEXTS: Limit = Limit { most: 2_000, what: "traced operations on text" };
/// Imputers that one raw column goes through before any other step.
pub const CHAINED_IMPUTERS: Limit = Limit { most: 100, what: "imputers in a row" };
/// Levels of one column that a step replaces one by one.
pub const RARE_LEVELS: Limit = Limit { most: 5_000, what: "rare levels that a step replaces" };
/// Objects in a file of R. A vector of numbers or texts is one.
pub const R_OBJECTS: Limit = Limit { most: 20_000_000, what: "objects in the R file" };
/// Its objects inside one another. A formula nests about twice as deeply as it has terms.
pub const R_DEPTH: Limit = Limit { most: 200_000, what: "levels of nesting in the R file" };
/// Items of one list that is read from it.
pub const R_ITEMS: Limit = Limit { most: 2_000_000, what: "items in one list" };
/// Items, names and letters that are read from it, where a shared one counts each time.
pub const R_VALUES: Limit = Limit { most: 256_000_000, what: "values read from the R file" };
/// The same for each byte of it, which only shared objects and sequences can make many.
pub const R_READS: Limit = Limit { most: 16, what: "values for each byte of the R file" };
/// Calls inside one another, in one term of a formula or one column of `step_mutate`.
pub const R_NESTING: Limit = Limit { most: 32, what: "levels of nesting in an expression" };
/// Stages of a Spark pipeline.
pub const STAGES: Limit = Limit { most: 20_000, what: "stages" };
/// Stages of a Spark pipeline between a raw column and the model.
pub const CHAINED_STAGES: Limit = Limit { most: 50, what: "stages that one column goes through" };
/// Values in the Parquet files of a Spark model, together.
pub const PARQUET_VALUES: Limit = Limit { most: 50_000_000, what: "values in Parquet files" };
/// Fields in the description of one of those files, or of a page.
pub const PARQUET_FIELDS: Limit = Limit { most: 2_000_000, what: "fields in a Parquet footer" };
/// One page of those files, unpacked.
pub const PARQUET_PAGE_BYTES: Limit = Limit { most: 64 << 20, what: "bytes in a Parquet page" };
