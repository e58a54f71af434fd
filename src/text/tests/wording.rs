use super::*;

/// Checks that the phrase is within each of `yes` and none of `no`.
#[track_caller]
fn within(phrase: Phrase, yes: &'static str, no: &'static str) {
    table([all(yes, true), all(no, false)].concat(), |text| phrase.within(text).is_some());
}

#[test]
fn presses_that_pay_or_cannot_be_undone_have_a_stake() {
    let paying = "Place your order | Confirm order | Complete order | Proceed to pay | Order now | Pay £6.40 | Buy front page week | PAY\nNOW | \
        Book for $40 | Confirm and pay | Donate | Zahlungspflichtig bestellen | Valider la commande | Finalizar compra | Realizar pedido | \
        Buy now, pay later | Submit payment | Purchase";
    let lasting = "Confirm ride | Confirm pickup | Request ride | Request Zoom XL | Book a cab | Delete album | Yes, delete it | Send | \
        Send message | Publish ad | Transfer | Cancel order | Cancel my subscription | Close account | Empty trash | Remove member | Konto löschen | \
        Supprimer | Excluir conta | Confirm booking | Save and publish | Delete selected users";
    let harmless = "Submit | Save | Continue | Book | Checkout | Log in | Proceed to checkout | Book tickets | Request a callback | Payment methods | \
        Order history | Remove filter | Deleted items | Cancel | Close | Yes | OK | Send code | Sent | Add to basket | Add $5 | How to pay | Don't delete | \
        Purchase history | Posts | Filter löschen | Buy 1 get 1 free | PayPal | Enviar código | Remove | Request a new code | \
        Ten things that every gardener should know before they buy a second greenhouse this year";
    let rows = [all(paying, Some(Risk::Payment)), all(lasting, Some(Risk::Irreversible)), all(harmless, None)];
    table(rows.concat(), |name| risk_of_control(name));
    assert!(Risk::Payment > Risk::Irreversible);
}

#[test]
fn a_bare_yes_has_the_stake_of_its_question() {
    let paying = "Your card will be charged £4.00. Continue? | Pay $4.50 now? | Delete the trial and buy the full plan? | Jetzt kaufen?";
    let lasting = "Are you sure? | Are you sure you want to delete the user “ann”? All related items will go | This cannot be undone. | Delete 14 notes | \
        Remove Ann from the team? | Möchten Sie die Datei wirklich löschen? | Cette action est irréversible. | ¿Eliminar este archivo? | \
        This will erase your notes. Continue? | Are you sure you want to cancel this order | Press OK to delete the file";
    let harmless = "Are you sure you want to log out? | Show prices in euros? | You can delete cookies at any time. Is that OK? | You will not be charged. Continue? | \
        Remove the filter? | Stay signed in?";
    let rows = [all(paying, Some(Risk::Payment)), all(lasting, Some(Risk::Irreversible)), all(harmless, None)];
    table(rows.concat(), |text| risk_of_question(text));
    let rows = [
        all("Yes | OK | Yes, I’m sure | Confirm | Sí | Oui", true),
        all("Yes, keep it | Confirm email | No | ", false),
    ];
    table(rows.concat(), |name| Phrase::Affirming.is(name));
    within(
        Phrase::Committing,
        "Yes | Confirm | Pay now | Book both | Submit | Delete | Bestätigen",
        "2D | Not now | Select | Facebook",
    );
}

#[test]
fn a_wall_is_more_than_a_header_link_or_a_badge() {
    let walls = "Log in to see your bills | Sign in to view | Log in or sign up | Sign up or log in | Please log in | You must be logged in | \
        Login required | Bitte melden Sie sich an | Veuillez vous connecter | Inicia sesión para continuar | Faça login para continuar";
    within(Phrase::LoginWall, walls, "Log in | Sign up | Login/ Sign Up | Please\nLog in");
    within(
        Phrase::CodeWall,
        "Enter the one-time code that we texted you. | Enter OTP | your 6-digit code | Bestätigungscode",
        "Promo code",
    );
    within(Phrase::PhoneWall, "Verify your phone number to continue | Vérifiez votre numéro", "Phone number");
    let challenges = "Complete the reCAPTCHA | check the reCAPTCHA box | Select all images with buses | Select all squares | I am human | \
        Verify that you are not a robot | I'm not a robot | Ich bin kein Roboter";
    within(Phrase::Challenge, challenges, "reCAPTCHA | This site is protected by reCAPTCHA | Select all");
    within(
        Phrase::BadCredentials,
        "Wrong password | Please enter the correct username and password | Senha incorreta",
        "Forgot password?",
    );
}

#[test]
fn nothing_found_is_quoted_from_the_list_and_never_from_the_page() {
    let found = "No results | 0 results | No products found | No items found | No matches found | Nothing found | did not match any | \
        We couldn't find any tents | No flights found. | Keine Treffer | Aucun résultat | Sin resultados | Nenhum resultado";
    within(
        Phrase::NothingFound,
        found,
        "No products | 0 products | 10 results | 1.0 results | Your basket has no items | No errors found",
    );
    assert_eq!(Phrase::NothingFound.within("Sorry, NO RESULTS for “hunter2”"), Some("no results"));
    assert_eq!(Phrase::NothingFound.within("No hunter2 found"), Some("no … found"));
}

#[test]
fn fields_are_known_by_their_labels() {
    within(Phrase::UserField, "Username: | E-Mail-Adresse | Phone number", "Surname");
    within(Phrase::Password, "Password | Mot de passe | Contraseña", "Passport");
    within(Phrase::CodeField, "Code | One-time password | Código", "Postal code | Promo code | Código postal");
    within(
        Phrase::CardField,
        "Card number | CVC | Expiry | IBAN | MM / YY | Kartennummer",
        "Library card number | DD/MM/YY | Number plate",
    );
    within(Phrase::SearchBox, "Search products | Suche", "Research area");
    within(
        Phrase::PlaceBox,
        "Search for area | Where to? | Pickup location | Destino",
        "To | Address | Email address | Reply to | Text area",
    );
}

#[test]
fn common_controls_are_known_by_their_whole_name() {
    for (phrase, yes, no) in [
        (Phrase::SignIn, "Log in | Sign-in | LOGIN | Se connecter", "Log in with a passkey | Log out"),
        (Phrase::SignUp, "Sign up | Create an account", "Sign in"),
        (Phrase::Proceed, "Next | Continue | Verify | Submit | Send code | Weiter", "Next week"),
        (
            Phrase::Decline,
            "Reject all | Only necessary | Necessary cookies only | No, thanks | Not now | Tout refuser",
            "Accept all",
        ),
        (
            Phrase::Accept,
            "Accept all | Allow selection | Got it! | Alle akzeptieren | J’accepte",
            "Do not accept | Accept necessary cookies",
        ),
        (
            Phrase::Close,
            "Close | Dismiss | Cancel | Skip | × | X | Schließen | Close dialog",
            "Close account | Cancel order | Skip to content",
        ),
        (Phrase::NextMonth, "Next month | Next | chevron right | Go to the next month", "Next year"),
        (Phrase::PreviousMonth, "Previous month | Prev | ‹ | Mois précédent", "Previous year"),
        (Phrase::MyLocation, "Use my current location | Locate me", "Location"),
        (Phrase::OpensItem, "View details | Select | Details", "Favourite"),
        (Phrase::Total, "Total: | Order total | Amount due | Gesamtbetrag", "Subtotal | Total tax"),
        (Phrase::Loading, "Loading… | Please wait", "Loading bay"),
        (Phrase::Chosen, "Selected | sélectionnées", "Not selected | Unselected"),
        (Phrase::ConsentTopic, "Cookies | Privacy choices", "Privacy"),
    ] {
        table([all(yes, true), all(no, false)].concat(), |name| phrase.is(name));
    }
}

#[test]
fn a_step_counts_several_items_and_not_several_of_one() {
    let several = "choose 2 adjacent seats | select three toppings | tick all the boxes | remove each item | Book both | pick the first 3 rows | 20 seats";
    let one = "add 2 packets | choose seat 12 | choose 1 seat | choose 21 seats | select the 6 pm show | choose 2 | choose 10:30 | select 2 kg | accept all | ";
    table([all(several, true), all(one, false)].concat(), |step| counts_several(step));
}

#[test]
fn comparatives_and_dividers_are_recognised() {
    let rows = [
        all("the latest invoice | cheapest | the first row | le moins cher", true),
        all("First name | first class | Large", false),
    ];
    table(rows.concat(), |words| is_comparative(words));
    table(
        [all("OR | — or — | oder | ──── | Or continue with", true), all("Order | Email or phone | ", false)].concat(),
        |line| is_divider(line),
    );
}

#[test]
fn content_words_leave_out_the_interface_and_join_synonyms() {
    let rows = [
        ("click the Saved addresses link", "save address"),
        ("open my shopping bag", "cart"),
        ("Sign in", "login"),
        ("press the Open button", "open"),
        ("Categories", "category"),
        ("shipping boxes", "ship box"),
        ("Notes", "note"),
        ("+", "+"),
        ("Next", "next"),
        ("go to page 2", "2"),
    ];
    table(rows.map(|(text, words)| (text, words.to_owned())), |text| content_words(text).join(" "));
}

#[test]
fn likeness_orders_names_by_their_content() {
    let names = ["Download invoices", "Download invoice as PDF", "Invoice", "Invoice settings", "Help"];
    let scores = names.map(|name| likeness("click the download invoice button", name));
    assert!(scores.is_sorted_by(|one, other| one > other) && scores[0] == 1.0 && scores[4] == 0.0, "{scores:?}");
    assert_eq!(
        [likeness("open the basket", "Cart"), likeness("sign in", "Sign out"), likeness("", "")],
        [1.0, 0.0, 0.0]
    );
}
