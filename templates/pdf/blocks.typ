// One function for each node type. The document is passed as JSON, so none of its text is parsed as markup.

#import "drawing.typ": render-svg

// Typst hashes what a closure captures, so a closure that is created for each node or row must not refer to
// `doc` or to its table.
#let doc = json(bytes(sys.inputs.document))
#let colours = doc.colours.pairs().map(((name, value)) => (name, rgb(value))).to-dict()
#let page-reference-pattern = doc.page
#let is-chapter = doc.chapter != none
#let equation-number-width = if is-chapter { 14mm } else { 0mm }
#let outcomes = ("tp", "fp", "fn", "tn")
#let status-outcomes = (met: "tp", unsure: "fp", failed: "fn")
#let hairline = 0.4pt + colours.rule
#let leading = if doc.language in ("ko", "ja") { 0.85em } else { 0.62em }
#let body-size = if doc.language in ("ko", "ja") { 9.5pt } else { 10.3pt }
// The text width on A4, which is narrower than US Letter.
#let text-width = 166mm

#let compute-tint(colour-name, opacity) = color.mix((colours.at(colour-name), opacity), (white, 1 - opacity), space: rgb)
#let render-anchor(id) = if id != "" [#metadata(none)#label(id)]

// Text

// Allows a long name without spaces to break after its punctuation, or else after every 20 characters.
#let insert-break-points(string) = if string.len() > 30 and string.contains(regex("[!-~]{31}")) {
  string.matches(regex(".{1,19}[_/.-]|.{1,20}")).map(match => match.text).join(box())
} else { string }

#let render-page-reference(target) = context {
  let page-number = counter(page).at(label(target.slice(1))).first()
  text(colours.accent, size: 0.88em, box("→ " + page-reference-pattern.replace("#", str(page-number))))
}

// A run is a string, or an array of a string, a style and a link target.
#let render-run(run) = {
  if type(run) == str { return run }
  let (string, style, target) = run
  if style == "see" and is-chapter { return }
  if style == "picture" { return box(image(target, alt: string)) }
  let body = if style in outcomes { text(colours.at(style), string) }
    else if style == "label" { insert-break-points(string) }
    else if style == "strong" { strong(insert-break-points(string)) }
    else if style == "emph" { emph(string) }
    else if style == "code" { raw(string) }
    else if style == "muted" { text(colours.muted, weight: "regular", size: 0.9em, [#h(0.3em)#string]) }
    else if style == "gloss" { linebreak() + text(colours.muted, size: 0.82em, string) }
    else if style == "see" { render-page-reference(target) }
    else { string }
  if target == "" { body }
  else if target.starts-with("#") { link(label(target.slice(1)), body) }
  else { link(target, text(colours.accent, body)) }
}

#let render-text(runs) = runs.map(render-run).join()

#let remove-link(run) = if type(run) == str { run } else { (..run.slice(0, 2), "") }

// Lines break at spaces, and within a word only if it is wider than the line.
#let render-code(string) = {
  show regex("\\S+"): box
  block(fill: colours.wash, inset: 7pt, width: 100%, raw(string))
}

#let render-paragraph(node, level) = {
  let body = render-text(node.text)
  if node.style == "subheading" { heading(level: level, outlined: false, body) }
  else if node.style == "code" { render-code(node.text.join()) }
  else if node.style == "quote" { block(stroke: (left: 2pt + colours.rule), inset: (left: 9pt, y: 2pt), body) }
  else if node.style == "count" { block(spacing: 0.95em, par(leading: 0.5em, body)) }
  else if node.style == "entry" { block(spacing: leading + 0.35em, par(text(0.93em, body))) }
  else if node.style == "lead" { par(text(1.3em, body)) }
  else if node.style == "aside" { par(text(colours.muted, 0.92em, body)) }
  else { par(body) }
}

// Derivations

// A math node is a token, (kind, string, role), or a construct, (kind, children).
#let is-token(math-node) = math-node.len() == 3

#let render-math(math-node, is-in-fraction: false) = {
  if is-token(math-node) {
    let (kind, string, role) = math-node
    return if kind == "sign" { math.class("binary", string) }
      else if kind == "letter" { text(style: "italic", math.upright(string)) }
      else if role != "" { text(colours.at(role), string) }
      else if kind == "name" { math.upright(string) }
      else [#string]
  }
  let (kind, child-nodes) = math-node
  let children = child-nodes.map(child => render-math(child, is-in-fraction: is-in-fraction or kind == "fraction"))
  if kind == "row" { children.join() }
  else if kind == "fraction" {
    let fraction = math.display(math.frac(..children))
    // Padding lengthens the outer fraction bar, without which a nested fraction is ambiguous.
    if is-in-fraction { h(0.15em) + text(0.9em, fraction) + h(0.15em) } else { fraction }
  }
  else if kind == "root" { math.sqrt(..children) }
  else if kind == "power" { math.attach(children.first(), tr: children.last()) }
  else if kind == "index" { math.attach(children.first(), br: children.last()) }
  else if kind == "brackets" { $(#children.first())$ }
  else if kind == "bars" { math.abs(..children) }
  else if kind == "sum" { text(1.25em, math.upright("Σ")) + h(0.15em) + children.first() }
  else { panic("no rule for the math node kind " + kind) }
}

// Renders `doc.formulas.at(index)` after `relation`, scaled down if it is wider than `max-width`.
#let render-formula(index, relation: "", max-width: none, embolden-result: false) = {
  let (tree, alt, width, _) = doc.formulas.at(index)
  let body = if embolden-result and is-token(tree) { text(weight: "bold", render-math(tree)) } else { render-math(tree) }
  let equation = math.equation(alt: relation + " " + alt, if relation == "" { body } else { math.class("relation", relation) + body })
  let width-ratio = if max-width == none { 0 } else { (width + 2) * body-size / max-width }
  box(if width-ratio > 1 { text(body-size / width-ratio, equation) } else { equation })
}

// Sets the equation number of `node`, if it has one, at the right margin beside `body`.
#let add-equation-number(node, body) = if node.number == "" { body } else {
  grid(columns: (1fr, equation-number-width), align: (auto, right + horizon), body, node.number)
}

#let render-definition(node) = {
  let (_, formula-index) = node.chains.first().first()
  block(inset: (left: 2em), add-equation-number(node, render-text(node.subject) + [ ] + render-formula(formula-index, relation: "=")))
}

#let get-step-ascent(step) = {
  let (_, formula-index) = step
  let (_, _, _, ascent) = doc.formulas.at(formula-index)
  ascent
}

// An outcome that starts with a styled run is an interval, which must not break across lines.
#let render-outcome(runs) = text(0.9em, if type(runs.first()) == str { render-text(runs) } else { box(render-text(runs)) })

#let render-derivation(node, is-compact) = {
  let subject-width = if is-compact { 34mm } else { 28mm }
  let lines = node.chains.enumerate().map(((chain-index, chain)) => par(leading: 0.7em, {
    chain.map(((relation, index)) => render-formula(index, relation: relation, max-width: text-width - subject-width - equation-number-width, embolden-result: true)).join([ ])
    if chain-index == 0 and node.outcome != () [ #h(0.5em) #render-outcome(node.outcome)]
  }))
  let is-symbol = type(node.subject) == int
  // Typst lays out content with a link twice, so the links of a name are removed.
  let subject = if is-symbol { render-formula(node.subject) } else {
    text(weight: if is-compact { "regular" } else { "bold" }, render-text(node.subject.map(remove-link)))
  }
  // Align the first line of the subject with the first fraction bar.
  let ascent = calc.max(..node.chains.first().map(get-step-ascent))
  let subject-offset = calc.min(1.33 * ascent, ascent + 0.17) * 1em
  // A symbol without an interpretation stays on the page of the metric that uses it.
  let keep-with-next = is-symbol and node.reading == ()
  block(breakable: false, sticky: keep-with-next, width: 100%, spacing: 0pt, inset: (y: if is-compact { 3.5pt } else { 4.5pt }), stroke: (top: hairline), {
    render-anchor(node.id)
    grid(columns: (subject-width, 1fr), column-gutter: 3pt, pad(top: subject-offset, par(leading: 0.45em, subject)), {
      set par(spacing: 0.65em)
      add-equation-number(node, lines.join())
      if node.reading != () { par(text(0.95em, render-text(node.reading))) }
    })
  })
}

// Tables and figures

#let render-caption(node) = par(leading: 0.55em, text(0.9em)[#render-anchor(node.id)#strong(node.number) #h(0.3em) #render-text(node.caption)])

#let render-notes(node) = if node.notes != () {
  block(above: 0.7em, width: 100%, align(left, par(leading: 0.55em, text(0.82 * body-size, colours.muted, render-text(node.notes)))))
}

#let render-cell(cell, table-kind, is-dense, is-header: false, is-first-column: false) = {
  let (runs, note, role, heat-level, column-span, pad-digit-count) = cell
  let primary-role = role.split(" ").first()
  let is-outcome = primary-role in outcomes
  let is-matrix = table-kind == "matrix"
  let fill = if is-outcome { compute-tint(primary-role, if primary-role == "tn" { 0.07 } else { 0.15 }) }
    else if heat-level > 0 { compute-tint("accent", doc.heat.at(heat-level)) }
    else if role == "zero" { colours.wash }
  let text-colour = if is-outcome { colours.at(primary-role) }
    else if heat-level >= doc.first_dark { white }
    else if role in status-outcomes { colours.at(status-outcomes.at(role)) }
    else if role in ("zero", "axis", "undefined") { colours.muted }
    else { colours.ink }
  let is-bold = role in ("tp", "fp", "fn", "axis") or (is-header and not is-matrix)
  let horizontal-alignment = if is-matrix and is-first-column { right }
    else if is-matrix { center }
    else if is-first-column or role == "words" or table-kind in ("text", "form") { left }
    else { right }
  let vertical-alignment = if is-header { bottom } else if is-matrix { horizon } else { top }
  table.cell(fill: fill, colspan: column-span, align: horizontal-alignment + vertical-alignment, {
    text(text-colour, weight: if is-bold { "bold" } else { "regular" }, render-text(runs))
    if pad-digit-count > 0 { h(pad-digit-count * 0.497em) }
    if table-kind == "list" and not is-first-column { box(width: 9em, text(0.82em, colours.muted, note)) }
    else if is-dense and is-outcome { h(0.2em) + text(0.72em, text-colour, note) }
    else if note != "" { linebreak() + text(0.82em, if is-outcome { text-colour } else { colours.muted }, note) }
  })
}

#let is-dense-table(node) = node.kind == "matrix" and node.rows.len() > 9
#let get-table-font-size(node) = if is-dense-table(node) { 8.2pt } else { 0.92 * body-size }

// Returns the common width of a matrix's cells, in ems. A dense matrix has its notes beside the counts.
#let compute-matrix-cell-width(node) = {
  let max-width = calc.max(..node.widths.slice(1))
  let (_, first-note, ..) = node.rows.first().at(1)
  let has-inline-notes = is-dense-table(node) and first-note != ""
  if has-inline-notes { calc.clamp(max-width, 1, 4.5) + 0.9 } else { calc.clamp(max-width, 1.9, 4.5) }
}

// Returns widths in ems. A matrix's cells have equal widths, unless a long class name widens one column.
#let compute-column-widths(node) = {
  let min-width = if node.kind == "matrix" { compute-matrix-cell-width(node) } else { 0 }
  let widths = node.widths.enumerate().map(((index, width)) => calc.max(width, if index > 0 { min-width } else { 0 }) + 1)
  // The first column takes part of the unused width, so that fewer names wrap.
  let max-extra-width = if node.kind != "matrix" { 3 } else if is-dense-table(node) and widths.first() >= 7 { 8 } else { 0 }
  let unused-width = text-width / get-table-font-size(node) - widths.sum()
  widths.first() += calc.clamp(unused-width, 0, max-extra-width)
  widths
}

#let render-table(node) = {
  let kind = node.kind
  let is-matrix = kind == "matrix"
  // The notes of such a table are its footer, which a page break does not separate from its last row.
  let is-full-width = kind == "numbers"
  let is-dense = is-dense-table(node)
  let widths = compute-column-widths(node)
  let font-size = calc.min(get-table-font-size(node), text-width / widths.sum())
  let render-rows(rows, is-header: false) = rows.map(row => row.enumerate().map(((index, cell)) => render-cell(cell, kind, is-dense, is-header: is-header, is-first-column: index == 0))).flatten()
  let render-rule(thickness) = if is-matrix { () } else { (table.hline(stroke: thickness + colours.ink),) }
  let get-vertical-inset(row-index) = if kind == "form" and row-index > 0 { 1.3em }
    else if is-dense { 0.27em }
    else if row-index == 0 and not is-matrix { 0.55em }
    else { 0.38em }
  let columns = if is-matrix { widths.map(width => width * font-size) }
    else if kind == "text" { node.widths.map(width => if width == calc.max(..node.widths) { 1fr } else { auto }) }
    else if kind == "list" { (auto,) * widths.len() }
    else if kind == "form" { (1fr,) * node.widths.len() }
    else { widths.map(width => width * 1fr) }
  block(breakable: not is-matrix and node.rows.len() > (if kind == "form" and node.caption != () { 2 } else { 6 }), width: 100%, above: 1.4em, below: 1.3em, {
    if node.caption != () { block(sticky: true, below: 0.7em, render-caption(node)) }
    set text(font-size, number-width: "tabular")
    set par(leading: if is-dense { 0.3em } else { 0.42em })
    set align(center) if is-matrix
    table(
      columns: columns,
      stroke: if is-matrix { 1.2pt + white } else if kind == "form" { (x: none, y: hairline) } else { none },
      inset: (_, row-index) => (x: if is-dense { 0.2em } else { 0.4em }, y: get-vertical-inset(row-index)),
      table.header(..render-rule(0.9pt), ..render-rows(node.head, is-header: true), ..render-rule(0.5pt)),
      ..render-rows(node.rows),
      ..if node.foot != () { render-rule(0.5pt) + render-rows(node.foot) },
      ..render-rule(0.9pt),
      ..if node.notes != () and is-full-width { (table.footer(repeat: false, table.cell(colspan: widths.len(), stroke: none, inset: (x: 0pt, top: 0.7em, bottom: 0pt), render-notes(node))),) },
    )
    if not is-full-width { render-notes(node) }
  })
}

// A large figure extends into the margins before it is scaled down.
#let render-figure(node) = block(breakable: false, width: 100%, above: 1.2em, below: 1.4em, {
  let unit = calc.min(0.85pt, (text-width + 24mm) / node.width, 200mm / node.height)
  pad(x: -12mm, align(center, render-svg(node, unit, alt: node.alt)))
  if node.caption != () { block(above: 0.8em, below: 0pt, render-caption(node)) }
  render-notes(node)
})

#let render-headlines(node) = block(breakable: false, above: 1.1em, below: 1.3em, grid(
  columns: (1fr,) * node.items.len(),
  column-gutter: 10pt,
  row-gutter: 7pt,
  ..node.names.map(name => grid.cell(stroke: (top: hairline), inset: (top: 7pt), par(leading: 0.45em, strong(render-text(name))))),
  ..node.items.map(((_, value, _, _)) => text(2em, colours.accent, weight: "bold", value)),
  ..node.items.map(((_, _, interval, _)) => text(0.85em, colours.muted, interval)),
  ..node.items.map(((_, _, _, explanation)) => par(leading: 0.5em, text(0.85em, render-text(explanation)))),
))

// Structure. `render-children` renders an array of nodes.

#let render-list(node, render-children) = {
  let items = node.items.map(render-children)
  if node.style == "numbered" { enum(start: node.start, ..items) }
  else if node.style == "references" { set text(0.92em); set par(hanging-indent: 1.5em, spacing: leading + 0.25em); items.join() }
  else if node.style == "findings" { block(fill: colours.wash, stroke: (left: 2pt + colours.accent), inset: 10pt, width: 100%, list(..items)) }
  else { list(..items) }
}

// Renders two blocks in two columns, or stacked if the first is too wide.
#let render-side-by-side(node, render-children) = {
  let (first, second) = node.blocks
  let is-table = first.node == "table"
  let is-table-pair = is-table and second.node == "table"
  // A small table is too narrow for its caption, so the caption spans both columns, unless the second has its own.
  if is-table and not is-table-pair and first.caption != () {
    block(sticky: true, above: 1.2em, below: 0.3em, render-caption(first))
    first.caption = ()
  }
  let first-width = if is-table { compute-column-widths(first).sum() * get-table-font-size(first) } else { text-width / 2 - 4mm }
  block(breakable: false, sticky: false, above: if is-table-pair { 1.3em } else { 0.9em }, below: 0.9em, if first-width > 0.62 * text-width { render-children((first, second)) } else {
    grid(columns: (first-width, 1fr), column-gutter: 8mm, align: if is-table and not is-table-pair { horizon } else { top }, render-children((first,)), render-children((second,)))
  })
}

#let render-section-heading(node, level, parent-style) = {
  let title = if node.number != "" [#text(colours.accent, node.number)#h(0.7em, weak: true) ] + render-text(node.title)
  let labelled-heading = [#heading(level: level, outlined: level == 1 or parent-style == "model", bookmarked: true, title)#label(node.id)]
  if node.style == "class" {
    block(sticky: true, width: 100%, above: 2em, below: 0.9em, inset: (bottom: 5pt), stroke: (bottom: 0.9pt + colours.accent), labelled-heading)
  } else { labelled-heading }
}

// Derivations have no spacing of their own, so a gap separates a run of them from a paragraph, and from a
// following untitled section.
#let needs-gap(previous-node, node) = {
  let is-run-boundary = (node.node == "working") != (previous-node.node == "working")
  let is-untitled-section = node.node == "section" and node.title == ()
  is-run-boundary and ("paragraph" in (node.node, previous-node.node) or is-untitled-section)
}

// `level` is the level of the next heading, and `section-style` is the style of the enclosing section.
// `ends-document` keeps the closing paragraphs together, so that the last page never holds just one of them.
#let render-blocks(nodes, level, section-style: "", ends-document: false) = for (index, node) in nodes.enumerate() {
  let render-children(children) = render-blocks(children, level, section-style: section-style)
  let name = node.node
  if index > 0 and section-style != "definition" and needs-gap(nodes.at(index - 1), node) { v(0.8em) }
  if name == "working" and section-style == "definition" { render-definition(node) }
  else if name == "working" { render-derivation(node, section-style == "compact") }
  else if name == "paragraph" {
    // An introductory paragraph stays on the page of the next block.
    let next-name = nodes.at(index + 1, default: node).node
    let is-closing = ends-document and nodes.len() - index in (2, 3)
    let keep-with-next = is-closing or next-name == "working" or (index == 0 and next-name != "paragraph")
    if keep-with-next { block(sticky: true, render-paragraph(node, level)) } else { render-paragraph(node, level) }
  }
  else if name == "table" { render-table(node) }
  else if name == "figure" { render-figure(node) }
  else if name == "headlines" { render-headlines(node) }
  else if name == "fold" { render-children(node.blocks) }
  else if name == "bullets" { render-list(node, render-children) }
  else if name == "group" and node.beside { render-side-by-side(node, render-children) }
  else if name == "group" {
    set text(lang: node.language) if node.language != ""
    render-children(node.blocks)
  } else if name == "section" {
    // Typst lays out the pages before and after a page break in parallel.
    if node.id == "appendix" { pagebreak(weak: true) }
    if node.style == "model" { block(sticky: true, above: 3.5em, below: 0pt, line(length: 100%, stroke: 1.2pt + colours.ink)) }
    let has-title = node.title != ()
    if has-title { render-section-heading(node, level, section-style) } else { render-anchor(node.id) }
    set text(0.88em) if node.style == "compact"
    let child-style = if node.style == "" and section-style == "compact" { section-style } else { node.style }
    let is-last = ends-document and index == nodes.len() - 1
    render-blocks(node.blocks, if has-title { level + 1 } else { level }, section-style: child-style, ends-document: is-last)
  }
  else { panic("no rule for the node type " + name) }
}

#let caveats = if doc.caveats != "" { block(above: 0.8em, text(0.88em, colours.muted, doc.caveats)) }

#let title-block = {
  if doc.logo != none { block(below: 1.4em, pdf.artifact(image(doc.logo, height: 9mm))) }
  title(doc.title)
  if doc.byline != "" { block(above: 1.1em, text(colours.muted, doc.byline)) }
  block(width: 100%, above: 1.3em, inset: (bottom: 9pt), stroke: (bottom: 1.2pt + colours.ink), grid(
    columns: calc.max(doc.facts.len(), 1),
    column-gutter: 22pt,
    row-gutter: 5pt,
    ..doc.facts.map(((name, _)) => text(0.82em, colours.muted, name)),
    ..doc.facts.map(((_, value)) => value),
  ))
  caveats
}

#let apply-styles(body) = {
  set document(title: doc.title, author: doc.authors, description: doc.description)
  set page(paper: if doc.paper == "letter" { "us-letter" } else { "a4" }, margin: (x: 22mm, top: 23mm, bottom: 20mm))
  set text(body-size, colours.ink, font: doc.fonts, lang: doc.language, hyphenate: false, top-edge: 0.7em, bottom-edge: -0.05em)
  set par(leading: leading, spacing: leading + 0.53em)
  set list(marker: text(colours.accent)[•], spacing: leading + 0.33em)
  show math.equation: set text(font: (doc.fonts.map(name => (name: name, covers: regex("[^()|√]"))), "New Computer Modern Math").flatten(), weight: 400, top-edge: "bounds", bottom-edge: "bounds")
  show raw: set text(font: ("DejaVu Sans Mono", ..doc.fonts))
  show title: set text(21pt)
  show title: set par(leading: 0.45em)
  show heading: set block(above: 1.45em, below: leading + 0.23em)
  show heading: set text(body-size)
  show heading.where(level: 3): set block(above: leading + 0.8em, below: leading + 0.05em)
  show heading.where(level: 1): set text(14.5pt)
  show heading.where(level: 2): set text(11.8pt)
  if doc.language == "ko" {
    // By default, Typst breaks a Korean word between any two syllables.
    show regex("\S*\p{Hangul}\S*"): word => if word.text.clusters().len() < 12 { box(word) } else {
      show regex("\p{Hangul}{2,8}"): box
      word
    }
    body
  } else if doc.language == "ja" {
    // Prevent line breaks inside a term, and between a number and its counter word.
    set text(cjk-latin-spacing: none)
    show regex("統計的に有意|[0-9.]+%信頼区間|[0-9][0-9,.]*(種類|クラス|[件例名枚個回行通本台人つ%])|[\p{Han}]{2,6}|[\p{Katakana}ー]{2,10}"): box
    body
  } else { body }
}
