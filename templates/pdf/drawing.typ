// `unit` is the length on the page of one point of the figure.
#let render-svg(figure, unit, alt: none) = image(bytes(figure.svg), format: "svg", width: figure.width * unit, alt: alt)
