// A saved page's search, by the rule of text/matching.py. export.py has folded the texts, and gives the letters.

/** A test of whether a folded text has every word of the query. `letters` says what folding does to each. */
export function matcher(query, letters) {
  const folded = [...query].map((letter) => letters[letter] ?? letter).join("");
  const patterns = folded
    .replaceAll("'", "")
    .split(" ")
    .filter(Boolean)
    .map((word) => {
      const spelt = [...word].map((letter) => `\\u{${letter.codePointAt(0).toString(16)}}`).join("'?");
      return new RegExp(/^[a-z]/.test(word) ? `(?<![a-z])${spelt}` : spelt, "u");
    });
  return (text) => patterns.length > 0 && patterns.every((pattern) => pattern.test(text));
}
