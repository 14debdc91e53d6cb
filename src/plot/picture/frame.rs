//! A scene in SVG: the heading, the axes and the intervals around the marks.

use svg::Node;
use svg::node::element::Group;

use super::marks::{self, Window, line};
use super::{CELL, SIZE, beside, corner, text};
use crate::plot::heading::SWATCH;
use crate::plot::projection::is_inside;
use crate::plot::scene::{Scene, text_of};
use crate::report::{Ink, Mark, Scale};

const TICK: f64 = 4.0;

pub fn draw(group: &mut Group, scene: &Scene) {
    let (figure, heading) = (scene.projection.figure, &scene.heading);
    // The heading is lifted, to leave some air over the plot.
    let lifted =
        |column, row| (beside(column, row).0, beside(column, row).1 - 7.0 + f64::from(row));
    group
        .append(text(&heading.title, lifted(0, 0), "start", Ink::Plain).set("font-weight", "bold"));
    let (name, column, row) = &heading.name;
    group.append(text(name, lifted(*column, *row), "start", Ink::Plain));
    for key in &heading.keys {
        marks::swatch(group, figure, key.layer, lifted(key.column, key.row));
        group.append(text(&key.label, lifted(key.column + SWATCH, key.row), "start", Ink::Plain));
    }
    if let Some(lines) = text_of(figure) {
        for (row, content) in (2..SIZE.1).zip(lines) {
            let content =
                text(&content.replace(' ', "\u{a0}"), beside(2, row), "start", Ink::Plain);
            group.append(content.set("font-family", "DejaVu Sans Mono, monospace"));
        }
        return;
    }
    for panel in &scene.panels {
        let window = Window::of(panel.area, if scene.panels.len() > 1 { 11.0 } else { 0.0 });
        if figure.y.scale != Scale::Hidden {
            y_axis(group, scene, window);
        }
        marks::draw(group, &scene.projection, &panel.layers, window);
        if let Some((name, ink)) = &panel.name {
            let (x, y) = window.place((1.0, 0.5));
            group.append(text(name, (x + CELL.0, y), "start", *ink));
        }
    }
    intervals(group, scene);
    if figure.x.scale != Scale::Hidden {
        x_axis(group, scene);
    }
}

fn y_axis(group: &mut Group, scene: &Scene, window: Window) {
    for tick in &scene.y_ticks {
        let (x, y) = window.place((0.0, tick.at));
        let grid = line(&[[(x, y), window.place((1.0, tick.at))]], Ink::Muted, 1.0);
        group.append(grid.set("opacity", 0.15));
        group.append(line(&[[(x - TICK, y), (x, y)]], Ink::Muted, 1.0));
        group.append(text(&tick.label, (x - TICK - 3.0, y), "end", Ink::Plain));
    }
    group.append(line(&[[(0.0, 0.0), (0.0, 1.0)].map(|end| window.place(end))], Ink::Muted, 1.0));
}

fn x_axis(group: &mut Group, scene: &Scene) {
    let window = Window::of(scene.plot, 0.0);
    let (left, right) = (window.place((0.0, 0.0)), window.place((1.0, 0.0)));
    group.append(line(&[[left, right]], Ink::Muted, 1.0));
    for tick in &scene.x_ticks {
        let (x, y) = window.place((tick.at, 0.0));
        group.append(line(&[[(x, y), (x, y + TICK)]], Ink::Muted, 1.0));
        group.append(text(&tick.label, (x, y + 14.0), "middle", Ink::Plain));
    }
    let (y, name) = (left.1 + 32.0, &scene.projection.figure.x.label);
    group.append(text(name, (left.0.midpoint(right.0), y), "middle", Ink::Plain));
    group.append(text(&scene.outside[0], (left.0, y), "start", Ink::Accent));
    group.append(text(&scene.outside[1], (right.0, y), "end", Ink::Accent));
}

fn intervals(group: &mut Group, scene: &Scene) {
    let across = |share: f64| Window::of(scene.plot, 0.0).place((share.clamp(0.0, 1.0), 0.0)).0;
    for (row, interval, [low, high]) in scene.interval_rows() {
        let ((x, y), ink) = (beside(scene.plot.x, row), interval.ink);
        group.append(text(&interval.name, (x - TICK - 3.0, y), "end", ink));
        if low <= high {
            let mut strokes = vec![[(across(low), y), (across(high), y)]];
            for (end, inwards) in [(low, 5.0), (high, -5.0)] {
                // An end that is out of view is an arrowhead.
                let (tip, back) = (across(end), if is_inside(end) { 0.0 } else { inwards });
                strokes.extend([-TICK, TICK].map(|rise| [(tip, y), (tip + back, y + rise)]));
            }
            group.append(line(&strokes, ink, 2.0));
        } else {
            group.append(text("undefined", (x + CELL.0, y), "start", Ink::Muted));
        }
        for layer in &scene.projection.figure.layers {
            if let Mark::Vertical(at) = layer.mark
                && is_inside(scene.projection.x(at))
            {
                let x = across(scene.projection.x(at));
                let ends = [row, row + 1].map(|row| (x, corner(0, row).1));
                group.append(marks::stroke(&[ends], layer));
            }
        }
    }
}
