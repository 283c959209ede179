/** @typedef {'token' | 'lang' | 'theme'} SettingName */

/** @type {Map<SettingName, string>} Stands in where a browser refuses storage. */
const fallbackStorage = new Map();

/** @param {SettingName} name */
export function readSetting(name) {
  try {
    return fallbackStorage.get(name) ?? localStorage.getItem(`offshoot.${name}`) ?? undefined;
  } catch {
    return undefined;
  }
}

/**
 * @param {SettingName} name
 * @param {string} value
 */
export function saveSetting(name, value) {
  try {
    localStorage.setItem(`offshoot.${name}`, value);
  } catch {
    fallbackStorage.set(name, value);
  }
}

/** Moves the token and the language out of the address, so that a copied link or a screenshot gives nothing away. */
export function importSettingsFromUrl() {
  const query = new URLSearchParams(location.search);
  for (const name of /** @type {const} */ (['token', 'lang'])) {
    const value = query.get(name);
    if (value) saveSetting(name, value);
  }
  history.replaceState(null, '', location.pathname + location.hash);
}
