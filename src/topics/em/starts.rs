//! The settings that say where a mixture starts.

use nalgebra::DVector;

use crate::engine::{Context, Settings, parse_numbers};
use crate::error::Result;
use crate::refuse;
use crate::report::Note;
use crate::stats::em::{Component, Family, Mixture, Model};

const MAX_COMPONENTS: usize = 50;

pub fn read(
    mixture: &Mixture,
    names: &[String],
    settings: &Settings,
    context: &Context,
    notes: &mut Vec<Note>,
) -> Result<Vec<Vec<Component>>> {
    match typed(mixture, names, settings, notes)? {
        Some(start) => Ok(vec![start]),
        None => random(mixture, settings, context, notes),
    }
}

fn checked_size(size: f64, mixture: &Mixture) -> Result<usize> {
    if !(size.fract() == 0.0 && (1.0..=MAX_COMPONENTS as f64).contains(&size)) {
        refuse!("the components must number from 1 to the limit of {MAX_COMPONENTS}, not {size}");
    }
    let distinct = mixture.rows.distinct(size as usize);
    if distinct < size as usize {
        refuse!("{size} components are too many for data with {distinct} distinct values");
    }
    Ok(size as usize)
}

fn random(
    mixture: &Mixture,
    settings: &Settings,
    context: &Context,
    notes: &mut Vec<Note>,
) -> Result<Vec<Vec<Component>>> {
    let mut sizes = settings.numbers("components")?;
    sizes.sort_by(f64::total_cmp);
    sizes.dedup();
    let sizes: Result<Vec<usize>> =
        sizes.into_iter().map(|size| checked_size(size, mixture)).collect();
    let sizes = sizes.map_err(|error| error.of("components"))?;
    let (each, width) = (settings.count("starts")? as usize, mixture.floors.len());
    context.hold(
        (8 * each * sizes.iter().sum::<usize>() * (width * width + 10)) as f64,
        "the starts",
    )?;
    let starts = mixture.starts(&sizes, each, context.seed, &context.task)?;
    if mixture.is_large() && each > 1 && sizes != [1] {
        let message = format!(
            "The starts first climbed on a sample, and the best {} went on to all the rows.",
            starts.len()
        );
        notes.push(Note { code: "pilot", message });
    }
    Ok(starts)
}

/// The start that `--init-means` and `--init-sds` give.
fn typed(
    mixture: &Mixture,
    names: &[String],
    settings: &Settings,
    notes: &mut Vec<Note>,
) -> Result<Option<Vec<Component>>> {
    let Some(means) = settings.read_optional("init-means", |text| vectors(text, names))? else {
        return settings.read_optional("init-sds", |_| refuse!("--init-sds needs --init-means"));
    };
    let size = means.len();
    settings.read("init-means", |_| {
        // `50,80` with two columns is more likely meant as two components of one column.
        if size == 1 && names.len() > 1 && settings.given("components") != ["1"] {
            refuse!("{}", per_column(names));
        }
        if let [given] = settings.given("components")
            && parse_numbers(given)? != [size as f64]
        {
            refuse!("--init-means gives {size} components, but --components is {given}");
        }
        if mixture.family != Family::Normal && means.iter().any(|mean| mean[0] <= 0.0) {
            refuse!("the means of this model must start above 0");
        }
        checked_size(size as f64, mixture)
    })?;
    let variances = settings.read_optional("init-sds", |text| match vectors(text, names)? {
        sds if sds.iter().any(|sds| sds.min() <= 0.0) => refuse!("--init-sds must be above 0"),
        sds if sds.len() == 1 || sds.len() == size => {
            Ok(sds.iter().map(|sds| sds.component_mul(sds)).collect())
        }
        sds => refuse!("--init-sds gives {} components, but --init-means gives {size}", sds.len()),
    })?;
    let variances = variances.unwrap_or_else(|| vec![mixture.overall.scatter().diagonal()]);
    let components: Vec<_> = means.into_iter().zip(variances.into_iter().cycle()).collect();
    if (0..size).any(|j| components[..j].contains(&components[j])) {
        let message = "Two components start alike, and EM can never part them.".to_owned();
        notes.push(Note { code: "identical-start", message });
    }
    Ok(Some(mixture.start_at(components)))
}

/// A vector for each component: `50,80` in one column, and `2,50; 4,80` in two.
fn vectors(text: &str, names: &[String]) -> Result<Vec<DVector<f64>>> {
    let mut groups = text.split(';').map(parse_numbers).collect::<Result<Vec<_>>>()?;
    if groups.iter().flatten().any(|number| number.abs() >= 1e100) {
        refuse!("starting values must be under 1e100 in size");
    }
    if names.len() == 1 {
        groups = groups.concat().into_iter().map(|number| vec![number]).collect();
    }
    if groups.iter().any(|group| group.len() != names.len()) {
        refuse!("{}", per_column(names));
    }
    Ok(groups.into_iter().map(DVector::from_vec).collect())
}

fn per_column(names: &[String]) -> String {
    let names = names.join(", ");
    format!(
        "each component needs a value for each of {names}, with `;` between components; or choose one --column"
    )
}
