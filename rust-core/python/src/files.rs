//! A model's files. Python holds their content, so that a model can be sent to another process.

use std::collections::HashMap;

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use scoredata_core::{Disk, Error, Files, Result, check_model};

use crate::raise;

/// The SHA-256 and the content of each file, by name.
#[derive(FromPyObject)]
pub struct Held(HashMap<String, (String, PyBackedBytes)>);

impl Held {
    fn get(&self, name: &str) -> Result<&(String, PyBackedBytes)> {
        self.0.get(name).ok_or_else(|| Error::File(format!("{name} did not come with the model")))
    }
}

impl Files for Held {
    fn title(&mut self, name: &str) -> Result<String> {
        Ok(name.to_owned())
    }

    fn digest(&mut self, name: &str) -> Result<Option<String>> {
        Ok(Some(self.get(name)?.0.clone()))
    }

    fn read(&mut self, name: &str) -> Result<Vec<u8>> {
        Ok(self.get(name)?.1.to_vec())
    }
}

/// The content of a file, or of a folder as one archive, within the library's limits.
#[pyfunction]
pub fn read(py: Python<'_>, path: &str) -> PyResult<Vec<u8>> {
    py.detach(|| Disk.read_to_share(path, |file| check_model(file).is_ok())).map_err(raise)
}
