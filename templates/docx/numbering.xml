{# The numbering of headings and lists. Each list has a separate definition, so that it restarts its count. #}
<w:numbering {{ namespaces }}>
<w:abstractNum w:abstractNumId="{{ numbering.headings_id }}">
<w:lvl w:ilvl="0"><w:start w:val="1"/><w:numFmt w:val="decimal"/>{% if is_built_in %}<w:pStyle w:val="{{ styles.get_id('heading %d' % body.first_heading_level) }}"/>{% endif %}<w:lvlText w:val="{% if document.chapter %}{{ document.chapter }}.{% endif %}%1"/><w:pPr><w:ind w:left="{{ 640 if document.chapter else 480 }}" w:hanging="{{ 640 if document.chapter else 480 }}"/></w:pPr></w:lvl>
</w:abstractNum>
{% for numbering_id, start in numbering.list_starts.items() %}
<w:abstractNum w:abstractNumId="{{ numbering_id }}">
{% for level in range(9) %}
<w:lvl w:ilvl="{{ level }}"><w:start w:val="{{ start or 0 }}"/><w:numFmt w:val="{{ 'bullet' if start is none else 'decimal' }}"/><w:lvlText w:val="{{ '•' if start is none else '%' ~ (level + 1) ~ '.' }}"/><w:pPr><w:ind w:left="{{ 360 * (level + 1) }}" w:hanging="360"/></w:pPr></w:lvl>
{% endfor %}
</w:abstractNum>
{% endfor %}
{% for numbering_id in [numbering.headings_id] + numbering.list_starts | list %}
<w:num w:numId="{{ numbering_id }}"><w:abstractNumId w:val="{{ numbering_id }}"/></w:num>
{% endfor %}
</w:numbering>
