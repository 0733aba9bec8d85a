//! Which measures people see, and two models' measures side by side.

use scoredata_core::metrics::{Contrast, Group, Grouped, MEASURES, Measure, Measures};

use crate::render::{Grid, rounded};

/// The measures that any of these models has. For a probability, the Brier score stands for the
/// errors of a value.
pub fn shown(models: &[&Measures]) -> Vec<Measure> {
    let are_probabilities = models.iter().all(|it| it.report.brier.is_some());
    let is_shown = |measure: &Measure| {
        !(are_probabilities && ["rmse", "mae", "r2"].contains(&measure.name))
            && models.iter().any(|it| (measure.of)(it).is_some())
    };
    MEASURES.into_iter().filter(is_shown).collect()
}

pub fn group_name<T>(group: &Group<T>) -> String {
    group.group.clone().unwrap_or_else(|| "NULL".into())
}

/// The measures of all rows, and then how they change in each group.
pub fn contrasts(Grouped { all, by, groups, .. }: &Grouped<Contrast>) -> Vec<Grid> {
    let shown = shown(&[&all.old, &all.new]);
    let change = |it: &Contrast, measure: &Measure| {
        let change = it.change[measure.name];
        format!("{}{}", if change > Some(0.0) { "+" } else { "" }, rounded(change))
    };
    let rows = shown.iter().map(|measure| {
        let [old, new] = [&all.old, &all.new].map(|it| rounded((measure.of)(it)));
        vec![measure.title.into(), old, new, change(all, measure)]
    });
    let mut grids = vec![Grid::new(["Measure", "Old", "New", "Change"], 1..4, rows)];
    if let Some((by, groups)) = by.as_ref().zip(groups.as_ref()) {
        let rows = groups.iter().map(|it| {
            let changes = shown.iter().map(|measure| change(&it.own, measure));
            [group_name(it), it.own.old.report.rows.to_string()]
                .into_iter()
                .chain(changes)
                .collect()
        });
        let titles = shown.iter().map(|it| it.title.to_owned());
        let header = [format!("Change by {by}"), "rows".into()].into_iter().chain(titles);
        grids.push(Grid::new(header, 1..usize::MAX, rows));
    }
    grids
}
