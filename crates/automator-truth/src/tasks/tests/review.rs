use crate::tasks::Verdict::{self, Approve, Rethink, Revise, Unknown};

#[test]
fn only_a_clear_approval_passes() {
    for (text, verdict) in [
        ("### Verdict: APPROVE\n\nNothing to revise.", Approve),
        ("## Verdict\r\n\r\n**Approved with minor notes**", Approve),
        ("**Verdict:** ✅ approve — no issues", Approve),
        ("## Verdict APPROVE", Approve),
        ("### Verdict: **Changes requested**\n\nI cannot approve this yet.", Revise),
        ("## Verdict\n**REQUEST_CHANGES**", Revise),
        ("## Verdict: ❌ changes-requested", Revise),
        ("### verdict: rethink", Rethink),
        ("```\n### Verdict: APPROVE\n```\n### Verdict: REVISE", Revise),
        ("### Verdict: APPROVE | REVISE | RETHINK", Unknown),
        ("### Verdict: APPROVE\n### Verdict: REVISE", Unknown),
        ("### Verdict: Not approved", Unknown),
        ("### Verdict: Approve only if the test is added", Unknown),
        ("### Verdict: Approve? Hardly.", Unknown),
        ("### Verdict: Approved: no", Unknown),
        ("### Verdict: ~~APPROVE~~", Unknown),
        ("### Verdict:\n### Summary\nApprove", Unknown),
        ("I approve.", Unknown),
        ("", Unknown),
    ] {
        assert_eq!(Verdict::read(text), verdict, "{text}");
    }
}
