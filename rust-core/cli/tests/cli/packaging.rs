//! What `sql` prints and `bundle` packs. The SQL tests run both inside Hive and Spark.

use std::fs::{self, File};
use std::io;

use zip::ZipArchive;

use crate::support::{Folder, SHOPS, assert_holds};

#[test]
fn the_query_binds_by_name_and_has_the_options_encoded() {
    let folder = Folder::with("lgb_codes_and_names");
    let features = folder.rows().header.into_iter().map(|name| format!("'{name}', `{name}`"));
    let features = features.collect::<Vec<_>>().join(",\n    ");
    let line =
        "sql model.txt --table db.order --keep id --from hdfs:///ml/ --missing 1e+3 --null null";
    let expected = format!(
        "ADD FILE hdfs:///ml/model.txt;\nADD JAR hdfs:///ml/scoredata.jar;\n\
         CREATE TEMPORARY FUNCTION scoredata AS 'scoredata.hive.ScoreDataUDF';\n\n\
         SELECT\n  `id`,\n  scoredata('model.txt?null=null&missing=1e%2B3', named_struct(\n    \
         {features}\n  )) AS `score`\nFROM `db`.`order`;\n"
    );
    assert_eq!(folder.run(line).text(), expected);
}

#[test]
fn a_levels_file_is_added_and_named_bare() {
    let folder = Folder::with("xgb17_categories");
    folder.write("names.json", folder.case.levels_file().unwrap());
    let line = "sql model.json --table t --levels ./names.json";
    let added = format!("ADD FILE {};", folder.path("names.json").display());
    assert_holds(folder.run(line).text(), &[&added, "'model.json?levels=names.json'"]);
    let transform = folder.run(&format!("{line} --transform"));
    assert_holds(
        transform.text(),
        &[
            &added,
            "CAST(`age` AS STRING)",
            "./model.json --keys 0 --levels names.json --columns age,plan,city,shop'",
        ],
    );
}

#[test]
fn a_feature_can_come_from_another_column() {
    let folder = Folder::with(SHOPS);
    folder.edit("model.txt", "feature_names=plan", "feature_names=the.plan");
    folder.run("sql model.txt --table t").says(0, &["'the.plan'", "--column"]);
    let outcome = folder.run("sql model.txt --table t --column The.Plan=pl`an");
    assert_holds(outcome.text(), &["'the.plan', `pl``an`,\n    'age', `age`"]);
    folder.run("sql model.txt --table t --column plan=x").says(2, &["the.plan, age, place, shop"]);
}

#[test]
fn a_name_that_sql_would_not_take_for_a_model_is_refused() {
    let folder = Folder::with(SHOPS);
    for name in ["shops.data", "a?b.txt"] {
        folder.write(name, folder.case.model_file());
        folder.run(&format!("sql {name} --table t")).says(2, &[name]);
        folder.run(&format!("bundle {name} -o m.jar")).says(2, &[name]);
    }
}

#[test]
fn a_bundle_holds_the_files_unchanged_and_is_reproducible() {
    let folder = Folder::with(SHOPS);
    folder.write("Köln.TXT", folder.case.model_file());
    folder.write("names.json", "{}");
    for jar in ["a.jar", "b.jar"] {
        folder
            .run(&format!("bundle Köln.TXT model.txt --default --levels names.json -o {jar}"))
            .text();
    }
    assert_eq!(fs::read(folder.path("a.jar")).unwrap(), fs::read(folder.path("b.jar")).unwrap());
    let mut jar = ZipArchive::new(File::open(folder.path("a.jar")).unwrap()).unwrap();
    assert_eq!(jar.len(), 5);
    let mut entry = |name| io::read_to_string(jar.by_name(name).unwrap()).unwrap();
    assert_eq!(entry("META-INF/scoredata/default-model"), "Köln.TXT");
    assert_eq!(entry("models/model.txt"), folder.read("model.txt"));
    assert_eq!(entry("models/names.json"), "{}");
}

#[test]
fn a_bad_model_or_a_repeated_name_gives_no_bundle() {
    let folder = Folder::with(SHOPS);
    folder.write("cut.txt", &folder.case.model_file()[..700]);
    folder.run("bundle model.txt cut.txt -o m.jar").says(1, &["cut.txt"]);
    folder.run("bundle model.txt ./model.txt -o m.jar").says(2, &["one name"]);
    assert!(!folder.path("m.jar").exists());
}

#[test]
fn features_that_names_cannot_tell_apart_are_listed_by_position() {
    let folder = Folder::with(SHOPS);
    folder.edit("model.txt", "feature_names=plan", "feature_names=AGE");
    let outcome = folder.run("sql model.txt --table t --column AGE=plan");
    assert_holds(
        outcome.says(0, &["cannot be bound by name"]).text(),
        &["bind=position',\n    `plan`"],
    );
}

#[test]
fn a_levels_file_that_cannot_be_read_is_not_packed() {
    let folder = Folder::with(SHOPS);
    folder.write("levels.json", r#"{"plan": ["a", "#);
    folder
        .run("bundle model.txt --levels levels.json -o m.jar")
        .says(1, &["levels.json", "line 1"]);
}

#[test]
fn a_name_that_a_client_would_cut_is_never_printed_bare() {
    for (name, literal) in [("a;b", r"'a\073b', `plan`"), ("a--b", r"'a-\055b', `plan`")] {
        let folder = Folder::with(SHOPS);
        folder.write("fit.R", "");
        let sound = "sql model.txt --table t";
        for line in [
            format!("{sound} --keep {name}"),
            format!("{sound} --keep {name} --transform"),
            format!("{sound}.{name}"),
            format!("sql --apply fit.R --table t --by k --columns k:int --returns {name}:int"),
        ] {
            assert!(folder.run(&line).says(1, &[name, "HQL"]).stdout.is_empty());
        }
        folder.edit("model.txt", "feature_names=plan", &format!("feature_names={name}"));
        folder.run(sound).says(1, &[name, "--column"]);
        assert_holds(folder.run(&format!("{sound} --column {name}=plan")).text(), &[literal]);
    }
}

#[test]
fn the_rules_of_a_gate_are_checked_and_packed() {
    let folder = Folder::with(SHOPS);
    let line = "bundle model.txt --rules rules.json -o m.jar";
    folder.write("rules.json", r#"{"age": {"nulls": 7}}"#);
    folder.run(line).says(1, &["rules.json", "'age'", "'nulls'"]);
    folder.write("rules.json", r#"{"age": {"nulls": 0.7}}"#);
    folder.run(line).says(0, &["packed 1 model"]);
    let jar = ZipArchive::new(File::open(folder.path("m.jar")).unwrap()).unwrap();
    assert!(jar.index_for_name("models/rules.json").is_some());
}
