import {$, check, element, reported, send} from "./common.js";
import {examplesText, keep, recheck, startExamples} from "./examples.js";
import {formCalls, showCall} from "./form.js";

const TOOLS_KEY = "fsm-call tools 1";
const SAMPLE = JSON.stringify([
  {name: "set_timer", description: "Start a countdown timer.", parameters: {minutes: {type: "integer", minimum: 1}}},
  {name: "get_weather", description: "Get the weather in a city.", parameters: {city: {type: "string"}}},
], null, 2);
const STATUSES = {
  call: "Ready to call",
  confirm: "Waiting for a yes",
  clarify_arguments: "A value is missing or in doubt",
  clarify: "Not sure what is meant",
  show_help: "Probably none of these tools",
  not_a_command: "Not a command",
};
let serverTools = null;
let previous = null;  // the text of the decision whose question is open
let shown = null;  // what the form is about: {prompt, now, replaced}
let runs = 0;
let setAside = null;  // the user's own tools, after the server's took their place

// JavaScript would round a large integer, so numbers in a call keep their own digits.
const exactly = text => JSON.parse(text, (_, value, context) =>
  typeof value === "number" && JSON.rawJSON ? JSON.rawJSON(context.source) : value);

function hideResult() {
  shown = null;
  runs++;
  $("result").hidden = true;
}

function showResult(about, status, className) {
  shown = about;
  Object.assign($("status"), {textContent: status, className});
  $("kept").textContent = "";
  $("wording").hidden = about?.replaced === undefined;
  $("why").hidden = $("words").hidden = $("time").hidden = !$("wording").hidden;
  $("keep").disabled = !about;
  $("result").hidden = false;
  $("result").scrollIntoView({block: "nearest"});
}

function ask(question, decision) {
  previous = question ? decision : null;
  $("question-text").textContent = question ?? "";
  $("question").hidden = !question;
}

async function run() {
  hideResult();
  const prompt = $("prompt").value, number = runs;
  const {functions} = await check(), began = performance.now();
  const text = await send("v1/decide",
    `{"prompt": ${JSON.stringify(prompt)}, "trace": true, "previous": ${previous}, "examples": ${examplesText()}, "tools": ${$("tools").value}}`);
  if (number !== runs) return;  // the command or the tools have changed since
  const decision = JSON.parse(text), {tokens, ...exact} = exactly(text);
  const values = Object.entries(exact.parameters ?? {}).map(([key, value]) => [key, JSON.stringify(value)]);
  const call = decision.name ? {name: decision.name, values} : decision.status === "not_a_command" ? null : undefined;
  const isAnswer = decision.is_reply;
  $("time").textContent = `${Math.round(performance.now() - began)} ms`;
  showWords(prompt, decision.spans ?? {});
  showCall(functions, call, [...decision.unsure ?? [], ...decision.missing ?? []]);
  showReasons(decision);
  ask(decision.question, JSON.stringify(exact));
  if (previous) $("prompt").value = "";
  showResult(isAnswer ? null : {prompt, now: decision.now}, STATUSES[decision.status], decision.status);
  if (isAnswer) $("kept").textContent = "An answer to a question is no example by itself.";
}

function showWords(prompt, spans) {
  const characters = [...prompt], parts = [];  // spans count code points
  let done = 0;
  Object.entries(spans).sort((a, b) => a[1][0] - b[1][0]).forEach(([title, [start, end]], number) => {
    if (start < done) return;
    const mark = element("mark", {title, textContent: characters.slice(start, end).join("")});
    mark.style.setProperty("--hue", 225 + 95 * number);
    parts.push(characters.slice(done, start).join(""), mark);
    done = end;
  });
  $("words").replaceChildren(...parts, characters.slice(done).join(""));
}

function showReasons(decision) {
  const removed = [...decision.left_out ?? [], ...decision.missing ?? []];
  $("trace").hidden = !decision.tokens.length;
  $("tokens").replaceChildren(...decision.tokens.map(({text, forced}) =>
    element("span", {textContent: text, className: forced ? "forced" : "chosen"})));
  $("review").textContent = removed.length ? `The call doesn't keep what the model guessed for: ${removed.join(", ")}.` : "";
  const values = Object.entries(decision.arguments).flatMap(([key, shares]) =>
    Object.entries(shares).map(([value, share]) => [`${key} = ${value}`, share]));
  const rows = [["It is a command", decision.is_command], ["The call is right", decision.confidence],
    ...Object.entries(decision.functions).slice(0, 8), ...values];
  $("probabilities").replaceChildren(...rows.map(([label, value]) => element("tr", {},
    ...[label, element("meter", {value}), `${(100 * value).toFixed(1)}%`].map(cell => element("td", {}, cell)))));
}

async function editExample({prompt, now, further, calls}) {
  if (calls.length > 1) throw new Error("An example with several calls can be edited in the downloaded file.");
  hideResult();
  showCall((await check()).functions, calls[0] ?? null);
  $("edited").value = prompt;
  showResult({prompt, now, further, replaced: prompt}, "Editing an example", "");
}

async function keepShown() {
  $("kept").textContent = "";
  const {now, further, replaced} = shown, prompt = replaced === undefined ? shown.prompt : $("edited").value;
  const isKept = await keep({prompt, now, further, calls: formCalls()}, replaced);
  if (isKept && shown && replaced !== undefined) shown.replaced = prompt;
  $("kept").textContent = isKept ? "Kept." : "The earlier one stays.";
}

function toolsChanged() {
  const isOwn = $("tools").value !== (serverTools ?? SAMPLE);
  isOwn ? localStorage.setItem(TOOLS_KEY, $("tools").value) : localStorage.removeItem(TOOLS_KEY);
  $("restore").hidden = !(serverTools && isOwn);
  ask(null);
  hideResult();
}

function useTools(text) {
  $("tools").value = text;
  $("undo-restore").hidden = text === setAside;
  toolsChanged();
  return recheck();
}

async function loadTools() {
  const own = localStorage.getItem(TOOLS_KEY);
  $("tools").value = own ?? SAMPLE;
  serverTools = JSON.parse(await send("page/tools")).text;
  $("tools").value = own ?? serverTools ?? SAMPLE;
  $("definitions").open = !serverTools || own !== null;
  $("restore").hidden = !(serverTools && own !== null);
  await recheck();
}

let loading = reported(loadTools)();
startExamples(editExample);
$("ask").onsubmit = reported(async () => {
  $("prompt").focus();
  await loading.then(run);
});
$("correct").onsubmit = reported(keepShown);
$("prompt").oninput = () => previous || hideResult();
$("start-over").onclick = () => ask(null);
$("tools").oninput = toolsChanged;
$("tools").onchange = reported(recheck);
$("key").onchange = () => loading = reported(loadTools)();
$("restore").onclick = reported(() => {
  setAside = $("tools").value;
  return useTools(serverTools);
});
$("undo-restore").onclick = reported(() => useTools(setAside));
