/** All that the palette can lead to. */
import { refDebounced } from '@vueuse/core'
import { computed, shallowReactive, watch, type Ref } from 'vue'
import { useI18n } from 'vue-i18n'
import { useRouter, type RouteLocationRaw } from 'vue-router'
import { useLinks } from '@/api/useLinks'
import { VIEWS as ACCURACY } from '@/features/accuracy/settings'
import { VIEWS as DEBUG } from '@/features/debug/settings'
import { VIEWS as EXPLAIN } from '@/features/explain/settings'
import { VIEWS as PROFILE } from '@/features/profile/settings'
import { useAddress } from '@/state/address'
import { useNotebook } from '@/state/notebook'
import { useSelection } from '@/state/selection'
import { useTags } from '@/state/tags'
import { operatorsIn, titleOf, type Hit, type Source } from './operators'
import { inTab, link, ranked, tagSettings } from './places'
import { useSources } from './useSources'
import { useTabs } from './useTabs'

export interface Destination {
  title: string
  note?: string
  to: () => RouteLocationRaw
}

const INNER_VIEWS: Record<string, readonly string[]> = {
  profile: PROFILE,
  debug: DEBUG,
  accuracy: ACCURACY,
  explain: EXPLAIN,
}
const NAMING = { graph: 'name', profile: 'name', debug: 'dump' }
const [TYPING_MS, SHORTEST_SEARCH, MOST_SEARCHED, HITS_A_SOURCE] = [200, 2, 8, 3]

const keyOf = (source: Source) => `${source.tab} ${titleOf(source)}`

export function useDestinations(query: Ref<string>) {
  const [{ t }, router, address, target] = [useI18n(), useRouter(), useAddress(), useLinks()]
  const [tabs, tags, selection, notebook, sources] = [
    useTabs(),
    useTags(),
    useSelection(),
    useNotebook(),
    useSources(),
  ]
  /** With the present selection and settings, but for these. */
  const beside =
    (path: string, settings: object = {}) =>
    () => ({ path, query: { ...address.query, ...settings } })

  const views = computed((): Destination[] => [
    ...tabs.views.value.map(({ kind, path }) => ({ title: t(`tabs.${kind}`), to: beside(path) })),
    ...tabs.tools.value.map(({ name, path }) => ({ title: t(`tabs.${name}`), to: beside(path) })),
    ...notebook.views.map((view) => ({
      title: view.name,
      note: t('notes.views'),
      to: () => router.resolve(view.address),
    })),
    ...tabs.tools.value.flatMap(({ name, path }) =>
      (INNER_VIEWS[name] ?? []).map((view) => ({
        title: `${t(`tabs.${name}`)} › ${t(`${name}Views.${view}`)}`,
        to: beside(path, { [`${name}.view`]: view }),
      })),
    ),
  ])
  const runs = computed((): Destination[] =>
    selection.byName.map((run) => ({
      title: run,
      note: notebook.of(run).label,
      to: () => target(link('/scalars', { run })),
    })),
  )
  const series = computed((): Destination[] =>
    tabs.views.value.flatMap(({ kind, path }) =>
      tags.of(kind).map((tag) => ({
        title: tag,
        note: t(`tabs.${kind}`),
        to: beside(path, tagSettings(kind, tag)),
      })),
    ),
  )
  const files = computed((): Destination[] =>
    sources.all.value.map((one) => ({
      title: titleOf(one),
      note: t(`tabs.${one.tab}`),
      to: () =>
        target(
          inTab(one.tab, { run: 'run' in one ? one.run : undefined, [NAMING[one.tab]]: one.name }),
        ),
    })),
  )

  /** Reading a source may take long, so only some of each kind are searched: the open one first. */
  const searched = computed(() => {
    const isOpen = (one: Source) =>
      address.values.get(`${one.tab}.${NAMING[one.tab]}`)?.some((name) => one.name.startsWith(name))
    const weight = (one: Source) =>
      isOpen(one) ? 2 : Number(selection.has(sources.runOf(one) ?? ''))
    const sorted = [...sources.all.value].sort((a, b) => weight(b) - weight(a))
    return Object.keys(NAMING).flatMap((tab) =>
      sorted.filter((one) => one.tab === tab).slice(0, MOST_SEARCHED),
    )
  })
  const [typed, hits] = [refDebounced(query, TYPING_MS), shallowReactive(new Map<string, Hit[]>())]
  watch([typed, () => searched.value.length], ([text], _, onCleanup) => {
    const controller = new AbortController()
    onCleanup(() => controller.abort())
    hits.clear()
    if (text.trim().length < SHORTEST_SEARCH) return
    for (const source of searched.value)
      operatorsIn(source, text.trim(), controller.signal).then(
        (found) =>
          controller.signal.aborted || hits.set(keyOf(source), found.slice(0, HITS_A_SOURCE)),
        () => undefined,
      )
  })
  /** Runs of one model have the same operators, and the first source stands for them all. */
  const operators = computed(() => {
    const found = new Map<string, Destination>()
    for (const source of typed.value === query.value ? searched.value : [])
      for (const hit of hits.get(keyOf(source)) ?? []) {
        const [key, note] = [
          source.tab + hit.name,
          `${t(`tabs.${source.tab}`)} · ${titleOf(source)}`,
        ]
        if (!found.has(key)) found.set(key, { title: hit.name, note, to: () => target(hit.link) })
      }
    return [...found.values()]
  })

  const matching = (list: Ref<Destination[]>, textOf = ({ title }: Destination) => title) =>
    ranked(list.value, textOf, query.value)
  return computed(() => ({
    views: matching(views),
    runs: matching(runs, ({ title, note }) => `${title} ${note}`.trim()),
    tags: matching(series),
    files: matching(files),
    operators: operators.value,
  }))
}
