//! Judges how much a value looks like a real secret.

/// What stands in the place of a secret.
pub const REDACTED: &str = "[secret]";

/// Whole values that are everybody's, so that hiding them would only garble ordinary text.
const COMMONPLACE: &[&str] = &[
    "changeme",
    "database",
    "development",
    "disabled",
    "localhost",
    "minioadmin",
    "optional",
    "password",
    "placeholder",
    "postgres",
    "postgresql",
    "production",
    "rabbitmq",
    "required",
    "undefined",
];
/// Parts of the passwords that people think up for development.
const DEFAULT_PARTS: &[&str] = &[
    "12345", "admin", "change", "default", "demo", "dev", "dummy", "fake", "here", "insecure",
    "key", "local", "mock", "pass", "postgres", "replace", "root", "sample", "secret", "test",
    "token", "your",
];
/// The start of the key that every copy of Azure's storage emulator has.
const EMULATOR_KEY: &str = "Eby8vdM02xNO";

/// Whether a value is no secret, whatever its name says.
pub(crate) fn is_commonplace(value: &str) -> bool {
    let has_only_letters = value.bytes().all(|byte| byte.is_ascii_alphabetic());
    let has_only_digits = value.bytes().all(|byte| byte.is_ascii_digit());
    let shortest = if has_only_letters || has_only_digits { 8 } else { 6 };
    let is_rooted = ["/", "./", "../", "~/"].iter().any(|start| value.starts_with(start));
    let is_path = (is_rooted || is_file_in_a_folder(value)) && !has_random_part(value);
    value.len() < shortest
        || is_path
        || is_reference(value)
        || COMMONPLACE.iter().any(|common| value.eq_ignore_ascii_case(common))
}

/// Such as `uploads/data.csv`, which a name like `S3_KEY` may well hold.
fn is_file_in_a_folder(value: &str) -> bool {
    let is_extension =
        |it: &str| (2..=5).contains(&it.len()) && it.bytes().all(|byte| byte.is_ascii_lowercase());
    value.contains('/')
        && value.chars().all(|c| c.is_ascii_alphanumeric() || "/._-".contains(c))
        && value.rsplit_once('.').is_some_and(|(_, extension)| is_extension(extension))
}

/// Whether a value stands for one that is kept elsewhere, as `$TOKEN` and `<password>` do.
pub(crate) fn is_reference(value: &str) -> bool {
    let is_variable =
        |name: &str| name.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_');
    value.strip_prefix('$').is_some_and(is_variable)
        || ["${", "$(", "`", "{", "<", "***", REDACTED].iter().any(|start| value.starts_with(start))
}

/// Whether a value may well be a default for development, which projects commit on purpose.
pub(crate) fn is_weak(value: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    if has_random_part(value) {
        return lower.contains("example") || value.starts_with(EMULATOR_KEY);
    }
    let is_few_words = value.len() < 20
        && value.bytes().all(|byte| byte.is_ascii_lowercase() || b"-_.".contains(&byte));
    value.len() < 10
        || is_few_words
        || is_made_up(value)
        || DEFAULT_PARTS.iter().any(|part| lower.contains(part))
}

/// Whether somebody typed this in the place of a real token.
pub(crate) fn is_made_up(value: &str) -> bool {
    const SIGNS: &[&str] = &[
        "example",
        "xxxx",
        "00000",
        "123456",
        "abcdef",
        "dummy",
        "fake",
        "sample",
        "placeholder",
        "redacted",
        "your",
        "test-",
        "test_",
    ];
    let lower = value.to_ascii_lowercase();
    SIGNS.iter().any(|sign| lower.contains(sign)) || distinct_bytes(value) < 8
}

/// Whether a value holds a long stretch that no person would think up.
pub(crate) fn has_random_part(value: &str) -> bool {
    value.split(|c: char| !c.is_ascii_alphanumeric()).any(|part| {
        let bytes = part.as_bytes();
        let capitals = bytes.iter().filter(|byte| byte.is_ascii_uppercase()).count();
        let is_mixed =
            bytes.iter().skip_while(|byte| !byte.is_ascii_digit()).any(u8::is_ascii_alphabetic)
                || capitals * 3 > bytes.len();
        bytes.len() >= 16 && is_mixed && distinct_bytes(part) >= 9
    })
}

fn distinct_bytes(value: &str) -> usize {
    value.bytes().collect::<std::collections::BTreeSet<_>>().len()
}
