//! Posts a notice. The URL is a secret, so no error repeats it.

#[cfg(feature = "webhook")]
pub(super) fn post(url: &str, body: &str) -> Result<(), String> {
    use ureq::tls::TlsConfig;

    #[expect(
        deprecated,
        reason = "it lacks post-quantum key exchange, and the other provider needs cmake to build"
    )]
    let provider = std::sync::Arc::new(rustls::crypto::ring::default_provider());
    let config = ureq::Agent::config_builder()
        .tls_config(TlsConfig::builder().unversioned_rustls_crypto_provider(provider).build())
        .timeout_global(Some(super::notices::PATIENCE))
        .max_redirects(0)
        .build();
    match config.new_agent().post(url).content_type("application/json").send(body) {
        Ok(response) if response.status().is_success() => Ok(()),
        Ok(response) => Err(format!("it answered {}", response.status())),
        Err(ureq::Error::StatusCode(status)) => Err(format!("it answered {status}")),
        Err(ureq::Error::Timeout(_)) => Err("it did not answer in time".to_owned()),
        Err(ureq::Error::Io(error)) => Err(error.kind().to_string()),
        Err(ureq::Error::BadUri(_) | ureq::Error::Http(_)) => {
            Err("the variable does not hold a URL".to_owned())
        }
        Err(_) => Err("no connection could be made".to_owned()),
    }
}

#[cfg(not(feature = "webhook"))]
pub(super) fn post(_url: &str, _body: &str) -> Result<(), String> {
    Err("this program was built without the `webhook` feature".to_owned())
}
