// Makes TypeScript types of the scene format's schema.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { compile, type JSONSchema } from "json-schema-to-typescript";
import { WEB } from "./cargo.js";

/** The keys that take a string that is not the name of another thing. */
const NOT_NAMING = ["$schema", "name", "kind", "file", "prefix"];

function has(schema: JSONSchema, type: string): boolean {
  return [schema.type].flat().some((other) => other === type);
}

/** Has pairs of numbers be `Point`s, and lets an id stand wherever a thing's name can. */
function adapt(schema: JSONSchema, naming: boolean): void {
  const items = schema.items;
  if (naming && has(schema, "string")) schema.tsType = "Thing";
  if (items && schema.maxItems === 2 && has(items, "number")) {
    schema.tsType = "Point";
    delete schema.minItems;
    delete schema.maxItems;
  } else if (items) {
    adapt(items, false);
  }
  for (const choice of schema.anyOf ?? []) adapt(choice, false);
  for (const [key, value] of Object.entries(schema.properties ?? {})) {
    adapt(value, !NOT_NAMING.includes(key));
  }
}

export async function tableTypes(): Promise<string> {
  const text = readFileSync(join(WEB, "../docs/scene.schema.json"), "utf8");
  const schema = JSON.parse(text) as JSONSchema & { $defs: Record<string, JSONSchema> };
  for (const table of [schema, ...Object.values(schema.$defs)]) adapt(table, false);
  const bannerComment = 'import type { Point, Thing } from "../types.js";';
  return compile(schema, "SceneFile", { bannerComment });
}
