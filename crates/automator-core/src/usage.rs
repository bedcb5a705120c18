use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

/// What an agent consumed. `None` means that it did not say, which is not zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Usage {
    /// Input tokens that were not read from a cache.
    pub input_tokens: Option<u64>,
    /// Input tokens that were read from a cache.
    pub cached_tokens: Option<u64>,
    /// Output tokens, reasoning included.
    pub output_tokens: Option<u64>,
    /// The price in US dollars.
    pub cost_usd: Option<f64>,
}

impl Usage {
    /// Input and output tokens together. Cached tokens stand apart, as they cost far less.
    pub fn tokens(&self) -> Option<u64> {
        sum(self.input_tokens, self.output_tokens, u64::saturating_add)
    }
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        self.input_tokens = sum(self.input_tokens, other.input_tokens, u64::saturating_add);
        self.cached_tokens = sum(self.cached_tokens, other.cached_tokens, u64::saturating_add);
        self.output_tokens = sum(self.output_tokens, other.output_tokens, u64::saturating_add);
        self.cost_usd = sum(self.cost_usd, other.cost_usd, |a, b| a + b);
    }
}

fn sum<T>(a: Option<T>, b: Option<T>, add: impl FnOnce(T, T) -> T) -> Option<T> {
    match (a, b) {
        (Some(a), Some(b)) => Some(add(a, b)),
        (a, b) => a.or(b),
    }
}

/// The most that may be spent. `None` sets no limit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Cap {
    /// In US dollars.
    pub cost_usd: Option<f64>,
    /// In tokens, as [`Usage::tokens`] counts them.
    pub tokens: Option<u64>,
}

impl Cap {
    /// A cap on money, tokens, both or neither.
    pub fn new(cost_usd: Option<f64>, tokens: Option<u64>) -> Self {
        Self { cost_usd, tokens }
    }

    /// Says which limit `spent` has reached, if any.
    pub fn reached_by(&self, spent: &Usage) -> Option<String> {
        if let Some((cap, spent)) = self.cost_usd.zip(spent.cost_usd).filter(|(c, s)| s >= c) {
            return Some(format!("${spent:.4} spent of ${cap}"));
        }
        let (cap, spent) = self.tokens.zip(spent.tokens()).filter(|(cap, spent)| spent >= cap)?;
        Some(format!("{spent} tokens spent of {cap}"))
    }

    /// What remains after `spent`.
    #[must_use]
    pub fn less(self, spent: &Usage) -> Self {
        Self {
            cost_usd: self.cost_usd.map(|cap| (cap - spent.cost_usd.unwrap_or(0.0)).max(0.0)),
            tokens: self.tokens.map(|cap| cap.saturating_sub(spent.tokens().unwrap_or(0))),
        }
    }

    /// The lower of each limit.
    #[must_use]
    pub(crate) fn tightest(self, other: Self) -> Self {
        Self {
            cost_usd: sum(self.cost_usd, other.cost_usd, f64::min),
            tokens: sum(self.tokens, other.tokens, u64::min),
        }
    }
}
