//! The vector operations in AVX2, where a cache line takes two registers.

#![expect(unsafe_code)]

use std::arch::x86_64::*;
use std::mem::transmute;

use super::{Doubles, Job, Keys, Lanes, Line, WORDS};

/// Proof that the processor has AVX2 and BMI.
#[derive(Clone, Copy, Debug)]
pub struct Avx2(());

impl Avx2 {
    /// The proof, if this processor has the instructions.
    pub fn detect() -> Option<Self> {
        let is_present = is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("popcnt");
        is_present.then_some(Self(()))
    }

    #[inline]
    pub fn run(self, job: impl Job) {
        #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
        fn compiled(lanes: Avx2, job: impl Job) {
            job.run(lanes);
        }
        // SAFETY: only `detect` makes `self`, and it found each feature that is enabled above.
        unsafe { compiled(self, job) }
    }

    #[inline(always)]
    fn compare<const HOW: i32>(self, a: [__m256i; 2], b: [__m256i; 2]) -> [__m256; 2] {
        // SAFETY: `self` proves the instructions.
        unsafe {
            [
                _mm256_cmp_ps::<HOW>(_mm256_castsi256_ps(a[0]), _mm256_castsi256_ps(b[0])),
                _mm256_cmp_ps::<HOW>(_mm256_castsi256_ps(a[1]), _mm256_castsi256_ps(b[1])),
            ]
        }
    }

    #[inline(always)]
    fn pick_eight<const SIZE: usize>(self, table: &[Line], positions: __m256i) -> __m256i {
        assert!(SIZE <= Self::PICKS);
        // SAFETY: `self` proves the instructions.
        unsafe {
            let mut found = [_mm256_setzero_ps(); 4];
            for (part, found) in found.iter_mut().enumerate().take(SIZE / 8) {
                *found = _mm256_permutevar8x32_ps(
                    _mm256_castsi256_ps(self.load(table[part / 2])[part % 2]),
                    positions,
                );
            }
            let is_odd = _mm256_castsi256_ps(_mm256_slli_epi32::<28>(positions));
            let is_upper = _mm256_castsi256_ps(_mm256_slli_epi32::<27>(positions));
            let (lower, upper) = (
                _mm256_blendv_ps(found[0], found[1], is_odd),
                _mm256_blendv_ps(found[2], found[3], is_odd),
            );
            _mm256_castps_si256(match SIZE {
                8 => found[0],
                16 => lower,
                _ => _mm256_blendv_ps(lower, upper, is_upper),
            })
        }
    }
}

impl Lanes for Avx2 {
    type Words = [__m256i; 2];
    const PICKS: usize = 32;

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
        unsafe { [_mm256_and_si256(a[0], b[0]), _mm256_and_si256(a[1], b[1])] }
    }

    #[inline(always)]
    fn add(self, a: Self::Words, b: Self::Words) -> Self::Words {
        // SAFETY: `self` proves the instructions.
        unsafe { [_mm256_add_epi32(a[0], b[0]), _mm256_add_epi32(a[1], b[1])] }
    }

    #[inline(always)]
    fn shift_left(self, words: Self::Words, bits: u32) -> Self::Words {
        // SAFETY: `self` proves the instructions.
        unsafe {
            let bits = _mm256_set1_epi32(bits as i32);
            [_mm256_sllv_epi32(words[0], bits), _mm256_sllv_epi32(words[1], bits)]
        }
    }

    #[inline(always)]
    fn shift_right(self, words: Self::Words, bits: u32) -> Self::Words {
        // SAFETY: `self` proves the instructions.
        unsafe {
            let bits = _mm256_set1_epi32(bits as i32);
            [_mm256_srlv_epi32(words[0], bits), _mm256_srlv_epi32(words[1], bits)]
        }
    }

    #[inline(always)]
    fn float_bits(self, words: Self::Words) -> Self::Words {
        // SAFETY: `self` proves the instructions.
        unsafe {
            [
                _mm256_castps_si256(_mm256_cvtepi32_ps(words[0])),
                _mm256_castps_si256(_mm256_cvtepi32_ps(words[1])),
            ]
        }
    }

    #[inline(always)]
    fn overlap(self, a: Self::Words, b: Self::Words) -> u16 {
        // SAFETY: `self` proves the instructions.
        unsafe {
            let ([low, high], zero) = (self.and(a, b), _mm256_setzero_si256());
            let low = _mm256_movemask_ps(_mm256_castsi256_ps(_mm256_cmpeq_epi32(low, zero)));
            let high = _mm256_movemask_ps(_mm256_castsi256_ps(_mm256_cmpeq_epi32(high, zero)));
            !(low | high << 8) as u16
        }
    }

    #[inline(always)]
    fn count_below(self, keys: &Keys, value: f64) -> usize {
        // SAFETY: `self` proves the instructions; the loads stay within the aligned keys.
        unsafe {
            let (value, mut below) = (_mm256_set1_pd(value), [_mm256_setzero_si256(); 4]);
            for (below, four) in below.iter_mut().zip(keys.0.as_chunks::<4>().0) {
                let four = _mm256_load_pd(four.as_ptr());
                *below = _mm256_castpd_si256(_mm256_cmp_pd::<_CMP_LT_OQ>(four, value));
            }
            let (low, high) =
                (_mm256_packs_epi32(below[0], below[1]), _mm256_packs_epi32(below[2], below[3]));
            // Packed twice, each key has two bytes left.
            _mm256_movemask_epi8(_mm256_packs_epi32(low, high)).count_ones() as usize / 2
        }
    }

    #[inline(always)]
    fn or(self, a: Self::Words, b: Self::Words) -> Self::Words {
        // SAFETY: `self` proves the instructions.
        unsafe { [_mm256_or_si256(a[0], b[0]), _mm256_or_si256(a[1], b[1])] }
    }

    #[inline(always)]
    fn xor(self, a: Self::Words, b: Self::Words) -> Self::Words {
        // SAFETY: `self` proves the instructions.
        unsafe { [_mm256_xor_si256(a[0], b[0]), _mm256_xor_si256(a[1], b[1])] }
    }

    #[inline(always)]
    fn narrow(self, values: &[f64; WORDS]) -> Self::Words {
        // SAFETY: `self` proves the instructions; the loads stay within the values.
        unsafe {
            let mut fours = [_mm_setzero_ps(); 4];
            for (four, values) in fours.iter_mut().zip(values.as_chunks::<4>().0) {
                *four = _mm256_cvtpd_ps(_mm256_loadu_pd(values.as_ptr()));
            }
            [
                _mm256_castps_si256(_mm256_set_m128(fours[1], fours[0])),
                _mm256_castps_si256(_mm256_set_m128(fours[3], fours[2])),
            ]
        }
    }

    #[inline(always)]
    fn add_floats(self, a: Self::Words, b: Self::Words) -> Self::Words {
        // SAFETY: `self` proves the instructions.
        unsafe {
            [
                _mm256_castps_si256(_mm256_add_ps(
                    _mm256_castsi256_ps(a[0]),
                    _mm256_castsi256_ps(b[0]),
                )),
                _mm256_castps_si256(_mm256_add_ps(
                    _mm256_castsi256_ps(a[1]),
                    _mm256_castsi256_ps(b[1]),
                )),
            ]
        }
    }

    #[inline(always)]
    fn count_less(self, counts: Self::Words, a: Self::Words, b: Self::Words) -> Self::Words {
        // SAFETY: `self` proves the instructions.
        unsafe {
            let is_less = self.compare::<_CMP_LT_OQ>(a, b);
            [
                _mm256_sub_epi32(counts[0], _mm256_castps_si256(is_less[0])),
                _mm256_sub_epi32(counts[1], _mm256_castps_si256(is_less[1])),
            ]
        }
    }

    #[inline(always)]
    fn equal(self, a: Self::Words, b: Self::Words) -> u16 {
        // SAFETY: `self` proves the instructions.
        unsafe {
            let [low, high] = self.compare::<_CMP_EQ_OQ>(a, b);
            (_mm256_movemask_ps(low) | _mm256_movemask_ps(high) << 8) as u16
        }
    }

    #[inline(always)]
    fn pick<const SIZE: usize>(self, table: &[Line], positions: Self::Words) -> Self::Words {
        [self.pick_eight::<SIZE>(table, positions[0]), self.pick_eight::<SIZE>(table, positions[1])]
    }

    #[inline(always)]
    fn add_doubles(self, low: Self::Words, high: Self::Words, totals: &mut Doubles) {
        for (half, totals) in totals.0.as_chunks_mut::<8>().0.iter_mut().enumerate() {
            // SAFETY: `self` proves the instructions; the accesses stay within the chunk.
            unsafe {
                // Unpacking stays within each half of a register, so the middle quarters trade places first.
                let low = _mm256_permute4x64_epi64::<0b11_01_10_00>(low[half]);
                let high = _mm256_permute4x64_epi64::<0b11_01_10_00>(high[half]);
                for (first, values) in
                    [(0, _mm256_unpacklo_epi32(low, high)), (4, _mm256_unpackhi_epi32(low, high))]
                {
                    let at = totals.as_mut_ptr().add(first);
                    _mm256_storeu_pd(
                        at,
                        _mm256_add_pd(_mm256_loadu_pd(at), _mm256_castsi256_pd(values)),
                    );
                }
            }
        }
    }

    #[inline(always)]
    fn prefetch(self, value: &f64) {
        // SAFETY: the reference is valid, and every x86-64 processor has the instruction.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(value).cast()) }
    }
}
