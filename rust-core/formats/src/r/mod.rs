//! Models that R saved with `saveRDS` or `save`. [`data`] makes plain data of the file, and the
//! tables of classes in [`models`] and [`wrappers`] read it. No code in the file is run.

mod data;
mod frame;
mod models;
mod unbundled;
mod wrappers;

use scoredata_model::error::{Error, Result, list, quote};
use scoredata_model::{Format, Model};

pub(super) use self::data::is_saved_object;
use self::data::{Heap, Object};
use self::frame::{Frame, Reader};
use self::unbundled::unbundled;

const FORMAT: Format =
    Format { name: "r", lacks_weights: "randomForest and ranger store none with their trees" };
/// The most objects that a message names.
const MOST_NAMED: usize = 8;

/// Reads the file's model. `steps` names the objects that run, if the option says so.
pub(super) fn read(file: &[u8], steps: &[String]) -> Result<Model> {
    let heap = Heap::parse(file)?;
    let model = chosen(Object::root(&heap), steps).and_then(|(steps, model)| build(&steps, model));
    // Past the limit on reads, a part that is there looks absent.
    heap.charge(0).and(model)
}

fn build(steps: &[Object<'_>], model: Object<'_>) -> Result<Model> {
    if steps.is_empty() && models::is_booster(model) {
        return models::booster(model);
    }
    let mut r = Reader::default();
    r.g.origin_mut().format = FORMAT;
    let prepare = |frame, &step| wrappers::prepare(&mut r, step, frame);
    let mut frame = steps.iter().try_fold(Frame::open(), prepare)?;
    let outputs = wrappers::read(&mut r, model, &mut frame)?;
    r.g.finish(outputs)
}

/// The model, and the objects that prepare its columns. A workspace or a plain list may hold both.
fn chosen<'a>(root: Object<'a>, steps: &[String]) -> Result<(Vec<Object<'a>>, Object<'a>)> {
    let parts = parts(root)?;
    let names = |parts: &[&(String, Object<'_>)]| {
        list(parts.iter().take(MOST_NAMED).map(|it| quote(&it.0)))
    };
    let find = |name: &String| {
        let absent = || {
            Error::Option(format!("the file has no object {} for the option steps", quote(name)))
        };
        parts.iter().find(|it| it.0 == *name).map(|it| it.1).ok_or_else(absent)
    };
    if let [before @ .., last] = steps {
        return Ok((before.iter().map(find).collect::<Result<_>>()?, find(last)?));
    }
    // A model that cannot be read counts too, as it may be the one that was meant.
    let is_fitted = |it: Object<'_>| {
        let has_call =
            !it.class().is_empty() && it.get("call").is_some_and(|it| it.call().is_some());
        wrappers::is_model(it)
            || wrappers::is_preparation(it)
            || has_call && !it.class().starts_with("summary.")
    };
    let fitted: Vec<_> = parts.iter().filter(|it| is_fitted(it.1)).collect();
    match fitted[..] {
        [] => Ok((Vec::new(), if let [(_, only)] = parts[..] { only } else { unbundled(root) })),
        [(_, model)] => Ok((Vec::new(), *model)),
        _ if !fitted.iter().any(|it| wrappers::is_model(it.1)) => Err(models::unknown(fitted[0].1)),
        _ => Err(Error::Option(format!(
            "the file holds the fitted objects {}; name those that run, in order, with the option steps",
            names(&fitted)
        ))),
    }
}

/// The objects of a workspace or a plain list, by name or else by position from 1. A workspace
/// that holds only a list stands for it.
fn parts(root: Object<'_>) -> Result<Vec<(String, Object<'_>)>> {
    let is_plain = |it: Object<'_>| it.is_list() && it.class().is_empty();
    let mut parts = if is_plain(root) { root.entries()? } else { Vec::new() };
    if let [(_, only)] = parts[..]
        && is_plain(only)
    {
        parts = only.entries()?;
    }
    let part = |((name, object), position): ((String, _), usize)| {
        (if name.is_empty() { position.to_string() } else { name }, unbundled(object))
    };
    Ok(parts.into_iter().zip(1..).map(part).collect())
}
