//! Models and tables that are folders.

use std::fs;
use std::os::unix::fs::symlink;

use crate::support::{CODES, Folder, SHOPS, assert_holds};

const SCORE: &str = "score model.txt table --keep none --unseen missing";

/// The rows, each in a file of its own under a folder for its plan.
fn partitioned() -> Folder {
    let folder = Folder::with(SHOPS);
    for (position, row) in folder.rows().rows.iter().enumerate() {
        let plan = row[0].replace(r"\N", "__HIVE_DEFAULT_PARTITION__").replace(' ', "%20");
        let path = format!("table/row={position:04}/Plan={plan}");
        let text = format!("age\tplace\tshop\n{}\n", row[1..].join("\t"));
        folder.write(&format!("{path}/part-0.tsv"), text);
        folder.write(&format!("{path}/.part-0.tsv.crc"), "crc");
    }
    folder.write("table/_SUCCESS", "");
    folder
}

#[test]
fn a_folders_name_is_a_feature() {
    let folder = partitioned();
    folder.assert_scores(&folder.run(&format!("{SCORE} --empty-rows score")).scores());
}

#[test]
fn a_partitions_value_is_not_read_by_the_files_decimal_mark() {
    let folder = Folder::with(SHOPS);
    let rows = folder.rows().rows;
    for (position, row) in rows.iter().enumerate() {
        // With three decimals, it would pass for a number whose thousands are set apart.
        let age = if row[1].ends_with(".0") { format!("{}00", row[1]) } else { row[1].clone() };
        let age = age.replace(r"\N", "__HIVE_DEFAULT_PARTITION__");
        let cells = [0, 2, 3].map(|column| row[column].as_str()).join(";");
        let text = format!("id;plan;place;shop\n1;{cells}\n");
        folder.write(&format!("table/row={position:04}/age={age}/0.csv"), text);
    }
    folder.assert_scores(&folder.run(&format!("{SCORE} --decimal comma")).scores());
}

#[test]
fn a_partitions_value_is_kept_whole_or_refused() {
    let folder = Folder::with(CODES);
    folder.write("csv/note=a%09b%0A%2C/0.csv", "code,id\n0,1\n");
    let kept = folder.run("score model.txt csv");
    assert_eq!(kept.text(), "code,id,note,score\n0,1,\"a\tb\n,\",7.0\n");
    for (table, value) in ["a%09b", "a%0Db", "%5CN", "K%F6ln"].into_iter().enumerate() {
        folder.write(&format!("{table}/note={value}/0.tsv"), "code\tid\n0\t1\n");
        folder.run(&format!("score model.txt {table}")).says(1, &[value]);
    }
}

#[test]
fn a_table_that_keeps_a_log_is_refused_by_any_way_in() {
    for (mark, part, name) in [
        ("_delta_log/0.json", "d=1", "Delta"),
        (".hoodie/hoodie.properties", "2026/01", "Hudi"),
        ("metadata/v2.gz.metadata.json", "data/d=1", "Iceberg"),
        ("schema/schema-0", "bucket-0", "Paimon"),
        ("_spark_metadata/0", "d=1", "Spark stream"),
        ("base_0012346/0", "delta_0012345_0012345_0000", "transactional"),
        ("d=1/delete_delta_1234567_1234567/0", "d=1", "transactional"),
    ] {
        let folder = Folder::with(CODES);
        let file = format!("table/{part}/000000_0");
        folder.write(&file, "code\n0\n");
        folder.write(&format!("table/{mark}"), "code\n0\n");
        symlink(format!("table/{part}"), folder.path("link")).unwrap();
        for input in ["table", &format!("table/{part}"), &file, "link"] {
            folder.run(&format!("score model.txt {input}")).says(1, &[name, "export it"]);
        }
        folder.run("audit model.txt link").says(1, &[name]);
    }
}

#[test]
fn files_that_are_no_part_of_the_table_are_not_scored() {
    let folder = Folder::with(CODES);
    for file in ["d=1/a", "d=1/b._COPYING_", "d=1/_x=1", ".d=1.bak/a", "_d=0/a", "_temporary/0/a"] {
        folder.write(&format!("table/{file}"), "code\n0\n");
    }
    for inputs in ["table", "table/_temporary table/d=1/a table/d=1/b._COPYING_"] {
        assert_eq!(folder.run(&format!("score model.txt {inputs} --keep none")).scores(), [7.0]);
    }
    folder.write("table/d=1/a.bak", "code\n0\n");
    folder.run("score model.txt table").says(1, &["a.bak", "backup"]);
    folder.write("own/_day=1/a", "code\n0\n");
    assert_eq!(folder.run("score model.txt own").text(), "code,_day,score\n0,1,7.0\n");
}

#[test]
fn rows_are_summed_up_alike_in_one_file_and_in_many() {
    let folder = Folder::with(SHOPS);
    let rows = folder.rows();
    for (part, row) in rows.rows.iter().enumerate() {
        let text = format!("{}\n{}\n", rows.header.join("\t"), row.join("\t"));
        folder.write(&format!("table/{part:02}.tsv"), text);
    }
    for command in ["audit model.txt", "compare model.txt model.txt"] {
        let [one, many] = ["rows.tsv", "table"]
            .map(|input| folder.run(&format!("{command} {input} --json --threads 3")));
        assert_eq!(one.text(), many.text());
    }
}

#[test]
fn a_files_name_cannot_steer_a_terminal_or_forge_a_line() {
    let (folder, name) = (Folder::with(CODES), "\x1b[31m\u{9b}\u{202e}\nreporter:counter");
    folder.write(&format!("table/{name}"), "A title\ncode\nbad\n");
    for line in ["score model.txt table", &format!("inspect {name}"), &format!("score --{name}")] {
        let stderr = folder.run(line).stderr;
        assert_holds(&stderr, &[r"\u{1b}[31m\u{9b}\u{202e}\nreporter:counter"]);
        assert!(stderr.is_ascii() && stderr.lines().all(|it| it.starts_with("scoredata: ")));
    }
}

#[test]
fn a_models_folder_scores_and_is_bundled_as_a_zip() {
    let folder = Folder::with(SHOPS);
    fs::create_dir_all(folder.path("shops/v1")).unwrap();
    fs::rename(folder.path("model.txt"), folder.path("shops/v1/booster")).unwrap();
    folder.write("shops/requirements.txt", "lightgbm");
    folder.assert_scores(&folder.run("score shops rows.tsv --keep none --unseen missing").scores());
    folder.run("bundle shops -o models.jar").says(0, &["1 model"]);
    let jar = scoredata_tests::archive::unpack(&fs::read(folder.path("models.jar")).unwrap());
    assert!(jar.unwrap().iter().any(|(path, _)| path == "models/shops.zip"));
    folder.run("sql shops --table t").says(2, &["zip"]);
}
