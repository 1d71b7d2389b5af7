"""The sections of a report, and the tables and figures that they share. `registry` lists the sections."""
