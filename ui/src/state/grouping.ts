import { defineStore } from 'pinia'
import { computed } from 'vue'
import { api, body } from '@/api/client'
import { useFilter, useTableRequest } from './filter'
import { useSelection } from './selection'

/** The selected runs in groups. */
export const useGrouping = defineStore('grouping', () => {
  const selection = useSelection()
  const filter = useFilter()
  const isOn = computed(() => selection.groupBy.length > 0 || !!selection.groupPattern)
  const request = computed(() => ({
    ...filter.judging,
    runs: selection.runs,
    by: selection.groupBy,
    pattern: selection.groupPattern || undefined,
  }))
  const { data, error } = useTableRequest(
    () => (isOn.value ? request.value : undefined),
    (wanted, signal) => body(api.POST('/api/table/groups', { body: wanted, signal })),
  )
  return { isOn, request, error, groups: computed(() => data.value?.groups) }
})
