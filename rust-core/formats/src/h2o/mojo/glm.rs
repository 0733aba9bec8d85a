//! A generalized linear model, whose columns are the categories and then the numbers.

use super::super::output::Arithmetic;
use super::manifest::{Manifest, bad_setting};
use scoredata_model::error::{Error, Result, quote};
use scoredata_model::{Assembly, Check, Derived, Gap, Map, Precision, Step};

/// H2O's short name for the algorithm.
pub const ID: &str = "glm";
pub const NEWEST_VERSION: u32 = 100;

/// How a linear function reads a row: with a weight for each level, and one for each number.
pub struct Design<'a> {
    /// The slot of each category, with its number of levels.
    pub categories: Vec<(usize, usize)>,
    pub numbers: &'a [usize],
    /// The first weight of each category, and that of the numbers.
    starts: Vec<usize>,
    skips_first_level: bool,
}

impl<'a> Design<'a> {
    /// `levels` is the number of levels of each of the `slots`, if it holds a category.
    pub fn new(manifest: &Manifest, slots: &'a [usize], levels: &[Option<usize>]) -> Result<Self> {
        let categories: Vec<_> =
            slots.iter().zip(levels).map_while(|it| Some((*it.0, (*it.1)?))).collect();
        let numbers = &slots[categories.len()..];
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

/// Adds a sum for each of the model's margins.
pub fn add(
    manifest: &Manifest,
    slots: &[usize],
    levels: &[Option<usize>],
    assembly: &mut Assembly,
) -> Result<Arithmetic> {
    let design = Design::new(manifest, slots, levels)?;
    let (modes, numbers) = fill_gaps(manifest, &design, assembly)?;
    let (classes, family) = (manifest.classes()?, manifest.text("family").unwrap_or_default());
    let margins = if matches!(family, "multinomial" | "ordinal") { classes } else { 1 };
    let all = manifest.list::<f64>("beta")?.unwrap_or_default();
    if all.len() != margins * (design.width() + 1) {
        return Err(bad_setting("beta"));
    }
    for weights in all.chunks(design.width() + 1) {
        let mut terms = Vec::new();
        for (category, &(slot, count)) in design.categories.iter().enumerate() {
            let own = design.part(category, weights);
            let weight =
                |level| design.place(level).and_then(|at| own.get(at)).map_or(0.0, |it| *it);
            let missing = modes.get(category).map_or(f64::NAN, |&mode| weight(mode));
            let table =
                Map::Table { values: (0..count).map(weight).collect(), beyond: 0.0, missing };
            terms.push((assembly.map(slot, [table])?, 1.0));
        }
        let own = design.part(design.categories.len(), weights);
        terms.extend(numbers.iter().copied().zip(own.iter().copied()));
        let margin = assembly.prepare(Derived::Linear(terms, weights[design.width()]))?;
        assembly.add_sum(margin)?;
    }
    let adds_offset = assembly.schema().offset.is_some() && family != "multinomial";
    let margin = Vec::from_iter(adds_offset.then_some(Step::AddOffset(Precision::Double)));
    Ok(Arithmetic { margin, link: link(manifest, classes)? })
}

/// The level that stands in for each missing category, and the numbers with their gaps filled.
fn fill_gaps(
    manifest: &Manifest,
    design: &Design<'_>,
    assembly: &mut Assembly,
) -> Result<(Vec<usize>, Vec<usize>)> {
    if !manifest.flag("mean_imputation")? {
        for slot in design.categories.iter().map(|it| it.0).chain(design.numbers.iter().copied()) {
            let step = "a GLM that skipped incomplete rows".into();
            assembly.require(Check { slot, range: Check::ANY, gap: Gap::Refused, step })?;
        }
        return Ok((Vec::new(), design.numbers.to_vec()));
    }
    let modes: Vec<usize> = manifest.list("cat_modes")?.unwrap_or_default();
    let means: Vec<f64> = manifest.list("num_means")?.unwrap_or_default();
    if modes.len() < design.categories.len() || means.len() < design.numbers.len() {
        return Err(bad_setting("num_means or cat_modes"));
    }
    let fill = |(&slot, mean)| assembly.map(slot, [Map::Fill(mean)]);
    Ok((modes, design.numbers.iter().zip(means).map(fill).collect::<Result<_>>()?))
}

/// The inverse of the link.
pub fn link(glm: &Manifest, classes: usize) -> Result<Vec<Step>> {
    let [family, name] = ["family", "link"].map(|key| glm.text(key).unwrap_or_default());
    let power = glm.optional("tweedie_link_power")?.unwrap_or(0.0);
    Ok(match (family, name, classes) {
        ("multinomial", _, 2..) => vec![Step::Softmax],
        ("ordinal", _, 3..=MOST_GRADES) => vec![Step::Sigmoid, differences(classes)],
        (_, "logit", 2) => vec![Step::Sigmoid, Step::Complement],
        (_, "identity", 1) => Vec::new(),
        (_, "log", 1) => vec![Step::Exp],
        (_, "inverse", 1) => vec![Step::Reciprocal, Step::Clamp(1.0 / -1e-5, 1.0 / 1e-5)],
        (_, "tweedie", 1) if power == 0.0 => vec![Step::Exp, Step::Clamp(2e-16, f64::INFINITY)],
        (_, "tweedie", 1) => vec![Step::Power(1.0 / power)],
        _ => {
            return Err(Error::unsupported(
                format_args!("a GLM of family {} with link {}", quote(family), quote(name)),
                "train it with the family's default link",
            ));
        }
    })
}

/// The classes of an ordinal model. Its output takes their square.
const MOST_GRADES: usize = 1000;

/// Turns the probabilities of being at most each class into those of being it.
fn differences(classes: usize) -> Step {
    let row = |class: usize| {
        let mut row = vec![0.0; classes + 1];
        row[if class + 1 < classes { class } else { classes }] = 1.0;
        if let Some(lower) = class.checked_sub(1) {
            row[lower] = -1.0;
        }
        row
    };
    Step::Linear((0..classes).map(row).collect())
}
