//! Draws a sweep.

use anyhow::Result;
use plotters::prelude::*;

use super::report::Report;

/// Okabe and Ito's palette, which colour-blind readers can tell apart.
const COLOURS: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    BLACK,
];
const FONT: &str = "sans-serif";

struct Line {
    label: String,
    points: Vec<(f64, f64)>,
}

/// The mean step against the population, with a line for each thread count. A sweep of one size
/// is drawn against the thread count instead.
pub fn svg(reports: &[Report]) -> Result<String> {
    let Some(first) = reports.first() else { anyhow::bail!("there is no run to plot") };
    let same_size = |report: &&Report| report.setup.population == first.setup.population;
    let title = format!("Step time with {}", first.simd);
    if reports.iter().all(|report| same_size(&report)) {
        let points =
            reports.iter().map(|run| (run.setup.threads.into(), run.step_ms.mean)).collect();
        return draw(
            &title,
            "threads",
            &[Line { label: first.setup.population.to_string(), points }],
        );
    }
    let line = |threads: u16| Line {
        label: format!("{threads} thread{}", if threads == 1 { "" } else { "s" }),
        points: (reports.iter().filter(|run| run.setup.threads == threads))
            .map(|run| (run.setup.population.total() as f64, run.step_ms.mean))
            .collect(),
    };
    let lines: Vec<_> =
        reports.iter().filter(same_size).map(|run| line(run.setup.threads)).collect();
    draw(&title, "mines + projectiles + ropes + bodies", &lines)
}

fn draw(title: &str, x_label: &str, lines: &[Line]) -> Result<String> {
    let points = lines.iter().flat_map(|line| &line.points);
    let (right, top) = points.fold((1.0, 1e-3), |(right, top), &(x, y)| (x.max(right), y.max(top)));
    let mut svg = String::new();
    let page = SVGBackend::with_string(&mut svg, (800, 500)).into_drawing_area();
    page.fill(&WHITE)?;
    let mut chart = ChartBuilder::on(&page)
        .caption(title, (FONT, 24))
        .margin(20)
        .x_label_area_size(50)
        .y_label_area_size(70)
        .build_cartesian_2d(0.0..right * 1.05, 0.0..top * 1.25)?;
    chart
        .configure_mesh()
        .max_light_lines(0)
        .bold_line_style(RGBColor(220, 220, 220))
        .x_label_formatter(&|x| if x.fract() == 0.0 { format!("{x:.0}") } else { String::new() })
        .label_style((FONT, 16))
        .x_desc(x_label)
        .y_desc("mean ms a step")
        .draw()?;
    for (line, colour) in lines.iter().zip(COLOURS.into_iter().cycle()) {
        let stroke = colour.stroke_width(2);
        // Some viewers fill a longer path, whatever its style says.
        chart.draw_series(line.points.windows(2).map(|ends| PathElement::new(ends, stroke)))?;
        chart
            .draw_series(line.points.iter().map(|&point| Circle::new(point, 4, colour.filled())))?
            .label(&line.label)
            .legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], stroke));
    }
    chart
        .configure_series_labels()
        .position(SeriesLabelPosition::UpperLeft)
        .label_font((FONT, 16))
        .background_style(WHITE)
        .border_style(BLACK.mix(0.3))
        .draw()?;
    page.present()?;
    drop((chart, page));
    Ok(svg)
}
