use super::fixture;
use crate::dom::labels::labelled;
use crate::dom::lists::lists;
use crate::dom::tables::cells_of;

#[test]
fn a_table_is_a_list_with_named_columns() {
    let snapshot = fixture("invoices");
    let table = lists(&snapshot).into_iter().find(|list| list.header.is_some()).unwrap();
    assert_eq!(table.columns()[..3], ["Invoice", "Customer", "Amount"]);
    let amounts: Vec<_> = table.items.iter().map(|row| cells_of(*row).nth(2).unwrap().text()).collect();
    assert_eq!(amounts, ["$120.00", "$85.50", "$1,040.00"]);
}

#[test]
fn a_label_gives_the_value_beside_it() {
    let snapshot = fixture("checkout");
    for (label, value) in [("Delivery", "$4.00"), ("Total", "$28.00")] {
        let best = labelled(snapshot.node(0), label).into_iter().max_by_key(|found| found.strength).unwrap();
        assert_eq!(best.values[0].text, value);
    }
}
