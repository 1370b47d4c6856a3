import { defineStore } from 'pinia'
import { computed } from 'vue'
import { api, body } from '@/api/client'
import { useImport } from '@/api/useImport'
import { useRequest, useRevisedRequest } from '@/api/useRequest'
import { useDumpList } from '@/features/debug/useDumps'
import { useAccuracySettings } from '../settings'
import { likelyPair } from './guess'
import { useDivergenceSettings } from './settings'

/** The two dumps that are chosen, their comparison, and the step and the pair of calls in view. */
export const useComparison = defineStore('comparison', () => {
  const [dumps, shared, settings] = [useDumpList(), useAccuracySettings(), useDivergenceSettings()]
  const names = computed(() => dumps.listing?.dumps.map(({ name }) => name) ?? [])
  const guess = computed(() => (shared.target || shared.golden ? [] : likelyPair(names.value)))
  const target = computed(() => guess.value?.[0] ?? shared.target)
  const golden = computed(() => guess.value?.[1] ?? shared.golden)
  const chosen = computed(() => [target.value, golden.value, settings.noise].filter(Boolean))
  const name = computed(() =>
    target.value && golden.value && shared.view === 'divergence'
      ? JSON.stringify(chosen.value)
      : undefined,
  )
  const digest = computed(() => chosen.value.map(dumps.digestOf).join())
  const opening = useImport(
    'comparison',
    () => name.value,
    () => digest.value,
  )

  const steps = computed(
    () =>
      opening.facts.value?.steps.filter((one) => one.step !== null && one.golden_step !== null) ??
      [],
  )
  /** It opens at the first divergence. */
  const outcome = computed(() => {
    const first = opening.facts.value?.first_divergence
    const [step, rank] = [settings.step ?? first?.step, settings.rank ?? first?.rank]
    const ofRank = steps.value.filter((one) => one.rank === rank)
    const offered = ofRank.length ? ofRank : steps.value
    return offered.find((one) => one.step === step) ?? offered.at(0)
  })
  const frame = computed(
    () =>
      outcome.value && { name: name.value!, step: outcome.value.step!, rank: outcome.value.rank },
  )
  const listed = useRequest(
    () => frame.value && ([frame.value, digest.value] as const),
    () => [],
    async ([query], signal) => ({
      key: JSON.stringify(query),
      ...(await body(api.GET('/api/comparison/calls', { params: { query }, signal }))),
    }),
  )
  const calls = computed(() =>
    listed.data.value?.key === JSON.stringify(frame.value) ? listed.data.value?.calls : undefined,
  )
  const position = computed(() => {
    const wanted = settings.at ?? outcome.value?.first_divergence?.position ?? 0
    return calls.value?.[wanted] ? wanted : 0
  })

  return {
    ...{ names, target, golden, name, digest, steps, outcome, frame, calls, position },
    opening: computed(() => opening),
    facts: opening.facts,
    callsError: listed.error,
  }
})

/** A request about the chosen comparison, which is repeated when one of its dumps has changed. */
export function useComparisonRequest<Query, Answer>(
  query: () => Query | undefined,
  send: (query: Query, signal: AbortSignal) => Promise<Answer>,
) {
  const comparison = useComparison()
  return useRevisedRequest(query, () => comparison.digest, send)
}
