// The search page. Sphinx's own search drops numbers, ignores the order of the words, and cannot
// show excerpts from disk. This one reads the text of every section, from book/_tools/search.py.

(() => {
  const WORD = /\d+(?:\.\d+)+|[\p{L}\p{N}]+/gu;
  const SECTIONS_PER_PAGE = 3;
  const CONTEXT = 90;

  const stemmer = new Stemmer();
  const stems = new Map();

  function stem(word) {
    if (!stems.has(word)) {
      const plain = word.toLowerCase().normalize("NFD").replace(/\p{M}/gu, "");
      // The book is in British spelling, and the stemmer knows only American.
      stems.set(word, stemmer.stemWord(plain.replace(/(?<=...)is(e[sd]?|ing|ations?)$/, "iz$1")));
    }
    return stems.get(word);
  }

  const wordsOf = (text) =>
    [...text.matchAll(WORD)].map((m) => ({ stem: stem(m[0]), from: m.index, to: m.index + m[0].length }));

  // A word that the book lacks may be the start of one that it has.
  function matcher(wanted, known) {
    const isPartial = !known.has(wanted) && /^\p{L}{3}/u.test(wanted);
    return (word) => word && (isPartial ? word.stem.startsWith(wanted) : word.stem === wanted);
  }

  function phrasesIn(words, tests) {
    return words.flatMap((word, at) =>
      tests.every((test, n) => test(words[at + n]))
        ? [{ from: word.from, to: words[at + tests.length - 1].to }]
        : []
    );
  }

  // The phrase in a heading ranks first, then the phrase in the text, then its words in any order.
  function judge(section, tests, needed) {
    const phrases = phrasesIn(section.words, tests);
    const inHeading = phrasesIn(section.headingWords, tests).length > 0;
    if (inHeading || phrases.length) {
      const bonus = inHeading ? 20 + (20 * tests.length) / section.headingWords.length : 0;
      return { section, score: bonus + Math.min(phrases.length, 10), place: phrases[0] };
    }
    const words = [...section.headingWords, ...section.words];
    const hasAll = needed.length && needed.every((test) => words.some(test));
    return { section, score: hasAll ? 0.01 : 0, place: hasAll && section.words.find(needed[0]) };
  }

  function find(query) {
    const sections = BOOK_TEXT.flatMap((page) => page.sections);
    for (const section of sections) {
      section.words ??= wordsOf(section.text);
      section.headingWords ??= wordsOf(section.heading);
    }
    const known = new Set(sections.flatMap((s) => [...s.words, ...s.headingWords].map((w) => w.stem)));
    const wanted = wordsOf(query).map((word) => word.stem);
    if (!wanted.length) return [];
    const tests = wanted.map((word) => matcher(word, known));
    const common = stopwords.map(stem);
    const needed = tests.filter((_, n) => !common.includes(wanted[n]));
    const byScore = (a, b) => b.score - a.score;
    return BOOK_TEXT.map((page) => {
      const judged = page.sections.map((section) => judge(section, tests, needed));
      const hits = judged.filter((hit) => hit.score).sort(byScore).slice(0, SECTIONS_PER_PAGE);
      return { page, hits, score: hits.reduce((sum, hit) => sum + hit.score, 0) };
    })
      .filter((found) => found.score)
      .sort(byScore);
  }

  function element(tag, properties, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  }

  function excerpt(page, { section: { anchor, heading, text }, place }) {
    const { from, to } = place || { from: 0, to: 0 };
    const before = text.slice(Math.max(0, from - CONTEXT), from);
    const after = text.slice(to, to + CONTEXT);
    return element(
      "p",
      { className: "context" },
      element("a", { href: `${page.address}#${anchor}` }, heading),
      ": ",
      from > CONTEXT ? before.replace(/^\S*/, "…") : before,
      place ? element("mark", {}, text.slice(from, to)) : "",
      to + CONTEXT < text.length ? after.replace(/\S*$/, "…") : after
    );
  }

  // Sphinx calls this with the query in the page's address.
  Search.performSearch = (query) => {
    const found = find(query);
    const items = found.map(({ page, hits }) => {
      const link = element("a", { href: page.address }, page.title);
      return element("li", {}, link, ...hits.map((hit) => excerpt(page, hit)));
    });
    const summary = found.length
      ? `Found on ${found.length} ${found.length === 1 ? "page" : "pages"}, with the best match first.`
      : "No section has all of these words. Try fewer words, or other words.";
    document
      .getElementById("search-results")
      .replaceChildren(
        element("p", { className: "search-summary" }, summary),
        element("ul", { className: "search" }, ...items)
      );
  };
})();
