//! PMML documents around a few lines.

/// The fields of a [`document`]: the numbers `x` and `n`, the texts `plan` and `note`, the date `day`,
/// and the targets `y` and `grade`.
const DICTIONARY: &str = r#"<DataDictionary>
<DataField name="x" optype="continuous" dataType="double"/>
<DataField name="n" optype="continuous" dataType="integer"/>
<DataField name="plan" optype="categorical" dataType="string"><Value value="basic"/><Value value="pro"/></DataField>
<DataField name="note" optype="categorical" dataType="string"/>
<DataField name="day" optype="ordinal" dataType="dateTime"/>
<DataField name="y" optype="continuous" dataType="double"/>
<DataField name="grade" optype="categorical" dataType="string"><Value value="a"/><Value value="b"/></DataField>
</DataDictionary>"#;

/// A document with these definitions and this model.
pub fn document(definitions: &str, model: &str) -> String {
    format!(
        "<PMML xmlns=\"http://www.dmg.org/PMML-4_4\" version=\"4.4\"><Header/>{DICTIONARY}\
         <TransformationDictionary>{definitions}</TransformationDictionary>{model}</PMML>"
    )
}

/// A model that reads the `inputs`. It predicts `grade` if its `attributes` say `classification`.
pub fn model(kind: &str, attributes: &str, inputs: &[&str], content: &str) -> String {
    let inputs: String = inputs.iter().map(|it| format!(r#"<MiningField name="{it}"/>"#)).collect();
    let (function, target) = match attributes.contains("classification") {
        true => ("", "grade"),
        false => (r#"functionName="regression""#, "y"),
    };
    format!(
        "<{kind} {function} {attributes}><MiningSchema>{inputs}\
         <MiningField name=\"{target}\" usageType=\"target\"/></MiningSchema>{content}</{kind}>"
    )
}

/// A model whose value is that of the field `name`.
pub fn identity(inputs: &[&str], name: &str) -> String {
    let term = format!(r#"<NumericPredictor name="{name}" coefficient="1"/>"#);
    model("RegressionModel", "", inputs, &format!("<RegressionTable>{term}</RegressionTable>"))
}

/// The definition of a field.
pub fn derived(name: &str, expression: &str) -> String {
    format!(r#"<DerivedField name="{name}" dataType="double">{expression}</DerivedField>"#)
}

/// A document whose value is an expression of the `inputs`.
pub fn computing(definitions: &str, inputs: &[&str], expression: &str) -> String {
    document(&(definitions.to_owned() + &derived("z", expression)), &identity(inputs, "z"))
}

/// `core` inside so many pairs of tags.
pub fn nested([open, close]: [&str; 2], depth: usize, core: &str) -> String {
    open.repeat(depth) + core + &close.repeat(depth)
}

/// A tree with so many splits on its longest path.
pub fn deep_tree(depth: usize) -> String {
    let leaf = |at| {
        format!(
            r#"<Node score="{at}"><SimplePredicate field="x" operator="lessThan" value="{at}"/></Node>"#
        )
    };
    let open: String = (0..depth).map(|at| format!("<Node><True/>{}", leaf(at))).collect();
    let nodes = open + r#"<Node score="-1"><True/></Node>"# + &"</Node>".repeat(depth);
    document("", &model("TreeModel", "", &["x"], &nodes))
}

/// A document with an expression inside so many others.
pub fn deep_expression(depth: usize) -> String {
    let tags = [r#"<Apply function="abs">"#, "</Apply>"];
    computing("", &["x"], &nested(tags, depth, r#"<FieldRef field="x"/>"#))
}

/// A document with so many fields, each derived from the one before.
pub fn deep_fields(depth: usize) -> String {
    let name = |at: usize| if at == 0 { "x".to_owned() } else { format!("f{at}") };
    let field = |at| derived(&name(at), &format!(r#"<FieldRef field="{}"/>"#, name(at - 1)));
    document(&(1..=depth).map(field).collect::<String>(), &identity(&["x"], &name(depth)))
}

/// A document with so many functions, each of which calls the one before so many times.
pub fn deep_calls(depth: usize, calls: usize) -> String {
    let call = |at: usize| match at {
        0 => r#"<FieldRef field="x"/>"#.to_owned(),
        _ => format!(r#"<Apply function="f{at}"><FieldRef field="x"/></Apply>"#),
    };
    let function = |at| {
        let body = format!(r#"<Apply function="max">{}</Apply>"#, call(at - 1).repeat(calls));
        format!(r#"<DefineFunction name="f{at}"><ParameterField name="x"/>{body}</DefineFunction>"#)
    };
    computing(&(1..=depth).map(function).collect::<String>(), &["x"], &call(depth))
}

/// A document with a predicate inside so many others.
pub fn deep_predicate(depth: usize) -> String {
    let tags = [r#"<CompoundPredicate booleanOperator="and"><True/>"#, "</CompoundPredicate>"];
    let predicate = nested(tags, depth, r#"<SimplePredicate field="x" operator="isNotMissing"/>"#);
    document("", &model("TreeModel", "", &["x"], &format!(r#"<Node score="1">{predicate}</Node>"#)))
}

/// A document whose model lies inside so many ensembles.
pub fn deep_models(depth: usize, whole: &str) -> String {
    let start = whole.find("</TransformationDictionary>").expect("a document") + 27;
    let (before, inner) = whole.strip_suffix("</PMML>").expect("a document").split_at(start);
    let wrap = |inner: String, _| {
        let list = format!(
            r#"<Segmentation multipleModelMethod="sum"><Segment><True/>{inner}</Segment></Segmentation>"#
        );
        model("MiningModel", "", &["x"], &list)
    };
    format!("{before}{}</PMML>", (0..depth).fold(inner.to_owned(), wrap))
}
