import { fileURLToPath } from 'node:url'
import vue from '@vitejs/plugin-vue'
import { defineConfig } from 'vite'
import { loader } from './plugins/loader.ts'
import { notices } from './plugins/notices.ts'

export const here = (path: string) => fileURLToPath(new URL(path, import.meta.url))

export const shared = {
  resolve: { alias: { '@': here('src') } },
  define: { __VUE_I18N_FULL_INSTALL__: true, __VUE_I18N_LEGACY_API__: false },
}

export default defineConfig({
  ...shared,
  base: './',
  plugins: [vue(), loader(), notices(here('../third_party/NOTICES.txt'))],
  build: {
    outDir: here('../mindinsight/server/static'),
    emptyOutDir: true,
    cssCodeSplit: false,
    assetsInlineLimit: 0,
    modulePreload: false,
    chunkSizeWarningLimit: 650,
  },
  // `npm run dev` shows the page with the data of a server on the default port.
  server: { proxy: { '/api': 'http://127.0.0.1:8080' } },
})
