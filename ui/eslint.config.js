import js from '@eslint/js'
import prettier from 'eslint-config-prettier'
import vue from 'eslint-plugin-vue'
import ts from 'typescript-eslint'

export default ts.config(
  { ignores: ['src/api/schema.d.ts'] },
  js.configs.recommended,
  ts.configs.recommended,
  vue.configs['flat/recommended'],
  prettier,
  {
    files: ['**/*.vue'],
    languageOptions: { parserOptions: { parser: ts.parser } },
    rules: {
      // vue-tsc knows the browser's names, and which properties are optional.
      'no-undef': 'off',
      'vue/require-default-prop': 'off',
      // Names of runs and tags are users' text, and must never become markup.
      'vue/no-v-html': 'error',
    },
  },
)
