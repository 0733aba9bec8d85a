//! Runs a job with the widest vector instructions that this processor has.
//!
//! The build targets the baseline of its architecture, which gives SSE2 or NEON. The wider
//! variants are compiled beside it, and one is chosen when a forest loads.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod forks;
mod gather;
mod lanes;
mod tables;

pub use forks::{Forks, Question};
pub use gather::Gather;
pub use lanes::{Doubles, FAN, Keys, Lanes, Line, Portable, WORDS};
pub use tables::{look_up, table_lines, table_of};

/// Work whose `run` is `inline(always)`, so that it is compiled once per instruction set.
pub trait Job {
    fn run(self, lanes: impl Lanes);
}

/// A set of vector instructions, from the narrowest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Instructions {
    /// What every processor of the architecture has.
    Portable,
    /// AVX2, with BMI.
    Avx2,
    /// AVX-512 F and BW, with BMI.
    Avx512,
}

impl Instructions {
    /// All sets, with their names.
    pub const NAMES: &[(&str, Self)] =
        &[("portable", Self::Portable), ("avx2", Self::Avx2), ("avx512", Self::Avx512)];
}

/// Instructions that this processor is known to have.
#[derive(Clone, Copy, Debug)]
pub enum Supported {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2(avx2::Avx2),
    #[cfg(target_arch = "x86_64")]
    Avx512(avx512::Avx512),
}

impl Supported {
    /// The widest instructions that the processor has, up to `most`.
    pub fn up_to(most: Instructions) -> Self {
        let from_widest: &[Option<Self>] = &[
            #[cfg(target_arch = "x86_64")]
            avx512::Avx512::detect().map(Self::Avx512),
            #[cfg(target_arch = "x86_64")]
            avx2::Avx2::detect().map(Self::Avx2),
        ];
        from_widest.iter().flatten().copied().find(|it| it.set() <= most).unwrap_or(Self::Portable)
    }

    pub fn name(self) -> &'static str {
        Instructions::NAMES[self.set() as usize].0
    }

    #[inline]
    pub fn run(self, job: impl Job) {
        match self {
            Self::Portable => run_portably(job),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(lanes) => lanes.run(job),
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(lanes) => lanes.run(job),
        }
    }

    fn set(self) -> Instructions {
        match self {
            Self::Portable => Instructions::Portable,
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(_) => Instructions::Avx2,
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(_) => Instructions::Avx512,
        }
    }
}

#[inline(never)]
fn run_portably(job: impl Job) {
    job.run(Portable);
}
