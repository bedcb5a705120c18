use automator_text::Diagnostic;

/// Which policy a state document asks for.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Pin {
    /// That of a snapshot. A missing or changed one is an error, never a fallback.
    Snapshot {
        /// The snapshot's path, as written.
        file: String,
        /// Its hash, as written.
        hash: String,
    },
    /// The document is older than snapshots: the defaults, without override file or environment.
    Legacy,
}

impl Pin {
    /// Decides from `policySnapshotFile`, `policySnapshotHash`, `policyVersion` and
    /// `legacyPolicy`. An empty value is an absent one.
    pub fn of(
        file: Option<&str>,
        hash: Option<&str>,
        policy_version: Option<&str>,
        legacy_policy: Option<bool>,
    ) -> Result<Self, Diagnostic> {
        let [file, hash, version] = [file, hash, policy_version]
            .map(|value| value.map(str::trim).filter(|value| !value.is_empty()));
        let cause = match (file, hash, legacy_policy) {
            (Some(_), Some(_), Some(true)) => {
                "state policy metadata contradictory: it names a snapshot and has `legacyPolicy: true`"
            }
            (Some(file), Some(hash), _) => {
                return Ok(Self::Snapshot { file: file.into(), hash: hash.into() });
            }
            (Some(_), None, _) => {
                "state policy metadata incomplete: `policySnapshotHash` is missing"
            }
            (None, Some(_), _) => {
                "state policy metadata incomplete: `policySnapshotFile` is missing"
            }
            (None, None, legacy) if legacy == Some(false) || version.is_some() => {
                "state policy snapshot missing: `policySnapshotFile` and its hash are not set"
            }
            (None, None, _) => return Ok(Self::Legacy),
        };
        Err(Diagnostic::new(cause)
            .with_hint("restore the document's policy keys, or start a new run"))
    }
}
