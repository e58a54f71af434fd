use super::*;

fn measured(measure: Measure, rows: &[(&str, Option<f64>)]) {
    table(rows.iter().copied(), |text| measure.of(text, "", TODAY).ok());
}

#[test]
fn the_price_is_not_a_saving_a_fee_or_a_unit_price() {
    let twenty = "Save $5\n$20 | $5 off\n$20 | Was $25 Now $20 | $4/kg\n$20 | ($4.00 per kg) $20 | Delivery $3\n$20 | $20 delivery $3 | \
        + $3 shipping\n$20 | 20% off $20 | Free delivery on orders over $35\n$20 | M.R.P.: ₹25 ₹20 | UVP 25,00 €\n20,00 € | $20 per night | \
        Express delivery $20 | Kettle 1.7 l\nPrice: 20 | Model 3\n20.00 | Tea\n20 | From $20 | -$5\n$20 | $20 Save $5 | Free delivery $20";
    measured(Measure::Price, &all(twenty, Some(20.0)));
    measured(
        Measure::Price,
        &[("Sold out\nSave $5", None), ("Pot for 2\nRating 3.8", None), ("Free\nBooking fee $1", Some(0.0))],
    );
    assert!(matches!(Measure::Price.of("1.299 €", "en", TODAY), Err(Unreadable::Ambiguous(_))));
}

#[test]
fn the_rating_is_not_a_count_a_size_or_a_price() {
    let texts = "Ridge 2\nRated 4.5 out of 5 (1,870 reviews)\n$9 | Five Taps · rated 4.5 · 8 jobs | 4,5 von 5 Sternen | 4.5/5 | ★ 4.5 | \
        4.5★ | 1.7 l kettle\n4.5 (212) | 3 star hotel\nRating: 4.5 | ★★★★½ (7) | ★★★★☆ 4.5 | Top rated 3 reviews\n4.5 stars | Note : 4,5";
    measured(Measure::Rating, &all(texts, Some(4.5)));
    measured(
        Measure::Rating,
        &[("★★★☆☆ 7", Some(3.0)), ("Scored 8.7/10", Some(8.7)), ("Tent 4\n$4.5", None), ("on 4/5/2027", None)],
    );
}

#[test]
fn a_duration_is_in_minutes_and_is_not_a_time_of_day() {
    let texts = "1h 20m | 1 h 20 | 1h20 | 1 hr 20 mins | 80 min | 1 hour and 20 minutes | 1 Std. 20 Min. | leaves 7:15 AM · takes 1h 20m · 2 stops | \
        18h30 → 19h50\n1h20 | 5 min away\n80-minute tour | Drama, 1 h 20 min | 1h20m | Duration: 1:20 | 1 h 20 · 35 € | 200 m from the pier\n1 h 20";
    measured(Measure::Duration, &all(texts, Some(80.0)));
    measured(
        Measure::Duration,
        &[
            ("1.5 hours", Some(90.0)),
            ("2 days 1 h", Some(2940.0)),
            ("2h 35 €", Some(120.0)),
            ("18:30", None),
            ("45m", Some(45.0)),
        ],
    );
}

#[test]
fn times_and_dates_rank_across_days() {
    for measure in [Measure::Time, Measure::Date] {
        let rising = [
            "2 Jan 2026",
            "20 Sep",
            "Yesterday 23:00",
            "8:20 AM",
            "12:10 PM, updated 5 min ago",
            "1:05 PM",
            "2 hours ago",
            "5 min ago",
            "Tomorrow 06:00",
            "3 Jan",
        ];
        let values = rising.map(|text| measure.of(text, "", TODAY).unwrap());
        assert!(values.is_sorted_by(|one, other| one < other), "{values:?}");
    }
}

#[test]
fn first_is_a_position_a_condition_or_a_matter_of_judgement() {
    let by = |measure, highest| Ranking::By { measure, highest };
    let rows = [
        all("first | the first one | ", Ranking::First),
        all("Last | the last item", Ranking::Last),
        all("lowest price | the cheapest | günstigste | le moins cher | lowest fare", by(Measure::Price, false)),
        all("highest price | most expensive", by(Measure::Price, true)),
        all("highest rating | best-rated", by(Measure::Rating, true)),
        all("lowest rating", by(Measure::Rating, false)),
        all("earliest time | soonest", by(Measure::Time, false)),
        all("latest time | latest", by(Measure::Time, true)),
        all("shortest duration | fastest", by(Measure::Duration, false)),
        all("longest duration", by(Measure::Duration, true)),
        all("oldest", by(Measure::Date, false)),
        all("most recent", by(Measure::Date, true)),
        all("first rated 4 or more | the first one rated 4 or more", Ranking::FirstThat("rated 4 or more".into())),
        all("first available", Ranking::FirstThat("available".into())),
        all("first under $5", Ranking::FirstThat("under $5".into())),
    ];
    table(rows.concat(), |words| Ranking::parse(words));
    let judged = [
        "First AC",
        "first class",
        "first to depart",
        "first alphabetically",
        "cheapest red one",
        "lowest price per kg",
        "best",
        "★",
    ];
    table(judged.map(|words| (words, Ranking::Judged(words.into()))), |words| Ranking::parse(words));
}

#[test]
fn a_filter_is_computed_on_an_item() {
    let item = "Coast line, 14 Oct\nleaves 6:30 pm · takes 1h 55m\nRated 4.0 out of 5\n$1,120";
    let passing = "rated 4 or more | 4+ stars | at least 4 stars | rating >= 4 | 4 stars and up | under 1500 | under $1,500 | over 1.000 | \
        at most 1120 | between 1000 and 1200 | after 6 pm | before 19:00 | after noon | leaving after 18h | between 6 and 9 pm | under 2 hours | \
        less than 2h | between 1 and 2 hours | after 1 Oct | before 2026-11-01 | rated 4 and up and under 2000, after 6pm | unter 1.500 € | \
        rated between 3.5 and 4.5 | rated 4 | no more than 1120 | price < 2k | rated at least 4 out of 5 | on 14 Oct | after tomorrow | over 1h30";
    let failing = "rated over 4 | under 1120 | between 10 and 20 | after 7 pm | under 90 minutes | rated 4 or more and under 500 | before 14 Oct";
    let holds = |words: &&str| Filter::parse(words).map(|filter| filter.holds(item, "", TODAY));
    table([all(passing, Some(Ok(true))), all(failing, Some(Ok(false)))].concat(), holds);
}

#[test]
fn a_filter_with_any_part_that_needs_judgement_is_not_computed() {
    let texts = " | vegetarian | under 500 and red | under 500 calories | 500 | under 5 kg | at least 100 reviews | under 10 or over 50 | \
        after 6 | between 10 pm and 2 am | not rated 4 | under 20% | arriving before 6 pm | under 5 x";
    table(all(texts, None), |words| Filter::parse(words));
}

#[test]
fn a_filter_reports_what_it_cannot_read_unless_another_part_fails() {
    let holds = |text| Filter::parse("rated 4 or more and under 50").unwrap().holds(text, "", TODAY);
    assert_eq!([holds("$20"), holds("$60")], [Err(Unreadable::Missing), Ok(false)]);
}
