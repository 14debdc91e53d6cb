use proptest::prelude::*;

use super::{is_near, simulate};
use crate::expr::constant;

pub const DATA: &str = "x = c(9, -1, 4, 4, -7.5, 30, 2, 11); y <- c(3, 1, 4, 1, 5, 9, 2, 6)";

/// Each expression's value v in R 4.2, as sum(v * seq_along(v)).
pub const FROM_R: &[(&str, f64)] = &[
    ("-2^2 + 2^3^2 + 2^-1", 508.5),
    ("-1:3 %% 2 * 2", 18.0),
    ("!1 > 2 & 3 > 2", 1.0),
    ("sum(-7 %% 3, -7 %/% 3, 7.5 %% -2)", -1.5),
    ("mean(x, trim = 0.2)", 4.83333333333333),
    ("median(x)", 4.0),
    ("quantile(x, c(0.1, 0.85))", 18.85),
    ("var(x)", 123.388392857143),
    ("mad(x)", 7.413),
    ("IQR(x)", 8.25),
    ("cov(x, y)", 21.2767857142857),
    ("cor(x, y)", 0.696935674683798),
    ("cor(x, y, method = 'spearman')", 0.536144578313253),
    ("cor(x, y, method = 'kendall')", 0.444444444444444),
    ("rank(x) * y", 929.0),
    ("(2 * rank(x))[c(3, 1)]", 33.0),
    ("x %% (y - 4.5) + (1e17 * y) %% 7", 128.5),
    ("x^(y - 3) / 1e6 + 0.9^(10 * y) + 4^(y / 2) + 0^(y - 1)", 8223.08139105236),
    (
        "floor(log(10^y, 10)) + log(2^(3 * y), 2) + tanh(x) + atan(x) + tan(1e9 * x)",
        554.95291269193,
    ),
    ("cumsum(sort(x, decreasing = TRUE))", 1953.0),
    ("mean(sort(x)[2:7])", 4.83333333333333),
    ("x[-c(1, 3)]", 180.5),
    ("sum(x[y > 3])", 37.5),
    ("length(x[x == 4])", 2.0),
    ("cor(x[y > 1], y[y > 1]) + mean(x[x > 3]) + max(y[x < 0])", 17.3134603507016),
    ("qcategorical(0.03, y * x^2) + 10 * qcategorical(0.95, y * x^2)", 83.0),
    ("pmin(x, y, 5)", 63.5),
    ("max(x, y, 40) * prod(y)", 259200.0),
    ("round(c(2.5, 3.5, -0.5)) + round(pi, 3)", 28.852),
    ("choose(10, 3) + lchoose(50, 20) + factorial(5) + beta(2, 3)", 271.567247475523),
    ("log(8, 2) + log10(1000) + log1p(1e-20) + expm1(1)", 7.71828182845904),
    ("y^(1 / 3) + y^-2.5 + y^7 + 2^y", 31384072.1914403),
    ("sin(1e22) + cos(3) + tan(1) + atan2(1, -2)", 2.39315942287626),
    ("ifelse(x > 3, x, -y)", 264.0),
    ("diff(rev(x))", 20.5),
    ("rep(1:2, 3) * seq(0, 1, by = 0.2)", 22.8),
    ("any(x > 29) + all(y > 1) + sum(y %in% c(1, 9))", 4.0),
    ("dgamma(y, shape = 2, scale = 3, log = TRUE)", -87.4259463681442),
    ("pnorm(x, sd = 2, lower.tail = FALSE)", 7.6523240868691),
    ("qchisq(0.95, df = 3) + qt(-2, 5, log.p = TRUE)", 6.57671959056353),
    ("dbinom(y, 10, prob = 0.3) + ppois(y, lambda = 2)", 33.7899224174447),
    ("skewness(x)", 1.109616060076907),
    ("kurtosis(x)", 3.752944200924334),
    ("slope(x, y)", 0.172437497738703),
    ("ks(x, y)", 0.250000000000000),
    ("eigenvalues(x, y)[2]", 3.769052884697879),
];

#[test]
fn expressions_have_the_values_that_r_gives() {
    for (text, wanted) in FROM_R {
        let found = constant(&format!("{DATA}\nv = {text}\nsum(v * 1:length(v))")).unwrap();
        assert!(is_near(found, *wanted, 1e-12), "{text} is {found}, not {wanted}");
    }
}

#[test]
fn nan_spreads_unless_the_other_side_settles_it() {
    for text in [
        "NaN > 0",
        "!(NaN == 1)",
        "NaN && true",
        "ifelse(NaN, 1, 2)",
        "max(1, NaN)",
        "pmin(NaN, 1)",
        "median(c(1, 2, NaN))",
        "var(1)",
    ] {
        assert!(constant(text).unwrap().is_nan(), "{text}");
    }
    assert_eq!((constant("NaN && false"), constant("NaN || true")), (Ok(0.0), Ok(1.0)));
}

#[test]
fn a_mean_of_whole_numbers_is_correctly_rounded() {
    assert_eq!(constant("mean(c(1, 1, 1, rep(0, 7))) == 0.3"), Ok(1.0));
}

#[test]
fn a_name_hides_a_built_in_only_as_a_value() {
    assert_eq!(constant("mean = c(1, 5); pi = 2; mean(mean) * pi"), Ok(6.0));
}

#[test]
fn mistakes_name_their_cause_under_a_caret() {
    for (text, caret, cause) in [
        ("X ~ nromal(0, 1)", "nromal", "did you mean `normal`?"),
        ("X ~ normal(0, -1)", "normal(0, -1)", "the sd of normal must be a positive number"),
        ("U ~ uniform(); X ~ normal(U, -1)", "normal(U, -1)", "the sd of normal"),
        ("X ~ gamma(2, scale = 0)", "gamma(2, scale = 0)", "the scale of gamma"),
        ("X ~ normal(0, 1); Y > 0", "Y", "`Y` is not defined"),
        ("X ~ normal(0, 1); 0 < X < 1", "<", "&&"),
        ("X ~ normal(0, 1); X<-1", "X<-1", "< -"),
        ("X ~ poisson(2); X = 0", "X = 0", "=="),
        ("X ~ normal(0, 1); 2X", "X", "`*`"),
        ("sqrt(2", "(", "`)` is missing"),
        ("sqr(2)", "sqr", "did you mean `sqrt`?"),
        ("X ~ normal(0, 1)[3]; X > 0", "X > 0", "3 values"),
        ("X ~ normal(0, 1)[1e12]", "1e12", "limit"),
        ("c(1, 2) + c(1, 2, 3)", "c(1, 2) + c(1, 2, 3)", "lengths differ"),
        ("c(1, 2)[3]", "3", "from 1 to 2"),
        ("mean(3, 4)", "mean(3, 4)", "mean(c(a, b))"),
        ("mean(1:3, trm = 0.1)", "trm", "did you mean `trim`?"),
    ] {
        let error = simulate(text, 1).unwrap_err();
        let (source, span) = error.place.clone().unwrap();
        assert!(&source[span] == caret && error.message.contains(cause), "{error}");
    }
}

#[test]
fn the_limits_are_exact_and_the_stack_holds() {
    let nested = |open: &str, depth| format!("{}1{}", open.repeat(depth), ")".repeat(depth));
    assert_eq!(constant(&nested("abs(", 200)), Ok(1.0));
    assert!(constant(&nested("(", 201)).unwrap_err().message.contains("200 deep"));
    assert_eq!(constant(&format!("{}11", "1+".repeat(4999))), Ok(5010.0));
    assert!(constant(&"1".repeat(10_001)).unwrap_err().message.contains("10,000"));
    assert!(
        constant(&format!("sum(1:1e7{})", "+1".repeat(99))).unwrap_err().message.contains("memory")
    );
}

fn expressions() -> impl Strategy<Value = String> {
    let leaves = &[
        "v",
        "s",
        "v[v > s]",
        "0",
        "1",
        "-2",
        "0.5",
        "NaN",
        "inf",
        "1e300",
        "1:3",
        "c(1)[false]",
        "'a'",
    ][..];
    prop::sample::select(leaves).prop_map(String::from).prop_recursive(3, 12, 3, |inner| {
        let operators = prop::sample::select(&["+", "/", "^", ":", "<", "==", "&", "%%", "%in%"][..]);
        let call = (prop::sample::select(crate::expr::built_in_names()), prop::collection::vec(inner.clone(), 0..4));
        prop_oneof![
            1 => (inner.clone(), operators, inner.clone()).prop_map(|(a, op, b)| format!("({a} {op} {b})")),
            1 => (inner.clone(), inner).prop_map(|(a, b)| format!("{a}[{b}]")),
            4 => call.prop_map(|(name, args)| format!("{name}({})", args.join(", "))),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_expression_runs_or_is_refused_with_a_caret(text in expressions()) {
        match simulate(&format!("v ~ normal(0, 1)[3]; s ~ normal(0, 1); sum({text})"), 1) {
            Ok(values) => prop_assert!(!values.is_empty()),
            Err(error) => prop_assert!(error.to_string().contains('^'), "{error}"),
        }
    }
}

#[test]
fn a_varying_power_ties_with_a_fixed_one() {
    for k in 1..=40 {
        let model = format!(
            "X = {k} + 0 * runif(1); 0.9^X == 0.9^{k} & (X / 7)^20 == ({k} / 7)^20 & X^1.3 == {k}^1.3"
        );
        assert_eq!(simulate(&model, 1).unwrap()[0], 1.0, "{model}");
    }
    assert_eq!(simulate("27^(1 / 3) == 3 & 16^0.25 == 2 & 10^-5 == 1e-5", 1).unwrap()[0], 1.0);
}
