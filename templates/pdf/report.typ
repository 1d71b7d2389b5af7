// The full report.
#import "blocks.typ": *
#show: apply-styles

#let running-header = context if here().page() > 1 {
  // The last of these is the section that the page starts with.
  let started-headings = query(heading.where(level: 1)).filter(section-heading => {
    let (page, y, ..) = section-heading.location().position()
    page < here().page() or (page == here().page() and y < 35mm)
  })
  set text(8.3pt, colours.muted)
  grid(columns: (1fr, auto), column-gutter: 1.5em, align: bottom, doc.title, if started-headings != () { started-headings.last().body })
}
#set page(header: running-header, footer: context align(center, text(8.8pt, colours.muted, counter(page).display())))

#if doc.chapter == none { title-block } else { caveats }
#render-blocks(doc.blocks.slice(0, 1), 1)

#if doc.has_contents { block(above: 2em, below: 2em, {
  show outline.entry: set block(above: 0.7em)
  show outline.entry.where(level: 2): set block(above: 0.5em)
  show outline.entry.where(level: 2): set text(0.88em)
  set outline.entry(fill: line(length: 100%, stroke: (paint: colours.muted, thickness: 0.5pt, dash: (0.5pt, 4pt))))
  heading(level: 1, outlined: false, text(11.8pt, doc.contents))
  outline(title: none, indent: 1.4em)
}) }
#render-blocks(doc.blocks.slice(1), 1, ends-document: true)
