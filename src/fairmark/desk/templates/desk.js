"use strict";
// Pages come from the server whole. This script sends their forms, one at a time and in order, and puts the
// answers in place. It also gives them their keys, PDF pages and comments on lines.
const one = (selector, within = document) => within.querySelector(selector);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const parse = (html) => new DOMParser().parseFromString(html, "text/html");
const addressOf = (url) => url.pathname + url.search;
const HOLD_SECONDS = 30;
let shownAddress = addressOf(location);

let fading;
function say(message, how = "") {
  const line = one("#status-line");
  line.textContent = message;
  line.className = how;
  clearTimeout(fading);
  if (!how) fading = setTimeout(() => say("", "quiet"), 1500 + 50 * message.length);
}

// Keys may be typed ahead of the server. After a failure the rest are dropped, as they assumed it worked.
let queue = [];
let isBusy = false;
let typedAhead = null; // text for a field whose page has yet to come
async function enqueue(task) {
  queue.push(task);
  if (isBusy) return;
  document.body.ariaBusy = isBusy = true;
  while (queue.length) {
    try {
      await queue.shift()();
    } catch (error) {
      queue = [];
      typedAhead = null;
      say(error instanceof TypeError ? "Not saved: the desk does not answer." : error.message, "failed");
    }
  }
  document.body.ariaBusy = isBusy = false;
}

const isEdited = (field) =>
  field.matches("textarea, input:not([type])") && field.value !== field.defaultValue;
const isRechosen = (field) =>
  field.matches("select") && field.value !== (one("[selected]", field) ?? field.options[0]).value;

// Puts `fresh` in place of `old`. What the marker was typing in other forms, and their place, are kept.
function replace(old, fresh, sentForm) {
  const twin = (element) => element?.id && one(`#${CSS.escape(element.id)}`, fresh);
  const focused = one(":focus-visible", old);
  const scrolled = all("[data-scroll]", old).map((each) => [twin(each), each.scrollTop]);
  const sentFields = new Set([...(sentForm?.elements ?? [])].map((field) => field.id));
  for (const each of all("details[id]", old))
    if (twin(each) && !all("[id]", each).some((field) => sentFields.has(field.id))) twin(each).open = each.open;
  for (const field of all("input, textarea, select", old))
    if (twin(field) && !sentFields.has(field.id) && (isEdited(field) || isRechosen(field)))
      twin(field).value = field.value;
  if (one("[data-pdf]", old) && one("[data-pdf]", old).dataset.pdf === one("[data-pdf]", fresh)?.dataset.pdf)
    one("[data-pdf]", fresh).dataset.page = pageInView();
  old.replaceWith(fresh);
  for (const [each, top] of scrolled) if (each) each.scrollTop = top;
  if (focused && (focused.matches("button") || !sentFields.has(focused.id))) twin(focused)?.focus?.();
}

async function show(address, sentForm) {
  const response = await fetch(address);
  const text = await response.text();
  const url = new URL(response.url);
  const [old, fresh] = [one("#page"), one("#page", parse(text))];
  if (!fresh) throw new Error(text);
  const isSame = addressOf(url) === shownAddress;
  if (!isSame && hasUnsaved() && !confirm("What you typed has not been saved. Leave it?")) return;
  if (one("script", fresh)) return isSame ? location.reload() : location.assign(url);
  if (addressOf(url) !== addressOf(location)) history.pushState(null, "", url);
  shownAddress = addressOf(url);
  document.title = fresh.ownerDocument.title;
  if (isSame) replace(old, fresh, sentForm);
  else {
    for (const each of all("[data-keep]", fresh)) each.open = (one(`#${each.id}`, old) ?? each).open;
    one(".pdf", fresh)?.classList.toggle("zoomed", !!one(".zoomed", old));
    old.replaceWith(fresh);
    scrollTo(0, 0);
  }
  prepare();
}

// What a form holds is read at once, so that it is sent for the student whom the marker was looking at.
function sending(form, submitter) {
  const body = new FormData(form, submitter);
  const from = shownAddress;
  const texts = [...form.elements].filter(isEdited).map((field) => [field, field.value]);
  const pdf = one("[data-pdf]"); // a report that is too short for the usual page must not change it
  if (pdf?.dataset.start && Math.abs(pdf.scrollTop - pdf.dataset.start) > 1) body.set("page", pageInView());
  return async () => {
    if (form.dataset.working) say(form.dataset.working, "working");
    const response = await fetch(form.getAttribute("action"), { method: "POST", body });
    if (!response.headers.get("Content-Type").includes("json")) throw new Error(await response.text());
    const answer = await response.json();
    if (response.status === 409) {
      form.elements.seen.value = answer.seen; // the marker has now been told
      if (form.closest("#score")) await show(location, form);
    }
    if (!response.ok) throw new Error(answer.message);
    if (!body.has("try")) for (const [field, text] of texts) markSaved(field, text);
    if (answer.html === null) await show(answer.go || location, form);
    else if (from === shownAddress)
      for (const fresh of [...parse(answer.html).body.children]) {
        const old = document.getElementById(fresh.id);
        if (old) replace(old, fresh, form);
      }
    if (answer.download) Object.assign(document.createElement("a"), { href: answer.download, download: "" }).click();
    if (answer.message) say(answer.message);
    else if (form.id !== "hold" && one("#status-line").className) say("");
  };
}

function markSaved(field, text) {
  const typed = field.value;
  field.defaultValue = text;
  if (field.value !== typed) field.value = typed;
}

addEventListener("submit", (event) => {
  event.preventDefault();
  const { target: form, submitter } = event;
  if (form.matches("[data-saves]")) return document.activeElement.blur(); // leaving the field saves it
  if (form.dataset.working && isBusy) return; // a second click must not start the same work again
  enqueue(sending(form, submitter));
});

// A field of a [data-saves] form is saved when the marker pauses or leaves it.
let pause;
function save(field) {
  clearTimeout(pause);
  if (field.form?.matches("[data-saves]") && isEdited(field) && field.isConnected) enqueue(sending(field.form));
}
addEventListener("focusout", ({ target }) => target.matches?.("input, textarea") && save(target));
addEventListener("input", ({ target }) => {
  if (target.closest(".editor")) return numberLines(target);
  if (target.matches("[data-all]"))
    for (const box of all("[name=entry]", target.closest("fieldset"))) box.checked = target.checked;
  clearTimeout(pause);
  if (target.matches("textarea")) pause = setTimeout(save, 1500, target);
});
const hasUnsaved = () => all("[data-saves] :is(input, textarea), .editor textarea, .line-form textarea").some(isEdited);
addEventListener("beforeunload", (event) => (queue.length || hasUnsaved()) && event.preventDefault());

addEventListener("keydown", (event) => {
  const { target } = event;
  const key = /^(Digit|Numpad)\d$/.test(event.code) ? event.code.at(-1) : event.key.toLowerCase();
  if (event.isComposing || event.altKey || event.ctrlKey || event.metaKey) return;
  if (typedAhead !== null) return event.preventDefault(), (typedAhead += event.key.length === 1 ? event.key : "");
  if (target.matches("input, textarea, select")) {
    if (key === "escape") target.closest(".line-form") ? target.form.reset() : target.blur();
    if (key === "enter" && !event.shiftKey && target.matches("[data-enter-saves]")) {
      event.preventDefault();
      target.form.requestSubmit();
    }
    return;
  }
  if (key === "enter" && target.matches(":is(a, button, summary):focus-visible") && isTabbing) return;
  const distance = { arrowdown: 80, arrowup: -80, pagedown: 500, pageup: -500 }[key];
  if (distance && one("#sheet")) return event.preventDefault(), one("#sheet").scrollBy(0, distance);
  const find = () => all("[data-shortcut]").find((each) => each.dataset.shortcut === key);
  if (!find()) return;
  event.preventDefault();
  if (event.repeat) return;
  if (find().matches("input, textarea")) typedAhead = "";
  enqueue(() => {
    const control = find();
    if (typedAhead !== null && (control?.matches("input, textarea") ?? true)) return startTyping(control);
    if (control?.matches("a")) return show(control.href);
    return control?.form ? sending(control.form, control)() : control?.click();
  });
});

function startTyping(field) {
  const text = typedAhead;
  typedAhead = null;
  if (!field) return;
  field.focus();
  field.matches("input") ? field.select() : field.setSelectionRange(field.value.length, field.value.length);
  if (text) field.setRangeText(text, field.selectionStart, field.selectionEnd, "end");
}

// Enter belongs to a focused control only if the marker reached it with Tab.
let isTabbing = false;
addEventListener("keyup", ({ key }) => key !== "Enter" && key !== "Shift" && (isTabbing = key === "Tab"));
addEventListener("pointerdown", () => (isTabbing = false));

addEventListener("click", (event) => {
  const { target } = event;
  const link = target.closest("a[href]:not([download], [target])");
  if (link && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    const staysHere = link.matches(".marking :is(.step, .files a)");
    if (!staysHere && !isBusy) return;
    event.preventDefault();
    enqueue(() => (staysHere ? show(link.href) : location.assign(link.href)));
  } else if (target.matches(".number")) commentOn(target.parentNode);
  else if (target.matches(".note")) commentOn(target.previousElementSibling);
  else if (target.matches(".pdf img")) {
    target.parentNode.classList.toggle("zoomed");
    target.parentNode.scrollTop = target.offsetTop;
  } else if (target.matches("[data-copy]"))
    navigator.clipboard.writeText(target.previousElementSibling.value).then(() => say("Copied"));
  else if (target.id === "status-line") say("");
});
addEventListener("popstate", () => addressOf(location) !== shownAddress && location.reload());
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

function commentOn(line) {
  if (line.nextElementSibling?.matches("form")) return;
  const form = one("#line-form").content.firstElementChild.cloneNode(true);
  const note = line.nextElementSibling?.matches(".note") ? line.nextElementSibling : null;
  const { name, line: number, text } = form.elements;
  name.value = line.parentNode.dataset.name;
  number.value = one(".number", line).textContent;
  text.defaultValue = note?.textContent ?? "";
  form.onreset = () => (form.remove(), note && (note.hidden = false));
  if (note) note.hidden = true;
  line.after(form);
  text.focus();
}

// The page that fills most of the viewer's upper half.
function pageInView() {
  const sheet = one("[data-pdf]");
  const line = sheet.scrollTop + Math.min(sheet.clientHeight / 2, (one("img", sheet)?.offsetHeight ?? 0) / 2);
  return all("img", sheet).findLastIndex((page) => page.offsetTop <= line) + 1 || Number(sheet.dataset.page);
}

async function showPdf(sheet) {
  const { sizes, notice } = await (await fetch(sheet.dataset.pdf)).json();
  const pages = sizes.map(([width, height], index) => {
    const src = `${sheet.dataset.pdf}/${index + 1}.png`;
    return Object.assign(new Image(width, height), { loading: "lazy", alt: `Page ${index + 1}`, src });
  });
  sheet.append(...pages);
  if (notice) sheet.append(Object.assign(document.createElement("p"), { className: "notice", textContent: notice }));
  sheet.scrollTop = (pages[Math.min(sheet.dataset.page, pages.length) - 1]?.offsetTop ?? 0) - 12;
  sheet.dataset.start = sheet.scrollTop;
}

function numberLines(editor) {
  const numbers = editor.value.split("\n").map((_, index) => `${index + 1}\n`);
  const at = editor.dataset.line - 1;
  editor.rows = numbers.length;
  if (numbers[at]) numbers[at] = `<mark>${at + 1}</mark>\n`;
  editor.previousElementSibling.innerHTML = numbers.join("");
}

function prepare() {
  if (one("[data-pdf]")) showPdf(one("[data-pdf]")).catch(() => say("The report could not be loaded.", "failed"));
  all(".editor textarea").forEach(numberLines);
  const faulty = one(".editor [data-line]");
  if (faulty) {
    const end = faulty.value.split("\n", faulty.dataset.line).join("\n").length;
    faulty.setSelectionRange(end, end);
    faulty.focus({ preventScroll: true });
    one(".editor mark")?.scrollIntoView({ block: "center" });
  }
  for (const tab of all("nav [aria-current]"))
    tab.parentNode.scrollLeft = tab.offsetLeft - tab.parentNode.clientWidth / 2;
}

setInterval(() => one("#hold") && !isBusy && sending(one("#hold"))().catch(() => {}), HOLD_SECONDS * 1000);
document.body.ariaBusy = false;
prepare();
