"""Assembly: turns the rows of tables with known schemas into a validated `Study`.

`pipeline.assemble_study` lists the stages in order.
"""
