//! A seeded mutation fuzzer for the readers of people's files.

use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;

const ROUNDS: u64 = 300;
const FINDINGS_SHOWN: usize = 5;
/// What means something to YAML, JSON, markdown or a decoder.
#[rustfmt::skip]
const PIECES: &[&str] = &[
    "\n", "\n\n", "\r", "\r\n", "\t", " ", "  ", "\0", "\u{feff}", "\u{a0}", "\u{85}", "\u{2028}",
    "é", "İ", "😀", "：", "·", "–", ":", ": ", "- ", "-", ".", ",", "#", " #", "\"", "'", "\\", "[",
    "]", "{", "}", "(", ")", "|", "|--|--|", ">", "&a ", "*a", "!", "? ", "~", "null", "---\n",
    "```", "\n```\n", "\n```md\n", "~~~", "~~", "<!--", "-->", "**", "`", "\n## ", "\n### ",
    "\n- [ ] ", "[x]", "{{", "}}", "\n<<<<<<< ours\n", "0", "-1", "1.10", "99999999999999999999",
];

/// Calls `check` with damaged copies of the samples, and shows the first that make it panic.
///
/// `FUZZ_ROUNDS` says how many copies, and `FUZZ_SEED` is the number of the first.
pub fn fuzz(samples: &[&str], mut check: impl FnMut(&[u8])) {
    let number = |name| std::env::var(name).ok().map(|it| it.parse::<u64>().expect("a number"));
    let first = number("FUZZ_SEED").unwrap_or(0);
    let finding = |seed| {
        let bytes = damaged(samples, &mut Rng::with_seed(seed));
        catch_unwind(AssertUnwindSafe(|| check(&bytes))).err()?;
        let shown = String::from_utf8_lossy(&bytes);
        Some(format!("FUZZ_SEED={seed} FUZZ_ROUNDS=1 gives this input:\n{shown:?}"))
    };
    let seeds = first..first + number("FUZZ_ROUNDS").unwrap_or(ROUNDS);
    let findings: Vec<String> = seeds.filter_map(finding).take(FINDINGS_SHOWN).collect();
    assert!(findings.is_empty(), "{}", findings.join("\n"));
}

/// The part of `before` from the first to the last byte that `after` has changed.
pub fn changed_span(before: &[u8], after: &[u8]) -> std::ops::Range<usize> {
    let start = before.iter().zip(after).take_while(|(old, new)| old == new).count();
    let ends = before[start..].iter().rev().zip(after[start..].iter().rev());
    start..before.len() - ends.take_while(|(old, new)| old == new).count()
}

fn damaged(samples: &[&str], rng: &mut Rng) -> Vec<u8> {
    let mut bytes = rng.choice(samples).unwrap().as_bytes().to_vec();
    for _ in 0..rng.usize(1..7) {
        mutate(&mut bytes, samples, rng);
    }
    let text = String::from_utf8_lossy(&bytes);
    match rng.u8(..12) {
        0 => text.replace('\n', "\r\n").into(),
        1 => text.replace('\n', "\r").into(),
        2 => text.replace("  ", "\t").into(),
        3 => text.to_uppercase().into(),
        4 => format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        _ => bytes,
    }
}

fn mutate(bytes: &mut Vec<u8>, samples: &[&str], rng: &mut Rng) {
    let mut at = rng.usize(..=bytes.len());
    // Most grammar sits at the edges of lines and words.
    if let Some(edge) = rng.choice([Some(b'\n'), Some(b' '), Some(b':'), None]).flatten() {
        let found = bytes[at..].iter().position(|byte| *byte == edge);
        at += found.map_or(0, |found| found + rng.usize(..2));
    }
    let piece = rng.choice(PIECES).unwrap().as_bytes();
    let (removed, added) = match rng.u8(..16) {
        0..=6 => (0, piece.to_vec()),
        7 | 8 => (rng.usize(1..8), piece.to_vec()),
        9 | 10 => (rng.usize(1..40), Vec::new()),
        11 | 12 => {
            let lines: Vec<_> = rng.choice(samples).unwrap().split_inclusive('\n').collect();
            (0, rng.choice(lines).unwrap().into())
        }
        13 => (0, piece.repeat(rng.usize(2..150))),
        14 => (1, vec![rng.u8(..)]),
        _ => (bytes.len(), Vec::new()),
    };
    bytes.splice(at..(at + removed).min(bytes.len()), added);
}
