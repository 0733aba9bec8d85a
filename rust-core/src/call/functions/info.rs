//! `scoredata_info`: what a model is and needs, as JSON.

use crate::call::function::{Function, Kind};
use crate::info::Info;
use crate::input::ColumnType;

pub const FUNCTION: Function = Function::new(
    "scoredata_info",
    || ColumnType::Text,
    Kind::Constant(|predictor| Info::of(predictor).to_json()),
);
