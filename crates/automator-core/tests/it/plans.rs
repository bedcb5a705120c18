use automator_core::{Item, Plan};

use crate::sim::item;

fn ids(items: Vec<&Item>) -> Vec<&str> {
    items.into_iter().map(|item| item.id.as_str()).collect()
}

#[test]
fn a_cycle_is_printed_whole() {
    let items = vec![item("x", &["a"]), item("a", &["b"]), item("b", &["c"]), item("c", &["a"])];
    let error = Plan::new(items).unwrap_err();
    assert_eq!(error.to_string(), "the dependencies form a cycle: a -> b -> c -> a");
}

#[test]
fn an_id_may_stand_once() {
    assert!(Plan::new(vec![item("1.1", &[]), item("1.10", &[])]).is_ok());
    assert!(Plan::new(vec![item("1.1", &[]), item("1.1", &[])]).is_err());
}

#[test]
fn the_graph_gives_the_critical_path_and_what_a_failure_holds() {
    let items =
        vec![item("a", &[]), item("b", &["outside"]), item("c", &["b"]), item("d", &["a", "c"])];
    let plan = Plan::new(items).unwrap();
    assert_eq!(ids(plan.critical_path()), ["b", "c", "d"]);
    assert_eq!(ids(plan.held_by(&"b".into())), ["c", "d"]);
}
