// Converts all JSON Schemas in this directory to TypeScript types, and prints them as one file.

import { readdirSync, readFileSync } from "node:fs";
import { compile } from "json-schema-to-typescript";

/** @typedef {import("json-schema-to-typescript").JSONSchema} Schema */

const BANNER = `// Generated from the JSON Schemas by schemas/generate. Do not edit.
//
// Later releases add fields, values and variants. Ignore fields that you do not know. A string enum takes any string.
// In a tagged union the "unknown" variant stands for every tag that is not listed, so handle it in a \`default\` branch.`;

// Release 0.1 exported these names for the variants of a union without the fields that they all have.
const RELEASED_ALIASES = `/** @deprecated Use \`Block\`, or a variant such as \`ToolBlock\`. */
export type Block1 = OmitFromEach<Block, Exclude<keyof UnknownBlock, "kind">>;
/** @deprecated Use \`Event\`, or a variant such as \`LinkEvent\`. */
export type Event1 = OmitFromEach<Event, Exclude<keyof UnknownEvent, "type">>;
/** @deprecated Use \`Patch\`, or a variant such as \`SnapshotPatch\`. */
export type Patch1 = OmitFromEach<Patch, Exclude<keyof UnknownPatch, "type">>;
type OmitFromEach<Union, Key extends PropertyKey> = Union extends unknown ? Omit<Union, Key> : never;
// Without this line, a declaration file would also export the type above.
export {};
`;

/**
 * A `JSON.parse` reviver that adapts a schema for TypeScript.
 *
 * Each string enum ends with a catch-all choice for future values. TypeScript would merge the listed choices into it:
 * `"a" | string` is just `string`. So the enum gets `(string & {})` instead.
 *
 * @param {string} key
 * @param {any} value
 * @returns {unknown}
 */
function forTypeScript(key, value) {
  if (key === "oneOf") {
    return value.map((/** @type {Schema} */ choice) => (choice.not ? { tsType: "(string & {})" } : choice));
  }
  // For a reference with other keywords beside it, the compiler would declare a numbered copy of the target. The type
  // only repeats that of the target, so it can be left out.
  if (value?.$ref && value.type) {
    const { $ref, ...annotations } = value;
    delete annotations.type;
    return Object.keys(annotations).length > 0 ? { ...annotations, allOf: [{ $ref }] } : { $ref };
  }
  // A variant that extends another type has `allOf` beside its own fields. The compiler would declare a numbered type
  // for those fields, but not if they are one more part of the `allOf`.
  if (value?.allOf && value.properties) {
    const { allOf, type, properties, required, ...annotations } = value;
    return { ...annotations, allOf: [...allOf, { type, properties, required }] };
  }
  // A schema that has only a description allows any value, but the compiler would generate an object type for it.
  const isAny = value?.description && typeof value.description === "string" && Object.keys(value).length === 1;
  return isAny ? { ...value, tsType: "unknown" } : value;
}

/**
 * Removes the catch-all variant, such as `OtherPatch`, from each tagged union. Its tag is any string, so a check of the
 * tag could never rule it out, and the union would not narrow to one variant.
 *
 * @param {Record<string, Schema>} definitions
 */
function removeCatchAllVariants(definitions) {
  for (const [name, schema] of Object.entries(definitions)) {
    if (!Object.values(schema.properties ?? {}).some((property) => property.not)) continue;
    delete definitions[name];
    for (const union of Object.values(definitions).filter((other) => other.oneOf)) {
      union.oneOf = union.oneOf?.filter((choice) => choice.$ref !== `#/definitions/${name}`);
    }
  }
}

/** @type {Record<string, Schema>} */
const definitions = {};
const folder = new URL(".", import.meta.url);
for (const file of readdirSync(folder).filter((name) => name.endsWith(".schema.json")).sort()) {
  const { definitions: inner, title, ...top } = JSON.parse(readFileSync(new URL(file, folder), "utf8"), forTypeScript);
  delete top.$schema;
  Object.assign(definitions, inner, { [title]: top });
}
removeCatchAllVariants(definitions);

const sorted = Object.fromEntries(Object.entries(definitions).sort(([a], [b]) => (a < b ? -1 : 1)));
const anyOf = Object.keys(sorted).map((name) => ({ $ref: `#/definitions/${name}` }));
const options = { additionalProperties: false, bannerComment: BANNER, ignoreMinAndMaxItems: true, style: { printWidth: 120 } };
const types = await compile({ anyOf, definitions: sorted }, "All", options);
process.stdout.write(types.replace(/^export type All =[^;]*;\n/m, "") + RELEASED_ALIASES);
