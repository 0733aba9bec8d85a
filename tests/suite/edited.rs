//! A model file that went through Windows or an editor scores the same.

use scoredata_tests::{Case, check_each, fixtures};

type Edit = (&'static str, fn(&str) -> Vec<u8>);

const OF_TEXT: [Edit; 6] = [
    ("CRLF", |text| text.replace('\n', "\r\n").into()),
    ("a byte-order mark", |text| format!("\u{feff}{text}").into()),
    ("UTF-16, as PowerShell's > writes it", |text| {
        let text = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        text.encode_utf16().flat_map(u16::to_le_bytes).collect()
    }),
    ("empty lines around it", |text| format!("\n\n{text}\n\n").into()),
    ("no last line end", |text| text.trim_end().into()),
    ("spaces at the ends of lines", |text| text.replace('\n', " \n").into()),
];

const OF_JSON: [Edit; 2] = [
    ("indented JSON", |text| format!("{:#}", parse(text)).replace("\n  ", "\n\t").into()),
    ("JSON on one line", |text| parse(text).to_string().into()),
];

/// As `jq` does, this respells numbers, and turns XGBoost's bare `NaN` into `null`.
fn parse(text: &str) -> serde_json::Value {
    serde_json::from_str(&text.replace("NaN", "null")).unwrap()
}

fn check(extensions: &[&str], edits: &[Edit]) {
    let has_extension =
        |case: &Case| extensions.iter().any(|it| case.fact("model_file").ends_with(it));
    let cases = fixtures().into_iter().filter(|case| !case.is_refused() && has_extension(case));
    check_each(cases, |case| {
        let text = String::from_utf8(case.model_file())?;
        let expected = case.scores_from(text.as_bytes())?;
        for (name, edit) in edits {
            if case.scores_from(&edit(&text)).map_err(|error| error.at(name))? != expected {
                Err(format!("{name}: the scores differ"))?;
            }
        }
        Ok(())
    });
}

#[test]
fn text_may_be_saved_in_another_way() {
    check(&[".java", ".json", ".txt", ".pmml"], &OF_TEXT);
}

#[test]
fn json_may_be_formatted_again() {
    check(&[".json"], &OF_JSON);
}
