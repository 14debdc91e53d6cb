//! The data sets built into the program. assets/data/SOURCES.md credits them in full.

#[derive(Debug, PartialEq)]
pub struct Bundled {
    pub name: &'static str,
    pub description: &'static str,
    pub credit: &'static str,
    pub(super) text: &'static str,
}

macro_rules! set {
    ($name:literal, $description:literal, $credit:literal) => {
        Bundled {
            name: $name,
            description: $description,
            credit: $credit,
            text: include_str!(concat!("../../assets/data/", $name, ".csv")),
        }
    };
}

pub const BUNDLED: &[Bundled] = &[
    set!("aircondit", "Hours between air-conditioner failures", "Proschan (1963)"),
    set!(
        "airquality",
        "New York air quality in 1973, with gaps",
        "Chambers, Cleveland, Kleiner and Tukey (1983)"
    ),
    set!("cars", "Speed and stopping distance", "Ezekiel (1930)"),
    set!("chickwts", "Chick weights by feed", "Biometrika 35 (1948), p. 214"),
    set!("coal", "British coal-mining disasters, counted by year", "Jarrett (1979)"),
    set!(
        "faithful",
        "Old Faithful's eruptions and waits",
        "Azzalini and Bowman (1990); Härdle (1991)"
    ),
    set!("galaxies", "Velocities of 82 galaxies", "Roeder (1990)"),
    set!("gehan", "Weeks of remission; relapsed = 0 is censored", "Gehan (1965)"),
    set!("law", "Mean LSAT and GPA of 15 law schools", "Efron and Tibshirani (1993)"),
    set!("mtcars", "Road tests of 32 cars", "Henderson and Velleman (1981)"),
    set!(
        "patch",
        "Hormone levels of 8 subjects under three patches",
        "Efron and Tibshirani (1993)"
    ),
    set!("scor", "Five exam marks of 88 students", "Mardia, Kent and Bibby (1979)"),
    set!("sleep", "Extra sleep of 10 patients on two drugs", "Cushny and Peebles (1905)"),
];
