// Converts all JSON Schemas in this directory to TypeScript types, and prints them as one file.

import { readdirSync, readFileSync } from "node:fs";
import { compile } from "json-schema-to-typescript";

/** @typedef {import("json-schema-to-typescript").JSONSchema} Schema */

const BANNER = `// Generated from the JSON Schemas by schemas/generate. Do not edit.
//
// Later releases add fields, values and variants. Ignore fields that you do not know. A string enum takes any string.
// In a tagged union the "unknown" variant stands for every tag that is not listed, so handle it in a \`default\` branch.`;

/**
 * A `JSON.parse` reviver that adapts a schema for TypeScript.
 *
 * Each extensible enum ends with a catch-all choice for future values. TypeScript would merge the listed choices into
 * it: `"a" | string` is just `string`. So a string enum gets `(string & {})` instead, and a tagged union loses its
 * catch-all.
 *
 * @param {string} key
 * @param {any} value
 * @returns {unknown}
 */
function forTypeScript(key, value) {
  if (key === "oneOf") {
    const listed = value.filter((/** @type {Schema} */ choice) => !isOpen(choice));
    return value.some((/** @type {Schema} */ choice) => choice.not) ? [...listed, { tsType: "(string & {})" }] : listed;
  }
  // A schema that has only a description allows any value, but the compiler would generate an object type for it.
  const isAny = value?.description && typeof value.description === "string" && Object.keys(value).length === 1;
  return isAny ? { ...value, tsType: "unknown" } : value;
}

/**
 * @param {Schema} choice
 * @returns {boolean}
 */
function isOpen(choice) {
  return Boolean(choice.not) || Object.values(choice.properties ?? {}).some((property) => property.not);
}

/** @type {Record<string, Schema>} */
const definitions = {};
const folder = new URL(".", import.meta.url);
for (const file of readdirSync(folder).filter((name) => name.endsWith(".schema.json")).sort()) {
  const { definitions: inner, title, ...top } = JSON.parse(readFileSync(new URL(file, folder), "utf8"), forTypeScript);
  delete top.$schema;
  Object.assign(definitions, inner, { [title]: top });
}

const sorted = Object.fromEntries(Object.entries(definitions).sort(([a], [b]) => (a < b ? -1 : 1)));
const anyOf = Object.keys(sorted).map((name) => ({ $ref: `#/definitions/${name}` }));
const options = { additionalProperties: false, bannerComment: BANNER, ignoreMinAndMaxItems: true, style: { printWidth: 120 } };
const types = await compile({ anyOf, definitions: sorted }, "All", options);
process.stdout.write(types.replace(/^export type All =[^;]*;\n/m, ""));
