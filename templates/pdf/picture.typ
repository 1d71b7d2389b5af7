// An SVG at its natural size, for a format that needs a raster image.
#set page(width: auto, height: auto, margin: 0pt, fill: white)
#set text(font: "Source Sans 3")
#image(bytes(json(bytes(sys.inputs.document)).svg), format: "svg")
