//! Gives a model's classes the names that its wrapper knows.

use scoredata_model::error::{Error, Result};
use scoredata_model::{Builder, Output};

/// Which of two levels a model's probability is that of.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Event {
    First,
    Second,
    /// The model knows its classes by name.
    Named,
}

/// `levels` is empty for a regression.
pub(super) fn name(
    g: &mut Builder,
    mut output: Output,
    levels: Vec<String>,
    event: Event,
) -> Result<Output> {
    let misfit = || {
        let what = "a model whose objective does not give its wrapper's classes";
        Error::unsupported(what, "use the default objective")
    };
    if levels.is_empty() {
        // A binomial model of shares predicts one.
        return match output.values[..] {
            [_] => Ok(output),
            [_, share] if output.margins.len() == 1 => Ok(Output {
                margins: output.margins,
                unit: output.unit,
                ..Output::regression(share)
            }),
            _ => Err(misfit()),
        };
    }
    match (event, &output.margins[..]) {
        _ if output.labels.is_empty() => return Err(misfit()),
        (Event::Named, _) => return Ok(output),
        _ if output.labels.len() != levels.len() => return Err(misfit()),
        (Event::First, &[margin]) => {
            output.values.reverse();
            output.margins = vec![g.mul(margin, -1.0)?];
            output.set_class(g.argmax(&output.values)?);
        }
        (Event::Second, [_]) => g.set_threshold(&mut output, 0.5)?,
        _ => {}
    }
    Ok(Output { labels: levels, ..output })
}
