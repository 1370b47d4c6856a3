import { computed, ref, watch } from 'vue'
import { api, body, type Schemas } from '@/api/client'
import { useRequest } from '@/api/useRequest'
import { entryAt, placesOf } from '@/lib/entries'

/** The entries of an image or tensor series, and the one to show for a step. */
export function useEntries(
  kind: 'image' | 'tensor',
  series: () => { run: string; tag: string },
  step: () => number | undefined,
) {
  const { data, error } = useRequest(
    () => ({ kind, run: series().run, tag: series().tag }),
    () => [series().run],
    (query, signal): Promise<Schemas['Entries']> =>
      body(api.GET('/api/entries', { params: { query }, signal })),
  )
  /** How many entries before the last one of that step is wanted. */
  const back = ref(0)
  watch(step, () => (back.value = 0))

  const steps = computed(() =>
    [...new Set(data.value && placesOf(data.value).values())].sort((a, b) => a - b),
  )
  const entry = computed(() => data.value && entryAt(data.value, step(), back.value))
  return { steps, entry, back, error, isLoading: computed(() => !data.value) }
}
