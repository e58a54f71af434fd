use jiff::ToSpan;

use super::*;

fn read(text: &str, language: &str) -> String {
    match date(text, language, TODAY) {
        Ok(date) => date.to_string(),
        Err(Unreadable::Missing) => "missing".into(),
        Err(Unreadable::Ambiguous(why)) => why,
    }
}

#[test]
fn dates_are_read_in_the_forms_people_write() {
    let texts = "2027-03-14 | 2027-03-14T18:30:00Z | 14 March 2027 | March 14, 2027 | Sun, Mar. 14th 2027 | the 14th of March | 14 Mar | \
        14-Mar-27 | 14MAR2027 | 14/03/2027 | 3/14/27 | 14.03.2027 | 14. März 2027 | 14 de marzo de 2027 | dim. 14 mars | 14 de março | \
        2027年3月14日 | Row 5 March 14, 2027 | 14 Mar 18:30 | 4/5 on 14 Mar | 14/3 | 14.03. | 14 Mar – 2 Apr 2027 | Due: 14 Mar 2027. | \
        14 Mar, 20 seats | March 14, 2027, 6:05 p.m. | 14 Mar-2 Apr | 14/03/2027 18:30";
    table(all(texts, "2027-03-14".to_owned()), |text| read(text, ""));
    let rows = [
        ("Today", "2026-09-28"),
        ("demain", "2026-09-29"),
        ("3 days ago", "2026-09-25"),
        ("vor 2 Wochen", "2026-09-14"),
        ("29 Feb", "2028-02-29"),
        ("mar 13 abr", "2027-04-13"),
        ("Fri 25 Sep", "2026-09-25"),
        ("25 Sep", "2027-09-25"),
        ("1er août 1999", "1999-08-01"),
        ("Sat 03/04/2027", "2027-04-03"),
    ];
    table(rows.map(|(text, date)| (text, date.to_owned())), |text| read(text, ""));
    let none =
        "31 February 2027 | 4 out of 5 | March 2027 | 12.50 | 10.1.2.3 | 5 markets | March 14:30 | Klicken Sie hier";
    table(all(none, "missing".to_owned()), |text| read(text, ""));
}

#[test]
fn an_ambiguous_date_is_settled_by_language_or_reported() {
    let both = "\"03/04/2027\" could be 2027-04-03 or 2027-03-04";
    let rows = [("en-GB", "2027-04-03"), ("fr", "2027-04-03"), ("en-US", "2027-03-04"), ("en", both), ("", both)];
    table(rows.map(|(language, date)| (language, date.to_owned())), |language| read("03/04/2027", language));
    assert_eq!([read("03.04.2027", ""), read("04/04/2027", "")], ["2027-04-03", "2027-04-04"]);
}

#[test]
fn a_short_label_matches_one_day_and_not_every_year() {
    let rows = [
        (("WED 07 OCT", "2026-10-07"), true),
        (("WED 07 OCT", "2027-10-07"), false),
        (("WED\n07\nOCT", "2026-10-07"), true),
        (("07 OCT", "2027-10-07"), false),
        (("THU 07 OCT", "2027-10-07"), true),
        (("SAT 17 OCT", "2026-10-07"), false),
        (("Today", "2026-09-28"), true),
        (("Tomorrow", "2026-09-28"), false),
        (("Wed 7", "2026-10-07"), true),
        (("Thu 7", "2026-10-07"), false),
        (("7", "2026-10-07"), false),
        (("Choose Sunday, March 14th, 2027", "2027-03-14"), true),
        (("March 14, 2027", "2028-03-14"), false),
        (("03/04/2027", "2027-04-03"), false),
    ];
    table(rows, |(label, wanted)| date_matches(label, wanted.parse().unwrap(), "", TODAY));
}

#[test]
fn a_caption_is_only_a_month_and_perhaps_a_year() {
    table(
        all("March 2027 | März 2027 | marzo de 2027 | 2027 Mar | March\u{a0}2027 | 2027年3月", Some((Some(2027), 3))),
        |text| month_caption(text),
    );
    table(all("14 March 2027 | March 14 | March sale | 2027 | ", None), |text| month_caption(text));
    assert_eq!((month_caption("Août"), month_number("Sept."), month_number("Marc")), (Some((None, 8)), Some(9), None));
}

#[test]
fn times_are_read_on_either_clock() {
    let rows = [
        ("6:05 pm", "18:05"),
        ("6:05\u{202f}PM", "18:05"),
        ("6.05 p.m.", "18:05"),
        ("12:10 AM", "00:10"),
        ("12 pm", "12:00"),
        ("18h30", "18:30"),
        ("18 h", "18:00"),
        ("18.30 Uhr", "18:30"),
        ("takes 2h 5m, leaves 09:15", "09:15"),
        ("2027-03-14T18:30:00Z", "18:30"),
        ("noon", "12:00"),
        ("6:00 – 7:30 pm", "18:00"),
        ("11:00-1:00 pm", "11:00"),
        ("2h 5m", ""),
        ("25:00", ""),
        ("12.50", ""),
        ("5 amps", ""),
        ("1h 55 min", ""),
        ("18:30 am Montag", "18:30"),
    ];
    let shown = |text: &&str| time(text).map_or(String::new(), |time| time.strftime("%H:%M").to_string());
    table(rows.map(|(text, time)| (text, time.to_owned())), shown);
}

#[test]
fn a_date_is_written_as_its_field_hints() {
    let rows = [
        (("DD/MM/YYYY", "en-US"), "04/03/2027"),
        (("Born (mm-dd-yy)", ""), "03-04-27"),
        (("TT.MM.JJJJ", ""), "04.03.2027"),
        (("TT.MM.JJ", ""), "04.03.27"),
        (("JJ/MM/AAAA", ""), "04/03/2027"),
        (("AAAA-MM-JJ", ""), "2027-03-04"),
        (("d/m/yyyy", ""), "4/3/2027"),
        (("DD MMM YYYY", ""), "04 Mar 2027"),
        (("MM / YY", ""), "03 / 27"),
        (("YYYYMMDD", ""), "20270304"),
        (("e.g. 12/31/2020", "de"), "03/04/2027"),
        (("2020-01-02", "en-US"), "2027-03-04"),
        (("Jan 5, 2020", "en"), "Mar 4, 2027"),
        (("Date", "de"), "04.03.2027"),
        (("Date", "en-US"), "03/04/2027"),
        (("Date", "en"), "2027-03-04"),
        (("", "ja"), "2027-03-04"),
        (("Date DD/MM/YYYY hh:mm", ""), "04/03/2027"),
    ];
    let written = |(hint, language): &(&str, &str)| format_date(jiff::civil::date(2027, 3, 4), hint, language);
    table(rows.map(|(row, text)| (row, text.to_owned())), written);
    table(
        [all("dd.mm.yyyy | Start MM/DD/YY", true), all("Date | hh:mm | Width in mm | 10 a.m. | M/T", false)].concat(),
        |hint| has_date_pattern(hint),
    );
}

#[test]
fn a_time_is_written_as_its_field_hints() {
    let rows = [
        (("hh:mm AM", ""), "06:05 PM"),
        (("9:00am", ""), "6:05PM"),
        (("HH:MM", "en-US"), "18:05"),
        (("hh:mm:ss", ""), "18:05:00"),
        (("09h00", "fr"), "18h05"),
        (("Time", "en-US"), "6:05 PM"),
        (("Time", ""), "18:05"),
        (("Abholung am", "de"), "18:05"),
    ];
    let written = |(hint, language): &(&str, &str)| format_time(jiff::civil::time(18, 5, 0, 0), hint, language);
    table(rows.map(|(row, text)| (row, text.to_owned())), written);
}

const FORMS: &[(&str, &str)] = &[
    ("%F", ""),
    ("%d/%m/%Y", "en-GB"),
    ("%-m/%-d/%Y", "en-US"),
    ("%d.%m.%Y", "de"),
    ("%A, %B %-d, %Y", ""),
    ("%a %d %b %Y", "fr"),
];

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn any_date_is_read_back_from_any_form_and_never_misread_without_a_language(
        days in -30_000..15_000,
        (form, language) in select(FORMS),
    ) {
        let day = TODAY + i32::days(days);
        let text = format!("Row 12 · {} 18:30", day.strftime(form));
        prop_assert_eq!(date(&text, language, TODAY), Ok(day));
        prop_assert!(read(&text, "").contains(&day.to_string()));
        prop_assert_eq!(date(&format_date(day, "", language), language, TODAY), Ok(day));
    }
}
