//! Writes to stdout and stderr, so that no name or value can steer a terminal.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};

use crate::error::{Error, Result};

/// Control characters, those that break or reorder a line, and those that XML forbids.
pub(crate) fn steers(letter: char) -> bool {
    letter.is_control()
        || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
        || matches!(letter, '\u{fffe}' | '\u{ffff}')
}

/// `text` on one line, with its control characters spelled out.
pub fn visible(text: &str) -> String {
    spelled_out(text, &[])
}

fn spelled_out(text: &str, spared: &[char]) -> String {
    let mut shown = String::new();
    for letter in text.chars() {
        if steers(letter) && !spared.contains(&letter) {
            shown.extend(letter.escape_default());
        } else {
            shown.push(letter);
        }
    }
    shown
}

/// Stdout. A terminal is shown all control characters but tabs and line feeds spelled out; a pipe
/// or a file gets the bytes as they are.
pub struct Stdout {
    is_terminal: bool,
}

impl Default for Stdout {
    fn default() -> Self {
        Self { is_terminal: io::stdout().is_terminal() }
    }
}

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if !self.is_terminal {
            return io::stdout().write(bytes);
        }
        let shown = spelled_out(&String::from_utf8_lossy(bytes), &['\t', '\n']);
        io::stdout().write_all(shown.as_bytes()).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stdout().flush()
    }
}

/// Writes to stdout. Unlike `print!`, it does not panic on a closed pipe.
pub fn print(output: impl AsRef<[u8]>) -> Result<()> {
    let mut stdout = Stdout::default();
    let written = stdout.write_all(output.as_ref()).and_then(|()| stdout.flush());
    written.map_err(|cause| Error::writing("stdout", cause))
}

/// Writes one line to stderr. A line break in a name could else forge a message, or a counter for
/// Hive. A closed stderr leaves nobody to tell, so it is no failure.
pub fn report(message: impl Display) {
    let _ = writeln!(io::stderr(), "{}", visible(&message.to_string()));
}
