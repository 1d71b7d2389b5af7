{# The styles that a report uses. A style that a project's report.docx already defines is left unchanged. #}
{% macro define_style(name, kind="paragraph", base="Normal", next_style="", is_custom=False) %}
{% if not styles.has_style(name) %}
<w:style w:type="{{ kind }}"{% if not base and kind != "character" %} w:default="1"{% endif %}{% if is_custom %} w:customStyle="1"{% endif %} w:styleId="{{ styles.get_id(name) }}">
<w:name w:val="{{ name }}"/>
{% if base %}<w:basedOn w:val="{{ styles.get_id(base) }}"/>{% endif %}
{% if next_style %}<w:next w:val="{{ styles.get_id(next_style) }}"/>{% endif %}
<w:qFormat/>
{{ caller() }}
</w:style>
{% endif %}
{% endmacro %}
{% macro render_colour(name) %}<w:color w:val="{{ colours[name] }}"/>{% endmacro %}
{% macro render_border(side, width, colour_name="ink") %}<w:{{ side }} w:val="single" w:sz="{{ width }}" w:space="0" w:color="{{ colours[colour_name] }}"/>{% endmacro %}
<w:styles {{ namespaces }}>
{% if is_built_in %}
<w:docDefaults>
<w:rPrDefault><w:rPr><w:rFonts w:ascii="Calibri" w:hAnsi="Calibri" w:cs="Calibri"/><w:sz w:val="21"/></w:rPr></w:rPrDefault>
<w:pPrDefault><w:pPr><w:spacing w:after="120" w:line="259" w:lineRule="auto"/></w:pPr></w:pPrDefault>
</w:docDefaults>
{% endif %}
{% call define_style("Normal", base="") %}{% endcall %}
{% call define_style("Title", next_style="Normal") %}<w:pPr><w:keepNext/><w:spacing w:after="120"/></w:pPr><w:rPr><w:b/><w:sz w:val="42"/></w:rPr>{% endcall %}
{% call define_style("Subtitle", next_style="Normal") %}<w:rPr>{{ render_colour("muted") }}</w:rPr>{% endcall %}
{# Font sizes are in half points. Those that a base document lacks follow the size of its body text. #}
{% set body_size = (2 * font_size) | int %}
{% set small_size = (0.86 * body_size) | int %}
{% for size in (([30, 25, 22] if is_built_in or not is_chapter else []) + [body_size] * 9)[:9] %}
{% set level = loop.index0 %}
{% call define_style("heading %d" % loop.index, next_style="Normal") %}
<w:pPr><w:keepNext/><w:keepLines/>
{% if is_built_in and loop.index == body.first_heading_level %}<w:numPr><w:numId w:val="{{ numbering.headings_id }}"/></w:numPr>{% endif %}
<w:spacing w:before="{{ 360 if not level else 260 }}" w:after="100"/>{% if not is_built_in %}<w:ind w:firstLine="0"/><w:jc w:val="left"/>{% endif %}<w:outlineLvl w:val="{{ level }}"/></w:pPr>
<w:rPr><w:b/>{% if level < 2 %}{{ render_colour("accent") }}{% endif %}<w:sz w:val="{{ size }}"/></w:rPr>
{% endcall %}
{% endfor %}
{% call define_style("TOC Heading", next_style="Normal") %}<w:pPr><w:keepNext/><w:spacing w:before="300" w:after="80"/></w:pPr><w:rPr><w:b/><w:sz w:val="25"/></w:rPr>{% endcall %}
{% for level in (1, 2) %}
{% call define_style("toc %d" % level, next_style="Normal") %}
<w:pPr><w:tabs><w:tab w:val="left" w:pos="400"/><w:tab w:val="right" w:leader="dot" w:pos="{{ text_width }}"/></w:tabs><w:spacing w:after="20"/><w:ind w:left="{{ 400 * (level - 1) }}"/></w:pPr>
{% endcall %}
{% endfor %}
{% call define_style("caption", next_style="Normal") %}<w:pPr><w:keepLines/><w:spacing w:before="120" w:after="100" w:line="240" w:lineRule="auto"/><w:ind w:firstLine="0"/>{% if body.is_in_chapter %}<w:jc w:val="center"/>{% endif %}</w:pPr><w:rPr><w:sz w:val="{{ body_size - 2 }}"/></w:rPr>{% endcall %}
{% call define_style("List Paragraph") %}<w:pPr><w:spacing w:after="60"/></w:pPr>{% endcall %}
{% call define_style("Quote") %}<w:pPr><w:pBdr><w:left w:val="single" w:sz="18" w:space="8" w:color="{{ colours.rule }}"/></w:pBdr><w:ind w:left="240"/></w:pPr>{% endcall %}
{% call define_style("Bibliography") %}<w:pPr><w:spacing w:after="40"/><w:ind w:left="360" w:hanging="360"/></w:pPr><w:rPr><w:sz w:val="{{ body_size - 2 }}"/></w:rPr>{% endcall %}
{% call define_style("footer") %}<w:pPr><w:jc w:val="center"/></w:pPr><w:rPr>{{ render_colour("muted") }}<w:sz w:val="18"/></w:rPr>{% endcall %}
{% call define_style("Aside", is_custom=True) %}<w:rPr>{{ render_colour("muted") }}</w:rPr>{% endcall %}
{% call define_style("Code", is_custom=True) %}<w:pPr><w:shd w:val="clear" w:color="auto" w:fill="{{ colours.wash }}"/><w:ind w:firstLine="0"/><w:jc w:val="left"/></w:pPr><w:rPr><w:rFonts w:ascii="Consolas" w:hAnsi="Consolas"/><w:sz w:val="18"/></w:rPr>{% endcall %}
{% call define_style("Figure", is_custom=True) %}<w:pPr><w:keepNext/><w:spacing w:before="120" w:after="0" w:line="240" w:lineRule="auto"/><w:ind w:firstLine="0"/><w:jc w:val="center"/></w:pPr>{% endcall %}
{% call define_style("Count", is_custom=True) %}<w:pPr><w:keepLines/><w:spacing w:after="40"/><w:ind w:firstLine="0"/><w:jc w:val="left"/></w:pPr>{% endcall %}
{% call define_style("Working", is_custom=True) %}<w:pPr><w:keepLines/><w:spacing w:before="100" w:after="60" w:line="240" w:lineRule="auto"/><w:ind w:firstLine="0"/></w:pPr>{% endcall %}
{% call define_style("Working Text", is_custom=True) %}<w:pPr><w:keepLines/><w:spacing w:after="140"/><w:ind w:firstLine="0"/></w:pPr>{% endcall %}
{% call define_style("Table Text", is_custom=True) %}<w:pPr><w:spacing w:before="0" w:after="0" w:line="240" w:lineRule="auto"/><w:ind w:firstLine="0"/><w:jc w:val="left"/></w:pPr><w:rPr><w:sz w:val="{{ (0.905 * body_size) | int }}"/></w:rPr>{% endcall %}
{% call define_style("Table Note", is_custom=True) %}<w:pPr><w:keepLines/><w:spacing w:before="60" w:after="200" w:line="240" w:lineRule="auto"/><w:ind w:firstLine="0"/></w:pPr><w:rPr>{{ render_colour("muted") }}<w:sz w:val="{{ small_size }}"/></w:rPr>{% endcall %}
{% call define_style("Table End", is_custom=True) %}<w:pPr><w:spacing w:before="0" w:after="0" w:line="160" w:lineRule="exact"/></w:pPr>{% endcall %}
{% call define_style("Strong", "character", "") %}<w:rPr><w:b/></w:rPr>{% endcall %}
{% call define_style("Emphasis", "character", "") %}<w:rPr><w:i/></w:rPr>{% endcall %}
{% call define_style("Hyperlink", "character", "") %}<w:rPr>{{ render_colour("accent") }}<w:u w:val="single"/></w:rPr>{% endcall %}
{% call define_style("Inline Code", "character", "", is_custom=True) %}<w:rPr><w:rFonts w:ascii="Consolas" w:hAnsi="Consolas"/></w:rPr>{% endcall %}
{% call define_style("Muted", "character", "", is_custom=True) %}<w:rPr>{{ render_colour("muted") }}</w:rPr>{% endcall %}
{% call define_style("Headline Number", "character", "", is_custom=True) %}<w:rPr><w:b/>{{ render_colour("accent") }}<w:sz w:val="{{ body_size if body.is_in_chapter else 38 }}"/></w:rPr>{% endcall %}
{% for outcome in ("tp", "fp", "fn", "tn") %}
{% call define_style(outcome | upper, "character", "", is_custom=True) %}<w:rPr>{{ render_colour(outcome) }}</w:rPr>{% endcall %}
{% endfor %}
{% call define_style("Normal Table", "table", "") %}
<w:tblPr><w:tblInd w:w="0" w:type="dxa"/><w:tblCellMar><w:left w:w="108" w:type="dxa"/><w:right w:w="108" w:type="dxa"/></w:tblCellMar></w:tblPr>
{% endcall %}
{% macro render_cell_margins(horizontal_margin) %}
<w:tblCellMar><w:top w:w="30" w:type="dxa"/><w:left w:w="{{ horizontal_margin }}" w:type="dxa"/><w:bottom w:w="30" w:type="dxa"/><w:right w:w="{{ horizontal_margin }}" w:type="dxa"/></w:tblCellMar>
{% endmacro %}
{% call define_style("Report Table", "table", "Normal Table", is_custom=True) %}
<w:tblPr><w:tblBorders>{{ render_border("top", 8) }}{{ render_border("bottom", 8) }}</w:tblBorders>{{ render_cell_margins(60) }}</w:tblPr>
<w:tblStylePr w:type="firstRow"><w:tcPr><w:tcBorders>{{ render_border("bottom", 4) }}</w:tcBorders></w:tcPr></w:tblStylePr>
{% endcall %}
{% call define_style("Matrix Table", "table", "Normal Table", is_custom=True) %}
<w:tblPr><w:tblBorders>{{ render_border("insideH", 8, "paper") }}{{ render_border("insideV", 8, "paper") }}</w:tblBorders>{{ render_cell_margins(30) }}</w:tblPr>
{% endcall %}
{% call define_style("Equation Table", "table", "Normal Table", is_custom=True) %}
<w:tblPr>{{ render_cell_margins(0) }}</w:tblPr>
{% endcall %}
</w:styles>
