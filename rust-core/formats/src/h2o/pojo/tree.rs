//! A tree: one nested conditional expression, which goes on in further classes if it is large.

use foldhash::HashMap;

use super::super::columns::Source;
use super::super::forest::{Forest, leaf};
use super::classes::Classes;
use super::condition::{self, Condition, Dialect};
use super::cursor::Cursor;
use scoredata_model::TreePlan;
use scoredata_model::error::Result;
use scoredata_model::limits;

enum Expression<'a> {
    Leaf(f64),
    /// The branch for which the condition holds comes next, and the other at `otherwise`.
    Split {
        condition: Condition<'a>,
        otherwise: usize,
    },
    /// The name of the class in which the branch goes on.
    Call(&'a [u8]),
}

/// One class of a tree.
struct Part<'a> {
    /// In preorder, each with the place in the source just after its opening.
    expressions: Vec<(Expression<'a>, usize)>,
    arrays: HashMap<&'a [u8], Vec<u8>>,
    /// The weight of a tree in a dart model.
    scale: Option<f64>,
    body: Cursor<'a>,
    /// The number of expressions in this class and in those on the way to it.
    held: usize,
}

/// Adds the tree whose class has the body `body`. Leaves are numbered from the left, from 0.
pub fn add<'a>(
    body: Cursor<'a>,
    plan: TreePlan,
    classes: &mut Classes<'a>,
    (dialect, sources): (Dialect, &[Source]),
    forest: &mut Forest,
) -> Result<()> {
    // The walk is depth first, so only the classes on the way to a node need to be kept.
    let mut parts = vec![Part::read(body, dialect, 0)?];
    let mut numbers = 0..;
    forest.add_tree(plan, (0, 0), |splitter, (mut depth, mut position): (usize, usize)| {
        loop {
            parts.truncate(depth + 1);
            let part = &parts[depth];
            let (expression, place) = &part.expressions[position];
            let place = part.body.moved_to(*place);
            match *expression {
                Expression::Leaf(value) => {
                    let value = part.scale.map_or(value, |by| f64::from(by as f32 * value as f32));
                    return Ok(leaf(numbers.next().unwrap_or(0), value, None));
                }
                Expression::Split { condition, otherwise } => {
                    let array = condition.array.map(|name| part.arrays.get(name));
                    let bytes =
                        array.map(|it| it.ok_or_else(|| place.contradiction())).transpose()?;
                    let split = condition.split(bytes.map_or(&[], Vec::as_slice));
                    let fork = splitter.fork(sources, condition.view, &split);
                    let mut children = [(depth, position + 1), (depth, otherwise)];
                    children.rotate_left(condition.is_reversed.into());
                    return Ok(fork.map_err(|error| place.locate(error))?.node(children, None));
                }
                Expression::Call(name) => {
                    place.require(part.scale.is_none())?;
                    parts.push(Part::read(classes.take(name, &place)?, dialect, part.held)?);
                    (depth, position) = (limits::DEPTH.check(depth + 1)?, 0);
                }
            }
        }
    })
}

impl<'a> Part<'a> {
    fn read(mut body: Cursor<'a>, dialect: Dialect, held: usize) -> Result<Self> {
        let (mut arrays, mut scale) = (HashMap::default(), None);
        let expressions;
        if body.eats("static float score0(double[] data) { return") {
            scale = body.eat("# *").map(|found| found.numbers[0]);
            expressions = read_expressions(&mut body, held, condition::xgboost)?;
            body.expect("; }")?;
        } else {
            body.expect("static final double score0(double[] data) { double pred =")?;
            expressions =
                read_expressions(&mut body, held, |body| condition::native(body, dialect))?;
            body.expect("; return pred; }")?;
        }
        while !body.eats("}") {
            let [name, _] = body.expect("public static final byte[] $ = new byte[]")?.names;
            let bytes = body.list(limits::LEVELS, |body| {
                let [byte, ..] = body.expect("#")?.numbers;
                body.require(f64::from(byte as i8) == byte).map(|()| (byte as i8).cast_unsigned())
            })?;
            body.expect(";")?;
            body.require(arrays.insert(name, bytes).is_none())?;
            limits::POJO_CLASS_NODES.check(arrays.len())?;
        }
        Ok(Self { held: held + expressions.len(), expressions, arrays, scale, body })
    }
}

fn read_expressions<'a>(
    body: &mut Cursor<'a>,
    held: usize,
    read_condition: impl Fn(&mut Cursor<'a>) -> Result<Condition<'a>>,
) -> Result<Vec<(Expression<'a>, usize)>> {
    let mut expressions = Vec::new();
    // The splits whose closing parenthesis is still to come.
    let mut open = Vec::new();
    loop {
        let position = expressions.len();
        limits::POJO_CLASS_NODES.check(held + position)?;
        if body.eats("(") {
            let split = Expression::Split { condition: read_condition(body)?, otherwise: 0 };
            expressions.push((split, body.passed().len()));
            open.push(position);
            limits::DEPTH.check(open.len())?;
            continue;
        }
        let end = match body.eat("#") {
            Some(found) => Expression::Leaf(found.numbers[0]),
            None => Expression::Call(body.expect("$.score0(data)")?.names[0]),
        };
        expressions.push((end, body.passed().len()));
        loop {
            let Some(&split) = open.last() else { return Ok(expressions) };
            if let (Expression::Split { otherwise: otherwise @ 0, .. }, _) = &mut expressions[split]
            {
                *otherwise = position + 1;
                body.expect(":")?;
                break;
            }
            body.expect(")")?;
            open.pop();
        }
    }
}
