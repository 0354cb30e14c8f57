// The filters of each list of mistakes. The page is readable without JavaScript.

const UNSPACED_SCRIPTS = "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Hangul}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\p{sc=Myanmar}";
const UNSPACED_CHARACTER_OR_SYMBOL = new RegExp(` ?([${UNSPACED_SCRIPTS}]|[^\\p{L}\\p{M}\\p{N} ]) ?`, "gu");
// Accents, the vowel marks of Hebrew and Arabic, the tatweel, and format characters such as direction marks.
const IGNORED_CHARACTERS = /(?=\p{M})[\u0300-\u036f\u0591-\u06ed]|[\u0640\p{Cf}]/gu;

// Removes what a search ignores: letter case, optional marks, and spaces that a tokenizer may have inserted.
function normalizeText(text) {
  const letters = text.normalize("NFKD").toLowerCase().replace(IGNORED_CHARACTERS, "").normalize("NFC");
  return letters.replace(/\s+/g, " ").replace(UNSPACED_CHARACTER_OR_SYMBOL, "$1").trim();
}

function readRow(row) {
  const [kind, gold, predicted, sentence, source] = row.cells;
  const getLabel = (cell) => cell.querySelector("b")?.textContent;
  return { row, sentence, source, kind: kind.textContent, gold: getLabel(gold), predicted: getLabel(predicted), count: 1 };
}

function hasText(mistake, query) {
  mistake.text ??= normalizeText(mistake.sentence.textContent);
  if (mistake.text.includes(query)) return true;
  mistake.hasCharacterTokens ??= !/[^\s\u2026]{2}/u.test(mistake.sentence.textContent);
  return mistake.hasCharacterTokens && mistake.text.replaceAll(" ", "").includes(query.replaceAll(" ", ""));
}

const getDocumentId = (mistake) => (mistake.id ??= normalizeText(mistake.source.querySelector("span")?.textContent ?? ""));

// The id, the status, the file and the location must match in full, so that "run.txt:19" excludes line 198.
function hasIdentifier(mistake, query, pathsByName) {
  if (!mistake.identifiers) {
    const nodes = [...mistake.source.childNodes].filter((node) => node.nodeName !== "DIV");
    const text = nodes.map((node) => node.textContent).join("").trimEnd();
    const [, name, line = ""] = text.match(/^(.*?)(:\d+)?$/s);
    const path = pathsByName.get(name) ?? name;
    const status = mistake.row.querySelector("i")?.textContent ?? "";
    mistake.identifiers = [name, name + line, path, path + line, status].map(normalizeText);
  }
  const isMatch = (identifier) => identifier === query || identifier.endsWith(`/${query}`);
  return getDocumentId(mistake) === query || mistake.identifiers.some(isMatch);
}

const hasKind = (entry, kind) => !kind || entry.kind === kind;
const hasLabel = (entry, label) => !label || entry.gold === label || entry.predicted === label;
const sumCounts = (entries) => entries.reduce((total, entry) => total + entry.count, 0);
const formatNumber = (number) => number.toLocaleString("en");

// Format 1 of stored runs counts the kinds "label" and "label+boundary" together, under an empty name.
const isCountUnknown = (entries, kind) => kind.startsWith("label") && entries.some((entry) => !entry.kind);

class MistakeList {
  constructor(view) {
    this.form = view.querySelector("form");
    this.showAllButton = view.querySelector(".show-all");
    this.total = Number(view.dataset.total);
    this.initialRowCount = Number(view.dataset.initialRowCount);
    this.mistakes = [...view.querySelector("tbody").rows].map(readRow);
    const counts = JSON.parse(view.dataset.counts);
    this.counts = counts?.map(([kind, gold, predicted, count]) => ({ kind, gold, predicted, count }));
    this.pathsByName = new Map(JSON.parse(view.dataset.files));
    this.labelNote = view.querySelector(".label-note");

    this.showAllButton.addEventListener("click", () => this.showAllRows(view.querySelector(".scroll")));
    bindForm(this.form, (values) => this.applyFilters(values));
  }

  // A part of an id matches only if nothing else does.
  search(query) {
    const matches = this.mistakes.filter((mistake) => hasText(mistake, query) || hasIdentifier(mistake, query, this.pathsByName));
    return matches.length ? matches : this.mistakes.filter((mistake) => getDocumentId(mistake).includes(query));
  }

  applyFilters({ kind, label, text }) {
    const query = normalizeText(text);
    const textMatches = query ? this.search(query) : this.mistakes;
    const matches = new Set(textMatches.filter((mistake) => hasKind(mistake, kind) && hasLabel(mistake, label)));
    this.showRows(matches);

    const usesTotalCounts = !query && this.counts; // only stored mistakes have text to search
    const entries = usesTotalCounts ? this.counts : textMatches;
    const withLabel = entries.filter((entry) => hasLabel(entry, label));
    const isSample = this.mistakes.length < this.total;
    this.updateOptions(withLabel, entries.filter((entry) => hasKind(entry, kind)), isSample && !usesTotalCounts);
    const selected = withLabel.filter((entry) => hasKind(entry, kind));
    const count = sumCounts(selected);
    let status = `${formatNumber(count)} of ${formatNumber(this.total)}`;
    if (isSample && (!usesTotalCounts || isCountUnknown(withLabel, kind))) {
      status = `${formatNumber(matches.size)} among the ${formatNumber(this.mistakes.length)} stored; the total is not known`;
    } else if (isSample) {
      status += `, of which ${formatNumber(matches.size)} were stored`;
    }
    this.form.querySelector("output").value = status;
    this.explainLabelCount(selected, label);
  }

  // The filter matches either side's label, whereas a summary counts each mistake under one label.
  explainLabelCount(selected, label) {
    const ownCount = sumCounts(selected.filter((entry) => (entry.gold ?? entry.predicted) === label));
    const otherCount = sumCounts(selected) - ownCount;
    this.labelNote.hidden = !label || !otherCount;
    this.labelNote.textContent =
      `Of these, ${formatNumber(ownCount)} with this gold label or spurious, ` +
      `and ${formatNumber(otherCount)} with another gold label and predicted as this one.`;
  }

  showRows(matches) {
    let rowCount = 0;
    for (const mistake of this.mistakes) {
      const isMatch = matches.has(mistake);
      rowCount += isMatch;
      if (mistake.row.hidden === isMatch) mistake.row.hidden = !isMatch;
      if (isMatch) mistake.row.classList.toggle("deferred", rowCount > this.initialRowCount);
    }
    this.showAllButton.hidden = matches.size <= this.initialRowCount;
    this.showAllButton.textContent = `Show all ${formatNumber(matches.size)}`;
  }

  showAllRows(scrollContainer) {
    for (const mistake of this.mistakes) mistake.row.classList.remove("deferred");
    scrollContainer.focus({ preventScroll: true });
    this.showAllButton.hidden = true;
  }

  // Each option shows the number of mistakes that selecting it would give.
  updateOptions(withLabel, withKind, areCountsUnknown) {
    const { kind, label } = this.form.elements;
    const countsByLabel = new Map([["", sumCounts(withKind)]]);
    for (const entry of withKind) {
      for (const name of new Set([entry.gold, entry.predicted])) {
        countsByLabel.set(name, (countsByLabel.get(name) ?? 0) + entry.count);
      }
    }
    const setOptionText = (option, count, isUnknown) => {
      option.textContent = (option.value || "all") + (areCountsUnknown || isUnknown ? "" : ` (${formatNumber(count)})`);
    };
    for (const option of kind.options) {
      const count = sumCounts(withLabel.filter((entry) => hasKind(entry, option.value)));
      setOptionText(option, count, isCountUnknown(withLabel, option.value));
    }
    const areLabelCountsUnknown = isCountUnknown(this.counts ?? [], kind.value);
    for (const option of label.options) setOptionText(option, countsByLabel.get(option.value) ?? 0, areLabelCountsUnknown);
  }
}

for (const view of document.querySelectorAll(".mistakes")) new MistakeList(view);
