import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  {
    // A page's files are joined into one script. The type checker sees across them; ESLint cannot.
    files: ["crates/**/*.js"],
    languageOptions: { sourceType: "script" },
    rules: { "no-undef": "off", "no-unused-vars": ["error", { vars: "local" }] },
  },
  { files: ["tests/**/*.js"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
