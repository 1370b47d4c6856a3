import { defineStore } from 'pinia'
import { computed } from 'vue'
import { useRoute } from 'vue-router'
import { useDiagnosis } from '@/features/doctor/useDiagnosis'
import { VIEWS } from '@/router'
import { useSelection } from './selection'

/** As many as a chart draws. */
const MOST_RUNS = 300

/** The doctor's accounts of the selected runs, for the home page, the run list and the charts. */
export const useFindings = defineStore('findings', () => {
  const [selection, route] = [useSelection(), useRoute()]
  const runs = computed(() => selection.runs.slice(0, MOST_RUNS))
  const isShown = computed(() => VIEWS.some(({ path }) => path === route.path))
  const { data } = useDiagnosis(() => (isShown.value ? runs.value : undefined), false)

  const accounts = computed(() => {
    const names = new Set(runs.value)
    return data.value?.accounts.filter(({ run, stories }) => stories.length && names.has(run)) ?? []
  })
  const troubled = computed(() =>
    accounts.value.filter((one) => one.stories[0].severity !== 'info'),
  )
  const gravest = computed(() => new Map(troubled.value.map((one) => [one.run, one.stories[0]])))
  return { accounts, troubled, gravest }
})
