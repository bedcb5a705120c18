//! The prompts of a run, as its snapshot holds them.

use std::collections::BTreeMap;

use automator_text::Diagnostic;
use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior};
use serde_json::Value;

use crate::Result;

#[derive(Clone, Debug)]
enum Template {
    /// One of ours, in minijinja's syntax.
    Jinja(String),
    /// A user's, in which only `{{name}}` means anything.
    Placeholders(String),
}

/// A template for each step. The default is the built-in set.
#[derive(Clone, Debug)]
pub struct Prompts(BTreeMap<String, Template>);

impl Prompts {
    pub(crate) fn from_jinja(texts: BTreeMap<String, String>) -> Self {
        Self(texts.into_iter().map(|(name, text)| (name, Template::Jinja(text))).collect())
    }

    /// Replaces a prompt with one in minijinja's syntax.
    pub fn set(&mut self, name: &str, text: &str) {
        self.0.insert(name.to_owned(), Template::Jinja(text.to_owned()));
    }

    /// Replaces a prompt with a user's text, in which `{{name}}` stands for a value.
    pub fn set_placeholders(&mut self, name: &str, text: &str) {
        self.0.insert(name.to_owned(), Template::Placeholders(text.to_owned()));
    }

    /// Fills a prompt from a JSON object. The values are never read as templates themselves.
    pub fn render(&self, name: &str, values: &Value) -> Result<String> {
        let rendered = match self.0.get(name) {
            Some(Template::Placeholders(text)) => Ok(fill(text, values)),
            Some(Template::Jinja(text)) => {
                render_jinja(text, values).map_err(|error| error.to_string())
            }
            None => Err("there is no such prompt".to_owned()),
        };
        let problem = |cause| Diagnostic::new(format!("cannot fill the `{name}` prompt: {cause}"));
        Ok(rendered.map_err(problem)?.trim_end().to_owned())
    }
}

fn render_jinja(text: &str, values: &Value) -> std::result::Result<String, minijinja::Error> {
    let mut environment = Environment::new();
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.set_syntax(SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build()?);
    environment.render_str(text, Serde(values))
}

/// Replaces each `{{name}}` that `values` knows, in one pass, and leaves any other as it is.
pub(crate) fn fill(template: &str, values: &Value) -> String {
    automator_text::fill(template, |name| {
        Some(match values.get(name.trim())? {
            Value::String(text) => text.clone(),
            Value::Null => String::new(),
            other => other.to_string(),
        })
    })
}
