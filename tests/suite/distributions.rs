//! Special functions and distributions, against R, SciPy and mpmath, and against each other.

use buffon::math::quadrature::integrate;
use buffon::math::special::{choose, ln_beta, noncentral_t_cdf, normal_quantile};
use buffon::random::family::Tail::{Lower, Upper};
use buffon::random::family::{Domain, FAMILIES, Family};
use buffon::random::law::Law;

#[track_caller]
fn assert_close(found: f64, expected: f64, relative: f64, what: &str) {
    let close = found == expected || (found - expected).abs() <= relative * expected.abs();
    assert!(close, "{what}: {found:e} is not {expected:e}");
}

fn family(name: &str) -> &'static Family {
    Family::named(name).unwrap()
}

fn law(name: &str, parameters: &[f64]) -> Law {
    Law::Plain(family(name), parameters.to_vec())
}

/// Every valid way to give a family's parameters from these values.
fn settings(family: &Family, values: &[f64]) -> Vec<Vec<f64>> {
    let pairs = values.iter().flat_map(|&a| values.iter().map(move |&b| vec![a, b]));
    values.iter().map(|&a| vec![a]).chain(pairs).filter(|p| family.accepts(p)).collect()
}

#[test]
fn densities_and_tails_match_r() {
    for line in include_str!("../reference/distributions.csv").lines().skip(2) {
        let (name, numbers) = line.split_once(',').unwrap();
        let numbers: Vec<f64> = numbers.split([',', ' ']).map(|n| n.parse().unwrap()).collect();
        let (p, &[x, log_density, lower, upper]) = numbers.split_last_chunk().unwrap();
        // One ulp of x moves a far tail by about 40 √shape ulps.
        let tolerance = 1e-11 + 1e-13 * p.iter().fold(0.0, |a: f64, &b| a.max(b)).sqrt();
        assert!((family(name).log_density(x, p) - log_density).abs() < 1e-9 + tolerance, "{line}");
        assert_close(family(name).cdf(x, p, Lower), lower, tolerance, line);
        assert_close(family(name).cdf(x, p, Upper), upper, tolerance, line);
    }
}

#[test]
fn quantiles_invert_tails() {
    for family in FAMILIES {
        for p in settings(family, &[1e-3, 0.4, 1.0, 7.0, 150.0, 1e7, 1e10]) {
            for probability in [1e-300, 1e-30, 1e-4, 0.025, 0.5, 0.8] {
                for (tail, rising) in [(Lower, 1.0), (Upper, -1.0)] {
                    let x = family.quantile(probability, &p, tail);
                    let what = format!("{} {p:?} {probability:e} {tail:?}: {x:e}", family.name);
                    let slack = (x.abs() * 1e-11).max(1e-290);
                    let (before, after) = match x {
                        f64::INFINITY => (1e290, x),
                        f64::NEG_INFINITY => (x, -1e290),
                        _ if family.discrete => (x - slack.max(1.0), x + slack.floor()),
                        _ => (x - slack, x + slack),
                    };
                    let excess = |x| rising * (family.cdf(x, &p, tail) / probability - 1.0);
                    assert!(excess(before) < 1e-9 && excess(after) > -1e-9, "{what}");
                }
            }
        }
    }
}

#[test]
fn discrete_quantiles_undo_the_cdf() {
    for law in [law("binomial", &[20.0, 0.3]), law("poisson", &[3.0]), law("geometric", &[0.5])] {
        for k in (0..20).map(f64::from) {
            assert_eq!(law.quantile(law.cdf(k)), k, "{law}");
        }
    }
}

#[test]
fn densities_add_up_to_the_cdf_and_the_moments() {
    let typical = |family: &'static Family| {
        let value = |(index, domain)| if domain == Domain::Probability { 0.3 } else { index };
        let domains = family.parameters.iter().map(|parameter| parameter.domain);
        let start = if family.name == "lognormal" { [0.2, 0.5] } else { [6.0, 9.0] };
        Law::Plain(family, start.into_iter().zip(domains).map(value).collect())
    };
    let mixture = Law::Mixture(vec![(0.9, law("normal", &[0.0, 1.0])), (0.1, law("t", &[7.0]))]);
    for law in FAMILIES.iter().map(typical).chain([mixture, Law::Categorical(vec![0.2, 0.0, 0.8])])
    {
        let (low, high) = law.support();
        let expect = |to: f64, g: &dyn Fn(f64) -> f64| match law.is_discrete() {
            true => (0..=to.min(500.0) as u32).map(f64::from).map(|k| g(k) * law.density(k)).sum(),
            false => integrate(|x| g(x) * law.density(x), low, to),
        };
        let (name, x, mean) = (law.to_string(), law.quantile(0.7), law.mean());
        assert_close(expect(x, &|_| 1.0), law.cdf(x), 1e-8, &name);
        if !mean.is_nan() {
            assert_close(expect(high, &|x| x + 1.0), mean + 1.0, 1e-8, &name);
            assert_close(expect(high, &|x| (x - mean).powi(2)), law.variance(), 1e-8, &name);
        }
    }
}

#[test]
fn wild_input_ends_and_nan_spreads() {
    let wild = [f64::NAN, f64::NEG_INFINITY, -1.0, 0.0, 5e-324, 0.5, 1.0, 1e18, f64::MAX];
    for family in FAMILIES {
        for p in settings(family, &wild) {
            for x in wild {
                let cdf = family.cdf(x, &p, Lower);
                assert!(cdf.is_nan() || (0.0..=1.0).contains(&cdf), "{} {p:?} {x}", family.name);
                let found = [cdf, family.log_density(x, &p), family.quantile(x, &p, Upper)];
                assert!(!x.is_nan() || found.iter().all(|value| value.is_nan()));
            }
            assert!(family.quantile(1.5, &p, Lower).is_nan());
        }
        assert!(family.cdf(1.0, &vec![f64::NAN; family.parameters.len()], Lower).is_nan());
    }
}

#[test]
fn the_faults_of_statrs_are_absent() {
    // scipy.stats
    assert_close(law("t", &[1e7]).quantile(0.975), 1.959_964_221_767_205, 1e-12, "t");
    assert_close(law("beta", &[1.0, 1e7]).quantile(0.025), 2.531_780_795_224e-9, 1e-11, "beta");
    assert_close(law("binomial", &[1e7, 0.5]).cdf(5e6), 0.500_126_156_622_9, 1e-11, "binomial");
    assert_close(law("gamma", &[150.0, 1.0]).density(150.0), 0.032_555_409_456_8, 1e-9, "gamma");
}

#[test]
fn an_impossible_parameter_is_named() {
    let message = |name, p: &[f64]| family(name).check(p).unwrap_err().message;
    assert_eq!(
        message("normal", &[0.0, -1.0]),
        "the sd of normal must be a positive number; it is -1"
    );
    assert!(message("uniform", &[2.0, 1.0]).contains("greater than its min"));
    assert!(message("geometric", &[0.0]).contains("above 0"));
    assert!(message("binomial", &[2.5, 0.5]).contains("whole number"));
}

#[test]
fn a_part_without_weight_is_left_out() {
    let law = Law::Mixture(vec![(1.0, law("poisson", &[2.0])), (0.0, law("cauchy", &[0.0, 1.0]))]);
    assert_eq!((law.mean(), law.median(), law.is_discrete()), (2.0, 2.0, true));
}

#[test]
fn special_functions_match_mpmath() {
    let quantiles = [
        (1e-300, -37.047_096_299_361_2),
        (1e-20, -9.262_340_089_798_407),
        (1e-5, -4.264_890_793_922_825),
        (0.07, -1.475_791_028_179_170_6),
        (0.3, -0.524_400_512_708_040_8),
        (0.975, 1.959_963_984_540_053_8),
    ];
    for (p, z) in quantiles {
        assert_close(normal_quantile(p), z, 1e-15, "normal quantile");
    }
    assert_close(ln_beta(1e10, 1e-3), 6.884_153_034_453_963, 1e-14, "ln beta");
    assert_close(ln_beta(3.0, 4.5), -4.387_480_485_356_345, 1e-14, "ln beta");
    assert_eq!([choose(50.0, 25.0), choose(3.0, 5.0)], [126_410_606_437_752.0, 0.0]);
    assert_close(choose(200.0, 100.0), 9.054_851_465_610_328e58, 1e-13, "choose");
    assert_close(choose(0.5, 70.0), -4.842_679_463_930_418e-4, 1e-12, "choose");
    assert_close(choose(-2.5, 61.0), -369.457_152_021_607_6, 1e-12, "choose");
}

#[test]
fn the_noncentral_t_matches_scipy() {
    let cases = [
        (2.093, 19.0, 2.236, 0.435_533_538_638_744_1),
        (-2.093, 19.0, 2.236, 2.152_948_134_492_155e-5),
        (12.7, 1.0, 3.0, 0.813_803_218_007_604),
        (1.96, 1e7, 2.8, 0.200_454_202_139_945),
        (60.0, 2.0, 50.0, 0.499_405_665_375_36),
        (1.0, 0.01, 1.0, 0.178_600_352_498_165_86),
        (500.0, 5.0, 400.0, 0.669_180_443_052_361_8),
    ];
    for (t, df, delta, expected) in cases {
        assert_close(noncentral_t_cdf(t, df, delta), expected, 1e-9, "noncentral t");
    }
    let central = law("t", &[30.0]).cdf(-1e4);
    assert_close(noncentral_t_cdf(-1e4, 30.0, 0.0), central, 1e-9, "far tail");
    assert!(noncentral_t_cdf(1.0, f64::NAN, 0.0).is_nan());
}
