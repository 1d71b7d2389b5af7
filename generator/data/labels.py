"""Reserved labels, which a report replaces with translated text."""

# The class or group of the samples whose cell is empty.
EMPTY_LABEL = "(empty)"
# The matrix column of the predictions that are not among the classes.
INVALID_LABEL = "(no valid answer)"
# The union of the groups that are below `--min-group-size`.
MERGED_GROUP_LABEL = "(small groups)"
# The background of an entity task.
NO_ENTITY_LABEL = "(no entity)"
