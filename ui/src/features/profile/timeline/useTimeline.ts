import { computed, shallowRef, watch } from 'vue'
import { api, body, type Schemas } from '@/api/client'
import { toggled } from '@/lib/names'
import type { Range } from '@/plot/ranges'
import { choiceParameter } from '@/state/address'
import { useProfileSettings } from '../settings'
import { useProfileRequest, useProfiles } from '../useProfiles'
import { hiding, hostGroups, linesOf } from './lines'
import { around, fitted } from './window'

export const PANELS = ['slice', 'range', 'path', 'idle'] as const
export type Timeline = ReturnType<typeof useTimeline>
export type Place = Pick<Schemas['SliceBrief'], 'id' | 'row' | 'start' | 'end'>

/** What the canvas and the panels beside it share. With `ranks`, it merges those of a job. */
export function useTimeline(ranks: () => number[]) {
  const [settings, profiles] = [useProfileSettings(), useProfiles()]
  const source = computed(() => ({ name: profiles.chosen.name, ranks: ranks() }))
  const panel = choiceParameter('profile.panel', PANELS)

  const { data: layout, error } = useProfileRequest(
    () => source.value,
    (query, signal) => body(api.GET('/api/profile/tracks', { params: { query }, signal })),
  )
  const flipped = computed(() => {
    const folded = layout.value && ranks().length ? hostGroups(layout.value) : []
    return new Set(folded.reduce(toggled, settings.toggled))
  })
  const lines = computed(() => layout.value && linesOf(layout.value, flipped.value))
  const span = computed(() => layout.value?.span ?? 1)
  const allSteps = computed(() => layout.value?.steps ?? [])

  const steps = computed(() => {
    const [first, last] = settings.steps ?? [-Infinity, Infinity]
    return allSteps.value.filter(({ step }) => step >= first && step <= last)
  })
  const window = computed<Range>({
    get() {
      const whole: Range =
        settings.steps && steps.value.length
          ? around([steps.value[0].start, steps.value.at(-1)!.end], 0.01)
          : [0, span.value]
      return fitted(settings.window ?? whole, span.value)
    },
    set: (range) => (settings.window = fitted(range, span.value)),
  })

  const slice = useProfileRequest(
    () => (settings.slice === undefined ? undefined : { ...source.value, id: settings.slice }),
    (query, signal) => body(api.GET('/api/profile/slice', { params: { query }, signal })),
  )
  const chosen = computed(() => (settings.slice === undefined ? undefined : slice.data.value))

  const pathStep = computed({
    get: () => settings.pathStep ?? steps.value.at(0)?.step,
    set: (step) => (settings.pathStep = step),
  })
  const path = useProfileRequest(
    () =>
      panel.value === 'path' && pathStep.value !== undefined
        ? { name: source.value.name, step: pathStep.value }
        : undefined,
    (query, signal) => body(api.GET('/api/profile/critical-path', { params: { query }, signal })),
  )
  const segments = computed(() =>
    panel.value === 'path' && !path.error.value ? path.data.value?.segments : undefined,
  )

  /** The row that the canvas is to scroll to. */
  const sought = shallowRef<{ row: number }>()
  function seek(row: number) {
    const hidden = layout.value ? hiding(layout.value, flipped.value, row) : []
    settings.toggled = hidden.reduce(toggled, settings.toggled)
    sought.value = { row }
  }

  /** Chooses a slice, and moves only if it is out of sight or too thin to see. */
  function reveal({ id, row, start, end }: Place) {
    const [from, to] = window.value
    const isSeen = start >= from && end <= to && end - start > (to - from) / 300
    if (!isSeen) window.value = around([start, end], 3)
    settings.slice = id
    seek(row)
  }

  // A link to a slice names no row, so that is sought once it is known.
  const linked = settings.slice
  watch([chosen, layout], ([one]) => one && one.id === linked && !sought.value && seek(one.row))

  return {
    source,
    allSteps,
    panel,
    error,
    lines,
    steps,
    window,
    chosen,
    pathStep,
    segments,
    sought,
    reveal,
    sliceError: slice.error,
    pathError: path.error,
  }
}
