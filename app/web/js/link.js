// The state of the page lives in its address, as #/VIEW/SITE?name=value, so that any of it can be shared.

const PREFERENCES = ["units", "time"];

export function here() {
  const [path, query] = location.hash.replace(/^#\/?/, "").split(/\?(.*)/s);
  const [view, site = ""] = path.split("/");
  return { ...Object.fromEntries(new URLSearchParams(query)), view: view || "fleet", site: decoded(site) };
}

function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text; // a mangled link then names a site that does not exist
  }
}

function address({ view, site, ...rest }) {
  const query = String(new URLSearchParams(Object.entries(rest).filter(([, value]) => value))).replaceAll("%3A", ":");
  return `#/${view}${site ? `/${encodeURIComponent(site)}` : ""}${query ? `?${query}` : ""}`;
}

/** The address of another view, with the same units and clock. */
export function linkTo(view, site, more = {}) {
  const state = here();
  return address({ view, site, ...more, ...Object.fromEntries(PREFERENCES.map((name) => [name, state[name]])) });
}

/** Change the state and draw the view again. Back undoes it. */
export function go(changes) {
  location.hash = address({ ...here(), ...changes });
}

/** Record a change that the view has shown by itself. */
export function note(changes) {
  history.replaceState(null, "", address({ ...here(), ...changes }));
}

export function reload() {
  dispatchEvent(new HashChangeEvent("hashchange"));
}

/** The entry that a link names, or else the usual one. */
export function chosen(options, name, usual = Object.keys(options)[0]) {
  return Object.hasOwn(options, name) ? name : usual;
}
