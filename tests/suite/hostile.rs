//! Files that are hostile, cut short or changed at random give an error or a model, never a crash.

use std::panic::catch_unwind;

use fastrand::Rng;
use scoredata_core::internals::read_model;
use scoredata_core::{Options, Scorer, limits};
use scoredata_tests::synthetic::{self, Tree};
use scoredata_tests::{archive, check_each, exercise, fixture, fixtures, hostile};
use serde_json::{Value, json};

/// A quarter of the stack that a JVM gives a thread.
pub const SMALL_STACK: usize = 256 << 10;

const CUTS: usize = 150;
const MUTANTS: usize = 12;
const ODD_NUMBERS: [&str; 10] =
    ["0", "1", "2", "-1", "64", "65536", "4294967295", "18446744073709551615", "1e999", "NaN"];

pub fn on_stack<T: Send>(bytes: usize, work: impl FnOnce() -> T + Send) -> T {
    let thread = std::thread::Builder::new().stack_size(bytes);
    std::thread::scope(|scope| thread.spawn_scoped(scope, work).unwrap().join().unwrap())
}

#[test]
fn hostile_files_are_refused_by_their_cause() {
    for (name, words, make) in hostile::SMALL.iter().chain(scoredata_tests::hostile_r::SMALL) {
        let file = make();
        let refusal = on_stack(SMALL_STACK, || read_model(&file).err().map(|it| it.to_string()));
        assert!(refusal.as_ref().is_some_and(|it| it.contains(words)), "{name}: {refusal:?}");
    }
}

#[test]
fn a_file_past_the_size_is_refused_unread() {
    // Its pages are never touched.
    let refusal = read_model(&vec![0; limits::FILE_BYTES.most + 1]).unwrap_err().to_string();
    assert!(refusal.contains("2147483648 bytes"), "{refusal}");
}

#[test]
fn the_deepest_tree_needs_no_deep_stack() {
    for (format, write) in synthetic::WRITERS.into_iter().filter(|it| it.0 != "catboost-json") {
        let file = synthetic::deep(write, limits::DEPTH.most);
        let load = || Scorer::load(&file, &Options::default(), None).map(drop);
        assert_eq!(on_stack(SMALL_STACK, load), Ok(()), "{format}");
    }
}

/// CatBoost nests a tree's nodes, so the limit on nesting bounds their depth.
#[test]
fn the_deepest_nested_tree_needs_no_deep_stack() {
    let load = |depth| {
        let mut file: Value =
            serde_json::from_slice(&synthetic::catboost(&[Tree::chain(1)])).unwrap();
        let symmetric = file.as_object_mut().unwrap().remove("oblivious_trees").unwrap();
        let (split, leaf) = (&symmetric[0]["splits"][0], json!({"value": 1, "weight": 1}));
        let grow = |tree, _| json!({"split": split, "left": leaf, "right": tree});
        file["trees"] = json!([(0..depth).fold(leaf.clone(), grow)]);
        let file = file.to_string().into_bytes();
        on_stack(SMALL_STACK, || Scorer::load(&file, &Options::default(), None).map(drop))
    };
    assert_eq!(load(97), Ok(()));
    assert!(load(98).unwrap_err().to_string().contains("nest"));
}

/// Only what follows the trees may be lost, such as LightGBM's record of its parameters.
#[test]
fn a_file_cut_short_is_refused_or_scores_the_same() {
    let names = [
        "h2o_gbm_bernoulli_mojo",
        "h2o_gbm_bernoulli_pojo",
        "xgb_categories",
        "xgb_categories_ubj",
        "xgb15_estimator_binary",
        "cat_combinations_cbm",
        "lgb_categories",
        "lgb_ordered",
        "cat_one_hot",
        "onnx_forest_labels",
        "pmml_forest",
    ];
    check_each(names.map(fixture), |case| {
        let file = case.model_file();
        let whole = case.scores_from(&file)?;
        let spread = (0..file.len()).step_by(file.len().div_ceil(CUTS));
        for end in spread.chain(file.len() - 20..file.len()) {
            if case.scores_from(&file[..end]).is_ok_and(|scores| scores != whole) {
                Err(format!("its first {end} bytes give other scores"))?;
            }
        }
        Ok(())
    });
}

fn mutate(file: &mut Vec<u8>, random: &mut Rng) {
    let start = random.usize(..file.len());
    let end = file.len().min(start + random.usize(1..40));
    match random.u8(..6) {
        0 => file[start] ^= 1 << random.u8(..8),
        1 => file[start] = [0, 1, 0x7f, 0x80, 0xff][random.usize(..5)],
        2 => drop(file.drain(start..end)),
        3 => drop(file.splice(start..start, file[start..end].to_vec())),
        _ => {
            let start = start + file[start..].iter().take_while(|it| !it.is_ascii_digit()).count();
            let end = start + file[start..].iter().take_while(|it| it.is_ascii_digit()).count();
            file.splice(start..end, ODD_NUMBERS[random.usize(..ODD_NUMBERS.len())].bytes());
        }
    }
}

#[test]
fn no_mutant_of_a_fixture_crashes() {
    let mut random = Rng::with_seed(1);
    let (mut accepted, mut refused) = (0, 0);
    for case in fixtures().into_iter().filter(|case| !case.is_refused()) {
        // A checksum would stop any change to an archive, so one of its files is changed instead.
        let is_read = |(path, content): &archive::Entry| {
            !content.is_empty() && !path.contains("experimental/")
        };
        let unpacked = archive::unpack(&case.model_file());
        let is_archive = unpacked.is_ok();
        let entries = unpacked.unwrap_or_else(|_| vec![(String::new(), case.model_file())]);
        for turn in 0..MUTANTS {
            let mut entries: Vec<_> = entries.iter().filter(|it| is_read(it)).cloned().collect();
            let chosen = random.usize(..entries.len());
            mutate(&mut entries[chosen].1, &mut random);
            let file = if is_archive {
                archive::pack(entries, false).unwrap()
            } else {
                entries.remove(0).1
            };
            match catch_unwind(|| exercise(&file)) {
                Ok(true) => accepted += 1,
                Ok(false) => refused += 1,
                Err(_) => panic!("mutant {turn} of {} crashes", case.name),
            }
        }
    }
    assert!(accepted > 100 && refused > 100, "{accepted} accepted, {refused} refused");
}
