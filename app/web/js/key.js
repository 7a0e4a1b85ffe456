// The API key. It is kept in the browser's storage and sent in a header, never in an address.

const NAME = "sitecast-key";

export const key = () => sessionStorage.getItem(NAME) ?? localStorage.getItem(NAME);

export function forgetKey() {
  sessionStorage.removeItem(NAME);
  localStorage.removeItem(NAME);
}

export function keepKey(text, { lasting }) {
  forgetKey();
  (lasting ? localStorage : sessionStorage).setItem(NAME, text);
}
