// The annotation card. The next cards wait here in the browser, so a key press never waits for the server.
// Each decision names the row that was on screen, and stays in the outbox until the server has stored it.

const BREAK_EVERY = 100;
const RESEND_MS = 3000;
const ASK_AGAIN_MS = 100;
const VERDICTS = { k: ["keep", "Keep"], d: ["discard", "Discard"], u: ["unsure", "Unsure"], s: ["skip", "Skip"] };
const WRITING = { e: ["edit", "Edit text"], n: ["note", "Note"] };
const ASKS = {
  t: ["translation", "Translation"],
  b: ["neighbours", "Neighbours"],
  g: ["guess", "Model's guess"],
  v: ["votes", "Votes and notes"],
};

function element(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

function badge(text, colour) {
  const made = element("span", text, "hl-badge");
  made.style.background = colour;
  return made;
}

// Browsers offer crypto.randomUUID only over HTTPS or on loopback.
const freshName = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

class Desk {
  constructor(scope) {
    this.storageKey = `hatelens ${scope}`;
    this.outbox = JSON.parse(sessionStorage.getItem(this.storageKey) || "[]");
    this.cards = [];
    this.past = [];
    this.decided = 0;
  }

  receive({ data, parentElement, setStateValue }) {
    Object.assign(this, { data, setStateValue, root: parentElement.querySelector(".card") });
    const refusal = this.outbox.map((one) => data.answered[one.batch]).find(Boolean);
    if (refusal) this.message = `Not saved: ${refusal}`;
    this.outbox = this.outbox.filter((one) => !(one.batch in data.answered));
    sessionStorage.setItem(this.storageKey, JSON.stringify(this.outbox));

    // The card on screen stays, whatever the server sends.
    const shown = this.cards.slice(0, 1);
    const gone = new Set([...shown, ...this.outbox.filter((one) => one.leaves)].map((one) => one.row));
    this.cards = [...shown, ...data.cards.filter((card) => !gone.has(card.row))];
    if (data.ticket === this.ticket) this.ticket = null;
    if (this.outbox.length || this.askUnsent) this.send();
    else if (this.ask && data.help && !data.help.lines) setTimeout(() => this.ask && this.send(), ASK_AGAIN_MS);
    this.draw();
  }

  send() {
    if (this.ticket) return;
    this.ticket = freshName();
    this.askUnsent = false;
    this.setStateValue("post", { ticket: this.ticket, decisions: this.outbox, ask: this.ask ?? null });
    clearTimeout(this.timer);
    this.timer = setTimeout(() => {
      this.ticket = null;
      if (this.outbox.length && this.root.isConnected) this.send();
    }, RESEND_MS);
  }

  post(decision) {
    const batch = freshName();
    this.outbox = [...this.outbox, { ...decision, batch }];
    sessionStorage.setItem(this.storageKey, JSON.stringify(this.outbox));
    this.send();
    return batch;
  }

  decide(action, label = null) {
    if (!this.painted) return;
    const card = this.cards.shift();
    this.ask = null;
    this.past.push({ card, batch: this.post({ row: card.row, action, label, leaves: true }) });
    this.decided += 1;
    this.message = this.decided % BREAK_EVERY ? null : `That is ${this.decided} in this sitting. Time for a break?`;
  }

  undo() {
    const { card, batch } = this.past.pop();
    this.outbox.filter((one) => one.batch === batch).forEach((one) => (one.leaves = false));
    this.post({ action: "undo", undoes: batch });
    this.cards = [card, ...this.cards.filter((other) => other.row !== card.row)];
  }

  write(text) {
    const [card, action] = [this.cards[0], this.writing];
    this.writing = null;
    if (!text.trim()) return;
    this.past.push({ card, batch: this.post({ row: card.row, action, text }) });
    if (action === "edit") this.cards[0] = { ...card, text: [[text, ""]] };
  }

  // Every key that does something now, with its title. The buttons and the keyboard both go by this list.
  actions() {
    const card = this.cards[0];
    const actions = [];
    const add = (key, title, run, row = "verdicts") => actions.push({ key, title, run, row });
    if (card) {
      card.labels.forEach((label, at) => add(at < 9 ? `${at + 1}` : "", label, () => this.decide("relabel", label)));
      for (const [key, [action, title]] of Object.entries(VERDICTS)) {
        if (action !== "keep" || card.label) add(key, title, () => this.decide(action, action === "keep" ? card.label : null));
      }
      for (const [key, [action, title]] of Object.entries(WRITING)) add(key, title, () => (this.writing = action), "asks");
      for (const [key, [what, title]] of Object.entries(ASKS)) {
        add(key, title, () => {
          this.ask = { id: freshName(), row: card.row, what };
          this.askUnsent = true;
          this.send();
        }, "asks");
      }
      if (this.data.blur) add("x", "Reveal", () => (this.revealed = card.row), "asks");
    }
    add("z", "Undo", this.past.length ? () => this.undo() : null);
    return actions;
  }

  run(action) {
    if (!action?.run || this.writing) return;
    action.run();
    this.draw();
  }

  onKey = (event) => {
    const target = event.composedPath()[0];
    const typing = target.isContentEditable || target.matches?.("textarea, select, input:not([type=checkbox])");
    if (typing || event.repeat || event.ctrlKey || event.metaKey || event.altKey || !this.root.isConnected) return;
    const action = this.actions().find((one) => one.key === event.key.toLowerCase());
    if (action) event.preventDefault();
    this.run(action);
  };

  draw() {
    const part = (name) => this.root.querySelector(`.${name}`);
    const [card, { data }] = [this.cards[0], this];
    part("count").textContent = data.count;
    Object.assign(this.root.querySelector("progress"), { max: data.size || 1, value: data.finished });
    part("saved").textContent = this.outbox.length ? `Saving ${this.outbox.length}…` : "All saved";
    part("item").hidden = !card;
    Object.assign(part("empty"), { hidden: !!card, textContent: this.outbox.length ? "One moment…" : data.empty });
    Object.assign(part("message"), { hidden: !this.message, textContent: this.message ?? "" });
    this.root.classList.toggle("blurred", data.blur && this.revealed !== card?.row);

    if (card && this.root.dataset.row !== `${card.row}`) {
      this.painted = false;
      requestAnimationFrame(() => (this.painted = true));
    }
    this.root.dataset.row = card?.row ?? "";
    if (card) this.drawCard(card, part);

    const actions = this.actions();
    const look = JSON.stringify(actions.map((one) => [one.title, !one.run]));
    if (this.root.dataset.keys !== look) {
      this.root.dataset.keys = look;
      for (const row of ["verdicts", "asks"]) part(row).replaceChildren();
      actions.forEach((action, at) => {
        const button = Object.assign(element("button", action.title), { disabled: !action.run });
        button.onclick = () => this.run(this.actions()[at]);
        if (action.key) button.prepend(element("kbd", action.key.toUpperCase()));
        part(action.row).append(button);
      });
    }

    const asked = card && this.ask?.row === card.row;
    const answered = asked && data.help?.id === this.ask.id && data.help.lines;
    part("help").hidden = !asked;
    part("help").replaceChildren(...(answered ? data.help.lines : asked ? ["One moment…"] : []).map((line) => element("div", line, "hl-text")));
  }

  drawCard(card, part) {
    const marked = (segments) => segments.map(([text, marks]) => element("span", text, marks));
    part("before").hidden = !card.original;
    part("original").replaceChildren(...marked(card.original ?? []));
    part("heading").textContent = card.original ? "Variant" : "Text";
    part("text").replaceChildren(...marked(card.text));
    part("badges").replaceChildren(...card.badges.map(([text, colour]) => badge(text, colour)));
    part("reasons").textContent = card.reasons.join(" ");

    const [editor, box] = [part("editor"), this.root.querySelector("textarea")];
    const opening = this.writing && editor.hidden;
    editor.hidden = !this.writing;
    if (!opening) return;
    box.value = this.writing === "edit" ? card.text.map(([text]) => text).join("") : "";
    box.ariaLabel = this.writing === "edit" ? "Text" : "Note";
    box.onkeydown = (event) => {
      event.stopPropagation();
      if (event.isComposing || !(event.key === "Escape" || (event.key === "Enter" && !event.shiftKey))) return;
      event.preventDefault();
      this.write(event.key === "Enter" ? box.value : "");
      box.blur();
      this.draw();
    };
    box.focus();
  }
}

export default function (component) {
  const host = component.parentElement;
  if (host.scope !== component.data.scope) {
    document.removeEventListener("keydown", host.desk?.onKey);
    Object.assign(host, { scope: component.data.scope, desk: new Desk(component.data.scope) });
  }
  const { desk } = host;
  desk.receive(component);
  document.addEventListener("keydown", desk.onKey);
  return () => document.removeEventListener("keydown", desk.onKey);
}
