//! What a CLI asked, in terms that are the same for every wire shape.

use std::collections::BTreeMap;

use serde_json::Value;

use super::http::Message;

/// The shape of a request and its reply.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Wire {
    /// `/v1/messages`: Claude Code and OpenCode.
    Messages,
    /// `/v1/responses`: Codex.
    Responses,
    /// `:streamGenerateContent`: Gemini CLI.
    Gemini,
}

/// One request for the model.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Request {
    /// Its shape.
    pub wire: Wire,
    /// Its path and query.
    pub path: String,
    /// Its headers, with names in lower case.
    pub headers: BTreeMap<String, String>,
    /// Its body.
    pub body: Value,
}

impl Request {
    pub(super) fn new(Message { path, headers, body }: Message) -> Option<Self> {
        let wire = match path.split('?').next()? {
            "/v1/messages" => Wire::Messages,
            "/v1/responses" => Wire::Responses,
            route if route.to_lowercase().ends_with("generatecontent") => Wire::Gemini,
            _ => return None,
        };
        Some(Self { wire, path, headers, body: serde_json::from_slice(&body).ok()? })
    }

    /// The model that it asks for.
    pub fn model(&self) -> &str {
        let in_path = || self.path.split_once("/models/")?.1.split(':').next();
        self.body["model"].as_str().or_else(in_path).unwrap_or_default()
    }

    /// Every string in it, one a line: the place to look for a prompt or a skill's text.
    pub fn text(&self) -> String {
        strings(&self.body)
    }

    /// The results of this conversation's tool calls so far, oldest first.
    pub fn tool_results(&self) -> Vec<String> {
        let within = |list: &str, key: &'static str| {
            items(&self.body[list]).flat_map(move |turn| items(&turn[key]))
        };
        let results: Vec<_> = match self.wire {
            Wire::Messages => within("messages", "content")
                .filter(|block| block["type"] == "tool_result")
                .map(|block| &block["content"])
                .collect(),
            Wire::Responses => {
                items(&self.body["input"]).filter_map(|item| item.get("output")).collect()
            }
            Wire::Gemini => within("contents", "parts")
                .filter_map(|part| part.get("functionResponse"))
                .collect(),
        };
        results.into_iter().map(strings).collect()
    }

    /// The names of the tools that it offers.
    pub fn tools(&self) -> Vec<&str> {
        let additional =
            items(&self.body["input"]).filter(|item| item["type"] == "additional_tools");
        let mut open: Vec<_> = additional.chain([&self.body]).collect();
        let mut names = Vec::new();
        while let Some(group) = open.pop() {
            names.extend(group["name"].as_str());
            open.extend(items(&group["tools"]).chain(items(&group["functionDeclarations"])));
        }
        names
    }
}

fn items(value: &Value) -> std::slice::Iter<'_, Value> {
    value.as_array().map(Vec::as_slice).unwrap_or_default().iter()
}

fn strings(value: &Value) -> String {
    match value {
        Value::String(text) => format!("{text}\n"),
        Value::Array(values) => values.iter().map(strings).collect(),
        Value::Object(fields) => fields.values().map(strings).collect(),
        _ => String::new(),
    }
}
