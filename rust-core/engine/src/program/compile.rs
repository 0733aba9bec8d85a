//! Compiles a graph to a program: selects the nodes that a request needs, orders them, and assigns
//! a column to each value.

use std::sync::Arc;

use foldhash::HashMap;
use scoredata_model::kernels::Body;
use scoredata_model::{Check, Gap, Graph, Node, Op, SlotKind, Subgraph, Type, Val};

use super::instruction::{Action, Bound, Instruction, Place, Program};
use crate::engines::Engines;

/// The most rows in an ordinary block, and in one that is first divided by segment.
const BLOCK_ROWS: usize = 512;
const PARTED_ROWS: usize = 1 << 15;
/// The most values in all columns together. Very wide models take fewer rows at a time.
const BLOCK_LANES: usize = 1 << 21;
/// The most strings that one block may create. Models with many text operations take fewer rows.
const BLOCK_TEXTS: usize = 1 << 15;

/// What a program is to compute.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    /// The flags that a row gets if it fails a check. A check without flags is left out.
    pub verdict: &'a dyn Fn(&Check) -> u8,
    /// The values of stage 1, those of stage 2, and so on.
    pub stages: &'a [Vec<Val>],
    /// Whether every forest is to be reached, for [`Program::trace`].
    pub traces: bool,
}

impl Program {
    /// Compiles a graph, whose forests have these engines.
    pub fn new(graph: &Graph, engines: &Engines, request: Request<'_>) -> Self {
        Compiler::new(graph, engines, request).compile(true)
    }
}

struct Compiler<'a> {
    graph: &'a Graph,
    engines: &'a Engines,
    request: Request<'a>,
    program: Program,
    /// The nodes of each stage.
    stages: Vec<Vec<&'a Node>>,
    /// How many more times each value will be read.
    uses: Vec<u32>,
    places: Vec<Place>,
    free: Vec<Place>,
    /// The checks of each value, which follow its node.
    checks: HashMap<Val, Vec<&'a Check>>,
    most_slots: usize,
}

impl<'a> Compiler<'a> {
    fn new(graph: &'a Graph, engines: &'a Engines, request: Request<'a>) -> Self {
        let is_check = |op: &Op| matches!(op, Op::Require(check) if (request.verdict)(check) != 0);
        let is_traced = |op: &Op| request.traces && op.is_forest();
        let later =
            request.stages.iter().map(|wanted| (&wanted[..], &is_traced as &dyn Fn(&Op) -> bool));
        let (mut pending, mut stages) = (Vec::from_iter(graph.nodes()), Vec::new());
        for (wanted, keeps) in
            [(&[][..], &is_check as &dyn Fn(&Op) -> bool)].into_iter().chain(later)
        {
            let marks = graph.needs(wanted, keeps);
            stages.push(
                pending.extract_if(.., |node| node.is_needed(&marks, keeps)).collect::<Vec<_>>(),
            );
        }
        let (mut uses, mut checks) =
            (vec![0; graph.value_count()], HashMap::<_, Vec<_>>::default());
        for node in stages.iter().flatten() {
            node.operands.iter().for_each(|operand| uses[operand.index()] += 1);
            if let Op::Require(check) = &node.op {
                checks.entry(node.operands[0]).or_default().push(check);
            }
        }
        request.stages.iter().flatten().for_each(|wanted| uses[wanted.index()] += 1);
        let has_checks = stages[0].iter().any(|node| node.op.any(&is_check));
        let program = Program { inputs: graph.inputs().len(), has_checks, ..Program::default() };
        let (places, free) = (vec![0; uses.len()], Vec::new());
        Self { graph, engines, request, program, stages, uses, places, free, checks, most_slots: 0 }
    }

    /// The texts of a branch are the thread's already, unlike those of the model's own inputs.
    fn compile(mut self, interns: bool) -> Program {
        let stages = std::mem::take(&mut self.stages);
        for node in stages.iter().flatten() {
            let (value, lane) = match (&node.op, node.results().next_back()) {
                (Op::Const(lane, _), Some(value)) => (value, *lane),
                (Op::Forest(forest), Some(value)) => (value, forest.rounds.count.max(1) as f64),
                _ => continue,
            };
            self.places[value.index()] = self.program.base() as Place;
            self.program.constants.push(lane);
        }
        for (stage, nodes) in stages.into_iter().enumerate() {
            self.program.starts.push(self.program.instructions.len());
            nodes.into_iter().for_each(|node| self.node(node, interns));
            if let Some(wanted) = stage.checked_sub(1).map(|it| &self.request.stages[it]) {
                let results = wanted.iter().map(|&value| self.in_column(value)).collect();
                self.program.results.push(results);
            }
        }
        let Self { mut program, most_slots, .. } = self;
        program.starts.push(program.instructions.len());
        let (most, copies) = if program.switches > 0 { (PARTED_ROWS, 2) } else { (BLOCK_ROWS, 1) };
        let lanes = copies * program.inputs + program.columns + most_slots;
        // The strings that a block creates are all kept until the block ends.
        let texts =
            program.instructions.iter().filter(|it| matches!(it.action, Action::Text { .. }));
        let most = most.min(BLOCK_TEXTS / texts.count().max(1)).max(1);
        Program { block_rows: (BLOCK_LANES / lanes.max(1)).clamp(1, most), ..program }
    }

    fn node(&mut self, node: &'a Node, interns: bool) {
        let mut operands: Vec<Place> =
            node.operands.iter().map(|it| self.places[it.index()]).collect();
        let mut results: Vec<Val> = node.results().collect();
        let action = match &node.op {
            Op::Require(_) => return,
            Op::Const(..) => None,
            Op::Input(position) => {
                (self.places[results[0].index()], operands) =
                    (*position as Place, vec![*position as Place]);
                (interns && self.graph.type_of(results[0]) == Type::Text).then_some(Action::Intern)
            }
            Op::Linear(linear) => Some(Action::Linear(Arc::clone(linear))),
            Op::Call(kernel, params) => Some(match (kernel.body, params.clone()) {
                (Body::Each { one, many }, params) => {
                    let places = [0, 1, 2].map(|at| *operands.get(at).unwrap_or(&operands[0]));
                    Action::Each { one, many, params, places }
                }
                (Body::Row { one, many }, params) => Action::Row { one, many, params },
                (Body::Text(_), params) => {
                    let types = self.graph.types_of(&node.operands);
                    let is_numbered = matches!(types[..], [Type::Text | Type::Code(_)]);
                    let memo = is_numbered.then_some(self.program.memos);
                    self.program.memos += usize::from(memo.is_some());
                    Action::Text { kernel, params, types, memo }
                }
            }),
            Op::Forest(forest) => {
                results.pop();
                if results.iter().all(|sum| self.uses[sum.index()] == 0) {
                    results.clear();
                }
                let lies_in_place = |(slot, &place): (usize, &Place)| {
                    place as usize == slot || forest.slot_kind(slot) == SlotKind::Unread
                };
                if operands.len() <= self.program.inputs
                    && operands.iter().enumerate().all(lies_in_place)
                {
                    operands.clear();
                }
                self.most_slots = self.most_slots.max(operands.len());
                let position = self.engines.position(forest);
                Some(Action::Forest { engine: Arc::clone(&self.engines.all()[position]), position })
            }
            Op::Switch(branches) => Some(self.switch(branches, &mut results)),
        };
        if let Some(action) = action {
            let first = self.emit(action, operands, results.len());
            results
                .iter()
                .zip(first..)
                .for_each(|(value, place)| self.places[value.index()] = place);
        }
        node.operands.iter().for_each(|&operand| self.release(operand));
        for value in node.results() {
            let checks = self.checks.remove(&value).unwrap_or_default();
            self.uses[value.index()] += 1;
            checks.into_iter().for_each(|check| self.check(value, check));
            self.release(value);
        }
    }

    /// Leaves in `results` only those that are read.
    fn switch(&mut self, branches: &[Subgraph], results: &mut Vec<Val>) -> Action {
        let compile = |branch: &Subgraph| {
            let pairs = branch.results.iter().zip(&*results);
            let wanted = pairs.filter(|(_, outer)| self.uses[outer.index()] > 0).map(|it| *it.0);
            let request = Request { stages: &[wanted.collect()], ..self.request };
            Compiler::new(&branch.graph, self.engines, request).compile(false)
        };
        let branches = branches.iter().map(compile).collect();
        results.retain(|result| self.uses[result.index()] > 0);
        self.program.switches += 1;
        Action::Switch { branches, state: self.program.switches - 1 }
    }

    fn check(&mut self, value: Val, check: &Check) {
        let (place, verdict) = (self.places[value.index()], (self.request.verdict)(check));
        let bound =
            Bound { place, range: check.range, refuses_gap: check.gap != Gap::Taken, verdict };
        self.program.reads_inputs |= (place as usize) < self.program.inputs;
        match self.program.instructions.last_mut() {
            Some(Instruction { action: Action::Checks(bounds), .. }) => bounds.push(bound),
            _ => _ = self.emit(Action::Checks(vec![bound]), Vec::new(), 0),
        }
        self.release(value);
    }

    /// The place of a value, which is copied to a working column if it lies elsewhere.
    fn in_column(&mut self, value: Val) -> Place {
        match self.places[value.index()] {
            place if place as usize >= self.program.base() => place,
            place => self.emit(Action::Copy, vec![place], 1),
        }
    }

    /// Appends an instruction, and returns the place of its first result.
    fn emit(&mut self, action: Action, operands: Vec<Place>, count: usize) -> Place {
        let program = &mut self.program;
        let needs_top = matches!(action, Action::Row { .. } | Action::Forest { .. }) || count != 1;
        let first = self.free.pop_if(|_| !needs_top).unwrap_or_else(|| {
            program.columns += count;
            (program.base() + program.columns - count) as Place
        });
        program.reads_inputs |= operands.iter().any(|&place| (place as usize) < program.inputs);
        program.instructions.push(Instruction {
            action,
            operands: operands.into(),
            first,
            count: count as u32,
        });
        first
    }

    /// Counts one use of a value, and frees its column after the last use.
    fn release(&mut self, value: Val) {
        let (uses, place) = (&mut self.uses[value.index()], self.places[value.index()]);
        *uses -= 1;
        if *uses == 0 && place as usize >= self.program.base() {
            self.free.push(place);
        }
    }
}
