//! Reads PMML, versions 3.0 to 4.4.
//!
//! `xml` makes plain data of the file. One [`Context`] then walks its first model, and adds to the
//! graph whatever that reads. Each kind of model and of expression adds its own methods to it.

mod bayes;
mod context;
mod convert;
mod element;
mod ensemble;
mod expression;
mod functions;
mod general;
mod geometry;
mod inputs;
mod interval;
mod mapping;
mod maths;
mod model;
mod network;
mod output;
mod pool;
mod predicate;
mod prediction;
mod regression;
mod rules;
mod scorecard;
mod segment;
mod tree;
mod usage;
mod value;
mod verification;
mod xml;

use std::borrow::Cow;

use scoredata_model::error::{Error, Result, quote, shorten};
use scoredata_model::{Builder, Format, Model, Origin, Schema, text};

use self::context::{Context, Field, Scope, by_name, defined_twice};
use self::usage::Usage;
use self::verification::Verification;
use self::xml::{Document, Element, declared_encoding};

const FORMAT: Format = Format {
    name: "pmml",
    lacks_weights: "this file's recordCount does not give them; use the trainer's own file",
};
const VERSIONS: [&str; 8] = ["3.0", "3.1", "3.2", "4.0", "4.1", "4.2", "4.3", "4.4"];
/// The root's children that are no models.
const PREAMBLE: [&str; 4] =
    ["Header", "MiningBuildTask", "DataDictionary", "TransformationDictionary"];

pub(crate) fn is_pmml(head: &str) -> bool {
    head.starts_with('<') && (head.contains("<PMML") || head.contains(":PMML"))
}

/// `head` is the file's start, read as text.
pub(crate) fn read(file: &[u8], head: &str) -> Result<Model> {
    let document = Document::parse(decode(file, head)?.trim_start())?;
    let root = document.root();
    check_version(root)?;
    let mut models = root.children().filter(|it| !PREAMBLE.contains(&it.name()));
    let first = models.clone().next().ok_or_else(|| root.lacks("model"))?;
    let model = models.find(|it| it.flag("isScorable", true)).unwrap_or(first);
    model::check(model)?;

    let mut context = Context::default();
    context.g = Builder::new(origin(root, model), Schema::default())?;
    context.dictionary = by_name(root.all_in("DataDictionary", "DataField"))?;
    context.functions = by_name(root.all_in("TransformationDictionary", "DefineFunction"))?;
    context.usage = Usage::of(root)?;
    let scope = outermost_scope(&mut context, root, model)?;
    context.scopes.push(scope);

    let prediction = context.model(model, &None)?;
    let outputs = context.outputs(&prediction)?;
    let verification = Verification::of(&mut context, model, &prediction)?;
    let model = context.g.finish(outputs)?;
    verification.check(&model).map(|()| model)
}

/// A byte-order mark decides, and then the first line.
fn decode<'a>(file: &'a [u8], head: &str) -> Result<Cow<'a, str>> {
    let (text, is_valid) = match declared_encoding(head) {
        Some(encoding) => {
            let (text, _, is_garbled) = encoding.output_encoding().decode(file);
            (text, !is_garbled)
        }
        None => text::decode(file),
    };
    let garbled = || Error::malformed("its text is not in the encoding that it declares");
    is_valid.then_some(text).ok_or_else(garbled)
}

/// Spark's early releases state the version only in the namespace.
fn check_version(root: Element<'_>) -> Result<()> {
    let of_namespace = || Some(root.get("xmlns")?.rsplit_once("PMML-")?.1.replace('_', "."));
    let version = root.get("version").map(str::to_owned).or_else(of_namespace).unwrap_or_default();
    let release = version.split('.').take(2).collect::<Vec<_>>().join(".");
    match root.name() {
        "PMML" if VERSIONS.contains(&&*release) => Ok(()),
        "PMML" => Err(Error::unsupported(
            format_args!("version {} of PMML", quote(version)),
            "export a version from 3.0 to 4.4, or upgrade scoredata",
        )),
        _ => Err(root.refused()),
    }
}

fn origin(root: Element<'_>, model: Element<'_>) -> Origin {
    let writer = root.all_in("Header", "Application").next().map(|it| {
        let words = [it.get("name"), it.get("version")];
        words.into_iter().flatten().map(shorten).collect::<Vec<_>>().join(" ")
    });
    let algorithm = shorten(model.get("algorithmName").unwrap_or(model.name()));
    Origin { format: FORMAT, algorithm, objective: None, version: writer }
}

/// The raw columns, in the order of the model's `MiningSchema`, and the file's derived fields.
fn outermost_scope<'a>(
    context: &mut Context<'a>,
    root: Element<'a>,
    model: Element<'a>,
) -> Result<Scope<'a>> {
    let derived = by_name(root.all_in("TransformationDictionary", "DerivedField"))?;
    let mut scope: Scope<'a> = derived.into_iter().map(|it| (it.0, Field::Pending(it.1))).collect();
    for field in model.inputs() {
        let name = field.need("name")?;
        match context.dictionary.get(name) {
            Some(_) if scope.contains_key(name) => return Err(defined_twice(name)),
            Some(&data) => _ = scope.insert(name, Field::Known(context.input(data, field)?)),
            // Some writers list the derived fields too.
            None if field.get("missingValueReplacement").is_none() => {}
            None => return Err(field.damaged("name")),
        }
    }
    Ok(scope)
}
