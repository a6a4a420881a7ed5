// Every form works without this. It asks the server for the same page while one types, and puts
// in place the parts whose data-live has changed. It works out nothing by itself.
const form = document.getElementById("form");
const byId = (id) => document.getElementById(id);
const isLive = form.matches("[data-typed], [data-draft]");
let asking = false, changed = false, timer, speaking, drawing, retrying;
const RETRY_MS = 3000, PATIENCE_MS = 20000;

function adopt(page) {
  const focused = document.activeElement?.id;
  const open = [...document.querySelectorAll("details[open][id]")].map((each) => each.id);
  for (const part of [...page.querySelectorAll("[data-live]")]) {
    const old = byId(part.id);
    if (!old || old === part || old.dataset.live === part.dataset.live) continue;
    if (part.id === "icons") redraw(old, part);
    else old.replaceWith(part);
  }
  for (const id of open) byId(id)?.setAttribute("open", "");
  for (const field of form.querySelectorAll("[aria-describedby$=-notes]")) {
    const problem = byId(field.getAttribute("aria-describedby")).querySelector(".problem");
    if (field.type !== "fieldset") field.setAttribute("aria-invalid", Boolean(problem));
    problem?.closest("details")?.setAttribute("open", "");
  }
  if (focused && document.activeElement?.id !== focused) byId(focused)?.focus();
  const [slider, moved] = [document, page].map((each) => each.querySelector("[data-stops]"));
  if (slider && moved && slider !== document.activeElement) slider.replaceWith(moved);
  enhance();
}

// A chart takes longer than the answer, so it waits for a pause, and the old one fades meanwhile.
function redraw(old, fresh) {
  clearTimeout(drawing);
  old.dataset.live = fresh.dataset.live;
  const source = fresh.querySelector("img")?.getAttribute("src");
  if (!source || !old.querySelector("img")) return old.replaceWith(fresh);
  old.querySelector("img").classList.add("stale");
  drawing = setTimeout(() => {
    const picture = Object.assign(fresh.querySelector("img"), { src: source });
    document.adoptNode(picture).decode().then(() => {
      if (old.dataset.live === fresh.dataset.live) old.querySelector("img").replaceWith(picture);
    }, () => {});
  }, 250);
}

async function ask() {
  if (asking) return;
  asking = true;
  changed = false;
  clearTimeout(retrying);
  byId("main").setAttribute("aria-busy", "true");
  try {
    const [fields, address] = [new FormData(form), form.getAttribute("action")];
    let response = await (form.matches("[data-typed]")
      ? fetch(`${address}?${typed()}`, { signal: AbortSignal.timeout(PATIENCE_MS) })
      : fetch(address, { method: "POST", body: fields }));
    while (response.status === 202) response = await fetch(response.url);
    if (response.status >= 502) throw new Error("A proxy answered in the app's place.");
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    byId("offline").hidden = true;
    if (!page.querySelector("[data-typed], [data-draft]")) {
      // The page that says why there is no answer.
      byId("main").replaceWith(page.getElementById("main") ?? page.body.textContent);
      return;
    }
    // What was typed meanwhile must not be overwritten.
    if (!changed || form.matches("[data-typed]")) adopt(page);
    showAddress(byId("answer")?.dataset.address ?? address);
    clearTimeout(speaking);
    speaking = setTimeout(() => { byId("status").textContent = lead(); }, 900);
  } catch {
    byId("offline").hidden = false;
    changed = false;
    retrying = setTimeout(ask, RETRY_MS);
    if (form.matches("[data-typed]")) showAddress(`?${typed()}`);
  }
  asking = false;
  if (changed) ask();
  else byId("main").removeAttribute("aria-busy");
}

// A copied address keeps its language, even if that came from the browser's settings.
function showAddress(text) {
  const address = new URL(text, location.href);
  if (form.method === "get") address.searchParams.set("lang", document.documentElement.lang);
  history.replaceState(null, "", address);
}

function typed() {
  return new URLSearchParams([...new FormData(form)].filter(([, value]) => value.trim()));
}

// Links follow the fields at once, so that none opens old numbers while an answer is awaited.
function followFields() {
  for (const link of document.querySelectorAll("#handing-on a[href]")) link.search = typed();
  const carried = ["lang", "vocabulary", ...byId("tabs")?.dataset.carries.split(" ") ?? []];
  const shared = new URLSearchParams([...typed()].filter(([name]) => carried.includes(name)));
  for (const link of document.querySelectorAll("#tabs a")) link.search = shared;
}

// What was typed outlasts a visit to other pages, in this tab alone. It takes their wording.
function keepFields() {
  if (!form.dataset.typed) return;
  const fields = typed();
  for (const name of ["lang", "vocabulary", "example"]) fields.delete(name);
  sessionStorage.setItem(`typed ${form.dataset.typed}`, `${form.getAttribute("action")}?${fields}`);
}

function resumeFields() {
  for (const link of document.querySelectorAll("[data-resumes]")) {
    const kept = sessionStorage.getItem(`typed ${link.dataset.resumes}`);
    if (!kept) continue;
    const lang = new URL(link.href).searchParams.get("lang");
    link.href = lang ? `${kept}&lang=${lang}` : kept;
  }
}

function lead() {
  const said = document.querySelectorAll("#answer :is([data-lead], .doubt, .ff-answer p)");
  return [...said].slice(0, 2).map((each) => each.textContent).join(" ");
}

function enhance() {
  if (!isLive) return;
  for (const part of document.querySelectorAll("[data-without-script]")) part.hidden = true;
  for (const slider of document.querySelectorAll("[data-stops]")) slider.hidden = false;
  if (changed && form.matches("[data-typed]")) followFields();
  if (byId("glance")) byId("glance").textContent = lead();
}

function fits(input) {
  if (!(input.files[0]?.size > Number(input.dataset.largest))) return true;
  const problem = Object.assign(document.createElement("p"), { className: "problem" });
  problem.textContent = input.dataset.tooLarge;
  byId("upload-problem").replaceChildren(problem);
  problem.scrollIntoView({ block: "center" });
  input.value = "";
  return false;
}

form.addEventListener("input", ({ target }) => {
  if (target.type === "file" && !fits(target)) return;
  if (target.dataset.stops) {
    byId("prevalence").value = JSON.parse(target.dataset.stops)[target.value];
    target.setAttribute("aria-valuetext", byId("prevalence").value);
  }
  // Of a file and pasted cells, the later one is meant. Back brings the earlier one along.
  if (target.id === "pasted") {
    remember(target.value);
    byId("file").value = "";
  }
  if (target.id === "file" && target.value) {
    byId("pasted").disabled = true;
    form.requestSubmit();
    byId("pasted").disabled = false;
  }
  if (!isLive) return;
  changed = true;
  clearTimeout(timer);
  if (form.matches("[data-typed]")) {
    followFields();
    keepFields();
    resumeFields();
  }
  if (form.matches("[data-typed]") || !target.matches("[type=text], textarea")) ask();
  else timer = setTimeout(ask, 200);
});

form.addEventListener("submit", (event) => {
  if (form.matches("[data-typed]") && event.submitter?.name !== "switch") {
    event.preventDefault();
    return;
  }
  clearTimeout(timer);
  if (!form.dataset.busy) return;
  const notice = Object.assign(document.createElement("div"), { className: "sending" });
  notice.textContent = byId("status").textContent = form.dataset.busy;
  timer = setTimeout(() => document.body.append(notice), 400);
  addEventListener("pagehide", () => { clearTimeout(timer); notice.remove(); });
});

// Leaving within a moment of typing must not lose it.
addEventListener("pagehide", () => {
  if (changed && form.matches("[data-draft]")) navigator.sendBeacon(form.getAttribute("action"), new FormData(form));
});

// Pasted cells outlast a reload, in this tab alone, until they have been sent.
function remember(text) {
  try { sessionStorage.setItem("pasted", text); } catch { /* too long to keep */ }
}
if (form.matches("[data-draft]")) sessionStorage.removeItem("pasted");
if (form.matches("[data-upload]")) {
  byId("pasted").value ||= sessionStorage.getItem("pasted") ?? "";
  const zone = form.querySelector(".drop");
  for (const name of ["dragover", "dragleave", "drop"]) {
    addEventListener(name, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      zone.classList.toggle("over", name === "dragover");
      if (name !== "drop") return;
      byId("file").files = event.dataTransfer.files;
      byId("file").dispatchEvent(new Event("input", { bubbles: true }));
    });
  }
}

byId("retry").addEventListener("click", ask);

// An example or an empty page does not take the place of the user's own numbers.
const isFilled = [...form.querySelectorAll("[type=text]")].some((field) => field.value);
if (isFilled && !form.elements.example) keepFields();
addEventListener("pageshow", resumeFields);
resumeFields();

showAddress(form.dataset.typed ? `?${typed()}${location.hash}` : location.href);

enhance();
const asked = byId("to-problem") && document.querySelector(byId("to-problem").hash);
(asked?.querySelector("[aria-invalid=true]") ?? asked ?? byId("unplaced"))?.focus();

// Back may bring a page as it was left, with rows that have been removed since.
addEventListener("pageshow", ({ persisted }) => {
  if (persisted && (form.matches("[data-upload], [data-draft]") || document.querySelector(".tools"))) location.reload();
});

// A link to a field unfolds it.
addEventListener("click", ({ target }) => {
  const field = target.matches("a[href^='#']") && byId(target.hash.slice(1));
  if (field) field.closest("details")?.setAttribute("open", "");
});
