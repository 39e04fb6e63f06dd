// A call as a form that is made from its function's schema. Values are JSON texts, so that numbers keep their digits.
import {$, element} from "./common.js";

const UNCHOSEN = 0, NOTHING = 1;
let functions = [];

const plain = text => text.startsWith('"') ? JSON.parse(text) : text;

/** `call` is null where nothing should be called, and undefined where that is still to be chosen. */
export function showCall(offered, call, doubted = []) {
  functions = offered;
  const labels = ["Choose…", "Nothing should be called", ...functions.map(({name}) => name)];
  const place = functions.findIndex(({name}) => name === call?.name);
  $("function").replaceChildren(...labels.map(textContent => element("option", {textContent})));
  $("function").selectedIndex = call === null ? NOTHING : place < 0 ? UNCHOSEN : place + 2;
  showFields(new Map(call?.values), doubted);
}

function showFields(values, doubted = []) {
  const declared = functions[$("function").selectedIndex - 2]?.fields ?? [];
  const others = [...values.keys()].filter(key => !declared.some(({name}) => name === key));
  const fields = [...declared, ...others.map(name => ({name, description: "", choices: []}))];
  $("fields").replaceChildren(...fields.map((field, number) => {
    const value = values.get(field.name) ?? "", id = `field-${number}`, isText = field.is_text && /^("|$)/.test(value);
    const choices = [...new Set(["", ...field.choices, value])];
    const input = field.choices.length
      ? element("select", {id}, ...choices.map(text => element("option", {value: text, textContent: plain(text) || "not given"})))
      : element("input", {id, placeholder: field.description || "not given", autocomplete: "off"});
    input.value = isText && !field.choices.length ? plain(value) : value;
    input.read = () => {
      if (!input.value) return null;
      if (isText && !field.choices.length) return [field.name, JSON.stringify(input.value)];
      try {
        JSON.parse(input.value);
      } catch {
        throw new Error(`${field.name}: ${input.value} is no number, and no other JSON value.`);
      }
      return [field.name, input.value.trim()];
    };
    const className = doubted.includes(field.name) ? "doubted" : "";
    const label = element("label", {htmlFor: id, className, textContent: field.name, title: field.description});
    return element("div", {className: "field"}, label, input);
  }));
}

/** The calls that the form stands for. */
export function formCalls() {
  const index = $("function").selectedIndex;
  if (index === UNCHOSEN) throw new Error("Choose a function, or that nothing should be called.");
  const values = [...$("fields").querySelectorAll("input, select")].map(input => input.read()).filter(Boolean);
  return index === NOTHING ? [] : [{name: functions[index - 2].name, values}];
}

$("function").onchange = () => showFields(new Map());
