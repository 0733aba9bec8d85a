//! The arithmetic inside a formula, such as `np.log(income + 1)`. It is parsed, and never run.

use scoredata_model::kernels::{
    ABS, ADD, COS, DIVIDE, EXP, Kernel, LOG, LOG1P, LOG2, LOG10, MULTIPLY, POWER, SIN, SQRT,
    SQUARE, SUBTRACT,
};

/// The longest text that is parsed, which bounds the depth of an expression too.
const MOST_BYTES: usize = 200;

pub enum Expression<'t> {
    /// A number, and whether it is written as an integer.
    Number(f64, bool),
    Column(&'t str),
    Call(&'static Kernel, Vec<Self>),
}

impl<'t> Expression<'t> {
    /// `None` unless the whole text is a column or a call. Bare arithmetic may be a column's name.
    pub fn parse(text: &'t str) -> Option<Self> {
        let mut rest = Rest(Some(text).filter(|it| it.len() <= MOST_BYTES)?);
        rest.atom().filter(|_| rest.0.trim().is_empty())
    }

    /// The names of the columns that it reads, from left to right.
    pub fn columns(&self) -> Vec<&'t str> {
        match self {
            Self::Number(..) => Vec::new(),
            Self::Column(name) => vec![name],
            Self::Call(_, operands) => operands.iter().flat_map(Self::columns).collect(),
        }
    }
}

/// The text that is yet to be read.
struct Rest<'t>(&'t str);

impl<'t> Rest<'t> {
    fn eat(&mut self, token: &str) -> bool {
        self.0.trim_start().strip_prefix(token).map(|rest| self.0 = rest).is_some()
    }

    fn chain(
        &mut self,
        operators: [(&str, &'static Kernel); 2],
        operand: fn(&mut Self) -> Option<Expression<'t>>,
    ) -> Option<Expression<'t>> {
        let mut left = operand(self)?;
        while let Some((_, kernel)) = operators.into_iter().find(|it| self.eat(it.0)) {
            left = Expression::Call(kernel, vec![left, operand(self)?]);
        }
        Some(left)
    }

    fn sum(&mut self) -> Option<Expression<'t>> {
        self.chain([("+", &ADD), ("-", &SUBTRACT)], Self::product)
    }

    fn product(&mut self) -> Option<Expression<'t>> {
        self.chain([("*", &MULTIPLY), ("/", &DIVIDE)], Self::power)
    }

    fn power(&mut self) -> Option<Expression<'t>> {
        if self.eat("-") {
            return Some(Expression::Call(
                &MULTIPLY,
                vec![self.power()?, Expression::Number(-1.0, true)],
            ));
        }
        let base = self.atom()?;
        Some(if self.eat("**") {
            Expression::Call(&POWER, vec![base, self.power()?])
        } else {
            base
        })
    }

    fn atom(&mut self) -> Option<Expression<'t>> {
        let text = self.0.trim_start();
        let end = text.find(|it: char| !it.is_alphanumeric() && !"_.".contains(it));
        let word;
        (word, self.0) = text.split_at(end.unwrap_or(text.len()));
        if word.starts_with(|it: char| it.is_ascii_digit() || it == '.') {
            return Some(Expression::Number(word.parse().ok()?, word.parse::<i64>().is_ok()));
        }
        if !self.eat("(") {
            return (!word.is_empty() && !word.contains('.')).then_some(Expression::Column(word));
        }
        let made = match word {
            "" | "I" => self.sum()?,
            "Q" => {
                let mark = ["'", "\""].into_iter().find(|mark| self.eat(mark))?;
                let name;
                (name, self.0) = self.0.split_once(mark).filter(|it| !it.0.contains('\\'))?;
                Expression::Column(name)
            }
            _ => {
                let name = word.strip_prefix("np.").or(word.strip_prefix("numpy."))?;
                let mut operands = vec![self.sum()?];
                if name == "power" && self.eat(",") {
                    operands.push(self.sum()?);
                }
                Expression::Call(function(name, operands.len())?, operands)
            }
        };
        self.eat(")").then_some(made)
    }
}

fn function(name: &str, operands: usize) -> Option<&'static Kernel> {
    Some(match name {
        "log" => &LOG,
        "log1p" => &LOG1P,
        "log2" => &LOG2,
        "log10" => &LOG10,
        "exp" => &EXP,
        "sqrt" => &SQRT,
        "square" => &SQUARE,
        "abs" => &ABS,
        "sin" => &SIN,
        "cos" => &COS,
        "power" if operands == 2 => &POWER,
        _ => return None,
    })
}
