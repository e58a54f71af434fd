use super::fixture;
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
