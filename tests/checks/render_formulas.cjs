// Reads a JSON array of TeX formulas from standard input, and prints a JSON array of those that fail.
// MathJax is GitHub's renderer, and KaTeX is Hugging Face's.

const { readFileSync } = require("node:fs");
const katex = require("katex");
const MathJax = require("mathjax");

async function listErrors(formulas) {
  await MathJax.init({
    loader: { load: ["input/tex"] },
    // Without `textmacros`, a command inside \text is printed literally, as it is on GitHub.
    tex: { packages: ["base", "ams"], formatError: (_, error) => { throw new Error(error.message); } },
  });
  const errors = [];
  for (const formula of formulas) {
    try {
      const mathml = await MathJax.tex2mmlPromise(formula, { display: true });
      if (/<mtext[^>]*>[^<]*[\\{}~]/.test(mathml)) throw new Error("TeX syntax is printed as text.");
      katex.renderToString(formula, { displayMode: true, strict: "ignore" });
    } catch (error) {
      errors.push(`${formula}: ${error.message}`);
    }
  }
  return errors;
}

listErrors(JSON.parse(readFileSync(0, "utf8"))).then((errors) => console.log(JSON.stringify(errors)));
