import { useIntervalFn } from '@vueuse/core'
import { computed, ref } from 'vue'
import { api, body } from '@/api/client'
import { useRequest } from '@/api/useRequest'
import { useAccuracySettings } from '../settings'
import { useOperatorSettings } from './settings'

const POLL_MS = 3000

/** A dump's stored results. The digest changes while they are being written. */
export interface Chosen {
  name: string
  report: string
  digest: string
}

export const labelOf = ({ name, report }: Chosen) => `${name}: ${report}`

/** The results that there are, and those that are chosen. */
export function useReports() {
  const [shared, settings] = [useAccuracySettings(), useOperatorSettings()]
  // Commands write into the workspace, which the server does not follow.
  const polls = ref(0)
  useIntervalFn(() => document.hidden || polls.value++, POLL_MS)
  const { data, error } = useRequest(
    () => polls.value,
    () => [],
    (_, signal) => body(api.GET('/api/operators', { signal })),
  )
  const dumps = computed(() => data.value?.dumps)
  const all = computed<Chosen[]>(() =>
    (dumps.value ?? []).flatMap(({ name, reports }) =>
      reports.map(({ name: report, digest }) => ({ name, report, digest })),
    ),
  )
  const dump = computed(
    () =>
      dumps.value?.find(({ name }) => name === shared.target) ??
      dumps.value?.find(({ reports }) => reports.length) ??
      dumps.value?.at(0),
  )
  const own = computed(() => all.value.filter(({ name }) => name === dump.value?.name))
  const chosen = computed(
    () => own.value.find(({ report }) => report === settings.report) ?? own.value.at(0),
  )
  const others = computed(() =>
    all.value.filter((one) => one !== chosen.value && !/^(\.\/)?perturb/.test(one.report)),
  )
  const golden = computed(() => others.value.find((one) => labelOf(one) === settings.against))
  return { error, dumps, dump, own, chosen, others, golden }
}
