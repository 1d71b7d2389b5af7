// One figure for a paper: one column wide, or two if its text would be too small in one.
#import "drawing.typ": render-svg
#let figure = json(bytes(sys.inputs.document))
#set page(width: figure.page_width * 1mm, height: auto, margin: figure.margin * 1mm, fill: white)
#set text(font: "Source Sans 3")
#let max-unit = figure.max_scale * 1pt
#layout(area => align(center, render-svg(figure, calc.min(area.width / calc.ceil(figure.width), max-unit))))
