use proptest::prelude::*;
use proptest::sample::select;

use super::{all, table};
use crate::text::Difference::{Conflicting, Harmless, Same, Unknown};
use crate::text::{Difference, Named, Rewording, Stance, Wanted, bears_out};

/// Each row is the wanted words, " ~ " and a name.
fn pair(row: &str) -> (Wanted<'_>, &str) {
    let (wanted, name) = row.split_once(" ~ ").unwrap();
    (Wanted::new(wanted), name)
}

#[track_caller]
fn differences(named: Named, rows: &[(&'static str, Difference)]) {
    table(rows.iter().flat_map(|(rows, difference)| all(rows, *difference)), |row| {
        let (wanted, name) = pair(row);
        wanted.difference(name, named)
    });
}

#[test]
fn an_action_may_add_only_what_changes_nothing() {
    differences(
        Named::Action,
        &[
            ("login ~ Log in | Next ~ Next › | INV 1 ~ inv-1 | + ~ + | 5 € ~ €5", Same),
            ("Save ~ Save changes | Pay ~ Pay £24.00 | Buy ~ Buy now for $5 a month | Basket ~ Basket (2)", Harmless),
            (
                "Delete ~ Yes, delete it | Agree ~ I agree | No ~ No, thanks | Next ~ Next: Delivery | 50 ~ £50",
                Harmless,
            ),
            (
                "Continue ~ Continue to delivery | Print ~ Print this note | Save ~ Save (Ctrl+S) | 保存 ~ 保存する",
                Harmless,
            ),
            ("Load more ~ Load more results | Search ~ Search flights | 18:30 ~ 18:30 Screen 4", Harmless),
            (
                "Save ~ Save as draft | Save ~ Save (draft) | Cancel ~ Cancel subscription | Approve ~ Approve and pay",
                Unknown,
            ),
            (
                "Continue ~ Continue shopping | Continue ~ Continue without saving | Sign in ~ Sign in with a passkey",
                Unknown,
            ),
            ("Statement ~ Statement (2025) | Room ~ Room 12 | 2 ~ 2 new messages | Plan ~ Plan A | $5 ~ £5", Unknown),
            ("Search ~ Search history | Next ~ Next day delivery | A ~ A- | <10 ~ >10 | 10 ~ 10+", Unknown),
        ],
    );
}

#[test]
fn a_field_may_add_a_hint_but_not_whose_it_is() {
    differences(
        Named::Field,
        &[
            ("Email ~ Email address (required) | Phone ~ Phone number, optional | Name ~ Your full name", Harmless),
            ("Town ~ Town or city | Password ~ Password (at least 8 characters) | Weight ~ Weight (kg)", Harmless),
            (
                "Company ~ Company name | Sort ~ Sort by: Newest | Email ~ Enter your email | Code ~ Code (no spaces)",
                Harmless,
            ),
            (
                "Email ~ Manager’s email | Email ~ Email (manager) | Password ~ Confirm password | Date ~ Date of birth",
                Unknown,
            ),
            ("Name ~ First name | Company ~ Company number | Price ~ Price (net) | Address ~ Address line 2", Unknown),
        ],
    );
}

#[test]
fn an_option_may_be_described_but_not_qualified() {
    differences(
        Named::Option,
        &[
            ("Express ~ Express (next day) | Leeds ~ Leeds, West Yorkshire | BJI ~ Bemidji, MN (BJI)", Harmless),
            (
                "Euro ~ EUR – Euro | 25 seats ~ 25 seats ($250 a month) | 10 ~ 10 per page | Savings ~ Savings (9920)",
                Harmless,
            ),
            (
                "Guinea ~ Papua New Guinea | Guinea ~ Guinea-Bissau | Large ~ Extra Large | Korea ~ Korea, North",
                Unknown,
            ),
            (
                "Large ~ Large (sold out) | Main ~ Main (old) | Standard ~ Standard (non-refundable) | 06:30 ~ 06:30 PM",
                Unknown,
            ),
            ("Paris ~ Texas, Paris | Account 4417 ~ Account 4417 (4471) | 10 ~ 10 million | 12 ~ 12 B", Unknown),
        ],
    );
    differences(
        Named::Toggle,
        &[
            ("terms ~ I agree to the terms and conditions | I agree ~ I agree to the house rules", Harmless),
            ("backups ~ Disable backups | emails ~ Stop emails", Unknown),
        ],
    );
}

#[test]
fn negations_quantifiers_opposites_and_other_numbers_conflict() {
    differences(
        Named::Action,
        &[
            (
                "Save ~ Don’t save | Do not accept ~ Accept | marketing emails ~ Do not send me marketing emails",
                Conflicting,
            ),
            (
                "Refundable ~ Non-refundable | Subscribe ~ Unsubscribe | Active ~ Inactive | Unlock card ~ Lock card",
                Conflicting,
            ),
            (
                "Approve ~ Approve all | Delete all ~ Delete | Delete ~ Delete selected | Löschen ~ Alle löschen",
                Conflicting,
            ),
            ("Turn on alerts ~ Turn off alerts | Sign in ~ Sign out | Add to cart ~ Remove from cart", Conflicting),
            (
                "Account 4417 ~ Account 4471 | INV-1 ~ INV-1-B | INV-1 ~ INV-1.2 | Pay $5 ~ Pay $5.50 | 5 ~ -5",
                Conflicting,
            ),
            ("March 2026 statement ~ March 2025 statement | March statement ~ April statement", Conflicting),
            ("sales@example.test ~ eu.sales@example.test | a.b@example.test ~ ab@example.test", Conflicting),
            ("English to French ~ French to English | Price: low to high ~ Price: high to low", Conflicting),
        ],
    );
}

#[test]
fn negation_is_known_in_the_most_used_languages() {
    let rows = "Speichern ~ Nicht speichern | Enregistrer ~ Ne pas enregistrer | Guardar ~ No guardar | \
        Salvar ~ Não salvar | Salvare ~ Non salvare | Opslaan ~ Niet opslaan | Zapisuj ~ Nie zapisuj | \
        Ukládat ~ Neukládat | Сохранять ~ Не сохранять | Зберігати ~ Не зберігати | Geçerli ~ Geçerli değil | \
        Lưu ~ Không lưu | Simpan ~ Jangan simpan | ذخیره ~ ذخیره نکنید | حفظ ~ عدم حفظ | सहेजें ~ नहीं सहेजें | \
        保存 ~ 保存しない | 保存 ~ 不保存 | 저장 ~ 저장 안 함 | บันทึก ~ ไม่บันทึก";
    differences(Named::Action, &[(rows, Conflicting)]);
}

#[test]
fn other_words_for_the_same_thing_are_left_to_a_judge() {
    let rows = "no chatting ~ Quiet journey | reject cookies ~ Do not accept cookies | accept cookies ~ Accept all | \
        18:30 ~ 6:30 PM | 12 months ~ 1 year | 2027-03-14 ~ Sun 14 Mar | oat milk ~ Oat milk 1 l No added sugar | \
        go to the inbox ~ Messages from Ann | orders ~ View all orders | where I start ~ From";
    differences(Named::Action, &[(rows, Unknown)]);
}

#[test]
fn a_name_may_repeat_its_row() {
    let about = |name| Wanted::new("Edit").difference_about(name, Named::Action, "INV-1 Birch Ltd Draft");
    assert_eq!(["Edit invoice INV-1", "Edit INV-2", "Edit draft"].map(about), [Harmless, Unknown, Unknown]);
}

#[test]
fn only_words_are_completed() {
    let rows = [
        all("Egy ~ Egypt | Ada ~ Ada Lovelace | 12 High ~ 12 High Street", true),
        all("INV-1 ~ INV-12 | ann@example.test ~ ann@example.testing | ann ~ ann.lee@example.test", false),
        all("Guinea ~ Guinea-Bissau | Guinea ~ Papua New Guinea | Acme ~ Acme (old) | 44 ~ 4471", false),
    ];
    table(rows.concat(), |row| pair(row).0.is_completed_by(pair(row).1));
}

#[test]
fn a_rewording_accounts_for_every_word() {
    let rows = [
        all(
            "open the basket ~ Cart | the Save button ~ Save | reset password ~ Password reset | DOB ~ Date of birth",
            Some(Rewording::Plain),
        ),
        all(
            "submit the form ~ Submit | Send ~ Send message | save changes ~ Save | invoice ~ Open invoice",
            Some(Rewording::ByFiller),
        ),
        all(
            "book title ~ Title / Add a book | Name ~ Project name / New project | edit INV-1 ~ Edit / INV-1 Birch",
            Some(Rewording::ByContext),
        ),
        all("book title ~ Title | submit the form ~ Save changes", Some(Rewording::ByCustom)),
        all("date of surgery ~ Date of Birth / Consent for Surgery | spouse name ~ Name | job title ~ Title", None),
        all("Copy ~ Copy link | Delete page ~ Delete | Delete invoice ~ Delete invoices | Approve ~ Approved", None),
        all("Cancel ~ Cancel subscription / Subscription | edit INV-1 ~ Edit / INV-1-B | Save ~ Save as draft", None),
        all("Email ~ Manager’s email / Leave request | submit the form ~ Delete | Send request ~ Send message", None),
        all("work phone ~ Phone | Total ~ Total savings | Pay $5 ~ Pay £5 | Save as ~ Save | Plan ~ Plan A", None),
    ];
    table(rows.concat(), |row| {
        let (wanted, rest) = pair(row);
        let (name, context) = rest.split_once(" / ").unwrap_or((rest, ""));
        crate::text::rewording(&wanted, name, context)
    });
}

#[test]
fn a_text_states_whole_words_and_whole_numbers() {
    let rows = [
        all(
            "Paid ~ Status: PAID | Status: Paid ~ Status\nPaid | $25 ~ Total $25.00 | 5 ~ $5 | ✓ ~ Done ✓",
            Some(Stance::Stated),
        ),
        all(
            "Order confirmed ~ Order confirmed. Do not reply | Saved ~ Saved without errors | Paid ~ Not paid\nPaid",
            Some(Stance::Stated),
        ),
        all(
            "Not paid ~ It is not paid | 77 ~ Order No 77 | saved ~ No errors and all saved | 保存 ~ 保存しました",
            Some(Stance::Stated),
        ),
        all("Done ~ Done—thank you | don't reply ~ Please don’t reply | 저장 ~ 저장되었습니다", Some(Stance::Stated)),
        all(
            "Paid ~ Not paid | saved ~ It could not be saved | Paid ~ Paid: No | Paid ~ Mark as paid",
            Some(Stance::Denied),
        ),
        all(
            "sent ~ It will be sent | Paid ~ Partially paid | 支付 ~ 未支付 | bezahlt ~ Noch nicht bezahlt",
            Some(Stance::Denied),
        ),
        all(
            "received ~ No payment received | Order 77 ~ Order 77 was not found | Upload ~ Upload failed",
            Some(Stance::Doubtful),
        ),
        all("保存 ~ 保存できませんでした | Paid ~ Paid\nNo", Some(Stance::Doubtful)),
        all("paid ~ Unpaid | Valid ~ Validation failed | $5 ~ $5.50 | $25 ~ $25,000.00 | 3 left ~ 13 left", None),
        all("$5 ~ -$5 | $5 ~ £5 | 25 ~ 25 000 | INV-1 ~ INV-1-B | 5% ~ 5 | refundable ~ non-refundable", None),
    ];
    table(rows.concat(), |row| crate::text::stance_in(&pair(row).0, pair(row).1, "en"));
    assert_eq!(crate::text::stance_in(&Wanted::new("carrinho"), "Produto no carrinho", "pt-BR"), Some(Stance::Stated));
}

#[test]
fn a_claim_is_false_only_where_a_line_denies_it() {
    let rows = [
        all(
            "the booking is confirmed ~ Your booking for Tuesday is confirmed. | it is not paid ~ Not paid",
            Some(true),
        ),
        all(
            "the booking is confirmed ~ Your booking is not confirmed. | the payment was successful ~ Payment failed",
            Some(false),
        ),
        all("the invoice is paid ~ Invoice unpaid", Some(false)),
        all("the payment failed ~ Your card was declined | the booking is confirmed ~ Confirm booking", None),
        all("the booking is confirmed ~ Your booking will be confirmed | order 7 is paid ~ Order 8 is paid", None),
        all("the invoice is paid ~ Invoice paid\nInvoice not paid | the invoice is paid ~ Is the invoice paid?", None),
    ];
    table(rows.concat(), |row| bears_out(pair(row).0.words, pair(row).1.lines()));
}

fn name() -> impl Strategy<Value = Vec<String>> {
    let known = "save send delete approve search continue add email address order invoice changes form title this to the \
        now agree terms express paid open view menu details number or yes next (recommended) £5 4417 INV-1";
    let word = prop_oneof![3 => select(known.split(' ').collect::<Vec<_>>()).prop_map(String::from), 1 => "[bcfgk][aeiou][rlt][aeiou]x"];
    prop::collection::vec(word, 1..5)
}

/// Neither code nor the word judge takes either for the other.
fn is_never_sure(one: &str, other: &str) -> bool {
    let sorts = [Named::Action, Named::Link, Named::Field, Named::Toggle, Named::Option, Named::Icon];
    [(one, other), (other, one)].into_iter().all(|(wanted, name)| {
        let wanted = Wanted::new(wanted);
        sorts.iter().all(|named| !wanted.difference(name, *named).is_sure())
            && crate::text::rewording(&wanted, name, "").is_none()
    })
}

proptest! {
    #![proptest_config(crate::property::seeded(300))]

    #[test]
    fn an_added_negation_or_quantifier_leaves_no_sure_match(
        words in name(),
        added in select(vec!["not", "don't", "never", "without", "nicht", "sans", "не", "不", "all", "every", "both", "alle"]),
        form in select(vec!["{}", "({})", "– {}"]),
        at: prop::sample::Index,
    ) {
        let mut longer = words.clone();
        longer.insert(at.index(words.len() + 1), form.replace("{}", added));
        prop_assert!(is_never_sure(&words.join(" "), &longer.join(" ")), "{longer:?}");
    }

    #[test]
    fn another_number_leaves_no_sure_match(
        words in name(),
        (number, step) in (1..5000u32, 1..5000u32),
        form in select(vec!["{}", "#{}", "A-{}", "${}", "({})", "{}.5"]),
    ) {
        let with = |number: u32| format!("{} {}", words.join(" "), form.replace("{}", &number.to_string()));
        prop_assert!(is_never_sure(&with(number), &with(number + step)));
    }

    #[test]
    fn an_added_number_leaves_no_sure_match(words in name(), number in 1000..9999u32) {
        // What follows an identifier or a bracket only describes it.
        let name = words.iter().filter(|word| word.chars().all(char::is_alphabetic)).fold("Plan".to_owned(), |name, word| name + " " + word);
        let longer = format!("{name} {number}");
        prop_assert!(!Wanted::new(&name).difference(&longer, Named::Option).is_sure());
        prop_assert!(crate::text::rewording(&Wanted::new(&name), &longer, "").is_none());
    }

    #[test]
    fn any_text_can_be_compared(wanted in "[a-c1 .,:@$%(<+'不한—\n-]{0,12}", name in "[a-c1 .,:@$%(<+'不한—\n-]{0,20}") {
        let (longer, wanted) = (format!("{name}{wanted} {name}"), Wanted::new(&wanted));
        for name in [&name, &longer] {
            for named in [Named::Action, Named::Field, Named::Option] {
                let difference = wanted.difference_about(name, named, name);
                prop_assert_eq!(difference == Same, wanted.is_same(name));
            }
            let _ = (crate::text::rewording(&wanted, name, name), crate::text::stance_in(&wanted, name, ""), crate::text::is_named_in(&wanted, name, ""));
            let _ = (wanted.is_completed_by(name), wanted.has_rival_in(name), bears_out(wanted.words, name.lines()));
        }
    }
}
