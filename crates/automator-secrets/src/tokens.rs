//! Finds the tokens that providers mark with a prefix.

use std::ops::{Range, RangeInclusive};

use crate::values;

struct Format {
    what: &'static str,
    prefixes: &'static [&'static str],
    /// What may follow the prefix, besides letters and digits.
    punctuation: &'static str,
    /// How much follows the prefix.
    length: RangeInclusive<usize>,
}

const fn format(
    what: &'static str,
    prefixes: &'static [&'static str],
    punctuation: &'static str,
    length: RangeInclusive<usize>,
) -> Format {
    Format { what, prefixes, punctuation, length }
}

const AWS: &str = "an AWS access key";
const GOOGLE: &str = "a Google API key";
const JWT: &str = "a JSON web token";
const STRIPE_TEST: &str = "a Stripe test key";
const LONGEST: usize = 4096;

/// The first format that fits names the token.
const FORMATS: &[Format] = &[
    format("a GitHub token", &["ghp_", "gho_", "ghu_", "ghs_", "ghr_"], "", 36..=255),
    format("a GitHub token", &["github_pat_"], "_", 60..=255),
    format("a GitLab token", &["glpat-", "gldt-", "glrt-", "glptt-"], "-_", 20..=255),
    format(AWS, &["AKIA", "ASIA"], "", 16..=16),
    format("an Anthropic key", &["sk-ant-"], "-_", 40..=255),
    format("an OpenAI key", &["sk-proj-", "sk-svcacct-", "sk-admin-"], "-_", 40..=255),
    format("an API key", &["sk-"], "-_", 32..=255),
    format("a Stripe key", &["sk_live_", "rk_live_"], "", 24..=255),
    format(STRIPE_TEST, &["sk_test_", "rk_test_"], "", 24..=255),
    format("a webhook's signing secret", &["whsec_"], "+/=", 32..=255),
    format("a Slack token", &["xoxb-", "xoxp-", "xoxa-", "xoxs-", "xapp-"], "-", 30..=255),
    format("a Slack webhook", &["hooks.slack.com/services/"], "/", 40..=255),
    format("a Discord webhook", &["discord.com/api/webhooks/"], "/-_", 70..=255),
    format(GOOGLE, &["AIza"], "-_", 35..=35),
    format("a Google client secret", &["GOCSPX-"], "-_", 28..=28),
    format("a Google access token", &["ya29."], "-_.", 60..=LONGEST),
    format("an npm token", &["npm_"], "", 36..=36),
    format("a PyPI token", &["pypi-AgE"], "-_", 50..=LONGEST),
    format("a Hugging Face token", &["hf_"], "", 34..=34),
    format("a Groq key", &["gsk_"], "", 52..=52),
    format("an xAI key", &["xai-"], "", 80..=80),
    format("a SendGrid key", &["SG."], "-_.", 66..=66),
    format("a Shopify token", &["shpat_", "shpss_", "shpca_"], "", 32..=32),
    format("a DigitalOcean token", &["dop_v1_", "doo_v1_"], "", 64..=64),
    format("a Docker Hub token", &["dckr_pat_"], "-_", 27..=64),
    format("a Supabase key", &["sbp_", "sb_secret_"], "-_", 31..=64),
    format("a Vault token", &["hvs."], "-_", 24..=255),
    format("an age key", &["AGE-SECRET-KEY-1"], "", 58..=58),
    format(JWT, &["eyJhbGci", "eyJ0eXAi", "eyJraWQi"], "-_.", 50..=LONGEST),
];

pub(crate) struct Token {
    pub(crate) what: &'static str,
    pub(crate) range: Range<usize>,
    body_start: usize,
}

impl Token {
    /// Whether this token of `text` is likely to be real, and of a kind that nobody publishes.
    pub(crate) fn is_credential(&self, text: &str) -> bool {
        let body = &text[self.body_start..self.range.end];
        match self.what {
            // Documents quote expired web tokens, and some services make their public keys so.
            JWT | STRIPE_TEST => false,
            // Firebase's key is meant to ship with the app.
            GOOGLE
                if ["firebase", "Firebase", "mobilesdk_app_id", "GOOGLE_APP_ID"]
                    .iter()
                    .any(|sign| text.contains(sign)) =>
            {
                false
            }
            // A signed link shows the key's name, and not its secret half.
            AWS if text[..self.range.start].ends_with("Credential=") => false,
            _ => !values::is_made_up(body),
        }
    }
}

pub(crate) fn find(text: &str) -> Vec<Token> {
    let bytes = text.as_bytes();
    let mut tokens = Vec::new();
    let mut at = 0;
    while at < bytes.len() {
        if bytes[at].is_ascii_alphabetic()
            && starts_word(&bytes[..at])
            && let Some(token) = token_at(text, at)
        {
            at = token.range.end;
            tokens.push(token);
        } else {
            at += 1;
        }
    }
    tokens
}

/// Whether a word starts after `before`. An escaped line end and a terminal's colour code end in a letter.
fn starts_word(before: &[u8]) -> bool {
    match before {
        [] | [.., b'\\', b'n' | b'r' | b't'] => true,
        [code @ .., b'm'] => {
            code.iter().rfind(|byte| !byte.is_ascii_digit() && **byte != b';') == Some(&b'[')
        }
        [.., last] => !last.is_ascii_alphanumeric(),
    }
}

fn token_at(text: &str, start: usize) -> Option<Token> {
    let rest = &text.as_bytes()[start..];
    for format in FORMATS {
        let Some(prefix) =
            format.prefixes.iter().find(|prefix| rest.starts_with(prefix.as_bytes()))
        else {
            continue;
        };
        let body_start = start + prefix.len();
        let belongs = |byte: &&u8| {
            byte.is_ascii_alphanumeric() || format.punctuation.as_bytes().contains(byte)
        };
        let length =
            rest[prefix.len()..].iter().take(format.length.end() + 1).take_while(belongs).count();
        let body = text[body_start..body_start + length].trim_end_matches('.');
        if format.length.contains(&body.len()) && fits(format, body) {
            return Some(Token {
                what: format.what,
                range: start..body_start + body.len(),
                body_start,
            });
        }
    }
    None
}

/// Tells a token from a long name that starts alike, such as a CSS class or a constant.
fn fits(format: &Format, body: &str) -> bool {
    if format.what == AWS {
        return body.bytes().all(|byte| matches!(byte, b'A'..=b'Z' | b'2'..=b'7'));
    }
    let has_both_cases = body.contains(|c: char| c.is_ascii_uppercase())
        && body.contains(|c: char| c.is_ascii_lowercase());
    let has_digit = body.contains(|c: char| c.is_ascii_digit());
    (has_both_cases && has_digit) || values::has_random_part(body)
}
