// Stores the access token, the language and the theme in the browser's local storage.

/** @typedef {'token' | 'lang' | 'theme'} SettingName */

/** @type {Map<SettingName, string>} Holds the settings if the browser blocks local storage. */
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

/**
 * Saves the token and the language from the URL, and then removes them from it. This keeps the token out of copied
 * links and screenshots.
 */
export function importSettingsFromUrl() {
  const query = new URLSearchParams(location.search);
  for (const name of /** @type {const} */ (['token', 'lang'])) {
    const value = query.get(name);
    if (value) saveSetting(name, value);
  }
  history.replaceState(null, '', location.pathname + location.hash);
}
