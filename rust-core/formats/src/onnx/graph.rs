//! Follows one row through the nodes of a graph.

use std::rc::Rc;

use foldhash::HashMap;
use scoredata_model::error::{Error, Result, quote};
use scoredata_model::limits;

use super::cells::Cells;
use super::ensemble::{self, Ensemble};
use super::flow::{Flow, Label, Operation};
use super::forest::Forest;
use super::operator::{Operator, Stored};
use super::tensor::{Cell, Kind, Tensor};
use super::tensor::{DOUBLE, FLOAT};
use super::wire::Message;
use super::{arithmetic, inputs, linear, preparation, shapes};

const NODE: u64 = 1;
const INITIALIZER: u64 = 5;
const INPUT: u64 = 11;
const OUTPUT: u64 = 12;
const SPARSE_INITIALIZER: u64 = 15;

const CONSTANTS: [&str; 3] = ["Constant", "Shape", "ConstantOfShape"];
const KNOWN: [&[&str]; 6] = [
    &CONSTANTS,
    &ensemble::NAMES,
    &shapes::NAMES,
    &arithmetic::NAMES,
    &preparation::NAMES,
    &linear::NAMES,
];

pub(super) struct Graph<'a> {
    pub cells: Cells<'a>,
    pub ensembles: Vec<Ensemble<'a>>,
    is_from_skl2onnx: bool,
    /// The cells that nodes have read and written.
    passed: usize,
}

fn refuse(operator: Operator<'_>, how: &str) -> Error {
    Error::unsupported(
        format_args!("the ONNX operator {}{how}", quote(operator.name)),
        "give the trainer's own file, or leave that step out and do it in SQL",
    )
}

fn parts<'a>(graph: Message<'a>, field: u64) -> Result<Vec<Message<'a>>> {
    let counted = graph.messages(field).zip(1..);
    counted.map(|(part, count)| limits::GRAPH_PARTS.check(count).and(part)).collect()
}

fn gap() -> Error {
    Error::malformed("its graph has a gap")
}

impl<'a> Graph<'a> {
    /// Runs all nodes, and returns the graph's outputs.
    pub fn run(message: Message<'a>, is_from_skl2onnx: bool) -> Result<(Self, Vec<Flow<'a>>)> {
        let operators: Vec<_> =
            parts(message, NODE)?.into_iter().map(Operator::new).collect::<Result<_>>()?;
        let is_known =
            |it: &Operator| it.is_standard && KNOWN.iter().any(|all| all.contains(&it.name));
        if let Some(&unknown) = operators.iter().find(|it| !is_known(it)) {
            return Err(refuse(unknown, ""));
        }
        if !parts(message, SPARSE_INITIALIZER)?.is_empty() {
            return Err(Error::unsupported("a sparse ONNX tensor", "store it as a dense one"));
        }
        let (mut flows, mut passed) = (HashMap::default(), 0);
        for stored in parts(message, INITIALIZER)?.into_iter().map(Stored) {
            let tensor = stored.tensor()?;
            passed = limits::GRAPH_COLUMNS.check(passed + tensor.cells.len())?;
            flows.insert(stored.name()?, Rc::new(Flow::Tensor(tensor)));
        }
        let mut declared = parts(message, INPUT)?;
        declared
            .retain(|input| !input.text(inputs::NAME).is_ok_and(|name| flows.contains_key(name)));
        let trees = operators.iter().find(|it| ensemble::NAMES.contains(&it.name));
        let (mut builder, tensors) = inputs::read(&declared, || {
            let forest = Forest::read(*trees.ok_or_else(inputs::no_width)?)?;
            Ok(forest.splits().map(|node| forest.columns[node] as usize + 1).max().unwrap_or(1))
        })?;
        for (input, tensor) in declared.iter().zip(tensors) {
            flows.insert(input.text(inputs::NAME)?, Rc::new(Flow::Tensor(tensor)));
        }
        let weighing = operators.iter().find(|it| linear::NAMES.contains(&it.name));
        *builder.origin_mut() = super::origin(*trees.or(weighing).ok_or_else(|| {
            Error::unsupported("an ONNX graph without a model", "convert the whole pipeline")
        })?);
        let has_short_integers = declared.iter().any(inputs::is_short);
        let cells = Cells::new(builder, has_short_integers);
        let mut graph = Self { cells, ensembles: Vec::new(), is_from_skl2onnx, passed };

        let absent =
            Rc::new(Flow::Tensor(Tensor { rows: None, ..Tensor::row(Kind::Float, Vec::new()) }));
        flows.insert("", absent);
        for &operator in &operators {
            let mut inputs = Vec::new();
            for name in operator.inputs() {
                inputs.push(Rc::clone(flows.get(name?).ok_or_else(gap)?));
                limits::GRAPH_PARTS.check(inputs.len())?;
            }
            let outputs =
                graph.apply(operator, inputs)?.ok_or_else(|| refuse(operator, " in this place"))?;
            for (name, flow) in operator.outputs().zip(outputs) {
                graph.count(&flow)?;
                flows.insert(name?, Rc::new(flow));
            }
        }
        let mut outputs = Vec::new();
        for output in parts(message, OUTPUT)? {
            outputs.extend(flows.remove(output.text(inputs::NAME)?).map(Rc::unwrap_or_clone));
        }
        Ok((graph, outputs))
    }

    fn count(&mut self, flow: &Flow<'a>) -> Result<()> {
        let cells = if let Flow::Tensor(it) | Flow::Shape(it) = flow { it.cells.len() } else { 0 };
        self.passed = limits::GRAPH_COLUMNS.check(self.passed + cells + 1)?;
        let names = if let Flow::Label(label) = flow { &label.names[..] } else { &[] };
        names.iter().try_for_each(|name| self.cells.graph.spend_name(name))?;
        Ok(())
    }

    /// An operator's results, if it can be followed.
    fn apply(
        &mut self,
        operator: Operator<'a>,
        mut inputs: Vec<Rc<Flow<'a>>>,
    ) -> Result<Option<Vec<Flow<'a>>>> {
        inputs.iter().try_for_each(|input| self.count(input))?;
        if let Some(flow) = without_cells(operator, &Vec::from_iter(inputs.iter().map(Rc::as_ref)))?
        {
            return Ok(Some(vec![flow]));
        }
        for input in &mut inputs {
            if let Flow::Scores(position, after) = &**input {
                *input =
                    Flow::Tensor(self.ensembles[*position].tensor(after, &mut self.cells)?).into();
                self.count(input)?;
            }
        }
        let tensors =
            inputs.iter().map(|it| if let Flow::Tensor(it) = &**it { Some(it) } else { None });
        let Some(tensors) = tensors.collect::<Option<Vec<_>>>() else { return Ok(None) };
        let only = match (operator.name, &tensors[..]) {
            (name, [input]) if ensemble::NAMES.contains(&name) && input.is_row() => {
                let (input, is_from_skl2onnx) = ((*input).clone(), self.is_from_skl2onnx);
                let scores = Flow::Scores(self.ensembles.len(), Vec::new());
                self.ensembles.push(Ensemble { operator, input, is_from_skl2onnx, staged: None });
                let label =
                    (name == "TreeEnsembleClassifier").then(|| Flow::Label(Label::default()));
                return Ok(Some(label.into_iter().chain([scores]).collect()));
            }
            ("Shape", [data]) if !operator.has("start")? && !operator.has("end")? => {
                return Ok(Some(vec![Flow::Shape((*data).clone())]));
            }
            ("Constant", []) if operator.has("value")? => Some(operator.stored("value")?.tensor()?),
            (name, _) if linear::NAMES.contains(&name) => {
                return self.cells.weigh(operator, &tensors);
            }
            (name, _) if shapes::NAMES.contains(&name) => shapes::apply(operator, &tensors)?,
            (name, _) if preparation::NAMES.contains(&name) => {
                self.cells.prepare(operator, &tensors)?
            }
            _ => self.cells.compute(operator, &tensors)?,
        };
        Ok(only.map(|tensor| vec![Flow::Tensor(tensor)]))
    }
}

/// The result of an operator that needs no value: one on a label, a shape or an ensemble's results.
fn without_cells<'a>(operator: Operator<'a>, inputs: &[&Flow<'a>]) -> Result<Option<Flow<'a>>> {
    use Flow::{Scores, Shape, Tensor as Data};
    Ok(match (operator.name, inputs) {
        ("Identity", [flow])
        | ("Cast" | "Reshape" | "Flatten" | "Squeeze", [flow @ Flow::Label(_), ..])
        | ("ZipMap", [flow @ Scores(..)]) => Some((*flow).clone()),
        ("Reshape", [flow @ Scores(..), Data(shape)]) if shape.cells.len() <= 2 => {
            Some((*flow).clone())
        }
        ("Cast", [flow @ Scores(..)])
            if matches!(operator.integer("to")?, Some(FLOAT | DOUBLE)) =>
        {
            Some((*flow).clone())
        }
        ("ArrayFeatureExtractor", [Data(classes), Data(position)]) => {
            let is_winner = matches!(&position.cells[..], [Cell::Winner(of)] if of.len() == classes.cells.len());
            let length = |cell: &Cell| if let Cell::Word(word) = cell { word.len() } else { 0 };
            limits::NAME_BYTES.check(classes.cells.iter().map(length).sum())?;
            let names = classes.cells.iter().map(Cell::name).collect::<Option<_>>();
            names.filter(|_| is_winner).map(|names| Flow::Label(Label { names, decisive: None }))
        }
        ("ConstantOfShape", [Shape(like)]) if operator.has("value")? => {
            let value = operator.stored("value")?.tensor()?;
            let filled =
                |cell: &Cell<'a>| like.with(value.kind, vec![cell.clone(); like.cells.len()]);
            value.cells.first().map(filled).map(Data)
        }
        (name, [Scores(position, before), rest @ ..]) if before.len() < arithmetic::MOST_STEPS => {
            let constant = if let [Data(constant)] = rest { constant.scalar() } else { None };
            let then = |last: &[Operation]| Some(Scores(*position, [before, last].concat()));
            match (name, constant) {
                ("Mul", Some(1.0)) => then(&[]),
                ("Mul", Some(by)) if by > 0.0 => then(&[Operation::Multiply(by)]),
                ("Div", Some(by)) if by > 0.0 => then(&[Operation::Divide(by)]),
                ("Add", Some(term)) => then(&[Operation::Add(term)]),
                ("Exp", _) => then(&[Operation::Exp]),
                ("Sigmoid", _) => then(&[Operation::Sigmoid]),
                _ => None,
            }
        }
        _ => None,
    })
}
