// A call as a form that is made from its function's schema. Values are JSON texts, so that numbers keep their digits.
import {$, element} from "./common.js";

const UNCHOSEN = 0, NOTHING = 1;
let functions = [], drafts = new Map(), current;  // `drafts` has the fields of each function that was chosen

const plain = text => text.startsWith('"') ? JSON.parse(text) : text;

/** `call` is null where nothing should be called, and undefined where that is still to be chosen. */
export function showCall(offered, call, doubted = []) {
  functions = offered;
  const labels = ["Choose…", "Nothing should be called", ...functions.map(({name}) => name)];
  const place = functions.findIndex(({name}) => name === call?.name);
  $("function").replaceChildren(...labels.map(textContent => element("option", {textContent})));
  $("function").selectedIndex = call === null ? NOTHING : place < 0 ? UNCHOSEN : place + 2;
  drafts = new Map();
  showFields(new Map(call?.values), doubted);
}

function json(field, text) {
  try {
    JSON.parse(text);
  } catch {
    throw new Error(`${field.name}: ${text} is no number, and no other JSON value.`);
  }
  return text.trim();
}

/** A control whose `read` gives its value as JSON text, or nothing. A list has one item a line. */
function inputFor(field, value) {
  const placeholder = field.description || "not given", items = field.items;
  const listed = items && (items.is_text || items.choices.length) && /^(\[|$)/.test(value) ? JSON.parse(value || "[]") : null;
  let input, read;
  if (listed?.every(item => typeof item === "string" && !item.includes("\n"))) {
    input = element("textarea", {rows: 3, placeholder: `One a line. ${items.choices.map(plain).join(", ") || placeholder}`, value: listed.join("\n")});
    read = () => JSON.stringify(input.value.split("\n").map(item => item.trim()).filter(Boolean));
  } else if (field.choices.length) {
    const choices = [...new Set(["", ...field.choices, value])];
    input = element("select", {}, ...choices.map(text => element("option", {value: text, textContent: plain(text) || "not given"})));
    input.value = value;
    read = () => input.value;
  } else {
    const isText = field.is_text && /^("|$)/.test(value), shown = isText ? plain(value) : value;
    input = element(shown.includes("\n") ? "textarea" : "input", {placeholder, autocomplete: "off", value: shown});
    read = () => isText ? JSON.stringify(input.value) : json(field, input.value);
  }
  return Object.assign(input, {read: () => input.value ? [field.name, read()] : null});
}

function showFields(values, doubted = []) {
  current = $("function").selectedIndex;
  const declared = functions[$("function").selectedIndex - 2]?.fields ?? [];
  const others = [...values.keys()].filter(key => !declared.some(({name}) => name === key));
  const fields = [...declared, ...others.map(name => ({name, description: "", choices: []}))];
  $("fields").replaceChildren(...fields.map((field, number) => {
    const input = inputFor(field, values.get(field.name) ?? "");
    Object.assign(input, {id: `field-${number}`, ariaRequired: String(Boolean(field.required))});
    const className = doubted.includes(field.name) ? "doubted" : "";
    const label = element("label", {htmlFor: input.id, className, textContent: field.name, title: field.description});
    return element("div", {className: "field"}, element("span", {}, label, field.required ? " (required)" : ""), input);
  }));
}

/** The calls that the form stands for. */
export function formCalls() {
  const index = $("function").selectedIndex;
  if (index === UNCHOSEN) throw new Error("Choose a function, or that nothing should be called.");
  const values = [...$("fields").querySelectorAll("input, select, textarea")].map(input => input.read()).filter(Boolean);
  return index === NOTHING ? [] : [{name: functions[index - 2].name, values}];
}

$("function").onchange = () => {
  drafts.set(current, [...$("fields").children]);
  showFields(new Map());
  if (drafts.has(current)) $("fields").replaceChildren(...drafts.get(current));
};
