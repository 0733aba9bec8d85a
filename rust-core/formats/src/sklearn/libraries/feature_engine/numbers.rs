//! The steps that apply a function to each numeric column by itself.

use scoredata_model::error::Result;
use scoredata_model::kernels::{
    ASIN, ASINH, BOX_COX, LESS, LOG, LOG10, MIXED_YEO_JOHNSON, Unary, YEO_JOHNSON, YeoJohnson,
};
use scoredata_model::{Check, Gap, NULL, NumberType, Precision};

use super::settings::{is_strict, variables};
use crate::pickle::Object;
use crate::sklearn::frame::{Column, Reader, flag, unknown_setting, word};
use crate::sklearn::libraries::named::{Named, by_name, held, keyed, no_column};

const POSITIVE: [f64; 2] = [0_f64.next_up(), f64::MAX];

pub fn impute<'a>(it: &mut Reader<'a>, step: Object<'a>, table: &mut Named<'a>) -> Result<()> {
    for (name, fill) in by_name(step.attribute("imputer_dict_")?)? {
        let column = table.get(&name)?;
        it.note_own_values(&column, &[fill.number()?]);
        it.note_rounding(&column, fill.number()?);
        let mut filled = it.mapped(&column, [])?;
        // A column of integers had no gap.
        let fill = match filled.number_type.is_whole() {
            true => fill.number()?,
            false => held(&mut filled.number_type, fill)?,
        };
        let filled = it.mapped(&filled, [Unary::fill(fill)])?;
        table.set(it, &name, filled)?;
    }
    Ok(())
}

pub fn cap<'a>(it: &mut Reader<'a>, step: Object<'a>, table: &mut Named<'a>) -> Result<()> {
    let (lows, highs) = (keyed(step, "left_tail_caps_")?, keyed(step, "right_tail_caps_")?);
    let (marks_caps, tail) = (flag(step, "add_indicators", false)?, word(step, "tail"));
    for name in variables(step)? {
        let column = it.numeric(&table.get(&name)?, is_strict(step)?)?;
        let mut capped = Column { is_pristine: false, ..column.clone() };
        for (caps, is_high) in [(&highs, true), (&lows, false)] {
            let Some(&cap) = caps.get(&name) else { continue };
            it.note_own_values(&column, &[cap.number()?]);
            it.note_rounding(&column, cap.number()?);
            let cap = held(&mut capped.number_type, cap)?;
            let clamp = if is_high { Unary::clamp(NULL, cap) } else { Unary::clamp(cap, NULL) };
            capped = it.mapped(&capped, [clamp])?;
        }
        let sides = [("left", column.val, capped.val), ("right", capped.val, column.val)];
        for (side, less, more) in sides {
            if marks_caps && [side, "both"].contains(&tail) {
                let marks = column.coded(it.graph.binary(&LESS, less, more)?, NumberType::DOUBLE);
                table.append(vec![Column { name: it.name(format!("{name}_{side}"))?, ..marks }]);
            }
        }
        table.set(it, &name, capped)?;
    }
    Ok(())
}

pub fn transform<'a>(it: &mut Reader<'a>, step: Object<'a>, table: &mut Named<'a>) -> Result<()> {
    let class = step.class_name();
    let dict = |name| match step.optional(name) {
        Some(it) if !it.is_dict() => Ok(Default::default()),
        _ => keyed(step, name),
    };
    let fitted = [dict("C_")?, dict("lambda_dict_")?, dict("mean_")?, dict("range_")?];
    for name in variables(step)? {
        let [shift, power, mean, range] =
            fitted.each_ref().map(|all| all.get(&name).copied().ok_or_else(|| no_column(&name)));
        let setting = |name| step.attribute(name)?.number();
        let mut column = it.numeric(&table.get(&name)?, true)?;
        let own = column.number_type.floating();
        let (number_type, maps) = match class {
            "LogTransformer" | "LogCpTransformer" => {
                if class == "LogCpTransformer" {
                    let shift = shift.or_else(|_| step.attribute("C_"))?.number()?;
                    column.number_type = NumberType::DOUBLE;
                    column = it.computed(&column, [Unary::plus(shift)])?;
                }
                it.require(column.val, POSITIVE, Gap::Taken)?;
                match word(step, "base") {
                    "e" => (NumberType::DOUBLE, vec![LOG.alone()]),
                    "10" => (NumberType::DOUBLE, vec![LOG10.alone()]),
                    _ => return Err(unknown_setting(step, "base")),
                }
            }
            "PowerTransformer" => (NumberType::DOUBLE, vec![Unary::power(setting("exp")?)]),
            "ReciprocalTransformer" => {
                let inverse = it.graph.apply(column.val, Unary::power(-1.0))?;
                it.require(inverse, Check::FINITE, Gap::Taken)?;
                (NumberType::DOUBLE, vec![Unary::power(-1.0)])
            }
            "ArcSinhTransformer" => {
                let (center, scale) =
                    (Unary::plus(-setting("loc")?), Unary::over(setting("scale")?));
                (NumberType::DOUBLE, vec![center, scale, ASINH.alone()])
            }
            "ArcsinTransformer" => {
                it.require(column.val, [0.0, 1.0], Gap::Taken)?;
                it.note_integers(&column);
                (own, vec![Unary::power(0.5), ASIN.alone()])
            }
            "MeanNormalizationScaler" => {
                let (mean, range) = (mean?.number()?, range?.number()?);
                (NumberType::DOUBLE, vec![Unary::plus(-mean), Unary::over(range)])
            }
            _ => {
                // SciPy computes in float32 only if the exponent is one too.
                let power = power?;
                let is_wide = power.dtype().is_some() && !power.is_float32();
                let (power, number_type) =
                    (power.number()?, if is_wide { NumberType::DOUBLE } else { own });
                it.note_integers(&column);
                if class == "BoxCoxTransformer" {
                    it.require(column.val, POSITIVE, Gap::Taken)?;
                    (number_type, vec![BOX_COX.with([power])])
                } else if own == NumberType::SINGLE && is_wide {
                    column.slack = column.slack.inexact(own);
                    (number_type, vec![MIXED_YEO_JOHNSON.with([power])])
                } else {
                    let is_single = number_type == NumberType::SINGLE;
                    let precision = if is_single { Precision::Single } else { Precision::Double };
                    let method = YEO_JOHNSON.given(YeoJohnson {
                        by_pow: false,
                        is_scalar: false,
                        precision,
                    });
                    (number_type, vec![Unary { constants: vec![power], ..method }])
                }
            }
        };
        let made = it.computed(&Column { number_type, ..column }, maps)?;
        table.set(it, &name, made)?;
    }
    Ok(())
}
