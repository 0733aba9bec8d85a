//! R's code as data: the parts of a call, and what can be told of a function without running it.

use scoredata_model::error::{Error, Result, shorten};
use scoredata_model::limits;

use super::kind;
use super::object::Object;

/// The packages whose functions a formula may name with `::`.
const PACKAGES: [&str; 3] = ["base", "stats", "dplyr"];
/// What an object that waits to be searched counts as, in values that are read.
const PENDING_COST: usize = 40;

pub struct Call<'a> {
    pub function: String,
    /// Each with its name, if it has one.
    pub arguments: Vec<(Option<String>, Object<'a>)>,
}

impl<'a> Call<'a> {
    /// The arguments in the order of these parameters: first by name, and then by position.
    pub fn matched<const N: usize>(&self, names: [&str; N]) -> Result<[Option<Object<'a>>; N]> {
        let mut matched = [None; N];
        let (named, plain) = self.arguments.iter().partition::<Vec<_>, _>(|it| it.0.is_some());
        for (name, argument) in named.into_iter().chain(plain) {
            let fits = |at: &usize| name.as_ref().is_none_or(|name| name == names[*at]);
            let place = (0..N).filter(fits).find(|&at| matched[at].is_none());
            matched[place.ok_or_else(|| self.refusal(" with these arguments"))?] = Some(*argument);
        }
        Ok(matched)
    }

    /// The same, where none may be left out.
    pub fn all<const N: usize>(&self, names: [&str; N]) -> Result<[Object<'a>; N]> {
        let all: Vec<_> = self.matched(names)?.into_iter().flatten().collect();
        all.try_into().map_err(|_| self.refusal(" with these arguments"))
    }

    pub fn refusal(&self, detail: &str) -> Error {
        let what = format_args!("the function {}(){detail}", shorten(&self.function));
        Error::unsupported(what, "compute that column before the model is fitted, and again in SQL")
    }
}

impl<'a> Object<'a> {
    pub fn call(self) -> Option<Call<'a>> {
        let mut cells = Some(self.cells()).filter(|_| self.node.kind == kind::CALL)?;
        let (_, function) = cells.next()?;
        let path: Vec<_> = function.cells().take(4).filter_map(|it| it.1.symbol()).collect();
        let function = match (function.symbol(), &path[..]) {
            (Some(name), _) => name.into_owned(),
            (_, [sign, package, name]) if sign == "::" && PACKAGES.contains(&&**package) => {
                name.to_string()
            }
            (_, [sign, package, name]) => format!("{package}{sign}{name}"),
            _ => "function".into(),
        };
        let arguments = cells.map(|(name, it)| (name.map(Into::into), it));
        // Whatever takes the arguments refuses so many.
        let arguments = arguments.take(limits::FEATURES.most + 1).collect();
        Some(Call { function, arguments })
    }

    /// What a quosure holds; any other object is itself.
    pub fn unquoted(self) -> Self {
        if self.inherits("quosure") { self.part(2).part(1) } else { self }
    }

    /// Whether this is a function of a package, or one that such a function made.
    pub fn is_function_of(self, package: &str) -> bool {
        let is_home = |it: Self| {
            it.node.kind == kind::NAMESPACE
                && it.stored_texts().next().flatten().as_deref() == Some(package)
        };
        self.node.kind == kind::CLOSURE && (is_home(self.part(0)) || is_home(self.part(0).part(0)))
    }

    /// Whether a function's code holds this name.
    pub fn mentions(self, name: &str) -> bool {
        let mut pending = vec![self];
        while let Some(object) = pending.pop() {
            if object.symbol().as_deref() == Some(name) {
                return true;
            }
            // Only these can be shared, and so lead in a circle.
            if !matches!(object.node.kind, kind::ENVIRONMENT | kind::POINTER) {
                pending.extend(object.parts().take_while(|_| self.charge(PENDING_COST).is_ok()));
            }
        }
        false
    }
}
