//! Compiles all forests of a graph, and divides one memory budget among them.

use std::sync::Arc;

use foldhash::HashMap;
use scoredata_model::error::Result;
use scoredata_model::{Forest, Graph};

use crate::choice::EngineChoice;
use crate::engine::{Engine, EngineReport};
use crate::simd::Instructions;

/// The largest budget. It keeps the index of any bit in a table within 32 bits.
const MOST_BYTES: usize = 500 << 20;

/// An engine for each of a graph's [forests](Graph::forests), in their order.
#[derive(Debug)]
pub struct Engines {
    all: Vec<Arc<Engine>>,
    /// By the address of the forest.
    positions: HashMap<usize, usize>,
    report: EngineReport,
}

impl Engines {
    /// Compiles each forest, from the smallest to the largest. Each gets an equal share of `budget`
    /// bytes, and passes what it does not use on to the larger ones.
    pub fn new(
        graph: &Graph,
        choice: EngineChoice,
        budget: usize,
        most: Instructions,
    ) -> Result<Self> {
        let forests = graph.forests();
        let mut order: Vec<_> = forests.iter().enumerate().collect();
        order.sort_by_cached_key(|(_, forest)| forest.node_count());
        let (mut left, mut all) = (budget.min(MOST_BYTES), Vec::new());
        for (done, &(position, &forest)) in order.iter().enumerate() {
            let engine =
                Engine::new(Arc::clone(forest), choice, left / (order.len() - done), most)?;
            left = left.saturating_sub(engine.report().table_bytes);
            all.push((position, Arc::new(engine)));
        }
        let mut report = match all.last() {
            Some((_, largest)) => largest.report().clone(),
            None => Engine::new(Arc::default(), choice, 0, most)?.report().clone(),
        };
        if all.len() > 1 {
            report.reason = format!("{} forests; in the largest, {}", all.len(), report.reason);
            report.table_bytes = all.iter().map(|(_, it)| it.report().table_bytes).sum();
        }
        all.sort_unstable_by_key(|it| it.0);
        let positions = forests.iter().map(|it| Arc::as_ptr(it).addr()).zip(0..).collect();
        Ok(Self { all: all.into_iter().map(|it| it.1).collect(), positions, report })
    }

    /// The engines.
    pub fn all(&self) -> &[Arc<Engine>] {
        &self.all
    }

    /// The position of one of the graph's forests.
    pub fn position(&self, forest: &Arc<Forest>) -> usize {
        self.positions[&Arc::as_ptr(forest).addr()]
    }

    /// Which engines were chosen, and why.
    pub fn report(&self) -> &EngineReport {
        &self.report
    }
}
