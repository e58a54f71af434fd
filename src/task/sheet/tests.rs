use serde_json::{Value, json};

use super::*;

fn sheet(bytes: &[u8]) -> Result<Sheet, String> {
    let parameters = json!({
        "item_code": {"type": "text"}, "price": {"type": "number", "default": null}, "due": {"type": "date", "default": null},
    });
    read(bytes, &Wanted { parameters: &serde_json::from_value(parameters).unwrap(), is_given: &|_| false, locale: "" })
}

fn rows(bytes: impl AsRef<[u8]>) -> Value {
    json!(sheet(bytes.as_ref()).unwrap().rows)
}

#[test]
fn a_sheet_gives_the_same_rows_however_it_was_saved() {
    let wanted = json!([{"item_code": "007", "price": "1.10", "due": "2027-03-04"}, {"item_code": "Café, noir", "due": "2027-03-25"}]);
    let tabs = "\u{feff}Item code\tPrice\tDue\r\n007\t1.10\t3/4/2027\r\nCafé, noir\t\t3/25/2027\r\n";
    let saved = [
        "item_code,price,due\n007,1.10,2027-03-04\n\"Café, noir\",,2027-03-25".into(),
        "\u{feff}Stock, March\r\n\r\nITEM CODE ; Price ;Due;\r\n007;1,10;04.03.2027;\r\n;;;\r\nCafé, noir;;25.03.2027;\r\n".into(),
        "sep=;\ndue;Notes;price;ItemCode\n04/03/2027;x;1.10;007\ndue;Notes;price;ItemCode\n25/03/2027;;;Café, noir\n".into(),
        tabs.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>(),
        include_bytes!("../../../tests/fixtures/stock.xlsx").into(),
    ];
    saved.iter().enumerate().for_each(|(at, bytes)| assert_eq!(rows(bytes), wanted, "sheet {at}"));
}

#[test]
fn one_column_keeps_its_commas() {
    assert_eq!(rows("Item code\n1,10\n007\n"), json!([{"item_code": "1,10"}, {"item_code": "007"}]));
}

#[test]
fn what_is_ambiguous_is_refused_with_its_row_and_its_cause() {
    let cases: [(&[u8], &str); 10] = [
        (b"item code,due\r\n\r\na,03/04/2027\r\n", "Row 3, column `due`: \"03/04/2027\" could be"),
        (b"item code,due\na,4 March\n", "no whole date"),
        (b"item code;price\na;1,250\n", "Row 2, column `price`"),
        (b"item code,price\na,5%\n", "no number"),
        (b"item code,price\na,1\nb,1,10\n", "Row 3 has more cells"),
        (b"item code,price\n\"a,1\nb,2\n", "Row 2 opens a quote"),
        (b"item code,prise,due\na,1,\n", "no column for `price`. Rename or remove \"prise\""),
        (b"item code,Item Code\na,b\n", "two columns"),
        (b"item code\nCaf\xe9\n", "line 2 is not UTF-8"),
        (b"PK\x03\x04 and no more", "cannot be read as XLSX"),
    ];
    for (bytes, cause) in cases {
        let said = sheet(bytes).err().unwrap_or_default();
        assert!(said.contains(cause), "{cause}: {said}");
    }
}
