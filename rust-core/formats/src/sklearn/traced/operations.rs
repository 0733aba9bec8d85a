//! The stored names of operations on values. They are part of the format, so none may change its
//! meaning. A time is a number of microseconds, and a truth is 1 or 0.

use scoredata_model::error::{Error, Result, quote};
use scoredata_model::kernels::python as py;
use scoredata_model::kernels::{self as k, Kernel, KnownTexts, Unary};
use scoredata_model::{Builder, Check, Gap, NULL, Precision, Type, Val};

use super::manifest::Node;

/// The kernel of an operation that has only operands.
pub fn plain(name: &str) -> Option<&'static Kernel> {
    Some(match name {
        "add" => &k::ADD,
        "subtract" => &k::SUBTRACT,
        "multiply" => &k::MULTIPLY,
        "divide" => &k::DIVIDE,
        "floor_divide" => &py::FLOOR_DIVIDE,
        "remainder" => &k::MODULO,
        "power" => &k::POWER,
        "maximum" => &k::LARGER,
        "clamp" => &k::CLAMP,
        "absolute" => &k::ABS,
        "sqrt" => &k::SQRT,
        "square" => &k::SQUARE,
        "floor" => &k::FLOOR,
        "trunc" => &k::TRUNCATE,
        "rint" => &k::ROUND,
        "round" => &py::ROUND_DECIMAL,
        "float32" => &k::TO_F32,
        "float16" => &k::TO_F16,
        "wrap" => &k::WRAP,
        "exp" => &k::EXP,
        "expm1" => &k::EXPM1,
        "log" => &k::LOG,
        "log1p" => &k::LOG1P,
        "log2" => &k::LOG2,
        "log10" => &k::LOG10,
        "cbrt" => &k::CBRT,
        "tanh" => &k::TANH,
        "sin" => &k::SIN,
        "cos" => &k::COS,
        "tan" => &k::TAN,
        "arcsin" => &k::ASIN,
        "arccos" => &k::ACOS,
        "arcsinh" => &k::ASINH,
        "arctan2" => &k::ATAN2,
        "hypot" => &k::HYPOT,
        "boxcox" => &k::BOX_COX,
        "less" => &k::LESS,
        "at_most" => &k::AT_MOST,
        "equal" => &k::EQUAL,
        "and" => &py::AND,
        "or" => &py::OR,
        "not" => &py::NOT,
        "is_missing" => &k::IS_MISSING,
        "coalesce" => &k::COALESCE,
        "lower" => &k::LOWER,
        "upper" => &k::UPPER,
        "title" => &py::TITLE,
        "length" => &py::LENGTH,
        "join" => &py::JOIN,
        "precedes" => &py::PRECEDES,
        "contains" => &py::CONTAINS,
        "parse_number" => &k::PARSE_NUMBER,
        "spell_integer" => &py::SPELL_INTEGER,
        "spell_float" => &py::SPELL_FLOAT,
        "year" => &py::YEAR_OF,
        "month" => &py::MONTH_OF,
        "day" => &py::DAY_OF,
        "first_day" => &py::FIRST_DAY,
        _ => return None,
    })
}

/// The function of one value that a node's numbers and texts make, if it is such a node.
fn with_data(node: &Node, numbers: &[f64]) -> Result<Option<Unary>> {
    let (name, texts) = (&*node.op, &node.texts[..]);
    let count = |number: f64| if number < 0.0 { usize::MAX } else { number as usize };
    let pattern = |text, number| py::Pattern::new(text, number, Vec::new());
    let split = |separator: &String, cuts, from_end, item| py::Split {
        separator: separator.clone(),
        cuts: count(cuts),
        from_end: from_end == 1.0,
        item,
    };
    let is_sorted = numbers.is_sorted() && !numbers.iter().any(|it| it.is_nan());
    Ok(Some(match (name, numbers, texts) {
        ("lookup", [], _) => k::LOOKUP.given(KnownTexts::new(texts)),
        ("position", _, []) if is_sorted => Unary::position(numbers.to_vec(), Precision::Double),
        ("bucket", _, []) if is_sorted => Unary::bucket(numbers.to_vec()),
        ("take", [values @ .., beyond, gap], []) => Unary::take(values.to_vec(), *beyond, *gap),
        ("strip_start", [], [letters]) => py::STRIP_START.given(letters.clone()),
        ("strip_end", [], [letters]) => py::STRIP_END.given(letters.clone()),
        ("slice", &[start, stop], []) => py::SLICE.given(py::Span(start as i64, stop as i64)),
        ("find", [], [part]) => py::FIND.given(part.clone()),
        ("part", &[cuts, from_end, item], [separator]) => {
            py::PART.given(split(separator, cuts, from_end, item as i32 as i64))
        }
        ("part_count", &[cuts, from_end], [separator]) => {
            py::PART_COUNT.given(split(separator, cuts, from_end, 0))
        }
        ("translate", [], [letters, others @ ..]) => {
            py::TRANSLATE.given(py::Letters(letters.chars().zip(others.iter().cloned()).collect()))
        }
        ("matches", [], [text]) => py::MATCHES.given(pattern(text, 0)?),
        ("match_count", [], [text]) => py::MATCH_COUNT.given(pattern(text, 0)?),
        ("extract", &[group], [text]) => py::EXTRACT.given(pattern(text, (group as u8).into())?),
        ("substitute", [most, groups @ ..], [text, pieces @ ..]) => {
            let groups = groups.iter().map(|&it| Some((it as u8).into())).chain([None]);
            let replacement = pieces.iter().cloned().zip(groups).collect();
            py::SUBSTITUTE.given(py::Pattern::new(text, count(*most), replacement)?)
        }
        ("parse_time", [], [format]) => py::PARSE_IN_FORMAT.given(py::TimeFormat::new(format)?),
        _ => return Ok(None),
    }))
}

fn is_short(text: &str) -> bool {
    text.len() <= py::MOST_GROWN_BYTES
}

/// Adds a node whose operands and result are values.
pub fn add(g: &mut Builder, node: &Node, operands: &[Val]) -> Result<Val> {
    let numbers = node.numbers()?;
    let result = match (&*node.op, operands, &numbers[..], &node.texts[..]) {
        ("number", [], &[number], []) => g.constant(number)?,
        ("text", [], [], [text]) if is_short(text) => g.constant(&**text)?,
        ("text", [], [], []) => g.typed_constant(NULL, Type::Text)?,
        ("case", &[condition, yes, no], [], []) => {
            let is_truth = g.type_of(condition) == Type::Bool;
            let condition = if is_truth { condition } else { g.binary(&k::EQUAL, condition, 1.0)? };
            g.case(condition, yes, no)?
        }
        ("pick", &[position], [], texts) if texts.iter().all(|it| is_short(it)) => {
            // The engine remembers the text of each code.
            let choices = py::PICK.given(py::Choices(texts.to_vec()));
            g.map(position, [Unary::to_code(texts.len()), choices])?
        }
        ("parse_iso_time", [_], [], []) => {
            let time = g.call(&k::PARSE_TIME, operands)?;
            g.call(&py::SINCE_EPOCH, &[time])?
        }
        ("forbid", &[flaw], [], [message]) => {
            forbid(g, flaw, message)?;
            flaw
        }
        (name, ..) => match (plain(name), with_data(node, &numbers)?) {
            // A function of the maths library may name the type that it was computed in.
            (Some(kernel), _)
                if numbers.is_empty() && node.texts.len() <= kernel.is_inexact.into() =>
            {
                g.call(kernel, operands)?
            }
            (_, Some(Unary { kernel, params, .. })) => g.call_with(kernel, params, operands)?[0],
            _ => {
                let what = format_args!("the traced operation {} in this form", quote(name));
                return Err(Error::unsupported(what, "upgrade scoredata"));
            }
        },
    };
    if matches!(&*node.op, "join" | "substitute" | "translate") {
        // These give NULL of texts only where the result would be too long.
        let mut flaw = g.call(&k::IS_MISSING, &[result])?;
        for &operand in operands {
            let is_gap = g.call(&k::IS_MISSING, &[operand])?;
            flaw = g.binary(&k::LESS, is_gap, flaw)?;
        }
        forbid(g, flaw, "makes a text of more than 16 KB, which is not followed")?;
    }
    Ok(result)
}

/// Makes a row fail where `flaw` is true.
fn forbid(g: &mut Builder, flaw: Val, message: &str) -> Result<()> {
    let message: String = message.chars().filter(|it| !it.is_control()).take(300).collect();
    let flaw = if g.type_of(flaw) == Type::Bool { flaw } else { g.binary(&k::EQUAL, flaw, 1.0)? };
    let check = Check::new([0.0; 2], Gap::Taken, &*message);
    g.require(flaw, Check { message: Some(message.into()), ..check })
}
