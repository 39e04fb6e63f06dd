// Text from users and from the server only ever goes into textContent or a value.
export const $ = id => document.getElementById(id);
export const element = (tag, properties, ...children) => {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
};

export async function send(path, body) {
  const headers = {"content-type": "application/json", authorization: `Bearer ${$("key").value}`};
  const reply = await fetch(path, body === undefined ? {headers} : {method: "POST", headers, body});
  const text = await reply.text();
  if (reply.status === 401) $("locked").hidden = false;
  if (!reply.ok) throw new Error(JSON.parse(text).error.message);
  return text;
}

/** The form of each function, and the server's verdict on each example of a file's text. */
export async function check(examples = "") {
  return JSON.parse(await send("page/check", JSON.stringify({tools: $("tools").value, examples})));
}

export const reported = action => async event => {
  event?.preventDefault();
  $("error").textContent = "";
  try {
    await action(event);
  } catch (error) {
    $("error").textContent = error.message;
    $("error").scrollIntoView({block: "nearest"});
  }
};
