/** @typedef {'token' | 'lang' | 'theme'} Setting */

/** @type {Map<Setting, string>} Stands in where a browser refuses storage. */
const unsaved = new Map();

/** @param {Setting} name */
export function setting(name) {
  try {
    return unsaved.get(name) ?? localStorage.getItem(`offshoot.${name}`) ?? undefined;
  } catch {
    return undefined;
  }
}

/**
 * @param {Setting} name
 * @param {string} value
 */
export function saveSetting(name, value) {
  try {
    localStorage.setItem(`offshoot.${name}`, value);
  } catch {
    unsaved.set(name, value);
  }
}

/** Moves the token and the language out of the address, so that a copied link or a screenshot gives nothing away. */
export function takeFromAddress() {
  const query = new URLSearchParams(location.search);
  for (const name of /** @type {const} */ (['token', 'lang'])) {
    const value = query.get(name);
    if (value) saveSetting(name, value);
  }
  history.replaceState(null, '', location.pathname + location.hash);
}
