//! One try at a post.

use super::Failure;

#[cfg(feature = "webhook")]
pub(crate) fn post(url: &str, body: &str) -> Result<(), Failure> {
    use std::time::Duration;

    use ureq::tls::TlsConfig;

    #[expect(
        deprecated,
        reason = "it lacks post-quantum key exchange, and the other provider needs cmake to build"
    )]
    let provider = std::sync::Arc::new(rustls::crypto::ring::default_provider());
    let config = ureq::Agent::config_builder()
        .tls_config(TlsConfig::builder().unversioned_rustls_crypto_provider(provider).build())
        .timeout_global(Some(super::PATIENCE))
        .http_status_as_error(false)
        .max_redirects(0)
        .build();
    let soon = Some(Duration::ZERO);
    let answer = config.new_agent().post(url).content_type("application/json").send(body);
    let (cause, retry_after) = match answer {
        Ok(response) if response.status().is_success() => return Ok(()),
        Ok(response) => {
            let status = response.status().as_u16();
            // Discord gives fractions of a second.
            let asked = response.headers().get("retry-after").and_then(|value| {
                Duration::try_from_secs_f64(value.to_str().ok()?.trim().parse().ok()?).ok()
            });
            let may_pass = matches!(status, 408 | 429 | 500..);
            (format!("it answered {status}"), asked.or(soon).filter(|_| may_pass))
        }
        Err(ureq::Error::BadUri(_) | ureq::Error::Http(_)) => {
            ("the variable does not hold a URL".to_owned(), None)
        }
        Err(ureq::Error::Timeout(_)) => ("it did not answer in time".to_owned(), soon),
        Err(ureq::Error::Io(error)) => (error.kind().to_string(), soon),
        Err(_) => ("no connection could be made".to_owned(), soon),
    };
    Err(Failure { cause, retry_after })
}

#[cfg(not(feature = "webhook"))]
pub(crate) fn post(_url: &str, _body: &str) -> Result<(), Failure> {
    let cause = "this program was built without the `webhook` feature".to_owned();
    Err(Failure { cause, retry_after: None })
}
