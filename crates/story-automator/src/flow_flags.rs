//! The flags of `run` that concern commits and stories. A flow has neither.

use crate::run_args::RunArgs;

/// A flag that a flow shares with `run` and has no use for.
struct Unused {
    long: &'static str,
    is_given: fn(&RunArgs) -> bool,
    /// The flow's steps may well have a flag of this name, so it is passed on to them.
    is_for_steps: bool,
}

const UNUSED: [Unused; 13] = [
    Unused { long: "verify", is_given: |args| !args.verify.is_empty(), is_for_steps: false },
    Unused { long: "no-checks", is_given: |args| args.no_checks, is_for_steps: true },
    Unused { long: "pipeline", is_given: |args| args.pipeline.is_some(), is_for_steps: false },
    Unused { long: "skip-automate", is_given: |args| args.skip_automate, is_for_steps: false },
    Unused {
        long: "max-parallel",
        is_given: |args| args.max_parallel.is_some(),
        is_for_steps: false,
    },
    Unused { long: "in-place", is_given: |args| args.in_place, is_for_steps: true },
    Unused {
        long: "independent-epics",
        is_given: |args| args.independent_epics,
        is_for_steps: false,
    },
    Unused { long: "in-order", is_given: |args| args.in_order, is_for_steps: true },
    Unused { long: "overlap", is_given: |args| args.overlap, is_for_steps: true },
    Unused { long: "allow-dirty", is_given: |args| args.allow_dirty, is_for_steps: false },
    Unused {
        long: "adopt-changes",
        is_given: |args| args.adopt_changes.is_some(),
        is_for_steps: false,
    },
    Unused { long: "branch", is_given: |args| args.branch.is_some(), is_for_steps: true },
    Unused { long: "pr", is_given: |args| args.pr, is_for_steps: true },
];

pub fn is_unused(long: &str) -> bool {
    UNUSED.iter().any(|flag| flag.long == long)
}

pub fn is_for_steps(long: &str) -> bool {
    UNUSED.iter().any(|flag| flag.long == long && flag.is_for_steps)
}

/// The long names of those that `args` has.
pub fn given(args: &RunArgs) -> impl Iterator<Item = &'static str> {
    UNUSED.iter().filter(|flag| (flag.is_given)(args)).map(|flag| flag.long)
}
