{# One macro for each node type. Word rejects a file whose properties are not in ECMA-376's order. #}

{% set OUTCOMES = ("tp", "fp", "fn", "tn") %}
{% set CHARACTER_STYLES = {"strong": "Strong", "emph": "Emphasis", "code": "Inline Code", "muted": "Muted", "gloss": "Muted", "tp": "TP", "fp": "FP", "fn": "FN", "tn": "TN"} %}
{% set PARAGRAPH_STYLES = {"aside": "Aside", "code": "Code", "quote": "Quote", "count": "Count"} %}
{% set SMALL_FONT_SIZE = 0.81 * font_size %}
{% set MAX_HEADING_LEVEL = 9 %}
{% set MAX_LIST_DEPTH = 9 %}
{% set MAX_UNBROKEN_ROW_COUNT = 8 %}

{# Text #}

{# `font_size` is in points, and `colour_name` is a key of `colours`. #}
{% macro render_run(text, style="", font_size=0, is_bold=False, colour_name="") %}
<w:r>{% if style or font_size or is_bold or colour_name %}<w:rPr>
{%- if style %}<w:rStyle w:val="{{ styles.get_id(style) }}"/>{% endif %}
{%- if is_bold %}<w:b/>{% endif %}
{%- if colour_name %}<w:color w:val="{{ colours[colour_name] }}"/>{% endif %}
{%- if font_size %}<w:sz w:val="{{ (2 * font_size) | int }}"/>{% endif %}</w:rPr>{% endif %}
{%- for line in text.split("\n") %}{% if not loop.first %}<w:br/>{% endif %}<w:t xml:space="preserve">{{ line }}</w:t>{% endfor %}</w:r>
{% endmacro %}

{% macro render_field_character(type) %}<w:r><w:fldChar w:fldCharType="{{ type }}"/></w:r>{% endmacro %}
{% macro open_field(instruction) %}{{ render_field_character("begin") }}<w:r><w:instrText xml:space="preserve"> {{ instruction }} </w:instrText></w:r>{{ render_field_character("separate") }}{% endmacro %}
{% macro close_field() %}{{ render_field_character("end") }}{% endmacro %}
{% macro render_field(instruction, cached_result, style="") %}{{ open_field(instruction) }}{{ render_run(cached_result, style) }}{{ close_field() }}{% endmacro %}

{% macro render_image(image, alt) %}
{% set extent %}cx="{{ image.width }}" cy="{{ image.height }}"{% endset %}
<w:r><w:drawing><wp:inline><wp:extent {{ extent }}/><wp:docPr id="{{ image.id }}" name="{{ image.id }}" descr="{{ alt }}"/>
<a:graphic><a:graphicData uri="http://schemas.openxmlformats.org/drawingml/2006/picture"><pic:pic>
<pic:nvPicPr><pic:cNvPr id="{{ image.id }}" name="{{ image.id }}"/><pic:cNvPicPr/></pic:nvPicPr>
<pic:blipFill><a:blip r:embed="{{ image.relationship_id }}"/><a:stretch><a:fillRect/></a:stretch></pic:blipFill>
<pic:spPr><a:xfrm><a:off x="0" y="0"/><a:ext {{ extent }}/></a:xfrm><a:prstGeom prst="rect"/></pic:spPr>
</pic:pic></a:graphicData></a:graphic></wp:inline></w:drawing></w:r>
{% endmacro %}

{% macro render_text(text, font_size=0, is_bold=False, colour_name="") %}
{% for span in text | merge_spans %}
{% if span.style == "picture" %}{{ render_image(body.embed_image(span.link), span.text) }}
{% elif span.style == "see" %}
{% set target = body.find_section(span.link) %}
{% if target and not body.is_in_chapter %}{{ render_run("→\u00a0", "Muted") }}{{ render_field("REF %s \\h \\* MERGEFORMAT" % body.get_bookmark_name(target), target.title | to_plain_text, "Muted") }}{% endif %}
{% elif span.style == "ref" %}
{% set target = body.get_referenced_node(span.link) %}
{{ render_field("REF %s \\h \\* MERGEFORMAT" % body.get_bookmark_name(target), body.find_label(target).text) }}
{% elif span.link and not span.link.startswith("#") %}<w:hyperlink r:id="{{ body.add_hyperlink(span.link) }}">{{ render_run(span.text, "Hyperlink", font_size) }}</w:hyperlink>
{% elif span.style == "gloss" %}{{ render_run("\n" ~ span.text, "Muted", SMALL_FONT_SIZE) }}
{% else %}{{ render_run(span.text, CHARACTER_STYLES.get(span.style), font_size, is_bold and span.style != "strong", colour_name) }}
{% endif %}
{% endfor %}
{% endmacro %}

{# The caller closes the paragraph. A `numbering_id` of 0 removes the numbering that the style has. #}
{% macro open_paragraph(style, keep_with_next=False, numbering_id=none, indent_level=0, alignment="") %}
<w:p><w:pPr><w:pStyle w:val="{{ styles.get_id(style) }}"/>
{%- if keep_with_next %}<w:keepNext/>{% endif %}
{%- if numbering_id is not none %}<w:numPr><w:ilvl w:val="{{ indent_level }}"/><w:numId w:val="{{ numbering_id }}"/></w:numPr>{% elif indent_level %}<w:ind w:left="{{ 360 * indent_level }}"/>{% endif %}
{%- if alignment %}<w:jc w:val="{{ alignment }}"/>{% endif %}</w:pPr>
{% endmacro %}

{% macro wrap_in_bookmark(node) %}
<w:bookmarkStart w:id="{{ body.get_bookmark_id(node) }}" w:name="{{ body.get_bookmark_name(node) }}"/>{{ caller() }}<w:bookmarkEnd w:id="{{ body.get_bookmark_id(node) }}"/>
{% endmacro %}

{# Tables and figures #}

{% macro render_label(node, style="") %}
{% set label = body.find_label(node) %}
{% call wrap_in_bookmark(node) %}{{ render_run(label.format.prefix, style) }}
{% if label.format.chapter_field %}{{ render_field(label.format.chapter_field, label.format.chapter, style) }}{{ render_run(label.format.separator, style) }}
{% elif label.format.chapter %}{{ render_run(label.format.chapter ~ label.format.separator, style) }}
{% endif %}
{{ render_field(label.instruction, label.number | string, style) }}{% if label.format.suffix %}{{ render_run(label.format.suffix, style) }}{% endif %}{% endcall %}
{% endmacro %}

{# A base document's own caption style decides whether the label is bold. #}
{% macro render_caption(node, keep_with_next) %}
{% if node.caption %}
{{ open_paragraph("caption", keep_with_next) }}
{% if node.number %}{{ render_label(node, "" if styles.has_style("caption") else "Strong") }}{{ render_run(body.find_label(node).format.gap) }}{% endif %}
{{ render_text(node.caption) }}</w:p>
{% endif %}
{% endmacro %}

{% macro render_notes(node) %}
{% if node.notes %}{{ open_paragraph("Table Note") }}{{ render_text(node.notes) }}</w:p>{% endif %}
{% endmacro %}

{# A percentage width is in fiftieths of a percent. #}
{% macro open_table(style, column_widths, is_centred=False) %}
<w:tbl><w:tblPr><w:tblStyle w:val="{{ styles.get_id(style) }}"/><w:tblW w:w="{{ (5000 * column_widths | sum / text_width) | round | int }}" w:type="pct"/>
{%- if is_centred %}<w:jc w:val="center"/>{% endif %}<w:tblLayout w:type="fixed"/><w:tblLook w:val="0620"/></w:tblPr>
<w:tblGrid>{% for width in column_widths %}<w:gridCol w:w="{{ width }}"/>{% endfor %}</w:tblGrid>
{% endmacro %}

{# Word would merge two tables that have no paragraph between them. #}
{% macro close_table(keep_with_next=False) %}</w:tbl>{{ open_paragraph("Table End", keep_with_next) }}</w:p>{% endmacro %}

{% macro render_table(node) %}
{% set layout = body.compute_table_layout(node) %}
{% set is_matrix = node.kind == "matrix" %}
{% set rows = node.head + node.rows + node.foot | list %}
{% set is_unbroken = is_matrix or rows | length <= MAX_UNBROKEN_ROW_COUNT %}
{# A class's 2 × 2 matrix stays on the page of the count paragraphs that follow it. #}
{% set is_class_matrix = is_matrix and node.rows[0][-1].role[:2] in OUTCOMES %}
{{ render_caption(node, True) }}
{{ open_table("Matrix Table" if is_matrix else "Report Table", layout.column_widths, is_centred=is_matrix) }}
{% for row in rows %}
{% set is_header = loop.index <= node.head | length %}
{% set is_form_row = node.kind == "form" and not is_header %}
{% set keep_with_next = is_header or is_class_matrix or (node.notes if loop.last else is_unbroken) %}
{% set has_top_border = is_form_row or (node.foot and row is sameas node.foot[0]) %}
{% if is_header %}
{% set vertical_alignment = "bottom" %}
{% elif is_matrix %}
{% set vertical_alignment = "center" %}
{% else %}
{% set vertical_alignment = "top" %}
{% endif %}
<w:tr><w:trPr><w:cantSplit/>{% if is_form_row %}<w:trHeight w:val="680"/>{% endif %}{% if is_header %}<w:tblHeader/>{% endif %}</w:trPr>
{% for cell in row %}
{% set fill, colour_name = body.choose_cell_colours(cell) %}
{% set is_bold = cell.role in ("tp", "fp", "fn", "axis") or (is_header and not is_matrix) %}
{% if is_matrix %}
{% set alignment = "right" if loop.first else "center" %}
{% elif loop.first or cell.role == "words" or node.kind in ("text", "form") %}
{% set alignment = "" %}
{% else %}
{% set alignment = "right" %}
{% endif %}
<w:tc><w:tcPr>
{%- if cell.span > 1 %}<w:gridSpan w:val="{{ cell.span }}"/>{% endif %}
{%- if has_top_border %}<w:tcBorders><w:top w:val="single" w:sz="4" w:space="0" w:color="{{ colours.ink }}"/></w:tcBorders>{% endif %}
{%- if fill %}<w:shd w:val="clear" w:color="auto" w:fill="{{ fill }}"/>{% endif %}
<w:vAlign w:val="{{ vertical_alignment }}"/></w:tcPr>
{{ open_paragraph("Table Text", keep_with_next, alignment=alignment) }}{{ render_text(cell.text, layout.font_size, is_bold, colour_name) }}
{%- if cell.pad %}{{ render_run("\u2007" * cell.pad, font_size=layout.font_size) }}{% endif %}
{%- if cell.note %}{{ render_run(("\u00a0" if layout.is_dense else "\n") ~ cell.note, font_size=0.82 * layout.font_size, colour_name=colour_name or "muted") }}{% endif %}</w:p></w:tc>
{% endfor %}
</w:tr>
{% endfor %}
{% if node.notes %}</w:tbl>{{ render_notes(node) }}{% else %}{{ close_table(keep_with_next=is_class_matrix) }}{% endif %}
{% endmacro %}

{% macro render_headlines(node) %}
{% set column_count = node.items | length %}
{{ open_table("Report Table", [text_width // column_count] * column_count) }}
<w:tr><w:trPr><w:cantSplit/><w:tblHeader/></w:trPr>
{% for headline in node.items %}<w:tc><w:tcPr><w:vAlign w:val="bottom"/></w:tcPr>{{ open_paragraph("Table Text", keep_with_next=True) }}{{ render_text(headline.name, is_bold=True) }}</w:p></w:tc>{% endfor %}
</w:tr>
<w:tr><w:trPr><w:cantSplit/></w:trPr>
{% for headline in node.items %}
<w:tc>{{ open_paragraph("Table Text") }}{{ render_run(headline.value, "Headline Number") }}</w:p>
{% if headline.interval %}{{ open_paragraph("Table Text") }}{{ render_run(headline.interval, "Muted", SMALL_FONT_SIZE) }}</w:p>{% endif %}
{{ open_paragraph("Table Text") }}{{ render_text(headline.explanation, SMALL_FONT_SIZE) }}</w:p></w:tc>
{% endfor %}
</w:tr>
{{ close_table() }}
{% endmacro %}

{% macro render_figure(node) %}
{{ open_paragraph("Figure") }}{{ render_image(body.embed_figure(node), node.alt) }}</w:p>{{ render_caption(node, node.notes) }}{{ render_notes(node) }}
{% endmacro %}

{# Structure. `level` is the level of the next heading, and `list_depth` is the number of enclosing lists. #}

{% macro render_equations(node, keep_last_with_next) %}
{% for equation in body.render_equations(node) %}
{{ open_paragraph("Working", keep_with_next=not loop.last or keep_last_with_next) }}<m:oMathPara><m:oMathParaPr><m:jc m:val="left"/></m:oMathParaPr>{{ equation }}</m:oMathPara></w:p>
{% endfor %}
{% endmacro %}

{# An equation that shares its paragraph with a number would be set inline, so each has a cell of a table. #}
{% macro render_numbered_equations(node, keep_with_next) %}
{{ open_table("Equation Table", body.equation_column_widths) }}
<w:tr><w:trPr><w:cantSplit/></w:trPr>
<w:tc>{{ render_equations(node, keep_with_next) }}</w:tc>
<w:tc><w:tcPr><w:vAlign w:val="center"/></w:tcPr>{{ open_paragraph("Working", keep_with_next, alignment="right") }}{{ render_label(node) }}</w:p></w:tc>
</w:tr>
{% if node.outcome or node.interpretation %}</w:tbl>{% else %}{{ close_table(keep_with_next) }}{% endif %}
{% endmacro %}

{% macro render_derivation(node) %}
{# The derivation of a symbol stays on the page of the metric that uses it. #}
{% set is_symbol = node.subject is not sequence %}
{% set keep_with_next = node.outcome or node.interpretation or is_symbol %}
{{ render_numbered_equations(node, keep_with_next) if body.find_label(node) else render_equations(node, keep_with_next) }}
{% if node.outcome %}{{ open_paragraph("Working" if node.interpretation else "Working Text", keep_with_next=node.interpretation) }}{{ render_text(node.outcome) }}</w:p>{% endif %}
{% if node.interpretation %}{{ open_paragraph("Working Text") }}{{ render_text(node.interpretation) }}</w:p>{% endif %}
{% endmacro %}

{% macro render_paragraph(node, level, keep_with_next, list_depth, numbering_id) %}
{% if node.style == "subheading" %}
{% set style = "heading %d" % ([[level, 3] | max, MAX_HEADING_LEVEL] | min) %}
{% else %}
{% set style = PARAGRAPH_STYLES.get(node.style, "List Paragraph" if list_depth else "Normal") %}
{% endif %}
{# Numbering levels count from 0. #}
{% set indent_level = list_depth if numbering_id is none else list_depth - 1 %}
{# A justified paragraph would stretch the line before a break. #}
{% set alignment = "left" if node.text | merge_spans | selectattr("style", "eq", "gloss") | list else "" %}
{{ open_paragraph(style, keep_with_next, numbering_id, indent_level, alignment) }}{{ render_text(node.text | pad_muted_spans if node.style == "entry" else node.text) }}</w:p>
{% endmacro %}

{% macro render_list(node, level, list_depth) %}
{% if node.style == "references" %}
{% for item in node.items %}{{ open_paragraph("Bibliography") }}{{ render_text(item[0].text) }}</w:p>{% endfor %}
{% else %}
{% set numbering_id = numbering.add_list(node.start if node.style == "numbered" else none) %}
{% for item in node.items %}{{ render_blocks(item, level, [list_depth + 1, MAX_LIST_DEPTH] | min, numbering_id) }}{% endfor %}
{% endif %}
{% endmacro %}

{% macro render_section(node, level, list_depth) %}
{% if node.title %}
{% set is_top_level = level == body.first_heading_level %}
{% set is_unnumbered = is_top_level and not node.number[:1].isdecimal() %}
{% set typed_number = body.format_heading_number(node) if is_top_level else "" %}
{{ open_paragraph("heading %d" % ([level, MAX_HEADING_LEVEL] | min), numbering_id=0 if is_unnumbered else none) }}{% if typed_number %}{{ render_run(typed_number) }}{% endif %}{% call wrap_in_bookmark(node) %}{{ render_text(node.title | pad_muted_spans) }}{% endcall %}</w:p>
{{ render_blocks(node.blocks, level + 1) }}
{% else %}
{{ render_blocks(node.blocks, level, list_depth) }}
{% endif %}
{% endmacro %}

{# In a list item, the first node has the marker of the list `numbering_id`. #}
{% macro render_blocks(nodes, level, list_depth=0, numbering_id=none) %}
{% for node in nodes %}
{% set name = node | node_name %}
{% if name == "paragraph" %}
{% set keep_with_next = not loop.last and (node.style == "count" or loop.nextitem is node("working") or loop.nextitem is node("table")) %}
{{ render_paragraph(node, level, keep_with_next, list_depth, numbering_id if loop.first else none) }}
{% elif name == "working" %}{{ render_derivation(node) }}
{% elif name == "table" %}{{ render_table(node) }}
{% elif name == "headlines" %}{{ render_headlines(node) }}
{% elif name == "figure" %}{{ render_figure(node) }}
{% elif name == "bullets" %}{{ render_list(node, level, list_depth) }}
{% elif name == "section" %}{{ render_section(node, level, list_depth) }}
{% elif name in ("fold", "group") %}{{ render_blocks(node.blocks, level, list_depth) }}
{% else %}{{ reject_node(node) }}
{% endif %}
{% endfor %}
{% endmacro %}

{# The entries have no page numbers. Word adds them when the field is updated. #}
{% macro render_table_of_contents() %}
{% set entries = body.list_contents_entries() %}
{{ open_paragraph("TOC Heading") }}{{ render_run(translate("page.contents")) }}</w:p>
{% for level, section in entries %}
{{ open_paragraph("toc %d" % level) }}{% if loop.first %}{{ open_field('TOC \\o "1-%d" \\h \\z' % (entries | map("first") | max)) }}{% endif %}
<w:hyperlink w:anchor="{{ body.get_bookmark_name(section) }}">{% if is_built_in and section.number.isdecimal() %}{{ render_run(section.number) }}<w:r><w:tab/></w:r>{% endif %}{{ render_run(section.title | to_plain_text) }}</w:hyperlink>
{% if loop.last %}{{ close_field() }}{% endif %}</w:p>
{% endfor %}
{% endmacro %}

<w:body {{ namespaces }}>
{% if not body.is_in_chapter %}
{% if document.logo %}{{ open_paragraph("Table Text") }}{{ render_image(body.embed_image(document.logo, max_height=26), "logo") }}</w:p>{% endif %}
{{ open_paragraph("Title") }}{{ render_run(document.title) }}</w:p>
{% if document.byline %}{{ open_paragraph("Subtitle") }}{{ render_run(document.byline) }}</w:p>{% endif %}
{{ open_paragraph("Aside") }}{{ render_run(document.facts_line) }}</w:p>
{% endif %}
{% if document.caveats %}{{ open_paragraph("Aside") }}{{ render_run(document.caveats) }}</w:p>{% endif %}
{{ render_blocks(document.blocks[:1], body.first_heading_level) }}
{% if document.blocks | length > 4 and not is_chapter %}{{ render_table_of_contents() }}{% endif %}
{{ render_blocks(document.blocks[1:], body.first_heading_level) }}
</w:body>
