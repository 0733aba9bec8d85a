//! What options, a signature and the table say of the raw columns' types.

use scoredata_model::{FeatureKind, Model, NumberType};

/// What is said of the raw columns' types outside the pickle.
#[derive(Clone, Debug, Default)]
pub struct Declared {
    /// The option `precision`, which overrules everything.
    pub precision: Option<NumberType>,
    /// The columns of MLflow's signature, or its one tensor.
    pub signature: Vec<(Option<String>, Option<NumberType>)>,
    /// The type of the table's column for each feature, where that is numeric.
    pub table: Vec<Option<NumberType>>,
}

impl Declared {
    /// The type of a feature, if it is settled whatever the thresholds show. MLflow has one name for
    /// all integers of up to 32 bits.
    pub fn fixed(&self, position: usize, name: Option<&str>) -> Option<NumberType> {
        self.precision.or(self.signed(position, name).filter(|&it| it != NumberType::Int(4)))
    }

    /// The type of a feature unless the model shows another.
    pub(super) fn given(&self, position: usize, name: Option<&str>) -> Option<NumberType> {
        self.signed(position, name).or(self.table.get(position).copied().flatten())
    }

    /// The type of a feature in the signature.
    fn signed(&self, position: usize, name: Option<&str>) -> Option<NumberType> {
        let column = match (&self.signature[..], name) {
            ([only @ (None, _)], _) => Some(only),
            (all, Some(name)) => all.iter().find(|it| it.0.as_deref() == Some(name)),
            (all, None) => all.get(position),
        };
        column.and_then(|it| it.1)
    }

    /// Says of a model's features whether they were float32, where that is settled.
    pub fn mark_singles(&self, model: &mut Model) {
        let schema = model.schema_mut();
        for (position, feature) in schema.features.iter_mut().enumerate() {
            let fixed = self.fixed(position, schema.has_names.then_some(&feature.name));
            if let (Some(fixed), FeatureKind::Numeric) = (fixed, &feature.kind) {
                feature.was_single = fixed == NumberType::SINGLE;
            }
        }
    }
}
