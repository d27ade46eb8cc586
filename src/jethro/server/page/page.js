// All text goes in as text nodes. The server counts code points, so texts are split into those.

const DOUBTFUL = 0.4;
const PAUSE_MS = 200;
const [models, key, error, source, translation, details, correction, suggestion, teach, status] = [
  "models", "key", "error", "source", "translation", "details", "correction", "suggestion", "teach", "status",
].map((id) => document.getElementById(id));

let served = [];
// The explanation on show, and the translation that the correction was last filled with.
let shown = null;
let filled = "";
// The source that the correction was written for.
let corrected = "";
// How often the text, the correction or the model has been changed.
let edits = 0;
// A success hides no failure that came after it was asked for.
let failures = 0;

function element(name, children, properties = {}) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...[children].flat());
  return made;
}

const slice = (characters, start, end) => characters.slice(start, end).join("");
const percent = (share) => `${Math.round(100 * share)}%`;

async function call(path, fields = {}) {
  const body = JSON.stringify({ ...served[models.selectedIndex], ...fields, api_key: key.value });
  const reply = await fetch(path, { method: "POST", headers: { "Content-Type": "application/json" }, body });
  const content = await reply.json();
  if (reply.status === 403) key.hidden = false;
  if (!reply.ok) throw new Error(content.error);
  return content;
}

function report(problem) {
  error.textContent = problem instanceof TypeError ? "The server does not answer." : problem.message;
  error.hidden = false;
  failures++;
}

// `put` asks once typing pauses and the last reply is in. A reply or a failure is ignored if its
// question has since been put again or withdrawn. `ask` returns null if there is nothing to ask.
function question(ask, use, pause = PAUSE_MS) {
  let timer;
  let version = 0;
  let running = Promise.resolve();
  async function run(asked, failuresBefore) {
    try {
      const reply = asked === version ? await ask() : null;
      if (asked !== version) return;
      if (reply && failures === failuresBefore) error.hidden = true;
      use(reply);
    } catch (problem) {
      if (asked === version) report(problem);
    }
  }
  return {
    put() {
      const [asked, failuresBefore] = [++version, failures];
      clearTimeout(timer);
      timer = setTimeout(() => (running = running.then(() => run(asked, failuresBefore))), pause);
    },
    withdraw: () => ++version,
  };
}

const listing = question(() => call("models"), list, 0);
const explaining = question(() => (source.value.trim() ? call("explain", { q: source.value, examples: 0 }) : null), show);
const completing = question(complete, suggest);

function complete() {
  const prefix = correction.value;
  if (!source.value.trim() || correction.selectionEnd < prefix.length) return null;
  return call("complete", { q: source.value, prefix });
}

function suggest(reply) {
  if (!reply) return;
  suggestion.textContent = reply.completions[0];
  suggestion.hidden = reply.completions[0] === correction.value;
}

function withdrawSuggestion() {
  completing.withdraw();
  suggestion.hidden = true;
}

function show(explanation) {
  shown = explanation;
  const text = explanation?.text ?? "";
  const characters = [...text];
  let end = 0;
  const nodes = (explanation?.sentences ?? []).flatMap((sentence) =>
    sentence.words.flatMap((word) => {
      const gap = slice(characters, end, word.span[0]);
      end = word.span[1];
      const node = element("span", word.text, { className: "word", tabIndex: 0 });
      node.classList.toggle("doubtful", word.confidence < DOUBTFUL);
      node.onmouseenter = node.onfocus = () => describe(node, word, sentence);
      return [gap, node];
    }),
  );
  translation.replaceChildren(...nodes, slice(characters, end));
  details.replaceChildren();
  // What the user has written is never overwritten.
  if (correction.value === filled || !correction.value) setCorrection((filled = text), shown?.source);
  updateTeach();
}

function describe(node, word, sentence) {
  translation.querySelector(".chosen")?.classList.remove("chosen");
  node.classList.add("chosen");
  const origins = { taught: "a taught pair", memory: "the memory", model: word.is_term && "the glossary" };
  const advice = word.advice;
  const rows = {
    Word: element("b", word.text),
    Source: marked(word, sentence),
    From: origins[sentence.origin],
    Confidence: percent(word.confidence),
    Rule: ruleOf(word, sentence),
    Advice: advice && `weighs ${percent(advice.gate)}, and gives this word ${percent(advice.advice_probability)}; `
      + `the network gives it ${percent(advice.network_probability)}`,
    Recommended: advice?.recommendations.map((each) => `${each.text} ${percent(each.probability)}`).join(", "),
    Alternatives: word.alternatives.map((text) => element("button", text, { onclick: () => choose(word, text) })),
  };
  const kept = Object.entries(rows).filter(([, value]) => value && value.length !== 0);
  details.replaceChildren(...kept.flatMap(([name, value]) => [element("dt", name), element("dd", value, { dir: "auto" })]));
}

const meets = ([start, end], spans) => spans.some((span) => span[0] < end && start < span[1]);

function marked(word, sentence) {
  const characters = [...shown.source];
  return sentence.source_spans.flatMap((span, at, spans) => {
    const text = slice(characters, ...span);
    const gap = at ? slice(characters, spans[at - 1][1], span[0]) : "";
    return [gap, meets(span, word.sources) ? element("mark", text) : text];
  });
}

function ruleOf(word, sentence) {
  const rule = sentence.rules.find((each) => each.positions.some((at) => meets(sentence.source_spans[at], word.sources)));
  return rule && `${rule.source} → ${rule.target} (${rule.origin})`;
}

// In an untouched translation the word is replaced. Otherwise the choice goes where the caret is.
function choose(word, text) {
  if (correction.value === shown.text) {
    const characters = [...shown.text];
    setCorrection(slice(characters, 0, word.span[0]) + text + slice(characters, word.span[1]), shown.source);
    noteEdit();
  } else {
    correction.setRangeText(text, correction.selectionStart, correction.selectionEnd, "end");
    correction.oninput(); // The browser reports only the user's own edits.
  }
  correction.focus();
}

function setCorrection(text, itsSource) {
  correction.value = text;
  corrected = itsSource;
  withdrawSuggestion();
  updateTeach();
}

function noteEdit() {
  edits++;
  status.textContent = "";
  withdrawSuggestion();
  updateTeach();
}

function updateTeach() {
  teach.disabled = !correction.value.trim() || corrected !== source.value;
}

function list(found) {
  served = found;
  models.replaceChildren(...served.map((each) => new Option(`${each.source} → ${each.target} (${each.model})`)));
  models.onchange();
}

source.oninput = models.onchange = () => {
  noteEdit();
  explaining.put();
};
correction.oninput = () => {
  corrected = source.value;
  noteEdit();
  completing.put();
};
correction.onkeydown = (event) => {
  if (event.key === "Escape") withdrawSuggestion();
  if (event.key !== "Tab" || event.shiftKey || suggestion.hidden) return;
  event.preventDefault();
  suggestion.click();
};
suggestion.onclick = () => {
  setCorrection(suggestion.textContent, source.value);
  noteEdit();
};
teach.onclick = async () => {
  const [taught, editsBefore] = [correction.value, edits];
  try {
    await call("suggest", { q: source.value, s: taught });
    filled = taught;
    if (edits === editsBefore) {
      error.hidden = true;
      status.textContent = "Learnt.";
    }
    explaining.put();
  } catch (problem) {
    report(problem); // However late: the pair was not learnt.
  }
};
key.onchange = listing.put;
listing.put();
