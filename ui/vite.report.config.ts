/** The report's script and styles, each as one file that Python writes into the report. */
import { defineConfig } from 'vite'
import vue from '@vitejs/plugin-vue'
import { here, shared } from './vite.config.ts'

export default defineConfig({
  ...shared,
  plugins: [vue()],
  define: { ...shared.define, 'process.env.NODE_ENV': '"production"' },
  build: {
    outDir: here('../mindinsight/doctor/static'),
    emptyOutDir: true,
    lib: {
      entry: here('src/report/main.ts'),
      formats: ['iife'],
      name: 'report',
      fileName: () => 'report.js',
      cssFileName: 'report',
    },
  },
})
