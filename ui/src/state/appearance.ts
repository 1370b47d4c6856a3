import { useDark, useStorage } from '@vueuse/core'
import { defineStore } from 'pinia'
import { shallowRef, watch, watchEffect } from 'vue'
import { i18n } from '@/i18n'
import { assignColors, PALETTES } from '@/lib/colors'
import { storage } from '@/lib/storage'
import { readTheme } from '@/plot/theme'
import { useNotebook } from './notebook'
import { useServer } from './server'

/** Personal choices. They stay in this browser, and are no part of a copied link. */
export const useAppearance = defineStore('appearance', () => {
  const server = useServer()
  const notebook = useNotebook()
  const isDark = useDark({ storageKey: 'mindinsight.theme', storage })
  const isChinese = useStorage(
    'mindinsight.chinese',
    navigator.language.startsWith('zh'),
    storage,
    {
      writeDefaults: false,
    },
  )
  watchEffect(() => {
    i18n.global.locale.value = isChinese.value ? 'zh' : 'en'
    document.documentElement.lang = isChinese.value ? 'zh-CN' : 'en'
  })

  // It is read once the theme has been applied.
  const theme = shallowRef(readTheme())
  watch(isDark, () => requestAnimationFrame(() => (theme.value = readTheme())), { immediate: true })

  const stored = useStorage<[string, number][]>(
    () => `mindinsight.colors:${server.status?.base_dir}`,
    [],
    storage,
    {
      shallow: true,
      deep: false,
      writeDefaults: false,
      listenToStorageChanges: false,
      flush: 'sync',
    },
  )
  const colors = shallowRef(new Map<string, number>())
  watch(
    [() => server.names, () => server.status?.base_dir],
    ([names, baseDir]) => {
      if (!baseDir || !names.length) return
      const created = server.createdAt
      const oldestFirst = names.toSorted((a, b) => created(a) - created(b) || (a < b ? -1 : 1))
      colors.value = assignColors(oldestFirst, new Map(stored.value))
      stored.value = [...colors.value]
    },
    { immediate: true },
  )

  /** The colour of a run by its name, or of anything else by its number. */
  function colorOf(owner: string | number): string {
    const palette = PALETTES[isDark.value ? 'dark' : 'light']
    if (typeof owner === 'number') return palette[owner % palette.length]
    return notebook.of(owner).color || palette[colors.value.get(owner) ?? 0]
  }
  return { isDark, isChinese, theme, colorOf }
})
