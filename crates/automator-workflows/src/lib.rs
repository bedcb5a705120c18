//! Turns stories, tasks and flows into plans, prompts and proofs.
