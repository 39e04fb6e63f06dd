// The list of examples, which the browser keeps. It is read anew for each change, so that two tabs lose nothing.
import {$, check, element, reported} from "./common.js";

const KEY = "fsm-call examples 1";
const stored = () => JSON.parse(localStorage.getItem(KEY) ?? "[]");
let faults = new Map(), waiting = [], edit;  // `waiting` has the records of a log that are still to be reviewed

const callText = ({name, values}) =>
  `{"name": ${JSON.stringify(name)}, "parameters": {${values.map(([key, text]) => `${JSON.stringify(key)}: ${text}`).join(", ")}}}`;
const expected = calls => calls.length > 1 ? `[${calls.map(callText).join(", ")}]` : calls.length ? callText(calls[0]) : "null";
const pairs = values => values.map(([key, text]) => `${JSON.stringify(key)}: ${text}, `).join("");
const line = ({prompt, now, further = [], calls}) =>
  `{"prompt": ${JSON.stringify(prompt)}, ${now ? `"now": ${JSON.stringify(now)}, ` : ""}${pairs(further)}"expected": ${expected(calls)}}\n`;
/** As JSON, for a decision, so that a kept correction holds at once. */
export const examplesText = () => `[${stored().map(line).filter(text => !faults.has(text)).join(", ")}]`;
const button = (textContent, action) => element("button", {textContent, className: "quiet", onclick: reported(action)});
const summary = calls =>
  calls.map(({name, values}) => `${name}(${values.map(pair => pair.join(": ")).join(", ")})`).join("; ") || "nothing";

function save(examples) {
  localStorage.setItem(KEY, JSON.stringify(examples));
  show();
}

function show() {
  const examples = stored();
  $("count").textContent = `${examples.length} example${examples.length === 1 ? "" : "s"}`;
  $("download").disabled = !examples.length;
  const open = waiting.filter(record => !examples.some(({prompt}) => prompt === record.prompt));
  $("log").hidden = !open.length;
  $("waiting").replaceChildren(...open.map(record => element("li", {},
    element("div", {}, element("span", {textContent: record.prompt}), element("code", {textContent: `${record.review.status}: ${summary(record.calls)}`})),
    button("Review", () => edit(record)))));
  $("examples").replaceChildren(...examples.toReversed().map(example => {
    const texts = [element("span", {textContent: example.prompt}), element("code", {textContent: summary(example.calls)})];
    if (faults.has(line(example))) texts.push(element("span", {className: "rejected", textContent: faults.get(line(example))}));
    const remove = () => {
      if (!confirm(`Delete the example "${example.prompt}"?`)) return;
      save(stored().filter(({prompt}) => prompt !== example.prompt));
      ($("examples").querySelector("button") ?? $("import")).focus();
    };
    return element("li", {}, element("div", {}, ...texts), button("Edit", () => edit(example)), button("Delete", remove));
  }));
}

/** Marks those that the tools no longer take. Gives the functions' forms. */
export async function recheck() {
  const examples = stored(), verdicts = await check(examples.map(line).join(""));
  faults = new Map(verdicts.examples.flatMap(({error}, place) => error ? [[line(examples[place]), error]] : []));
  show();
  return verdicts.functions;
}

/** Whether it was kept. `replaced` is the prompt of the example that is being edited. */
export async function keep(example, replaced) {
  const [verdict] = (await check(line(example))).examples;
  if (verdict.error) throw new Error(`Not kept: ${verdict.error}`);
  const earlier = stored().find(({prompt}) => prompt === example.prompt && prompt !== replaced);
  const differs = earlier && expected(earlier.calls) !== expected(verdict.calls);
  if (differs && !confirm(`This command is already kept as ${summary(earlier.calls)}. Replace that?`)) return false;
  save([...stored().filter(({prompt}) => prompt !== example.prompt && prompt !== replaced), verdict]);
  return true;
}

async function importFile() {
  const [file] = $("file").files, text = await file.text(), notes = [];
  $("file").value = "";
  const verdicts = (await check(text)).examples, known = new Map(stored().map(example => [example.prompt, example]));
  const before = known.size;
  const sureness = ({review}) => ["call", "confirm"].includes(review.status) ? 2 + review.confidence : +(review.status === "not_a_command");
  const records = verdicts.filter(({review, further}) => review && !further?.some(([key]) => key === "previous"));
  waiting = [...new Map(records.map(record => [record.prompt, record])).values()].sort((a, b) => sureness(a) - sureness(b));
  for (const example of verdicts.filter(({review}) => !review)) {
    const earlier = known.get(example.prompt);
    if (example.error) notes.push(`Line ${example.line} is left out: ${example.error}`);
    else if (!earlier) known.set(example.prompt, example);
    else if (expected(earlier.calls) !== expected(example.calls)) notes.push(`"${example.prompt}" keeps the call that it had.`);
  }
  save([...known.values()]);
  $("note").textContent = [`${file.name}: ${known.size - before} added.`, ...notes].join("\n");
}

async function download() {
  element("a", {href: URL.createObjectURL(new Blob(stored().map(line), {type: "application/jsonl"})), download: "examples.jsonl"}).click();
  await recheck();
  $("note").textContent = faults.size ? `The file has all of them, though these tools reject ${faults.size}.` : "";
}

export function startExamples(onEdit) {
  edit = onEdit;
  $("import").onclick = () => $("file").click();
  $("file").onchange = reported(importFile);
  $("download").onclick = reported(download);
  addEventListener("storage", show);
  show();
}
