//! Which currency a sign stands for.

use super::locale;

/// A code, and the signs and names that mean it and no other.
const SIGNS: &str = "USD US$,EUR € euro euros,GBP £,INR ₹ Rs Rs. rupee rupees,JPY 円 yen,CNY 元 RMB,KRW ₩ 원,AUD A$ AU$,\
    CAD C$ CA$,NZD NZ$,HKD HK$,SGD S$,MXN MX$,TWD NT$,ARS AR$,BRL R$ reais,CHF Fr. franken,PLN zł,CZK Kč,HUF Ft,RON lei,\
    RUB ₽ руб,UAH ₴,TRY ₺ TL,VND ₫,IDR Rp,THB ฿,ILS ₪,PHP ₱,MYR RM,NGN ₦,SEK,NOK,DKK,CLP,COP,ZAR,AED,SAR,KWD";
/// The regions whose own currency is written "$".
const DOLLARS: &str = "au AUD,ca CAD,nz NZD,sg SGD,hk HKD,tw TWD,mx MXN,ar ARS,cl CLP,co COP";
/// The currencies that have three decimals.
const THOUSANDTHS: [&str; 5] = ["KWD", "BHD", "OMR", "JOD", "TND"];

fn rows(table: &'static str) -> impl Iterator<Item = Vec<&'static str>> {
    table.split(',').map(|row| row.split(' ').collect())
}

/// The ISO code of a currency as a page in this language shows it. A sign that cannot be told stays as it is.
pub fn currency_code<'a>(shown: &'a str, language: &str) -> &'a str {
    let (language, region) = locale::parts(language);
    match (shown, language.as_str()) {
        ("$" | "dollar" | "dollars", _) => rows(DOLLARS).find(|row| row[0] == region).map_or("USD", |row| row[1]),
        ("¥" | "￥", "zh") => "CNY",
        ("¥" | "￥", "ja") => "JPY",
        ("kr" | "kr." | "Kr", "sv") => "SEK",
        ("kr" | "kr." | "Kr", "da") => "DKK",
        ("kr" | "kr." | "Kr", "nb" | "nn" | "no") => "NOK",
        _ => {
            rows(SIGNS).find(|row| row.iter().any(|sign| sign.eq_ignore_ascii_case(shown))).map_or(shown, |row| row[0])
        }
    }
}

/// The ISO codes that a text spells out, as in "Prices are in CAD".
pub fn currency_codes_in(text: &str) -> Vec<&'static str> {
    let words: Vec<&str> = text.split(|letter: char| !letter.is_alphabetic()).filter(|word| word.len() == 3).collect();
    // "TRY" is more often a word in capitals.
    rows(SIGNS).map(|row| row[0]).filter(|code| *code != "TRY" && words.contains(code)).collect()
}

/// Whether a currency is written with this sign, which others share.
pub fn is_sign_of(sign: &str, code: &str) -> bool {
    match sign {
        "$" => code == "USD" || rows(DOLLARS).any(|row| row[1] == code),
        "¥" | "￥" => ["JPY", "CNY"].contains(&code),
        "kr" | "kr." | "Kr" => ["SEK", "DKK", "NOK"].contains(&code),
        _ => false,
    }
}

/// What is paid when a sum such as "1.299 €" has two readings: nobody is charged a tenth of a cent.
pub fn grouped_amount(shown: &str, currency: &str) -> Option<f64> {
    let digits: f64 = shown.chars().filter(char::is_ascii_digit).collect::<String>().parse().ok()?;
    let is_one_group = shown.split(|mark: char| !mark.is_ascii_digit()).rfind(|run| !run.is_empty())?.len() == 3;
    is_one_group.then_some(if THOUSANDTHS.contains(&currency) { digits / 1000.0 } else { digits })
}
