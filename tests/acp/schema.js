// Validates the agent's messages against the official ACP schema of the negotiated protocol version.

import assert from "node:assert/strict";
import { createRequire } from "node:module";

import Ajv from "ajv/dist/2020.js";

const ajv = new Ajv({ strict: false, validateFormats: false });
const definitions = {};
for (const version of [1, 2]) {
  const { $defs } = createRequire(import.meta.url)(`@agentclientprotocol/sdk/schema/v${version}/schema.json`);
  ajv.addSchema({ $defs }, `v${version}`);
  definitions[version] = $defs;
}

function check(version, name, value) {
  const validate = ajv.getSchema(`v${version}#/$defs/${name}`);
  assert.ok(validate(value), `${JSON.stringify(value)} is no ${name}: ${ajv.errorsText(validate.errors)}`);
}

// The schema for a whole message accepts anything as an extension. So the parameters or the result are validated
// against the specific type of their method.
export function validate(version, message, methodOfId) {
  assert.equal(message.jsonrpc, "2.0");
  if (message.error) return check(version, "Error", message.error);
  const method = message.method || methodOfId.get(message.id);
  const suffix = message.method ? "Notification" : "Response";
  const all = definitions[version];
  const name = Object.keys(all).find((name) => all[name]["x-method"] === method && name.endsWith(suffix));
  check(version, name, message.params ?? message.result);
  if (message.params) {
    const { oneOf, anyOf } = all.SessionUpdate;
    const tags = (oneOf ?? anyOf).map((variant) => variant.properties.sessionUpdate.const);
    assert.ok(tags.includes(message.params.update.sessionUpdate));
  }
}
