//! Compares JSON with the part of it that a test cares about.

use anyhow::{Result, bail, ensure};
use serde_json::{Value, json};

/// Objects match on the keys wanted, lists item by item, and `{"contains": s}` any text that holds `s`.
pub fn fits(wanted: &Value, got: &Value) -> bool {
    match (wanted, got) {
        (Value::Object(wanted), Value::String(got)) if wanted.len() == 1 => {
            let part = wanted.get("contains").and_then(Value::as_str);
            part.is_some_and(|part| got.to_lowercase().contains(&part.to_lowercase()))
        }
        (Value::Object(wanted), Value::Object(got)) => {
            wanted.iter().all(|(key, wanted)| got.get(key).is_some_and(|got| fits(wanted, got)))
        }
        (Value::Array(wanted), Value::Array(got)) => {
            wanted.len() == got.len() && wanted.iter().zip(got).all(|(wanted, got)| fits(wanted, got))
        }
        (Value::Number(wanted), Value::Number(got)) => wanted.as_f64() == got.as_f64(),
        _ => wanted == got,
    }
}

pub fn check(what: &str, wanted: &Value, got: &Value) -> Result<()> {
    ensure!(fits(wanted, got), "{what}\n  wanted {wanted}\n  got    {:.1500}", got.to_string());
    Ok(())
}

/// `got` must hold each of `wanted` in that order, among others, and none of `unwanted`.
pub fn check_among(what: &str, wanted: &[Value], unwanted: &[Value], got: &[Value]) -> Result<()> {
    let mut rest = got.iter();
    if let Some(missing) = wanted.iter().find(|wanted| !rest.any(|got| fits(wanted, got))) {
        bail!("{what}\n  wanted, in its place, {missing}\n  got    {:.4000}", json!(got).to_string());
    }
    match got.iter().find(|got| unwanted.iter().any(|unwanted| fits(unwanted, got))) {
        Some(found) => bail!("{what}\n  did not want {found}"),
        None => Ok(()),
    }
}

#[apply(test!)]
fn a_match_may_leave_keys_out_but_no_items() {
    let got = json!({"name": "Save draft", "sizes": [1.0, 2]});
    assert!(fits(&json!({"name": {"contains": "DRAFT"}}), &got) && fits(&json!({"sizes": [1, 2]}), &got));
    for wanted in [json!({"sizes": [1]}), json!({"name": "Save"}), json!({"role": null}), json!({"name": {}})] {
        assert!(!fits(&wanted, &got), "{wanted}");
    }
    let [one, two, three] = [1, 2, 3].map(Value::from);
    let list = [one.clone(), two.clone(), three.clone()];
    assert!(check_among("", &[one.clone(), three.clone()], &[], &list).is_ok());
    assert!(check_among("", &[three, one], &[], &list).is_err());
    assert!(check_among("", &[], &[two], &list).is_err());
}
