//! The classes of a POJO, which refer to each other by name.

use foldhash::HashMap;

use super::cursor::Cursor;
use scoredata_model::error::{Error, Result, quote};
use scoredata_model::limits;

/// The classes that have yet to be read. H2O uses each once, so that a cycle cannot pass.
pub struct Classes<'a> {
    bodies: HashMap<&'a [u8], Cursor<'a>>,
    names_read: usize,
}

impl<'a> Classes<'a> {
    /// Finds the classes from `cursor` to the end of the file.
    pub fn find(mut cursor: Cursor<'a>) -> Result<Self> {
        let mut bodies = HashMap::default();
        while !cursor.is_at_end() {
            let [name, _] = cursor.expect("class $")?.names;
            cursor.expect_any(&["{", "implements java.io.Serializable {"])?;
            cursor.require(bodies.insert(name, cursor).is_none())?;
            limits::POJO_CLASSES.check(bodies.len())?;
            cursor.skip_block()?;
        }
        Ok(Self { bodies, names_read: 0 })
    }

    /// The body of the class that the code at `caller` names.
    pub fn take(&mut self, name: &[u8], caller: &Cursor) -> Result<Cursor<'a>> {
        self.bodies.remove(name).ok_or_else(|| {
            let cause = format!("the class {} is absent, or used twice", quote(name));
            caller.locate(Error::malformed(cause))
        })
    }

    /// Refuses a class that nothing used.
    pub fn finish(self) -> Result<()> {
        match self.bodies.iter().min_by_key(|(_, body)| body.passed().len()) {
            None => Ok(()),
            Some((name, body)) => Err(body.locate(Error::unsupported(
                format_args!("the class {}, which the model does not use,", quote(name)),
                "give the POJO as H2O wrote it",
            ))),
        }
    }

    /// An array of strings: `null`, the strings themselves, or the class that holds them.
    pub fn strings(&mut self, cursor: &mut Cursor<'a>) -> Result<Option<Vec<String>>> {
        if let Some(found) = cursor.eat("$.VALUES") {
            let body = self.take(found.names[0], cursor)?;
            return self.holder(body).map(Some);
        }
        if cursor.eats("null") {
            return Ok(None);
        }
        cursor.eat("new String[]");
        cursor.list(limits::LEVEL_NAMES, |cursor| self.string(cursor)).map(Some)
    }

    /// A class that fills its array in parts, to stay within the JVM's limit on a method's size.
    fn holder(&mut self, mut body: Cursor<'a>) -> Result<Vec<String>> {
        let [count, ..] =
            body.expect("public static final String[] VALUES = new String[#];")?.numbers;
        body.expect("static {")?;
        let mut parts = Vec::new();
        while !body.eats("}") {
            parts.push(body.expect("$.fill(VALUES);")?.names[0]);
            limits::POJO_CLASSES.check(parts.len())?;
        }
        let mut strings = Vec::new();
        for part in parts {
            let [name, _] = body.expect("static final class $")?.names;
            body.require(name == part)?;
            body.eat("implements java.io.Serializable");
            body.expect("{ static final void fill(String[] sa) {")?;
            while !body.eats("} }") {
                let [position, ..] = body.expect("sa[#] =")?.numbers;
                body.require(position == strings.len() as f64)?;
                strings.push(self.string(&mut body)?);
                body.expect(";")?;
            }
        }
        body.expect("}")?;
        body.require(count == strings.len() as f64).map(|()| strings)
    }

    fn string(&mut self, cursor: &mut Cursor) -> Result<String> {
        self.names_read = limits::LEVEL_NAMES.check(self.names_read + 1)?;
        cursor.string()
    }
}
