//! Names, numbers, dates and phrase lists. No I/O.
