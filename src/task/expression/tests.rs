use proptest::prelude::*;
use serde_json::{Value, json};

use super::{Expression, Scope};

fn evaluate(text: &str) -> Result<Value, String> {
    let mut scope = Scope::default();
    let given = json!({
        "price": 9.5, "budget": "10.50", "code": "007", "blank": null, "day": "2027-01-31", "note": "{{ 6 * 7 }} \"x\"",
        "rows": [{"item": "tea", "cost": 10.1}, {"item": "Ale", "cost": 20.1}, {"item": "rye", "cost": 1000000.1}],
    });
    given.as_object().unwrap().iter().for_each(|(name, value)| scope.set(name, value));
    Expression::parse(text)?.evaluate(&scope)
}

#[test]
fn values_come_out_as_a_person_would_write_them() {
    let cases = [
        ("0.1 + 0.2", json!(0.3)),
        ("0.1 + 0.2 == 0.3", json!(true)),
        ("rows[-1].cost - 1000000", json!(0.1)),
        ("19.99 * 3", json!(59.97)),
        ("[10 / 4, 10 / 2, 7 // 2, -7 % 3]", json!([2.5, 5, 3, 2])),
        ("2.675 | round(2)", json!(2.68)),
        ("(price * 2) | fixed(2)", json!("19.00")),
        ("[price < budget, budget > '9.50', budget == 10.5, code == '7']", json!([true, true, true, false])),
        ("budget + budget", json!(21)),
        ("code ~ 1 ~ blank", json!("0071")),
        ("1 < price < 10 and 'e' in 'tea' and 3 not in [1, 2]", json!(true)),
        ("rows | sum(attribute='cost')", json!(1000030.3)),
        ("rows | selectattr('cost', 'gt', budget) | map(attribute='item') | join(', ')", json!("Ale, rye")),
        ("rows | sort(attribute='item') | map(attribute='item') | list", json!(["Ale", "rye", "tea"])),
        ("(rows | min(attribute='cost')).item", json!("tea")),
        ("{'a': {'b': rows[:2] | length}}", json!({"a": {"b": 2}})),
        ("later | default(0) + 1 if blank is none else 0", json!(1)),
        ("note | upper", json!("{{ 6 * 7 }} \"X\"")),
        ("'Order A-17 sent' | match('([A-Z]-[0-9]+)')", json!("A-17")),
        ("'£1,250.50' | number", json!(1250.5)),
        ("[day | add_months(1), day | add_days(1) | format_date('%d/%m/%Y')]", json!(["2027-02-28", "01/02/2027"])),
        ("day | start_of_month | days_until(day)", json!(30)),
    ];
    for (text, value) in cases {
        assert_eq!(evaluate(text), Ok(value), "{text}");
    }
}

#[test]
fn what_has_no_answer_is_an_error_that_says_why() {
    let cases = [
        ("later == 1", "`later` has no value"),
        ("rows[0].cots > 1", "not there"),
        ("rows | map(attribute='cots') | list", "not there"),
        ("blank < 4", "a blank cannot be compared"),
        ("price > 'cheap'", "cannot be compared"),
        ("'n/a' | int", "no number"),
        ("1 / 0", "divides by zero"),
        ("note * 1000000000", "no number"),
        ("price | uper", "did you mean `upper`"),
        ("range(5)", "no functions"),
        ("${price} > 1", "write names bare"),
    ];
    for (text, why) in cases {
        assert!(evaluate(text).is_err_and(|said| said.contains(why)), "{text}: {:?}", evaluate(text));
    }
}

#[test]
fn work_is_bounded() {
    let growing = format!("note{}", " | replace('', note)".repeat(12));
    assert!(evaluate(&growing).unwrap_err().contains("more data"));
    for long in ["1+".repeat(400) + "1", "(".repeat(400), "-".repeat(900) + "1", "not ".repeat(240) + "1"] {
        assert!(evaluate(&long).is_err());
    }
}

proptest! {
    #![proptest_config(crate::property::seeded(200))]

    #[test]
    fn pence_add_up_exactly(pence in proptest::collection::vec(0..10_000_000_u64, 1..8)) {
        let pounds = |pence: u64| format!("{}.{:02}", pence / 100, pence % 100);
        let sum = pence.iter().map(|pence| pounds(*pence)).collect::<Vec<_>>().join(" + ");
        let total = evaluate(&sum).unwrap().as_f64();
        prop_assert_eq!(total, pounds(pence.iter().sum()).parse().ok());
    }

    #[test]
    fn a_text_stays_the_text_that_was_written(text in r"\PC{0,12}") {
        prop_assert_eq!(evaluate(&json!(text).to_string()), Ok(json!(text)));
    }
}
