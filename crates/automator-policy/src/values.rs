//! The rules for single values. They run while decoding, so no layer or snapshot can skip them.

use std::collections::BTreeMap;

use camino::{Utf8Component, Utf8PathBuf};
use serde::de::Error;
use serde::{Deserialize, Deserializer};

pub(crate) const POLICY_VERSION: u32 = 1;

fn require<T, E: Error>(holds: bool, value: T, rule: &str) -> Result<T, E> {
    if holds { Ok(value) } else { Err(E::custom(rule)) }
}

pub(crate) fn policy_version<'de, D: Deserializer<'de>>(input: D) -> Result<u32, D::Error> {
    let version = positive(input)?;
    let rule = format!("version {version} is newer than version {POLICY_VERSION}, the last known");
    require(version <= POLICY_VERSION, version, &rule)
}

fn above_zero<T: Default + PartialOrd, E: Error>(number: T) -> Result<T, E> {
    require(number > T::default(), number, "it must be more than 0")
}

pub(crate) fn positive<'de, D: Deserializer<'de>>(input: D) -> Result<u32, D::Error> {
    above_zero(u32::deserialize(input)?)
}

pub(crate) fn optional_positive<'de, D, T>(input: D) -> Result<Option<T>, D::Error>
where
    D: Deserializer<'de>,
    T: Deserialize<'de> + Default + PartialOrd,
{
    Option::deserialize(input)?.map(above_zero).transpose()
}

fn filled<E: Error>(text: String) -> Result<String, E> {
    let text = require(!text.contains('\0'), text, "it must not hold a NUL character")?;
    require(!text.trim().is_empty(), text, "it must not be empty")
}

pub(crate) fn optional_filled<'de, D: Deserializer<'de>>(
    input: D,
) -> Result<Option<String>, D::Error> {
    Option::deserialize(input)?.map(filled).transpose()
}

pub(crate) fn filled_list<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<String>, D::Error> {
    Vec::deserialize(input)?.into_iter().map(filled).collect()
}

pub(crate) fn subject<'de, D: Deserializer<'de>>(input: D) -> Result<String, D::Error> {
    let text = filled(String::deserialize(input)?)?;
    require(!text.contains(['\n', '\r']), text, "it must be one line")
}

pub(crate) fn command_line<'de, D: Deserializer<'de>>(
    input: D,
) -> Result<Option<String>, D::Error> {
    let line = optional_filled(input)?;
    let splits = line.as_deref().is_none_or(|line| shell_words::split(line).is_ok());
    require(splits, line, "it has a quote that is never closed")
}

/// The error never repeats the value, which may be a secret.
pub(crate) fn variable_name<'de, D: Deserializer<'de>>(
    input: D,
) -> Result<Option<String>, D::Error> {
    let name = optional_filled(input)?;
    let is_name = name.as_deref().is_none_or(|name| {
        !name.starts_with(|first: char| first.is_ascii_digit())
            && name.chars().all(|next| next.is_ascii_alphanumeric() || next == '_')
    });
    let rule = "it must be the name of an environment variable, such as `WEBHOOK_URL`: \
                the policy gets committed, and the URL is a secret";
    require(is_name, name, rule)
}

fn project_path<E: Error>(text: String) -> Result<Utf8PathBuf, E> {
    let path = Utf8PathBuf::from(filled(text)?.replace('\\', "/"));
    let descends = |part| matches!(part, Utf8Component::Normal(_) | Utf8Component::CurDir);
    let is_inside = path.components().all(descends);
    require(is_inside, path, "it must be a relative path inside the project, without `..`")
}

pub(crate) fn optional_project_path<'de, D: Deserializer<'de>>(
    input: D,
) -> Result<Option<Utf8PathBuf>, D::Error> {
    Option::deserialize(input)?.map(project_path).transpose()
}

pub(crate) fn project_paths<'de, D: Deserializer<'de>>(
    input: D,
) -> Result<Vec<Utf8PathBuf>, D::Error> {
    Vec::deserialize(input)?.into_iter().map(project_path).collect()
}

/// Agents' names are compared in lower case.
pub(crate) fn by_agent<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    input: D,
) -> Result<BTreeMap<String, T>, D::Error> {
    let entries = BTreeMap::<String, T>::deserialize(input)?.into_iter();
    entries.map(|(name, value)| Ok((filled::<D::Error>(name)?.to_lowercase(), value))).collect()
}

pub(crate) fn positive_by_agent<'de, D: Deserializer<'de>>(
    input: D,
) -> Result<BTreeMap<String, u32>, D::Error> {
    let limits = by_agent::<D, u32>(input)?.into_iter();
    limits.map(|(name, limit)| Ok((name, above_zero::<_, D::Error>(limit)?))).collect()
}
