//! What all kinds of model share: their scope, their classes and their `Targets`.

use std::rc::Rc;

use scoredata_model::error::{Error, Result};
use scoredata_model::kernels::pmml::ROUND_HALF_UP;
use scoredata_model::kernels::{FLOOR, Unary};
use scoredata_model::{NULL, Precision, limits};

use super::context::{Context, Field, Scope, by_name, defined_twice};
use super::element::number;
use super::inputs::changes_nothing;
use super::prediction::{Classes, Prediction, class_named};
use super::value::{DataType, Levels};
use super::xml::{Element, refuse};

/// The children that any model may have.
const SHARED: [&str; 7] = [
    "MiningSchema",
    "Output",
    "Targets",
    "LocalTransformations",
    "ModelStats",
    "ModelExplanation",
    "ModelVerification",
];

/// Each kind of model, with its other children.
const KINDS: [(&str, &[&str]); 10] = [
    ("TreeModel", &["Node"]),
    ("MiningModel", &["Segmentation"]),
    ("RegressionModel", &["RegressionTable"]),
    (
        "GeneralRegressionModel",
        &["ParameterList", "FactorList", "CovariateList", "PPMatrix", "PCovMatrix", "ParamMatrix"],
    ),
    ("Scorecard", &["Characteristics"]),
    ("NeuralNetwork", &["NeuralInputs", "NeuralLayer", "NeuralOutputs"]),
    ("RuleSetModel", &["RuleSet"]),
    ("NaiveBayesModel", &["BayesInputs", "BayesOutput"]),
    (
        "ClusteringModel",
        &["ComparisonMeasure", "ClusteringField", "MissingValueWeights", "Cluster"],
    ),
    (
        "SupportVectorMachineModel",
        &[
            "VectorDictionary",
            "SupportVectorMachine",
            "LinearKernelType",
            "PolynomialKernelType",
            "RadialBasisKernelType",
            "SigmoidKernelType",
        ],
    ),
];

/// Of two such classes, the second is the positive one, in whatever order a file lists them.
const OPPOSITES: [[&str; 2]; 5] =
    [["0", "1"], ["0.0", "1.0"], ["-1", "1"], ["false", "true"], ["no", "yes"]];

/// Refuses a model of another kind, or with parts that are not known.
pub fn check(model: Element<'_>) -> Result<()> {
    let kind = KINDS.iter().find(|kind| kind.0 == model.name()).ok_or_else(|| model.refused())?;
    let functions: &[&str] = match kind.0 {
        "ClusteringModel" => &["clustering"],
        _ => &["regression", "classification"],
    };
    if model.get("modelType") == Some("CoxRegression") {
        return Err(model.refused_for("modelType"));
    } else if !functions.contains(&model.need("functionName")?) {
        return Err(model.refused_for("functionName"));
    } else if !model.flag("isScorable", true) {
        return Err(model.refused_for("isScorable"));
    } else if model.targets().count() > 1 {
        return Err(refuse("a model of several targets"));
    }
    model.allow_only(&[&SHARED[..], kind.1].concat())
}

impl<'a> Context<'a> {
    /// A model's prediction. A classifier finds its own classes, unless they are `given`.
    pub fn model(&mut self, model: Element<'a>, given: &Classes) -> Result<Prediction<'a>> {
        self.inside(model, |it| {
            let classes = it.classes(model, given)?;
            let prediction = match model.name() {
                "MiningModel" => it.ensemble(model, &classes),
                _ => it.single(model, &classes),
            };
            it.completed(model, prediction?)
        })
    }

    /// Reads with a model's fields in scope, and in its arithmetic.
    pub fn inside<T>(
        &mut self,
        model: Element<'a>,
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        limits::PMML_MODELS.check(self.scopes.len())?;
        let outer = self.precision;
        self.enter(model)?;
        let outcome = read(self);
        self.scopes.pop();
        self.precision = outer;
        outcome
    }

    #[inline(never)]
    fn enter(&mut self, model: Element<'a>) -> Result<()> {
        check(model)?;
        self.precision = match model.word("mathContext", "double") {
            "double" => Precision::Double,
            "float" => Precision::Single,
            _ => return Err(model.refused_for("mathContext")),
        };
        // The outermost model's treatments are those of the raw columns.
        let (mut scope, is_member) = (Scope::default(), self.scopes.len() > 1);
        for field in model.inputs().filter(|&it| is_member && !changes_nothing(it)) {
            let name = field.need("name")?;
            let value = self.field(name)?;
            scope.insert(name, Field::Known(Ok(self.treat_again(value, field)?)));
        }
        for (name, derived) in by_name(model.all_in("LocalTransformations", "DerivedField"))? {
            if self.scopes[0].contains_key(name) && self.dictionary.contains_key(name) {
                return Err(defined_twice(name));
            }
            scope.insert(name, Field::Pending(derived));
        }
        self.scopes.push(scope);
        Ok(())
    }

    #[inline(never)]
    fn single(&mut self, model: Element<'a>, classes: &Classes) -> Result<Prediction<'a>> {
        match (model.name(), classes) {
            ("TreeModel", _) => self.tree(model, classes),
            ("RegressionModel", _) => self.regression(model, classes),
            ("GeneralRegressionModel", _) => self.general(model, classes),
            ("NeuralNetwork", _) => self.network(model, classes),
            ("RuleSetModel", _) => self.rule_set(model, classes),
            ("SupportVectorMachineModel", _) => self.support_vectors(model, classes),
            ("NaiveBayesModel", Some(classes)) => self.bayes(model, classes),
            ("ClusteringModel", _) => self.clusters(model),
            ("Scorecard", None) => self.scorecard(model),
            _ => Err(model.refused_for("functionName")),
        }
    }

    /// The target's listed values, or else those that the model names, in sorted order.
    #[inline(never)]
    fn classes(&mut self, model: Element<'a>, given: &Classes) -> Result<Classes> {
        match (model.get("functionName") == Some("classification"), given) {
            (false, None) => return Ok(None),
            (false, Some(_)) => return Err(refuse("a regression among classifiers")),
            (true, Some(own)) => return self.reread(own.size()).map(|()| given.clone()),
            (true, None) => {}
        }
        let target = model.targets().find_map(|it| self.dictionary.get(it.get("name")?).copied());
        self.reread(target.map_or(0, Element::size))?;
        let of = target.map_or(Ok(None), DataType::declared_by)?.unwrap_or(DataType::Text);
        let listed = target.into_iter().flat_map(|it| it.all("Value"));
        let valid = listed.filter(|it| it.word("property", "valid") == "valid");
        let mut names = Levels::new(of, valid.filter_map(|it| it.get("value")))?.names;
        if names.is_empty() {
            names = Levels::new(of, named_classes(model))?.names;
            let key = |name: &str| number(name).unwrap_or(NULL);
            names.sort_by(|a, b| key(a).total_cmp(&key(b)).then_with(|| a.cmp(b)));
        }
        if let [first, second] = &names[..]
            && OPPOSITES.contains(&[&*second.to_lowercase(), &*first.to_lowercase()])
        {
            names.reverse();
        }
        match limits::CLASSES.check(names.len())? {
            2.. => Ok(Some(Rc::new(Levels::new(of, names)?))),
            _ => Err(Error::malformed("a classifier has fewer than two classes")),
        }
    }

    #[inline(never)]
    fn completed(&mut self, model: Element<'a>, mut own: Prediction<'a>) -> Result<Prediction<'a>> {
        for (position, target) in model.all_in("Targets", "Target").enumerate() {
            own = match own.classes.clone() {
                _ if position > 0 => return Err(refuse("a model of several targets")),
                None => self.rescaled(target, own)?,
                Some(classes) => self.with_priors(target, own, &classes)?,
            };
        }
        self.add_fields(model, &mut own)?;
        Ok(own)
    }

    fn rescaled(&mut self, target: Element<'a>, mut own: Prediction<'a>) -> Result<Prediction<'a>> {
        let number = |name| Ok::<_, Error>(target.number(name)?.map(|it| self.precision.round(it)));
        let (low, high) = (number("min")?, number("max")?);
        let bounds = low.or(high).map(|_| Unary::clamp(low.unwrap_or(NULL), high.unwrap_or(NULL)));
        let factor = number("rescaleFactor")?.filter(|&it| it != 1.0).map(Unary::times);
        let constant = number("rescaleConstant")?.filter(|&it| it != 0.0).map(Unary::plus);
        let cast = match target.get("castInteger") {
            None => Vec::new(),
            Some("round") => vec![ROUND_HALF_UP.alone()],
            Some("floor") => vec![FLOOR.alone()],
            Some("ceiling") => vec![Unary::times(-1.0), FLOOR.alone(), Unary::times(-1.0)],
            Some(_) => return Err(target.refused_for("castInteger")),
        };
        for step in [bounds, factor, constant].into_iter().flatten().chain(cast) {
            let value = self.g.apply(own.values[0], step)?;
            (own.values, own.margins) = (vec![self.rounded(value)?], None);
        }
        let default =
            target.all("TargetValue").find_map(|it| it.number("defaultValue").transpose());
        match default.transpose()? {
            Some(default) => {
                let default = Prediction::of_value(self.g.constant(default)?);
                self.or_default(own, &default)
            }
            None => Ok(own),
        }
    }

    fn with_priors(
        &mut self,
        target: Element<'a>,
        own: Prediction<'a>,
        classes: &Rc<Levels>,
    ) -> Result<Prediction<'a>> {
        let mut priors = Vec::new();
        for value in target.all("TargetValue") {
            if let Some(prior) = value.number("priorProbability")? {
                priors.push((class_named(classes, value.need("value")?)?, self.g.constant(prior)?));
            }
        }
        if priors.is_empty() {
            return Ok(own);
        }
        let default = self.most_probable(classes, priors)?;
        self.or_default(own, &default)
    }

    fn or_default(
        &mut self,
        own: Prediction<'a>,
        default: &Prediction<'a>,
    ) -> Result<Prediction<'a>> {
        let lacks = self.lacks(&own)?;
        let either = self.either(lacks, default, &own)?;
        Ok(Prediction { fields: own.fields, reasons: own.reasons, ..either })
    }
}

/// The classes that a classifier's parts name. Those of a chain are its last model's.
fn named_classes(mut model: Element<'_>) -> impl Iterator<Item = &str> {
    while let Some(list) = model.all("Segmentation").next()
        && list.word("multipleModelMethod", "") == "modelChain"
        && let Some(last) = list.children().last().and_then(|it| it.children().last())
    {
        model = last;
    }
    let mut is_classifier = true;
    model.subtree().flat_map(move |part| {
        if let Some(function) = part.get("functionName") {
            is_classifier = function == "classification";
        }
        let name = match part.name() {
            "Node" | "SimpleRule" => part.get("score"),
            "RuleSet" => part.get("defaultScore"),
            "ScoreDistribution" | "TargetValue" | "TargetValueCount" => part.get("value"),
            "RegressionTable" | "PCell" | "SupportVectorMachine" => part.get("targetCategory"),
            "GeneralRegressionModel" => part.get("targetReferenceCategory"),
            "NeuralOutput" => part.subtree().take(3).find_map(|it| it.get("value")),
            "OutputField" if part.get("feature") == Some("probability") => part.get("value"),
            _ => None,
        };
        let other =
            part.get("alternateTargetCategory").or(part.get("alternateBinaryTargetCategory"));
        [name, other].map(|name| name.filter(|_| is_classifier)).into_iter().flatten()
    })
}
