use jiff::civil::{Date, date};

use super::{control, fixture};
use crate::dom::lists::List;
use crate::dom::lists::choice::{Wanted, choose};
use crate::dom::lists::fields::{self, Field, Origin};
use crate::dom::lists::items::Figures;
use crate::dom::lists::pager::Pager;
use crate::dom::lists::stated::Stated;
use crate::dom::tables::row_parts;
use crate::dom::verdict::Verdict;
use crate::dom::{Role, Snapshot};
use crate::task::{Target, ValueKind};
use crate::text::Measure;

const TODAY: Date = date(2027, 3, 14);

fn named<'s>(snapshot: &'s Snapshot, words: &str) -> List<'s> {
    match choose(snapshot, &Wanted { target: &Target::named(words), fields: &[], scope: None, score: &|_| 1 }) {
        Verdict::Sure(list, _) => list,
        Verdict::Several(lists) => panic!("{words} may be {:?}", Vec::from_iter(lists.iter().map(List::title))),
        Verdict::None => panic!("no list is {words}"),
    }
}

/// The header and then each row, with bars between the cells.
fn drawn(list: &List) -> Vec<String> {
    let cells =
        |row| (0..list.columns.len()).map(move |at| fields::cell(row, at).map(|cell| cell.text).unwrap_or_default());
    let rows = list.rows.iter().map(|row| cells(row).collect::<Vec<_>>().join("|"));
    [list.column_names().join("|")].into_iter().chain(rows).collect()
}

fn column(list: &List, name: &str, kind: ValueKind) -> Verdict<Vec<String>> {
    let field = Field { name: name.into(), kind };
    let values = |origin: Origin| {
        let shown =
            list.rows.iter().map(|row| fields::value(row, &fields::keys(&list.columns), &origin, &field, TODAY));
        shown.map(|shown| shown.map(|shown| shown.text).unwrap_or_default()).collect()
    };
    match fields::locate(list, &fields::headers(list, TODAY), std::slice::from_ref(&field), "", TODAY).remove(0) {
        Verdict::Sure(origin, _) => Verdict::Sure(values(origin), String::new()),
        Verdict::Several(origins) => Verdict::Several(origins.into_iter().map(values).collect()),
        Verdict::None => Verdict::None,
    }
}

#[test]
fn tables_are_read_as_they_are_drawn() {
    let snapshot = fixture("lists-tables");
    for (words, expected) in [
        (
            "sales",
            &[
                "Region|Budget Units|Budget Revenue|Actual Units|Actual Revenue",
                "Coast|100|$5,000|92|$4,610",
                "Valley||||",
                "Upland|n/a||38|$1,880",
            ][..],
        ),
        ("card payments", &["Merchant|Amount", "Total|$41.00", "Bakery|$4.00", "Total Wine|$12.00"]),
        ("stock", &["Item|Count|", "Bolts|14|", "Nuts|9|"]),
        ("staff", &["Person|Desk|Floor", "Ana|North|2", "Ben|South|5"]),
        ("ferries", &["Route|Ship", "Harbour|Petrel", "Island|Tern"]),
        ("plans", &["|", "Starter|Free", "Team|$10", "Company|$40"]),
        ("visits", &["Guest|Room", "Cy|12", "Dee|7", "Eli|3"]),
        ("visits on Tuesday", &["Guest|Room", "Dee|7", "Eli|3"]),
    ] {
        assert_eq!(drawn(&named(&snapshot, words)), expected);
    }
}

#[test]
fn grids_are_rebuilt_from_indexes_and_geometry() {
    let snapshot = fixture("lists-grids");
    for (words, expected) in [
        ("pumps", &["Unit|Place|Pressure", "pump-a||12.5", "pump-b|Hall|Test", "pump-c|Yard|30"][..]),
        ("cash book", &["Day|Paid in|Paid out", "2027-02-21||250.50", "2027-02-14|80.25|"]),
        ("parcels", &["Code|Carrier|Depot", "Alpha|Swift|North", "Bravo||South", "Delta|Steady|East"]),
        ("rooms", &["Room|Beds|Rate", "Garden|2|$90", "Attic||$60"]),
        ("payouts", &["Payout|Bank"]),
    ] {
        assert_eq!(drawn(&named(&snapshot, words)), expected);
    }
    assert_eq!(named(&snapshot, "payouts").placeholders().count(), 1);
    let row = control(&snapshot, "Test").ancestors().find(|outer| outer.role == Role::Row).unwrap();
    assert_eq!(row_parts(row)[0].text(), "pump-b");
}

#[test]
fn cards_are_one_list_across_rows_and_days() {
    let snapshot = fixture("lists-cards");
    let texts = |words, field, kind| column(&named(&snapshot, words), field, kind).sure().unwrap();
    assert_eq!(texts("the kettles", "price", ValueKind::Number), ["30", "22", "25", "41", "90"]);
    assert_eq!(texts("the activity", "amount", ValueKind::Number), ["$4.00", "$2.00", "$31.00"]);
    assert_eq!(texts("the activity", "date", ValueKind::Date), ["Today", "Today", "3 March 2027"]);
    assert_eq!(texts("the trains", "seats", ValueKind::Number), ["300", "210"]);
    assert_eq!(Stated::of(&named(&snapshot, "the kettles"), "the kettles").total, Some(5));
}

#[test]
fn a_field_takes_no_neighbour() {
    let snapshot = fixture("lists-tables");
    let sales = named(&snapshot, "sales");
    assert_eq!(column(&sales, "actual_revenue", ValueKind::Number).sure().unwrap(), ["$4,610", "", "$1,880"]);
    assert!(matches!(column(&sales, "revenue", ValueKind::Number), Verdict::Several(both) if both.len() == 2));
    assert_eq!(column(&sales, "forecast revenue", ValueKind::Number).sure(), None);
    assert_eq!(column(&sales, "price", ValueKind::Number), Verdict::None);
}

#[test]
fn a_measure_is_read_in_its_own_column() {
    let snapshot = fixture("lists-tables");
    let offers = named(&snapshot, "offers");
    for (measure, by, expected) in [(Measure::Price, "cheapest", 41.0), (Measure::Rating, "best rated", 3.0)] {
        let figures = Figures::of(&offers, by, &[measure], "the offers", TODAY).unwrap();
        assert_eq!(measure.of(&figures.text(&offers.rows[1]), "en", TODAY), Ok(expected));
    }
    assert!(Figures::of(&named(&snapshot, "sales"), "cheapest", &[Measure::Price], "the sales", TODAY).is_err());
}

#[test]
fn only_a_pager_leads_on() {
    let snapshot = fixture("lists-pagers");
    for (words, forward, rewind) in [
        ("plain", Some("Next"), None),
        ("numbered", Some("3"), Some("1")),
        ("dotted", Some("..."), Some("4")),
        ("ranged", Some("›"), None),
        ("counted", Some("Show 2 more"), None),
        ("classed", Some(""), None),
        ("finished", None, Some("Previous")),
        ("wizard", None, None),
        ("monthly", None, None),
        ("chapter", None, None),
        ("teaser", None, None),
        ("alone", None, None),
    ] {
        let list = named(&snapshot, words);
        let stated = Stated::of(&list, words);
        let pager = Pager::of(&list, &stated);
        let found =
            (pager.forward(0, false).map(|forward| forward.control.text()), pager.rewind().map(|back| back.text()));
        assert_eq!(found, (forward, rewind), "{words}");
    }
}
