//! The stored format of `scoredata.export`. The fixtures hold its scores to the live pipelines.

use std::panic::catch_unwind;

use fastrand::Rng;
use scoredata_core::internals::read_model;
use scoredata_core::{Options, Scorer, Value, limits};
use scoredata_tests::{Table, archive, fixture, score_of};
use serde_json::{Value as Json, json};

const FROZEN: &str = "export_version_1";

/// The frozen sample, with a change to its manifest.
fn edited(change: impl FnOnce(&mut Json)) -> Vec<u8> {
    let mut entries = archive::unpack(&fixture(FROZEN).model_file()).unwrap();
    let mut manifest = serde_json::from_slice(&entries[0].1).unwrap();
    change(&mut manifest);
    entries[0].1 = manifest.to_string().into_bytes();
    archive::pack(entries, false).unwrap()
}

/// A file of one column of text, which is node 0, and whose score is the length of the last node.
fn of_text(nodes: impl IntoIterator<Item = Json>) -> Vec<u8> {
    let mut nodes =
        Vec::from_iter([json!({"op": "input", "numbers": ["0"]})].into_iter().chain(nodes));
    for op in ["length", "regression"] {
        nodes.push(json!({"op": op, "of": [nodes.len() - 1]}));
    }
    edited(|it| (it["columns"], it["nodes"]) = (json!([["note", "text"]]), nodes.into()))
}

fn refusal(file: &[u8]) -> String {
    Scorer::load(file, &Options::default(), None).unwrap_err().to_string()
}

/// The test of the fixtures' scores would not notice if the sample were made again.
#[test]
fn the_frozen_sample_is_the_one_that_version_1_wrote() {
    let model = read_model(&fixture(FROZEN).model_file()).unwrap();
    assert_eq!(
        model.fingerprint(),
        "6e0a1bb7dc62c6cb714e8bd51fee74ab6a0149958a668e4f21b76e9892f230da"
    );
}

#[test]
fn what_a_later_release_may_add_is_refused() {
    let later = edited(|it| *it = json!({"version": 2, "nodes": "of another shape"}));
    assert!(refusal(&later).contains("version 2 of the format"));
    assert!(refusal(&edited(|it| it["scale"] = 2.into())).contains("unknown field"));
    assert!(refusal(&edited(|it| it["options"] = json!([["prepare", "a"]]))).contains("'prepare'"));
    assert!(refusal(&of_text([json!({"op": "reverse", "of": [0]})])).contains("'reverse'"));
    let setting = json!({"op": "lower", "of": [0], "texts": ["turkish"]});
    assert!(refusal(&of_text([setting])).contains("'lower' in this form"));
}

#[test]
fn a_node_that_does_not_fit_is_refused() {
    for node in [
        json!({"op": "lower", "of": [1]}),
        json!({"op": "sqrt", "of": [0]}),
        json!({"op": "input", "numbers": ["1"]}),
        json!({"op": "number", "numbers": ["one"]}),
        json!({"op": "column", "of": [0], "texts": ["note", "float64"]}),
    ] {
        assert!(refusal(&of_text([node.clone()])).contains("damaged"), "{node}");
    }
}

#[test]
fn texts_cannot_take_memory_without_bound() {
    let doubled = |count| of_text((0..count).map(|at| json!({"op": "join", "of": [at, at]})));
    let length = |count| {
        let scorer = Scorer::load(&doubled(count), &Options::default(), None).unwrap();
        score_of(&scorer, [Value::Text(b"ab")]).map_err(|error| error.to_string())
    };
    assert_eq!(length(10), Ok(Some(2048.0)));
    assert!(length(60).unwrap_err().contains("more than 16 KB"));
    assert!(refusal(&doubled(limits::TRACED_TEXTS.most + 1)).contains("operations on text"));
    let pattern = json!({"op": "extract", "of": [0], "numbers": ["0"], "texts": ["a"]});
    assert!(refusal(&of_text(vec![pattern; 600])).contains("too large"));
}

/// Whether a changed copy of the frozen sample is accepted. It then scores the sample's first rows.
fn score(file: &[u8]) -> bool {
    let Ok(scorer) = Scorer::load(file, &Options::default(), None) else { return false };
    for row in &fixture(FROZEN).table("rows.tsv").unwrap().rows[..8] {
        score_of(&scorer, row.iter().map(|it| Table::value(it))).ok();
    }
    true
}

#[test]
fn no_change_to_a_node_crashes() {
    let (mut random, mut accepted) = (Rng::with_seed(1), 0);
    for turn in 0..80 {
        let file = edited(|manifest| {
            let nodes = manifest["nodes"].as_array_mut().unwrap();
            let at = random.usize(1..nodes.len());
            let (other, node) = (nodes[random.usize(..nodes.len())].clone(), &mut nodes[at]);
            let odd = ["nan", "-inf", "-1", "1e300", "0.5"][random.usize(..5)];
            match (random.u8(..3), node["of"].is_array(), node["numbers"].is_array()) {
                (0, true, _) => node["of"][0] = random.usize(..at).into(),
                (0 | 1, _, true) => node["numbers"][0] = odd.into(),
                _ => node["op"] = other["op"].clone(),
            }
        });
        let outcome = catch_unwind(|| score(&file));
        accepted += usize::from(outcome.unwrap_or_else(|_| panic!("change {turn} crashes")));
    }
    assert!((10..75).contains(&accepted), "{accepted} were accepted");
}
