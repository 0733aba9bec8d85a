//! caret's `preProcess`, whose steps run in a fixed order.

use scoredata_model::Gap;
use scoredata_model::error::{Error, Result, quote};
use scoredata_model::kernels::{LOG, Unary};

use super::numeric_steps::{box_cox, rotate, yeo_johnson};
use crate::r::data::Object;
use crate::r::frame::{Frame, Reader};

/// Those that remove a column need no work, since the model asks for its columns by name.
const METHODS: &str = "ignore remove keep BoxCox YeoJohnson range center scale medianImpute \
                       knnImpute bagImpute pca";

pub(super) fn apply(r: &mut Reader, steps: Object<'_>, frame: &mut Frame) -> Result<()> {
    let (methods, advice) = (steps.field("method")?, "prepare those columns before training");
    if !methods.is_list() {
        return Err(Error::unsupported("the preProcess of a caret before 6.0-58", "fit it again"));
    }
    let mut named = methods.names()?;
    for (_, later) in steps.get("wildcards").map_or(Ok(Vec::new()), Object::entries)? {
        named.extend(later.texts().unwrap_or_default());
    }
    if let Some(name) = named.iter().find(|&name| !METHODS.split_whitespace().any(|it| it == name))
    {
        return Err(Error::unsupported(format_args!("the method {}", quote(name)), advice));
    }
    let columns = |method| methods.get(method).map_or(Ok(Vec::new()), Object::texts);
    transform(r, steps, frame)?;
    for (at, name) in columns("range")?.iter().enumerate() {
        let ranges = steps.field("ranges")?.numbers()?;
        let [low, high] = [ranges.at(2 * at)?, ranges.at(2 * at + 1)?];
        let [from, to] = match steps.get("rangeBounds").map(Object::numbers).transpose()? {
            Some(bounds) => [bounds.at(0)?, bounds.at(1)?],
            None => [0.0, 1.0],
        };
        let all = [Unary::plus(-low), Unary::over((high - low) / (to - from)), Unary::plus(from)];
        frame.change(r, name, |r, x| r.g.map(x, all))?;
    }
    let minus: fn(f64) -> Unary = |mean| Unary::plus(-mean);
    for (method, part, function) in [("center", "mean", minus), ("scale", "std", Unary::over)] {
        for (at, name) in columns(method)?.iter().enumerate() {
            let function = function(steps.field(part)?.numbers()?.at(at)?);
            frame.change(r, name, |r, x| r.g.apply(x, function))?;
        }
    }
    // These look for a row's neighbours in the training data, or grow trees. A full row needs neither.
    for method in ["knnImpute", "bagImpute"] {
        for value in frame.numbers(r, &columns(method)?)? {
            r.require_present(value, Gap::Refused, &format!("scoredata, which lacks {method},"))?;
        }
    }
    if methods.get("medianImpute").is_some() {
        for (name, median) in steps.field("median")?.named_numbers()? {
            frame.change(r, &name, |r, x| r.g.apply(x, Unary::fill(median)))?;
        }
    }
    if methods.get("pca").is_some() {
        let (values, rotation) = (frame.numbers(r, &columns("pca")?)?, steps.field("rotation")?);
        rotate(
            r,
            frame,
            &values,
            rotation,
            (1..=rotation.matrix()?.1[1]).map(|it| format!("PC{it}")),
        )?;
    }
    Ok(())
}

/// The power transforms.
fn transform(r: &mut Reader, steps: Object<'_>, frame: &mut Frame) -> Result<()> {
    for (name, fitted) in steps.get("bc").map_or(Ok(Vec::new()), Object::entries)? {
        let power = fitted.field("lambda")?.number()?;
        if power.is_nan() {
            continue;
        }
        // caret takes a power near 0 or 1 for just that.
        let fudge = fitted.field("fudge")?.number()?;
        let is_near = |whole: f64| power < whole + fudge && power > whole - fudge;
        frame.change(r, &name, |r, x| match (is_near(0.0), is_near(1.0)) {
            (true, _) => r.g.call(&LOG, &[x]),
            (_, true) => Ok(x),
            _ => box_cox(&mut r.g, x, power),
        })?;
    }
    for (name, power) in steps.get("yj").map_or(Ok(Vec::new()), Object::named_numbers)? {
        frame.change(r, &name, |r, x| yeo_johnson(&mut r.g, x, power))?;
    }
    Ok(())
}
