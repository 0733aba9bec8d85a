//! Tests of the library against the trainers' own answers.

mod archives;
mod audit;
mod calls;
mod defaults;
mod edited;
mod explain;
mod export;
mod frames;
mod h2o;
mod hostile;
mod metrics;
mod mlflow;
mod onnx;
mod outputs;
mod parity;
mod pitfalls;
mod pmml;
mod r;
mod reasons;
mod refusals;
mod sparkml;
mod threshold;
