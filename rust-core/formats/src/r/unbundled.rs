//! Looks through what the packages bundle and vetiver put around an object.

use super::data::Object;

/// Their nesting: vetiver's model is a bundle.
const MOST_WRAPPERS: usize = 2;
/// The bundles that hold the object itself. XGBoost's holds its file, and is a model of its own.
const BUNDLES: [&str; 4] =
    ["bundled_workflow", "bundled_model_fit", "bundled_train", "bundled_recipe"];

pub(super) fn unbundled(object: Object<'_>) -> Object<'_> {
    (0..MOST_WRAPPERS).fold(object, |object, _| match &*object.class() {
        "vetiver_model" => object.get("model").unwrap_or(object),
        class if BUNDLES.contains(&class) => object.get("object").unwrap_or(object),
        _ => object,
    })
}
