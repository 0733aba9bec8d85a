//! The values of the option `engine`.

/// Which engine to use. If its tables exceed the memory budget, one with smaller tables is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum EngineChoice {
    /// For each group of trees, the one that the cost rule expects to be fastest.
    Auto,
    /// The bitmask engine, even for small batches. A single row is scored as with `Auto`.
    Sliced,
    /// A table that yields the leaves of symmetric trees.
    Symmetric,
    /// A table of masks for the top of each tree, and a walk below it.
    Mask,
    /// A walk of many trees at once.
    Walk,
    /// The plain walk that defines the result.
    Reference,
}

impl EngineChoice {
    /// The choices, with the names that the option `engine` takes.
    pub const NAMES: &[(&str, Self)] = &[
        ("auto", Self::Auto),
        ("sliced", Self::Sliced),
        ("symmetric", Self::Symmetric),
        ("mask", Self::Mask),
        ("walk", Self::Walk),
        ("reference", Self::Reference),
    ];
}
