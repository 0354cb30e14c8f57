// Keeps the state of a page's forms in the fragment of its URL, so that a view survives a reload and can be shared.

const boundForms = [];
const readForm = (form) => Object.fromEntries(new FormData(form));
const getAnchor = () => location.hash && document.getElementById(location.hash.slice(1));

// Calls `update` with the values of `form`, now and after each change. A control's key in the URL is its name, after the
// `data-key-prefix` of an ancestor, if there is one.
function bindForm(form, update) {
  form.autocomplete = "off"; // the URL restores the values, not the browser
  form.reset();
  const prefix = form.closest("[data-key-prefix]")?.dataset.keyPrefix ?? "";
  const binding = { form, update, prefix, defaults: readForm(form) };
  boundForms.push(binding);
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("input", () => {
    update(readForm(form));
    storeState();
  });
  restoreForm(binding);
}

function restoreForm({ form, update, prefix, defaults }) {
  const parameters = new URLSearchParams(location.hash.slice(1));
  for (const [name, defaultValue] of Object.entries(defaults)) {
    const control = form.elements.namedItem(name);
    control.value = parameters.get(prefix + name) ?? defaultValue;
    if (control.selectedIndex === -1) control.value = defaultValue; // the value is not among the options
  }
  update(readForm(form));
}

function getChangedEntries({ form, prefix, defaults }) {
  const entries = Object.entries(readForm(form)).filter(([name, value]) => value !== defaults[name]);
  return entries.map(([name, value]) => [prefix + name, value]);
}

function storeState() {
  const url = new URL(location);
  url.hash = new URLSearchParams(boundForms.flatMap(getChangedEntries));
  if (url.hash || !getAnchor()) history.replaceState(null, "", url);
}

// A link to a part of the page keeps the state.
addEventListener("hashchange", () => (getAnchor() ? storeState() : boundForms.forEach(restoreForm)));
addEventListener("DOMContentLoaded", () => {
  boundForms.findLast((binding) => getChangedEntries(binding).length)?.form.closest("section")?.scrollIntoView();
});
