//! The only module that knows serde_yaml.
//!
//! serde_yaml gives a scalar's spelling only when asked for a string, and one must know that a
//! scalar comes next to ask. So a first pass learns the shape, and a second reads the text.

use std::cell::Cell;
use std::collections::HashSet;
use std::fmt;
use std::ops::Range;

use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, VariantAccess, Visitor};

use super::Value;
use crate::Diagnostic;

/// Aliases may add this much to a document, counted roughly in bytes of memory.
const ALIAS_ALLOWANCE: usize = 4 << 20;
const NODE_COST: usize = 32;
/// serde_yaml holds every token in memory, at up to a hundred times the size of the text.
const MAX_BYTES: usize = 4 << 20;
/// serde_yaml's own limit. It applies only after a scan whose time is the square of the depth.
const MAX_DEPTH: usize = 128;

/// Decodes a whole document, or one value such as `[a, "b"]`. An empty one gives `None`.
pub fn decode(text: &str) -> Result<Option<Value>, Diagnostic> {
    decode_within(text, 0..text.len())
}

/// Decodes a part of `text`, such as its frontmatter. Positions count from the start of `text`.
pub fn decode_within(text: &str, range: Range<usize>) -> Result<Option<Value>, Diagnostic> {
    let source = text.get(range.clone()).unwrap_or_default();
    decode_source(source).map_err(|(problem, offset)| {
        crate::merge_conflict(source)
            .and_then(|_| crate::merge_conflict(text))
            .unwrap_or_else(|| problem.at(text, range.start + offset))
    })
}

/// Checks that `text` is well formed and gives no key twice.
pub fn check(text: &str) -> Result<(), Diagnostic> {
    decode(text).map(drop)
}

/// Fails with a problem and its offset in `source`.
pub(super) fn decode_source(source: &str) -> Result<Option<Value>, (Diagnostic, usize)> {
    if source.len() > MAX_BYTES {
        let cause = format!("the YAML is larger than the limit of {} MiB", MAX_BYTES >> 20);
        return Err((Diagnostic::new(cause).with_hint("split it, or shorten it"), 0));
    }
    if let Some(offset) = far_too_deep(source) {
        return Err((too_deep(), offset));
    }
    decode_strictly(source).or_else(|(problem, offset)| match without_tab_margins(source) {
        Some(spaced) => decode_strictly(&spaced).map_err(|(problem, at)| {
            let number = spaced.bytes().take(at).filter(|byte| *byte == b'\n').count();
            (problem, crate::lines(source).nth(number).map_or(source.len(), |line| line.start))
        }),
        None => Err((problem, offset)),
    })
}

/// YAML forbids tabs in margins, but editors put them there. Each counts as two spaces, which
/// also lines a key up with the one after `- `.
fn without_tab_margins(source: &str) -> Option<String> {
    let spaced = source.split_inclusive('\n').flat_map(|line| {
        let (margin, rest) = line.split_at(line.len() - line.trim_start_matches([' ', '\t']).len());
        [
            margin.replace('\t', "  "),
            rest.replacen("-\t", "- ", usize::from(rest.starts_with("-\t"))),
        ]
    });
    Some(spaced.collect::<String>()).filter(|spaced| spaced != source)
}

/// Where so many brackets are open that it cannot be the doing of prose in the values.
fn far_too_deep(source: &str) -> Option<usize> {
    let (mut depth, mut in_quotes) = (0_usize, false);
    source.bytes().position(|byte| {
        match byte {
            b'"' => in_quotes = !in_quotes,
            b'\n' => in_quotes = false,
            b'[' | b'{' if !in_quotes => depth += 1,
            b']' | b'}' if !in_quotes => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth > 8 * MAX_DEPTH
    })
}

fn too_deep() -> Diagnostic {
    Diagnostic::new(format!("the YAML is nested deeper than the limit of {MAX_DEPTH} levels"))
        .with_hint("look for brackets that are never closed, or an alias inside its own anchor")
}

fn decode_strictly(source: &str) -> Result<Option<Value>, (Diagnostic, usize)> {
    let body = source.trim_start_matches('\u{feff}');
    let budget = Cell::new(body.len().saturating_mul(NODE_COST).saturating_add(ALIAS_ALLOWANCE));
    let parser = || serde_yaml::Deserializer::from_str(body);
    let shape = Survey(&budget).deserialize(parser());
    let value = shape.and_then(|shape| match shape {
        Shape::Null => Ok(None),
        shape => (&shape).deserialize(parser()),
    });
    value.map_err(|error| {
        let offset = error.location().map_or(0, |location| location.index());
        let words = error.to_string();
        let cause = words.split(" at line ").next().unwrap_or_default();
        (explained(cause), source.len() - body.len() + offset)
    })
}

fn explained(cause: &str) -> Diagnostic {
    let hint = match cause {
        _ if cause.contains("is given twice") => "keep one of the two",
        _ if cause.contains("recursion limit") => return too_deep(),
        _ if cause.contains("aliases make") || cause.contains("repetition limit") => {
            return Diagnostic::new("aliases make the document too large")
                .with_hint("write the values out, or repeat less");
        }
        _ => "correct this line; a value that holds `: ` or starts with a symbol needs quotes",
    };
    Diagnostic::new(format!("invalid YAML: {}", crate::shortened(cause, 300))).with_hint(hint)
}

enum Shape {
    Null,
    Scalar,
    List(Vec<Shape>),
    Map(Vec<Shape>),
}

/// The first pass. It holds the budget that is left.
#[derive(Clone, Copy)]
struct Survey<'a>(&'a Cell<usize>);

impl Survey<'_> {
    fn spend<E: de::Error>(self, cost: usize) -> Result<(), E> {
        let left = self.0.get().checked_sub(cost);
        self.0.set(left.ok_or_else(|| E::custom("aliases make the document too large"))?);
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for Survey<'_> {
    type Value = Shape;

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<Shape, D::Error> {
        self.spend(NODE_COST)?;
        input.deserialize_any(self)
    }
}

macro_rules! scalars {
    ($($method:ident: $kind:ty),*) => {$(
        fn $method<E: de::Error>(self, _: $kind) -> Result<Shape, E> {
            Ok(Shape::Scalar)
        }
    )*};
}

impl<'de> Visitor<'de> for Survey<'_> {
    type Value = Shape;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value")
    }

    scalars!(visit_bool: bool, visit_f64: f64);
    scalars!(visit_i64: i64, visit_u64: u64, visit_i128: i128, visit_u128: u128);

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Shape, E> {
        self.spend(text.len()).map(|()| Shape::Scalar)
    }

    fn visit_unit<E: de::Error>(self) -> Result<Shape, E> {
        Ok(Shape::Null)
    }

    fn visit_none<E: de::Error>(self) -> Result<Shape, E> {
        Ok(Shape::Null)
    }

    fn visit_enum<A: de::EnumAccess<'de>>(self, tagged: A) -> Result<Shape, A::Error> {
        tagged.variant::<IgnoredAny>()?.1.newtype_variant_seed(self)
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, mut list: A) -> Result<Shape, A::Error> {
        let items = std::iter::from_fn(|| list.next_element_seed(self).transpose());
        items.collect::<Result<_, _>>().map(Shape::List)
    }

    fn visit_map<A: de::MapAccess<'de>>(self, mut map: A) -> Result<Shape, A::Error> {
        let pairs = std::iter::from_fn(|| map.next_entry_seed(self, self).transpose());
        pairs.map(|pair| pair.map(|(_, value)| value)).collect::<Result<_, _>>().map(Shape::Map)
    }
}

impl Shape {
    fn parts(&self) -> &[Shape] {
        match self {
            Self::List(parts) | Self::Map(parts) => parts,
            Self::Null | Self::Scalar => &[],
        }
    }
}

impl<'de> DeserializeSeed<'de> for &Shape {
    type Value = Option<Value>;

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<Self::Value, D::Error> {
        match self {
            Shape::Null => input.deserialize_ignored_any(IgnoredAny).map(|_| None),
            Shape::Scalar => input.deserialize_str(self).map(Some),
            Shape::List(_) => input.deserialize_seq(self).map(Some),
            Shape::Map(_) => input.deserialize_map(self).map(Some),
        }
    }
}

impl<'de> Visitor<'de> for &Shape {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Value, E> {
        Ok(Value::Text(text.to_owned()))
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, mut list: A) -> Result<Value, A::Error> {
        let mut items = Vec::new();
        for shape in self.parts() {
            items.extend(list.next_element_seed(shape)?.flatten());
        }
        Ok(Value::List(items))
    }

    fn visit_map<A: de::MapAccess<'de>>(self, mut map: A) -> Result<Value, A::Error> {
        let (mut pairs, mut seen) = (Vec::new(), HashSet::new());
        for shape in self.parts() {
            if let Some((key, Some(value))) = map.next_entry_seed(NewKey(&mut seen), shape)? {
                pairs.push((key, value));
            }
        }
        Ok(Value::Map(pairs))
    }
}

/// Refuses a repeated key while it is being read, so that the error points at it.
struct NewKey<'a>(&'a mut HashSet<String>);

impl<'de> DeserializeSeed<'de> for NewKey<'_> {
    type Value = String;

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<String, D::Error> {
        input.deserialize_str(self)
    }
}

impl Visitor<'_> for NewKey<'_> {
    type Value = String;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a key that is text")
    }

    fn visit_str<E: de::Error>(self, key: &str) -> Result<String, E> {
        if self.0.insert(key.to_owned()) {
            Ok(key.to_owned())
        } else {
            Err(E::custom(format!("the key `{key}` is given twice")))
        }
    }
}
