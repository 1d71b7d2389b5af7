"""The subsections on entity errors, and on entity-level against token-level results."""

from dataclasses import replace

from ....analysis.tokens import EntityMatch, TokenAnalysis
from ....i18n.prose import Block
from ....metrics import per_class
from ...blocks import build_paragraph, build_section
from ...context import ReportContext
from ...derivations import build_derivation
from ...introductions import introduce_node
from ...tables import build_number_table, build_outcome_headings


def build_token_section(context: ReportContext) -> list[Block]:
    """Return the kinds of entity errors, and the F1 of entities and of tokens. Empty without token tags."""
    translator, token_analysis = context.translator, context.model.token_analysis
    if token_analysis is None:
        return []
    metrics_by_key = {"tokens.entities": token_analysis.entities, "tokens.tokens": token_analysis.tokens}
    head = ["", *build_outcome_headings(list(token_analysis.entities.counts))]
    rows = [
        context.numbers.build_row(translator.translate_to_string(key), *metrics.counts.values())
        for key, metrics in metrics_by_key.items()
    ]
    caption, note = translator.translate("tokens.caption"), translator.translate("tokens.caption_note")
    table = build_number_table(context, head, rows, caption, name="tokens", notes=[note])
    blocks: list[Block] = [
        build_paragraph(translator, "tokens.intro"),
        *introduce_node(context, table, "cite.tokens"),
    ]
    for key, metrics in metrics_by_key.items():
        derivation = build_derivation(context, per_class.F1, metrics.scope)
        blocks.append(replace(derivation, subject=translator.translate(f"{key}_f1")))
    blocks.append(
        build_paragraph(
            translator, "tokens.accuracy", right=token_analysis.correct_count, n=token_analysis.token_count
        )
    )
    return [
        _build_entity_error_section(context, token_analysis),
        build_section(context, "tokens", "tokens.title", blocks),
    ]


def _build_entity_error_section(context: ReportContext, analysis: TokenAnalysis) -> Block:
    """Return the subsection that counts the actual and the predicted entities by their kind of match."""
    translate = context.translator.translate_to_string
    sides = (analysis.actual_matches, analysis.predicted_matches)
    head = [translate(f"entity_errors.{key}") for key in ("match", "actual", "predicted")]
    rows = [
        context.numbers.build_row(translate(f"entity_errors.{match}"), *(side[match] for side in sides))
        for match in EntityMatch
    ]
    total_row = context.numbers.build_row(
        translate("entity_errors.total"), *(sum(side.values()) for side in sides)
    )
    caption = context.translator.translate("entity_errors.caption")
    note = context.translator.translate("entity_errors.caption_note")
    table = build_number_table(context, head, rows, caption, [total_row], name="entity-errors", notes=[note])
    blocks: list[Block] = [
        build_paragraph(context.translator, "entity_errors.intro"),
        *introduce_node(context, table, "cite.entity_errors"),
    ]
    return build_section(context, "entity-errors", "entity_errors.title", blocks)
