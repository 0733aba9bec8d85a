//! Hostile files in R's format, and the means to write one.

use scoredata_core::limits;

use crate::hostile::Hostile;

const HUGE: u32 = 2_000_000_000;
/// R's numbers for the types of objects, and for two of their flags.
const SYMBOL: u32 = 1;
const PAIR: u32 = 2;
const ENVIRONMENT: u32 = 4;
const CALL: u32 = 6;
const LETTERS: u32 = 9;
const DOUBLES: u32 = 14;
const TEXTS: u32 = 16;
const LIST: u32 = 19;
const BYTE_CODE: u32 = 21;
const ALTERNATIVE: u32 = 238;
const NULL: u32 = 254;
const REFERENCE: u32 = 255;
const HAS_ATTRIBUTES: u32 = 1 << 9;
const HAS_TAG: u32 = 1 << 10;

/// Files that are quick to make.
#[rustfmt::skip]
pub const SMALL: &[Hostile] = &[
    ("R: declared items", "objects in the R file", || file(words(&[LIST, HUGE]))),
    ("R: declared items in each list", "more objects", || file(words(&[LIST, 900]).repeat(500))),
    ("R: declared numbers", "ends early", || file(words(&[DOUBLES, HUGE]))),
    ("R: declared texts", "ends early", || file(words(&[TEXTS, HUGE]))),
    ("R: declared letters", "ends early", || file(words(&[TEXTS, 1, LETTERS, HUGE]))),
    ("R: declared constants", "objects in the R file", || file(words(&[BYTE_CODE, 0, NULL, HUGE]))),
    ("R: a long vector", "bytes", || file(words(&[DOUBLES, u32::MAX, 1, 0]))),
    ("R: an absent object", "absent object", || file(words(&[7 << 8 | REFERENCE]))),
    ("R: an unknown type", "type 99", || file(words(&[99]))),
    ("R: nesting", "nesting in the R file", || {
        let depth = limits::R_DEPTH.most + 2;
        file([words(&[CALL]).repeat(depth), words(&[NULL]).repeat(depth + 1)].concat())
    }),
    ("R: a nested expression", "nesting in an expression", || nested_formula(100_000)),
    ("R: an environment that holds itself", "'vetiver_model'", || file(circular("vetiver_model"))),
    ("R: a sequence of coefficients", "features", || lm(symbol("x"), sequence(HUGE.into()))),
    ("R: a shared name", "values for each byte", shared_name),
    ("R: a tree with a cycle", "cycle", || ranger([1.0, 1.0], 1.0)),
    ("R: a child past the tree", "too short", || ranger([5.0, 0.0], 1.0)),
    ("R: declared trees", "trees", || ranger([1.0, 0.0], HUGE.into())),
];

fn words(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_be_bytes()).collect()
}

fn file(object: Vec<u8>) -> Vec<u8> {
    [b"X\n".to_vec(), words(&[2, 0, 0]), object].concat()
}

fn letters(text: &str) -> Vec<u8> {
    [words(&[LETTERS, text.len() as u32]), text.into()].concat()
}

fn symbol(name: &str) -> Vec<u8> {
    [words(&[SYMBOL]), letters(name)].concat()
}

fn texts(all: &[&str]) -> Vec<u8> {
    [words(&[TEXTS, all.len() as u32]), all.iter().flat_map(|it| letters(it)).collect()].concat()
}

fn numbers(all: &[f64]) -> Vec<u8> {
    let bytes = all.iter().flat_map(|it| it.to_be_bytes()).collect();
    [words(&[DOUBLES, all.len() as u32]), bytes].concat()
}

fn list(items: &[Vec<u8>]) -> Vec<u8> {
    [words(&[LIST, items.len() as u32]), items.concat()].concat()
}

fn pairs(entries: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let cell =
        |(tag, value): &(&str, Vec<u8>)| [words(&[PAIR | HAS_TAG]), symbol(tag), value.clone()];
    [entries.iter().flat_map(cell).flatten().collect(), words(&[NULL])].concat()
}

/// A vector or a list with attributes.
fn with(mut object: Vec<u8>, attributes: &[(&str, Vec<u8>)]) -> Vec<u8> {
    object[2] |= (HAS_ATTRIBUTES >> 8) as u8;
    [object, pairs(attributes)].concat()
}

fn instance(class: &str, parts: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let (names, items): (Vec<_>, Vec<_>) = parts.iter().cloned().unzip();
    with(list(&items), &[("names", texts(&names)), ("class", texts(&[class]))])
}

/// The start of a call of one argument, which NULL ends.
fn call_of(function: &str) -> Vec<u8> {
    [words(&[CALL]), symbol(function), words(&[PAIR])].concat()
}

fn sequence(count: f64) -> Vec<u8> {
    let class = pairs(&[("", symbol("compact_realseq"))]);
    [words(&[ALTERNATIVE]), class, numbers(&[count, 1.0, 1.0]), words(&[NULL])].concat()
}

/// An `lm` of one variable, without an intercept.
fn lm(variable: Vec<u8>, coefficients: Vec<u8>) -> Vec<u8> {
    let shape = [("dim", numbers(&[1.0; 2])), ("dimnames", list(&[texts(&["x"]), texts(&["x"])]))];
    let attributes = [
        ("variables", [call_of("list"), variable, words(&[NULL])].concat()),
        ("factors", with(numbers(&[1.0]), &shape)),
        ("response", numbers(&[0.0])),
        ("intercept", numbers(&[0.0])),
    ];
    let terms = with(list(&[]), &attributes);
    file(instance("lm", &[("terms", terms), ("coefficients", coefficients)]))
}

/// An `lm` that doubles `x`, once it has gone through `abs` so many times.
pub fn nested_formula(depth: usize) -> Vec<u8> {
    let variable = [call_of("abs").repeat(depth), symbol("x"), words(&[NULL]).repeat(depth)];
    lm(variable.concat(), with(numbers(&[2.0]), &[("names", texts(&["x"]))]))
}

/// An environment of a class, whose variable `model` is that environment.
fn circular(class: &str) -> Vec<u8> {
    let frame = pairs(&[("model", words(&[1 << 8 | REFERENCE]))]);
    let attributes = pairs(&[("class", texts(&[class]))]);
    [words(&[ENVIRONMENT, 0, NULL]), frame, words(&[NULL]), attributes].concat()
}

/// A workspace in which many variables refer to one long name.
fn shared_name() -> Vec<u8> {
    let first = [words(&[PAIR | HAS_TAG]), symbol(&"x".repeat(100_000)), words(&[NULL])];
    let others = words(&[PAIR | HAS_TAG, 1 << 8 | REFERENCE, NULL]).repeat(50_000);
    file([first.concat(), others, words(&[NULL])].concat())
}

/// A forest of one tree of two nodes, each of which has the same child on both sides.
fn ranger(children: [f64; 2], declared_trees: f64) -> Vec<u8> {
    let forest = [
        ("num.trees", numbers(&[declared_trees])),
        ("child.nodeIDs", list(&[list(&[numbers(&children), numbers(&children)])])),
        ("split.varIDs", list(&[numbers(&[0.0; 2])])),
        ("split.values", list(&[numbers(&[0.1; 2])])),
        ("is.ordered", numbers(&[1.0])),
        ("independent.variable.names", texts(&["x"])),
        ("treetype", texts(&["Regression"])),
    ];
    file(instance("ranger", &[("forest", instance("ranger.forest", &forest))]))
}
