import js from "@eslint/js";
import jsdoc from "eslint-plugin-jsdoc";
import { defineConfig, globalIgnores } from "eslint/config";
import typescript from "typescript-eslint";

const exported = ["TSInterfaceDeclaration", "TSTypeAliasDeclaration", "FunctionDeclaration"];

export default defineConfig(
  globalIgnores(["target", "**/dist", "**/generated"]),
  js.configs.recommended,
  {
    files: ["**/*.ts"],
    extends: [typescript.configs.strictTypeChecked],
    languageOptions: { parserOptions: { project: "./tsconfig.json" } },
    rules: {
      "@typescript-eslint/no-confusing-void-expression": ["error", { ignoreArrowShorthand: true }],
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
      "@typescript-eslint/no-floating-promises": [
        "error",
        { allowForKnownSafeCalls: [{ from: "package", package: "node:test", name: "test" }] },
      ],
      // Markup is never made of strings, so a scene's names cannot become any.
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property })),
      ],
    },
  },
  {
    files: ["src/**/*.ts"],
    plugins: { jsdoc },
    rules: {
      "jsdoc/require-jsdoc": [
        "error",
        {
          require: { FunctionDeclaration: false, ClassDeclaration: true },
          contexts: [
            ...exported.map((kind) => `ExportNamedDeclaration > ${kind}`),
            "TSInterfaceBody > TSPropertySignature",
            ":matches(MethodDefinition, PropertyDefinition)[key.type='Identifier']",
          ],
        },
      ],
    },
  },
);
