// Stores the access token, the language and the theme in the browser's local storage.

/** @typedef {'token' | 'lang' | 'theme'} SettingName */

/** @type {Map<SettingName, string>} Holds the settings if the browser blocks local storage. */
const fallbackStorage = new Map();

/** @param {SettingName} name */
export function readSetting(name) {
  return fallbackStorage.get(name) ?? readStored(name);
}

/**
 * Reads a setting from the storage alone, which all tabs share and which outlasts a reload.
 * @param {SettingName} name
 */
export function readStored(name) {
  try {
    return localStorage.getItem(`offshoot.${name}`) ?? undefined;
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
 * Saves the link's language and returns its token, which is not saved until the host accepts it. Both are removed from
 * the URL, which keeps the token out of copied links and screenshots.
 */
export function importSettingsFromUrl() {
  const query = new URLSearchParams(location.search);
  const lang = query.get('lang');
  if (lang) saveSetting('lang', lang);
  history.replaceState(history.state, '', location.pathname + location.hash);
  return query.get('token') || undefined;
}
