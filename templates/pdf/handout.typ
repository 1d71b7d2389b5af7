// One page, at the largest scale that fits. A section's first block is its label, and its title is its finding.
#import "blocks.typ": *
#show: apply-styles
#set page(margin: (x: 16mm, top: 17mm, bottom: 13mm), background: place(top, rect(width: 100%, height: 5mm, fill: colours.accent)))
#set par(leading: leading - 0.1em, spacing: leading + 0.2em)
#show heading.where(level: 1): set text(13pt)
#show heading: set block(above: 0pt, below: 0.75em)
#show heading: set par(leading: 0.5em)
#show title: set text(19pt)

#let label-width = 22mm

// The longest value sets the size of all, so that neighbours never touch.
#let choose-number-size(node) = 23pt * calc.min(1, 27 / node.items.len() / calc.max(..node.items.map(item => item.at(1).clusters().len())))

#let render-key-numbers(node) = block(above: 1em, below: 1em, grid(
  columns: (1fr,) * calc.max(node.items.len(), 2),
  column-gutter: 10pt,
  ..node.names.zip(node.items).enumerate().map(((index, (name, (_, value, _, explanation)))) => stack(
    spacing: 5.5pt,
    text(choose-number-size(node), if index == 0 and not value.starts-with("−") { colours.tp } else { colours.ink }, weight: "bold", value),
    par(leading: 0.45em, text(0.92em, render-text(name))),
    if explanation != () { par(leading: 0.45em, text(0.8em, colours.muted, render-text(explanation))) },
  )),
))

#let render-plain-table(node) = {
  set text(0.9em, number-width: "tabular")
  set par(leading: 0.45em)
  let render-plain-cell((runs, _, role, ..)) = if role in status-outcomes {
    text(colours.at(status-outcomes.at(role)), render-text(runs))
  } else { render-text(runs) }
  block(above: 0.8em, below: 0.8em, table(
    columns: (1.8fr,) + (1fr,) * (node.widths.len() - 1),
    align: (column, _) => horizon + if column == 0 { left } else { right },
    stroke: (x: none, top: none, bottom: hairline),
    inset: (column, _) => (left: if column == 0 { 0pt } else { 5pt }, right: 0pt, y: 4pt),
    table.header(..node.head.first().map(cell => text(0.9em, colours.muted, render-text(cell.first())))),
    ..node.rows.map(row => row.map(render-plain-cell)).flatten(),
  ))
}

#let render-approval-boxes(node) = table(
  columns: (1fr,) * node.widths.len(),
  rows: (auto, 15mm),
  stroke: 0.6pt + colours.muted,
  fill: (_, row) => if row == 0 { colours.wash },
  table.header(..node.head.first().map(cell => text(0.9em, render-text(cell.first())))),
  ..node.rows.first().map(cell => align(bottom, text(0.72em, colours.muted, render-text(cell.first())))),
)

#let render-topic-blocks(nodes) = for node in nodes {
  if node.node == "headlines" { render-key-numbers(node) }
  else if node.node == "table" and node.kind == "form" { render-approval-boxes(node) }
  else if node.node == "table" { render-plain-table(node) }
  else if node.node == "figure" { block(above: 0.7em, render-svg(node, calc.min(0.9pt, 112pt / node.height), alt: node.alt)) }
  else if node.node == "paragraph" and node.style == "aside" { par(text(0.85em, colours.muted, render-text(node.text))) }
  else { render-blocks((node,), 2) }
}

#let render-finding(section) = if section.title != () [#heading(level: 1, render-text(section.title))#label(section.id)]
#let render-label(section) = text(0.85em, colours.accent, weight: "bold", render-text(section.blocks.first().text))

// The author's own words come before the report's.
#let render-conclusion(section) = block(width: 100%, fill: compute-tint("accent", 0.07), stroke: (left: 3pt + colours.accent), inset: (x: 12pt, y: 11pt), below: 11pt, {
  let nodes = section.blocks.slice(1)
  block(below: 0.9em, render-label(section))
  let notes = nodes.filter(node => node.node == "group")
  if notes != () { block(below: 1.2em, text(1.15em, render-blocks(notes, 2))) }
  render-finding(section)
  render-topic-blocks(nodes.filter(node => node.node != "group"))
})

#let render-topic(section, has-rule) = block(width: 100%, spacing: 0pt, inset: (y: 9pt), stroke: if has-rule { (top: hairline) }, grid(
  columns: (label-width, 1fr),
  column-gutter: 4mm,
  pad(top: 2pt, render-label(section)),
  {
    let nodes = section.blocks.slice(1)
    if section.id == "handout-trend" and nodes.last().node == "figure" {
      let chart = nodes.pop()
      grid(columns: (1fr, auto), column-gutter: 12pt, render-finding(section) + render-topic-blocks(nodes), render-topic-blocks((chart,)))
    } else if section.id == "handout-example" {
      let (derivation, ..remarks) = nodes
      let steps = derivation.chains.first().enumerate().map(((position, (relation, index))) => render-formula(index, relation: if position == 0 { "" } else { relation }, max-width: 60mm))
      grid(columns: (1fr, auto), column-gutter: 14pt, render-finding(section) + render-topic-blocks(remarks), text(1.15em, steps.join([ ])))
    } else {
      render-finding(section)
      render-topic-blocks(nodes)
    }
  },
))

#let body = {
  let subtitle = (doc.facts.map(((_, value)) => value) + (doc.byline,)).filter(part => part != "").join(" · ")
  block(below: 13pt, grid(
    columns: (1fr, auto),
    column-gutter: 12pt,
    title(doc.title) + if subtitle != none { block(above: 0.9em, text(colours.muted, subtitle)) },
    if doc.logo != none { pdf.artifact(image(doc.logo, height: 9mm)) },
  ))
  let (..sections, basis) = doc.blocks
  for (index, section) in sections.enumerate() {
    if section.id == "handout-conclusion" { render-conclusion(section) }
    else { render-topic(section, index == 0 or sections.at(index - 1).id != "handout-conclusion") }
  }
  block(width: 100%, above: 0pt, inset: (top: 8pt), stroke: (top: hairline), text(0.78em, colours.muted, par(render-text(basis.text))))
}

#layout(area => {
  let measure-height(zoom) = measure(block(width: area.width / zoom, body)).height
  let fitting-zoom = (1.14, 1.07, 1, 0.94, 0.88, 0.83, 0.78).find(zoom => measure-height(zoom) * zoom <= area.height)
  // If no zoom fits, lines are wrapped for the minimum, and the result is scaled down to the page height.
  let min-zoom = 0.74
  let layout-zoom = if fitting-zoom == none { min-zoom } else { fitting-zoom }
  let height = measure-height(layout-zoom)
  let zoom = if fitting-zoom == none { calc.min(min-zoom, area.height / height) } else { fitting-zoom }
  place(scale(zoom * 100%, reflow: true, block(width: area.width / layout-zoom, height: height, body)))
})
