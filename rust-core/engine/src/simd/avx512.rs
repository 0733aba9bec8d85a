//! The vector operations in AVX-512, where a cache line takes one register.

#![expect(unsafe_code)]

use std::arch::x86_64::*;
use std::mem::transmute;

use super::{Doubles, Job, Keys, Lanes, Line, WORDS};

/// Proof that the processor has AVX-512 and BMI.
#[derive(Clone, Copy, Debug)]
pub struct Avx512(());

impl Avx512 {
    /// The proof, if this processor has the instructions.
    pub fn detect() -> Option<Self> {
        let is_present = is_x86_feature_detected!("avx512f")
            && is_x86_feature_detected!("avx512bw")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("popcnt");
        is_present.then_some(Self(()))
    }

    #[inline]
    pub fn run(self, job: impl Job) {
        #[target_feature(enable = "avx512f,avx512bw,bmi1,bmi2,popcnt")]
        fn compiled(lanes: Avx512, job: impl Job) {
            job.run(lanes);
        }
        // SAFETY: only `detect` makes `self`, and it found each feature that is enabled above.
        unsafe { compiled(self, job) }
    }
}

impl Lanes for Avx512 {
    type Words = __m512i;
    const PICKS: usize = 256;

    #[inline(always)]
    fn load(self, line: Line) -> Self::Words {
        // SAFETY: both types are 64 bytes of integers.
        unsafe { transmute::<Line, Self::Words>(line) }
    }

    #[inline(always)]
    fn store(self, words: Self::Words) -> Line {
        // SAFETY: both types are 64 bytes of integers.
        unsafe { transmute::<Self::Words, Line>(words) }
    }

    #[inline(always)]
    fn and(self, a: Self::Words, b: Self::Words) -> Self::Words {
        // SAFETY: `self` proves the instructions.
        unsafe { _mm512_and_si512(a, b) }
    }

    #[inline(always)]
    fn add(self, a: Self::Words, b: Self::Words) -> Self::Words {
        // SAFETY: `self` proves the instructions.
        unsafe { _mm512_add_epi32(a, b) }
    }

    #[inline(always)]
    fn shift_left(self, words: Self::Words, bits: u32) -> Self::Words {
        // SAFETY: `self` proves the instructions.
        unsafe { _mm512_sllv_epi32(words, _mm512_set1_epi32(bits as i32)) }
    }

    #[inline(always)]
    fn shift_right(self, words: Self::Words, bits: u32) -> Self::Words {
        // SAFETY: `self` proves the instructions.
        unsafe { _mm512_srlv_epi32(words, _mm512_set1_epi32(bits as i32)) }
    }

    #[inline(always)]
    fn float_bits(self, words: Self::Words) -> Self::Words {
        // SAFETY: `self` proves the instructions.
        unsafe { _mm512_castps_si512(_mm512_cvtepi32_ps(words)) }
    }

    #[inline(always)]
    fn overlap(self, a: Self::Words, b: Self::Words) -> u16 {
        // SAFETY: `self` proves the instructions.
        unsafe { _mm512_test_epi32_mask(a, b) }
    }

    #[inline(always)]
    fn count_below(self, keys: &Keys, value: f64) -> usize {
        // SAFETY: `self` proves the instructions; the loads stay within the aligned keys.
        unsafe {
            let (keys, value) = (keys.0.as_ptr(), _mm512_set1_pd(value));
            let low = _mm512_cmp_pd_mask::<_CMP_LT_OQ>(_mm512_load_pd(keys), value);
            let high = _mm512_cmp_pd_mask::<_CMP_LT_OQ>(_mm512_load_pd(keys.add(8)), value);
            _mm512_kunpackb(high.into(), low.into()).count_ones() as usize
        }
    }

    #[inline(always)]
    fn or(self, a: Self::Words, b: Self::Words) -> Self::Words {
        // SAFETY: `self` proves the instructions.
        unsafe { _mm512_or_si512(a, b) }
    }

    #[inline(always)]
    fn xor(self, a: Self::Words, b: Self::Words) -> Self::Words {
        // SAFETY: `self` proves the instructions.
        unsafe { _mm512_xor_si512(a, b) }
    }

    #[inline(always)]
    fn narrow(self, values: &[f64; WORDS]) -> Self::Words {
        // SAFETY: `self` proves the instructions; the loads stay within the values.
        unsafe {
            let low = _mm256_castps_si256(_mm512_cvtpd_ps(_mm512_loadu_pd(values.as_ptr())));
            let high =
                _mm256_castps_si256(_mm512_cvtpd_ps(_mm512_loadu_pd(values.as_ptr().add(8))));
            _mm512_inserti64x4::<1>(_mm512_castsi256_si512(low), high)
        }
    }

    #[inline(always)]
    fn add_floats(self, a: Self::Words, b: Self::Words) -> Self::Words {
        // SAFETY: `self` proves the instructions.
        unsafe {
            _mm512_castps_si512(_mm512_add_ps(_mm512_castsi512_ps(a), _mm512_castsi512_ps(b)))
        }
    }

    #[inline(always)]
    fn count_less(self, counts: Self::Words, a: Self::Words, b: Self::Words) -> Self::Words {
        // SAFETY: `self` proves the instructions.
        unsafe {
            let is_less =
                _mm512_cmp_ps_mask::<_CMP_LT_OQ>(_mm512_castsi512_ps(a), _mm512_castsi512_ps(b));
            _mm512_mask_add_epi32(counts, is_less, counts, self.splat(1))
        }
    }

    #[inline(always)]
    fn equal(self, a: Self::Words, b: Self::Words) -> u16 {
        // SAFETY: `self` proves the instructions.
        unsafe { _mm512_cmp_ps_mask::<_CMP_EQ_OQ>(_mm512_castsi512_ps(a), _mm512_castsi512_ps(b)) }
    }

    #[inline(always)]
    fn pick<const SIZE: usize>(self, table: &[Line], positions: Self::Words) -> Self::Words {
        // SAFETY: `self` proves the instructions.
        unsafe {
            if SIZE <= WORDS {
                let positions = self.and(positions, self.splat(SIZE as u32 - 1));
                return _mm512_permutexvar_epi32(positions, self.load(table[0]));
            }
            let mut found = [positions; 8];
            for pair in 0..SIZE / 32 {
                let (low, high) = (self.load(table[2 * pair]), self.load(table[2 * pair + 1]));
                found[pair] = _mm512_permutex2var_epi32(low, positions, high);
            }
            for bit in [32, 64, 128] {
                let is_set = self.overlap(positions, self.splat(bit as u32));
                for pair in 0..SIZE / (2 * bit) {
                    found[pair] =
                        _mm512_mask_blend_epi32(is_set, found[2 * pair], found[2 * pair + 1]);
                }
            }
            found[0]
        }
    }

    #[inline(always)]
    fn add_doubles(self, low: Self::Words, high: Self::Words, totals: &mut Doubles) {
        const PAIRS: Line = Line([0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23]);
        for (half, totals) in (0..).zip(totals.0.as_chunks_mut::<8>().0) {
            let pairs = self.add(self.load(PAIRS), self.splat(8 * half));
            // SAFETY: `self` proves the instructions; each access is to a whole chunk.
            unsafe {
                let values = _mm512_castsi512_pd(_mm512_permutex2var_epi32(low, pairs, high));
                _mm512_storeu_pd(
                    totals.as_mut_ptr(),
                    _mm512_add_pd(_mm512_loadu_pd(totals.as_ptr()), values),
                );
            }
        }
    }

    #[inline(always)]
    fn prefetch(self, value: &f64) {
        // SAFETY: the reference is valid, and every x86-64 processor has the instruction.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(value).cast()) }
    }
}
