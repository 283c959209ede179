// Names projects by their folders, and tells apart those whose folders have the same name.

/** A drive letter or a network share begins a Windows path. Elsewhere a backslash is an ordinary character. */
const WINDOWS_PATH = /^([a-z]:|\\\\)/i;

/**
 * Gives each project the shortest name that no other known project has. It remembers every path that it has been told,
 * so that a name does not change when a filter hides the other project.
 */
export class ProjectNames {
  /** @type {Map<string, Map<string, string[]>>} The paths' segments, by folder name and then by `projectKey`. */
  #byFolder = new Map();
  /** @type {Map<string, string>} */
  #names = new Map();
  /** The number of known projects. Names can change only when this does. */
  size = 0;

  /** @param {Iterable<string | null | undefined>} paths */
  add(paths) {
    for (const path of paths) {
      if (!path) continue;
      const key = projectKey(path);
      const parts = segments(key);
      const namesakes = this.#byFolder.get(parts[0]) ?? new Map();
      if (namesakes.has(key)) continue;
      this.#byFolder.set(parts[0], namesakes.set(key, parts));
      this.#names.clear();
      this.size++;
    }
    return this;
  }

  /**
   * Returns the folder's name, after the folders above it that tell it from its namesakes: `api`, `shop/api` or
   * `C:\…\api`. Call `add` with all paths of a view first. The result is empty if there is no path.
   * @param {string | null | undefined} path
   */
  name(path) {
    if (!path) return '';
    this.add([path]);
    const name = this.#names.get(path) ?? this.#shortest(path);
    this.#names.set(path, name);
    return name;
  }

  /** @param {string} path */
  #shortest(path) {
    const own = segments(projectKey(path));
    const spelled = segments(path);
    let alike = [...(this.#byFolder.get(own[0])?.values() ?? [])];
    const shown = [spelled[0]];
    for (let depth = 1; depth < own.length && alike.length > 1; depth++) {
      const stillAlike = alike.filter((other) => other[depth] === own[depth]);
      if (stillAlike.length < alike.length) shown.push(spelled[depth]);
      else if (shown.at(-1) !== '…') shown.push('…');
      alike = stillAlike;
    }
    return shown.reverse().join(WINDOWS_PATH.test(path) ? '\\' : '/') || path;
  }
}

/**
 * Returns a text that is the same for all spellings of one folder. Harnesses differ in the letter case and the
 * separators of Windows paths.
 * @param {string | null | undefined} path
 */
export function projectKey(path) {
  if (!path) return '';
  const uniform = WINDOWS_PATH.test(path) ? path.toLowerCase().replaceAll('\\', '/') : path;
  return segments(uniform).reverse().join('/') || '/';
}

/**
 * Splits a path, with the folder's own name first. The root of an absolute path is an empty segment at the end.
 * @param {string} path
 */
function segments(path) {
  const parts = path.split(WINDOWS_PATH.test(path) ? /[\\/]/ : '/');
  return parts.filter((part, index) => part || index === 0).reverse();
}
