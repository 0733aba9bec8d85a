//! The tool, run as its users run it.

mod audit;
mod clean;
mod compare;
mod conversions;
mod evaluate;
mod folders;
mod gate;
mod inspect;
mod measures;
mod orc;
mod outputs;
mod packaging;
mod parity;
mod parquet;
mod parquet_kept;
mod reasons;
mod released;
mod saved_files;
mod score;
mod support;
mod transform;
mod trips;
mod uneven_parts;
mod usage;
