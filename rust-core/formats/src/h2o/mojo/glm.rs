//! A generalized linear model, whose columns are the categories and then the numbers.

use scoredata_model::error::{Error, Result, quote};
use scoredata_model::kernels::{RECIPROCAL, Unary};
use scoredata_model::{Builder, Check, Gap, Val};

use super::super::output::{Arithmetic, plus_offset};
use super::manifest::{Manifest, bad_setting};
use crate::link::Link;

/// H2O's short name for the algorithm.
pub const ID: &str = "glm";
pub const NEWEST_VERSION: u32 = 100;

/// How a linear function reads a row: with a weight for each level, and one for each number.
pub struct Design<'a> {
    /// The value of each category, with its number of levels.
    pub categories: Vec<(Val, usize)>,
    pub numbers: &'a [Val],
    /// The first weight of each category, and that of the numbers.
    starts: Vec<usize>,
    skips_first_level: bool,
}

impl<'a> Design<'a> {
    /// `levels` is the number of levels of each of the `vals`, if it holds a category.
    pub fn new(manifest: &Manifest, vals: &'a [Val], levels: &[Option<usize>]) -> Result<Self> {
        let categories: Vec<_> =
            vals.iter().zip(levels).map_while(|it| Some((*it.0, (*it.1)?))).collect();
        let numbers = &vals[categories.len()..];
        let starts: Vec<usize> = manifest.list("cat_offsets")?.unwrap_or(vec![0]);
        if (manifest.get("cats")?, manifest.get("nums")?) != (categories.len(), numbers.len())
            || levels[categories.len()..].iter().any(Option::is_some)
        {
            return Err(Error::unsupported(
                "a MOJO whose coefficients are for other columns than it lists",
                "train the model without interactions, and with categorical_encoding set to AUTO",
            ));
        }
        let is_in_range = starts.last().is_some_and(|&last| last <= u32::MAX as usize);
        if starts.len() != categories.len() + 1 || !starts.is_sorted() || !is_in_range {
            return Err(bad_setting("cat_offsets"));
        }
        let skips_first_level = !manifest.flag("use_all_factor_levels")?;
        Ok(Self { categories, numbers, starts, skips_first_level })
    }

    /// The number of weights.
    pub fn width(&self) -> usize {
        self.starts[self.categories.len()] + self.numbers.len()
    }

    /// The weights of one category, or past the last one those of the numbers.
    pub fn part<'w>(&self, category: usize, weights: &'w [f64]) -> &'w [f64] {
        &weights
            [self.starts[category]..self.starts.get(category + 1).copied().unwrap_or(self.width())]
    }

    /// A level's place among the weights of its category.
    pub fn place(&self, level: usize) -> Option<usize> {
        level.checked_sub(usize::from(self.skips_first_level))
    }
}

/// Adds the model's linear functions, and returns them with what follows them.
pub fn add(
    manifest: &Manifest,
    vals: &[Val],
    levels: &[Option<usize>],
    graph: &mut Builder,
) -> Result<(Vec<Val>, Arithmetic)> {
    let design = Design::new(manifest, vals, levels)?;
    let (modes, numbers) = fill_gaps(manifest, &design, graph)?;
    let (classes, family) = (manifest.classes()?, manifest.text("family").unwrap_or_default());
    let margins = if matches!(family, "multinomial" | "ordinal") { classes } else { 1 };
    let all = manifest.list::<f64>("beta")?.unwrap_or_default();
    if all.len() != margins * (design.width() + 1) {
        return Err(bad_setting("beta"));
    }
    let mut sums = Vec::new();
    for weights in all.chunks(design.width() + 1) {
        let mut terms = Vec::new();
        for (category, &(val, count)) in design.categories.iter().enumerate() {
            let own = design.part(category, weights);
            let weight =
                |level| design.place(level).and_then(|at| own.get(at)).map_or(0.0, |it| *it);
            let missing = modes.get(category).map_or(f64::NAN, |&mode| weight(mode));
            let table = Unary::take((0..count).map(weight).collect(), 0.0, missing);
            terms.push((graph.map(val, [table])?, 1.0));
        }
        let own = design.part(design.categories.len(), weights);
        terms.extend(numbers.iter().copied().zip(own.iter().copied()));
        sums.push(graph.linear(terms, weights[design.width()])?);
    }
    let margin = if family == "multinomial" { Link::new() } else { Link::new().each(plus_offset) };
    Ok((sums, Arithmetic { margin, link: link(manifest, classes)? }))
}

/// The level that stands in for each missing category, and the numbers with their gaps filled.
fn fill_gaps(
    manifest: &Manifest,
    design: &Design<'_>,
    graph: &mut Builder,
) -> Result<(Vec<usize>, Vec<Val>)> {
    if !manifest.flag("mean_imputation")? {
        for val in design.categories.iter().map(|it| it.0).chain(design.numbers.iter().copied()) {
            graph.require(
                val,
                Check::new(Check::ANY, Gap::Refused, "a GLM that skipped incomplete rows"),
            )?;
        }
        return Ok((Vec::new(), design.numbers.to_vec()));
    }
    let modes: Vec<usize> = manifest.list("cat_modes")?.unwrap_or_default();
    let means: Vec<f64> = manifest.list("num_means")?.unwrap_or_default();
    if modes.len() < design.categories.len() || means.len() < design.numbers.len() {
        return Err(bad_setting("num_means or cat_modes"));
    }
    let fill = |(&val, mean)| graph.map(val, [Unary::fill(mean)]);
    Ok((modes, design.numbers.iter().zip(means).map(fill).collect::<Result<_>>()?))
}

/// The inverse of the link.
pub fn link(glm: &Manifest, classes: usize) -> Result<Link> {
    let [family, name] = ["family", "link"].map(|key| glm.text(key).unwrap_or_default());
    let power = glm.optional("tweedie_link_power")?.unwrap_or(0.0);
    let link = Link::new();
    Ok(match (family, name, classes) {
        ("multinomial", _, 2..) => link.softmax(),
        ("ordinal", _, 3..) => link.sigmoid().then(differences),
        (_, "logit", 2) => link.sigmoid().both_classes(),
        (_, "identity", 1) => link,
        (_, "log", 1) => link.exp(),
        (_, "inverse", 1) => link.map([RECIPROCAL.alone()]).clamp(1.0 / -1e-5, 1.0 / 1e-5),
        (_, "tweedie", 1) if power == 0.0 => link.exp().clamp(2e-16, f64::INFINITY),
        (_, "tweedie", 1) => link.map([Unary::power(1.0 / power)]),
        _ => {
            return Err(Error::unsupported(
                format_args!("a GLM of family {} with link {}", quote(family), quote(name)),
                "train it with the family's default link",
            ));
        }
    })
}

/// Turns the probabilities of being at most each class into those of being it.
fn differences(g: &mut Builder, at_most: &[Val]) -> Result<Vec<Val>> {
    let bounds =
        [&[g.constant(0.0)?], &at_most[..at_most.len().saturating_sub(1)], &[g.constant(1.0)?]]
            .concat();
    bounds.windows(2).map(|pair| g.sub(pair[1], pair[0])).collect()
}
