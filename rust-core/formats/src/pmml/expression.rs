//! Fields by name, the expressions that derive them, and the calls of functions.

use scoredata_model::error::{Error, Result, quote};
use scoredata_model::{Concern, Val};

use super::context::{Context, Field, Scope};
use super::value::{DataType, Value};
use super::xml::Element;

impl<'a> Context<'a> {
    /// A field that a model reads. The rows in which it cannot be computed fail.
    pub fn used(&mut self, name: &'a str) -> Result<Value<'a>> {
        let value = self.field(name)?;
        self.sound(value, name)
    }

    /// The same, as a number.
    pub fn used_number(&mut self, name: &'a str) -> Result<Val> {
        let value = self.field(name)?;
        let number = self.as_number(&value)?;
        Ok(self.sound(number, name)?.val)
    }

    /// Makes the rows fail in which a value of this name cannot be computed.
    pub fn sound(&mut self, value: Value<'a>, name: &str) -> Result<Value<'a>> {
        if let Some(fault) = value.fault {
            let words =
                format!("leaves the PMML file's field {} without a valid value", quote(name));
            self.fail(fault, Concern::Invalid, Some(words))?;
        }
        Ok(value.with_fault(None))
    }

    pub fn field(&mut self, name: &'a str) -> Result<Value<'a>> {
        let mut scopes = self.scopes.iter().enumerate().rev();
        match scopes.find_map(|(level, scope)| Some((level, scope.get(name)?))) {
            Some((_, Field::Known(value))) => value.clone(),
            Some((level, &Field::Pending(derived))) => self.derive_in(level, name, derived),
            None => Err(bad_field(name, "is neither an input nor derived")),
        }
    }

    /// A derived field sees only the scopes up to its own.
    fn derive_in(&mut self, level: usize, name: &'a str, it: Element<'a>) -> Result<Value<'a>> {
        let inner = self.scopes.split_off(level + 1);
        self.define(name, Field::Known(Err(bad_field(name, "is derived from itself"))));
        let value = self.deeper(|own| own.derived(it));
        self.define(name, Field::Known(value.clone()));
        self.scopes.extend(inner);
        value
    }

    /// The value of an element that holds an expression, in the type that the element declares.
    pub fn derived(&mut self, holder: Element<'a>) -> Result<Value<'a>> {
        let is_expression =
            |it: &Element<'_>| !matches!(it.name(), "ParameterField" | "Decisions" | "Value");
        let expression = holder.children().find(is_expression);
        let value = self.expression(expression.ok_or_else(|| holder.lacks("expression"))?)?;
        self.declared(value, holder)
    }

    /// A value in the type that an element declares, if it declares one.
    pub fn declared(&mut self, value: Value<'a>, element: Element<'a>) -> Result<Value<'a>> {
        self.cast(&value, DataType::declared_by(element)?.unwrap_or(value.of))
    }

    fn expression(&mut self, expression: Element<'a>) -> Result<Value<'a>> {
        self.deeper(|it| match expression.name() {
            "Apply" => it.apply(expression),
            "Constant" => it.constant(expression),
            _ => it.of_fields(expression),
        })
    }

    /// The fields are read here, so that the way down an expression takes little stack.
    fn of_fields(&mut self, expression: Element<'a>) -> Result<Value<'a>> {
        let mut values = Vec::new();
        for reader in [expression].into_iter().chain(expression.all("FieldColumnPair")) {
            if let Some(name) = reader.get("field") {
                values.push(self.field(name)?);
            }
        }
        self.mapping(expression, &values)
    }

    fn constant(&mut self, constant: Element<'a>) -> Result<Value<'a>> {
        let (of, text) = (DataType::declared_by(constant)?, constant.text());
        if constant.flag("missing", false) || text.is_empty() && of != Some(DataType::Text) {
            return self.missing(of.unwrap_or(DataType::Boolean));
        }
        self.literal(of.unwrap_or_else(|| DataType::spelled_by(text)), text)
    }

    fn apply(&mut self, apply: Element<'a>) -> Result<Value<'a>> {
        let mut arguments = Vec::new();
        for argument in apply.children() {
            arguments.push(self.expression(argument)?);
        }
        let defined = match self.functions.get(apply.need("function")?) {
            Some(&function) => Some(self.call(function, &arguments)?),
            None => None,
        };
        self.applied(apply, arguments, defined)
    }

    /// A function of the file's own sees only its arguments.
    fn call(&mut self, function: Element<'a>, arguments: &[Value<'a>]) -> Result<Value<'a>> {
        let scope = self.parameters(function, arguments)?;
        let outer = std::mem::replace(&mut self.scopes, vec![scope]);
        let result = self.deeper(|it| it.derived(function));
        self.scopes = outer;
        result
    }

    #[inline(never)]
    fn parameters(&mut self, function: Element<'a>, arguments: &[Value<'a>]) -> Result<Scope<'a>> {
        self.reread(CALL_COST * function.size())?;
        if function.all("ParameterField").count() != arguments.len() {
            let name = quote(function.need("name")?);
            return Err(Error::malformed(format!("a call of {name} has the wrong arguments")));
        }
        let named = |(parameter, value): (Element<'a>, &Value<'a>)| {
            let value = self.declared(value.clone().with_fault(None), parameter)?;
            Ok((parameter.need("name")?, Field::Known(Ok(value))))
        };
        function.all("ParameterField").zip(arguments).map(named).collect()
    }
}

/// What reading an expression again costs, beside reading one entry of a list.
const CALL_COST: usize = 16;

fn bad_field(name: &str, fault: &str) -> Error {
    Error::malformed(format!("the field {} {fault}", quote(name)))
}
