//! The engines by name.

/// Which engine to use. Past the memory budget a leaner one takes over, whatever the choice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum EngineChoice {
    /// For each group of trees, the one that the cost rule expects to be fastest.
    Auto,
    /// One bit a row, for batches however small. A single row gets what `Auto` would.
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
