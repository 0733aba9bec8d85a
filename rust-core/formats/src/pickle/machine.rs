//! Follows a pickle's instructions, which work on a stack and a memo.

use foldhash::HashMap;

use super::graph::{Graph, Id, Node};
use super::literals::Input;
use scoredata_model::error::{Error, Result};
use scoredata_model::limits;

/// Reads a file of pickles. Several, dumped one after the other, make a tuple.
pub fn load(file: &[u8]) -> Result<Graph<'_>> {
    let mut loader = Loader { graph: Graph::new(file.len()), input: Input(file), steps: 0 };
    let mut roots = vec![loader.run(false)?];
    while super::is_pickle(loader.input.0) {
        roots.push(loader.run(false)?);
    }
    loader.graph.root = match roots[..] {
        [root] => root,
        _ => loader.graph.add(Node::Tuple(roots))?,
    };
    Ok(loader.graph)
}

struct Loader<'f> {
    graph: Graph<'f>,
    input: Input<'f>,
    steps: usize,
}

#[derive(Default)]
struct Stack {
    ids: Vec<Id>,
    marks: Vec<u32>,
    memo: HashMap<u32, Id>,
}

impl Stack {
    fn top(&self) -> Result<Id> {
        self.ids.last().copied().ok_or_else(too_few)
    }

    fn pop<const N: usize>(&mut self) -> Result<[Id; N]> {
        let &last = self.ids.last_chunk().ok_or_else(too_few)?;
        self.ids.truncate(self.ids.len() - N);
        Ok(last)
    }

    fn pop_to_mark(&mut self) -> Result<Vec<Id>> {
        let mark = self.marks.pop().map(|mark| mark as usize);
        Ok(self.ids.split_off(mark.filter(|&mark| mark <= self.ids.len()).ok_or_else(too_few)?))
    }

    fn remember(&mut self, key: u32) -> Result<()> {
        self.memo.insert(key, self.top()?);
        limits::PICKLE_OBJECTS.check(self.memo.len()).map(drop)
    }

    fn recall(&self, key: u32) -> Result<Id> {
        let absent = || Error::malformed("the pickle refers to an object that it does not hold");
        self.memo.get(&key).copied().ok_or_else(absent)
    }
}

fn too_few() -> Error {
    Error::malformed("an instruction of the pickle lacks its objects")
}

impl Loader<'_> {
    /// Reads one pickle. joblib nests one in its own for each array of objects.
    fn run(&mut self, is_nested: bool) -> Result<Id> {
        let mut stack = Stack::default();
        loop {
            self.steps = limits::PICKLE_STEPS.check(self.steps + 1)?;
            match self.input.byte()? {
                b'.' => return stack.top(),
                b'b' => {
                    let ([state], target) = (stack.pop()?, stack.top()?);
                    if !is_nested && self.graph.is_joblib_array(target) {
                        self.read_joblib_array(target, state)?;
                    } else {
                        self.graph.set_state(target, state)?;
                    }
                }
                code => match self.make(code, &mut stack)? {
                    Some(id) => stack.ids.push(id),
                    None => self.arrange(code, &mut stack)?,
                },
            }
        }
    }

    /// Follows an instruction that yields an object, if this is one.
    fn make(&mut self, code: u8, stack: &mut Stack) -> Result<Option<Id>> {
        let Self { graph, input, .. } = self;
        let id = match code {
            b'N' => Id::NONE,
            b'2' => stack.top()?,
            b'g' => stack.recall(input.decimal()?)?,
            b'h' => stack.recall(input.byte()?.into())?,
            b'j' => stack.recall(u32::from_le_bytes(input.array()?))?,
            b']' => graph.add(Node::List(Vec::new()))?,
            b'l' => graph.add(Node::List(stack.pop_to_mark()?))?,
            b')' => graph.add(Node::Tuple(Vec::new()))?,
            0x85 => graph.add(Node::Tuple(stack.pop::<1>()?.into()))?,
            0x86 => graph.add(Node::Tuple(stack.pop::<2>()?.into()))?,
            0x87 => graph.add(Node::Tuple(stack.pop::<3>()?.into()))?,
            b't' => graph.add(Node::Tuple(stack.pop_to_mark()?))?,
            b'}' => graph.add(Node::Dict(Vec::new()))?,
            b'd' => graph.add(Node::Dict(paired(stack.pop_to_mark()?)?))?,
            0x8f => graph.add(Node::Set(Vec::new()))?,
            0x91 => graph.add(Node::Set(stack.pop_to_mark()?))?,
            b'c' => self.global()?,
            0x93 => stack.pop().and_then(|[module, name]| graph.add(Node::Global(module, name)))?,
            b'R' => stack.pop().and_then(|[callee, arguments]| graph.call(callee, arguments))?,
            0x81 => stack.pop().and_then(|[class, values]| graph.add_instance(class, values))?,
            0x92 => stack.pop().and_then(|[class, values, _]| graph.add_instance(class, values))?,
            b'i' | b'o' => {
                let mut arguments = stack.pop_to_mark()?;
                let class = match code {
                    b'i' => self.global()?,
                    _ if arguments.is_empty() => return Err(too_few()),
                    _ => arguments.remove(0),
                };
                let arguments = self.graph.add(Node::Tuple(arguments))?;
                self.graph.add_instance(class, arguments)?
            }
            _ => return input.literal(code)?.map(|node| graph.add(node)).transpose(),
        };
        Ok(Some(id))
    }

    /// Follows an instruction that yields no object.
    fn arrange(&mut self, code: u8, stack: &mut Stack) -> Result<()> {
        let Self { graph, input, .. } = self;
        match code {
            // The protocol, and the size of a frame, change nothing in what follows.
            0x80 => input.take(1).map(drop),
            0x95 => input.take(8).map(drop),
            b'(' => {
                stack.marks.push(stack.ids.len() as u32);
                Ok(())
            }
            b'0' if stack.marks.last() != Some(&(stack.ids.len() as u32)) => {
                stack.pop::<1>().map(drop)
            }
            b'0' | b'1' => stack.pop_to_mark().map(drop),
            b'p' => stack.remember(input.decimal()?),
            b'q' => stack.remember(input.byte()?.into()),
            b'r' => stack.remember(u32::from_le_bytes(input.array()?)),
            0x94 => stack.remember(stack.memo.len() as u32),
            b'a' | b'e' | 0x90 => {
                let new =
                    if code == b'a' { stack.pop::<1>()?.into() } else { stack.pop_to_mark()? };
                match graph.node_mut(stack.top()?) {
                    Node::List(items) | Node::Set(items) => items.extend(new),
                    Node::Instance(instance) => instance.items.extend(new),
                    _ => return Err(Error::malformed("the pickle appends to what is no list")),
                }
                Ok(())
            }
            b's' | b'u' => {
                let new =
                    if code == b's' { stack.pop::<2>()?.into() } else { stack.pop_to_mark()? };
                match graph.node_mut(stack.top()?) {
                    Node::Dict(entries) => entries.extend(paired(new)?),
                    Node::Instance(instance) => instance.entries.extend(paired(new)?),
                    _ => return Err(Error::malformed("the pickle sets a key in what is no dict")),
                }
                Ok(())
            }
            b'P' | b'Q' | 0x82..=0x84 | 0x97 | 0x98 => Err(Error::unsupported(
                "a pickle that keeps objects outside itself",
                "save the model with pickle.dump or joblib.dump",
            )),
            _ => Err(Error::malformed(format!("a pickle has no instruction {code:#04x}"))),
        }
    }

    fn global(&mut self) -> Result<Id> {
        let module = self.graph.add_text(String::from_utf8_lossy(self.input.line()?))?;
        let name = self.graph.add_text(String::from_utf8_lossy(self.input.line()?))?;
        self.graph.add(Node::Global(module, name))
    }

    /// joblib pickles a description of an array, and writes its content straight after it.
    fn read_joblib_array(&mut self, target: Id, state: Id) -> Result<()> {
        let graph = &self.graph;
        let get = |key| {
            let mut pairs = graph.pairs(state).iter().take(16);
            pairs.find(|pair| graph.text(pair[0]) == Some(key)).map_or(Id::NONE, |pair| pair[1])
        };
        let damaged = || Error::malformed("joblib's description of an array is incomplete");
        let (dtype, shape) = (get("dtype"), graph.shape(get("shape")).ok_or_else(damaged)?);
        let is_fortran = graph.text(get("order")) == Some("F");
        let Some(width) = graph.plain_width(dtype) else {
            let array = self.run(true)?;
            if array != Id::NONE {
                let node = std::mem::replace(self.graph.node_mut(array), Node::None);
                *self.graph.node_mut(target) = node;
            }
            return Ok(());
        };
        if get("numpy_array_alignment_bytes") != Id::NONE {
            let padding = self.input.byte()?;
            self.input.take(padding.into())?;
        }
        let bytes = shape.iter().fold(width, |bytes, &side| bytes.saturating_mul(side));
        let data = self.graph.add(Node::Bytes(self.input.take(bytes)?.into()))?;
        *self.graph.node_mut(target) = self.graph.array(dtype, shape, is_fortran, data)?;
        Ok(())
    }
}

fn paired(entries: Vec<Id>) -> Result<Vec<Id>> {
    if entries.len().is_multiple_of(2) { Ok(entries) } else { Err(too_few()) }
}
