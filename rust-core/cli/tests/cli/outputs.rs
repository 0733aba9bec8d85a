//! No output replaces a file that the command reads, and no bundle takes in a stray one.

use std::fs::{self, File};
use std::os::unix::fs::symlink;

use crate::support::{Folder, Outcome, SHOPS};

/// The model lies in the folder `shops` too.
fn with_model_folder() -> Folder {
    let folder = Folder::with(SHOPS);
    folder.write("shops/v1/booster", folder.case.model_file());
    folder
}

#[test]
fn a_file_that_is_named_is_spared() {
    let folder = Folder::with(SHOPS);
    folder.write("levels.json", r#"{"plan": ["basic", "plus", "pro"]}"#);
    symlink("rows.tsv", folder.path("link.tsv")).unwrap();
    let (model, rows) = (folder.read("model.txt"), folder.read("rows.tsv"));
    for line in [
        "score model.txt rows.tsv -o model.txt",
        "score model.txt rows.tsv --levels levels.json -o levels.json",
        "score model.txt rows.tsv --unseen missing -o rows.tsv",
        "score model.txt rows.tsv --keep none -o link.tsv",
        "audit model.txt rows.tsv --html ./rows.tsv",
        "inspect model.txt --plot model.txt",
        "bundle model.txt -o model.txt",
    ] {
        folder.run(line).says(2, &["would replace the input"]);
    }
    let mut from_stdin =
        folder.command("score model.txt --format tsv --unseen missing -o rows.tsv");
    from_stdin.stdin(File::open(folder.path("rows.tsv")).unwrap());
    assert_eq!(from_stdin.output().unwrap().status.code(), Some(2));
    let mut appending = folder.command("score model.txt rows.tsv --unseen missing");
    appending.stdout(File::options().append(true).open(folder.path("rows.tsv")).unwrap());
    Outcome::of(appending, "").says(2, &["would replace the input"]);
    assert_eq!((folder.read("model.txt"), folder.read("rows.tsv")), (model, rows));
}

#[test]
fn a_file_of_a_models_folder_is_spared_under_any_name() {
    let folder = with_model_folder();
    folder.write("notes.md", "linked");
    symlink("../notes.md", folder.path("shops/notes.md")).unwrap();
    symlink("shops/v1", folder.path("latest")).unwrap();
    fs::hard_link(folder.path("shops/v1/booster"), folder.path("hard")).unwrap();
    for command in [
        "score shops rows.tsv --unseen missing -o",
        "audit shops rows.tsv --html",
        "compare model.txt shops --html",
        "evaluate shops rows.tsv --label y --html",
        "inspect shops --plot",
        "bundle shops -o",
    ] {
        for out in ["shops/v1/booster", "latest/booster", "hard", "notes.md"] {
            folder.run(&format!("{command} {out}")).says(2, &["would replace the input"]);
        }
    }
    assert_eq!(folder.read("shops/v1/booster"), folder.read("model.txt"));
}

#[test]
fn a_bundle_follows_a_link_out_of_the_folder_only_to_the_model() {
    for (link, target) in [("notes", "../own/key"), ("more", "../own"), ("settings", ".env")] {
        let folder = with_model_folder();
        folder.write("own/key", "not for the cluster");
        folder.write("shops/.env", "nor is this");
        symlink(target, folder.path("shops").join(link)).unwrap();
        folder.run("bundle shops -o models.jar").says(1, &[link, "remove the link"]);
        assert!(!folder.path("models.jar").exists());
        let scores = folder.run("score shops rows.tsv --keep none --unseen missing").scores();
        folder.assert_scores(&scores);
    }
    let folder = Folder::with(SHOPS);
    folder.write("shops/README", "inside");
    symlink("README", folder.path("shops/notes")).unwrap();
    symlink("../model.txt", folder.path("shops/booster")).unwrap();
    folder.run("bundle shops -o models.jar").says(0, &["1 model"]);
}
