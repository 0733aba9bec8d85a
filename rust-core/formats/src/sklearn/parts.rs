//! A pickled dict, list or tuple, and which of its parts run.

use scoredata_model::error::list;
use scoredata_model::error::{Error, Result, quote};

use super::beside::Beside;
use super::containers::contents;
use super::{Part, steps, wrappers};
use crate::pickle::Object;

/// Whether an object is a dict with a `LabelEncoder` for each of some columns.
pub(super) fn is_dict_of_encoders(object: Object<'_>) -> bool {
    let entries = object.entries().ok().filter(|_| object.is_dict()).unwrap_or_default();
    !entries.is_empty() && entries.iter().all(|(_, value)| is_label_encoder(*value))
}

pub(super) fn is_label_encoder(object: Object<'_>) -> bool {
    object.class().is_some_and(|class| class.parts() == ("sklearn", "LabelEncoder"))
}

/// Whether a part may be, or hold, something that was fitted. Names, numbers and tables are not.
pub(super) fn may_be_fitted(part: Object<'_>) -> bool {
    const DATA: [&str; 6] = ["numpy", "pandas", "builtins", "datetime", "collections", "pathlib"];
    match contents(part) {
        Ok(Some(parts)) => parts.into_iter().any(|(_, part)| may_be_fitted(part)),
        Ok(None) => part.class().or(part.global()).is_some_and(|it| !DATA.contains(&it.package())),
        Err(_) => true,
    }
}

/// The parts that run, in order, each with its place in a message; and what the others say.
pub(super) fn choose<'a>(file: Object<'a>, keys: &[String]) -> Result<(Vec<Part<'a>>, Beside)> {
    let Some(parts) = contents(file)? else {
        if !keys.is_empty() {
            let held = file.describe();
            return Err(Error::Option(format!(
                "the option steps does not apply: the file holds just {held}"
            )));
        }
        return Ok((vec![(String::new(), file)], Beside::default()));
    };
    let shown = |parts: &[(String, Object<'_>)]| {
        let shown =
            |(key, part): &(String, Object<'_>)| format!("{} ({})", quote(key), part.describe());
        list(parts.iter().take(20).map(shown))
    };
    let placed = |(key, part): &(String, Object<'a>)| (format!("part {}", quote(key)), *part);
    let (fitted, plain): (Vec<_>, Vec<_>) =
        parts.iter().cloned().partition(|it| may_be_fitted(it.1));
    if !keys.is_empty() {
        let find = |key: &String| {
            let by_position = || parts.get(key.parse::<usize>().ok()?);
            parts.iter().find(|it| it.0 == *key).or_else(by_position).map(placed).ok_or_else(|| {
                Error::Option(format!(
                    "the file has no part {}; it has {}",
                    quote(key),
                    shown(&parts)
                ))
            })
        };
        return Ok((keys.iter().map(find).collect::<Result<_>>()?, Beside::of(plain, None)?));
    }
    match &fitted[..] {
        [] => Err(Error::unsupported(
            format_args!("{} without a model", file.describe()),
            super::ADVICE,
        )),
        [only] if !steps::knows(only.1) || wrappers::predicts(only.1) => {
            Ok((vec![placed(only)], Beside::of(plain, Some(&only.0))?))
        }
        [_, _, ..] if fitted.iter().all(|it| wrappers::predicts(it.1)) => {
            Err(Error::Option(format!(
                "the file holds {}; name the one that runs in the option steps, or take their mean with \
             the option combine, or name the column that picks one in the option segment",
                shown(&fitted)
            )))
        }
        _ => Err(Error::Option(format!(
            "the file holds {}; name those that run, in order and with the model last, in the option \
             steps",
            shown(&fitted)
        ))),
    }
}
