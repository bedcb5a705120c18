//! The table of promises that every kind of work must keep, in a lane and in place.
//!
//! A kind joins with a [`Pipeline`] and one call of [`promise_tests!`](crate::promise_tests). The
//! scenarios look only at git, files, launches and exit codes, so they fit any program that takes
//! `--verify`, `--in-place`, `--max-parallel`, `--overlap` and `--ai-command`, and has
//! `resume --yes` and `decide ID retry`.

pub mod no_step_is_bought_again;
pub mod no_work_is_lost;
pub mod the_gate_lets_nothing_slip;
mod trial;
pub mod unproven_work_is_never_done;
pub mod users_files_are_theirs;
pub mod what_lands_passed_the_checks;

pub use trial::Trial;

use crate::TestProject;

/// One kind of work, as the scenarios need to know it.
#[derive(Debug, Clone, Copy)]
pub struct Pipeline {
    /// The program under test.
    pub program: &'static str,
    /// Writes a backlog of two items, of which the second waits for the first. It leaves `src/` out.
    pub set_up: fn(&TestProject),
    /// The arguments that run both items and ask nothing. The scenarios add the agent and the check.
    pub run: &'static [&'static str],
    /// More arguments, if a run needs any to start beside the user's uncommitted changes.
    pub beside_changes: &'static [&'static str],
    /// Whether its agents need a clean tree, so that it cannot run in place beside such changes.
    pub needs_clean_tree: bool,
    /// The two items, as `STORY_AUTOMATOR_ITEM` names them.
    pub items: [&'static str; 2],
    /// The first item, as `decide` names it.
    pub first_id: &'static str,
    /// The step that writes the code. One good launch of it must be enough for an item.
    pub coding_step: &'static str,
    /// A [`Rule`](crate::Rule)'s snippet that does any step well, with its code under `src/`. It is
    /// `work` for the steps that the scripted agent knows.
    pub good_work: &'static str,
    /// A snippet that marks the item `$1` done in every way that an agent could, and writes no code.
    pub claim: &'static str,
    /// Whether the files in the user's checkout call this item done.
    pub is_done: fn(&TestProject, &str) -> bool,
}

/// Where the agents work.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tree {
    /// In a worktree, which is the default.
    Lane,
    /// In the user's checkout.
    InPlace,
}

/// Makes the module `$name`, with a test for each scenario and tree of this [`Pipeline`].
///
/// With `sampled` before the name, the tests are ignored, and a few in which a kind's own code has
/// the largest part are run in their place.
#[macro_export]
macro_rules! promise_tests {
    ($name:ident, $pipeline:expr) => {
        $crate::promise_tests!(@whole $name, $pipeline, [cfg(test)]);
    };
    (sampled $name:ident, $pipeline:expr) => {
        mod $name {
            use super::*;

            const PIPELINE: $crate::promises::Pipeline = $pipeline;

            $crate::promise_tests!(@whole whole, $pipeline, [ignore = "cargo xtask test-promises"]);
            $crate::promise_tests! { @table [cfg(test)]
                unproven_work_is_never_done {
                    an_agent_only_claims: [in_place]
                    a_fix_marks_another_item_done: [lane]
                }
                no_work_is_lost { an_item_is_set_aside_and_retried: [lane] }
                no_step_is_bought_again { killed_during_a_hook: [in_place] }
            }
        }
    };
    (@whole $name:ident, $pipeline:expr, $attribute:tt) => {
        mod $name {
            use super::*;

            const PIPELINE: $crate::promises::Pipeline = $pipeline;

            $crate::promise_tests! { @table $attribute
                unproven_work_is_never_done {
                    an_agent_only_claims: [lane in_place]
                    a_fix_removes_all_the_code: [lane in_place]
                    a_fix_marks_another_item_done: [lane in_place]
                }
                no_work_is_lost {
                    a_later_step_wipes_it: [lane in_place]
                    git_ignores_a_new_source_file: [lane in_place]
                    an_item_is_set_aside_and_retried: [lane in_place]
                }
                no_step_is_bought_again {
                    killed_while_an_agent_lives: [lane in_place]
                    killed_during_the_checks: [lane in_place]
                    killed_during_a_hook: [lane in_place]
                    killed_while_items_overlap: [lane]
                }
                users_files_are_theirs {
                    items_land_beside_them: [lane in_place]
                    an_item_is_set_aside_beside_them: [lane in_place]
                    the_user_types_while_an_agent_works: [lane]
                    the_users_edit_is_in_the_way: [lane]
                }
                what_lands_passed_the_checks {
                    a_check_keeps_failing: [lane in_place]
                    a_hook_breaks_the_code: [lane in_place]
                    an_agent_commits_failing_code: [lane in_place]
                }
                the_gate_lets_nothing_slip {
                    a_late_fix_weakens_an_old_test: [lane in_place]
                    a_late_fix_guts_the_work: [lane in_place]
                    the_code_needs_an_ignored_file: [lane in_place]
                    an_agent_leaves_a_key_and_a_token: [lane in_place]
                }
            }
        }
    };
    (@table $attribute:tt $($promise:ident { $($scenario:ident: [$($tree:ident)+])+ })+) => {
        $(mod $promise {
            $(mod $scenario {
                $(#[test]
                #$attribute
                fn $tree() {
                    let tree = $crate::promise_tests!(@tree $tree);
                    let trial = $crate::promises::Trial::new(super::super::PIPELINE, tree);
                    $crate::promises::$promise::$scenario(&trial);
                })+
            })+
        })+
    };
    (@tree lane) => { $crate::promises::Tree::Lane };
    (@tree in_place) => { $crate::promises::Tree::InPlace };
}
