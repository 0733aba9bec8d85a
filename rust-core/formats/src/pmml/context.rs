//! The state of a reading: the graph so far, the fields in scope, and the rows that fail.

use foldhash::{HashMap, HashSet};
use scoredata_model::error::{Error, Result, quote};
use scoredata_model::kernels::pmml::{BOTH, CHOOSE, EITHER};
use scoredata_model::kernels::{COALESCE, IS_MISSING, TO_F32};
use scoredata_model::{Builder, Check, Concern, Gap, IntoVal, Precision, Val, limits};

use super::usage::Usage;
use super::value::Value;
use super::xml::Element;

/// How messages call whatever makes a row fail.
pub const STEP: &str = "the PMML file";

#[derive(Clone)]
pub enum Field<'a> {
    /// A `DerivedField` that nothing has read yet.
    Pending(Element<'a>),
    /// An error counts only if the field is read.
    Known(Result<Value<'a>>),
}

pub type Scope<'a> = HashMap<&'a str, Field<'a>>;

/// A value, and a `MiningField`'s attributes, under some segment's condition.
pub type Treatment<'a> = (Val, Vec<(&'a str, &'a str)>, Option<Val>);

#[derive(Default)]
pub struct Context<'a> {
    pub g: Builder,
    /// Each `DataField` and each `DefineFunction`, by name.
    pub dictionary: HashMap<&'a str, Element<'a>>,
    pub functions: HashMap<&'a str, Element<'a>>,
    pub usage: Usage<'a>,
    /// The inputs and the file's derived fields, and then the fields of each model on the way here.
    pub scopes: Vec<Scope<'a>>,
    /// That of the present model's arithmetic.
    pub precision: Precision,
    /// 1 for the rows that reach the present segment, unless all do.
    pub active: Option<Val>,
    /// What has been made before. The trees of a forest repeat both, and must share their columns.
    pub treated: HashMap<Treatment<'a>, Value<'a>>,
    pub coded: HashMap<(Val, &'a str), Value<'a>>,
    /// 1 for the rows that fail a check so far.
    pub failing: Option<Val>,
    checked: HashSet<Val>,
    depth: usize,
    reads: usize,
    leaf_values: usize,
    set_bytes: usize,
}

/// The elements by their attribute `name`, which must be their own.
pub fn by_name<'a>(
    all: impl Iterator<Item = Element<'a>>,
) -> Result<HashMap<&'a str, Element<'a>>> {
    let mut named = HashMap::default();
    for element in all {
        limits::PMML_FIELDS.check(named.len())?;
        let name = element.need("name")?;
        if named.insert(name, element).is_some() {
            return Err(defined_twice(name));
        }
    }
    Ok(named)
}

pub fn defined_twice(name: &str) -> Error {
    Error::malformed(format!("it defines {} twice", quote(name)))
}

impl<'a> Context<'a> {
    /// Reads one level further in, within the limit on nesting.
    pub fn deeper<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.depth = limits::NESTING.check(self.depth + 1)?;
        let outcome = read(self);
        self.depth -= 1;
        outcome
    }

    /// Charges for work that the file's size does not bound.
    pub fn reread(&mut self, amount: usize) -> Result<()> {
        limits::PMML_READS.check(self.reads + amount).map(|all| self.reads = all)
    }

    /// Charges for what trees hold besides their nodes.
    pub fn spend_on_trees(&mut self, leaf_values: usize, set_bytes: usize) -> Result<()> {
        self.leaf_values = limits::LEAF_VALUES.check(self.leaf_values + leaf_values)?;
        limits::LEVEL_SET_BYTES.check(self.set_bytes + set_bytes).map(|all| self.set_bytes = all)
    }

    /// Gives the innermost scope a field.
    pub fn define(&mut self, name: &'a str, field: Field<'a>) {
        if let Some(scope) = self.scopes.last_mut() {
            scope.insert(name, field);
        }
    }

    /// Makes the rows fail for which a flag is 1, if they reach the present segment. The words
    /// follow the names of the features behind the flag.
    pub fn fail(&mut self, flag: Val, concern: Concern, words: Option<String>) -> Result<()> {
        let flag = self.active.map_or(Ok(flag), |active| self.both(active, flag))?;
        if !self.checked.insert(flag) {
            return Ok(());
        }
        self.failing = self.any([self.failing, Some(flag)])?;
        let check = Check::new([0.0; 2], Gap::Taken, STEP);
        self.g.require(flag, Check { concern, message: words.map(Into::into), ..check })
    }

    /// Rounds as the present model's arithmetic does.
    pub fn rounded(&mut self, val: Val) -> Result<Val> {
        self.g.map(val, (self.precision == Precision::Single).then(|| TO_F32.alone()))
    }

    /// Values times their weights, and a constant, in the present model's arithmetic.
    pub fn linear(&mut self, terms: Vec<(Val, f64)>, constant: f64) -> Result<Val> {
        let precision = self.precision;
        let terms = terms.into_iter().map(|(val, weight)| (val, precision.round(weight)));
        self.g.linear_in(precision, terms.unzip(), precision.round(constant))
    }

    pub fn choose(&mut self, condition: Val, yes: impl IntoVal, no: impl IntoVal) -> Result<Val> {
        let operands = [condition, self.g.constant(yes)?, self.g.constant(no)?];
        self.g.call(&CHOOSE, &operands)
    }

    pub fn not(&mut self, truth: Val) -> Result<Val> {
        self.g.sub(1.0, truth)
    }

    pub fn both(&mut self, a: Val, b: Val) -> Result<Val> {
        self.g.binary(&BOTH, a, b)
    }

    /// `a` and not `b`.
    pub fn but(&mut self, a: Val, b: Val) -> Result<Val> {
        let not = self.not(b)?;
        self.both(a, not)
    }

    /// Whether any of some truths holds, unless there are none.
    pub fn any(&mut self, truths: impl IntoIterator<Item = Option<Val>>) -> Result<Option<Val>> {
        let mut truths = truths.into_iter().flatten();
        let Some(first) = truths.next() else { return Ok(None) };
        let either =
            |all, next| if all == next { Ok(all) } else { self.g.binary(&EITHER, all, next) };
        truths.try_fold(first, either).map(Some)
    }

    /// A truth in which unknown counts as false.
    pub fn surely(&mut self, truth: Val) -> Result<Val> {
        self.g.binary(&COALESCE, truth, 0.0)
    }

    pub fn is_missing(&mut self, val: Val) -> Result<Val> {
        self.g.call(&IS_MISSING, &[val])
    }
}
