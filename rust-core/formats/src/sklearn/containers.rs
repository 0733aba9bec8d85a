//! The named parts of what holds fitted objects: a dict, a list, or a pipeline's list of steps.

use scoredata_model::error::{Result, quote};

use crate::pickle::{Object, Scalar};

/// The parts of a dict by their keys, or those of a list or tuple by their positions.
pub fn contents(container: Object<'_>) -> Result<Option<Vec<(String, Object<'_>)>>> {
    let name = |key: Object<'_>| match key.as_scalar() {
        Some(Scalar::Text(text)) => text.to_owned(),
        _ => key.describe(),
    };
    Ok(if container.is_dict() {
        Some(container.entries()?.into_iter().map(|(key, value)| (name(key), value)).collect())
    } else if container.is_sequence() && container.class().is_none() && container.dtype().is_none()
    {
        Some((0_usize..).map(|position| position.to_string()).zip(container.items()?).collect())
    } else {
        None
    })
}

/// The pairs of a name and a step in a list, each name as a place in a message.
pub fn named_steps(list: Object<'_>) -> Result<Vec<(String, Object<'_>)>> {
    let pairs = list.items()?.into_iter().map(Object::tuple);
    pairs.map(|pair| pair.and_then(|[name, step]| Ok((place(name.text()?), step)))).collect()
}

pub fn place(name: &str) -> String {
    format!("step {}", quote(name))
}
