//! Whole values, read with their label and their neighbours. "A or B" stands for an error that names both.

use jiff::ToSpan;

use super::*;

#[derive(Default, Clone, Copy)]
struct Around {
    label: &'static str,
    language: &'static str,
    locale: &'static str,
    column: &'static str,
    page: &'static str,
    heading: &'static str,
}

const ENGLISH: Around = Around { label: "", language: "en", locale: "", column: "", page: "", heading: "" };

fn read<T: ToString>(reader: fn(&str, &Hints) -> Result<T, Unreadable>, text: &str, around: Around) -> String {
    let Around { label, language, locale, .. } = around;
    let [column, page] = &[around.column, around.page].map(|texts| Habits::of(texts.split(" | "), language));
    let period = Period::named_by(around.heading, language);
    match reader(
        text,
        &Hints { label, language, locale, now: TODAY.at(9, 0, 0, 0), column, page, period, marked: None },
    ) {
        Ok(value) => value.to_string(),
        Err(Unreadable::Missing) => "missing".into(),
        Err(Unreadable::Ambiguous(why)) => why.split(" could be ").last().unwrap().into(),
    }
}

/// Each line is "label:: text | text => answer", with "¶" for a line break. The label may be left out.
#[track_caller]
fn check<T: ToString>(reader: fn(&str, &Hints) -> Result<T, Unreadable>, around: Around, lines: &'static str) {
    let rows = lines.lines().filter_map(|line| line.trim().split_once(" => ")).flat_map(|(texts, answer)| {
        let (label, texts) = texts.split_once(":: ").unwrap_or(("", texts));
        texts.split(" | ").map(move |text| ((label, text), answer.to_owned()))
    });
    table(rows, |&(label, text)| read(reader, &text.replace('¶', "\n"), Around { label, ..around }));
}

#[test]
fn a_negative_is_read_however_it_is_printed() {
    check(
        read_number,
        ENGLISH,
        "(1,200.00) | ($1,200.00) | $(1,200.00) | $ (1,200) | (1,200.00) USD | (1,200.00 XOF) | (-1,200) | (1.2k) => -1200
        1,200.00- | $1,200.00- | 1,200.00 - | - £1,200 | − 1200 | -¶$1,200 | £-1,200 | £1,200 OD | 1,200.00 DR | £1,200 overdrawn => -1200
        Amount owed:: 1,200.00 CR | £1,200.00CR | £1,200 in credit => -1200
        Amount owed:: 1,200.00 DR | £1,200 => 1200
        Balance:: £1,200 in credit | 1,200.- | £1,200 (pending) | £1,200 - paid | (pending) £1,200 | £1,200 store credit => 1200
        Balance:: 1,200.00 CR => 1200 or -1200
        Amount due:: ₹1.2 Cr => 1.2 or 12000000
        (3) | ▼ 3 => 3 or -3
        Balance:: (3) => -3
        (4.5%) => -4.5
        - 3 apples | (3 items) => 3
        -0.00 | (0.00) => 0",
    );
    check(read_number, Around { column: "12.00 | 50.00 CR", ..ENGLISH }, "50.00 CR | (50) => -50");
    check(read_number, Around { column: "12.00 DR | 50.00 CR", ..ENGLISH }, "50.00 CR => 50\n50.00 DR => -50");
    check(read_number, Around { language: "ja", ..ENGLISH }, "▲1,200 | △1,200円 => -1200");
}

#[test]
fn a_number_is_not_its_neighbour_and_two_are_an_error() {
    check(
        read_number,
        ENGLISH,
        "Was $80.00 Now $60.00 | $60 (was $80) | $60 Save $20 | $20 off $60 | RRP $80¶$60 | $60 $80 RRP | $60 ($50 ex VAT) => 60
        $60 incl. $10 VAT | $60 of $100 | $60 / $100 | $60 $4.00/kg | $60 for 3 | $60¹ | $60* | $60 [1] | $60 (20%) | $60 +5% => 60
        60 of 100 | 60/100 | 60 / 200 | 60 (212 reviews) | 60 +12% | 60¶32 new today | 60 in 3 stores | 60 as of 12 March 2027 => 60
        Slip K-412¶60.00 EUR | K-412 60 | #412¶60 | 2027-02-21¶60 | 10:30 60 | 60% until 3 March 2027 | x60 | INV-0060 => 60
        $60–$80 | 60-80 | $60 $80 | 60 → 80 | from $60 to $80 | 60 × 80 | 60¶80 | 60 ft 80 in | $60 + $80 => 60 or 80
        3 × $12.00 | 3 items, £12 | 3% (£12.00) | 3 for £12 => 3 or 12
        Quantity:: 3 × $12.00 | $12.00 (3) => 3
        Total:: 3 items, £12 | Slip 3¶12.00 | 12.00 (USD 13.00) | (3 items) £12 => 12
        Total:: 3 × $12.00 | 3 payments of $12 => 3 or 12
        VAT rate:: 20% (£16.00) | £16.00 (20%) => 20
        VAT amount:: 20% (£16.00) | £16.00 (20%) => 16
        Total:: 3¶$12 revenue => 3 or 12
        Saving:: Save $3, now $12 => 3 or 12
        120/80 => 120 or 80
        10⁶ => 10 or a power of it
        12 March 2027 | 10:30 | — | n/a => missing",
    );
    assert_eq!(read(read_number, "12\t345", ENGLISH), "12 or 345");
}

#[test]
fn fractions_pence_and_lengths_of_time_are_one_number() {
    check(
        read_number,
        ENGLISH,
        "3/4 in | 3/4\" | ¾ | 3⁄4 | ¾ cup | 75p | 75 pence | 75¢ | 75p/kg | 7.5e-1 => 0.75
        1 1/2 | 1½ | 1 ½ lb | 1-1/2 in => 1.5
        -1½ => -1.5
        3/4 => 3 or 0.75
        3/4 done | 3/5 | 3/10 | 3.0/5 => 3
        720p => 720
        1.2M | 1.2M views => 1200000
        12K followers => 12000
        4K => 4 or 4000
        Delivery:: Free => 0
        Hours worked:: 7h 45m | 7:45 | 7 hours and 45 minutes | 465 min | 7.75 | 7.75 h | 07:45:00 => 7.75
        Length (min):: 7h 45m => 465
        Second leg:: 45 min => 45
        7h 45m => 7.75 hours or 465 minutes
        Hours:: 1d 2h => 1 or 2",
    );
}

#[test]
fn a_columns_decimal_mark_settles_a_number_or_puts_it_in_doubt() {
    check(read_number, Around { language: "", column: "0.25 | 1.253", ..ENGLISH }, "1.253 => 1.253");
    check(read_number, Around { language: "", column: "12,50 | 1.253", ..ENGLISH }, "1.253 => 1253");
    check(read_number, Around { column: "12,50 | 1.253", ..ENGLISH }, "1.253 => 1253 or 1.253");
}

#[test]
fn the_order_of_a_date_is_the_languages_else_its_neighbours_else_the_callers() {
    let (april, march, both) = ("2027-04-03", "2027-03-04", "2027-04-03 or 2027-03-04");
    let rows = [
        (("en-GB", "", "", "en-US"), april),
        (("en-GB", "", "12/25/2026", ""), april),
        (("en", "09/27/2026", "27/09/2026", "en-GB"), march),
        (("en", "", "Paid 27/09/2026", "en-US"), april),
        (("en", "", "Rated 25/5 today", "en-US"), march),
        (("en", "", "", "de-DE"), april),
        (("en", "", "", ""), both),
        (("en", "09/27/2026 | 27/09/2026", "", "en-GB"), both),
        (("en", "", "09/27/2026 | 27/09/2026", "en-GB"), both),
        // The page's own dates show that its language is not theirs.
        (("en-US", "27/09/2026", "", ""), both),
        (("en-US", "", "27/09/2026 | 28/09/2026", ""), both),
    ];
    table(rows.map(|(row, date)| (row, date.to_owned())), |&(language, column, page, locale)| {
        read(read_date, "03/04/2027", Around { language, column, page, locale, ..ENGLISH })
    });
}

#[test]
fn a_missing_year_or_century_is_told_by_the_label_the_heading_or_the_column() {
    let british = Around { language: "en-GB", ..ENGLISH };
    check(
        read_date,
        british,
        "Date of birth:: 14/03/58 | 14 Mar 58 | 14-Mar-58 | Mar 14, '58 => 1958-03-14
        Date of birth:: 14/10/26 => 1926-10-14
        Date of birth:: 14/03/26 => 2026-03-14
        Matures:: 14/03/58 => 2058-03-14
        Last day:: 14/03/29 | 14 Mar 29 18:30 => 2029-03-14
        14/03/45 => 1945-03-14 or 2045-03-14
        Last payment:: 12 Nov => 2025-11-12
        Posted:: 2 Mar => 2026-03-02
        Next payment:: 2 Mar => 2027-03-02
        Due:: 20 Sep => 2026-09-20 or 2027-09-20
        12 Nov | 12 Nov 18:30 => 2026-11-12
        20 Aug => 2026-08-20
        2 Mar => 2026-03-02 or 2027-03-02
        Tue 2 Mar => 2027-03-02",
    );
    let statement = Around { heading: "Statement for November 2024", ..british };
    check(read_date, statement, "12 Nov => 2024-11-12\nDue:: 5 Jan => 2025-01-05\nLast payment:: 2 Mar => 2024-03-02");
    check(read_date, Around { heading: "2023", ..british }, "2 Mar => 2023-03-02");
    check(read_date, Around { heading: "Tax return 2025", ..british }, "Due:: 31 Jan => 2027-01-31 or 2025-01-31");
    check(
        read_date,
        Around { column: "20 Sep | 3 Jun | 2 Mar | 12 Nov", ..british },
        "2 Mar => 2026-03-02\n12 Nov => 2025-11-12",
    );
    check(read_date, Around { column: "3 Oct | 9 Jan | 2 Mar", ..british }, "2 Mar => 2027-03-02");
}

#[test]
fn a_value_with_two_dates_or_a_rough_one_is_an_error() {
    check(
        read_date,
        ENGLISH,
        "3 March 2027 (updated 5 March 2027) | 3 March 2027 (2 days ago) | 4/5 on 3 March 2027 | 3¶MAR¶2027 => 2027-03-03
        3 March 2027 – 5 March 2027 | March 3–5, 2027 | 2027-03-03¶2027-03-05 => 2027-03-03 or 2027-03-05
        3–5 March 2027 => 2027-03-05 or 2027-03-03
        Slip K-12¶Oct 5 => 2026-10-05
        5 hours ago | today => 2026-09-28
        10 hours ago | yesterday | 1 day ago => 2026-09-27
        20 days ago => 2026-09-08
        2 months ago => 2026-07-30 or a day near it
        5 November 2569 | 1405/08/14 => missing",
    );
}

#[test]
fn a_date_is_read_in_its_pages_language() {
    let rows = [
        ("2026年11月5日", "ja"),
        ("令和8年11月5日", "ja"),
        ("２０２６／１１／０５", "ja"),
        ("26/11/05", "ja"),
        ("11月5日", "zh"),
        ("2026년 11월 5일", "ko"),
        ("2026. 11. 5.", "ko"),
        ("2026. november 5.", "hu"),
        ("5 ноября 2026 г.", "ru"),
        ("5 listopada 2026", "pl"),
        ("5. marraskuuta 2026", "fi"),
        ("5 Kasım 2026", "tr"),
        ("٥ نوفمبر ٢٠٢٦", "ar"),
        ("٥\u{200f}/١١\u{200f}/٢٠٢٦", "ar"),
        ("5 November 2026¹", "en"),
    ];
    table(rows.map(|row| (row, "2026-11-05".to_owned())), |&(text, language)| {
        read(read_date, text, Around { language, ..ENGLISH })
    });
}

#[test]
fn a_label_is_its_own_and_no_qualified_neighbour() {
    let fits = |wanted, labels: &'static str, fit| {
        all(labels, fit).into_iter().map(move |(label, fit)| ((wanted, label), fit))
    };
    let rows = [
        fits("Balance", "Balance: | BALANCE * | Balance¹ | Balance [1]", Some(LabelFit::Same)),
        fits(
            "Balance",
            "Your current balance | Account balance | Balance (USD) | Balance as of 12 March 2027:",
            Some(LabelFit::Alike),
        ),
        fits(
            "Balance",
            "Previous balance | Balance due | Available balance | Balance (previous) | Balance (savings) | Balance 2025",
            None,
        ),
        fits(
            "Total",
            "Order total | Grand total | Total amount | Total (3 items) | Total (incl. VAT)",
            Some(LabelFit::Alike),
        ),
        fits(
            "Total",
            "Sub-total | Subtotal | Total savings | Total VAT | Total (excl. VAT) | Total (tax) | Total number",
            None,
        ),
        fits("Total", "Amount due | To pay", Some(LabelFit::LeftToPay)),
        fits("Total tax", "Total | Tax", None),
        fits("Amount", "Tax amount | Amount paid | Value", None),
        fits("Open tickets", "Tickets | Closed tickets", None),
        fits("Order", "Order number | Order no.", Some(LabelFit::Alike)),
        fits("Order", "Order date | Order total | No order", None),
        fits("the quantity", "Qty", Some(LabelFit::Alike)),
    ];
    table(rows.into_iter().flatten(), |(wanted, label)| Label::new(wanted, false).fits(label));
    assert_eq!(Label::new("Due date", true).fits("Due on"), Some(LabelFit::Alike));
}

const ZEROS: &[char] = &['0', '٠', '۰', '०', '০', '๐', '０'];
const SIGNS: &[(&str, &str, f64)] = &[
    ("", "", 1.0),
    ("-", "", -1.0),
    ("− ", "", -1.0),
    ("(", ")", -1.0),
    ("", "-", -1.0),
    ("", " DR", -1.0),
    ("", "²", 1.0),
];

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn any_amount_is_read_back_in_any_digits_and_with_any_sign(
        (thousands, units, cents) in (1..1000, 0..1000, 0..100),
        zero in select(ZEROS),
        (before, after, sign) in select(SIGNS),
        currency in select(vec!["", "$", "£", "USD "]),
    ) {
        let in_script = |mark: char| mark.to_digit(10).map_or(mark, |digit| char::from_u32(zero as u32 + digit).unwrap());
        let digits: String = format!("{thousands},{units:03}.{cents:02}").chars().map(in_script).collect();
        let value: f64 = format!("{thousands}{units:03}.{cents:02}").parse().unwrap();
        let text = format!("{before}{currency}{digits}{after}");
        prop_assert_eq!(read(read_number, &text, ENGLISH), (value * sign).to_string(), "{}", text);
    }

    #[test]
    fn any_column_of_dates_is_read_back_or_refused_but_never_misread(
        form in select(vec!["%d/%m/%Y", "%m/%d/%Y", "%-m/%-d/%y", "%d-%m-%y"]),
        ages in [0..9000, 0..9000, 0..9000],
    ) {
        let days = ages.map(|age| TODAY - i32::days(age));
        let texts = days.map(|day| day.strftime(form).to_string());
        let (column, page) = (&Habits::of(texts.iter().map(String::as_str), "en"), &Habits::default());
        let now = TODAY.into();
        let hints = Hints { label: "", language: "en", locale: "", now, column, page, period: None, marked: None };
        let is_told = days.iter().any(|day| day.day() > 12);
        for (day, text) in days.iter().zip(&texts) {
            let is_sure = is_told || day.day() == day.month();
            prop_assert_eq!(read_date(text, &hints).ok(), is_sure.then_some(*day), "{:?}", texts);
        }
    }
}
