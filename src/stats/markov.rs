//! The structure of a finite Markov chain: its classes, period, stationary law and balance.
//!
//! States count from 0. The stationary law is found by hand because a general linear solver loses
//! its digits on a chain that nearly falls apart.

use nalgebra::DMatrix;

use crate::math::primes::gcd;

/// A square matrix whose rows are laws.
#[derive(Clone, Debug, PartialEq)]
pub struct Transitions(pub Vec<Vec<f64>>);

/// States that reach one another and nothing else.
#[derive(Clone, Debug)]
pub struct ClosedClass {
    pub states: Vec<usize>,
    pub period: u64,
    /// The one stationary law that lives on this class, over all the chain's states.
    pub stationary: Vec<f64>,
}

impl Transitions {
    pub fn states(&self) -> usize {
        self.0.len()
    }

    /// Hastings's ratio wⱼQⱼᵢ / wᵢQᵢⱼ, with this matrix as the proposal Q. Any move out of a state
    /// of weight 0 is accepted.
    pub fn hastings_ratio(&self, weights: &[f64], from: usize, to: usize) -> f64 {
        let (back, forth) = (weights[to] * self.0[to][from], weights[from] * self.0[from][to]);
        if forth > 0.0 { back / forth } else { f64::INFINITY }
    }

    /// The Metropolis-Hastings chain that has this proposal and these target weights.
    pub fn corrected(&self, weights: &[f64]) -> Self {
        let row = |(from, proposal): (usize, &Vec<f64>)| {
            let mut row = vec![0.0; self.states()];
            for (to, chance) in proposal.iter().enumerate() {
                let acceptance = self.hastings_ratio(weights, from, to).min(1.0);
                row[to] += chance * acceptance;
                row[from] += chance * (1.0 - acceptance);
            }
            row
        };
        Self(self.0.iter().enumerate().map(row).collect())
    }

    /// The law one step later.
    pub fn after(&self, law: &[f64]) -> Vec<f64> {
        let mut next = vec![0.0; self.states()];
        for (share, row) in law.iter().zip(&self.0) {
            next.iter_mut().zip(row).for_each(|(next, chance)| *next += share * chance);
        }
        next
    }

    /// There is always at least one. The states in none of them are transient.
    pub fn closed_classes(&self) -> Vec<ClosedClass> {
        let distances: Vec<_> = (0..self.states()).map(|from| self.distances(from)).collect();
        let class = |first: usize| {
            let states: Vec<usize> =
                (0..self.states()).filter(|&to| distances[first][to].is_some()).collect();
            let is_closed = states.iter().all(|&state| distances[state][first].is_some());
            (is_closed && states[0] == first).then(|| ClosedClass {
                period: self.period(&distances[first]),
                stationary: self.stationary(&states),
                states,
            })
        };
        (0..self.states()).filter_map(class).collect()
    }

    /// The moves that have some chance.
    fn moves(&self, from: usize) -> impl Iterator<Item = usize> {
        (0..self.states()).filter(move |&to| self.0[from][to] > 0.0)
    }

    /// The fewest steps from one state to each that it reaches.
    fn distances(&self, origin: usize) -> Vec<Option<u64>> {
        let mut distances = vec![None; self.states()];
        distances[origin] = Some(0);
        let mut queue = std::collections::VecDeque::from([(origin, 0)]);
        while let Some((from, distance)) = queue.pop_front() {
            for to in self.moves(from) {
                if distances[to].is_none() {
                    distances[to] = Some(distance + 1);
                    queue.push_back((to, distance + 1));
                }
            }
        }
        distances
    }

    /// The greatest common divisor of d(i) + 1 − d(j) over the moves i → j of a closed class.
    fn period(&self, distances: &[Option<u64>]) -> u64 {
        let detours = (0..self.states()).flat_map(|from| {
            self.moves(from).filter_map(move |to| Some(distances[from]? + 1 - distances[to]?))
        });
        detours.map(u128::from).fold(0, gcd) as u64
    }

    /// By the state reduction of Grassmann, Taksar and Heyman (1985), which never subtracts.
    fn stationary(&self, class: &[usize]) -> Vec<f64> {
        let mut chain =
            DMatrix::from_fn(class.len(), class.len(), |i, j| self.0[class[i]][class[j]]);
        let mut exits = vec![0.0; class.len()];
        for last in (1..class.len()).rev() {
            exits[last] = (0..last).map(|j| chain[(last, j)]).sum::<f64>().max(f64::MIN_POSITIVE);
            for (i, j) in (0..last).flat_map(|i| (0..last).map(move |j| (i, j))) {
                chain[(i, j)] += chain[(i, last)] * (chain[(last, j)] / exits[last]);
            }
        }
        let mut law = vec![0.0; self.states()];
        law[class[0]] = 1.0;
        for j in 1..class.len() {
            let inflow: f64 = (0..j).map(|i| law[class[i]] * chain[(i, j)]).sum();
            law.iter_mut().for_each(|share| *share *= exits[j] / (exits[j] + inflow));
            law[class[j]] = inflow / (exits[j] + inflow);
        }
        law
    }

    /// πᵢPᵢⱼ and πⱼPⱼᵢ for each pair i < j.
    pub fn flows(&self, law: &[f64]) -> impl Iterator<Item = ([usize; 2], [f64; 2])> {
        let pairs = (0..self.states()).flat_map(|j| (0..j).map(move |i| [i, j]));
        pairs.map(|[i, j]| ([i, j], [law[i] * self.0[i][j], law[j] * self.0[j][i]]))
    }

    /// Detailed balance, to the six digits that a typed matrix may be rounded to.
    pub fn is_balanced(&self, law: &[f64]) -> bool {
        self.flows(law).all(|(_, [forth, back])| (forth - back).abs() <= 1e-6 * (forth + back))
    }

    /// The limit of m·Var(share of m steps spent in state j), which is πⱼ(2Zⱼⱼ − 1 − πⱼ) with Z the
    /// fundamental matrix (I − P + 1π)⁻¹. The stationary law must be unique.
    pub fn visit_variances(&self, stationary: &[f64]) -> Vec<f64> {
        let entry = |i: usize, j: usize| f64::from(i == j) - self.0[i][j] + stationary[j];
        let fundamental = DMatrix::from_fn(self.states(), self.states(), entry).try_inverse();
        let variance = |(j, share): (usize, &f64)| {
            let factor = fundamental.as_ref().map_or(f64::NAN, |z| 2.0 * z[(j, j)] - 1.0 - share);
            if factor < 1e-12 { 0.0 } else { share * factor }
        };
        stationary.iter().enumerate().map(variance).collect()
    }
}

/// Half the sum of the differences: the most that two laws disagree on any event.
pub fn total_variation(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).sum::<f64>() / 2.0
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Stream;

    fn chain<const N: usize>(rows: [[f64; N]; N]) -> Transitions {
        Transitions(rows.map(Vec::from).to_vec())
    }

    #[test]
    fn two_states_match_the_closed_forms_however_rarely_they_switch() {
        for (a, b) in [(0.1, 0.5), (1e-18, 3e-18)] {
            let law = &chain([[1.0 - a, a], [b, 1.0 - b]]).closed_classes()[0].stationary;
            assert!((law[0] - b / (a + b)).abs() < 1e-15);
        }
        // ab(2 − a − b)/(a + b)³.
        let variances = chain([[0.9, 0.1], [0.5, 0.5]]).visit_variances(&[5.0 / 6.0, 1.0 / 6.0]);
        assert!(variances.iter().all(|variance| (variance - 0.07 / 0.216).abs() < 1e-14));
    }

    #[test]
    fn classes_leave_out_transient_states_and_have_their_own_periods() {
        let rows = [
            [0.0, 0.5, 0.0, 0.5],
            [0.0, 0.0, 1.0, 0.0],
            [0.0, 1.0, 0.0, 0.0],
            [0.0, 0.0, 0.0, 1.0],
        ];
        let classes = chain(rows).closed_classes();
        let found: Vec<_> = classes.iter().map(|class| (&class.states[..], class.period)).collect();
        assert_eq!(found, [(&[1, 2][..], 2), (&[3][..], 1)]);
    }

    #[test]
    fn cycles_of_two_and_three_steps_make_period_one() {
        let classes = chain([[0.0, 1.0, 0.0], [0.5, 0.0, 0.5], [1.0, 0.0, 0.0]]).closed_classes();
        assert_eq!(classes[0].period, 1);
    }

    #[test]
    fn any_proposal_is_corrected_to_balance_any_target() {
        let mut stream = Stream::new(1, 0);
        for states in 3..20 {
            let mut law = || {
                let weights: Vec<f64> = (0..states).map(|_| stream.uniform()).collect();
                weights.iter().map(|w| w / weights.iter().sum::<f64>()).collect::<Vec<_>>()
            };
            let (target, proposal) = (law(), Transitions((0..states).map(|_| law()).collect()));
            let own = &proposal.closed_classes()[0].stationary;
            assert!(total_variation(&proposal.after(own), own) < 1e-14);
            assert!(!proposal.is_balanced(own));
            let corrected = proposal.corrected(&target);
            assert!(total_variation(&corrected.closed_classes()[0].stationary, &target) < 1e-14);
            assert!(corrected.is_balanced(&target));
        }
    }
}
