//! Regular expressions, in the syntax of the crate `regex`. A search takes linear time.

use regex_automata::meta::Regex;

use super::numbers::truth;
use super::texts::{a_text, may_grow};
use crate::error::{Error, Result, quote};
use crate::kernels::Data;
use crate::kernels::text::{of_text, text};

/// Bounds on a pattern, on its automaton, and on what a thread keeps of its states.
const MOST_PATTERN_BYTES: usize = 256 << 10;
const MOST_AUTOMATON_BYTES: usize = 4 << 20;
const MOST_CACHE_BYTES: usize = 1 << 20;
/// A search keeps the place of each group for each state.
const MOST_GROUPS: usize = 24;

kernels! { PATTERNS:
    /// Whether a pattern occurs in a text.
    MATCHES = of_text!(pattern: Pattern, |it| {
        Some(Datum::Lane(pattern.regex.is_match(&**it).into()))
    })
    .gives(truth);
    /// How often it does.
    MATCH_COUNT = of_text!(pattern: Pattern, |it| {
        Some(Datum::Lane(pattern.regex.find_iter(&**it).count() as f64))
    });
    /// One group of its first match, or NULL.
    EXTRACT = of_text!(pattern: Pattern, |it| {
        let mut groups = pattern.regex.create_captures();
        pattern.regex.captures(&**it, &mut groups);
        text(it.get(groups.get_group(pattern.number)?.range())?.to_owned())
    })
    .gives(a_text);
    /// The text with its first matches replaced.
    SUBSTITUTE = of_text!(pattern: Pattern, |it| text(pattern.substitute(it)?)).gives(a_text);
}

/// A regular expression, with what is asked of it.
#[derive(Clone, Debug)]
pub struct Pattern {
    regex: Regex,
    number: usize,
    /// Texts, each with the group that follows it.
    replacement: Vec<(String, Option<usize>)>,
}

impl Pattern {
    /// `number` is the group to extract, or the most matches to replace. A replacement is some
    /// texts, each with the group that follows it.
    pub fn new(
        pattern: &str,
        number: usize,
        replacement: Vec<(String, Option<usize>)>,
    ) -> Result<Self> {
        let config = Regex::config()
            .nfa_size_limit(Some(MOST_AUTOMATON_BYTES))
            .hybrid_cache_capacity(MOST_CACHE_BYTES);
        let regex = Some(pattern)
            .filter(|it| it.len() <= MOST_PATTERN_BYTES)
            .and_then(|it| Regex::builder().configure(config).build(it).ok())
            .filter(|it| it.captures_len() <= MOST_GROUPS);
        let what = format_args!("the regular expression {}", quote(pattern));
        let regex = regex.ok_or_else(|| Error::unsupported(what, "write a smaller one"))?;
        Ok(Self { regex, number, replacement })
    }

    fn substitute(&self, given: &str) -> Option<String> {
        let (mut made, mut done) = (String::new(), 0);
        for groups in self.regex.captures_iter(given).take(self.number) {
            let whole = groups.get_match()?;
            made.push_str(given.get(done..whole.start())?);
            done = whole.end();
            for (text, group) in &self.replacement {
                let span = group.and_then(|it| groups.get_group(it));
                made.extend([text, span.and_then(|it| given.get(it.range())).unwrap_or_default()]);
                may_grow(given, &made)?;
            }
        }
        made.push_str(given.get(done..)?);
        may_grow(given, &made).map(|()| made)
    }
}

impl Data for Pattern {
    fn size(&self) -> usize {
        let texts: usize = self.replacement.iter().map(|it| 6 + it.0.size()).sum();
        (self.regex.memory_usage() + MOST_CACHE_BYTES) / 8 + texts
    }
}
