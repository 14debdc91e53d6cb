//! Properties of every model, on seeded random data.

use std::sync::Arc;

use super::*;
use crate::math::simd::at_every_level;
use crate::math::special::normal_quantile;
use crate::random::Stream;

fn assert_never_falls<M: Model>(model: &M, start: M::Parameters) {
    let task = Task::default();
    let mut iterate = Iterate::at(model, start, &task);
    for _ in 0..60 {
        let next = iterate.next(model, &task);
        // A covariance at its floor is so ill-conditioned that it keeps about six digits.
        let digits = if model.is_collapsed(&next.parameters) { 1e-6 } else { 1e-11 };
        let rounding = digits * (iterate.loglik.abs() + model.observations());
        assert!(next.loglik >= iterate.loglik - rounding, "{} to {}", iterate.loglik, next.loglik);
        iterate = next;
    }
}

/// Three groups of lognormal values.
fn column(len: usize, stream: &mut Stream, adjust: impl Fn(f64) -> f64) -> Arc<[f64]> {
    let mut value = || libm::exp(normal_quantile(stream.uniform()) / 2.0 + stream.below(3) as f64);
    (0..len).map(|_| adjust(value())).collect()
}

#[test]
fn the_likelihood_of_a_mixture_never_falls() {
    let (normal, task) = (Family::Normal, Task::default());
    for seed in 0..30 {
        let mut stream = Stream::new(seed, 0);
        let (len, size) = (10 + stream.below(700) as usize, 1 + stream.below(4) as usize);
        for (family, width) in
            [(normal, 1), (normal, 2), (normal, 3), (Family::Poisson, 1), (Family::Exponential, 1)]
        {
            let is_whole = family == Family::Poisson || seed % 3 == 0;
            let columns = (0..width)
                .map(|_| column(len, &mut stream, |x| if is_whole { x.floor() } else { x }));
            let mixture = Mixture::new(family, Rows::new(columns.collect(), &task), &task);
            for start in mixture.starts(&[size], 3, seed, &task).unwrap() {
                assert_never_falls(&mixture, start);
            }
        }
    }
}

#[test]
fn the_likelihood_of_the_other_models_never_falls() {
    for seed in 0..100 {
        let mut stream = Stream::new(seed, 1);
        let mut counts = [0; 4].map(|_| (stream.below(4) * stream.below(50)) as f64);
        counts[seed as usize % 4] += 1.0;
        let start = stream.uniform();
        assert_never_falls(&Linkage(counts), start);
        assert_never_falls(&Abo(counts), [start / 2.0, start / 2.0, 1.0 - start]);
        assert_never_falls(
            &Censored { observed: counts[0] + 1.0, censored: counts[1], exposure: 9.0 },
            start,
        );
        let gapped = |x: f64| if x.fract() < 0.25 { f64::NAN } else { x };
        let columns: Vec<_> = (0..2 + seed % 4).map(|_| column(60, &mut stream, gapped)).collect();
        let missing = Missing::new(&columns, |_| Ok(()), &Task::default()).unwrap();
        assert_never_falls(&missing, missing.start());
    }
}

#[test]
fn the_bound_touches_the_likelihood_from_below() {
    fn check(model: &impl Scalar) {
        let at = Iterate::at(model, 0.3, &Task::default());
        assert!((model.bound(0.3, &at) - at.loglik).abs() < 1e-12);
        for parameter in (1..100).map(|i| f64::from(i) / 100.0) {
            assert!(model.bound(parameter, &at) <= model.loglik(parameter) + 1e-12);
        }
    }
    check(&Linkage([125.0, 18.0, 20.0, 34.0]));
    check(&Censored { observed: 30.0, censored: 12.0, exposure: 54.0 });
}

#[test]
fn the_e_step_matches_a_plain_loop_on_every_processor() {
    let (values, task) = (column(40_003, &mut Stream::new(1, 2), f64::round), Task::default());
    let density = |component: &Component, x: f64| {
        let (z, sd) = (x - component.mean[0], component.covariance.sd(0));
        component.weight * crate::math::special::normal_density(z / sd) / sd
    };
    for rows in [
        Rows { columns: vec![values.clone()], weights: None },
        Rows::new(vec![values.clone()], &task),
    ] {
        let mixture = Mixture::new(Family::Normal, rows, &task);
        let start = mixture.start_at(
            [(1.0, 2.0), (9.0, 30.0)].map(|(m, v)| (vec![m].into(), vec![v].into())).to_vec(),
        );
        let (sums, loglik) = mixture.expect(&start, &task);
        let total = |x: f64| density(&start[0], x) + density(&start[1], x);
        let plain: f64 = values.iter().map(|&x| libm::log(total(x))).sum();
        let squares: f64 =
            values.iter().map(|&x| density(&start[0], x) / total(x) * (x - 1.0) * (x - 1.0)).sum();
        assert!(
            (loglik / plain - 1.0).abs() < 1e-12
                && (sums[0].second[0] / squares - 1.0).abs() < 1e-12
        );
        at_every_level(|| mixture.responsibilities(&start, &[&values[..999]]).concat());
    }
}
