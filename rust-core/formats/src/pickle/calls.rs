//! What stands for a call. The few that only build a container or look up a name yield just that;
//! any other stays an instance, which a reader knows by its class or refuses.

use scoredata_model::error::{Error, Result};

use super::graph::{Graph, Id, Name, Node};

/// Helpers of cloudpickle, which joblib also holds a copy of, and of dill.
fn is_by_value(name: Name<'_>) -> bool {
    name.module.contains("cloudpickle") || name.package() == "dill"
}

impl Graph<'_> {
    pub(super) fn call(&mut self, callee: Id, arguments: Id) -> Result<Id> {
        if let Some(value) = self.spell(callee, arguments)? {
            return Ok(value);
        }
        let given = self.items(arguments);
        let Some(name) = self.name(callee) else { return self.add_instance(callee, arguments) };
        let is_latin = |id| matches!(self.text(id), Some("latin1" | "latin-1"));
        match (name.parts(), given) {
            (("copyreg", "_reconstructor"), &[class, base, content]) => {
                let instance = self.add_instance(class, Id::NONE)?;
                self.fill(instance, base, content)?;
                Ok(instance)
            }
            (("copyreg", "__newobj__"), &[class]) => self.add_instance(class, Id::NONE),
            (("_codecs", "encode") | ("builtins", "bytearray"), &[text, code])
                if is_latin(code) =>
            {
                self.copy(self.text(text).map_or(0, str::len))?;
                let letters = self.text(text).map(str::chars);
                let bytes = letters.and_then(|it| it.map(|it| u8::try_from(it).ok()).collect());
                let bytes: Vec<_> =
                    bytes.ok_or_else(|| Error::malformed("the pickle's bytes are no Latin-1"))?;
                self.add(Node::Bytes(bytes.into()))
            }
            (("builtins", "bytes" | "bytearray"), []) => self.add(Node::Bytes(Vec::new().into())),
            (("builtins", "bytearray") | ("pyarrow", "py_buffer"), &[bytes])
                if self.bytes(bytes).is_some() =>
            {
                Ok(bytes)
            }
            (("pyarrow", "_restore_array"), &[parts]) => match self.arrow_texts(parts)? {
                Some(texts) => Ok(texts),
                None => self.add_instance(callee, arguments),
            },
            (("builtins", "set" | "frozenset"), &[items]) => {
                self.copy(size_of_val(self.items(items)))?;
                self.add(Node::Set(self.items(items).to_vec()))
            }
            (("numpy", "_ufunc_reconstruct"), &[module, name]) => {
                self.add(Node::Global(module, name))
            }
            (("numpy", _), _) => match self.call_numpy(callee, arguments)? {
                Some(node) => self.add(node),
                None => self.add_instance(callee, arguments),
            },
            _ if is_by_value(name) || name.parts() == ("builtins", "FunctionType") => {
                match self.call_by_value(callee, arguments)? {
                    Some(id) => Ok(id),
                    None => self.add_instance(callee, arguments),
                }
            }
            _ => self.add_instance(callee, arguments),
        }
    }

    /// Protocols 0 and 1 pass the content of a subclass of dict or list as a whole.
    fn fill(&mut self, instance: Id, base: Id, content: Id) -> Result<()> {
        let is_dict = self.name(base).is_some_and(|base| base.name == "dict");
        let ids = if is_dict { self.pairs(content).as_flattened() } else { self.items(content) };
        let ids = ids.to_vec();
        self.copy(size_of_val(&ids[..]))?;
        if let Node::Instance(instance) = self.node_mut(instance) {
            *(if is_dict { &mut instance.entries } else { &mut instance.items }) = ids;
        }
        Ok(())
    }

    /// A class or function whose code is in the file is reduced to its name.
    fn call_by_value(&mut self, callee: Id, arguments: Id) -> Result<Option<Id>> {
        let helper = self.name(callee).map_or("", |it| it.name);
        let first_argument = |id| match self.node(id) {
            Node::Instance(call) => self.items(call.arguments).first().copied(),
            _ => None,
        };
        let (module, name) = match (helper, self.items(arguments)) {
            ("_make_skeleton_class" | "_create_type", &[_, name, ..]) => ("__main__", name),
            (
                "_make_function" | "_make_skel_func" | "_create_function" | "FunctionType",
                &[code, ..],
            ) => {
                let Node::Instance(code) = self.node(code) else { return Ok(None) };
                // Of the texts that describe code, the first is its file and the second its name.
                let parts = self.items(code.arguments).iter().take(32);
                let mut texts = parts.filter(|&&part| matches!(self.node(part), Node::Text(_)));
                let Some(&name) = texts.nth(1) else { return Ok(None) };
                ("__main__", name)
            }
            ("_fill_function" | "_rehydrate_skeleton_class", &[made, ..]) => return Ok(Some(made)),
            ("_builtin_type", &[name]) if self.text(name) == Some("LambdaType") => {
                ("builtins", self.add_text("FunctionType")?)
            }
            ("_builtin_type" | "_load_type", &[name]) => ("builtins", name),
            ("_get_attr", &[module, name]) => {
                let module = first_argument(module);
                return module.map(|module| self.add(Node::Global(module, name))).transpose();
            }
            ("_create_array", &[maker, arguments, state, ..]) => {
                let array = self.add_instance(maker, arguments)?;
                return self.set_state(array, state).map(|()| Some(array));
            }
            _ => return Ok(None),
        };
        let module = self.add_text(module)?;
        self.add(Node::Global(module, name)).map(Some)
    }

    pub(super) fn is_joblib_array(&self, id: Id) -> bool {
        let Node::Instance(instance) = self.node(id) else { return false };
        let class = self.name(instance.class);
        class.is_some_and(|it| it.name == "NumpyArrayWrapper" && it.module.contains("joblib"))
    }

    pub(super) fn set_state(&mut self, target: Id, state: Id) -> Result<()> {
        if let Some(node) = self.numpy_with_state(target, state)? {
            *self.node_mut(target) = node;
        } else if let Node::Instance(instance) = self.node_mut(target) {
            instance.state = state;
        } else if self.name(target).is_none() {
            return Err(Error::malformed("the pickle gives a state to what can have none"));
        }
        Ok(())
    }
}
