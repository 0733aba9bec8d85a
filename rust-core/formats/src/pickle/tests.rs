//! The pickles here are written instruction by instruction; the fixtures hold Python's own.

use super::{Object, Scalar, load};
use scoredata_model::error::{Error, Result};

fn text(text: &str) -> Vec<u8> {
    [&[0x8c, text.len() as u8], text.as_bytes()].concat()
}

fn bytes(bytes: &[u8]) -> Vec<u8> {
    [&[b'C', bytes.len() as u8], bytes].concat()
}

fn pickle(parts: &[&[u8]]) -> Vec<u8> {
    [b"\x80\x04", &parts.concat()[..], b"."].concat()
}

fn dtype(code: &str, order: &str) -> Vec<u8> {
    let state =
        [b"(K\x03", &text(order)[..], b"NNNJ\xff\xff\xff\xffJ\xff\xff\xff\xffK\0tb"].concat();
    [b"cnumpy\ndtype\n", &text(code)[..], b"\x85R", &state].concat()
}

/// `shape` and `order` are instructions.
fn array(shape: &[u8], dtype: &[u8], order: &[u8], data: &[u8]) -> Vec<u8> {
    [b"cnumpy._core.multiarray\n_reconstruct\n)R(K\x01", shape, dtype, order, data, b"tb"].concat()
}

fn read<T>(file: &[u8], reader: impl FnOnce(Object<'_>) -> Result<T>) -> Result<T> {
    load(file)?.read(reader)
}

fn numbers(file: &[u8]) -> Result<Vec<f64>> {
    read(file, |object| object.numbers())
}

fn assert_limit<T: std::fmt::Debug>(result: Result<T>, words: &str) {
    assert!(matches!(&result, Err(Error::Limit(text)) if text.contains(words)), "{result:?}");
}

#[test]
fn a_call_is_refused_by_name_and_nothing_runs() {
    let mark = std::env::temp_dir().join(format!("scoredata-pickle-{}", std::process::id()));
    let file = pickle(&[b"cos\nsystem\n", &text(&format!("touch {}", mark.display())), b"\x85R"]);
    let refusal = crate::read_model(&file).unwrap_err().to_string();
    assert!(refusal.contains("os.system"), "{refusal}");
    assert!(!mark.exists());
}

#[test]
fn a_replaced_method_is_refused() {
    let class = b"csklearn.tree._classes\nDecisionTreeRegressor\n)\x81}";
    let file = pickle(&[class, &text("predict"), b"c__main__\nrounded\nsb"]);
    let refusal = crate::read_model(&file).unwrap_err().to_string();
    assert!(refusal.contains("DecisionTreeRegressor with a predict of its own"), "{refusal}");
}

#[test]
fn a_billion_shared_lists_load_at_once_and_cannot_be_walked() {
    let level = |at: u8| [&b"0]("[..], &[b'h', at].repeat(10), b"e\x94"].concat();
    let file = pickle(&[b"]\x94", &(0..9).flat_map(level).collect::<Vec<_>>()]);
    assert_eq!(read(&file, |lists| Ok(lists.items()?.len())), Ok(10));
    assert_limit(numbers(&file), "shared objects");
}

#[test]
fn a_shared_text_cannot_be_copied_without_end() {
    let long = [&b"X\0\0\x40\0"[..], &vec![b'a'; 4 << 20], b"\x94"].concat();
    let file = pickle(&[b"(", &long, &b"h\0".repeat(20), b"l"]);
    assert_limit(read(&file, |names| Ok(names.scalars()?.len())), "list of names");
}

#[test]
fn deep_nesting_needs_no_stack_and_stops_a_reader() {
    let file = pickle(&[b"K\x01", &[0x85; 500_000]]);
    assert_limit(numbers(&file), "nesting");
    assert_eq!(numbers(&pickle(&[b"K\x01", &[0x85; 90]])), Ok(vec![1.0]));
}

#[test]
fn a_cycle_stops_even_a_reader_that_ignores_errors() {
    fn depth(object: Object<'_>) -> usize {
        object.optional("self").map_or(0, |inner| 1 + depth(inner))
    }
    let file = pickle(&[b"}\x94", &text("self"), b"h\0s"]);
    assert_limit(read(&file, |dict| Ok(depth(dict))), "nesting");
    assert_limit(numbers(&pickle(&[b"]\x94h\0a"])), "nesting");
}

#[test]
fn a_declared_size_reserves_nothing() {
    let huge = b"\x8a\x08\xff\xff\xff\xff\xff\xff\xff\x3f";
    let (side, sides) = ([&huge[..], b"\x85"].concat(), [&huge[..], huge, b"\x86"].concat());
    for file in [
        pickle(&[b"\x8e\xff\xff\xff\xff\xff\xff\xff\x7f"]),
        pickle(&[&array(&side, &dtype("f8", "<"), b"\x89", &bytes(&[0; 8]))]),
        pickle(&[&array(&sides, &dtype("f8", "<"), b"\x88", &bytes(&[]))]),
        pickle(&[&array(&side, &dtype("U0", "<"), b"\x89", &bytes(&[]))]),
        pickle(&[b"cbuiltins\nrange\nK\0", huge, b"K\x01\x87R"]),
    ] {
        assert!(numbers(&file).is_err(), "{file:?}");
    }
}

#[test]
fn arrays_of_either_byte_order_and_either_layout_are_read_row_by_row() {
    let shorts = [0, 1, 0, 2, 0, 3, 0xff, 0xfc, 0, 5, 1, 0];
    let file = |order, layout| {
        pickle(&[&array(b"K\x02K\x03\x86", &dtype("i2", order), layout, &bytes(&shorts))])
    };
    assert_eq!(numbers(&file(">", b"\x89")), Ok(vec![1.0, 2.0, 3.0, -4.0, 5.0, 256.0]));
    assert_eq!(numbers(&file(">", b"\x88")), Ok(vec![1.0, 3.0, 5.0, 2.0, -4.0, 256.0]));
    assert_eq!(numbers(&file("<", b"\x89")), Ok(vec![256.0, 512.0, 768.0, -769.0, 1280.0, 1.0]));
    let second_row = read(&file(">", b"\x88"), |array| array.items()?[1].integers());
    assert_eq!(second_row, Ok(vec![2, -4, 256]));
    let halves = array(b"K\x03\x85", &dtype("f2", "<"), b"\x89", &bytes(&[0, 0x3e, 1, 0, 0, 0xfc]));
    assert_eq!(numbers(&pickle(&[&halves])), Ok(vec![1.5, 2_f64.powi(-24), f64::NEG_INFINITY]));
}

#[test]
fn joblib_writes_an_array_after_its_description_with_or_without_padding() {
    let file = |alignment: &[u8], content: &[u8]| {
        let (shape, kind) = (text("shape"), text("dtype"));
        let state = [b"}(", &shape[..], b"K\x02\x85", &kind, &dtype("u1", "|"), alignment, b"ub"];
        pickle(&[b"cjoblib.numpy_pickle\nNumpyArrayWrapper\n)\x81", &state.concat(), content])
    };
    let aligned = [&text("numpy_array_alignment_bytes")[..], b"K\x10"].concat();
    assert_eq!(numbers(&file(&[], &[2, 9])), Ok(vec![2.0, 9.0]));
    assert_eq!(numbers(&file(&aligned, &[2, 0xff, 0xff, 7, 9])), Ok(vec![7.0, 9.0]));
}

#[test]
fn the_first_protocol_spells_everything_as_text() {
    let file = b"(lp0\nI01\naL-12L\naF0.5\naS'a\\n\\x41'\np1\naVZ\xfcrich \\u20ac\nag1\naNa.";
    let (old, new) = (Scalar::Text("a\nA"), Scalar::Text("Zürich €"));
    let (truth, whole, half) = (Scalar::Bool(true), Scalar::Int(-12), Scalar::Float(0.5));
    let expected = [truth, whole, half, old, new, old, Scalar::None];
    assert_eq!(read(file, |list| Ok(list.scalars()? == expected)), Ok(true));
}

/// Otherwise a scaler that was dumped after its model would go unnoticed.
#[test]
fn pickles_that_follow_each_other_make_a_tuple() {
    assert_eq!(numbers(&[pickle(&[b"K\x01"]), pickle(&[b"K\x02"])].concat()), Ok(vec![1.0, 2.0]));
}

#[test]
fn an_error_names_the_attribute_and_what_it_holds() {
    let file = pickle(&[b"ca\nB\n)\x81}", &text("rate"), b"c__main__\nschedule\nsb"]);
    let refusal = |name| read(&file, |it| it.attribute(name)?.number()).unwrap_err().to_string();
    assert!(refusal("rate").starts_with("'rate' holds __main__.schedule, where only a number"));
    assert!(refusal("tree_").starts_with("a.B without 'tree_'"));
}
