// Offers the keys that the schema allows where the cursor is.

import type { CompletionSource } from "@codemirror/autocomplete";

export interface Schema {
  description?: string;
  properties?: Record<string, Schema>;
  items?: Schema;
  anyOf?: Schema[];
  $ref?: string;
  $defs?: Record<string, Schema>;
}

/** A comment, a TOML header, a key with its sign, a string or a bracket, in either syntax. */
const TOKEN =
  /(?:#|\/\/).*|\/\*[^]*?\*\/|^[ \t]*\[\[?(?<header>[a-z][\w.]*)\]\]?|(?<quote>"?)(?<key>[\w$]+)\k<quote>\s*[:=]|"(?:\\.|[^"\\\n])*"|(?<bracket>[[\]{}])/gm;

/** The keys that lead to the table in which `text` ends. */
export function pathAtEnd(text: string): string[] {
  let header: string[] = [];
  let key: string | undefined;
  const open: (string | undefined)[] = [];
  for (const { groups: token = {} } of text.matchAll(TOKEN)) {
    if (token.header) header = token.header.split(".");
    else if (token.bracket === "{" || token.bracket === "[") open.push(key);
    else if (token.bracket) open.pop();
    key = token.key;
  }
  return [...header, ...open.filter((name) => name !== undefined)];
}

/** The keys of the table, or of each table in the list, at `path`. */
export function keysAt(root: Schema, path: string[]): Record<string, Schema> {
  const keysOf = (schema: Schema | undefined): Record<string, Schema> => {
    if (!schema) return {};
    const named = root.$defs?.[schema.$ref?.split("/").pop() ?? ""];
    return schema.properties ?? keysOf(named ?? schema.items ?? schema.anyOf?.[0]);
  };
  return path.reduce((keys, key) => keysOf(keys[key]), keysOf(root));
}

export function completeKeys(schema: Schema): CompletionSource {
  return (context) => {
    const from = context.matchBefore(/[a-z_]+/)?.from ?? context.pos;
    const before = context.state.sliceDoc(0, from);
    const atKey = /(^|[\n{,])[ \t]*"?$/.test(before.slice(-200));
    if (!atKey || (from === context.pos && !context.explicit)) return null;
    const keys = Object.entries(keysAt(schema, pathAtEnd(before)));
    const options = keys.map(([label, { description }]) => ({ label, info: description }));
    return { from, options, validFor: /^[a-z_]*$/ };
  };
}
