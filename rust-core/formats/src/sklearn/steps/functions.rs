//! The functions of NumPy that a `FunctionTransformer` may hold.

use scoredata_model::NULL;
use scoredata_model::error::{Error, Result, quote};
use scoredata_model::kernels::{
    ABS, ASINH, CBRT, EXP, EXPM1, FLOOR, LOG, LOG1P, LOG2, LOG10, ROUND, ROUNDED_WAVE, TANH, Unary,
};

use crate::pickle::Object;

/// What the function in one attribute does under the keywords in another.
pub fn numpy_function(step: Object<'_>, name: &str, keywords: &str) -> Result<Vec<Unary>> {
    let Some(function) = step.optional(name) else { return Ok(Vec::new()) };
    let name = function.global().filter(|it| it.package() == "numpy").map_or("", |it| it.name);
    let keywords = step.optional(keywords);
    let number = |name| keywords.and_then(|it| it.optional(name)).map(Object::number).transpose();
    let (maps, known): (_, &[&str]) = match name {
        "clip" => {
            let bound = |old, new| Result::Ok(number(old)?.or(number(new)?).unwrap_or(NULL));
            let clamp = Unary::clamp(bound("a_min", "min")?, bound("a_max", "max")?);
            (vec![clamp], &["a_min", "a_max", "min", "max"])
        }
        "round" | "around" => {
            let digits = number("decimals")?.unwrap_or(0.0);
            let by = libm::pow(10.0, digits.abs());
            let maps = match digits {
                0.0 => vec![ROUND.alone()],
                ..0.0 => vec![Unary::over(by), ROUND.alone(), Unary::times(by)],
                _ => vec![Unary::times(by), ROUND.alone(), Unary::over(by)],
            };
            (maps, &["decimals"])
        }
        "nan_to_num" => {
            let ends =
                [("posinf", f64::INFINITY, f64::MAX), ("neginf", f64::NEG_INFINITY, f64::MIN)];
            let mut maps = vec![Unary::fill(number("nan")?.unwrap_or(0.0))];
            for (name, infinity, last) in ends {
                maps.push(Unary::replace(infinity, number(name)?.unwrap_or(last)));
            }
            (maps, &["nan", "posinf", "neginf"])
        }
        "array" | "asarray" | "copy" => (Vec::new(), &[]),
        _ => (vec![elementwise(name).ok_or_else(|| unknown(function))?], &[]),
    };
    match keywords.into_iter().flat_map(Object::attribute_names).find(|it| !known.contains(it)) {
        None => Ok(maps),
        Some(keyword) => Err(Error::unsupported(
            format_args!("the keyword {} of {}", quote(keyword), function.describe()),
            "fit it without that keyword",
        )),
    }
}

fn elementwise(name: &str) -> Option<Unary> {
    Some(match name {
        "log" => LOG.alone(),
        "log1p" => LOG1P.alone(),
        "log2" => LOG2.alone(),
        "log10" => LOG10.alone(),
        "exp" => EXP.alone(),
        "expm1" => EXPM1.alone(),
        "sqrt" => Unary::power(0.5),
        "square" => Unary::power(2.0),
        "cbrt" => CBRT.alone(),
        "absolute" | "fabs" => ABS.alone(),
        "negative" => Unary::times(-1.0),
        "tanh" => TANH.alone(),
        "arcsinh" => ASINH.alone(),
        "sin" => ROUNDED_WAVE.with([0.0]),
        "cos" => ROUNDED_WAVE.with([1.0]),
        "floor" => FLOOR.alone(),
        "rint" => ROUND.alone(),
        _ => return None,
    })
}

fn unknown(function: Object<'_>) -> Error {
    Error::unsupported(
        format_args!("the function {}", function.describe()),
        "code in a model file is never run, so compute that column in SQL, and fit the pipeline \
         without this step",
    )
}
