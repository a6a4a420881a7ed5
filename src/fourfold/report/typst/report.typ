// A report on A4. All its text comes as strings in one JSON input, so none is ever read as markup.
#let report = json(bytes(sys.inputs.report))
#let color(name) = rgb(report.colors.at(name))
#let pt = report.scale * 1pt

#set document(title: report.title, date: none)
#set page(paper: "a4", margin: report.margin * 1cm, footer: context {
  set text(8pt, fill: color("muted"))
  report.footer + h(1fr) + counter(page).display("1 / 1", both: true)
})
// Typst holds these fonts, so pages break alike everywhere. The system's supply other scripts.
#set text(11 * pt, font: "Libertinus Serif", lang: report.lang, fill: color("ink"))
#set text(hyphenate: false, ligatures: false, number-type: "lining")
#set par(leading: 0.55em, spacing: 0.9em)
#show title: set text(20 * pt)
#show heading.where(level: 1): set text(13 * pt, fill: color("blue"))
#show heading.where(level: 1): set block(above: 1.4em, below: 0.7em)

// A word that is too long for its line may break anywhere.
#let breakable(body) = {
  show regex("\S{25,}"): word => box(word.text.clusters().map(box).join())
  body
}

#let cell(content, is-a-heading) = {
  let (first, ..notes) = content.split("\n")
  text(weight: if is-a-heading { "bold" } else { "regular" }, first)
  for note in notes { linebreak() + text(0.9em, fill: color("muted"), note) }
}

#let table-of(it) = {
  let (header, ..rows) = it.rows
  set text(10pt * it.scale, number-width: "tabular")
  block(breakable: rows.len() > 12, above: 0.9em, below: 0.9em, table(
    columns: it.widths.map(width => width * 1fr),
    align: it.align.clusters().map(side => (l: left, r: right, c: center).at(side)),
    inset: (x, _) => (left: if x > 0 and it.align.at(x) == "l" { 8pt } else { 3pt }, right: 3pt, y: 0.42em),
    fill: (x, y) => if str(y) + "," + str(x) in it.fills { rgb(it.fills.at(str(y) + "," + str(x))) },
    stroke: (_, y) => (top: if y < 2 { 0.6pt + color("ink") } else { 0.4pt + color("rule") }),
    table.header(..header.map(each => table.cell(align: bottom, strong(each)))),
    ..rows.map(row => row.enumerate().map(((x, each)) => table.cell(
      breakable: false,
      cell(each, x == 0),
    ))).flatten(),
    table.hline(stroke: 0.6pt + color("ink")),
  ))
}

#let picture(it, ..size) = image(bytes(it.svg), format: "svg", alt: it.title, fit: "contain", ..size)
#let caption(it) = text(9.5 * pt, fill: color("muted"), it.caption)
#let chart-title(it) = block(below: 0.6em, strong(it.title))

// Alone, a chart has its caption beside it. Several go two by two, each above its caption.
#let charts-of(charts) = if charts.len() == 1 {
  let it = charts.first()
  block(breakable: false, above: 1.3em, grid(
    columns: (9cm * report.scale, 1fr),
    gutter: 0.6cm,
    picture(it, width: 100%),
    chart-title(it) + caption(it),
  ))
} else {
  for pair in charts.chunks(2) {
    block(breakable: false, below: 1.5em, grid(
      columns: (1fr, 1fr),
      gutter: 0.6cm,
      ..pair.map(it => chart-title(it) + picture(it, width: 100%) + caption(it)),
    ))
  }
}

#let boxed(fill, body, ..more) = block(
  width: 100%, inset: 0.55em, spacing: 0.7em, fill: fill, breakable: false, ..more, body,
)

#let block-of(it, next) = {
  // A line that introduces what follows stays with it.
  let introduced = if it.kind == "plain" { ("table",) } else { ("detail", "code") }
  let sticky = (next != none and next.kind in introduced) or it.at("text", default: "").ends-with(":")
  if it.kind == "table" { table-of(it) }
  else if it.kind == "lead" { par(text(12.5 * pt, it.text)) }
  else if it.kind == "detail" { block(sticky: sticky, text(9.5 * pt, fill: color("muted"), it.text)) }
  else if it.kind == "item" { list(it.text) }
  else if it.kind == "code" {
    // An option is never split at its hyphens.
    set text(8 * pt, font: "DejaVu Sans Mono")
    boxed(color("wash"), breakable: true, it.text.split(" ").map(box).join(" "))
  }
  else if it.kind in report.colors.tones {
    boxed(rgb(report.colors.tones.at(it.kind)), sticky: sticky, strong(it.text))
  }
  else { block(sticky: sticky, it.text) }
}

#let body = breakable({
  title(report.title)
  line(length: 100%, stroke: 1pt + color("ink"))
  for section in report.sections {
    if section.title != "" { heading(section.title) }
    let blocks = section.blocks.filter(it => it.kind != "chart")
    for (at, it) in blocks.enumerate() { block-of(it, blocks.at(at + 1, default: none)) }
    let charts = section.blocks.filter(it => it.kind == "chart")
    for it in charts.filter(it => it.is_wide) {
      let whole = chart-title(it) + picture(it, width: 100% * report.scale) + parbreak() + caption(it)
      block(breakable: false, above: 1.3em, below: 1.5em, whole)
    }
    charts-of(charts.filter(it => not it.is_wide))
  }
})

#if report.is_brief {
  // Its scale comes from an estimate. Should that fall short, the page shrinks as a whole.
  layout(room => {
    let whole = block(width: room.width, breakable: false, body)
    let share = calc.min(1, room.height / measure(whole).height)
    if share < 1 { place(scale(share * 100%, reflow: true, whole)) } else { whole }
  })
} else { body }
