<w:p {{ namespaces }}><w:pPr><w:pStyle w:val="{{ styles.get_id('footer') }}"/></w:pPr><w:fldSimple w:instr=" PAGE "><w:r><w:t>1</w:t></w:r></w:fldSimple></w:p>
