//! The steps that draw random values.

use super::operand::{Operand, Scratch, spread};
use crate::expr::operation::Variate;
use crate::random::Stream;

/// One variate.
pub fn one(variate: &Variate, parameters: &[f64], stream: &mut Stream) -> f64 {
    match variate {
        Variate::Uniform => stream.uniform(),
        Variate::Normal => stream.normal(),
        Variate::Gamma | Variate::FixedGamma(_) => stream.gamma(parameters[0]),
        Variate::Poisson => stream.poisson(parameters[0]),
        Variate::Binomial => stream.binomial(parameters[0], parameters[1]),
        Variate::Table(table) => table.value(stream.word()),
    }
}

pub fn fill(
    variate: &Variate,
    args: &[Operand],
    out: &mut [f64],
    lanes: usize,
    stream: &mut Stream,
    scratch: &mut Scratch,
) {
    let mut parameters: [&[f64]; 2] = [&[0.0]; 2];
    for ((parameter, arg), buffer) in parameters.iter_mut().zip(args).zip(&mut scratch.buffers) {
        *parameter = if arg.values.len() == 1 || arg.values.len() == out.len() && arg.lanes == lanes
        {
            arg.values
        } else {
            buffer.resize(out.len(), 0.0);
            buffer.chunks_mut(lanes).enumerate().for_each(|(row, out)| spread(arg.row(row), out));
            buffer
        };
    }
    match variate {
        _ if out.len() == 1 => out[0] = one(variate, &parameters.map(|values| values[0]), stream),
        Variate::Uniform => stream.fill_uniform(out),
        Variate::Normal => stream.fill_normal(out),
        Variate::Gamma => stream.fill_gamma(parameters[0], out),
        Variate::FixedGamma(sampler) => sampler.fill(stream, out),
        Variate::Table(table) => table.fill(stream, out),
        Variate::Poisson => stream.fill_poisson(parameters[0], out),
        Variate::Binomial => stream.fill_binomial(parameters[0], parameters[1], out),
    }
}
