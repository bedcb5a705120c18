//! The built-in points for size, and the themes. These are lists of phrases and not regular expressions, so there is nothing
//! to compile at start-up. Letter case, punctuation and a plural `s` make no difference.

use std::collections::HashMap;
use std::sync::LazyLock;

/// A label, a score, and phrases with commas between them.
const THEMES: &[(&str, i32, &str)] = &[
    (
        "Outside service",
        2,
        "third party, external api, external service, payment gateway, payment provider, stripe, twilio",
    ),
    (
        "Webhooks or queues",
        2,
        "webhook, queue, message broker, pub sub, kafka, rabbitmq, background job",
    ),
    (
        "Real-time transport",
        2,
        "websocket, web socket, real time, realtime, server sent event, sse, long polling",
    ),
    (
        "Heavy queries",
        2,
        "complex query, complex queries, aggregation, window function, materialized view, recursive query",
    ),
    ("Data pipeline", 2, "etl, data pipeline, ingestion, stream processing, data warehouse"),
    (
        "Search engine",
        2,
        "full text, search index, elasticsearch, fuzzy search, vector search, semantic search",
    ),
    ("Sign-in", 2, "oauth, oauth2, oidc, saml, sso, jwt, mfa, 2fa, authentication, sign in, login"),
    (
        "Permissions",
        2,
        "permission, authorization, authorisation, rbac, access control, role based",
    ),
    (
        "Server and interface together",
        2,
        "full stack, frontend and backend, backend and frontend, client and server, api and ui",
    ),
    (
        "Calls between services",
        2,
        "microservice, grpc, service to service, cross service, service mesh",
    ),
    (
        "Infrastructure",
        2,
        "infrastructure, kubernetes, terraform, docker, helm, ci cd, deployment pipeline",
    ),
    (
        "Transactions or locking",
        2,
        "database transaction, transactional, locking, deadlock, race condition, concurrency, idempotency",
    ),
    (
        "Breaking change",
        2,
        "breaking change, backward compatibility, backwards compatibility, api versioning",
    ),
    (
        "Schema change",
        1,
        "migration, schema change, database schema, new table, new column, foreign key",
    ),
    ("Caching", 1, "cache, cached, caching, redis, cdn"),
    ("File storage", 1, "upload, object storage, blob storage, file storage, s3"),
    (
        "Cryptography or hardening",
        1,
        "encrypt, encrypted, encryption, cryptography, hashing, csrf, xss, sql injection",
    ),
    ("Client state", 1, "state management, redux, zustand, optimistic update, offline mode, undo"),
    ("Error recovery", 1, "retry, retries, backoff, circuit breaker, failover, rollback"),
    ("Performance", 1, "performance, latency, throughput, profiling, lazy loading"),
    ("Rate limits", 1, "rate limit, rate limiting, rate limited, throttle, throttling, quota"),
    ("Batch work", 1, "batch, batches, bulk, cron, scheduled job"),
    ("Elaborate form", 1, "multi step form, wizard, dynamic form, form validation"),
    ("Charts", 1, "chart, histogram, heatmap, visualization, visualisation"),
    ("Drag and drop", 1, "drag and drop, drag drop, draggable"),
    ("Accessibility", 1, "accessibility, a11y, wcag, aria, screen reader, keyboard navigation"),
    (
        "Translation",
        1,
        "i18n, l10n, translation, localization, localisation, internationalization, right to left",
    ),
    ("Integration tests", 1, "integration test, end to end test, e2e, playwright, cypress"),
    ("Test fixtures", 1, "fixture, seed data, mock server, test harness"),
    ("Notifications", 1, "notification, sms, email template, send email"),
    (
        "Observability",
        1,
        "observability, telemetry, tracing, monitoring, structured logging, audit log",
    ),
    ("Feature flags", 1, "feature flag, feature toggle, gradual rollout, a b test"),
    ("Open research", 1, "spike, proof of concept, investigate, feasibility"),
    ("Interface only", -1, "ui only, frontend only, css only, styling only, cosmetic"),
    ("Plain CRUD", -1, "simple crud, basic crud, plain crud, standard crud"),
    (
        "Pure refactoring",
        -1,
        "pure refactor, pure refactoring, refactor only, no behavior change, no behaviour change",
    ),
    ("Small fix", -1, "typo, small fix, minor fix, quick fix"),
    (
        "Documentation or configuration only",
        -2,
        "documentation only, docs only, configuration only, config only, no code change",
    ),
];

/// The words of a phrase, and the index of its theme.
type Phrase = (Vec<&'static str>, usize);

static BY_FIRST_WORD: LazyLock<HashMap<&str, Vec<Phrase>>> = LazyLock::new(|| {
    let mut index: HashMap<&str, Vec<Phrase>> = HashMap::new();
    for (theme, (_, _, phrases)) in THEMES.iter().enumerate() {
        for phrase in phrases.split(',').map(words) {
            index.entry(phrase[0]).or_default().push((phrase, theme));
        }
    }
    index
});

fn words(text: &str) -> Vec<&str> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.map(|word| word.strip_suffix('s').unwrap_or(word)).collect()
}

/// The label and score of each theme that `text` touches.
pub(super) fn matches(text: &str) -> impl Iterator<Item = (&'static str, i32)> + use<> {
    let lower = text.to_ascii_lowercase();
    let words = words(&lower);
    let mut touched = [false; THEMES.len()];
    for (at, word) in words.iter().enumerate() {
        for (phrase, theme) in BY_FIRST_WORD.get(word).into_iter().flatten() {
            touched[*theme] |= words[at..].starts_with(phrase);
        }
    }
    THEMES.iter().zip(touched).filter(|(_, is)| *is).map(|(theme, _)| (theme.0, theme.1))
}

/// The points for a story's length and for its criteria. Half of the stories in public projects
/// have 110 to 230 words, and most have three to six criteria.
pub(super) fn size(text: &str, criteria: usize) -> impl Iterator<Item = (String, i32)> + use<> {
    // Chinese and Japanese have no spaces, and about two characters to a word.
    let unspaced = text.chars().filter(|c| ('\u{3040}'..='\u{9fff}').contains(c)).count();
    let words = text.split_whitespace().count() + unspaced / 2;
    let points =
        |count: usize, marks: &[usize]| marks.iter().filter(|it| count >= **it).map(|_| 1).sum();
    let hits = [
        (format!("{words} words"), points(words, &[75, 125, 175, 250, 350, 500])),
        (format!("{criteria} acceptance criteria"), points(criteria, &[4, 6, 9])),
    ];
    hits.into_iter().filter(|(_, score)| *score != 0)
}
