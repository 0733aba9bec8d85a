//! Files as people save them give the clean file's scores, or a message that names the cause.

use csv::QuoteStyle;
use scoredata_tests::Table;
use unicode_normalization::UnicodeNormalization;

use crate::support::{Folder, Outcome, SHOPS, assert_close, compare, csv, gzipped, with_ids};

const SCORE: &str = "score model.txt --keep none --unseen missing";
const HEADER: &str = "plan,age,place,shop\n";

fn commas(table: &Table) -> String {
    csv(table, b',', QuoteStyle::Necessary)
}

fn map_cells(table: &Table, change: impl Fn(&str) -> String) -> Table {
    let rows = table.rows.iter().map(|row| row.iter().map(|cell| change(cell)).collect());
    Table { header: table.header.clone(), rows: rows.collect() }
}

fn respell_shops(table: &Table, change: fn(&str) -> String) -> Table {
    let mut table = table.clone();
    let shops = table.rows.iter_mut().map(|row| &mut row[4]).filter(|shop| *shop != Table::NULL);
    shops.for_each(|shop| *shop = change(shop));
    table
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

fn variants(table: &Table) -> Vec<(&'static str, Vec<u8>)> {
    let clean = commas(table);
    let (header, body) = clean.split_once('\n').unwrap();
    let quoted = |separator| csv(table, separator, QuoteStyle::Always);
    let decimal_commas = map_cells(table, |cell| cell.replace('.', ","));
    let spelled = |word: &'static str| commas(&map_cells(table, |cell| cell.replace(r"\N", word)));
    let mut reversed = table.clone();
    reversed.rows.iter_mut().chain([&mut reversed.header]).for_each(|row| row.reverse());
    let texts = [
        ("clean", clean.clone()),
        ("every field quoted", quoted(b',')),
        ("semicolons", quoted(b';')),
        ("bars", quoted(b'|')),
        ("tabs with quoting", quoted(b'\t')),
        ("decimal commas", csv(&decimal_commas, b';', QuoteStyle::Necessary)),
        ("a space after each comma", quoted(b',').replace("\",\"", "\", \"")),
        ("padded values", commas(&map_cells(table, |cell| format!(" {cell}\u{20}")))),
        ("a byte-order mark", format!("\u{feff}{clean}")),
        ("CRLF", clean.replace('\n', "\r\n")),
        ("CR", clean.replace('\n', "\r")),
        ("no last line end", clean.trim_end().into()),
        (
            "header case and spacing",
            format!("{}\n{body}", header.to_uppercase().replace(',', " , ")),
        ),
        ("a title", format!("Shops by plan, 2024\n,,,,\n\n{clean}")),
        ("Excel's hint", format!("sep=;\n{}", quoted(b';'))),
        ("empty rows", clean.replacen('\n', "\n\n  \n,,,,\n", 3) + ",,,,\n\n"),
        ("an unnamed index", clean.replacen("id", "", 1)),
        ("a trailing separator", clean.replace('\n', ",\n")),
        ("another column order", commas(&reversed)),
        ("accents apart", clean.nfd().collect()),
        ("NA", spelled("NA")),
        ("NaN", spelled("NaN")),
        ("NULL", spelled("NULL")),
        ("N/A", spelled("N/A")),
        ("Excel's #N/A", spelled("#N/A")),
        ("a title with quotes", format!("\"Shops\" by plan\n{clean}")),
        (
            "joined files",
            clean.replacen("\n3,", &format!("\n\u{feff}{}\n3,", header.to_uppercase()), 1),
        ),
        ("a padded header", format!("{header},,\n{body}")),
        ("padded rows", format!("{header}\n{}", body.replace('\n', ",,\n"))),
        ("codes with a point", commas(&respell_shops(table, |shop| format!("{shop}.0")))),
        ("codes filled with zeros", commas(&respell_shops(table, |shop| format!("{shop:0>5}")))),
        ("backslash N", spelled("\0").replace('\0', r"\N")),
    ];
    let binaries = [
        ("UTF-16LE", utf16(&format!("\u{feff}{}", quoted(b'\t')), u16::to_le_bytes)),
        ("UTF-16BE", utf16(&format!("\u{feff}{clean}"), u16::to_be_bytes)),
        ("gzip", gzipped(&clean)),
        ("joined gzip", [gzipped(format!("{header}\n")), gzipped(body)].concat()),
    ];
    texts.map(|(name, text)| (name, text.into_bytes())).into_iter().chain(binaries).collect()
}

#[test]
fn variants_give_the_trainers_scores_and_the_same_counts() {
    let folder = Folder::with(SHOPS);
    let summary = folder.run(&format!("{SCORE} rows.tsv")).stderr;
    assert!(summary.contains("missing values") && summary.contains("unseen levels"), "{summary}");
    for (name, content) in variants(&with_ids(folder.rows())) {
        let outcome = folder.pipe(SCORE, content);
        assert!(outcome.stderr.ends_with(&summary), "{name}: {}", outcome.stderr);
        assert_eq!(compare(&outcome.scores(), &folder.expected("score"), 1e-12), Ok(()), "{name}");
    }
}

#[test]
fn a_word_for_missing_that_is_a_level_is_that_level() {
    let folder = Folder::with(SHOPS);
    folder.edit("model.txt", "\"plus\"", "\"NA\"");
    folder.edit("rows.tsv", "plus", "NA");
    folder.assert_scores(&folder.run(&format!("{SCORE} rows.tsv")).scores());
    folder.assert_scores(&folder.pipe(SCORE, commas(&with_ids(folder.rows()))).scores());
}

#[test]
fn the_output_has_the_inputs_separator_and_decimal_mark() {
    let input = "plan;age;place;shop\r\nbasic;52,0;\"Cork\";319\r\n";
    let outcome = Folder::with(SHOPS).pipe("score model.txt", input);
    assert!(
        outcome.text().starts_with("plan;age;place;shop;score\nbasic;52,0;Cork;319;0,208503136")
    );
}

/// Scores two rows of `lgb_regression`, whose incomes and balances are written as given.
fn amounts(flags: &str, separator: &str, rows: [[&str; 4]; 2]) -> Outcome {
    let lines = [["age", "income", "balance", "ratio"], rows[0], rows[1]];
    let text = lines.map(|line| line.join(separator) + "\n").concat();
    Folder::with("lgb_regression").pipe(&format!("score model.txt --keep none{flags}"), text)
}

#[test]
fn thousands_are_read_where_the_decimal_mark_is_known() {
    let expected = &Folder::with("lgb_regression").expected("score")[..2];
    let german =
        [["52", "25.789,96", "-1.395,2", "0,937"], ["54", "13 769,35", "1.090,5", "0,8218"]];
    assert_close(&amounts("", ";", german).scores(), expected, 1e-12);
    let english = [["52", "25,789.96", "-1,395.2", ".937"], ["54", "13,769.35", "1090.5", ".8218"]];
    assert_close(&amounts("", "\t", english).scores(), expected, 1e-12);
}

#[test]
fn a_mark_that_could_be_either_is_not_guessed() {
    let rows = |income| [["52", income, "0", "1"], ["54", "13769", "0", "1"]];
    let words = ["line 2, column 2", "'25.789'", "--decimal comma"];
    for separator in [";", "\t", "|"] {
        amounts("", separator, rows("25.789")).says(1, &words);
    }
    // Nor is it settled by numbers that contradict each other, or the separator.
    let beside = |ratios: [&'static str; 2]| {
        [["52", "25.789", "0", ratios[0]], ["54", "13769", "0", ratios[1]]]
    };
    amounts("", ";", beside(["0,5", "0.5"])).says(1, &words);
    amounts("", ",", beside(["\"0,5\"", "1"])).says(1, &words);
    let stray = [["52", "25789.5", "0.5", "1"], ["54", "13769,5", "0", "1"]];
    amounts(" --invalid missing", ";", stray).says(1, &["'13769,5'", "another decimal mark"]);
    amounts("", ",", rows("\"25,789\"")).says(1, &["'25,789'", "--decimal point"]);
    let (thousands, fraction) = (amounts("", ",", rows("25789")), amounts("", ",", rows("25.789")));
    assert_eq!(amounts(" --decimal comma", ";", rows("25.789")).scores(), thousands.scores());
    assert_eq!(amounts(" --decimal point", ";", rows("25.789")).scores(), fraction.scores());
    assert_ne!(thousands.scores(), fraction.scores());
}

#[test]
fn another_encoding_is_named_not_scored_as_unseen() {
    let folder = Folder::with(SHOPS);
    let latin = [HEADER.as_bytes(), b"pro,72,Krak\xf3w,293\n"].concat();
    folder.pipe(SCORE, &latin).says(1, &["line 2, column 3", "--encoding windows-1252"]);
    let outcome = folder.pipe("score model.txt --encoding windows-1252", &latin);
    assert_eq!(
        outcome.text(),
        folder.pipe("score model.txt", HEADER.to_owned() + "pro,72,Kraków,293").text()
    );
    folder.pipe(SCORE, utf16(HEADER, u16::to_le_bytes)).says(1, &["not UTF-8", "--encoding"]);
}

#[test]
fn an_empty_row_never_shifts_bare_scores() {
    let folder = Folder::with(SHOPS);
    let file = commas(&folder.rows());
    assert!(file.contains("\n,,,\n"), "one row has only NULLs");
    folder.pipe(SCORE, &file).says(1, &["the row is empty", "--empty-rows score"]);
    folder.assert_scores(&folder.pipe(&format!("{SCORE} --empty-rows score"), &file).scores());
    let keeping_all = "score model.txt --unseen missing";
    folder.pipe(keeping_all, &file).says(1, &["the row is empty"]);
    let skipped = folder.pipe(&format!("{keeping_all} --empty-rows skip"), &file);
    skipped.says(0, &["skipped 1 empty row"]);
    assert_eq!(skipped.text().lines().count(), file.lines().count() - 1);
}

#[test]
fn malformed_files_get_their_cause() {
    let folder = Folder::with(SHOPS);
    let row = "pro,72,Cork,293\n";
    for (text, words) in [
        (String::new(), &["stdin", "empty"][..]),
        (row.repeat(3), &["no header", "--no-header", "plan, age, place, shop"]),
        ("plan,age,town,shop\n".into(), &["no column is named 'place'"]),
        ("plan,age,place,shop,AGE\n".into(), &["two columns", "'AGE'"]),
        (format!("{HEADER}{row}pro,72,5,Cork,293\n"), &["line 3", "5 fields", "header has 4"]),
        (format!("{HEADER}pro,72\n"), &["line 2", "2 fields"]),
        (format!("{HEADER}pro,72,Cork,\"293\n{row}"), &["line 2", "never closes"]),
        (format!("{HEADER}pro,72,\"Big\" Al,293\n"), &["line 2", "after its closing quote"]),
        (format!("{HEADER}\"pro,72,Cork,293\n27\" x,72,Cork,293\n"), &["line 2", "closing quote"]),
        (format!("{HEADER}\"pro,72,Cork,293\n27\",72,Cork,293\n"), &["line 2", "whole rows"]),
        (format!("{HEADER}pro,72,5,Cork,\n"), &["line 2", "5 fields"]),
        ("ORC\0\0\x0a".into(), &["ORC file is damaged"]),
        ("ARROW1\0\0".into(), &["an Arrow or Feather file"]),
        (format!("{HEADER}{}", "x".repeat(17 << 20)), &["line 2", "longer than 16 MB"]),
        ("PK\x03\x04".into(), &["Excel workbook"]),
    ] {
        folder.pipe(SCORE, text).says(1, words);
    }
    let whole = gzipped(HEADER.to_owned() + &row.repeat(9));
    folder.pipe(SCORE, &whole[..whole.len() - 9]).says(1, &["cannot read"]);
}

#[test]
fn a_last_row_of_totals_is_scored_only_on_request() {
    let folder = Folder::with(SHOPS);
    let row = "1,pro,72,Cork,293\n";
    // The second count puts it at the end of a full batch.
    for rows in [1, 4095] {
        let text = format!("id,{HEADER}{}Total,,72,,\n,,,,\n", row.repeat(rows));
        folder.pipe(SCORE, &text).says(1, &[&format!("line {}", rows + 2), "--total-row skip"]);
        let count =
            |action| folder.pipe(&format!("{SCORE} --total-row {action}"), &text).scores().len();
        assert_eq!([count("skip"), count("score")], [rows, rows + 1]);
        assert_eq!(folder.pipe(SCORE, text + row).scores().len(), rows + 2);
    }
    folder.edit("model.txt", "\"plus\"", "\"Total\"");
    assert_eq!(folder.pipe(SCORE, format!("{HEADER}Total,72,Cork,293\n")).scores().len(), 1);
}

#[test]
fn columns_without_a_header_can_be_named() {
    let folder = Folder::with(SHOPS);
    let file = commas(&with_ids(folder.rows()));
    let line = format!("{SCORE} --columns id,plan,age,place,shop");
    folder.assert_scores(&folder.pipe(&line, file.split_once('\n').unwrap().1).scores());
    folder.assert_scores(&folder.pipe(&line, &file).scores());
    folder.pipe(&line, file.replacen("place", "town", 1)).says(1, &["no column is named 'place'"]);
}

#[test]
fn a_cleaned_file_holds_each_value_as_sql_takes_it() {
    let folder = Folder::with(SHOPS);
    let text = "Note;plan;age;place;shop\n\" a\tb\\ \"; pro ;1.234,5;NA;293,0\n;gold;x;Cork;\n";
    let expected = "Note\tplan\tage\tplace\tshop\n\
                    a\\tb\\\\\tpro\t1234.5\t\\\\N\t293\n\\\\N\tgold\tx\tCork\t\\\\N\n";
    assert_eq!(folder.pipe("clean model.txt -", text).text(), expected);
    assert_eq!(folder.pipe("clean model.txt -", "").text(), HEADER.replace(',', "\t"));
}

#[test]
fn columns_bind_by_position_on_request() {
    let folder = Folder::with(SHOPS);
    let body = folder.read("rows.tsv").split_once('\n').unwrap().1.to_owned();
    let run = |flags: &str, text: &str| folder.pipe(&format!("{SCORE} --format tsv {flags}"), text);
    folder.assert_scores(&run("--no-header", &body).scores());
    folder.assert_scores(&run("--bind position", &format!("a\tb\tc\td\n{body}")).scores());
    run("--bind position", &body).says(1, &["first line holds values", "--no-header"]);
    run("--no-header", "pro\t72\n").says(1, &["line 1", "2 fields", "the columns are 4"]);
}
