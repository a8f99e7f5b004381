import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["bin/", "out/"] },
  js.configs.recommended,
  {
    linterOptions: { reportUnusedDisableDirectives: "error" },
    rules: { "max-len": ["error", 140], eqeqeq: ["error", "smart"], "no-var": "error", "prefer-const": "error" },
  },
  { files: ["**/*.mjs"], languageOptions: { globals: globals.nodeBuiltin } },
  {
    // Fixture sites and the demo.
    files: ["**/*.js"],
    languageOptions: { globals: { ...globals.browser, ...globals.serviceworker } },
  },
  {
    // Page scripts are joined in one closure, so one file's top-level names are
    // used and assigned in others. tsc sees them all, and checks for undefined ones.
    files: ["**/*.js"],
    ignores: ["**/testdata/**"],
    languageOptions: { sourceType: "script", parserOptions: { ecmaFeatures: { impliedStrict: true } } },
    rules: {
      "no-undef": "off",
      "no-unused-vars": ["error", { vars: "local" }],
      "prefer-const": "off",
    },
  },
  {
    files: ["internal/replay/viewer/static/{banner,dates,frame,rewriter}.js"],
    languageOptions: { sourceType: "module" },
  },
];
