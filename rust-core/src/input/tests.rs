use super::Value::{Bool, Date, Decimal, Double, Field, Float, Int, Null, Padded, Text, Timestamp};
use super::*;
use crate::error::Result;
use crate::model::{Feature, FeatureKind, Precision, Schema};
use crate::options::Options;

fn levels(names: &[&str]) -> FeatureKind {
    FeatureKind::Levels(names.iter().map(|&name| name.into()).collect())
}

fn schema(kind: FeatureKind) -> Schema {
    Schema::new(vec![Feature::new("job", kind)], Precision::Single)
}

fn encoder(kind: FeatureKind, query: &str) -> Encoder {
    Encoder::new(&schema(kind), &Options::parse(query).unwrap(), None).unwrap()
}

fn with_names(kind: FeatureKind, file: &str) -> Result<Encoder> {
    Encoder::new(&schema(kind), &Options::default(), Some(file.as_bytes()))
}

#[track_caller]
fn check(encoder: &Encoder, cases: &[(Value<'_>, Result<f64, Flaw>)]) {
    for &(value, expected) in cases {
        assert_eq!(encoder.convert(0, value), expected, "{}", value.to_text());
    }
}

fn complaint(encoder: &Encoder, value: Value<'_>) -> String {
    encoder.encode_row([value], &mut encoder.row()).unwrap_err().error.to_string()
}

#[test]
fn a_numeric_feature_takes_every_spelling_of_a_number() {
    check(
        &encoder(FeatureKind::Numeric, ""),
        &[
            (Int(-7), Ok(-7.0)),
            (Float(0.5), Ok(0.5)),
            (Decimal(b"-12.50"), Ok(-12.5)),
            (Text(b" 1e3 "), Ok(1000.0)),
            (Text(b"-Infinity"), Ok(f64::NEG_INFINITY)),
            (Bool(true), Ok(1.0)),
            (Field(b"FALSE"), Ok(0.0)),
            (Null, Err(Flaw::Null)),
            (Text(b""), Err(Flaw::Null)),
            (Double(f64::NAN), Err(Flaw::Null)),
            (Text(b"1,5"), Err(Flaw::Invalid)),
            (Text(b"12 kg"), Err(Flaw::Invalid)),
            (Date(1), Err(Flaw::Invalid)),
        ],
    );
}

#[test]
fn times_become_epoch_milliseconds_only_where_the_trainer_says_so() {
    let schema = Schema { takes_times: true, ..schema(FeatureKind::Numeric) };
    check(
        &Encoder::new(&schema, &Options::default(), None).unwrap(),
        &[
            (Date(-1), Ok(-86_400_000.0)),
            (Timestamp { seconds: -1, nanos: 250_000_000 }, Ok(-750.0)),
            (Field(b"1970-01-02 00:00:01.5"), Ok(86_401_500.0)),
            (Field(b"1970-01-01T01:00:00+01:00"), Ok(0.0)),
        ],
    );
    let refusal = encoder(FeatureKind::Numeric, "").check_type(0, &ColumnType::Date);
    assert!(refusal.unwrap_err().to_string().contains("cannot take the type date"));
}

#[test]
fn a_value_names_a_level_and_never_a_position() {
    check(
        &encoder(levels(&["07", "7590", "0.1", "TRUE", "2020-02-29", "clerk"]), ""),
        &[
            (Int(7), Ok(0.0)),
            (Double(7590.0), Ok(1.0)),
            (Decimal(b"7590.00"), Ok(1.0)),
            (Float(0.1), Ok(2.0)),
            (Bool(true), Ok(3.0)),
            (Date(18_321), Ok(4.0)),
            (Text(b"\"clerk\""), Ok(5.0)),
            (Int(1), Err(Flaw::Unseen)),
            (Text(b"7"), Err(Flaw::Unseen)),
            (Text(b"Clerk"), Err(Flaw::Unseen)),
            (Text(b""), Err(Flaw::Null)),
        ],
    );
    check(&encoder(levels(&["a", ""]), ""), &[(Text(b""), Ok(1.0))]);
}

#[test]
fn long_identifiers_that_round_to_one_double_stay_apart() {
    let encoder = encoder(levels(&["9007199254740992", "9007199254740993"]), "");
    check(&encoder, &[(Int(9_007_199_254_740_993), Ok(1.0))]);
}

#[test]
fn loose_matching_takes_other_spellings_where_one_level_fits() {
    let encoder =
        encoder(levels(&["clerk", "7", "us", "US", "1", "01"]), "match=loose&unseen=null");
    check(
        &encoder,
        &[
            (Text(b" CLERK "), Ok(0.0)),
            (Text(b"07.0"), Ok(1.0)),
            (Text(b"US"), Ok(3.0)),
            (Text(b"Us"), Err(Flaw::Ambiguous)),
        ],
    );
    assert!(complaint(&encoder, Int(1)).contains("it fits both '1' and '01'"));
}

#[test]
fn the_marker_for_missing_is_compared_in_the_trainers_precision() {
    check(
        &encoder(FeatureKind::Numeric, "missing=-999.9"),
        &[(Float(-999.9), Err(Flaw::Null)), (Text(b"-999.9"), Err(Flaw::Null)), (Int(9), Ok(9.0))],
    );
}

#[test]
fn each_policy_applies_to_its_own_flaw() {
    let encoder = encoder(levels(&["a"]), "unseen=missing&null=null");
    let mut row = encoder.row();
    encoder.encode_row([Null], &mut row).unwrap();
    assert!(row.is_null());
    encoder.encode_row([Text(b"b")], &mut row).unwrap();
    assert!(!row.is_null() && row.values()[0].is_nan());
    assert_eq!(row.flags(), RowFlags { unseen: true, ..RowFlags::default() });
}

#[test]
fn a_message_names_the_feature_the_value_and_the_remedy() {
    let encoder = encoder(levels(&["private", "federal"]), "");
    assert_eq!(
        complaint(&encoder, Text(b"privat")),
        "feature 'job' has the unseen level 'privat' (did you mean 'private'?); use unseen=missing \
         to score it as missing, or unseen=null for NULL"
    );
    assert!(complaint(&encoder, Text(b"Federal")).contains("match=loose accepts it"));
    assert!(complaint(&encoder, Text(b"\"JOB\"")).contains("a header line"));
}

#[test]
fn raw_codes_are_truncated() {
    check(
        &encoder(FeatureKind::Codes { count: 5 }, ""),
        &[(Double(2.9), Ok(2.0)), (Double(-0.5), Ok(0.0)), (Int(-1), Ok(5.0)), (Int(99), Ok(5.0))],
    );
}

#[test]
fn lost_level_names_are_never_guessed() {
    let unnamed = || FeatureKind::Unnamed { count: 2, count_is_exact: true, alike_from: 2 };
    let refusal = Encoder::new(&schema(unnamed()), &Options::default(), None).unwrap_err();
    assert!(refusal.to_string().contains("levels=FILE.json"));
    check(&encoder(unnamed(), "levels=codes"), &[(Int(1), Ok(1.0)), (Int(2), Err(Flaw::Unseen))]);
    let named = with_names(unnamed(), "\u{feff}{\"JOB\": [1, \"x\"]}").unwrap();
    check(&named, &[(Int(1), Ok(0.0)), (Text(b"x"), Ok(1.0))]);
}

#[test]
fn a_levels_file_that_contradicts_the_model_is_refused() {
    for (file, cause) in [
        (r#"{"job": ["a"]}"#, "has 1 levels, but the model has 2"),
        (r#"{"job": ["a", "a"]}"#, "repeats 'a'"),
        (r#"{"job": ["b", "a"]}"#, "in another place"),
        (r#"{"job": [null, "b"]}"#, "other than names"),
        (r#"{"job": "private"}"#, "must be a list of levels"),
        (r#"{"job": ["a", "b"], "job": ["b", "a"]}"#, "in another place"),
        (r#"{"job": ["a", "b"], "JOB": ["a", "b"]}"#, "given twice"),
        (r#"["private"]"#, "at line 1"),
    ] {
        let message = with_names(levels(&["a", "b"]), file).unwrap_err().to_string();
        assert!(message.contains(cause) && !message.contains("private"), "{message}");
    }
}

#[test]
fn a_levels_file_for_another_model_is_refused_where_codes_would_be_taken() {
    let codes = || FeatureKind::Codes { count: 2 };
    for (file, cause) in [("{}", "names no feature"), (r#"{"jbo": [7, 8]}"#, "names 'jbo'")] {
        assert!(with_names(codes(), file).unwrap_err().to_string().contains(cause));
    }
    let with_spare = with_names(codes(), r#"{"job": [7, 8], "spare": [1]}"#).unwrap();
    check(&with_spare, &[(Int(8), Ok(1.0))]);
}

#[test]
fn a_levels_file_may_give_each_level_its_code_and_be_utf_16() {
    let file = "\u{feff}{\"job\": {\"b\": 1, \"a\": 2, \"nan\": 0}}";
    let file: Vec<u8> = file.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let schema = schema(FeatureKind::Codes { count: 3 });
    let encoder = Encoder::new(&schema, &Options::default(), Some(&file)).unwrap();
    check(&encoder, &[(Text(b"a"), Ok(2.0)), (Text(b"b"), Ok(1.0))]);
    assert_eq!(encoded(&encoder, Null), 0.0);
}

fn encoded(encoder: &Encoder, value: Value<'_>) -> f64 {
    let mut row = encoder.row();
    encoder.encode_row([value], &mut row).unwrap();
    row.values()[0]
}

#[test]
fn null_takes_the_level_nan_unless_an_option_says_otherwise() {
    let with_nan = |query| encoder(levels(&["a", "nan"]), query);
    for value in [Null, Double(f64::NAN), Text(b"")] {
        assert_eq!(encoded(&with_nan(""), value), 1.0);
        assert!(encoded(&with_nan("null=missing"), value).is_nan());
    }
    assert!(encoded(&with_nan("unseen=missing"), Text(b"b")).is_nan());
}

#[test]
fn padding_is_dropped_where_it_makes_a_level() {
    let padded = |query| encoder(levels(&["a", "b ", "b"]), query);
    let cases = [(Padded(b"a  "), Ok(0.0)), (Padded(b"b "), Ok(1.0)), (Padded(b"b  "), Ok(2.0))];
    check(&padded("unseen=missing"), &cases);
    check(&padded("unseen=missing"), &[(Text(b"a "), Err(Flaw::Unseen))]);
    check(&padded(""), &[(Field(b"a "), Ok(0.0)), (Text(b"  "), Err(Flaw::Null))]);
}

#[test]
fn text_is_not_tidied_for_a_pipeline_that_has_a_rule_for_unknown_levels() {
    let mut schema = schema(levels(&["a", "b"]));
    (schema.features[0].takes_unseen, schema.features[0].unseen_apart) = (true, true);
    let under = |query| Encoder::new(&schema, &Options::parse(query).unwrap(), None).unwrap();
    for value in [Text(b"b "), Text(b"\"b\""), Field(b"b "), Field(b"\"b\"")] {
        assert!(complaint(&under(""), value).contains("did you mean 'b'?"));
        assert_eq!(encoded(&under("match=loose"), value), 1.0);
        assert_eq!(encoded(&under("unseen=missing"), value), 2.0);
    }
    assert_eq!(encoded(&under(""), Padded(b"b ")), 1.0);
}

#[test]
fn a_level_that_may_be_padded_is_never_an_unknown_one() {
    for kind in [levels(&["a"]), hashed(&["a"])] {
        let mut options = Options::parse("unseen=missing").unwrap();
        options.doubts_padding = true;
        let encoder = Encoder::new(&schema(kind), &options, None).unwrap();
        assert!(complaint(&encoder, Text(b"a  ")).contains("rtrim(column)"));
        encoder.encode_row([Text(b"z  ")], &mut encoder.row()).unwrap();
    }
}

#[test]
fn a_float_finds_the_level_that_pandas_widened() {
    check(&encoder(levels(&["7", "0.10000000149011612"]), ""), &[(Float(0.1), Ok(1.0))]);
}

fn hashed(known: &[&str]) -> FeatureKind {
    let mut known: Vec<u32> = known.iter().map(|name| crc32fast::hash(name.as_bytes())).collect();
    known.sort_unstable();
    FeatureKind::Hashed { hash: crc32fast::hash, known }
}

fn hash_of(text: &str) -> Result<f64, Flaw> {
    Ok(crc32fast::hash(text.as_bytes()).into())
}

#[test]
fn a_hashed_number_takes_the_spelling_that_training_used() {
    check(
        &encoder(hashed(&["007", "True", "3", "3.0", "0"]), ""),
        &[
            (Int(7), hash_of("007")),
            (Bool(true), hash_of("True")),
            (Field(b"false"), hash_of("0")),
            (Int(8), hash_of("8")),
            (Text(b""), hash_of("")),
            (Int(3), Err(Flaw::Ambiguous)),
        ],
    );
}

#[test]
fn another_spelling_of_a_hashed_level_never_passes_for_a_new_one() {
    let known = || hashed(&["New York", "7957", "27\"", "nan"]);
    let [strict, loose, lax] = ["", "match=loose", "unseen=missing"].map(|it| encoder(known(), it));
    for (text, meant) in [
        ("New York ", "New York"),
        ("\"New York\"", "New York"),
        ("NEW YORK", "New York"),
        ("7957.0", "7957"),
        ("7,957", "7957"),
        ("", "nan"),
    ] {
        let value = Field(text.as_bytes());
        assert!(complaint(&strict, value).contains(&format!("did you mean '{meant}'?")), "{text}");
        assert_eq!([&loose, &lax].map(|it| Ok(encoded(it, value))), [meant, text].map(hash_of));
    }
    let cases = [
        (Padded(b"New York  "), "New York"),
        (Field(br#""27""""#), "27\""),
        (Text(b"Oslo"), "Oslo"),
    ];
    check(&strict, &cases.map(|(value, meant)| (value, hash_of(meant))));
}

#[test]
fn a_column_in_another_features_place_is_refused() {
    let features = ["age", "net.pay", "job"].map(|it| Feature::new(it, FeatureKind::Numeric));
    let schema = Schema::new(features.into(), Precision::Double);
    let order = |columns: [Option<&str>; 3]| check_order(&schema, &columns, "bind=position");
    order([Some("AGE"), Some("income"), None]).unwrap();
    let message = order([Some("net_pay"), None, Some("job")]).unwrap_err().to_string();
    assert!(message.contains("'net_pay' is given as value 1, where the model takes 'age'"));
}

#[test]
fn columns_bind_by_name_in_any_order_and_case() {
    let bind = |features: &[&str], columns: &[&str]| {
        let features = features.iter().map(|&it| Feature::new(it, FeatureKind::Numeric)).collect();
        bind_by_name(&Schema::new(features, Precision::Double), columns)
            .map_err(|it| it.to_string())
    };
    assert_eq!(bind(&["Net pay", "age"], &["id", "AGE", "net_pay"]), Ok(vec![2, 1]));
    assert_eq!(bind(&["a", "A"], &["A", "a"]), Ok(vec![1, 0]));
    assert!(bind(&["a", "A"], &["a"]).unwrap_err().contains("by position"));
    assert!(bind(&["age"], &["Age", "AGE"]).unwrap_err().contains("two columns"));
    assert!(bind(&["age", "pay"], &["pay"]).unwrap_err().contains("no column is named 'age'"));
}

/// Whatever its layout, an array is encoded as its values are, and fails at the same row.
#[test]
fn a_block_is_encoded_as_its_rows_are() {
    let (starts, ends) = ([0, 1, 1, 0, 2], [1, 2, 1, 2, 3]);
    let texts = Data::Text(Texts {
        kind: Text,
        starts: &starts,
        ends: &ends,
        bytes: b"17x and more than 16 bytes",
    });
    let layouts = [
        Data::Constant(Int(7)),
        Data::Int(vec![1, 7, -999, 3, 1].into()),
        Data::Float(vec![1.0, f32::NAN, 7.0, -999.0, 0.1].into()),
        Data::Double(vec![7.0, 1.0, f64::NAN, f64::INFINITY, -999.0].into()),
        Data::Indexed(vec![1, 0, 4, 2, 1].into(), Box::new(texts.clone().into())),
        Data::Values(vec![Bool(true), Null, Text(b"7"), Decimal(b"7.0"), Date(3)]),
        texts,
    ];
    let queries = [
        "",
        "missing=-999",
        "levels=codes&unseen=missing",
        "null=error",
        "unseen=null&invalid=missing&null=null",
    ];
    for (kind, query) in
        [FeatureKind::Numeric, levels(&["1", "7", "nan"]), FeatureKind::Codes { count: 4 }]
            .iter()
            .flat_map(|kind| queries.map(|query| (kind, query)))
    {
        let (encoder, mut block) = (encoder(kind.clone(), query), Block::default());
        for (data, nulls) in layouts.iter().flat_map(|it| [(it, &[][..]), (it, &[0, 0, 1, 0, 1])]) {
            let array = Array { nulls: nulls.into(), data: data.clone() };
            let batch = Batch { rows: 5, arrays: vec![array] };
            let state = |row: &Row| (row.values()[0].to_bits(), row.flags());
            let mut row = encoder.row();
            let alone = |at| encoder.encode_row(batch.row(at), &mut row).ok().map(|()| state(&row));
            let by_row: Vec<_> = (1..5).map(alone).collect();
            encoder.encode_block(&batch, 1..5, &mut block);
            let copied = |at| {
                block.copy_row(at, true, &mut row);
                (row.flags() != RowFlags::FAILED).then(|| state(&row))
            };
            let by_block: Vec<_> = (0..4).map(copied).collect();
            assert_eq!(by_block, by_row, "{kind:?} {query} {data:?}");
        }
    }
}
