//! A bar chart of the leads.

use anyhow::Result;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use crate::score::Score;

const COLOURS: [RGBColor; 4] =
    [RGBColor(0, 114, 178), RGBColor(230, 159, 0), RGBColor(0, 158, 115), RGBColor(204, 121, 167)];
const FONT: &str = "sans-serif";

/// `scores` holds each of `threads` for one workload, then for the next.
pub fn svg(scores: &[Score], threads: &[u8]) -> Result<String> {
    let workloads: Vec<_> = scores.chunks(threads.len()).collect();
    let right = workloads.len() as f64 - 0.5;
    let top = scores.iter().map(Score::lead).fold(1.0, f64::max) * 1.2;
    let name = |x: &f64| match workloads.get(*x as usize) {
        Some(scores) if x.fract() == 0.0 => scores[0].workload.name(),
        _ => String::new(),
    };
    let mut svg = String::new();
    let page = SVGBackend::with_string(&mut svg, (1400, 460)).into_drawing_area();
    page.fill(&WHITE)?;
    let mut chart = ChartBuilder::on(&page)
        .caption("Limpet2D against the faster of Box2D and Rapier", (FONT, 24))
        .margin(16)
        .x_label_area_size(32)
        .y_label_area_size(64)
        .build_cartesian_2d(-0.5..right, 0.0..top)?;
    chart
        .configure_mesh()
        .disable_x_mesh()
        .max_light_lines(0)
        .bold_line_style(RGBColor(220, 220, 220))
        .x_labels(2 * workloads.len())
        .x_label_formatter(&name)
        .label_style((FONT, 17))
        .y_desc("times as fast (1 is a tie)")
        .draw()?;

    let width = 0.8 / threads.len() as f64;
    let above = TextStyle::from((FONT, 15)).pos(Pos::new(HPos::Center, VPos::Bottom));
    for ((slot, &count), colour) in threads.iter().enumerate().zip(COLOURS.into_iter().cycle()) {
        let bars = (workloads.iter().enumerate())
            .map(|(index, scores)| (index as f64 - 0.4 + slot as f64 * width, scores[slot].lead()));
        let bar =
            |(left, lead)| Rectangle::new([(left, 0.0), (left + width, lead)], colour.filled());
        chart
            .draw_series(bars.clone().map(bar))?
            .label(format!("{count} thread{}", if count == 1 { "" } else { "s" }))
            .legend(move |(x, y)| Rectangle::new([(x, y - 6), (x + 12, y + 6)], colour.filled()));
        chart.draw_series(bars.map(|(left, lead)| {
            Text::new(format!("{lead:.1}×"), (left + width / 2.0, lead + top * 0.01), above.clone())
        }))?;
    }
    chart.draw_series([PathElement::new([(-0.5, 1.0), (right, 1.0)], BLACK)])?;
    chart
        .configure_series_labels()
        .position(SeriesLabelPosition::UpperRight)
        .label_font((FONT, 17))
        .draw()?;
    page.present()?;
    drop((chart, page));
    Ok(svg)
}
